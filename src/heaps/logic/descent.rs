//! Whether lemmas that use each other do so by a well-founded induction.
//!
//! No step adds cells, so a use on fewer cells cannot recur for ever. For the other uses we follow
//! each call of the left side: unfolding one makes its derivation shorter. The test is that of
//! size-change termination (Lee, Jones and Ben-Amram, 2001).

use std::collections::BTreeMap;

use indexmap::IndexSet;

/// For an atom of one left side and one of another that is the same or comes from its unfolding:
/// whether it was unfolded.
pub(crate) type Traces = BTreeMap<(usize, usize), bool>;

/// A use of a lemma.
#[derive(Clone, Debug)]
pub(crate) struct Edge {
    pub lemma: usize,
    /// `None` if the use is on fewer cells.
    pub traces: Option<Traces>,
}

/// An induction with more distinct paths than this is not accepted.
const MOST_PATHS: usize = 10_000;

/// Whether something shrinks without end on each path that keeps coming back to `start`.
pub(crate) fn descends<'a>(start: usize, edges: impl Fn(usize) -> &'a [Edge]) -> bool {
    let level = |lemma| edges(lemma).iter().filter_map(|e| Some((e.lemma, e.traces.as_ref()?)));
    let mut paths = IndexSet::<_>::from_iter(level(start).map(|(to, traces)| (to, traces.clone())));
    for done in 0..MOST_PATHS {
        let Some((lemma, traces)) = paths.get_index(done).cloned() else { return true };
        let shrinks = traces.iter().any(|(&(from, to), &is_unfolded)| from == to && is_unfolded);
        if lemma == start && !shrinks && compose(&traces, &traces) == traces {
            return false;
        }
        paths.extend(level(lemma).map(|(to, more)| (to, compose(&traces, more))));
    }
    false
}

fn compose(first: &Traces, second: &Traces) -> Traces {
    let mut traces = Traces::new();
    for (&(from, middle), early) in first {
        for (&(_, to), late) in second.range((middle, 0)..(middle + 1, 0)) {
            *traces.entry((from, to)).or_default() |= early | late;
        }
    }
    traces
}

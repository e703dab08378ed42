//! Groups the critical pairs by their rules, and picks those that a report has room for.

use indexmap::IndexMap;

use crate::{Confluence, CriticalPair, Joinability, PairCounts};

const MOST_GROUPS: usize = 100;
const MOST_PAIRS: usize = 300;

/// The listed pairs of two rules.
#[derive(Default)]
pub(super) struct Tally<'a> {
    pub counts: PairCounts,
    /// Its first pairs, each with its number as `check --pairs` has it.
    pairs: Vec<(usize, CriticalPair<'a>)>,
}

/// Causes come first, the one with the smallest heap leading.
pub(super) type Groups<'a> = IndexMap<[usize; 2], Tally<'a>>;

pub(super) fn groups(result: &Confluence) -> Groups<'_> {
    let mut groups = Groups::new();
    for (number, pair) in (1..).zip(result.pairs()) {
        let has_room = groups.get_index_of(&pair.rules()).unwrap_or(groups.len()) < MOST_GROUPS;
        let group = groups.entry(pair.rules()).or_default();
        group.counts.count(pair.joinability());
        if has_room && group.pairs.len() < MOST_PAIRS {
            group.pairs.push((number, pair));
        }
    }
    groups
}

/// In the order of their worth: the smallest bad pair of each cause, then the next of each, and so
/// on; then the strongly joinable ones in the same way. Without `all`, just the first round.
pub(super) fn pick<'a>(groups: &Groups<'a>, all: bool) -> Vec<(usize, CriticalPair<'a>)> {
    let mut ranked = Vec::new();
    for Tally { pairs, .. } in groups.values() {
        let is_strong = |pair: &CriticalPair| pair.joinability() == Joinability::Strong;
        let bad = pairs.partition_point(|(_, pair)| !is_strong(pair));
        let rank = |round: usize| round.checked_sub(bad).map_or((false, round), |r| (true, r));
        ranked.extend(pairs.iter().enumerate().map(|(round, &pair)| (rank(round), pair)));
    }
    ranked.retain(|&(rank, _)| all || rank == (false, 0));
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().take(MOST_PAIRS).map(|(_, pair)| pair).collect()
}

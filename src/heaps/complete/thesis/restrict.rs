//! The two heuristics that only limit folding: rule restriction and abstraction blocking.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::edit::Edit;
use super::{Candidate, Change};
use crate::Heap;
use crate::heaps::grammar::{Folding, MergePattern};
use crate::heaps::normal_forms::HeapSet;

/// Stops each instance that is in a remaining pair, those in the most pairs first; stopping another
/// removes no pair. Then lets each instance of the input that was stopped fold again.
pub(super) fn instances(from: &Candidate) -> impl Iterator<Item = Change> {
    let settings = &from.task.settings;
    let mut pairs = IndexMap::<_, usize>::new();
    for pair in from.remaining() {
        for (rule, pattern) in pair.rules().into_iter().zip(pair.patterns()) {
            if settings.restrict_original_rules || pattern.merges_any() {
                *pairs.entry((rule, pattern.clone())).or_default() += 1;
            }
        }
    }
    pairs.sort_by_cached_key(|_, &count| Reverse(count));
    let stopped = (0..from.input().rules().len()).filter(|_| settings.reactivate_rules);
    let stopped = stopped.flat_map(|rule| {
        let now = from.grammar().rules().get(rule).map(|rule| &rule.folding);
        let is_stopped = move |pattern: &MergePattern| match now {
            Some(Folding::Only(patterns)) => !patterns.contains(pattern),
            now => now == Some(&Folding::Never),
        };
        allowed_at_first(from, rule).into_iter().filter(is_stopped).map(move |p| (rule, p))
    });
    pairs.into_keys().chain(stopped).filter_map(|(rule, pattern)| switch(from, rule, pattern))
}

/// The instances of a rule that fold in the input, if it has that rule at this index.
fn allowed_at_first(from: &Candidate, rule: usize) -> Vec<MergePattern> {
    let [old, new] = [from.input(), from.grammar()].map(|g| g.rules().get(rule).map(|r| &r.body));
    let merges = (old == new).then(|| from.input().merges_under(rule, from.task.check.merge));
    merges.and_then(Result::ok).unwrap_or_default()
}

/// Stops an instance if it folds, and lets it fold if not.
fn switch(from: &Candidate, rule: usize, pattern: MergePattern) -> Option<Change> {
    let grammar = from.grammar();
    let mut patterns = grammar.merges_under(rule, from.task.check.merge).ok()?;
    let (name, shown) = (grammar.rules()[rule].name(), serde_json::json!(pattern));
    let at = patterns.iter().position(|other| *other == pattern);
    match at {
        Some(at) => _ = patterns.remove(at),
        None => patterns.push(pattern),
    }
    patterns.sort_unstable_by(|a, b| b.cmp(a));
    let mut edit = Edit::new(grammar);
    edit.rules[rule].1.folding = match patterns.is_empty() {
        true => Folding::Never,
        false if at.is_none() && patterns == allowed_at_first(from, rule) => {
            from.input().rules()[rule].folding.clone()
        }
        false => Folding::Only(patterns),
    };
    let verb = if at.is_some() { "stopped" } else { "resumed" };
    Some(Change::new(edit.finish()?, format!("{verb} folding {name} with the merge {shown}")))
}

/// Blocks the concrete heaps of all remaining pairs. No fold leads to such a heap, so a heap that
/// contains none never meets these pairs.
pub(super) fn block(from: &Candidate) -> Option<Change> {
    let (mut edit, mut known) = (Edit::new(from.grammar()), HeapSet::default());
    let heaps = from.remaining().map(|pair| Heap { variables: Vec::new(), ..pair.heap() });
    let heaps = Vec::from_iter(heaps.filter(|heap| heap.is_concrete() && known.insert(0, heap).1));
    let smallest = from.grammar().write_heap(heaps.first()?);
    let step = match heaps.len() {
        1 => format!("blocked folding on {smallest}"),
        count => format!("blocked folding on {count} heaps, such as {smallest}"),
    };
    edit.blocked.extend(heaps);
    Some(Change::new(edit.finish()?, step))
}

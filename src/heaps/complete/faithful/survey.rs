//! Checks a plan, and finds the rules that the others have made unnecessary.

use std::collections::{BTreeMap, BTreeSet};

use super::plan::Plan;
use crate::base::Budget;
use crate::{CheckOptions, Confluence, CriticalPair, Error, Joinability};

pub(super) const REDUNDANT: &str = "since the other rules fold what it did";

/// The pairs that are not strongly joinable.
pub(super) fn bad_pairs(result: &Confluence) -> u64 {
    result.counts().total() - result.counts().strong
}

/// What a check has cost, in steps of about ten nanoseconds.
pub(super) fn steps_of(result: &Confluence) -> usize {
    10_000 + 1_000 * result.instances() + 300 * result.counts().total() as usize
}

/// Stops folding with each rule whose right-hand side the other rules fold to its handle, under
/// each of its merges, and checks what remains.
pub(super) fn reduce(
    plan: &mut Plan,
    check: &CheckOptions,
    budget: &Budget,
) -> Result<Confluence, Error> {
    let grammar = plan.grammar()?;
    let result = grammar.survey(&check.clone().strong_pairs(true), budget)?;
    // A pair in which one match lies within the other shows how the larger folds without its rule.
    let (mut joined, mut needed) = (BTreeMap::<_, BTreeSet<_>>::new(), BTreeSet::new());
    let size = |rule: usize| grammar.rules()[rule].body.edge_count();
    let larger = |pair: &CriticalPair| {
        let sizes = pair.rules().map(size);
        let side = usize::from(sizes[1] > sizes[0]);
        (sizes[0] != sizes[1] && pair.heap().edge_count() == sizes[side]).then_some(side)
    };
    for (pair, side) in result.pairs().filter_map(|pair| Some((pair, larger(&pair)?))) {
        let rule = pair.rules()[side];
        match pair.joinability() {
            Joinability::Strong => {
                _ = joined.entry(rule).or_default().insert(pair.patterns()[side].clone())
            }
            _ => _ = needed.insert(rule),
        }
    }
    let mut has_changed = false;
    for (&rule, patterns) in joined.iter().rev().filter(|(rule, _)| !needed.contains(*rule)) {
        if grammar.merges_under(rule, check.merge)?.iter().all(|own| patterns.contains(own)) {
            plan.stop(rule, Some(REDUNDANT));
            has_changed = true;
        }
    }
    if has_changed { plan.grammar()?.survey(check, budget) } else { Ok(result) }
}

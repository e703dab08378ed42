//! Checks a plan, and finds the rules that the others have made unnecessary.

use std::collections::{BTreeMap, BTreeSet};

use super::plan::Plan;
use crate::base::Budget;
use crate::{CheckOptions, Confluence, CriticalPair, Error, Grammar, Joinability};

/// Some milliseconds.
const STEPS_FOR_TWO_RULES: u64 = 2_000_000;
/// To compile it and to index it.
const STEPS_FOR_AN_INSTANCE: usize = 2_000;
pub(super) const REDUNDANT: &str = "since the other rules fold what it did";

/// The pairs that are not strongly joinable.
pub(super) fn bad_pairs(result: &Confluence) -> u64 {
    result.counts().total() - result.counts().strong
}

/// The pairs of a grammar that is one of many tried. If they are dear to join, it is not complete.
/// `budget` is charged afterwards, and says at its next charge if that was too much.
pub(super) fn survey(
    grammar: &Grammar,
    check: &CheckOptions,
    budget: &mut Budget,
) -> Result<Confluence, Error> {
    let check = CheckOptions { steps_for_two_rules: Some(STEPS_FOR_TWO_RULES), ..check.clone() };
    let result = grammar.survey(&check, budget)?;
    _ = budget.charge(STEPS_FOR_AN_INSTANCE * result.instances() + result.steps() as usize / 2);
    Ok(result)
}

/// Stops folding with each rule whose right-hand side the other rules fold to its handle, under
/// each of its merges, and checks what remains.
pub(super) fn reduce(
    plan: &mut Plan,
    check: &CheckOptions,
    budget: &mut Budget,
) -> Result<Confluence, Error> {
    let grammar = plan.grammar()?;
    let result = survey(&grammar, &check.clone().strong_pairs(true), budget)?;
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
    if has_changed { survey(&plan.grammar()?, check, budget) } else { Ok(result) }
}

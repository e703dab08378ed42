//! Proves termination by weighted sums of counts, compared lexicographically.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::base::Budget;
use crate::kernel::smt::{Literal, Oracle, Outcome, Poly, Variable};

/// For each measure, which is never negative, the most by which one step of a rule raises it.
/// Those that are left out do not rise.
pub(crate) type Change<M> = BTreeMap<M, i64>;

/// In a [`Change`]: there is no bound.
pub(crate) const UNBOUNDED: i64 = i64::MAX;

/// Measures with positive weights.
type Level<M> = Vec<(M, i64)>;

/// What falls, by name: each step lowers one of these, and keeps those before it.
#[derive(Default)]
pub(crate) struct Descent(Vec<String>);

impl Descent {
    /// Adds levels for the rules that keep all levels so far. Returns those for which nothing was found to fall.
    pub fn deepen<M: Copy + Ord>(
        &mut self,
        changes: &[Change<M>],
        name: impl Fn(M) -> String,
        oracle: &Oracle,
        budget: &mut Budget,
    ) -> Vec<usize> {
        let mut open = Vec::from_iter(0..changes.len());
        while !open.is_empty() {
            let rules = Vec::from_iter(open.iter().map(|&rule| &changes[rule]));
            if budget.charge(rules.iter().map(|change| 1 + change.len()).sum::<usize>()).is_err() {
                break;
            }
            let level = single(&rules).or_else(|| weighted(&rules, oracle, budget));
            // Whoever found the level, this is what makes it a proof.
            let is_sound = |level: &Level<M>| {
                level.iter().all(|&(_, weight)| weight > 0)
                    && rules.iter().all(|change| rise(change, level) <= 0)
                    && rules.iter().any(|change| rise(change, level) < 0)
            };
            let Some(level) = level.filter(is_sound) else { break };
            open.retain(|&rule| rise(&changes[rule], &level) == 0);
            let term = |&(measure, weight): &(M, i64)| match weight {
                1 => name(measure),
                _ => format!("{weight} times {}", name(measure)),
            };
            self.0.push(level.iter().map(term).join(" plus "));
        }
        open
    }

    /// Why the rules terminate, unless some are left `open`.
    pub fn conclude(self, open: Vec<usize>) -> Result<String, Vec<usize>> {
        match &self.0[..] {
            _ if !open.is_empty() => Err(open),
            [] => Ok("there is no rule that can apply".into()),
            levels => Ok(format!(
                "each step lowers {}",
                levels.iter().unique().join(", or keeps that and lowers ")
            )),
        }
    }
}

fn rise<M: Ord>(change: &Change<M>, level: &Level<M>) -> i128 {
    let mut sum = 0;
    for (measure, weight) in level {
        match change.get(measure).copied().unwrap_or(0) {
            UNBOUNDED => return 1,
            most => sum += i128::from(most) * i128::from(*weight),
        }
    }
    sum
}

/// The measure that no rule raises and the most rules lower.
fn single<M: Copy + Ord>(rules: &[&Change<M>]) -> Option<Level<M>> {
    let mut lowering = BTreeMap::<M, Option<usize>>::new();
    for (&measure, &most) in rules.iter().copied().flatten().filter(|(_, most)| **most != 0) {
        let count = lowering.entry(measure).or_insert(Some(0));
        *count = count.filter(|_| most < 0).map(|count| count + 1);
    }
    let (measure, count) = lowering.into_iter().rev().max_by_key(|&(_, count)| count)?;
    count.map(|_| vec![(measure, 1)])
}

fn weighted<M: Copy + Ord>(
    rules: &[&Change<M>],
    oracle: &Oracle,
    budget: &mut Budget,
) -> Option<Level<M>> {
    let entries = rules.iter().copied().flatten();
    let is_bounded = |measure: &M| rules.iter().all(|rule| rule.get(measure) != Some(&UNBOUNDED));
    let useful = entries.filter(|(_, most)| **most < 0).map(|(&measure, _)| measure);
    let measures = useful.sorted().dedup().filter(is_bounded).collect_vec();
    let sum = |change: &Change<M>| {
        let term = |(&measure, &most): (&M, &i64)| {
            Some((
                smallvec::smallvec![measures.binary_search(&measure).ok()? as Variable],
                most.into(),
            ))
        };
        Poly::from_iter(change.iter().filter_map(term))
    };
    let (zero, rises) =
        (Poly::default(), rules.iter().map(|rule| sum(rule)).unique().collect_vec());
    let terms = rises.iter().flat_map(Poly::terms);
    let total = Poly::from_iter(terms.map(|(product, factor)| (product.clone(), factor.clone())));
    let weights =
        (0..measures.len() as Variable).map(|v| Literal::at_most(&zero, &Poly::variable(v)));
    let bounds = rises.iter().map(|rise| Literal::at_most(rise, &zero));
    let literals = weights.chain(bounds).chain([Literal::less(&total, &zero)]);
    let Ok(Outcome::Model(model)) = oracle.ask(&literals.map(|l| vec![l]).collect_vec(), budget)
    else {
        return None;
    };
    let weight = |(variable, value): (Variable, _)| {
        Some((
            measures[variable as usize],
            i64::try_from(value).ok().filter(|&weight| weight != 0)?,
        ))
    };
    Some(model.into_iter().filter_map(weight).collect())
}

//! Layers and priorities, as sets of rules that take turns.
//!
//! If each set leaves at most one result of a graph, so does the system. Rules of several priorities are one set where a
//! lower one may enable a higher. That set is judged as if they had none, which allows more steps and has the same results.

use std::cmp::Reverse;

use itertools::Itertools;

use super::symbolic::Layout;
use super::{Bound, System};
use crate::base::{Budget, listed};
use crate::kernel::smt::Oracle;

/// To tell whether one rule may enable another.
const STEPS: u64 = 2_000_000;

pub(super) struct Stratum {
    pub rules: Vec<usize>,
    /// Whether they have several priorities.
    pub is_mixed: bool,
}

impl System {
    /// Whether the first rule may make a step of the second keep to a multiplicity or a constraint.
    fn may_unblock(&self, rules: [usize; 2]) -> bool {
        let [first, second] = rules.map(|rule| &self.rules[rule]);
        let loses_edges = self.semantics.deletes_dangling && second.deletes_nodes();
        let is_bounded = |bound: &Bound| {
            loses_edges || bound.pushed_by(second).iter().any(|own| !own.is_empty())
        };
        let changes_shape = !first.deleted.is_empty() || first.created().next().is_some();
        !self.schema.constraints.is_empty()
            || changes_shape && self.schema.bounds.iter().any(is_bounded)
    }
}

impl Layout<'_> {
    pub(super) fn strata(&self, rules: &[usize], oracle: &Oracle, budget: &Budget) -> Vec<Stratum> {
        let (system, mut strata) = (self.system, Vec::<Stratum>::new());
        let rank = |&rule: &usize| (system.rules[rule].layer, Reverse(system.rules[rule].priority));
        let may_enable = |(&low, &high): (&usize, &usize)| {
            system.may_unblock([low, high])
                || budget.check_time().is_err()
                || self.may_enable([low, high], oracle, &mut budget.with_steps(STEPS))
        };
        for level in rules
            .iter()
            .copied()
            .sorted_by_key(rank)
            .collect_vec()
            .chunk_by(|a, b| rank(a) == rank(b))
        {
            let is_enabled = |own: &Stratum| {
                system.layers.is_none()
                    && level.iter().cartesian_product(&own.rules).any(may_enable)
            };
            let first = strata.iter().position(is_enabled).unwrap_or(strata.len());
            let is_mixed = first < strata.len();
            let rules = strata
                .drain(first..)
                .flat_map(|own| own.rules)
                .chain(level.iter().copied())
                .sorted()
                .collect();
            strata.push(Stratum { rules, is_mixed });
        }
        strata
    }

    /// What a sentence on one of several strata starts with.
    pub(super) fn stratum_name(&self, stratum: &Stratum) -> String {
        let rules = stratum.rules.iter().map(|&rule| &self.system.rules[rule]);
        match &self.system.layers {
            Some(layers) => format!(
                "in layer {}",
                layers.numbers[self.system.rules[stratum.rules[0]].layer as usize]
            ),
            None => {
                format!("with {}", listed(rules.map(|own| &own.name).dedup().collect_vec().iter()))
            }
        }
    }
}

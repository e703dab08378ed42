//! Refuses mergers that leave it open which node remains, or which type it has.

use itertools::Itertools;

use super::rule::{Builder, Link, Tie};
use super::typecheck::Context;
use crate::Error;
use crate::base::limits;
use crate::rules::groove::{Slot, Type};
use crate::rules::sketch::Role;

/// The ends of `link`, if it says `=`, and whether a `!` negates that.
fn equation(link: &Link) -> Option<([Slot; 2], bool)> {
    match link.tie {
        Tie::Edge { from, ref path, negated, to } if path.is_empty() => Some(([from, to], negated)),
        _ => None,
    }
}

impl Builder<'_> {
    pub fn check_mergers(&self, context: Option<Context>, work: &mut usize) -> Result<(), Error> {
        let mut earlier: Vec<(usize, [Slot; 2])> = Vec::new();
        for (link, edge) in self.links.iter().zip(&self.origins) {
            let (Role::Creator | Role::Adder, Some((ends, _))) = (link.role, equation(link)) else {
                continue;
            };
            let others = earlier.iter().filter(|&&(level, own)| level == link.level && own != ends);
            let others = others.map(|&(_, ends)| ends).collect_vec();
            let breadth = context.map_or(0, |(typing, _)| typing.breadth);
            limits::TYPE_CHECKS.add(work, breadth * (1 + others.len()))?;
            let fault = match others.iter().any(|other| other[0] == ends[0]) {
                true => Some("this node is merged into another one already"),
                false => context.and_then(|context| self.type_fault(ends, &others, context)),
            };
            if let Some(fault) = fault {
                return Err(edge.blame(Error::invalid(fault)));
            }
            earlier.push((link.level, ends));
        }
        Ok(())
    }

    /// `others` are mergers on the same level.
    fn type_fault(
        &self,
        [from, to]: [Slot; 2],
        others: &[[Slot; 2]],
        (typing, nodes): Context,
    ) -> Option<&'static str> {
        let is_below = |a: Type, b: Type| typing.below(b).contains(&a);
        // Whether one of the types of these nodes is the most specific, whatever they match.
        let are_ordered = |ends: [Slot; 2]| {
            let [a, b] = ends.map(|end| self.types_of(end).filter_map(|(_, t)| t.variable()));
            let (b, all) = (b.collect_vec(), &nodes[&ends[0]].all | &nodes[&ends[1]].all);
            a.into_iter().any(|variable| b.contains(&variable))
                || all
                    .into_iter()
                    .sorted_by_key(|&own| typing.below(own).len())
                    .is_sorted_by(|&a, &b| is_below(a, b))
        };
        let are_apart = |other: Slot| {
            let forbids = |link: &Link| {
                equation(link).is_some_and(|(ends, negated)| {
                    [[from, other], [other, from]].contains(&ends)
                        && negated != (link.role == Role::Embargo)
                })
            };
            self.settings.injective
                || nodes[&from].all.is_disjoint(&nodes[&other].all)
                || self.links.iter().any(forbids)
        };
        let is_universal = self
            .ancestors(self.items[to].level)
            .any(|level| self.levels[level].quantifier.is_universal());
        let clashes = |&[a, b]: &[Slot; 2]| b != to && !are_apart(a) && !are_ordered([to, b]);
        let named = nodes[&to].named;
        if !nodes[&from].all.iter().chain([&nodes[&from].named]).all(|&own| is_below(named, own)) {
            Some("each type that the source of a merger may have must be its target's or above it")
        } else if is_universal && !are_ordered([to, to]) || others.iter().any(clashes) {
            Some("this may merge nodes of which neither has a subtype of the other's type")
        } else {
            None
        }
    }
}

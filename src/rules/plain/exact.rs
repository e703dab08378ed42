//! Rewrites a graph just as `run` does, to confirm a witness.

use super::System;
use super::rewriter::{Instant, Rewriter};
use super::symbolic::Instance;
use crate::base::{Budget, Name, Spent};
use crate::kernel::graph::Graph;
use crate::kernel::rewrite::{Move, Rules, diverge};
use crate::rules::confluence::Witness;
use crate::rules::derivation::Show;
use crate::{HostGraph, Place};

struct Exact<'a> {
    system: &'a System,
    rewriter: Rewriter<'a>,
}

impl System {
    /// Two results of a graph that have no common successor.
    pub(super) fn witness(
        &self,
        Instance { mut host, attributes }: Instance,
        budget: &mut Budget,
    ) -> Option<Witness> {
        host.unpin_from(0);
        let mut rules = Exact { system: self, rewriter: Rewriter::new(self) };
        let mut start = rules.rewriter.begin(host, attributes, budget).ok()?;
        let found = diverge(&mut rules, &mut start, budget)?;
        Some(Witness {
            fork: rules.fork(&start, &found.paths),
            are_normal: found.are_normal,
            graph: (),
        })
    }
}

impl Rules for Exact<'_> {
    type State = Instant;

    fn key(&mut self, Instant { host, fields, stage }: &mut Instant, key: &mut Graph) {
        host.snapshot(key);
        let (first, names) = (
            self.system.alphabet.labels.len() as u32,
            self.system.alphabet.attributes.len() as u32,
        );
        if *stage > 0 {
            key.add_edge(first + 2 * *stage, []);
        }
        for own in fields.iter().filter(|own| host.has_node(own.from)) {
            let node = host.nodes().take_while(|&node| node < own.from).count();
            key.add_edge(first + 2 * (own.to * names + own.label) + 1, [node as u32]);
        }
    }

    fn moves(
        &mut self,
        state: &mut Instant,
        budget: &mut Budget,
    ) -> Result<Vec<Move<Instant>>, Spent> {
        let (rules, mut moves) = (&self.system.rules, Vec::<Move<Instant>>::new());
        self.rewriter.resume(state);
        for rule in self.system.by_priority(0..rules.len()) {
            if moves.last().is_some_and(|last| rules[last.rule].priority > rules[rule].priority) {
                break;
            } else if rules[rule].layer == state.stage {
                self.rewriter.apply(rule, budget, |step, budget| {
                    moves.push(step.to_move());
                    Ok(budget.charge(4 * step.host.weight())?)
                })?;
            }
        }
        Ok(moves)
    }
}

impl Show<Instant> for Exact<'_> {
    fn graph(&self, Instant { host, fields, .. }: &Instant) -> HostGraph {
        let text =
            |name, value| self.system.attribute_text(name, self.rewriter.values().get(value));
        self.system
            .alphabet
            .show(host, &[])
            .with_attributes(fields.iter().map(|own| (own.from, text(own.label, own.to))))
    }

    fn rule(&self, rule: usize) -> (Name, Place) {
        self.system.rules[rule].title()
    }
}

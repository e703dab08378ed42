//! Whether a heap is in the language of a nonterminal: some order of folds, by any rules, leaves just one edge of it.

use std::ops::ControlFlow;

use itertools::Itertools;

use super::{Folder, Shapes};
use crate::base::{Budget, Spent};
use crate::heaps::grammar::Normalizer;
use crate::heaps::java::machine::{CONSTANT_ENDS, End, Memory};
use crate::kernel::graph::{GraphSet, Host, Matcher};
use crate::kernel::rewrite::System;
use crate::{Error, Merge};

/// For one question. A heap that is not in the language has to be folded in every order.
const STEPS: u64 = 300_000;

pub(crate) struct Membership<'a> {
    shapes: &'a Shapes,
    system: System,
    /// Whether a concrete heap that does not fold to a nonterminal is not in its language.
    is_complete: bool,
}

impl<'a> Membership<'a> {
    pub fn new(shapes: &'a Shapes, grammar: &crate::Grammar) -> Result<Self, Error> {
        let every_rule = Normalizer::new(&grammar.to_plain(), Merge::All).ok();
        let has_loose_node = grammar
            .rules()
            .iter()
            .any(|rule| rule.body.tentacles().unique().count() < rule.body.nodes.len());
        let is_complete = every_rule.is_some() && !shapes.has_variants && !has_loose_node;
        let system =
            every_rule.map_or_else(|| Normalizer::new(grammar, Merge::Attestor), Ok)?.into_system();
        Ok(Self { shapes, system, is_complete })
    }

    /// The edge's nodes must differ, but for constants. Objects that no field touches do not count.
    pub fn holds(
        &self,
        folder: &mut Folder,
        memory: &Memory,
        nonterminal: u32,
        budget: &mut Budget,
    ) -> Result<Option<bool>, Spent> {
        if !folder.load(self.shapes, memory, std::iter::empty(), false) {
            return Ok(memory.slots.iter().all(|value| !value.is_vague()).then_some(false));
        }
        let mut search = Search {
            system: &self.system,
            nonterminal,
            matcher: Matcher::default(),
            seen: GraphSet::default(),
            has_failed: false,
        };
        match budget.lend(STEPS, |budget| search.folds(&mut folder.host, budget)) {
            Ok(true) => Ok(Some(true)),
            Ok(false) => Ok((self.is_complete && memory.edges.is_empty()).then_some(false)),
            Err(Spent::Steps) => Ok(None),
            Err(spent) => Err(spent),
        }
    }
}

struct Search<'a> {
    system: &'a System,
    nonterminal: u32,
    matcher: Matcher,
    seen: GraphSet,
    /// The first order mostly succeeds, so heaps are remembered only after it.
    has_failed: bool,
}

impl Search<'_> {
    fn folds(&mut self, host: &mut Host, budget: &mut Budget) -> Result<bool, Spent> {
        budget.charge(16 * host.edge_bound() as usize)?;
        if let Ok((edge, label)) = host.edges().exactly_one()
            && label == self.nonterminal
            && host
                .nodes_of(edge)
                .filter(|&node| End(node).0 as usize >= CONSTANT_ENDS.len())
                .all_unique()
        {
            return Ok(true);
        } else if self.has_failed && !self.seen.insert_host(host, budget)?.1 {
            return Ok(false);
        }
        let mut folds = Vec::new();
        self.matcher.search(
            &self.system.patterns,
            host,
            0..host.edge_bound(),
            budget,
            |found| {
                folds.push((found.pattern, Vec::from_iter(found.nodes()), found.edges.to_vec()));
                ControlFlow::Continue(())
            },
        )?;
        let mark = host.mark();
        for (rule, nodes, edges) in folds {
            self.system.rules[rule as usize].apply(host, &nodes, &edges);
            if self.folds(host, budget)? {
                return Ok(true);
            }
            host.undo(mark);
        }
        self.has_failed = true;
        Ok(false)
    }
}

//! Finds the heaps on which a grammar blocks folding.
//!
//! A heap is blocked if it contains a concrete blocked heap, one node of which may lie on NULL.
//! Folding adds no selector and no node, so a heap that is not blocked never folds to one that is.

use std::ops::ControlFlow;

use super::alphabet::{NULL_COLOR, is_constant_color};
use super::compile::Instances;
use super::{Grammar, Heap};
use crate::Error;
use crate::base::{Budget, Spent, limits};
use crate::kernel::graph::{Color, Graph, Host, Matcher, Node, Pattern, PatternSet, Plan};

/// The concrete blocked heaps of a grammar, as patterns that delete nothing.
#[derive(Debug)]
pub(super) struct Blocking(PatternSet);

impl Blocking {
    /// For hosts that have the global nodes of `instances`. `None` if there is nothing to look for.
    pub fn new(grammar: &Grammar, instances: &Instances) -> Result<Option<Self>, Error> {
        let mut plans = Vec::new();
        for heap in grammar.blocked().iter().filter(|heap| heap.is_concrete()) {
            let fits = limits::RULE_NODES.check(heap.node_count());
            let fits = fits.and(limits::RULE_EDGES.check(heap.edge_count()));
            fits.map_err(|error| error.at(grammar.nonterminals()[0].place.clone()))?;
            let source = grammar.alphabet().lower(&heap.clone().tidy(|_| true));
            let may_be_null = |&node: &Node| {
                !source.colors().contains(&NULL_COLOR)
                    && !is_constant_color(source.colors()[node as usize])
                    && source.edges().all(|(_, ends)| ends[0] != node)
            };
            let placed = (0..source.node_count() as Node).filter(may_be_null).map(Some);
            let patterns =
                placed.chain([None]).filter_map(|n| pattern(&source, n, &instances.globals));
            plans.extend(patterns.map(|pattern| Plan::new(&pattern, instances.signature)));
        }
        Ok((!plans.is_empty()).then(|| Self(PatternSet::new(plans.iter(), instances.signature))))
    }

    pub fn blocks(
        &self,
        host: &Host,
        matcher: &mut Matcher,
        budget: &mut Budget,
    ) -> Result<bool, Spent> {
        let mut found = false;
        matcher.search(&self.0, host, 0..host.edge_bound(), budget, |_| {
            found = true;
            ControlFlow::Break(())
        })?;
        Ok(found)
    }
}

/// `source` with the node `placed` on NULL. `None` if it has a constant that is not global.
fn pattern(source: &Graph, placed: Option<Node>, globals: &[Color]) -> Option<Pattern> {
    let mut graph = Graph::default();
    globals.iter().for_each(|&color| _ = graph.add_node(color));
    let node = |(node, &color): (Node, &Color)| {
        let color = if placed == Some(node) { NULL_COLOR } else { color };
        match is_constant_color(color) {
            true => globals.iter().position(|&global| global == color).map(|at| at as Node),
            false => Some(graph.add_node(color)),
        }
    };
    let image = (0..).zip(source.colors()).map(node).collect::<Option<Vec<_>>>()?;
    for (label, nodes) in source.edges() {
        graph.add_edge(label, nodes.iter().map(|&node| image[node as usize]));
    }
    let first_inner = graph.node_count() as Node;
    Some(Pattern::new(graph, first_inner))
}

impl Heap {
    /// Whether it has no nonterminal edge.
    pub(crate) fn is_concrete(&self) -> bool {
        self.hyperedges.is_empty()
    }
}

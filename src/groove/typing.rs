//! What a type graph says: inheritance, and constraints that each state must meet.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;

use petgraph::graph::DiGraph;

use super::Labels;
use super::host::Host;
use crate::state::Sort;

#[derive(Debug, Default)]
pub(crate) struct Typing {
    /// For each type, itself and all below it.
    pub subtypes: BTreeMap<u32, Vec<u32>>,
    pub abstracts: HashSet<u32>,
    /// Each field as type, label and sort, inherited ones included.
    pub fields: HashSet<(u32, u32, Sort)>,
    /// Each edge that may occur, as source type, label and target type; none for a value.
    pub edges: HashSet<(u32, u32, Option<u32>)>,
    pub multiplicities: Vec<Multiplicity>,
    /// The labels of the edges that must not form a cycle.
    pub containments: Vec<u32>,
}

/// How many edges with a label each node of a type may have, to or from nodes of another.
#[derive(Debug)]
pub(crate) struct Multiplicity {
    pub own: u32,
    pub label: u32,
    pub backward: bool,
    /// None for a value.
    pub other: Option<u32>,
    pub range: RangeInclusive<usize>,
}

impl Typing {
    pub fn subtypes(&self, label: u32) -> &[u32] {
        self.subtypes.get(&label).map_or(&[], Vec::as_slice)
    }

    /// The types that a node can have.
    pub(super) fn concrete(&self) -> impl Iterator<Item = u32> {
        self.subtypes.keys().copied().filter(|label| !self.abstracts.contains(label))
    }

    pub(super) fn admits(&self, host: &Host, labels: &Labels) -> bool {
        let nodes = 0..host.graph.marks.len() as u32;
        let is = |node: u32, label: u32| {
            host.all_edges(node, false, labels)
                .any(|edge| self.subtypes(label).contains(&edge.label))
        };
        let keeps = |bound: &Multiplicity, node: u32| {
            let count = match bound.other {
                Some(other) => {
                    let edges = host.all_edges(node, bound.backward, labels);
                    edges.filter(|edge| edge.label == bound.label && is(edge.to, other)).count()
                }
                None => host.fields(node).iter().filter(|field| field.label == bound.label).count(),
            };
            bound.range.contains(&count)
        };
        let is_acyclic = || {
            let edges = nodes.clone().flat_map(|node| host.all_edges(node, false, labels));
            let parts = edges.filter(|edge| self.containments.contains(&edge.label));
            let graph = DiGraph::<(), ()>::from_edges(parts.map(|edge| (edge.from, edge.to)));
            petgraph::algo::toposort(&graph, None).is_ok()
        };
        self.multiplicities
            .iter()
            .all(|bound| nodes.clone().all(|node| !is(node, bound.own) || keeps(bound, node)))
            && (self.containments.is_empty() || is_acyclic())
    }
}

//! What a type graph says: inheritance, and constraints that each state must meet.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::RangeInclusive;

use itertools::Either::{Left, Right};
use petgraph::graph::DiGraph;

use super::host::Host;
use super::{Labels, Parts, Policy};
use crate::kernel::codes::{Edge, Sort, Values};

/// The type of a node, as its label, or that of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Type {
    Node(u32),
    Value(Sort),
}

#[derive(Debug, Default)]
pub(crate) struct Typing {
    /// For each type, itself and all below it.
    pub subtypes: BTreeMap<u32, Vec<u32>>,
    pub abstracts: HashSet<u32>,
    /// The edges and fields as they are drawn, by their label.
    pub declared: BTreeMap<u32, Vec<EdgeType>>,
    /// Those and the inherited ones, as source, label and target, and whether a graph may have
    /// them. The others are abstract.
    pub edges: HashMap<(u32, u32, Type), bool>,
    pub multiplicities: Vec<Multiplicity>,
    /// The labels of the edges that must not form a cycle.
    pub containments: Vec<u32>,
    /// The steps that it takes to look at the subtypes of each type, and of the ends of each edge.
    pub breadth: usize,
}

#[derive(Debug)]
pub(crate) struct EdgeType {
    pub from: u32,
    pub to: Type,
    pub is_abstract: bool,
}

/// How many edges with a label each node of a type may have, to or from those of another.
#[derive(Debug)]
pub(crate) struct Multiplicity {
    pub own: u32,
    /// None on an abstract edge, for which GROOVE does not count the edges that stand in for it.
    pub label: Option<u32>,
    pub backward: bool,
    pub other: Type,
    pub range: RangeInclusive<usize>,
}

impl Typing {
    pub fn subtypes(&self, label: u32) -> &[u32] {
        self.subtypes.get(&label).map_or(&[], Vec::as_slice)
    }

    /// `own` and its subtypes.
    pub fn below(&self, own: Type) -> impl ExactSizeIterator<Item = Type> {
        match own {
            Type::Node(label) => Left(self.subtypes(label).iter().copied().map(Type::Node)),
            Type::Value(_) => Right(std::iter::once(own)),
        }
    }

    /// The types that a node can have.
    pub(super) fn concrete(&self) -> impl Iterator<Item = u32> {
        self.subtypes.keys().copied().filter(|label| !self.abstracts.contains(label))
    }

    /// A node that breaks a multiplicity or lies on a cycle of parts, if there is one.
    pub(super) fn offender(&self, host: &Host, labels: &Labels, values: &Values) -> Option<u32> {
        let nodes = 0..host.graph.marks.len() as u32;
        let is = |node: u32, label: u32| {
            host.all_edges(node, false, labels)
                .any(|edge| self.subtypes(label).contains(&edge.label))
        };
        let keeps = |bound: &Multiplicity, node: u32| {
            let counts = |edge: &Edge| Some(edge.label) == bound.label;
            let count = match bound.other {
                Type::Node(other) => {
                    let edges = host.all_edges(node, bound.backward, labels).filter(counts);
                    edges.filter(|edge| is(edge.to, other)).count()
                }
                Type::Value(sort) => {
                    let fields = host.fields(node).iter().copied().filter(counts);
                    fields.filter(|field| values.get(field.to).sort() == sort).count()
                }
            };
            bound.range.contains(&count)
        };
        let on_cycle = || {
            let edges = nodes.clone().flat_map(|node| host.all_edges(node, false, labels));
            let parts = edges.filter(|edge| self.containments.contains(&edge.label));
            let graph = DiGraph::<(), ()>::from_edges(parts.map(|edge| (edge.from, edge.to)));
            petgraph::algo::toposort(&graph, None).err().map(|cycle| cycle.node_id().index() as u32)
        };
        self.multiplicities
            .iter()
            .find_map(|bound| {
                nodes.clone().find(|&node| is(node, bound.own) && !keeps(bound, node))
            })
            .or_else(|| if self.containments.is_empty() { None } else { on_cycle() })
    }
}

impl Parts {
    /// A node of the start graph that breaks a constraint of the type graph, if they are checked.
    pub fn start_offender(&self) -> Option<u32> {
        let typing = self.typing.as_ref().filter(|_| self.type_policy != Policy::Off)?;
        typing.offender(&Host::of(self.start.clone()), &self.labels, &self.values)
    }
}

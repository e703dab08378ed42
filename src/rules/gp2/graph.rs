//! Graphs with labels of any kind, and what rules do to their shape.

use std::hash::Hash;

use indexmap::IndexSet;
use itertools::Itertools;
use smol_str::ToSmolStr;

use super::labels::Labels;
use super::syntax::Rule;
use crate::HostGraph;
use crate::base::Name;
use crate::kernel::graph::{Graph, Host, Item, Morphism, Node};
use crate::rules::host_graph::{Notation, ShownNode};

#[derive(Clone, Debug)]
pub(crate) struct Labelled<T> {
    pub shape: Host,
    pub labels: Labels<T>,
    /// What the user calls the first nodes.
    pub ids: Vec<u32>,
}

impl<T> Default for Labelled<T> {
    fn default() -> Self {
        Self { shape: Host::default(), labels: Labels::default(), ids: Vec::new() }
    }
}

impl<T: Clone + Eq + Hash> Labelled<T> {
    pub fn add_node(&mut self, label: T) -> Node {
        self.labels.nodes.push(label);
        self.shape.add_node(0, false)
    }

    pub fn add_edge(&mut self, ends: [Node; 2], label: T) {
        self.labels.edges.push(label);
        self.shape.add_edge(0, ends);
        self.shape.forget();
    }

    /// `labels` are the values of the rule's right labels.
    pub fn rewrite(&mut self, rule: &Rule, at: &Morphism, labels: Vec<T>) {
        rule.shape.apply(&mut self.shape, at);
        for (&(item, _), label) in rule.right.iter().zip(labels) {
            match item {
                Item::Edge(_) => self.labels.edges.push(label),
                Item::Node(node) => match at.nodes.get(node as usize) {
                    Some(&image) => self.labels.nodes[image as usize] = label,
                    None => self.labels.nodes.push(label),
                },
            }
        }
    }

    pub fn rewritten(&self, rule: &Rule, at: &Morphism, labels: Vec<T>) -> Self {
        let mut next = self.clone();
        next.rewrite(rule, at, labels);
        next.shape.forget();
        next
    }

    /// A copy with no gaps in its numbers.
    pub fn compacted(&self) -> Self {
        let (shape, Labels { nodes, edges }) = (&self.shape, &self.labels);
        let nodes = shape.nodes().map(|node| nodes[node as usize].clone()).collect();
        let edges = shape.edges().map(|(edge, _)| edges[edge as usize].clone()).collect();
        let ids = shape.nodes().map_while(|node| self.ids.get(node as usize).copied()).collect();
        Self { shape: shape.compacted().0, labels: Labels { nodes, edges }, ids }
    }

    /// Writes a graph in which labels are their numbers in `known`, and each pin is an edge.
    pub fn write_key(&self, known: &mut IndexSet<T>, key: &mut Graph) {
        let mut number = |label: &T| {
            known.get_index_of(label).unwrap_or_else(|| known.insert_full(label.clone()).0) as u32
        };
        let mut images = vec![0; self.labels.nodes.len()];
        key.clear();
        for node in self.shape.nodes() {
            images[node as usize] = key.add_node(number(&self.labels[Item::Node(node)]));
            if self.shape.is_pinned(node) {
                key.add_edge(2 * node + 1, [images[node as usize]]);
            }
        }
        for (edge, _) in self.shape.edges() {
            let ends = self.shape.nodes_of(edge).map(|node| images[node as usize]);
            key.add_edge(2 * number(&self.labels[Item::Edge(edge)]), ends);
        }
    }

    /// `text` gives the list and the mark of a label, and whether it is that of a root.
    pub fn show(&self, text: impl Fn(&T) -> (Name, bool)) -> HostGraph {
        let first_new = self.ids.iter().max().map_or(0, |&id| u64::from(id) + 1);
        let node = |node: Node| {
            let new = || first_new + u64::from(node) - self.ids.len() as u64;
            let name = self.ids.get(node as usize).map_or_else(new, |&id| id.into()).to_smolstr();
            let (label, is_root) = text(&self.labels[Item::Node(node)]);
            ShownNode { id: node, name, label, is_root }
        };
        HostGraph::new(Notation::Gp2, &self.shape, node, |edge| {
            text(&self.labels[Item::Edge(edge)]).0
        })
    }
}

/// The edges that have `node` at this end: 0 is the source and 1 the target.
pub(super) fn edges_with(shape: &Host, node: Node, end: usize) -> impl Iterator<Item = u32> {
    // The two tentacles of a loop are next to each other.
    shape.edges_at(node).dedup().filter(move |&edge| shape.nodes_of(edge).nth(end) == Some(node))
}

pub(super) fn edges_between(
    shape: &Host,
    [source, target]: [Node; 2],
) -> impl Iterator<Item = u32> {
    edges_with(shape, source, 0).filter(move |&edge| shape.nodes_of(edge).nth(1) == Some(target))
}

//! A graph of a rewriting system or a GP 2 program, as it is shown to people.

use itertools::Itertools;
use smallvec::SmallVec;

use crate::base::Name;
use crate::kernel::graph::{EdgeId, Host, Node, mix};

/// A graph that a [`System`](crate::System) or a [`Program`](crate::Program) works on.
///
/// That of a system is displayed as in a `.gts` file, and serialized like a [`Heap`](crate::Heap)
/// whose edges are all `hyperedges`. That of a program is a string in GP 2's syntax either way.
/// `==` compares names and order too; it is not isomorphism.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HostGraph {
    pub(crate) notation: Notation,
    pub(crate) nodes: Vec<ShownNode>,
    pub(crate) edges: Vec<ShownEdge>,
    /// So many of the last edges are attributes of a `.gts`, each as `name = value` on its node.
    pub(crate) attributes: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Notation {
    #[default]
    Gts,
    Gp2,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ShownNode {
    /// The same for as long as a derivation keeps the node.
    pub id: Node,
    pub name: Name,
    /// Its type, or in GP 2 its list and mark.
    pub label: Name,
    pub is_root: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ShownEdge {
    pub id: EdgeId,
    pub label: Name,
    /// Positions in the list of nodes.
    pub nodes: SmallVec<[usize; 4]>,
}

impl HostGraph {
    /// What is present in `host`.
    pub(crate) fn new(
        notation: Notation,
        host: &Host,
        mut node: impl FnMut(Node) -> ShownNode,
        label: impl Fn(EdgeId) -> Name,
    ) -> Self {
        let nodes = Vec::from_iter(host.nodes().map(|id| ShownNode { id, ..node(id) }));
        let position = |id| nodes.partition_point(|node| node.id < id);
        let edge = |(id, _)| ShownEdge {
            id,
            label: label(id),
            nodes: host.nodes_of(id).map(position).collect(),
        };
        Self { notation, edges: host.edges().map(edge).collect(), nodes, attributes: 0 }
    }

    /// With these attributes too, each a node by its `id` and `name = value`. Those of a node that is gone are left out.
    pub(crate) fn with_attributes(
        mut self,
        attributes: impl IntoIterator<Item = (Node, String)>,
    ) -> Self {
        for (node, text) in attributes {
            let Ok(position) = self.nodes.binary_search_by_key(&node, |own| own.id) else {
                continue;
            };
            // In a derivation it is the same edge for as long as it has this value.
            let id = text.bytes().map(u64::from).fold(node.into(), mix) as EdgeId | 1 << 31;
            self.edges.push(ShownEdge { id, label: text.into(), nodes: [position][..].into() });
            self.attributes += 1;
        }
        self
    }

    /// With the nodes, and so their attributes, in the order of their names.
    pub(crate) fn by_name(mut self) -> Self {
        let order = (0..self.nodes.len())
            .sorted_by_key(|&at| (self.nodes[at].name.len(), self.nodes[at].name.clone()))
            .collect_vec();
        let places = (0..order.len()).sorted_by_key(|&place| order[place]).collect_vec();
        self.nodes = order.iter().map(|&at| self.nodes[at].clone()).collect();
        self.edges.iter_mut().flat_map(|edge| &mut edge.nodes).for_each(|end| *end = places[*end]);
        let first = self.edges.len() - self.attributes;
        self.edges[first..].sort_by_key(|own| own.nodes[0]);
        self
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    /// The number of nodes and edges.
    pub(crate) fn size(&self) -> usize {
        self.node_count() + self.edge_count()
    }
}

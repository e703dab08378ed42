//! Graphs that are searched for.

use super::incidence::Incidence;
use super::{EdgeId, Graph, Label, NONE, Node, Port, Tentacle};

/// What all patterns and hosts of one system have in common.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Signature {
    /// The first so many nodes of every graph are the same nodes. Each has a colour of its own.
    pub globals: Node,
    /// From this label on, edges are binary and no node is the source of two with one label.
    pub first_functional: Label,
}

impl Signature {
    #[inline]
    pub fn is_functional(self, label: Label) -> bool {
        label >= self.first_functional
    }

    /// Whether a node has at most one tentacle with this port.
    #[inline]
    pub fn is_unique(self, port: Port) -> bool {
        self.is_functional(port.label()) && port.position() == 0
    }
}

/// A graph to be matched injectively. Its nodes are the globals, then the other outer nodes, then
/// the inner ones. An inner node matches only a node that is not pinned and has no further edges.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    graph: Graph,
    incidence: Incidence,
    first_inner: Node,
    /// For each edge its previous twin; empty where there are no twins.
    twins: Vec<EdgeId>,
}

impl Pattern {
    pub fn new(graph: Graph, first_inner: Node) -> Self {
        let incidence = Incidence::sorted(&graph);
        let mut this = Self { graph, incidence, first_inner, twins: Vec::new() };
        let edges = this.graph.edge_count() as EdgeId;
        for edge in 1..edges {
            if let Some(twin) = (0..edge).rev().find(|&other| this.are_twins(edge, other)) {
                this.twins.resize(edges as usize, NONE);
                this.twins[edge as usize] = twin;
            }
        }
        this
    }

    #[inline]
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The tentacles at `node`, ordered by port.
    #[inline]
    pub fn at(&self, node: Node) -> &[Tentacle] {
        self.incidence.at(node)
    }

    #[inline]
    pub fn is_inner(&self, node: Node) -> bool {
        node >= self.first_inner
    }

    #[inline]
    pub fn inner_nodes(&self) -> std::ops::Range<Node> {
        self.first_inner..self.graph.node_count() as Node
    }

    /// The last earlier edge that can be swapped with this one without changing the pattern.
    /// Searches take twins in order, which spares them a factorial number of equal results.
    #[inline]
    pub fn previous_twin(&self, edge: EdgeId) -> Option<EdgeId> {
        self.twins.get(edge as usize).copied().filter(|&twin| twin != NONE)
    }

    /// Twins differ only in inner nodes that have no other tentacle.
    #[inline]
    fn are_twins(&self, a: EdgeId, b: EdgeId) -> bool {
        let leaf = |node| self.is_inner(node) && self.at(node).len() == 1;
        let color = |node: Node| self.graph.colors()[node as usize];
        self.graph.label(a) == self.graph.label(b)
            && std::iter::zip(self.graph.nodes_of(a), self.graph.nodes_of(b))
                .all(|(&u, &v)| u == v || leaf(u) && leaf(v) && color(u) == color(v))
    }

    /// True only if no symmetry but the identity fixes the outer nodes. It may miss such a case.
    pub fn is_rigid(&self) -> bool {
        // A fixed node fixes each edge that is alone on its port, and that edge fixes its nodes.
        let mut fixed: smallvec::SmallVec<[Node; 32]> = (0..self.first_inner).collect();
        let mut done = 0;
        while done < fixed.len() && fixed.len() < self.graph.node_count() {
            for group in self.at(fixed[done]).chunk_by(|a, b| a.port == b.port) {
                if let [only] = group {
                    for node in self.graph.nodes_of(only.edge) {
                        if self.is_inner(*node) && !fixed.contains(node) {
                            fixed.push(*node);
                        }
                    }
                }
            }
            done += 1;
        }
        self.twins.is_empty() && fixed.len() == self.graph.node_count()
    }
}

//! Something for each item of a graph.

use std::ops::Index;

use crate::kernel::graph::Item;

/// One for each number of a node or an edge.
#[derive(Clone, Debug)]
pub(crate) struct Labels<T> {
    pub nodes: Vec<T>,
    pub edges: Vec<T>,
}

impl<T> Default for Labels<T> {
    fn default() -> Self {
        Self { nodes: Vec::new(), edges: Vec::new() }
    }
}

impl<T> Index<Item> for Labels<T> {
    type Output = T;

    fn index(&self, item: Item) -> &T {
        match item {
            Item::Node(node) => &self.nodes[node as usize],
            Item::Edge(edge) => &self.edges[edge as usize],
        }
    }
}

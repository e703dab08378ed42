//! The order in which a search maps the items of a pattern.

use super::{EdgeId, Graph, Item, Node};

/// Each edge, and the nodes that are not left to their edges. Any order is correct.
#[derive(Clone, Debug, Default)]
pub(crate) struct Route(pub(super) Vec<Item>);

impl Route {
    /// Starts with the nodes `first`, and then takes the edges that have the fewest open ends.
    pub fn new(pattern: &Graph, first: impl IntoIterator<Item = Node>) -> Self {
        let mut known = vec![false; pattern.node_count()];
        let mut order = Vec::new();
        for node in first {
            known[node as usize] = true;
            order.push(Item::Node(node));
        }
        let mut waiting: Vec<_> = (0..pattern.edge_count() as EdgeId).collect();
        while let Some(best) = (0..waiting.len()).min_by_key(|&at| {
            let ends = pattern.nodes_of(waiting[at]);
            let open = ends.iter().filter(|&&node| !known[node as usize]).count();
            (open > 0 && open == ends.len(), open)
        }) {
            let edge = waiting.remove(best);
            pattern.nodes_of(edge).iter().for_each(|&node| known[node as usize] = true);
            order.push(Item::Edge(edge));
        }
        order.extend((0..).zip(known).filter(|(_, known)| !known).map(|(n, _)| Item::Node(n)));
        Self(order)
    }

    /// For a search that is [seeded](super::Search::seeded) with `item`.
    pub fn from_item(pattern: &Graph, item: Item) -> Self {
        match item {
            Item::Node(node) => Self::new(pattern, [node]),
            Item::Edge(edge) => Self::new(pattern, pattern.nodes_of(edge).iter().copied()),
        }
    }
}

//! The part of a large graph that a pattern can match, so that no rule pays for the whole.

use hashbrown::HashMap;
use itertools::Itertools;

use crate::kernel::graph::{EdgeId, Graph, Label, Morphism, Node};

pub(super) struct Parts<'a> {
    whole: &'a Graph,
    with_label: HashMap<Label, Vec<EdgeId>>,
}

impl<'a> Parts<'a> {
    pub fn new(whole: &'a Graph) -> Self {
        let mut with_label = HashMap::<_, Vec<_>>::new();
        for (edge, (label, _)) in (0..).zip(whole.edges()) {
            with_label.entry(label).or_default().push(edge);
        }
        Self { whole, with_label }
    }

    /// A graph in which each map of `pattern` lies, and its map into the whole, which keeps the order.
    pub fn for_pattern(&self, pattern: &Graph) -> (Graph, Morphism) {
        let labels = pattern.edges().map(|(label, _)| label).sorted().dedup();
        let edges = labels.filter_map(|label| self.with_label.get(&label)).kmerge();
        let edges = edges.copied().collect_vec();
        let attached = pattern.edges().flat_map(|(_, ends)| ends).sorted().dedup().count();
        let nodes: Vec<Node> = if attached < pattern.node_count() {
            (0..self.whole.node_count() as Node).collect()
        } else {
            let ends = edges.iter().flat_map(|&edge| self.whole.nodes_of(edge));
            ends.copied().sorted_unstable().dedup().collect()
        };
        let mut part = Graph::default();
        nodes.iter().for_each(|&node| _ = part.add_node(self.whole.colors()[node as usize]));
        for &edge in &edges {
            let number = |end: &Node| nodes.partition_point(|node| node < end) as Node;
            part.add_edge(self.whole.label(edge), self.whole.nodes_of(edge).iter().map(number));
        }
        (part, Morphism { nodes: nodes.into(), edges: edges.into() })
    }
}

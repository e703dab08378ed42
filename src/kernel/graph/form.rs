//! Writes a graph under a new numbering, with its edges in order.

use super::{EdgeId, Graph, Node};

/// A renumbered graph with sorted edges, and the new number of each old node.
pub(super) struct Form {
    pub graph: Graph,
    pub numbering: Vec<Node>,
}

#[derive(Debug, Default)]
pub(super) struct Writer {
    colors: Vec<u32>,
    /// Each edge with its label and first node as a key, which decides most comparisons.
    edges: Vec<(u64, EdgeId)>,
}

impl Writer {
    pub fn form(&mut self, graph: &Graph, numbering: Vec<Node>) -> Form {
        let mut renumbered = Graph::default();
        self.renumber(graph, &numbering, &mut renumbered);
        Form { graph: renumbered, numbering }
    }

    pub fn renumber(&mut self, graph: &Graph, numbering: &[Node], out: &mut Graph) {
        out.clear();
        self.colors.resize(numbering.len(), 0);
        for (&number, &color) in numbering.iter().zip(graph.colors()) {
            self.colors[number as usize] = color;
        }
        for &color in &self.colors {
            out.add_node(color);
        }
        let nodes = |edge| graph.nodes_of(edge).iter().map(|&node| numbering[node as usize]);
        self.edges.clear();
        self.edges.extend((0..graph.edge_count() as EdgeId).map(|edge| {
            (u64::from(graph.label(edge)) << 32 | nodes(edge).next().map_or(0, u64::from), edge)
        }));
        self.edges.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| nodes(a.1).cmp(nodes(b.1))));
        for &(_, edge) in &self.edges {
            out.add_edge(graph.label(edge), nodes(edge));
        }
    }
}

//! The edges at each node of a [`Graph`].

use super::{EdgeId, Graph, Node, Port};

/// One attachment of an edge to a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tentacle {
    pub port: Port,
    pub edge: EdgeId,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Incidence {
    starts: Vec<u32>,
    tentacles: Vec<Tentacle>,
}

impl Incidence {
    /// The incidence of `graph` with each node's tentacles ordered by port.
    pub fn sorted(graph: &Graph) -> Self {
        let mut this = Self::default();
        this.rebuild(graph);
        for range in this.starts.windows(2) {
            this.tentacles[range[0] as usize..range[1] as usize].sort_unstable();
        }
        this
    }

    pub fn rebuild(&mut self, graph: &Graph) {
        // A counting sort. While it fills, `starts[node + 1]` is the node's next free place.
        self.starts.clear();
        self.starts.resize(graph.node_count() + 2, 0);
        for (_, nodes) in graph.edges() {
            for &node in nodes {
                self.starts[node as usize + 2] += 1;
            }
        }
        let mut sum = 0;
        for start in &mut self.starts {
            sum += *start;
            *start = sum;
        }
        self.tentacles.resize(graph.tentacle_count(), Tentacle::default());
        for (edge, (label, nodes)) in (0..).zip(graph.edges()) {
            for (position, &node) in nodes.iter().enumerate() {
                let place = &mut self.starts[node as usize + 1];
                self.tentacles[*place as usize] =
                    Tentacle { port: Port::new(label, position), edge };
                *place += 1;
            }
        }
    }

    #[inline]
    pub fn at(&self, node: Node) -> &[Tentacle] {
        let node = node as usize;
        &self.tentacles[self.starts[node] as usize..self.starts[node + 1] as usize]
    }
}

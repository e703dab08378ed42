//! Adds to a graph what a larger pattern has beyond a part of it that is matched already.

use smallvec::SmallVec;

use super::{Color, Graph, Host, Label, Node};

/// A graph that can take more items.
pub(crate) trait Append {
    fn push_node(&mut self, color: Color) -> Node;

    fn push_edge(&mut self, label: Label, nodes: impl Iterator<Item = Node>);

    /// Adds the items of `whole` that come after its first nodes, whose images are `nodes`, and
    /// after so many `edges`. Colours and labels go through `rename`. Returns each node's image.
    #[inline]
    fn append(
        &mut self,
        whole: &Graph,
        (nodes, edges): (&[Node], usize),
        rename: impl Fn(u32) -> u32,
    ) -> SmallVec<[Node; 8]> {
        let mut images = SmallVec::from_slice(nodes);
        let colors = &whole.colors()[nodes.len()..];
        images.extend(colors.iter().map(|&color| self.push_node(rename(color))));
        for (label, ends) in whole.edges().skip(edges) {
            self.push_edge(rename(label), ends.iter().map(|&end| images[end as usize]));
        }
        images
    }
}

impl Append for Graph {
    fn push_node(&mut self, color: Color) -> Node {
        self.add_node(color)
    }

    fn push_edge(&mut self, label: Label, nodes: impl Iterator<Item = Node>) {
        self.add_edge(label, nodes);
    }
}

/// All that is added can be undone.
impl Append for Host {
    fn push_node(&mut self, color: Color) -> Node {
        self.create_node(color)
    }

    fn push_edge(&mut self, label: Label, nodes: impl Iterator<Item = Node>) {
        self.add_edge(label, nodes);
    }
}

//! What is present in a host, without its gaps and its history: to keep, or to compare.

use super::host::HostNode;
use super::{Color, Graph, Host, Morphism, NONE, mix};

/// Snapshots colour a pinned node with this bit and its number.
const PINNED: Color = 1 << 31;

impl Host {
    /// A copy with no gaps in its numbers and no history, and the new number of each item.
    pub fn compacted(&self) -> (Self, Morphism) {
        let (mut copy, mut map) = (Self::default(), Morphism::default());
        for node in &self.nodes {
            map.nodes.push(if node.present {
                copy.add_node(node.color, node.pinned)
            } else {
                NONE
            });
        }
        map.edges.resize(self.edges.len(), NONE);
        for (edge, label) in self.edges() {
            map.edges[edge as usize] = copy.edge_bound();
            copy.add_edge(label, self.nodes_of(edge).map(|node| map.nodes[node as usize]));
        }
        copy.forget();
        (copy, map)
    }

    /// A hash that is equal for isomorphic hosts, whatever is pinned.
    pub fn fingerprint(&self) -> u64 {
        let edges = self.edges.iter().filter(|edge| edge.present).map(|edge| {
            let nodes = self.links[edge.links()].iter().map(|link| &self.nodes[link.node as usize]);
            let spread = |hash: u64, node: &HostNode| {
                hash.rotate_left(7) ^ u64::from(node.degree) ^ u64::from(node.color) << 32
            };
            mix(nodes.fold(0, spread), u64::from(edge.label) << 40)
        });
        edges.fold(0, u64::wrapping_add)
    }

    /// Writes what is present into `graph`. Two snapshots are isomorphic exactly if the hosts are
    /// by a map that fixes the pinned nodes.
    pub fn snapshot(&mut self, graph: &mut Graph) {
        graph.clear();
        self.renumbered.clear();
        self.renumbered.extend((0..).zip(&self.nodes).map(|(number, node)| match node {
            HostNode { present: false, .. } => NONE,
            HostNode { pinned: true, .. } => graph.add_node(PINNED | number),
            _ => graph.add_node(node.color),
        }));
        for edge in self.edges.iter().filter(|edge| edge.present) {
            let nodes = self.links[edge.links()].iter();
            graph.add_edge(edge.label, nodes.map(|link| self.renumbered[link.node as usize]));
        }
    }
}

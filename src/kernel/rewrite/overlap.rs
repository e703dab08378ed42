//! One way to glue the patterns of two rules together.

use super::Rule;
use crate::kernel::graph::{EdgeId, Graph, Host, Node};

/// In the links of an overlap: this node or edge has no partner.
pub(super) const UNLINKED: u16 = u16::MAX;

/// Two rules, as sides 0 and 1, and which of their nodes and edges are the same.
///
/// The joint graph has the nodes of side 0 under their own numbers, then the rest of side 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Overlap<'a> {
    pub rules: [&'a Rule; 2],
    /// The partner of each node of side 0, of each of its edges, and the same for side 1.
    pub links: &'a [u16],
}

impl Overlap<'_> {
    /// Where the links of side 0's nodes, its edges, side 1's nodes and its edges start and end.
    #[inline]
    pub(super) fn layout(rules: [&Rule; 2]) -> [usize; 5] {
        let [a, b] = rules.map(|rule| rule.pattern.graph());
        let half = a.node_count() + a.edge_count();
        [0, a.node_count(), half, half + b.node_count(), half + b.node_count() + b.edge_count()]
    }

    #[inline]
    fn node_links(&self, side: usize) -> &[u16] {
        let layout = Self::layout(self.rules);
        &self.links[layout[2 * side]..layout[2 * side + 1]]
    }

    /// The edges that only `side` has.
    #[inline]
    pub fn own_edges(&self, side: usize) -> impl Iterator<Item = EdgeId> {
        let layout = Self::layout(self.rules);
        let links = &self.links[layout[2 * side + 1]..layout[2 * side + 2]];
        (0..).zip(links).filter(|(_, link)| **link == UNLINKED).map(|(edge, _)| edge)
    }

    /// For each side, writes the node of the joint graph that each of its nodes is.
    pub fn images(&self, images: &mut [Vec<Node>; 2]) {
        let first = self.rules[0].pattern.graph().node_count() as Node;
        let mut fresh = first..;
        images.iter_mut().for_each(Vec::clear);
        images[0].extend(0..first);
        images[1].extend(self.node_links(1).iter().map(|&link| match link {
            UNLINKED => fresh.next().expect("the range is endless"),
            partner => Node::from(partner),
        }));
    }

    /// The colour of each node of the joint graph, and whether each side deletes it.
    #[inline]
    pub fn nodes(&self) -> impl Iterator<Item = (u32, [bool; 2])> {
        let [a, b] = self.rules.map(|rule| &rule.pattern);
        let own = |side: usize| {
            (0..).zip(self.node_links(side).iter().zip(self.rules[side].pattern.graph().colors()))
        };
        let first = own(0).map(move |(node, (&link, &color))| {
            (color, [a.is_inner(node), link != UNLINKED && b.is_inner(link.into())])
        });
        let rest = own(1).filter(|(_, (link, _))| **link == UNLINKED);
        first.chain(rest.map(move |(node, (_, &color))| (color, [false, b.is_inner(node)])))
    }

    /// The numbers of nodes and edges in the joint graph.
    pub fn size(&self) -> (usize, usize) {
        let first = self.rules[0].pattern.graph();
        let nodes = self.node_links(1).iter().filter(|&&link| link == UNLINKED).count();
        (first.node_count() + nodes, first.edge_count() + self.own_edges(1).count())
    }

    pub fn joint(&self, images: &[Vec<Node>; 2], joint: &mut Graph) {
        joint.clear();
        for (color, _) in self.nodes() {
            joint.add_node(color);
        }
        let [a, b] = self.rules.map(|rule| rule.pattern.graph());
        a.edges().for_each(|(label, nodes)| joint.add_edge(label, nodes.iter().copied()));
        for edge in self.own_edges(1) {
            joint.add_edge(b.label(edge), b.nodes_of(edge).iter().map(|&n| images[1][n as usize]));
        }
    }

    /// Writes the joint graph after the fold of `side`, with the persistent nodes pinned: those
    /// that neither fold deletes.
    pub fn after_fold(&self, side: usize, images: &[Vec<Node>; 2], host: &mut Host) {
        host.clear();
        self.nodes().for_each(|(color, deleted)| {
            host.add_node(color, deleted == [false, false]);
        });
        let (other, image) = (self.rules[1 - side].pattern.graph(), &images[1 - side]);
        for edge in self.own_edges(1 - side) {
            let nodes = other.nodes_of(edge).iter().map(|&node| image[node as usize]);
            host.add_edge(other.label(edge), nodes);
        }
        self.rules[side].finish(host, &images[side]);
    }

    /// Writes the joint graph with both folds drawn into it, `first` as the first. Two overlaps of
    /// the same rules are the same critical pair exactly if these graphs are isomorphic.
    pub(super) fn marked(&self, first: usize, images: &[Vec<Node>; 2], out: &mut Graph) {
        let bit = |side: usize| if side == first { 1 } else { 2 };
        out.clear();
        for (color, deleted) in self.nodes() {
            out.add_node(4 * color + (0..2).filter(|&side| deleted[side]).map(bit).sum::<u32>());
        }
        for (side, (rule, image)) in self.rules.iter().zip(images).enumerate() {
            let at = |&node: &Node| image[node as usize];
            let mut own = self.own_edges(side).peekable();
            for (edge, (label, nodes)) in (0..).zip(rule.pattern.graph().edges()) {
                if own.next_if_eq(&edge).is_some() {
                    out.add_edge(8 * label + bit(side), nodes.iter().map(at));
                } else if side == 0 {
                    out.add_edge(8 * label + 3, nodes.iter().map(at));
                }
            }
            out.add_edge(4 + bit(side), rule.attached.iter().map(at));
        }
    }
}

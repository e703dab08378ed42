//! The graph that is being rewritten.

use super::{Bounds, Color, EdgeId, Graph, Item, Label, NONE, Node, Port};

/// A hypergraph that is edited in place, in time proportional to the edit, and can be rolled back.
///
/// Nodes and edges keep their numbers. Each node has a doubly linked list of its tentacles, from
/// which a removed edge is unlinked and into which undoing links it again (Knuth's dancing links).
#[derive(Clone, Debug, Default)]
pub(crate) struct Host {
    pub(super) nodes: Vec<HostNode>,
    pub(super) edges: Vec<HostEdge>,
    pub(super) links: Vec<Link>,
    history: Vec<Edit>,
    pub(super) renumbered: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct HostNode {
    pub color: Color,
    pub degree: u32,
    pub first: u32,
    /// A pinned node cannot be deleted, and an isomorphism must map it to the same number.
    pub pinned: bool,
    pub present: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct HostEdge {
    pub label: Label,
    pub start: u32,
    pub rank: u8,
    pub present: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub node: Node,
    pub port: Port,
    pub edge: EdgeId,
    pub next: u32,
    previous: u32,
}

#[derive(Clone, Copy, Debug)]
enum Edit {
    CreatedNode,
    AddedEdge,
    RemovedEdge(EdgeId),
    RemovedNode(Node),
}

/// A moment to which [`Host::undo`] can return. Pins and [`Host::add_node`] are not undone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mark(usize);

impl HostEdge {
    #[inline]
    pub fn links(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + usize::from(self.rank)
    }
}

impl Host {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.edges.clear();
        self.links.clear();
        self.history.clear();
    }

    /// Starts afresh with `graph`, and nothing pinned.
    pub fn load(&mut self, graph: &Graph) {
        self.clear();
        graph.colors().iter().for_each(|&color| _ = self.add_node(color, false));
        graph.edges().for_each(|(label, nodes)| self.add_edge(label, nodes.iter().copied()));
    }

    #[inline]
    pub fn add_node(&mut self, color: Color, pinned: bool) -> Node {
        self.nodes.push(HostNode { color, degree: 0, first: NONE, pinned, present: true });
        self.nodes.len() as Node - 1
    }

    /// Adds a node that [`undo`](Self::undo) takes away again.
    pub fn create_node(&mut self, color: Color) -> Node {
        self.history.push(Edit::CreatedNode);
        self.add_node(color, false)
    }

    pub fn pin(&mut self, node: Node) {
        self.nodes[node as usize].pinned = true;
    }

    /// Unpins every node from `first` on.
    pub fn unpin_from(&mut self, first: Node) {
        self.nodes[first as usize..].iter_mut().for_each(|node| node.pinned = false);
    }

    #[inline]
    pub fn add_edge(&mut self, label: Label, nodes: impl IntoIterator<Item = Node>) {
        let (edge, start) = (self.edges.len() as EdgeId, self.links.len());
        for (position, node) in nodes.into_iter().enumerate() {
            let link = self.links.len() as u32;
            let at = &mut self.nodes[node as usize];
            let next = std::mem::replace(&mut at.first, link);
            at.degree += 1;
            if let Some(next) = self.links.get_mut(next as usize) {
                next.previous = link;
            }
            let port = Port::new(label, position);
            self.links.push(Link { node, port, edge, next, previous: NONE });
        }
        let rank = (self.links.len() - start) as u8;
        self.edges.push(HostEdge { label, start: start as u32, rank, present: true });
        self.history.push(Edit::AddedEdge);
    }

    #[inline]
    pub fn remove_edge(&mut self, edge: EdgeId) {
        let removed = &mut self.edges[edge as usize];
        debug_assert!(removed.present);
        removed.present = false;
        removed.links().for_each(|link| self.unlink(link));
        self.history.push(Edit::RemovedEdge(edge));
    }

    /// Removes a node that has no edges.
    #[inline]
    pub fn remove_node(&mut self, node: Node) {
        let removed = &mut self.nodes[node as usize];
        debug_assert!(removed.present && removed.degree == 0);
        removed.present = false;
        self.history.push(Edit::RemovedNode(node));
    }

    /// Removes an item if it is present, and with a node its edges.
    pub fn remove(&mut self, item: Item) {
        match item {
            _ if !self.has(item) => {}
            Item::Edge(edge) => self.remove_edge(edge),
            Item::Node(node) => {
                while let Some(link) = self.links.get(self.nodes[node as usize].first as usize) {
                    self.remove_edge(link.edge);
                }
                self.remove_node(node);
            }
        }
    }

    /// Makes all edits so far final. No earlier mark may be used again.
    pub fn forget(&mut self) {
        self.history.clear();
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark(self.history.len())
    }

    pub fn undo(&mut self, Mark(length): Mark) {
        while self.history.len() > length {
            match self.history.pop().expect("the history is longer than the mark") {
                Edit::CreatedNode => _ = self.nodes.pop(),
                Edit::AddedEdge => {
                    let edge = self.edges.pop().expect("the edge was added");
                    edge.links().rev().for_each(|link| self.unlink(link));
                    self.links.truncate(edge.start as usize);
                }
                Edit::RemovedEdge(edge) => {
                    let edge = &mut self.edges[edge as usize];
                    edge.present = true;
                    edge.links().rev().for_each(|link| self.relink(link));
                }
                Edit::RemovedNode(node) => self.nodes[node as usize].present = true,
            }
        }
    }

    #[inline]
    fn unlink(&mut self, link: usize) {
        let Link { node, next, previous, .. } = self.links[link];
        self.nodes[node as usize].degree -= 1;
        self.connect(node, (previous, next), (next, previous));
    }

    #[inline]
    fn relink(&mut self, link: usize) {
        let Link { node, next, previous, .. } = self.links[link];
        self.nodes[node as usize].degree += 1;
        self.connect(node, (previous, link as u32), (next, link as u32));
    }

    /// Sets one forward and one backward pointer in the list of `node`, each given as (from, to).
    #[inline]
    fn connect(&mut self, node: Node, forward: (u32, u32), backward: (u32, u32)) {
        match self.links.get_mut(forward.0 as usize) {
            Some(link) => link.next = forward.1,
            None => self.nodes[node as usize].first = forward.1,
        }
        if let Some(link) = self.links.get_mut(backward.0 as usize) {
            link.previous = backward.1;
        }
    }

    /// One more than the highest edge number in use.
    #[inline]
    pub fn edge_bound(&self) -> EdgeId {
        self.edges.len() as EdgeId
    }

    pub fn has_node(&self, node: Node) -> bool {
        self.nodes[node as usize].present
    }

    pub fn has(&self, item: Item) -> bool {
        match item {
            Item::Node(node) => self.has_node(node),
            Item::Edge(edge) => self.edges[edge as usize].present,
        }
    }

    /// The numbers in use, by removed items too.
    pub fn bounds(&self) -> Bounds {
        Bounds { nodes: self.nodes.len() as Node, edges: self.edge_bound() }
    }

    /// Roughly the steps to copy it.
    pub fn weight(&self) -> usize {
        8 + self.nodes.len() + self.edges.len() + self.links.len()
    }

    pub fn color(&self, node: Node) -> Color {
        self.nodes[node as usize].color
    }

    pub fn degree(&self, node: Node) -> u32 {
        self.nodes[node as usize].degree
    }

    pub fn is_pinned(&self, node: Node) -> bool {
        self.nodes[node as usize].pinned
    }

    pub fn label(&self, edge: EdgeId) -> Label {
        self.edges[edge as usize].label
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        (0..).zip(&self.nodes).filter(|(_, node)| node.present).map(|(number, _)| number)
    }

    pub fn edges(&self) -> impl Iterator<Item = (EdgeId, Label)> {
        (0..).zip(&self.edges).filter(|(_, edge)| edge.present).map(|(id, edge)| (id, edge.label))
    }

    pub fn nodes_of(&self, edge: EdgeId) -> impl Iterator<Item = Node> {
        self.links[self.edges[edge as usize].links()].iter().map(|link| link.node)
    }

    /// The edges at `node`, once for each tentacle.
    pub fn edges_at(&self, node: Node) -> impl Iterator<Item = EdgeId> {
        let link = |index: u32| self.links.get(index as usize);
        std::iter::successors(link(self.nodes[node as usize].first), move |at| link(at.next))
            .map(|at| at.edge)
    }
}

//! The compact hypergraph.

pub(crate) type Node = u32;
pub(crate) type EdgeId = u32;
/// An edge label, below 2²⁴.
pub(crate) type Label = u32;
/// A node label, below 2³¹.
pub(crate) type Color = u32;

/// In place of a node, an edge or an index: there is none.
pub(crate) const NONE: u32 = u32::MAX;

/// An edge label together with a position on such an edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Port(u32);

impl Port {
    #[inline]
    pub fn new(label: Label, position: usize) -> Self {
        debug_assert!(position < 256);
        Self(label << 8 | position as u32)
    }

    #[inline]
    pub fn label(self) -> Label {
        self.0 >> 8
    }

    #[inline]
    pub fn position(self) -> usize {
        (self.0 & 0xff) as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Edge {
    label: Label,
    start: u32,
    end: u32,
}

/// Coloured nodes and labelled hyperedges, parallel ones included, in three flat arrays.
///
/// `==` compares numberings too; it means "isomorphic" only between canonical forms.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Graph {
    colors: Vec<Color>,
    edges: Vec<Edge>,
    attached: Vec<Node>,
}

impl Graph {
    pub fn with_capacity(nodes: usize, edges: usize, tentacles: usize) -> Self {
        Self {
            colors: Vec::with_capacity(nodes),
            edges: Vec::with_capacity(edges),
            attached: Vec::with_capacity(tentacles),
        }
    }

    pub fn clear(&mut self) {
        self.colors.clear();
        self.edges.clear();
        self.attached.clear();
    }

    #[inline]
    pub fn add_node(&mut self, color: Color) -> Node {
        self.colors.push(color);
        self.colors.len() as Node - 1
    }

    #[inline]
    pub fn add_edge(&mut self, label: Label, nodes: impl IntoIterator<Item = Node>) {
        let start = self.attached.len() as u32;
        self.attached.extend(nodes);
        self.edges.push(Edge { label, start, end: self.attached.len() as u32 });
    }

    #[inline]
    pub fn node_count(&self) -> usize {
        self.colors.len()
    }

    #[inline]
    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    #[inline]
    pub fn tentacle_count(&self) -> usize {
        self.attached.len()
    }

    /// Roughly the machine words that the graph takes, and the steps to copy it.
    pub fn weight(&self) -> usize {
        self.node_count() + self.edge_count() + self.tentacle_count()
    }

    #[inline]
    pub fn colors(&self) -> &[Color] {
        &self.colors
    }

    pub fn colors_mut(&mut self) -> &mut [Color] {
        &mut self.colors
    }

    #[inline]
    pub fn label(&self, edge: EdgeId) -> Label {
        self.edges[edge as usize].label
    }

    #[inline]
    pub fn nodes_of(&self, edge: EdgeId) -> &[Node] {
        let Edge { start, end, .. } = self.edges[edge as usize];
        &self.attached[start as usize..end as usize]
    }

    #[inline]
    pub fn edges(&self) -> impl ExactSizeIterator<Item = (Label, &[Node])> + Clone {
        self.edges.iter().map(|e| (e.label, &self.attached[e.start as usize..e.end as usize]))
    }
}

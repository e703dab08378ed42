//! Items, and maps from those of one graph to those of another.

use smallvec::SmallVec;

use super::{EdgeId, Graph, NONE, Node};

/// A node or an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Item {
    Node(Node),
    Edge(EdgeId),
}

impl Item {
    /// The item of the same kind with another number.
    pub fn like(self, number: u32) -> Self {
        match self {
            Self::Node(_) => Self::Node(number),
            Self::Edge(_) => Self::Edge(number),
        }
    }
}

/// The numbers of nodes and edges at some moment, which tell older items from newer ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bounds {
    pub nodes: Node,
    pub edges: EdgeId,
}

impl Bounds {
    pub fn of(graph: &Graph) -> Self {
        Self { nodes: graph.node_count() as Node, edges: graph.edge_count() as EdgeId }
    }

    pub fn contains(self, item: Item) -> bool {
        match item {
            Item::Node(node) => node < self.nodes,
            Item::Edge(edge) => edge < self.edges,
        }
    }

    /// The items that are within these bounds but not within `older`, edges first.
    pub fn since(self, older: Self) -> impl Iterator<Item = Item> + Clone {
        let edges = (older.edges..self.edges).map(Item::Edge);
        edges.chain((older.nodes..self.nodes).map(Item::Node))
    }

    pub fn items(self) -> impl Iterator<Item = Item> + Clone {
        self.since(Self::default())
    }
}

/// The image of each item of a pattern, or [`NONE`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Morphism {
    pub nodes: SmallVec<[Node; 8]>,
    pub edges: SmallVec<[EdgeId; 8]>,
}

impl Morphism {
    pub fn identity(bounds: Bounds) -> Self {
        Self { nodes: (0..bounds.nodes).collect(), edges: (0..bounds.edges).collect() }
    }

    /// The same map on a pattern that has more or fewer items at its end.
    pub fn resized(mut self, pattern: &Graph) -> Self {
        self.nodes.resize(pattern.node_count(), NONE);
        self.edges.resize(pattern.edge_count(), NONE);
        self
    }

    pub fn image(&self, item: Item) -> Item {
        match item {
            Item::Node(node) => Item::Node(self.nodes[node as usize]),
            Item::Edge(edge) => Item::Edge(self.edges[edge as usize]),
        }
    }

    pub fn images(&self) -> impl Iterator<Item = Item> {
        let nodes = self.nodes.iter().map(|&node| Item::Node(node));
        nodes.chain(self.edges.iter().map(|&edge| Item::Edge(edge)))
    }

    /// About where the scan was that found it.
    pub fn offset(&self) -> u32 {
        self.edges.first().or(self.nodes.last()).copied().unwrap_or(0)
    }

    /// This map, followed by `next`.
    pub fn then(&self, next: &Self) -> Self {
        let nodes = self.nodes.iter().map(|&node| next.nodes[node as usize]).collect();
        Self { nodes, edges: self.edges.iter().map(|&edge| next.edges[edge as usize]).collect() }
    }

    pub fn preimages(&self, image: Item) -> impl Iterator<Item = Item> {
        let (images, wanted) = match image {
            Item::Node(node) => (&self.nodes, node),
            Item::Edge(edge) => (&self.edges, edge),
        };
        (0..).zip(images).filter(move |(_, at)| **at == wanted).map(move |(n, _)| image.like(n))
    }

    pub fn covers(&self, image: Item) -> bool {
        self.preimages(image).next().is_some()
    }
}

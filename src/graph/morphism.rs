//! Maps one graph into another, item by item, in every way that the caller allows.
//!
//! A search that may also *grow* the host, by a fresh item in place of an existing one, finds the
//! overlaps of the two graphs, and in an empty host the quotients of the pattern.

use smallvec::SmallVec;

use super::{EdgeId, Graph, Host, NONE, Node, Port};
use crate::budget::{Budget, Spent};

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

/// The order in which a search maps the items of a pattern. Any order is correct.
#[derive(Clone, Debug, Default)]
pub(crate) struct Route(Vec<Item>);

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

    /// For a search that is [seeded](Search::seeded) with `item`.
    pub fn from_item(pattern: &Graph, item: Item) -> Self {
        match item {
            Item::Node(node) => Self::new(pattern, [node]),
            Item::Edge(edge) => Self::new(pattern, pattern.nodes_of(edge).iter().copied()),
        }
    }
}

/// Why a search did not run to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The visitor has seen enough.
    Found,
    Spent(Spent),
}

impl From<Spent> for Stop {
    fn from(spent: Spent) -> Self {
        Self::Spent(spent)
    }
}

/// Is shown each map. It may edit the host if it undoes that.
pub(crate) trait Visitor:
    FnMut(&mut Host, &Morphism, &mut Budget) -> Result<(), Stop>
{
}
impl<V: FnMut(&mut Host, &Morphism, &mut Budget) -> Result<(), Stop>> Visitor for V {}

/// What to search for. Colours, labels and attachments are always respected.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pattern: &'a Graph,
    route: &'a Route,
    grows: bool,
    skips_twins: bool,
    seed: Option<(Item, u32)>,
    offset: u32,
}

impl<'a> Search<'a> {
    pub fn new(pattern: &'a Graph, route: &'a Route) -> Self {
        Self { pattern, route, grows: false, skips_twins: false, seed: None, offset: 0 }
    }

    /// Lets each item go to a fresh item of the host too, which is there while the map is visited.
    pub fn growing(self) -> Self {
        Self { grows: true, ..self }
    }

    /// Of maps that differ only in which of some parallel edges with one label they take, finds one.
    pub fn up_to_twins(self) -> Self {
        Self { skips_twins: true, ..self }
    }

    /// Finds only the maps that take `item` to `image`.
    pub fn seeded(self, item: Item, image: Item) -> Self {
        let (Item::Node(image) | Item::Edge(image)) = image;
        Self { seed: Some((item, image)), ..self }
    }

    /// Scans the host from this number on, and then from its start.
    pub fn resuming_at(self, offset: u32) -> Self {
        Self { offset, ..self }
    }

    /// Visits each way to complete `start`. `allows` is asked before each item gets an image, and
    /// an edge gets one after its nodes. True if the visitor stopped the search.
    pub fn run(
        self,
        host: &mut Host,
        start: Morphism,
        budget: &mut Budget,
        allows: impl Fn(&Host, &Morphism, Item, Item) -> bool,
        visit: impl Visitor,
    ) -> Result<bool, Spent> {
        let map = start.resized(self.pattern);
        let mut run = Run { search: self, host, map, budget, allows, visit };
        let outcome = match self.seed {
            None => run.step(0),
            Some((Item::Node(node), image)) => run.with_node(node, image, 0),
            Some((Item::Edge(edge), image)) => run.with_edge(edge, image, 0),
        };
        match outcome {
            Ok(()) => Ok(false),
            Err(Stop::Found) => Ok(true),
            Err(Stop::Spent(spent)) => Err(spent),
        }
    }
}

struct Run<'a, A, V> {
    search: Search<'a>,
    host: &'a mut Host,
    map: Morphism,
    budget: &'a mut Budget,
    allows: A,
    visit: V,
}

impl<A: Fn(&Host, &Morphism, Item, Item) -> bool, V: Visitor> Run<'_, A, V> {
    fn step(&mut self, at: usize) -> Result<(), Stop> {
        match self.search.route.0.get(at) {
            None => (self.visit)(self.host, &self.map, self.budget),
            Some(&item) if self.map.image(item) != item.like(NONE) => self.step(at + 1),
            Some(&Item::Node(node)) => self.choose_node(node, at + 1),
            Some(&Item::Edge(edge)) => self.choose_edge(edge, at),
        }
    }

    fn scan(&self, bound: u32) -> impl Iterator<Item = u32> + use<A, V> {
        let offset = self.search.offset.min(bound);
        (offset..bound).chain(0..offset)
    }

    fn choose_node(&mut self, node: Node, next: usize) -> Result<(), Stop> {
        for image in self.scan(self.host.bounds().nodes) {
            self.with_node(node, image, next)?;
        }
        if !self.search.grows {
            return Ok(());
        }
        let mark = self.host.mark();
        let fresh = self.host.create_node(self.search.pattern.colors()[node as usize]);
        let outcome = self.with_node(node, fresh, next);
        self.host.undo(mark);
        outcome
    }

    fn choose_edge(&mut self, edge: EdgeId, at: usize) -> Result<(), Stop> {
        let (label, ends) = (self.search.pattern.label(edge), self.search.pattern.nodes_of(edge));
        let open = ends.iter().find(|&&end| self.map.nodes[end as usize] == NONE);
        if let Some(&open) = open.filter(|_| self.search.grows) {
            return self.choose_node(open, at);
        }
        let images = ends.iter().map(|&end| self.map.nodes[end as usize]).enumerate();
        let known = images.filter(|&(_, image)| image != NONE);
        if let Some((position, node)) = known.min_by_key(|&(_, image)| self.host.degree(image)) {
            let mut next = self.host.nodes[node as usize].first;
            while let Some(&link) = self.host.links.get(next as usize) {
                self.budget.charge(1)?;
                if link.port == Port::new(label, position) {
                    self.with_edge(edge, link.edge, at + 1)?;
                }
                next = link.next;
            }
        } else {
            for image in self.scan(self.host.bounds().edges) {
                self.with_edge(edge, image, at + 1)?;
            }
        }
        if !self.search.grows {
            return Ok(());
        }
        let (mark, fresh) = (self.host.mark(), self.host.edge_bound());
        self.host.add_edge(label, ends.iter().map(|&end| self.map.nodes[end as usize]));
        let outcome = self.with_edge(edge, fresh, at + 1);
        self.host.undo(mark);
        outcome
    }

    fn node_fits(&self, node: Node, image: Node) -> bool {
        self.host.has_node(image)
            && self.host.color(image) == self.search.pattern.colors()[node as usize]
            && (self.allows)(self.host, &self.map, Item::Node(node), Item::Node(image))
    }

    fn with_node(&mut self, node: Node, image: Node, next: usize) -> Result<(), Stop> {
        self.budget.charge(2)?;
        if !self.node_fits(node, image) {
            return Ok(());
        }
        self.map.nodes[node as usize] = image;
        let outcome = self.step(next);
        self.map.nodes[node as usize] = NONE;
        outcome
    }

    /// Whether twins are skipped, and this edge has an earlier one that the map has not taken.
    fn has_free_twin(&mut self, edge: EdgeId) -> Result<bool, Spent> {
        if !self.search.skips_twins {
            return Ok(false);
        }
        let host = &*self.host;
        let is_free_twin = |other: EdgeId| {
            other < edge
                && host.label(other) == host.label(edge)
                && host.nodes_of(other).eq(host.nodes_of(edge))
                && !self.map.covers(Item::Edge(other))
        };
        let (found, steps) = match host.nodes_of(edge).min_by_key(|&node| host.degree(node)) {
            Some(node) => (host.edges_at(node).any(is_free_twin), host.degree(node)),
            None => (host.edges().any(|(other, _)| is_free_twin(other)), edge),
        };
        self.budget.charge(steps as usize / 4).map(|()| found)
    }

    fn with_edge(&mut self, edge: EdgeId, image: EdgeId, next: usize) -> Result<(), Stop> {
        self.budget.charge(2)?;
        let (pattern, found) = (self.search.pattern, self.host.edges[image as usize]);
        if !found.present || found.label != pattern.label(edge) {
            return Ok(());
        }
        let mut bound = SmallVec::<[Node; 4]>::new();
        let fits = (found.start as usize..).zip(pattern.nodes_of(edge)).all(|(link, &end)| {
            let node = self.host.links[link].node;
            if self.map.nodes[end as usize] == NONE && self.node_fits(end, node) {
                self.map.nodes[end as usize] = node;
                bound.push(end);
            }
            self.map.nodes[end as usize] == node
        });
        let mut outcome = Ok(());
        if fits
            && !self.has_free_twin(image)?
            && (self.allows)(self.host, &self.map, Item::Edge(edge), Item::Edge(image))
        {
            self.map.edges[edge as usize] = image;
            outcome = self.step(next);
            self.map.edges[edge as usize] = NONE;
        }
        bound.into_iter().for_each(|end| self.map.nodes[end as usize] = NONE);
        outcome
    }
}

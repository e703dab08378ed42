//! Maps one graph into another, item by item, in every way that the caller allows.
//!
//! A search that may also *grow* the host, by a fresh item in place of an existing one, finds the
//! overlaps of the two graphs, and in an empty host the quotients of the pattern.

use smallvec::SmallVec;

use super::{Color, EdgeId, Graph, Host, Item, Morphism, NONE, Node, Port, Route};
use crate::base::{Budget, Spent};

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

/// For each colour of a pattern, whether it matches each colour of a host.
#[derive(Debug)]
pub(crate) struct Kin(pub Vec<Vec<bool>>);

impl Kin {
    /// A colour always matches itself.
    #[inline]
    pub fn fits(kin: Option<&Self>, wanted: Color, found: Color) -> bool {
        let row = || kin?.0.get(wanted as usize)?.get(found as usize);
        wanted == found || row().is_some_and(|&fits| fits)
    }
}

/// What to search for. Colours, labels and attachments are always respected.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pattern: &'a Graph,
    route: &'a Route,
    kin: Option<&'a Kin>,
    grows: bool,
    skips_twins: bool,
    seed: Option<(Item, u32)>,
    offset: u32,
}

impl<'a> Search<'a> {
    pub fn new(pattern: &'a Graph, route: &'a Route) -> Self {
        Self { pattern, route, kin: None, grows: false, skips_twins: false, seed: None, offset: 0 }
    }

    /// Lets each item go to a fresh item of the host too, which is there while the map is visited.
    pub fn growing(self) -> Self {
        Self { grows: true, ..self }
    }

    pub fn with_kin(self, kin: Option<&'a Kin>) -> Self {
        Self { kin, ..self }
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
        budget.charge(1)?;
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
            && Kin::fits(
                self.search.kin,
                self.search.pattern.colors()[node as usize],
                self.host.color(image),
            )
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

//! A rule, and what applying it does.

use std::convert::identity;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;

use super::{Clause, Data};
use crate::base::{Budget, Name, Spent, limits};
use crate::kernel::graph::{
    Append, Bounds, Graph, Host, Item, Kin, Morphism, Node, Route, Search, Stop, Symmetry,
};
use crate::{Error, Place};

/// A graph with a name for each node.
#[derive(Clone, Debug, Default)]
pub(crate) struct Named {
    pub graph: Graph,
    pub names: Vec<Name>,
}

impl Named {
    pub fn host(&self) -> Host {
        let mut host = Host::default();
        host.load(&self.graph);
        host.forget();
        host
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub name: Name,
    pub place: Place,
    pub left: Graph,
    pub route: Route,
    /// The items of the left side under their own numbers, and then those that the rule creates.
    pub whole: Named,
    /// Sorted. The edges of a deleted node are among them.
    pub deleted: Vec<Item>,
    pub forbidden: Vec<Condition>,
    /// The positive conditions.
    pub required: Vec<Condition>,
    /// Which types its nodes match, if not just their own.
    pub kin: Option<Arc<Kin>>,
    /// The pairs of kept nodes of one type that it merges after all else. Only [`System::apply`]
    /// does that, so an analysis of overlaps must refuse them.
    ///
    /// [`System::apply`]: crate::System::apply
    pub merges: Vec<[Node; 2]>,
    pub priority: u32,
    /// A position among the [`Layers`](super::Layers).
    pub layer: u32,
    pub data: Data,
    symmetry: OnceLock<Symmetry>,
}

/// What must not be around a match, or must be.
#[derive(Clone, Debug)]
pub(crate) struct Condition {
    /// The items of the left side under their own numbers, and then the further ones. A node of the left side may
    /// have a subtype here.
    pub whole: Named,
    pub route: Route,
    /// What must hold of the attributes too.
    pub guards: Vec<Clause>,
}

impl Condition {
    fn new(whole: Named, left: &Graph) -> Self {
        Self {
            route: Route::new(&whole.graph, 0..Bounds::of(left).nodes),
            whole,
            guards: Vec::new(),
        }
    }
}

impl Rule {
    pub fn new(
        (name, place): (Name, Place),
        left: Graph,
        whole: Named,
        deleted: Vec<Item>,
    ) -> Result<Self, Error> {
        let size = |graph: &Graph| graph.node_count() + graph.edge_count();
        let largest = size(&left).max(size(&whole.graph) - deleted.len());
        limits::SYSTEM_RULE_SIZE.check(largest).map_err(|error| error.at(place.clone()))?;
        Ok(Self::of_any_size((name, place), left, whole, deleted))
    }

    fn of_any_size(
        (name, place): (Name, Place),
        left: Graph,
        whole: Named,
        mut deleted: Vec<Item>,
    ) -> Self {
        deleted.sort_unstable();
        let (route, (forbidden, required, kin, merges, priority, layer, data, symmetry)) =
            (Route::new(&left, []), Default::default());
        Self {
            name,
            place,
            left,
            route,
            whole,
            deleted,
            forbidden,
            required,
            kin,
            merges,
            priority,
            layer,
            data,
            symmetry,
        }
    }

    pub fn forbid(&mut self, whole: Named) -> Result<(), Error> {
        self.condition(whole).map(|own| self.forbidden.push(own))
    }

    pub fn condition(&self, whole: Named) -> Result<Condition, Error> {
        limits::SYSTEM_RULE_SIZE.check(whole.graph.node_count() + whole.graph.edge_count())?;
        Ok(Condition::new(whole, &self.left))
    }

    pub fn title(&self) -> (Name, Place) {
        (self.name.clone(), self.place.clone())
    }

    /// The rule whose left side is `host`, which the match `at` covers and which has no gaps. No
    /// item may be both kept and deleted.
    pub fn instance(&self, host: &Host, at: &Morphism) -> Self {
        let mut left = Graph::default();
        host.clone().snapshot(&mut left);
        let extended = |whole: &Named| {
            let mut graph = left.clone();
            let images = graph.append(&whole.graph, (&at.nodes, at.edges.len()), identity);
            let name = |node| {
                images.iter().position(|&image| image == node).map(|own| whole.names[own].clone())
            };
            Named { names: (0..graph.node_count() as u32).filter_map(name).collect(), graph }
        };
        let forbidden = self
            .forbidden
            .iter()
            .map(|forbidden| Condition::new(extended(&forbidden.whole), &left));
        let (forbidden, whole) = (forbidden.collect(), extended(&self.whole));
        let deleted = Bounds::of(&left).items().filter(|&item| self.deletes_at(at, item)).collect();
        Self {
            forbidden,
            priority: self.priority,
            ..Self::of_any_size(self.title(), left, whole, deleted)
        }
    }

    /// For the left side.
    pub fn search(&self) -> Search<'_> {
        Search::new(&self.left, &self.route).with_kin(self.kin.as_deref())
    }

    pub fn search_for<'a>(&'a self, condition: &'a Condition) -> Search<'a> {
        Search::new(&condition.whole.graph, &condition.route).with_kin(self.kin.as_deref())
    }

    /// Whether a map of one of its conditions must also pass a test of attributes or of subtypes.
    pub fn tests(&self, condition: &Condition) -> bool {
        self.kin.is_some() || !condition.guards.is_empty()
    }

    /// Whether there is more to a match than [`Semantics`](super::Semantics) looks at.
    pub fn has_tests(&self) -> bool {
        self.has_attributes() || self.kin.is_some() || !self.required.is_empty()
    }

    pub fn deletes_nodes(&self) -> bool {
        matches!(self.deleted.first(), Some(Item::Node(_)))
    }

    /// Those of the left side.
    pub fn bounds(&self) -> Bounds {
        Bounds::of(&self.left)
    }

    /// The tentacles that the left side has at this item.
    pub fn degree(&self, node: Item) -> usize {
        let ends = self.left.edges().flat_map(|(_, ends)| ends);
        ends.filter(|&&end| Item::Node(end) == node).count()
    }

    /// That of the whole rule, so matches that it takes for one have one result. The nodes that a
    /// negative condition speaks of stay where they are.
    pub fn symmetry(&self, budget: &Budget) -> Result<&Symmetry, Spent> {
        if let Some(known) = self.symmetry.get() {
            return Ok(known);
        }
        budget.check_time()?;
        if !self.merges.is_empty() || self.has_tests() {
            return Ok(self.symmetry.get_or_init(Symmetry::default));
        }
        let (whole, left, mut marked) = (&self.whole.graph, self.bounds(), Graph::default());
        let role = |item| if left.contains(item) { u32::from(self.deletes(item)) } else { 2 };
        for (node, color) in (0..).zip(whole.colors()) {
            marked.add_node(4 * color + role(Item::Node(node)));
        }
        for (edge, (label, ends)) in (0..).zip(whole.edges()) {
            marked.add_edge(4 * label + role(Item::Edge(edge)), ends.iter().copied());
        }
        let conditions = self.forbidden.iter().map(|forbidden| &forbidden.whole.graph);
        let edges = conditions.flat_map(|graph| graph.edges().skip(left.edges as usize));
        for &node in edges.flat_map(|(_, ends)| ends).filter(|&&end| end < left.nodes).unique() {
            marked.add_edge(4 * node + 3, [node]);
        }
        Ok(self.symmetry.get_or_init(|| Symmetry::new(&marked, &self.route)))
    }

    /// Whether `host` has all that one negative condition forbids, in the items that a map of the
    /// condition `may_take`. One with a [test](Self::tests) is left to [`Fields`](super::attributes::Fields).
    pub fn is_forbidden(
        &self,
        host: &mut Host,
        at: &Morphism,
        budget: &mut Budget,
        may_take: impl Fn(&Morphism, Item) -> bool,
    ) -> Result<bool, Spent> {
        for forbidden in self.forbidden.iter().filter(|own| !self.tests(own)) {
            let search = self.search_for(forbidden);
            let is_free = |_: &Host, map: &Morphism, _, image| may_take(map, image);
            if search.run(host, at.clone(), budget, is_free, |_, _, _| Err(Stop::Found))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn deletes(&self, item: Item) -> bool {
        self.deleted.binary_search(&item).is_ok()
    }

    /// Whether the rule, at the match `at`, deletes this item of the host.
    pub fn deletes_at(&self, at: &Morphism, image: Item) -> bool {
        self.deleted.iter().any(|&item| at.image(item) == image)
    }

    pub fn created(&self) -> impl Iterator<Item = Item> + Clone {
        Bounds::of(&self.whole.graph).since(self.bounds())
    }

    /// Where the match takes a kept item and a deleted one to the same place, deletion wins.
    pub fn apply(&self, host: &mut Host, at: &Morphism) {
        self.create(host, at);
        self.delete(host, at);
    }

    pub fn create(&self, host: &mut Host, at: &Morphism) {
        host.append(&self.whole.graph, (&at.nodes, at.edges.len()), identity);
    }

    /// Edges that would dangle go too.
    pub fn delete(&self, host: &mut Host, at: &Morphism) {
        self.deleted.iter().for_each(|&item| host.remove(at.image(item)));
    }
}

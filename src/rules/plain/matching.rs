//! Where a rule applies.

use super::Rule;
use crate::base::{Budget, Spent};
use crate::kernel::graph::{Bounds, Host, Item, Morphism, Search, Stop, Symmetry, Visitor};

/// What counts as a match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Semantics {
    pub injective: bool,
    /// Counts only if matching is not injective.
    pub identify: Identify,
    /// Whether a node may be deleted while it has other edges, which then go with it.
    pub deletes_dangling: bool,
    /// Whether an edge is nothing but its label and its nodes, as in GROOVE, so that making it twice
    /// makes one. Any two items may then be identified. A Petri net needs no change for that, as it may have more tokens than a graph has edges.
    pub is_simple: bool,
}

/// Which two items of a rule may match the same item.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Identify {
    /// Kept nodes.
    #[default]
    Nodes,
    /// Kept nodes, and kept edges: the identification condition.
    Edges,
    All,
}

impl Semantics {
    /// Whether `item` may go to `image`, given what is there already.
    pub fn may_share(self, rule: &Rule, map: &Morphism, item: Item, image: Item) -> bool {
        let is_kept = |other| !rule.deletes(item) && !rule.deletes(other);
        map.preimages(image).all(|other| match (self.identify, item) {
            _ if self.injective => false,
            (Identify::Nodes, Item::Edge(_)) => false,
            (Identify::Nodes | Identify::Edges, _) => is_kept(other),
            (Identify::All, _) => true,
        })
    }

    /// Whether two deleted items may match the same item.
    pub fn merges_deleted(self) -> bool {
        !self.injective && self.identify == Identify::All
    }

    /// Visits the matches of `rule`, but only one of those that differ just in parallel edges or in
    /// the order of the rule's like parts. True if the visitor stopped early.
    pub fn matches(
        self,
        rule: &Rule,
        host: &mut Host,
        budget: &mut Budget,
        visit: impl Visitor,
    ) -> Result<bool, Spent> {
        let search = (rule.search().up_to_twins(), rule.symmetry(budget)?);
        self.maps(search, rule, host, budget, self.if_applicable(rule, visit))
    }

    /// The first match that a scan from `offset` finds.
    pub fn first_match(
        self,
        rule: &Rule,
        host: &mut Host,
        offset: u32,
        budget: &mut Budget,
    ) -> Result<Option<Morphism>, Spent> {
        let mut found = None;
        let keep = |_: &mut Host, at: &Morphism, _: &mut Budget| {
            found = Some(at.clone());
            Err(Stop::Found)
        };
        let search = (rule.search().resuming_at(offset), &Symmetry::default());
        self.maps(search, rule, host, budget, self.if_applicable(rule, keep))?;
        Ok(found)
    }

    fn if_applicable(self, rule: &Rule, mut visit: impl Visitor) -> impl Visitor {
        move |host: &mut Host, at: &Morphism, budget: &mut Budget| {
            if self.applies(rule, host, at, budget)? { visit(host, at, budget) } else { Ok(()) }
        }
    }

    /// Visits maps of the left side, which include all matches that the search is after.
    pub fn maps(
        self,
        (search, symmetry): (Search, &Symmetry),
        rule: &Rule,
        host: &mut Host,
        budget: &mut Budget,
        visit: impl Visitor,
    ) -> Result<bool, Spent> {
        let allows = |host: &Host, map: &Morphism, item, image| match image {
            Item::Node(node)
                if self.spares_edges_of(rule, item)
                    && host.degree(node) as usize > rule.degree(item) =>
            {
                false
            }
            _ => symmetry.admits(map, item, image) && self.may_share(rule, map, item, image),
        };
        search.run(host, Morphism::default(), budget, allows, visit)
    }

    /// Whether the image of this node can have no edges but the images of its own.
    pub fn spares_edges_of(self, rule: &Rule, node: Item) -> bool {
        !self.deletes_dangling && !self.merges_deleted() && rule.deletes(node)
    }

    /// Whether the dangling condition and the negative conditions hold at a map of the left side.
    ///
    /// Simple graphs that are not matched injectively follow GROOVE: a negative condition may share
    /// items with the match, and an edge at a deleted node dangles unless the rule has it at that
    /// very node.
    pub fn applies(
        self,
        rule: &Rule,
        host: &mut Host,
        at: &Morphism,
        budget: &mut Budget,
    ) -> Result<bool, Spent> {
        let is_as_in_groove = self.is_simple && !self.injective;
        let goes_with = |node: Item, edge| {
            if !is_as_in_groove {
                return rule.deletes_at(at, Item::Edge(edge));
            }
            let mut own = rule.left.edges().zip(&at.edges).filter(|(_, image)| **image == edge);
            own.any(|((_, ends), _)| ends.iter().any(|&end| Item::Node(end) == node))
        };
        let dangles = |&item: &Item| match at.image(item) {
            Item::Node(node) => host.edges_at(node).any(|edge| !goes_with(item, edge)),
            Item::Edge(_) => false,
        };
        if !self.deletes_dangling && rule.deleted.iter().any(dangles) {
            return Ok(false);
        }
        Ok(!rule
            .is_forbidden(host, at, budget, |map, image| is_as_in_groove || !map.covers(image))?)
    }

    /// Visits each graph that a match of `rule` can cover, with that match. Where matching is
    /// injective, that is just the left side.
    pub fn quotients(
        self,
        rule: &Rule,
        budget: &mut Budget,
        mut visit: impl Visitor,
    ) -> Result<bool, Spent> {
        let mut host = Host::default();
        if self.injective {
            host.load(&rule.left);
            return match visit(&mut host, &Morphism::identity(Bounds::of(&rule.left)), budget) {
                Err(Stop::Spent(spent)) => Err(spent),
                outcome => Ok(outcome.is_err()),
            };
        }
        let allows = |_: &Host, map: &Morphism, item, image| self.may_share(rule, map, item, image);
        let search = rule.search().growing();
        search.run(&mut host, Morphism::default(), budget, allows, visit)
    }
}

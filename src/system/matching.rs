//! Where a rule applies.

use super::Rule;
use crate::budget::{Budget, Spent};
use crate::graph::{Bounds, Host, Item, Morphism, Search, Stop, Visitor};

/// What counts as a match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Semantics {
    pub injective: bool,
    /// Counts only if matching is not injective.
    pub identify: Identify,
    /// Whether a node may be deleted while it has other edges, which then go with it.
    pub deletes_dangling: bool,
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

    /// Visits the matches of `rule`. True if the visitor stopped early.
    pub fn matches(
        self,
        rule: &Rule,
        host: &mut Host,
        budget: &mut Budget,
        visit: impl Visitor,
    ) -> Result<bool, Spent> {
        self.matches_by(rule.search(), rule, host, budget, visit)
    }

    /// The same, by a variant of the rule's own [search](Rule::search).
    pub fn matches_by(
        self,
        search: Search,
        rule: &Rule,
        host: &mut Host,
        budget: &mut Budget,
        mut visit: impl Visitor,
    ) -> Result<bool, Spent> {
        let allows = |host: &Host, map: &Morphism, item, image| match image {
            Item::Node(node)
                if self.spares_edges_of(rule, item)
                    && host.degree(node) as usize > rule.degree(item) =>
            {
                false
            }
            _ => self.may_share(rule, map, item, image),
        };
        let if_applicable = |host: &mut Host, at: &Morphism, budget: &mut Budget| {
            if self.applies(rule, host, at, budget)? { visit(host, at, budget) } else { Ok(()) }
        };
        search.run(host, Morphism::default(), budget, allows, if_applicable)
    }

    /// Whether the image of this node can have no edges but the images of its own.
    pub fn spares_edges_of(self, rule: &Rule, node: Item) -> bool {
        !self.deletes_dangling && !self.merges_deleted() && rule.deletes(node)
    }

    /// Whether the dangling condition and the negative conditions hold at a map of the left side.
    pub fn applies(
        self,
        rule: &Rule,
        host: &mut Host,
        at: &Morphism,
        budget: &mut Budget,
    ) -> Result<bool, Spent> {
        let dangles = |&item: &Item| match at.image(item) {
            Item::Node(node) if rule.is_loose => host.edges_at(node).any(|edge| {
                let mut own = rule.left.edges().zip(&at.edges).filter(|(_, image)| **image == edge);
                !own.any(|((_, ends), _)| ends.iter().any(|&end| Item::Node(end) == item))
            }),
            Item::Node(node) => host.edges_at(node).any(|e| !rule.deletes_at(at, Item::Edge(e))),
            Item::Edge(_) => false,
        };
        if !self.deletes_dangling && rule.deleted.iter().any(dangles) {
            return Ok(false);
        }
        Ok(!rule.is_forbidden(host, at, budget)?)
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
        let search = Search::new(&rule.left, &rule.route).growing();
        search.run(&mut host, Morphism::default(), budget, allows, visit)
    }
}

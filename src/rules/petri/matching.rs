//! Where the real rules apply.

use super::PlainRules;
use crate::base::budget::{Budget, Spent};
use crate::kernel::graph::{Host, Item, Morphism, Symmetry, Visitor};

impl PlainRules {
    /// Visits one of each class of matches that have one result. True if the visitor stopped early.
    pub(super) fn matches(
        &self,
        number: usize,
        host: &mut Host,
        budget: &mut Budget,
        mut visit: impl Visitor,
    ) -> Result<bool, Spent> {
        let (rule, none) = (&self.system.rules[number], Symmetry::default());
        let symmetry = if self.merges[number].is_empty() { rule.symmetry(budget)? } else { &none };
        let search = (rule.search().up_to_twins(), symmetry);
        self.system.semantics.maps(search, rule, host, budget, |host, at, budget| {
            if self.applies(number, host, at, budget)? { visit(host, at, budget) } else { Ok(()) }
        })
    }

    /// Whether the conditions of a rule hold at a map of its left side.
    ///
    /// Simple graphs that are not matched injectively follow GROOVE: a negative condition may share
    /// items with the match, and an edge at a deleted node dangles unless the rule has it at that
    /// very node.
    pub(super) fn applies(
        &self,
        number: usize,
        host: &mut Host,
        at: &Morphism,
        budget: &mut Budget,
    ) -> Result<bool, Spent> {
        let (rule, semantics) = (&self.system.rules[number], self.system.semantics);
        if !self.is_simple || semantics.injective {
            return semantics.applies(rule, host, at, budget);
        }
        let dangles = |&item: &Item| match at.image(item) {
            Item::Node(node) => host.edges_at(node).any(|edge| {
                let mut own = rule.left.edges().zip(&at.edges).filter(|(_, image)| **image == edge);
                !own.any(|((_, ends), _)| ends.iter().any(|&end| Item::Node(end) == item))
            }),
            Item::Edge(_) => false,
        };
        if !semantics.deletes_dangling && rule.deleted.iter().any(dangles) {
            return Ok(false);
        }
        Ok(!rule.is_forbidden_by(host, at, budget, |_, _| true)?)
    }
}

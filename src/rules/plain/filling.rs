//! Rules that fill up to what one of their negative conditions forbids.
//!
//! `Hub(x) => Hub(x) Spoke(x,y) unless Spoke(x,a) Spoke(x,b)` adds a copy of `Spoke(x,y)` at `x` each time, and enough copies
//! block it there, whatever else it matches. So it applies only so often, while no rule makes a `Hub` or deletes a copy.

use itertools::Itertools;

use super::rule::Condition;
use super::{Fact, Rule, System};
use crate::base::{Budget, Spent};
use crate::kernel::graph::{Bounds, Host, Item, Kin, Morphism, Search, Stop};

/// For one condition.
const MOST_WAYS: usize = 16;

/// The copies that are still missing, summed over the places where they can be added.
pub(super) struct Filling {
    pub rule: usize,
    /// For each node to which the copies attach, something that it must have.
    holders: Vec<Fact>,
    /// The labels and types in a copy.
    pub parts: Vec<Fact>,
}

impl System {
    pub(super) fn fillings(
        &self,
        number: usize,
        budget: &mut Budget,
    ) -> Result<Vec<Filling>, Spent> {
        let (rule, mut fillings) = (&self.rules[number], Vec::new());
        for condition in &rule.forbidden {
            if !self.is_filled(rule, condition, budget)? {
                continue;
            }
            let (graph, old) = (&condition.whole.graph, rule.bounds());
            let anchors = graph
                .edges()
                .skip(old.edges as usize)
                .flat_map(|own| own.1)
                .filter(|&&end| end < old.nodes);
            let holders = anchors.unique().map(|&node| {
                let color = rule.left.colors()[node as usize];
                let ends = rule.left.edges().flat_map(|(label, ends)| {
                    ends.iter()
                        .positions(move |&end| end == node)
                        .map(move |at| Fact::End(label, at, color))
                });
                [Fact::Node(color)].into_iter().chain(ends).unique().collect_vec()
            });
            let parts = Fact::all(graph, old)
                .filter(|own| !matches!(own, Fact::End(..)))
                .unique()
                .collect_vec();
            let ways = holders.multi_cartesian_product().take(MOST_WAYS);
            fillings.extend(ways.map(|holders| Filling {
                rule: number,
                holders,
                parts: parts.clone(),
            }));
        }
        Ok(fillings)
    }

    /// Whether enough copies of what the rule creates are all that the condition speaks of.
    fn is_filled(
        &self,
        rule: &Rule,
        condition: &Condition,
        budget: &mut Budget,
    ) -> Result<bool, Spent> {
        let (graph, at, mut host) =
            (&condition.whole.graph, Morphism::identity(rule.bounds()), Host::default());
        if !condition.guards.is_empty() || !graph.colors().starts_with(rule.left.colors()) {
            return Ok(false);
        }
        host.load(&rule.left);
        Bounds::of(graph).since(rule.bounds()).for_each(|_| rule.create(&mut host, &at));
        budget.charge(host.weight())?;
        let is_free = |_: &Host, map: &Morphism, _, image| !map.covers(image);
        let search = Search::new(graph, &condition.route).with_kin(self.schema.kin()).up_to_twins();
        search.run(&mut host, at, budget, is_free, |_, _, _| Err(Stop::Found))
    }
}

impl Filling {
    /// Whether a step of this rule may make a new place, or delete a part of a copy.
    pub fn is_undone_by(&self, rule: &Rule) -> bool {
        let is_akin = |a: &Fact, b: Fact| match (*a, b) {
            (Fact::Node(a), Fact::Node(b)) => Kin::fits(rule.kin.as_deref(), a, b),
            (Fact::End(label, at, a), Fact::End(other, end, b)) => {
                (label, at) == (other, end) && Kin::fits(rule.kin.as_deref(), a, b)
            }
            (a, b) => a == b,
        };
        let deleted = rule.deleted.iter().map(|&item| match item {
            Item::Node(node) => Fact::Node(rule.left.colors()[node as usize]),
            Item::Edge(edge) => Fact::Edge(rule.left.label(edge)),
        });
        Fact::all(&rule.whole.graph, rule.bounds())
            .any(|made| self.holders.iter().any(|own| is_akin(own, made)))
            || deleted.into_iter().any(|lost| self.parts.iter().any(|own| is_akin(own, lost)))
    }
}

//! The critical pairs of two rules, each once up to isomorphism.

use super::kinds::{Clash, Part};
use super::overlap::overlaps;
use super::{ConflictKind, Rule, System};
use crate::base::{Budget, Spent};
use crate::kernel::graph::{Append, Graph, GraphSet, Host, Item, Morphism};
use crate::rules::confluence::MOST_PAIRS;

/// Two matches that disable each other, or one the other, in a graph that has nothing else but
/// what a condition needs for that.
#[derive(Clone)]
pub(super) struct Pair {
    pub host: Host,
    pub rules: [usize; 2],
    pub matches: [Morphism; 2],
}

impl System {
    /// A produce-dangling conflict is a delete-use conflict the other way round.
    pub(super) fn critical_pairs(
        &self,
        rules: [usize; 2],
        is_possible: impl Fn(&Pair, &mut Budget) -> Result<bool, Spent>,
        budget: &mut Budget,
        pairs: &mut Vec<Pair>,
    ) -> Result<(), Spent> {
        let mut seen = GraphSet::default();
        let is_one_rule = rules[0] == rules[1];
        for first in 0..if is_one_rule { 1 } else { 2 } {
            let both = [first, 1 - first].map(|side| &self.rules[rules[side]]);
            let clashes = ConflictKind::all().map(ConflictKind::clash).chain([Clash::COUNT]);
            for clash in clashes.filter(|own| !own.is_dependency && own.part != Part::Dangling) {
                overlaps(
                    (self.semantics, &self.schema),
                    clash,
                    both,
                    budget,
                    |found, host, map, budget| {
                        budget.charge(64 * host.weight())?;
                        let (host, renumbering) = found.view(host, false, |host| host.compacted());
                        let second = map.clone().resized(&both[1].left);
                        let mut matches = [found.at, &second].map(|at| at.then(&renumbering));
                        matches.swap(0, first);
                        let pair = Pair { host, rules, matches };
                        if is_one_rule && pair.matches[0] == pair.matches[1]
                            || !seen.insert_with(budget, |key| self.write_key(&pair, 0, key))?.1
                        {
                            return Ok(());
                        }
                        if is_one_rule {
                            seen.insert_with(budget, |key| self.write_key(&pair, 1, key))?;
                        }
                        pairs.extend(is_possible(&pair, budget)?.then_some(pair));
                        if pairs.len() > MOST_PAIRS { Err(Spent::Steps.into()) } else { Ok(()) }
                    },
                )?;
            }
        }
        Ok(())
    }

    /// The graph with what each side uses, deletes and creates. Conditions, attributes and subtypes tell
    /// the nodes of a match apart.
    fn write_key(&self, Pair { host, rules, matches }: &Pair, first: usize, key: &mut Graph) {
        const CREATED: u32 = 16;
        const POSITION: u32 = 18;
        let sides: [(&Rule, &Morphism); 2] =
            [first, 1 - first].map(|s| (&self.rules[rules[s]], &matches[s]));
        let roles = |item: Item| {
            let role = |(rule, at): (&Rule, &Morphism)| {
                u32::from(at.covers(item)) + u32::from(rule.deletes_at(at, item))
            };
            4 * role(sides[0]) + role(sides[1])
        };
        key.clear();
        host.nodes()
            .for_each(|node| _ = key.add_node(32 * host.color(node) + roles(Item::Node(node))));
        for (edge, label) in host.edges() {
            key.add_edge(32 * label + roles(Item::Edge(edge)), host.nodes_of(edge));
        }
        for (side, (rule, at)) in (0..).zip(sides) {
            key.append(&rule.whole.graph, (&at.nodes, at.edges.len()), |own| {
                32 * own + CREATED + side
            });
            for (position, &node) in
                (0..).zip(&at.nodes).filter(|_| !rule.forbidden.is_empty() || rule.has_tests())
            {
                key.add_edge(32 * position + POSITION + side, [node]);
            }
        }
    }
}

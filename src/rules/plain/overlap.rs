//! The smallest graphs in which one application of a rule stands in the way of another, or makes
//! way for it.

use super::cases::has_twins;
use super::kinds::{Clash, Effect, Part};
use super::rule::Condition;
use super::{Attribute, Clause, Rule, Schema, Semantics};
use crate::base::{Budget, Spent};
use crate::kernel::codes::Value;
use crate::kernel::graph::{Bounds, Host, Item, Morphism, NONE, Node, Stop};
use crate::kernel::rewrite::glue;

/// One match of the first rule, in a host that has both what it deletes and what it creates.
pub(super) struct First<'a> {
    semantics: Semantics,
    schema: &'a Schema,
    pub clash: Clash,
    pub rules: [&'a Rule; 2],
    pub at: &'a Morphism,
    /// The condition of the second rule that overlaps, with its number, if it is not its left side.
    pub condition: Option<(usize, &'a Condition)>,
    /// Those of the host before and after the items were created. The second rule adds more.
    pub bounds: [Bounds; 2],
    /// The constants that the second rule asks of a node, each with a node of the host where the first rules that out.
    misfits: Vec<[Node; 2]>,
    /// The attributes that the first sets and the second minds: each on its node of the second, with the node of the host.
    pub changes: Vec<(Attribute, Node)>,
}

/// Visits each overlap with the map of the second rule's left side, or of its condition. Of the attributes, only
/// constants are heeded.
pub(super) fn overlaps(
    (semantics, schema): (Semantics, &Schema),
    clash: Clash,
    rules: [&Rule; 2],
    budget: &mut Budget,
    mut visit: impl FnMut(&First, &mut Host, &Morphism, &mut Budget) -> Result<(), Stop>,
) -> Result<(), Spent> {
    let conditions = match clash.part {
        Part::Forbid => rules[1].forbidden.iter().enumerate().map(Some).collect(),
        Part::Need => rules[1].required.iter().enumerate().map(Some).collect(),
        Part::Dangling if semantics.deletes_dangling => Vec::new(),
        _ => vec![None],
    };
    let is_idle = match clash.effect {
        Effect::Delete => rules[0].deleted.is_empty(),
        Effect::Produce => rules[0].created().next().is_none(),
        Effect::Change => rules[0].data.updates.is_empty(),
        Effect::Count => schema.bounds.is_empty(),
    };
    if is_idle || conditions.is_empty() {
        return Ok(());
    }
    let each = |host: &mut Host, at: &Morphism, budget: &mut Budget| {
        if host.edges().any(|(edge, _)| schema.shares_carrier(host, edge)) {
            return Ok(());
        }
        let (mark, before) = (host.mark(), host.bounds());
        rules[0].create(host, at);
        let bounds = [before, host.bounds()];
        let outcome = conditions.iter().try_for_each(|&condition| {
            let (misfits, changes) = Default::default();
            let mut first =
                First { semantics, schema, clash, rules, at, condition, bounds, misfits, changes };
            (first.misfits, first.changes) = (first.find_misfits(), first.find_changes(clash.part));
            let is_critical = |host: &Host, item, image| first.is_critical(host, item, image);
            let allows =
                |host: &Host, map: &Morphism, item, image| first.allows(host, map, item, image);
            let visit = |host: &mut Host, map: &Morphism, budget: &mut Budget| {
                if first.are_applicable(host, map, budget)? {
                    visit(&first, host, map, budget)
                } else {
                    Ok(())
                }
            };
            // Two rules can run into a bound on the number of nodes without sharing anything.
            if clash.effect == Effect::Count && first.pushes(NONE, NONE) {
                return rules[1]
                    .search()
                    .growing()
                    .run(host, Morphism::default(), budget, allows, visit)
                    .map(drop);
            }
            let pattern = condition.map_or(&rules[1].left, |own| &own.1.whole.graph);
            glue((pattern, rules[1].kin.as_deref()), host, budget, is_critical, allows, visit)
        });
        host.undo(mark);
        Ok(outcome?)
    };
    semantics.quotients(rules[0], budget, each).map(drop)
}

fn constants(guards: &[Clause]) -> impl Iterator<Item = (Attribute, &Value)> + Clone {
    guards.iter().filter_map(Clause::as_constant)
}

impl First<'_> {
    pub fn creates(&self, image: Item) -> bool {
        !self.bounds[0].contains(image) && self.bounds[1].contains(image)
    }

    pub fn items(&self) -> impl Iterator<Item = Item> {
        self.bounds[1].items()
    }

    /// The image of each node of the first rule, those that it creates last.
    pub fn nodes(&self) -> impl Iterator<Item = u32> {
        self.at.nodes.iter().copied().chain(self.bounds[0].nodes..self.bounds[1].nodes)
    }

    fn image(&self, node: Node) -> Node {
        self.nodes().nth(node as usize).expect("it is a node of the rule")
    }

    fn deletes(&self, image: Item) -> bool {
        self.rules[0].deletes_at(self.at, image)
    }

    /// Runs `look` on the graph before the first rule, or on that after it.
    pub fn view<T>(&self, host: &mut Host, is_after: bool, look: impl FnOnce(&mut Host) -> T) -> T {
        let mark = host.mark();
        match is_after {
            true => self.rules[0].delete(host, self.at),
            false => self.bounds[1].since(self.bounds[0]).for_each(|item| host.remove(item)),
        }
        let seen = look(host);
        host.undo(mark);
        seen
    }

    /// The attributes of the host that are constants before the first rule, or after it.
    pub fn known(&self, is_after: bool) -> Vec<(Attribute, &Value)> {
        let placed = |own: Attribute| Attribute { node: self.image(own.node), ..own };
        let updates = self.rules[0].data.updates.iter().filter(|_| is_after);
        let asked = constants(&self.rules[0].data.guards).map(|(own, value)| (placed(own), value));
        let kept = asked.filter(|own| updates.clone().all(|set| placed(set.0) != own.0));
        kept.chain(
            updates
                .clone()
                .filter_map(|(own, clause)| Some((placed(*own), clause.term.as_constant()?))),
        )
        .collect()
    }

    fn find_misfits(&self) -> Vec<[Node; 2]> {
        let tests = [(&self.rules[1].data.guards, self.clash.is_dependency)].into_iter();
        let tests =
            tests.chain(self.condition.map(|own| (&own.1.guards, self.clash.holds_after())));
        let misfits = tests.filter(|own| !own.0.is_empty()).flat_map(|(guards, is_after)| {
            let pairs = itertools::iproduct!(self.known(is_after), constants(guards));
            pairs
                .filter(|(a, b)| a.0.name == b.0.name && a.1 != b.1)
                .map(|(a, b)| [b.0.node, a.0.node])
        });
        misfits.collect()
    }

    pub fn find_changes(&self, part: Part) -> Vec<(Attribute, Node)> {
        let ([first, second], mut minded) = (self.rules, Vec::new());
        match self.condition {
            _ if self.clash.effect != Effect::Change => {}
            // To change what the rule itself reads is a clash of another kind.
            Some((_, own)) => {
                let used = Vec::from_iter(second.data.clauses().flat_map(Clause::reads));
                minded.extend(
                    own.guards.iter().flat_map(Clause::reads).filter(|own| !used.contains(own)),
                );
            }
            None if part == Part::Set => minded.extend(second.data.updates.iter().map(|own| own.0)),
            None => minded.extend(second.data.clauses().flat_map(Clause::reads)),
        }
        let set = first
            .data
            .updates
            .iter()
            .map(|own| own.0)
            .filter(|own| first.bounds().contains(Item::Node(own.node)));
        let pairs =
            itertools::iproduct!(set, minded).filter(|(set, minded)| set.name == minded.name);
        pairs.map(|(set, minded)| (minded, self.image(set.node))).collect()
    }

    /// Whether both rules move one count the same way: the second at its `node`, and the first at its `image`.
    fn pushes(&self, node: Node, image: Node) -> bool {
        self.schema.bounds.iter().any(|bound| {
            let [first, second] = self.rules.map(|rule| bound.pushed_by(rule));
            let is_image = |&own: &Node| image == if own == NONE { NONE } else { self.image(own) };
            first
                .iter()
                .zip(second)
                .any(|(first, second)| second.contains(&node) && first.iter().any(is_image))
        })
    }

    /// Whether taking this item of the second rule to `image` is what the clash is about.
    pub fn is_critical(&self, host: &Host, item: Item, image: Item) -> bool {
        let Clash { effect, part, .. } = self.clash;
        let is_affected =
            |own| if effect == Effect::Delete { self.deletes(own) } else { self.creates(own) };
        match (effect, part, item, image) {
            (Effect::Change, _, Item::Node(node), Item::Node(image)) => {
                self.changes.iter().any(|own| (own.0.node, own.1) == (node, image))
            }
            (Effect::Count, _, Item::Node(node), Item::Node(image)) => self.pushes(node, image),
            (_, Part::Dangling, _, Item::Node(node)) => {
                self.rules[1].deletes(item) && host.edges_at(node).map(Item::Edge).any(is_affected)
            }
            (Effect::Change | Effect::Count, ..) | (_, Part::Dangling, ..) => false,
            _ => self.rules[1].bounds().contains(item) == (part == Part::Use) && is_affected(image),
        }
    }

    fn allows(&self, host: &Host, map: &Morphism, item: Item, image: Item) -> bool {
        let (second, spares_edges) = (self.rules[1], !self.semantics.deletes_dangling);
        let Clash { effect, part, is_dependency } = self.clash;
        let is_used = |item| second.bounds().contains(item);
        let is_absent = |is_after| if is_after { self.deletes(image) } else { self.creates(image) };
        let is_absent = match effect {
            _ if !is_used(item) => is_absent(self.clash.holds_after()),
            Effect::Delete | Effect::Produce if part == Part::Use => is_absent(is_dependency),
            // That would be an overlap of one of those two kinds.
            _ => is_absent(false) || is_absent(true),
        };
        let is_out = || match (item, image) {
            (_, Item::Edge(edge)) if !self.bounds[1].contains(image) => {
                let mut ends = host.nodes_of(edge).map(Item::Node);
                ends.any(|end| self.creates(end) || spares_edges && self.deletes(end))
                    || self.schema.shares_carrier(host, edge)
            }
            (Item::Node(node), Item::Node(image)) if self.misfits.contains(&[node, image]) => true,
            (_, Item::Node(node)) if self.semantics.spares_edges_of(second, item) => {
                let is_there = |&edge: &u32| match is_dependency {
                    true => !self.deletes(Item::Edge(edge)),
                    false => !self.creates(Item::Edge(edge)),
                };
                host.edges_at(node).filter(is_there).count() > second.degree(item)
            }
            _ => false,
        };
        !is_absent
            && map.preimages(image).all(|other| is_used(item) && is_used(other))
            && self.semantics.may_share(second, map, item, image)
            && !is_out()
    }

    fn are_applicable(
        &self,
        host: &mut Host,
        map: &Morphism,
        budget: &mut Budget,
    ) -> Result<bool, Spent> {
        let ([first, second], semantics) = (self.rules, self.semantics);
        let at = map.clone().resized(&second.left);
        budget.charge(4 * host.weight())?;
        let second_applies = |host: &mut Host| {
            Ok(at.images().all(|image| host.has(image))
                && semantics.applies(second, host, &at, budget)?)
        };
        Ok(!(semantics.is_simple && self.view(host, false, |host| has_twins(host)))
            && self.view(host, self.clash.is_dependency, second_applies)?
            && self.view(host, false, |host| semantics.applies(first, host, self.at, budget))?)
    }
}

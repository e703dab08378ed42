//! Rules on simple graphs, as *cases* that mean the same where edges may be parallel.
//!
//! In a simple graph, `A(x) A(y) => B(x) A(y)` may match one `A` twice, and makes no second `B`. Its cases are
//! injective rules: one for two nodes and one for a single node, and for each of those one that finds the `B` there
//! and one that forbids it. On simple graphs they take exactly the steps of the rule, and make no parallel edges.

use std::borrow::Cow;

use indexmap::IndexSet;
use itertools::Itertools;

use super::{Identify, Named, Rule, Semantics, System};
use crate::Error;
use crate::base::{Budget, Spent, limits};
use crate::kernel::graph::{Graph, Host, Item, Label, Morphism, Node, Search};

const STEPS_FOR_A_RULE: u64 = 20_000_000;

type Edge = (Label, Vec<Node>);

/// A system whose rules are the cases of another's.
pub(crate) struct Cases<'a> {
    pub system: Cow<'a, System>,
    /// For each case, its rule. They are in order.
    pub origins: Vec<usize>,
}

impl Cases<'_> {
    pub fn of(&self, rule: usize) -> std::ops::Range<usize> {
        self.origins.partition_point(|&own| own < rule)
            ..self.origins.partition_point(|&own| own <= rule)
    }
}

pub(super) fn has_twins(host: &Host) -> bool {
    !host.edges().map(|(edge, label)| (label, host.nodes_of(edge).collect_vec())).all_unique()
}

fn edges_of(graph: &Graph) -> impl Iterator<Item = Edge> {
    graph.edges().map(|(label, ends)| (label, ends.to_vec()))
}

fn with_edges<'a>(nodes: &Named, count: usize, edges: impl IntoIterator<Item = &'a Edge>) -> Named {
    let mut graph = Graph::default();
    nodes.graph.colors()[..count].iter().for_each(|&color| _ = graph.add_node(color));
    edges.into_iter().for_each(|(label, ends)| graph.add_edge(*label, ends.iter().copied()));
    Named { graph, names: nodes.names[..count].to_vec() }
}

impl System {
    /// Under `edges simple`, refuses a graph that has an edge twice.
    pub(crate) fn require_simple_graphs(&self) -> Result<(), Error> {
        let starts = self.starts.iter().map(|own| (&own.graph.graph, &own.place));
        let rules = self.rules.iter().flat_map(|rule| {
            let conditions = rule.forbidden.iter().map(|own| &own.whole.graph);
            conditions.chain([&rule.left]).map(|own| (own, &rule.place))
        });
        match starts
            .chain(rules)
            .find(|own| self.semantics.is_simple && !own.0.edges().all_unique())
        {
            Some((_, place)) => {
                Err(Error::invalid("this has one edge twice, but the file says `edges simple`")
                    .at(place.clone()))
            }
            None => Ok(()),
        }
    }

    /// Just the rules, unless its graphs are simple. Without `splits`, a case does not ask whether the edges that it
    /// creates are there.
    pub(super) fn cases(&self, semantics: Semantics, splits: bool) -> Result<Cases<'_>, Error> {
        if !semantics.is_simple {
            return Ok(Cases {
                system: Cow::Borrowed(self),
                origins: (0..self.rules.len()).collect(),
            });
        }
        let (mut rules, mut origins) = (Vec::new(), Vec::new());
        for (number, rule) in self.rules.iter().enumerate() {
            let budget = &mut Budget::with_timeout(None).with_steps(STEPS_FOR_A_RULE);
            let mut quotients = Vec::new();
            let found = semantics.quotients(
                rule,
                budget,
                |host: &mut Host, at: &Morphism, budget: &mut Budget| {
                    budget.charge(100 * host.weight())?;
                    if !has_twins(host) && semantics.applies(rule, host, at, budget)? {
                        quotients.push(quotient(rule, host, at, semantics.injective, budget)?);
                    }
                    Ok(())
                },
            );
            let too_many = || limits::RULE_CASES.exceeded().at(rule.place.clone());
            found.map_err(|_| too_many())?;
            for own in quotients {
                let open = own
                    .created
                    .iter()
                    .filter(|(_, ends)| splits && ends.iter().all(|&end| (end as usize) < own.old));
                for present in open.collect_vec().into_iter().powerset() {
                    rules.extend(own.case(rule, &present, splits)?);
                    origins.resize(rules.len(), number);
                    limits::RULE_CASES.check(rules.len()).map_err(|_| too_many())?;
                }
            }
        }
        let semantics = Semantics { injective: true, identify: Identify::Nodes, ..semantics };
        Ok(Cases { system: Cow::Owned(Self { rules, semantics, ..self.clone() }), origins })
    }
}

/// What a rule does at a match that may take two of its items to one.
struct Quotient {
    /// The nodes that are matched, and then the new ones.
    nodes: Named,
    old: usize,
    matched: Vec<Edge>,
    deleted: Vec<Item>,
    /// None of them is matched.
    created: IndexSet<Edge>,
    /// Each with its nodes, and the edges that are not matched.
    forbidden: Vec<(Named, Vec<Edge>)>,
}

fn quotient(
    rule: &Rule,
    host: &mut Host,
    at: &Morphism,
    is_injective: bool,
    budget: &mut Budget,
) -> Result<Quotient, Spent> {
    let own = rule.instance(host, at);
    let matched = edges_of(&own.left).collect_vec();
    let is_lost = |(_, ends): &Edge| ends.iter().any(|&end| own.deletes(Item::Node(end)));
    let mut created: IndexSet<_> =
        edges_of(&own.whole.graph).skip(matched.len()).filter(|edge| !is_lost(edge)).collect();
    let mut deleted =
        own.deleted.iter().copied().filter(|item| matches!(item, Item::Node(_))).collect_vec();
    for (number, edge) in (0..).zip(&matched) {
        let is_renewed = created.shift_remove(edge);
        deleted.extend(
            (is_lost(edge) || own.deletes(Item::Edge(number)) && !is_renewed)
                .then_some(Item::Edge(number)),
        );
    }
    let mut forbidden = Vec::new();
    for condition in &rule.forbidden {
        let allows = |_: &Host, map: &Morphism, _, image| !is_injective || !map.covers(image);
        let search = Search::new(&condition.whole.graph, &condition.route).growing();
        search.run(
            host,
            at.clone(),
            budget,
            allows,
            |host: &mut Host, map: &Morphism, budget: &mut Budget| {
                budget.charge(100 * host.weight())?;
                if !has_twins(host) {
                    let mut graph = Graph::default();
                    host.clone().snapshot(&mut graph);
                    let name = |node| {
                        map.nodes
                            .iter()
                            .position(|&own| own == node)
                            .map(|own| condition.whole.names[own].clone())
                    };
                    let (names, edges) = (
                        (0..graph.node_count() as Node).filter_map(name).collect(),
                        edges_of(&graph).skip(matched.len()).collect(),
                    );
                    forbidden.push((Named { graph, names }, edges));
                }
                Ok(())
            },
        )?;
    }
    Ok(Quotient {
        old: own.left.node_count(),
        nodes: own.whole,
        matched,
        deleted,
        created,
        forbidden,
    })
}

impl Quotient {
    /// The rule that finds the edges `present` there, unless it can never apply.
    fn case(&self, rule: &Rule, present: &[&Edge], splits: bool) -> Result<Option<Rule>, Error> {
        let left = || self.matched.iter().chain(present.iter().copied());
        let created = || self.created.iter().filter(|edge| !present.contains(edge));
        let whole = with_edges(&self.nodes, self.nodes.names.len(), left().chain(created()));
        let mut case = Rule::new(
            rule.title(),
            with_edges(&self.nodes, self.old, left()).graph,
            whole,
            self.deleted.clone(),
        )?;
        case.priority = rule.priority;
        for (nodes, edges) in &self.forbidden {
            let edges = edges.iter().filter(|edge| !present.contains(edge)).collect_vec();
            if edges.is_empty() && nodes.names.len() == self.old {
                return Ok(None);
            }
            case.forbid(with_edges(nodes, nodes.names.len(), left().chain(edges)))?;
        }
        for edge in created()
            .filter(|(_, ends)| splits && ends.iter().all(|&end| (end as usize) < self.old))
        {
            case.forbid(with_edges(&self.nodes, self.old, left().chain([edge])))?;
        }
        Ok(Some(case))
    }
}

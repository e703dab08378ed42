//! The counts by which a system may be shown to terminate.

use itertools::Itertools;

use super::filling::Filling;
use super::symbolic::Layout;
use super::{Bound, Fact, Rule, System};
use crate::base::Budget;
use crate::kernel::graph::{Color, Item, Kin, Label};
use crate::kernel::rewrite::{Change, Descent, UNBOUNDED};
use crate::kernel::smt::Oracle;
use crate::rules::symbolic::{Heading, headroom};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Measure {
    Edges,
    Nodes,
    Typed(Color),
    Labelled(Label),
    /// Over all tuples of nodes, by how many edges with this label each falls short of a number
    /// that is larger than any rule.
    Missing(Label),
    /// By how much the counts fall short of the upper multiplicity with this number.
    Room(usize),
    /// By the number of a [`Filling`](super::filling::Filling).
    Unfilled(usize),
    /// By the number of a slot.
    Headroom((usize, Heading)),
    /// Those at which the rule with this number applies.
    Matches(usize),
}

/// For each question on one rule, or on two.
const STEPS: u64 = 2_000_000;
/// The measures that take a search are tried for at most so many rules.
const MOST_OPEN: usize = 200;

impl Layout<'_> {
    /// Why these rules terminate, or those for which nothing was found to fall.
    pub(super) fn termination(
        &self,
        rules: &[usize],
        oracle: &Oracle,
        budget: &mut Budget,
    ) -> Result<String, Vec<usize>> {
        let (system, mut descent) = (self.system, Descent::default());
        let changes = system.changes(rules, budget).ok_or_else(|| rules.to_vec())?;
        let open = descent.deepen(&changes, |own| self.measure_name(own, &[]), oracle, budget);
        let rules = open.iter().map(|&at| rules[at]).collect_vec();
        let Some(mut changes) = system.changes(&rules, budget).filter(|_| rules.len() <= MOST_OPEN)
        else {
            return Err(rules);
        };
        let fillings = rules.iter().flat_map(|&rule| {
            budget.lend(STEPS, |budget| system.fillings(rule, budget)).unwrap_or_default()
        });
        let fillings = fillings.collect_vec();
        for (&rule, change) in rules.iter().zip(&mut changes) {
            change.extend(fillings.iter().enumerate().map(|(number, own)| {
                let is_undone = own.is_undone_by(&system.rules[rule]);
                (
                    Measure::Unfilled(number),
                    if is_undone { UNBOUNDED } else { -i64::from(own.rule == rule) },
                )
            }));
        }
        for &spent in &rules {
            if budget.lend(STEPS, |budget| self.disables_itself(spent, oracle, budget)) == Ok(true)
            {
                for (&rule, change) in rules.iter().zip(&mut changes) {
                    let is_renewed =
                        budget.lend(STEPS, |budget| self.may_enable([rule, spent], oracle, budget));
                    change.insert(
                        Measure::Matches(spent),
                        if is_renewed { UNBOUNDED } else { -i64::from(rule == spent) },
                    );
                }
            }
        }
        let all = || (0..rules.len()).zip(changes.iter().cloned()).collect();
        let (owners, changes): (Vec<_>, Vec<_>) =
            self.by_cases(&rules, &changes, oracle, budget).unwrap_or_else(all);
        let open =
            descent.deepen(&changes, |own| self.measure_name(own, &fillings), oracle, budget);
        descent.conclude(open.into_iter().map(|case| rules[owners[case]]).dedup().collect())
    }

    /// The changes once for each case of the attributes, with what that does to them, and the position of its rule.
    fn by_cases(
        &self,
        rules: &[usize],
        changes: &[Change<Measure>],
        oracle: &Oracle,
        budget: &mut Budget,
    ) -> Option<(Vec<usize>, Vec<Change<Measure>>)> {
        let (mut owners, mut steps) = (Vec::new(), Vec::new());
        for (at, &rule) in self.has_records.then_some(rules)?.iter().enumerate() {
            steps.extend(
                budget.lend(STEPS, |budget| self.counting_steps(rule, oracle, budget)).ok()?,
            );
            owners.resize(steps.len(), at);
        }
        let all = headroom(&mut steps, oracle, budget).ok()?.into_iter().zip(&owners).map(
            |(more, &at)| {
                more.into_iter()
                    .map(|(way, rise)| (Measure::Headroom(way), rise))
                    .chain(changes[at].clone())
                    .collect()
            },
        );
        Some((owners.clone(), all.collect()))
    }

    fn measure_name(&self, measure: Measure, fillings: &[Filling]) -> String {
        let System { alphabet, schema, rules, .. } = self.system;
        let things = |fact| match fact {
            Fact::Node(color) => format!("{} nodes", alphabet.types[color as usize]),
            Fact::Edge(label) | Fact::End(label, ..) => {
                format!("{} edges", alphabet.labels[label as usize].0)
            }
        };
        let addable = |things: String| format!("{things} that can still be added");
        let counted = match measure {
            Measure::Edges => "edges".into(),
            Measure::Nodes => "nodes".into(),
            Measure::Typed(color) => things(Fact::Node(color)),
            Measure::Labelled(label) => things(Fact::Edge(label)),
            Measure::Missing(label) => addable(things(Fact::Edge(label))),
            Measure::Room(bound) => addable(self.system.counted(&schema.bounds[bound])),
            Measure::Unfilled(own) => {
                addable(fillings[own].parts.first().map_or("items".into(), |&own| things(own)))
            }
            Measure::Matches(rule) => format!("matches of {}", rules[rule].name),
            Measure::Headroom((slot, heading)) => return heading.measure(&self.slot_name(slot)),
        };
        format!("the number of {counted}")
    }
}

impl System {
    /// What a multiplicity counts, in words.
    pub(super) fn counted(&self, bound: &Bound) -> String {
        match bound.edges {
            Some(own) => format!(
                "{} {} edges",
                ["outgoing", "incoming"][own.end],
                self.alphabet.labels[own.label as usize].0
            ),
            None => format!("{} nodes", self.alphabet.types[bound.of as usize]),
        }
    }

    /// What each rule does to the measures that are read off its items.
    fn changes(&self, rules: &[usize], budget: &mut Budget) -> Option<Vec<Change<Measure>>> {
        let all = || rules.iter().map(|&rule| &self.rules[rule]);
        let guarded =
            all().flat_map(|rule| self.guarded_labels(rule)).sorted().dedup().collect_vec();
        let change = |rule: &Rule| {
            budget
                .charge(guarded.len() + (1 + self.schema.bounds.len()) * rule.whole.graph.weight())
                .ok()?;
            let rooms = self
                .schema
                .bounds
                .iter()
                .enumerate()
                .map(|(at, own)| (Measure::Room(at), self.room_rise(rule, own)));
            Some(
                self.change(rule, &guarded)
                    .into_iter()
                    .chain(rooms.filter(|own| own.1 != 0))
                    .collect(),
            )
        };
        all().map(change).collect()
    }

    fn room_rise(&self, rule: &Rule, bound: &Bound) -> i64 {
        let (graph, loose, Some(most)) = (&rule.whole.graph, rule.kin.as_deref(), bound.most)
        else {
            return 0;
        };
        let loses_more = self.semantics.deletes_dangling || self.semantics.merges_deleted();
        if bound.edges.is_some() && rule.deletes_nodes() && loses_more {
            return UNBOUNDED;
        }
        let is_subject = |item: &Item| matches!(*item, Item::Node(own) if Kin::fits(loose, bound.of, graph.colors()[own as usize]));
        let subjects =
            rule.created().filter(|own| bound.edges.is_some() && is_subject(own)).count();
        let lost =
            rule.deleted.iter().filter_map(|&own| bound.subject_of(graph, own, loose)).count();
        let made = rule
            .created()
            .filter_map(|own| bound.subject_of(graph, own, self.schema.kin()))
            .count();
        (subjects * most + lost) as i64 - made as i64
    }

    fn change(&self, rule: &Rule, guarded: &[Label]) -> Change<Measure> {
        let (whole, mut change) = (&rule.whole.graph, Change::new());
        // A node counts for each type above its own.
        let measures = |item| match item {
            Item::Node(node) => {
                let own = whole.colors()[node as usize];
                let above = self.schema.kin().map_or(vec![own as usize], |kin| {
                    kin.0.iter().positions(|row| row[own as usize]).collect()
                });
                [Measure::Nodes]
                    .into_iter()
                    .chain(above.into_iter().map(|color| Measure::Typed(color as Color)))
                    .collect()
            }
            Item::Edge(edge) => vec![Measure::Edges, Measure::Labelled(whole.label(edge))],
        };
        let deleted = rule.deleted.iter().map(|&item| measures(item)).collect_vec();
        let certain = match self.semantics.merges_deleted() {
            true if self.schema.hierarchy.is_some() => {
                deleted.iter().flatten().unique().collect_vec()
            }
            true => deleted.iter().unique().flatten().collect(),
            false => deleted.iter().flatten().collect(),
        };
        certain.into_iter().for_each(|&measure| *change.entry(measure).or_default() -= 1);
        rule.created()
            .flat_map(measures)
            .for_each(|measure| *change.entry(measure).or_default() += 1);
        let (own, creates_node) =
            (self.guarded_labels(rule), whole.node_count() > rule.left.node_count());
        for &label in guarded {
            let lost =
                deleted.iter().filter(|measures| measures[1] == Measure::Labelled(label)).count();
            let rise = if creates_node {
                UNBOUNDED
            } else {
                lost as i64 - i64::from(own.contains(&label))
            };
            change.extend((rise != 0).then_some((Measure::Missing(label), rise)));
        }
        change
    }

    /// The labels of the edges that `rule` is certain to create, and of which it forbids one more.
    fn guarded_labels(&self, rule: &Rule) -> Vec<Label> {
        let conditions =
            rule.forbidden.iter().filter(|own| own.guards.is_empty()).map(|own| &own.whole.graph);
        let conditions = conditions.filter(|graph| {
            graph.colors() == rule.left.colors()
                && !(rule.deletes_nodes() && self.semantics.merges_deleted())
        });
        let edges = conditions
            .filter_map(|graph| graph.edges().skip(rule.left.edge_count()).exactly_one().ok());
        edges
            .filter(|edge| rule.whole.graph.edges().skip(rule.left.edge_count()).contains(edge))
            .map(|edge| edge.0)
            .collect()
    }
}

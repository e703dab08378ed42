//! The counts by which a system may be shown to terminate.

use itertools::Itertools;

use super::{Rule, System};
use crate::base::Budget;
use crate::kernel::graph::{Color, Item, Label};
use crate::kernel::rewrite::{Change, UNBOUNDED, terminate};
use crate::kernel::smt::Oracle;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Measure {
    Edges,
    Nodes,
    Typed(Color),
    Labelled(Label),
    /// Over all tuples of nodes, by how many edges with this label each falls short of a number
    /// that is larger than any rule.
    Missing(Label),
}

impl System {
    /// Why these rules terminate, or those for which nothing was found to fall.
    pub(super) fn termination(
        &self,
        rules: &[usize],
        oracle: &Oracle,
        budget: &mut Budget,
    ) -> Result<String, Vec<usize>> {
        let all = || rules.iter().map(|&rule| &self.rules[rule]);
        let guarded =
            all().flat_map(|rule| self.guarded_labels(rule)).sorted().dedup().collect_vec();
        let label = |label: Label| &self.alphabet.labels[label as usize].0;
        let name = |measure| match measure {
            Measure::Edges => "the number of edges".into(),
            Measure::Nodes => "the number of nodes".into(),
            Measure::Typed(color) => {
                format!("the number of {} nodes", self.alphabet.types[color as usize])
            }
            Measure::Labelled(own) => format!("the number of {} edges", label(own)),
            Measure::Missing(own) => {
                format!("the number of {} edges that can still be added", label(own))
            }
        };
        let mut changes = Vec::new();
        for rule in all() {
            budget.charge(guarded.len() + rule.whole.graph.weight()).map_err(|_| rules.to_vec())?;
            changes.push(self.change(rule, &guarded));
        }
        terminate(&changes, name, oracle, budget)
            .map_err(|open| open.into_iter().map(|position| rules[position]).collect())
    }

    fn change(&self, rule: &Rule, guarded: &[Label]) -> Change<Measure> {
        let (whole, mut change) = (&rule.whole.graph, Change::new());
        let measures = |item| match item {
            Item::Node(node) => [Measure::Nodes, Measure::Typed(whole.colors()[node as usize])],
            Item::Edge(edge) => [Measure::Edges, Measure::Labelled(whole.label(edge))],
        };
        let deleted = rule.deleted.iter().map(|&item| measures(item)).collect_vec();
        let certain = if self.semantics.merges_deleted() {
            deleted.iter().unique().collect_vec()
        } else {
            deleted.iter().collect()
        };
        certain.into_iter().flatten().for_each(|&measure| *change.entry(measure).or_default() -= 1);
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
        let deletes_node = rule.deleted.iter().any(|item| matches!(item, Item::Node(_)));
        let conditions = rule.forbidden.iter().map(|forbidden| &forbidden.whole.graph);
        let conditions = conditions.filter(|graph| {
            graph.node_count() == rule.left.node_count()
                && !(deletes_node && self.semantics.merges_deleted())
        });
        let edges = conditions
            .filter_map(|graph| graph.edges().skip(rule.left.edge_count()).exactly_one().ok());
        edges
            .filter(|edge| rule.whole.graph.edges().skip(rule.left.edge_count()).contains(edge))
            .map(|edge| edge.0)
            .collect()
    }
}

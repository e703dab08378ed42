//! Whether an overlap has types and attributes with which the first rule disables the second, or enables it.

use super::records::{Layout, State};
use super::step::Call;
use crate::base::{Budget, Spent};
use crate::kernel::graph::{Host, Morphism, Node};
use crate::kernel::smt::Oracle;
use crate::rules::plain::kinds::{Clash, Effect, Part};
use crate::rules::plain::overlap::{First, overlaps};
use crate::rules::plain::{Attribute, ConflictKind};
use crate::rules::symbolic::{All, Facts, Prover, Reply, any_case};

impl Layout<'_> {
    /// It must keep to the upper multiplicities too. A positive condition that is not at issue may hold around it.
    pub fn is_clash(
        &self,
        first: &First,
        host: &mut Host,
        map: &Morphism,
        oracle: &Oracle,
        budget: &mut Budget,
    ) -> Result<bool, Spent> {
        if !self.has_records && self.system.schema.bounds.is_empty() {
            return Ok(true);
        }
        let is_met =
            |&(own, image): &(Attribute, Node)| map.nodes.get(own.node as usize) == Some(&image);
        if first.clash.part == Part::Set && first.find_changes(Part::Use).iter().any(is_met) {
            return Ok(false);
        }
        let (mut facts, at) = (Facts::new(), map.clone().resized(&first.rules[1].left));
        let [before, after] =
            [false, true].map(|is_after| first.view(host, is_after, |host| host.clone()));
        let mut before = State { host: before, records: Vec::new() };
        self.fill(&mut before, &mut facts);
        let inputs = first.rules.map(|rule| self.inputs(rule, &mut facts));
        any_case(facts, oracle, budget, |prover| {
            let inputs = inputs.clone().map(|mut all| {
                prover.facts.resolve(&mut all);
                all
            });
            let calls = [(0, first.at), (1, &at)].map(|(side, at)| Call {
                rule: first.rules[side],
                at,
                inputs: &inputs[side],
            });
            let mut before = before.resolved(prover.facts);
            let Some(records) =
                self.records_after(prover, &mut before, calls[0], first.bounds[0].nodes)?
            else {
                return Ok(false);
            };
            let changes = first.changes.iter().copied().filter(is_met).collect::<Vec<_>>();
            self.clashes(
                prover,
                first,
                [before, State { host: after.clone(), records }],
                (calls[1], map),
                &changes,
            )
        })
    }

    fn clashes(
        &self,
        prover: &mut Prover,
        first: &First,
        mut states: [State; 2],
        (second, map): (Call, &Morphism),
        changes: &[(Attribute, Node)],
    ) -> Reply {
        let Clash { effect, part, is_dependency } = first.clash;
        let state = &mut states[usize::from(is_dependency)];
        let mut other = State { host: state.host.clone(), records: Vec::new() };
        let Some(records) = self.records_after(prover, state, second, other.host.bounds().nodes)?
        else {
            return Ok(false);
        };
        second.rule.apply(&mut other.host, second.at);
        other.records = records;
        // A dependency counts even if it leaves no room for the second step, as later steps may make some.
        let mut graphs = states.iter().chain((!is_dependency).then_some(&other));
        if !All::of(graphs.by_ref().map(|own| self.is_within_bounds(prover, own)))? {
            return Ok(false);
        }
        if let Some((_, condition)) = first.condition {
            let mut holds = |test, is_after, nodes| {
                self.passes(prover, test, &states[usize::from(is_after)].records_of(nodes))
            };
            let (test, is_after) = (second.test(condition), first.clash.holds_after());
            // If the left side does not fit on both sides of the first step, that is the clash.
            return Ok(holds(second.left(), !is_dependency, &second.at.nodes[..])?
                && holds(test, is_after, &map.nodes)?
                && !(effect == Effect::Change && holds(test, !is_after, &map.nodes)?));
        }
        let rival = if part == Part::Set { &other } else { &states[0] };
        let agrees = |&(Attribute { name, .. }, node): &(Attribute, Node)| {
            self.agree(
                prover,
                rival.host.color(node),
                name,
                [rival, &states[1]].map(|own| &own.records[node as usize]),
            )
        };
        Ok(effect != Effect::Change || !All::of(changes.iter().map(agrees))?)
    }

    /// "No" means that no step of the first rule gives the second a new match, multiplicities aside.
    pub fn may_enable(&self, rules: [usize; 2], oracle: &Oracle, budget: &mut Budget) -> bool {
        let (system, mut kinds) =
            (self.system, ConflictKind::all().filter(|kind| kind.is_dependency()));
        let rules = rules.map(|rule| &system.rules[rule]);
        kinds.any(|kind| {
            let end_at_one =
                |first: &First, host: &mut Host, map: &Morphism, budget: &mut Budget| {
                    if self.is_clash(first, host, map, oracle, budget)? {
                        Err(Spent::Steps.into())
                    } else {
                        Ok(())
                    }
                };
            overlaps((system.semantics, &system.schema), kind.clash(), rules, budget, end_at_one)
                .is_err()
        })
    }
}

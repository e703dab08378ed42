//! Makes a faithful completion as plain as it can be: no lemma that it can do without, and no limit
//! on folding if plain Attestor can then use it.

use super::plan::Plan;
use super::survey::{bad_pairs, survey};
use super::{LEMMA_STEPS, forms, language};
use crate::base::{Budget, counted};
use crate::heaps::entail::Inclusion;
use crate::heaps::grammar::Folding;
use crate::heaps::normal_forms::{Effort, is_increasing};
use crate::{CheckOptions, Grammar};

pub(super) struct Polisher<'a> {
    pub input: &'a Grammar,
    pub definitions: &'a Grammar,
    pub check: &'a CheckOptions,
    pub budget: &'a mut Budget,
}

impl Polisher<'_> {
    fn accepts(&mut self, plan: &Plan) -> bool {
        plan.grammar().is_ok_and(|grammar| {
            let result = survey(&grammar, self.check, self.budget);
            result.is_ok_and(|result| result.is_complete() && bad_pairs(&result) == 0)
                && forms::prove(
                    [self.input, &grammar, self.definitions],
                    self.check.merge,
                    forms::QUICK,
                    self.budget,
                )
                .is_ok()
        })
    }

    /// Makes `change` to each rule in turn, from the last, and keeps it where all is still well.
    fn each(&mut self, mut plan: Plan, change: impl Fn(&mut Plan, usize) -> bool) -> Plan {
        for rule in (0..plan.entries.len()).rev() {
            let mut changed = plan.clone();
            if change(&mut changed, rule) && self.accepts(&changed) {
                plan = changed;
            }
        }
        plan
    }

    pub fn polish(&mut self, plan: Plan) -> Plan {
        let plan = self.each(plan, |plan, rule| {
            let is_lemma = !plan.entries[rule].is_defining;
            plan.entries.remove(rule);
            is_lemma
        });
        let plan = self.each(plan, |plan, rule| {
            let entry = &mut plan.entries[rule];
            entry.piece.folding = Folding::All;
            entry.limit.take().is_some() && is_increasing(&entry.piece.body)
        });
        self.without_limits(&plan).unwrap_or(plan)
    }

    /// The plan with the rules that it lacks to be locally concretizable: the input's own, or else
    /// those of the normal form, unless it `is_large`. They fold if that does no harm.
    pub fn localized(&mut self, plan: &Plan, is_large: bool) -> Option<Plan> {
        let effort = if is_large { Effort::QUICK } else { Effort::FULL };
        let is_local = |plan: &Plan| {
            let grammar = plan.grammar().ok()?;
            grammar.is_locally_concretizable(effort, self.budget)?.then_some(grammar)
        };
        if is_local(plan).is_some() {
            return Some(plan.clone());
        }
        let mut local = plan.with_rules_to_unfold(self.input)?;
        if is_local(&local).is_none() {
            (!is_large).then_some(())?;
            let normal = local.grammar().ok()?.local_form(self.budget).ok()?;
            local = local.with_rules_to_unfold(&normal)?;
            is_local(&local)?;
        }
        let added = counted(local.entries.len() - plan.entries.len(), "rule");
        local.steps.push(format!("added {added} to unfold by, for local concretizability"));
        let mut plain = local.clone();
        plain.entries.iter_mut().for_each(|entry| entry.piece.folding = Folding::All);
        let may_fold = plan.is_plain()
            && plain.nonterminals.len() == plan.nonterminals.len()
            && plain.entries.iter().all(|entry| is_increasing(&entry.piece.body));
        Some(if may_fold && self.accepts(&plain) { plain } else { local })
    }

    /// The plan without the rules that it has stopped, if the others derive all that these did.
    fn without_limits(&mut self, plan: &Plan) -> Option<Plan> {
        let mut plain = plan.clone();
        let stopped =
            Vec::from_iter(plain.entries.extract_if(.., |e| e.piece.folding != Folding::All));
        (!stopped.is_empty() && stopped.iter().all(|e| !e.folds() && e.limit.is_some()))
            .then_some(())?;
        let (grammar, mut removals) = (plain.grammar().ok()?, Vec::new());
        for entry in stopped {
            let (name, body) = (plan.name(entry.head), &entry.piece.body);
            let found =
                self.budget.lend(LEMMA_STEPS, |own| language::follows(&grammar, name, body, own));
            matches!(found, Inclusion::Holds(_)).then_some(())?;
            removals.push(format!(
                "removed {}, which the other rules derive",
                plan.text(entry.head, body)
            ));
        }
        plain.steps.extend([plain.notes(), removals].concat());
        plain.entries.iter_mut().for_each(|entry| entry.proof = None);
        Some(plain)
    }
}

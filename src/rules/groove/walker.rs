//! The transitions out of a state: constraints, conditions, and then the transformers of the
//! highest priority that has a match.

use super::apply::Rewriter;
use super::control::{Callee, Controller};
use super::host::Host;
use super::search::{Scratch, Search};
use super::stage::Program;
use super::{Duty, Groove, Holds, Policy, Rule, Slot};
use crate::Error;
use crate::base::{Budget, Spent};
use crate::kernel::codes::{Coder, Sort, Value};
use crate::kernel::search::{Moves, Space, Standing, Walker};
use crate::rules::engine::Engine;
use crate::rules::sketch::{Shown, Sketch};

/// The values of past states are forgotten when they take this many bytes.
const STALE_VALUES: usize = 1 << 20;

impl Space for Groove {
    fn check_counts(&self, states: usize, per_rule: &[u64]) -> Result<(), Error> {
        match &self.parts.partial_strategy {
            Some(refusal) => Err(refusal.clone()),
            None => self.check_identities(states, per_rule),
        }
    }

    fn walker(&self) -> Box<dyn Walker + '_> {
        if let Some(control) = &self.parts.control {
            return Box::new(Controller::new(self, control));
        }
        let censor = self.censor();
        Box::new(Expander { matcher: Matcher::new(self), censor, rewriter: Rewriter::default() })
    }
}

impl Engine for Groove {
    fn start(&self, _: usize, budget: &mut Budget) -> (Vec<u64>, Vec<String>) {
        let mut coder = Coder::default();
        let mut code = coder.encode_start(&self.start, &self.parts.values, budget);
        self.parts.control.iter().for_each(|control| control.begin(&mut code));
        let mut names = vec![String::new(); self.start.marks.len()];
        for (&number, name) in coder.numbers().iter().zip(&self.parts.start_names) {
            names[number as usize].clone_from(name);
        }
        (code, names)
    }

    fn removes(&self, state: &[u64], room: usize, budget: &mut Budget) -> Result<bool, Spent> {
        self.censor().map_or(Ok(false), |mut censor| censor.removes(state, room, budget))
    }

    fn rules(&self) -> Vec<(&str, bool)> {
        let rules =
            self.parts.rules.iter().map(|rule| (&*rule.name, rule.duty == Duty::Transformer));
        rules.chain(self.actions.iter().map(|&own| (self.parts.name_of(own), true))).collect()
    }

    fn parameters(&self, rule: usize) -> Vec<Option<Sort>> {
        let action = rule
            .checked_sub(self.parts.rules.len())
            .map_or(Callee::Rule(rule as u32), |at| self.actions[at]);
        match (action, &self.parts.control) {
            (Callee::Procedure(own), Some(control)) => {
                control.procedures[own as usize].parameters.iter().map(|own| own.2).collect()
            }
            (Callee::Rule(own) | Callee::Procedure(own), _) => {
                self.parts.rules[own as usize].signature().into_iter().map(|own| own.1).collect()
            }
        }
    }

    fn can_match(&self, rule: usize) -> bool {
        self.parts.rules.get(rule).is_some_and(|own| own.inputs().is_empty())
    }

    fn is_controlled(&self) -> bool {
        self.parts.control.is_some()
    }

    fn sketch_rule(&self, rule: usize) -> Sketch {
        self.parts.rules.get(rule).map(|own| own.sketch.clone()).unwrap_or_default()
    }

    fn show(&self, state: &[u64]) -> Shown {
        let ((graph, values), labels) = (self.graph(state), &self.parts.labels);
        let fields = graph.fields.iter().map(|field| {
            (format!("{} = {}", labels.text(field.label), values.get(field.to)), vec![field.from])
        });
        let edges = graph.edges.iter().map(|&edge| labels.show(edge)).chain(fields).collect();
        Shown { types: vec![String::new(); graph.marks.len()], edges }
    }
}

impl Groove {
    /// What looks at each new state, if the grammar removes some.
    pub(super) fn censor(&self) -> Option<Matcher<'_>> {
        let policies = self.properties.iter().map(|&rule| self.parts.rules[rule as usize].policy);
        let removes =
            policies.chain([self.parts.type_policy]).any(|policy| policy == Policy::Remove);
        removes.then(|| Matcher::new(self))
    }
}

/// Finds the events of rules in one state.
pub(super) struct Matcher<'a> {
    groove: &'a Groove,
    pub host: Host,
    pub scratch: Scratch,
    goes_backward: bool,
}

impl<'a> Matcher<'a> {
    pub fn new(groove: &'a Groove) -> Self {
        let mut scratch = Scratch::default();
        scratch.values = groove.parts.values.clone();
        let levels = groove.programs.iter().map(|program| program.stages.len()).max();
        scratch.gathered.resize_with(levels.unwrap_or(0), Default::default);
        let mut bounds = groove.parts.typing.iter().flat_map(|typing| &typing.multiplicities);
        let goes_backward = groove
            .programs
            .iter()
            .chain(groove.call_programs.iter().flatten())
            .any(Program::goes_backward)
            || bounds.any(|b| b.backward);
        Self { groove, host: Host::default(), scratch, goes_backward }
    }

    pub fn load(&mut self, state: &[u64], room: usize) {
        let constants = &self.groove.parts.values;
        if self.scratch.values.bytes() > constants.bytes() + STALE_VALUES.min(room) {
            self.scratch.values.clone_from(constants);
        }
        self.scratch.events.room = room;
        self.host.load(state, &mut self.scratch.values, self.goes_backward);
    }

    /// Finds the events of `rule`, but no more than `enough`, and returns how many there are.
    #[inline]
    pub fn find(&mut self, rule: u32, enough: usize, budget: &mut Budget) -> Result<usize, Spent> {
        let Groove { parts, programs, .. } = self.groove;
        self.find_with((&parts.rules[rule as usize], &programs[rule as usize]), &[], enough, budget)
    }

    /// The same, with the contents of the slots that the program takes as given.
    #[inline]
    pub fn find_with(
        &mut self,
        (rule, program): (&Rule, &Program),
        inputs: &[(Slot, u32)],
        enough: usize,
        budget: &mut Budget,
    ) -> Result<usize, Spent> {
        let Self { groove: Groove { parts, .. }, host, scratch, .. } = self;
        scratch.slots.clone_from(&program.slots);
        for (at, &(slot, content)) in inputs.iter().enumerate() {
            let is_rival = |other: &(Slot, u32)| {
                other.1 == content
                    && [other.0, slot].iter().all(|&own| rule.slots[own].0 == Holds::Node)
            };
            if rule.slots[slot].1.is_some_and(|own| own != content)
                || rule.injective && inputs[..at].iter().any(is_rival)
            {
                return Ok(0);
            }
            scratch.slots[slot] = content;
        }
        scratch.events.clear();
        scratch.events.enough = enough;
        Search { parts, rule, program, host, scratch, budget }.run(&program.stages[0].steps)?;
        Ok(scratch.events.len())
    }

    /// What is to become of the state for its types and values.
    pub fn type_verdict(&self, budget: &mut Budget) -> Result<Policy, Spent> {
        let (parts, values) = (&self.groove.parts, &self.scratch.values);
        let bounds = parts.typing.as_ref().map_or(0, |typing| typing.multiplicities.len());
        budget.charge(bounds * self.host.graph.weight())?;
        let is_undefined = |value| matches!(values.get(value), Value::Undefined(_));
        let is_broken = parts.type_policy > Policy::Silent
            && (self.host.graph.fields.iter().any(|field| is_undefined(field.to))
                || parts.typing.as_ref().is_some_and(|typing| {
                    typing.offender(&self.host, &parts.labels, values).is_some()
                }));
        Ok(if is_broken { parts.type_policy } else { Policy::Silent })
    }

    /// What is to become of the state if `rule` has this many events.
    fn verdict(&self, rule: u32, events: usize) -> Policy {
        let rule = &self.groove.parts.rules[rule as usize];
        let broken = if events == 0 { Duty::Invariant } else { Duty::Forbidden };
        if rule.duty == broken { rule.policy } else { Policy::Silent }
    }

    /// Adds a loop for each event of a condition or a constraint, and says what is to become of the state.
    pub fn test_properties(
        &mut self,
        moves: &mut Moves,
        budget: &mut Budget,
    ) -> Result<Policy, Spent> {
        let mut verdict = Policy::Silent;
        for &rule in &self.groove.properties {
            let events = self.find(rule, usize::MAX, budget)?;
            verdict = verdict.max(self.verdict(rule, events));
            (0..events).for_each(|_| moves.add_loop(rule));
            moves
                .details
                .iter_mut()
                .zip(&mut self.scratch.events.details)
                .for_each(|(all, own)| all.append(own));
        }
        Ok(verdict)
    }

    pub fn removes(
        &mut self,
        state: &[u64],
        room: usize,
        budget: &mut Budget,
    ) -> Result<bool, Spent> {
        self.load(state, room);
        let mut verdict = self.type_verdict(budget)?;
        if verdict == Policy::Silent {
            for &rule in &self.groove.properties {
                let events = self.find(rule, 1, budget)?;
                verdict = verdict.max(self.verdict(rule, events));
            }
        }
        Ok(verdict == Policy::Remove)
    }
}

struct Expander<'a> {
    matcher: Matcher<'a>,
    censor: Option<Matcher<'a>>,
    rewriter: Rewriter,
}

impl Expander<'_> {
    /// Adds the transition of one of the events that were found last, unless its target is removed.
    #[inline]
    fn add(
        &mut self,
        rule: u32,
        event: usize,
        moves: &mut Moves,
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        let Matcher { groove, host, scratch, .. } = &mut self.matcher;
        let program = &groove.programs[rule as usize];
        let mut detail =
            scratch.events.details.as_mut().map(|details| std::mem::take(&mut details[event]));
        if groove.moves(rule as usize) {
            let both = (&groove.parts.rules[rule as usize], program);
            self.rewriter.apply(
                &groove.parts,
                both,
                scratch.events.get(event),
                host,
                &mut scratch.slots,
            );
            if let Some(label) = groove.stored {
                self.rewriter.store_parameters(label, both.0, &scratch.slots, &mut scratch.values);
            }
            let numbers = moves.add(rule, &self.rewriter.target, &scratch.values, budget)?;
            if let Some(detail) = &mut detail {
                detail.origins = self.rewriter.origins(host.graph.marks.len(), numbers);
            }
            if groove.stored.is_some() && !both.0.parameters.is_empty() {
                let data =
                    both.0.parameters.iter().filter(|own| both.0.slots[own.0].0 != Holds::Node);
                moves.extend_last(rule, data.map(|own| scratch.values.get(scratch.slots[own.0])));
            }
            if let Some(censor) = &mut self.censor
                && censor.removes(moves.get(moves.len() - 1).1, moves.room, budget)?
            {
                moves.truncate(moves.len() - 1);
                return Ok(());
            }
        } else {
            moves.add_loop(rule);
        }
        if let Some((details, detail)) = moves.details.as_mut().zip(detail) {
            details.push(detail);
        }
        Ok(())
    }
}

impl Walker for Expander<'_> {
    fn expand(
        &mut self,
        state: &[u64],
        moves: &mut Moves,
        budget: &mut Budget,
    ) -> Result<Standing, Spent> {
        let groove = self.matcher.groove;
        budget.charge(16 * state.len())?;
        self.matcher.load(state, moves.room);
        self.matcher.scratch.events.details = moves.details.as_ref().map(|_| Vec::new());
        if self.matcher.type_verdict(budget)? > Policy::Silent
            || self.matcher.test_properties(moves, budget)? > Policy::Silent
        {
            return Ok(Standing::Error);
        }
        let before = moves.len();
        let enough = if moves.first_only && self.censor.is_none() { 2 } else { usize::MAX };
        for tier in &groove.tiers {
            for &rule in tier {
                for event in 0..self.matcher.find(rule, enough, budget)? {
                    self.add(rule, event, moves, budget)?;
                    if moves.first_only && moves.len() > before + 1 {
                        moves.truncate(before + 1);
                        moves.skipped = true;
                        return Ok(Standing::Live);
                    }
                }
            }
            if moves.len() > before {
                return Ok(Standing::Live);
            }
        }
        // GROOVE does not call the state of a grammar without rules final.
        let has_no_rules = groove.tiers.is_empty()
            && groove.parts.rules.iter().all(|rule| rule.duty == Duty::Transformer);
        Ok(if has_no_rules { Standing::Live } else { Standing::Final })
    }

    fn holds(&mut self, rule: u32, budget: &mut Budget) -> Result<bool, Spent> {
        Ok(self.matcher.find(rule, 1, budget)? > 0)
    }
}

//! The transitions out of a state under control.
//!
//! The *level* of a state is the number of atomic blocks and recipes that have begun. A step that raises it counts only if
//! the level can come down again, so each such step starts a search of its own. States within a recipe are met only in
//! those searches: a whole run of the recipe is one transition.

use std::collections::VecDeque;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::frames::{Data, Datum, Frames};
use super::term::{Kind, Leg};
use super::{Callee, Control};
use crate::base::{Budget, Spent};
use crate::kernel::graph::NONE;
use crate::kernel::search::{Detail, Moves, Standing, Walker};
use crate::rules::engine::{DEADLOCK, FINAL};
use crate::rules::groove::apply::Rewriter;
use crate::rules::groove::walker::Matcher;
use crate::rules::groove::{Groove, Holds, Policy};

/// Blocks and recipes within one another whose outcome is still open.
const DEEPEST: usize = 400;
/// What has been found out about states within blocks is forgotten at so many words.
const STALE_WORDS: usize = 1 << 20;

type Code = Arc<[u64]>;

/// One application of a rule.
struct Step {
    /// The number of its call.
    call: u32,
    target: Code,
    level: u32,
    /// Whether its source is within a recipe.
    is_hidden: bool,
    /// The call of the recipe that it begins, the level just outside that, and its inputs.
    recipe: Option<(u32, u32, Data)>,
    /// The outputs of the outermost recipe, if that ends with it.
    exit: Option<Data>,
    detail: Option<Detail>,
}

/// What a state can do, as long as its level is above some floor.
#[derive(Default)]
struct Expansion {
    steps: Vec<Step>,
    /// Whether its decisions alone take it down to the floor.
    has_come_down: bool,
    exit: Option<Data>,
    is_final: bool,
    /// If it comes to level 0, how many steps are tried before that.
    leaves_blocks: Option<usize>,
}

/// Where a recipe ends: the state, the outputs, and for each node that of the first state.
type End = (Code, Data, Vec<u32>);

pub(in crate::rules::groove) struct Controller<'a> {
    groove: &'a Groove,
    control: &'a Control,
    matcher: Matcher<'a>,
    censor: Option<Matcher<'a>>,
    rewriter: Rewriter,
    /// For making codes. It has details if those are wanted.
    coder: Moves,
    /// The state that the matcher has, and the one that was expanded last.
    loaded: Code,
    current: Code,
    expansions: HashMap<(Code, u32), Arc<Expansion>>,
    outcomes: HashMap<(Code, u32), bool>,
    words: usize,
    depth: usize,
    is_final: bool,
    is_stuck: bool,
}

impl<'a> Controller<'a> {
    pub fn new(groove: &'a Groove, control: &'a Control) -> Self {
        Self {
            groove,
            control,
            matcher: Matcher::new(groove),
            censor: groove.censor(),
            rewriter: Default::default(),
            coder: Default::default(),
            loaded: Default::default(),
            current: Default::default(),
            expansions: Default::default(),
            outcomes: Default::default(),
            words: 0,
            depth: 0,
            is_final: false,
            is_stuck: false,
        }
    }

    fn load(&mut self, state: &Code) {
        if !Arc::ptr_eq(&self.loaded, state) {
            self.matcher.load(state, self.coder.room);
            self.matcher.scratch.events.details = self.coder.details.clone();
            self.loaded = state.clone();
        }
    }

    fn is_removed(&mut self, state: &[u64], budget: &mut Budget) -> Result<bool, Spent> {
        self.censor
            .as_mut()
            .map_or(Ok(false), |censor| censor.removes(state, self.coder.room, budget))
    }

    /// Goes through the attempts of a state, until its level is at the floor.
    fn expansion(
        &mut self,
        state: &Code,
        floor: Option<u32>,
        budget: &mut Budget,
    ) -> Result<Expansion, Spent> {
        let (control, mut found) = (self.control, Expansion::default());
        budget.charge(16 * state.len())?;
        self.load(state);
        let mut frames = Frames::read(
            state,
            &self.matcher.host.graph,
            self.groove.variable,
            &self.matcher.scratch.values,
        );
        loop {
            found.exit = frames.pop(control).or(found.exit);
            let (location, level) =
                (&control.locations[frames.last().location as usize], frames.level(control));
            found.leaves_blocks = found.leaves_blocks.or((level == 0).then_some(found.steps.len()));
            found.has_come_down = floor.is_some_and(|floor| level <= floor);
            found.is_final = location.kind == Kind::Ended;
            let Some(attempt) = location.attempt.as_ref().filter(|_| !found.has_come_down) else {
                return Ok(found);
            };
            let (before, mut succeeds) = (found.steps.len(), false);
            self.load(state);
            for way in &attempt.ways {
                self.add_steps(&frames, way, &mut found.steps, budget)?;
            }
            for step in found.steps[before..].iter().filter(|_| attempt.success != attempt.failure)
            {
                succeeds = succeeds || self.comes_down(step, level, budget)?;
            }
            frames.go_to(if succeeds { attempt.success } else { attempt.failure });
        }
    }

    fn add_steps(
        &mut self,
        frames: &Frames,
        way: &[Leg],
        steps: &mut Vec<Step>,
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        let (Self { groove, control, .. }, mut frames, mut recipe) = (&*self, frames.clone(), None);
        let (groove, control) = (*groove, *control);
        let (is_hidden, (last, outer)) =
            (frames.recipe(control).is_some(), way.split_last().expect("a way ends in a rule"));
        for &leg in outer {
            let inputs = frames.enter(control, leg);
            recipe = recipe.or_else(|| {
                frames
                    .recipe(control)
                    .filter(|_| !is_hidden)
                    .map(|(call, level)| (call, level, inputs))
            });
        }
        let call = &control.calls[last.call as usize];
        let Callee::Rule(number) = call.callee else { unreachable!("a way ends in a rule") };
        let (rule, program) =
            (&groove.parts.rules[number as usize], groove.program_of(last.call, number));
        let mut inputs = Vec::new();
        for (at, operand) in call.inputs() {
            let content = match frames.last().evaluate(operand) {
                None => return Ok(()),
                Some(Datum::Node(node)) => node,
                Some(Datum::Value(value)) => self.matcher.scratch.values.number(value),
            };
            inputs.push((rule.parameters[at].0, content));
        }
        frames.go_to(last.target);
        for event in 0..self.matcher.find_with((rule, program), &inputs, usize::MAX, budget)? {
            let Matcher { host, scratch, .. } = &mut self.matcher;
            self.rewriter.apply(
                &groove.parts,
                (rule, program),
                scratch.events.get(event),
                host,
                &mut scratch.slots,
            );
            let (mut frames, rewriter) = (frames.clone(), &mut self.rewriter);
            let datum = |&(slot, _): &(usize, _)| match rule.slots[slot].0 {
                Holds::Node => Some(rewriter.image(scratch.slots[slot]))
                    .filter(|&node| node != NONE)
                    .map(Datum::Node),
                _ => Some(Datum::Value(scratch.values.get(scratch.slots[slot]).clone())),
            };
            let data = Vec::from_iter(rule.parameters.iter().map(datum));
            frames.renumber(|node| rewriter.image(node));
            frames.finish(control, call, &data);
            let mut exit = frames.pop(control);
            frames.mark(&mut rewriter.target, groove.variable, &mut scratch.values);
            self.coder.clear();
            let numbers = self.coder.add(number, &rewriter.target, &scratch.values, budget)?;
            for datum in exit.iter_mut().flatten().flatten() {
                if let Datum::Node(node) = datum {
                    *node = numbers[*node as usize];
                }
            }
            let detail = scratch.events.details.as_mut().map(|all| Detail {
                origins: rewriter.origins(host.graph.marks.len(), numbers),
                ..std::mem::take(&mut all[event])
            });
            let (mut code, level) = (self.coder.get(0).1.to_vec(), frames.level(control));
            frames.write(&mut code);
            self.words += code.len() + 16;
            if self.words > self.coder.room {
                return Err(Spent::Steps);
            } else if level > 0 || !self.is_removed(&code, budget)? {
                steps.push(Step {
                    call: last.call,
                    target: code.into(),
                    level,
                    is_hidden,
                    recipe: recipe.clone(),
                    exit,
                    detail,
                });
            }
        }
        Ok(())
    }

    /// The first place, or all places, at which the level is down to the floor after a step.
    fn ends(
        &mut self,
        first: &Step,
        floor: u32,
        wants_all: bool,
        budget: &mut Budget,
    ) -> Result<Vec<End>, Spent> {
        let origins = first.detail.as_ref().map_or(Vec::new(), |own| own.origins.clone());
        let mut pending =
            VecDeque::from([(first.target.clone(), first.level, first.exit.clone(), origins)]);
        let (mut seen, mut ends) = (HashSet::new(), Vec::new());
        while let Some((state, level, exit, origins)) =
            pending.pop_front().filter(|_| wants_all || ends.is_empty())
        {
            if !seen.insert((state.clone(), exit.clone())) {
                continue;
            } else if level <= floor {
                ends.push((state, exit.unwrap_or_default(), origins));
                continue;
            }
            let key = (state.clone(), floor);
            let own = match self.expansions.get(&key) {
                Some(known) => known.clone(),
                None if self.depth == DEEPEST => return Err(Spent::Steps),
                None => {
                    self.depth += 1;
                    let found = self.expansion(&state, Some(floor), budget);
                    self.depth -= 1;
                    self.expansions.entry(key).or_insert(Arc::new(found?)).clone()
                }
            };
            budget.charge(16 + own.steps.len())?;
            pending.extend(own.steps.iter().map(|step| {
                (step.target.clone(), step.level, step.exit.clone(), origins_after(step, &origins))
            }));
            if own.has_come_down && (floor > 0 || !self.is_removed(&state, budget)?) {
                ends.push((state, own.exit.clone().unwrap_or_default(), origins));
            }
        }
        Ok(ends)
    }

    fn comes_down(&mut self, step: &Step, floor: u32, budget: &mut Budget) -> Result<bool, Spent> {
        let key = (step.target.clone(), floor);
        if let Some(known) =
            (step.level <= floor).then_some(true).or_else(|| self.outcomes.get(&key).copied())
        {
            return Ok(known);
        }
        let found = !self.ends(step, floor, false, budget)?.is_empty();
        Ok(*self.outcomes.entry(key).or_insert(found))
    }

    /// Adds the transitions that begin with a step.
    fn add_moves(
        &mut self,
        step: &Step,
        moves: &mut Moves,
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        let Some((call, floor, inputs)) = &step.recipe else {
            if self.comes_down(step, 0, budget)? {
                moves.add_code(self.groove.action_of(step.call), &step.target)?;
                moves.details.iter_mut().for_each(|details| details.extend(step.detail.clone()));
            }
            return Ok(());
        };
        for (target, outputs, origins) in self.ends(step, *floor, true, budget)? {
            let arrival = Step {
                call: *call,
                target,
                level: *floor,
                is_hidden: false,
                recipe: None,
                exit: None,
                detail: None,
            };
            if *floor > 0 && !self.comes_down(&arrival, 0, budget)? {
                continue;
            }
            moves.add_code(self.groove.action_of(*call), &arrival.target)?;
            let Some(details) = &mut moves.details else { continue };
            let mut detail = Detail {
                origins,
                arguments: Vec::new(),
                anchor: Vec::new(),
                ..step.detail.clone().unwrap_or_default()
            };
            for (at, parameter) in
                self.control.procedure(*call).iter().flat_map(|own| &own.parameters).enumerate()
            {
                match (&inputs[at], outputs.get(at).and_then(Option::as_ref)) {
                    (Some(Datum::Node(node)), _) => detail.anchor.push(*node),
                    (Some(Datum::Value(value)), _) | (_, Some(Datum::Value(value))) => {
                        detail.arguments.push(value.to_string())
                    }
                    _ => detail.arguments.extend(parameter.2.map(|_| "_".to_owned())),
                }
            }
            details.push(detail);
        }
        Ok(())
    }
}

/// For each node after a step, that of the first state, given the same before it.
fn origins_after(step: &Step, before: &[u32]) -> Vec<u32> {
    step.detail
        .iter()
        .flat_map(|own| &own.origins)
        .map(|&node| before.get(node as usize).copied().unwrap_or(NONE))
        .collect()
}

impl Walker for Controller<'_> {
    fn expand(
        &mut self,
        state: &[u64],
        moves: &mut Moves,
        budget: &mut Budget,
    ) -> Result<Standing, Spent> {
        let details = moves.details.as_ref().map(|_| Vec::new());
        if self.words > STALE_WORDS.min(moves.room / 4)
            || self.coder.details.is_some() != details.is_some()
        {
            (self.expansions, self.outcomes, self.words) = Default::default();
        }
        (self.coder.room, self.coder.details, self.current) = (moves.room, details, state.into());
        let state = self.current.clone();
        let Expansion { mut steps, is_final, leaves_blocks, .. } =
            self.expansion(&state, None, budget)?;
        let mut standing = if is_final { Standing::Final } else { Standing::Live };
        if let Some(count) = leaves_blocks {
            self.load(&state);
            let is_ill_typed = self.matcher.type_verdict(budget)? > Policy::Silent;
            if is_ill_typed || self.matcher.test_properties(moves, budget)? > Policy::Silent {
                standing = if is_ill_typed && is_final && steps.is_empty() {
                    Standing::FinalError
                } else {
                    Standing::Error
                };
                steps.truncate(count);
            }
        }
        let before = moves.len();
        for step in steps.iter().filter(|own| !own.is_hidden) {
            self.add_moves(step, moves, budget)?;
        }
        if moves.first_only && moves.len() > before + 1 {
            moves.truncate(before + 1);
            moves.skipped = true;
        }
        (self.is_final, self.is_stuck) =
            (standing.is_final(), standing == Standing::Live && moves.len() == before);
        Ok(if self.is_stuck && self.groove.parts.forbids_deadlock {
            Standing::Error
        } else {
            standing
        })
    }

    fn holds(&mut self, proposition: u32, budget: &mut Budget) -> Result<bool, Spent> {
        match proposition {
            FINAL => Ok(self.is_final),
            DEADLOCK => Ok(self.is_stuck),
            rule => {
                self.load(&self.current.clone());
                Ok(self.matcher.find(rule, 1, budget)? > 0)
            }
        }
    }
}

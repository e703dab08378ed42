//! Runs a machine from one stored state to the next ones. Few states are stored: one at the head of a loop, at
//! a call that needs a summary, at a choice of a concrete run, and where a formula can tell that a step was taken.

use super::look::{Interruption, Look};
use super::{Search, Watch};
use crate::base::{Budget, Spent};
use crate::heaps::java::code::Op;
use crate::heaps::java::machine::{ENTRY, Frame, Machine, Obstacle, Step, Stepper, Walk};
use crate::heaps::java::shapes::Folder;

/// A path that has forked so often is stored where paths meet, so that forks in a row do not multiply.
const MOST_FORKS: u8 = 8;
/// The successors of one state, which are all in memory at once.
const MOST_STOPS: usize = 50_000;
/// A concrete run is stored about once in so many instructions, if it makes no choice.
const STRIDE: usize = 4000;
/// A concrete run is given up at so many frames.
const DEEPEST: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// Whether it is a step for a formula.
    Between(bool),
    /// Its last frame has just been entered.
    Call,
    /// It has left a callee.
    Return,
    /// It has left the analysed method.
    End,
    Stuck(Obstacle, u32, u32),
}

pub(crate) struct Runner<'a> {
    pub stepper: Stepper<'a>,
    pub(super) folder: Folder,
    pub(super) walk: Walk,
    watch: &'a Watch<'a>,
    /// It sees each machine that has come to an instruction.
    pub observer: Option<&'a mut (dyn FnMut(&Machine) + Send)>,
}

type Outcome = Result<(), Spent>;

impl<'a> Runner<'a> {
    pub fn new(search: &Search<'a>) -> Self {
        let (folder, walk) = Default::default();
        Self {
            stepper: Stepper::new(search.world),
            folder,
            walk,
            watch: search.watch,
            observer: None,
        }
    }

    /// Adds to `stops` where the machine and its forks stop.
    pub fn run(
        &mut self,
        machine: Machine,
        stops: &mut Vec<(Stop, Machine)>,
        budget: &mut Budget,
    ) -> Outcome {
        self.stepper.forks.clear();
        self.stepper.forks.push(machine);
        while let Some(machine) = self.stepper.forks.pop() {
            budget.charge(8 + machine.memory.slots.len())?;
            if stops.len() > MOST_STOPS {
                *stops =
                    vec![(stuck(Obstacle::Crowded, self.stepper.world.site(&machine)), machine)];
                break;
            }
            self.follow(machine, stops, budget)?;
        }
        Ok(())
    }

    fn follow(
        &mut self,
        mut machine: Machine,
        stops: &mut Vec<(Stop, Machine)>,
        budget: &mut Budget,
    ) -> Outcome {
        let (world, mut count) = (self.stepper.world, 0);
        let step = loop {
            count += 1;
            if machine.has_arrived {
                match self.arrive(&mut machine, count, budget) {
                    Ok(None) => {}
                    Ok(Some(stop)) => {
                        stops.push((stop, machine));
                        return budget.charge(count);
                    }
                    Err(Interruption::Step(step)) => break step,
                    Err(Interruption::Spent(spent)) => return Err(spent),
                }
            }
            match self.stepper.step(&mut machine) {
                _ if world.precision.is_concrete && !self.stepper.forks.is_empty() => {
                    self.stepper.forks.clear();
                    break Step::Stuck(Obstacle::Open);
                }
                Step::On => {}
                other => break other,
            }
        };
        match step {
            Step::Left if machine.frames[0].method != ENTRY => stops.push((Stop::Return, machine)),
            Step::Left => self.end(machine, stops, budget)?,
            Step::Stuck(obstacle) => {
                let site = world.failure(&machine).map_or(world.site(&machine), |own| own.1);
                stops.push((stuck(obstacle, site), machine));
            }
            Step::On | Step::Gone => {}
        }
        budget.charge(count)
    }

    #[inline]
    fn arrive(
        &mut self,
        machine: &mut Machine,
        count: usize,
        budget: &mut Budget,
    ) -> Result<Option<Stop>, Interruption> {
        let (world, frame, depth) = (self.stepper.world, machine.frame(), machine.frames.len());
        let is_concrete = world.precision.is_concrete;
        if frame.at == 0 && depth > 1 && !is_concrete && !world.scope.is_short(frame.method) {
            return Ok(Some(Stop::Call));
        }
        let (instruction, flow) = (world.instruction(frame), world.flow(frame.method));
        let is_step = instruction.starts_step && frame.method == ENTRY && self.watch.ltl.is_some();
        let mut shows = false;
        if is_step && world.precision.asks_only_at_end {
            let letter = self.watch.before_the_end();
            shows = std::mem::replace(&mut machine.letter, letter) != letter;
        } else if is_step {
            let look = &mut Look {
                stepper: &mut self.stepper,
                folder: &mut self.folder,
                budget,
                has_left: false,
            };
            let letter = self.watch.letter(look, machine)?;
            shows = self.watch.counts_steps
                || letter != machine.letter
                || !self.watch.is_definite(letter);
            machine.letter = letter;
        }
        machine.has_arrived = false;
        self.observer.iter_mut().for_each(|observer| observer(machine));
        let is_head = flow.heads.contains(frame.at as usize);
        if is_concrete {
            let is_due = (is_head || frame.at == 0) && (count > STRIDE || self.watch.ltl.is_some());
            return match depth > DEEPEST {
                true => Err(Interruption::Step(Step::Stuck(Obstacle::Open))),
                false => Ok((shows || is_due || matches!(instruction.op, Op::Choose(_)))
                    .then_some(Stop::Between(is_step))),
            };
        } else if is_head && !self.shrink(machine, budget).map_err(Interruption::Spent)? {
            return Err(Interruption::Step(Step::Stuck(Obstacle::Loose)));
        }
        let is_crowded = machine.forks > MOST_FORKS && flow.joins.contains(frame.at as usize);
        Ok((shows || is_head || is_crowded).then_some(Stop::Between(is_step)))
    }

    fn end(
        &mut self,
        mut machine: Machine,
        stops: &mut Vec<(Stop, Machine)>,
        budget: &mut Budget,
    ) -> Outcome {
        let world = self.stepper.world;
        let look = &mut Look {
            stepper: &mut self.stepper,
            folder: &mut self.folder,
            budget,
            has_left: true,
        };
        match self.watch.letter(look, &mut machine) {
            Ok(letter) => machine.letter = letter,
            Err(Interruption::Spent(spent)) => return Err(spent),
            Err(Interruption::Step(Step::Stuck(obstacle))) => {
                stops.push((stuck(obstacle, machine.frame()), machine));
                return Ok(());
            }
            Err(Interruption::Step(_)) => return Ok(()),
        }
        let counts = self.watch.ltl.is_none() && world.scope.focus.is_none();
        let failure = world.failure(&machine).filter(|_| counts);
        stops.push((failure.map_or(Stop::End, |(obstacle, site)| stuck(obstacle, site)), machine));
        Ok(())
    }

    /// Drops dead variables and garbage, widens numbers and folds. Says whether the grammar had the rules for that.
    pub(super) fn shrink(
        &mut self,
        machine: &mut Machine,
        budget: &mut Budget,
    ) -> Result<bool, Spent> {
        let world = self.stepper.world;
        machine.forget_dead(&world, false);
        self.walk.survey(&world, machine);
        self.walk.sweep(&mut machine.memory);
        machine.held_mut().for_each(|value| world.widen(value));
        self.fold(machine, budget)
    }

    pub(super) fn fold(
        &mut self,
        machine: &mut Machine,
        budget: &mut Budget,
    ) -> Result<bool, Spent> {
        let world = self.stepper.world;
        world.widen_fields(&mut machine.memory);
        let mut memory = std::mem::take(&mut machine.memory);
        let outcome = self.folder.fold(
            world.shapes,
            &mut memory,
            machine.held(),
            world.precision.keeps_neighbours,
            budget,
        );
        machine.memory = memory;
        outcome
    }
}

pub(super) fn stuck(obstacle: Obstacle, site: Frame) -> Stop {
    Stop::Stuck(obstacle, site.method, site.at)
}

//! A program as a [`Space`] of the kernel.

use super::choices::Choices;
use super::runner::Stop;
use super::{Kind, Runner, Search, Stored};
use crate::base::{Budget, Spent};
use crate::heaps::java::machine::{Machine, Obstacle, Writer};
use crate::kernel::ltl::Letter;
use crate::kernel::search::{Moves, Space, Standing, Walker};

/// For the bound on growth, a cutpoint counts as so many objects.
const CUTPOINT_SIZE: usize = 6;

pub(super) struct Program<'a> {
    pub search: Search<'a>,
    pub choices: &'a Choices,
    /// The most objects and edges in an abstract heap.
    pub most_size: usize,
}

impl Space for Program<'_> {
    fn walker(&self) -> Box<dyn Walker + '_> {
        Box::new(Expander::new(self))
    }
}

pub(super) struct Expander<'a> {
    program: &'a Program<'a>,
    pub runner: Runner<'a>,
    pub writer: Writer,
    stops: Vec<(Stop, Machine)>,
}

/// A transition's rule is 0, or one more than the place of the value that it chooses.
impl Walker for Expander<'_> {
    fn expand(
        &mut self,
        state: &[u64],
        moves: &mut Moves,
        budget: &mut Budget,
    ) -> Result<Standing, Spent> {
        let (state, world) = (Stored(state), self.program.search.world);
        let Some(machine) = state.running(&world) else {
            if state.kind() == Kind::Call {
                moves.add_code(0, state.halves().1)?;
            } else if state.kind() == Kind::Resume {
                let site = world.site(&state.machine(&world));
                moves.add_code(0, self.writer.obstacle(Obstacle::Growth, site.method, site.at))?;
            }
            return Ok(match state.obstacle() {
                Some((Obstacle::Growth | Obstacle::Crowded, _)) => Standing::Error,
                Some((Obstacle::Failure(_), _)) if world.precision.is_concrete => Standing::Error,
                _ => Standing::Live,
            });
        };
        let Some(choice) =
            Choices::pending(&world, &machine).filter(|_| world.precision.is_concrete)
        else {
            return self.advance(machine, 0, moves, budget).map(|()| Standing::Live);
        };
        for (rule, value) in (1..).zip(self.program.choices.values(choice)) {
            self.runner.stepper.choice = value;
            self.advance(machine.clone(), rule, moves, budget)?;
        }
        if choice.bounds() != Some((0, 1)) {
            moves.add_code(
                0,
                self.writer.obstacle(Obstacle::Open, machine.frame().method, machine.frame().at),
            )?;
        }
        Ok(Standing::Live)
    }

    fn holds(&mut self, _: u32, _: &mut Budget) -> Result<bool, Spent> {
        unreachable!("a letter is part of its state's code")
    }
}

impl<'a> Expander<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let (writer, stops) = Default::default();
        Self { program, runner: Runner::new(&program.search), writer, stops }
    }

    fn advance(
        &mut self,
        machine: Machine,
        rule: u32,
        moves: &mut Moves,
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        let mut stops = std::mem::take(&mut self.stops);
        self.runner.run(machine, &mut stops, budget)?;
        for (stop, machine) in stops.drain(..) {
            self.store(stop, machine, budget, |code| moves.add_code(rule, code))?;
        }
        self.stops = stops;
        for (purpose, origin) in self.runner.stepper.wants.drain(..) {
            self.writer.begin(Kind::Wanted, Letter::default());
            [purpose as u32, origin.0].into_iter().for_each(|number| self.writer.put(number));
            moves.add_code(rule, self.writer.finish())?;
        }
        Ok(())
    }

    /// Gives `add` the code of the state at which a machine has stopped, and then that of an obstacle if it is too large.
    pub fn store(
        &mut self,
        stop: Stop,
        mut machine: Machine,
        budget: &mut Budget,
        mut add: impl FnMut(&[u64]) -> Result<(), Spent>,
    ) -> Result<(), Spent> {
        let (world, writer) = (self.program.search.world, &mut self.writer);
        budget.charge(machine.memory.slots.len() + machine.registers.len())?;
        let (site, is_bounded) = match stop {
            Stop::Stuck(obstacle, method, at) => return add(writer.obstacle(obstacle, method, at)),
            Stop::End => {
                writer.begin(Kind::End, machine.letter);
                return add(writer.finish());
            }
            Stop::Between(is_visible) => {
                machine.forget_dead(&world, false);
                add(writer.state(
                    if is_visible { Kind::Visible } else { Kind::Silent },
                    &world,
                    &machine,
                ))?;
                let frame = machine.frame();
                (world.site(&machine), world.flow(frame.method).heads.contains(frame.at as usize))
            }
            Stop::Return => {
                let site = machine.frame();
                machine.leave();
                if !self.runner.shrink(&mut machine, budget)? {
                    return add(writer.obstacle(Obstacle::Loose, site.method, site.at));
                }
                add(writer.state(Kind::Return, &world, &machine))?;
                (site, true)
            }
            Stop::Call => {
                let site = machine.frame();
                let Some([caller, callee]) = self.runner.cut(machine, budget)? else {
                    return add(writer.obstacle(Obstacle::Loose, site.method, site.at));
                };
                let mut code = writer.state(Kind::Call, &world, &caller).to_vec();
                let length = code.len() as u64;
                code.extend_from_slice(writer.state(Kind::Silent, &world, &callee));
                code.push(length);
                add(&code)?;
                if callee.roots.len()
                    > world.scope.statics.len() + self.program.most_size / CUTPOINT_SIZE
                {
                    return add(writer.obstacle(Obstacle::Growth, site.method, site.at));
                }
                (world.site(&caller), true)
            }
        };
        let size = writer.walk.objects.len() + writer.walk.edges.len();
        if is_bounded && !world.precision.is_concrete && size > self.program.most_size {
            add(writer.obstacle(Obstacle::Growth, site.method, site.at))?;
        }
        Ok(())
    }
}

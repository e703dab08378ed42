//! A program as a [`Space`] of the kernel. Its states are machines, halves of calls, and what the driver has to know.

use super::calls::resume;
use super::choices::Choices;
use super::runner::{Stop, stuck};
use super::{Runner, Search};
use crate::base::{Budget, Spent};
use crate::heaps::java::code::Origin;
use crate::heaps::java::machine::{Frame, Machine, Obstacle, Reader, Use, Want, World, Writer};
use crate::kernel::ltl::Letter;
use crate::kernel::search::{Moves, Space, Standing, Walker};

/// The first number of a code. The letter comes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A machine between the steps that a formula sees, and one at such a step.
    Silent,
    Visible,
    /// A caller, and then the code of its callee, which is its one successor.
    Call,
    Return,
    /// A caller, and then the code of a `Return`.
    Resume,
    End,
    Stuck,
    Wanted,
}

/// The code of a state.
#[derive(Clone, Copy)]
pub(crate) struct Stored<'a>(pub &'a [u64]);

impl<'a> Stored<'a> {
    pub fn kind(self) -> Kind {
        use Kind::*;
        [Silent, Visible, Call, Return, Resume, End, Stuck, Wanted][(self.0[0] & 0xff) as usize]
    }

    fn open(self) -> (Letter, Reader<'a>) {
        let mut reader = Reader::new(self.0);
        reader.get();
        (reader.letter(), reader)
    }

    pub fn letter(self) -> Letter {
        self.open().0
    }

    pub fn machine(self, world: &World) -> Machine {
        let (letter, mut reader) = self.open();
        Machine { letter, ..reader.machine(world) }
    }

    /// The frame of a machine that has only one.
    pub fn only_frame(self) -> Option<Frame> {
        let mut reader = self.open().1;
        (matches!(self.kind(), Kind::Silent | Kind::Visible) && reader.get() == 1)
            .then(|| reader.frame(0))
    }

    /// The two codes of a `Call` or a `Resume`. The last word says where they meet.
    fn halves(self) -> (&'a [u64], &'a [u64]) {
        let (length, both) = self.0.split_last().expect("a code has words");
        both.split_at(*length as usize)
    }

    /// The state in which this call takes that return.
    pub fn resumed(self, exit: &[u64]) -> Vec<u64> {
        let caller = self.halves().0;
        let mut code = [caller, exit, &[caller.len() as u64]].concat();
        code[0] = code[0] & !0xff | Kind::Resume as u64;
        code
    }

    /// The machine that runs on from this state.
    pub fn running(self, world: &World) -> Option<Machine> {
        match self.kind() {
            Kind::Silent | Kind::Visible => Some(self.machine(world)),
            Kind::Resume => {
                Some(resume(world, self.machine(world), Stored(self.halves().1).machine(world)))
            }
            _ => None,
        }
    }

    pub fn obstacle(self) -> Option<(Obstacle, Frame)> {
        use Obstacle::*;
        let mut reader = (self.kind() == Kind::Stuck).then(|| self.open().1)?;
        let (tag, number) = (reader.get(), reader.get());
        let all = [
            Unsupported(number),
            BlindWrite(number),
            Hidden(number),
            Failure(number),
            Senseless,
            Growth,
            Open,
        ];
        Some((all[tag as usize], reader.frame(0)))
    }

    pub fn want(self) -> Option<Want> {
        let mut reader = (self.kind() == Kind::Wanted).then(|| self.open().1)?;
        Some(([Use::Followed, Use::Tested][reader.get() as usize], Origin(reader.get())))
    }
}

impl Writer {
    fn begin(&mut self, kind: Kind, letter: Letter) {
        self.put(kind as u8);
        self.letter(letter);
    }

    pub(super) fn state(&mut self, kind: Kind, world: &World, machine: &Machine) -> &[u64] {
        self.begin(kind, machine.letter);
        self.machine(world, machine);
        self.finish()
    }

    fn obstacle(&mut self, obstacle: Obstacle, method: u32, at: u32) -> &[u64] {
        use Obstacle::*;
        self.begin(Kind::Stuck, Letter::default());
        let numbers = match obstacle {
            Unsupported(number) => [0, number],
            BlindWrite(number) => [1, number],
            Hidden(number) => [2, number],
            Failure(number) => [3, number],
            Senseless => [4, 0],
            Growth => [5, 0],
            Open => [6, 0],
        };
        numbers.into_iter().for_each(|number| self.put(number));
        self.frame(Frame { method, at, base: 0 });
        self.finish()
    }
}

pub(super) struct Program<'a> {
    pub search: Search<'a>,
    pub choices: &'a Choices,
    /// The most objects and edges in an abstract heap.
    pub most_size: usize,
}

impl Space for Program<'_> {
    fn walker(&self) -> Box<dyn Walker + '_> {
        Box::new(Expander {
            program: self,
            runner: Runner::new(&self.search),
            writer: Writer::default(),
            stops: Vec::new(),
        })
    }
}

struct Expander<'a> {
    program: &'a Program<'a>,
    runner: Runner<'a>,
    writer: Writer,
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
            }
            return Ok(match state.obstacle() {
                Some((Obstacle::Growth, _)) => Standing::Error,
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

impl Expander<'_> {
    fn advance(
        &mut self,
        machine: Machine,
        rule: u32,
        moves: &mut Moves,
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        let mut stops = std::mem::take(&mut self.stops);
        self.runner.run(machine, &mut stops, budget)?;
        stops
            .drain(..)
            .try_for_each(|(stop, machine)| self.store(stop, machine, rule, moves, budget))?;
        self.stops = stops;
        for (purpose, origin) in self.runner.stepper.wants.drain(..) {
            self.writer.begin(Kind::Wanted, Letter::default());
            [purpose as u32, origin.0].into_iter().for_each(|number| self.writer.put(number));
            moves.add_code(rule, self.writer.finish())?;
        }
        Ok(())
    }

    fn store(
        &mut self,
        stop: Stop,
        mut machine: Machine,
        rule: u32,
        moves: &mut Moves,
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        let (world, writer) = (self.program.search.world, &mut self.writer);
        budget.charge(machine.memory.slots.len() + machine.registers.len())?;
        let (site, is_bounded) = match stop {
            Stop::Stuck(obstacle, method, at) => {
                return moves.add_code(rule, writer.obstacle(obstacle, method, at));
            }
            Stop::End => {
                writer.begin(Kind::End, machine.letter);
                return moves.add_code(rule, writer.finish());
            }
            Stop::Between(is_visible) => {
                machine.forget_dead(&world, false);
                moves.add_code(
                    rule,
                    writer.state(
                        if is_visible { Kind::Visible } else { Kind::Silent },
                        &world,
                        &machine,
                    ),
                )?;
                (
                    world.site(&machine),
                    world.flow(machine.frame().method).heads.contains(machine.frame().at as usize),
                )
            }
            Stop::Return => {
                let site = machine.frame();
                machine.leave();
                self.runner.shrink(&mut machine, budget)?;
                moves.add_code(rule, writer.state(Kind::Return, &world, &machine))?;
                (site, true)
            }
            Stop::Call => {
                let [caller, callee] = self.runner.cut(machine, budget)?;
                let mut code = writer.state(Kind::Call, &world, &caller).to_vec();
                let length = code.len() as u64;
                code.extend_from_slice(writer.state(Kind::Silent, &world, &callee));
                code.push(length);
                moves.add_code(rule, &code)?;
                (world.site(&caller), true)
            }
        };
        if is_bounded
            && !world.precision.is_concrete
            && writer.walk.objects.len() + writer.walk.edges.len() > self.program.most_size
        {
            return self.store(
                stuck(Obstacle::Growth, site),
                Machine::default(),
                rule,
                moves,
                budget,
            );
        }
        Ok(())
    }
}

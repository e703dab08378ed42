//! The states of a program: machines, halves of calls, and what the driver has to know.

use super::calls::resume;
use crate::heaps::java::code::Origin;
use crate::heaps::java::machine::{Frame, Machine, Obstacle, Reader, Use, Want, World, Writer};
use crate::kernel::ltl::Letter;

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
    pub(super) fn halves(self) -> (&'a [u64], &'a [u64]) {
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

    /// The machine that runs on from this state. A `Resume` has none if its halves no longer fit.
    pub fn running(self, world: &World) -> Option<Machine> {
        match self.kind() {
            Kind::Silent | Kind::Visible => Some(self.machine(world)),
            Kind::Resume => {
                resume(world, self.machine(world), Stored(self.halves().1).machine(world))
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
            Loose,
            Crowded,
        ];
        Some((all[tag as usize], reader.frame(0)))
    }

    pub fn want(self) -> Option<Want> {
        let mut reader = (self.kind() == Kind::Wanted).then(|| self.open().1)?;
        Some(([Use::Followed, Use::Tested][reader.get() as usize], Origin(reader.get())))
    }
}

impl Writer {
    pub(super) fn begin(&mut self, kind: Kind, letter: Letter) {
        self.put(kind as u8);
        self.letter(letter);
    }

    pub(super) fn state(&mut self, kind: Kind, world: &World, machine: &Machine) -> &[u64] {
        self.begin(kind, machine.letter);
        self.machine(world, machine);
        self.finish()
    }

    pub(super) fn obstacle(&mut self, obstacle: Obstacle, method: u32, at: u32) -> &[u64] {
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
            Loose => [7, 0],
            Crowded => [8, 0],
        };
        numbers.into_iter().for_each(|number| self.put(number));
        self.frame(Frame { method, at, base: 0 });
        self.finish()
    }
}

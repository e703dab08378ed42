//! The machine that runs a program, on concrete heaps and on abstract ones.
//!
//! There is one meaning for each instruction. Where what is known does not decide its outcome, the machine
//! *forks*. A proof follows every fork. A concrete run has no nonterminals and tracks every field, and is given
//! up if it forks all the same, so what it shows does happen.

mod arrays;
mod codes;
mod memory;
mod precision;
mod references;
mod scope;
mod step;
mod walk;

use smallvec::SmallVec;

pub(super) use self::codes::{Reader, Writer};
pub(super) use self::memory::{CONSTANT_ENDS, Edge, End, Lineage, Memory};
pub(super) use self::precision::{Precision, Use, Want};
pub(super) use self::references::same;
pub(super) use self::scope::{ENTRY, Scope};
pub(super) use self::step::{Obstacle, Step, Stepper};
pub(super) use self::walk::Walk;
use super::code::{Code, Flow, Instruction, Operand, Value};
use super::shapes::Shapes;
use crate::kernel::graph::NONE;
use crate::kernel::ltl::Letter;

/// All that stays the same during one search.
#[derive(Clone, Copy)]
pub(super) struct World<'a> {
    pub code: &'a Code,
    pub scope: &'a Scope<'a>,
    pub shapes: &'a Shapes,
    pub precision: &'a Precision,
    /// That of the analysed method, in which the variables of a formula stay alive.
    pub entry_flow: &'a Flow,
    pub keeps_garbage: bool,
}

impl<'a> World<'a> {
    pub fn flow(&self, method: u32) -> &'a Flow {
        if method == ENTRY { self.entry_flow } else { self.scope.flow(method) }
    }

    pub fn instruction(&self, frame: Frame) -> &'a Instruction {
        &self.scope.method(frame.method).code[frame.at as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub method: u32,
    /// In all frames but the last, a call that has begun.
    pub at: u32,
    /// Its first register.
    pub base: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Machine {
    pub memory: Memory,
    pub frames: SmallVec<[Frame; 2]>,
    pub registers: Vec<Value>,
    /// The static fields, and then the objects that something outside the frames holds on to.
    pub roots: SmallVec<[Value; 4]>,
    /// What the first frame has returned, or an exception that looks for its handler.
    pub result: Value,
    pub is_throwing: bool,
    /// The propositions at the last step of the analysed method.
    pub letter: Letter,
    /// Whether it has just come to its instruction.
    pub has_arrived: bool,
    /// How often it has forked since it was last stored.
    pub forks: u8,
}

impl Machine {
    /// A copy with another heap.
    pub fn with(&self, memory: Memory) -> Self {
        let (frames, roots) =
            (SmallVec::from_slice(&self.frames), SmallVec::from_slice(&self.roots));
        Self { memory, frames, registers: self.registers.clone(), roots, ..*self }
    }

    pub fn frame(&self) -> Frame {
        self.frames[self.frames.len() - 1]
    }

    pub fn enter(&mut self, scope: &Scope, method: u32, arguments: &[Value]) {
        let base = self.registers.len();
        self.registers.extend_from_slice(arguments);
        self.registers.resize(base + scope.method(method).registers as usize, Value::Absent);
        self.frames.push(Frame { method, at: 0, base: base as u32 });
        self.has_arrived = true;
    }

    pub fn leave(&mut self) {
        let base = self.frames.pop().map_or(0, |frame| frame.base);
        self.registers.truncate(base as usize);
    }

    #[inline]
    pub fn get(&self, operand: Operand) -> Value {
        match operand {
            Operand::Register(register) => self.registers[(self.frame().base + register) as usize],
            Operand::Constant(value) => value,
        }
    }

    #[inline]
    pub fn set(&mut self, register: u32, value: Value) {
        if register != NONE {
            let base = self.frame().base;
            self.registers[(base + register) as usize] = value;
        }
    }

    /// Notes what a test has shown of an operand.
    pub fn learn(&mut self, operand: Operand, value: Value) {
        if let Operand::Register(register) = operand {
            self.set(register, value);
        }
    }

    #[inline]
    pub fn go_to(&mut self, at: u32) {
        let last = self.frames.len() - 1;
        (self.frames[last].at, self.has_arrived) = (at, true);
    }

    /// Ends the instruction at hand with this result.
    #[inline]
    pub fn finish(&mut self, instruction: &Instruction, result: Value) {
        self.set(instruction.to, result);
        self.go_to(self.frame().at + 1);
    }

    pub fn throw(&mut self, exception: Value) {
        (self.result, self.is_throwing) = (exception, true);
    }

    pub fn throw_new(&mut self, code: &Code, class: u32) {
        let exception = self.memory.add(class, code.class(class).layout.len());
        self.throw(Value::Object(exception));
    }

    /// Clears the registers that will not be read. With `is_calling`, the last frame too is in a call.
    pub fn forget_dead(&mut self, world: &World, is_calling: bool) {
        for (depth, frame) in self.frames.iter().enumerate() {
            let live = world
                .flow(frame.method)
                .live(frame.at, is_calling || depth + 1 < self.frames.len());
            let registers = &mut self.registers[frame.base as usize..][..live.len()];
            live.zeroes().for_each(|register| registers[register] = Value::Absent);
        }
    }

    /// What refers to objects from outside the heap.
    pub fn held(&self) -> impl Iterator<Item = Value> + Clone {
        self.registers.iter().chain([&self.result]).chain(&self.roots).copied()
    }

    pub fn held_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.registers.iter_mut().chain([&mut self.result]).chain(&mut self.roots)
    }
}

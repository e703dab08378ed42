//! Writes the instructions of a method.

use crate::heaps::java::code::{Handler, Instruction, Op, Operand, Value};
use crate::kernel::graph::NONE;

pub(super) const NULL: Operand = Operand::Constant(Value::Null);
/// No result, or the second half of a `long` or `double`.
pub(super) const NOTHING: Operand = Operand::Constant(Value::Absent);
pub(super) const ANY: Operand = Operand::Constant(Value::ANY);

pub(super) fn int(value: impl Into<i64>) -> Operand {
    Operand::Constant(Value::Int(value.into()))
}

#[derive(Default)]
pub(super) struct Body {
    pub code: Vec<Instruction>,
    pub handlers: Vec<Handler>,
    /// The first register that is free, and the most that were in use.
    pub free: u32,
    pub registers: u32,
    pub caught: u32,
}

impl Body {
    /// With so many registers set aside, and one more for a caught exception.
    pub fn new(taken: u32) -> Self {
        Self { free: taken + 1, registers: taken + 1, caught: taken, ..Self::default() }
    }

    pub fn here(&self) -> u32 {
        self.code.len() as u32
    }

    pub fn emit(&mut self, op: Op, inputs: &[Operand]) {
        self.code.push(Instruction::new(op, NONE, inputs));
    }

    /// Puts the result into a new register.
    pub fn value(&mut self, op: Op, inputs: &[Operand]) -> Operand {
        self.code.push(Instruction::new(op, self.free, inputs));
        self.free += 1;
        self.registers = self.registers.max(self.free);
        Operand::Register(self.free - 1)
    }

    pub fn assign(&mut self, register: u32, from: Operand) {
        self.code.push(Instruction::new(Op::Move, register, &[from]));
    }

    pub fn jump(&mut self, op: Op, inputs: &[Operand], target: u32) {
        self.code.push(Instruction { target, ..Instruction::new(op, NONE, inputs) });
    }

    /// `part` runs unless the branch is taken.
    pub fn unless(&mut self, branch: Op, inputs: [Operand; 2], part: impl FnOnce(&mut Self)) {
        let at = self.code.len();
        self.emit(branch, &inputs);
        part(self);
        self.code[at].target = self.here();
    }

    pub fn give(&mut self, result: Operand) {
        self.emit(Op::Return, &[result]);
    }

    pub fn give_value(&mut self, op: Op, inputs: &[Operand]) {
        let result = self.value(op, inputs);
        self.give(result);
    }

    pub fn throw_new(&mut self, class: u32) {
        let exception = self.value(Op::New(class), &[]);
        self.emit(Op::Throw, &[exception]);
    }
}

//! Methods and their instructions.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Comparison, Number, Operator, Type, Value};
use crate::base::Name;
use crate::kernel::graph::NONE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    Register(u32),
    Constant(Value),
}

/// What a run is free to choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    /// What SV-COMP's `Verifier` returns, with the letter of its type.
    Verifier(u8),
    /// An argument of the method that is analysed.
    Argument(u8),
    /// Whether a driver calls a method, or an argument of that call.
    Call(u8),
    /// The length of an array of strings that this method takes.
    Length,
}

/// Numbers in an instruction are those of classes, fields, methods, dispatch tables or texts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    Move,
    Compute(Operator, Number),
    Jump,
    /// Jumps if two `int` compare so.
    Branch(Comparison),
    /// Jumps if two references are the same, or if they are not.
    BranchIfSame(bool),
    New(u32),
    /// Of the given length, and filled with the second input.
    NewArray(u32),
    Load(u32),
    Store(u32),
    LoadStatic(u32),
    StoreStatic(u32),
    Length,
    LoadElement(u32),
    StoreElement(u32),
    CopyArray,
    IsInstance(u32),
    Cast(u32),
    RequireObject,
    Call(u32),
    CallVirtual(u32),
    Return,
    Throw,
    /// Throws an exception of this class, or does not.
    MayThrow(u32),
    Choose(Choice),
    /// Drops the run.
    Discard,
    ClassOf,
    Box(u32),
    /// Makes a value of an enum's constant that was just given this name and ordinal.
    Freeze,
    /// The number in a box.
    Content,
    /// Whether two strings or boxes are equal.
    SameContent,
    TextLength,
    TextHash,
    /// Ends a proof, with this reason.
    Unsupported(u32),
}

#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub op: Op,
    /// The register that gets the result, or `NONE`.
    pub to: u32,
    pub inputs: SmallVec<[Operand; 2]>,
    /// Where it may jump to, or `NONE`.
    pub target: u32,
    /// 0 if it is not known.
    pub line: u32,
    /// Whether a statement, or the test of a condition, starts here.
    pub starts_step: bool,
}

impl Instruction {
    pub fn new(op: Op, to: u32, inputs: &[Operand]) -> Self {
        Self { op, to, inputs: inputs.into(), target: NONE, line: 0, starts_step: false }
    }

    pub fn goes_on(&self) -> bool {
        !matches!(self.op, Op::Jump | Op::Return | Op::Throw | Op::Discard | Op::Unsupported(_))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Handler {
    pub covers: Range<u32>,
    pub class: u32,
    pub target: u32,
}

/// A variable of the source, within its scope.
#[derive(Clone, Debug)]
pub(crate) struct Local {
    pub name: Name,
    pub ty: Type,
    pub register: u32,
    pub scope: Range<u32>,
}

/// Who may call a method, from none to all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    /// It is private or abstract, or the compiler has made it.
    #[default]
    Hidden,
    Package,
    Public,
}

/// Its arguments come in the first registers: the receiver first, and a `long` or `double` in two.
#[derive(Clone, Debug, Default)]
pub(crate) struct Method {
    pub class: u32,
    pub name: Name,
    pub descriptor: Name,
    /// Whether a class file declares it.
    pub is_given: bool,
    pub is_static: bool,
    pub access: Access,
    /// Without the receiver.
    pub parameters: Vec<Type>,
    /// `V` for none.
    pub result: Type,
    pub registers: u32,
    /// The register in which a handler finds its exception.
    pub caught: u32,
    pub code: Vec<Instruction>,
    pub handlers: Vec<Handler>,
    pub locals: Vec<Local>,
}

impl Method {
    /// The same, with instructions that do not jump before its own. Parameters are in scope in them.
    pub fn with_prologue(&self, mut prologue: Vec<Instruction>) -> Self {
        let (mut method, shift) = (self.clone(), prologue.len() as u32);
        prologue.iter_mut().for_each(|instruction| instruction.line = self.code[0].line);
        let jumps = method.code.iter_mut().filter(|instruction| instruction.target != NONE);
        jumps.for_each(|jump| jump.target += shift);
        for Handler { covers, target, .. } in &mut method.handlers {
            (*covers, *target) = (covers.start + shift..covers.end + shift, *target + shift);
        }
        for Local { scope, .. } in &mut method.locals {
            *scope = if scope.start == 0 { 0 } else { scope.start + shift }..scope.end + shift;
        }
        method.code.splice(..0, prologue);
        method
    }

    pub fn handlers_at(&self, at: u32) -> impl Iterator<Item = &Handler> {
        self.handlers.iter().filter(move |handler| handler.covers.contains(&at))
    }

    pub fn locals_at(&self, at: u32) -> impl Iterator<Item = &Local> {
        self.locals.iter().filter(move |local| local.scope.contains(&at))
    }
}

impl Choice {
    /// The least and the greatest value, unless that is any of its type.
    pub fn bounds(self) -> Option<(i64, i64)> {
        let (Self::Verifier(letter) | Self::Argument(letter) | Self::Call(letter)) = self else {
            return Some((0, i32::MAX.into()));
        };
        match letter {
            b'Z' => Some((0, 1)),
            b'B' => Some((i8::MIN.into(), i8::MAX.into())),
            b'S' => Some((i16::MIN.into(), i16::MAX.into())),
            b'C' => Some((0, u16::MAX.into())),
            _ => None,
        }
    }
}

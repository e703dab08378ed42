//! Control programs, which say in what order rules may apply. A state is then a graph with the program that is left.

mod frames;
mod locations;
mod term;
mod walker;

use self::term::{Attempt, Kind};
pub(crate) use self::term::{END, HALT, Id, Term, Terms};
pub(super) use self::walker::Controller;
use super::Operator;
use crate::kernel::codes::{Sort, Value};

/// Numbers all variables of a program.
pub(crate) type Variable = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Callee {
    Rule(u32),
    Procedure(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Call {
    pub callee: Callee,
    /// One for each parameter.
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Argument {
    In(Operand),
    Out(Variable),
    Any,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    Constant(Value),
    Variable(Variable),
    Apply(Operator, Vec<Self>),
}

/// Whether a parameter can be given a value, and whether it can do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    In,
    Out,
    Either,
}

#[derive(Clone, Debug)]
pub(crate) struct Procedure {
    pub name: String,
    pub is_recipe: bool,
    /// A node has no sort.
    pub parameters: Vec<(Variable, Direction, Option<Sort>)>,
    pub body: Id,
}

/// A program that is left. Terms that behave alike are one location.
#[derive(Debug)]
struct Location {
    kind: Kind,
    attempt: Option<Attempt>,
    /// The atomic blocks that have begun.
    depth: u32,
    /// The variables that may be read before they are set, in order.
    live: Vec<Variable>,
}

#[derive(Debug)]
pub(crate) struct Control {
    pub calls: Vec<Call>,
    pub procedures: Vec<Procedure>,
    locations: Vec<Location>,
    main: Id,
    /// The names and texts of its files.
    pub sources: Vec<(String, String)>,
}

impl Call {
    pub fn inputs(&self) -> impl Iterator<Item = (usize, &Operand)> {
        self.arguments.iter().enumerate().filter_map(|(at, own)| {
            if let Argument::In(own) = own { Some((at, own)) } else { None }
        })
    }

    fn outputs(&self) -> impl Iterator<Item = (usize, Variable)> {
        self.arguments.iter().enumerate().filter_map(|(at, own)| {
            if let Argument::Out(own) = own { Some((at, *own)) } else { None }
        })
    }
}

impl Operand {
    fn variables(&self) -> Vec<Variable> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Variable(own) => vec![*own],
            Self::Apply(_, parts) => parts.iter().flat_map(Self::variables).collect(),
        }
    }
}

//! Data: the operators of rules and control programs, and the algebras that give them a meaning.

mod decimal;
mod exact;
mod machine;
mod numerals;
mod operators;

use itertools::Itertools;
use smallvec::SmallVec;
use smol_str::format_smolstr;

pub(crate) use self::decimal::Decimal;
pub(crate) use self::exact::{integer, whole};
pub(crate) use self::machine::{of_ordinal, ordinal, wrapped};
pub(crate) use self::operators::{Op, Operator};
use crate::base::Spent;
use crate::kernel::codes::{Sort, Value};

/// The longest number or term. A search that makes a longer one has run out of memory.
const MOST_DIGITS: usize = 10_000;

/// What GROOVE calls an algebra family.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Algebra {
    /// Integers of 32 bits that wrap, and doubles.
    #[default]
    Java,
    /// Integers and decimals of any length.
    Big,
    /// One value for each sort.
    Point,
    /// An operator is not computed, but is part of its result.
    Term,
}

/// An expression over numbered variables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    Constant(Value),
    Variable(u32),
    Apply(Operator, Vec<Self>),
}

impl Algebra {
    /// The value of a constant as it is read, which is that in [`Big`](Self::Big).
    pub fn constant(self, written: Value) -> Value {
        match (self, written) {
            (Self::Java, Value::Symbol(Sort::Int, text)) => {
                let digits = text.bytes().filter(u8::is_ascii_digit);
                let size = digits
                    .fold(0i32, |sum, own| sum.wrapping_mul(10).wrapping_add((own - b'0').into()));
                Value::Int(if text.starts_with('-') { size.wrapping_neg() } else { size })
            }
            (Self::Java, Value::Symbol(_, text)) => Value::real(text.parse().unwrap_or(f64::NAN)),
            (Self::Point, written) => point(written.sort()),
            (_, written) => written,
        }
    }

    /// The arguments must fit the signature.
    pub fn apply(self, operator: Operator, arguments: &[&Value]) -> Result<Value, Spent> {
        let number = |text: &str| match operator.sort {
            Sort::Int => Value::Int(i32::from(text == "1")),
            sort => self.constant(Value::Symbol(sort, text.into())),
        };
        let fold = |op, empty: Option<Value>| {
            let mut all = empty.into_iter().chain(arguments.iter().copied().cloned());
            let next = |sum: Value, own| self.apply(Operator { op, ..operator }, &[&sum, &own]);
            all.next().map(|first| all.try_fold(first, next)).transpose()
        };
        let result = match (self, operator.op) {
            _ if arguments.iter().any(|value| matches!(value, Value::Undefined(_))) => None,
            (_, Op::Identity) => Some(arguments[0].clone()),
            (Self::Point, _) => Some(point(operator.result())),
            (Self::Term, op) => {
                let term = format_smolstr!("{}({})", op.name(), arguments.iter().format(","));
                Some(Value::Symbol(operator.result(), term))
            }
            (_, Op::Sum) => fold(Op::Add, Some(number("0")))?,
            (_, Op::Prod) => fold(Op::Mul, Some(number("1")))?,
            (_, Op::BigMin) => fold(Op::Min, None)?,
            (_, Op::BigMax) => fold(Op::Max, None)?,
            (_, Op::BigAnd) => fold(Op::And, Some(Value::Bool(true)))?,
            (_, Op::BigOr) => fold(Op::Or, Some(Value::Bool(false)))?,
            (_, Op::Wrap(_) | Op::Round(_) | Op::Ordinal) => {
                machine::apply(operator.op, arguments[0])
            }
            (Self::Java, _) => operator.try_apply(arguments),
            (Self::Big, _) => exact::apply(operator, arguments)?,
        };
        match result {
            Some(Value::Symbol(_, text)) if text.len() > MOST_DIGITS => Err(Spent::Steps),
            _ => Ok(result.unwrap_or_else(|| Value::Undefined(operator.result()))),
        }
    }

    /// `None` if a variable has no value.
    pub fn evaluate(
        self,
        operand: &Operand,
        variable: &impl Fn(u32) -> Option<Value>,
    ) -> Result<Option<Value>, Spent> {
        match operand {
            Operand::Constant(value) => Ok(Some(value.clone())),
            Operand::Variable(own) => Ok(variable(*own)),
            Operand::Apply(Operator { op: Op::Choose, .. }, parts) => match self
                .evaluate(&parts[0], variable)?
            {
                Some(Value::Bool(truth)) => self.evaluate(&parts[2 - usize::from(truth)], variable),
                _ => Ok(None),
            },
            Operand::Apply(operator, parts) => {
                let values = parts.iter().map(|part| self.evaluate(part, variable));
                let values = values.collect::<Result<Option<SmallVec<[_; 3]>>, _>>()?;
                let apply =
                    |all: SmallVec<_>| self.apply(*operator, &SmallVec::<[_; 3]>::from_iter(&all));
                values.map(apply).transpose()
            }
        }
    }
}

pub(crate) fn point(sort: Sort) -> Value {
    match sort {
        Sort::Bool => Value::Bool(false),
        Sort::Int => Value::Int(0),
        Sort::Real => Value::real(0.0),
        Sort::Text => Value::Text("".into()),
    }
}

/// A constant number as it is read: an integer, or a decimal if it has a point or an exponent.
pub(crate) fn read_number(text: &str) -> Option<Value> {
    match text.parse() {
        _ if text.len() > MOST_DIGITS => None,
        Ok(whole) => Some(exact::integer(&whole)),
        Err(_) => Some(Decimal::parse(text)?.into()),
    }
}

impl Operand {
    pub fn as_constant(&self) -> Option<&Value> {
        if let Self::Constant(value) = self { Some(value) } else { None }
    }

    pub fn variables(&self) -> Vec<u32> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Variable(own) => vec![*own],
            Self::Apply(_, parts) => parts.iter().flat_map(Self::variables).collect(),
        }
    }
}

//! The operators on data, and how Java computes them: with 32-bit integers that wrap, and doubles.

use std::cmp::Ordering;

use super::numerals::{print_real, read_int, read_real};
use crate::kernel::codes::{Sort, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Identity,
    Abs,
    Neg,
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Min,
    Max,
    Eq,
    Neq,
    Lt,
    Le,
    Gt,
    Ge,
    Ite,
    Not,
    And,
    Or,
    Concat,
    Length,
    Substring,
    Suffix,
    Lookup,
    Is(Sort),
    To(Sort),
    Sum,
    Prod,
    BigMin,
    BigMax,
    BigAnd,
    BigOr,
    /// As `Ite` for any sort, but only the branch that is taken is computed.
    Choose,
    /// To a signed integer of so many bits, as Java does.
    Wrap(u8),
    /// To the nearest real of 32 or 64 bits, if that is finite.
    Round(u8),
    /// An integer that is in the same order as the real.
    Ordinal,
}

#[rustfmt::skip]
const NAMES: [(&str, Op); 37] = [
    ("abs", Op::Abs), ("neg", Op::Neg), ("add", Op::Add), ("sub", Op::Sub), ("mul", Op::Mul),
    ("div", Op::Div), ("mod", Op::Mod), ("min", Op::Min), ("max", Op::Max), ("eq", Op::Eq),
    ("neq", Op::Neq), ("lt", Op::Lt), ("le", Op::Le), ("gt", Op::Gt), ("ge", Op::Ge),
    ("ite", Op::Ite), ("not", Op::Not), ("and", Op::And), ("or", Op::Or), ("concat", Op::Concat),
    ("length", Op::Length), ("substring", Op::Substring), ("suffix", Op::Suffix),
    ("lookup", Op::Lookup), ("isBool", Op::Is(Sort::Bool)), ("isInt", Op::Is(Sort::Int)),
    ("isReal", Op::Is(Sort::Real)), ("toBool", Op::To(Sort::Bool)), ("toInt", Op::To(Sort::Int)),
    ("toReal", Op::To(Sort::Real)), ("toString", Op::To(Sort::Text)), ("sum", Op::Sum),
    ("prod", Op::Prod), ("bigmin", Op::BigMin), ("bigmax", Op::BigMax), ("bigand", Op::BigAnd),
    ("bigor", Op::BigOr),
];

impl Op {
    pub fn named(name: &str) -> Option<Self> {
        NAMES.iter().find(|(own, _)| *own == name).map(|(_, op)| *op)
    }

    pub fn name(self) -> &'static str {
        NAMES.iter().find(|own| own.1 == self).map_or("", |own| own.0)
    }

    /// Whether it takes the values of all matches of a universal level.
    pub fn folds(self) -> bool {
        use Op::*;
        matches!(self, Sum | Prod | BigMin | BigMax | BigAnd | BigOr)
    }
}

/// An operator of one sort, as in `int:add`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Operator {
    pub sort: Sort,
    pub op: Op,
}

/// Reals that differ by less than this part count as equal in comparisons.
const TOLERANCE: f64 = 1e-7;

impl Operator {
    /// The sorts of the arguments and of the result, if its sort has this operator.
    pub fn signature(self) -> Option<(Vec<Sort>, Sort)> {
        use Op::*;
        use Sort::*;
        let own = self.sort;
        Some(match (own, self.op) {
            (_, Identity)
            | (Int | Real, Abs | Neg | Sum | Prod | BigMin | BigMax)
            | (Bool, Not | BigAnd | BigOr) => (vec![own], own),
            (Int | Real, Add | Sub | Mul | Div | Min | Max)
            | (Int, Mod)
            | (Bool, And | Or)
            | (Text, Concat) => (vec![own, own], own),
            (_, Eq | Neq) | (Int | Real | Text, Lt | Le | Gt | Ge) => (vec![own, own], Bool),
            (Int | Real | Text, Ite) => (vec![Bool, own, own], own),
            (Int | Real, To(other @ (Int | Real | Text))) | (Text, To(other)) if other != own => {
                (vec![own], other)
            }
            (Text, Is(_)) => (vec![Text], Bool),
            (Text, Length) => (vec![Text], Int),
            (Text, Substring) => (vec![Text, Int, Int], Text),
            (Text, Suffix) => (vec![Text, Int], Text),
            (Text, Lookup) => (vec![Text, Text], Int),
            _ => return None,
        })
    }

    pub fn result(self) -> Sort {
        self.signature().map_or(self.sort, |(_, sort)| sort)
    }

    /// `None` if it has no result. The arguments must fit the signature.
    pub(super) fn try_apply(self, arguments: &[&Value]) -> Option<Value> {
        use Value::{Bool, Int, Real, Text};
        let compare = |test: fn(Ordering) -> bool| {
            Some(Bool(order(arguments[0], arguments[1]).is_some_and(test)))
        };
        match (self.op, arguments) {
            (Op::Identity, &[value]) => Some(value.clone()),
            (Op::Eq, &[a, b]) => Some(Bool(are_equal(a, b))),
            (Op::Neq, &[a, b]) => Some(Bool(!are_equal(a, b))),
            (Op::Lt, _) => compare(Ordering::is_lt),
            (Op::Le, _) => compare(Ordering::is_le),
            (Op::Gt, _) => compare(Ordering::is_gt),
            (Op::Ge, _) => compare(Ordering::is_ge),
            (Op::Ite, &[Bool(test), yes, no]) => Some(if *test { yes } else { no }.clone()),
            (Op::Not, [Bool(a)]) => Some(Bool(!a)),
            (Op::And, [Bool(a), Bool(b)]) => Some(Bool(a & b)),
            (Op::Or, [Bool(a), Bool(b)]) => Some(Bool(a | b)),
            (op, [Int(a)]) => on_integers(op, *a, 0),
            (op, [Int(a), Int(b)]) => on_integers(op, *a, *b),
            (op, [Real(a)]) => on_reals(op, f64::from_bits(*a), 0.0),
            (op, [Real(a), Real(b)]) => on_reals(op, f64::from_bits(*a), f64::from_bits(*b)),
            (op, [Text(text), rest @ ..]) => on_text(op, text, rest),
            _ => None,
        }
    }
}

/// An infinite real is not equal to itself, as their difference is no number.
fn are_equal(a: &Value, b: &Value) -> bool {
    let (&Value::Real(a), &Value::Real(b)) = (a, b) else { return a == b };
    let (a, b) = (f64::from_bits(a), f64::from_bits(b));
    (a - b).abs() <= (a.abs() + b.abs() + TOLERANCE) * TOLERANCE
}

fn order(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        _ if are_equal(a, b) => Some(Ordering::Equal),
        (Value::Real(a), Value::Real(b)) => f64::from_bits(*a).partial_cmp(&f64::from_bits(*b)),
        (Value::Text(a), Value::Text(b)) => Some(a.encode_utf16().cmp(b.encode_utf16())),
        _ => Some(a.cmp(b)),
    }
}

fn on_integers(op: Op, a: i32, b: i32) -> Option<Value> {
    Some(Value::Int(match op {
        Op::Abs => a.wrapping_abs(),
        Op::Neg => a.wrapping_neg(),
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::Div if b != 0 => a.wrapping_div(b),
        Op::Mod if b != 0 => a.wrapping_rem(b),
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::To(Sort::Real) => return Some(Value::real(a.into())),
        Op::To(Sort::Text) => return Some(Value::Text(a.to_string().into())),
        _ => return None,
    }))
}

fn on_reals(op: Op, a: f64, b: f64) -> Option<Value> {
    Some(Value::real(match op {
        Op::Abs => a.abs(),
        Op::Neg => -a,
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div if (a / b).is_finite() => a / b,
        Op::Min | Op::Max if a.is_nan() || b.is_nan() => f64::NAN,
        Op::Min => std::cmp::min_by(a, b, f64::total_cmp),
        Op::Max => std::cmp::max_by(a, b, f64::total_cmp),
        Op::To(Sort::Int) => return Some(Value::Int(a as i32)),
        Op::To(Sort::Text) => return Some(Value::Text(print_real(a).into())),
        _ => return None,
    }))
}

/// Positions count units of UTF-16.
fn on_text(op: Op, text: &str, rest: &[&Value]) -> Option<Value> {
    use Value::{Bool, Int, Text};
    let length = |text: &str| text.encode_utf16().count() as i32;
    let part = |from: i32, to: i32| {
        let units: Vec<u16> = text.encode_utf16().collect();
        Text(
            String::from_utf16_lossy(units.get(from as usize..to as usize).unwrap_or_default())
                .into(),
        )
    };
    Some(match (op, rest) {
        (Op::Concat | Op::Add, [Text(other)]) => Text([text, other].concat().into()),
        (Op::Length, _) => Int(length(text)),
        (Op::Substring, [Int(from), Int(to)]) => part(*from, *to),
        (Op::Suffix, [Int(from)]) => part(*from, length(text)),
        (Op::Lookup, [Text(other)]) => {
            Int(text.find(&**other).map_or(-1, |at| length(&text[..at])))
        }
        (Op::Is(Sort::Bool), _) => Bool(matches!(text, "true" | "false")),
        (Op::Is(Sort::Int), _) => Bool(read_int(text).is_some()),
        (Op::Is(Sort::Real), _) => Bool(read_real(text).is_some()),
        (Op::To(Sort::Bool), _) => Bool(text == "true"),
        (Op::To(Sort::Int), _) => Int(read_int(text).unwrap_or(0)),
        (Op::To(Sort::Real), _) => Value::real(read_real(text).unwrap_or(0.0)),
        _ => return None,
    })
}

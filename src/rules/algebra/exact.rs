//! The operators on integers and decimals of any length.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};
use smol_str::ToSmolStr;

use super::machine::real;
use super::{Decimal, MOST_DIGITS, Op, Operator};
use crate::base::Spent;
use crate::kernel::codes::{Sort, Value};

/// Decimals that differ by less than this part count as equal in comparisons.
const TOLERANCE: f64 = 1e-30;

pub(crate) fn integer(number: &BigInt) -> Value {
    number.to_i32().map_or_else(|| Value::Symbol(Sort::Int, number.to_smolstr()), Value::Int)
}

pub(crate) fn whole(value: &Value) -> Option<BigInt> {
    match value {
        Value::Int(number) => Some((*number).into()),
        Value::Symbol(Sort::Int, text) => text.parse().ok(),
        _ => None,
    }
}

/// `None` if it has no result. With a double among the arguments, all are taken for doubles.
pub(super) fn apply(operator: Operator, arguments: &[&Value]) -> Result<Option<Value>, Spent> {
    let is_small =
        |value: &&Value| matches!(value, Value::Int(own) if own.unsigned_abs() < 1 << 15);
    let number = |value: &&Value| match value {
        Value::Int(own) => Some(Decimal { digits: (*own).into(), scale: 0 }),
        Value::Symbol(_, text) => Decimal::parse(text),
        _ => None,
    };
    Ok(match (operator.op, arguments) {
        (Op::To(Sort::Int), [Value::Text(text)]) => {
            let whole = text.parse().ok().filter(|_| !text.contains('_'));
            Some(integer(&whole.unwrap_or_default()))
        }
        (Op::To(Sort::Real), [Value::Text(text)]) => {
            Decimal::parse(text).or(Decimal::parse("0.0")).map(Value::from)
        }
        (Op::Substring | Op::Suffix, _)
            if arguments.iter().any(|own| matches!(own, Value::Symbol(..))) =>
        {
            Some(Value::Text("".into()))
        }
        (_, [Value::Text(_) | Value::Bool(_), ..]) => operator.try_apply(arguments),
        _ if arguments.iter().any(|own| matches!(own, Value::Real(_))) => {
            let reals =
                Vec::from_iter(arguments.iter().filter_map(|own| real(own)).map(Value::real));
            operator.try_apply(&Vec::from_iter(&reals))
        }
        (op, _) if op != Op::To(Sort::Real) && arguments.iter().all(is_small) => {
            operator.try_apply(arguments)
        }
        (op, _) => {
            let numbers = Vec::from_iter(arguments.iter().filter_map(number));
            if numbers.iter().any(|own| own.scale.unsigned_abs() as usize > MOST_DIGITS) {
                return Err(Spent::Steps);
            }
            on_numbers(
                op,
                arguments[0].sort() == Sort::Int,
                &numbers[0],
                &numbers[numbers.len() - 1],
            )
        }
    })
}

/// An operator with one argument gets it twice.
fn on_numbers(op: Op, are_whole: bool, a: &Decimal, b: &Decimal) -> Option<Value> {
    let difference = a.add(&b.with(-&b.digits));
    let is_close = || difference.size() < (a.size() + b.size() + TOLERANCE) * TOLERANCE;
    let test = |holds: fn(Ordering) -> bool| {
        let order = if !are_whole && is_close() {
            Ordering::Equal
        } else {
            difference.digits.cmp(&BigInt::ZERO)
        };
        Some(Value::Bool(holds(order)))
    };
    let result = match op {
        Op::Eq => return test(Ordering::is_eq),
        Op::Neq => return test(Ordering::is_ne),
        Op::Lt => return test(Ordering::is_lt),
        Op::Le => return test(Ordering::is_le),
        Op::Gt => return test(Ordering::is_gt),
        Op::Ge => return test(Ordering::is_ge),
        Op::To(Sort::Int) => return Some(integer(&a.whole_part())),
        Op::To(Sort::Real) => return Some(a.clone().into()),
        Op::To(Sort::Text) => return Some(Value::Text(a.to_smolstr())),
        Op::Abs => a.with(a.digits.abs()),
        Op::Neg => a.with(-&a.digits),
        Op::Add => a.add(b),
        Op::Sub => difference,
        Op::Mul => Decimal { digits: &a.digits * &b.digits, scale: a.scale + b.scale },
        Op::Div | Op::Mod if b.digits.is_zero() => return None,
        Op::Div if are_whole => a.with(&a.digits / &b.digits),
        Op::Div => a.divide(b)?,
        Op::Mod => a.with(&a.digits % &b.digits),
        Op::Min => if difference.digits.is_positive() { b } else { a }.clone(),
        Op::Max => if difference.digits.is_negative() { b } else { a }.clone(),
        _ => return None,
    };
    Some(if are_whole { integer(&result.digits) } else { result.into() })
}

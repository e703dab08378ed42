//! Numbers of a fixed size, among those of any length.

use num_bigint::BigInt;
use num_integer::Integer;

use super::{Op, integer, whole};
use crate::kernel::codes::Value;

pub(crate) fn wrapped(number: &BigInt, bits: u8) -> BigInt {
    let half = BigInt::from(1) << (bits - 1);
    (number + &half).mod_floor(&(&half * 2)) - half
}

/// Zero has one, whatever its sign.
pub(crate) fn ordinal(real: f64) -> i64 {
    real.abs().to_bits() as i64 * if real < 0.0 { -1 } else { 1 }
}

pub(crate) fn of_ordinal(ordinal: i64) -> f64 {
    f64::from_bits(ordinal.unsigned_abs()) * if ordinal < 0 { -1.0 } else { 1.0 }
}

/// A number as a double.
pub(super) fn real(value: &Value) -> Option<f64> {
    match value {
        Value::Real(bits) => Some(f64::from_bits(*bits)),
        Value::Int(number) => Some((*number).into()),
        Value::Symbol(_, text) => text.parse().ok(),
        _ => None,
    }
}

pub(super) fn apply(op: Op, value: &Value) -> Option<Value> {
    match (op, value) {
        (Op::Wrap(32..), Value::Int(_)) => Some(value.clone()),
        (Op::Wrap(bits), _) => Some(integer(&wrapped(&whole(value)?, bits))),
        (Op::Round(bits), _) => {
            let rounded =
                real(value).map(|own| if bits == 32 { f64::from(own as f32) } else { own });
            rounded.filter(|own| own.is_finite()).map(|own| Value::real(own + 0.0))
        }
        _ => Some(integer(&ordinal(real(value)?).into())),
    }
}

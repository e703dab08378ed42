//! Java's arithmetic, on known numbers and on ranges.

use super::{Origin, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Number {
    Int,
    Long,
    Float,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    ShiftUnsigned,
    And,
    Or,
    Xor,
    Least,
    Greatest,
    /// -1, 0 or 1, and this if a side is no number.
    Compare(i8),
    // These take one operand.
    Negate,
    Absolute,
    To(Number),
    ToByte,
    ToChar,
    ToShort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    Unequal,
    Less,
    AtLeast,
    Greater,
    AtMost,
}

type Bounds = (i64, i64);

impl Comparison {
    pub fn negated(self) -> Self {
        use Comparison::*;
        [Unequal, Equal, AtLeast, Less, AtMost, Greater][self as usize]
    }

    /// What is left of two ranges where it holds of them.
    pub fn narrow(self, a: Bounds, b: Bounds) -> Option<[Bounds; 2]> {
        let below =
            |a: Bounds, b: Bounds, gap| [(a.0, a.1.min(b.1 - gap)), (b.0.max(a.0 + gap), b.1)];
        let without = |(low, high): Bounds, other: Bounds| {
            let is = |end| i64::from(other == (end, end));
            (low + is(low), high - is(high))
        };
        let swapped = |[a, b]: [Bounds; 2]| [b, a];
        let left = match self {
            Self::Equal => [(a.0.max(b.0), a.1.min(b.1)); 2],
            Self::Unequal => [without(a, b), without(b, a)],
            Self::Less => below(a, b, 1),
            Self::AtMost => below(a, b, 0),
            Self::Greater => swapped(below(b, a, 1)),
            Self::AtLeast => swapped(below(b, a, 0)),
        };
        left.iter().all(|(low, high)| low <= high).then_some(left)
    }
}

impl Number {
    /// The type in which a value of a primitive type is computed with.
    pub fn of(letter: u8) -> Self {
        match letter {
            b'J' => Self::Long,
            b'F' => Self::Float,
            b'D' => Self::Double,
            _ => Self::Int,
        }
    }

    pub fn is_whole(self) -> bool {
        matches!(self, Self::Int | Self::Long)
    }

    /// The bits of a floating-point number of this type, or the whole number that Java casts it to.
    pub fn of_real(self, real: f64) -> i64 {
        match self {
            Self::Int => (real as i32).into(),
            Self::Long => real as i64,
            Self::Float => (real as f32).to_bits().into(),
            Self::Double => real.to_bits() as i64,
        }
    }

    fn real(self, bits: i64) -> f64 {
        if self == Self::Float {
            f32::from_bits(bits as u32).into()
        } else {
            f64::from_bits(bits as u64)
        }
    }
}

impl Operator {
    /// A whole number must not be divided by a known 0.
    pub fn apply(self, number: Number, a: Value, b: Value) -> Value {
        match (a, b) {
            (Value::Int(a), Value::Int(b)) if number.is_whole() => {
                Value::Int(self.on_whole(number, a, b))
            }
            (Value::Int(a), Value::Int(b)) => Value::Int(self.on_reals(number, a, b)),
            _ => {
                let origin = a.origin().into_iter().chain(b.origin()).min();
                let bounds =
                    self.on_ranges(a.bounds(), b.bounds()).filter(|_| number == Number::Int);
                match (bounds.map(|(low, high)| Value::within(low, high)), origin) {
                    (Some(value), None | Some(Origin::INPUT)) => value,
                    _ => Value::Any(origin.unwrap_or(Origin::INPUT)),
                }
            }
        }
    }

    fn on_whole(self, number: Number, a: i64, b: i64) -> i64 {
        let is_int = number == Number::Int;
        let shift = b as u32 & if is_int { 31 } else { 63 };
        let result = match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => a.wrapping_div(b),
            Self::Remainder => a.wrapping_rem(b),
            Self::ShiftLeft => a << shift,
            Self::ShiftRight => a >> shift,
            Self::ShiftUnsigned if is_int => (a as u32 >> shift).into(),
            Self::ShiftUnsigned => (a as u64 >> shift) as i64,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Least => a.min(b),
            Self::Greatest => a.max(b),
            Self::Compare(_) => a.cmp(&b) as i64,
            Self::Negate => a.wrapping_neg(),
            Self::Absolute => a.wrapping_abs(),
            Self::To(Number::Int) => (a as i32).into(),
            Self::To(Number::Long) => return a,
            Self::To(Number::Float) => return (a as f32).to_bits().into(),
            Self::To(Number::Double) => return (a as f64).to_bits() as i64,
            Self::ToByte => (a as i8).into(),
            Self::ToChar => (a as u16).into(),
            Self::ToShort => (a as i16).into(),
        };
        if is_int { (result as i32).into() } else { result }
    }

    /// A `double` has enough digits that to compute with it and round gives the right `float`.
    fn on_reals(self, number: Number, a: i64, b: i64) -> i64 {
        let (a, b) = (number.real(a), number.real(b));
        number.of_real(match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => a % b,
            Self::Negate => -a,
            Self::Compare(otherwise) => {
                return a.partial_cmp(&b).map_or(otherwise.into(), |order| order as i64);
            }
            Self::To(other) => return other.of_real(a),
            _ => unreachable!("no instruction does this to a floating-point number"),
        })
    }

    fn on_ranges(self, a: Bounds, b: Bounds) -> Option<Bounds> {
        Some(match self {
            Self::Add => (a.0 + b.0, a.1 + b.1),
            Self::Subtract => (a.0 - b.1, a.1 - b.0),
            Self::Remainder if b.0 > 0 => (a.0.clamp(1 - b.1, 0), a.1.clamp(0, b.1 - 1)),
            Self::And if b.0 >= 0 => (0, b.1),
            Self::Least => (a.0.min(b.0), a.1.min(b.1)),
            Self::Greatest => (a.0.max(b.0), a.1.max(b.1)),
            Self::Absolute => (0, a.0.abs().max(a.1.abs())),
            _ => return None,
        })
    }
}

//! `Integer` and the other boxes.

use super::{Call, THIS};
use crate::heaps::java::code::{Number, Op, Operand, Operator, Type};
use crate::io::formats::java::body::Body;

impl Call<'_, '_> {
    pub(super) fn boxes(&mut self, letter: u8, name: &str, is_static: bool) -> Option<()> {
        let (own, is_whole) = (Type::Primitive(letter), Number::of(letter).is_whole());
        let is_plain = self.arguments.iter().all(|(ty, _)| !ty.is_reference());
        match (name, &self.arguments[..], self.result) {
            ("valueOf", &[(ty, number)], _) if ty == own => {
                self.give_value(Op::Box(self.class), &[number])
            }
            (_, [], Type::Primitive(to)) if name.ends_with("Value") && !is_static => {
                let number = self.body.value(Op::Content, &[THIS]);
                let result = convert(self.body, number, letter, to);
                self.give(result)
            }
            ("equals", &[(_, other)], _) if is_whole => {
                self.give_value(Op::SameContent, &[THIS, other])
            }
            ("equals", ..) => self.give_some(),
            ("compareTo", &[(_, other)], _) => {
                self.body.emit(Op::Cast(self.class), &[other]);
                let [a, b] = [THIS, other].map(|boxed| self.body.value(Op::Content, &[boxed]));
                if b"IJ".contains(&letter) {
                    self.give_value(Op::Compute(Operator::Compare(0), Number::of(letter)), &[a, b])
                } else {
                    self.give_some()
                }
            }
            ("compare", &[(_, a), (_, b)], _) if b"IJ".contains(&letter) => {
                self.give_value(Op::Compute(Operator::Compare(0), Number::of(letter)), &[a, b])
            }
            ("parseInt" | "parseLong", [_], _) => {
                self.may_throw("java/lang/NumberFormatException");
                self.give_some()
            }
            ("toString" | "hashCode" | "compare" | "max" | "min" | "signum", ..)
                if is_plain && letter != b'C' =>
            {
                self.give_some()
            }
            ("toString" | "hashCode", [], _) => self.give_some(),
            ("isDigit" | "isLetter" | "isWhitespace" | "toUpperCase" | "toLowerCase", ..)
                if is_plain =>
            {
                self.give_some()
            }
            _ => None,
        }
    }
}

/// Casts a number from one primitive type to another.
pub(in crate::io::formats::java) fn convert(
    body: &mut Body,
    mut number: Operand,
    from: u8,
    to: u8,
) -> Operand {
    if Number::of(from) != Number::of(to) {
        number = body
            .value(Op::Compute(Operator::To(Number::of(to)), Number::of(from)), &[number, number]);
    }
    let narrowing = match to {
        b'B' => Operator::ToByte,
        b'S' => Operator::ToShort,
        b'C' => Operator::ToChar,
        _ => return number,
    };
    if from == to {
        number
    } else {
        body.value(Op::Compute(narrowing, Number::Int), &[number, number])
    }
}

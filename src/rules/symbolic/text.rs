//! Values with variables, and what is known of them, as text.

use itertools::Itertools;
use num_bigint::BigInt;
use num_traits::{One, Signed};

use super::{Facts, Kind, Piece, Sort};
use crate::kernel::smt::{Literal, Monomial, Poly, Relation, Variable};

/// Whether `poly >= 0` is best written with `<`.
pub(crate) fn is_strict(poly: &Poly) -> bool {
    poly.offset().is_negative()
}

pub(crate) fn letter(code: &BigInt) -> char {
    u32::try_from(code).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
}

impl Facts {
    pub fn name(&self, variable: Variable) -> &str {
        &self.variables[variable as usize].0
    }

    fn poly_text(&self, poly: &Poly, gap: &str) -> String {
        let factor = |&variable: &Variable| match self.kind(variable) {
            Kind::Value(Sort::List | Sort::String) => format!("length({})", self.name(variable)),
            _ => self.name(variable).to_owned(),
        };
        let term = |(at, (product, number)): (usize, (&Monomial, &BigInt))| {
            let size =
                (product.is_empty() || !number.abs().is_one()).then(|| number.abs().to_string());
            let sign = match (at, number.is_negative()) {
                (0, is_negative) => if is_negative { "-" } else { "" }.to_owned(),
                (_, is_negative) => format!("{gap}{}{gap}", if is_negative { '-' } else { '+' }),
            };
            sign + &size.into_iter().chain(product.iter().map(factor)).join("*")
        };
        let terms = poly
            .terms()
            .sorted_by_key(|(product, number)| (product.is_empty(), number.is_negative()));
        Some(terms.enumerate().map(term).join(""))
            .filter(|text| !text.is_empty())
            .unwrap_or("0".into())
    }

    pub fn operand_text(&self, poly: &Poly) -> String {
        let text = self.poly_text(poly, "");
        if text.contains(['+', '-', '*']) { format!("({text})") } else { text }
    }

    pub fn string_text(&self, letters: &[Piece]) -> String {
        let part = |piece: &Piece| match piece {
            Piece::Int(code) => code
                .as_constant()
                .map_or_else(|| self.poly_text(code, ""), |code| format!("\"{}\"", letter(&code))),
            other => self.piece_text(other),
        };
        if letters.is_empty() {
            "\"\"".into()
        } else {
            letters.iter().map(part).join(".").replace("\".\"", "")
        }
    }

    pub fn piece_text(&self, piece: &Piece) -> String {
        match piece {
            Piece::Many(variable) | Piece::Atom(variable) => self.name(*variable).into(),
            Piece::Int(poly) => self.poly_text(poly, ""),
            Piece::Text(letters) => self.string_text(letters),
        }
    }

    pub fn literal_text(&self, Literal { poly, relation }: &Literal) -> String {
        let (poly, sign) = match relation {
            Relation::Zero => (-poly, "="),
            Relation::NonZero => (-poly, "!="),
            Relation::NonNegative if is_strict(poly) => (poly + &Poly::constant(1), "<"),
            Relation::NonNegative => (poly.clone(), "<="),
        };
        let positive = poly.terms().filter(|(_, number)| number.is_positive());
        let right =
            Poly::from_iter(positive.map(|(product, number)| (product.clone(), number.clone())));
        format!("{} {sign} {}", self.poly_text(&(&right - &poly), " "), self.poly_text(&right, " "))
    }
}

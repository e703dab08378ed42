//! Symbolic labels and conditions as text.

use itertools::Itertools;
use num_bigint::BigInt;
use num_traits::{One, Signed};

use super::Symbolic;
use super::facts::{Facts, Kind, Outside};
use super::term::{Piece, Sym};
use crate::base::Name;
use crate::kernel::smt::{Literal, Monomial, Poly, Relation, Variable};
use crate::rules::derivation::Show;
use crate::rules::gp2::Labelled;
use crate::rules::gp2::syntax::{MARKS, Marking, Sort};
use crate::rules::gp2::value::label_text;
use crate::{HostGraph, Place};

impl Show<Labelled<Sym>> for Symbolic<'_> {
    fn graph(&self, state: &Labelled<Sym>) -> HostGraph {
        state.show(|label| {
            let mark = label.mark.as_constant().map_or("any", |mark| mark_text(&mark));
            (self.pair.facts.list_text(&label.list, mark), label.root == Poly::constant(1))
        })
    }

    fn rule(&self, rule: usize) -> (Name, Place) {
        self.program.name_and_place(rule)
    }
}

impl Symbolic<'_> {
    /// What this case knows beyond its labels, and what follows from two of its bounds.
    pub fn condition(&self) -> Option<String> {
        let facts = &self.pair.facts;
        let equation = |([a, b], holds): &([Vec<Piece>; 2], bool)| {
            let is_text = a.iter().chain(b).any(
                |p| matches!(p, Piece::Many(v) if facts.kind(*v) == Kind::Value(Sort::String)),
            );
            let side = |side: &[Piece]| {
                if is_text { facts.string_text(side) } else { facts.list_text(side, "").into() }
            };
            format!("{} {} {}", side(a), if *holds { "=" } else { "!=" }, side(b))
        };
        let parts = facts.literals.iter().map(|literal| facts.literal_text(literal));
        let text = parts.chain(facts.equations.iter().map(equation)).unique().join(" and ");
        let bounds =
            facts.literals.iter().filter(|literal| literal.relation == Relation::NonNegative);
        let count = |poly: &Poly| poly.variables().unique().count();
        let sum = |(a, b): (&Literal, &Literal)| {
            let slack = Poly::constant(is_strict(&a.poly) && is_strict(&b.poly));
            let sum = &(&a.poly + &b.poly) + &slack;
            (1..count(&a.poly).min(count(&b.poly)))
                .contains(&count(&sum))
                .then(|| Literal::new(sum, Relation::NonNegative))
        };
        let implied =
            bounds.collect_vec().into_iter().array_combinations().find_map(|[a, b]| sum((a, b)));
        let so = implied.map(|literal| format!(", so that {}", facts.literal_text(&literal)));
        (!text.is_empty()).then(|| text + &so.unwrap_or_default())
    }
}

/// Whether `poly >= 0` is best written with `<`.
fn is_strict(poly: &Poly) -> bool {
    poly.offset().is_negative()
}

fn mark_text(mark: &BigInt) -> &'static str {
    usize::try_from(mark).ok().and_then(|mark| MARKS.get(mark)).unwrap_or(&"none")
}

fn letter(code: &BigInt) -> char {
    u32::try_from(code).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
}

impl Facts {
    fn name(&self, variable: Variable) -> &str {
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

    fn string_text(&self, letters: &[Piece]) -> String {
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

    fn piece_text(&self, piece: &Piece) -> String {
        match piece {
            Piece::Many(variable) | Piece::Atom(variable) => self.name(*variable).into(),
            Piece::Int(poly) => self.poly_text(poly, ""),
            Piece::Text(letters) => self.string_text(letters),
        }
    }

    fn list_text(&self, list: &[Piece], mark: &str) -> Name {
        label_text(list.iter().map(|piece| self.piece_text(piece)), mark)
    }

    pub fn outside_text(&self, edges: &Outside) -> String {
        match edges {
            Outside::Degree(node, end) => format!("further_{}({node})", ["outdeg", "indeg"][*end]),
            Outside::Between([a, b], None) => format!("further_edges({a}, {b})"),
            Outside::Between([a, b], Some((list, mark))) => {
                let mark =
                    if let Marking::Fixed(mark) = mark { MARKS[usize::from(*mark)] } else { "any" };
                format!("further_edges({a}, {b}, {})", self.list_text(list, mark))
            }
        }
    }

    fn literal_text(&self, Literal { poly, relation }: &Literal) -> String {
        if let (Ok(variable), Relation::NonZero) = (poly.variables().exactly_one(), relation) {
            let (name, value) = (self.name(variable), -poly.offset());
            match self.kind(variable) {
                Kind::Root => {
                    return format!("{name} is {} root", if value.is_one() { "no" } else { "a" });
                }
                Kind::Mark { .. } => return format!("{name} is not {}", mark_text(&value)),
                Kind::Value(Sort::Char) => return format!("{name} != \"{}\"", letter(&value)),
                _ => {}
            }
        }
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

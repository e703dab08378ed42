//! Symbolic labels and conditions as text.

use itertools::Itertools;
use num_bigint::BigInt;
use num_traits::One;

use super::Symbolic;
use super::label::Sym;
use crate::base::Name;
use crate::kernel::smt::{Literal, Poly, Relation};
use crate::rules::derivation::Show;
use crate::rules::gp2::Labelled;
use crate::rules::gp2::syntax::{MARKS, Sort};
use crate::rules::gp2::value::label_text;
use crate::rules::symbolic::{Facts, Kind, Outside, Piece, is_strict, letter};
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
        let parts = facts.literals.iter().map(|literal| facts.fact_text(literal));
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

fn mark_text(mark: &BigInt) -> &'static str {
    usize::try_from(mark).ok().and_then(|mark| MARKS.get(mark)).unwrap_or(&"none")
}

impl Facts {
    fn list_text(&self, list: &[Piece], mark: &str) -> Name {
        label_text(list.iter().map(|piece| self.piece_text(piece)), mark)
    }

    /// With a mark, or any.
    pub(super) fn edge_text(&self, list: &[Piece], mark: Option<u8>) -> Name {
        self.list_text(list, mark.map_or("any", |mark| MARKS[usize::from(mark)]))
    }

    pub(super) fn outside_text(&self, edges: &Outside) -> String {
        match edges {
            Outside::Degree(node, end) => format!("further_{}({node})", ["outdeg", "indeg"][*end]),
            Outside::Between([a, b], None) => format!("further_edges({a}, {b})"),
            Outside::Between([a, b], Some((list, mark))) => {
                format!("further_edges({a}, {b}, {})", self.edge_text(list, *mark))
            }
        }
    }

    fn fact_text(&self, literal @ Literal { poly, relation }: &Literal) -> String {
        if let (Ok(variable), Relation::NonZero) = (poly.variables().exactly_one(), relation) {
            let (name, value) = (self.name(variable), -poly.offset());
            match self.kind(variable) {
                Kind::Flag => {
                    return format!("{name} is {} root", if value.is_one() { "no" } else { "a" });
                }
                Kind::Mark(_) => return format!("{name} is not {}", mark_text(&value)),
                Kind::Value(Sort::Char) => return format!("{name} != \"{}\"", letter(&value)),
                _ => {}
            }
        }
        self.literal_text(literal)
    }
}

//! Graphs with variables, and what a case knows of those, as text.

use itertools::Itertools;

use super::records::{Layout, Record, State, constant, number};
use super::terms::{call_text, value};
use crate::HostGraph;
use crate::base::{Name, letter_names};
use crate::kernel::codes::Sort;
use crate::kernel::graph::{Color, Node};
use crate::kernel::smt::{Literal, Poly, Relation, Variable};
use crate::rules::algebra::of_ordinal;
use crate::rules::plain::Domain;
use crate::rules::symbolic::{Facts, Kind, Piece, Pieces};

impl Layout<'_> {
    /// An attribute that may still have any value is left out.
    pub fn show(&self, state: &State, facts: &Facts) -> HostGraph {
        let mut graph = self.system.alphabet.show(&state.host, &[]);
        let mut attributes = Vec::new();
        for node in &mut graph.nodes {
            let (color, Some(record)) =
                (state.host.color(node.id), state.records.get(node.id as usize))
            else {
                continue;
            };
            node.label = self.system.alphabet.types
                [self.exact_type(color, record).unwrap_or(color) as usize]
                .clone();
            for (name, at) in
                self.own_fields(color, record).filter(|own| record[own.1] != constant(0))
            {
                let (own, text) = (&record[at + 1], facts.piece_text(&record[at + 1]));
                match value(own, self.domains[name as usize].sort()) {
                    Some(known) => {
                        attributes.push((node.id, self.system.attribute_text(name, &known)))
                    }
                    None if text == self.variable_name(&node.name, name) => {}
                    None => attributes.push((
                        node.id,
                        format!("{} = {text}", self.system.alphabet.attributes[name as usize]),
                    )),
                }
            }
        }
        graph.with_attributes(attributes)
    }

    /// What a case knows of the variables in `state` beyond their values.
    pub fn knowledge(&self, state: &State, facts: &Facts) -> Vec<String> {
        let records = || (0..).zip(&state.records).map(|(node, own)| (state.host.color(node), own));
        let types = records().flat_map(|(_, own)| number(&own[0]).variables()).collect_vec();
        let sort = |variable| {
            let own = Piece::Int(Poly::variable(variable));
            let mut fields = records().flat_map(|(color, record)| {
                self.fields(color).map(move |(name, at)| (name, &record[at + 1]))
            });
            fields.find(|field| *field.1 == own).map(|(name, _)| self.domains[name as usize])
        };
        let literals = facts
            .literals
            .iter()
            .filter(|own| own.poly.variables().all(|own| !types.contains(&own)));
        let equation = |([a, b], holds): &([Pieces; 2], bool)| {
            format!(
                "{} {} {}",
                facts.string_text(a),
                if *holds { "=" } else { "!=" },
                facts.string_text(b)
            )
        };
        let kinds = (0..)
            .zip(letter_names())
            .zip(records())
            .filter_map(|((node, name), own)| self.type_text((node, &name), own, facts));
        // An outcome that is known has lost its variable.
        let outcomes = facts.opaque.iter().filter_map(|(operator, [parts, outcome])| {
            let known = value(&outcome[1], operator.result())?;
            Some(format!("{} = {known}", call_text(*operator, parts, facts)))
        });
        kinds
            .chain(outcomes)
            .chain(literals.filter_map(|own| fact_text(own, facts, sort)))
            .chain(facts.equations.iter().map(equation))
            .unique()
            .collect()
    }

    /// The types that a node may still have, if those are several, but not all of its colour.
    fn type_text(
        &self,
        (_, name): (Node, &Name),
        (color, record): (Color, &Record),
        facts: &Facts,
    ) -> Option<String> {
        let (hierarchy, variable) =
            (self.system.schema.hierarchy.as_ref()?, number(&record[0]).variables().next()?);
        let all = (0..)
            .zip(&hierarchy.concrete)
            .filter(|own| hierarchy.kin.0[color as usize][*own.1 as usize])
            .collect_vec();
        let own =
            facts.literals.iter().filter(|own| own.poly.variables().all(|own| own == variable));
        let allows = |position: i64| {
            own.clone().all(|own| own.holds(&vec![position.into(); variable as usize + 1]))
        };
        let left = all
            .iter()
            .filter(|own| allows(own.0))
            .map(|own| &self.system.alphabet.types[*own.1 as usize])
            .collect_vec();
        (left.len() < all.len()).then(|| format!("{name} is a {}", left.iter().join(" or a ")))
    }
}

/// Nothing for what holds of any number of its size.
fn fact_text(
    literal: &Literal,
    facts: &Facts,
    domain: impl Fn(Variable) -> Option<Domain>,
) -> Option<String> {
    let Ok(variable) = literal.poly.variables().exactly_one() else {
        return Some(facts.literal_text(literal));
    };
    let (name, offset) = (facts.name(variable), literal.poly.offset());
    let is_rising =
        literal.poly.terms().any(|(product, factor)| !product.is_empty() && *factor > 0.into());
    let edge = i64::try_from(if is_rising { -offset } else { offset }).ok();
    Some(match (facts.kind(variable), domain(variable), literal.relation, edge) {
        (kind, _, Relation::NonNegative, Some(_))
            if kind.range()[usize::from(!is_rising)] == edge =>
        {
            return None;
        }
        (Kind::Flag, _, Relation::NonZero, Some(edge)) => {
            format!("{name}{} set", if edge == 1 { " not" } else { "" })
        }
        (_, Some(Domain::Bool), Relation::NonZero, Some(edge)) => format!("{name} = {}", edge == 0),
        (_, Some(own), relation, Some(edge)) if own.sort() == Sort::Real => {
            // A strict comparison has become one with the next real.
            let (is_strict, step) = (
                relation == Relation::NonNegative && edge % 2 != 0,
                if is_rising { -1 } else { 1 },
            );
            let sign = match (relation, is_strict) {
                (Relation::NonNegative, true) => {
                    if is_rising {
                        ">"
                    } else {
                        "<"
                    }
                }
                (Relation::NonNegative, false) => {
                    if is_rising {
                        ">="
                    } else {
                        "<="
                    }
                }
                _ => "!=",
            };
            format!(
                "{name} {sign} {:?}",
                of_ordinal(edge.saturating_add(step * i64::from(is_strict)))
            )
        }
        _ => facts.literal_text(literal),
    })
}

//! Graphs that are instances of a case, and so may have two results.

use std::hash::Hash;

use itertools::Itertools;
use num_bigint::BigInt;

use super::records::{Layout, State, constant, number};
use super::terms::value;
use crate::base::Budget;
use crate::kernel::codes::Value;
use crate::kernel::graph::{Color, Host, Kin, NONE, Node, mix};
use crate::kernel::smt::{Literal, Oracle, Poly, Variable};
use crate::rules::algebra::{of_ordinal, point};
use crate::rules::plain::{Attribute, Bound, Counted, Domain};
use crate::rules::symbolic::{Facts, Kind, Outside, Piece, Sort};

/// A model with a longer string, or that needs more items, is of no use.
const MOST_PARTS: usize = 128;
/// The ways to give values to the variables of which a case says nothing.
const FILLINGS: u64 = 4;
/// Numbers up to these sizes are tried first.
const SMALL: [[i64; 2]; 2] = [[0, 9], [-1_000, 1_000]];

/// A graph with concrete types and values. Its nodes may be pinned.
#[derive(Clone, Default)]
pub(in crate::rules::plain) struct Instance {
    pub host: Host,
    pub attributes: Vec<(Attribute, Value)>,
}

impl Instance {
    /// Equal for instances that differ only in their pins.
    pub fn key(&self) -> impl Hash + Eq + use<> {
        let edges =
            self.host.edges().map(|(edge, label)| (label, self.host.nodes_of(edge).collect_vec()));
        let colors = self.host.nodes().map(|node| self.host.color(node));
        (colors.collect_vec(), edges.collect_vec(), self.attributes.clone())
    }
}

impl Layout<'_> {
    /// The plainest first. They have yet to be [completed](Self::completed).
    pub fn instances(
        &self,
        state: &State,
        facts: &Facts,
        oracle: &Oracle,
        budget: &mut Budget,
    ) -> Vec<Instance> {
        let (constrained, model) = (facts.constrained(), small_model(facts, oracle, budget));
        let filled = |seed: u64| {
            let mut model = model.clone();
            for (variable, own) in
                (0..).zip(&mut model).filter(|own| seed > 0 && !constrained.contains(&own.0))
            {
                let (kind, chance) =
                    (facts.kind(variable), (mix(seed, variable.into()) >> 8) as i64);
                *own = match (kind, kind.range()) {
                    (Kind::Flag | Kind::Value(Sort::String), _) => 1,
                    (_, [Some(least), Some(most)]) if most.saturating_sub(least) < 1 << 12 => {
                        least + chance % (most - least + 1)
                    }
                    (_, [Some(0), _]) => i64::from(b'a') + chance % 26,
                    _ => 1 + chance % 9,
                }
                .into();
            }
            self.instance(state, facts, &model, seed)
        };
        (0..if self.has_records { FILLINGS } else { 1 }).filter_map(filled).collect()
    }

    fn instance(
        &self,
        state: &State,
        facts: &Facts,
        model: &[BigInt],
        seed: u64,
    ) -> Option<Instance> {
        let mut instance = Instance::default();
        for node in 0..state.host.bounds().nodes {
            let mut color = state.host.color(node);
            if let Some(record) = state.records.get(node as usize) {
                let record = record
                    .iter()
                    .map(|own| ground(own, model, seed))
                    .collect::<Option<Vec<_>>>()?
                    .into();
                color = self.exact_type(color, &record)?;
                for (name, at) in
                    self.own_fields(color, &record).filter(|own| record[own.1] == constant(1))
                {
                    instance.attributes.push((
                        Attribute { node, name },
                        self.concrete(name, &record[at + 1], seed)?,
                    ));
                }
            }
            instance.host.add_node(color, state.host.is_pinned(node));
        }
        state
            .host
            .edges()
            .for_each(|(edge, label)| instance.host.add_edge(label, state.host.nodes_of(edge)));
        for (outside, total) in &facts.outside {
            let &Outside::Degree(subject, bound) = outside else { continue };
            let bound = &self.system.schema.bounds[bound];
            let count = self.system.schema.count(bound, &instance.host, subject);
            let total =
                usize::try_from(&model[*total as usize]).ok().filter(|&own| own <= MOST_PARTS)?;
            (count?..total)
                .try_for_each(|_| self.add_counted(&mut instance, bound, subject, false))?;
        }
        instance.host.forget();
        Some(instance)
    }

    fn concrete(&self, name: u32, own: &Piece, seed: u64) -> Option<Value> {
        let domain = self.domains[name as usize];
        let (Domain::Real(bits), Piece::Int(ordinal)) = (domain, own) else {
            return value(own, domain.sort());
        };
        let ordinal = i64::try_from(ordinal.as_constant()?).ok()?;
        // A small ordinal is that of next to nothing, and one just past a constant of 32 bits must not be rounded back to it.
        let exact = if ordinal.unsigned_abs() < 1 << 16 {
            ordinal as f64 / [1.0, 1024.0][seed as usize % 2]
        } else {
            of_ordinal(ordinal)
        };
        let near = exact as f32;
        let other = if f64::from(near) < exact { near.next_up() } else { near.next_down() };
        domain.admit(&Value::real(if bits == 32 && f64::from(near) != exact {
            other.into()
        } else {
            exact
        }))
    }

    /// With the values that each node must have, and the items that the lower bounds ask for. Nothing if the types or
    /// the constraints rule that out.
    pub fn completed(&self, mut instance: Instance) -> Option<Instance> {
        let (system, most) = (self.system, instance.host.weight() + 4 * MOST_PARTS);
        while let Some((bound, subject, _)) =
            system.schema.breach(&instance.host).filter(|own| own.2 < own.0.least)
        {
            self.add_counted(&mut instance, bound, subject, true)
                .filter(|()| instance.host.weight() < most)?;
        }
        let Instance { host, attributes } = &mut instance;
        for node in host.nodes() {
            for &name in system
                .schema
                .attributes_of(host.color(node))
                .iter()
                .filter(|&&own| !self.may_lack(own))
            {
                let domain = self.domains[name as usize];
                let value = domain.admit(&point(domain.sort())).unwrap_or(Value::Text("a".into()));
                let own = Attribute { node, name };
                attributes
                    .extend(attributes.iter().all(|other| other.0 != own).then_some((own, value)));
            }
        }
        attributes.sort_by_key(|own| own.0);
        host.forget();
        let is_allowed =
            system.flaw(host).is_none() && system.broken_constraint(host, attributes).is_none();
        is_allowed.then_some(instance)
    }

    /// Adds one of what a bound counts. An edge leads to a new node or, if it `may_share`, to an added one that has room.
    fn add_counted(
        &self,
        Instance { host, .. }: &mut Instance,
        bound: &Bound,
        subject: Node,
        may_share: bool,
    ) -> Option<()> {
        let schema = &self.system.schema;
        let concrete = |of: Color| {
            (0..self.system.alphabet.types.len() as Color)
                .find(|&own| Kin::fits(schema.kin(), of, own) && schema.is_concrete(own))
        };
        let Some(Counted { label, end, other }) = bound.edges else {
            host.add_node(concrete(bound.of)?, true);
            return Some(());
        };
        let link = |host: &Host, node: Node| {
            let mut host = host.clone();
            let mut ends =
                vec![if node == NONE { host.add_node(concrete(other)?, true) } else { node }; 2];
            ends[end] = subject;
            ends.extend(schema.carriers.get(&label).map(|&color| host.add_node(color, false)));
            host.add_edge(label, ends);
            schema.exceeded(&host).is_none().then_some(host)
        };
        let old = host.nodes().filter(|&node| {
            may_share && host.is_pinned(node) && Kin::fits(schema.kin(), other, host.color(node))
        });
        let linked = old.chain([NONE]).find_map(|node| link(host, node))?;
        *host = linked;
        Some(())
    }
}

/// One with small numbers, if there is one.
fn small_model(facts: &Facts, oracle: &Oracle, budget: &mut Budget) -> Vec<BigInt> {
    let is_number = |&own: &Variable| {
        matches!(facts.kind(own), Kind::Value(Sort::Int) | Kind::Within([..0, _]))
    };
    let numbers = facts.constrained().into_iter().unique().filter(is_number).collect_vec();
    let within = |ends: [i64; 2]| {
        let (mut narrow, [least, most]) = (facts.clone(), ends.map(Poly::constant));
        for own in numbers.iter().copied().map(Poly::variable) {
            narrow.literals.extend([Literal::at_most(&least, &own), Literal::at_most(&own, &most)]);
        }
        (narrow.settle(oracle, budget) == Ok(true) && narrow.has_model).then_some(narrow.model)
    };
    SMALL
        .into_iter()
        .filter(|_| !numbers.is_empty())
        .find_map(within)
        .unwrap_or_else(|| facts.model.clone())
}

/// With no variable. The letters of a string that is left open depend on `seed`.
fn ground(piece: &Piece, model: &[BigInt], seed: u64) -> Option<Piece> {
    let Piece::Text(parts) = piece else { return Some(constant(number(piece).evaluate(model))) };
    let mut letters = Vec::new();
    for part in parts {
        match *part {
            Piece::Many(own) => {
                let count = usize::try_from(&model[own as usize])
                    .ok()
                    .filter(|&count| count <= MOST_PARTS)?;
                let letter = if seed == 0 { 0 } else { (mix(seed, own.into()) >> 8) % 26 };
                letters.extend(std::iter::repeat_n(constant(u64::from(b'a') + letter), count));
            }
            _ => letters.push(
                Some(ground(part, model, seed)?)
                    .filter(|own| *own != constant(0))
                    .unwrap_or(constant(b'a')),
            ),
        }
    }
    Some(Piece::Text(letters))
}

//! What is known of the type and the attributes of each node.

use std::rc::Rc;

use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use crate::System;
use crate::base::{Name, letter_names};
use crate::kernel::graph::{Color, Host, Kin, Node};
use crate::kernel::smt::{Literal, Poly};
use crate::rules::plain::{Domain, Rule};
use crate::rules::symbolic::{All, Facts, Kind, Piece, Pieces, Prover, Reply, Sort};

/// The position of a node's type among the concrete ones. Then, for each attribute that a node of its family may have,
/// 1 or 0 for whether it is set, and its value. An integer of fixed size may be off by a multiple of their number.
pub(in crate::rules::plain) type Record = Rc<Pieces>;

#[derive(Clone, Default)]
pub(in crate::rules::plain) struct State {
    /// A node has its colour as its type, or a subtype of that.
    pub host: Host,
    /// One for each node, unless the system has no use for them.
    pub records: Vec<Record>,
}

pub(in crate::rules::plain) fn resolve(record: &mut Record, facts: &Facts) {
    if facts.has_learnt_of(record) {
        facts.resolve(Rc::make_mut(record));
    }
}

impl State {
    /// With all that has been learnt of its variables put in.
    pub fn resolved(&self, facts: &Facts) -> Self {
        let mut state = self.clone();
        state.records.iter_mut().for_each(|record| resolve(record, facts));
        state
    }
}

/// The form of the records of one system.
pub(in crate::rules::plain) struct Layout<'a> {
    /// It is [loosened](System::loosened).
    pub system: &'a System,
    /// For each type, the sorted attributes of its family: of all types that it can be matched with, and so on.
    fields: Vec<Vec<u32>>,
    pub(super) domains: Vec<Domain>,
    /// For each type, the runs of positions that its concrete subtypes have.
    clans: Vec<Vec<[i64; 2]>>,
    pub has_records: bool,
}

pub(super) fn number(piece: &Piece) -> &Poly {
    match piece {
        Piece::Int(number) => number,
        _ => unreachable!("the reader has checked its type"),
    }
}

pub(super) fn constant(number: impl Into<num_bigint::BigInt>) -> Piece {
    Piece::Int(Poly::constant(number))
}

pub(super) fn int_range(bits: u8) -> [i64; 2] {
    [i64::MIN >> (64 - bits), i64::MAX >> (64 - bits)]
}

impl<'a> Layout<'a> {
    pub fn new(system: &'a System) -> Self {
        let (schema, colors) = (&system.schema, 0..system.alphabet.types.len() as Color);
        let concrete = schema.hierarchy.as_ref().map_or(&[][..], |own| &own.concrete);
        let mut families = UnionFind::new(colors.len());
        let clan = |color: Color| {
            let members = concrete.iter().positions(|&own| Kin::fits(schema.kin(), color, own));
            let runs = members.map(|at| {
                families.union(color, concrete[at]);
                [at as i64; 2]
            });
            runs.coalesce(|a, b| if a[1] + 1 == b[0] { Ok([a[0], b[1]]) } else { Err((a, b)) })
                .collect()
        };
        let (clans, domains) =
            (colors.clone().map(clan).collect(), system.domains().expect("it has pairs"));
        let by_family = colors.clone().into_group_map_by(|&color| families.find(color));
        let fields = colors.map(|color| match schema.declared {
            Some(_) => {
                let all = by_family[&families.find(color)]
                    .iter()
                    .flat_map(|&own| schema.attributes_of(own));
                all.copied().sorted().dedup().collect_vec()
            }
            None => (0..domains.len() as u32).collect(),
        });
        let has_records = schema.hierarchy.is_some()
            || !domains.is_empty()
            || system.rules.iter().any(Rule::has_attributes);
        Self { system, fields: fields.collect(), domains, clans, has_records }
    }

    /// Which colours may stand for one type.
    pub fn kin(&self) -> Option<&'a Kin> {
        self.system.rules.first()?.kin.as_deref()
    }

    /// The attributes in the records of this type, each with the place where it says whether that is set.
    pub fn fields(&self, color: Color) -> impl Iterator<Item = (u32, usize)> {
        self.fields[color as usize].iter().copied().zip((1..).step_by(2))
    }

    pub fn place(&self, color: Color, name: u32) -> usize {
        1 + 2 * self.fields[color as usize]
            .binary_search(&name)
            .expect("its type has that attribute")
    }

    pub(super) fn may_lack(&self, name: u32) -> bool {
        self.system.schema.declared.as_ref().is_none_or(|own| own.may_lack.contains(&name))
    }

    /// The type of a node, if it is known.
    pub(super) fn exact_type(&self, color: Color, record: &Record) -> Option<Color> {
        let Some(hierarchy) = &self.system.schema.hierarchy else { return Some(color) };
        hierarchy.concrete.get(usize::try_from(number(&record[0]).as_constant()?).ok()?).copied()
    }

    /// Those of its [`fields`](Self::fields) that a node may have, for all that is known of its type.
    pub(super) fn own_fields(
        &self,
        color: Color,
        record: &Record,
    ) -> impl Iterator<Item = (u32, usize)> {
        let schema = &self.system.schema;
        let exact = self.exact_type(color, record).filter(|_| schema.declared.is_some());
        self.fields(color).filter(move |(name, _)| {
            exact.is_none_or(|own| schema.attributes_of(own).contains(name))
        })
    }

    /// That of a new node of just this type.
    pub(super) fn blank(&self, color: Color) -> Record {
        let concrete = self.system.schema.hierarchy.iter().flat_map(|own| &own.concrete);
        let unset = self.fields(color).flat_map(|(name, _)| match self.domains[name as usize] {
            Domain::Letter | Domain::Text => [constant(0), Piece::Text(Vec::new())],
            _ => [constant(0), constant(0)],
        });
        Rc::new(
            [constant(concrete.take_while(|&&own| own != color).count())]
                .into_iter()
                .chain(unset)
                .collect(),
        )
    }

    /// Any value that this attribute can have.
    pub fn any_value(&self, facts: &mut Facts, attribute: u32, name: &str) -> Piece {
        let mut within = |ends| Piece::Int(Poly::variable(facts.fresh(name, Kind::Within(ends))));
        match self.domains[attribute as usize] {
            Domain::Bool => within([0, 1]),
            Domain::Int(Some(bits)) => within(int_range(bits)),
            Domain::Letter => Piece::Text(vec![within([0, u16::MAX.into()])]),
            Domain::Text => Piece::Text(facts.fresh_value(name, Sort::String)),
            Domain::Int(None) | Domain::Real(_) => facts.fresh_value(name, Sort::Int).remove(0),
        }
    }

    /// Gives each node that has no record yet one with new variables.
    pub fn fill(&self, State { host, records }: &mut State, facts: &mut Facts) {
        let nodes = (0..host.bounds().nodes).zip(letter_names()).skip(records.len());
        for (node, own) in nodes.take(if self.has_records { usize::MAX } else { 0 }) {
            let (color, variable) = (host.color(node), |number| Piece::Int(Poly::variable(number)));
            let mut record = vec![match &self.clans[color as usize][..] {
                [] => constant(-1),
                [[first, last]] if first == last => constant(*first),
                all @ [[first, _], ..] => variable(facts.fresh(
                    &format!("the type of {own}"),
                    Kind::Within([*first, all[all.len() - 1][1]]),
                )),
            }];
            for (attribute, _) in self.fields(color) {
                let name = self.variable_name(&own, attribute);
                record.push(match self.may_lack(attribute) {
                    true => variable(facts.fresh(&format!("{name} is"), Kind::Flag)),
                    false => constant(1),
                });
                record.push(self.any_value(facts, attribute, &name));
            }
            records.push(Rc::new(record));
        }
    }

    pub(super) fn variable_name(&self, node: &Name, attribute: u32) -> String {
        format!("{node}.{}", self.system.alphabet.attributes[attribute as usize])
    }

    /// Whether the node with this record is of a type. The system must have a hierarchy.
    pub(super) fn has_type(&self, prover: &mut Prover, record: &Record, color: Color) -> Reply {
        let own = number(&record[0]);
        for [first, last] in self.clans[color as usize].iter().map(|run| run.map(Poly::constant)) {
            let is_in = match first == last {
                true => prover.same(own, &first)?,
                false => {
                    prover.decide(Literal::at_most(&first, own))?
                        && prover.decide(Literal::at_most(own, &last))?
                }
            };
            if is_in {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn is_a(&self, prover: &mut Prover, state: &State, node: Node, color: Color) -> Reply {
        let (own, Some(hierarchy)) = (state.host.color(node), &self.system.schema.hierarchy) else {
            return Ok(state.host.color(node) == color);
        };
        let kin = |wanted, found| Kin::fits(Some(&hierarchy.kin), wanted, found);
        Ok(kin(color, own)
            || hierarchy.concrete.iter().any(|&both| kin(color, both) && kin(own, both))
                && self.has_type(prover, &state.records[node as usize], color)?)
    }

    /// Whether two nodes of the family of `color` have one type and the same attributes.
    pub fn are_same(&self, prover: &mut Prover, color: Color, [a, b]: [&Record; 2]) -> Reply {
        let is_of_one_type = match self.system.schema.hierarchy {
            Some(_) => prover.same(number(&a[0]), number(&b[0])),
            None => Ok(true),
        };
        let fields =
            self.own_fields(color, a).filter(|own| self.own_fields(color, b).contains(own));
        All::of(
            [is_of_one_type]
                .into_iter()
                .chain(fields.map(|(name, _)| self.agree(prover, color, name, [a, b]))),
        )
    }

    /// Whether two records have the same in one attribute.
    pub fn agree(
        &self,
        prover: &mut Prover,
        color: Color,
        name: u32,
        records: [&Record; 2],
    ) -> Reply {
        let at = self.place(color, name);
        let [a, b] = records.map(|own| &own[at..at + 2]);
        if a == b {
            return Ok(true);
        }
        let mut all = All::default();
        if !all.and(prover.same(number(&a[0]), number(&b[0])))? {
            return Ok(false);
        }
        if ![&a[0], &b[0]].contains(&&constant(0)) {
            let [a, b] = [&a[1], &b[1]].map(|own| self.exact(prover, name, own));
            if !all.and(a.and_then(|a| prover.equal(&[a], &[b?])))? {
                return Ok(false);
            }
        }
        all.end()
    }
}

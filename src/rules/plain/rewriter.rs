//! Applies the rules of a system to a graph with attributes, and keeps track of its layer.

use itertools::Itertools;

use super::attributes::Fields;
use super::{Attribute, System};
use crate::base::{Budget, Spent};
use crate::kernel::codes::{Edge, Flat, Flattener, Value, Values};
use crate::kernel::graph::{Host, Morphism, NONE, Stop};
use crate::kernel::rewrite::Move;
use crate::kernel::search::Detail;
use crate::rules::algebra::Algebra;

pub(super) struct Rewriter<'a> {
    system: &'a System,
    now: Instant,
    flattener: Flattener,
    /// The attributes after the step at hand.
    after: Vec<Edge>,
}

/// A state, whose values are those of one [`Rewriter`].
#[derive(Clone, Default)]
pub(super) struct Instant {
    pub host: Host,
    pub fields: Vec<Edge>,
    /// The layer of the rules that apply next, or one past the last.
    pub stage: u32,
}

/// One step, while the host is as that leaves it.
pub(super) struct Applied<'a> {
    system: &'a System,
    rule: usize,
    at: &'a Morphism,
    /// The number of nodes before it.
    old: u32,
    pub host: &'a mut Host,
    flattener: &'a mut Flattener,
    fields: &'a [Edge],
}

impl<'a> Rewriter<'a> {
    pub fn new(system: &'a System) -> Self {
        Self { system, now: Instant::default(), flattener: system.flattener(), after: Vec::new() }
    }

    pub fn load(&mut self, state: &[u64]) {
        self.flattener.load(state, &mut self.now.host);
        std::mem::swap(&mut self.now.fields, &mut self.flattener.fields);
        self.now.stage = self.flattener.stage;
    }

    pub fn stage(&self) -> u32 {
        self.now.stage
    }

    pub fn values(&self) -> &Values {
        &self.flattener.values
    }

    pub fn resume(&mut self, state: &Instant) {
        self.now.clone_from(state);
    }

    /// The state that a run from this graph starts in.
    pub fn begin(
        &mut self,
        mut host: Host,
        attributes: Vec<(Attribute, Value)>,
        budget: &mut Budget,
    ) -> Result<Instant, Spent> {
        let mut fields = Vec::new();
        set(&mut fields, attributes, &mut self.flattener.values);
        let stage = self.system.next_stage(0, (&mut host, &fields), &mut self.flattener, budget)?;
        Ok(Instant { host, fields, stage })
    }

    /// Visits each application of a rule, whatever its priority and its layer. True if the visitor stopped early.
    pub fn apply(
        &mut self,
        rule: usize,
        budget: &mut Budget,
        mut visit: impl FnMut(&mut Applied, &mut Budget) -> Result<(), Stop>,
    ) -> Result<bool, Spent> {
        let Self { system, now, flattener, after } = self;
        system.each_step(
            rule,
            (&mut now.host, &now.fields),
            (flattener, after),
            budget,
            |step, budget| {
                let graph = (&mut *step.host, step.fields);
                step.flattener.stage =
                    system.next_stage(now.stage, graph, step.flattener, budget)?;
                visit(step, budget)
            },
        )
    }
}

impl System {
    pub(super) fn by_priority(&self, rules: impl Iterator<Item = usize>) -> Vec<usize> {
        rules.sorted_by_key(|&rule| std::cmp::Reverse(self.rules[rule].priority)).collect()
    }

    /// The first layer from this one on in which a rule applies.
    pub(super) fn next_stage(
        &self,
        first: u32,
        (host, fields): (&mut Host, &[Edge]),
        flattener: &mut Flattener,
        budget: &mut Budget,
    ) -> Result<u32, Spent> {
        let Some(layers) = &self.layers else { return Ok(0) };
        let count = layers.numbers.len() as u32;
        for stage in (first..count).chain((0..first).filter(|_| layers.repeat)) {
            for rule in self.rules.iter().positions(|rule| rule.layer == stage) {
                if self.each_step(
                    rule,
                    (host, fields),
                    (flattener, &mut Vec::new()),
                    budget,
                    |_, _| Err(Stop::Found),
                )? {
                    return Ok(stage);
                }
            }
        }
        Ok(count)
    }

    fn each_step(
        &self,
        rule: usize,
        (host, before): (&mut Host, &[Edge]),
        (flattener, fields): (&mut Flattener, &mut Vec<Edge>),
        budget: &mut Budget,
        mut visit: impl FnMut(&mut Applied, &mut Budget) -> Result<(), Stop>,
    ) -> Result<bool, Spent> {
        let Self { semantics, schema, .. } = self;
        let (own, old) = (&self.rules[rule], host.bounds().nodes);
        let (has_tests, is_bounded) =
            (own.has_tests(), !schema.bounds.is_empty() || !schema.constraints.is_empty());
        semantics.matches(
            own,
            host,
            budget,
            |host: &mut Host, at: &Morphism, budget: &mut Budget| {
                before.clone_into(fields);
                if has_tests {
                    let known =
                        Fields { all: before, values: &flattener.values, algebra: Algebra::Big };
                    let is_injective = semantics.injective || !semantics.is_simple;
                    let Some(updates) = known.updates((own, is_injective), host, at, budget)?
                    else {
                        return Ok(());
                    };
                    set(fields, updates, &mut flattener.values);
                }
                let mark = host.mark();
                self.apply(rule, host, at);
                let known =
                    Fields { all: fields, values: &flattener.values, algebra: Algebra::Big };
                let outcome =
                    match if is_bounded { self.admits(host, known, budget) } else { Ok(true) } {
                        Ok(true) => visit(
                            &mut Applied { system: self, rule, at, old, host, flattener, fields },
                            budget,
                        ),
                        refusal => refusal.map(drop).map_err(Stop::Spent),
                    };
                host.undo(mark);
                outcome
            },
        )
    }

    fn admits(&self, host: &mut Host, fields: Fields, budget: &mut Budget) -> Result<bool, Spent> {
        budget.charge(self.schema.bounds.len() * host.weight())?;
        Ok(self.schema.breach(host).is_none()
            && fields.broken(&self.schema.constraints, host, budget)?.is_none())
    }
}

pub(super) fn set(
    fields: &mut Vec<Edge>,
    updates: impl IntoIterator<Item = (Attribute, Value)>,
    values: &mut Values,
) {
    for (Attribute { node, name }, value) in updates {
        let field = Edge { from: node, label: name, to: values.number(value) };
        match fields.binary_search_by_key(&(node, name), |own| (own.from, own.label)) {
            Ok(at) => fields[at] = field,
            Err(at) => fields.insert(at, field),
        }
    }
}

impl Applied<'_> {
    pub fn target(&mut self) -> (&mut Flat, &mut Values) {
        self.flattener.flatten_with(self.host, self.fields)
    }

    pub fn to_move(&self) -> Move<Instant> {
        let mut state = Instant {
            host: self.host.clone(),
            fields: self.fields.to_vec(),
            stage: self.flattener.stage,
        };
        state.host.forget();
        Move { rule: self.rule, at: self.at.clone(), state }
    }

    /// `numbers` are those in the code of the target.
    pub fn detail(&self, numbers: &[u32]) -> Detail {
        let (nodes, left) = (&self.at.nodes, &self.system.rules[self.rule].left);
        let edge = |(label, ends): (u32, &[u32])| {
            (self.system.label_text(label), ends.iter().map(|&end| nodes[end as usize]).collect())
        };
        let origins = self.flattener.origins(numbers).into_iter();
        Detail {
            anchor: nodes.to_vec(),
            nodes: nodes.to_vec(),
            edges: left.edges().map(edge).collect(),
            origins: origins.map(|node| if node < self.old { node } else { NONE }).collect(),
            ..Detail::default()
        }
    }
}

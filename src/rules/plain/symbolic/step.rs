//! Whether a rule applies at a match, by what is in the graph, and what comes of it.

use std::rc::Rc;

use itertools::Itertools;

use super::records::{Layout, Record, State, constant};
use super::terms::Scope;
use crate::kernel::graph::{Graph, Host, Morphism, Node};
use crate::rules::plain::rule::Condition;
use crate::rules::plain::{Attribute, Clause, Rule};
use crate::rules::symbolic::{All, Facts, Halt, Piece, Prover, Reply};

/// A rule at a match, with a value for each of its inputs.
#[derive(Clone, Copy)]
pub(in crate::rules::plain) struct Call<'a> {
    pub rule: &'a Rule,
    pub at: &'a Morphism,
    pub inputs: &'a [Piece],
}

/// What a left side or a condition asks of types and attributes.
#[derive(Clone, Copy)]
pub(in crate::rules::plain) struct Test<'a> {
    graph: &'a Graph,
    guards: &'a [Clause],
    inputs: (&'a [u32], &'a [Piece]),
}

impl<'a> Test<'a> {
    /// The rule has no inputs.
    pub fn of(condition: &'a Condition) -> Self {
        Self { graph: &condition.whole.graph, guards: &condition.guards, inputs: (&[], &[]) }
    }
}

impl<'a> Call<'a> {
    pub fn new(rule: &'a Rule, at: &'a Morphism) -> Self {
        Self { rule, at, inputs: &[] }
    }

    pub fn left(self) -> Test<'a> {
        Test {
            graph: &self.rule.left,
            guards: &self.rule.data.guards,
            inputs: (&self.rule.data.inputs, self.inputs),
        }
    }

    pub fn test(self, condition: &'a Condition) -> Test<'a> {
        Test { inputs: self.left().inputs, ..Test::of(condition) }
    }
}

impl State {
    /// Those of these nodes.
    pub fn records_of(&self, nodes: &[Node]) -> Vec<&Record> {
        nodes.iter().filter_map(|&node| self.records.get(node as usize)).collect()
    }
}

impl Layout<'_> {
    pub fn inputs(&self, rule: &Rule, facts: &mut Facts) -> Vec<Piece> {
        let names = &self.system.alphabet.attributes;
        rule.data
            .inputs
            .iter()
            .map(|&own| self.any_value(facts, own, &names[own as usize]))
            .collect()
    }

    /// `records` are those of the images of the test's nodes.
    pub fn passes(
        &self,
        prover: &mut Prover,
        Test { graph, guards, inputs }: Test,
        records: &[&Record],
    ) -> Reply {
        let (colors, mut all) = (graph.colors(), All::default());
        for (record, &color) in
            records.iter().zip(colors).filter(|_| self.system.schema.hierarchy.is_some())
        {
            if !all.and(self.has_type(prover, record, color))? {
                return Ok(false);
            }
        }
        let mut scope = Scope { layout: self, prover, colors, records, inputs };
        Ok(all.and(All::of(guards.iter().map(|own| scope.holds(&own.term))))? && all.end()?)
    }

    /// Whether the graph has all that a condition of the rule speaks of.
    pub fn occurs(
        &self,
        prover: &mut Prover,
        state: &mut State,
        call: Call,
        condition: &Condition,
    ) -> Reply {
        let mut maps = Vec::new();
        let is_free = |_: &Host, map: &Morphism, _, image| !map.covers(image);
        call.rule.search_for(condition).run(
            &mut state.host,
            call.at.clone(),
            prover.budget,
            is_free,
            |_, map, budget| {
                maps.push(map.nodes.clone());
                Ok(budget.charge(8 * map.nodes.len())?)
            },
        )?;
        let fails = |nodes: &[Node]| {
            Ok(!self.passes(prover, call.test(condition), &state.records_of(nodes))?)
        };
        Ok(!All::of(maps.iter().map(|own| &own[..]).unique().map(fails))?)
    }

    /// Whether the graph has what a negative condition with a test forbids.
    pub fn is_blocked(&self, prover: &mut Prover, state: &mut State, call: Call) -> Reply {
        let tested = call.rule.forbidden.iter().filter(|own| call.rule.tests(own));
        Ok(!All::of(tested.map(|own| Ok(!self.occurs(prover, state, call, own)?)))?)
    }

    /// The records after a step, if the types, the guards and the negative conditions with a test allow it. The nodes that
    /// it creates get the numbers from `first_new` on.
    pub fn records_after(
        &self,
        prover: &mut Prover,
        state: &mut State,
        call: Call,
        first_new: Node,
    ) -> Result<Option<Vec<Record>>, Halt> {
        let (Call { rule, at, .. }, test @ Test { inputs, .. }) = (call, call.left());
        if !self.has_records {
            return Ok(Some(Vec::new()));
        }
        prover.budget.charge(8 * state.records.len() + 100 * rule.data.updates.len())?;
        let mut all = All::default();
        if !(all.and(self.passes(prover, test, &state.records_of(&at.nodes)))?
            && all.and(self.is_blocked(prover, state, call).map(|is_blocked| !is_blocked))?
            && all.end()?)
        {
            return Ok(None);
        }
        let (colors, mut after) = (rule.whole.graph.colors(), state.records.clone());
        let images = at.nodes.iter().copied().chain(first_new..).take(colors.len()).collect_vec();
        after.resize(
            after.len().max(first_new as usize + colors.len() - at.nodes.len()),
            Record::default(),
        );
        for (&image, &color) in images.iter().zip(colors).skip(at.nodes.len()) {
            after[image as usize] = self.blank(color);
        }
        let mut set = Vec::new();
        let mut scope =
            Scope { layout: self, prover, colors, records: &state.records_of(&at.nodes), inputs };
        for (Attribute { node, name }, clause) in &rule.data.updates {
            let value = match scope.stored(*name, &clause.term) {
                Err(Halt::Undefined) => return Ok(None),
                value => value?,
            };
            let (image, color) = (images[*node as usize] as usize, colors[*node as usize]);
            let (place, earlier) = (
                self.place(color, *name),
                set.contains(&(image, name)).then(|| after[image].clone()),
            );
            Rc::make_mut(&mut after[image]).splice(place..place + 2, [constant(1), value]);
            if let Some(earlier) = earlier
                && !(rule.data.may_repeat
                    && self.agree(scope.prover, color, *name, [&earlier, &after[image]])?)
            {
                return Ok(None);
            }
            set.push((image, name));
        }
        Ok(Some(after))
    }

    /// The graph after a step of the rule with this number, on the same terms.
    pub fn step(
        &self,
        prover: &mut Prover,
        state: &mut State,
        rule: usize,
        at: &Morphism,
    ) -> Result<Option<State>, Halt> {
        let (call, first_new) =
            (Call::new(&self.system.rules[rule], at), state.host.bounds().nodes);
        let records = self.records_after(prover, state, call, first_new)?;
        prover.budget.charge(4 * state.host.weight())?;
        Ok(records
            .map(|records| State { host: self.system.step(&state.host, rule, at).state, records }))
    }

    /// Whether the graph keeps to the upper bounds, so that it can be part of one that the types allow.
    pub fn is_within_bounds(&self, prover: &mut Prover, state: &State) -> Reply {
        for bound in self.system.schema.bounds.iter().filter(|own| own.most.is_some()) {
            prover.budget.charge(state.host.weight())?;
            for subject in bound.subjects(&state.host) {
                // Whatever the types are, it cannot count more than this.
                let is_crowded = bound.count(&state.host, subject, |_, _| Ok::<_, Halt>(true))?;
                if is_crowded.is_some_and(|own| bound.is_exceeded_by(own))
                    && bound
                        .count(&state.host, subject, |node, color| {
                            self.is_a(prover, state, node, color)
                        })?
                        .is_some_and(|own| bound.is_exceeded_by(own))
                {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

//! GROOVE's graph transformation: simple graphs with data, quantified rules, single pushouts, and
//! one transition for each image of a rule's anchor.
//!
//! Nothing here knows of files.

mod algebra;
mod apply;
mod automaton;
pub(crate) mod control;
mod events;
mod host;
mod identity;
mod labels;
mod numerals;
mod plan;
mod proofs;
mod rule;
mod search;
mod stage;
mod step;
mod typing;
mod walker;

pub(crate) use algebra::{Op, Operator};
pub(crate) use labels::{Choice, Kind, Labels};
pub(crate) use rule::{
    Atom, Duty, Fold, Holds, Level, Path, Pattern, Policy, Quantifier, Rule, Slot, Test,
};
pub(crate) use typing::{EdgeType, Multiplicity, Type, Typing};

use crate::kernel::codes::{Edge, Flat, Values};
use crate::{Error, Place};
use control::{Callee, Control};
use stage::Program;

/// All that a grammar consists of.
#[derive(Debug, Default)]
pub(crate) struct Parts {
    pub labels: Labels,
    /// The constants of the rules and the start graph.
    pub values: Values,
    pub rules: Vec<Rule>,
    /// With no marks: a loop is an edge like any other.
    pub start: Flat,
    pub start_names: Vec<String>,
    pub typing: Option<Typing>,
    /// For a state that breaks the type graph's constraints or holds an undefined value.
    pub type_policy: Policy,
    pub checks_dangling: bool,
    pub control: Option<Control>,
    /// Whether a state in which a control program is stuck is in error.
    pub forbids_deadlock: bool,
    /// Whether a state includes the rule that led to it and its parameters, if it has any.
    pub stores_parameters: bool,
    /// Where the grammar says that states are compared by the identities of their nodes.
    pub without_isomorphism: Option<Place>,
    /// Why it is not explored, if it asks for a search that may leave states out.
    pub partial_strategy: Option<Error>,
    /// For drawings: settings that the sketches of the rules do not show, and the disabled rules.
    pub settings: Vec<&'static str>,
    pub disabled: Vec<String>,
}

/// A grammar, ready to run.
#[derive(Debug)]
pub(crate) struct Groove {
    pub parts: Parts,
    /// The start graph, with loops as marks.
    start: Flat,
    programs: Vec<Program>,
    /// The rules that are tested in each state.
    properties: Vec<u32>,
    /// The transformers, by falling priority.
    tiers: Vec<Vec<u32>>,
    /// The label that marks stored parameters, if there are any.
    stored: Option<u32>,
    /// The label that marks the nodes in variables.
    variable: u32,
    /// For each call of a rule that is given more than it needs.
    call_programs: Vec<Option<Program>>,
    /// What labels a transition after the rules: the recipes, and the conditions that a program calls.
    actions: Vec<Callee>,
}

impl Parts {
    fn name_of(&self, callee: Callee) -> &str {
        match (callee, &self.control) {
            (Callee::Procedure(own), Some(control)) => &control.procedures[own as usize].name,
            (Callee::Rule(own) | Callee::Procedure(own), _) => &self.rules[own as usize].name,
        }
    }
}

impl Groove {
    pub fn new(mut parts: Parts) -> Result<Self, Error> {
        let mut start = Flat { edges: Vec::new(), ..parts.start.clone() };
        identity::name_nodes(&mut start, &mut parts)?;
        let stored = parts.stores_parameters.then(|| parts.labels.number(Kind::Hidden, "stored"));
        let stored = stored.transpose()?;
        let variable =
            parts.control.is_some().then(|| parts.labels.number(Kind::Hidden, "variable"));
        let variable = variable.transpose()?.unwrap_or_default();

        let start_loops = parts.start.edges.iter().filter(|edge| edge.from == edge.to);
        let loops =
            start_loops.map(|edge| edge.label).chain(parts.rules.iter().flat_map(Rule::loops));
        parts.labels.mark(loops.collect());
        for &edge in &parts.start.edges {
            match parts.labels.mark_of(edge) {
                0 => start.edges.push(edge),
                mark => start.marks[edge.from as usize] |= mark,
            }
        }
        let programs = parts.rules.iter().map(|rule| Program::new(rule, &rule.inputs(), &parts));
        let programs = programs.collect::<Result<_, _>>()?;
        let (mut call_programs, mut actions) = (Vec::new(), Vec::new());
        for call in parts.control.iter().flat_map(|own| &own.calls) {
            let rule = if let Callee::Rule(own) = call.callee {
                Some(&parts.rules[own as usize])
            } else {
                None
            };
            let inputs = rule.map(|own| {
                (own, Vec::from_iter(call.inputs().map(|input| own.parameters[input.0].0)))
            });
            let more = inputs.filter(|(own, inputs)| *inputs != own.inputs());
            call_programs
                .push(more.map(|(own, inputs)| Program::new(own, &inputs, &parts)).transpose()?);
            actions.extend(
                rule.is_some_and(|own| own.duty != Duty::Transformer).then_some(call.callee),
            );
        }
        let procedures = (0..).zip(parts.control.iter().flat_map(|own| &own.procedures));
        actions
            .extend(procedures.filter(|own| own.1.is_recipe).map(|own| Callee::Procedure(own.0)));
        actions.sort_unstable();
        actions.dedup();

        let rule = |number: &u32| &parts.rules[*number as usize];
        let (mut transformers, properties): (Vec<u32>, Vec<u32>) = (0..parts.rules.len() as u32)
            .filter(|r| rule(r).policy != Policy::Off && rule(r).inputs().is_empty())
            .partition(|r| rule(r).duty == Duty::Transformer);
        transformers.sort_by_key(|r| std::cmp::Reverse(rule(r).priority));
        let tiers = transformers.chunk_by(|a, b| rule(a).priority == rule(b).priority);
        let tiers = tiers.map(<[u32]>::to_vec).collect();
        Ok(Self {
            parts,
            start,
            programs,
            properties,
            tiers,
            stored,
            variable,
            call_programs,
            actions,
        })
    }

    fn program_of(&self, call: u32, rule: u32) -> &Program {
        self.call_programs[call as usize].as_ref().unwrap_or(&self.programs[rule as usize])
    }

    /// The label of the transitions that a call of a rule or a recipe makes.
    fn action_of(&self, call: u32) -> u32 {
        let callee =
            self.parts.control.as_ref().expect("only a program calls").calls[call as usize].callee;
        match (self.actions.binary_search(&callee), callee) {
            (Ok(at), _) => (self.parts.rules.len() + at) as u32,
            (_, Callee::Rule(own) | Callee::Procedure(own)) => own,
        }
    }

    /// The graph with this code, with its marks as loops again, and the values of its fields.
    pub fn graph(&self, code: &[u64]) -> (Flat, Values) {
        let (mut graph, mut values) = Default::default();
        crate::kernel::codes::decode(code, &mut values, &mut graph);
        for (node, marks) in (0..).zip(&mut graph.marks) {
            let loops = self.parts.labels.marked(std::mem::take(marks));
            graph.edges.extend(loops.map(|label| Edge { from: node, label, to: node }));
        }
        let labels = &self.parts.labels;
        graph.fields.retain(|field| labels.get(field.label).0 != Kind::Hidden);
        let (all, mut values) = (values, Values::default());
        graph
            .fields
            .iter_mut()
            .for_each(|field| field.to = values.number(all.get(field.to).clone()));
        graph.edges.sort_by_key(|edge| (edge.from, labels.get(edge.label), edge.to));
        (graph, values)
    }
}

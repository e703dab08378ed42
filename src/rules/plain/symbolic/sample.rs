//! Random graphs on which several rules are likely to apply. They show what no single critical pair does.

use fastrand::Rng;
use itertools::Itertools;

use super::instance::Instance;
use super::records::Layout;
use crate::System;
use crate::kernel::codes::Value;
use crate::kernel::graph::{Color, Graph, Host, Kin, Node};
use crate::rules::algebra::{Operand, integer, whole};
use crate::rules::plain::{Attribute, Rule};

/// A graph is glued from up to so many left sides.
const MOST_SIDES: usize = 4;
const MOST_CONSTANTS: usize = 64;

/// The same graphs on every run.
pub(in crate::rules::plain) struct Sampler<'a> {
    layout: &'a Layout<'a>,
    system: &'a System,
    /// For each attribute, the values that it may get.
    values: Vec<Vec<Value>>,
    random: Rng,
}

fn constants(term: &Operand) -> Vec<Value> {
    match term {
        Operand::Apply(_, parts) => parts.iter().flat_map(constants).collect(),
        term => term.as_constant().cloned().into_iter().collect(),
    }
}

/// A constant, and values on either side of a test against it.
fn near(value: &Value, all: &[Value]) -> Vec<Value> {
    let joined = |first: &str, other: &Value| match other {
        Value::Text(second) => Some(Value::Text(format!("{first}{second}").into())),
        _ => None,
    };
    match (value, whole(value)) {
        (Value::Text(own), _) => all.iter().filter_map(|other| joined(own, other)).collect(),
        (Value::Real(bits), _) => {
            [-0.5, 0.0, 0.5].map(|step| Value::real(f64::from_bits(*bits) + step)).into()
        }
        (_, Some(own)) => [-1, 0, 1].map(|step| integer(&(&own + step))).into(),
        _ => vec![value.clone()],
    }
}

impl<'a> Sampler<'a> {
    /// For the rules of `system`, which has some.
    pub fn new(layout: &'a Layout<'a>, system: &'a System) -> Self {
        let written =
            system.rules.iter().flat_map(Rule::clauses).flat_map(|own| constants(&own.term));
        let plain = [Value::Bool(false), Value::Bool(true), Value::Int(1), Value::Int(4)];
        let plain = plain.into_iter().chain(["", "a", "b"].map(|own| Value::Text(own.into())));
        let all = plain.chain(written).unique().take(MOST_CONSTANTS).collect_vec();
        let all = all.iter().flat_map(|own| near(own, &all)).collect_vec();
        let values = layout.domains.iter();
        let values = values.map(|own| all.iter().filter_map(|value| own.admit(value)).collect());
        Self { layout, system, values: values.collect(), random: Rng::with_seed(0) }
    }

    /// It has yet to be [completed](Layout::completed).
    pub fn sample(&mut self) -> Instance {
        let (mut host, mut attributes, system) = (Host::default(), Vec::new(), self.system);
        for _ in 0..self.random.usize(1..=MOST_SIDES) {
            let rule = &system.rules[self.random.usize(..system.rules.len())];
            let matched = self.glue(&mut host, &rule.left, Vec::new());
            let blocking = self.random.choice(&rule.forbidden).filter(|_| self.random.u8(..4) == 0);
            for condition in rule.required.iter().chain(blocking) {
                self.glue(&mut host, &condition.whole.graph, matched.clone());
            }
        }
        for node in host.nodes() {
            let color = host.color(node);
            for (name, _) in self.layout.fields(color) {
                let is_own = system.schema.declared.is_none()
                    || system.schema.attributes_of(color).contains(&name);
                if is_own && !(self.layout.may_lack(name) && self.random.u8(..8) == 0) {
                    let value = self.random.choice(&self.values[name as usize]);
                    attributes.extend(value.map(|own| (Attribute { node, name }, own.clone())));
                }
            }
        }
        Instance { host, attributes }
    }

    /// Adds a copy of `graph` that may share items with what is there. Its first nodes have these `images`. Returns all.
    fn glue(&mut self, host: &mut Host, graph: &Graph, mut images: Vec<Node>) -> Vec<Node> {
        let (System { schema, alphabet, semantics, .. }, random) = (self.system, &mut self.random);
        let known = images.len();
        for &color in &graph.colors()[known..] {
            let fits = |own: Color| Kin::fits(schema.kin(), color, own);
            let is_free = |node: &Node| !semantics.injective || !images.contains(node);
            let old = host.nodes().filter(|&node| fits(host.color(node))).filter(is_free);
            let old = random.choice(old.collect_vec());
            let types = (0..alphabet.types.len() as Color).filter(|&own| fits(own));
            let new = random.choice(types.filter(|&own| schema.is_concrete(own)).collect_vec());
            let old = old.filter(|_| !schema.is_carrier(color) && random.bool());
            images.push(
                old.unwrap_or_else(|| {
                    host.add_node(new.unwrap_or(color), !schema.is_carrier(color))
                }),
            );
        }
        for (label, nodes) in graph.edges() {
            let ends = nodes.iter().map(|&node| images[node as usize]).collect_vec();
            let is_matched = nodes.iter().all(|&node| (node as usize) < known);
            let is_there = host
                .edges()
                .any(|(edge, own)| own == label && host.nodes_of(edge).eq(ends.iter().copied()));
            if !is_there || !is_matched && !semantics.is_simple && random.bool() {
                host.add_edge(label, ends);
            }
        }
        images
    }
}

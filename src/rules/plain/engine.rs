//! The start graphs, rules and states of a [`System`], as `explore` and the simulator show them.

use super::{Named, Steps};
use crate::System;
use crate::base::Budget;
use crate::kernel::codes::{Coder, Flattener, Values};
use crate::kernel::graph::{Host, Item};
use crate::kernel::search::{Space, Walker};
use crate::rules::engine::Engine;
use crate::rules::sketch::{Role, Shown, Sketch, SketchBox};

impl System {
    pub(super) fn flattener(&self) -> Flattener {
        Flattener::new(self.alphabet.types.len(), self.alphabet.ranks())
    }

    pub(super) fn label_text(&self, label: u32) -> String {
        self.alphabet.labels[label as usize].0.to_string()
    }

    fn type_name(&self, color: u32) -> String {
        let types = &self.alphabet.types;
        if types.len() > 1 || self.is_from_agg {
            types[color as usize].to_string()
        } else {
            String::new()
        }
    }
}

impl Space for System {
    fn walker(&self) -> Box<dyn Walker + '_> {
        Steps::of(self).into_walker()
    }
}

impl Engine for System {
    fn start(&self, number: usize, budget: &mut Budget) -> (Vec<u64>, Vec<String>) {
        let start = &self.starts[number].graph;
        let (mut flattener, mut coder) = (self.flattener(), Coder::default());
        let flat = flattener.flatten(&start.host());
        let code = coder.encode_start(flat, &Values::default(), budget);
        let name = |node| start.names[node as usize].to_string();
        (code, flattener.origins(coder.numbers()).into_iter().map(name).collect())
    }

    fn rules(&self) -> Vec<(&str, bool)> {
        self.rule_names().map(|name| (name, true)).collect()
    }

    fn sketch_rule(&self, rule: usize) -> Sketch {
        let (rule, mut sketch) = (&self.rules[rule], Sketch::default());
        let left = rule.bounds();
        let forbidden = rule.forbidden.iter().map(|forbidden| (&forbidden.whole, Role::Embargo));
        for (Named { graph, names }, extra) in
            [(&rule.whole, Role::Creator)].into_iter().chain(forbidden)
        {
            let role = |item| match () {
                () if !left.contains(item) => Some(extra),
                () if extra == Role::Embargo => None,
                () => Some(if rule.deletes(item) { Role::Eraser } else { Role::Reader }),
            };
            let mut boxes: Vec<usize> = (0..graph.node_count()).collect();
            for (node, &color) in graph.colors().iter().enumerate() {
                let Some(role) = role(Item::Node(node as u32)) else { continue };
                boxes[node] = sketch.boxes.len();
                sketch.boxes.push(SketchBox::new(
                    role,
                    names[node].to_string(),
                    &self.type_name(color),
                ));
            }
            for (edge, (label, nodes)) in (0..).zip(graph.edges()) {
                let ends: Vec<usize> = nodes.iter().map(|&node| boxes[node as usize]).collect();
                role(Item::Edge(edge))
                    .into_iter()
                    .for_each(|role| sketch.add_edge(role, self.label_text(label), &ends));
            }
        }
        sketch
    }

    fn show(&self, state: &[u64]) -> Shown {
        let mut host = Host::default();
        self.flattener().load(state, &mut host);
        Shown {
            types: host.nodes().map(|node| self.type_name(host.color(node))).collect(),
            edges: host
                .edges()
                .map(|(edge, label)| (self.label_text(label), host.nodes_of(edge).collect()))
                .collect(),
        }
    }
}

//! The start graphs, rules and states of a [`System`], as `explore` and the simulator show them.

use itertools::Itertools;

use super::rewriter::{Rewriter, set};
use super::{Clause, Named, Steps};
use crate::System;
use crate::base::Budget;
use crate::kernel::codes::{Coder, Edge, Flattener, Sort};
use crate::kernel::graph::{Host, Item, Kin};
use crate::kernel::search::{Space, Walker};
use crate::rules::algebra::Algebra;
use crate::rules::control::{Control, Controller};
use crate::rules::engine::Engine;
use crate::rules::scene::{Scene, Speller, Usage, Word};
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
        match &self.control {
            Some(control) => Box::new(Controller::new(Rewriter::new(self), control)),
            None => Steps::of(self).into_walker(),
        }
    }
}

impl Engine for System {
    fn start(&self, number: usize, budget: &mut Budget) -> (Vec<u64>, Vec<String>) {
        let start = &self.starts[number].graph;
        let (mut flattener, mut coder) = (self.flattener(), Coder::default());
        let mut fields = Vec::new();
        set(&mut fields, self.starts[number].attributes.iter().cloned(), &mut flattener.values);
        let mut host = start.host();
        flattener.stage =
            self.next_stage(0, (&mut host, &fields), &mut flattener, budget).unwrap_or(0);
        let (flat, values) = flattener.flatten_with(&host, &fields);
        let mut code = coder.encode_start(flat, values, budget);
        self.control.iter().for_each(|control| control.begin(&mut code));
        let name = |node| start.names[node as usize].to_string();
        (code, flattener.origins(coder.numbers()).into_iter().map(name).collect())
    }

    fn rules(&self) -> Vec<(&str, bool)> {
        let actions = self.control.iter().flat_map(|own| &own.actions).map(|own| &*own.1);
        self.rule_names().chain(actions).map(|name| (name, true)).collect()
    }

    fn parameters(&self, rule: usize) -> Vec<Option<Sort>> {
        let action = rule.checked_sub(self.rules.len()).zip(self.control());
        action.and_then(|(at, control)| control.action(at).err()).unwrap_or_default()
    }

    fn can_match(&self, rule: usize) -> bool {
        rule < self.rules.len()
    }

    fn control(&self) -> Option<&Control> {
        self.control.as_deref()
    }

    fn algebra(&self) -> Algebra {
        Algebra::Big
    }

    /// The types are numbered after the labels.
    fn words(&self) -> Vec<Word> {
        let labels = self.alphabet.labels.iter().map(|(name, rank)| (name.to_string(), *rank));
        let (types, first) = ((0..).zip(&self.alphabet.types), self.alphabet.labels.len() as u32);
        let types = types
            .clone()
            .cartesian_product(types)
            .filter(|(a, b)| Kin::fits(self.schema.kin(), a.0, b.0));
        let types =
            types.map(|((_, name), (color, _))| (first + color, (format!("type:{name}"), 1)));
        let edges = (0..).zip(labels).chain(types).map(|(number, (name, rank))| Word {
            name,
            usage: Usage::Edge(rank),
            number,
        });
        let sorts = self.attribute_sorts().unwrap_or_default();
        let attributes = (0..).zip(&self.alphabet.attributes).filter_map(|(number, name)| {
            Some(Word {
                name: name.to_string(),
                usage: Usage::Attribute(*sorts.get(&number)?),
                number,
            })
        });
        edges.chain(attributes).collect()
    }

    fn speller(&self) -> Speller<'_> {
        let (mut flattener, mut host, first_type) =
            (self.flattener(), Host::default(), self.alphabet.labels.len() as u32);
        Box::new(move |state: &[u64], scene: &mut Scene| {
            flattener.load(state, &mut host);
            (scene.nodes, scene.types) = (host.bounds().nodes, host.bounds().nodes as usize);
            scene.edges.clear();
            scene.edges.extend(
                host.nodes().map(|node| (first_type + host.color(node), [node][..].into())),
            );
            scene
                .edges
                .extend(host.edges().map(|(edge, label)| (label, host.nodes_of(edge).collect())));
            scene.fields.clone_from(&flattener.fields);
            std::mem::swap(&mut scene.values, &mut flattener.values);
        })
    }

    fn sketch_rule(&self, rule: usize) -> Sketch {
        let mut sketch = Sketch::default();
        let Some(rule) = self.rules.get(rule) else { return sketch };
        let left = rule.bounds();
        let forbidden = rule.forbidden.iter().map(|own| (own, Role::Embargo));
        let conditions = forbidden.chain(rule.required.iter().map(|own| (own, Role::Reader)));
        for (Named { graph, names }, extra) in [(&rule.whole, Role::Creator)]
            .into_iter()
            .chain(conditions.clone().map(|own| (&own.0.whole, own.1)))
        {
            let role = |item| match () {
                () if !left.contains(item) => Some(extra),
                () if extra != Role::Creator => None,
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
        let guards = rule.data.guards.iter().map(|own| (Role::Reader, own));
        let unless =
            conditions.flat_map(|(own, role)| own.guards.iter().map(move |own| (role, own)));
        let clauses =
            guards.chain(unless).chain(rule.data.updates.iter().map(|own| (Role::Creator, &own.1)));
        let lines =
            Vec::from_iter(clauses.map(|(role, own): (_, &Clause)| (role, own.text.clone())));
        sketch.boxes.extend((!lines.is_empty()).then(|| SketchBox {
            role: Role::Nesting,
            name: String::new(),
            lines,
        }));
        sketch
    }

    fn show(&self, state: &[u64]) -> Shown {
        let (mut host, mut flattener) = (Host::default(), self.flattener());
        flattener.load(state, &mut host);
        let edges = host
            .edges()
            .map(|(edge, label)| (self.label_text(label), host.nodes_of(edge).collect()));
        let field = |own: &Edge| {
            (self.attribute_text(own.label, flattener.values.get(own.to)), vec![own.from])
        };
        Shown {
            types: host.nodes().map(|node| self.type_name(host.color(node))).collect(),
            edges: edges.chain(flattener.fields.iter().map(field)).collect(),
            attributes: flattener.fields.len(),
        }
    }
}

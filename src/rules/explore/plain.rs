//! The states of a [`System`]. A transition is a distinct triple of source, rule and target.

use hashbrown::HashTable;

use crate::System;
use crate::base::budget::{Budget, Spent};
use crate::kernel::codes::{Coder, Flattener, Values};
use crate::kernel::graph::{Host, Item, Morphism, NONE, Stop};
use crate::kernel::search::{Detail, Moves, Space, Standing, Walker, hash};
use crate::rules::plain::Named;
use crate::rules::sketch::{Role, Shown, Sketch, SketchBox};

pub(super) struct Plain {
    pub system: System,
}

impl Plain {
    fn flattener(&self) -> Flattener {
        Flattener::new(self.system.alphabet.types.len(), self.system.alphabet.ranks())
    }

    fn label(&self, label: u32) -> String {
        self.system.alphabet.labels[label as usize].0.to_string()
    }

    fn type_name(&self, color: u32) -> String {
        let types = &self.system.alphabet.types;
        if types.len() > 1 || self.system.is_from_agg {
            types[color as usize].to_string()
        } else {
            String::new()
        }
    }
}

impl Space for Plain {
    fn start(&self, number: usize, budget: &mut Budget) -> (Vec<u64>, Vec<String>) {
        let start = &self.system.starts[number].graph;
        let (mut flattener, mut coder) = (self.flattener(), Coder::default());
        let flat = flattener.flatten(&start.host());
        let code = coder.encode_start(flat, &Values::default(), budget);
        let name = |node| start.names[node as usize].to_string();
        (code, flattener.origins(coder.numbers()).into_iter().map(name).collect())
    }

    fn walker(&self) -> Box<dyn Walker + '_> {
        let (host, seen) = Default::default();
        Box::new(PlainWalker { plain: self, host, flattener: self.flattener(), seen })
    }

    fn rules(&self) -> Vec<(&str, bool)> {
        self.system.rule_names().map(|name| (name, true)).collect()
    }

    fn sketch_rule(&self, rule: usize) -> Sketch {
        let (rule, mut sketch) = (&self.system.rules[rule], Sketch::default());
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
                    .for_each(|role| sketch.add_edge(role, self.label(label), &ends));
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
                .map(|(edge, label)| (self.label(label), host.nodes_of(edge).collect()))
                .collect(),
        }
    }
}

struct PlainWalker<'a> {
    plain: &'a Plain,
    host: Host,
    flattener: Flattener,
    /// The transitions by the rule at hand, each with the hash of its target.
    seen: HashTable<(u64, usize)>,
}

impl Walker for PlainWalker<'_> {
    fn expand(
        &mut self,
        state: &[u64],
        moves: &mut Moves,
        budget: &mut Budget,
    ) -> Result<Standing, Spent> {
        let Self { plain, host, flattener, seen } = self;
        budget.charge(16 * state.len())?;
        flattener.load(state, host);
        let (before, old, no_values) = (moves.len(), host.bounds().nodes, Values::default());
        for (number, rule) in (0..).zip(&plain.system.rules) {
            seen.clear();
            let visit = |host: &mut Host, at: &Morphism, budget: &mut Budget| {
                let mark = host.mark();
                rule.apply(host, at);
                let flat = flattener.flatten(host);
                host.undo(mark);
                let is_detailed = moves.details.is_some();
                let numbers = moves.add(number, flat, &no_values, budget)?;
                let origins = is_detailed.then(|| flattener.origins(numbers));
                let last = moves.len() - 1;
                let (code, own) = (moves.get(last).1, hash(moves.get(last).1));
                if seen.find(own, |&(_, other)| moves.get(other).1 == code).is_some() {
                    moves.truncate(last);
                    return Ok(());
                }
                seen.insert_unique(own, (own, last), |&(hash, _)| hash);
                if moves.first_only && last > before {
                    moves.truncate(last);
                    moves.skipped = true;
                    return Err(Stop::Found);
                } else if let Some((details, origins)) = moves.details.as_mut().zip(origins) {
                    let edge = |&edge: &u32| {
                        (plain.label(host.label(edge)), host.nodes_of(edge).collect())
                    };
                    details.push(Detail {
                        anchor: at.nodes.to_vec(),
                        arguments: Vec::new(),
                        nodes: at.nodes.to_vec(),
                        edges: at.edges.iter().map(edge).collect(),
                        origins: origins
                            .into_iter()
                            .map(|node| if node < old { node } else { NONE })
                            .collect(),
                    });
                }
                Ok(())
            };
            if plain.system.semantics.matches(rule, host, budget, visit)? {
                break;
            }
        }
        Ok(if moves.len() > before { Standing::Live } else { Standing::Final })
    }

    fn matches(&mut self, rule: u32, budget: &mut Budget) -> Result<bool, Spent> {
        let system = &self.plain.system;
        system.semantics.matches(&system.rules[rule as usize], &mut self.host, budget, |_, _, _| {
            Err(Stop::Found)
        })
    }
}

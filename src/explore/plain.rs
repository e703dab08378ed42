//! The states of a [`System`]. A transition is a distinct triple of source, rule and target.
//!
//! In a flat graph, a node's marks are its colour. An edge with one node is a loop, and one with
//! none or with more than two is a *hub*: a node with an edge for each tentacle.

use hashbrown::HashSet;

use super::store::hash;
use crate::System;
use crate::budget::{Budget, Spent};
use crate::graph::{Host, Item, Morphism, NONE, Stop};
use crate::state::{
    Coder, Detail, Edge, Flat, Moves, Role, Shown, Sketch, SketchBox, Space, Standing, Values,
    Walker, decode,
};
use crate::system::Named;

pub(super) struct Plain {
    pub system: System,
    pub start: Named,
}

impl Plain {
    /// The marks of the hub with label 0.
    fn first_hub(&self) -> u64 {
        self.system.alphabet.types.len() as u64
    }

    fn label(&self, label: u32) -> String {
        self.system.alphabet.labels[label as usize].0.to_string()
    }

    /// Sets `places` to the node of `flat` that each node of `host` is.
    fn flatten(&self, host: &Host, flat: &mut Flat, places: &mut Vec<u32>) {
        flat.clear();
        places.clear();
        places.resize(host.bounds().nodes as usize, NONE);
        host.nodes()
            .for_each(|node| places[node as usize] = flat.add_node(host.color(node).into()));
        for (edge, label) in host.edges() {
            let mut ends = host.nodes_of(edge).map(|node| places[node as usize]);
            if let 1 | 2 = self.system.alphabet.labels[label as usize].1 {
                let from = ends.next().expect("its label has that rank");
                flat.edges.push(Edge { from, label, to: ends.next().unwrap_or(from) });
            } else {
                let from = flat.add_node(self.first_hub() + u64::from(label));
                flat.edges.extend((0..).zip(ends).map(|(label, to)| Edge { from, label, to }));
            }
        }
    }

    /// The nodes of `host` are those of `flat` that are no hubs, in order.
    fn load(&self, state: &[u64], flat: &mut Flat, host: &mut Host, places: &mut Vec<u32>) {
        decode(state, &mut Values::default(), flat);
        host.clear();
        places.clear();
        let add = |&marks: &u64| {
            if marks < self.first_hub() { host.add_node(marks as u32, false) } else { NONE }
        };
        places.extend(flat.marks.iter().map(add));
        let mut rest = &flat.edges[..];
        for (node, &marks) in (0..).zip(&flat.marks) {
            let row;
            (row, rest) = rest.split_at(rest.iter().take_while(|edge| edge.from == node).count());
            if let Some(label) = marks.checked_sub(self.first_hub()) {
                host.add_edge(label as u32, row.iter().map(|edge| places[edge.to as usize]));
                continue;
            }
            for &Edge { from, label, to } in row {
                let rank = self.system.alphabet.labels[label as usize].1;
                host.add_edge(
                    label,
                    [from, to].into_iter().take(rank).map(|end| places[end as usize]),
                );
            }
        }
        host.forget();
    }

    /// For each node that [`load`](Self::load) would make, the one that it was before `flatten`.
    fn origins(&self, places: &[u32], numbers: &[u32]) -> Vec<u32> {
        let mut nodes: Vec<u32> =
            (0..places.len() as u32).filter(|&node| places[node as usize] != NONE).collect();
        nodes.sort_unstable_by_key(|&node| numbers[places[node as usize] as usize]);
        nodes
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
    fn start(&self, budget: &mut Budget) -> (Vec<u64>, Vec<String>) {
        let (mut flat, mut places, mut coder) = (Flat::default(), Vec::new(), Coder::default());
        self.flatten(&self.start.host(), &mut flat, &mut places);
        let code = coder.encode_start(&flat, &Values::default(), budget);
        let origins = self.origins(&places, coder.numbers());
        (
            code,
            origins.into_iter().map(|node| self.start.names[node as usize].to_string()).collect(),
        )
    }

    fn walker(&self) -> Box<dyn Walker + '_> {
        let (host, flat, places, seen) = Default::default();
        Box::new(PlainWalker { plain: self, host, flat, places, seen })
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
        self.load(state, &mut Flat::default(), &mut host, &mut Vec::new());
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
    flat: Flat,
    places: Vec<u32>,
    /// The hashes of the targets of the rule at hand.
    seen: HashSet<u64>,
}

impl Walker for PlainWalker<'_> {
    fn expand(
        &mut self,
        state: &[u64],
        moves: &mut Moves,
        budget: &mut Budget,
    ) -> Result<Standing, Spent> {
        let Self { plain, host, flat, places, seen } = self;
        budget.charge(16 * state.len())?;
        plain.load(state, flat, host, places);
        let (before, old, no_values) = (moves.len(), host.bounds().nodes, Values::default());
        for (number, rule) in (0..).zip(&plain.system.rules) {
            let first = moves.len();
            seen.clear();
            let visit = |host: &mut Host, at: &Morphism, budget: &mut Budget| {
                let mark = host.mark();
                rule.apply(host, at);
                plain.flatten(host, flat, places);
                host.undo(mark);
                let is_detailed = moves.details.is_some();
                let numbers = moves.add(number, flat, &no_values, budget)?;
                let origins = is_detailed.then(|| plain.origins(places, numbers));
                let last = moves.len() - 1;
                let code = moves.get(last).1;
                if !seen.insert(hash(code)) && (first..last).any(|other| moves.get(other).1 == code)
                {
                    moves.truncate(last);
                } else if moves.first_only && last > before {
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
            if plain.system.semantics.matches_by(
                rule.search().up_to_twins(),
                rule,
                host,
                budget,
                visit,
            )? {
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

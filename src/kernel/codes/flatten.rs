//! Hypergraphs as flat graphs, and back.
//!
//! A node's marks are its colour. An edge with one node is a loop, and one with none or with more
//! than two is a *hub*: a node with an edge for each tentacle. A stage other than 0 is one more node.

use super::{Edge, Flat, Values, decode};
use crate::kernel::graph::{Host, Label, NONE, Node};

pub(crate) struct Flattener {
    /// The marks of the hub with label 0.
    first_hub: u64,
    /// By label: its rank, or 0 if its edges are hubs.
    ranks: Vec<usize>,
    flat: Flat,
    /// The node of `flat` that each node of the host is, or the other way round after a load.
    places: Vec<u32>,
    /// Those of the graph that was loaded last, in the order of its nodes and their labels.
    pub fields: Vec<Edge>,
    pub values: Values,
    /// A number that is part of the state, beside the graph.
    pub stage: u32,
}

impl Flattener {
    /// For so many colours, and labels with these ranks.
    pub fn new(colors: usize, ranks: impl Iterator<Item = usize>) -> Self {
        let direct = |(label, rank)| if rank <= 2 && label < 1 << 16 { rank } else { 0 };
        let ranks = ranks.enumerate().map(direct).collect();
        let (flat, places, fields, values) = Default::default();
        Self { first_hub: colors as u64, ranks, flat, places, fields, values, stage: 0 }
    }

    pub fn flatten(&mut self, host: &Host) -> &Flat {
        self.flatten_with(host, &[]).0
    }

    /// The same with those of `fields` whose nodes are there. Their values must be in [`values`](Self::values).
    pub fn flatten_with(&mut self, host: &Host, fields: &[Edge]) -> (&mut Flat, &mut Values) {
        let Self { first_hub, ranks, flat, places, values, stage, .. } = self;
        flat.clear();
        places.clear();
        places.resize(host.bounds().nodes as usize, NONE);
        host.nodes()
            .for_each(|node| places[node as usize] = flat.add_node(host.color(node).into()));
        for (edge, label) in host.edges() {
            let mut ends = host.nodes_of(edge).map(|node| places[node as usize]);
            if ranks[label as usize] > 0 {
                let from = ends.next().expect("its label has that rank");
                flat.edges.push(Edge { from, label, to: ends.next().unwrap_or(from) });
            } else {
                let from = flat.add_node(*first_hub + u64::from(label));
                flat.edges.extend((0..).zip(ends).map(|(label, to)| Edge { from, label, to }));
            }
        }
        if *stage > 0 {
            flat.add_node(*first_hub + ranks.len() as u64 + u64::from(*stage));
        }
        let placed = fields.iter().map(|&own| Edge { from: places[own.from as usize], ..own });
        flat.fields.extend(placed.filter(|own| own.from != NONE));
        (flat, values)
    }

    /// For each node that [`load`](Self::load) would make, the one that it is in the host that was
    /// flattened last. `numbers` are those in the code.
    pub fn origins(&self, numbers: &[u32]) -> Vec<Node> {
        let is_present = |&node: &Node| self.places[node as usize] != NONE;
        let mut nodes = Vec::from_iter((0..self.places.len() as Node).filter(is_present));
        nodes.sort_unstable_by_key(|&node| numbers[self.places[node as usize] as usize]);
        nodes
    }

    /// Makes `host` the graph with this code. Its nodes are those that are no hubs, in order.
    pub fn load(&mut self, code: &[u64], host: &mut Host) {
        let Self { first_hub, ranks, flat, places, fields, values, stage } = self;
        *stage = 0;
        values.clear();
        decode(code, values, flat);
        host.clear();
        places.clear();
        let add = |&marks: &u64| {
            if marks < *first_hub { host.add_node(marks as u32, false) } else { NONE }
        };
        places.extend(flat.marks.iter().map(add));
        fields.clear();
        fields
            .extend(flat.fields.iter().map(|&own| Edge { from: places[own.from as usize], ..own }));
        let mut rest = &flat.edges[..];
        for (node, &marks) in (0..).zip(&flat.marks) {
            let row;
            (row, rest) = rest.split_at(rest.iter().take_while(|edge| edge.from == node).count());
            if let Some(label) = marks.checked_sub(*first_hub) {
                match label.checked_sub(ranks.len() as u64) {
                    Some(own) => *stage = own as u32,
                    None => host
                        .add_edge(label as Label, row.iter().map(|edge| places[edge.to as usize])),
                }
                continue;
            }
            for &Edge { from, label, to } in row {
                let ends = [from, to].into_iter().take(ranks[label as usize]);
                host.add_edge(label, ends.map(|end| places[end as usize]));
            }
        }
        host.forget();
    }
}

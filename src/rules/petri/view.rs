//! A Petri graph, as it is shown to people.

use itertools::Itertools;

use super::Net;
use crate::HostGraph;
use crate::base::{Name, letter_names};
use crate::kernel::graph::{Graph, Host, Node};
use crate::rules::plain::{Alphabet, Start};

/// A hypergraph with a Petri net over it. Its edges are the first places of the net, in order. If
/// the net has more places, they count the nodes.
#[derive(Clone, Debug)]
pub struct PetriGraph {
    /// That of the start graph.
    pub(crate) name: Name,
    pub(crate) graph: HostGraph,
    pub(crate) net: Net,
    /// For each transition.
    pub(crate) rules: Vec<Name>,
}

impl PetriGraph {
    /// A node takes the name of the first node of the start graph that it stands for.
    pub(super) fn new(
        alphabet: &Alphabet,
        start: &Start,
        (graph, images): (&Graph, &[Node]),
        net: Net,
        rules: Vec<Name>,
    ) -> Self {
        let mut host = Host::default();
        host.load(graph);
        let named = images.iter().zip(&start.graph.names);
        let names = named.unique_by(|(node, _)| **node).map(|(_, name)| name.clone()).collect_vec();
        let mut graph = alphabet.show(&host, &[]);
        let taken = hashbrown::HashSet::<&Name>::from_iter(&start.graph.names);
        let fresh = letter_names().filter(|name| !taken.contains(name));
        let all = names.into_iter().chain(fresh);
        graph.nodes.iter_mut().zip(all).for_each(|(node, name)| node.name = name);
        Self { name: start.name.clone(), graph, net, rules }
    }

    /// The hypergraph.
    pub fn graph(&self) -> &HostGraph {
        &self.graph
    }

    /// The net.
    pub fn net(&self) -> &Net {
        &self.net
    }

    /// Its nodes, places and transitions, counted in words.
    pub fn size(&self) -> String {
        let counts = [self.graph.node_count(), self.net.places, self.net.transitions.len()];
        let counted =
            |(count, what)| format!("{count} {what}{}", if count == 1 { "" } else { "s" });
        counts.into_iter().zip(["node", "place", "transition"]).map(counted).join(", ")
    }

    /// For each transition, the name of its rule.
    pub fn rules(&self) -> impl ExactSizeIterator<Item = &str> {
        self.rules.iter().map(|rule| &**rule)
    }

    /// For each place its edge, as `Link(a,b)`, or its node. Parallel edges get `'2`, `'3` and so on.
    pub fn place_names(&self) -> Vec<String> {
        let HostGraph { nodes, edges, .. } = &self.graph;
        let mut counts = hashbrown::HashMap::<_, usize>::new();
        let edges = edges.iter().map(|edge| {
            let ends = edge.nodes.iter().map(|&end| &nodes[end].name).join(",");
            let count = counts.entry((&edge.label, &edge.nodes)).or_default();
            *count += 1;
            let mark = if *count > 1 { format!("'{count}") } else { String::new() };
            format!("{}({ends}){mark}", edge.label)
        });
        edges.chain(nodes.iter().map(|node| node.name.to_string())).take(self.net.places).collect()
    }
}

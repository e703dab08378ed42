//! The real rules and their runs.

use hashbrown::HashSet;
use smallvec::SmallVec;

use crate::System;
use crate::graph::{Graph, Host, Item, Morphism, Node};
use crate::system::Identify;

/// Rules, with the kind of graph that they rewrite.
#[derive(Clone, Copy)]
pub(crate) struct Plain<'a> {
    pub system: &'a System,
    /// Whether an edge is nothing but its label and its nodes, so that making it twice makes one.
    /// The net needs no change for that, as it may have more tokens than a graph has edges.
    pub is_simple: bool,
}

/// Rules by their numbers, each with its match in the host that the earlier ones have left.
pub(crate) type Run = Vec<(usize, Morphism)>;

impl Plain<'_> {
    pub fn apply(self, rule: usize, host: &mut Host, at: &Morphism) {
        self.system.rules[rule].apply(host, at);
        if self.is_simple {
            let mut seen = HashSet::new();
            let ends = |edge| SmallVec::<[Node; 4]>::from_iter(host.nodes_of(edge));
            let twins = host.edges().filter(|&(edge, label)| !seen.insert((label, ends(edge))));
            Vec::from_iter(twins).into_iter().for_each(|(edge, _)| host.remove_edge(edge));
        }
    }

    /// Where the net allows more than the rules do, in words.
    pub fn notes(self) -> Vec<String> {
        let System { rules, semantics, .. } = self.system;
        let mut notes = Vec::new();
        for rule in rules {
            let mut note = |what| notes.push(format!("{}: `{}` {what}", rule.place, rule.name));
            if !rule.forbidden.is_empty() {
                note("has a negative condition, which the Petri graph leaves out");
            }
            if rule.deleted.iter().any(|item| matches!(item, Item::Node(_))) {
                note(match semantics.deletes_dangling {
                    true => "deletes a node, whose other edges stay in the Petri graph",
                    false => "deletes a node; the Petri graph lets it do so even if edges dangle",
                });
            }
        }
        notes
    }

    pub fn sharing(self) -> [Sharing; 2] {
        match (self.system.semantics.injective, self.system.semantics.identify) {
            (true, _) => [Sharing::Never; 2],
            (false, Identify::Nodes) => [Sharing::IfKept, Sharing::Never],
            (false, Identify::Edges) => [Sharing::IfKept; 2],
            (false, Identify::All) => [Sharing::Always; 2],
        }
    }
}

/// The nodes that have no edges.
pub(super) fn bare_nodes(graph: &Graph) -> impl Iterator<Item = Node> {
    let is_bare = |node: &Node| graph.edges().all(|(_, ends)| !ends.contains(node));
    (0..graph.node_count() as Node).filter(is_bare)
}

/// When two items of a pattern may match one item of a real graph. A pair of these is for nodes
/// and for edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sharing {
    Never,
    IfKept,
    Always,
}

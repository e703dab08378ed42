//! The real rules and their runs.

use hashbrown::HashSet;
use itertools::Itertools;
use smallvec::SmallVec;

use super::{Outcome, Safety};
use crate::kernel::graph::{EdgeId, Graph, Host, Item, Morphism, Node};
use crate::rules::derivation::ShownRule;
use crate::rules::plain::Identify;
use crate::{Error, System};

/// A rewriting system to verify or to unfold. Unlike those of a [`System`], its rules may merge
/// nodes.
#[derive(Clone, Debug)]
pub(crate) struct PlainRules {
    pub(crate) system: System,
    /// Whether an edge is nothing but its label and its nodes, so that making it twice makes one.
    /// The net needs no change for that, as it may have more tokens than a graph has edges.
    pub(crate) is_simple: bool,
    /// For each rule, the pairs of kept nodes of one type that it merges after all else.
    pub(crate) merges: Vec<Vec<[Node; 2]>>,
}

impl From<System> for PlainRules {
    fn from(system: System) -> Self {
        Self { merges: vec![Vec::new(); system.rules.len()], is_simple: false, system }
    }
}

/// Rules by their numbers, each with its match in the host that the earlier ones have left.
pub(crate) type Run = Vec<(usize, Morphism)>;

impl PlainRules {
    /// Refuses a rule that merges nodes.
    pub fn into_system(self) -> Result<System, Error> {
        let Some(at) = self.merges.iter().position(|merges| !merges.is_empty()) else {
            return Ok(self.system);
        };
        let rule = &self.system.rules[at];
        let message =
            format!("only `verify` supports rules that merge nodes, as `{}` does", rule.name);
        Err(Error::unsupported(message).at(rule.place.clone()))
    }

    /// Returns the edges that a merge has moved, each of which is added anew in that order.
    pub(super) fn apply(&self, rule: usize, host: &mut Host, at: &Morphism) -> Vec<EdgeId> {
        self.system.rules[rule].apply(host, at);
        let (mut nodes, mut moved) = (at.nodes.clone(), Vec::new());
        for pair in &self.merges[rule] {
            let [stays, goes] = pair.map(|node| nodes[node as usize]);
            if stays != goes && host.has_node(stays) && host.has_node(goes) {
                let renamed = |node| if node == goes { stays } else { node };
                for edge in host.edges_at(goes).unique().collect_vec() {
                    host.add_edge(host.label(edge), host.nodes_of(edge).map(renamed).collect_vec());
                    moved.push(edge);
                }
                host.remove(Item::Node(goes));
                nodes.iter_mut().for_each(|node| *node = renamed(*node));
            }
        }
        if self.is_simple {
            let mut seen = HashSet::new();
            let ends = |edge| SmallVec::<[Node; 4]>::from_iter(host.nodes_of(edge));
            let twins = host.edges().filter(|&(edge, label)| !seen.insert((label, ends(edge))));
            Vec::from_iter(twins).into_iter().for_each(|(edge, _)| host.remove_edge(edge));
        }
        moved
    }

    pub(crate) fn shown_rules(&self) -> Vec<ShownRule> {
        let mut all = self.system.shown_rules();
        for ((shown, rule), merges) in all.iter_mut().zip(&self.system.rules).zip(&self.merges) {
            for [a, b] in merges.iter().map(|pair| pair.map(|at| &rule.whole.names[at as usize])) {
                shown.text += &format!(", and {b} is merged into {a}");
            }
        }
        all
    }

    /// Where the net allows more than the rules do, in words.
    pub(super) fn notes(&self) -> Vec<String> {
        let System { rules, semantics, .. } = &self.system;
        let mut notes = Vec::new();
        for (rule, merges) in rules.iter().zip(&self.merges) {
            let mut note = |what| {
                notes.push(format!(
                    "{}: `{}` is over-approximated, as it {what}",
                    rule.place, rule.name
                ))
            };
            if !rule.forbidden.is_empty() {
                note("has a negative condition, which the net leaves out");
            }
            if !merges.is_empty() {
                note("merges nodes, which are one in the Petri graph from the start");
            }
            if rule.deleted.iter().any(|item| matches!(item, Item::Node(_))) {
                note(match semantics.deletes_dangling {
                    true => "deletes a node, whose other edges keep their tokens",
                    false => "deletes a node, which the net allows even if edges dangle",
                });
            }
        }
        notes
    }

    /// If all is safe: a note for each rule that no Petri graph has a transition for.
    pub(super) fn idle_rules(&self, outcomes: &[Outcome]) -> Vec<String> {
        let mut used = HashSet::new();
        for outcome in outcomes {
            match outcome.petri_graph().filter(|_| outcome.verdict() == Safety::Safe) {
                Some(graph) => used.extend(graph.rules()),
                None => return Vec::new(),
            }
        }
        let idle = self.system.rules.iter().filter(|rule| !used.contains(&*rule.name));
        idle.map(|rule| format!("{}: `{}` matches no reachable graph", rule.place, rule.name))
            .collect()
    }

    pub(super) fn sharing(&self) -> [Sharing; 2] {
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

//! Rewriting a graph that is all there is.

use hashbrown::HashSet;
use itertools::Itertools;
use smallvec::SmallVec;

use super::System;
use crate::base::Name;
use crate::kernel::graph::{EdgeId, Host, Item, Morphism, Node};
use crate::kernel::rewrite::Move;
use crate::rules::derivation::Show;
use crate::{HostGraph, Place};

/// Some rules of a system.
#[derive(Clone, Copy)]
pub(super) struct Closed<'a> {
    pub system: &'a System,
    pub rules: &'a [usize],
    /// Of the first nodes.
    pub names: &'a [Name],
}

impl System {
    /// Takes a step. Returns the edges that a merge has moved, each of which is added anew in that order.
    pub(crate) fn apply(&self, rule: usize, host: &mut Host, at: &Morphism) -> Vec<EdgeId> {
        let (rule, mut moved) = (&self.rules[rule], Vec::new());
        rule.apply(host, at);
        if !self.schema.carriers.is_empty() && rule.deletes_nodes() {
            let is_left =
                |&node: &Node| host.degree(node) == 0 && self.schema.is_carrier(host.color(node));
            host.nodes()
                .filter(is_left)
                .collect_vec()
                .into_iter()
                .for_each(|node| host.remove_node(node));
        }
        if rule.merges.is_empty() && !self.semantics.is_simple {
            return moved;
        }
        let mut nodes = at.nodes.clone();
        for pair in &rule.merges {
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
        if self.semantics.is_simple {
            let mut seen = HashSet::new();
            let ends = |edge| SmallVec::<[Node; 4]>::from_iter(host.nodes_of(edge));
            let twins = host.edges().filter(|&(edge, label)| !seen.insert((label, ends(edge))));
            Vec::from_iter(twins).into_iter().for_each(|(edge, _)| host.remove_edge(edge));
        }
        moved
    }

    pub(crate) fn step(&self, host: &Host, rule: usize, at: &Morphism) -> Move<Host> {
        let mut state = host.clone();
        self.apply(rule, &mut state, at);
        state.forget();
        Move { rule, at: at.clone(), state }
    }
}

impl Show<Host> for Closed<'_> {
    fn graph(&self, state: &Host) -> HostGraph {
        self.system.alphabet.show(state, self.names)
    }

    fn rule(&self, rule: usize) -> (Name, Place) {
        self.system.rules[rule].title()
    }
}

//! Small graphs around a critical pair, one of which may keep its sides apart.

use std::collections::VecDeque;
use std::iter::repeat_n;

use hashbrown::HashSet;
use itertools::Itertools;

use super::System;
use crate::base::Budget;
use crate::kernel::graph::{Color, GraphSet, Host, Label, NONE, Node};

/// So many edges and bare nodes are added in every way.
const MOST_ADDED: usize = 3;

impl System {
    /// The first thing that `find` finds in an extension of `host` at its pinned nodes. The labels
    /// and types are the system's own.
    pub(super) fn search_around<T>(
        &self,
        host: &Host,
        budget: &mut Budget,
        mut find: impl FnMut(&Host, &mut Budget) -> Option<T>,
    ) -> Option<T> {
        let (mut seen, mut queue) = (GraphSet::default(), VecDeque::from([(host.clone(), 0)]));
        while let Some((smaller, added)) = queue.pop_front() {
            for mut larger in self.extensions(&smaller) {
                budget.charge(32 * larger.weight()).ok()?;
                if seen.insert_host(&mut larger, budget).ok()?.1 {
                    if let Some(found) = find(&larger, budget) {
                        return Some(found);
                    }
                    queue.extend((added + 1 < MOST_ADDED).then_some((larger, added + 1)));
                }
            }
            if added == 0 {
                for label in 0..self.alphabet.labels.len() as Label {
                    let larger = self.tagged(host, label);
                    budget.charge(larger.weight()).ok()?;
                    if let Some(found) = find(&larger, budget) {
                        return Some(found);
                    }
                }
            }
        }
        None
    }

    fn colors(&self) -> impl Iterator<Item = Color> {
        (0..self.alphabet.types.len() as Color)
            .filter(|&own| self.schema.is_concrete(own) && !self.schema.is_carrier(own))
    }

    /// `host` with one more edge, or one more bare node.
    fn extensions<'a>(&'a self, host: &'a Host) -> impl Iterator<Item = Host> + 'a {
        let with_edge = move |(label, &(_, rank)): (Label, &(_, usize))| {
            let old = host
                .nodes()
                .filter(|&node| host.is_pinned(node))
                .map(|node| (node, host.color(node)));
            let ends = self.colors().map(|color| (NONE, color)).chain(old).collect_vec();
            let carrier = self.schema.carriers.get(&label).map(|&color| vec![(NONE, color)]);
            let choices = repeat_n(ends, rank - carrier.iter().len())
                .chain(carrier)
                .multi_cartesian_product();
            choices.filter_map(move |ends| self.with_edge(host, label, &ends))
        };
        let with_node = |color| {
            let mut larger = host.clone();
            larger.add_node(color, true);
            larger
        };
        (0..).zip(&self.alphabet.labels).flat_map(with_edge).chain(self.colors().map(with_node))
    }

    /// Each end is a node and its colour, or [`NONE`] and the colour of a new one.
    fn with_edge(&self, host: &Host, label: Label, ends: &[(Node, Color)]) -> Option<Host> {
        if !self.may_have(label, ends.iter().map(|end| end.1)) {
            return None;
        }
        let mut larger = host.clone();
        let node = |&(node, color): &(Node, Color)| {
            if node == NONE { larger.add_node(color, !self.schema.is_carrier(color)) } else { node }
        };
        let nodes = ends.iter().map(node).collect_vec();
        larger.add_edge(label, nodes);
        larger.forget();
        Some(larger)
    }

    /// `host` with a different number of loops on each pinned node, as far as they may have any.
    fn tagged(&self, host: &Host, label: Label) -> Host {
        let (rank, mut larger) = (self.alphabet.labels[label as usize].1, host.clone());
        for (count, node) in (1..).zip(host.nodes().filter(|&node| host.is_pinned(node))) {
            if self.may_have(label, repeat_n(host.color(node), rank)) {
                (0..count).for_each(|_| larger.add_edge(label, repeat_n(node, rank)));
            }
        }
        larger.forget();
        larger
    }

    /// Whether the type graph, if there is one, allows an edge on nodes of these colours.
    pub(super) fn may_have(&self, label: Label, colors: impl Iterator<Item = Color>) -> bool {
        let is_in = |all: &HashSet<_>| {
            let ends = colors.collect_vec();
            matches!(ends[..], [from @ to] | [from, to, ..] if all.contains(&(label, [from, to])))
        };
        self.type_graph.as_ref().is_none_or(is_in)
    }
}

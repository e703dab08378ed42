//! Cuts a right-hand side in two, so that a new nonterminal can stand for one part.

use indexmap::IndexSet;

use crate::Heap;
use crate::base::Name;
use crate::heaps::grammar::{Hyperedge, Selector, is_constant};

/// Replacing the edge that [`framed`](Self::framed) adds by `rest` gives back the whole.
pub(super) struct Cut {
    /// What was kept. After the externals of the whole it has those of `rest` as externals.
    pub frame: Heap,
    pub rest: Heap,
}

impl Cut {
    /// Keeps the externals, the selectors at the node `shown`, and the calls that `keeps` accepts.
    /// `None` if the rest is too small for an increasing rule of its own.
    pub fn new(whole: &Heap, shown: Option<usize>, keeps: impl Fn(usize) -> bool) -> Option<Self> {
        let nodes = || Heap { nodes: whole.nodes.clone(), ..Heap::default() };
        let (mut frame, mut rest) = (nodes(), nodes());
        let is_shown = |selector: &Selector| Some(selector.source) == shown;
        (frame.selectors, rest.selectors) = whole.selectors.iter().cloned().partition(is_shown);
        frame.selectors.sort_by(|a, b| a.label.cmp(&b.label));
        for (call, edge) in whole.hyperedges.iter().enumerate() {
            let part = if keeps(call) { &mut frame } else { &mut rest };
            part.hyperedges.push(edge.clone());
        }
        let is_ordinary = |node: &usize| !is_constant(&whole.nodes[*node].ty);
        let kept = whole.externals.iter().copied().chain(frame.tentacles());
        let kept: IndexSet<_> = kept.filter(is_ordinary).collect();
        let mut touched = vec![false; whole.nodes.len()];
        rest.tentacles().for_each(|node| touched[node] = true);
        rest.externals = kept.iter().copied().filter(|&node| touched[node]).collect();
        frame.externals = whole.externals.iter().chain(&rest.externals).copied().collect();
        let rest = rest.tidy(|node| !kept.contains(&node));
        let frame = frame.tidy(|_| false);
        (rest.edge_count() > 0 || rest.node_count() > 1).then_some(Self { frame, rest })
    }

    /// The frame with a first call of `label` in place of the rest.
    pub fn framed(&self, label: &Name) -> Heap {
        let mut heap = self.frame.clone();
        let rank = heap.externals.len() - self.rest.externals.len();
        let nodes = heap.externals.drain(rank..).collect();
        heap.hyperedges.insert(0, Hyperedge { label: label.clone(), nodes });
        heap
    }
}

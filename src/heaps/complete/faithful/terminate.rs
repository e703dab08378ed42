//! A new nonterminal for an edge with one tentacle on NULL.
//!
//! With Attestor's merges, a rule that mentions NULL lets no external match NULL. So the last cell
//! of a list of such cells never folds, unless rules are written for it.

use std::collections::BTreeSet;

use super::plan::{Entry, Plan};
use crate::Heap;
use crate::base::Name;
use crate::heaps::grammar::{Folding, HeapNode, NULL};
use crate::heaps::normal_forms::Piece;

/// Each call that may end doubles the variants of a rule, so only the first few get them.
const MOST_CALLS: usize = 3;

fn has_null(heap: &Heap) -> bool {
    heap.nodes.iter().any(|node| node.ty == NULL)
}

/// `heap` with NULL for an external, which is then external no more.
fn terminated(heap: &Heap, at: usize) -> Option<Heap> {
    let mut heap = heap.clone();
    let node = heap.externals.remove(at);
    heap.nodes[node] = HeapNode { name: Name::default(), ty: NULL.into() };
    heap.merge_constants();
    heap.validate().ok().map(|()| heap.tidy(|_| true))
}

impl Plan {
    /// Each nonterminal and tentacle that a rule puts on NULL, and that a rule cannot have there.
    pub fn unfoldable_ends(&self) -> BTreeSet<[usize; 2]> {
        let mut ends = BTreeSet::new();
        for body in self.entries.iter().map(|entry| &entry.piece.body) {
            for edge in &body.hyperedges {
                let x = self.number(&edge.label);
                let mut own =
                    self.entries.iter().filter(|e| e.head == x && e.folds()).map(|e| &e.piece.body);
                let is_ordinary = |body: &Heap| body.external_nodes().all(|node| node.ty != NULL);
                if own.clone().all(is_ordinary) && own.any(has_null) {
                    let nulls =
                        (0..edge.nodes.len()).filter(|&at| body.nodes[edge.nodes[at]].ty == NULL);
                    ends.extend(nulls.map(|at| [x, at]));
                }
            }
        }
        ends
    }

    pub fn terminate(mut self, [x, at]: [usize; 2]) -> Option<Self> {
        let model = &self.entries.iter().find(|entry| entry.head == x)?.piece;
        let call = terminated(&Heap::handle(self.name(x), model.body.external_nodes()), at)?;
        let piece = Piece { folding: Folding::Never, ..Piece::new(call, &model.place) };
        let head = self.declare(&format!("{}ToNull", self.name(x)), piece.body.externals.len());
        let labels = [x, head].map(|x| self.name(x).clone());
        let text = self.text(head, &piece.body);
        self.steps.push(format!("defined `unfold {text}`, with rules that fold what ends in null"));
        // Each way to put the new nonterminal for some of the calls whose tentacle is on one of `ends`.
        let variants = |body: &Heap, ends: &dyn Fn(usize) -> bool| {
            let mut all = vec![body.clone()];
            let calls = body
                .hyperedges
                .iter()
                .enumerate()
                .filter(|(_, e)| e.label == labels[0] && ends(e.nodes[at]));
            for (call, _) in calls.take(MOST_CALLS) {
                for mut variant in all.clone() {
                    variant.hyperedges[call].label = labels[1].clone();
                    variant.hyperedges[call].nodes.remove(at);
                    all.push(variant);
                }
            }
            all
        };
        let folding =
            |head, body, from: &Entry| Entry::derived(head, Piece::new(body, &from.piece.place));
        for entry in self.entries.clone().iter().filter(|entry| entry.folds()) {
            let body = &entry.piece.body;
            for variant in variants(body, &|node| body.nodes[node].ty == NULL).into_iter().skip(1) {
                self.add(folding(entry.head, variant.tidy(|_| true), entry));
            }
        }
        for entry in self.entries.clone().iter().filter(|entry| entry.folds() && entry.head == x) {
            let body = &entry.piece.body;
            // Without NULL, the rule itself folds this instance.
            let all = variants(body, &|node| node == body.externals[at]).into_iter();
            for variant in all.skip(usize::from(!has_null(body))).filter_map(|v| terminated(&v, at))
            {
                self.add(folding(head, variant, entry));
            }
        }
        self.add(Entry::defining(head, piece));
        Some(self)
    }
}

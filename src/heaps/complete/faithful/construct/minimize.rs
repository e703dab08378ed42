//! Makes one class of those that each rule treats alike, as in Moore's minimisation of automata.
//!
//! A single selector counts as a class too. If it is like the fragments of another, it folds to that,
//! and no other rule need mention it.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::classes::{Classes, End, class_of, label, relabelled};
use crate::Heap;
use crate::heaps::grammar::{HeapNode, Hyperedge, NULL, is_constant};
use crate::heaps::normal_forms::HeapSet;

impl Classes {
    /// With `wraps`, a selector may join a class. `has_null`: each edge has a last tentacle on NULL.
    pub fn minimized(&self, wraps: bool, has_null: bool) -> Self {
        let mut all = self.clone();
        let selectors = if wraps { all.wrap_selectors(has_null) } else { Vec::new() };
        let (blocks, count) = (all.blocks(), self.ends.len());
        // Blocks are numbered by their first class, so those with only a selector come last.
        let kept = blocks[..count].iter().max().map_or(0, |last| last + 1);
        let first = |block| blocks.iter().position(|&own| own == block).expect("it has a class");
        let rewritten = |heap: &Heap| {
            let mut new = relabelled(heap, |_, class| blocks[class]);
            for (call, class) in heap.hyperedges.iter().map(class_of).enumerate().rev() {
                if blocks[class] >= kept {
                    new = new.replace(call, &selectors[class - count]).expect("it was there");
                }
            }
            new.tidy(|_| true)
        };
        let wrapped = (count..).zip(&selectors).filter(|&(class, _)| blocks[class] < kept);
        let rules = wrapped.map(|(class, body)| (blocks[class], body.clone()));
        let rules = rules.chain(all.rules.iter().map(|(c, body)| (blocks[*c], rewritten(body))));
        Self {
            ends: (0..kept).map(|block| all.ends[first(block)].clone()).collect(),
            rules: distinct(rules),
            forms: distinct(all.forms.iter().map(|(x, form)| (*x, rewritten(form)))),
        }
    }

    /// Puts an edge of a new class in the place of each selector. Returns what each stands for.
    fn wrap_selectors(&mut self, has_null: bool) -> Vec<Heap> {
        let (count, mut known, mut bodies) = (self.ends.len(), HeapSet::default(), Vec::new());
        for (_, heap) in self.rules.iter_mut().chain(&mut self.forms) {
            if has_null && heap.nodes.iter().all(|node| node.ty != NULL) {
                heap.nodes.push(HeapNode { name: Default::default(), ty: NULL.into() });
            }
            let null = heap.nodes.iter().position(|node| has_null && node.ty == NULL);
            for selector in std::mem::take(&mut heap.selectors) {
                let (source, target) = (selector.source, selector.target);
                let is_end = target != source && !is_constant(&heap.nodes[target].ty);
                let nodes = [source].into_iter().chain(is_end.then_some(target)).chain(null);
                let end = |node: usize| End {
                    ty: heap.nodes[node].ty.clone(),
                    fields: Vec::from_iter((node == source).then(|| selector.label.clone())),
                };
                let ends = Vec::from_iter(nodes.clone().map(end));
                let body = Heap {
                    nodes: heap.nodes.clone(),
                    externals: nodes.clone().collect(),
                    selectors: vec![selector],
                    ..Heap::default()
                };
                let body = body.tidy(|_| false);
                let (number, is_new) = known.insert(0, &body);
                if is_new {
                    self.ends.push(ends);
                    bodies.push(body);
                }
                let edge = Hyperedge { label: label(count + number), nodes: nodes.collect() };
                heap.hyperedges.push(edge);
            }
        }
        bodies
    }

    /// For each class, the number of its block of those that are alike.
    fn blocks(&self) -> Vec<usize> {
        // Where each class is called: the rest of the right-hand side, and the class that it gives.
        let (mut places, mut uses) = (HeapSet::default(), vec![Vec::new(); self.ends.len()]);
        let rules = self.rules.iter().map(|(head, body)| (0, Some(*head), body));
        for (group, head, body) in rules.chain(self.forms.iter().map(|(x, f)| (1 + x, None, f))) {
            for (call, edge) in body.hyperedges.iter().enumerate() {
                let rest = relabelled(body, |at, own| if at == call { usize::MAX } else { own });
                uses[class_of(edge)].push((places.insert(group, &rest).0, head));
            }
        }
        let mut blocks = numbered(self.ends.iter());
        loop {
            let behaviour = |(class, uses): (usize, &Vec<(usize, Option<usize>)>)| {
                let results = uses.iter().map(|&(place, head)| (place, head.map(|c| blocks[c])));
                (blocks[class], BTreeSet::from_iter(results))
            };
            let finer = numbered(uses.iter().enumerate().map(behaviour));
            if finer == blocks {
                return blocks;
            }
            blocks = finer;
        }
    }
}

/// Numbers the items by first occurrence.
fn numbered<T: Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> Vec<usize> {
    let mut known = IndexSet::new();
    items.map(|item| known.insert_full(item).0).collect()
}

fn distinct(heaps: impl Iterator<Item = (usize, Heap)>) -> Vec<(usize, Heap)> {
    let mut known = HeapSet::default();
    heaps.filter(|(head, heap)| known.insert(*head, heap).1).collect()
}

//! Makes one class of those that each rule treats alike, as in Moore's minimisation of automata.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use itertools::Itertools;

use super::classes::{Classes, class_of, relabelled};
use crate::Heap;
use crate::heaps::normal_forms::HeapSet;

impl Classes {
    /// A class that is then just one selector gives way to that selector.
    pub fn minimized(&self) -> Self {
        let blocks = self.blocks();
        let merged = |heap: &Heap| relabelled(heap, |_, class| blocks[class]);
        let rules = distinct(self.rules.iter().map(|(class, body)| (blocks[*class], merged(body))));
        let selector = |block: usize| {
            let (_, body) = rules.iter().filter(|rule| rule.0 == block).exactly_one().ok()?;
            let is_whole = (0..body.nodes.len()).all(|node| !body.is_inner(node));
            (is_whole && body.selectors.len() == 1 && body.hyperedges.is_empty()).then_some(body)
        };
        let firsts = Vec::from_iter((0..blocks.len()).unique_by(|&class| blocks[class]));
        let selectors = Vec::from_iter((0..firsts.len()).map(selector));
        let kept = IndexSet::<_>::from_iter((0..firsts.len()).filter(|&b| selectors[b].is_none()));
        let number = |block| kept.get_index_of(&block);
        let inlined = |heap: &Heap| {
            let mut calls = heap.hyperedges.iter().map(class_of).enumerate().rev();
            let heap =
                calls.try_fold(heap.clone(), |heap, (call, block)| match selectors[block] {
                    Some(selector) => heap.replace(call, selector),
                    None => Some(heap),
                })?;
            Some(relabelled(&heap, |_, block| number(block).expect("it is kept")).tidy(|_| true))
        };
        let forms = self.forms.iter().filter_map(|(x, form)| Some((*x, inlined(&merged(form))?)));
        Self {
            ends: kept.iter().map(|&block| self.ends[firsts[block]].clone()).collect(),
            rules: rules
                .iter()
                .filter_map(|(b, body)| Some((number(*b)?, inlined(body)?)))
                .collect(),
            forms: distinct(forms),
        }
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

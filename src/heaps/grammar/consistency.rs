//! Tells heaps that stand for no concrete heap because a node would get one selector twice.

use super::Grammar;
use super::tentacles::{Selectors, certain_selectors};
use crate::kernel::graph::{Graph, Label, Node};

#[derive(Debug)]
pub(super) struct Consistency {
    certain: Vec<Vec<Selectors>>,
}

/// Stands for every selector, and sorts after each.
const EVERY: Label = Label::MAX;

impl Consistency {
    pub fn new(grammar: &Grammar) -> Self {
        Self { certain: certain_selectors(grammar) }
    }

    /// The nonterminals with a tentacle that is certain to give every selector, which happens only
    /// because they derive no heap.
    pub fn barren(&self) -> impl Iterator<Item = usize> {
        (0..self.certain.len()).filter(|&nonterminal| self.certain[nonterminal].contains(&None))
    }

    /// `given` is working memory.
    pub fn holds(&self, graph: &Graph, given: &mut Vec<(Node, Label)>) -> bool {
        given.clear();
        for (label, nodes) in graph.edges() {
            let Some(tentacles) = self.certain.get(label as usize) else {
                given.push((nodes[0], label));
                continue;
            };
            for (selectors, &node) in tentacles.iter().zip(nodes) {
                given.extend(selectors.as_deref().unwrap_or(&[EVERY]).iter().map(|&s| (node, s)));
            }
        }
        given.sort_unstable_by_key(|&(node, label)| u64::from(node) << 32 | u64::from(label));
        !given.windows(2).any(|w| w[0].0 == w[1].0 && (w[0].1 == w[1].1 || w[1].1 == EVERY))
    }
}

//! Which way the edges of a grammar are drawn, so that lists run to the right and trees hang down.

use hashbrown::{HashMap, HashSet};
use indexmap::IndexSet;

use crate::base::Name;
use crate::heaps::grammar::{Hyperedge, Selector, is_constant};
use crate::{Grammar, Heap};

#[derive(Debug, Default)]
pub(super) struct Flow {
    /// In the order of their first use, which is that of a node's children.
    selectors: IndexSet<Name>,
    /// Selectors that lead back, like `prev` and `parent`.
    backward: HashSet<Name>,
    /// For each nonterminal, the tentacles that its heaps lead to, one bit each.
    exits: HashMap<Name, u32>,
    pub downward: bool,
}

/// How far exits are followed from rule to rule. Missing one only makes a picture less neat.
const ROUNDS: usize = 4;

impl Flow {
    pub fn of_grammar(grammar: &Grammar) -> Self {
        let heaps: Vec<_> = grammar.rules().iter().map(|rule| &rule.body).collect();
        let mut flow = Self::of_selectors(&heaps);
        flow.exits.extend(grammar.nonterminals().iter().map(|x| (x.name.clone(), 0)));
        for rule in std::iter::repeat_n(grammar.rules(), ROUNDS).flatten() {
            let body = &rule.body;
            let mut reached = vec![false; body.nodes.len()];
            flow.forward(body).for_each(|selector| reached[selector.target] = true);
            for edge in &body.hyperedges {
                (0..)
                    .zip(&edge.nodes)
                    .for_each(|(i, &node)| reached[node] |= flow.is_exit(edge, i));
            }
            let bits = (0..).zip(&body.externals).map(|(i, &node)| u32::from(reached[node]) << i);
            *flow.exits.entry(rule.nonterminal().into()).or_default() |= bits.sum::<u32>();
        }
        flow
    }

    pub fn of_heap(heap: &Heap) -> Self {
        Self::of_selectors(&[heap])
    }

    fn of_selectors(heaps: &[&Heap]) -> Self {
        let mut flow = Self::default();
        let mut inverses = HashSet::new();
        for heap in heaps {
            let numbers: Vec<_> = heap
                .selectors
                .iter()
                .map(|s| flow.selectors.insert_full(s.label.clone()).0)
                .collect();
            let selectors =
                heap.selectors.iter().zip(numbers).filter(|(s, _)| s.source != s.target);
            let by_ends: HashMap<_, _> =
                selectors.map(|(s, n)| ((s.source, s.target), n)).collect();
            let inverse = |(&(from, to), &n)| Some((n, *by_ends.get(&(to, from))?));
            inverses.extend(by_ends.iter().filter_map(inverse));
        }
        // Of two inverses, the one with more inverses leads back, or else the one that came later.
        let mut counts = vec![0; flow.selectors.len()];
        inverses.iter().for_each(|&(selector, _)| counts[selector] += 1);
        let backward = inverses.iter().filter(|&&(a, b)| (counts[a], a) > (counts[b], b));
        flow.backward = backward.map(|&(selector, _)| flow.selectors[selector].clone()).collect();
        flow.downward = heaps.iter().any(|heap| flow.branches(heap));
        flow
    }

    fn forward<'a>(&self, heap: &'a Heap) -> impl Iterator<Item = &'a Selector> {
        heap.selectors.iter().filter(|selector| !self.is_backward(&selector.label))
    }

    /// Whether a node points to two others that nothing else leads to.
    fn branches(&self, heap: &Heap) -> bool {
        let mut ways_in = vec![0; heap.nodes.len()];
        let later = heap.hyperedges.iter().filter(|edge| edge.nodes.len() == 2).map(|e| e.nodes[1]);
        self.forward(heap).map(|s| s.target).chain(later).for_each(|node| ways_in[node] += 1);
        let is_child = |node: usize| ways_in[node] == 1 && !is_constant(&heap.nodes[node].ty);
        let mut parents = HashSet::new();
        self.forward(heap).filter(|s| is_child(s.target)).any(|s| !parents.insert(s.source))
    }

    pub fn is_backward(&self, selector: &str) -> bool {
        self.backward.contains(selector)
    }

    pub fn position(&self, selector: &str) -> usize {
        self.selectors.get_index_of(selector).unwrap_or(usize::MAX)
    }

    /// With no rules to go by, the later half of the tentacles are exits.
    pub fn is_exit(&self, edge: &Hyperedge, tentacle: usize) -> bool {
        match self.exits.get(&edge.label) {
            Some(bits) => bits.unbounded_shr(tentacle as u32) & 1 == 1,
            None => 2 * tentacle >= edge.nodes.len(),
        }
    }
}

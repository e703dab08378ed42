//! Folds any number of heaps with a grammar that is compiled once.

use super::alphabet::Alphabet;
use super::compile::Instances;
use super::{Grammar, Heap, Hyperedge, Merge};
use crate::Error;
use crate::base::{Budget, Spent};
use crate::kernel::graph::{Host, Node};
use crate::kernel::rewrite::{Reducer, System};

/// A grammar as the kernel has it, and the working memory for folding.
#[derive(Debug)]
pub(crate) struct Normalizer {
    /// Grows by the types and selectors that only a heap has.
    alphabet: Alphabet,
    pub(super) instances: Instances,
    pub(super) system: System,
    pub(super) host: Host,
    pub(super) reducer: Reducer,
}

/// Translates a host back into the names of the heap that it was loaded from.
pub(super) struct Origin {
    pub heap: Heap,
    /// The node of `heap` that each node of the host is, and the reverse.
    pub nodes: Vec<usize>,
    numbers: Vec<Node>,
}

impl Normalizer {
    pub fn new(grammar: &Grammar, merge: Merge) -> Result<Self, Error> {
        let instances = Instances::all(grammar, merge)?;
        let system = System::new(instances.signature, instances.kernel_rules(grammar));
        let alphabet = grammar.alphabet().clone();
        Ok(Self { alphabet, instances, system, host: Host::default(), reducer: Reducer::default() })
    }

    /// The kernel's rules. Their labels and colours are those of the grammar's alphabet.
    pub fn into_system(self) -> System {
        self.system
    }

    /// One normal form of a heap that the grammar admits, whatever the grammar blocks. Externals
    /// and variables pin their nodes, and a node may be external twice.
    pub fn normal_form(&mut self, heap: &Heap, budget: &mut Budget) -> Result<Heap, Spent> {
        let origin = self.load(heap);
        self.reducer.normalize(&self.system, &mut self.host, budget, |_| ())?;
        Ok(origin.to_heap(&self.alphabet, &self.host))
    }

    /// `heap` after one fold, whose edge comes last. `None` if it is a normal form.
    pub fn fold_once(&mut self, heap: &Heap, budget: &mut Budget) -> Result<Option<Heap>, Spent> {
        let origin = self.load(heap);
        let has_folded = self.reducer.fold_once(&self.system, &mut self.host, budget)?;
        Ok(has_folded.then(|| origin.to_heap(&self.alphabet, &self.host)))
    }

    /// Makes the host of a heap that the grammar admits.
    pub(super) fn load(&mut self, heap: &Heap) -> Origin {
        let mut heap = heap.clone();
        let constants = heap.add_constants();
        self.alphabet.learn(&heap);
        let graph = self.alphabet.lower(&heap);
        let others = (0..heap.nodes.len()).filter(|node| !constants.contains(node));
        let nodes: Vec<usize> = constants.into_iter().chain(others).collect();
        let mut pinned = vec![false; nodes.len()];
        heap.pins().chain(constants).for_each(|node| pinned[node] = true);
        let mut numbers = vec![0; nodes.len()];
        self.host.clear();
        for &node in &nodes {
            numbers[node] = self.host.add_node(graph.colors()[node], pinned[node]);
        }
        for (label, ends) in graph.edges() {
            self.host.add_edge(label, ends.iter().map(|&node| numbers[node as usize]));
        }
        Origin { heap, nodes, numbers }
    }
}

impl Origin {
    pub fn to_heap(&self, alphabet: &Alphabet, host: &Host) -> Heap {
        let Heap { nodes, externals, variables, selectors, .. } = &self.heap;
        let (nodes, externals, variables) = (nodes.clone(), externals.clone(), variables.clone());
        let mut heap = Heap { nodes, externals, variables, ..Heap::default() };
        for (edge, label) in host.edges() {
            if let Some(selector) = selectors.get(edge as usize) {
                heap.selectors.push(selector.clone());
            } else {
                let label = alphabet.label_name(label).clone();
                let nodes = host.nodes_of(edge).map(|node| self.nodes[node as usize]).collect();
                heap.hyperedges.push(Hyperedge { label, nodes });
            }
        }
        heap.tidy(|node| host.has_node(self.numbers[node]))
    }
}

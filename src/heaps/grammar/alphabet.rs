//! Numbers for the names in a grammar, as the kernel needs them.

use indexmap::IndexSet;

use super::heap::CONSTANTS;
use super::{Flaw, Heap, Nonterminal, Part};
use crate::base::Name;
use crate::kernel::graph::{Color, Graph, Label, Node};

pub(super) const NULL_COLOR: Color = 0;

pub(super) fn is_constant_color(color: Color) -> bool {
    (color as usize) < CONSTANTS.len()
}

type Names = IndexSet<Name, hashbrown::DefaultHashBuilder>;

/// Nonterminals take the first labels, in the grammar's order, and selectors the rest.
/// Constants take the first colours.
#[derive(Clone, Debug)]
pub(crate) struct Alphabet {
    nonterminals: Names,
    ranks: Vec<usize>,
    selectors: Names,
    types: Names,
}

impl Alphabet {
    pub fn new(nonterminals: &[Nonterminal]) -> Self {
        Self {
            nonterminals: nonterminals.iter().map(|x| x.name.clone()).collect(),
            ranks: nonterminals.iter().map(|x| x.rank).collect(),
            selectors: Names::default(),
            types: CONSTANTS.iter().map(|(ty, _)| Name::new_static(ty)).collect(),
        }
    }

    pub fn first_selector(&self) -> Label {
        self.nonterminals.len() as Label
    }

    pub fn has_selectors(&self) -> bool {
        !self.selectors.is_empty()
    }

    pub fn has_selector(&self, name: &str) -> bool {
        self.selectors.contains(name)
    }

    pub fn selectors(&self) -> impl Iterator<Item = &Name> {
        self.selectors.iter()
    }

    pub fn has_type(&self, name: &str) -> bool {
        self.types.contains(name)
    }

    pub fn types(&self) -> impl Iterator<Item = &Name> {
        self.types.iter()
    }

    pub fn nonterminal(&self, name: &str) -> Option<usize> {
        self.nonterminals.get_index_of(name)
    }

    pub fn label_name(&self, label: Label) -> &Name {
        match label.checked_sub(self.first_selector()) {
            Some(selector) => &self.selectors[selector as usize],
            None => &self.nonterminals[label as usize],
        }
    }

    pub fn type_name(&self, color: Color) -> &Name {
        &self.types[color as usize]
    }

    /// Adds the types and selectors of `heaps`.
    pub fn extend(&mut self, heaps: &[&Heap]) {
        let new_names = |heaps: &&[&Heap]| {
            let (mut types, mut selectors) = (Names::default(), Names::default());
            let add =
                |names: &mut Names, name: &Name| names.contains(name) || names.insert(name.clone());
            for heap in *heaps {
                heap.nodes.iter().for_each(|node| _ = add(&mut types, &node.ty));
                heap.selectors.iter().for_each(|selector| _ = add(&mut selectors, &selector.label));
            }
            (types, selectors)
        };
        for (types, selectors) in
            crate::base::parallel::map(&Vec::from_iter(heaps.chunks(16)), new_names)
        {
            self.types.extend(types);
            self.selectors.extend(selectors);
        }
    }

    /// Adds the types and selectors of one heap, which most often are known.
    pub fn learn(&mut self, heap: &Heap) {
        let types_known = heap.nodes.iter().all(|node| self.has_type(&node.ty));
        if !(types_known && heap.selectors.iter().all(|s| self.has_selector(&s.label))) {
            self.extend(&[heap]);
        }
    }

    /// The graph of `heap`, with the same nodes: its selectors in order, then its other edges.
    /// The alphabet must have been extended by the heap, and must admit it.
    pub fn lower(&self, heap: &Heap) -> Graph {
        let number =
            |names: &Names, name| names.get_index_of(name).expect("the name is known") as u32;
        let calls: usize = heap.hyperedges.iter().map(|edge| edge.nodes.len()).sum();
        let tentacles = 2 * heap.selectors.len() + calls;
        let mut graph = Graph::with_capacity(heap.nodes.len(), heap.edge_count(), tentacles);
        for node in &heap.nodes {
            graph.add_node(number(&self.types, &node.ty));
        }
        for selector in &heap.selectors {
            let label = self.first_selector() + number(&self.selectors, &selector.label);
            graph.add_edge(label, [selector.source as Node, selector.target as Node]);
        }
        for edge in &heap.hyperedges {
            graph.add_edge(
                number(&self.nonterminals, &edge.label),
                edge.nodes.iter().map(|&n| n as Node),
            );
        }
        graph
    }

    /// Checks that each nonterminal edge of `heap` is known, and has its rank.
    pub fn admit(&self, heap: &Heap) -> Result<(), Flaw> {
        for (i, edge) in heap.hyperedges.iter().enumerate() {
            let (name, given) = (&edge.label, edge.nodes.len());
            let flaw = |message| Err(Part::Hyperedge(i).invalid(message));
            let Some(label) = self.nonterminal(name) else {
                return flaw(format!("undefined nonterminal `{name}`"));
            };
            let rank = self.ranks[label];
            if given != rank {
                return flaw(format!("wrong rank: `{name}` has rank {rank}, but is given {given}"));
            }
        }
        Ok(())
    }
}

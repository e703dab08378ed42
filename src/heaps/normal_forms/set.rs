//! A set of heaps up to isomorphism.

use indexmap::IndexSet;

use crate::Heap;
use crate::base::{Budget, Name};
use crate::heaps::grammar::is_constant;
use crate::kernel::graph::{GraphSet, Label, NONE, Node};

/// An isomorphism keeps types, variables and the order of the externals. The names of nodes,
/// annotations, and constants to which nothing refers do not count.
#[derive(Debug, Default)]
pub(crate) struct HeapSet {
    graphs: GraphSet,
    symbols: IndexSet<Symbol, hashbrown::DefaultHashBuilder>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
enum Symbol {
    Group(usize),
    Type(Name),
    External(usize),
    Variable(Name),
    Selector(Name),
    Nonterminal(Name),
}

impl HeapSet {
    /// The numbers of these heaps in group 0, in order and each once.
    pub fn insert_all<'a>(&mut self, heaps: impl IntoIterator<Item = &'a Heap>) -> Vec<usize> {
        let numbers = heaps.into_iter().map(|heap| self.insert(0, heap).0);
        std::collections::BTreeSet::from_iter(numbers).into_iter().collect()
    }

    /// The number of `heap`, counted from 0, and whether it is new. Heaps of different groups are
    /// never the same.
    pub fn insert(&mut self, group: usize, heap: &Heap) -> (usize, bool) {
        let mut number = |symbol| self.symbols.insert_full(symbol).0 as Label;
        let mut numbers = vec![NONE; heap.nodes.len()];
        heap.tentacles().chain(heap.pins()).for_each(|node| numbers[node] = 0);
        let outcome = self.graphs.insert_with(&mut Budget::with_timeout(None), |graph| {
            graph.clear();
            graph.add_node(number(Symbol::Group(group)));
            for (node, to) in heap.nodes.iter().zip(&mut numbers) {
                if *to != NONE || !is_constant(&node.ty) {
                    *to = graph.add_node(number(Symbol::Type(node.ty.clone())));
                }
            }
            let mut add = |symbol, nodes: &[usize]| {
                graph.add_edge(number(symbol), nodes.iter().map(|&node| numbers[node] as Node));
            };
            (0..).zip(&heap.externals).for_each(|(i, &node)| add(Symbol::External(i), &[node]));
            heap.variables.iter().for_each(|v| add(Symbol::Variable(v.name.clone()), &[v.target]));
            for selector in &heap.selectors {
                add(Symbol::Selector(selector.label.clone()), &[selector.source, selector.target]);
            }
            for edge in &heap.hyperedges {
                add(Symbol::Nonterminal(edge.label.clone()), &edge.nodes);
            }
        });
        outcome.expect("the budget has no bound")
    }
}

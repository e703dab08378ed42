//! A model as a heap.

use indexmap::IndexSet;

use crate::Heap;
use crate::base::{DEFAULT_TYPE, Name};
use crate::heaps::grammar::{CONSTANTS as CONSTANT_NODES, HeapNode, Selector};
use crate::heaps::logic::{Atom, CONSTANTS, Cell, Model, Symbol, System, Term};

/// A heap with a node for each value that it is asked for.
pub(super) struct Decoder<'a> {
    pub heap: Heap,
    model: &'a Model,
    names: &'a [Name],
    values: IndexSet<Term>,
}

impl<'a> Decoder<'a> {
    /// `names` has one for each variable of the model.
    pub fn new(model: &'a Model, names: &'a [Name]) -> Self {
        Self { heap: Heap::default(), model, names, values: IndexSet::new() }
    }

    pub fn node(&mut self, value: Term) -> usize {
        let (node, is_new) = self.values.insert_full(value);
        if is_new {
            let variable = self.model.name(value).and_then(|term| term.checked_sub(CONSTANTS));
            let name = variable.map(|at| self.names[at as usize].clone());
            let name = name.filter(|name| self.heap.nodes.iter().all(|node| node.name != *name));
            let ty = CONSTANT_NODES.get(value as usize).map_or(DEFAULT_TYPE, |(ty, _)| ty).into();
            self.heap.nodes.push(HeapNode { name: name.unwrap_or_default(), ty });
        }
        node
    }

    /// Adds each field as a selector. A cell for which `is_record` holds gives its node a type.
    pub fn finish(mut self, system: &System, is_record: impl Fn(&Cell) -> bool) -> Heap {
        for Atom { symbol, terms } in &self.model.cells {
            let Symbol::Cell(cell) = *symbol else { continue };
            let (cell, source) = (&system.cells[cell as usize], self.node(terms[0]));
            if is_record(cell) {
                self.heap.nodes[source].ty = cell.name.clone();
            }
            for (label, &value) in cell.fields.iter().cloned().zip(&terms[1..]) {
                let target = self.node(value);
                self.heap.selectors.push(Selector { source, label, target, annotation: None });
            }
        }
        // No new node takes the name of a variable.
        let (count, variables) = (self.heap.nodes.len(), self.heap.variables.iter());
        self.heap
            .nodes
            .extend(variables.map(|v| HeapNode { name: v.name.clone(), ty: DEFAULT_TYPE.into() }));
        self.heap.name_nodes();
        self.heap.nodes.truncate(count);
        self.heap
    }
}

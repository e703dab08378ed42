//! A heap that is being read from `.hrg` or `.sid`, with the place of each part.

use hashbrown::HashMap;

use super::scanner::Scanner;
use super::source::Source;
use crate::base::Name;
use crate::heaps::grammar::{Flaw, HeapNode, Hyperedge, NULL, Part, Selector};
use crate::{Error, Heap, Place};

/// Where the parts of a heap were written.
#[derive(Clone, Debug, Default)]
pub(super) struct Offsets {
    pub whole: usize,
    pub parts: Vec<(Part, usize)>,
}

impl Offsets {
    pub fn place(&self, source: &Source, part: Part) -> Place {
        let found = self.parts.iter().find(|(known, _)| *known == part);
        source.place(found.map_or(self.whole, |(_, offset)| *offset))
    }

    pub fn locate(&self, source: &Source, Flaw { part, error }: Flaw) -> Error {
        error.at(self.place(source, part))
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct TextHeap {
    pub heap: Heap,
    pub offsets: Offsets,
    /// Where each node first occurs.
    pub node_offsets: Vec<usize>,
    /// `None` stands for the word `null`.
    pub numbers: HashMap<Option<Name>, usize>,
    /// The nodes that are called `nil`, `NULL` or the like, without quotes.
    pub nils: Vec<usize>,
}

impl TextHeap {
    /// The node with this name, or `null`. A new named node has the empty type.
    pub fn node(
        &mut self,
        scanner: &mut Scanner,
        name: Option<Name>,
        offset: usize,
    ) -> Result<usize, Error> {
        if let Some(&number) = self.numbers.get(&name) {
            return Ok(number);
        }
        scanner.count(1, 0)?;
        self.heap.nodes.push(match name.clone() {
            Some(name) => HeapNode { name, ty: Name::default() },
            None => HeapNode { name: "null".into(), ty: NULL.into() },
        });
        self.node_offsets.push(offset);
        self.numbers.insert(name, self.heap.nodes.len() - 1);
        Ok(self.heap.nodes.len() - 1)
    }

    /// One of the `nils` that has a selector or a type of its own, as NULL cannot.
    pub fn ordinary_nil(&self) -> Option<usize> {
        let Heap { nodes, selectors, .. } = &self.heap;
        self.nils.iter().copied().find(|&node| {
            !["", NULL].contains(&&*nodes[node].ty) || selectors.iter().any(|s| s.source == node)
        })
    }

    /// Takes the `nils` for NULL, but for those with a name that `is_ordinary`.
    pub fn settle_nils(&mut self, is_ordinary: impl Fn(&Name) -> bool) {
        for &node in &self.nils {
            let node = &mut self.heap.nodes[node];
            if !is_ordinary(&node.name) {
                *node = HeapNode { name: "null".into(), ty: NULL.into() };
            }
        }
    }

    pub fn add_external(&mut self, node: usize, offset: usize) {
        self.offsets.parts.push((Part::External(self.heap.externals.len()), offset));
        self.heap.externals.push(node);
    }

    pub fn add_selector(&mut self, selector: Selector, offset: usize) {
        self.offsets.parts.push((Part::Selector(self.heap.selectors.len()), offset));
        self.heap.selectors.push(selector);
    }

    pub fn add_hyperedge(&mut self, edge: Hyperedge, offset: usize) {
        self.offsets.parts.push((Part::Hyperedge(self.heap.hyperedges.len()), offset));
        self.heap.hyperedges.push(edge);
    }
}

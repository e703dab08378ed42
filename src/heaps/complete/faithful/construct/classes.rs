//! A grammar whose nonterminals are classes of fragments, which go by number until they get names.

use smol_str::format_smolstr;

use crate::base::Name;
use crate::heaps::grammar::{Folding, Hyperedge, MergePattern, Nonterminal};
use crate::heaps::normal_forms::{Piece, assemble};
use crate::{Error, Grammar, Heap, Place};

/// What a fragment has at one of its externals.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct End {
    pub ty: Name,
    /// The selectors that it gives the node, in order.
    pub fields: Vec<Name>,
}

#[derive(Clone, Default)]
pub(super) struct Classes {
    /// Those of each class.
    pub ends: Vec<Vec<End>>,
    /// Each a class and a right-hand side, which folds only with distinct externals.
    pub rules: Vec<(usize, Heap)>,
    /// Each a nonterminal of the input, and a normal form of its heaps.
    pub forms: Vec<(usize, Heap)>,
}

pub(super) fn label(class: usize) -> Name {
    format_smolstr!("#{class}")
}

pub(super) fn class_of(edge: &Hyperedge) -> usize {
    edge.label[1..].parse().expect("the edge is one of a class")
}

/// The limit of a rule that merges no externals.
pub(super) fn unmerged(rank: usize) -> Folding {
    Folding::Only(vec![MergePattern((0..rank as u8).collect())])
}

impl Classes {
    /// The grammar of the rules that fold, in their order.
    pub fn grammar(&self, place: &Place) -> Result<Grammar, Error> {
        let nonterminal = |(class, ends): (usize, &Vec<End>)| Nonterminal {
            name: label(class),
            rank: ends.len(),
            declared: None,
            place: place.clone(),
        };
        let rule = |(class, body): &(usize, Heap)| {
            let folding = unmerged(body.externals.len());
            (label(*class), Piece { folding, ..Piece::new(body.clone(), place) })
        };
        let nonterminals = Vec::from_iter(self.ends.iter().enumerate().map(nonterminal));
        assemble(&nonterminals, self.rules.iter().map(rule), Vec::new())
    }
}

/// `heap` with the class that `new` gives for each of its edges, by position and old class.
pub(super) fn relabelled(heap: &Heap, mut new: impl FnMut(usize, usize) -> usize) -> Heap {
    let mut heap = heap.clone();
    for (at, edge) in heap.hyperedges.iter_mut().enumerate() {
        edge.label = label(new(at, class_of(edge)));
    }
    heap
}

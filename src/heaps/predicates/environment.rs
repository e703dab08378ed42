//! Predicates over whole records, with the types and places that the prover has no use for.

use crate::Place;
use crate::base::Name;
use crate::heaps::grammar::{HeapNode, NULL};
use crate::heaps::logic::{CONSTANTS, System, Term};

/// A set of predicate definitions. Its only constant is nil.
#[derive(Default)]
pub(crate) struct Environment {
    pub system: System,
    /// The parameters of each predicate.
    pub heads: Vec<Variables>,
    /// The variables of each case of each predicate.
    pub cases: Vec<Vec<Variables>>,
}

/// Variables as the nodes that they stand for, and the place that declares them.
pub(crate) struct Variables {
    pub nodes: Vec<HeapNode>,
    pub place: Place,
}

impl Variables {
    pub fn node(&self, term: Term) -> HeapNode {
        let null = || HeapNode { name: Name::new_static("null"), ty: Name::new_static(NULL) };
        term.checked_sub(CONSTANTS).map_or_else(null, |index| self.nodes[index as usize].clone())
    }
}

//! Heaps and heap grammars: what they are, how they fold, and whether folding is confluent.
//!
//! Nothing here reads a file, prints, or knows a file format.

mod alphabet;
mod blocking;
pub(crate) mod check;
mod compile;
mod consistency;
mod derivation;
pub(crate) mod embed;
mod fold;
mod heap;
mod merge;
mod normalizer;
mod plain;
mod replay;
mod rules;
mod slips;
mod tentacles;
mod termination;
pub(crate) mod text;
mod typing;

pub use derivation::{Derivation, Step, Witness};
pub use fold::{FoldOptions, Folded};
pub use heap::Heap;
pub(crate) use heap::{
    CONSTANTS, Flaw, HeapNode, Hyperedge, NULL, Part, Selector, Variable, is_constant,
};
pub use merge::Merge;
pub(crate) use merge::MergePattern;
pub(crate) use normalizer::Normalizer;
pub(crate) use rules::{Draft, Folding, Nonterminal};
pub use rules::{Grammar, Rule};
pub(crate) use typing::TentacleTypes;

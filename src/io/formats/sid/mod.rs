//! `.sid`: Attestor's systems of inductive predicate definitions.

mod read;
mod write;

pub(super) use read::{read_heap, read_rules};
pub(super) use write::write_grammar;

//! `.json`: Attestor's grammars, and heaps in the shape of their right-hand sides.

mod locate;
mod outline;
mod read;
mod schema;
mod write;

pub(super) use read::{read_heap, read_rules};
pub(super) use write::write_grammar;

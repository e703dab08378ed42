//! `.gts`: a rewriting system, one statement a line.

mod read;
mod types;
mod write;

pub(super) use read::{read_graph, read_system};
pub(super) use write::write_system;

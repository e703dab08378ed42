//! `.gts`: a rewriting system, one statement a line.

mod read;
mod write;

pub(super) use read::read_system;

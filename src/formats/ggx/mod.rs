//! `.ggx`: the XML of AGG.

mod features;
mod read;
mod write;

pub(super) use read::read_system;
pub(super) use write::write_grammar;

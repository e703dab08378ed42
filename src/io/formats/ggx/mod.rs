//! `.ggx`: the XML of AGG.

mod constraint;
mod features;
mod grammar;
mod java;
mod read;
mod rule;
mod system;
mod typed;
mod types;
mod values;
mod write;

pub(super) use grammar::write_grammar;
pub(super) use read::read_system;
pub(super) use system::write_system;

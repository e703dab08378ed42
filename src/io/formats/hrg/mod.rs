//! `.hrg`: one rule a line.

mod infer;
mod parse;
mod read;
mod write;

pub(super) use read::{read_grammar, read_heap};
pub(super) use write::write_grammar;

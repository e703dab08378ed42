//! `.gts`: a rewriting system, one statement a line.

mod read;
mod types;
mod write;

pub(super) use read::{read_graph, read_system};
pub(super) use write::write_system;

/// The words that name an isolated node only in quotes: the keywords, and what people take for such.
const RESERVED: [&str; 11] = [
    "start", "rule", "unless", "drop", "matching", "identify", "dangling", "not", "and", "or", "if",
];

fn is_reserved(word: &str) -> bool {
    RESERVED.iter().any(|reserved| reserved.eq_ignore_ascii_case(word))
}

//! `.json`: Attestor's grammars, and heaps in the shape of their right-hand sides.

mod keys;
mod locate;
mod outline;
mod read;
mod schema;
mod write;

pub(super) use read::{read_heap, read_rules};
pub(super) use write::write_grammar;

/// `text` with a space for each comma before a closing bracket, as Attestor reads those.
pub(super) fn without_trailing_commas(text: &str) -> String {
    let mut stripped = text.as_bytes().to_vec();
    // Comments stay, and so does what the library objects to: the parser will name their place.
    let _ = json_strip_comments::strip_slice(&mut stripped);
    for (new, &old) in stripped.iter_mut().zip(text.as_bytes()) {
        *new = if old == b',' { *new } else { old };
    }
    String::from_utf8(stripped).expect("only commas have changed")
}

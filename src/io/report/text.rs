//! The user's text, made fit to show.

use crate::Place;
use crate::base::printable;

/// The most characters in a text, and in a label in a picture.
const LONGEST_TEXT: usize = 2_000;
const LONGEST_LABEL: usize = 40;

pub(super) fn shown(text: &str) -> String {
    cut_off(text, LONGEST_TEXT)
}

pub(super) fn short(text: &str) -> String {
    cut_off(text, LONGEST_LABEL)
}

fn cut_off(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}...", printable(&text[..end])),
        None => printable(text).into_owned(),
    }
}

pub(super) fn place(place: &Place) -> String {
    let file = std::path::Path::new(place.file());
    shown(&format!("{}:{}", file.file_name().unwrap_or_default().display(), place.line()))
}

//! A heap grammar that has been checked.

use std::path::PathBuf;

use grafold::{CheckOptions, Confluence, Format, Grammar};

use super::deadline::Deadline;
use super::question::HeapQuestion;
use crate::console::Result;
use crate::progress;

/// All that the output is made from.
pub struct Checked {
    /// What the output calls the grammar.
    pub name: String,
    /// The file that has all of it, and its format if the extension does not tell.
    pub origin: (Option<PathBuf>, Option<Format>),
    pub question: HeapQuestion,
    pub pairs: bool,
    pub deadline: Deadline,
    pub result: Confluence,
}

/// Checks with a progress bar.
pub fn check(grammar: &Grammar, mut options: CheckOptions) -> Result<Confluence> {
    Ok(progress::measured("critical pairs", |bar| {
        if let Some(bar) = bar {
            options = options.progress(move |done, total| {
                bar.set_length(total as u64);
                bar.set_position(done as u64);
            });
        }
        grammar.check(&options)
    })?)
}

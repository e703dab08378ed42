//! What every other layer needs: errors, limits, budgets, threads and names.

mod budget;
pub mod error;
pub mod format;
pub mod limits;
mod names;
pub mod parallel;
mod words;

pub(crate) use budget::{Budget, Spent};
pub(crate) use names::{
    DEFAULT_TYPE, Name, Namer, Spellings, letter_names, not_the_same, resemble, same_but_for_case,
    sounds_empty, sounds_null,
};
pub(crate) use words::{Quoted, counted, in_quotes, listed, printable};

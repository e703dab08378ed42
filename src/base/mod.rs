//! What every other layer needs: errors, limits, budgets, threads and names.

pub mod budget;
pub mod error;
pub mod format;
pub mod limits;
pub mod names;
pub mod parallel;
pub mod words;

//! The completion of the thesis's chapter 5: a strategy makes moves that lower a loss, and keeps
//! only grammars that meet the requirements. The moves may change the language.

mod algorithm;
mod edit;
mod handle;
mod heuristic;
mod nonterminal;
mod requirement;
mod restrict;
mod search;
mod strategy;

pub use algorithm::Algorithm;
pub use heuristic::{Change, Heuristic, Move};
pub use requirement::Requirement;
pub use search::{Candidate, Loss, Search};
pub use strategy::{BestFirst, Greedy, Strategy};

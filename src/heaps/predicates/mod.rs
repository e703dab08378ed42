//! Heap grammars as predicates of separation logic, and back.
//!
//! Both translations keep the models without aliasing: those in which two variables are equal only
//! if a formula says so. Nothing here knows a file format.

mod environment;
mod export;
mod import;
mod instances;
mod records;
mod rules;
mod shapes;
mod variants;

pub(crate) use environment::{Environment, Variables};
pub(crate) use export::{Definition, definitions};
pub(crate) use import::{Models, add_rules};
pub(crate) use records::{Records, records};
pub use rules::{SymbolicOptions, SymbolicRule, SymbolicRules};

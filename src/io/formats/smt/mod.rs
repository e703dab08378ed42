//! `.smt2`: SMT-LIB with the theory of separation logic, as SL-COMP uses it.

mod condition;
mod disjunct;
mod formula;
mod lower;
mod overlay;
mod predicates;
mod script;
mod sexp;
mod shorthand;
mod signature;
mod symbols;
#[cfg(test)]
mod tests;
mod write;

pub(super) use lower::{read_predicates, read_problem};
pub(super) use predicates::read_rules;
pub(super) use write::write_grammar;

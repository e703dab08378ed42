//! Entailment between heaps, equivalence of grammars, and SL-COMP's problems, by the prover.

mod decode;
mod encode;
mod equivalence;
mod heaps;
mod outcome;
mod prover;
mod recognizer;
mod records;
mod sorting;
mod tentacles;
mod twins;

pub use crate::heaps::logic::{Predicates, Problem};
pub use equivalence::{Comparison, Equivalence};
pub use outcome::{Entailment, ProveOptions, Validity};
pub(crate) use prover::{Inclusion, Prover};
pub(crate) use recognizer::Recognizer;

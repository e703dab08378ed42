//! Proofs about Java programs, on heaps of any size.
//!
//! [`JavaProgram::analyze`] runs a method on abstract heaps. It unfolds a nonterminal where a field is read, and
//! folds at the head of each loop, until no new heap appears. If that shows no proof, it looks for a real run that fails.

mod analyze;
mod attempt;
pub(crate) mod code;
mod decide;
mod driver;
mod entry;
mod invariants;
mod learn;
mod machine;
mod options;
mod outcome;
pub(crate) mod property;
mod reasons;
mod refine;
mod search;
mod shapes;
mod task;
mod view;

use std::path::PathBuf;
use std::sync::Arc;

pub use self::options::AnalyzeOptions;
pub(crate) use self::outcome::{Call, Literal, Setup};
pub use self::outcome::{Counterexample, Findings, Invariant, Judgement, Line, RunStep, Snapshot};
pub use self::property::Ltl;
#[cfg(test)]
pub(crate) use self::shapes::Prepared;

/// The classes of a Java program. Clones share their data.
#[derive(Clone, Debug)]
pub struct JavaProgram {
    pub(crate) code: Arc<code::Code>,
    /// What messages call it.
    pub(crate) name: String,
    /// The class that its file or its manifest names.
    pub(crate) main_class: Option<String>,
    pub(crate) class_path: PathBuf,
    /// The source files that were compiled, and the folder in which all are looked for.
    pub(crate) compiled: Vec<PathBuf>,
    pub(crate) sources: PathBuf,
}

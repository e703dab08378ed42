//! What the check of a system or a program is asked.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use itertools::Itertools;

use crate::Error;
use crate::base::{Budget, listed};
use crate::kernel::smt::{EmbeddedSolver, Solver};

/// How [`System::check`](crate::System::check) and [`Program::check`](crate::Program::check) check.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct AnalysisOptions {
    pub(crate) rules: Option<Vec<String>>,
    pub(crate) loops_only: bool,
    pub(crate) assume_terminating: bool,
    pub(crate) excluded: BTreeMap<usize, String>,
    pub(crate) strong_pairs: bool,
    solver: Option<Arc<dyn Solver>>,
    timeout: Option<Duration>,
    interrupt: Option<Arc<AtomicBool>>,
}

impl AnalysisOptions {
    /// No assumptions, the embedded solver and no timeout.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks about just these rules, and not about a whole system or program.
    pub fn rules(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { rules: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Whether to ask only about each loop over a rule set of a program, and not about the program.
    pub fn loops_only(self, loops_only: bool) -> Self {
        Self { loops_only, ..self }
    }

    /// Whether to take termination as given where it cannot be proved.
    pub fn assume_terminating(self, assume_terminating: bool) -> Self {
        Self { assume_terminating, ..self }
    }

    /// Leaves the pair with this [number](crate::analysis::AnalyzedPair::number) out of the verdict, which
    /// then repeats `assumption`: why no graph in a derivation ever contains the pair.
    pub fn exclude(mut self, pair: usize, assumption: impl Into<String>) -> Self {
        self.excluded.insert(pair, assumption.into());
        self
    }

    /// Whether [`Analysis::pairs`](crate::analysis::Analysis::pairs) lists all strongly joinable pairs, and
    /// not just the first few hundred. They are always counted.
    pub fn strong_pairs(self, strong_pairs: bool) -> Self {
        Self { strong_pairs, ..self }
    }

    /// Who decides arithmetic.
    pub fn solver(self, solver: Arc<dyn Solver>) -> Self {
        Self { solver: Some(solver), ..self }
    }

    /// When to stop with what has been found so far.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Stops as at a timeout once another thread sets `flag`.
    pub fn interrupt(self, flag: Arc<AtomicBool>) -> Self {
        Self { interrupt: Some(flag), ..self }
    }

    pub(crate) fn budget(&self) -> Budget {
        Budget::with_timeout(self.timeout).until(self.interrupt.clone())
    }

    pub(crate) fn chosen_solver(&self) -> &dyn Solver {
        self.solver.as_deref().unwrap_or(&EmbeddedSolver)
    }
}

/// The positions in `known` of the rules that the user has `chosen`, each once.
pub(crate) fn positions<'a>(
    file: &str,
    known: impl ExactSizeIterator<Item = &'a str> + Clone,
    chosen: &[String],
) -> Result<Vec<usize>, Error> {
    let position = |name: &String| {
        known.clone().position(|rule| rule == name).ok_or_else(|| {
            let rules = match known.len() {
                0 => "it has none at all".to_owned(),
                1 => format!("its only rule is {}", listed(known.clone())),
                _ => format!("its rules are {}", listed(known.clone())),
            };
            Error::invalid(format!("{file} has no rule `{name}`; {rules}"))
        })
    };
    chosen.iter().unique().map(position).collect()
}

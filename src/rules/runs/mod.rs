//! What running a system or a program on one graph is asked, and what comes of it.

mod meter;

use std::time::Duration;

pub(crate) use self::meter::{Halt, Meter, with_grace};
use crate::HostGraph;
use crate::rules::derivation::Application;

/// How [`System::run`](crate::System::run) and [`Program::run`](crate::Program::run) run.
#[derive(Clone, Debug)]
#[must_use]
pub struct RunOptions {
    pub(super) all: bool,
    pub(crate) rules: Option<Vec<String>>,
    pub(super) max_steps: u64,
    pub(super) trace: bool,
    pub(super) timeout: Option<Duration>,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self { all: false, rules: None, max_steps: 1_000_000, trace: false, timeout: None }
    }
}

impl RunOptions {
    /// One result, within a million steps.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to find every result, up to isomorphism.
    pub fn all(self, all: bool) -> Self {
        Self { all, ..self }
    }

    /// Applies just these rules for as long as possible, in place of all rules or of `Main`.
    pub fn rules(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { rules: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// The most applications of rules. Commands that go on for long without one count too.
    pub fn max_steps(self, max_steps: u64) -> Self {
        Self { max_steps, ..self }
    }

    /// Whether a single run keeps its [trace](Run::trace).
    pub fn trace(self, trace: bool) -> Self {
        Self { trace, ..self }
    }

    /// When to stop with the results so far.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }
}

/// The results of a run.
#[derive(Clone, Debug)]
pub struct Run {
    pub(crate) results: Vec<HostGraph>,
    pub(crate) fails: bool,
    pub(crate) trace: Vec<Application>,
    pub(super) diverges: bool,
    pub(super) steps: u64,
    pub(super) incomplete: Option<String>,
}

impl Run {
    pub(super) fn empty() -> Self {
        let (results, trace) = Default::default();
        Self { results, fails: false, trace, diverges: false, steps: 0, incomplete: None }
    }

    /// No two are isomorphic. There is none if every run that was made failed or did not end.
    pub fn results(&self) -> &[HostGraph] {
        &self.results
    }

    /// Whether a run of the program ended in failure.
    pub fn fails(&self) -> bool {
        self.fails
    }

    /// Whether the search for [all](RunOptions::all) results found a run that never ends, as it
    /// comes back to a graph. One that meets ever new graphs makes the search
    /// [incomplete](Self::incomplete) instead.
    pub fn diverges(&self) -> bool {
        self.diverges
    }

    /// The steps of a single run, if they were [asked for](RunOptions::trace), without those that
    /// the program has undone.
    pub fn trace(&self) -> &[Application] {
        &self.trace
    }

    /// The number of applications of rules.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Why there may be more results, if there may be.
    pub fn incomplete(&self) -> Option<&str> {
        self.incomplete.as_deref()
    }
}

//! What running a system or a program on one graph is asked, and what comes of it.

use std::time::Duration;

use crate::HostGraph;
use crate::budget::{Budget, Spent};
use crate::limits::Limit;

/// How [`System::run`](crate::System::run) and [`Program::run`](crate::Program::run) run.
#[derive(Clone, Debug)]
#[must_use]
pub struct RunOptions {
    pub(crate) all: bool,
    pub(crate) rules: Option<Vec<String>>,
    pub(crate) max_steps: u64,
    timeout: Option<Duration>,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self { all: false, rules: None, max_steps: 1_000_000, timeout: None }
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

    /// When to stop with the results so far.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    pub(crate) fn budget(&self) -> Budget {
        Budget::with_timeout(self.timeout)
    }

    pub(crate) fn limit_reached(&self, spent: Spent) -> String {
        match spent {
            Spent::Time => "the time ran out".into(),
            Spent::Steps => format!("the limit of {} steps was reached", self.max_steps),
        }
    }
}

/// The results of a run.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub(crate) results: Vec<HostGraph>,
    pub(crate) fails: bool,
    pub(crate) steps: u64,
    pub(crate) incomplete: Option<String>,
}

impl Run {
    /// No two are isomorphic. There is none if every run that was made failed or did not end.
    pub fn results(&self) -> &[HostGraph] {
        &self.results
    }

    /// Whether a run of the program ended in failure.
    pub fn fails(&self) -> bool {
        self.fails
    }

    /// The applications of rules.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Why the search stopped early, if it did.
    pub fn incomplete(&self) -> Option<&str> {
        self.incomplete.as_deref()
    }

    pub(crate) fn count_step(&mut self, options: &RunOptions) -> Result<(), Spent> {
        if self.steps >= options.max_steps {
            return Err(Spent::Steps);
        }
        self.steps += 1;
        Ok(())
    }

    /// Marks the run as incomplete if `size` is past the limit.
    pub(crate) fn has_room(&mut self, limit: &Limit, size: usize) -> bool {
        let excess = limit.check(size).map_err(|error| format!("there are {error}"));
        excess.map_err(|reason| self.incomplete = Some(reason)).is_ok()
    }
}

//! What a check is asked.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::Merge;

/// Which heaps must have a single normal form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Heaps {
    /// Every heap.
    #[default]
    All,
    /// All but those in which a node is certain to get one selector twice. Those stand for no
    /// concrete heap.
    Consistent,
}

/// How [`Grammar::check`](crate::Grammar::check) checks.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct CheckOptions {
    pub(crate) merge: Merge,
    pub(crate) heaps: Heaps,
    pub(crate) timeout: Option<Duration>,
    pub(crate) interrupt: Option<Arc<AtomicBool>>,
    pub(crate) stats: bool,
    pub(crate) strong_pairs: bool,
    pub(crate) for_report: bool,
    /// A lower bound than the usual one, for a search that checks many grammars.
    pub(crate) steps_for_two_rules: Option<u64>,
    pub(crate) progress: Option<Progress<usize>>,
}

/// Is told how much work is done, and one more figure.
#[derive(Clone)]
pub(crate) struct Progress<T>(pub Arc<dyn Fn(usize, T) + Send + Sync>);

impl<T> fmt::Debug for Progress<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Progress")
    }
}

impl CheckOptions {
    /// All heaps, Attestor's merges and no timeout.
    pub fn new() -> Self {
        Self::default()
    }

    /// Which externals of a rule may match the same node.
    pub fn merge(self, merge: Merge) -> Self {
        Self { merge, ..self }
    }

    /// Which heaps the question is about.
    pub fn heaps(self, heaps: Heaps) -> Self {
        Self { heaps, ..self }
    }

    /// When to stop with the pairs found so far.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Stops as at a timeout once another thread sets `flag`.
    pub fn interrupt(self, flag: Arc<AtomicBool>) -> Self {
        Self { interrupt: Some(flag), ..self }
    }

    /// Whether to collect [`Stats`](crate::Stats), which slows the check a little.
    pub fn stats(self, stats: bool) -> Self {
        Self { stats, ..self }
    }

    /// Whether [`Confluence::pairs`](crate::Confluence::pairs) lists the strongly joinable pairs too.
    /// They are always counted.
    pub fn strong_pairs(self, strong_pairs: bool) -> Self {
        Self { strong_pairs, ..self }
    }

    /// Whether to list as many strongly joinable pairs as a [report](crate::Confluence::report) can
    /// use. Unlike [`strong_pairs`](Self::strong_pairs), this never makes the check meet a limit.
    pub fn for_report(self, for_report: bool) -> Self {
        Self { for_report, ..self }
    }

    /// Calls `report`, from any thread, with the units of work done and their total.
    pub fn progress(self, report: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Progress(Arc::new(report))), ..self }
    }
}

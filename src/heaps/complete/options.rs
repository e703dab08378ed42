//! What a completion is asked.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::Algorithm;
use crate::heaps::grammar::check::Progress;
use crate::{Format, Merge};

/// How [`Grammar::complete`](crate::Grammar::complete) completes.
#[derive(Clone, Debug)]
#[must_use]
pub struct CompleteOptions {
    pub(super) algorithm: Option<Algorithm>,
    pub(super) merge: Merge,
    pub(super) plain: bool,
    pub(super) constructs_first: bool,
    pub(super) timeout: Duration,
    pub(super) interrupt: Option<Arc<AtomicBool>>,
    pub(super) progress: Option<Progress<u64>>,
    pub(crate) format: Format,
    pub(crate) name: String,
    pub(crate) original: Option<String>,
}

impl Default for CompleteOptions {
    fn default() -> Self {
        Self {
            algorithm: None,
            merge: Merge::default(),
            plain: false,
            constructs_first: false,
            timeout: Duration::from_secs(60),
            interrupt: None,
            progress: None,
            format: Format::Json,
            name: "<completed>".to_owned(),
            original: None,
        }
    }
}

impl CompleteOptions {
    /// Faithful completion with Attestor's merges, for at most a minute, written as JSON.
    pub fn new() -> Self {
        Self::default()
    }

    /// Searches with an algorithm that may change the language, in place of faithful completion.
    pub fn algorithm(self, algorithm: Algorithm) -> Self {
        Self { algorithm: Some(algorithm), ..self }
    }

    /// Which externals of a rule may match the same node.
    pub fn merge(self, merge: Merge) -> Self {
        Self { merge, ..self }
    }

    /// Whether to start from the [plain](crate::Grammar::to_plain) grammar and take only a plain
    /// result, which Attestor can use.
    pub fn plain(self, plain: bool) -> Self {
        Self { plain, ..self }
    }

    /// Whether to construct a completion before any search. That is quicker where the search would
    /// fail, but the result is mostly larger, and never plain.
    pub fn construct_first(self, constructs_first: bool) -> Self {
        Self { constructs_first, ..self }
    }

    /// When to stop with the best grammar so far. The search ends a little earlier, to leave time
    /// for checking that one.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Stops as at the timeout once another thread sets `flag`.
    pub fn interrupt(self, flag: Arc<AtomicBool>) -> Self {
        Self { interrupt: Some(flag), ..self }
    }

    /// Calls `report` with the number of grammars tried, and the fewest pairs that one left open.
    pub fn progress(self, report: impl Fn(usize, u64) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Progress(Arc::new(report))), ..self }
    }

    /// The format in which the result is written and read back, and its file in places and messages.
    pub fn output(self, format: Format, name: impl Into<String>) -> Self {
        Self { format, name: name.into(), ..self }
    }

    /// The input as text in the format of the [output](Self::output). If nothing changes, this is
    /// the result, with its comments.
    pub fn original(self, text: impl Into<String>) -> Self {
        Self { original: Some(text.into()), ..self }
    }
}

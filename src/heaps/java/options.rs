//! What to analyse, and how far.

use std::sync::Arc;
use std::time::Duration;

use super::Ltl;
use crate::kernel::search::Progress;
use crate::{Grammar, Heap};

/// How [`JavaProgram::analyze`](super::JavaProgram::analyze) analyses.
#[derive(Clone)]
#[must_use]
pub struct AnalyzeOptions {
    pub(crate) class: Option<String>,
    pub(crate) method: Option<String>,
    pub(crate) grammar: Option<Grammar>,
    /// What the preparation makes of it, if it is built in.
    pub(crate) shipped: Option<Grammar>,
    pub(super) repairs: bool,
    pub(crate) starts: Vec<Heap>,
    pub(crate) formulas: Vec<Ltl>,
    pub(crate) keeps_garbage: bool,
    pub(super) max_states: usize,
    pub(super) max_memory: usize,
    pub(super) timeout: Option<Duration>,
    pub(super) for_report: bool,
    pub(super) progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Default for AnalyzeOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl AnalyzeOptions {
    /// The method `main` from an empty heap, with a grammar that is learned, no formula and no timeout.
    pub fn new() -> Self {
        Self {
            class: None,
            method: None,
            grammar: None,
            shipped: None,
            repairs: true,
            starts: Vec::new(),
            formulas: Vec::new(),
            keeps_garbage: false,
            max_states: 200_000,
            max_memory: 4_000_000_000,
            timeout: None,
            for_report: false,
            progress: None,
        }
    }

    /// The class of the method. By default it is the one that the file names, or the only one with such a method.
    /// If it has no `main` and no method is named, every sequence of its public methods is run on a new object.
    pub fn class(self, name: &str) -> Self {
        Self { class: Some(name.into()), ..self }
    }

    /// The method to run. If it is overloaded, add its descriptor, as in `add(I)V`.
    pub fn method(self, name: &str) -> Self {
        Self { method: Some(name.into()), ..self }
    }

    /// The grammar by which heaps are folded. Its types are classes, and its selectors are fields.
    pub fn grammar(self, grammar: &Grammar) -> Self {
        Self { grammar: Some(grammar.clone()), shipped: None, ..self }
    }

    /// The grammar that was given, over which a start heap is to be read.
    pub fn given_grammar(&self) -> Option<&Grammar> {
        self.grammar.as_ref()
    }

    /// The class that was given.
    pub fn given_class(&self) -> Option<&str> {
        self.class.as_deref()
    }

    /// Takes the grammar as it is: it is not completed, and no rules are learned.
    pub fn no_repair(self) -> Self {
        Self { repairs: false, ..self }
    }

    /// Adds a start heap, whose variables are named as the method's parameters.
    pub fn initial(mut self, heap: &Heap) -> Self {
        self.starts.push(heap.clone());
        self
    }

    /// Adds a formula to check.
    pub fn ltl(mut self, formula: Ltl) -> Self {
        self.formulas.push(formula);
        self
    }

    /// Whether the proposition `L(X)` also counts the objects that no variable leads to.
    pub fn keep_garbage(self, keeps_garbage: bool) -> Self {
        Self { keeps_garbage, ..self }
    }

    /// The most states of one search. The default is 200,000.
    pub fn max_states(self, max_states: usize) -> Self {
        Self { max_states, ..self }
    }

    /// The most bytes for the states of one search. The default is 4 GB.
    pub fn max_memory(self, max_memory: usize) -> Self {
        Self { max_memory, ..self }
    }

    /// When to give up.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Whether to keep some heaps for each line, which [`Findings::report`](super::Findings::report) shows.
    pub fn for_report(self, for_report: bool) -> Self {
        Self { for_report, ..self }
    }

    /// Calls `report` now and then during each search.
    pub fn progress(self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }
}

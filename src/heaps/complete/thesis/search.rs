//! The grammars that a search meets, and what a strategy can ask about them.

use std::cell::Cell;
use std::fmt;
use std::sync::{Arc, OnceLock};

use super::algorithm::Settings;
use super::{Algorithm, Change};
use crate::base::Budget;
use crate::heaps::grammar::Normalizer;
use crate::{CheckOptions, Confluence, CriticalPair, Error, Grammar, Heap, Joinability};

/// How far a grammar is from what is wanted. A search ends at zero. Closures are losses.
pub trait Loss: Send + Sync {
    /// The loss of `candidate`.
    fn of(&self, candidate: &Candidate) -> u64;
}

impl<F: Fn(&Candidate) -> u64 + Send + Sync> Loss for F {
    fn of(&self, candidate: &Candidate) -> u64 {
        self(candidate)
    }
}

/// What all candidates of one search share.
#[derive(Debug)]
pub(super) struct Task {
    pub input: Grammar,
    pub check: CheckOptions,
    pub budget: Budget,
    pub settings: Settings,
    /// Whether the input is locally concretizable.
    pub is_local: OnceLock<bool>,
}

/// A grammar that a search has reached, with its critical pairs. Clones share their data.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub(super) task: Arc<Task>,
    survey: Arc<Confluence>,
    steps: Arc<[String]>,
}

impl Candidate {
    pub(super) fn first(
        input: &Grammar,
        check: &CheckOptions,
        budget: &Budget,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let survey = input.survey(check, budget)?.into();
        let (input, check, budget) = (input.clone(), check.clone(), budget.clone());
        let task =
            Task { input, check, budget, settings: settings.clone(), is_local: OnceLock::new() };
        Ok(Self { task: task.into(), survey, steps: Arc::default() })
    }

    /// `None` if the pairs of the new grammar cannot all be found.
    fn after(&self, Change { grammar, step }: Change) -> Option<Self> {
        let survey = grammar.survey(&self.task.check, &self.task.budget).ok()?;
        let steps = self.steps.iter().cloned().chain([step]).collect();
        survey.is_complete().then(|| Self { task: self.task.clone(), survey: survey.into(), steps })
    }

    /// The grammar.
    pub fn grammar(&self) -> &Grammar {
        self.survey.grammar()
    }

    /// The grammar from which the search started.
    pub fn input(&self) -> &Grammar {
        &self.task.input
    }

    /// One line for each change that led here.
    pub fn steps(&self) -> &[String] {
        &self.steps
    }

    /// The critical pairs that are neither strongly joinable nor blocked, smallest first.
    pub fn remaining(&self) -> impl Iterator<Item = CriticalPair<'_>> {
        self.survey.open_pairs()
    }

    /// For each remaining pair that is decided, a normal form of each side. The two have the same
    /// variables, one on each persistent node.
    pub fn normal_forms(&self) -> impl Iterator<Item = [Heap; 2]> {
        let mut normalizer = Normalizer::new(self.grammar(), self.task.check.merge).ok();
        let mut budget = self.task.budget.clone();
        let decided = self.remaining().filter(|pair| pair.joinability() != Joinability::Undecided);
        decided.map_while(move |pair| {
            budget.check_time().ok()?;
            let normalizer = normalizer.as_mut()?;
            let [a, b] = pair.sides().map(|side| normalizer.normal_form(&side, &mut budget).ok());
            Some([a?, b?])
        })
    }
}

/// The moves, the loss and the requirements of an [`Algorithm`], for its strategy to use.
pub struct Search<'a> {
    algorithm: &'a Algorithm,
    progress: &'a dyn Fn(usize, u64),
    tried: Cell<usize>,
    fewest: Cell<u64>,
}

impl fmt::Debug for Search<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Search").field("tried", &self.tried()).finish_non_exhaustive()
    }
}

impl<'a> Search<'a> {
    pub(super) fn new(
        algorithm: &'a Algorithm,
        start: &Candidate,
        progress: &'a dyn Fn(usize, u64),
    ) -> Self {
        let fewest = Cell::new(start.remaining().count() as u64);
        Self { algorithm, progress, tried: Cell::new(0), fewest }
    }

    /// The number of moves.
    pub fn moves(&self) -> usize {
        self.algorithm.moves.len()
    }

    /// The grammars that the move with this index makes of `from`, each checked when it is asked
    /// for. Those that cannot be checked are left out, and there are none once the time has run out.
    pub fn successors<'b>(
        &'b self,
        from: &'b Candidate,
        index: usize,
    ) -> Box<dyn Iterator<Item = Candidate> + 'b> {
        let has_time = || from.task.budget.check_time().is_ok();
        let chosen = self.algorithm.moves.get(index).filter(|_| has_time());
        let changes = chosen.into_iter().flat_map(|chosen| chosen.changes(from));
        Box::new(changes.take_while(move |_| has_time()).filter_map(|change| {
            self.tried.set(self.tried() + 1);
            (self.progress)(self.tried(), self.fewest.get());
            from.after(change)
        }))
    }

    /// The number of grammars that have been checked.
    pub fn tried(&self) -> usize {
        self.tried.get()
    }

    /// The loss of `candidate`.
    pub fn loss(&self, candidate: &Candidate) -> u64 {
        self.algorithm.loss.of(candidate)
    }

    /// Whether `candidate` meets all requirements. That may take longer than finding its loss.
    pub fn accepts(&self, candidate: &Candidate) -> bool {
        let accepts = self.algorithm.requirements.iter().all(|check| check.holds(candidate));
        if accepts {
            self.fewest.set(self.fewest.get().min(candidate.remaining().count() as u64));
        }
        accepts
    }
}

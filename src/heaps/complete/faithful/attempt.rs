//! Completes one part of a grammar: by a short search, else by the construction, else by a longer search.
//!
//! The search comes first, since its results are closer to the input and may need no limit on folding.

use std::cell::OnceCell;

use super::language::Definitions;
use super::plan::Plan;
use super::polish::Polisher;
use super::search::Search;
use super::{Found, construct, forms, keeps_languages, moves, require_form};
use crate::base::{Budget, Name};
use crate::heaps::grammar::Folding;
use crate::heaps::normal_forms::Effort;
use crate::{CheckOptions, Error, Grammar};

/// The steps of the search before the construction has its turn, and in all. A step is about ten nanoseconds.
/// The first is a little more than the hardest plain result in `benches/structures` takes.
const SEARCH_STEPS: [u64; 2] = [65_000_000, 250_000_000];
const CONSTRUCTION_STEPS: u64 = 200_000_000;
/// To look for a result that keeps local concretizability, where one has lost it.
const STEPS_TO_DO_BETTER: u64 = 50_000_000;
/// What it counts for to look for rules that keep local concretizability.
const LOCALIZING_STEPS: usize = 10_000_000;
/// To prove that a plan keeps the languages. A failure counts as having taken them all.
const PLAN_STEPS: u64 = 100_000_000;

pub(super) struct Attempt<'a> {
    pub input: &'a Grammar,
    pub check: &'a CheckOptions,
    /// Whether no limit on folding may be left.
    pub plain: bool,
    pub constructs_first: bool,
    /// The names that other parts have.
    pub reserved: &'a [Name],
    pub budget: &'a Budget,
    pub progress: &'a dyn Fn(usize, u64),
    /// Whether the input is locally concretizable.
    pub is_local: OnceCell<bool>,
}

impl Attempt<'_> {
    /// A faithful completion, or else the grammar with the fewest bad pairs that was met.
    pub fn run(&self) -> Result<Found, Error> {
        let plan = Plan::new(self.input, self.reserved);
        let mut search = Search::new(self.input, self.check, self.plain, self.budget);
        let mut eager = plan.clone();
        search.start(plan.clone(), 0);
        for entry in eager.entries.iter_mut().filter(|entry| entry.piece.folding != Folding::All) {
            entry.piece.folding = Folding::All;
            eager.steps = vec!["lifted the limits on folding".to_owned()];
        }
        if let Some(eager) = eager.without_stagnant_rules() {
            search.start(eager, moves::price::LIFT_LIMITS);
        }
        let mut obstacle = None;
        if !self.plain {
            let steps = if self.constructs_first { 0 } else { SEARCH_STEPS[0] };
            if let Some(found) = self.search(&mut search, steps)? {
                return Ok(found);
            }
            let budget = &mut self.budget.with_steps(CONSTRUCTION_STEPS);
            let accepted = &mut |plan: &Plan, budget: &mut Budget| self.constructed(plan, budget);
            match construct::construct(self.input, &plan, self.check, budget, accepted) {
                Ok(found) => return Ok(found),
                Err(found) => obstacle = Some(found.describe(self.input)),
            }
        }
        if let Some(found) = self.search(&mut search, SEARCH_STEPS[1])? {
            return Ok(found);
        }
        let (grammar, definitions, steps) = match search.best {
            Some((_, plan)) => (plan.grammar()?, plan.definitions()?, plan.story()),
            None => (self.input.clone(), self.input.clone(), Vec::new()),
        };
        Ok(Found { grammar, definitions: Definitions::new(definitions), steps, obstacle })
    }

    fn is_local(&self) -> bool {
        let decide =
            || self.input.is_locally_concretizable(Effort::FULL, self.budget) == Some(true);
        *self.is_local.get_or_init(decide)
    }

    /// Goes on with the search until it has taken so many `steps`.
    fn search(&self, search: &mut Search, mut steps: u64) -> Result<Option<Found>, Error> {
        // A completion that has lost local concretizability.
        let mut fallback = None;
        while let Some(plan) = search.next(steps, self.progress) {
            let (input, check, definitions) = (self.input, self.check, &plan.definitions()?);
            let mut polisher = Polisher { input, definitions, check, budget: &mut search.budget };
            let plan = polisher.polish(plan);
            if self.plain && !plan.is_plain() {
                continue;
            }
            let local = if self.is_local() { polisher.localized(&plan, false) } else { None };
            let mut accepted = |plan: &Plan| {
                (!self.plain || plan.is_plain()).then_some(())?;
                let found = self.accepted(plan, definitions);
                search.charge(if found.is_none() { PLAN_STEPS as usize } else { 0 });
                found
            };
            if let Some(found) = local.and_then(|plan| accepted(&plan)) {
                return Ok(Some(found));
            }
            fallback = fallback.or_else(|| accepted(&plan));
            search.charge(LOCALIZING_STEPS);
            match fallback {
                Some(_) if !self.is_local() => break,
                Some(_) if !self.plain => steps = steps.min(search.spent() + STEPS_TO_DO_BETTER),
                _ => {}
            }
        }
        Ok(fallback)
    }

    fn constructed(&self, plan: &Plan, budget: &mut Budget) -> Option<Found> {
        let grammar = plan.grammar().ok()?;
        forms::prove([self.input, &grammar, &grammar], self.check.merge, forms::QUICK, budget)
            .ok()?;
        let mut polisher =
            Polisher { input: self.input, definitions: &grammar, check: self.check, budget };
        let local = if self.is_local() { polisher.localized(plan, true) } else { None };
        let found = local.iter().chain([plan]).find_map(|plan| self.accepted(plan, &grammar));
        _ = budget.charge(if found.is_none() { PLAN_STEPS as usize } else { 0 });
        found
    }

    /// `definitions` are those of `plan`, unless it has gained nonterminals since.
    fn accepted(&self, plan: &Plan, definitions: &Grammar) -> Option<Found> {
        let is_extended = plan.nonterminals.len() > definitions.nonterminals().len();
        let definitions = if is_extended { plan.definitions().ok()? } else { definitions.clone() };
        let (grammar, definitions) = (plan.grammar().ok()?, Definitions::new(definitions));
        let is_fit = require_form(self.input, &grammar, self.budget).is_ok()
            && keeps_languages(
                [self.input, &grammar],
                &definitions,
                &self.budget.with_steps(PLAN_STEPS),
            );
        is_fit.then(|| Found { grammar, definitions, steps: plan.story(), obstacle: None })
    }
}

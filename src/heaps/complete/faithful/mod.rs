//! Completion that keeps the language, and loses nothing of what folding abstracts.
//!
//! `docs/faithful.md` has the definition and the method. What is called faithful rests on [`prove`]
//! alone, never on the search.

mod construct;
mod define;
mod fixpoint;
mod forms;
mod fragments;
mod inline;
mod language;
mod lemmas;
mod moves;
mod peel;
mod plan;
mod polish;
mod repeat;
mod search;
mod survey;
mod terminate;

use std::cell::LazyCell;

pub use forms::NormalForms;

use self::plan::Plan;
use self::polish::Polisher;
use self::search::Search;
use crate::base::Budget;
use crate::heaps::grammar::Folding;
use crate::heaps::normal_forms::{Effort, is_increasing};
use crate::{CheckOptions, Error, Grammar};

/// What the prover may spend on a guess, and on what a verdict needs.
const LEMMA_STEPS: u64 = 10_000_000;
const PROOF_STEPS: u64 = 200_000_000;

/// A grammar with the languages of the input, and how it was made.
pub(super) struct Found {
    pub grammar: Grammar,
    /// The same languages by fewer rules, which makes them easier to prove the same.
    pub definitions: Grammar,
    pub steps: Vec<String>,
}

impl Found {
    pub fn new(grammar: Grammar, steps: Vec<String>) -> Self {
        Self { definitions: grammar.clone(), grammar, steps }
    }
}

/// A faithful completion, or else the grammar with the fewest bad pairs that was met. `progress`
/// gets the number of grammars tried, and those fewest pairs. With `plain`, no limit on folding is left.
pub(super) fn search(
    input: &Grammar,
    check: &CheckOptions,
    plain: bool,
    budget: &Budget,
    progress: &dyn Fn(usize, u64),
) -> Result<Found, Error> {
    if std::env::var("CONSTRUCT").is_ok() {
        let found = construct::construct(input, check, &mut budget.with_steps(500_000_000), &mut |plan, _| {
            Some(Found { definitions: plan.definitions().ok()?, ..Found::new(plan.grammar().ok()?, plan.story()) })
        });
        return Ok(found.unwrap_or_else(|_| Found::new(input.clone(), Vec::new())));
    }
    let (mut search, plan) = (Search::new(input, check, plain, budget), Plan::new(input));
    let mut eager = plan.clone();
    search.start(plan, 0);
    for entry in eager.entries.iter_mut().filter(|entry| entry.piece.folding != Folding::All) {
        entry.piece.folding = Folding::All;
        eager.steps = vec!["lifted the limits on folding".to_owned()];
    }
    eager
        .without_stagnant_rules()
        .into_iter()
        .for_each(|plan| search.start(plan, moves::price::LIFT_LIMITS));
    let is_local = LazyCell::new(|| input.is_locally_concretizable(Effort::FULL, budget));
    let accepted = |plan: &Plan, definitions: &Grammar| {
        let is_extended = plan.nonterminals.len() > definitions.nonterminals().len();
        let definitions = if is_extended { plan.definitions().ok()? } else { definitions.clone() };
        let grammar = plan.grammar().ok()?;
        let is_fit = (!plain || grammar.is_plain())
            && require_form(input, &grammar, budget).is_ok()
            && keeps_languages([input, &grammar, &definitions], budget);
        is_fit.then(|| Found { grammar, definitions, steps: plan.story() })
    };
    // A completion that has lost local concretizability.
    let mut fallback = None;
    while let Some(plan) = search.next(progress) {
        let definitions = plan.definitions()?;
        let polisher = Polisher { input, definitions: &definitions, check, budget };
        let plan = polisher.polish(plan);
        let local = if *is_local == Some(true) { polisher.localized(&plan) } else { None };
        if let Some(found) = local.and_then(|plan| accepted(&plan, &definitions)) {
            return Ok(found);
        }
        fallback = fallback.or_else(|| accepted(&plan, &definitions));
        match fallback {
            Some(found) if *is_local != Some(true) => return Ok(found),
            Some(_) if !plain => search.hurry(),
            _ => {}
        }
    }
    if let Some(found) = fallback {
        return Ok(found);
    }
    Ok(match search.best {
        Some((_, plan)) => {
            Found { definitions: plan.definitions()?, ..Found::new(plan.grammar()?, plan.story()) }
        }
        None => Found::new(input.clone(), Vec::new()),
    })
}

/// Proves that `output`, which must be confluent, is a faithful completion, or says why not.
/// `definitions` are as in [`Found`]. Nothing is taken for granted about them.
pub(super) fn prove(
    [input, output, definitions]: [&Grammar; 3],
    check: &CheckOptions,
    budget: &Budget,
) -> Result<Vec<NormalForms>, String> {
    require_form(input, output, budget)?;
    language::prove([input, output, definitions], budget)?;
    forms::prove([input, output, definitions], check.merge, forms::FULL, budget)
        .map_err(|found| found.reason)
}

/// The result must stay increasing in the rules that fold, and a data structure grammar.
fn require_form(input: &Grammar, output: &Grammar, budget: &Budget) -> Result<(), String> {
    let stagnates = |grammar: &Grammar| {
        grammar
            .rules()
            .iter()
            .any(|rule| rule.folding != Folding::Never && !is_increasing(&rule.body))
    };
    let is_sound = |grammar: &Grammar| grammar.is_data_structure_grammar(budget);
    if stagnates(output) && !stagnates(input) {
        Err("the result folds with a rule that is not increasing".to_owned())
    } else if is_sound(output) != Some(true) && is_sound(input) != Some(false) {
        Err("it is not proved that the result is a data structure grammar".to_owned())
    } else {
        Ok(())
    }
}

/// Whether `output`, which need not be confluent, is proved to have the languages of `input`.
pub(super) fn keeps_languages(grammars: [&Grammar; 3], budget: &Budget) -> bool {
    language::prove(grammars, budget).is_ok()
}

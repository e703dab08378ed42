//! Takes turns between the search for a proof and that for a countermodel, and checks what either
//! finds.

use super::cores::Cores;
use super::model::{MOST_CELLS, Model};
use super::proof::Sequent;
use super::refute::Tester;
use super::search::{Aids, Search};
use super::{Claim, Proof, Theory, member, replay};
use crate::base::{Budget, Spent};

const ROUNDS: usize = 12;
/// Cores are not worth making for a claim that takes no more.
const STEPS_FOR_EASY_CLAIMS: u64 = 30_000;
/// A few seconds.
const MOST_DETOUR_STEPS: u64 = 300_000_000;
/// The search recurses once for each goal on its path and each cell that it parses.
const STACK_BYTES: usize = 256 << 20;

pub(crate) enum Decision {
    Valid(Proof),
    Invalid(Model),
    Unknown(String),
}

/// What a search has found, which has yet to be checked.
pub(super) enum Outcome {
    Proved(Proof),
    Refuted(Model),
    Open,
}

pub(crate) fn reason(spent: Spent) -> String {
    let limit = spent.reason("the limit of steps was reached");
    format!("{limit} before a proof or a counterexample was found")
}

impl Theory {
    pub(crate) fn decide(&self, claim: &Claim, budget: &mut Budget) -> Decision {
        let decide =
            || self.take_turns(claim, budget).unwrap_or_else(|s| Decision::Unknown(reason(s)));
        std::thread::scope(|scope| {
            match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, decide) {
                Ok(thread) => {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                }
                Err(error) => Decision::Unknown(format!("the prover could not start: {error}")),
            }
        })
    }

    fn take_turns(&self, claim: &Claim, budget: &mut Budget) -> Result<Decision, Spent> {
        if claim.left.atoms.len().max(claim.right.atoms.len()) > MOST_CELLS {
            return Ok(Decision::Unknown(format!(
                "a side has more than the prover's limit of {MOST_CELLS} cells, nodes and calls"
            )));
        }
        let sequent = Sequent::from(claim);
        // What a detour finds may not hold for the claim itself, which is then no fault.
        let found = budget
            .lend(detour_steps(budget), |budget| self.take_detours(&sequent, &claim.hints, budget));
        match found {
            Ok(Outcome::Proved(proof)) if replay::replay(self, claim, &proof).is_ok() => {
                return Ok(Decision::Valid(proof));
            }
            Ok(Outcome::Refuted(model)) if self.is_counterexample(claim, &model, budget)? => {
                return Ok(Decision::Invalid(model));
            }
            _ => {}
        }
        Ok(match self.search(&sequent, Aids { hints: &claim.hints, lemmas: &[] }, budget)? {
            Outcome::Proved(proof) => match replay::replay(self, claim, &proof) {
                Ok(()) => Decision::Valid(proof),
                Err(complaint) => rejected(&format!("a proof, because {complaint}")),
            },
            Outcome::Refuted(model) => match self.is_counterexample(claim, &model, budget)? {
                true => Decision::Invalid(model),
                false => rejected("a counterexample"),
            },
            Outcome::Open => {
                Decision::Unknown("the search ended with no proof and no counterexample".to_owned())
            }
        })
    }

    /// Searches for an easier claim in the place of one with a long left side, or with ambiguous predicates.
    fn take_detours(
        &self,
        claim: &Sequent,
        hints: &[[usize; 2]],
        budget: &mut Budget,
    ) -> Result<Outcome, Spent> {
        if let Some(proof) = self.prove_shortened(claim, budget)? {
            return Ok(Outcome::Proved(proof));
        }
        let Some(leads) = Cores::leads(self, claim, hints, budget)? else {
            return Ok(Outcome::Open);
        };
        let directly = |budget: &mut _| self.search(claim, Aids { hints, lemmas: &[] }, budget);
        if let Ok(outcome @ Outcome::Proved(_)) = budget.lend(STEPS_FOR_EASY_CLAIMS, directly) {
            return Ok(outcome);
        }
        let Some(cores) = Cores::new(self, leads, budget)? else { return Ok(Outcome::Open) };
        let (theory, restated) = cores.restated(claim, budget)?;
        let hints = &Vec::from_iter(hints.iter().map(|hint| hint.map(|p| cores.core(p))));
        Ok(match theory.search(&restated, Aids { hints, lemmas: cores.lemmas() }, budget)? {
            Outcome::Proved(proof) => {
                cores.proof(claim, proof, budget)?.map_or(Outcome::Open, Outcome::Proved)
            }
            outcome => outcome,
        })
    }

    pub(super) fn search(
        &self,
        claim: &Sequent,
        aids: Aids,
        budget: &mut Budget,
    ) -> Result<Outcome, Spent> {
        let tester = Tester::new(self);
        let mut search = Search::new(self, &tester, claim, budget);
        search.take(aids);
        for _ in 0..ROUNDS {
            if let Some(proof) = search.round()? {
                return Ok(Outcome::Proved(proof));
            }
            if !search.was_short || search.countermodel.is_some() {
                break;
            }
        }
        while search.refute()? {}
        Ok(search.countermodel.map_or(Outcome::Open, Outcome::Refuted))
    }

    fn is_counterexample(
        &self,
        claim: &Claim,
        model: &Model,
        budget: &mut Budget,
    ) -> Result<bool, Spent> {
        let variables = (&model.values[..], claim.names.len());
        let mut holds =
            |side| member::is_model(&self.system, &model.cells, side, variables, budget);
        Ok(holds(&claim.left)? && !holds(&claim.right)?)
    }
}

/// Half of the steps, so that the search for the claim itself keeps its chance.
fn detour_steps(budget: &Budget) -> u64 {
    MOST_DETOUR_STEPS.min(budget.steps_left() / 2)
}

fn rejected(what: &str) -> Decision {
    debug_assert!(false, "the checker rejected {what}");
    Decision::Unknown(format!("the checker rejected {what}; this is a bug in grafold"))
}

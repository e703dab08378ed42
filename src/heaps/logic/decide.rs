//! Takes turns between the search for a proof and that for a countermodel, and checks what either
//! finds.

use super::model::{MOST_CELLS, Model};
use super::proof::Sequent;
use super::refute::Tester;
use super::search::Search;
use super::{Claim, Proof, Theory, member, replay};
use crate::base::{Budget, Spent};

const ROUNDS: usize = 12;
/// The search recurses once for each goal on its path and each cell that it parses.
const STACK_BYTES: usize = 256 << 20;

pub(crate) enum Decision {
    Valid(Proof),
    Invalid(Model),
    Unknown(String),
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
        let (sequent, tester) = (Sequent::from(claim), Tester::new(self));
        let mut search = Search::new(self, &tester, &sequent, budget);
        for _ in 0..ROUNDS {
            if let Some(proof) = search.round()? {
                return Ok(match replay::replay(self, claim, &proof) {
                    Ok(()) => Decision::Valid(proof),
                    Err(complaint) => rejected(&format!("a proof, because {complaint}")),
                });
            }
            if !search.was_short || search.countermodel.is_some() {
                break;
            }
        }
        while search.refute()? {}
        if let Some(model) = search.countermodel.take() {
            return self.confirm(claim, model, search.goals.budget);
        }
        Ok(Decision::Unknown("the search ended with no proof and no counterexample".to_owned()))
    }

    fn confirm(&self, claim: &Claim, model: Model, budget: &mut Budget) -> Result<Decision, Spent> {
        let variables = (&model.values[..], claim.names.len());
        let mut holds =
            |side| member::is_model(&self.system, &model.cells, side, variables, budget);
        Ok(match holds(&claim.left)? && !holds(&claim.right)? {
            true => Decision::Invalid(model),
            false => rejected("a counterexample"),
        })
    }
}

fn rejected(what: &str) -> Decision {
    debug_assert!(false, "the checker rejected {what}");
    Decision::Unknown(format!("the checker rejected {what}; this is a bug in grafold"))
}

//! Where the searches of this module stop. `docs/normal-forms.md` lists the bounds.

pub(super) use crate::base::limits::{
    CONTEXTS, HANDINGS, KEPT_SIZE, LOOSE_NODES, NEW_RULES, START_SIZE,
};
use crate::base::{Budget, Spent};
use crate::{Error, ErrorKind};

/// A step is about the work of copying one node or edge.
pub(super) const UNFOLD_STEPS: u64 = 200_000_000;
pub(super) const SIGNATURE_STEPS: u64 = 10_000_000;
/// For the warning that a grammar is no data structure grammar.
pub(super) const QUICK_SIGNATURE_STEPS: u64 = 500_000;
/// For deriving the other rules of a nonterminal from its local ones, before the prover is asked.
pub(super) const DERIVATION_STEPS: u64 = 300_000;
pub(super) const NORMAL_STEPS: u64 = 40_000_000;

/// What the prover may spend on one grammar.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    /// For each question.
    pub steps: u64,
    /// After so many questions that it has left open, it is asked no more.
    pub patience: usize,
    /// Nor after so many in all.
    pub questions: usize,
}

impl Effort {
    pub const FULL: Self = Self { steps: 20_000_000, patience: 6, questions: 5_000 };
    /// What holds with this holds with room to spare with the other.
    pub const QUICK: Self = Self { steps: 2_000_000, patience: 4, questions: 1_000 };
}

/// A normal form that adds so many more rules than the grammar had is made to need no proof.
pub(super) const PROVABLE_RULES: usize = 100;
/// The most rules behind two nonterminals that a normal form asks the prover to compare.
pub(super) const COMPARED_RULES: usize = 50;
/// How often a normal form tries to prove that a new nonterminal is a known one.
pub(super) const IDENTIFICATIONS: usize = 32;

pub(super) fn spent(spent: Spent) -> Error {
    let message = spent.reason("the search takes more steps than its limit allows");
    Error::new(ErrorKind::Limit, message)
}

pub(super) fn charge(budget: &mut Budget, steps: usize) -> Result<(), Error> {
    budget.charge(steps).map_err(spent)
}

/// Charges for making a heap of about this size and putting it into a set.
pub(super) fn charge_heap(budget: &mut Budget, size: usize) -> Result<(), Error> {
    charge(budget, 4 * size)
}

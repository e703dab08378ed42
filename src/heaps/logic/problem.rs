//! What a script of SL-COMP holds: predicates, and questions about them.

use super::{Claim, Predicate, System};
use crate::base::Name;

/// Inductive predicates, and an entailment between two formulas over them for each `check-sat`.
#[derive(Clone, Debug)]
pub struct Problem {
    pub(crate) system: System,
    /// There is at least one.
    pub(crate) questions: Vec<Question>,
}

#[derive(Clone, Debug)]
pub(crate) struct Question {
    /// What the claim calls besides the predicates of the script. They are numbered after those.
    pub predicates: Vec<Predicate>,
    pub claim: Claim,
}

/// The inductive predicates of a script, with all their models.
#[derive(Clone, Debug)]
pub struct Predicates {
    pub(crate) system: System,
    /// The name of each sort of locations: that of its records, if it has any.
    pub(crate) sorts: Vec<Name>,
    /// For each predicate of the script, the sorts of its parameters.
    pub(crate) parameters: Vec<Vec<usize>>,
    /// For each kind of cell, the sorts of its location and its fields.
    pub(crate) layouts: Vec<Vec<usize>>,
}

impl Problem {
    pub(crate) fn system_of(&self, question: &Question) -> System {
        let mut system = self.system.clone();
        system.predicates.extend_from_slice(&question.predicates);
        system
    }
}

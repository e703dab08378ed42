//! The validity checks of the thesis's section 5.1.3.

use super::Candidate;
use crate::heaps::complete::language::added_rules;
use crate::heaps::normal_forms::{Effort, Property};
use crate::{Grammar, Rule};

/// A check that a changed grammar must pass. Closures and properties are requirements.
pub trait Requirement: Send + Sync {
    /// Whether `candidate` passes.
    fn holds(&self, candidate: &Candidate) -> bool;
}

impl<F: Fn(&Candidate) -> bool + Send + Sync> Requirement for F {
    fn holds(&self, candidate: &Candidate) -> bool {
        self(candidate)
    }
}

/// A grammar passes if it is shown to have the property, or differs from the input only in what
/// folds. Where the input is not locally concretizable, the thesis's test of the new rules is used.
impl Requirement for Property {
    fn holds(&self, candidate: &Candidate) -> bool {
        let (task, grammar) = (&candidate.task, candidate.grammar());
        let added = added_rules(&task.input, grammar);
        let is_local = |g: &Grammar| g.is_locally_concretizable(Effort::QUICK, &task.budget);
        match self {
            _ if added.as_ref().is_some_and(Vec::is_empty) => true,
            Self::DataStructure => grammar.is_data_structure_grammar(&task.budget) == Some(true),
            Self::LocallyConcretizable => {
                if *task.is_local.get_or_init(|| is_local(&task.input) == Some(true)) {
                    return is_local(grammar) == Some(true);
                }
                let added = added.unwrap_or_else(|| grammar.rules().iter().collect());
                added.iter().all(|rule| writes_its_selectors(grammar, rule))
            }
            _ => grammar.has_within(*self, &task.budget) == Some(true),
        }
    }
}

/// Whether the calls of `rule` have only reduction tentacles on its externals.
fn writes_its_selectors(grammar: &Grammar, rule: &Rule) -> bool {
    rule.body.hyperedges.iter().all(|edge| {
        let reduction = grammar.reduction(grammar.callee(edge));
        let mut tentacles = edge.nodes.iter().enumerate();
        tentacles.all(|(i, node)| reduction >> i & 1 == 1 || !rule.body.externals.contains(node))
    })
}

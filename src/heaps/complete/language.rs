//! What a change of the rules has done to the languages.

use crate::base::Budget;
use crate::heaps::normal_forms::HeapSet;
use crate::{Grammar, Heap, Rule};

/// About two seconds for the prover. An answer that it misses by then seldom comes later.
const STEPS: u64 = 200_000_000;

/// Whether each nonterminal of the input derives the same heaps in the result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// It is proved that each does.
    Kept,
    /// One does not.
    #[non_exhaustive]
    Changed {
        /// That nonterminal.
        nonterminal: String,
        /// A heap that it derives in only one of the grammars.
        heap: Box<Heap>,
        /// Whether that grammar is the result.
        is_new: bool,
    },
    /// Neither was shown.
    #[non_exhaustive]
    Unknown {
        /// Why not.
        reason: String,
    },
}

impl Language {
    pub(super) fn of(input: &Grammar, output: &Grammar, budget: &Budget) -> Self {
        let mut names = input.nonterminals().iter().map(|nonterminal| &nonterminal.name);
        if let Some(name) = names.find(|name| output.nonterminal(name).is_none()) {
            return Self::Unknown { reason: format!("the result has no nonterminal `{name}`") };
        }
        // The rules of the input cannot call a new nonterminal.
        let is_apart = |rule: &&Rule| input.nonterminal(rule.nonterminal()).is_none();
        if added_rules(input, output).is_some_and(|added| added.iter().all(is_apart)) {
            return Self::Kept;
        }
        let found = input.equivalence_within(output, budget.with_steps(STEPS));
        let mut language = Self::Kept;
        for comparison in found.comparisons() {
            for (inclusion, is_new) in
                [(comparison.forward(), false), (comparison.backward(), true)]
            {
                if let Some(heap) = inclusion.counterexample() {
                    let nonterminal = comparison.nonterminal().to_owned();
                    return Self::Changed { nonterminal, heap: heap.clone().into(), is_new };
                }
                if let Some(reason) = inclusion.reason() {
                    language = Self::Unknown { reason: reason.to_owned() };
                }
            }
        }
        language
    }
}

/// The rules that only `output` has, whichever of them fold. `None` if it lacks one of `input`.
pub(super) fn added_rules<'a>(input: &Grammar, output: &'a Grammar) -> Option<Vec<&'a Rule>> {
    let mut known = HeapSet::default();
    let count = input.rules().iter().filter(|rule| known.insert(rule.head, &rule.body).1).count();
    let (mut is_kept, mut added) = (vec![false; count], Vec::new());
    for rule in output.rules() {
        let number = input.nonterminal(rule.nonterminal()).map(|x| known.insert(x, &rule.body).0);
        match number.and_then(|number| is_kept.get_mut(number)) {
            Some(is_kept) => *is_kept = true,
            None => added.push(rule),
        }
    }
    is_kept.iter().all(|&is_kept| is_kept).then_some(added)
}

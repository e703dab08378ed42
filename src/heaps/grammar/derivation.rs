//! Evidence: sequences of folds that the checker in `replay` has confirmed.

use super::Heap;

/// One fold. Nodes have the same names in all heaps of a derivation.
#[derive(Clone, Debug)]
pub struct Step {
    pub(super) rule: usize,
    pub(super) matched: Heap,
    pub(super) replacement: Heap,
    pub(super) result: Heap,
}

impl Step {
    /// The rule, as an index into [`Grammar::rules`](crate::Grammar::rules).
    pub fn rule(&self) -> usize {
        self.rule
    }

    /// The part of the heap that the rule matches.
    pub fn matched(&self) -> &Heap {
        &self.matched
    }

    /// The nonterminal edge that takes its place.
    pub fn replacement(&self) -> &Heap {
        &self.replacement
    }

    /// The whole heap after the fold.
    pub fn result(&self) -> &Heap {
        &self.result
    }
}

/// A normal form, and how a heap folds to it.
#[derive(Clone, Debug)]
pub struct Derivation {
    pub(super) steps: Vec<Step>,
    pub(super) normal_form: Heap,
}

impl Derivation {
    /// The folds, in order. [`Grammar::fold`](crate::Grammar::fold) records them only on request.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The heap at the end, which no rule folds.
    pub fn normal_form(&self) -> &Heap {
        &self.normal_form
    }
}

/// A heap with two different normal forms: the proof that a grammar is not confluent.
///
/// Only a checker that shares no search with the analysis can make one. It has confirmed each fold,
/// that no rule folds either end, and that the ends are not isomorphic.
#[derive(Clone, Debug)]
pub struct Witness {
    pub(super) heap: Heap,
    pub(super) derivations: [Derivation; 2],
}

impl Witness {
    /// The heap. Program variables pin the nodes that both first folds keep.
    pub fn heap(&self) -> &Heap {
        &self.heap
    }

    /// The two ways to fold it.
    pub fn derivations(&self) -> &[Derivation; 2] {
        &self.derivations
    }
}

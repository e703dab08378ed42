//! The moves of a search, and the six of the thesis's section 5.1.2.

use super::{Candidate, handle, nonterminal, restrict};
use crate::Grammar;

/// A kind of change to a grammar.
pub trait Move: Send + Sync {
    /// The grammars that one such change makes of `from`, the most promising first. A strategy may
    /// ask for only a few of them.
    fn changes<'a>(&'a self, from: &'a Candidate) -> Box<dyn Iterator<Item = Change> + 'a>;
}

/// A grammar that a [`Move`] proposes.
#[derive(Clone, Debug)]
pub struct Change {
    pub(super) grammar: Grammar,
    pub(super) step: String,
}

impl Change {
    /// `step` says in one line what was done.
    pub fn new(grammar: Grammar, step: impl Into<String>) -> Self {
        Self { grammar, step: step.into() }
    }
}

/// The moves of the thesis. The last four start from the two normal forms of a remaining pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Heuristic {
    /// Stops one merged instance from folding.
    RuleRestriction,
    /// Blocks folding on the heaps of all pairs that have no nonterminal edge.
    AbstractionBlocking,
    /// Adds a nonterminal with a rule for each form.
    NewNonterminal,
    /// Where each form is one edge of a new nonterminal, makes the two one.
    JoinNonterminals,
    /// Where one form is a single edge on distinct nodes, adds a rule from it to the other form.
    SingleNonterminal,
    /// Where one form is an edge and a part of the other form, adds a rule from that edge to the
    /// rest of the other form. The edge may have one node at several tentacles.
    CommonSubgraph,
}

impl Move for Heuristic {
    fn changes<'a>(&'a self, from: &'a Candidate) -> Box<dyn Iterator<Item = Change> + 'a> {
        match self {
            Self::RuleRestriction => Box::new(restrict::instances(from)),
            Self::AbstractionBlocking => Box::new(restrict::block(from).into_iter()),
            Self::NewNonterminal => Box::new(nonterminal::new(from)),
            Self::JoinNonterminals => Box::new(nonterminal::join(from)),
            Self::SingleNonterminal => Box::new(handle::rules(from, false)),
            Self::CommonSubgraph => Box::new(handle::rules(from, true)),
        }
    }
}

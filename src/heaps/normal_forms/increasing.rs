//! Increasing rules, aliases, and the removal of unit rules.

use super::bounds;
use super::builder::{Builder, Piece};
use super::set::HeapSet;
use super::signature::Signatures;
use crate::base::Budget;
use crate::heaps::grammar::Folding;
use crate::{Error, Grammar, Heap};

/// Whether a right-hand side has a selector, or else more nodes and edges than a handle. Constants
/// do not count, since no fold removes one.
pub(crate) fn is_increasing(body: &Heap) -> bool {
    let inner = (0..body.nodes.len()).filter(|&node| body.is_inner(node));
    !body.selectors.is_empty() || inner.count() + body.hyperedges.len() > 1
}

fn is_unit(body: &Heap) -> bool {
    !is_increasing(body) && body.hyperedges.len() == 1
}

impl Grammar {
    /// For each nonterminal, whether it is an *alias*: no rule calls it, and it has rules, all of
    /// them unit rules that never fold.
    pub(crate) fn aliases(&self) -> Vec<bool> {
        let mut aliases = vec![false; self.nonterminals().len()];
        self.rules().iter().for_each(|rule| aliases[rule.head] = true);
        for rule in self.rules() {
            aliases[rule.head] &= rule.folding == Folding::Never && is_unit(&rule.body);
            rule.body.hyperedges.iter().for_each(|edge| aliases[self.callee(edge)] = false);
        }
        aliases
    }

    /// The rules that are not increasing, but for those of aliases.
    pub(super) fn stagnant_rules(&self) -> Vec<usize> {
        let aliases = self.aliases();
        let rules = self.rules().iter().enumerate();
        let stagnant = rules.filter(|(_, rule)| !aliases[rule.head] && !is_increasing(&rule.body));
        stagnant.map(|(index, _)| index).collect()
    }
}

/// Refuses a grammar in which some language has a heap without edges.
pub(super) fn require_edges(grammar: &Grammar, budget: &mut Budget) -> Result<(), Error> {
    let found = Signatures::of_rules(grammar, |rule| rule.body.selectors.is_empty(), budget);
    found.complete.map_err(bounds::spent)?;
    let mut rules = grammar.rules().iter().zip(0..);
    let Some((rule, _)) =
        rules.find(|(rule, index)| found.is_live(*index) && rule.body.edge_count() == 0)
    else {
        return Ok(());
    };
    let message = format!(
        "the language of `{}` has an edgeless heap, by {}; a normal form for such a language is \
         not supported",
        rule.nonterminal(),
        rule.name()
    );
    Err(Error::unsupported(message).at(rule.place().clone()))
}

/// Replaces each unit rule by the increasing rules that chains of unit rules lead to. The other
/// rules must be increasing.
pub(super) fn remove_units(grammar: &Grammar, budget: &mut Budget) -> Result<Grammar, Error> {
    let (stagnant, rules) = (grammar.stagnant_rules(), grammar.rules_by_head());
    let keeps = |rule| stagnant.binary_search(&rule).is_err();
    let mut builder = Builder::with(grammar, 0..rules.len(), keeps);
    let mut seen = HeapSet::default();
    for rule in stagnant.iter().map(|&rule| &grammar.rules()[rule]) {
        let mut pending = std::collections::VecDeque::from([Piece::from(rule)]);
        while let Some(piece) = pending.pop_front() {
            if !is_unit(&piece.body) {
                builder.add(&grammar.nonterminals()[rule.head], piece)?;
            } else if seen.insert(rule.head, &piece.body).1 {
                for &inner in &rules[grammar.callee(&piece.body.hyperedges[0])] {
                    let inner = Piece::from(&grammar.rules()[inner]);
                    let size = piece.body.size() + inner.body.size();
                    bounds::charge_heap(budget, size)?;
                    pending.extend(piece.replace(0, &inner));
                }
            }
        }
    }
    builder.finish()
}

//! The steps of a normal form that come before Greibach's, which also takes them on its own results.
//!
//! Each gives the grammar of some signatures one property, and says whether it lacked it.

use super::builder::{Builder, Names};
use super::signature::Signatures;
use super::{clash, increasing, split};
use crate::base::Budget;
use crate::{Error, Grammar};

/// What the steps share.
pub(super) struct Work {
    pub names: Names,
    pub budget: Budget,
}

impl Work {
    pub fn make_productive(&mut self, signatures: &mut Signatures) -> Result<bool, Error> {
        let is_lacking = proper(&signatures.grammar).any(|x| signatures.of[x].is_empty());
        let next = is_lacking.then(|| signatures.live_part()).transpose()?;
        self.replace(signatures, next)
    }

    pub fn make_typed(&mut self, signatures: &mut Signatures) -> Result<bool, Error> {
        if !signatures.has_flaws() && proper(&signatures.grammar).all(|x| signatures.is_typed(x)) {
            return Ok(false);
        }
        let next = split::by_type(signatures, &mut self.names, &mut self.budget)?;
        self.replace(signatures, Some(next))
    }

    pub fn make_increasing(&mut self, signatures: &mut Signatures) -> Result<bool, Error> {
        if signatures.grammar.stagnant_rules().is_empty() {
            return Ok(false);
        }
        let unmixed = self.unmix(signatures)?;
        let grammar = &unmixed.as_ref().unwrap_or(signatures).grammar;
        let next = increasing::remove_units(grammar, &mut self.budget)?;
        self.replace(signatures, Some(next))
    }

    /// Says whether there is a `next`.
    pub fn replace(
        &self,
        signatures: &mut Signatures,
        next: Option<Grammar>,
    ) -> Result<bool, Error> {
        let Some(next) = next else { return Ok(false) };
        *signatures = Signatures::all(&next, &self.budget)?;
        Ok(true)
    }

    /// Splits by node types, if those could tell apart in which order rules are put into each other.
    pub fn unmix(&mut self, signatures: &Signatures) -> Result<Option<Signatures>, Error> {
        if !signatures.has_mixed_types() {
            return Ok(None);
        }
        let split = split::by_signature(signatures, &mut self.names, &mut self.budget)?;
        clash::require_none(&split.grammar)?;
        Signatures::all(&split.grammar, &self.budget).map(Some)
    }
}

impl Signatures {
    /// The grammar without the nonterminals and rules that derive no heap.
    pub(super) fn live_part(&self) -> Result<Grammar, Error> {
        let productive = (0..self.of.len()).filter(|&x| !self.of[x].is_empty());
        Builder::with(&self.grammar, productive, |rule| self.is_live(rule)).finish()
    }
}

/// The nonterminals that are no aliases.
fn proper(grammar: &Grammar) -> impl Iterator<Item = usize> {
    let aliases = grammar.aliases();
    (0..aliases.len()).filter(move |&x| !aliases[x])
}

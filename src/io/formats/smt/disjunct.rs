//! Formulas in disjunctive normal form.

use super::sexp::Spot;
use crate::Error;
use crate::base::limits::{DISJUNCTS, FORMULA_SIZE};
use crate::heaps::logic::Formula;

/// Its variables are numbered across the whole script, and those of `exists` are not listed.
#[derive(Clone, Default)]
pub(super) struct Disjunct<'a> {
    pub formula: Formula,
    /// Whether the heap may have any cells beside the atoms. A pure formula holds of every heap.
    pub is_open: bool,
    /// The argument of `or` that it came from.
    pub at: Option<Spot<'a>>,
}

pub(super) type Disjunction<'a> = Vec<Disjunct<'a>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Conjunction {
    And,
    Sep,
}

impl<'a> Disjunct<'a> {
    pub fn pure(formula: Formula) -> Self {
        Self { formula, is_open: true, at: None }
    }

    pub fn size(&self) -> usize {
        let Formula { atoms, equal, unequal } = &self.formula;
        1 + atoms.iter().map(|atom| 1 + atom.terms.len()).sum::<usize>()
            + 2 * (equal.len() + unequal.len())
    }

    fn conjoin(&mut self, other: &Self, how: Conjunction, at: Spot) -> Result<(), Error> {
        let [ours, theirs] = [&*self, other].map(|side| !side.formula.atoms.is_empty());
        let is_spatial = |side: &Self, has_atoms: bool| has_atoms || !side.is_open;
        self.is_open = match how {
            Conjunction::Sep => self.is_open || other.is_open,
            _ if ours && is_spatial(other, theirs) || theirs && is_spatial(self, ours) => {
                return Err(at.unsupported(
                    "the conjunction (`and`) of two spatial formulas, as which a call counts unless \
                     it is of a `define-fun` with only equalities and connectives,",
                ));
            }
            Conjunction::And => self.is_open && other.is_open,
        };
        self.formula.atoms.extend_from_slice(&other.formula.atoms);
        self.formula.equal.extend_from_slice(&other.formula.equal);
        self.formula.unequal.extend_from_slice(&other.formula.unequal);
        self.at = self.at.or(other.at);
        Ok(())
    }
}

/// Combines normal forms, within the limits on all that it has made.
#[derive(Default)]
pub(super) struct Normalizer {
    size: usize,
}

impl Normalizer {
    pub fn spend(&mut self, size: usize, at: Spot) -> Result<(), Error> {
        FORMULA_SIZE.add(&mut self.size, size).map_err(|error| at.locate(error))
    }

    pub fn conjoin<'a>(
        &mut self,
        left: &mut Disjunction<'a>,
        right: &[Disjunct<'a>],
        how: Conjunction,
        at: Spot,
    ) -> Result<(), Error> {
        DISJUNCTS.check(left.len().saturating_mul(right.len())).map_err(|e| at.locate(e))?;
        let Some((last, others)) = right.split_last() else {
            left.clear();
            return Ok(());
        };
        for mut disjunct in std::mem::take(left) {
            for other in others {
                self.spend(disjunct.size() + other.size(), at)?;
                let mut copy = disjunct.clone();
                copy.conjoin(other, how, at)?;
                left.push(copy);
            }
            self.spend(last.size(), at)?;
            disjunct.conjoin(last, how, at)?;
            left.push(disjunct);
        }
        Ok(())
    }
}

pub(super) fn disjoin<'a>(
    left: &mut Disjunction<'a>,
    right: Disjunction<'a>,
    at: Spot<'a>,
) -> Result<(), Error> {
    left.extend(right.into_iter().map(|part| Disjunct { at: part.at.or(Some(at)), ..part }));
    DISJUNCTS.check(left.len()).map_err(|error| at.locate(error))
}

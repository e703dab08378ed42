//! Formulas in disjunctive normal form.

use super::sexp::Spot;
use super::signature::Sort;
use crate::Error;
use crate::base::Name;
use crate::base::limits::{DISJUNCTS, FORMULA_SIZE};
use crate::heaps::logic::{CONSTANTS, Formula, Term, Terms};

pub(super) struct Variable {
    pub name: Name,
    pub sort: Sort,
    /// Whether it is a constant of the script, and not bound.
    pub is_free: bool,
}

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

    /// Whether both say something of the heap, and not just that it is empty.
    fn overlaps(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|side| !side.formula.atoms.is_empty());
        ours && (theirs || !other.is_open) || theirs && !self.is_open
    }

    fn conjoin(&mut self, other: &Self, how: Conjunction) {
        self.is_open = match how {
            Conjunction::Sep => self.is_open || other.is_open,
            Conjunction::And => self.is_open && other.is_open,
        };
        self.append(other);
    }

    pub fn append(&mut self, other: &Self) {
        self.formula.atoms.extend_from_slice(&other.formula.atoms);
        self.formula.equal.extend_from_slice(&other.formula.equal);
        self.formula.unequal.extend_from_slice(&other.formula.unequal);
        self.at = self.at.or(other.at);
    }
}

/// Combines normal forms, within the limits on all that it has made.
#[derive(Default)]
pub(super) struct Normalizer {
    size: usize,
    /// Each constant, parameter and bound variable so far.
    pub variables: Vec<Variable>,
    /// For each predicate that is defined, its parameters, and its disjuncts with whether they are open.
    pub bodies: Vec<(Terms, Vec<(Formula, bool)>)>,
}

impl Normalizer {
    pub fn add(&mut self, variable: Variable) -> Term {
        self.variables.push(variable);
        CONSTANTS + self.variables.len() as Term - 1
    }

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
        for disjunct in std::mem::take(left) {
            for other in others {
                self.spend(disjunct.size(), at)?;
                self.conjoin_one(left, (disjunct.clone(), other), how, at)?;
            }
            self.conjoin_one(left, (disjunct, last), how, at)?;
        }
        Ok(())
    }

    fn conjoin_one<'a>(
        &mut self,
        all: &mut Disjunction<'a>,
        (mut own, other): (Disjunct<'a>, &Disjunct<'a>),
        how: Conjunction,
        at: Spot,
    ) -> Result<(), Error> {
        self.spend(other.size(), at)?;
        if how == Conjunction::And && own.overlaps(other) {
            all.extend(self.overlay([&own, other], at)?);
        } else {
            own.conjoin(other, how);
            all.push(own);
        }
        DISJUNCTS.check(all.len()).map_err(|error| at.locate(error))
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

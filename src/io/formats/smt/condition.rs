//! Pure definitions, which are written out where they are used.

use super::disjunct::{Conjunction, Disjunct, Disjunction, Normalizer};
use super::sexp::Spot;

use crate::Error;
use crate::heaps::logic::{Formula, Term, Terms};

/// A `define-fun` with only equalities and connectives.
pub(super) struct Condition {
    pub parameters: Terms,

    pub disjuncts: Vec<Formula>,
}

impl Condition {
    /// The normal form of a call, or of its negation.
    pub fn apply<'a>(
        &self,
        arguments: &[Term],
        negate: bool,
        normalizer: &mut Normalizer,
        at: Spot,
    ) -> Result<Disjunction<'a>, Error> {
        let size = |formula: &Formula| 1 + formula.equal.len() + formula.unequal.len();
        normalizer.spend(self.disjuncts.iter().map(size).sum(), at)?;
        let image =
            |term| self.parameters.iter().position(|&p| p == term).map_or(term, |i| arguments[i]);
        let cases = self.disjuncts.iter().map(|formula| formula.map(image));
        let mut all = vec![Disjunct::pure(Formula::default())];
        let mut conjoin =
            |next: Disjunction<'a>| normalizer.conjoin(&mut all, &next, Conjunction::And, at);
        match negate {
            true => cases.map(negation).try_for_each(conjoin)?,
            false => conjoin(cases.map(Disjunct::pure).collect())?,
        }
        Ok(all)
    }
}

fn negation<'a>(Formula { equal, unequal, .. }: Formula) -> Disjunction<'a> {
    let apart = equal.into_iter().map(|pair| Formula { unequal: vec![pair], ..Formula::default() });
    let same = unequal.into_iter().map(|pair| Formula { equal: vec![pair], ..Formula::default() });
    apart.chain(same).map(Disjunct::pure).collect()
}

//! Shortens a left side with many calls, whose models are too large to guide the search.
//!
//! In `L(a,b) * L(b,c) * L(c,d) * … |- L(a,z)`, the atoms at `b` alone entail `L(a,c)`. That lemma is proved
//! once, and takes away `b`, `c` and each other variable that the right side does not have.

use hashbrown::HashMap;

use super::canonical::canonical;
use super::decide::Outcome;
use super::proof::{Argument, End, Proof, Sequent, Step, Use};
use super::refute::Tester;
use super::search::Aids;
use super::{Atom, CONSTANTS, Formula, Symbol, Terms, Theory, substitution};
use crate::base::{Budget, Spent};

/// The search copes with fewer calls.
const FEWEST_CALLS: usize = 12;
/// The most atoms at a variable that is taken away.
const MOST_ATOMS: usize = 6;
/// For one lemma, and for the guess at it.
const LEMMA_STEPS: u64 = 5_000_000;
const FUEL: usize = 400_000;

impl Theory {
    /// A proof by way of a shorter left side. That may say too little, so its failure means nothing.
    pub(super) fn prove_shortened(
        &self,
        claim: &Sequent,
        budget: &mut Budget,
    ) -> Result<Option<Proof>, Spent> {
        if claim.left.calls().count() < FEWEST_CALLS || self.private_slot.is_none() {
            return Ok(None);
        }
        let (mut left, mut steps, mut lemmas) = (claim.left.clone(), Vec::new(), HashMap::new());
        let mut proof = Proof::from(vec![(claim.clone(), End::Absurd.into())]);
        let spare =
            (CONSTANTS..claim.existentials.start).filter(|&x| claim.right.terms().all(|t| t != x));
        let (spare, mut count) = (Vec::from_iter(spare), usize::MAX);
        while std::mem::replace(&mut count, steps.len()) != steps.len() {
            for variable in &spare {
                budget.charge(left.atoms.len())?;
                let is_at = |atom: &Atom| atom.terms.contains(variable);
                let part = Formula::from_iter(left.atoms.iter().filter(|a| is_at(a)).cloned());
                if !(2..=MOST_ATOMS).contains(&part.atoms.len()) {
                    continue;
                }
                let (outside, right) = Default::default();
                let (part, terms) =
                    canonical(Sequent { left: part, outside, right, existentials: 0..0 });
                if !lemmas.contains_key(&part) {
                    let found = self.lemma(&part, claim, budget)?;
                    lemmas.insert(part.clone(), found.map(|lemma| proof.append(lemma)));
                }
                if let Some(lemma) = lemmas[&part] {
                    left.atoms.retain(|atom| !is_at(atom));
                    left.append(proof.lemmas[lemma].0.right.map(substitution(&terms)));
                    steps.push(Step::Apply(vec![Use { lemma, terms }]));
                }
            }
        }
        if left.calls().count() >= FEWEST_CALLS {
            return Ok(None);
        }
        let Outcome::Proved(rest) =
            self.search(&Sequent { left, ..claim.clone() }, Aids::default(), budget)?
        else {
            return Ok(None);
        };
        let terms = Terms::from_iter(CONSTANTS..claim.existentials.start);
        steps.push(Step::Apply(vec![Use { lemma: proof.append(rest), terms }]));
        let witnesses = (claim.existentials.end..).take(claim.existentials.len()).collect();
        proof.lemmas[0].1 = Argument { steps, end: End::Done(witnesses) };
        Ok(Some(proof))
    }

    /// A proof that the left side of `part` entails a call that the right side of `claim` may need.
    fn lemma(
        &self,
        part: &Sequent,
        claim: &Sequent,
        budget: &mut Budget,
    ) -> Result<Option<Proof>, Spent> {
        let tester = Tester::new(self);
        let Some(model) = tester.typical(part, budget)? else { return Ok(None) };
        let (mut parser, mut calls) = (tester.parser(&model, part, FUEL), Vec::new());
        let wanted = self.system.reachable(claim.right.calls());
        for predicate in (0..wanted.len()).filter(|&predicate| wanted[predicate]) {
            let whole =
                parser.instances(predicate).filter(|(_, cells)| cells.count() == model.cells.len());
            calls.extend(whole.filter_map(|(values, _)| {
                let terms = values.iter().map(|&value| model.name(value)).collect::<Option<_>>()?;
                Some(Atom { symbol: Symbol::Predicate(predicate as u32), terms })
            }));
        }
        budget.charge(FUEL - parser.fuel.max(0) as usize)?;
        for call in calls {
            let lemma = Sequent { right: Formula::from_iter([call]), ..part.clone() };
            if let Ok(Outcome::Proved(proof)) =
                budget.lend(LEMMA_STEPS, |own| self.search(&lemma, Aids::default(), own))
            {
                return Ok(Some(proof));
            }
        }
        Ok(None)
    }
}

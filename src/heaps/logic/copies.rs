//! Makes one predicate of two whose definitions differ only in order and in names.

use std::collections::{BTreeMap, HashSet};

use super::canonical::canonical;
use super::proof::Sequent;
use super::{Atom, CONSTANTS, Claim, Formula, Symbol, System};

impl System {
    /// Of the `candidates`, each a copy and its original, finds those that have the same cases once
    /// all that are found are replaced. Replaces them, here and in `claim`, and gives the originals.
    pub fn merge_copies(
        &mut self,
        mut candidates: BTreeMap<usize, usize>,
        claim: &mut Claim,
    ) -> Vec<usize> {
        let redirect = |formula: &mut Formula, copies: &BTreeMap<usize, usize>| {
            for atom in &mut formula.atoms {
                if let Some(&original) = atom.predicate().and_then(|own| copies.get(&own)) {
                    atom.symbol = Symbol::Predicate(original as u32);
                }
            }
        };
        loop {
            let before = candidates.clone();
            let cases = |predicate: usize| {
                let predicate = &self.predicates[predicate];
                // A call on the right keeps the parameters apart and in order.
                let terms = (CONSTANTS..).take(predicate.rank).collect();
                let atoms = vec![Atom { symbol: Symbol::Predicate(0), terms }];
                let right = Formula { atoms, ..Formula::default() };
                HashSet::<_>::from_iter(predicate.cases.iter().map(|case| {
                    let (mut left, right) = (case.formula.clone(), right.clone());
                    redirect(&mut left, &before);
                    canonical(Sequent { left, outside: Vec::new(), right, existentials: 0..0 }).0
                }))
            };
            candidates.retain(|&copy, &mut original| cases(copy) == cases(original));
            if candidates.len() == before.len() {
                break;
            }
        }
        let cases = self.predicates.iter_mut().flat_map(|predicate| &mut predicate.cases);
        let formulas =
            cases.map(|case| &mut case.formula).chain([&mut claim.left, &mut claim.right]);
        formulas.for_each(|formula| redirect(formula, &candidates));
        candidates.into_values().collect()
    }
}

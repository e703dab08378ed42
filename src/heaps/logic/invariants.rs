//! What holds of every model of a predicate, by induction on its cases.

use super::formula::{Aliases, substitution};
use super::{Atom, CONSTANTS, Case, NIL, Predicate, System, Term};
use crate::base::{Budget, Spent};

/// A model has the cell of `location` in `slot`, or else `location` equals `unless`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Holding {
    pub location: Term,
    pub slot: u32,
    pub unless: Option<Term>,
}

/// A system with the invariants of its predicates.
#[derive(Debug)]
pub(crate) struct Theory {
    pub system: System,
    /// A slot in which each case has a cell of each of its existentials. Nothing outside a call can
    /// then mention a location that it takes there, which spares the search many parses.
    pub(super) private_slot: Option<u32>,
    /// The fewest cells and unfoldings that end a derivation, if any do.
    least: Vec<Option<u64>>,
    has_cells: Vec<bool>,
    holdings: Vec<Vec<Holding>>,
}

impl Theory {
    pub fn new(system: System, budget: &mut Budget) -> Result<Self, Spent> {
        budget.check_time()?;
        let count = system.predicates.len();
        let mut theory = Self {
            least: vec![None; count],
            has_cells: vec![true; count],
            holdings: Vec::new(),
            private_slot: None,
            system,
        };
        for predicate in 0..count {
            let guesses = theory.guesses(predicate);
            budget.charge(count + guesses.len())?;
            theory.holdings.push(guesses);
        }
        while theory.lower_sizes(budget)? {}
        while theory.drop_guesses(budget)? {}
        for holdings in &mut theory.holdings {
            let all = holdings.clone();
            holdings
                .retain(|&h| h.unless.is_none() || !all.contains(&Holding { unless: None, ..h }));
        }
        Ok(theory)
    }

    /// With more predicates. The old ones do not call them, and so mean what they did.
    pub(super) fn with(&self, helpers: &[Predicate], budget: &mut Budget) -> Result<Self, Spent> {
        let mut system = self.system.clone();
        system.predicates.extend_from_slice(helpers);
        Ok(Self::new(system, budget)?.with_private_slot(self.private_slot))
    }

    pub fn with_private_slot(self, private_slot: Option<u32>) -> Self {
        Self { private_slot, ..self }
    }

    /// The size of the least derivation from `atoms`. With `None` they have no model.
    pub(super) fn least(&self, atoms: &[Atom]) -> Option<u64> {
        let size = |atom: &Atom| atom.predicate().map_or(Some(1), |p| self.least[p]);
        atoms.iter().try_fold(1, |sum: u64, atom| Some(sum.saturating_add(size(atom)?)))
    }

    /// Whether no model of `atom` is the empty heap.
    pub(super) fn has_cells(&self, atom: &Atom) -> bool {
        atom.predicate().is_none_or(|predicate| self.has_cells[predicate])
    }

    pub(super) fn holdings(&self, atom: &Atom) -> impl Iterator<Item = Holding> {
        let cell = self.system.address(atom);
        let cell = cell.map(|(location, slot)| Holding { location, slot, unless: None });
        let term = substitution(&atom.terms);
        let called = atom.predicate().map_or(&[][..], |predicate| &self.holdings[predicate]);
        cell.into_iter().chain(called.iter().map(move |holding| Holding {
            location: term(holding.location),
            slot: holding.slot,
            unless: holding.unless.map(term),
        }))
    }

    fn guesses(&self, predicate: usize) -> Vec<Holding> {
        let System { predicates, .. } = &self.system;
        let reached = predicates.iter().zip(self.system.reachable([predicate]));
        let cases = reached.filter(|(_, is_reached)| *is_reached).flat_map(|(p, _)| &p.cases);
        let addresses = cases.flat_map(|c| &c.formula.atoms).filter_map(|a| self.system.address(a));
        let slots = std::collections::BTreeSet::from_iter(addresses.map(|(_, slot)| slot));
        let parameters = CONSTANTS..CONSTANTS + predicates[predicate].rank as Term;
        let mut guesses = Vec::new();
        for location in parameters.clone() {
            let others = parameters.clone().filter(|&other| other != location).chain([NIL]);
            for unless in others.map(Some).chain([None]) {
                guesses.extend(slots.iter().map(|&slot| Holding { location, slot, unless }));
            }
        }
        guesses
    }

    fn lower_sizes(&mut self, budget: &mut Budget) -> Result<bool, Spent> {
        let before = self.least.clone();
        for (number, predicate) in self.system.predicates.iter().enumerate().rev() {
            budget.charge(1 + predicate.cases.len())?;
            let sizes = predicate.cases.iter().filter_map(|case| self.least(&case.formula.atoms));
            self.least[number] = sizes.min();
        }
        Ok(self.least != before)
    }

    /// Drops the guesses that some case does not keep. When none is left to drop, the rest are
    /// inductive.
    fn drop_guesses(&mut self, budget: &mut Budget) -> Result<bool, Spent> {
        let mut has_changed = false;
        for (number, predicate) in self.system.predicates.iter().enumerate().rev() {
            for Case { formula, .. } in &predicate.cases {
                let (Some(aliases), Some(_)) =
                    (Aliases::of(&formula.equal), self.least(&formula.atoms))
                else {
                    continue;
                };
                let find = |term| aliases.find(term);
                let atoms = Vec::from_iter(formula.atoms.iter().map(|atom| atom.map(find)));
                let known = Vec::from_iter(atoms.iter().flat_map(|atom| self.holdings(atom)));
                let before = (self.holdings[number].len(), self.has_cells[number]);
                budget.charge(1 + before.0 * known.len() / 8)?;
                self.has_cells[number] &= atoms.iter().any(|atom| self.has_cells(atom));
                self.holdings[number].retain(|&Holding { location, slot, unless }| {
                    let is_exit = |term| Some(term) == unless.map(find);
                    is_held(known.iter().copied(), find(location), slot, is_exit)
                });
                has_changed |= before != (self.holdings[number].len(), self.has_cells[number]);
            }
        }
        Ok(has_changed)
    }
}

/// Whether it follows from `known` that `location` has its cell in `slot`, or else equals an exit.
pub(super) fn is_held(
    known: impl Iterator<Item = Holding> + Clone,
    location: Term,
    slot: u32,
    is_exit: impl Fn(Term) -> bool,
) -> bool {
    let (mut chain, mut done) = (super::Terms::from_slice(&[location]), 0);
    while let Some(&location) = chain.get(done) {
        if is_exit(location) {
            return true;
        }
        for holding in known.clone().filter(|h| h.location == location && h.slot == slot) {
            match holding.unless {
                None => return true,
                Some(other) if !chain.contains(&other) => chain.push(other),
                Some(_) => {}
            }
        }
        done += 1;
    }
    false
}

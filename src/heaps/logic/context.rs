//! What follows at once from a left side: terms that differ, and cells that a part cannot have.

use super::invariants::{Holding, Theory, is_held};
use super::proof::Address;
use super::{CONSTANTS, Formula, Term};

/// A formula without equalities, and addresses at which its heap has no cell.
pub(super) struct Context<'a> {
    theory: &'a Theory,
    pub left: &'a Formula,
    outside: &'a [Address],
    /// Each with the number of its atom.
    holdings: Vec<(usize, Holding)>,
}

impl<'a> Context<'a> {
    pub fn new(theory: &'a Theory, left: &'a Formula, outside: &'a [Address]) -> Self {
        let mut holdings = Vec::new();
        for (number, atom) in left.atoms.iter().enumerate() {
            holdings.extend(theory.holdings(atom).map(|holding| {
                let unless =
                    holding.unless.filter(|&other| !is_stated(left, holding.location, other));
                (number, Holding { unless, ..holding })
            }));
        }
        Self { theory, left, outside, holdings }
    }

    pub fn is_absurd(&self) -> bool {
        let sure = self.holdings.iter().filter(|(_, holding)| holding.unless.is_none());
        self.theory.least(&self.left.atoms).is_none()
            || self.left.unequal.iter().any(|[a, b]| a == b)
            || sure.clone().any(|&(atom, h)| self.lacks(&[atom], (h.location, h.slot)))
    }

    pub fn are_unequal(&self, [a, b]: [Term; 2]) -> bool {
        a != b && (is_stated(self.left, a, b) || self.separates(a, b) || self.separates(b, a))
    }

    /// Whether the heap of the atoms `part` has no cell at this address.
    pub fn lacks(&self, part: &[usize], (location, slot): Address) -> bool {
        let others = self.holdings.iter().filter(|(atom, _)| !part.contains(atom));
        let is_free = |term| term < CONSTANTS || self.outside.contains(&(term, slot));
        is_held(others.map(|&(_, holding)| holding), location, slot, is_free)
    }

    pub fn has_cells(&self, atom: usize) -> bool {
        self.theory.has_cells(&self.left.atoms[atom])
            || self.holdings.iter().any(|(a, holding)| *a == atom && holding.unless.is_none())
    }

    /// Whether some atoms have a cell of `a`, and lack that cell of `b`.
    fn separates(&self, a: Term, b: Term) -> bool {
        let of_a = self.holdings.iter().filter(|(_, holding)| holding.location == a);
        of_a.into_iter().any(|&(atom, Holding { slot, unless, .. })| {
            let part = if unless.is_none() { Some(vec![atom]) } else { self.holders(a, slot) };
            part.is_some_and(|part| self.lacks(&part, (b, slot)))
        })
    }

    /// Atoms of which one surely has this cell.
    fn holders(&self, location: Term, slot: u32) -> Option<Vec<usize>> {
        let all = self.holdings.iter().filter(|(_, holding)| holding.slot == slot);
        let (mut chain, mut atoms, mut done, mut is_sure) = (vec![location], Vec::new(), 0, false);
        while let Some(&location) = chain.get(done) {
            for (atom, holding) in all.clone().filter(|(_, h)| h.location == location) {
                atoms.push(*atom);
                is_sure |= holding.unless.is_none();
                chain.extend(holding.unless.filter(|other| !chain.contains(other)));
            }
            done += 1;
        }
        is_sure.then_some(atoms)
    }
}

fn is_stated(left: &Formula, a: Term, b: Term) -> bool {
    a != b && a.max(b) < CONSTANTS || left.unequal.iter().any(|p| *p == [a, b] || *p == [b, a])
}

//! A concrete heap that satisfies the left side of a sequent.

use super::proof::Address;
use super::{Atom, CONSTANTS, System, Term};

/// No model that is tried has more cells, or more unfoldings.
pub(crate) const MOST_CELLS: usize = 512;

/// A heap, in which values are terms that are equal only if they are the same.
#[derive(Clone, Debug)]
pub(crate) struct Model {
    /// The value of each variable of the left side.
    pub values: Vec<Term>,
    pub cells: Vec<Atom>,
    /// For each cell, the atom of the left side that it comes from.
    pub(super) origins: Vec<usize>,
    /// What the derivation of this heap relies on.
    pub(super) unequal: Vec<[Term; 2]>,
    pub(super) outside: Vec<Address>,
}

impl Model {
    /// The first constant or variable that has this value.
    pub fn name(&self, value: Term) -> Option<Term> {
        (0..CONSTANTS)
            .chain(self.values.iter().copied())
            .zip(0..)
            .find(|v| v.0 == value)
            .map(|v| v.1)
    }

    /// The model in which two values are one, if that still satisfies the left side.
    pub(super) fn merged(&self, system: &System, [a, b]: [Term; 2]) -> Option<Self> {
        let merge = |value| if value == a.max(b) { a.min(b) } else { value };
        let is_possible =
            a.max(b) >= CONSTANTS && is_consistent(self.addresses(system), self, merge);
        is_possible.then(|| self.map(merge))
    }

    pub(super) fn addresses(&self, system: &System) -> impl Iterator<Item = Address> {
        self.cells.iter().filter_map(|cell| system.address(cell))
    }

    pub(super) fn map(&self, f: impl Fn(Term) -> Term + Copy) -> Self {
        Self {
            values: self.values.iter().copied().map(f).collect(),
            cells: self.cells.iter().map(|cell| cell.map(f)).collect(),
            origins: self.origins.clone(),
            unequal: self.unequal.iter().map(|pair| pair.map(f)).collect(),
            outside: self.outside.iter().map(|&(location, slot)| (f(location), slot)).collect(),
        }
    }
}

/// Whether the addresses are distinct and may have cells, once `find` has been applied to all.
pub(super) fn is_consistent(
    addresses: impl Iterator<Item = Address>,
    Model { unequal, outside, .. }: &Model,
    find: impl Fn(Term) -> Term,
) -> bool {
    let mut taken: smallvec::SmallVec<[Address; 32]> =
        addresses.map(|(location, slot)| (find(location), slot)).collect();
    taken.sort_unstable();
    taken.first().is_none_or(|&(location, _)| location >= CONSTANTS)
        && taken.windows(2).all(|pair| pair[0] != pair[1])
        && unequal.iter().all(|&[a, b]| find(a) != find(b))
        && outside.iter().all(|&(at, slot)| taken.binary_search(&(find(at), slot)).is_err())
}

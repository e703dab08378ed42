//! What a heap demands of some variables: which are equal, which differ, and which have cells.
//!
//! That is all that the rest of a formula can notice of it, as there are always more locations.

use crate::heaps::logic::proof::Address;
use crate::heaps::logic::{CONSTANTS, Formula, System, Term, substitution};

/// Its lists are sorted, and have only the least of equal terms.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Base {
    /// For each variable, the least term that it equals.
    pub least: Vec<Term>,
    pub unequal: Vec<[Term; 2]>,
    pub taken: Vec<Address>,
}

impl Base {
    /// That of all but the calls of a formula with so many variables. `None` if it has no model.
    pub fn of(system: &System, formula: &Formula, variables: usize) -> Option<Self> {
        let mut this = Self {
            least: (CONSTANTS..).take(variables).collect(),
            unequal: formula.unequal.clone(),
            taken: formula.atoms.iter().filter_map(|atom| system.address(atom)).collect(),
        };
        formula.equal.iter().try_for_each(|&pair| this.join(pair))?;
        this.settled()
    }

    /// Beside `other`, whose variables are these `terms`. `None` if the two have no model.
    pub fn with(mut self, other: &Self, terms: &[Term]) -> Option<Self> {
        let image = substitution(terms);
        for (&term, &least) in terms.iter().zip(&other.least) {
            self.join([term, image(least)])?;
        }
        self.unequal.extend(other.unequal.iter().map(|pair| pair.map(image)));
        self.taken.extend(other.taken.iter().map(|&(location, slot)| (image(location), slot)));
        self.settled()
    }

    /// What it says of `terms`, which become the variables.
    pub fn seen_from(&self, terms: &[Term]) -> Self {
        let mut least = Vec::from_iter(terms.iter().map(|&term| self.find(term)));
        let image = |term: Term| match term < CONSTANTS {
            true => Some(term),
            false => least.iter().position(|&own| own == term).map(|at| CONSTANTS + at as Term),
        };
        let pair =
            |&[a, b]: &[Term; 2]| Some([image(b)?, image(a)?]).map(|[a, b]| [a.min(b), a.max(b)]);
        let mut unequal = Vec::from_iter(self.unequal.iter().filter_map(pair));
        let address = |&(location, slot): &Address| Some((image(location)?, slot));
        let mut taken = Vec::from_iter(self.taken.iter().filter_map(address));
        unequal.sort_unstable();
        taken.sort_unstable();
        least = least.iter().filter_map(|&term| image(term)).collect();
        Self { least, unequal, taken }
    }

    /// The same variables, with nothing known of those that are not among `terms`.
    pub fn about(&self, terms: &[Term]) -> Self {
        let blank =
            Self { least: (CONSTANTS..).take(self.least.len()).collect(), ..Self::default() };
        blank.with(&self.seen_from(terms), terms).expect("it says less than before")
    }

    /// What a call with these `terms` may assume. The cells are not its own.
    pub fn context(&self, terms: &[Term]) -> Self {
        Self { taken: Vec::new(), ..self.seen_from(terms) }
    }

    /// In words of four bytes, roughly.
    pub fn size(&self) -> usize {
        30 + self.least.len() + 2 * (self.unequal.len() + self.taken.len())
    }

    fn find(&self, term: Term) -> Term {
        substitution(&self.least)(term)
    }

    fn join(&mut self, pair: [Term; 2]) -> Option<()> {
        let [a, b] = pair.map(|term| self.find(term));
        let (kept, lost) = (a.min(b), a.max(b));
        if kept != lost {
            (lost >= CONSTANTS).then_some(())?;
            self.least.iter_mut().filter(|own| **own == lost).for_each(|own| *own = kept);
        }
        Some(())
    }

    fn settled(mut self) -> Option<Self> {
        let find = substitution(&self.least);
        for pair in &mut self.unequal {
            let [a, b] = pair.map(find);
            (a != b).then_some(())?;
            *pair = [a.min(b), a.max(b)];
        }
        self.unequal.retain(|pair| pair[1] >= CONSTANTS);
        self.unequal.sort();
        self.unequal.dedup();
        self.taken.iter_mut().for_each(|own| own.0 = find(own.0));
        self.taken.sort_unstable();
        let has_room = self.taken.first().is_none_or(|own| own.0 >= CONSTANTS)
            && self.taken.windows(2).all(|pair| pair[0] != pair[1]);
        has_room.then_some(self)
    }
}

//! Symbolic heaps, and the inductive predicates that they call.
//!
//! A heap maps some pairs of a location and a *slot* to a cell. SL-COMP has one slot, so a cell is
//! a whole record; a grammar has a slot for each selector. Variables may alias, also existential
//! ones. Constants are distinct, and have no cells.

use smallvec::SmallVec;
use smol_str::SmolStr;

/// A constant, or from [`CONSTANTS`] on a variable.
pub(crate) type Term = u32;
pub(crate) type Terms = SmallVec<[Term; 6]>;

pub(crate) const NIL: Term = 0;
pub(crate) const CONSTANTS: Term = 5;

/// An index into the cells or the predicates of a [`System`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Symbol {
    Cell(u32),
    Predicate(u32),
}

/// A call of a predicate, or a cell: its location, then its fields.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Atom {
    pub symbol: Symbol,
    pub terms: Terms,
}

/// Atoms that divide the whole heap among them, and pairs of terms that are equal or unequal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Formula {
    pub atoms: Vec<Atom>,
    pub equal: Vec<[Term; 2]>,
    pub unequal: Vec<[Term; 2]>,
}

/// One way for a predicate to hold. Its first variables are the parameters; the rest are
/// existential.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub formula: Formula,
    /// One for each variable.
    pub names: Vec<SmolStr>,
}

/// The least relation that is closed under its cases.
#[derive(Clone, Debug)]
pub(crate) struct Predicate {
    pub name: SmolStr,
    pub rank: usize,
    pub cases: Vec<Case>,
}

/// A kind of cell.
#[derive(Clone, Debug)]
pub(crate) struct Cell {
    pub name: SmolStr,
    pub slot: u32,
    pub fields: Vec<SmolStr>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct System {
    pub cells: Vec<Cell>,
    pub predicates: Vec<Predicate>,
}

/// The claim that every model of `left` is one of `right`, for some values of its existentials.
#[derive(Clone, Debug, Default)]
pub(crate) struct Claim {
    pub left: Formula,
    pub right: Formula,
    /// One for each variable.
    pub names: Vec<SmolStr>,
    /// The variables from this one on are existential, and occur only on the right.
    pub first_existential: Term,
    /// Pairs of predicates of which the first may well entail the second, as those of one name do.
    pub hints: Vec<[usize; 2]>,
}

/// The substitution that gives the variables, in order, these terms.
pub(crate) fn substitution(terms: &[Term]) -> impl Fn(Term) -> Term + Copy {
    |term| term.checked_sub(CONSTANTS).map_or(term, |variable| terms[variable as usize])
}

impl Atom {
    pub fn map(&self, f: impl FnMut(Term) -> Term) -> Self {
        Self { symbol: self.symbol, terms: self.terms.iter().copied().map(f).collect() }
    }

    pub fn predicate(&self) -> Option<usize> {
        match self.symbol {
            Symbol::Cell(_) => None,
            Symbol::Predicate(predicate) => Some(predicate as usize),
        }
    }
}

impl Formula {
    pub fn map(&self, mut f: impl FnMut(Term) -> Term) -> Self {
        Self {
            atoms: self.atoms.iter().map(|atom| atom.map(&mut f)).collect(),
            equal: self.equal.iter().map(|pair| pair.map(&mut f)).collect(),
            unequal: self.unequal.iter().map(|pair| pair.map(&mut f)).collect(),
        }
    }

    pub fn terms(&self) -> impl Iterator<Item = Term> {
        let pure = self.equal.iter().chain(&self.unequal).flatten();
        self.atoms.iter().flat_map(|atom| &atom.terms).chain(pure).copied()
    }

    pub fn calls(&self) -> impl Iterator<Item = usize> {
        self.atoms.iter().filter_map(Atom::predicate)
    }

    /// Conjoins `other`, on a heap of its own.
    pub fn append(&mut self, mut other: Self) {
        self.atoms.append(&mut other.atoms);
        self.equal.append(&mut other.equal);
        self.unequal.append(&mut other.unequal);
    }
}

impl FromIterator<Atom> for Formula {
    fn from_iter<I: IntoIterator<Item = Atom>>(atoms: I) -> Self {
        Self { atoms: atoms.into_iter().collect(), ..Self::default() }
    }
}

impl Case {
    /// A term for each variable: the arguments, then variables from `fresh` on.
    pub fn terms(&self, arguments: &[Term], fresh: Term) -> Terms {
        arguments.iter().copied().chain(fresh..).take(self.names.len()).collect()
    }
}

impl System {
    /// The location and slot that `atom` takes, if it is a cell.
    pub fn address(&self, atom: &Atom) -> Option<(Term, u32)> {
        match atom.symbol {
            Symbol::Cell(cell) => Some((atom.terms[0], self.cells[cell as usize].slot)),
            Symbol::Predicate(_) => None,
        }
    }

    /// For each predicate, whether it is one of `roots` or is called from one, however indirectly.
    pub fn reachable(&self, roots: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut reached = vec![false; self.predicates.len()];
        let mut todo = Vec::from_iter(roots);
        while let Some(predicate) = todo.pop() {
            if !std::mem::replace(&mut reached[predicate], true) {
                todo.extend(
                    self.predicates[predicate].cases.iter().flat_map(|c| c.formula.calls()),
                );
            }
        }
        reached
    }
}

/// Classes of equal terms. Each goes by its least term, so by its constant if it has one.
#[derive(Clone, Debug, Default)]
pub(super) struct Aliases {
    /// A lesser or the same term, for each of the first terms.
    lesser: Vec<Term>,
    joined: Vec<Term>,
}

impl Aliases {
    pub fn find(&self, mut term: Term) -> Term {
        while let Some(&lesser) = self.lesser.get(term as usize).filter(|&&lesser| lesser != term) {
            term = lesser;
        }
        term
    }

    /// Makes two terms equal. False if they are distinct constants.
    #[must_use]
    pub fn join(&mut self, pair: [Term; 2]) -> bool {
        let [a, b] = pair.map(|term| self.find(term));
        let (kept, lost) = (a.min(b), a.max(b));
        if kept != lost && lost >= CONSTANTS {
            self.lesser.extend(self.lesser.len() as Term..=lost);
            self.lesser[lost as usize] = kept;
            self.joined.push(lost);
        }
        kept == lost || lost >= CONSTANTS
    }

    pub fn len(&self) -> usize {
        self.joined.len()
    }

    /// Takes back what was joined since [`len`](Self::len) was `len`.
    pub fn truncate(&mut self, len: usize) {
        self.joined.drain(len..).for_each(|term| self.lesser[term as usize] = term);
    }

    /// `None` if the equalities contradict each other.
    pub fn of(equal: &[[Term; 2]]) -> Option<Self> {
        let mut aliases = Self::default();
        equal.iter().all(|&pair| aliases.join(pair)).then_some(aliases)
    }
}

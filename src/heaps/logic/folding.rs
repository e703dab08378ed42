//! Folds atoms to one call by cases and lemmas alone. It looks at no model, and so is quick.

use hashbrown::HashSet;
use smallvec::{SmallVec, smallvec};

use super::formula::Aliases;
use super::proof::{Sequent, Step, Use};
use super::{Atom, CONSTANTS, NIL, Predicate, Symbol, Term, Terms};
use crate::base::{Budget, Spent};

/// The sets of atoms that one search may reach.
const MOST_STATES: usize = 2_000;

#[derive(Clone, Copy)]
enum Warrant {
    Case(usize),
    Lemma(usize),
}

/// Atoms that entail a call.
struct Production {
    atoms: Vec<Atom>,
    call: Atom,
    /// What each variable is equal to.
    terms: Terms,
    warrant: Warrant,
}

#[derive(Default)]
pub(super) struct Folder {
    productions: Vec<Production>,
}

/// A value for each term, where it has one.
type Values = SmallVec<[Option<Term>; 24]>;

/// A call of `predicate` on the first variables.
pub(super) fn general_call(predicate: usize, rank: usize) -> Atom {
    Atom { symbol: Symbol::Predicate(predicate as u32), terms: (CONSTANTS..).take(rank).collect() }
}

impl Folder {
    /// It must have no disequality.
    pub fn add_case(&mut self, (number, predicate): (usize, &Predicate), case: usize) {
        let (formula, names) = (&predicate.cases[case].formula, &predicate.cases[case].names);
        let Some(aliases) = Aliases::of(&formula.equal) else { return };
        let find = |term| aliases.find(term);
        self.productions.push(Production {
            atoms: formula.map(find).atoms,
            call: general_call(number, predicate.rank).map(find),
            terms: (CONSTANTS..).take(names.len()).map(find).collect(),
            warrant: Warrant::Case(case),
        });
    }

    /// It must have only atoms on the left, and one call on the right.
    pub fn add_lemma(&mut self, lemma: usize, Sequent { left, right, existentials, .. }: &Sequent) {
        self.productions.push(Production {
            atoms: left.atoms.clone(),
            call: right.atoms[0].clone(),
            terms: (CONSTANTS..existentials.start).collect(),
            warrant: Warrant::Lemma(lemma),
        });
    }

    /// The steps from `atoms` to `target`. With `is_step`, that of an induction, no lemma takes all atoms.
    pub fn fold(
        &self,
        atoms: Vec<Atom>,
        target: &Atom,
        is_step: bool,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Step>>, Spent> {
        let (seen, steps) = Default::default();
        let mut search = Search { folder: self, target, is_step, seen, steps, budget };
        Ok(search.reaches(atoms)?.then(|| search.steps.into_iter().rev().collect()))
    }
}

struct Search<'a> {
    folder: &'a Folder,
    target: &'a Atom,
    is_step: bool,
    seen: HashSet<Vec<Atom>>,
    /// Once the target is reached, the last first.
    steps: Vec<Step>,
    budget: &'a mut Budget,
}

impl Search<'_> {
    fn reaches(&mut self, mut atoms: Vec<Atom>) -> Result<bool, Spent> {
        if atoms == std::slice::from_ref(self.target) {
            return Ok(true);
        }
        atoms.sort_unstable();
        if self.seen.len() >= MOST_STATES || !self.seen.insert(atoms.clone()) {
            return Ok(false);
        }
        self.budget.charge(20 + self.folder.productions.len())?;
        let is_there = |wanted: &Atom| atoms.iter().any(|atom| atom.symbol == wanted.symbol);
        for production in self.folder.productions.iter().filter(|p| p.atoms.iter().all(is_there)) {
            let is_lemma = matches!(production.warrant, Warrant::Lemma(_));
            let room = atoms.len() - usize::from(is_lemma && self.is_step);
            let mut values: Values = smallvec![None; CONSTANTS as usize + production.terms.len()];
            (0..CONSTANTS).for_each(|constant| values[constant as usize] = Some(constant));
            if (1..=room).contains(&production.atoms.len())
                && self.extend(production, &atoms, &values, &mut SmallVec::new())?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Matches the atoms of `production` after those that have `taken` one, and goes on from the fold.
    fn extend(
        &mut self,
        production: &Production,
        atoms: &[Atom],
        values: &Values,
        taken: &mut SmallVec<[usize; 16]>,
    ) -> Result<bool, Spent> {
        let Some(wanted) = production.atoms.get(taken.len()) else {
            return self.apply(production, atoms, values, taken);
        };
        self.budget.charge(4 + atoms.len())?;
        for (at, atom) in atoms.iter().enumerate().filter(|(_, a)| a.symbol == wanted.symbol) {
            let (mut values, mut terms) = (values.clone(), wanted.terms.iter().zip(&atom.terms));
            if !taken.contains(&at)
                && terms.all(|(&term, &own)| *values[term as usize].get_or_insert(own) == own)
            {
                taken.push(at);
                if self.extend(production, atoms, &values, taken)? {
                    return Ok(true);
                }
                taken.pop();
            }
        }
        Ok(false)
    }

    fn apply(
        &mut self,
        production: &Production,
        atoms: &[Atom],
        values: &Values,
        taken: &[usize],
    ) -> Result<bool, Spent> {
        let value = |term: Term| values[term as usize].unwrap_or(NIL);
        let call = production.call.map(value);
        let rest = (0..atoms.len()).filter(|at| !taken.contains(at)).map(|at| &atoms[at]);
        // A variable that the call hides is of no use to the other atoms.
        let mut hidden = values.iter().flatten().filter(|&&v| v >= CONSTANTS && !call.terms.contains(&v));
        if hidden.any(|value| rest.clone().chain([self.target]).any(|atom| atom.terms.contains(value))) {
            return Ok(false);
        }
        let predicate = call.predicate().expect("it is a call");
        if !self.reaches(rest.cloned().chain([call]).collect())? {
            return Ok(false);
        }
        let terms = production.terms.iter().map(|&term| value(term)).collect();
        self.steps.push(match production.warrant {
            Warrant::Case(case) => Step::Fold { predicate, case, terms },
            Warrant::Lemma(lemma) => Step::Apply(vec![Use { lemma, terms }]),
        });
        Ok(true)
    }
}

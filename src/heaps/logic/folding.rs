//! Folds atoms to one call by cases and lemmas alone. It looks at no model, and so is quick.

use hashbrown::HashSet;
use smallvec::{SmallVec, smallvec};

use super::formula::{Aliases, substitution};
use super::proof::{Argument, End, Sequent, Step, Use};
use super::{Atom, CONSTANTS, Case, Formula, NIL, Predicate, Symbol, Term, Terms};
use crate::base::{Budget, Spent};

/// The sets of atoms that one search may reach.
const MOST_STATES: usize = 2_000;

#[derive(Clone, Copy)]
enum Warrant {
    Case(usize),
    Lemma(usize),
    /// A lemma that is yet to be proved. It never takes all atoms, so that it is used on less.
    Hypothesis(usize),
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
    /// With the cases of these predicates, which must have no disequality.
    pub fn new(predicates: &[Predicate], which: impl Iterator<Item = usize>) -> Self {
        let mut folder = Self::default();
        for p in which {
            (0..predicates[p].cases.len()).for_each(|case| folder.add_case((p, &predicates[p]), case));
        }
        folder
    }

    pub fn add_case(&mut self, (number, predicate): (usize, &Predicate), case: usize) {
        let Case { formula, names } = &predicate.cases[case];
        let Some(aliases) = Aliases::of(&formula.equal) else { return };
        let find = |term| aliases.find(term);
        self.productions.push(Production {
            atoms: formula.map(find).atoms,
            call: general_call(number, predicate.rank).map(find),
            terms: (CONSTANTS..).take(names.len()).map(find).collect(),
            warrant: Warrant::Case(case),
        });
    }

    /// The sequent must [fit](Branch::fits).
    pub fn add_lemma(&mut self, lemma: usize, sequent: &Sequent, is_proved: bool) {
        let Sequent { left, right, existentials, .. } = sequent;
        self.productions.push(Production {
            atoms: left.atoms.clone(),
            call: right.atoms[0].clone(),
            terms: (CONSTANTS..existentials.start).collect(),
            warrant: if is_proved { Warrant::Lemma(lemma) } else { Warrant::Hypothesis(lemma) },
        });
    }

    pub fn forget_lemmas(&mut self) {
        self.productions.retain(|production| matches!(production.warrant, Warrant::Case(_)));
    }

    /// The steps from the atoms of `branch` to its target.
    pub fn fold(&self, branch: &Branch, budget: &mut Budget) -> Result<Option<Vec<Step>>, Spent> {
        let (seen, steps) = Default::default();
        let mut search = Search { folder: self, target: &branch.target, seen, steps, budget };
        Ok(search.reaches(branch.atoms.clone())?.then(|| search.steps.into_iter().rev().collect()))
    }
}

/// Atoms that are to fold to a call, in one branch of an argument.
#[derive(Clone)]
pub(super) struct Branch {
    pub atoms: Vec<Atom>,
    pub target: Atom,
    /// The first variable that is not in use.
    pub next: Term,
}

impl Branch {
    /// Whether a sequent has only atoms on the left, and just one call of its variables on the right.
    pub fn fits(Sequent { left, outside, right, existentials }: &Sequent) -> bool {
        [left, right].iter().all(|side| side.equal.is_empty() && side.unequal.is_empty())
            && outside.is_empty()
            && existentials.is_empty()
            && matches!(&right.atoms[..], [call] if call.predicate().is_some())
    }

    /// The sequent must [fit](Self::fits).
    pub fn of(Sequent { left, right, existentials, .. }: &Sequent) -> Self {
        Self { atoms: left.atoms.clone(), target: right.atoms[0].clone(), next: existentials.end }
    }

    pub fn sequent(&self) -> Sequent {
        let [left, right] = [self.atoms.clone(), vec![self.target.clone()]].map(Formula::from_iter);
        Sequent { left, outside: Vec::new(), right, existentials: self.next..self.next }
    }

    /// One for each case of a call, whose atoms come last. `None` for a case that is absurd.
    pub fn cases(&self, predicates: &[Predicate], call: usize) -> Vec<Option<Self>> {
        let mut rest = self.atoms.clone();
        let call = rest.remove(call);
        let branch = |case: &Case| {
            let terms = case.terms(&call.terms, self.next);
            let mut new = case.formula.map(substitution(&terms));
            let aliases = Aliases::of(&new.equal)?;
            let find = |term| aliases.find(term);
            new.atoms.sort_by_key(|atom| atom.terms.first().is_none_or(|&t| t >= self.next));
            Some(Self {
                atoms: rest.iter().chain(&new.atoms).map(|atom| atom.map(find)).collect(),
                target: self.target.map(find),
                next: self.next + (terms.len() - call.terms.len()) as Term,
            })
        };
        predicates[call.predicate().expect("it is a call")].cases.iter().map(branch).collect()
    }

    /// The argument that unfolds a call, if `prove` has one for each case.
    pub fn by_cases(
        &self,
        predicates: &[Predicate],
        call: usize,
        mut prove: impl FnMut(Self) -> Result<Option<Argument>, Spent>,
    ) -> Result<Option<Argument>, Spent> {
        let mut arguments = Vec::new();
        for branch in self.cases(predicates, call) {
            match branch.map_or(Ok(Some(End::Absurd.into())), &mut prove)? {
                Some(argument) => arguments.push(argument),
                None => return Ok(None),
            }
        }
        Ok(Some(End::Unfold(self.atoms[call].clone(), arguments).into()))
    }
}

struct Search<'a> {
    folder: &'a Folder,
    target: &'a Atom,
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
            let is_hypothesis = matches!(production.warrant, Warrant::Hypothesis(_));
            let room = atoms.len().saturating_sub(usize::from(is_hypothesis));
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
            Warrant::Lemma(lemma) | Warrant::Hypothesis(lemma) => Step::Apply(vec![Use { lemma, terms }]),
        });
        Ok(true)
    }
}

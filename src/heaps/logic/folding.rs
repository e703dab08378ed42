//! Folds atoms to one call by cases and lemmas alone. It looks at no model, and so is quick.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::branch::{Branch, general_call};
use super::formula::Aliases;
use super::proof::{Sequent, Step, Use};
use super::{Atom, CONSTANTS, Case, NIL, Predicate, Symbol, Term, Terms};
use crate::base::{Budget, Spent};

/// What the parts of one branch may fold to.
const MOST_ITEMS: usize = 1_000;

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

/// Each next atom is on a variable of an earlier one if it can be, and has as few others as it can.
fn in_matching_order(mut atoms: Vec<Atom>) -> Vec<Atom> {
    let mut known = Terms::new();
    for done in 0..atoms.len() {
        let freedom = |&at: &usize| {
            let Atom { symbol, terms } = &atoms[at];
            let open = terms.iter().filter(|t| **t >= CONSTANTS && !known.contains(t)).count();
            let is_loose = !terms.iter().any(|term| known.contains(term));
            (is_loose, if is_loose { 0 } else { open }, Reverse(*symbol))
        };
        let best = (done..atoms.len()).min_by_key(freedom).expect("one is left");
        atoms.swap(done, best);
        known.extend(atoms[done].terms.iter().copied().filter(|&term| term >= CONSTANTS));
    }
    atoms
}

impl Folder {
    /// With the cases of these predicates, which must have no disequality.
    pub fn new(predicates: &[Predicate], which: impl Iterator<Item = usize>) -> Self {
        let mut folder = Self::default();
        for p in which {
            (0..predicates[p].cases.len())
                .for_each(|case| folder.add_case((p, &predicates[p]), case));
        }
        folder
    }

    pub fn add_case(&mut self, (number, predicate): (usize, &Predicate), case: usize) {
        let Case { formula, names } = &predicate.cases[case];
        let Some(aliases) = Aliases::of(&formula.equal) else { return };
        let find = |term| aliases.find(term);
        self.productions.push(Production {
            atoms: in_matching_order(formula.map(find).atoms),
            call: general_call(number, predicate.rank).map(find),
            terms: (CONSTANTS..).take(names.len()).map(find).collect(),
            warrant: Warrant::Case(case),
        });
    }

    /// The sequent must [fit](Branch::fits).
    pub fn add_lemma(&mut self, lemma: usize, sequent: &Sequent, is_proved: bool) {
        let Sequent { left, right, existentials, .. } = sequent;
        self.productions.push(Production {
            atoms: in_matching_order(left.atoms.clone()),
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
        let Some(whole) = 1u64.checked_shl(branch.atoms.len() as u32).map(|end| end - 1) else {
            return Ok(None);
        };
        let (items, by_symbol, known, tried) = Default::default();
        let mut chart = Chart { branch, items, by_symbol, known, tried, whole, budget };
        for (at, atom) in branch.atoms.iter().enumerate() {
            chart.add(Item { covered: 1 << at, atom: atom.clone(), origin: None });
        }
        let is_end = |item: &Item| item.covered == whole && item.atom == branch.target;
        while chart.tried < chart.items.len() && chart.items.len() < MOST_ITEMS {
            if let Some(end) = chart.items.iter().position(is_end) {
                let mut steps = Vec::new();
                chart.steps(end, &mut steps);
                return Ok(Some(steps));
            }
            let count = chart.items.len();
            chart.budget.charge(20 + 3 * self.productions.len())?;
            for production in &self.productions {
                let newest = |wanted: &Atom| chart.by_symbol.get(&wanted.symbol)?.last().copied();
                let newest =
                    production.atoms.iter().try_fold(0, |all, a| Some(newest(a)?.max(all)));
                if newest.is_some_and(|newest| newest >= chart.tried) {
                    let variables = std::iter::repeat_n(None, production.terms.len());
                    let values = (0..CONSTANTS).map(Some).chain(variables).collect();
                    chart.extend(production, &values, &mut Parts::new(), 0)?;
                }
            }
            chart.tried = count;
        }
        Ok(None)
    }
}

/// An atom that some of the branch's own fold to.
struct Item {
    /// Those, one bit each.
    covered: u64,
    atom: Atom,
    /// The items that were folded and the step, unless it is one of the branch's own.
    origin: Option<(Parts, Step)>,
}

type Parts = SmallVec<[usize; 8]>;

/// All that parts of a branch fold to, found bottom up as in chart parsing.
struct Chart<'a> {
    branch: &'a Branch,
    items: Vec<Item>,
    by_symbol: HashMap<Symbol, Parts>,
    known: HashSet<(u64, Atom)>,
    /// The items before this one have been tried with each other.
    tried: usize,
    /// The bits of all atoms.
    whole: u64,
    budget: &'a mut Budget,
}

impl Chart<'_> {
    fn add(&mut self, item: Item) {
        if self.known.insert((item.covered, item.atom.clone())) {
            self.by_symbol.entry(item.atom.symbol).or_default().push(self.items.len());
            self.items.push(item);
        }
    }

    fn steps(&self, item: usize, steps: &mut Vec<Step>) {
        if let Some((parts, step)) = &self.items[item].origin {
            parts.iter().for_each(|&part| self.steps(part, steps));
            steps.push(step.clone());
        }
    }

    /// Matches the atoms of `production` after those that have `parts`.
    fn extend(
        &mut self,
        production: &Production,
        values: &Values,
        parts: &mut Parts,
        covered: u64,
    ) -> Result<(), Spent> {
        let Some(wanted) = production.atoms.get(parts.len()) else {
            let is_new = parts.iter().any(|&part| part >= self.tried);
            return if is_new { self.apply(production, values, parts, covered) } else { Ok(()) };
        };
        let candidates = self.by_symbol.get(&wanted.symbol).cloned().unwrap_or_default();
        self.budget.charge(6 + candidates.len())?;
        for part in candidates {
            let Item { covered: own, atom, .. } = &self.items[part];
            let mut terms = wanted.terms.iter().zip(&atom.terms);
            let fits =
                |(&term, &own): (&Term, &Term)| values[term as usize].is_none_or(|v| v == own);
            if own & covered == 0 && terms.clone().all(fits) {
                let (mut values, covered) = (values.clone(), own | covered);
                if terms.all(|(&term, &own)| *values[term as usize].get_or_insert(own) == own) {
                    parts.push(part);
                    self.extend(production, &values, parts, covered)?;
                    parts.pop();
                }
            }
        }
        Ok(())
    }

    fn apply(
        &mut self,
        production: &Production,
        values: &Values,
        parts: &Parts,
        covered: u64,
    ) -> Result<(), Spent> {
        let Branch { atoms, target, .. } = self.branch;
        self.budget.charge(20 + atoms.len())?;
        // An argument that no atom has may be anything, and is most likely handed down from the target.
        if let Some(&open) = production.call.terms.iter().find(|&&t| values[t as usize].is_none()) {
            return target.terms.iter().chain([&NIL]).try_for_each(|&term| {
                let mut values = values.clone();
                values[open as usize] = Some(term);
                self.apply(production, &values, parts, covered)
            });
        }
        let value = |term: Term| values[term as usize].unwrap_or(NIL);
        let atom = production.call.map(value);
        // A variable that the call hides is of no use to the other atoms.
        let is_hidden = |term: &Term| {
            *term >= CONSTANTS && values.contains(&Some(*term)) && !atom.terms.contains(term)
        };
        let rest = (0..atoms.len()).filter(|at| covered >> at & 1 == 0).map(|at| &atoms[at]);
        let is_circular =
            matches!(production.warrant, Warrant::Hypothesis(_)) && covered == self.whole;
        if is_circular || rest.chain([target]).any(|other| other.terms.iter().any(is_hidden)) {
            return Ok(());
        }
        let terms = production.terms.iter().map(|&term| value(term)).collect();
        let step = match production.warrant {
            Warrant::Case(case) => {
                Step::Fold { predicate: atom.predicate().expect("it is a call"), case, terms }
            }
            Warrant::Lemma(lemma) | Warrant::Hypothesis(lemma) => {
                Step::Apply(vec![Use { lemma, terms }])
            }
        };
        self.add(Item { covered, atom, origin: Some((parts.clone(), step)) });
        Ok(())
    }
}

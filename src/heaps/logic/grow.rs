//! Unfolds the left side of a sequent to models: the smallest ones, and random ones.

use std::ops::ControlFlow::{self, Break, Continue};

use super::formula::{Aliases, substitution};
use super::model::{MOST_CELLS, Model, is_consistent};
use super::proof::Sequent;
use super::{Atom, CONSTANTS, Case, Formula, Term, Theory};

/// A call may be forced out of its first case so often on one branch, besides its detours.
const FORCED: usize = 3;

/// For each predicate, the cases that can end, with the one that ends soonest first.
pub(super) fn cases_by_size(theory: &Theory) -> Vec<Vec<usize>> {
    let sorted = |cases: &[Case]| {
        let size =
            |(number, case): (usize, &Case)| Some((theory.least(&case.formula.atoms)?, number));
        let mut sizes = Vec::from_iter(cases.iter().enumerate().filter_map(size));
        sizes.sort_unstable();
        sizes.into_iter().map(|(_, number)| number).collect()
    };
    theory.system.predicates.iter().map(|predicate| sorted(&predicate.cases)).collect()
}

/// Unfolds breadth first. Values are equal only where the cases say so.
pub(super) struct Grower<'a> {
    theory: &'a Theory,
    cases: &'a [Vec<usize>],
    /// The heap so far, before `aliases` are applied.
    draft: Model,
    aliases: Aliases,
    calls: Vec<(Atom, Lineage)>,
    next: Term,
    is_consistent: bool,
    most_depth: usize,
    /// How many more steps it may take.
    pub fuel: isize,
}

#[derive(Clone, Copy)]
struct Lineage {
    /// The atom of the left side that a call comes from.
    origin: usize,
    /// How many calls above it did not take their first case.
    depth: usize,
}

type Visit<'v> = &'v mut dyn FnMut(Model) -> ControlFlow<()>;

impl<'a> Grower<'a> {
    pub fn new(theory: &'a Theory, cases: &'a [Vec<usize>], sequent: &Sequent) -> Self {
        let next = sequent.existentials.start;
        let (values, outside) = ((CONSTANTS..next).collect(), sequent.outside.clone());
        let draft = Model { values, cells: vec![], origins: vec![], unequal: vec![], outside };
        let (aliases, calls, is_consistent, most_depth, fuel) = Default::default();
        let mut grower =
            Self { theory, cases, draft, aliases, calls, next, is_consistent, most_depth, fuel };
        grower.is_consistent =
            grower.add(&sequent.left, |term| term, |origin| Lineage { origin, depth: 0 }, 0);
        grower
    }

    /// Visits the models in which just `detours` calls do not take their first possible case.
    pub fn each(&mut self, detours: usize, visit: Visit) {
        self.most_depth = detours + FORCED;
        _ = self.is_consistent.then(|| self.grow(0, detours, visit));
    }

    /// A model in which atom `i` of the left side takes up to `detours[i]` random detours.
    pub fn random(&mut self, detours: &mut [usize], random: &mut fastrand::Rng) -> Option<Model> {
        let mut found = None;
        self.most_depth = detours.iter().max().unwrap_or(&0) + FORCED;
        _ = self.is_consistent.then(|| self.wander(0, detours, random, &mut found));
        found
    }

    fn predicate(&self, call: usize) -> Option<usize> {
        self.calls.get(call)?.0.predicate()
    }

    fn grow(&mut self, done: usize, detours: usize, visit: Visit) -> ControlFlow<()> {
        let Some(predicate) = self.predicate(done) else {
            return if detours == 0 { visit(self.model()) } else { Continue(()) };
        };
        let mut cost = 0;
        for &case in &self.cases[predicate] {
            let Some(detours) = detours.checked_sub(cost) else { break };
            self.with_case(done, (predicate, case), &mut |grower| {
                cost = 1;
                grower.grow(done + 1, detours, visit)
            })?;
        }
        Continue(())
    }

    fn wander(
        &mut self,
        done: usize,
        detours: &mut [usize],
        random: &mut fastrand::Rng,
        found: &mut Option<Model>,
    ) -> ControlFlow<()> {
        let Some(predicate) = self.predicate(done) else {
            *found = Some(self.model());
            return Break(());
        };
        let mut cases = smallvec::SmallVec::<[usize; 8]>::from_slice(&self.cases[predicate]);
        let origin = self.calls[done].1.origin;
        if detours[origin] > 0 && cases.len() > 1 {
            random.shuffle(&mut cases);
            // Only the last detour may end the derivation.
            if detours[origin] > 1
                && self.calls[done + 1..].iter().all(|call| call.1.origin != origin)
            {
                let definition = &self.theory.system.predicates[predicate];
                cases.sort_by_key(|&case| definition.cases[case].formula.calls().next().is_none());
            }
            detours[origin] -= 1;
        }
        cases.into_iter().try_for_each(|case| {
            self.with_case(done, (predicate, case), &mut |grower| {
                grower.wander(done + 1, detours, random, found)
            })
        })
    }

    /// Goes on with this case for a call, if it is possible, and then takes it back.
    fn with_case(
        &mut self,
        call: usize,
        (predicate, case): (usize, usize),
        go_on: &mut dyn FnMut(&mut Self) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (atom, mut lineage) = self.calls[call].clone();
        lineage.depth += usize::from(case != self.cases[predicate][0]);
        self.fuel -= (8 + 2 * self.draft.cells.len() + self.calls.len() - call) as isize;
        if self.fuel < 0 || lineage.depth > self.most_depth {
            return if self.fuel < 0 { Break(()) } else { Continue(()) };
        }
        let case = &self.theory.system.predicates[predicate].cases[case];
        let terms = case.terms(&atom.terms, self.next);
        let (cells, unequal) = (self.draft.cells.len(), self.draft.unequal.len());
        let (calls, aliases, next) = (self.calls.len(), self.aliases.len(), self.next);
        self.next += (terms.len() - atom.terms.len()) as Term;
        let is_possible = self.add(&case.formula, substitution(&terms), |_| lineage, call + 1);
        let flow = if is_possible { go_on(self) } else { Continue(()) };
        self.draft.cells.truncate(cells);
        self.draft.origins.truncate(cells);
        self.draft.unequal.truncate(unequal);
        self.calls.truncate(calls);
        self.aliases.truncate(aliases);
        self.next = next;
        flow
    }

    /// Adds a formula, and says if that leaves room for a model. `done` calls have been unfolded.
    fn add(
        &mut self,
        formula: &Formula,
        term: impl Fn(Term) -> Term + Copy,
        lineage: impl Fn(usize) -> Lineage,
        done: usize,
    ) -> bool {
        for (number, atom) in formula.atoms.iter().map(|atom| atom.map(term)).enumerate() {
            if atom.predicate().is_some() {
                self.calls.push((atom, lineage(number)));
            } else {
                self.draft.cells.push(atom);
                self.draft.origins.push(lineage(number).origin);
            }
        }
        self.draft.unequal.extend(formula.unequal.iter().map(|pair| pair.map(term)));
        if self.draft.cells.len().max(self.calls.len()) > MOST_CELLS
            || !formula.equal.iter().all(|pair| self.aliases.join(pair.map(term)))
        {
            return false;
        }
        let find = |term| self.aliases.find(term);
        let promised = self.calls[done..].iter().flat_map(|(call, _)| {
            let sure = self.theory.holdings(call).filter(|holding| holding.unless.is_none());
            let mut own: smallvec::SmallVec<[_; 8]> =
                sure.map(|h| (find(h.location), h.slot)).collect();
            own.sort_unstable();
            own.dedup();
            own
        });
        is_consistent(self.draft.addresses(&self.theory.system).chain(promised), &self.draft, find)
    }

    fn model(&self) -> Model {
        self.draft.map(|term| self.aliases.find(term))
    }
}

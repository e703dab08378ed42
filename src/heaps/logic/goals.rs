//! The sequents that a search has met, and what it knows of each.

use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexMap;

use super::canonical::canonical;
use super::context::Context;
use super::descent::Edge;
use super::model::Model;
use super::proof::{Argument, Sequent, Use};
use super::refute::{Effort, Tester};
use super::{Atom, CONSTANTS, Formula, Term, Terms, Theory};
use crate::base::{Budget, Spent};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    /// No proof was found in this round with this credit, nor with less.
    Unproved {
        round: usize,
        credit: usize,
    },
    /// It is being proved, and may serve as a hypothesis.
    Open,
    /// It has a proof that rests on open goals.
    Pending,
    Proved,
    False,
}

impl Status {
    pub const NEW: Self = Self::Unproved { round: 0, credit: 0 };
}

pub(super) struct Goal {
    pub status: Status,
    pub argument: Option<Argument>,
    /// The uses in its proof, or in the attempt that is under way.
    pub edges: Vec<Edge>,
    countermodel: Option<Model>,
    /// Whether it is yet to be tried on models.
    pub is_untested: bool,
    /// The steps that trying it on models has taken.
    pub glance: u64,
}

pub(super) struct Goals<'a> {
    pub theory: &'a Theory,
    pub tester: &'a Tester<'a>,
    pub budget: &'a mut Budget,
    /// Without any, no goal needs to assume anything.
    pub has_disequalities: bool,
    pub table: IndexMap<Rc<Sequent>, Goal, hashbrown::DefaultHashBuilder>,
}

impl Goals<'_> {
    /// Whether it is assumed or proved that `atoms` entail `call`.
    pub fn knows(&self, atoms: Vec<Atom>, call: Atom) -> bool {
        let [left, right] = [atoms, vec![call]].map(Formula::from_iter);
        let (sequent, _) = canonical(Sequent { left, outside: vec![], right, existentials: 0..0 });
        let status = self.table.get(&sequent).map(|goal| goal.status);
        matches!(status, Some(Status::Open | Status::Pending | Status::Proved))
    }

    /// The goal that `left` entails `right`, unless a model refutes it, and the terms of `right`
    /// that are its existentials. It assumes no more of `context` than models show that it needs,
    /// so that it comes again. `part` has the atoms of `context` with the same heap as `left`.
    /// `is_implied`: it follows from a goal that has been tried on models.
    pub fn subgoal(
        &mut self,
        (context, part): (&Context, &[usize]),
        left: Formula,
        (right, existentials): (Formula, Range<Term>),
        is_implied: bool,
    ) -> Result<Option<(Use, Terms)>, Spent> {
        let mut draft = Sequent { left, outside: Vec::new(), right, existentials };
        loop {
            let (sequent, mut terms) = canonical(draft.clone());
            self.budget.charge(100 + 20 * terms.len())?;
            let given = (sequent.existentials.start - CONSTANTS) as usize;
            let lemma = self.intern(sequent, is_implied)?;
            let Some(model) = &self.table[lemma].countermodel else {
                let existentials = terms.drain(given..).collect();
                let is_false = self.table[lemma].status == Status::False;
                return Ok((!is_false).then_some((Use { lemma, terms }, existentials)));
            };
            let named = || {
                (0..CONSTANTS)
                    .map(|c| (c, c))
                    .chain(terms.iter().copied().zip(model.values.iter().copied()))
            };
            let addresses = model.addresses(&self.theory.system);
            let taken = addresses.flat_map(|(location, slot)| {
                named()
                    .filter(move |&(_, value)| value == location)
                    .map(move |(term, _)| (term, slot))
            });
            let aliases = named().enumerate().flat_map(|(at, (a, value))| {
                named().take(at).filter(move |other| other.1 == value).map(move |(b, _)| [a, b])
            });
            if let Some(address) = { taken }.find(|&address| context.lacks(part, address)) {
                draft.outside.push(address);
            } else if let Some(pair) = { aliases }.find(|&pair| context.are_unequal(pair)) {
                draft.left.unequal.push(pair);
            } else {
                return Ok(None);
            }
        }
    }

    fn intern(&mut self, sequent: Sequent, is_implied: bool) -> Result<usize, Spent> {
        if let Some(number) = self.table.get_index_of(&sequent) {
            return Ok(number);
        }
        let goal = self.enter(sequent, Status::NEW);
        if !is_implied || self.has_disequalities {
            self.test(goal)?;
        }
        Ok(goal)
    }

    /// Adds a goal without trying it on models, unless it is there.
    pub fn enter(&mut self, sequent: Sequent, status: Status) -> usize {
        let (argument, edges, countermodel, is_untested, glance) = Default::default();
        let entry = self.table.entry(Rc::new(sequent));
        let number = entry.index();
        entry.or_insert(Goal { status, argument, edges, countermodel, is_untested, glance });
        number
    }

    /// Adds a goal that is tried on models only if no induction proves it at once.
    pub fn enter_untested(&mut self, sequent: Sequent) -> usize {
        let goal = self.enter(canonical(sequent).0, Status::NEW);
        self.table[goal].is_untested = true;
        goal
    }

    /// Whether the goal passes a glance at its models.
    pub fn test(&mut self, goal: usize) -> Result<bool, Spent> {
        let (sequent, goal) = self.table.get_index_mut(goal).expect("it is a goal");
        let before = self.budget.steps_left();
        let countermodel = self.tester.countermodel(sequent, Effort::GLANCE, self.budget)?;
        goal.glance = before - self.budget.steps_left();
        goal.status = if countermodel.is_some() { Status::False } else { goal.status };
        (goal.countermodel, goal.is_untested) = (countermodel, false);
        Ok(goal.status != Status::False)
    }
}

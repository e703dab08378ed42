//! Tries a sequent on concrete heaps.
//!
//! A model is grown by choosing a case for each call. A *detour* is a choice of any case but the smallest, so
//! `L(a,b)` is one cell with no detour and two cells with one. The first of those refutes
//! `L(a,c) |- L(a,b) * L(b,c)`, whose right side needs two.

use std::cmp::Reverse;
use std::ops::ControlFlow::{Break, Continue};

use super::grow::{Grower, cases_by_size};
use super::model::Model;
use super::parse::Parser;
use super::proof::Sequent;
use super::{CONSTANTS, Theory};
use crate::base::{Budget, Spent};

/// How hard to look for a countermodel. Each level may take four times the steps of the one below.
#[derive(Clone, Copy)]
pub(super) struct Effort(u32);

impl Effort {
    /// Enough to tell most false guesses from true ones.
    pub const GLANCE: Self = Self(0);

    const HARDEST: Self = Self(6);

    pub fn harder(self) -> Option<Self> {
        (self.0 < Self::HARDEST.0).then_some(Self(self.0 + 1))
    }

    pub fn scale(self, base: usize) -> usize {
        base << (2 * self.0)
    }
}

pub(super) struct Tester<'a> {
    theory: &'a Theory,
    cases: Vec<Vec<usize>>,
}

/// The steps for growing models or for one parse, at a glance.
const FUEL: usize = 40_000;
/// At a glance: the models for each number of detours, as many random ones, and the ways to alias one.
/// More of them refute more false guesses, but each true goal pays for them all.
const MODELS: usize = 10;
const ALIASINGS: usize = 24;
/// A left side without calls has one model, which gets the steps of so many.
const SHARES_OF_ONLY_MODEL: usize = 256;
/// The detours for each call in the tries for a typical model. Two show a recursion, and keep the parse small.
const TYPICAL_DETOURS: [usize; 8] = [2, 2, 3, 3, 4, 5, 1, 0];

impl<'a> Tester<'a> {
    pub fn new(theory: &'a Theory) -> Self {
        Self { theory, cases: cases_by_size(theory) }
    }

    pub fn parser<'m>(&'m self, model: &'m Model, goal: &Sequent, fuel: usize) -> Parser<'m> {
        let mut parser = Parser::new(self.theory, &self.cases, model, &goal.right);
        parser.fuel = fuel as isize;
        parser
    }

    /// A model of the left side that the parser finds to be none of the right side. The models with
    /// the fewest detours come first, and then larger, random ones.
    pub fn countermodel(
        &self,
        sequent: &Sequent,
        effort: Effort,
        budget: &mut Budget,
    ) -> Result<Option<Model>, Spent> {
        let mut grower = Grower::new(self.theory, &self.cases, sequent);
        let (fuel, level) = (effort.scale(FUEL), effort.0 as usize);
        let for_parse =
            if sequent.left.calls().count() == 0 { SHARES_OF_ONLY_MODEL * fuel } else { fuel };
        let mut tried = hashbrown::HashSet::new();
        let mut try_out = |model: Model, budget: &mut Budget| {
            if !tried.insert((model.values.clone(), model.cells.clone())) {
                return Ok(None);
            }
            self.failing_alias(
                sequent,
                model,
                (for_parse, 2 + level),
                &mut effort.scale(ALIASINGS),
                budget,
            )
        };
        for detours in 0..4 + 2 * level {
            let (mut left, mut outcome) = (effort.scale(MODELS), Ok(None));
            grower.fuel = fuel as isize;
            grower.each(detours, &mut |model| {
                (outcome, left) = (try_out(model, budget), left - 1);
                if left > 0 && matches!(outcome, Ok(None)) { Continue(()) } else { Break(()) }
            });
            if let Some(model) = outcome? {
                return Ok(Some(model));
            }
            budget.charge(fuel - grower.fuel.max(0) as usize)?;
        }
        let mut random = fastrand::Rng::with_seed(level as u64);
        let atoms = sequent.left.atoms.len();
        for round in 0..effort.scale(MODELS) {
            // Now and then a long one, for what fails only after many unfoldings.
            let most = match round % 16 {
                15 => (8 << level) / atoms.max(1),
                _ => 1 + round % (2 + 2 * level + 6 / atoms.max(1)),
            };
            let mut detours = Vec::from_iter((0..atoms).map(|_| random.usize(0..=most)));
            grower.fuel = FUEL as isize;
            let model = grower.random(&mut detours, &mut random);
            budget.charge(FUEL - grower.fuel.max(0) as usize)?;
            if let Some(model) = model.map(|m| try_out(m, budget)).transpose()?.flatten() {
                return Ok(Some(model));
            }
        }
        Ok(None)
    }

    /// `model` or one with more aliasing, if it fails. Aliasing can only hurt a disequality that a
    /// parse has used, so nothing else is tried.
    fn failing_alias(
        &self,
        sequent: &Sequent,
        model: Model,
        (fuel, merges): (usize, usize),
        tries: &mut usize,
        budget: &mut Budget,
    ) -> Result<Option<Model>, Spent> {
        let mut parser = self.parser(&model, sequent, fuel);
        let count = (sequent.existentials.end - CONSTANTS) as usize;
        let holds = !parser.parses(&sequent.right, count, 1).is_empty();
        let (left, compared) = (parser.fuel, std::mem::take(&mut parser.compared));
        budget.charge(50 + fuel - left.max(0) as usize)?;
        if !holds {
            return Ok((left >= 0).then_some(model));
        }
        let merged =
            compared.into_iter().filter_map(|pair| model.merged(&self.theory.system, pair));
        for merged in merged.take_while(|_| merges > 0) {
            let Some(fewer) = tries.checked_sub(1) else { break };
            *tries = fewer;
            let found = self.failing_alias(sequent, merged, (fuel, merges - 1), tries, budget)?;
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// A small model with no accidents: as few equal variables and empty atoms as can be found.
    pub fn typical(&self, sequent: &Sequent, budget: &mut Budget) -> Result<Option<Model>, Spent> {
        let mut grower = Grower::new(self.theory, &self.cases, sequent);
        let (mut random, atoms) = (fastrand::Rng::with_seed(0), sequent.left.atoms.len());
        let accidents = |model: &Model| {
            let aliased = (CONSTANTS..).zip(&model.values).filter(|(term, value)| term != *value);
            aliased.count() + (0..atoms).filter(|atom| !model.origins.contains(atom)).count()
        };
        let mut models = Vec::new();
        for detours in TYPICAL_DETOURS {
            grower.fuel = 4 * FUEL as isize;
            let model = grower.random(&mut vec![detours; atoms], &mut random);
            budget.charge(4 * FUEL - grower.fuel.max(0) as usize)?;
            match model {
                Some(model) if accidents(&model) == 0 => return Ok(Some(model)),
                other => models.extend(other),
            }
        }
        Ok(models.into_iter().rev().max_by_key(|model| Reverse(accidents(model))))
    }
}

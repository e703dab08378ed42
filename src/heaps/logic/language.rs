//! The models of one formula, for a search that asks about many heaps. No verdict rests on it.

use super::grow::cases_by_size;
use super::model::{MOST_CELLS, Model};
use super::parse::Parser;
use super::{Atom, Formula, Term, Theory};
use crate::base::Budget;

/// The steps for one parse.
const FUEL: usize = 2_000_000;

pub(crate) struct Language {
    theory: Theory,
    cases: Vec<Vec<usize>>,
    formula: Formula,
}

impl Language {
    pub fn new(theory: Theory, formula: Formula) -> Self {
        Self { cases: cases_by_size(&theory), theory, formula }
    }

    /// Whether `cells` satisfy the formula, with these `values` of its variables. `None` at a limit.
    pub fn has(&self, values: Vec<Term>, cells: Vec<Atom>, budget: &mut Budget) -> Option<bool> {
        (cells.len() <= MOST_CELLS).then_some(())?;
        let (origins, unequal, outside) = Default::default();
        let model = Model { values, cells, origins, unequal, outside };
        let mut parser = Parser::new(&self.theory, &self.cases, &model, &self.formula);
        parser.fuel = FUEL as isize;
        let holds = !parser.parses(&self.formula, model.values.len(), 1).is_empty();
        budget.charge(40 * model.cells.len() + FUEL - parser.fuel.max(0) as usize).ok()?;
        (holds || parser.fuel >= 0).then_some(holds)
    }
}

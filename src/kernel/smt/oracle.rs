//! Puts questions to a solver: each once, within the budget, and with every model checked.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use hashbrown::HashMap;
use indexmap::IndexSet;
use num_bigint::BigInt;

use super::{Answer, Literal, Poly, Query, Solver, Variable};
use crate::base::{Budget, Spent};

/// For one query.
const PATIENCE: Duration = Duration::from_secs(1);
/// After so many queries with no answer, the solver is not asked again.
const MOST_UNKNOWNS: u32 = 3;
/// What a query costs for each literal.
const STEPS: usize = 2_000;

pub(crate) enum Outcome {
    /// The value of each variable that occurs.
    Model(Vec<(Variable, BigInt)>),
    Impossible,
    Unknown,
}

pub(crate) struct Oracle<'a> {
    solver: &'a dyn Solver,
    known: RefCell<HashMap<Query, Answer>>,
    unknowns: Cell<u32>,
}

impl<'a> Oracle<'a> {
    pub fn new(solver: &'a dyn Solver) -> Self {
        Self { solver, known: RefCell::default(), unknowns: Cell::new(0) }
    }

    /// Whether a query has gone unanswered.
    pub fn has_failed(&self) -> bool {
        self.unknowns.get() > 0
    }

    /// Whether one literal of each clause can hold.
    pub fn ask(&self, clauses: &[Vec<Literal>], budget: &mut Budget) -> Result<Outcome, Spent> {
        let literals = clauses.iter().flatten();
        let variables: IndexSet<_> = literals.clone().flat_map(|l| l.poly.variables()).collect();
        let renumber = |variable| {
            Poly::variable(variables.get_index_of(&variable).expect("it was listed") as Variable)
        };
        let literal =
            |l: &Literal| Literal { poly: l.poly.substitute(renumber), relation: l.relation };
        let clauses = clauses.iter().map(|clause| clause.iter().map(literal).collect()).collect();
        let query = Query { variables: variables.len(), clauses };
        budget.charge(50 * literals.clone().map(|literal| literal.poly.weight()).sum::<usize>())?;
        let mut known = self.known.borrow_mut();
        if !known.contains_key(&query) {
            budget.charge(STEPS * literals.count())?;
            let answer = match self.unknowns.get() < MOST_UNKNOWNS {
                true => self.solver.solve(&query, budget.time_left(PATIENCE)),
                false => Answer::Unknown,
            };
            budget.check_time()?;
            known.insert(query.clone(), answer);
        }
        if let Answer::Satisfiable(values) = &known[&query] {
            let values = Vec::from_iter(values.iter().map(|&value| BigInt::from(value)));
            let holds = |clause: &Vec<Literal>| clause.iter().any(|literal| literal.holds(&values));
            if values.len() == query.variables && query.clauses.iter().all(holds) {
                return Ok(Outcome::Model(variables.into_iter().zip(values).collect()));
            }
        }
        if known[&query] == Answer::Unsatisfiable {
            return Ok(Outcome::Impossible);
        }
        self.unknowns.set(self.unknowns.get().saturating_add(1));
        Ok(Outcome::Unknown)
    }
}

//! Finds the bases of calls from the top down, with a table for each predicate and context.

use hashbrown::{HashMap, HashSet};

use super::{Base, Derivation, Program, Tables, callee};
use crate::base::{Budget, Spent};

/// About a gigabyte.
const MOST_WORDS: usize = 200_000_000;

/// A case of the predicate of a table, whose first calls are solved.
#[derive(Clone)]
struct Goal {
    table: usize,
    case: usize,
    base: Base,
    solved: Vec<u32>,
}

struct Search<'a> {
    program: &'a Program<'a>,
    tables: Tables,
    /// For a table that may still grow, the goals whose next call it answers.
    waiting: HashMap<usize, Vec<Goal>>,
    derivations: Vec<Derivation>,
    goals: Vec<Goal>,
    /// Tables, cases and counts of solved calls, each with the [rest](Program::rest) of a base.
    seen: HashSet<([usize; 3], Base)>,
    words: usize,
    budget: &'a mut Budget,
}

/// Derivations of which the last is that of the formula, or else the tables, to which nothing can be added.
pub(super) fn search(
    program: &Program,
    budget: &mut Budget,
) -> Result<Result<Vec<Derivation>, Tables>, Spent> {
    let (tables, waiting, derivations, goals, seen, words) = Default::default();
    let mut search = Search { program, tables, waiting, derivations, goals, seen, words, budget };
    search.open(program.root())?;
    while let Some(goal) = search.goals.pop().filter(|_| search.tables[0].is_empty()) {
        search.advance(goal)?;
    }
    Ok(if search.tables[0].is_empty() { Err(search.tables) } else { Ok(search.derivations) })
}

impl Search<'_> {
    fn keep(&mut self, words: usize) -> Result<(), Spent> {
        self.words += words;
        if self.words + 100 * self.goals.len() > MOST_WORDS { Err(Spent::Steps) } else { Ok(()) }
    }

    /// The number of a table. That of a flat predicate is filled at once.
    fn open(&mut self, key: (usize, Base)) -> Result<usize, Spent> {
        if let Some(table) = self.tables.get_index_of(&key) {
            return Ok(table);
        }
        let (table, others, is_flat) =
            (self.tables.len(), self.goals.len(), self.program.is_flat[key.0]);
        self.keep(2 * key.1.size())?;
        self.budget.charge(self.program.bodies[key.0].len() * key.1.size())?;
        let goal = |(case, base)| Goal { table, case, base, solved: Vec::new() };
        self.goals.extend(self.program.cases(&key).rev().map(goal));
        self.tables.insert(key, Default::default());
        while is_flat && self.goals.len() > others {
            let goal = self.goals.pop().expect("there is one");
            self.advance(goal)?;
        }
        Ok(table)
    }

    fn predicate(&self, goal: &Goal) -> usize {
        self.tables.get_index(goal.table).expect("it was opened").0.0
    }

    fn advance(&mut self, goal: Goal) -> Result<(), Spent> {
        let (program, predicate) = (self.program, self.predicate(&goal));
        self.budget.charge(goal.base.size())?;
        let Some(call) = program.bodies[predicate][goal.case].calls.get(goal.solved.len()) else {
            return self.conclude(predicate, goal);
        };
        if let Some(rest) = program.rest([predicate, goal.case, goal.solved.len()], &goal.base) {
            self.budget.charge(4 * rest.size())?;
            self.keep(rest.size())?;
            if !self.seen.insert(([goal.table, goal.case, goal.solved.len()], rest)) {
                return Ok(());
            }
        }
        let table = self.open((callee(call), goal.base.context(&call.terms)))?;
        if !program.is_flat[callee(call)] {
            self.keep(goal.base.size() + goal.solved.len())?;
            self.waiting.entry(table).or_default().push(goal.clone());
        }
        let answers = self.tables[table].iter().rev();
        self.budget.charge(answers.len() * goal.base.size())?;
        let goals = std::iter::repeat_n(goal, answers.len()).zip(answers);
        self.goals.extend(goals.filter_map(|(goal, (base, &by))| goal.with(base, &call.terms, by)));
        Ok(())
    }

    fn conclude(
        &mut self,
        predicate: usize,
        Goal { table, case, base, solved }: Goal,
    ) -> Result<(), Spent> {
        let (base, by) =
            (base.seen_from(&self.program.parameters[predicate]), self.derivations.len() as u32);
        if self.tables[table].contains_key(&base) {
            return Ok(());
        }
        self.keep(2 * base.size() + solved.len())?;
        self.derivations.push(Derivation { predicate, case, calls: solved });
        for goal in self.waiting.get(&table).into_iter().flatten() {
            self.budget.charge(goal.base.size())?;
            let call =
                self.program.bodies[self.predicate(goal)][goal.case].calls[goal.solved.len()];
            self.goals.extend(goal.clone().with(&base, &call.terms, by));
        }
        self.tables[table].insert(base, by);
        Ok(())
    }
}

impl Goal {
    /// With its next call, on `terms`, solved `by` a derivation that has this `base`.
    fn with(mut self, base: &Base, terms: &[u32], by: u32) -> Option<Self> {
        self.solved.push(by);
        Some(Self { base: self.base.with(base, terms)?, ..self })
    }
}

//! Finds the ways in which a concrete heap satisfies a formula, with a table of calls.
//!
//! It guides the search and is not trusted: a disequality whose terms get no value is taken to hold.

use std::ops::ControlFlow::{self, Break, Continue};

use hashbrown::{DefaultHashBuilder, HashMap};
use indexmap::IndexSet;
use smallvec::SmallVec;

use super::cells::Cells;
use super::formula::substitution;
use super::model::Model;
use super::proof::Address;
use super::values::{OPEN, Values, matched, renumbered, unify};
use super::{Atom, CONSTANTS, Formula, Symbol, System, Term, Terms, Theory};

/// One way to satisfy a formula: the value of each variable, and the cells of each atom.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Parse {
    pub values: Values,
    pub cells: Vec<Cells>,
}

impl Parse {
    fn new(values: &Values, each: &[(usize, Cells)]) -> Self {
        let mut cells = vec![Cells::default(); each.len()];
        each.iter().for_each(|&(atom, own)| cells[atom] = own);
        Self { values: values.clone(), cells }
    }
}

/// For a predicate and some cells, each case and parse that gave a new answer, in order.
type Records = HashMap<(usize, Cells), Vec<(usize, Parse)>>;

#[derive(Default)]
struct Entry {
    answers: IndexSet<(Terms, Cells), DefaultHashBuilder>,
    state: State,
}

/// Calls that need each other are evaluated again and again by the first of them, until none has a
/// new answer.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Due,
    /// It is, or needs, the call that is being evaluated at this depth.
    Needs(usize),
    Done,
}

pub(super) struct Parser<'a> {
    system: &'a System,
    cases: &'a [Vec<usize>],
    model: &'a Model,
    /// Each private cell, with its location and the cells that mention that.
    private: Vec<(usize, Term, Cells)>,
    pub records: Option<Records>,
    numbers: HashMap<Atom, usize>,
    entries: Vec<Entry>,
    /// The entries that need one that is being evaluated.
    waiting: Vec<usize>,
    depth: usize,
    /// The least depth that the evaluation under way has needed.
    needed: usize,
    answers: usize,
    /// The pairs of values that a parse may have needed to be distinct.
    pub compared: IndexSet<[Term; 2], DefaultHashBuilder>,
    /// How many more steps it may take. Below zero, some parses may have been missed.
    pub fuel: isize,
}

/// Takes the values, all cells, and those of each atom.
type Visit<'v, 'a> =
    &'v mut dyn FnMut(&mut Parser<'a>, &Values, Cells, &[(usize, Cells)]) -> ControlFlow<()>;

impl<'a> Parser<'a> {
    /// For formulas that have no variables of the model but those in `named`.
    pub fn new(
        theory: &'a Theory,
        cases: &'a [Vec<usize>],
        model: &'a Model,
        named: &Formula,
    ) -> Self {
        let system = &theory.system;
        let is_named = |value| {
            named.terms().any(|t| {
                t.checked_sub(CONSTANTS).and_then(|at| model.values.get(at as usize))
                    == Some(&value)
            })
        };
        let is_private = |(_, (location, slot)): &(usize, Address)| {
            Some(*slot) == theory.private_slot && !is_named(*location)
        };
        let private =
            model.addresses(system).enumerate().filter(is_private).map(|(cell, (location, _))| {
                let mentions =
                    (0..).zip(&model.cells).filter(|(_, other)| other.terms.contains(&location));
                let add = |all: Cells, (at, _)| all.beside(&Cells::one(at)).unwrap_or(all);
                (cell, location, mentions.fold(Cells::default(), add))
            });
        let (numbers, entries, compared, waiting, depth, needed, answers, records, fuel) =
            Default::default();
        Self {
            system,
            cases,
            model,
            private: private.collect(),
            records,
            numbers,
            entries,
            waiting,
            depth,
            needed,
            answers,
            compared,
            fuel,
        }
    }

    /// Up to `most` ways for the whole heap to satisfy `formula`, which has `count` variables.
    /// Those that the model has no value for are existential.
    pub fn parses(&mut self, formula: &Formula, count: usize, most: usize) -> Vec<Parse> {
        let values: Values = self.model.values.iter().copied().chain(OPEN..).take(count).collect();
        let mut found = IndexSet::<_, DefaultHashBuilder>::default();
        self.query(|parser| {
            parser.solve(formula, values, &mut |parser, values, all, each| {
                if all.count() == parser.model.cells.len() {
                    found.insert(Parse::new(values, each));
                }
                if found.len() < most { Continue(()) } else { Break(()) }
            })
        });
        found.into_iter().collect()
    }

    /// Every part of the heap that satisfies `predicate`, with its arguments.
    pub fn instances(&mut self, predicate: usize) -> impl Iterator<Item = &(Terms, Cells)> {
        let terms = (OPEN..).take(self.system.predicates[predicate].rank).collect();
        let call = Atom { symbol: Symbol::Predicate(predicate as u32), terms };
        self.query(|parser| parser.entry(&call).map_continue(|_| ()));
        self.numbers.get(&call).into_iter().flat_map(|&entry| &self.entries[entry].answers)
    }

    /// Runs a query, and forgets what it leaves unfinished.
    fn query(&mut self, query: impl FnOnce(&mut Self) -> ControlFlow<()>) {
        if query(self).is_break() && self.fuel < 0 {
            let unfinished = self.entries.iter_mut().filter(|entry| entry.state != State::Done);
            unfinished.for_each(|entry| entry.state = State::Due);
            (self.waiting, self.depth) = (Vec::new(), 0);
        }
    }

    /// The entry of a call whose open terms are numbered in order.
    fn entry(&mut self, call: &Atom) -> ControlFlow<(), usize> {
        let number = *self.numbers.entry(call.clone()).or_insert_with(|| {
            self.entries.push(Entry::default());
            self.entries.len() - 1
        });
        let (depth, mark, before) = (self.depth, self.waiting.len(), self.needed);
        while self.entries[number].state == State::Due {
            let answers = self.answers;
            self.entries[number].state = State::Needs(depth);
            (self.depth, self.needed) = (depth + 1, usize::MAX);
            self.evaluate(call, number)?;
            self.waiting.push(number);
            let state = match self.needed {
                needed if needed < depth => State::Needs(needed),
                needed if needed == depth && self.answers > answers => State::Due,
                _ => State::Done,
            };
            self.waiting[mark..].iter().for_each(|&entry| self.entries[entry].state = state);
            if self.needed >= depth {
                self.waiting.truncate(mark);
            }
        }
        let own = if let State::Needs(own) = self.entries[number].state { own } else { usize::MAX };
        (self.depth, self.needed) = (depth, before.min(own));
        Continue(number)
    }

    fn evaluate(&mut self, call: &Atom, number: usize) -> ControlFlow<()> {
        let predicate = call.predicate().expect("it is a call");
        for &case in &self.cases[predicate] {
            let (definition, rank) =
                (&self.system.predicates[predicate].cases[case], call.terms.len());
            let values = call.terms.iter().copied().chain(OPEN + rank as Term..);
            let values = values.take(definition.names.len()).collect();
            self.solve(&definition.formula, values, &mut |parser, values, cells, each| {
                let strands = |(cell, location, mentions): &(usize, Term, Cells)| {
                    cells.has(*cell) && !cells.holds(mentions) && !values[..rank].contains(location)
                };
                let answer = (renumbered(&values[..rank]), cells);
                if !parser.private.iter().any(strands)
                    && parser.entries[number].answers.insert(answer)
                {
                    parser.answers += 1;
                    if let Some(records) = &mut parser.records {
                        records
                            .entry((predicate, cells))
                            .or_default()
                            .push((case, Parse::new(values, each)));
                    }
                }
                parser.spend(4 + parser.private.len() / 4)
            })?;
        }
        Continue(())
    }

    fn solve(
        &mut self,
        formula: &Formula,
        mut values: Values,
        visit: Visit<'_, 'a>,
    ) -> ControlFlow<()> {
        for pair in &formula.equal {
            let [a, b] = pair.map(substitution(&values));
            if !unify(&mut values, a, b) {
                return Continue(());
            }
        }
        let mut atoms: SmallVec<[_; 4]> =
            (0..formula.atoms.len()).map(|atom| (atom, Cells::default())).collect();
        self.extend(formula, &values, (&mut atoms, 0), Cells::default(), visit)
    }

    /// Matches the atoms after the first `done`, the most constrained first.
    fn extend(
        &mut self,
        formula: &Formula,
        values: &Values,
        (atoms, done): (&mut [(usize, Cells)], usize),
        used: Cells,
        visit: Visit<'_, 'a>,
    ) -> ControlFlow<()> {
        self.spend(4 + atoms.len() - done)?;
        let value = substitution(values);
        let unequal = formula.unequal.iter().map(|pair| pair.map(value));
        if unequal.clone().any(|[a, b]| a == b) {
            return Continue(());
        }
        let freedom = |&at: &usize| {
            let Atom { symbol, terms } = &formula.atoms[atoms[at].0];
            let open = terms.iter().filter(|&&term| value(term) >= OPEN).count();
            let is_call = matches!(symbol, Symbol::Predicate(_));
            (open == terms.len() && open > 0, is_call, open)
        };
        let Some(best) = (done..atoms.len()).min_by_key(freedom) else {
            let known = unequal.filter(|[a, b]| *a.max(b) < OPEN);
            self.compared.extend(known.map(|[a, b]| [a.min(b), a.max(b)]));
            return visit(self, values, used, atoms);
        };
        atoms.swap(done, best);
        let atom = formula.atoms[atoms[done].0].map(value);
        let mut go_on = |parser: &mut Self, terms: &[Term], cells: Cells| {
            let Some(used) = used.beside(&cells) else { return Continue(()) };
            let Some(values) = matched(values, &atom.terms, terms) else { return Continue(()) };
            atoms[done].1 = cells;
            parser.extend(formula, &values, (atoms, done + 1), used, visit)
        };
        if atom.predicate().is_none() {
            self.spend(self.model.cells.len() / 4)?;
            let fits = |(&a, &b): (&Term, &Term)| a == b || a >= OPEN;
            for (number, cell) in self.model.cells.iter().enumerate() {
                if cell.symbol == atom.symbol && atom.terms.iter().zip(&cell.terms).all(fits) {
                    go_on(self, &cell.terms, Cells::one(number))?;
                }
            }
        } else {
            let entry =
                self.entry(&Atom { symbol: atom.symbol, terms: renumbered(&atom.terms) })?;
            let mut numbers = 0..;
            while let Some((terms, cells)) =
                numbers.next().and_then(|i| self.entries[entry].answers.get_index(i)).cloned()
            {
                self.spend(2)?;
                go_on(self, &terms, cells)?;
            }
        }
        atoms.swap(done, best);
        Continue(())
    }

    fn spend(&mut self, steps: usize) -> ControlFlow<()> {
        self.fuel -= steps as isize;
        if self.fuel < 0 { Break(()) } else { Continue(()) }
    }
}

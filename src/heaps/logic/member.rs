//! The plain test of whether a concrete heap is a model of a formula. It confirms counterexamples,
//! and shares no code with the search that finds them.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::cells::Cells;
use super::{Atom, CONSTANTS, Formula, System, Term};
use crate::base::{Budget, Spent};

/// Whether `cells` are a heap that satisfies `formula`, which has `count` variables. The first have
/// `values`, and the others may have any.
pub(super) fn is_model(
    system: &System,
    cells: &[Atom],
    formula: &Formula,
    (values, count): (&[Term], usize),
    budget: &mut Budget,
) -> Result<bool, Spent> {
    let addresses = BTreeSet::from_iter(cells.iter().filter_map(|cell| system.address(cell)));
    if addresses.len() < cells.len() || addresses.iter().any(|address| address.0 < CONSTANTS) {
        return Ok(false);
    }
    let cases = system.predicates.iter().flat_map(|p| &p.cases).map(|case| &case.formula);
    let constants = cases.chain([formula]).flat_map(Formula::terms).filter(|&t| t < CONSTANTS);
    let fields = cells.iter().flat_map(|cell| &cell.terms);
    let known = fields.chain(values).copied().chain(constants).collect();
    let (calls, visited) = Default::default();
    let mut test = Test { system, cells, known, calls, visited, has_grown: true, budget };
    while std::mem::take(&mut test.has_grown) {
        test.visited.clear();
        if test.parts(formula, values, count)?.iter().any(|part| part.count() == cells.len()) {
            return Ok(true);
        }
    }
    Ok(false)
}

struct Test<'a> {
    system: &'a System,
    cells: &'a [Atom],
    /// The values that the heap and the formulas tell apart. All others are alike.
    known: BTreeSet<Term>,
    /// The parts that are known to satisfy each call. They grow to the least fixed point.
    calls: HashMap<Atom, BTreeSet<Cells>>,
    visited: HashSet<Atom>,
    has_grown: bool,
    budget: &'a mut Budget,
}

/// A value for each term, where it has one.
type Values = smallvec::SmallVec<[Option<Term>; 16]>;

impl Test<'_> {
    fn parts(
        &mut self,
        formula: &Formula,
        given: &[Term],
        count: usize,
    ) -> Result<Vec<Cells>, Spent> {
        let mut values: Values = (0..CONSTANTS).chain(given.iter().copied()).map(Some).collect();
        values.resize(CONSTANTS as usize + count, None);
        // Cells come first, each as close as can be to the terms that have values by then.
        let (mut rest, mut atoms) = (Vec::from_iter(&formula.atoms), Vec::<&Atom>::new());
        while let Some(at) = (0..rest.len()).min_by_key(|&at| {
            let is_open = |term: &Term| {
                values[*term as usize].is_none()
                    && atoms.iter().all(|atom| !atom.terms.contains(term))
            };
            (rest[at].predicate().is_some(), rest[at].terms.iter().all(is_open))
        }) {
            atoms.push(rest.remove(at));
        }
        self.budget.charge(atoms.len().pow(2))?;
        let mut parts = Vec::new();
        self.extend(formula, &atoms, values, &Cells::default(), &mut parts)?;
        Ok(parts)
    }

    /// Adds to `found` each way to extend `part` by the cells of `atoms`.
    fn extend(
        &mut self,
        formula: &Formula,
        atoms: &[&Atom],
        values: Values,
        part: &Cells,
        found: &mut Vec<Cells>,
    ) -> Result<(), Spent> {
        self.budget.charge(16 + self.cells.len() / 2)?;
        let same = |&[a, b]: &[Term; 2]| Some(values[a as usize]? == values[b as usize]?);
        if formula.equal.iter().any(|pair| same(pair) == Some(false))
            || formula.unequal.iter().any(|pair| same(pair) == Some(true))
        {
            return Ok(());
        }
        if let [atom, rest @ ..] = atoms
            && atom.predicate().is_none()
        {
            let alike =
                self.cells.iter().enumerate().filter(|(_, cell)| cell.symbol == atom.symbol);
            for (number, cell) in alike {
                let (mut values, mut fields) = (values.clone(), atom.terms.iter().zip(&cell.terms));
                let fits =
                    fields.all(|(&term, &own)| *values[term as usize].get_or_insert(own) == own);
                if let Some(part) = part.beside(&Cells::one(number)).filter(|_| fits) {
                    self.extend(formula, rest, values, &part, found)?;
                }
            }
            return Ok(());
        }
        let is_open = |term: &Term| values[*term as usize].is_none();
        let open = match atoms.first() {
            Some(call) => call.terms.iter().copied().find(is_open),
            None => formula.terms().find(is_open),
        };
        if let Some(variable) = open {
            let mut choices = self.known.clone();
            choices.extend(values.iter().flatten());
            choices.extend((CONSTANTS..).find(|value| !choices.contains(value)));
            return choices.into_iter().try_for_each(|value| {
                let mut values = values.clone();
                values[variable as usize] = Some(value);
                self.extend(formula, atoms, values, part, found)
            });
        }
        let [call, rest @ ..] = atoms else {
            found.push(*part);
            return Ok(());
        };
        let call = call.map(|term| values[term as usize].expect("no variable is open"));
        for part in self.satisfying(call)?.iter().filter_map(|more| part.beside(more)) {
            self.extend(formula, rest, values.clone(), &part, found)?;
        }
        Ok(())
    }

    fn satisfying(&mut self, call: Atom) -> Result<Vec<Cells>, Spent> {
        if let Some(predicate) = call.predicate().filter(|_| self.visited.insert(call.clone())) {
            for case in &self.system.predicates[predicate].cases {
                for part in self.parts(&case.formula, &call.terms, case.names.len())? {
                    self.has_grown |= self.calls.entry(call.clone()).or_default().insert(part);
                }
            }
        }
        let parts = Vec::from_iter(self.calls.get(&call).into_iter().flatten().copied());
        self.budget.charge(2 * parts.len()).map(|()| parts)
    }
}

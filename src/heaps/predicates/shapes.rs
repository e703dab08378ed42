//! What the models of each predicate force on its parameters: equalities, and cells.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use petgraph::unionfind::UnionFind;

use super::{Environment, Variables};
use crate::base::limits::SHAPE_STEPS;
use crate::heaps::logic::{Atom, CONSTANTS, Case, Cell, NIL, Symbol, Term, Terms, substitution};
use crate::{Error, Place};

/// The models of a predicate that agree on which parameters are equal, and on being empty.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    /// For each parameter, nil or the first parameter that equals it.
    pub pattern: Terms,
    pub is_empty: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub variant: Variant,
    /// The parameters that have a cell, each with its kind, in order.
    cells: Vec<(Term, u32)>,
}

/// A case with a shape for each of its calls, such that it has a model.
pub(super) struct Choice<'a> {
    pub calls: &'a [&'a Shape],
    /// For each term, the least one that equals it.
    pub classes: &'a [Term],
    /// The classes that have a cell, each with its kind, in order.
    cells: &'a [(Term, u32)],
    pub shape: Shape,
}

impl Choice<'_> {
    pub fn has_cell(&self, term: Term) -> bool {
        self.cells.binary_search_by_key(&self.classes[term as usize], |cell| cell.0).is_ok()
    }
}

/// A location with two cells that share no field. That has no model, but a grammar joins them.
pub(super) struct Split {
    pub description: String,
    pub place: Place,
}

pub(super) struct Shapes<'a> {
    environment: &'a Environment,
    pub of: Vec<IndexSet<Shape>>,
    pub split: Option<Split>,
    work: usize,
}

pub(super) fn calls(case: &Case) -> impl Iterator<Item = (usize, &Atom)> {
    case.formula.atoms.iter().filter_map(|atom| Some((atom.predicate()?, atom)))
}

impl<'a> Shapes<'a> {
    /// The least fixed point.
    pub fn new(environment: &'a Environment) -> Result<Self, Error> {
        let predicates = &environment.system.predicates;
        let of = vec![IndexSet::new(); predicates.len()];
        let mut this = Self { environment, of, split: None, work: 0 };
        let (mut pending, mut callers) = (BTreeSet::new(), vec![Vec::new(); predicates.len()]);
        for (head, predicate) in predicates.iter().enumerate() {
            for (number, case) in predicate.cases.iter().enumerate() {
                pending.insert((head, number));
                calls(case).for_each(|(called, _)| callers[called].push((head, number)));
            }
        }
        while let Some((head, number)) = pending.pop_first() {
            let mut found = IndexSet::new();
            this.choices(head, number, |choice| {
                found.insert(choice.shape);
                Ok(())
            })?;
            let known = this.of[head].len();
            this.of[head].extend(found);
            if this.of[head].len() > known {
                this.work += callers[head].len();
                pending.extend(&callers[head]);
            }
        }
        Ok(this)
    }

    /// Visits each choice for a case among the shapes that are known.
    pub fn choices(
        &mut self,
        head: usize,
        number: usize,
        mut visit: impl FnMut(Choice) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Environment { system, cases, .. } = self.environment;
        let (predicate, variables) = (&system.predicates[head], &cases[head][number]);
        let case = &predicate.cases[number];
        let options: Vec<_> = calls(case).map(|(called, _)| &self.of[called]).collect();
        let count =
            options.iter().fold(1, |count: usize, shapes| count.saturating_mul(shapes.len()));
        let size = 1 + case.names.len() + case.formula.atoms.len() + case.formula.terms().count();
        self.work = self.work.saturating_add(count.max(1).saturating_mul(size));
        SHAPE_STEPS.check(self.work).map_err(|error| error.at(variables.place.clone()))?;
        for mut digits in 0..count {
            let mut pick = |shapes: &IndexSet<Shape>| {
                let rest = digits / shapes.len();
                std::mem::replace(&mut digits, rest) % shapes.len()
            };
            let calls: Vec<&Shape> = options.iter().map(|&shapes| &shapes[pick(shapes)]).collect();
            let classes = classes(case, &calls);
            let class = |term: Term| classes[term as usize];
            let mut cells: Vec<_> =
                cells(case, &calls).map(|(at, kind)| (class(at), kind)).collect();
            cells.sort_unstable();
            if case.formula.unequal.iter().any(|&[a, b]| class(a) == class(b))
                || cells.first().is_some_and(|&(at, _)| at == NIL)
            {
                continue;
            }
            if cells.windows(2).any(|pair| pair[0].0 == pair[1].0) {
                self.split = self.split.take().or_else(|| split(&cells, &system.cells, variables));
                continue;
            }
            let parameters = CONSTANTS..CONSTANTS + predicate.rank as Term;
            let is_empty = calls.len() == case.formula.atoms.len()
                && calls.iter().all(|shape| shape.variant.is_empty);
            let shape = Shape {
                cells: cells.iter().copied().filter(|(at, _)| parameters.contains(at)).collect(),
                variant: Variant { pattern: parameters.map(class).collect(), is_empty },
            };
            visit(Choice { calls: &calls, classes: &classes, cells: &cells, shape })?;
        }
        Ok(())
    }
}

fn classes(case: &Case, shapes: &[&Shape]) -> Vec<Term> {
    let count = CONSTANTS as usize + case.names.len();
    let forced = calls(case).zip(shapes).flat_map(|((_, call), shape)| {
        let pairs = call.terms.iter().zip(&shape.variant.pattern);
        pairs.map(move |(&passed, &term)| [passed, substitution(&call.terms)(term)])
    });
    let mut sets = UnionFind::new(count);
    case.formula.equal.iter().copied().chain(forced).for_each(|[a, b]| _ = sets.union(a, b));
    let mut least = vec![None; count];
    (0..count as Term).map(|t| *least[sets.find_mut(t) as usize].get_or_insert(t)).collect()
}

/// The cells of a case, and those that its calls have at their parameters.
fn cells(case: &Case, shapes: &[&Shape]) -> impl Iterator<Item = (Term, u32)> {
    let own = case.formula.atoms.iter().filter_map(|atom| match atom.symbol {
        Symbol::Cell(kind) => Some((atom.terms[0], kind)),
        Symbol::Predicate(_) => None,
    });
    own.chain(calls(case).zip(shapes).flat_map(|((_, call), shape)| {
        shape.cells.iter().map(move |&(at, kind)| (substitution(&call.terms)(at), kind))
    }))
}

/// Two of `cells` at one location, unless some location has a field twice.
fn split(cells: &[(Term, u32)], kinds: &[Cell], variables: &Variables) -> Option<Split> {
    let fields = |&(_, kind): &(Term, u32)| &kinds[kind as usize].fields;
    let shared = || cells.chunk_by(|a, b| a.0 == b.0).filter(|cells| cells.len() > 1);
    for cells in shared() {
        let mut seen = BTreeSet::new();
        cells.iter().flat_map(fields).all(|field| seen.insert(field)).then_some(())?;
    }
    let cells = shared().next()?;
    let [first, second] = [&cells[0], &cells[1]].map(|cell| fields(cell).join("`, `"));
    let name = variables.node(cells[0].0).name;
    let description = format!("`{name}` gets `{first}` in one part, and `{second}` in another");
    Some(Split { description, place: variables.place.clone() })
}

//! Heaps as formulas over the records and predicates of a script.
//!
//! A heap does not say which record a node is. Its selectors do, and where two records have the
//! same fields, the sort of the node or its type.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use itertools::Itertools;

use super::Predicates;
use crate::base::{DEFAULT_TYPE, Name};
use crate::heaps::grammar::{HeapNode, Hyperedge, NULL};
use crate::heaps::logic::{Atom, NIL, Symbol, Term};
use crate::{Error, Heap};

/// A heap, and the term for each of its nodes.
type Side<'a> = (&'a Heap, &'a [Term]);

/// A node and its selectors, with the node that each points to.
type Record<'a> = (usize, BTreeMap<&'a Name, usize>);

struct Sorter<'a> {
    predicates: &'a Predicates,
    sorts: HashMap<Term, usize>,
}

pub(super) fn atoms(predicates: &Predicates, sides: [Side; 2]) -> Result<[Vec<Atom>; 2], Error> {
    let mut sorter = Sorter { predicates, sorts: HashMap::new() };
    let (mut atoms, mut waiting) = ([Vec::new(), Vec::new()], Vec::new());
    for (number, side @ (heap, _)) in sides.into_iter().enumerate() {
        (0..heap.node_count()).try_for_each(|node| sorter.take_type(side, node))?;
        for edge in &heap.hyperedges {
            atoms[number].push(sorter.call(side, edge)?);
        }
        let mut records = BTreeMap::<_, BTreeMap<_, _>>::new();
        for selector in &heap.selectors {
            records.entry(selector.source).or_default().insert(&selector.label, selector.target);
        }
        waiting.extend(records.into_iter().map(|record| (number, record)));
    }
    // One record tells the sorts of the nodes that it points to, and so may settle others.
    while let Some((first, (node, _))) = waiting.first() {
        let (name, count) = (&sides[*first].0.nodes[*node].name, waiting.len());
        for (number, record) in std::mem::take(&mut waiting) {
            match sorter.cell(sides[number], &record)? {
                Some(cell) => atoms[number].push(cell),
                None => waiting.push((number, record)),
            }
        }
        if waiting.len() == count {
            return Err(Error::invalid(format!(
                "several records have the fields of `{name}`; give the constructor, as in `{name}:NAME`"
            )));
        }
    }
    Ok(atoms)
}

impl Sorter<'_> {
    fn settle(&mut self, (heap, terms): Side, node: usize, sort: usize) -> Result<Term, Error> {
        let (term, name) = (terms[node], &heap.nodes[node].name);
        match *self.sorts.entry(term).or_insert(sort) {
            known if known == sort || term == NIL => Ok(term),
            known => {
                let [a, b] = [known, sort].map(|sort| &self.predicates.sorts[sort]);
                Err(Error::invalid(format!("type clash: `{name}` is both `{a}` and `{b}`")))
            }
        }
    }

    /// A type that is written names a sort or a constructor.
    fn take_type(&mut self, side: Side, node: usize) -> Result<(), Error> {
        let Predicates { system, sorts, layouts, .. } = self.predicates;
        let HeapNode { name, ty } = &side.0.nodes[node];
        let by_cell = || Some(layouts[system.cells.iter().position(|cell| cell.name == *ty)?][0]);
        match sorts.iter().position(|sort| sort == ty).or_else(by_cell) {
            _ if ty == DEFAULT_TYPE || ty == NULL => Ok(()),
            Some(sort) => self.settle(side, node, sort).map(drop),
            None => Err(Error::invalid(format!(
                "`{name}` has the type `{ty}`, which is no datatype or constructor of the script"
            ))),
        }
    }

    fn call(&mut self, side: Side, Hyperedge { label, nodes }: &Hyperedge) -> Result<Atom, Error> {
        let Predicates { system, parameters, .. } = self.predicates;
        let mut all = (0..).zip(parameters).zip(&system.predicates);
        let Some(((number, sorts), _)) = all.find(|(_, own)| own.name == *label) else {
            return Err(Error::invalid(format!(
                "the script defines no predicate `{label}` on heaps"
            )));
        };
        if sorts.len() != nodes.len() {
            let (rank, given) = (sorts.len(), nodes.len());
            let message = format!("wrong rank: `{label}` has rank {rank}, but is given {given}");
            return Err(Error::invalid(message));
        }
        let terms = nodes.iter().zip(sorts).map(|(&node, &sort)| self.settle(side, node, sort));
        Ok(Atom { symbol: Symbol::Predicate(number), terms: terms.try_collect()? })
    }

    /// `None` if more than one kind of cell fits so far.
    fn cell(&mut self, side: Side, (node, targets): &Record) -> Result<Option<Atom>, Error> {
        let Predicates { system, layouts, .. } = self.predicates;
        let HeapNode { name, ty } = &side.0.nodes[*node];
        let may_be = |node: usize, sort: &usize| {
            side.1[node] == NIL || self.sorts.get(&side.1[node]).is_none_or(|known| known == sort)
        };
        let is_named = ty != DEFAULT_TYPE && system.cells.iter().any(|cell| cell.name == *ty);
        let fits = |&kind: &usize| {
            let cell = &system.cells[kind];
            cell.fields.iter().sorted().eq(targets.keys().copied())
                && may_be(*node, &layouts[kind][0])
                && (!is_named || cell.name == *ty)
        };
        let takes_targets = |&kind: &usize| {
            let mut fields = system.cells[kind].fields.iter().zip(&layouts[kind][1..]);
            fields.all(|(field, sort)| may_be(targets[field], sort))
        };
        let found = (0..layouts.len()).filter(fits).at_most_one();
        let Ok(found) =
            found.or_else(|all| all.filter(takes_targets).exactly_one().map(Some).map_err(drop))
        else {
            return Ok(None);
        };
        let Some(kind) = found else {
            let fields = targets.keys().join(", ");
            return Err(Error::invalid(format!(
                "no record that `{name}` can be has just the fields {{{fields}}}; a node needs all of them, or none"
            )));
        };
        let fields = system.cells[kind].fields.iter().map(|field| targets[field]);
        let nodes = [*node].into_iter().chain(fields).zip(&layouts[kind]);
        let terms = nodes.map(|(node, &sort)| self.settle(side, node, sort)).try_collect()?;
        Ok(Some(Atom { symbol: Symbol::Cell(kind as u32), terms }))
    }
}

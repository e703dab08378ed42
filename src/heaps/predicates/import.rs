//! From predicates to a grammar: `hrg` of the paper's definition A.10, with equalities and nil.

use hashbrown::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use super::shapes::{Choice, Shapes, Split, Variant};
use super::variants::{self, Nonterminals};
use super::{Environment, Variables};
use crate::base::{Namer, limits};
use crate::heaps::grammar::{Draft, Folding, Hyperedge, Selector};
use crate::heaps::logic::{Atom, Case, Cell, NIL, Symbol, Term, Terms};
use crate::{Error, Heap};

/// A rule. The numbers of its predicates are those of nonterminals.
#[derive(PartialEq, Eq, Hash)]
struct Production {
    head: Atom,
    body: Vec<Atom>,
}

/// Which models of a predicate its grammar must have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Models {
    /// A predicate that has others than its nonterminal can is refused.
    All,
    /// The empty heap is left out, and heaps that force two parameters to be equal get a
    /// nonterminal of their own.
    NonEmpty,
}

pub(crate) fn add_rules(
    environment: &Environment,
    draft: &mut Draft,
    models: Models,
) -> Result<(), Error> {
    let Environment { system, heads, cases } = environment;
    require_distinct_records(environment)?;
    let mut shapes = Shapes::new(environment)?;
    if let Some(Split { description, place }) = shapes.split.take() {
        let message = format!(
            "a grammar cannot tell two records at one location from one record: {description}"
        );
        return Err(Error::unsupported(message).at(place));
    }
    let mut namer = Namer::default();
    system.predicates.iter().for_each(|predicate| _ = namer.fresh(&predicate.name));
    let mut nonterminals = Vec::new();
    for ((predicate, head), shapes) in system.predicates.iter().zip(heads).zip(&shapes.of) {
        nonterminals.push(variants::declare(
            draft,
            &mut namer,
            &predicate.name,
            head,
            shapes,
            models,
        )?);
    }
    let mut edges = 0;
    for (head, predicate) in system.predicates.iter().enumerate() {
        let mut productions = IndexMap::new();
        for (number, (case, variables)) in predicate.cases.iter().zip(&cases[head]).enumerate() {
            let mut has_model = false;
            shapes.choices(head, number, |choice| {
                has_model = true;
                require_implied(case, &choice, variables)?;
                if let Some(production) = Production::new(head, case, &choice, &nonterminals) {
                    productions.entry(production).or_insert(variables);
                }
                limits::RULES.check(productions.len()).map_err(|e| e.at(variables.place.clone()))
            })?;
            if !has_model {
                let (place, name) = (&variables.place, &predicate.name);
                draft.warnings.push(format!(
                    "{place}: this case of `{name}` has no model, and gives no rule"
                ));
            }
        }
        productions.sort_by_cached_key(|production, _| production.head.symbol);
        for (production, variables) in productions {
            let (head, body) = production.rule(&system.cells, draft, variables);
            let place = || variables.place.clone();
            edges += body.edge_count();
            limits::FILE_EDGES.check(edges).map_err(|error| error.at(place()))?;
            draft.add_rule(head, body, Folding::All, place()).map_err(|f| f.error.at(place()))?;
        }
    }
    Ok(())
}

/// A node shows which record it has only by its type and its selectors.
fn require_distinct_records(Environment { system, cases, .. }: &Environment) -> Result<(), Error> {
    let (mut seen, mut kinds) = (HashSet::new(), HashMap::new());
    let all = system.predicates.iter().flat_map(|predicate| &predicate.cases);
    for (case, variables) in all.zip(cases.iter().flatten()) {
        for Atom { symbol, terms } in &case.formula.atoms {
            let Symbol::Cell(kind) = *symbol else { continue };
            if terms[0] == NIL || !seen.insert(kind) {
                continue;
            }
            let Cell { name, fields, .. } = &system.cells[kind as usize];
            let selectors = std::collections::BTreeSet::from_iter(fields);
            let message = if fields.is_empty() {
                format!("a grammar cannot hold the record `{name}`, which has no fields")
            } else if selectors.len() < fields.len() {
                format!("a grammar cannot tell the fields of the record `{name}` apart")
            } else if let Some(twin) = kinds.insert((variables.node(terms[0]).ty, selectors), name)
            {
                format!(
                    "a grammar cannot tell the record `{name}` from `{twin}`, which has the same fields"
                )
            } else {
                continue;
            };
            return Err(Error::unsupported(message).at(variables.place.clone()));
        }
    }
    Ok(())
}

/// A rule may be applied to equal nodes, so it keeps two apart only by giving them selectors.
fn require_implied(case: &Case, choice: &Choice, variables: &Variables) -> Result<(), Error> {
    let is_held = |&term: &Term| choice.classes[term as usize] == NIL || choice.has_cell(term);
    let Some(pair) = case.formula.unequal.iter().find(|pair| !pair.iter().all(is_held)) else {
        return Ok(());
    };
    let [a, b] = pair.map(|term| variables.node(term).name);
    let message = format!(
        "a grammar cannot hold the disequality of `{a}` and `{b}`, which does not follow from their cells"
    );
    Err(Error::unsupported(message).at(variables.place.clone()))
}

impl Production {
    /// `None` if it would derive only the empty heap, or only its own head.
    fn new(head: usize, case: &Case, choice: &Choice, known: &[Nonterminals]) -> Option<Self> {
        let class = |&term: &Term| choice.classes[term as usize];
        let edge = |predicate: usize, variant: &Variant, arguments: &Terms| {
            let symbol = Symbol::Predicate(*known[predicate].get(variant)? as u32);
            Some(Atom {
                symbol,
                terms: variant.tentacles().map(|i| class(&arguments[i])).collect(),
            })
        };
        let head = edge(head, &choice.shape.variant, &choice.shape.variant.pattern)?;
        let mut shapes = choice.calls.iter();
        let body = case.formula.atoms.iter().filter_map(|Atom { symbol, terms }| match *symbol {
            Symbol::Cell(_) => {
                Some(Atom { symbol: *symbol, terms: terms.iter().map(class).collect() })
            }
            Symbol::Predicate(called) => edge(called as usize, &shapes.next()?.variant, terms),
        });
        let body: Vec<_> = body.collect();
        (body != std::slice::from_ref(&head)).then_some(Self { head, body })
    }

    /// The nonterminal and the right-hand side.
    fn rule(&self, cells: &[Cell], draft: &Draft, variables: &Variables) -> (usize, Heap) {
        let (mut heap, mut terms) = (Heap::default(), IndexSet::new());
        let mut node = |term: &Term| terms.insert_full(*term).0;
        heap.externals = self.head.terms.iter().map(&mut node).collect();
        for Atom { symbol, terms } in &self.body {
            match *symbol {
                Symbol::Cell(kind) => {
                    let source = node(&terms[0]);
                    for (label, target) in cells[kind as usize].fields.iter().zip(&terms[1..]) {
                        let (label, target) = (label.clone(), node(target));
                        heap.selectors.push(Selector { source, label, target, annotation: None });
                    }
                }
                Symbol::Predicate(called) => heap.hyperedges.push(Hyperedge {
                    label: draft.nonterminals[called as usize].name.clone(),
                    nodes: terms.iter().map(&mut node).collect(),
                }),
            }
        }
        heap.nodes = terms.into_iter().map(|term| variables.node(term)).collect();
        let (Symbol::Predicate(head) | Symbol::Cell(head)) = self.head.symbol;
        (head as usize, heap)
    }
}

//! Finds that a new nonterminal has the language of a known one, so that it is not needed.

use hashbrown::HashMap;
use indexmap::IndexSet;

use super::bounds::{self, Effort};
use super::builder::{Builder, Piece};
use super::expose::Exposer;
use super::outline::Outline;
use super::set::HeapSet;
use super::symbols::Symbol;
use crate::heaps::entail::{Inclusion, Prover};
use crate::heaps::grammar::{Hyperedge, is_constant};
use crate::{Error, Heap};

pub(super) struct Identifier {
    /// The symbols that may stand in for a new one.
    known: Vec<usize>,
    /// For each new symbol, what takes its place if anything does.
    calls: HashMap<usize, Option<Piece>>,
    /// The first new symbol with each set of rules, by their numbers in `bodies`.
    by_rules: HashMap<Vec<usize>, usize>,
    bodies: HeapSet,
    /// How many more candidates the prover is given.
    attempts: usize,
}

impl Identifier {
    pub fn new(known: Vec<usize>) -> Self {
        let (calls, by_rules, bodies) = Default::default();
        Self { known, calls, by_rules, bodies, attempts: bounds::IDENTIFICATIONS }
    }

    /// A right-hand side with the language of the new `symbol`: its only rule, or one call.
    pub fn substitute(
        &mut self,
        exposer: &mut Exposer,
        symbol: usize,
    ) -> Result<Option<&Piece>, Error> {
        if !self.calls.contains_key(&symbol) {
            let call = self.search(exposer, symbol)?;
            // The rules of a symbol with selectors all write one. So no loop of rules without
            // selectors, which could lose heaps, arises by putting it in place of another.
            if call.is_none() && exposer.symbols.fields(symbol).next().is_some() {
                self.known.push(symbol);
            }
            self.calls.insert(symbol, call);
        }
        Ok(self.calls[&symbol].as_ref())
    }

    fn search(&mut self, exposer: &mut Exposer, symbol: usize) -> Result<Option<Piece>, Error> {
        let rules = exposer.definition(symbol)?;
        let key = self.bodies.insert_all(rules.iter().map(|rule| &rule.body));
        if key.len() == 1 {
            return Ok(rules.into_iter().next());
        }
        let twin = *self.by_rules.entry(key).or_insert(symbol);
        let (new, name) = (&exposer.symbols[symbol], &exposer.symbols[twin].head.name);
        let place = new.head.place.clone();
        let handle = Heap::handle(name, new.outlines.iter().map(Outline::node));
        if twin != symbol {
            return Ok(Some(Piece::new(handle, &place)));
        }
        let candidates = self.known.iter().flat_map(|&x| {
            calls(&handle, &new.outlines, &exposer.symbols[x])
                .into_iter()
                .map(move |call| (x, call))
        });
        for (other, call) in Vec::from_iter(candidates.take(self.attempts)) {
            self.attempts -= 1;
            let Some(builder) = definitions(exposer, [symbol, other])? else { continue };
            let Ok(grammar) = builder.finish() else { continue };
            let prover = Prover::new(&grammar);
            let includes = |left, right| {
                let mut budget = exposer.budget.with_steps(Effort::QUICK.steps);
                matches!(prover.includes(left, right, &mut budget), Inclusion::Holds(..))
            };
            if includes(&handle, &call) && includes(&call, &handle) {
                return Ok(Some(Piece::new(call, &place)));
            }
        }
        Ok(None)
    }
}

/// The rules of these symbols and of all that they call, unless there are too many to prove much.
fn definitions(exposer: &mut Exposer, symbols: [usize; 2]) -> Result<Option<Builder>, Error> {
    let mut needed = IndexSet::from(symbols);
    let (mut builder, mut count, mut next) = (Builder::default(), 0, 0);
    while let Some(&symbol) = needed.get_index(next) {
        next += 1;
        builder.declare(&exposer.symbols[symbol].head);
        for piece in exposer.definition(symbol)? {
            needed.extend(piece.body.hyperedges.iter().map(|edge| exposer.symbols.callee(edge)));
            count += 1;
            if count > bounds::COMPARED_RULES
                || builder.add(&exposer.symbols[symbol].head, piece).is_err()
            {
                return Ok(None);
            }
        }
    }
    Ok(Some(builder))
}

/// A few ways to put a call of `other` on the nodes of `handle`, which have these outlines.
fn calls(handle: &Heap, outlines: &[Outline], other: &Symbol) -> Vec<Heap> {
    const MOST: usize = 6;
    let edge = Hyperedge { label: other.head.name.clone(), nodes: Default::default() };
    let mut calls = vec![Heap { hyperedges: vec![edge], ..handle.clone() }];
    for outline in &other.outlines {
        let extend = |mut heap: Heap| {
            let free = |node: &usize| {
                outlines[*node] == *outline && !heap.hyperedges[0].nodes.contains(node)
            };
            let mut nodes: Vec<_> = (0..outlines.len()).filter(free).collect();
            if is_constant(&outline.ty) {
                nodes.push(heap.nodes.len());
                heap.nodes.push(outline.node());
            }
            nodes.into_iter().map(move |node| {
                let mut heap = heap.clone();
                heap.hyperedges[0].nodes.push(node);
                heap
            })
        };
        calls = calls.into_iter().flat_map(extend).take(MOST).collect();
    }
    calls.retain(|heap| heap.externals.iter().all(|node| heap.hyperedges[0].nodes.contains(node)));
    calls.iter_mut().for_each(Heap::merge_constants);
    calls
}

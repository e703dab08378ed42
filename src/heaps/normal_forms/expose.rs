//! Finds rules for a nonterminal that have the selectors at its tentacles written out.
//!
//! Exactly one rule of a derivation writes a given field. So the derivations fall into finitely
//! many cases by that rule, with a context for all that leads to it. Exposing a field in a
//! right-hand side leaves those exposed that were, and the same works for the contexts.

use std::rc::Rc;

use hashbrown::HashMap;
use indexmap::IndexMap;

use super::bounds;
use super::builder::Piece;
use super::context::Contexts;
use super::cut::Cut;
use super::set::HeapSet;
use super::symbols::{Field, Symbols};
use crate::Error;
use crate::base::Budget;

/// So many cases that differ only away from the exposed tentacle become one, with a nonterminal
/// for the difference. That keeps their number from multiplying with each further tentacle.
const BUNDLE: usize = 4;

pub(super) struct Exposer {
    pub symbols: Symbols,
    pub budget: Budget,
    contexts: Contexts,
    cases: HashMap<Field, Rc<[Piece]>>,
    /// The symbol for each set of right-hand sides, by their numbers in `bundled`.
    bundles: HashMap<Vec<usize>, usize>,
    bundled: HeapSet,
    depth: usize,
}

impl Exposer {
    pub fn new(symbols: Symbols, mut budget: Budget) -> Result<Self, Error> {
        let contexts = Contexts::new(&symbols, &mut budget)?;
        let (cases, bundles, bundled) = Default::default();
        Ok(Self { symbols, budget, contexts, cases, bundles, bundled, depth: 0 })
    }

    /// Rules that derive the language of `symbol`, with nothing exposed.
    pub fn definition(&mut self, symbol: usize) -> Result<Vec<Piece>, Error> {
        match self.symbols[symbol].context {
            Some(context) => {
                self.contexts.rules(&mut self.symbols, context, false, &mut self.budget)
            }
            None => Ok(self.symbols[symbol].rules.to_vec()),
        }
    }

    /// Rules that derive the language of `symbol`, each with all selectors at these tentacles.
    pub fn rules(
        &mut self,
        symbol: usize,
        tentacles: impl Fn(usize) -> bool,
    ) -> Result<Vec<Piece>, Error> {
        let fields = self.symbols.fields(symbol).filter(|field| tentacles(field.tentacle));
        let fields: Vec<_> = fields.collect();
        let Some((first, others)) = fields.split_first() else { return self.definition(symbol) };
        let cases = self.cases(first)?.to_vec();
        others.iter().try_fold(cases, |pieces, field| self.expose(pieces, field))
    }

    /// Rules that derive the language of the field's symbol, each with that field written out.
    fn cases(&mut self, field: &Field) -> Result<Rc<[Piece]>, Error> {
        if let Some(known) = self.cases.get(field) {
            return Ok(known.clone());
        }
        self.depth += 1;
        let cases = bounds::HANDINGS.check(self.depth).and_then(|()| {
            let pieces = self.past_cycles(field)?;
            let pieces = self.bundle(pieces, field);
            self.expose(pieces, field)
        });
        self.depth -= 1;
        Ok(self.cases.entry(field.clone()).or_insert(cases?.into()).clone())
    }

    /// Rules for the field's symbol in which no call that hides the field can lead back to it.
    fn past_cycles(&mut self, field: &Field) -> Result<Vec<Piece>, Error> {
        let Self { symbols, budget, contexts, .. } = self;
        if let Some(context) = symbols[field.symbol].context {
            let mut pieces = contexts.rules(symbols, context, true, budget)?;
            let is_context = |(_, inner): (_, Field)| symbols[inner.symbol].context.is_some();
            pieces.retain(|piece| !symbols.hider(&piece.body, field).is_some_and(is_context));
            return Ok(pieces);
        }
        let mut pieces = contexts.steps(symbols, field).1;
        for spine in contexts.spines(symbols, field, budget)?.iter() {
            for exit in contexts.steps(symbols, &spine.end).1 {
                bounds::charge(budget, spine.piece.body.size() + exit.body.size())?;
                pieces.extend(spine.piece.replace(spine.hole, &exit));
            }
            bounds::NEW_RULES.check(pieces.len())?;
        }
        Ok(pieces)
    }

    fn expose(&mut self, pieces: Vec<Piece>, field: &Field) -> Result<Vec<Piece>, Error> {
        let mut exposed = Vec::new();
        for piece in pieces {
            let Some((call, inner)) = self.symbols.hider(&piece.body, field) else {
                exposed.push(piece);
                continue;
            };
            for case in self.cases(&inner)?.iter() {
                bounds::charge_heap(&mut self.budget, piece.body.size() + case.body.size())?;
                exposed.extend(piece.replace(call, case));
            }
            bounds::NEW_RULES.check(exposed.len())?;
        }
        Ok(exposed)
    }

    fn bundle(&mut self, pieces: Vec<Piece>, field: &Field) -> Vec<Piece> {
        let Self { symbols, contexts, bundles, bundled, .. } = self;
        if symbols[field.symbol].outlines.iter().filter(|at| !at.selectors.is_empty()).count() < 2 {
            return pieces;
        }
        let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
        for piece in pieces {
            let body = &piece.body;
            let is_context =
                |call| symbols[symbols.callee(&body.hyperedges[call])].context.is_some();
            let cut = Cut::new(body, Some(body.externals[field.tentacle]), is_context);
            let cut = cut.filter(|_| symbols.hider(body, field).is_none());
            let look = contexts.look(symbols, field.symbol, body, cut.as_ref());
            groups.entry(look).or_default().push((piece, cut));
        }
        let mut pieces = Vec::new();
        for ((_, outlines), group) in groups {
            let (Some(outlines), (first, Some(cut)), BUNDLE..) = (outlines, &group[0], group.len())
            else {
                pieces.extend(group.into_iter().map(|(piece, _)| piece));
                continue;
            };
            let rest = |(piece, cut): &(Piece, Option<Cut>)| {
                Some(Piece::new(cut.as_ref()?.rest.clone(), &piece.place).within(piece))
            };
            let rules: Rc<[Piece]> = group.iter().filter_map(rest).collect();
            let key = bundled.insert_all(rules.iter().map(|rule| &rule.body));
            let symbol = *bundles
                .entry(key)
                .or_insert_with(|| symbols.add(field.symbol, outlines, &first.place, None, rules));
            pieces.push(Piece::new(cut.framed(&symbols[symbol].head.name), &first.place));
        }
        pieces
    }
}

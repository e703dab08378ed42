//! Contexts: what lies between a nonterminal and a call far down in its derivation.
//!
//! A rule may hand a field on to one of its calls, that call's rule to the next, and so on. Where
//! this can go round in a cycle, unfolding from the top never reaches the selector. A *spine* is
//! any number of such steps, with the last call left open as a hole. Spines that look alike from
//! outside form one *context*, which a new nonterminal stands for. There are only finitely many,
//! and the two parts of a spine that is cut at some step are spines again.

use std::rc::Rc;

use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::bounds;
use super::builder::Piece;
use super::cut::Cut;
use super::outline::Outline;
use super::set::HeapSet;
use super::symbols::{Field, Symbols};
use crate::base::Budget;
use crate::{Error, Heap};

/// A right-hand side with one call set apart, to which it hands on a field.
#[derive(Clone)]
pub(super) struct Spine {
    pub piece: Piece,
    pub hole: usize,
    /// What that field is for the hole.
    pub end: Field,
}

impl Spine {
    fn then(&self, next: &Self, budget: &mut Budget) -> Result<Option<Self>, Error> {
        bounds::charge_heap(budget, self.piece.body.size() + next.piece.body.size())?;
        let piece = self.piece.replace(self.hole, &next.piece);
        Ok(piece.map(|piece| Self { piece, hole: self.hole + next.hole, end: next.end.clone() }))
    }

    fn cut(&self) -> Option<Cut> {
        Cut::new(&self.piece.body, None, |call| call == self.hole)
    }
}

/// The number of a frame and, unless that is all of it, the outlines of the rest.
pub(super) type Look = (usize, Option<Vec<Outline>>);

pub(super) struct Context {
    symbol: usize,
    /// The ends of the first spine found.
    ends: [Field; 2],
}

#[derive(Default)]
pub(super) struct Contexts {
    /// The strongly connected component of each field in the graph of the steps.
    components: HashMap<Field, usize>,
    frames: HeapSet,
    all: IndexMap<Look, Context>,
    spines: HashMap<Field, Rc<[Spine]>>,
}

impl Contexts {
    pub fn new(symbols: &Symbols, budget: &mut Budget) -> Result<Self, Error> {
        let fields: IndexSet<_> = (0..symbols.len()).flat_map(|x| symbols.fields(x)).collect();
        let mut steps = Vec::new();
        for (from, field) in (0..).zip(&fields) {
            for Piece { body, .. } in symbols[field.symbol].rules.iter() {
                bounds::charge(budget, 1 + body.hyperedges.len())?;
                let to = symbols.hider(body, field).and_then(|(_, to)| fields.get_index_of(&to));
                steps.extend(to.map(|to| (from, to as u32)));
            }
        }
        let mut components = HashMap::new();
        for (number, members) in
            kosaraju_scc(&DiGraph::<(), ()>::from_edges(steps)).iter().enumerate()
        {
            components
                .extend(members.iter().map(|member| (fields[member.index()].clone(), number)));
        }
        Ok(Self { components, ..Self::default() })
    }

    /// The rules that hand `field` on within its component, and the others.
    pub fn steps(&self, symbols: &Symbols, field: &Field) -> (Vec<Spine>, Vec<Piece>) {
        let (component, mut steps, mut exits) =
            (self.components.get(field), Vec::new(), Vec::new());
        for piece in symbols[field.symbol].rules.iter().cloned() {
            match symbols.hider(&piece.body, field) {
                Some((hole, end))
                    if component.is_some() && self.components.get(&end) == component =>
                {
                    steps.push(Spine { piece, hole, end });
                }
                _ => exits.push(piece),
            }
        }
        (steps, exits)
    }

    /// All spines of one or more steps from `field`, each context as one call.
    pub fn spines(
        &mut self,
        symbols: &mut Symbols,
        field: &Field,
        budget: &mut Budget,
    ) -> Result<Rc<[Spine]>, Error> {
        if let Some(known) = self.spines.get(field) {
            return Ok(known.clone());
        }
        let mut found: IndexMap<Look, Spine> = IndexMap::new();
        let mut longer = self.steps(symbols, field).0;
        for extended in 0.. {
            for mut spine in longer.drain(..) {
                let cut = spine.cut();
                let look = self.look(symbols, field.symbol, &spine.piece.body, cut.as_ref());
                if let (Some(cut), (_, Some(outlines))) = (cut, &look) {
                    let (number, place) = (self.all.len(), &spine.piece.place);
                    let context = self.all.entry(look.clone()).or_insert_with(|| Context {
                        symbol: symbols.add(
                            field.symbol,
                            outlines.clone(),
                            place,
                            Some(number),
                            Rc::new([]),
                        ),
                        ends: [field.clone(), spine.end.clone()],
                    });
                    spine.piece = Piece::new(cut.framed(&symbols[context.symbol].head.name), place);
                    spine.hole = 1;
                }
                found.entry(look).or_insert(spine);
            }
            bounds::CONTEXTS.check(self.all.len())?;
            let Some((_, spine)) = found.get_index(extended) else { break };
            for step in self.steps(symbols, &spine.end).0 {
                longer.extend(spine.then(&step, budget)?);
            }
        }
        Ok(self.spines.entry(field.clone()).or_insert(found.into_values().collect()).clone())
    }

    /// How a right-hand side of `symbol` looks once it is cut.
    pub fn look(
        &mut self,
        symbols: &Symbols,
        symbol: usize,
        whole: &Heap,
        cut: Option<&Cut>,
    ) -> Look {
        let (frame, _) = self.frames.insert(symbol, cut.map_or(whole, |cut| &cut.frame));
        (frame, cut.map(|cut| symbols.outlines(&cut.rest)))
    }

    /// Rules for a context, each with one step written out: the last, or with `anywhere` each.
    pub fn rules(
        &mut self,
        symbols: &mut Symbols,
        context: usize,
        anywhere: bool,
        budget: &mut Budget,
    ) -> Result<Vec<Piece>, Error> {
        let [start, end] = self.all[context].ends.clone();
        let mut upper = self.steps(symbols, &start).0;
        for above in self.spines(symbols, &start, budget)?.iter() {
            for step in self.steps(symbols, &above.end).0 {
                upper.extend(above.then(&step, budget)?);
            }
        }
        let mut spines = Vec::new();
        for upper in upper {
            let lower =
                if anywhere { self.spines(symbols, &upper.end, budget)? } else { Rc::new([]) };
            spines.extend((upper.end == end).then(|| upper.clone()));
            for below in lower.iter().filter(|below| below.end == end) {
                spines.extend(upper.then(below, budget)?);
            }
        }
        let mut rules = Vec::new();
        for spine in spines {
            let Some(cut) = spine.cut() else { continue };
            let look = self.look(symbols, start.symbol, &spine.piece.body, Some(&cut));
            if self.all.get_index_of(&look) == Some(context) {
                rules.push(Piece::new(cut.rest, &spine.piece.place).within(&spine.piece));
            }
        }
        Ok(rules)
    }
}

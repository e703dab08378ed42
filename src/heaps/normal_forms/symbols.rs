//! The nonterminals of a typed grammar, and those that its Greibach normal form adds.

use std::rc::Rc;

use indexmap::IndexMap;

use super::builder::{Names, Piece};
use super::outline::Outline;
use super::signature::Signatures;
use crate::base::Name;
use crate::heaps::grammar::{Hyperedge, Nonterminal};
use crate::{Heap, Place};

pub(super) struct Symbol {
    pub head: Nonterminal,
    /// What all its heaps have at each tentacle.
    pub outlines: Vec<Outline>,
    /// The name of the given nonterminal that it was made for.
    pub stem: Name,
    /// For a context, its number among those, and then it has no rules here.
    pub context: Option<usize>,
    pub rules: Rc<[Piece]>,
}

/// One selector at one tentacle of a nonterminal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Field {
    pub symbol: usize,
    pub tentacle: usize,
    pub selector: Name,
}

/// Those of the grammar come first, with their numbers.
pub(super) struct Symbols {
    all: IndexMap<Name, Symbol>,
    pub names: Names,
}

impl std::ops::Index<usize> for Symbols {
    type Output = Symbol;

    fn index(&self, number: usize) -> &Symbol {
        &self.all[number]
    }
}

impl Symbols {
    /// Each nonterminal must be productive, and gets the rules that `rules` lists for it.
    pub fn new(signatures: &Signatures, rules: &[Vec<usize>], names: Names) -> Self {
        let grammar = &signatures.grammar;
        let symbol = |(x, head): (usize, &Nonterminal)| {
            let outline = |i| Outline {
                ty: signatures.node_types(x, i).swap_remove(0),
                selectors: signatures.selectors(x, i),
            };
            let symbol = Symbol {
                head: head.clone(),
                outlines: (0..head.rank).map(outline).collect(),
                stem: head.name.clone(),
                context: None,
                rules: rules[x].iter().map(|&rule| Piece::from(&grammar.rules()[rule])).collect(),
            };
            (head.name.clone(), symbol)
        };
        Self { all: grammar.nonterminals().iter().enumerate().map(symbol).collect(), names }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn callee(&self, edge: &Hyperedge) -> usize {
        self.all.get_index_of(&edge.label).expect("each edge is of a symbol")
    }

    /// Adds a symbol for a part of the heaps of `whole`.
    pub fn add(
        &mut self,
        whole: usize,
        outlines: Vec<Outline>,
        place: &Place,
        context: Option<usize>,
        rules: Rc<[Piece]>,
    ) -> usize {
        let stem = self[whole].stem.clone();
        let head = self.names.fresh(&stem, outlines.len(), place);
        self.all.insert_full(head.name.clone(), Symbol { head, outlines, stem, context, rules }).0
    }

    /// What the heaps of `body` have at its externals.
    pub fn outlines(&self, body: &Heap) -> Vec<Outline> {
        let mut nodes = Outline::of_nodes(body);
        for edge in &body.hyperedges {
            for (&node, outline) in edge.nodes.iter().zip(&self[self.callee(edge)].outlines) {
                nodes[node].selectors.extend_from_slice(&outline.selectors);
                nodes[node].selectors.sort_unstable();
            }
        }
        body.externals.iter().map(|&node| nodes[node].clone()).collect()
    }

    pub fn fields(&self, symbol: usize) -> impl Iterator<Item = Field> {
        self[symbol].outlines.iter().enumerate().flat_map(move |(tentacle, outline)| {
            outline.selectors.iter().map(move |s| Field { symbol, tentacle, selector: s.clone() })
        })
    }

    /// The call that hides `field` in a right-hand side of its symbol, and the field that it is
    /// there. `None` if the selector is written out.
    pub fn hider(&self, body: &Heap, field: &Field) -> Option<(usize, Field)> {
        let node = body.externals[field.tentacle];
        let mut calls = body.hyperedges.iter().enumerate().filter(|(_, e)| e.nodes.contains(&node));
        calls.find_map(|(call, edge)| {
            let symbol = self.callee(edge);
            let mut tentacles = edge.nodes.iter().zip(&self[symbol].outlines);
            let tentacle = tentacles
                .position(|(&n, at)| n == node && at.selectors.contains(&field.selector))?;
            Some((call, Field { symbol, tentacle, selector: field.selector.clone() }))
        })
    }
}

//! What the heaps of each nonterminal look like from outside.
//!
//! The *signature* of a heap is the type and the selectors of each external node. Whether heaps
//! put into a right-hand side give a heap, and with which signature, depends only on theirs. So one
//! least fixpoint finds all the signatures of each nonterminal.
//!
//! Where a rule has an external on a tentacle of another type, a derivation may work only if NULL
//! is attached there. Its signature has a [`CLASH`] node, and is kept apart from the others.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::outline::{Joint, Outline};
use super::replace::CLASH;
use super::{bounds, clash};
use crate::base::{Budget, Name, Spent};
use crate::heaps::grammar::{NULL, is_constant};
use crate::{Error, Grammar, Heap, Rule};

pub(crate) type Signature = Vec<Outline>;

/// The top of a derivation: a rule, and the number of a signature for each of its calls.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub rule: usize,
    pub parts: Vec<usize>,
}

/// A way to put heaps into all calls of a right-hand side.
pub(crate) struct Filling {
    /// `None` if the result is no heap.
    pub signature: Option<Signature>,
    pub parts: Vec<usize>,
}

pub(crate) struct Signatures {
    pub grammar: Grammar,
    /// Those of each nonterminal, each with the first derivation found.
    pub of: Vec<IndexMap<Signature, Origin>>,
    /// Derivations of graphs that are no heaps, one for each rule that is first to go wrong in one.
    flaws: BTreeMap<usize, Origin>,
    /// For each rule, a derivation from it for each signature that it gives, by number.
    pub of_rule: Vec<BTreeMap<usize, Origin>>,
    /// After an error there may be more than was found.
    pub complete: Result<(), Spent>,
    /// Whether signatures may have nodes with a type clash.
    is_lenient: bool,
    /// The same with the signatures that have nodes with a type clash, if there are any.
    lenient: Option<Box<Self>>,
}

/// What matters of a right-hand side whose first calls are filled.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Partial {
    /// The nodes that those calls are on, if they are external or on a later call.
    open: BTreeMap<usize, Joint>,
    is_broken: bool,
    classes: Vec<usize>,
}

impl Signatures {
    /// Takes the deadline of `budget`, and steps in proportion to the grammar.
    pub fn new(grammar: &Grammar, budget: &Budget) -> Self {
        let size: usize = grammar.rules().iter().map(|rule| rule.body.size()).sum();
        let steps = bounds::SIGNATURE_STEPS + 100 * size as u64;
        Self::of_rules(grammar, |_| true, &mut budget.with_steps(steps))
    }

    /// All of them, or the reason why not.
    pub fn all(grammar: &Grammar, budget: &Budget) -> Result<Self, Error> {
        let this = Self::new(grammar, budget);
        this.require_all().map(|()| this)
    }

    /// Refuses if the search has stopped, or if these signatures do not tell all heaps.
    pub(super) fn require_all(&self) -> Result<(), Error> {
        self.complete.map_err(bounds::spent)?;
        let Some(lenient) = &self.lenient else { return Ok(()) };
        let needs_null = |(signature, origin): (&Signature, &Origin)| {
            let is_heap = signature.iter().all(|at| !at.has_clash() || at.selectors.is_empty());
            let tentacle = signature.iter().position(Outline::has_clash).filter(|_| is_heap)?;
            Some((origin.rule, tentacle))
        };
        match lenient.of.iter().flatten().find_map(needs_null) {
            Some((rule, tentacle)) => {
                Err(clash::only_at_null(&self.grammar.rules()[rule], tentacle))
            }
            None => Ok(()),
        }
    }

    /// Each rule that is first to go wrong in a derivation of a graph that is no heap, with such a
    /// derivation and the signatures that it refers to.
    pub(super) fn flaws(&self) -> impl Iterator<Item = (&Self, &Origin)> {
        let all = self.lenient.as_deref().unwrap_or(self);
        all.flaws.values().map(move |origin| (all, origin))
    }

    pub(super) fn has_flaws(&self) -> bool {
        self.flaws().next().is_some()
    }

    /// Those of the derivations that take only these rules.
    pub fn of_rules(grammar: &Grammar, takes: impl Fn(&Rule) -> bool, budget: &mut Budget) -> Self {
        let lenient = Self::search(grammar, &takes, true, budget);
        if !lenient.of.iter().flat_map(IndexMap::keys).flatten().any(Outline::has_clash) {
            return Self { is_lenient: false, ..lenient };
        }
        let strict = Self::search(grammar, &takes, false, budget);
        let complete = lenient.complete.and(strict.complete);
        Self { complete, lenient: Some(Box::new(lenient)), ..strict }
    }

    fn search(
        grammar: &Grammar,
        takes: impl Fn(&Rule) -> bool,
        is_lenient: bool,
        budget: &mut Budget,
    ) -> Self {
        let mut this = Self {
            grammar: grammar.clone(),
            of: vec![IndexMap::new(); grammar.nonterminals().len()],
            flaws: BTreeMap::new(),
            of_rule: vec![BTreeMap::new(); grammar.rules().len()],
            complete: budget.check_time(),
            is_lenient,
            lenient: None,
        };
        grammar.fixpoint(|rule| {
            this.complete.is_ok()
                && takes(&grammar.rules()[rule])
                && this.update(rule, budget).unwrap_or_else(|spent| {
                    this.complete = Err(spent);
                    false
                })
        });
        this
    }

    fn update(&mut self, rule: usize, budget: &mut Budget) -> Result<bool, Spent> {
        let Rule { head, body, .. } = &self.grammar.rules()[rule];
        let before = self.of[*head].len();
        for Filling { signature, parts } in self.fillings(body, |_, _| None, budget)? {
            let origin = Origin { rule, parts };
            let Some(signature) = signature else {
                self.flaws.entry(rule).or_insert(origin);
                continue;
            };
            let entry = self.of[*head].entry(signature);
            self.of_rule[rule].entry(entry.index()).or_insert_with(|| origin.clone());
            entry.or_insert(origin);
        }
        Ok(self.of[*head].len() > before)
    }

    /// The signatures of the graphs that `body` derives, if there are some and all are heaps.
    pub fn of_body(&self, body: &Heap, budget: &mut Budget) -> Option<Vec<Signature>> {
        let fillings =
            self.fillings(body, |_, _| None, budget).ok().filter(|all| !all.is_empty())?;
        fillings.into_iter().map(|filling| filling.signature).collect()
    }

    /// A filling of `body` for each outcome, and for each choice of the classes that `class` gives
    /// the signatures of nonterminals.
    pub fn fillings(
        &self,
        body: &Heap,
        class: impl Fn(usize, usize) -> Option<usize>,
        budget: &mut Budget,
    ) -> Result<Vec<Filling>, Spent> {
        budget.charge(body.size())?;
        let callees: Vec<_> =
            body.hyperedges.iter().map(|edge| self.grammar.callee(edge)).collect();
        if callees.iter().any(|&x| self.of[x].is_empty()) {
            return Ok(Vec::new());
        }
        let written = Outline::of_nodes(body);
        let mut last_use = vec![0; body.nodes.len()];
        for (call, edge) in body.hyperedges.iter().enumerate() {
            edge.nodes.iter().for_each(|&node| last_use[node] = call);
        }
        let mut partials = IndexMap::from([(Partial::default(), Vec::new())]);
        for (call, (edge, &x)) in body.hyperedges.iter().zip(&callees).enumerate() {
            let extend = |mut partial: Partial, signature: &Signature| {
                for (&node, outline) in edge.nodes.iter().zip(signature) {
                    let known = partial
                        .open
                        .entry(node)
                        .or_insert_with(|| Joint::new(written[node].clone()));
                    partial.is_broken |= !known.absorb(&written[node].ty, outline)?;
                }
                let mut fits = true;
                partial.open.retain(|&node, joint| {
                    let is_external = body.externals.contains(&node);
                    let may_wait = self.is_lenient && is_external && joint.has_clash();
                    fits &= last_use[node] > call || joint.fits() || may_wait;
                    last_use[node] > call || is_external
                });
                fits.then_some(partial)
            };
            for (partial, parts) in std::mem::take(&mut partials) {
                for (number, signature) in self.of[x].keys().enumerate() {
                    let outlines =
                        partial.open.values().map(|joint| &joint.outline).chain(signature);
                    let weight: usize = outlines.map(|node| 2 + node.selectors.len()).sum();
                    budget.charge(8 + weight + call / 4)?;
                    if let Some(mut partial) = extend(partial.clone(), signature) {
                        partial.classes.extend(class(x, number));
                        partials.entry(partial).or_insert_with(|| [&parts[..], &[number]].concat());
                    }
                }
            }
        }
        let filling = |(partial, parts): (Partial, _)| {
            let outline = |node: &usize| match partial.open.get(node) {
                // A flaw shows only once the node is NULL. Any selector there has that effect.
                Some(joint) if joint.has_clash() => {
                    let is_flawed = partial.is_broken || !joint.outline.selectors.is_empty();
                    Outline { ty: CLASH.clone(), selectors: vec![CLASH.clone(); is_flawed.into()] }
                }
                joint => joint.map_or(&written[*node], |at| &at.outline).clone(),
            };
            let is_flawed = partial.is_broken && !partial.open.values().any(Joint::has_clash);
            let signature = (!is_flawed).then(|| body.externals.iter().map(outline).collect());
            Filling { signature, parts }
        };
        Ok(partials.into_iter().map(filling).collect())
    }

    /// Each selector that a heap of `x` has at a tentacle, in order: the *type* of that tentacle.
    pub fn selectors(&self, x: usize, tentacle: usize) -> Vec<Name> {
        let all = self.of[x].keys().flat_map(|signature| &signature[tentacle].selectors);
        sorted(all).into_iter().cloned().collect()
    }

    /// The type of the node at a tentacle in each heap of `x`, the constants last.
    pub fn node_types(&self, x: usize, tentacle: usize) -> Vec<Name> {
        let all = self.of[x].keys().map(|signature| &signature[tentacle].ty);
        sorted(all.map(|ty| (is_constant(ty), ty))).into_iter().map(|(_, ty)| ty.clone()).collect()
    }

    /// Two signatures of `x` with different selectors at a tentacle. The first lacks one that the
    /// second has.
    pub fn difference(&self, x: usize, tentacle: usize) -> Option<[usize; 2]> {
        let at =
            |number| &self.of[x].get_index(number).expect("it is in range").0[tentacle].selectors;
        let other = (1..self.of[x].len()).find(|&number| at(number) != at(0))?;
        Some(if at(other).iter().all(|s| at(0).contains(s)) { [other, 0] } else { [0, other] })
    }

    /// Whether a rule derives a heap.
    pub fn is_live(&self, rule: usize) -> bool {
        !self.of_rule[rule].is_empty()
    }

    pub fn has_dead_parts(&self) -> bool {
        self.of_rule.iter().any(BTreeMap::is_empty) || self.of.iter().any(IndexMap::is_empty)
    }

    /// Whether node types select among the rules of a nonterminal other than an alias, or a call
    /// makes a node a constant. Otherwise replacement need not look at types.
    pub fn has_mixed_types(&self) -> bool {
        let aliases = self.grammar.aliases();
        let mut rules = (0..)
            .zip(self.grammar.rules())
            .filter(|(index, rule)| self.is_live(*index) && !aliases[rule.head]);
        rules.any(|(_, Rule { head, body, .. })| {
            let differs = |x: usize, nodes: &[usize], is_call: bool| {
                let types =
                    |signature| nodes.iter().map(|&node| &body.nodes[node].ty).zip(signature);
                self.of[x].keys().flat_map(types).any(|(ty, at): (_, &Outline)| {
                    *ty != at.ty && !(is_call && ty == NULL && !is_constant(&at.ty))
                })
            };
            differs(*head, &body.externals, false)
                || body.hyperedges.iter().any(|e| differs(self.grammar.callee(e), &e.nodes, true))
        })
    }

    pub fn is_typed(&self, x: usize) -> bool {
        (0..self.grammar.nonterminals()[x].rank).all(|i| self.difference(x, i).is_none())
    }
}

/// Quicker than collecting where there are many items and few distinct ones.
fn sorted<T: Ord + std::hash::Hash>(items: impl Iterator<Item = T>) -> BTreeSet<T> {
    hashbrown::HashSet::<T>::from_iter(items).into_iter().collect()
}

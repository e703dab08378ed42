//! Finds every normal form of the heaps of a grammar's nonterminals, under a confluent grammar.
//!
//! There the normal form of a heap follows from those of its parts. So each known form goes into
//! each rule, until no new form comes out. What folds with distinct externals may not fold with
//! merged ones, so each way to attach an edge has forms of its own.
//!
//! For lists with the rule that joins two segments, `a.next=b` gives the form `L(a,b)`. Put into
//! `a.next=x L(x,b)`, that folds to `L(a,b)` again, so it is the only one.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use itertools::Itertools;

use crate::base::{Budget, Name, Spent};
use crate::heaps::grammar::{HeapNode, Hyperedge, NULL, Normalizer, is_constant};
use crate::heaps::normal_forms::HeapSet;
use crate::{Grammar, Heap, Merge};

/// Of endless forms a few are enough to show how they grow.
const FEW_FORMS: usize = 3;

/// With more forms of one edge, or larger ones, they are taken to be infinitely many.
const MOST_FORMS: usize = 60;
const MOST_GROWTH: usize = 24;
const MOST_HANDLES: usize = 5_000;

/// One edge whose nodes are its externals, which may repeat, and its forms.
pub(super) struct Attached {
    pub handle: Heap,
    pub forms: Vec<Heap>,
}

pub(super) enum Failure {
    /// The edges whose forms keep growing, each with its first forms.
    Endless(Vec<Attached>),
    Stopped,
}

/// Gives a heap's normal form.
type Fold<'a> = &'a mut dyn FnMut(&Heap, &mut Budget) -> Result<Heap, Spent>;

struct Fixpoint<'a> {
    fold: Fold<'a>,
    /// Whether to stop at the first edge with endless forms.
    is_hasty: bool,
    handles: HeapSet,
    table: Vec<Attached>,
    forms: HeapSet,
    /// The right-hand sides with forms for their calls that have been folded.
    tried: HeapSet,
    largest: usize,
}

/// The edge alone, with its nodes as externals.
fn handle(heap: &Heap, edge: &Hyperedge) -> Heap {
    let nodes =
        heap.nodes.iter().map(|node| HeapNode { name: Name::default(), ..node.clone() }).collect();
    let (externals, hyperedges) = (edge.nodes.clone(), vec![edge.clone()]);
    Heap { nodes, externals, hyperedges, ..Heap::default() }.tidy(|_| false)
}

/// The ways to attach each nonterminal that `input` folds: with distinct nodes, with the merges of
/// its rules, and with a node on NULL where its rules allow that.
pub(super) fn attachments(input: &Grammar, merge: Merge) -> Option<Vec<Heap>> {
    let (mut handles, rules) = (Vec::new(), input.rules_by_head());
    for (x, own) in rules.iter().enumerate() {
        let mut bodies = input
            .reachable([x])
            .into_iter()
            .flat_map(|y| &rules[y])
            .map(|&r| &input.rules()[r].body);
        let has_null = bodies.any(|body| body.nodes.iter().any(|node| node.ty == NULL));
        for &rule in own {
            let body = &input.rules()[rule].body;
            let uniform = |(at, mut node): (usize, HeapNode)| {
                let types = &input.typing().tentacles[x][at];
                if node.ty == NULL {
                    node.ty = types.first().cloned().unwrap_or(node.ty);
                }
                node
            };
            let distinct = Heap::handle(
                &input.nonterminals()[x].name,
                body.external_nodes().enumerate().map(uniform),
            );
            handles.push(distinct.clone());
            for pattern in input.merges_under(rule, merge).ok()? {
                let (mut heap, mut edge) = (distinct.clone(), distinct.hyperedges[0].clone());
                for (at, node) in edge.nodes.iter_mut().enumerate() {
                    *node = pattern.0.iter().position(|&class| class == pattern.0[at])?;
                    if heap.nodes[*node].ty != heap.nodes[at].ty {
                        heap.nodes[*node].ty = NULL.into();
                    }
                }
                handles.push(handle(&heap, &edge));
                let gets_selector = |node| {
                    (0..edge.nodes.len())
                        .any(|at| edge.nodes[at] == node && input.reduction(x) >> at & 1 == 0)
                };
                for node in BTreeSet::from_iter(edge.nodes.clone())
                    .into_iter()
                    .filter(|&n| !has_null && !gets_selector(n))
                {
                    let mut placed = heap.clone();
                    placed.nodes[node].ty = NULL.into();
                    handles.push(handle(&placed, &edge));
                }
            }
        }
    }
    handles.iter_mut().for_each(Heap::merge_constants);
    Some(handles)
}

/// Whether two tentacles of a handle are on one node, or one is on NULL where no rule has it.
pub(super) fn is_merged(input: &Grammar, handle: &Heap) -> bool {
    let types = &input.typing().tentacles[input.callee(&handle.hyperedges[0])];
    handle.externals.iter().enumerate().any(|(at, node)| {
        handle.externals[..at].contains(node)
            || handle.nodes[*node].ty == NULL && !types[at].is_empty()
    })
}

/// The forms under `output` of each way to attach a nonterminal that `input` folds or calls.
pub(super) fn normal_forms(
    input: &Grammar,
    output: &Grammar,
    merge: Merge,
    budget: &mut Budget,
) -> Result<Vec<Attached>, Failure> {
    let mut normalizer = Normalizer::new(output, merge).map_err(|_| Failure::Stopped)?;
    let mut fold = |heap: &Heap, budget: &mut Budget| normalizer.normal_form(heap, budget);
    let handles = attachments(input, merge).ok_or(Failure::Stopped)?;
    let largest = largest_rule(input).max(largest_rule(output));
    run(Fixpoint::new(&mut fold, false, largest), input, handles, budget)
}

/// The forms of `handles` and of what they call, by any way to fold.
pub(super) fn forms_or_first_endless(
    input: &Grammar,
    handles: Vec<Heap>,
    fold: Fold,
    budget: &mut Budget,
) -> Result<Vec<Attached>, Failure> {
    run(Fixpoint::new(fold, true, largest_rule(input)), input, handles, budget)
}

fn largest_rule(grammar: &Grammar) -> usize {
    grammar.rules().iter().map(|rule| rule.body.size()).max().unwrap_or(0)
}

fn run(
    mut fixpoint: Fixpoint,
    input: &Grammar,
    handles: Vec<Heap>,
    budget: &mut Budget,
) -> Result<Vec<Attached>, Failure> {
    for handle in handles {
        fixpoint.number(handle);
    }
    let (rules, mut before, mut filled) = (input.rules_by_head(), None, HashMap::new());
    loop {
        let size = Some((
            fixpoint.table.len(),
            fixpoint.table.iter().map(|a| a.forms.len()).sum::<usize>(),
        ));
        if std::mem::replace(&mut before, size) == size {
            let endless = Vec::from_iter((0..fixpoint.table.len()).map(|n| fixpoint.is_endless(n)));
            let table = fixpoint.table.into_iter().zip(&endless);
            return match endless.contains(&true) {
                true => Err(Failure::Endless(table.filter(|a| *a.1).map(|a| a.0).collect())),
                false => Ok(table.map(|(attached, _)| attached).collect()),
            };
        }
        for number in 0..fixpoint.table.len() {
            let handle = fixpoint.table[number].handle.clone();
            for &rule in &rules[input.callee(&handle.hyperedges[0])] {
                if let Some(body) = handle.replace(0, &input.rules()[rule].body) {
                    let done = filled.entry((number, rule)).or_default();
                    fixpoint.fill(number, &body, done, budget)?;
                }
            }
        }
    }
}

impl<'a> Fixpoint<'a> {
    fn new(fold: Fold<'a>, is_hasty: bool, largest_rule: usize) -> Self {
        let (handles, table, forms, tried) = Default::default();
        let largest = 2 * largest_rule + MOST_GROWTH;
        Self { fold, is_hasty, handles, table, forms, tried, largest }
    }

    fn number(&mut self, handle: Heap) -> usize {
        let (number, is_new) = self.handles.insert(0, &handle);
        self.table.extend(is_new.then_some(Attached { handle, forms: Vec::new() }));
        number
    }

    fn is_endless(&self, number: usize) -> bool {
        let forms = &self.table[number].forms;
        forms.len() > MOST_FORMS || forms.last().is_some_and(|form| form.size() > self.largest)
    }

    /// Adds to the forms of edge `number` those of `body` with known forms for its calls. `done` says how
    /// many forms of each call have been put in before.
    fn fill(
        &mut self,
        number: usize,
        body: &Heap,
        done: &mut Option<Vec<usize>>,
        budget: &mut Budget,
    ) -> Result<(), Failure> {
        let mut choices = vec![Vec::new(); body.hyperedges.len()];
        for (call, edge) in body.hyperedges.iter().enumerate().rev() {
            let callee = self.number(handle(body, edge));
            let most = if self.is_endless(callee) || self.is_endless(number) {
                FEW_FORMS
            } else {
                MOST_FORMS + 1
            };
            for form in Vec::from_iter(self.table[callee].forms.iter().take(most).cloned()) {
                // A form that makes a node a constant changes how all edges there are attached.
                let ends = edge.nodes.iter().zip(form.external_nodes());
                let made = { ends }
                    .find(|(node, own)| is_constant(&own.ty) && body.nodes[**node].ty != own.ty);
                if let Some((&node, constant)) = made {
                    let mut narrowed = body.clone();
                    narrowed.nodes[node] = constant;
                    narrowed.merge_constants();
                    if narrowed.check_selectors().is_ok() {
                        self.fill(number, &narrowed, &mut None, budget)?;
                    }
                } else {
                    choices[call].push(form);
                }
            }
        }
        let before = done.replace(choices.iter().map(Vec::len).collect());
        for choice in choices.iter().map(|forms| 0..forms.len()).multi_cartesian_product() {
            budget.charge(1 + choice.len()).map_err(|_| Failure::Stopped)?;
            if self.is_endless(number) {
                break;
            } else if before.as_ref().is_some_and(|old| choice.iter().zip(old).all(|(a, b)| a < b))
            {
                continue;
            }
            let mut forms = choice.iter().enumerate().rev().map(|(at, &n)| (at, &choices[at][n]));
            let size = body.size() + forms.clone().map(|(_, form)| form.size()).sum::<usize>();
            budget.charge(8 * size * (1 + choice.len())).map_err(|_| Failure::Stopped)?;
            let heap = forms.try_fold(body.clone(), |heap, (call, form)| heap.replace(call, form));
            let Some(heap) = heap.filter(|heap| self.tried.insert(number, heap).1) else {
                continue;
            };
            let form = (self.fold)(&heap, budget).map_err(|_| Failure::Stopped)?;
            if self.forms.insert(number, &form).1 {
                self.table[number].forms.push(form);
            }
            if self.is_hasty && self.is_endless(number) {
                return Err(Failure::Endless(vec![self.table.swap_remove(number)]));
            }
        }
        if self.table.len() > MOST_HANDLES { Err(Failure::Stopped) } else { Ok(()) }
    }
}

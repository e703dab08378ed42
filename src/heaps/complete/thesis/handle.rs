//! The heuristics that add a rule by which one normal form of a pair folds to the other.
//!
//! If one form is an edge N beside a graph S, and the other is G beside S, that rule is N -> G.

use std::cell::RefCell;

use itertools::Itertools;

use super::edit::Edit;
use super::{Candidate, Change};
use crate::heaps::grammar::embed::{self, Demands};
use crate::heaps::grammar::{Hyperedge, MergePattern, is_constant};
use crate::heaps::normal_forms::HeapSet;
use crate::{Grammar, Heap};

/// For finding the places of one S: about a millisecond.
const STEPS: u64 = 100_000;
/// The ways to share out the edges of merged externals that are tried for one rule.
const MOST_SHARINGS: usize = 16;

/// Without `common`, S is empty and N is on distinct nodes. Each rule comes with all its instances,
/// and then with just the one that the pair needs.
pub(super) fn rules(from: &Candidate, common: bool) -> impl Iterator<Item = Change> {
    let (grammar, mut known) = (from.grammar(), HeapSet::default());
    let sides = from.normal_forms().flat_map(|[a, b]| [[a.clone(), b.clone()], [b, a]]);
    let is_handle = |edge: &Hyperedge| edge.nodes.iter().all_unique();
    let sides = sides.filter(move |[short, _]| common || short.only_edge().is_some_and(is_handle));
    let found = sides.flat_map(move |[short, long]| {
        let of_edge = |edge| {
            let head = grammar.callee(&short.hyperedges[edge]);
            rests(from, [&short, &long], edge).into_iter().map(move |rest| (head, rest))
        };
        Vec::from_iter((0..short.hyperedges.len()).flat_map(of_edge))
    });
    found.filter(move |(head, rest)| known.insert(*head, rest).1).flat_map(move |(head, rest)| {
        let (pattern, bodies) = (MergePattern::of(&rest.externals), unmerged(grammar, head, rest));
        let limited = bodies.first().cloned().map(|body| (body, true));
        let all = bodies.into_iter().map(|body| (body, false)).chain(limited);
        all.filter_map(move |(body, is_limited)| {
            let only = is_limited.then_some(&pattern);
            Edit::new(grammar).add(
                &grammar.nonterminals()[head],
                &[body],
                from.task.check.merge,
                only,
            )
        })
    })
}

/// Each G for which `long` is `short` with G in place of this edge. Its externals may repeat.
fn rests(from: &Candidate, forms: [&Heap; 2], edge: usize) -> Vec<Heap> {
    let [mut common, mut long] = forms.map(Heap::clone);
    let handle = common.hyperedges.remove(edge);
    long.add_constants();
    let places = Places { heaps: [&common, &long], found: RefCell::default() };
    // If the steps run out, the places found so far will do.
    let _ = embed::exists(&common, &long, &places, &mut from.task.budget.with_steps(STEPS));
    let rest = |image: Vec<usize>| {
        let mut rest = Heap { variables: Vec::new(), ..long.clone() };
        rest.externals = handle.nodes.iter().map(|&node| image[node]).collect();
        rest.selectors.retain(|s| {
            !common.selectors.iter().any(|c| (image[c.source], &c.label) == (s.source, &s.label))
        });
        for Hyperedge { label, nodes } in &common.hyperedges {
            let nodes = nodes.iter().map(|&node| image[node]).collect();
            let placed = Hyperedge { label: label.clone(), nodes };
            rest.hyperedges.remove(rest.hyperedges.iter().position(|edge| *edge == placed)?);
        }
        let outside: Vec<_> = image.into_iter().filter(|&node| rest.is_inner(node)).collect();
        let is_closed = rest.tentacles().all(|node| !outside.contains(&node));
        is_closed.then(|| rest.tidy(|node| !outside.contains(&node)))
    };
    places.found.take().into_iter().filter_map(rest).collect()
}

/// Collects the injective maps that keep types and variables.
struct Places<'a> {
    heaps: [&'a Heap; 2],
    found: RefCell<Vec<Vec<usize>>>,
}

impl Demands for Places<'_> {
    fn may_map(&self, node: usize, to: usize) -> bool {
        let [a, b] = self.heaps;
        a.nodes[node].ty == b.nodes[to].ty
            && a.pins().zip(b.pins()).all(|(u, v)| (u == node) == (v == to))
    }

    fn may_share_image(&self, _: usize) -> bool {
        false
    }

    fn accepts(&self, image: &[usize]) -> bool {
        self.found.borrow_mut().push(image.to_vec());
        false
    }
}

/// Right-hand sides of `head` that have `merged` as an instance. Of the externals that are one node
/// there, one that may get selectors keeps them; what only points to that node may go to any.
fn unmerged(grammar: &Grammar, head: usize, merged: Heap) -> Vec<Heap> {
    let (mut body, nodes) = (merged.clone(), &merged.externals);
    let reduces = |x: usize, tentacle: usize| grammar.reduction(x) >> tentacle & 1 == 1;
    let class = |node: usize| nodes.iter().positions(move |&other| other == node);
    for (i, &node) in nodes.iter().enumerate() {
        if class(node).min_by_key(|&j| reduces(head, j)) != Some(i) {
            if is_constant(&merged.nodes[node].ty) {
                return Vec::new();
            }
            body.externals[i] = body.nodes.len();
            body.nodes.push(merged.nodes[node].clone());
        }
    }
    let externals = body.externals.clone();
    let choices = pointers(grammar, &mut body).map(|&mut node| match nodes.contains(&node) {
        true => Vec::from_iter(class(node).map(|i| externals[i])),
        false => vec![node],
    });
    let sharings = Vec::from_iter(choices).into_iter().multi_cartesian_product();
    let shared = sharings.take(MOST_SHARINGS).map(|sharing| {
        let mut body = body.clone();
        pointers(grammar, &mut body).zip(sharing).for_each(|(node, to)| *node = to);
        body
    });
    let idle = |body: &Heap| externals.iter().filter(|n| !body.tentacles().contains(*n)).count();
    shared.sorted_by_key(idle).collect()
}

/// The targets of selectors, and the nodes at reduction tentacles.
fn pointers<'a>(grammar: &'a Grammar, heap: &'a mut Heap) -> impl Iterator<Item = &'a mut usize> {
    let calls = heap.hyperedges.iter_mut().flat_map(|edge| {
        let reduction = grammar.reduction(grammar.callee(edge));
        (0..).zip(&mut edge.nodes).filter(move |(i, _)| reduction >> i & 1 == 1).map(|(_, n)| n)
    });
    heap.selectors.iter_mut().map(|selector| &mut selector.target).chain(calls)
}

//! A new nonterminal for chains of a fragment, with a rule to join two chains.
//!
//! No old nonterminal calls a new one, so none gains a heap.

use itertools::Itertools;
use smallvec::SmallVec;

use super::fragments::{parts, restricted};
use super::naming::stem;
use super::plan::{Entry, Plan};
use super::survey::REDUNDANT;
use crate::Heap;
use crate::base::{Budget, Name};
use crate::heaps::grammar::{Folding, Hyperedge};
use crate::heaps::normal_forms::{HeapSet, Piece, Signatures, is_increasing};

const MOST_LINKS: usize = 6;
const MOST_RANK: usize = 5;

/// A fragment, and how two of it are joined.
#[derive(Clone)]
pub(super) struct Link {
    body: Heap,
    /// Two edges with no label, which share the nodes that the join deletes.
    join: Heap,
}

/// The fragments that occur twice in a row in one of `forms`, the smallest first.
pub(super) fn links(forms: &[Heap], signatures: &Signatures, budget: &mut Budget) -> Vec<Link> {
    let (mut found, mut known) = (Vec::new(), HeapSet::default());
    for form in forms {
        let pieces = parts(form).into_iter().map(|edges| (edges, restricted(form, edges)));
        let pieces = Vec::from_iter(
            pieces.filter(|(_, part)| (1..=MOST_RANK).contains(&part.externals.len())),
        );
        for (at, (first, part)) in pieces.iter().enumerate() {
            let is_like = |(second, other): &&(_, Heap)| {
                first & second == 0
                    && (other.selectors.len(), other.hyperedges.len())
                        == (part.selectors.len(), part.hyperedges.len())
                    && other.externals.len() == part.externals.len()
                    && other.externals.iter().any(|node| part.externals.contains(node))
            };
            for (second, other) in pieces[at + 1..].iter().filter(is_like) {
                if budget.charge(200).is_err() {
                    break;
                }
                let both = restricted(form, first | second);
                let Some(link) = link(part, other, &both) else { continue };
                let twice = link.join.replace(1, &link.body).and_then(|j| j.replace(0, &link.body));
                let shape = Heap { externals: SmallVec::new(), ..link.body.clone() };
                if known.insert(part.externals.len(), &shape).1
                    && twice.is_some_and(|twice| signatures.of_body(&twice, budget).is_some())
                {
                    found.push(link);
                }
            }
        }
    }
    found.sort_by_key(|link| (link.body.externals.len(), link.body.edge_count()));
    found.truncate(MOST_LINKS);
    found
}

/// The link, if `second` is a copy of `first`, and together they have its boundary: each tentacle
/// stays where one of the two has it.
fn link(first: &Heap, second: &Heap, both: &Heap) -> Option<Link> {
    let unnamed = |heap: &Heap| {
        let mut heap = heap.clone();
        heap.forget_names();
        heap
    };
    let (body, mut known) = (unnamed(first).tidy(|_| false), HeapSet::default());
    (both.externals.len() == first.externals.len() && is_increasing(&body)).then_some(())?;
    known.insert(0, &body);
    let mut orders = vec![SmallVec::<[usize; 4]>::new()];
    for &own in &first.externals {
        let fits = |node: &&usize| second.nodes[**node].ty == first.nodes[own].ty;
        let extended = orders.iter().flat_map(|order| {
            let free = second.externals.iter().filter(fits).filter(|node| !order.contains(node));
            let joins = free.filter(|&&node| {
                node == own || both.externals.contains(&node) != both.externals.contains(&own)
            });
            joins.map(|&node| order.iter().copied().chain([node]).collect())
        });
        orders = extended.collect();
    }
    let is_copy = |externals: &SmallVec<_>| {
        known.insert(0, &Heap { externals: externals.clone(), ..second.clone() }.tidy(|_| false)).0
            == 0
    };
    let order = orders.into_iter().find(is_copy)?;
    let kept =
        |(&a, &b): (&usize, &usize)| [a, b].into_iter().find(|node| both.externals.contains(node));
    let externals = first.externals.iter().zip(&order).map(kept).collect::<Option<_>>()?;
    let hyperedges = [first.externals.clone(), order]
        .map(|nodes| Hyperedge { label: Name::default(), nodes })
        .into();
    let mut join = Heap { nodes: unnamed(first).nodes, externals, hyperedges, ..Heap::default() }
        .tidy(|_| false);
    join.validate().ok().map(|()| Link { body, join })
}

impl Plan {
    pub fn repeat(mut self, link: &Link) -> Self {
        let place = self.nonterminals[0].place.clone();
        let stem = stem(link.body.selectors.iter().map(|selector| &selector.label).unique());
        let head = self.declare(&format!("{stem}Chain"), link.body.externals.len());
        let (name, text) = (self.name(head).clone(), self.text(head, &link.body));
        self.steps.push(format!("defined {name} for chains of {text}"));
        self.add(Entry::defining(head, Piece::new(link.body.clone(), &place)));
        let mut join = link.join.clone();
        join.hyperedges.iter_mut().for_each(|edge| edge.label = name.clone());
        // A chain is defined link by link, which makes for simple proofs. The join only folds.
        if let Some(body) = join.replace(0, &link.body) {
            let piece = Piece { folding: Folding::Never, ..Piece::new(body, &place) };
            self.add(Entry { limit: Some(REDUNDANT), ..Entry::defining(head, piece) });
        }
        self.add(Entry::derived(head, Piece::new(join, &place)));
        self
    }
}

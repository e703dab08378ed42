//! The connected parts of a heap, as right-hand sides that might fold it further.

use indexmap::IndexSet;

use crate::Heap;
use crate::base::Name;
use crate::heaps::grammar::{HeapNode, is_constant};

/// The ways to split a node double with each of its tentacles, and each is a guess to prove.
const TOO_MANY_TENTACLES: usize = 6;

/// Some edges of a heap, one bit each: the selectors, then the others.
pub(super) type Edges = u64;

/// The most parts of one heap that are tried, the smallest first.
const MOST_PARTS: usize = 600;

pub(super) fn nodes_of(heap: &Heap, edge: usize) -> smallvec::SmallVec<[usize; 4]> {
    match heap.selectors.get(edge) {
        Some(selector) => [selector.source, selector.target].into_iter().collect(),
        None => heap.hyperedges[edge - heap.selectors.len()].nodes.clone(),
    }
}

/// The sets of edges that hang together by nodes other than constants, and last the whole.
pub(super) fn parts(heap: &Heap) -> Vec<Edges> {
    let count = heap.edge_count();
    if count == 0 || count > Edges::BITS as usize {
        return Vec::new();
    }
    let touch = |a, b| {
        let is_shared =
            |node: &usize| !is_constant(&heap.nodes[*node].ty) && nodes_of(heap, b).contains(node);
        nodes_of(heap, a).iter().any(is_shared)
    };
    let neighbours = |a| (0..count).filter(|&b| touch(a, b)).fold(0, |all, b| all | 1 << b);
    let neighbours: Vec<Edges> = (0..count).map(neighbours).collect();
    let mut parts = IndexSet::<Edges>::from_iter((0..count).map(|edge| 1 << edge));
    for done in 0.. {
        let Some(&part) = parts.get_index(done).filter(|_| parts.len() < MOST_PARTS) else { break };
        parts.extend(
            (0..count).filter(|&edge| neighbours[edge] & part != 0).map(|edge| part | 1 << edge),
        );
    }
    parts.insert(Edges::MAX >> (Edges::BITS as usize - count));
    parts.into_iter().collect()
}

/// The heap with just these edges, and all its nodes under their old numbers. Its externals are the
/// nodes of those edges, other than constants, that no fold of them may delete.
pub(super) fn restricted(heap: &Heap, edges: Edges) -> Heap {
    let mut part = Heap { variables: Vec::new(), externals: Default::default(), ..heap.clone() };
    let mut numbers = 0..;
    let mut is_in = || numbers.next().is_some_and(|edge| edges >> edge & 1 == 1);
    part.selectors.retain(|_| is_in());
    part.hyperedges.retain(|_| is_in());
    let others = (0..heap.edge_count()).filter(|edge| edges >> edge & 1 == 0);
    let kept = IndexSet::<_>::from_iter(heap.pins().chain(others.flat_map(|e| nodes_of(heap, e))));
    let is_boundary = |node: &usize| kept.contains(node) && !is_constant(&heap.nodes[*node].ty);
    part.externals =
        IndexSet::<_>::from_iter(part.tentacles().filter(is_boundary)).into_iter().collect();
    part
}

/// Each way to make two nodes of `node`, both external. If it is a constant, the new one has `ty`.
pub(super) fn splits(part: &Heap, node: usize, ty: &Name) -> Vec<Heap> {
    let count = part.tentacles().filter(|&other| other == node).count();
    let split = |moved: u32| {
        let (mut heap, mut numbers) = (part.clone(), 0..);
        let externals = std::mem::take(&mut heap.externals);
        for place in heap.references().filter(|place| **place == node) {
            if numbers.next().is_some_and(|at| moved >> at & 1 == 1) {
                *place = part.nodes.len();
            }
        }
        heap.externals = externals.into_iter().chain([part.nodes.len()]).collect();
        heap.nodes.push(HeapNode { name: Name::default(), ty: ty.clone() });
        heap
    };
    let ways = match count {
        0 | TOO_MANY_TENTACLES.. => 0..0,
        _ if is_constant(&part.nodes[node].ty) => 1..1 << count,
        _ => 1..1 << (count - 1),
    };
    ways.map(split).collect()
}

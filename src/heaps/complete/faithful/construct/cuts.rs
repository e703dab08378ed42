//! The ways to cut heaps into fragments. Each says which nodes a fold may delete, and which edges go
//! with them, whatever the language is.
//!
//! Take `p.left=x p.right=z x.left=h x.right=z`, a path through `x` in a tree whose missing children
//! are `z`. The edges at `x` alone have three externals, of which `h` and `z` look alike, and two such
//! fragments overlap in one with four. With `p.right=z` in it, the fragment shows that `z` is shared, so
//! any that overlaps it has the same `z`.

use itertools::Itertools;

use super::shapes::Shapes;
use crate::Heap;
use crate::base::{Budget, Spent};
use crate::heaps::complete::faithful::fragments::{Edges, nodes_of};
use crate::heaps::grammar::is_constant;

/// Fragments with so few externals never overlap in one that has more.
const SERIES_RANK: usize = 2;

/// What a fold takes besides the edges at the nodes that it deletes. An *owner* is a neighbour to
/// which one of those edges gives a selector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Extent {
    /// Nothing, so each field of a node has a fragment of its own.
    Field,
    /// All fields of the owners.
    Cell,
    /// With more than two neighbours, the owners' fields that lead to other neighbours.
    Shared,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Cut {
    extent: Extent,
    /// The most externals of a fragment, constants aside.
    pub rank: usize,
    /// Whether two adjacent nodes may go at once where none can go alone, as a rung of a ladder does.
    takes_pairs: bool,
}

impl Cut {
    /// The likeliest come first.
    pub fn of_rank(rank: usize) -> impl Iterator<Item = Self> {
        let extents = match rank <= SERIES_RANK {
            true => [Extent::Field, Extent::Cell],
            false => [Extent::Cell, Extent::Shared],
        };
        let ways = [false, true].into_iter().cartesian_product(extents);
        ways.map(move |(takes_pairs, extent)| Self { extent, rank, takes_pairs })
    }

    /// Whether each field of a node has a fragment of its own.
    pub fn is_by_field(self) -> bool {
        self.extent == Extent::Field
    }

    /// Folds `heap` as far as this cut goes, and adds the rules for that to `shapes`.
    pub fn fold(
        self,
        heap: &Heap,
        shapes: &mut Shapes,
        budget: &mut Budget,
    ) -> Result<Heap, Spent> {
        let mut heap = heap.clone();
        loop {
            budget.charge(16 * heap.size() * heap.node_count())?;
            // All that are equally good get rules, so that the order of the nodes plays no part.
            let steps = self.steps(&heap, shapes);
            match steps.into_iter().map(|edges| shapes.add_rule(&heap, edges)).last() {
                Some(folded) => heap = folded,
                None => return Ok(heap),
            }
        }
    }

    /// The fragments that may fold and have the fewest externals.
    fn steps(self, heap: &Heap, shapes: &Shapes) -> Vec<Edges> {
        if heap.edge_count() > Edges::BITS as usize {
            return Vec::new();
        }
        if let Some(edge) = heap.selectors.iter().position(|s| shapes.wrapped.contains(&s.label)) {
            return vec![1 << edge];
        }
        let view = View::new(heap, shapes);
        let inner = (0..heap.nodes.len()).filter(|&n| heap.is_inner(n) && view.at[n] != 0);
        let alone = |node: usize| self.step(&view, view.at[node], !self.takes_pairs);
        let mut steps = Vec::from_iter(inner.clone().filter_map(alone));
        if steps.is_empty() && self.takes_pairs {
            let pairs = inner.map(|node| view.at[node]).array_combinations();
            let adjacent = pairs.filter(|[a, b]| a & b != 0);
            steps.extend(adjacent.filter_map(|[a, b]| self.step(&view, a | b, true)));
        }
        steps.into_iter().unique().min_set_by_key(|&edges| view.externals(edges).count())
    }

    /// The fragment that `edges` fold in, if they may. With `extends`, an owner's edge that has all
    /// the externals of a step shows as much as a shared field does.
    fn step(self, view: &View, edges: Edges, extends: bool) -> Option<Edges> {
        let rank = view.externals(edges).count();
        let owners = view.externals(edges).filter(|&node| view.fields[node] & edges != 0);
        let owned = owners.fold(0, |all, node| all | view.fields[node]);
        let whole = match self.extent {
            Extent::Cell => edges | owned,
            Extent::Shared if rank > SERIES_RANK => {
                let others = view.at.iter().filter(|&at| at & edges == 0);
                let shared = owned & !others.fold(0, |all, at| all | at);
                let mut taken = (0..Edges::BITS).map(|edge| 1 << edge & owned & edges);
                let is_whole_already =
                    extends && taken.any(|edge| view.externals(edge).count() >= rank);
                (shared & !edges != 0 || is_whole_already).then_some(edges | shared)?
            }
            Extent::Field | Extent::Shared => edges,
        };
        (view.externals(whole).count() <= self.rank).then_some(whole)
    }
}

/// For each node of a heap but the constants, some of its edges.
struct View<'a> {
    heap: &'a Heap,
    at: Vec<Edges>,
    /// Those that give it a selector.
    fields: Vec<Edges>,
}

impl<'a> View<'a> {
    fn new(heap: &'a Heap, shapes: &Shapes) -> Self {
        let (mut at, mut fields) = (vec![0; heap.nodes.len()], vec![0; heap.nodes.len()]);
        for edge in 0..heap.edge_count() {
            for node in nodes_of(heap, edge) {
                at[node] |= Edges::from(!is_constant(&heap.nodes[node].ty)) << edge;
                fields[node] |= Edges::from(!shapes.fields(heap, edge, node).is_empty()) << edge;
            }
        }
        Self { heap, at, fields }
    }

    fn externals(&self, edges: Edges) -> impl Iterator<Item = usize> {
        (0..self.at.len()).filter(move |&node| {
            self.at[node] & edges != 0
                && (self.at[node] & !edges != 0 || self.heap.externals.contains(&node))
        })
    }
}

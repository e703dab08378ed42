//! The search for one heap in another without the kernel: plain backtracking over names.

use smallvec::{SmallVec, smallvec};

use super::Heap;
use crate::base::{Budget, Spent};

/// Whether it is a selector, its label and its nodes.
type Edge<'a> = (bool, &'a str, SmallVec<[usize; 4]>);

fn edges(heap: &Heap) -> Vec<Edge<'_>> {
    let selectors = heap.selectors.iter().map(|s| (true, &*s.label, smallvec![s.source, s.target]));
    selectors.chain(heap.hyperedges.iter().map(|e| (false, &*e.label, e.nodes.clone()))).collect()
}

/// What a map from the nodes of one heap to those of another must satisfy, besides taking distinct
/// edges to distinct edges.
pub(crate) trait Demands {
    fn may_map(&self, node: usize, to: usize) -> bool;
    fn may_share_image(&self, node: usize) -> bool;
    fn accepts(&self, image: &[usize]) -> bool;
}

const UNMAPPED: usize = usize::MAX;

pub(crate) fn exists(
    from: &Heap,
    to: &Heap,
    demands: &impl Demands,
    budget: &mut Budget,
) -> Result<bool, Spent> {
    if from.selectors.len() > to.selectors.len() || from.hyperedges.len() > to.hyperedges.len() {
        return Ok(false);
    }
    let (pending, mut free) = (edges(from), edges(to));
    budget.charge(pending.len() * free.len())?;
    let may_host = |a: &Edge, b: &Edge| {
        (a.0, a.1) == (b.0, b.1) && a.2.iter().zip(&b.2).all(|(&u, &v)| demands.may_map(u, v))
    };
    free.retain(|target| pending.iter().any(|edge| may_host(edge, target)));
    if free.len() < pending.len() {
        return Ok(false);
    }
    let image = vec![UNMAPPED; from.nodes.len()];
    Search { pending, free, image, targets: to.nodes.len(), demands, budget }.edges_from(0)
}

struct Search<'a, D> {
    /// The first so many of these are mapped to the first so many of `free`.
    pending: Vec<Edge<'a>>,
    free: Vec<Edge<'a>>,
    image: Vec<usize>,
    targets: usize,
    demands: &'a D,
    budget: &'a mut Budget,
}

impl<D: Demands> Search<'_, D> {
    fn edges_from(&mut self, done: usize) -> Result<bool, Spent> {
        if done == self.pending.len() {
            return self.isolated_nodes();
        }
        self.budget.charge(self.pending.len() + self.free.len() + self.image.len())?;
        let attached = |&i: &usize| self.pending[i].2.iter().any(|&n| self.image[n] != UNMAPPED);
        let next = (done..self.pending.len()).find(attached).unwrap_or(done);
        self.pending.swap(done, next);
        let (kind, label, nodes) = self.pending[done].clone();
        let new: SmallVec<[usize; 4]> =
            nodes.iter().copied().filter(|&n| self.image[n] == UNMAPPED).collect();
        for candidate in done..self.free.len() {
            self.free.swap(done, candidate);
            if (self.free[done].0, self.free[done].1) == (kind, label)
                && (0..nodes.len()).all(|i| self.map(nodes[i], self.free[done].2[i]))
                && self.edges_from(done + 1)?
            {
                return Ok(true);
            }
            new.iter().for_each(|&node| self.image[node] = UNMAPPED);
            self.free.swap(done, candidate);
        }
        Ok(false)
    }

    fn isolated_nodes(&mut self) -> Result<bool, Spent> {
        self.budget.charge(self.image.len() * self.targets)?;
        let Some(node) = self.image.iter().position(|&to| to == UNMAPPED) else {
            return Ok(self.demands.accepts(&self.image));
        };
        for to in 0..self.targets {
            if self.map(node, to) && self.isolated_nodes()? {
                return Ok(true);
            }
            self.image[node] = UNMAPPED;
        }
        Ok(false)
    }

    fn map(&mut self, node: usize, to: usize) -> bool {
        if self.image[node] != UNMAPPED {
            return self.image[node] == to;
        }
        let shares = |node| self.demands.may_share_image(node);
        let mut others = (0..self.image.len()).filter(|&other| self.image[other] == to);
        let allowed =
            self.demands.may_map(node, to) && others.all(|other| shares(node) && shares(other));
        if allowed {
            self.image[node] = to;
        }
        allowed
    }
}

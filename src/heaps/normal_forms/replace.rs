//! Hyperedge replacement.

use smallvec::{SmallVec, smallvec};

use crate::Heap;
use crate::base::Name;
use crate::heaps::grammar::{HeapNode, Hyperedge, NULL, Selector, is_constant};

/// The type of a node of which two ordinary types are asked. Only NULL can give both, so the node
/// must turn out to be NULL.
pub(super) static CLASH: Name = Name::new_static("\0");

/// The type that a node has once an external is laid on it, if it can be. An external of a constant
/// type makes the node that constant. Any other needs its own type, or NULL.
fn meet<'a>(node: &'a Name, external: &'a Name) -> Option<&'a Name> {
    match (is_constant(node), is_constant(external)) {
        _ if node == external => Some(node),
        (false, false) => Some(&CLASH),
        (false, true) => (*node != CLASH || external == NULL).then_some(external),
        (true, false) => (node == NULL).then_some(node),
        (true, true) => None,
    }
}

impl Heap {
    /// One edge, on distinct external nodes.
    pub(crate) fn handle(label: &Name, nodes: impl IntoIterator<Item = HeapNode>) -> Self {
        let nodes = Vec::from_iter(nodes);
        let externals: SmallVec<_> = (0..nodes.len()).collect();
        let hyperedges = vec![Hyperedge { label: label.clone(), nodes: externals.clone() }];
        Self { nodes, externals, hyperedges, ..Self::default() }
    }

    pub(crate) fn external_nodes(&self) -> impl Iterator<Item = HeapNode> {
        self.externals.iter().map(|&node| self.nodes[node].clone())
    }

    /// This heap with `body` in place of one of its nonterminal edges, unless their types clash or
    /// the result is no heap.
    ///
    /// The nonterminal edges of `body` take the position of that edge. New nodes have no name if
    /// theirs is taken. Nodes keep their numbers, unless one is made a constant.
    pub(crate) fn replace(&self, edge: usize, body: &Self) -> Option<Self> {
        self.glue(edge, body).filter(|heap| heap.check_selectors().is_ok())
    }

    /// As [`replace`](Self::replace), but a node whose types clash is [`CLASH`], since a later step
    /// may make it NULL.
    pub(super) fn replace_leniently(&self, edge: usize, body: &Self) -> Option<Self> {
        let is_heap = |heap: &Self| {
            heap.check_selectors().is_ok()
                && heap.selectors.iter().all(|s| heap.nodes[s.source].ty != CLASH)
        };
        self.lay(edge, body).filter(is_heap)
    }

    pub(super) fn clashing_nodes(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&node| self.nodes[node].ty == CLASH)
    }

    /// As [`replace`](Self::replace), but also if the result is no heap.
    pub(super) fn glue(&self, edge: usize, body: &Self) -> Option<Self> {
        self.lay(edge, body).filter(|heap| heap.clashing_nodes().next().is_none())
    }

    fn lay(&self, edge: usize, body: &Self) -> Option<Self> {
        let mut heap = self.clone();
        let mut image: SmallVec<[_; 16]> = smallvec![None; body.nodes.len()];
        for (&external, &node) in body.externals.iter().zip(&self.hyperedges[edge].nodes) {
            let (old, new) = (&mut heap.nodes[node], &body.nodes[external]);
            let ty = meet(&old.ty, &new.ty)?;
            if *ty != old.ty {
                *old = HeapNode { name: Name::default(), ty: ty.clone() };
            }
            image[external] = Some(node);
        }
        let mut add = |HeapNode { name, ty }: &HeapNode| {
            let is_free = !name.is_empty() && self.nodes.iter().all(|node| node.name != *name);
            let name = if is_free { name.clone() } else { Name::default() };
            heap.nodes.push(HeapNode { name, ty: ty.clone() });
            heap.nodes.len() - 1
        };
        let image = image.iter().zip(&body.nodes).map(|(to, node)| to.unwrap_or_else(|| add(node)));
        let image: SmallVec<[_; 16]> = image.collect();
        heap.selectors.extend(body.selectors.iter().map(|selector| Selector {
            source: image[selector.source],
            target: image[selector.target],
            ..selector.clone()
        }));
        let calls = body.hyperedges.iter().map(|Hyperedge { label, nodes }| Hyperedge {
            label: label.clone(),
            nodes: nodes.iter().map(|&node| image[node]).collect(),
        });
        heap.hyperedges.splice(edge..=edge, calls);
        heap.merge_constants();
        Some(heap)
    }

    /// This heap as output shows it: with a name for each node, and without idle constants.
    pub(super) fn presentable(self) -> Self {
        let mut heap = self.tidy(|_| true);
        heap.name_nodes();
        heap
    }
}

//! Special cases of a predicate: with equal parameters, or with one parameter's selectors exposed.

use hashbrown::HashSet;

use super::Definition;
use crate::Heap;
use crate::heaps::grammar::{HeapNode, MergePattern, NULL, is_constant};

/// For each position, the first one of its class.
fn firsts(MergePattern(classes): &MergePattern) -> impl Iterator<Item = usize> {
    classes.iter().map(|class| classes.iter().take_while(|&other| other != class).count())
}

impl Definition {
    /// Without the disjuncts that the merge leaves no heap.
    pub(super) fn merged(&self, pattern: &MergePattern) -> Self {
        let parameters = firsts(pattern).map(|first| self.parameters[first].clone()).collect();
        self.with(parameters, |body| merged(body, pattern))
    }

    /// The disjuncts that have all of `selectors` at a parameter: Φ of the paper's definition 4.7.
    pub(super) fn exposing(&self, position: usize, selectors: &[&str]) -> Self {
        self.with(self.parameters.clone(), |body| {
            let own = body.selectors.iter().filter(|s| s.source == body.externals[position]);
            let own: HashSet<_> = own.map(|selector| selector.label.as_str()).collect();
            selectors.iter().all(|label| own.contains(label)).then(|| body.clone())
        })
    }

    fn with(&self, parameters: Vec<HeapNode>, change: impl Fn(&Heap) -> Option<Heap>) -> Self {
        let disjuncts = self.disjuncts.iter().zip(&self.rules);
        let (disjuncts, rules) =
            disjuncts.filter_map(|(body, &rule)| Some((change(body)?, rule))).unzip();
        Self { name: self.name.clone(), parameters, disjuncts, rules }
    }
}

/// `body` with one node for each class of externals, if that is a heap. Two types meet on NULL.
pub(super) fn merged(body: &Heap, pattern: &MergePattern) -> Option<Heap> {
    let (mut heap, mut image) = (body.clone(), Vec::from_iter(0..body.nodes.len()));
    for (&node, first) in body.externals.iter().zip(firsts(pattern)) {
        image[node] = body.externals[first];
        let types = [node, image[node]].map(|node| &heap.nodes[node].ty);
        if types[0] != types[1] {
            types.iter().all(|ty| *ty == NULL || !is_constant(ty)).then_some(())?;
            heap.nodes[image[node]] = HeapNode { name: "null".into(), ty: NULL.into() };
        }
    }
    heap.references().for_each(|node| *node = image[*node]);
    heap.retain_nodes(|node| image[node] == node);
    heap.check_selectors().is_ok().then_some(heap)
}

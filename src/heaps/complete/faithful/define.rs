//! Defining: a new nonterminal has the two normal forms of a pair, less what they share, as its
//! rules. No old nonterminal calls it, so none gains a heap.

use super::fragments::{Edges, nodes_of, restricted};
use super::plan::{Entry, Plan};
use crate::Heap;
use crate::base::Name;
use crate::heaps::grammar::is_constant;
use crate::heaps::normal_forms::{Piece, is_increasing};

/// What a node is called in both normal forms, if it is in both.
fn identity(heap: &Heap, node: usize) -> Option<&Name> {
    let variable = heap.variables.iter().find(|variable| variable.target == node);
    let ty = &heap.nodes[node].ty;
    if is_constant(ty) { Some(ty) } else { variable.map(|variable| &variable.name) }
}

/// The two rules, if both are increasing.
pub(super) fn bodies(forms: &[Heap; 2]) -> Option<[Heap; 2]> {
    let [first, second] = forms.each_ref().map(|heap| {
        let labels =
            heap.selectors.iter().map(|s| &s.label).chain(heap.hyperedges.iter().map(|e| &e.label));
        let ends = |edge| {
            nodes_of(heap, edge).into_iter().map(|n| identity(heap, n)).collect::<Option<Vec<_>>>()
        };
        Vec::from_iter(labels.enumerate().map(|(edge, label)| Some((label, ends(edge)?))))
    });
    (first.len().max(second.len()) < Edges::BITS as usize).then_some(())?;
    let mut own = [first.len(), second.len()].map(|count| (1 << count) - 1);
    for (at, edge) in first.iter().enumerate().filter(|(_, edge)| edge.is_some()) {
        if let Some(twin) =
            (0..second.len()).find(|&twin| own[1] >> twin & 1 == 1 && second[twin] == *edge)
        {
            own = [own[0] ^ 1 << at, own[1] ^ 1 << twin];
        }
    }
    let parts = [0, 1].map(|side| restricted(&forms[side], own[side]));
    let names = (0..2)
        .flat_map(|side| parts[side].externals.iter().map(move |&n| identity(&forms[side], n)));
    let names = names.collect::<Option<indexmap::IndexSet<_>>>()?;
    let [first, second] = [0, 1].map(|side| {
        let (heap, mut body) = (&forms[side], parts[side].clone());
        let node =
            |name: &&Name| heap.variables.iter().find(|v| v.name == **name).map(|v| v.target);
        body.externals = names.iter().map(node).collect::<Option<_>>()?;
        body.forget_names();
        let is_loose =
            |node| identity(heap, node).is_none() && !heap.tentacles().any(|n| n == node);
        Some(body.tidy(is_loose)).filter(is_increasing)
    });
    Some([first?, second?])
}

impl Plan {
    /// The new nonterminal is named `after` another.
    pub fn define(mut self, after: usize, bodies: &[Heap; 2]) -> Self {
        let head = self.declare(&format!("{}Overlap", self.name(after)), bodies[0].externals.len());
        let [first, second] = bodies.each_ref().map(|body| self.text(head, body));
        self.steps.push(format!("defined {first} and {second}, so that both fold to one edge"));
        for body in bodies {
            let piece = Piece::new(body.clone(), &self.nonterminals[head].place);
            self.add(Entry::defining(head, piece));
        }
        self
    }
}

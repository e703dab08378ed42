//! Critical pairs as the user sees them: heaps and rules of the grammar.

use smallvec::SmallVec;
use smol_str::format_smolstr;

use super::survey::Record;
use super::{Confluence, Subject};
use crate::base::Name;
use crate::heaps::grammar::{Heap, HeapNode, Hyperedge, MergePattern, Selector, Variable};
use crate::kernel::graph::{Graph, Label, Node};
use crate::kernel::rewrite::{Joinability, Overlap, PairCounts};

/// A smallest heap in which two folds conflict.
#[derive(Clone, Copy, Debug)]
pub struct CriticalPair<'a> {
    pub(super) subject: &'a Subject,
    pub(super) record: &'a Record,
    pub(super) links: &'a [u16],
}

impl CriticalPair<'_> {
    /// The rules of the two folds, as indices into [`Grammar::rules`](crate::Grammar::rules).
    pub fn rules(&self) -> [usize; 2] {
        self.record.rules.map(|rule| self.subject.instances.placements[rule].rule)
    }

    /// Whether the two sides meet again.
    pub fn joinability(&self) -> Joinability {
        self.record.label
    }

    /// Whether the heap is among [`Heaps::Consistent`](crate::Heaps::Consistent).
    pub fn is_consistent(&self) -> bool {
        self.record.consistent
    }

    /// Whether it is not strongly joinable, but its heap contains one that the grammar blocks.
    pub fn is_blocked(&self) -> bool {
        self.record.blocked
    }

    /// The joint graph, with a program variable on each node that both folds keep.
    pub fn heap(&self) -> Heap {
        self.joint(&self.images()).tidy(|_| true)
    }

    /// The merged instance of each rule.
    pub(crate) fn patterns(&self) -> [&MergePattern; 2] {
        self.record.rules.map(|rule| &self.subject.instances.placements[rule].pattern)
    }

    /// The joint graph after each of the two folds, with the variables and the names that
    /// [`heap`](Self::heap) has.
    pub fn sides(&self) -> [Heap; 2] {
        let Heap { nodes, variables, .. } = self.joint(&self.images());
        [0, 1].map(|side| {
            let host = self.side(side);
            let mut heap =
                Heap { nodes: nodes.clone(), variables: variables.clone(), ..Heap::default() };
            for (edge, label) in host.edges() {
                self.add_edge(&mut heap, label, host.nodes_of(edge));
            }
            heap.tidy(|node| host.has_node(node as Node))
        })
    }

    fn add_edge(&self, heap: &mut Heap, number: Label, nodes: impl Iterator<Item = Node>) {
        let label = self.subject.grammar.alphabet().label_name(number).clone();
        let nodes: SmallVec<_> = nodes.map(|node| node as usize).collect();
        if self.subject.system.signature.is_functional(number) {
            let (source, target) = (nodes[0], nodes[1]);
            heap.selectors.push(Selector { source, label, target, annotation: None });
        } else {
            heap.hyperedges.push(Hyperedge { label, nodes });
        }
    }

    pub(super) fn overlap(&self) -> Overlap<'_> {
        let rules = self.record.rules.map(|rule| &self.subject.system.rules[rule]);
        Overlap { rules, links: &self.links[self.record.links.clone()] }
    }

    pub(super) fn images(&self) -> [Vec<Node>; 2] {
        let mut images = Default::default();
        self.overlap().images(&mut images);
        images
    }

    /// The pinned joint graph, its nodes numbered as in the kernel.
    pub(super) fn joint(&self, images: &[Vec<Node>; 2]) -> Heap {
        let (alphabet, signature) =
            (self.subject.grammar.alphabet(), self.subject.system.signature);
        let (mut heap, mut graph) = (Heap::default(), Graph::default());
        for (target, (color, deleted)) in self.overlap().nodes().enumerate() {
            heap.nodes
                .push(HeapNode { name: Name::default(), ty: alphabet.type_name(color).clone() });
            if target >= signature.globals as usize && deleted == [false, false] {
                let name = format_smolstr!("v{}", heap.variables.len() + 1);
                heap.variables.push(Variable { name, target });
            }
        }
        self.overlap().joint(images, &mut graph);
        for (number, nodes) in graph.edges() {
            self.add_edge(&mut heap, number, nodes.iter().copied());
        }
        heap.name_nodes();
        heap
    }
}

/// All pairs of two rules of the grammar that are not strongly joinable.
#[derive(Clone, Copy, Debug)]
pub struct Cause<'a> {
    smallest: CriticalPair<'a>,
    counts: PairCounts,
    consistent: bool,
}

impl<'a> Cause<'a> {
    pub(super) fn group(result: &'a Confluence) -> Vec<Self> {
        let mut causes = indexmap::IndexMap::new();
        for pair in result.pairs().filter(|pair| pair.joinability() != Joinability::Strong) {
            let first = Self { smallest: pair, counts: PairCounts::default(), consistent: false };
            let cause = causes.entry(pair.rules()).or_insert(first);
            cause.counts.count(pair.joinability());
            cause.consistent |= pair.is_consistent();
        }
        causes.into_values().collect()
    }

    /// The two rules, as indices into [`Grammar::rules`](crate::Grammar::rules), the lower first.
    pub fn rules(&self) -> [usize; 2] {
        self.smallest.rules()
    }

    /// How many such pairs there are.
    pub fn counts(&self) -> PairCounts {
        self.counts
    }

    /// The one with the smallest heap.
    pub fn smallest(&self) -> CriticalPair<'a> {
        self.smallest
    }

    /// Whether any of them is on a consistent heap.
    pub fn has_consistent_pair(&self) -> bool {
        self.consistent
    }
}

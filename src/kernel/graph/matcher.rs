//! Finds all patterns of a set in a host at once.

use std::ops::{ControlFlow, Range};

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::plan::Op;
use super::{EdgeId, Host, NONE, Node, Plan, Signature};
use crate::base::{Budget, Spent};

/// The plans of many patterns as one trie, so that what they share is tested once.
#[derive(Debug)]
pub(crate) struct PatternSet {
    globals: Node,
    trie: Vec<Branch>,
    /// For each label, the branches of the plans that start with an edge of that label.
    by_label: Vec<u32>,
    /// The branches of the plans of patterns with no edge.
    edgeless: u32,
    slots: Vec<SmallVec<[u16; 16]>>,
}

#[derive(Clone, Copy, Debug)]
struct Branch {
    op: Op,
    child: u32,
    sibling: u32,
}

/// Finds siblings past the first [`FEW`] without walking to them. Both maps are keyed by the last
/// of those few.
#[derive(Default)]
struct SiblingIndex {
    by_op: HashMap<(u32, Op), u32>,
    last: HashMap<u32, u32>,
}

const FEW: usize = 16;

impl PatternSet {
    /// Patterns are numbered in the order of their plans.
    pub fn new<'a>(plans: impl Iterator<Item = &'a Plan>, signature: Signature) -> Self {
        let mut this = Self {
            globals: signature.globals,
            trie: Vec::new(),
            by_label: Vec::new(),
            edgeless: NONE,
            slots: Vec::with_capacity(plans.size_hint().0),
        };
        let mut index = SiblingIndex::default();
        for (number, plan) in (0..).zip(plans) {
            this.slots.push(plan.slots.clone());
            if let [Op::Scan(label), rest @ ..] = &plan.ops[..] {
                let label = *label as usize;
                this.by_label.resize(this.by_label.len().max(label + 1), NONE);
                this.by_label[label] = this.insert(this.by_label[label], rest, number, &mut index);
            } else {
                this.edgeless = this.insert(this.edgeless, &plan.ops, number, &mut index);
            }
        }
        this
    }

    /// Adds a path to the siblings that start at `first`, and returns where they start now.
    fn insert(&mut self, first: u32, ops: &[Op], number: u32, index: &mut SiblingIndex) -> u32 {
        let mut path = ops.iter().copied().chain([Op::Accept(number)]).peekable();
        let (mut parent, mut previous, mut at, mut passed) = (NONE, NONE, first, 0);
        let new = self.trie.len() as u32;
        while let Some(branch) = self.trie.get(at as usize) {
            if path.next_if_eq(&branch.op).is_some() {
                (parent, previous, at, passed) = (at, NONE, branch.child, 0);
            } else if passed + 1 < FEW {
                (previous, at, passed) = (at, branch.sibling, passed + 1);
            } else {
                let op = *path.peek().expect("no branch has this path's Accept");
                match *index.by_op.entry((at, op)).or_insert(new) {
                    found if found != new => at = found,
                    _ => (previous, at) = (index.last.insert(at, new).unwrap_or(at), NONE),
                }
            }
        }
        let branch = |(op, child)| Branch { op, child, sibling: NONE };
        self.trie.extend(path.zip(new + 1..).map(branch));
        self.trie.last_mut().expect("a path ends in its own Accept").child = NONE;
        match (previous, parent) {
            (NONE, NONE) => return new,
            (NONE, parent) => self.trie[parent as usize].child = new,
            (previous, _) => self.trie[previous as usize].sibling = new,
        }
        first
    }
}

/// An occurrence of a pattern.
pub(crate) struct Match<'a> {
    pub pattern: u32,
    /// The edges that it covers, in no particular order.
    pub edges: &'a [EdgeId],
    found: &'a [Node],
    slots: &'a [u16],
}

impl Match<'_> {
    /// The image of each node of the pattern.
    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        self.slots.iter().map(|&slot| self.found[usize::from(slot)])
    }
}

/// The working memory of a search. Once it has grown, searching allocates nothing.
#[derive(Debug, Default)]
pub(crate) struct Matcher {
    found: Vec<Node>,
    edges: Vec<EdgeId>,
    taken: Vec<bool>,
    /// Set when a search gives up a branch only because a node is pinned.
    pub met_pin: bool,
}

impl Matcher {
    /// Visits the matches whose plan starts at one of the `anchors`, and those of patterns with no
    /// edges. Matches that differ only in the order of twins are visited once.
    pub fn search(
        &mut self,
        patterns: &PatternSet,
        host: &Host,
        anchors: Range<EdgeId>,
        budget: &mut Budget,
        visit: impl FnMut(Match) -> ControlFlow<()>,
    ) -> Result<(), Spent> {
        if self.taken.len() < host.nodes.len() {
            self.taken.resize(host.nodes.len(), false);
        }
        self.found.clear();
        self.found.extend(0..patterns.globals);
        self.edges.clear();
        let mut search = Search { memory: self, patterns, host, budget, visit };
        search.anchored(anchors).break_value().unwrap_or(Ok(()))
    }
}

struct Search<'a, V> {
    memory: &'a mut Matcher,
    patterns: &'a PatternSet,
    host: &'a Host,
    budget: &'a mut Budget,
    visit: V,
}

/// A search breaks with `Ok` when the visitor has seen enough.
type Flow = ControlFlow<Result<(), Spent>>;

impl<V: FnMut(Match) -> ControlFlow<()>> Search<'_, V> {
    fn anchored(&mut self, anchors: Range<EdgeId>) -> Flow {
        self.charge(anchors.len())?;
        for id in anchors {
            let edge = self.host.edges[id as usize];
            match self.patterns.by_label.get(edge.label as usize) {
                Some(&first) if edge.present && first != NONE => self.with_edge(id, first)?,
                _ => {}
            }
        }
        self.run(self.patterns.edgeless, 0)
    }

    #[inline]
    fn charge(&mut self, steps: usize) -> Flow {
        match self.budget.charge(steps) {
            Ok(()) => Flow::Continue(()),
            Err(spent) => Flow::Break(Err(spent)),
        }
    }

    /// Tries the branch `at` and its siblings. The current edge's links start at `links`.
    fn run(&mut self, mut at: u32, links: usize) -> Flow {
        let host = self.host;
        let node_at = |position: u8| host.links[links + usize::from(position)].node;
        while let Some(&Branch { op, child, sibling }) = self.patterns.trie.get(at as usize) {
            at = sibling;
            match op {
                Op::Known { position, slot } => {
                    if node_at(position) == self.memory.found[usize::from(slot)] {
                        self.run(child, links)?;
                    }
                }
                Op::Outer { position, color } => {
                    let node = node_at(position);
                    if host.nodes[node as usize].color == color {
                        self.with_node(node, false, child, links)?;
                    }
                }
                Op::Inner { position, degree, color } => {
                    let node = node_at(position);
                    let state = &host.nodes[node as usize];
                    if state.degree == u32::from(degree) && state.color == color {
                        self.with_node(node, state.pinned, child, links)?;
                    }
                }
                Op::Follow { slot, port, unique } => {
                    let node = &host.nodes[self.memory.found[usize::from(slot)] as usize];
                    self.charge(1 + node.degree as usize)?;
                    let mut next = node.first;
                    while let Some(link) = host.links.get(next as usize) {
                        if link.port == port {
                            self.with_edge(link.edge, child)?;
                            if unique {
                                break;
                            }
                        }
                        next = link.next;
                    }
                }
                Op::After { step } => {
                    if self.memory.edges.last() > self.memory.edges.get(usize::from(step)) {
                        self.run(child, links)?;
                    }
                }
                Op::Scan(label) => {
                    self.charge(host.edges.len())?;
                    for (edge, _) in host.edges().filter(|&(_, other)| other == label) {
                        self.with_edge(edge, child)?;
                    }
                }
                Op::Isolated { inner, color } => {
                    self.charge(host.nodes.len())?;
                    for (node, state) in (0..).zip(&host.nodes) {
                        if state.present && state.color == color && !(inner && state.degree > 0) {
                            self.with_node(node, inner && state.pinned, child, links)?;
                        }
                    }
                }
                Op::Accept(pattern) => {
                    let Matcher { found, edges, .. } = &*self.memory;
                    let slots = &self.patterns.slots[pattern as usize];
                    let size = edges.len() + slots.len();
                    (self.visit)(Match { pattern, edges, found, slots }).map_break(Ok)?;
                    self.charge(size)?;
                }
            }
        }
        Flow::Continue(())
    }

    #[inline]
    fn with_edge(&mut self, edge: EdgeId, child: u32) -> Flow {
        self.memory.edges.push(edge);
        self.run(child, self.host.edges[edge as usize].start as usize)?;
        self.memory.edges.pop();
        Flow::Continue(())
    }

    #[inline]
    fn with_node(&mut self, node: Node, barred_by_pin: bool, child: u32, links: usize) -> Flow {
        if self.memory.taken[node as usize] {
            return Flow::Continue(());
        }
        if barred_by_pin {
            self.memory.met_pin = true;
            return Flow::Continue(());
        }
        self.memory.taken[node as usize] = true;
        self.memory.found.push(node);
        let flow = self.run(child, links);
        self.memory.found.pop();
        self.memory.taken[node as usize] = false;
        flow
    }
}

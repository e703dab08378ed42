//! Compiles a pattern into a sequence of tests.

use smallvec::{SmallVec, smallvec};

use super::{Color, EdgeId, Label, NONE, Node, Pattern, Port, Signature};

/// One test. Nodes that have been found sit in numbered slots, the globals in the first ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    /// Take any edge with this label.
    Scan(Label),
    /// Take any edge that has this port at a known node.
    Follow { slot: u16, port: Port, unique: bool },
    /// The current edge has a higher number than the one taken at this earlier step.
    After { step: u16 },
    /// The current edge has a known node at this position.
    Known { position: u8, slot: u16 },
    /// The current edge has a new node at this position, which is an outer one.
    Outer { position: u8, color: Color },
    /// The current edge has a new node at this position, which is an inner one.
    Inner { position: u8, degree: u16, color: Color },
    /// Take any new node for one that has no edges in the pattern.
    Isolated { inner: bool, color: Color },
    /// The pattern with this number has been found.
    Accept(u32),
}

/// How to search for one pattern.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub(super) ops: Vec<Op>,
    /// The slot of each node of the pattern.
    pub(super) slots: SmallVec<[u16; 16]>,
}

struct Planner<'a> {
    pattern: &'a Pattern,
    signature: Signature,
    plan: Plan,
    next_slot: u16,
    /// The step at which each edge is taken.
    steps: SmallVec<[u32; 32]>,
    next_step: u32,
    /// Edges that can be followed from a known node, as (edge, position of that node).
    /// Those at inner nodes go first, depth first, since they tell similar patterns apart soonest;
    /// then functional ones, which need no search; then the rest.
    at_inner: Pending,
    functional: Pending,
    other: Pending,
}

type Pending = SmallVec<[(EdgeId, u8); 16]>;

const NO_SLOT: u16 = u16::MAX;

impl Plan {
    /// The order of tests follows labels, not numbering, so that similar patterns share prefixes.
    pub fn new(pattern: &Pattern, signature: Signature) -> Self {
        let graph = pattern.graph();
        let globals = signature.globals as u16;
        let mut slots: SmallVec<_> = (0..globals).collect();
        slots.resize(graph.node_count(), NO_SLOT);
        let ops = Vec::with_capacity(graph.tentacle_count() + 2);
        let mut planner = Planner {
            pattern,
            signature,
            plan: Plan { ops, slots },
            next_slot: globals,
            steps: smallvec![NONE; graph.edge_count()],
            next_step: 0,
            at_inner: Pending::new(),
            functional: Pending::new(),
            other: Pending::new(),
        };
        while let Some(edge) = planner.best_start() {
            planner.take(edge, None);
            while let Some((edge, position)) = planner.next_pending() {
                planner.take(edge, Some(position));
            }
        }
        for node in signature.globals..graph.node_count() as Node {
            if pattern.at(node).is_empty() {
                let color = graph.colors()[node as usize];
                planner.plan.ops.push(Op::Isolated { inner: pattern.is_inner(node), color });
                planner.bind(node);
            }
        }
        planner.plan
    }
}

impl Planner<'_> {
    fn best_start(&self) -> Option<EdgeId> {
        let graph = self.pattern.graph();
        let waiting = (0..graph.edge_count() as EdgeId).filter(|&e| self.steps[e as usize] == NONE);
        waiting.min_by_key(|&edge| {
            let label = graph.label(edge);
            (!self.signature.is_functional(label), label)
        })
    }

    fn next_pending(&mut self) -> Option<(EdgeId, u8)> {
        loop {
            let next = self.at_inner.pop().or_else(|| self.functional.pop());
            let next = next.or_else(|| self.other.pop())?;
            if self.steps[next.0 as usize] == NONE {
                return Some(next);
            }
        }
    }

    fn take(&mut self, edge: EdgeId, via: Option<u8>) {
        let graph = self.pattern.graph();
        let (label, nodes) = (graph.label(edge), graph.nodes_of(edge));
        self.plan.ops.push(match via.map(usize::from) {
            None => Op::Scan(label),
            Some(position) => {
                let port = Port::new(label, position);
                let slot = self.plan.slots[nodes[position] as usize];
                Op::Follow { slot, port, unique: self.signature.is_unique(port) }
            }
        });
        self.steps[edge as usize] = self.next_step;
        self.next_step += 1;
        if let Some(twin) = self.pattern.previous_twin(edge) {
            // Twins have the same ports at the same nodes, so they come up in order.
            debug_assert_ne!(self.steps[twin as usize], NONE);
            self.plan.ops.push(Op::After { step: self.steps[twin as usize] as u16 });
        }
        for (position, &node) in (0..).zip(nodes).filter(|(position, _)| Some(*position) != via) {
            let color = graph.colors()[node as usize];
            match self.plan.slots[node as usize] {
                NO_SLOT if self.pattern.is_inner(node) => {
                    let degree = self.pattern.at(node).len() as u16;
                    self.plan.ops.push(Op::Inner { position, degree, color });
                    self.bind(node);
                }
                NO_SLOT => {
                    self.plan.ops.push(Op::Outer { position, color });
                    self.bind(node);
                }
                slot => self.plan.ops.push(Op::Known { position, slot }),
            }
        }
    }

    fn bind(&mut self, node: Node) {
        self.plan.slots[node as usize] = self.next_slot;
        self.next_slot += 1;
        for tentacle in self.pattern.at(node).iter().rev() {
            let pending = if self.steps[tentacle.edge as usize] != NONE {
                continue;
            } else if self.pattern.is_inner(node) {
                &mut self.at_inner
            } else if self.signature.is_unique(tentacle.port) {
                &mut self.functional
            } else {
                &mut self.other
            };
            pending.push((tentacle.edge, tentacle.port.position() as u8));
        }
    }
}

//! The graphs that can be reached from a few first ones, each once up to isomorphism.

use std::collections::VecDeque;

use petgraph::graph::{DiGraph, NodeIndex};

use crate::base::{Budget, Spent};
use crate::kernel::graph::{Graph, GraphSet, Morphism};

/// One application of a rule, and its result.
#[derive(Clone, Debug)]
pub(crate) struct Move<S> {
    pub rule: usize,
    pub at: Morphism,
    pub state: S,
}

/// Rules of any kind, which need not terminate.
pub(crate) trait Rules {
    type State: Clone;

    /// Writes a graph that is isomorphic for two states only if they are the same.
    fn key(&mut self, state: &mut Self::State, key: &mut Graph);

    fn moves(
        &mut self,
        state: &mut Self::State,
        budget: &mut Budget,
    ) -> Result<Vec<Move<Self::State>>, Spent>;
}

pub(crate) type Path<S> = Vec<Move<S>>;

/// From each first state the search follows one path for so many steps, and then goes by breadth.
const DIVE: u32 = 32;

/// A state that is heavier than twice its first state by this much is not rewritten further.
const GROWTH: usize = 48;

/// A state and its moves.
type Expansion<S> = (usize, Vec<Move<S>>);

pub(crate) struct Tree<S> {
    reached: Vec<Reached<S>>,
    seen: GraphSet,
    queue: VecDeque<usize>,
}

struct Reached<S> {
    by: Move<S>,
    parent: Option<usize>,
    root: usize,
    dive: u32,
    weight: usize,
    /// Once it is expanded.
    next: Option<Vec<usize>>,
}

/// What becomes of a move that is added to a tree.
pub(crate) enum Arrival<S> {
    New(usize),
    Known(usize, Move<S>),
}

impl<S: Clone> Tree<S> {
    pub fn new() -> Self {
        Self { reached: Vec::new(), seen: GraphSet::default(), queue: VecDeque::new() }
    }

    pub fn len(&self) -> usize {
        self.reached.len()
    }

    pub fn state(&self, number: usize) -> &S {
        &self.reached[number].by.state
    }

    /// The first state from which this one was reached.
    pub fn root(&self, number: usize) -> usize {
        self.reached[number].root
    }

    /// Whether every state has been taken.
    pub fn is_complete(&self) -> bool {
        self.reached.iter().all(|reached| reached.next.is_some())
    }

    /// Whether it is known to have no move.
    pub fn is_normal(&self, number: usize) -> bool {
        self.reached[number].next.as_ref().is_some_and(Vec::is_empty)
    }

    pub fn path(&self, number: usize) -> Path<S> {
        let back = std::iter::successors(Some(number), |&at| self.reached[at].parent);
        let mut path = Vec::from_iter(back.map(|at| self.reached[at].by.clone()));
        path.reverse();
        path
    }

    pub fn add(
        &mut self,
        rules: &mut impl Rules<State = S>,
        parent: Option<usize>,
        mut by: Move<S>,
        budget: &mut Budget,
    ) -> Result<Arrival<S>, Spent> {
        let mut weight = 0;
        let (number, is_new) = self.seen.insert_with(budget, |key| {
            rules.key(&mut by.state, key);
            weight = key.weight();
        })?;
        let (mut root, mut dive) = (number, DIVE);
        if let Some(parent) = parent.map(|parent| &mut self.reached[parent]) {
            parent.next.get_or_insert_default().push(number);
            root = parent.root;
            dive = if is_new { std::mem::take(&mut parent.dive).saturating_sub(1) } else { 0 };
        }
        let arrival = if is_new {
            self.reached.push(Reached { by, parent, root, dive, weight, next: None });
            match dive > 0 && parent.is_some() {
                _ if weight > 2 * self.reached[root].weight + GROWTH => {}
                true => self.queue.push_front(number),
                false => self.queue.push_back(number),
            }
            Arrival::New(number)
        } else {
            Arrival::Known(number, by)
        };
        budget.charge(16 * weight).map(|()| arrival)
    }

    /// This state is never taken.
    pub fn leave(&mut self, number: usize) {
        self.queue.retain(|&other| other != number);
    }

    /// The next state and its moves, all of which the caller is to add.
    pub fn take(
        &mut self,
        rules: &mut impl Rules<State = S>,
        budget: &mut Budget,
    ) -> Result<Option<Expansion<S>>, Spent> {
        let Some(number) = self.queue.pop_front() else { return Ok(None) };
        let moves = rules.moves(&mut self.reached[number].by.state, budget)?;
        self.reached[number].next = Some(Vec::new());
        Ok(Some((number, moves)))
    }

    /// Takes the next state and adds its moves.
    pub fn expand(
        &mut self,
        rules: &mut impl Rules<State = S>,
        budget: &mut Budget,
    ) -> Result<Option<usize>, Spent> {
        let Some((number, moves)) = self.take(rules, budget)? else { return Ok(None) };
        for by in moves {
            if let Err(spent) = self.add(rules, Some(number), by, budget) {
                self.reached[number].next = None;
                return Err(spent);
            }
        }
        Ok(Some(number))
    }

    /// One state of each set that is known to have no way out: a normal form, or a cycle.
    fn traps(&self) -> Vec<usize> {
        let mut graph = DiGraph::<(), ()>::new();
        self.reached.iter().for_each(|_| _ = graph.add_node(()));
        for (from, reached) in self.reached.iter().enumerate() {
            let next = reached.next.iter().flatten();
            next.for_each(|&to| _ = graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ()));
        }
        let trap = |part: Vec<NodeIndex>| {
            let members = std::collections::BTreeSet::from_iter(part.iter().map(|at| at.index()));
            let is_closed = |&at: &usize| {
                let next = self.reached[at].next.as_ref();
                next.is_some_and(|next| next.iter().all(|to| members.contains(to)))
            };
            members.first().copied().filter(|_| members.iter().all(is_closed))
        };
        let mut traps =
            Vec::from_iter(petgraph::algo::kosaraju_scc(&graph).into_iter().filter_map(trap));
        traps.sort_unstable_by_key(|&at| (!self.is_normal(at), at));
        traps
    }
}

/// Two derivations from one graph, whose ends have no common successor.
pub(crate) struct Divergence<S> {
    pub paths: [Path<S>; 2],
    /// If not, at least one end can only go round in circles.
    pub are_normal: bool,
}

/// Looks for a divergence from `start`, for as long as the budget lasts.
pub(crate) fn diverge<R: Rules>(
    rules: &mut R,
    start: &mut R::State,
    budget: &mut Budget,
) -> Option<Divergence<R::State>> {
    let mut tree = Tree::new();
    for by in rules.moves(start, budget).ok()? {
        tree.add(rules, None, by, budget).ok()?;
    }
    let mut normal = 0;
    while normal < 2
        && let Ok(Some(number)) = tree.expand(rules, budget)
    {
        normal += usize::from(tree.is_normal(number));
    }
    let &[a, b, ..] = &tree.traps()[..] else { return None };
    Some(Divergence { paths: [tree.path(a), tree.path(b)], are_normal: normal == 2 })
}

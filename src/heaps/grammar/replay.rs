//! The checker. It turns a claimed sequence of folds into evidence, or rejects it.
//!
//! It works on the rules and heaps as the user wrote them, straight from the definition of a fold,
//! and uses neither the kernel nor the merged instances.

use smallvec::SmallVec;

use super::embed::{self, Demands};
use super::{
    Derivation, Folding, Grammar, Heap, Hyperedge, Merge, NULL, Rule, Step, Witness, is_constant,
};
use crate::base::{Budget, Name};
use crate::{Error, ErrorKind};

/// A claimed fold: a rule, and for each of its nodes a node of the heap that the folds start from.
#[derive(Clone, Debug)]
pub(super) struct Move {
    pub rule: usize,
    pub image: SmallVec<[usize; 8]>,
}

/// About a second of work.
const STEPS: u64 = 200_000_000;

/// Replays `moves`.
pub(super) fn steps(
    grammar: &Grammar,
    merge: Merge,
    start: &Heap,
    moves: &[Move],
) -> Result<Vec<Step>, Error> {
    State::new(grammar, merge, start).play(moves)
}

/// Confirms that both `paths` lead from `start` to normal forms, and to different ones.
pub(super) fn witness(
    grammar: &Grammar,
    merge: Merge,
    start: &Heap,
    paths: &[Vec<Move>; 2],
) -> Result<Witness, Error> {
    let mut budget = Budget::with_timeout(None).with_steps(STEPS);
    let too_hard =
        |_| Error::new(ErrorKind::Limit, "the witness is too symmetric for the checker to confirm");
    let mut derive = |moves: &[Move]| {
        let mut state = State::new(grammar, merge, start);
        let steps = state.play(moves)?;
        let tally = Tally::new(&state.heap);
        for rule in grammar.rules().iter().filter(|rule| rule.folding != Folding::Never) {
            let demands =
                Folds { state: &state, rule, tally: &tally, own: &Tally::new(&rule.body) };
            if embed::exists(&rule.body, &state.heap, &demands, &mut budget).map_err(too_hard)? {
                return Err(rejected("a rule folds a heap that was called a normal form"));
            }
        }
        Ok(Derivation { steps, normal_form: state.visible() })
    };
    let derivations = [derive(&paths[0])?, derive(&paths[1])?];
    let [a, b] = [&derivations[0].normal_form, &derivations[1].normal_form];
    if (a.node_count(), a.edge_count()) == (b.node_count(), b.edge_count()) {
        let demands = Isomorphism { heaps: [a, b], tallies: [a, b].map(Tally::new) };
        if embed::exists(a, b, &demands, &mut budget).map_err(too_hard)? {
            return Err(rejected("the two normal forms are isomorphic"));
        }
    }
    Ok(Witness { heap: start.clone().tidy(|_| true), derivations })
}

fn rejected(why: &str) -> Error {
    let message =
        format!("the checker rejected a result: {why}. This is a bug in grafold; please report it");
    Error::new(ErrorKind::Internal, message)
}

/// A heap whose nodes keep their numbers while it is folded.
struct State<'a> {
    grammar: &'a Grammar,
    merge: Merge,
    heap: Heap,
    deleted: Vec<bool>,
}

impl<'a> State<'a> {
    fn new(grammar: &'a Grammar, merge: Merge, start: &Heap) -> Self {
        let mut heap = start.clone();
        heap.add_constants();
        Self { grammar, merge, deleted: vec![false; heap.nodes.len()], heap }
    }

    fn visible(&self) -> Heap {
        self.heap.clone().tidy(|node| !self.deleted[node])
    }

    fn play(&mut self, moves: &[Move]) -> Result<Vec<Step>, Error> {
        let step = |Move { rule: number, image }: &Move| {
            let rule = &self.grammar.rules()[*number];
            let (rest, matched) =
                self.cut(rule, image).ok_or_else(|| rejected("a rule does not match"))?;
            let nodes = rule.body.externals.iter().map(|&node| image[node]).collect();
            let edge = Hyperedge { label: rule.nonterminal().into(), nodes };
            self.heap = rest;
            self.heap.hyperedges.push(edge.clone());
            for (node, &to) in image.iter().enumerate() {
                self.deleted[to] |= rule.body.is_inner(node);
            }
            let replacement =
                Heap { nodes: self.heap.nodes.clone(), hyperedges: vec![edge], ..Heap::default() };
            Ok(Step {
                rule: *number,
                matched: matched.tidy(|node| image.contains(&node)),
                replacement: replacement.tidy(|_| false),
                result: self.visible(),
            })
        };
        moves.iter().map(step).collect()
    }

    fn may_match(&self, rule: &Rule, node: usize, to: usize) -> bool {
        let (own, ty) = (&rule.body.nodes[node].ty, &self.heap.nodes[to].ty);
        let may_be_null = !is_constant(own) && rule.body.externals.contains(&node);
        !self.deleted[to] && (own == ty || ty == NULL && may_be_null)
    }

    /// Whether two nodes of a rule may match the same node.
    fn may_merge(&self, rule: &Rule, a: usize, b: usize) -> bool {
        let body = &rule.body;
        let tentacle = |node| body.externals.iter().position(|&external| external == node);
        let reduces = |i: usize| self.grammar.reduction(rule.head) >> i & 1 == 1;
        match (self.merge, tentacle(a), tentacle(b)) {
            (Merge::All, ..) => !body.is_inner(a) && !body.is_inner(b),
            (Merge::Attestor, Some(i), Some(j)) => {
                body.nodes[a].ty == body.nodes[b].ty && (reduces(i) || reduces(j))
            }
            _ => false,
        }
    }

    /// If `image` is a match of `rule`: the heap without the matched edges, and with only those.
    fn cut(&self, rule: &Rule, image: &[usize]) -> Option<(Heap, Heap)> {
        let body = &rule.body;
        let nodes_fit = (0..body.nodes.len()).all(|a| {
            self.may_match(rule, a, image[a])
                && (0..a).all(|b| image[a] != image[b] || self.may_merge(rule, a, b))
        });
        let merged = |i: usize, j: usize| image[body.externals[i]] == image[body.externals[j]];
        let allowed = match &rule.folding {
            Folding::All => true,
            Folding::Never => false,
            Folding::Only(patterns) => patterns.iter().map(|pattern| &pattern.0).any(|classes| {
                (0..classes.len())
                    .all(|i| (0..i).all(|j| merged(i, j) == (classes[i] == classes[j])))
            }),
        };
        if !(nodes_fit && allowed) {
            return None;
        }

        let mut rest = self.heap.clone();
        let mut matched = Heap { nodes: rest.nodes.clone(), ..Heap::default() };
        for wanted in &body.selectors {
            let key = (image[wanted.source], &wanted.label, image[wanted.target]);
            let at = rest.selectors.iter().position(|s| (s.source, &s.label, s.target) == key)?;
            matched.selectors.push(rest.selectors.remove(at));
        }
        for wanted in &body.hyperedges {
            let nodes = wanted.nodes.iter().map(|&node| image[node]).collect();
            let wanted = Hyperedge { label: wanted.label.clone(), nodes };
            let at = rest.hyperedges.iter().position(|edge| *edge == wanted)?;
            matched.hyperedges.push(rest.hyperedges.remove(at));
        }
        let in_use = |to: usize| rest.tentacles().chain(rest.pins()).any(|node| node == to);
        let dangles = (0..body.nodes.len()).any(|node| body.is_inner(node) && in_use(image[node]));
        (!dangles).then_some((rest, matched))
    }
}

/// How many tentacles and pins each node has.
struct Tally(SmallVec<[(u32, u32); 16]>);

impl Tally {
    fn new(heap: &Heap) -> Self {
        let mut counts: SmallVec<[(u32, u32); 16]> = smallvec::smallvec![(0, 0); heap.nodes.len()];
        heap.tentacles().for_each(|node| counts[node].0 += 1);
        heap.pins().for_each(|node| counts[node].1 += 1);
        Self(counts)
    }
}

struct Folds<'a> {
    state: &'a State<'a>,
    rule: &'a Rule,
    own: &'a Tally,
    tally: &'a Tally,
}

impl Demands for Folds<'_> {
    fn may_map(&self, node: usize, to: usize) -> bool {
        self.state.may_match(self.rule, node, to)
            && (self.own.0[node] == self.tally.0[to] || !self.rule.body.is_inner(node))
    }

    fn may_share_image(&self, node: usize) -> bool {
        !self.rule.body.is_inner(node)
    }

    fn accepts(&self, image: &[usize]) -> bool {
        self.state.cut(self.rule, image).is_some()
    }
}

/// Between heaps with equally many nodes and edges, and the same variables in the same order.
struct Isomorphism<'a> {
    heaps: [&'a Heap; 2],
    tallies: [Tally; 2],
}

impl Demands for Isomorphism<'_> {
    fn may_map(&self, node: usize, to: usize) -> bool {
        let [a, b] = self.heaps;
        let types: [&Name; 2] = [&a.nodes[node].ty, &b.nodes[to].ty];
        types[0] == types[1]
            && self.tallies[0].0[node] == self.tallies[1].0[to]
            && a.pins().zip(b.pins()).all(|(u, v)| (u == node) == (v == to))
    }

    fn may_share_image(&self, _: usize) -> bool {
        false
    }

    fn accepts(&self, _: &[usize]) -> bool {
        true
    }
}

#[cfg(test)]
mod tests;

//! Regular expressions over edge labels, as Glushkov's automaton.

use std::collections::VecDeque;

use hashbrown::HashMap;

use crate::graph::{EdgeId, Host, Label, Node};

/// A state is an occurrence of a label in the expression: the one that was read last.
#[derive(Clone, Debug, Default)]
pub(crate) struct Automaton {
    pub states: Vec<State>,
    /// The states that the first edge of a path can lead to.
    pub first: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct State {
    /// The labels of one name, with their ranks from 1 up.
    pub labels: Vec<Label>,
    pub next: Vec<usize>,
    pub is_final: bool,
}

/// Where a path has got to: a node and a state.
pub(super) type Position = (Node, usize);

impl Automaton {
    /// The first steps of all paths.
    pub(super) fn starts(&self, host: &Host) -> impl Iterator<Item = (EdgeId, Position)> {
        host.edges().flat_map(move |(edge, _)| self.cross(host, edge, &self.first))
    }

    /// The steps that lead on from a position.
    pub(super) fn steps(
        &self,
        host: &Host,
        (node, state): Position,
    ) -> impl Iterator<Item = (EdgeId, Position)> {
        let out = host.edges_at(node).filter(move |&e| host.nodes_of(e).next() == Some(node));
        out.flat_map(move |edge| self.cross(host, edge, &self.states[state].next))
    }

    fn cross(
        &self,
        host: &Host,
        edge: EdgeId,
        states: &[usize],
    ) -> impl Iterator<Item = (EdgeId, Position)> {
        let fits = move |state: &&usize| self.states[**state].labels.contains(&host.label(edge));
        let step = move |&state| Some((edge, (host.nodes_of(edge).last()?, state)));
        states.iter().filter(fits).filter_map(step)
    }

    /// The edges of a shortest path that is accepted.
    pub(super) fn find(&self, host: &Host) -> Option<Vec<EdgeId>> {
        let mut waiting = VecDeque::from_iter(self.starts(host).map(|step| (step, None)));
        let mut came = HashMap::<Position, (EdgeId, Option<Position>)>::new();
        while let Some(((edge, at), from)) = waiting.pop_front() {
            if came.try_insert(at, (edge, from)).is_err() {
                continue;
            }
            if self.states[at.1].is_final {
                let back = std::iter::successors(Some(at), |at| came[at].1);
                let mut path = Vec::from_iter(back.map(|at| came[&at].0));
                path.reverse();
                return Some(path);
            }
            waiting.extend(self.steps(host, at).map(|step| (step, Some(at))));
        }
        None
    }
}

//! Regular expressions over edge labels, as Glushkov's automaton.

use hashbrown::DefaultHashBuilder;
use indexmap::IndexMap;

use crate::base::{Budget, Spent};
use crate::kernel::graph::{EdgeId, Host, Label, Node};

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
    pub(super) fn find(
        &self,
        host: &Host,
        budget: &mut Budget,
    ) -> Result<Option<Vec<EdgeId>>, Spent> {
        budget.charge(4 * host.weight() * self.first.len())?;
        // In the order in which they are reached, each with its last edge and the one before it.
        let mut came = IndexMap::<Position, (EdgeId, Option<usize>), DefaultHashBuilder>::default();
        self.starts(host).for_each(|(edge, at)| _ = came.entry(at).or_insert((edge, None)));
        for number in 0.. {
            let Some((&at, _)) = came.get_index(number) else { break };
            let State { next, is_final, .. } = &self.states[at.1];
            if *is_final {
                let back = std::iter::successors(Some(number), |&number| came[number].1);
                let mut path = Vec::from_iter(back.map(|number| came[number].0));
                path.reverse();
                return Ok(Some(path));
            }
            budget.charge(4 * host.degree(at.0) as usize * next.len())?;
            self.steps(host, at)
                .for_each(|(edge, to)| _ = came.entry(to).or_insert((edge, Some(number))));
        }
        Ok(None)
    }
}

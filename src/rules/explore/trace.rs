//! The way to a state, replayed so that its nodes keep their names.

use std::collections::{HashMap, HashSet};
use std::fmt;

use itertools::Itertools;

use super::StateSpace;
use crate::HostGraph;
use crate::base::{Budget, Spent};
use crate::kernel::graph::NONE;
use crate::kernel::search::{Detail, Moves};
use crate::rules::host_graph::{Notation, ShownEdge, ShownNode};
use crate::rules::sketch::Shown;

/// What replaying one trace may take: under a second.
const REPLAY_STEPS: u64 = 30_000_000;
pub(super) const REPLAY_ROOM: usize = 1 << 28;
/// How far from a new node one looks for what tells it from the others of its step.
const NAMING_ROUNDS: usize = 4;

/// The transitions from a start graph to a state.
#[derive(Clone, Debug)]
pub struct Trace {
    start: String,
    steps: Vec<TraceStep>,
    graph: HostGraph,
    stem: Option<usize>,
    /// Its states, each with the rule that led there.
    pub(crate) path: Vec<(u32, u32)>,
}

/// One transition of a [`Trace`]. It is displayed as its rule with its arguments.
#[derive(Clone, Debug)]
pub struct TraceStep {
    rule: String,
    arguments: Vec<String>,
    target: usize,
}

impl Trace {
    /// The name of the start graph.
    pub fn start(&self) -> &str {
        &self.start
    }

    /// In order.
    pub fn steps(&self) -> &[TraceStep] {
        &self.steps
    }

    /// The number of the state that it ends in.
    pub fn end(&self) -> usize {
        self.path[self.path.len() - 1].0 as usize
    }

    /// If the run goes on for ever, the number of steps before those that repeat. With all of them, it stays in its last state.
    pub fn stem(&self) -> Option<usize> {
        self.stem
    }

    /// The state that it ends in. A loop is an edge with one node, and so is an attribute.
    pub fn graph(&self) -> &HostGraph {
        &self.graph
    }
}

impl TraceStep {
    /// The name of the rule.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// The names of the nodes that the rule is applied at, and the values of its parameters. A
    /// trace that would take long to replay has none.
    pub fn arguments(&self) -> &[String] {
        &self.arguments
    }

    /// The number of the state that it leads to.
    pub fn target(&self) -> usize {
        self.target
    }
}

impl fmt::Display for TraceStep {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&call(&self.rule, &self.arguments))
    }
}

pub(super) fn call(rule: &str, arguments: &[String]) -> String {
    if arguments.is_empty() { rule.to_owned() } else { format!("{rule}({})", arguments.join(", ")) }
}

/// The names of a state's nodes.
#[derive(Clone, Debug)]
pub(crate) struct Names {
    pub own: Vec<String>,
    /// The number in the next new name.
    next: usize,
}

impl Names {
    pub(super) fn new(own: Vec<String>) -> Self {
        Self { own, next: 0 }
    }

    pub fn arguments(&self, detail: &Detail) -> Vec<String> {
        let nodes = detail.anchor.iter().map(|&node| self.own[node as usize].clone());
        nodes.chain(detail.arguments.iter().cloned()).collect()
    }

    /// Those of the `target` of a transition that has one. No name of the start graph is new.
    pub(super) fn follow(
        &mut self,
        detail: &Detail,
        taken: &HashSet<&String>,
        target: impl FnOnce() -> Shown,
    ) {
        let name = |&origin: &u32| match origin {
            NONE => String::new(),
            origin => std::mem::take(&mut self.own[origin as usize]),
        };
        self.own = detail.origins.iter().map(name).collect();
        let mut new = detail.origins.iter().positions(|&origin| origin == NONE).collect_vec();
        if new.len() > 1 {
            self.order(&mut new, &target());
        }
        let fresh = (self.next..).map(|number| (number, format!("n{number}")));
        for (node, (number, name)) in
            new.into_iter().zip(fresh.filter(|own| !taken.contains(&own.1)))
        {
            (self.own[node], self.next) = (name, number + 1);
        }
    }

    /// Sorts `new` nodes by their types and edges. Their numbers would not do: those can change with
    /// any edit of the file, and the steps of a run would then be about other nodes.
    fn order(&mut self, new: &mut [usize], shown: &Shown) {
        let mut edges = HashMap::<_, Vec<_>>::from_iter(new.iter().map(|&node| (node, Vec::new())));
        for (label, nodes) in &shown.edges {
            for (position, &node) in nodes.iter().enumerate() {
                edges.entry(node as usize).and_modify(|own| own.push((label, position, nodes)));
            }
        }
        for _ in 0..NAMING_ROUNDS.min(new.len()) {
            let surroundings = |node: usize| {
                let edges = edges[&node].iter().map(|&(label, position, nodes)| {
                    (edge_text(label, nodes, &self.own), position)
                });
                (self.own[node].clone(), &shown.types[node], edges.sorted().collect_vec())
            };
            let ranked = new.iter().map(|&node| (surroundings(node), node)).sorted().collect_vec();
            for (rank, alike) in ranked.chunk_by(|a, b| a.0 == b.0).enumerate() {
                alike.iter().for_each(|own| self.own[own.1] = format!(" {rank:010}"));
            }
        }
        new.sort_by_key(|&node| &self.own[node]);
    }
}

impl StateSpace {
    /// Shows `visit` each step of `path`, with the names in its source. Returns those at its end.
    pub(crate) fn replay(
        &self,
        path: &[(u32, u32)],
        visit: impl FnMut(&Names, &Detail),
    ) -> Result<Names, Spent> {
        self.replay_until(path, &Budget::with_timeout(None), visit)
    }

    pub(super) fn replay_until(
        &self,
        path: &[(u32, u32)],
        deadline: &Budget,
        mut visit: impl FnMut(&Names, &Detail),
    ) -> Result<Names, Spent> {
        let (start, mut walker) =
            (&self.roots[path[0].0 as usize].names, self.model.space().walker());
        let taken: HashSet<&String> = start.iter().collect();
        let mut names = Names::new(start.clone());
        let budget = &mut deadline.with_steps(REPLAY_STEPS);
        let mut moves = Moves::with_room(REPLAY_ROOM);
        (moves.first_only, moves.details) = (self.is_linear, Some(Vec::new()));
        for pair in path.windows(2) {
            moves.clear();
            walker.expand(self.graph.code(pair[0].0), &mut moves, budget)?;
            budget.charge(moves.len() * (200 + names.own.len()))?;
            let ((target, rule), stays) = (pair[1], pair[0].0 == pair[1].0);
            let leads_there = |(own, code): (u32, &[u64])| {
                own == rule && (code == self.graph.code(target) || stays && code.is_empty())
            };
            let index = (0..moves.len()).find(|&index| leads_there(moves.get(index)));
            let detail = index.zip(moves.details.as_ref()).map(|(index, details)| &details[index]);
            let detail = detail.expect("a state is expanded alike each time");
            visit(&names, detail);
            if !stays || !detail.origins.is_empty() {
                names.follow(detail, &taken, || self.model.space().show(self.graph.code(target)));
            }
        }
        Ok(names)
    }

    /// For the states of `trace` that are `wanted`, by their position: the names of the nodes, and the
    /// match of the next step. A trace that would take long to replay has none.
    pub(crate) fn stations(
        &self,
        trace: &Trace,
        wanted: impl Fn(usize, &Names) -> bool,
    ) -> HashMap<usize, (Names, Option<Detail>)> {
        let (mut stations, mut at) = (HashMap::new(), 0);
        let end = self.replay(&trace.path, |names, detail| {
            stations.extend(wanted(at, names).then(|| (at, (names.clone(), Some(detail.clone())))));
            at += 1;
        });
        end.map_or(HashMap::new(), |names| {
            stations.into_iter().chain([(at, (names, None))]).collect()
        })
    }

    /// Why a state is in error, as a clause, if it is.
    pub(crate) fn violation(&self, state: u32) -> Option<String> {
        self.graph.standings[state as usize].filter(|standing| standing.is_error())?;
        let budget = &mut Budget::with_timeout(None).with_steps(REPLAY_STEPS);
        let found =
            self.model.groove()?.violations(self.graph.code(state), REPLAY_ROOM / 8, budget);
        found.ok().filter(|all| !all.is_empty()).map(|all| all.join(", and "))
    }

    /// A state in words, and the names of its nodes.
    pub(crate) fn show(&self, state: u32, names: Option<Names>) -> (Shown, Names) {
        let shown = self.model.space().show(self.graph.code(state));
        let numbered =
            || Names::new((0..shown.types.len()).map(|node| format!("n{node}")).collect());
        let names = names.unwrap_or_else(numbered);
        (shown, names)
    }

    /// The way by which `state` was first reached, if there is such a state. After a breadth-first
    /// search, none is shorter.
    pub fn trace(&self, state: usize) -> Option<Trace> {
        self.graph.origins.get(state)?;
        Some(self.trace_along(&self.way_to(state as u32), None))
    }

    /// The states by which a state was first reached, each with the rule that led there.
    pub(crate) fn way_to(&self, state: u32) -> Vec<(u32, u32)> {
        self.graph
            .path(state)
            .into_iter()
            .map(|own| (own, self.graph.origins[own as usize].rule))
            .collect()
    }

    pub(super) fn trace_along(&self, path: &[(u32, u32)], stem: Option<usize>) -> Trace {
        let rules = self.model.space().rules();
        let mut arguments = Vec::new();
        let names = self.replay(path, |names, detail| arguments.push(names.arguments(detail))).ok();
        let mut arguments = arguments.into_iter().filter(|_| names.is_some());
        let step = |&(target, rule): &(u32, u32)| TraceStep {
            rule: rules[rule as usize].0.to_owned(),
            arguments: arguments.next().unwrap_or_default(),
            target: target as usize,
        };
        let steps = path[1..].iter().map(step).collect();
        let (shown, names) = self.show(path[path.len() - 1].0, names);
        let start = self.model.starts[self.roots[path[0].0 as usize].number].clone();
        Trace { start, steps, graph: host_graph(&shown, &names.own), stem, path: path.to_vec() }
    }
}

/// The nodes of a state and then its edges, each as a text that does not depend on their numbers.
pub(crate) fn facts(shown: &Shown, names: &[String]) -> Vec<String> {
    let node = |(name, kind): (&String, &String)| match kind.is_empty() {
        true => name.clone(),
        false => format!("{name}:{kind}"),
    };
    let edges = shown.edges.iter().map(|(label, nodes)| edge_text(label, nodes, names));
    names.iter().zip(&shown.types).map(node).chain(edges).collect()
}

pub(super) fn edge_text(label: &str, nodes: &[u32], names: &[String]) -> String {
    match nodes {
        [node] => format!("{label} at {}", names[*node as usize]),
        _ => format!("{label}({})", nodes.iter().map(|&node| &names[node as usize]).format(",")),
    }
}

pub(crate) fn host_graph(shown: &Shown, names: &[String]) -> HostGraph {
    let node = |(id, (name, kind)): (u32, (&String, &String))| {
        let label = if kind.is_empty() { "Node" } else { kind }.into();
        ShownNode { id, name: name.into(), label, ..ShownNode::default() }
    };
    let edge = |(id, (label, nodes)): (u32, &(String, Vec<u32>))| ShownEdge {
        id,
        label: label.into(),
        nodes: nodes.iter().map(|&node| node as usize).collect(),
    };
    HostGraph {
        notation: Notation::Gts,
        nodes: (0..).zip(names.iter().zip(&shown.types)).map(node).collect(),
        edges: (0..).zip(&shown.edges).map(edge).collect(),
        attributes: shown.attributes,
    }
}

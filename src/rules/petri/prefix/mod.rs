//! The finite complete prefix of a finite-state system's unfolding.

mod build;
mod extend;

use std::time::Duration;

use hashbrown::HashSet;
use itertools::Itertools;

use self::build::{Builder, Event};
use self::extend::Presence;
use super::approximation::bare_nodes;
use super::{Marking, Net, PetriGraph, Transition};
use crate::base::{Budget, Name};
use crate::kernel::graph::{Bounds, EdgeId, Graph, GraphSet, Host, Item, Label};
use crate::rules::plain::Alphabet;
use crate::{Error, HostGraph, System};

/// What one prefix may take, which bounds its memory.
const STEPS: u64 = 4_000_000_000;

/// When [`Model::prefix`](crate::Model::prefix) gives up.
#[derive(Clone, Debug)]
#[must_use]
pub struct PrefixOptions {
    max_events: usize,
    timeout: Option<Duration>,
}

impl Default for PrefixOptions {
    fn default() -> Self {
        Self { max_events: 5_000, timeout: None }
    }
}

impl PrefixOptions {
    /// At most 5,000 events, and no timeout.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops after so many events.
    pub fn max_events(self, max_events: usize) -> Self {
        Self { max_events, ..self }
    }

    /// When to stop with the events so far.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }
}

/// The start of an unfolding. Its transitions are *events*, each of which can occur only once.
#[derive(Clone, Debug)]
pub struct Prefix {
    petri_graph: PetriGraph,
    graph: Graph,
    initial: Bounds,
    events: Vec<Event>,
    alphabet: Alphabet,
    presence: Label,
    stopped: Option<&'static str>,
}

impl System {
    pub(crate) fn prefix(&self, options: &PrefixOptions) -> Result<Prefix, Error> {
        let [start] = &self.starts[..] else {
            return Err(Error::invalid(format!(
                "{} has several start graphs; name one with --start",
                self.name
            )));
        };
        for rule in &self.rules {
            let flaw = match () {
                () if !rule.forbidden.is_empty() => "has a negative condition",
                () if rule.deleted.iter().any(|item| matches!(item, Item::Node(_))) => {
                    "deletes a node"
                }
                () if !rule.merges.is_empty() => "merges nodes",
                () if rule.left.weight() == 0 => "has an empty left side",
                () => continue,
            };
            let message = format!("a prefix cannot be exact for `{}`, which {flaw}", rule.name);
            return Err(Error::unsupported(message).at(rule.place.clone()));
        }
        let mut alphabet = self.alphabet.clone();
        let mut names = (1..).map(|primes| Name::from(format!("node{}", "'".repeat(primes - 1))));
        let name = names.find(|name| !alphabet.labels.contains(&(name.clone(), 1)));
        let bare = self
            .rules
            .iter()
            .flat_map(|rule| bare_nodes(&rule.left).map(|node| rule.left.colors()[node as usize]));
        let label = alphabet.label(name.expect("there is no end of names"), 1)?;
        let presence = Presence { label, colors: bare.unique().collect() };
        let mut builder = Builder::new(self, &presence, &start.graph.graph);
        let budget = &mut Budget::with_timeout(options.timeout).with_steps(STEPS);
        let stopped = match builder.run(options.max_events, budget) {
            Ok(true) => None,
            Ok(false) => Some("it has reached the limit on events; the system may be infinite"),
            Err(spent) => Some(spent.reason("it has grown too large; the system may be infinite")),
        };
        let (graph, events, initial) = (builder.conditions.graph, builder.events, builder.initial);
        let transition = |event: &Event| Transition {
            takes: tokens(event.takes.iter().copied()),
            gives: tokens(event.gives.clone()),
        };
        let net = Net {
            places: graph.edge_count(),
            initial: tokens(0..initial.edges),
            transitions: events.iter().map(transition).collect(),
        };
        let rules = events.iter().map(|event| self.rules[event.rule].name.clone()).collect();
        let images = Vec::from_iter(0..initial.nodes);
        let petri_graph = PetriGraph::new(&alphabet, start, (&graph, &images), net, rules);
        Ok(Prefix { petri_graph, graph, initial, events, alphabet, presence: label, stopped })
    }
}

fn tokens(conditions: impl Iterator<Item = EdgeId>) -> Marking {
    conditions.map(|condition| (condition as usize, 1)).collect()
}

impl Prefix {
    /// The occurrence graph and its net, which has no cycle.
    pub fn petri_graph(&self) -> &PetriGraph {
        &self.petri_graph
    }

    /// For each event, whether nothing follows it because a smaller history leads to its graph.
    pub fn cutoffs(&self) -> impl ExactSizeIterator<Item = bool> {
        self.events.iter().map(|event| event.is_cutoff)
    }

    /// Why some reachable graphs may be missing, if they may.
    pub fn incomplete(&self) -> Option<&str> {
        self.stopped
    }

    /// The graphs that it represents, each once up to isomorphism. `None` if that takes more than
    /// `most` markings, or more than the `timeout`.
    pub fn graphs(&self, most: usize, timeout: Option<Duration>) -> Option<Vec<HostGraph>> {
        let (net, whole) = (&self.petri_graph.net, &self.graph);
        let mut budget = Budget::with_timeout(timeout);
        let (mut seen, mut graphs, mut set) = (HashSet::new(), Vec::new(), GraphSet::default());
        let first = Vec::from_iter(0..self.initial.nodes);
        let mut waiting = vec![(net.initial.clone(), first)];
        while let Some((marking, nodes)) = waiting.pop() {
            let mut host = Host::default();
            nodes.iter().for_each(|&node| _ = host.add_node(whole.colors()[node as usize], false));
            let edges = marking.iter().map(|(place, _)| place as u32);
            for edge in edges.filter(|&edge| whole.label(edge) != self.presence) {
                let ends = whole.nodes_of(edge).iter();
                let position = |end| nodes.binary_search(end).expect("it was made earlier") as u32;
                host.add_edge(whole.label(edge), ends.map(position));
            }
            budget.charge(40 * host.weight() + 4 * net.transitions.len()).ok()?;
            if set.insert_host(&mut host, &mut budget).ok()?.1 {
                let name = |&node: &u32| self.petri_graph.graph.nodes[node as usize].name.clone();
                graphs.push(
                    self.alphabet.show(&host, &Vec::<Name>::from_iter(nodes.iter().map(name))),
                );
            }
            for (event, transition) in self.events.iter().zip(&net.transitions) {
                if !event.is_cutoff && marking.covers(&transition.takes) {
                    let rest = marking.iter().filter(|&(at, _)| transition.takes.tokens(at) == 0);
                    let next: Marking = rest.chain(transition.gives.iter()).collect();
                    let nodes = nodes.iter().copied().merge(event.creates.clone()).collect_vec();
                    if seen.insert((next.clone(), nodes.clone())) {
                        waiting.push((next, nodes));
                    }
                }
            }
            if seen.len() >= most {
                return None;
            }
        }
        Some(graphs)
    }
}

//! What must never occur in a graph.

use hashbrown::HashSet;
use itertools::Itertools;

use super::path::Automaton;
use super::plain::bare_nodes;
use crate::budget::{Budget, Spent};
use crate::graph::{Bounds, Color, Graph, Host, Item, Label, Morphism, Route, Search, Stop};
use crate::heap::{DEFAULT_TYPE, Name};
use crate::system::Start;
use crate::{Error, System, limits};

/// Labels, subgraphs and paths, any of which makes a graph bad.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Never {
    pub(crate) labels: Vec<Name>,
    /// Files, of which only the start graphs count.
    pub(crate) files: Vec<System>,
    pub(crate) paths: Vec<Expression>,
}

/// A path expression whose labels are still names: one for each state.
#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub text: String,
    pub names: Vec<Name>,
    pub automaton: Automaton,
    pub accepts_empty: bool,
}

/// The same over the labels and the types of one system. Each part is named in words.
#[derive(Clone, Debug, Default)]
pub(crate) struct Property {
    pub labels: Vec<(String, Label)>,
    pub graphs: Vec<(String, Graph, Route)>,
    pub paths: Vec<(String, Automaton)>,
    pub notes: Vec<String>,
}

/// The part of a property that a graph breaks, and the items by which it does.
pub(super) type Violation<'a> = (&'a str, Vec<Item>);

impl Never {
    /// Nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Each part in words.
    pub(crate) fn parts(&self) -> Vec<String> {
        let graphs = self.files.iter().flat_map(|f| f.starts.iter().map(|g| graph_name(f, g)));
        let paths = self.paths.iter().map(|path| path_name(&path.text));
        self.labels.iter().map(label_name).chain(graphs).chain(paths).collect()
    }

    pub(super) fn resolve(&self, system: &System) -> Result<Property, Error> {
        let mut resolver = Resolver::new(system);
        for name in &self.labels {
            resolver.label(name)?;
        }
        for file in &self.files {
            for start in &file.starts {
                resolver.graph(file, start).map_err(|error| error.at(start.place.clone()))?;
            }
        }
        self.paths.iter().try_for_each(|path| resolver.path(path))?;
        match self.parts().is_empty() {
            true => Err(Error::invalid("there is no property to verify")),
            false => Ok(resolver.property),
        }
    }
}

fn label_name(name: &Name) -> String {
    format!("the label `{name}`")
}

fn graph_name(file: &System, start: &Start) -> String {
    format!("the subgraph `{}`", file.alphabet.show(&start.graph.host(), &start.graph.names))
}

fn path_name(text: &str) -> String {
    format!("a path `{text}`")
}

struct Resolver<'a> {
    system: &'a System,
    /// The types that each tentacle is on, anywhere in the system.
    ends: HashSet<(Label, usize, Color)>,
    property: Property,
}

impl<'a> Resolver<'a> {
    fn new(system: &'a System) -> Self {
        let rules = system.rules.iter().map(|rule| &rule.whole.graph);
        let mut ends = HashSet::new();
        for graph in rules.chain(system.starts.iter().map(|start| &start.graph.graph)) {
            for (label, nodes) in graph.edges() {
                let colors = nodes.iter().map(|&node| graph.colors()[node as usize]);
                ends.extend(colors.enumerate().map(|(position, color)| (label, position, color)));
            }
        }
        Self { system, ends, property: Property::default() }
    }

    fn absent(&self, what: &str) -> Error {
        Error::invalid(format!("{what} occurs nowhere in {}", self.system.name))
    }

    /// The labels of this name, each with its rank.
    fn labels(&self, name: &str) -> Vec<(Label, usize)> {
        let all = (0..).zip(&self.system.alphabet.labels);
        all.filter(|(_, (other, _))| other == name)
            .map(|(label, (_, rank))| (label, *rank))
            .collect()
    }

    fn add(&mut self, name: &str, graph: Graph) -> Result<(), Error> {
        let route = Route::new(&graph, []);
        self.property.graphs.push((name.to_owned(), graph, route));
        limits::FORBIDDEN.check(self.property.graphs.len())
    }

    fn add_node(&mut self, name: &str, color: Color) -> Result<(), Error> {
        let mut graph = Graph::default();
        graph.add_node(color);
        self.add(name, graph)
    }

    /// An edge with this label, however it is attached, or a node of this type.
    fn label(&mut self, name: &Name) -> Result<(), Error> {
        let (labels, color) = (self.labels(name), self.system.alphabet.types.get_index_of(name));
        if labels.is_empty() && color.is_none() {
            return Err(self.absent(&label_name(name)));
        }
        if let Some(color) = color {
            self.add_node(&label_name(name), color as Color)?;
        }
        self.property.labels.extend(labels.iter().map(|&(label, _)| (label_name(name), label)));
        Ok(())
    }

    fn graph(&mut self, file: &System, start: &Start) -> Result<(), Error> {
        let (graph, alphabet) = (&start.graph.graph, &self.system.alphabet);
        limits::SYSTEM_RULE_SIZE.check(graph.node_count() + graph.edge_count())?;
        let mut edges = Vec::new();
        for (label, ends) in graph.edges() {
            let key @ (name, rank) = &file.alphabet.labels[label as usize];
            let absent = || self.absent(&format!("{} with rank {rank}", label_name(name)));
            edges.push((alphabet.labels.get_index_of(key).ok_or_else(absent)? as Label, ends));
        }
        let mut choices = Vec::new();
        for (node, &color) in (0..).zip(graph.colors()) {
            let fits = |&color: &Color| {
                edges.iter().all(|(label, ends)| {
                    let mut positions = ends.iter().positions(|&end| end == node);
                    positions.all(|position| self.ends.contains(&(*label, position, color)))
                })
            };
            let fitting = Vec::from_iter((0..alphabet.types.len() as Color).filter(fits));
            let name = &file.alphabet.types[color as usize];
            choices.push(match alphabet.types.get_index_of(name).map(|color| color as Color) {
                Some(color) if name == DEFAULT_TYPE && fitting.iter().any(|&c| c != color) => {
                    self.property.notes.push(format!(
                        "{}: `{}` has no type, and so matches only nodes that have none",
                        start.place, start.graph.names[node as usize]
                    ));
                    vec![color]
                }
                Some(color) => vec![color],
                None if name == DEFAULT_TYPE => fitting,
                None => return Err(self.absent(&format!("the type `{name}`"))),
            });
        }
        let name = graph_name(file, start);
        for colors in choices.into_iter().multi_cartesian_product() {
            let mut typed = Graph::default();
            colors.into_iter().for_each(|color| _ = typed.add_node(color));
            edges.iter().for_each(|(label, ends)| typed.add_edge(*label, ends.iter().copied()));
            self.add(&name, typed)?;
        }
        Ok(())
    }

    fn path(&mut self, path: &Expression) -> Result<(), Error> {
        let (mut automaton, name) = (path.automaton.clone(), path_name(&path.text));
        for (state, label) in automaton.states.iter_mut().zip(&path.names) {
            let all = self.labels(label);
            state.labels = all.iter().filter(|(_, rank)| *rank > 0).map(|(l, _)| *l).collect();
            if all.is_empty() {
                return Err(self.absent(&label_name(label)));
            } else if state.labels.is_empty() {
                return Err(Error::invalid(format!(
                    "`{label}` has no nodes, so no path crosses it"
                )));
            }
        }
        if path.accepts_empty {
            self.property.notes.push(format!("{name} may be empty, so each node is one"));
            for color in 0..self.system.alphabet.types.len() {
                self.add_node(&name, color as Color)?;
            }
        }
        self.property.paths.push((name, automaton));
        Ok(())
    }
}

impl Property {
    /// What is bad in a real graph.
    pub(super) fn violation(
        &self,
        host: &mut Host,
        budget: &mut Budget,
    ) -> Result<Option<Violation<'_>>, Spent> {
        for (name, bad) in &self.labels {
            budget.charge(host.weight())?;
            if let Some((edge, _)) = host.edges().find(|(_, label)| label == bad) {
                return Ok(Some((name, vec![Item::Edge(edge)])));
            }
        }
        for (name, graph, route) in &self.graphs {
            let mut items = Vec::new();
            let is_free = |_: &Host, map: &Morphism, _, image| !map.covers(image);
            let keep = |_: &mut Host, at: &Morphism, _: &mut Budget| {
                let edges = Bounds { nodes: 0, ..Bounds::of(graph) }.items();
                items.extend(
                    edges.chain(bare_nodes(graph).map(Item::Node)).map(|item| at.image(item)),
                );
                Err(Stop::Found)
            };
            if Search::new(graph, route).run(host, Morphism::default(), budget, is_free, keep)? {
                return Ok(Some((name, items)));
            }
        }
        for (name, automaton) in &self.paths {
            budget.charge(4 * host.weight() * automaton.states.len())?;
            if let Some(path) = automaton.find(host) {
                return Ok(Some((name, path.into_iter().map(Item::Edge).collect())));
            }
        }
        Ok(None)
    }
}

//! Finds the labels and the types of a system that the names in a property stand for.

use std::collections::BTreeSet;

use hashbrown::HashSet;
use itertools::Itertools;

use super::approximation::bare_nodes;
use super::never::{Expression, Never, Property, graph_name, label_name, path_name};
use crate::base::{DEFAULT_TYPE, Name, limits, same_but_for_case};
use crate::kernel::graph::{Color, Graph, Label, Node, Route, Symmetry};
use crate::rules::plain::{Fact, Start, Supply};
use crate::{Error, System};

/// An error about a label that there is not lists so many that there are.
const LISTED: usize = 20;

impl Never {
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

struct Resolver<'a> {
    system: &'a System,
    /// Those that a rule or a start graph has. An alphabet may have more.
    labels: BTreeSet<Label>,
    colors: BTreeSet<Color>,
    /// The types that each tentacle is on, anywhere in the system.
    ends: HashSet<(Label, usize, Color)>,
    supply: Supply<'a>,
    property: Property,
}

impl<'a> Resolver<'a> {
    fn new(system: &'a System) -> Self {
        let System { rules, starts, .. } = system;
        let conditions = rules.iter().flat_map(|rule| &rule.forbidden).map(|not| &not.whole);
        let all = rules.iter().map(|rule| &rule.whole).chain(conditions);
        let (labels, colors, ends, property) = Default::default();
        let mut this = Self { system, labels, colors, ends, supply: Supply::new(system), property };
        for graph in all.chain(starts.iter().map(|start| &start.graph)).map(|named| &named.graph) {
            this.colors.extend(graph.colors());
            for (label, nodes) in graph.edges() {
                let colors = nodes.iter().map(|&node| graph.colors()[node as usize]);
                this.ends.extend(colors.enumerate().map(|(at, color)| (label, at, color)));
                this.labels.insert(label);
            }
        }
        this
    }

    fn absent(&self, what: &str) -> Error {
        let System { name: file, alphabet, .. } = self.system;
        let all = self.labels.iter().map(|&label| &alphabet.labels[label as usize]);
        let shown = all.take(LISTED).map(|(name, rank)| format!("`{name}` ({rank})")).join(", ");
        let known = match self.labels.len() {
            0 => String::new(),
            1..=LISTED => format!("; the labels there, with their ranks, are {shown}"),
            _ => format!("; the labels there, with their ranks, begin with {shown}"),
        };
        Error::invalid(format!(
            "{what} occurs nowhere in the rules and start graphs of {file}{known}"
        ))
    }

    /// AGG's types of one name are numbered after a `#`, and GROOVE's kinds of labels have prefixes.
    fn is_called(&self, own: &str, name: &str) -> bool {
        let number = own.strip_prefix(name).and_then(|rest| rest.strip_prefix('#'));
        own == name
            || self.system.is_from_agg && number.is_some_and(|n| n.parse::<u32>().is_ok())
            || self.system.semantics.is_simple
                && matches!(own.strip_suffix(name), Some("type:" | "flag:"))
    }

    /// The labels of this name, each with its rank.
    fn labels(&self, name: &str) -> Vec<(Label, usize)> {
        let named = |&label: &Label| {
            let (own, rank) = &self.system.alphabet.labels[label as usize];
            self.is_called(own, name).then_some((label, *rank))
        };
        self.labels.iter().filter_map(named).collect()
    }

    /// The types of this name. That of the nodes with no type has no name.
    fn colors(&self, name: &str) -> Vec<Color> {
        let System { alphabet, is_from_agg, .. } = self.system;
        let is_named = |&color: &Color| {
            let own = &alphabet.types[color as usize];
            (*is_from_agg || own != DEFAULT_TYPE) && self.is_called(own, name)
        };
        self.colors.iter().copied().filter(is_named).collect()
    }

    /// Notes it if each of the ways to have `what` needs a fact that no run has.
    fn require_one<I: IntoIterator<Item = Fact>>(
        &mut self,
        what: &str,
        ways: impl IntoIterator<Item = I>,
    ) {
        let lack = |way: I| way.into_iter().find_map(|fact| self.supply.lack(fact, what));
        let lacks: Option<Vec<_>> = ways.into_iter().map(lack).collect();
        self.property.slips.extend(lacks.into_iter().flatten().next());
    }

    fn add(&mut self, name: &str, graph: Graph) -> Result<(), Error> {
        let route = Route::new(&graph, []);
        let symmetry = Symmetry::new(&graph, &route);
        self.property.graphs.push((name.to_owned(), graph, (route, symmetry)));
        limits::FORBIDDEN.check(self.property.graphs.len())
    }

    fn add_node(&mut self, name: &str, color: Color) -> Result<(), Error> {
        let mut graph = Graph::default();
        graph.add_node(color);
        self.add(name, graph)
    }

    /// An edge with this label, however it is attached, or a node of this type.
    fn label(&mut self, name: &Name) -> Result<(), Error> {
        let (labels, colors) = (self.labels(name), self.colors(name));
        if labels.is_empty() && colors.is_empty() {
            return Err(self.absent(&label_name(name)));
        }
        let edges = labels.iter().map(|&(label, _)| [Fact::Edge(label)]);
        self.require_one(&label_name(name), edges.chain(colors.iter().map(|&c| [Fact::Node(c)])));
        colors.into_iter().try_for_each(|color| self.add_node(&label_name(name), color))?;
        self.property.labels.extend(labels.iter().map(|&(label, _)| (label_name(name), label)));
        Ok(())
    }

    /// One graph for each choice of labels and types that fit each other.
    fn graph(&mut self, file: &System, start: &Start) -> Result<(), Error> {
        let graph = &start.graph.graph;
        limits::SYSTEM_RULE_SIZE.check(graph.node_count() + graph.edge_count())?;
        if graph.weight() == 0 {
            return Err(Error::invalid("this forbidden graph is empty, so every graph has it"));
        }
        let (mut labels, mut colors) = (Vec::new(), Vec::new());
        for (label, _) in graph.edges() {
            let (name, rank) = &file.alphabet.labels[label as usize];
            let own = self.labels(name).into_iter().filter(|(_, own)| own == rank).collect_vec();
            if own.is_empty() {
                return Err(self.absent(&format!("{} with rank {rank}", label_name(name))));
            }
            labels.push(own.into_iter().map(|(label, _)| label));
        }
        for (node, &color) in graph.colors().iter().enumerate() {
            let (name, types) = (&file.alphabet.types[color as usize], &self.system.alphabet.types);
            let fits = |&own: &Color| {
                start.says_default.get(node) != Some(&true) || types[own as usize] == DEFAULT_TYPE
            };
            colors.push(match self.colors(name) {
                _ if name == DEFAULT_TYPE => self.colors.iter().copied().filter(fits).collect(),
                own if own.is_empty() => return Err(self.absent(&format!("the type `{name}`"))),
                own => own,
            });
        }
        limits::FORBIDDEN
            .check(labels.iter().map(|own| own.len()).fold(1, usize::saturating_mul))?;
        let (name, before) = (graph_name(file, start), self.property.graphs.len());
        if let Some(node) = bare_nodes(graph).next().filter(|_| graph.edge_count() > 0) {
            self.property.notes.push(format!(
                "{}: `{}` has no edges, so a bad graph needs a further node for it",
                start.place, start.graph.names[node as usize]
            ));
        }
        let twins = same_but_for_case(&start.graph.names);
        self.property.slips.extend(twins.map(|slip| slip.at(start.place.clone())));
        // A word that is meant as a label or as "and" would ask for one more node.
        let is_word = |&node: &Node| {
            let (name, color) = (&start.graph.names[node as usize], graph.colors()[node as usize]);
            name.len() > 1
                && !name.ends_with(char::is_numeric)
                && file.alphabet.types[color as usize] == DEFAULT_TYPE
        };
        if let Some(word) =
            bare_nodes(graph).find(is_word).map(|node| &start.graph.names[node as usize])
        {
            let message = format!(
                "`{word}` is a node with no edges; an edge is written `{word}(…)`, and for such a node, use one letter"
            );
            self.property.slips.push(Error::invalid(message).at(start.place.clone()));
        }
        for labels in labels.into_iter().multi_cartesian_product() {
            let edges = labels.into_iter().zip(graph.edges().map(|(_, ends)| ends)).collect_vec();
            let fitting = |(node, colors): (_, &Vec<Color>)| {
                let fits = |&color: &Color| {
                    edges.iter().all(|(label, ends)| {
                        let mut positions = ends.iter().positions(|&end| end == node);
                        positions.all(|position| self.ends.contains(&(*label, position, color)))
                    })
                };
                colors.iter().copied().filter(fits).collect_vec()
            };
            let choices = (0..).zip(&colors).map(fitting).collect_vec();
            for colors in choices.into_iter().multi_cartesian_product() {
                let mut typed = Graph::default();
                colors.into_iter().for_each(|color| _ = typed.add_node(color));
                edges.iter().for_each(|(label, ends)| typed.add_edge(*label, ends.iter().copied()));
                self.add(&name, typed)?;
            }
        }
        let typed = self.property.graphs[before..].iter().map(|own| Fact::of(&own.1).collect_vec());
        self.require_one(&name, typed.collect_vec());
        if self.property.graphs.len() == before {
            let why = "the system has these edges only on nodes of other types";
            let slip = Error::invalid(format!("{name} cannot occur at all, as {why}"));
            self.property.slips.push(slip.at(start.place.clone()));
        }
        Ok(())
    }

    fn path(&mut self, path: &Expression) -> Result<(), Error> {
        let (mut automaton, name) = (path.automaton.clone(), path_name(&path.text));
        for (state, label) in automaton.states.iter_mut().zip(&path.names) {
            let all = self.labels(label);
            state.labels = all.iter().filter(|(_, rank)| *rank > 0).map(|(l, _)| *l).collect();
            self.require_one(&name, state.labels.iter().map(|&label| [Fact::Edge(label)]));
            let flaw = match () {
                () if !state.labels.is_empty() => continue,
                () if !all.is_empty() => "has no nodes, so no path crosses it",
                () if self.colors(label).is_empty() => return Err(self.absent(&label_name(label))),
                () => "is a type of nodes, and a path cannot test types",
            };
            return Err(Error::invalid(format!("`{label}` {flaw}")));
        }
        if path.accepts_empty {
            self.property.notes.push(format!("{name} may be empty, so each node is one"));
            self.colors.clone().into_iter().try_for_each(|color| self.add_node(&name, color))?;
        }
        self.property.paths.push((name, automaton));
        Ok(())
    }
}

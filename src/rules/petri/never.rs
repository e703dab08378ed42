//! What must never occur in a graph.

use super::approximation::bare_nodes;
use super::path::Automaton;
use crate::base::{Budget, Name, Spent};
use crate::kernel::graph::{
    Bounds, Graph, Host, Item, Label, Morphism, Route, Search, Stop, Symmetry,
};
use crate::rules::plain::Start;
use crate::{Error, System};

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
    pub graphs: Vec<(String, Graph, (Route, Symmetry))>,
    pub paths: Vec<(String, Automaton)>,
    pub notes: Vec<String>,
    /// Why some part cannot occur for a reason that is most likely a mistake.
    pub slips: Vec<Error>,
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
}

pub(super) fn label_name(name: &Name) -> String {
    format!("the label `{name}`")
}

pub(super) fn graph_name(file: &System, start: &Start) -> String {
    format!("the subgraph `{}`", file.alphabet.show(&start.graph.host(), &start.graph.names))
}

pub(super) fn path_name(text: &str) -> String {
    format!("a path `{text}`")
}

impl Property {
    /// A property for each label, graph and path, if there are several.
    pub(super) fn singles(&self) -> Vec<Self> {
        let labels =
            self.labels.iter().map(|l| Self { labels: vec![l.clone()], ..Self::default() });
        let graphs =
            self.graphs.iter().map(|g| Self { graphs: vec![g.clone()], ..Self::default() });
        let paths = self.paths.iter().map(|p| Self { paths: vec![p.clone()], ..Self::default() });
        let singles = Vec::from_iter(labels.chain(graphs).chain(paths));
        if singles.len() > 1 { singles } else { Vec::new() }
    }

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
        for (name, graph, (route, symmetry)) in &self.graphs {
            let mut items = Vec::new();
            let is_free = |_: &Host, map: &Morphism, item, image| {
                symmetry.admits(map, item, image) && !map.covers(image)
            };
            let keep = |_: &mut Host, at: &Morphism, _: &mut Budget| {
                let edges = Bounds { nodes: 0, ..Bounds::of(graph) }.items();
                items.extend(
                    edges.chain(bare_nodes(graph).map(Item::Node)).map(|item| at.image(item)),
                );
                Err(Stop::Found)
            };
            if Search::new(graph, route).up_to_twins().run(
                host,
                Morphism::default(),
                budget,
                is_free,
                keep,
            )? {
                return Ok(Some((name, items)));
            }
        }
        for (name, automaton) in &self.paths {
            if let Some(path) = automaton.find(host, budget)? {
                return Ok(Some((name, path.into_iter().map(Item::Edge).collect())));
            }
        }
        Ok(None)
    }
}

//! Rules and derivations, as they are shown to people.

use crate::base::Name;
use crate::kernel::graph::{Item, Morphism};
use crate::kernel::rewrite::Path;
use crate::{HostGraph, Place};

/// One application of a rule of a [`System`](crate::System) or a [`Program`](crate::Program).
#[derive(Clone, Debug)]
pub struct Application {
    pub(crate) rule: Name,
    pub(crate) place: Place,
    /// The items of the graph before it that the rule matches, by their `id`.
    pub(crate) matched: Vec<Item>,
    pub(crate) result: HostGraph,
}

impl Application {
    /// The name of the rule.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// The graph after it.
    pub fn result(&self) -> &HostGraph {
        &self.result
    }
}

/// Two derivations from one graph. Only in a run of a whole program can one be empty.
#[derive(Clone, Debug)]
pub struct Fork {
    pub(crate) graph: HostGraph,
    pub(crate) paths: [Vec<Application>; 2],
}

impl Fork {
    /// Where both start.
    pub fn graph(&self) -> &HostGraph {
        &self.graph
    }

    /// The steps of each.
    pub fn paths(&self) -> [&[Application]; 2] {
        self.paths.each_ref().map(Vec::as_slice)
    }

    /// Where each ends.
    pub fn ends(&self) -> [&HostGraph; 2] {
        self.paths.each_ref().map(|path| path.last().map_or(&self.graph, Application::result))
    }
}

/// Gives states and rules the names that the user knows.
pub(crate) trait Show<S> {
    fn graph(&self, state: &S) -> HostGraph;

    fn rule(&self, rule: usize) -> (Name, Place);

    fn path(&self, path: &Path<S>) -> Vec<Application> {
        let application = |by: &crate::kernel::rewrite::Move<S>| {
            let ((rule, place), result) = (self.rule(by.rule), self.graph(&by.state));
            Application { rule, place, matched: Morphism::images(&by.at).collect(), result }
        };
        path.iter().map(application).collect()
    }

    fn fork(&self, start: &S, paths: &[Path<S>; 2]) -> Fork {
        Fork { graph: self.graph(start), paths: paths.each_ref().map(|path| self.path(path)) }
    }
}

/// A graph with some items, by their `id`, emphasised in either of two tones.
#[derive(Clone, Debug, Default)]
pub(crate) struct Marked {
    pub graph: HostGraph,
    pub marks: [Vec<Item>; 2],
}

#[derive(Clone, Debug)]
pub(crate) struct ShownRule {
    pub name: Name,
    pub place: Place,
    pub text: String,
    /// Both sides in one, with what is created in the first tone and what is deleted in the second.
    pub picture: Marked,
    /// For each negative condition, the left side together with what must not be there.
    pub forbidden: Vec<HostGraph>,
}

//! GP 2: its programs, an interpreter, and their confluence.

mod all;
mod apply;
mod check;
mod graph;
mod hosts;
mod labels;
mod loops;
mod run;
mod symbolic;
pub(crate) mod syntax;
mod value;
mod whole;

pub(crate) use self::graph::Labelled;
pub(crate) use self::labels::Labels;
use self::syntax::{Command, Declaration, Rule};
pub(crate) use self::value::{Tag, Value};
use crate::base::Name;
use crate::rules::confluence::positions;
use crate::rules::derivation::ShownRule;
use crate::{Error, Place};

/// A program in the graph programming language GP 2.
#[derive(Clone, Debug)]
pub struct Program {
    /// The file, as messages call it.
    pub(crate) name: String,
    pub(crate) declarations: Vec<Declaration>,
    pub(crate) rules: Vec<Rule>,
    /// Of those that `main` can reach, none calls itself, and each calls only what there is.
    pub(crate) procedures: Vec<Command>,
    /// A file of rules alone has none.
    pub(crate) main: Option<usize>,
    pub(crate) warnings: Vec<String>,
}

impl Program {
    /// The names of the rules, in the order of the file. A procedure's own rule is `Procedure.rule`
    /// if another has its name.
    pub fn rule_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.declarations.iter().map(|declaration| &*declaration.shown.name)
    }

    /// What the reader noticed, each with its place.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The same program, in which a rule's node that is no root matches no root, as with the York
    /// compiler's flag `-m`.
    #[must_use]
    pub fn reflecting_roots(mut self) -> Self {
        let nodes = self.rules.iter_mut().flat_map(|rule| &mut rule.left.nodes);
        nodes.for_each(|label| _ = label.root.get_or_insert(false));
        self
    }

    fn main(&self) -> Result<Command, Error> {
        self.main.map(Command::Procedure).ok_or_else(|| {
            let message =
                "the program has no `Main`; to take its rules alone, name them with --rules";
            Error::invalid(message).at(self.beginning())
        })
    }

    fn beginning(&self) -> Place {
        Place { file: self.name.as_str().into(), line: 1, column: 1 }
    }

    fn positions(&self, chosen: &[String]) -> Result<Vec<usize>, Error> {
        positions(&self.name, self.rule_names(), chosen)
    }

    /// The positions in `rules` of those that these declarations stand for.
    fn variants(&self, declarations: &[usize]) -> Vec<usize> {
        declarations.iter().flat_map(|&at| self.declarations[at].variants.clone()).collect()
    }

    fn name_and_place(&self, rule: usize) -> (Name, Place) {
        let shown = &self.declarations[self.rules[rule].declaration].shown;
        (shown.name.clone(), shown.place.clone())
    }

    pub(crate) fn shown_rules(&self) -> Vec<ShownRule> {
        self.declarations.iter().map(|declaration| declaration.shown.clone()).collect()
    }
}

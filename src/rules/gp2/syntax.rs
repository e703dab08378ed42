//! Programs as the reader leaves them: typed, and with every name resolved.

use std::ops::Range;

use super::labels::Labels;
use crate::Place;
use crate::base::Name;
use crate::kernel::graph::{Item, Node};
use crate::rules::derivation::ShownRule;
use crate::rules::plain;
pub(crate) use crate::rules::symbolic::Sort;

#[derive(Clone, Debug)]
pub(crate) enum Command {
    /// One of these declarations, at any match.
    Call(Vec<usize>, Place),
    Procedure(usize),
    /// `skip` is the empty one.
    Sequence(Vec<Command>),
    Loop(Box<Command>, Place),
    Or(Box<[Command; 2]>, Place),
    /// A condition and two branches. Only `try` keeps what a condition that succeeds has done.
    Branch {
        is_try: bool,
        parts: Box<[Command; 3]>,
    },
    Fail,
    Break(Place),
}

/// A rule as it was written.
#[derive(Clone, Debug)]
pub(crate) struct Declaration {
    pub shown: ShownRule,
    /// One rule for each way to direct its bidirectional edges.
    pub variants: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub declaration: usize,
    /// With one colour and one edge label. An edge whose label changes is deleted and created.
    pub shape: plain::Rule,
    pub variables: Vec<(Name, Sort)>,
    pub left: Labels<Label>,
    /// The nodes that are relabelled, and then what is created, in the order of the whole shape.
    pub right: Vec<(Item, Label)>,
    pub condition: Option<Condition>,
    /// What the condition and the right side ask about edges.
    pub probes: Vec<Probe>,
    pub divides: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Probe {
    Degree(Node),
    Edge([Node; 2]),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Label {
    pub list: Vec<Term>,
    pub mark: Marking,
    /// Nothing where it does not matter, or stays as it is.
    pub root: Option<bool>,
}

/// A position in [`MARKS`].
pub(crate) type Mark = u8;

/// No node is dashed.
pub(crate) const MARKS: [&str; 6] = ["", "red", "green", "blue", "grey", "dashed"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Marking {
    Fixed(Mark),
    /// Matches every mark but none.
    Any,
    /// `any` on the right: the mark that this item of the left side has matched.
    Of(Item),
}

impl Marking {
    pub fn fixed(self) -> Option<Mark> {
        if let Self::Fixed(mark) = self { Some(mark) } else { None }
    }
}

/// A part of a list or of a string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    /// In a list, one of the sort list or atom. In a string, one of the sort string or char.
    Variable(usize),
    Int(Int),
    Text(Vec<Term>),
    Letter(char),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Int {
    Constant(i64),
    Variable(usize),
    /// The edges that have this node at this end: 0 is the source and 1 the target.
    Degree(Node, usize),
    /// That of a string if this is one string, and else that of a list.
    Length(Box<Term>),
    Binary(Operator, Box<[Int; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    /// Rounds towards zero.
    Divide,
}

#[derive(Clone, Debug)]
pub(crate) enum Condition {
    /// A test of the sort: the first term is a variable of that sort, which occurs nowhere else.
    Fits([Term; 2]),
    Edge([Node; 2], Option<Label>),
    Equal([Vec<Term>; 2]),
    Less([Int; 2]),
    Not(Box<Condition>),
    /// Tested from the left, until one fails. `or` is written with this and `Not`.
    All(Vec<Condition>),
}

/// The terms before the variable that stands for any number of parts, that variable, and the rest.
pub(crate) fn split_pattern<'a>(
    pattern: &'a [Term],
    variables: &[(Name, Sort)],
) -> (&'a [Term], Option<usize>, &'a [Term]) {
    let many = pattern.iter().enumerate().find_map(|(at, term)| match *term {
        Term::Variable(v) if matches!(variables[v].1, Sort::List | Sort::String) => Some((at, v)),
        _ => None,
    });
    many.map_or((pattern, None, &[]), |(at, v)| (&pattern[..at], Some(v), &pattern[at + 1..]))
}

impl Rule {
    /// Whether it deletes or relabels this item of its left side.
    pub fn changes(&self, item: Item) -> bool {
        self.shape.deletes(item) || self.right.iter().any(|(changed, _)| *changed == item)
    }

    /// The ends of each edge that it deletes or creates.
    pub fn rewirings(&self) -> impl Iterator<Item = &[Node]> {
        let items = self.shape.deleted.iter().copied().chain(self.shape.created());
        items.filter_map(|item| match item {
            Item::Edge(edge) => Some(self.shape.whole.graph.nodes_of(edge)),
            Item::Node(_) => None,
        })
    }

    /// A node of the left side that must match a root.
    pub fn root(&self) -> Option<Node> {
        self.left.nodes.iter().position(|label| label.root == Some(true)).map(|node| node as Node)
    }
}

//! The labels of host graphs: matching them against patterns, and computing them.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

use super::graph::{edges_between, edges_with};
use super::labels::Labels;
use super::syntax::{
    Condition, Int, Label, MARKS, Mark, Marking, Operator, Rule, Term, split_pattern,
};
use crate::base::{Budget, Name, Spent, limits};
use crate::kernel::graph::{Host, Item, Morphism, Node};

/// A part of a list or of a string.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    Int(i32),
    Text(Arc<[Value]>),
    Letter(char),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Tag {
    pub list: Arc<[Value]>,
    pub mark: Mark,
    pub is_root: bool,
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Text(text.chars().map(Self::Letter).collect())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int(number) => write!(f, "{number}"),
            Self::Text(letters) => write!(f, "\"{}\"", letters.iter().format("")),
            Self::Letter(letter) => write!(f, "{letter}"),
        }
    }
}

/// A list and the name of a mark in GP 2's syntax.
pub(super) fn label_text(
    mut parts: impl ExactSizeIterator<Item = impl fmt::Display>,
    mark: &str,
) -> Name {
    let list = if parts.len() == 0 { "empty".into() } else { parts.join(":") };
    if mark.is_empty() { list.into() } else { format!("{list} # {mark}").into() }
}

impl Tag {
    pub fn show(&self) -> (Name, bool) {
        (label_text(self.list.iter(), MARKS[usize::from(self.mark)]), self.is_root)
    }

    pub fn weight(&self) -> usize {
        let weight =
            |value: &Value| if let Value::Text(letters) = value { 1 + letters.len() } else { 1 };
        self.list.iter().map(weight).sum()
    }
}

/// Why a label or a condition has no value.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fault {
    Overflow,
    DivisionByZero,
    TooLong,
    Spent(Spent),
}

/// The values of a rule's variables.
pub(super) struct Assignment<'a> {
    rule: &'a Rule,
    values: SmallVec<[Option<&'a [Value]>; 8]>,
}

fn has_mark(tag: &Tag, mark: Marking) -> bool {
    if mark == Marking::Any { tag.mark != 0 } else { mark == Marking::Fixed(tag.mark) }
}

impl<'a> Assignment<'a> {
    pub fn new(rule: &'a Rule) -> Self {
        Self { rule, values: smallvec![None; rule.variables.len()] }
    }

    /// Whether `tag` fits a left label, given the variables that have values. The others get one.
    pub fn fit(&mut self, label: &Label, tag: &'a Tag) -> bool {
        has_mark(tag, label.mark)
            && label.root != Some(!tag.is_root)
            && self.bind(&label.list, &tag.list)
    }

    fn bind(&mut self, pattern: &[Term], values: &'a [Value]) -> bool {
        let (front, many, back) = split_pattern(pattern, &self.rule.variables);
        let Some(spare) = values.len().checked_sub(front.len() + back.len()) else { return false };
        let (middle, rest) = values[front.len()..].split_at(spare);
        front
            .iter()
            .zip(values)
            .chain(back.iter().zip(rest))
            .all(|(term, value)| self.bind_one(term, value))
            && many.map_or(spare == 0, |variable| self.assign(variable, middle))
    }

    fn bind_one(&mut self, term: &Term, value: &'a Value) -> bool {
        match (term, value) {
            (&Term::Variable(variable), _)
            | (&Term::Int(Int::Variable(variable)), Value::Int(_)) => {
                self.assign(variable, std::slice::from_ref(value))
            }
            (&Term::Int(Int::Constant(a)), &Value::Int(b)) => a == i64::from(b),
            (Term::Text(pattern), Value::Text(letters)) => self.bind(pattern, letters),
            (Term::Letter(a), Value::Letter(b)) => a == b,
            _ => false,
        }
    }

    fn assign(&mut self, variable: usize, value: &'a [Value]) -> bool {
        self.values[variable].replace(value).is_none_or(|known| known == value)
    }
}

/// A match of a rule's left side.
pub(super) struct Scope<'a> {
    pub assignment: Assignment<'a>,
    pub shape: &'a Host,
    pub labels: &'a Labels<Tag>,
    pub at: &'a Morphism,
    pub budget: RefCell<&'a mut Budget>,
}

impl Scope<'_> {
    /// The new labels, if the condition holds.
    pub fn outcome(&self) -> Result<Option<Vec<Tag>>, Fault> {
        let rule = self.assignment.rule;
        if !rule.condition.as_ref().map_or(Ok(true), |condition| self.holds(condition))? {
            return Ok(None);
        }
        let tag = |(item, label): &(Item, Label)| {
            let old = |item| &self.labels[self.at.image(item)];
            let mark = match label.mark {
                Marking::Fixed(mark) => mark,
                Marking::Of(item) => old(item).mark,
                Marking::Any => unreachable!("the reader has resolved it"),
            };
            let is_root = label
                .root
                .unwrap_or_else(|| rule.shape.bounds().contains(*item) && old(*item).is_root);
            Ok(Tag { list: self.list(&label.list)?.into(), mark, is_root })
        };
        rule.right.iter().map(tag).collect::<Result<_, _>>().map(Some)
    }

    fn charge(&self, steps: usize) -> Result<(), Fault> {
        self.budget.borrow_mut().charge(steps).map_err(Fault::Spent)
    }

    /// The image of a node whose edges are to be gone through.
    fn surveyed(&self, node: Node) -> Result<Node, Fault> {
        let image = self.at.nodes[node as usize];
        self.charge(self.shape.degree(image) as usize).map(|()| image)
    }

    fn value(&self, variable: usize) -> &[Value] {
        self.assignment.values[variable].expect("it is on the left side")
    }

    fn list(&self, terms: &[Term]) -> Result<Vec<Value>, Fault> {
        let mut values = Vec::new();
        for term in terms {
            match term {
                Term::Variable(variable) => values.extend_from_slice(self.value(*variable)),
                Term::Int(int) => values.push(Value::Int(self.int(int)?)),
                Term::Text(parts) => values.push(Value::Text(self.list(parts)?.into())),
                Term::Letter(letter) => values.push(Value::Letter(*letter)),
            }
            limits::LABEL_LENGTH.check(values.len()).map_err(|_| Fault::TooLong)?;
        }
        self.charge(1 + values.len()).map(|()| values)
    }

    fn int(&self, int: &Int) -> Result<i32, Fault> {
        self.charge(1)?;
        let wide = match int {
            Int::Constant(number) => *number,
            Int::Variable(variable) => match self.value(*variable) {
                [Value::Int(number)] => i64::from(*number),
                _ => unreachable!("the reader has checked its sort"),
            },
            Int::Degree(node, end) => {
                edges_with(self.shape, self.surveyed(*node)?, *end).count() as i64
            }
            Int::Length(term) => match &self.list(std::slice::from_ref(term))?[..] {
                [Value::Text(letters)] => letters.len() as i64,
                atoms => atoms.len() as i64,
            },
            Int::Binary(operator, operands) => {
                let (a, b) =
                    (i64::from(self.int(&operands[0])?), i64::from(self.int(&operands[1])?));
                match operator {
                    Operator::Add => a + b,
                    Operator::Subtract => a - b,
                    Operator::Multiply => a * b,
                    Operator::Divide => a.checked_div(b).ok_or(Fault::DivisionByZero)?,
                }
            }
        };
        i32::try_from(wide).map_err(|_| Fault::Overflow)
    }

    fn holds(&self, condition: &Condition) -> Result<bool, Fault> {
        Ok(match condition {
            Condition::Fits([pattern, term]) => {
                let values = self.list(std::slice::from_ref(term))?;
                Assignment::new(self.assignment.rule).bind(std::slice::from_ref(pattern), &values)
            }
            Condition::Edge(ends, label) => {
                let wanted = label
                    .as_ref()
                    .map(|label| Ok((self.list(&label.list)?, label.mark)))
                    .transpose()?;
                let ends = [self.surveyed(ends[0])?, self.at.nodes[ends[1] as usize]];
                edges_between(self.shape, ends).any(|edge| {
                    let tag = &self.labels[Item::Edge(edge)];
                    wanted
                        .as_ref()
                        .is_none_or(|(list, mark)| *tag.list == **list && has_mark(tag, *mark))
                })
            }
            Condition::Equal([a, b]) => self.list(a)? == self.list(b)?,
            Condition::Less([a, b]) => self.int(a)? < self.int(b)?,
            Condition::Not(inner) => !self.holds(inner)?,
            Condition::All(parts) => {
                let mut outcomes = parts.iter().map(|part| self.holds(part));
                outcomes.find(|outcome| !matches!(outcome, Ok(true))).unwrap_or(Ok(true))?
            }
        })
    }
}

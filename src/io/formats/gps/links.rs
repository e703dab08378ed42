//! The edges of a rule that match or make edges of the graph: their roles and their types.

use super::aspects::Content;
use super::path::PathParser;
use super::rule::{Builder, Item, Link, Marked, Tie};
use crate::Error;
use crate::io::formats::scanner::{Blanks, Scanner};
use crate::io::formats::source::Source;
use crate::rules::groove::{Holds, Kind, Parts, Path, Slot, Test};
use crate::rules::sketch::Role;

impl<'a> Builder<'a> {
    /// The role of an edge: its own, or else that of its ends.
    pub fn role_of(&self, (edge, aspects): &Marked) -> Result<Role, Error> {
        use Role::*;
        let ends = [edge.from, edge.to]
            .map(|end| self.items[end].role)
            .map(|r| if r == Nesting { Reader } else { r });
        let role = aspects.role.unwrap_or(match ends {
            [Reader, other] | [other, Reader] => other,
            [Embargo, _] | [_, Embargo] => Embargo,
            [other, _] => other,
        });
        let fits = |end: Role| {
            end == role
                || end == Reader
                || matches!((role, end), (Embargo, Eraser | Adder) | (Creator, Adder))
        };
        let is_unclear = aspects.role.is_none() && ends.contains(&Creator) && ends.contains(&Adder);
        if ends.into_iter().all(fits) && !is_unclear {
            Ok(role)
        } else {
            Err(Error::invalid("the role of this edge does not fit those of its nodes"))
        }
    }

    /// Deals with an edge that matches or makes an edge of the graph.
    pub fn link(&mut self, marked @ (edge, aspects): &Marked<'a>) -> Result<bool, Error> {
        let (from, to) = (edge.from, edge.to);
        let mut is_wildcard = false;
        let (path, negated) = match aspects.content {
            Content::Or => {
                self.links.push(Link::new(Role::Embargo, 0, Tie::Or(from, to)));
                self.show(edge, Role::Embargo, "or");
                return Ok(true);
            }
            Content::Literal(text) => {
                (Path::Edge(Test::One(self.parts.labels.number(Kind::Plain, text)?)), false)
            }
            Content::Text(rest) => {
                let Self { parts: Parts { labels, typing, .. }, slots, variables, terms, .. } =
                    self;
                let (typing, has_wildcard) = (typing.as_ref(), false);
                let source = Source::new("", rest);
                let scanner = Scanner::new(&source, Blanks::GROOVE);
                let mut parser =
                    PathParser { scanner, labels, typing, slots, variables, terms, has_wildcard };
                let parsed = parser.parse()?;
                is_wildcard = parser.has_wildcard;
                parsed
            }
            _ => return Ok(false),
        };
        self.items.resize(self.slots.len(), Item::default());
        let role = self.role_of(marked)?;
        let kind =
            if let Path::Edge(test) = &path { Some(self.parts.labels.kind_of(test)) } else { None };
        let is_alone = |role: Role| [from, to].iter().all(|&end| self.items[end].role != role);
        let is_named = match &path {
            Path::Edge(Test::Any(_, None)) => !is_wildcard,
            _ => kind.is_some() || path.is_empty(),
        };
        let fault = match role {
            _ if self.items[from].is_ghost || self.items[to].is_ghost => {
                "a product or a quantifier cannot have this edge"
            }
            _ if kind.is_some() && self.slots[from].0 != Holds::Node => {
                "an edge cannot start at a value"
            }
            _ if kind.is_some_and(|kind| kind != Kind::Plain) && from != to => {
                "a type or a flag must be on a loop"
            }
            Role::Creator | Role::Adder if negated || !is_named => {
                "only a label, a named wildcard or `=` can be created"
            }
            Role::Creator | Role::Adder
                if path.is_empty()
                    && [from, to].iter().any(|&end| self.slots[end].0 != Holds::Node) =>
            {
                "values cannot be merged"
            }
            _ if path.is_empty() && self.slots[from].0 != self.slots[to].0 => {
                "`=` compares two nodes, or two values of one sort"
            }
            Role::Embargo
                if kind == Some(Kind::Type)
                    && self.parts.typing.is_some()
                    && !is_alone(Role::Adder) =>
            {
                "a new node has one type"
            }
            Role::Eraser if is_alone(role) && (negated || kind.is_none()) => {
                "only a label or a wildcard can be erased"
            }
            Role::Creator | Role::Adder | Role::Eraser
                if kind == Some(Kind::Type)
                    && self.parts.typing.is_some()
                    && is_alone(role)
                    && is_alone(Role::Adder) =>
            {
                "the type of a node cannot change"
            }
            _ => "",
        };
        if !fault.is_empty() {
            return Err(Error::invalid(fault));
        }
        let level = match aspects.level {
            None => 0,
            Some(name) => {
                let level = self.ids.get(name).and_then(|&node| self.items[node].opens);
                level.ok_or_else(|| Error::invalid(format!("there is no quantifier `{name}`")))?
            }
        };
        self.links.push(Link {
            role,
            level,
            tie: Tie::Edge { from, path, negated, to },
            is_wildcard,
        });
        match aspects.level.filter(|_| aspects.role.is_some()) {
            Some(name) => self.show(edge, role, &format!("{} @{name}", aspects.shown)),
            None => self.show(edge, role, aspects.shown),
        }
        Ok(true)
    }

    /// The tests of the type that `node` is given, without those in embargoes or levels below it.
    pub fn types_of(&self, node: Slot) -> impl Iterator<Item = (&Link, &Test)> {
        let Item { role, level, .. } = self.items[node];
        self.links.iter().filter_map(move |link| match &link.tie {
            Tie::Edge { from, path: Path::Edge(test), negated: false, .. }
                if *from == node
                    && self.parts.labels.kind_of(test) == Kind::Type
                    && (link.role == role || link.role != Role::Embargo)
                    && self.ancestors(level).any(|own| own == link.level) =>
            {
                Some((link, test))
            }
            _ => None,
        })
    }

    /// The type that `node` is given by name.
    pub fn declared_type(&self, node: Slot) -> Option<u32> {
        self.types_of(node).find(|(link, _)| !link.is_wildcard).map(|(_, test)| match test {
            Test::One(label) => *label,
            Test::Any(choice, _) => choice.listed[0],
        })
    }
}

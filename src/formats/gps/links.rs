//! The edges of a rule that match or make edges of the graph: their roles and their types.

use super::aspects::Content;
use super::gxl::Drawing;
use super::path::PathParser;
use super::rule::{Builder, Item, Link, Marked, Tie};
use crate::Error;
use crate::groove::{Holds, Kind, Parts, Path, Slot, Test};
use crate::state::Role;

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
        if ends.into_iter().all(fits) {
            Ok(role)
        } else {
            Err(Error::invalid("the role of this edge does not fit those of its nodes"))
        }
    }

    /// Deals with an edge that matches or makes an edge of the graph.
    pub fn link(&mut self, marked @ (edge, aspects): &Marked<'a>) -> Result<bool, Error> {
        let (from, to) = (edge.from, edge.to);
        let (path, negated) = match aspects.content {
            Content::Or => {
                self.links.push(Link { role: Role::Embargo, level: 0, tie: Tie::Or(from, to) });
                self.show(edge, Role::Embargo, "or");
                return Ok(true);
            }
            Content::Literal(text) => {
                (Path::Edge(Test::One(self.parts.labels.number(Kind::Plain, text)?)), false)
            }
            Content::Text(rest) => {
                let Self { parts: Parts { labels, typing, .. }, slots, variables, terms, .. } =
                    self;
                PathParser { rest, labels, typing: typing.as_ref(), slots, variables, terms }
                    .parse()?
            }
            _ => return Ok(false),
        };
        self.items.resize(self.slots.len(), Item::default());
        let role = self.role_of(marked)?;
        let kind = match &path {
            Path::Edge(Test::One(label)) => Some(self.parts.labels.get(*label).0),
            Path::Edge(Test::Any(choice, _)) => Some(choice.kind),
            _ => None,
        };
        let is_alone = |role: Role| [from, to].iter().all(|&end| self.items[end].role != role);
        let is_named = match &path {
            Path::Edge(Test::Any(choice, None)) => kind == Some(Kind::Type) && !choice.negated,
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
        self.links.push(Link { role, level, tie: Tie::Edge { from, path, negated, to } });
        match aspects.level.filter(|_| aspects.role.is_some()) {
            Some(name) => self.show(edge, role, &format!("{} @{name}", aspects.shown)),
            None => self.show(edge, role, aspects.shown),
        }
        Ok(true)
    }

    /// The test of the type that `node` is given.
    pub fn type_of(&self, node: Slot) -> Option<&Test> {
        self.links.iter().find_map(|link| match &link.tie {
            Tie::Edge { from, path: Path::Edge(test), negated: false, .. }
                if *from == node && link.role == self.items[node].role =>
            {
                let kind = match test {
                    Test::One(label) => self.parts.labels.get(*label).0,
                    Test::Any(choice, _) => choice.kind,
                };
                (kind == Kind::Type).then_some(test)
            }
            _ => None,
        })
    }

    /// The type that a test of a type names, if it is no wildcard.
    pub fn declared_type(&self, node: Slot) -> Option<u32> {
        match self.type_of(node)? {
            Test::One(label) => Some(*label),
            Test::Any(choice, variable) => {
                choice.listed.first().copied().filter(|_| !choice.negated && variable.is_none())
            }
        }
    }

    pub fn check_types(&self, drawing: &Drawing) -> Result<(), Error> {
        let Some(typing) = &self.parts.typing else { return Ok(()) };
        for (node, (_, place)) in drawing.nodes.iter().enumerate() {
            let item = &self.items[node];
            let is_new = matches!(item.role, Role::Creator | Role::Adder);
            if self.slots[node].0 == Holds::Node && !item.is_ghost && self.type_of(node).is_none() {
                return Err(
                    Error::invalid("under a type graph, each node needs a type").at(place.clone())
                );
            }
            if is_new && self.declared_type(node).is_some_and(|own| typing.abstracts.contains(&own))
            {
                return Err(Error::invalid("a node of an abstract type cannot be created")
                    .at(place.clone()));
            }
        }
        for link in &self.links {
            let &Tie::Edge { from, path: Path::Edge(Test::One(label)), to, .. } = &link.tie else {
                continue;
            };
            let (Some(own), Kind::Flag | Kind::Plain) =
                (self.declared_type(from), self.parts.labels.get(label).0)
            else {
                continue;
            };
            let other = self.declared_type(to);
            let may_be = |own: &u32| match other {
                Some(other) => typing
                    .subtypes(other)
                    .iter()
                    .any(|&other| typing.edges.contains(&(*own, label, Some(other)))),
                None => {
                    self.slots[to].0 == Holds::Node || typing.edges.contains(&(*own, label, None))
                }
            };
            if !typing.subtypes(own).iter().any(may_be) {
                let [own, label] = [own, label].map(|label| self.parts.labels.text(label));
                return Err(Error::invalid(format!(
                    "the type graph has no such edge `{label}` at `{own}`"
                ))
                .at(drawing.nodes[from].1.clone()));
            }
        }
        Ok(())
    }
}

//! Reads the guards and the updates of attributes.

use itertools::Itertools;

use super::read::{Nodes, Reader};
use crate::Error;
use crate::base::{Name, limits};
use crate::io::formats::gps::expression::Expression;
use crate::io::formats::source::normal_name;
use crate::kernel::codes::{Sort, Value};
use crate::kernel::graph::Node;
use crate::rules::algebra::{Algebra, Op, Operand, Operator};
use crate::rules::plain::{Attribute, Clause, Data};

/// A guard or an update whose nodes are yet to be looked up, as they may be written after it.
pub(super) struct Pending<'a> {
    offset: usize,
    text: &'a str,
    /// The node and the attribute that it sets.
    target: Option<[Name; 2]>,
    expression: Expression<'a>,
}

impl<'a> Reader<'a> {
    /// `if(a)` is an edge.
    pub fn is_at_if(&self) -> bool {
        let Some(rest) =
            self.scanner.rest().strip_prefix("if").filter(|_| self.scanner.word() == "if")
        else {
            return false;
        };
        let inner = rest.trim_start_matches([' ', '\t']).strip_prefix('(');
        inner.is_none_or(|inner| {
            inner.trim_start_matches(|c| !".)\"\n".contains(c)).starts_with('.')
        })
    }

    /// Reads a guard or an update, if one comes next. What starts with an attribute is an update where `sets`.
    pub fn clause(&mut self, sets: bool) -> Result<bool, Error> {
        let mut ahead = self.scanner.clone();
        let node = ahead.name("").ok().filter(|_| ahead.is_adjacent() && ahead.eat("."));
        let is_guarded =
            self.is_in_rule && node.is_none() && self.is_at_if() && self.scanner.eat("if");
        let offset = self.scanner.offset;
        let target = match node {
            None if !is_guarded => return Ok(false),
            Some(node) if sets => {
                self.scanner = ahead;
                let name = normal_name(self.scanner.word().into())
                    .map_err(|_| self.scanner.expected("the name of an attribute"))?;
                self.scanner.advance(self.scanner.word().len());
                if self.scanner.rest().starts_with("==") || !self.scanner.eat("=") {
                    let hint = if self.is_in_rule { "; a condition follows `if`" } else { "" };
                    return Err(self.scanner.source.invalid(
                        self.scanner.offset,
                        format!("expected `=` and the value of `{node}.{name}`{hint}"),
                    ));
                }
                Some([node, name])
            }
            _ => None,
        };
        let expression = Expression::ours(&mut self.scanner)?;
        if self.scanner.is_adjacent() && !self.scanner.word().is_empty() {
            return Err(self.scanner.expected("an operator or a space"));
        }
        self.scanner.count(0, 1)?;
        let text = &self.scanner.source.text[offset..self.scanner.last_end];
        self.pending.push(Pending { offset, text, target, expression });
        Ok(true)
    }

    fn attribute(&mut self, [node, name]: [Name; 2], nodes: &Nodes) -> Result<Attribute, Error> {
        let missing = || {
            Error::invalid(format!(
                "there is no node `{node}`; write it on an edge or by itself too"
            ))
        };
        let node = nodes.get_index_of(&node).ok_or_else(missing)? as Node;
        let name = self.system.alphabet.attributes.insert_full(name).0;
        limits::ATTRIBUTES.check(name + 1).map(|()| Attribute { node, name: name as u32 })
    }

    /// Only the first so many of `nodes` may be read.
    fn term(
        &mut self,
        expression: &Expression,
        nodes: &Nodes,
        matched: usize,
    ) -> Result<Operand, Error> {
        let no_reals = || {
            Err(Error::unsupported(
                "real numbers are not supported; an attribute is an integer, a string or a truth value",
            ))
        };
        match expression {
            Expression::Constant(value)
                if value.sort() == Sort::Real
                    && !self.is_picture
                    && self.system.schema.declared.is_none() =>
            {
                no_reals()
            }
            Expression::Call { ops, .. } if ops[0] == Op::To(Sort::Real) => no_reals(),
            Expression::Constant(value) => Ok(Operand::Constant(value.clone())),
            Expression::Name { owner: None, name, .. } => Err(Error::invalid(format!(
                "`{name}` is no value; a string is written \"{name}\", and an attribute node.{name}"
            ))),
            Expression::Name { owner: Some(node), name, .. } => {
                let own = self.attribute(
                    [normal_name((*node).into())?, normal_name((*name).into())?],
                    nodes,
                )?;
                match (own.node as usize) < matched {
                    true => {
                        limits::SYSTEM_RULE_SIZE.check(own.node as usize).map(|()| own.variable())
                    }
                    false => Err(Error::invalid(format!(
                        "`{node}` is new here, so it has no attribute to read"
                    ))),
                }
            }
            Expression::Call { ops, arguments, .. } => {
                let parts =
                    arguments.iter().map(|own| self.term(own, nodes, matched)).try_collect()?;
                Ok(Operand::Apply(Operator { sort: Sort::Int, op: ops[0] }, parts))
            }
        }
    }

    /// Takes the clauses that were read. Only the first so many of `nodes` may be read.
    pub fn data(&mut self, nodes: &Nodes, matched: usize) -> Result<Data, Error> {
        let (mut data, mut set) = (Data::default(), hashbrown::HashSet::new());
        for Pending { offset, text, target, expression } in std::mem::take(&mut self.pending) {
            let place = self.scanner.source.place(offset);
            let term =
                self.term(&expression, nodes, matched).map_err(|error| error.at(place.clone()))?;
            let target = target
                .map(|own| self.attribute(own, nodes))
                .transpose()
                .map_err(|error| error.at(place.clone()))?;
            if target.is_some_and(|own| !set.insert(own)) {
                return Err(Error::invalid("this attribute is set twice").at(place));
            }
            let clause = Clause { term, text: text.to_owned(), place };
            match target {
                Some(target) => data.updates.push((target, clause)),
                None => data.guards.push(clause),
            }
        }
        Ok(data)
    }
}

/// The attributes of a start graph, whose clauses read no node.
pub(super) fn constants(data: Data) -> Result<Vec<(Attribute, Value)>, Error> {
    let constant = |(target, clause): (Attribute, Clause)| {
        let value = clause
            .sort(&Default::default())
            .map(|_| Algebra::Big.evaluate(&clause.term, &|_| None))?;
        let value = value.ok().flatten().filter(|own| !matches!(own, Value::Undefined(_)));
        Ok((target, value.ok_or_else(|| Error::invalid("this has no value").at(clause.place))?))
    };
    data.updates.into_iter().map(constant).collect()
}

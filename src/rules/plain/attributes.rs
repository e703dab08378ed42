//! The attributes of nodes: what a rule asks of them, and how it sets them.

use hashbrown::HashMap;
use itertools::Itertools;

use super::rule::Condition;
use super::{Domain, Rule, Semantics, System};
use crate::base::{Budget, Name, Spent};
use crate::kernel::codes::{Edge, Sort, Value, Values};
use crate::kernel::graph::{Host, Kin, Morphism, Node, Stop};
use crate::rules::algebra::{Algebra, Op, Operand, Operator};
use crate::{Error, Place};

/// So many attributes of unknown sort are weighed against each other.
const MOST_RIVALS: usize = 32;

/// A node of a rule or a graph, and the number of a name. As one number it is a variable of an [`Operand`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Attribute {
    pub node: Node,
    pub name: u32,
}

impl Attribute {
    /// The node of an input.
    pub const INPUT: Node = 0xffff;

    /// The node and the name must be below 2¹⁶.
    pub fn variable(self) -> Operand {
        Operand::Variable(self.node << 16 | self.name)
    }

    pub fn of(variable: u32) -> Self {
        Self { node: variable >> 16, name: variable & 0xffff }
    }
}

/// A guard, or the new value of an attribute. Its operators are all given as those of integers, but for those on reals.
#[derive(Clone, Debug)]
pub(crate) struct Clause {
    pub term: Operand,
    /// As it was written.
    pub text: String,
    pub place: Place,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Data {
    pub guards: Vec<Clause>,
    pub updates: Vec<(Attribute, Clause)>,
    /// The names of the values that the user is to give.
    pub inputs: Vec<u32>,
    /// Whether a match may set one attribute twice, to one value.
    pub may_repeat: bool,
}

impl Data {
    pub fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.guards.iter().chain(self.updates.iter().map(|own| &own.1))
    }
}

impl Rule {
    fn guards(&self) -> impl Iterator<Item = &Clause> {
        self.data
            .guards
            .iter()
            .chain(self.forbidden.iter().chain(&self.required).flat_map(|own| &own.guards))
    }

    pub fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.guards().chain(self.data.updates.iter().map(|own| &own.1))
    }

    pub fn has_attributes(&self) -> bool {
        self.clauses().next().is_some()
    }
}

/// The attributes of one graph, in the order of their nodes and names. One may have several values.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    pub all: &'a [Edge],
    pub values: &'a Values,
    pub algebra: Algebra,
}

impl Fields<'_> {
    fn of(&self, at: &Morphism, variable: u32) -> &[Edge] {
        let Attribute { node, name } = Attribute::of(variable);
        let key = (at.nodes[node as usize], name);
        let rest = &self.all[self.all.partition_point(|own| (own.from, own.label) < key)..];
        &rest[..rest.iter().take_while(|own| (own.from, own.label) == key).count()]
    }

    /// `None` if an attribute is missing, or it divides by zero.
    fn evaluate(&self, term: &Operand, at: &Morphism) -> Result<Option<Value>, Spent> {
        let read =
            |variable| self.of(at, variable).first().map(|own| self.values.get(own.to).clone());
        Ok(self.algebra.evaluate(term, &read)?.filter(|own| !matches!(own, Value::Undefined(_))))
    }

    /// Whether each guard holds, for some value of each attribute.
    fn satisfy(
        &self,
        guards: &[Clause],
        at: &Morphism,
        budget: &mut Budget,
    ) -> Result<bool, Spent> {
        for Clause { term, .. } in guards {
            let mut holds = self.evaluate(term, at)? == Some(Value::Bool(true));
            if !holds
                && self
                    .all
                    .windows(2)
                    .any(|own| (own[0].from, own[0].label) == (own[1].from, own[1].label))
            {
                let variables = term.variables().into_iter().unique().collect_vec();
                for choice in
                    variables.iter().map(|&own| self.of(at, own)).multi_cartesian_product()
                {
                    budget.charge(8 * variables.len())?;
                    let read = |own| {
                        Some(
                            self.values
                                .get(choice[variables.iter().position(|&v| v == own)?].to)
                                .clone(),
                        )
                    };
                    holds |= self.algebra.evaluate(term, &read)? == Some(Value::Bool(true));
                }
            }
            if !holds {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the graph has all that a condition of a rule speaks of.
    fn finds(
        &self,
        (rule, is_injective): (&Rule, bool),
        condition: &Condition,
        host: &mut Host,
        at: &Morphism,
        budget: &mut Budget,
    ) -> Result<bool, Spent> {
        let mut types = condition.whole.graph.colors().iter().zip(&at.nodes);
        let is_free = |_: &Host, map: &Morphism, _, image| !is_injective || !map.covers(image);
        let test = |_: &mut Host, map: &Morphism, budget: &mut Budget| {
            if self.satisfy(&condition.guards, map, budget)? { Err(Stop::Found) } else { Ok(()) }
        };
        Ok(types.all(|(&color, &node)| Kin::fits(rule.kin.as_deref(), color, host.color(node)))
            && rule.search_for(condition).run(host, at.clone(), budget, is_free, test)?)
    }

    /// Whether a rule that changes nothing has an injective match.
    pub fn has_match(
        &self,
        rule: &Rule,
        host: &mut Host,
        budget: &mut Budget,
    ) -> Result<bool, Spent> {
        let test = |host: &mut Host, at: &Morphism, budget: &mut Budget| {
            self.updates((rule, true), host, at, budget)?.map_or(Ok(()), |_| Err(Stop::Found))
        };
        Semantics { injective: true, ..Semantics::default() }.matches(rule, host, budget, test)
    }

    /// What a match of the graphs of `rule` sets, each with its node after the step, if the attributes allow it.
    pub fn updates(
        &self,
        (rule, is_injective): (&Rule, bool),
        host: &mut Host,
        at: &Morphism,
        budget: &mut Budget,
    ) -> Result<Option<Vec<(Attribute, Value)>>, Spent> {
        if !self.satisfy(&rule.data.guards, at, budget)? {
            return Ok(None);
        }
        let forbidden = rule.forbidden.iter().filter(|own| rule.tests(own)).map(|own| (own, false));
        for (condition, is_wanted) in forbidden.chain(rule.required.iter().map(|own| (own, true))) {
            if self.finds((rule, is_injective), condition, host, at, budget)? != is_wanted {
                return Ok(None);
            }
        }
        let mut updates = Vec::new();
        for (Attribute { node, name }, clause) in &rule.data.updates {
            let new = || host.bounds().nodes + node - at.nodes.len() as Node;
            let target = Attribute {
                node: at.nodes.get(*node as usize).copied().unwrap_or_else(new),
                name: *name,
            };
            match self.evaluate(&clause.term, at)? {
                Some(value)
                    if updates.iter().all(|(other, known)| {
                        *other != target || rule.data.may_repeat && *known == value
                    }) =>
                {
                    budget.charge(8 + value.text_bytes())?;
                    updates.push((target, value));
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(updates))
    }
}

impl Clause {
    /// That of its value, if those of enough attributes are known.
    pub(crate) fn sort(&self, known: &HashMap<u32, Sort>) -> Result<Option<Sort>, Error> {
        sort_of(&self.term, known).map_err(|error| error.at(self.place.clone()))
    }

    pub(super) fn require(
        &self,
        wanted: Sort,
        known: &HashMap<u32, Sort>,
        what: &str,
    ) -> Result<(), Error> {
        match self.sort(known)? {
            Some(sort) if sort != wanted => {
                let (wanted, sort) = (wanted.name(), sort.name());
                Err(Error::invalid(format!(
                    "{what} has the type {wanted}, but this has the type {sort}"
                ))
                .at(self.place.clone()))
            }
            _ => Ok(()),
        }
    }

    pub fn reads(&self) -> impl Iterator<Item = Attribute> {
        self.term.variables().into_iter().map(Attribute::of)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = u32> {
        self.reads().map(|own| own.name)
    }

    /// The value that it asks of an attribute, if that is all it does.
    pub(super) fn as_constant(&self) -> Option<(Attribute, &Value)> {
        let Operand::Apply(Operator { op: Op::Eq, .. }, parts) = &self.term else { return None };
        let [Operand::Variable(own), Operand::Constant(value)] = &parts[..] else { return None };
        Some((Attribute::of(*own), value)).filter(|own| own.0.node != Attribute::INPUT)
    }
}

fn sort_of(term: &Operand, known: &HashMap<u32, Sort>) -> Result<Option<Sort>, Error> {
    let (op, parts) = match term {
        Operand::Constant(value) => return Ok(Some(value.sort())),
        Operand::Variable(own) => return Ok(known.get(&Attribute::of(*own).name).copied()),
        Operand::Apply(operator, parts) => (operator.op, parts),
    };
    let given: Vec<_> = parts.iter().map(|part| sort_of(part, known)).try_collect()?;
    let ops =
        [op].into_iter().chain((op == Op::Add).then_some(Op::Concat)).filter(|own| !own.folds());
    let signatures =
        ops.cartesian_product(Sort::ALL).filter_map(|(op, sort)| Operator { sort, op }.signature());
    let fits = |wanted: &[Sort]| {
        wanted.len() == given.len()
            && wanted.iter().zip(&given).all(|(a, b)| b.is_none_or(|b| *a == b))
    };
    match signatures.filter(|own| fits(&own.0)).map(|own| own.1).all_equal_value() {
        Ok(sort) => Ok(Some(sort)),
        Err(itertools::AllEqualValueError(Some(_))) => Ok(None),
        Err(_) => {
            let given = given.iter().map(|own| own.map_or("a value", Sort::name)).join(" and ");
            Err(Error::invalid(format!("an operator here does not take {given}")))
        }
    }
}

impl System {
    /// The sort of each attribute that is given a value. Refuses one with two, and a clause whose sorts do not fit.
    pub(crate) fn attribute_sorts(&self) -> Result<HashMap<u32, Sort>, Error> {
        if let Some(declared) = &self.schema.declared {
            return Ok((0..).zip(declared.domains.iter().map(|own| own.sort())).collect());
        }
        let what =
            |name: u32| format!("the attribute `{}`", self.alphabet.attributes[name as usize]);
        let mut known = HashMap::new();
        for start in self.starts.iter().chain(&self.other_starts) {
            for (Attribute { name, .. }, value) in &start.attributes {
                let sort = *known.entry(*name).or_insert(value.sort());
                let clause = Clause {
                    term: Operand::Constant(value.clone()),
                    text: String::new(),
                    place: start.place.clone(),
                };
                clause.require(sort, &known, &what(*name))?;
            }
        }
        let updates = || self.rules.iter().flat_map(|rule| &rule.data.updates);
        let mut count = None;
        while count.replace(known.len()) != Some(known.len()) {
            for (Attribute { name, .. }, clause) in updates() {
                clause
                    .sort(&known)?
                    .into_iter()
                    .for_each(|sort| _ = known.entry(*name).or_insert(sort));
            }
        }
        for (Attribute { name, .. }, clause) in updates() {
            known.get(name).map_or(Ok(()), |&sort| clause.require(sort, &known, &what(*name)))?;
        }
        let mut guards = self.rules.iter().flat_map(Rule::guards);
        guards
            .try_for_each(|guard| guard.require(Sort::Bool, &known, "a condition"))
            .map(|()| known)
    }

    /// That of each attribute. One that nothing gives a value has the first sort that fits where it is read.
    pub(super) fn domains(&self) -> Result<Vec<Domain>, Error> {
        if let Some(declared) = &self.schema.declared {
            return Ok(declared.domains.clone());
        }
        let guards = self.rules.iter().flat_map(Rule::guards).map(|own| (own, None));
        let clauses = guards.chain(
            self.rules
                .iter()
                .flat_map(|rule| &rule.data.updates)
                .map(|own| (&own.1, Some(own.0.name))),
        );
        let uses = clauses
            .flat_map(|own| own.0.names().chain(own.1).map(move |name| (name, own)))
            .into_group_map();
        let (mut known, names) =
            (self.attribute_sorts()?, 0..self.alphabet.attributes.len() as u32);
        let sorts = |name: u32, known: &HashMap<u32, Sort>| {
            let fits = |&sort: &Sort| {
                let known = HashMap::from_iter(
                    known.iter().map(|(&name, &sort)| (name, sort)).chain([(name, sort)]),
                );
                uses.get(&name).into_iter().flatten().all(|(clause, set)| {
                    let wanted = set.map_or(Some(Sort::Bool), |set| known.get(&set).copied());
                    clause.sort(&known).is_ok_and(|own| own.zip(wanted).is_none_or(|(a, b)| a == b))
                })
            };
            [Sort::Int, Sort::Text, Sort::Bool].into_iter().filter(fits).collect_vec()
        };
        // The one with the least choice is settled first.
        while let Some((name, sorts)) = names
            .clone()
            .filter(|own| !known.contains_key(own))
            .take(MOST_RIVALS)
            .map(|own| (own, sorts(own, &known)))
            .min_by_key(|own| own.1.len())
        {
            let clash = || {
                Error::invalid(format!(
                    "no one type fits the attribute `{}`",
                    self.alphabet.attributes[name as usize]
                ))
                .at(uses[&name][0].0.place.clone())
            };
            known.insert(name, *sorts.first().ok_or_else(clash)?);
        }
        let domain = |name| match known[&name] {
            Sort::Bool => Domain::Bool,
            Sort::Text => Domain::Text,
            _ => Domain::Int(None),
        };
        Ok(names.map(domain).collect())
    }

    /// An attribute that a rule reads, and that nothing gives a value.
    pub(crate) fn unset_attribute(&self) -> Option<Error> {
        let known = self.attribute_sorts().ok()?;
        let mut read = self
            .rules
            .iter()
            .flat_map(Rule::clauses)
            .flat_map(|own| own.names().map(move |name| (name, own)));
        let (name, clause) = read.find(|(name, _)| !known.contains_key(name))?;
        let name: &Name = &self.alphabet.attributes[name as usize];
        Some(
            Error::invalid(format!(
                "this reads the attribute `{name}`, but no start graph has that and no rule sets it"
            ))
            .at(clause.place.clone()),
        )
    }
}

//! Reads a rule of an AGG grammar, with its conditions.

use itertools::Itertools;
use roxmltree::Node as Element;

use super::features::{flag, is_enabled};
use super::read::{Drawn, Reader};
use super::typed::Typed;
use super::values::{Entry, Variables};
use crate::base::{Name, limits};
use crate::io::formats::xml::{children, is};
use crate::kernel::graph::{Bounds, Item};
use crate::rules::plain::{Attribute, Condition, Identify, Rule, Semantics};
use crate::{Error, ErrorKind, Place};

/// A negative or a positive condition, or a conclusion.
pub(super) struct Part<'a, 'i> {
    element: Element<'a, 'i>,
    drawn: Drawn<'a, 'i>,
    entries: Vec<Entry>,
    is_on: bool,
}

impl<'a, 'i> Reader<'a, 'i> {
    pub fn rule(
        &mut self,
        element: Element<'a, 'i>,
        name: Name,
        grammar: Element,
    ) -> Result<Rule, Error> {
        let Some((mut first, mut second)) = children(element, "Graph").collect_tuple() else {
            return Err(
                self.invalid(element, "a rule needs two graphs, its left and its right side")
            );
        };
        if first.attribute("kind") == Some("RHS") {
            std::mem::swap(&mut first, &mut second);
        }
        let (left, place) = (self.left_side(first)?, self.source.place_of(element));
        let (right, kept) = self.extension(element, second, &left)?;
        let (old, colors) = (Bounds::of(&left.named.graph), right.named.graph.colors());
        if !colors.starts_with(left.named.graph.colors()) {
            return Err(self.unsupported(second, "rules that change the type of a node"));
        } else if !colors[old.nodes as usize..]
            .iter()
            .all(|&own| self.system.schema.is_concrete(own))
        {
            return Err(self.invalid(second, "this creates a node of an abstract type"));
        }
        self.sizes.add_rule(&right.named.graph).map_err(|error| error.at(place.clone()))?;
        let deleted = old.items().filter(|item| !kept.contains(item)).collect();
        let mut rule = self.bare_rule((name, place), &left, &right, deleted)?;

        let (asked, given) = (self.entries(&left)?, self.complete_entries(&right, old.nodes)?);
        let parts = self.parts(element, &left, grammar)?;
        let mut variables = self.inputs(element, [&asked, &given], &parts)?;
        (rule.data.guards, rule.data.may_repeat) =
            (self.guards(&left, &asked, &mut variables)?, true);
        for entry in &given {
            let (value, before) = (
                entry.value(&variables)?,
                asked.iter().find(|own| own.attribute == entry.attribute),
            );
            if before.map(|own| own.value(&variables)).transpose()?.as_ref() != Some(&value) {
                rule.data.updates.push((entry.attribute, self.clause(&right, entry, value)));
            }
        }
        self.add_conditions(&mut rule, element, &parts, &variables)?;
        rule.data.inputs = rule
            .clauses()
            .flat_map(|own| own.reads())
            .filter(|own| own.node == Attribute::INPUT)
            .map(|own| own.name)
            .unique()
            .collect();
        self.warn_of_identification(&rule);
        self.warn_of_multiplicity(&rule);
        Ok(rule)
    }

    /// One that is turned off is left out if it cannot be read.
    fn parts(
        &mut self,
        rule: Element<'a, 'i>,
        left: &Drawn<'a, 'i>,
        grammar: Element,
    ) -> Result<Vec<Part<'a, 'i>>, Error> {
        let mut parts = Vec::new();
        for (tag, name) in [("NAC", "NACs"), ("PAC", "PACs")] {
            for element in children(rule, "ApplCondition").flat_map(|all| children(all, tag)) {
                let is_on = is_enabled(&element) && flag(grammar, name);
                match self.part(element, left) {
                    Err(_) if !is_on => {}
                    found => parts.push(Part { is_on, ..found? }),
                }
            }
        }
        Ok(parts)
    }

    /// The variables that get no value from a graph. AGG asks the user for those that have none in the file.
    fn inputs(
        &mut self,
        rule: Element<'a, 'i>,
        [asked, given]: [&[Entry]; 2],
        parts: &[Part],
    ) -> Result<Variables, Error> {
        let (parameters, mut variables) = (self.parameters(rule)?, Variables::default());
        variables.0.extend(
            parameters.iter().filter_map(|own| Some((own.name.to_owned(), own.value.clone()?))),
        );
        let binds =
            |entries: &[Entry], name| entries.iter().any(|own| own.variable() == Some(name));
        let declared = parameters
            .iter()
            .filter(|own| own.is_input || !parts.iter().any(|part| binds(&part.entries, own.name)));
        let declared = declared.filter_map(|own| Some((own.name, own.domain?, own.is_input)));
        let used = given.iter().filter_map(|own| Some((own.variable()?, own.domain, false)));
        for (name, domain, is_input) in declared.chain(used).filter(|own| !binds(asked, own.0)) {
            if variables.0.contains_key(name) {
                continue;
            } else if !is_input
                && parts.iter().any(|own| is(own.element, "PAC") && binds(&own.entries, name))
            {
                let what = format!(
                    "a variable that a positive condition hands to the right side, as `{name}` is"
                );
                return Err(self.unsupported(rule, &what));
            }
            let number =
                self.declare(name, domain).map_err(|error| error.at(self.source.place_of(rule)))?;
            let term = Attribute { node: Attribute::INPUT, name: number }.variable();
            variables.0.insert(name.to_owned(), Typed { term, domain });
        }
        Ok(variables)
    }

    /// An attribute condition belongs to the rule, or else to each part that gives all of its variables a value.
    fn add_conditions(
        &self,
        rule: &mut Rule,
        element: Element,
        parts: &[Part],
        variables: &Variables,
    ) -> Result<(), Error> {
        let tests: Vec<_> = children(element, "ApplCondition")
            .map(|own| self.conditions(own))
            .flatten_ok()
            .try_collect()?;
        let (own, mut open): (Vec<_>, Vec<_>) = tests
            .iter()
            .map(|test| variables.guard(test).map_err(|error| (test, Some(error))))
            .partition_result();
        rule.data.guards.extend(own);
        for part in parts {
            let (mut condition, variables) = match self.condition(rule, part, variables) {
                Err(_) if !part.is_on => continue,
                found => found?,
            };
            for (test, error) in &mut open {
                match variables.guard(test) {
                    Ok(guard) => {
                        condition.guards.push(guard);
                        *error = None;
                    }
                    Err(own) if own.kind() == ErrorKind::Unsupported && part.is_on => {
                        return Err(own);
                    }
                    Err(_) => {}
                }
            }
            let all =
                if is(part.element, "NAC") { &mut rule.forbidden } else { &mut rule.required };
            all.extend(part.is_on.then_some(condition));
        }
        open.into_iter().find_map(|own| own.1).map_or(Ok(()), Err)
    }

    pub fn left_side(&self, element: Element<'a, 'i>) -> Result<Drawn<'a, 'i>, Error> {
        let left = self.graph(element, Drawn::default())?;
        limits::SYSTEM_RULE_SIZE
            .check(left.items.len())
            .map_err(|error| error.at(self.source.place_of(element)))?;
        Ok(left)
    }

    pub fn bare_rule(
        &self,
        title: (Name, Place),
        left: &Drawn,
        whole: &Drawn,
        deleted: Vec<Item>,
    ) -> Result<Rule, Error> {
        let mut rule = Rule::new(title, left.named.graph.clone(), whole.named.clone(), deleted)?;
        rule.kin = self.system.schema.hierarchy.as_ref().map(|own| own.kin.clone());
        Ok(rule)
    }

    pub fn part(
        &mut self,
        element: Element<'a, 'i>,
        left: &Drawn<'a, 'i>,
    ) -> Result<Part<'a, 'i>, Error> {
        let Some(graph) = children(element, "Graph").next() else {
            return Err(
                self.invalid(element, format!("this {} has no graph", element.tag_name().name()))
            );
        };
        let drawn = self.extension(element, graph, left)?.0;
        self.sizes
            .add_condition(&drawn.named.graph)
            .map_err(|error| error.at(self.source.place_of(element)))?;
        Ok(Part { element, entries: self.entries(&drawn)?, drawn, is_on: true })
    }

    /// With the variables of the rule and its own.
    pub fn condition(
        &self,
        rule: &Rule,
        Part { element, drawn, entries, .. }: &Part,
        outer: &Variables,
    ) -> Result<(Condition, Variables), Error> {
        let (condition, mut variables) = (rule.condition(drawn.named.clone()), outer.clone());
        let mut condition = condition.map_err(|error| error.at(self.source.place_of(*element)))?;
        condition.guards = self.guards(drawn, entries, &mut variables)?;
        Ok((condition, variables))
    }

    /// AGG then turns all multiplicities off.
    fn warn_of_multiplicity(&mut self, rule: &Rule) {
        let side = |left_out: Vec<Item>| {
            let mut host = rule.whole.host();
            left_out.into_iter().for_each(|item| host.remove(item));
            host
        };
        let sides = [rule.created().collect(), rule.deleted.clone()].into_iter().map(side);
        let schema = &self.system.schema;
        let mut graphs = sides
            .chain(rule.forbidden.iter().chain(&rule.required).map(|own| own.whole.host()))
            .take_while(|_| !schema.bounds.is_empty());
        let exceeded = graphs.find_map(|host| schema.exceeded(&host).map(|own| own.place.clone()));
        self.system.warnings.extend(exceeded.map(|place| format!(
            "{}: a graph of `{}` breaks the multiplicity at {place}, so it never matches or is never made; AGG would turn the multiplicities off",
            rule.place, rule.name
        )));
    }

    /// AGG's engine lets two deleted items match one, which the identification condition forbids.
    fn warn_of_identification(&mut self, rule: &Rule) {
        let Semantics { injective, identify, .. } = self.system.semantics;
        let ty = |&item: &Item| match item {
            Item::Node(node) => (item.like(rule.left.colors()[node as usize]), Vec::new()),
            Item::Edge(edge) => {
                let ends =
                    rule.left.nodes_of(edge).iter().map(|&end| rule.left.colors()[end as usize]);
                (item.like(rule.left.label(edge)), ends.collect())
            }
        };
        if !injective && identify == Identify::Edges && !rule.deleted.iter().map(ty).all_unique() {
            self.system.warnings.push(format!(
                "{}: by the identification condition, what `{}` deletes must be distinct; AGG 2.1 would let two deleted items match one",
                rule.place, rule.name
            ));
        }
    }
}

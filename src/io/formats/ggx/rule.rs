//! Reads a rule of an AGG grammar with its conditions, or a graph constraint.

use itertools::Itertools;
use roxmltree::Node as Element;

use super::features::{flag, is_enabled};
use super::java;
use super::read::{Drawn, Reader};
use super::typed::Typed;
use super::values::{Entry, Variables};
use crate::base::{Name, limits};
use crate::io::formats::source::name_or;
use crate::io::formats::xml::{children, is};
use crate::kernel::codes::Value;
use crate::kernel::graph::{Bounds, Item};
use crate::rules::algebra::Operand;
use crate::rules::plain::{Attribute, Condition, Constraint, Domain, Identify, Rule, Semantics};
use crate::{Error, Place};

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

        let (parameters, mut variables) = (self.parameters(element)?, Variables::default());
        variables.0.extend(
            parameters.iter().filter_map(|own| Some((own.name.to_owned(), own.value.clone()?))),
        );
        let (asked, given) = (self.entries(&left)?, self.complete_entries(&right, old.nodes)?);
        let parts = children(element, "ApplCondition")
            .flat_map(|all| all.children())
            .filter(|&own| is(own, "NAC") || is(own, "PAC"));
        let parts: Vec<_> = parts
            .map(|own| self.condition_graph(own, &left).map(|drawn| (own, drawn)))
            .try_collect()?;
        let binders = |entries: &[Entry]| {
            entries.iter().filter_map(|own| own.variable().map(str::to_owned)).collect_vec()
        };
        let (bound, mut local) = (binders(&asked), Vec::new());
        for (own, drawn) in &parts {
            local.extend(
                binders(&self.entries(drawn)?).into_iter().map(|name| (name, is(*own, "PAC"))),
            );
        }
        // What is used but gets no value from a graph, AGG asks the user for.
        let declared = parameters
            .iter()
            .filter(|own| own.is_input || local.iter().all(|other| other.0 != own.name));
        let declared = declared.filter_map(|own| Some((own.name, own.domain?, own.is_input)));
        let used = given.iter().filter_map(|own| Some((own.variable()?, own.domain, false)));
        for (name, domain, is_input) in
            declared.chain(used).filter(|own| !bound.iter().any(|name| name == own.0))
        {
            if !is_input && local.contains(&(name.to_owned(), true)) {
                return Err(self.unsupported(element, &format!("a variable that a positive condition hands to the right side, as `{name}` is")));
            } else if !variables.0.contains_key(name) {
                let input = Attribute {
                    node: Attribute::INPUT,
                    name: self
                        .declare(name, domain)
                        .map_err(|error| error.at(rule.place.clone()))?,
                };
                variables.0.insert(name.to_owned(), Typed { term: input.variable(), domain });
            }
        }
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

        let tests: Vec<_> = children(element, "ApplCondition")
            .map(|own| self.conditions(own))
            .flatten_ok()
            .try_collect()?;
        let (own, mut open): (Vec<_>, Vec<_>) = tests
            .iter()
            .map(|test| variables.guard(test).map_err(|error| (test, Some(error))))
            .partition_result();
        rule.data.guards.extend(own);
        for (element, drawn) in &parts {
            let (mut condition, variables) = self.condition(&rule, *element, drawn, &variables)?;
            for (test, error) in &mut open {
                match variables.guard(test) {
                    Ok(guard) => (*error, _) = (None, condition.guards.push(guard)),
                    Err(own) if own.kind() == crate::ErrorKind::Unsupported => return Err(own),
                    Err(_) => {}
                }
            }
            match is(*element, "NAC") {
                _ if !is_enabled(element) => {}
                true => rule.forbidden.extend(flag(grammar, "NACs").then_some(condition)),
                false => rule.required.extend(flag(grammar, "PACs").then_some(condition)),
            }
        }
        open.into_iter().find_map(|own| own.1).map_or(Ok(()), Err)?;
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

    fn left_side(&self, element: Element<'a, 'i>) -> Result<Drawn<'a, 'i>, Error> {
        let left = self.graph(element, Drawn::default())?;
        limits::SYSTEM_RULE_SIZE
            .check(left.items.len())
            .map_err(|error| error.at(self.source.place_of(element)))?;
        Ok(left)
    }

    fn bare_rule(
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

    fn condition_graph(
        &mut self,
        element: Element<'a, 'i>,
        left: &Drawn<'a, 'i>,
    ) -> Result<Drawn<'a, 'i>, Error> {
        let Some(graph) = children(element, "Graph").next() else {
            return Err(
                self.invalid(element, format!("this {} has no graph", element.tag_name().name()))
            );
        };
        let drawn = self.extension(element, graph, left)?.0;
        self.sizes
            .add_condition(&drawn.named.graph)
            .map_err(|error| error.at(self.source.place_of(element)))?;
        Ok(drawn)
    }

    /// With the variables of the rule and its own.
    fn condition(
        &self,
        rule: &Rule,
        element: Element,
        drawn: &Drawn,
        outer: &Variables,
    ) -> Result<(Condition, Variables), Error> {
        let (condition, mut variables) = (rule.condition(drawn.named.clone()), outer.clone());
        let mut condition = condition.map_err(|error| error.at(self.source.place_of(element)))?;
        condition.guards = self.guards(drawn, &self.entries(drawn)?, &mut variables)?;
        Ok((condition, variables))
    }

    /// `atoms` are all of the grammar, which a formula names by their numbers from 1.
    pub fn constraint(
        &mut self,
        element: Element<'a, 'i>,
        atoms: &[Element<'a, 'i>],
    ) -> Result<Constraint, Error> {
        let mut scopes = element.children().filter_map(|own| own.attribute(own.tag_name().name()));
        if scopes.any(|own| !own.trim().is_empty()) {
            return Err(self.unsupported(
                element,
                "graph constraints that hold only for some layers or priorities",
            ));
        }
        let (text, place) = (self.source.attribute(element, "f")?, self.source.place_of(element));
        let named = text.chars().chunk_by(char::is_ascii_digit);
        let named = named
            .into_iter()
            .map(|(is_number, part)| {
                if is_number { "_" } else { "" }.to_owned() + &String::from_iter(part)
            })
            .join("");
        let mut lookup =
            |name: &str| match name.strip_prefix('_').and_then(|own| own.parse::<u32>().ok()) {
                Some(number) if (1..=atoms.len()).contains(&(number as usize)) => {
                    Ok(Typed { term: Operand::Variable(number - 1), domain: Domain::Bool })
                }
                None if ["T", "F"].contains(&name) => {
                    Ok(Typed::constant(Value::Bool(name == "T"), Domain::Bool))
                }
                _ => Err(Error::invalid(format!(
                    "there is no atomic constraint `{}`",
                    name.trim_start_matches('_')
                ))),
            };
        let formula = java::parse(&named, &mut lookup)
            .and_then(|own| own.assigned(Domain::Bool))
            .map_err(|error| error.at(place.clone()))?
            .term;
        let atoms = formula
            .variables()
            .into_iter()
            .unique()
            .map(|own| Ok((own, self.atom(atoms[own as usize])?)))
            .collect::<Result<_, Error>>()?;
        let name = name_or(element.attribute("name").unwrap_or_default(), "Formula")
            .map_err(|error| error.at(place.clone()))?;
        Ok(Constraint { name, place, formula, atoms })
    }

    fn atom(&mut self, element: Element<'a, 'i>) -> Result<Rule, Error> {
        let Some(premise) =
            children(element, "Premise").flat_map(|own| children(own, "Graph")).next()
        else {
            return Err(self.invalid(element, "this atomic constraint has no premise"));
        };
        let (left, mut variables) = (self.left_side(premise)?, Variables::default());
        let mut rule = self.bare_rule(
            ("atom".into(), self.source.place_of(element)),
            &left,
            &left,
            Vec::new(),
        )?;
        rule.data.guards = self.guards(&left, &self.entries(&left)?, &mut variables)?;
        for conclusion in children(element, "Conclusion") {
            let drawn = self.condition_graph(conclusion, &left)?;
            let (mut condition, variables) =
                self.condition(&rule, conclusion, &drawn, &variables)?;
            for test in self.conditions(conclusion)? {
                condition.guards.push(variables.guard(&test)?);
            }
            rule.forbidden.push(condition);
        }
        Ok(rule)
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

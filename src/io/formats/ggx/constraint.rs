//! Reads a graph constraint of an AGG grammar: a formula over premises with conclusions.

use itertools::Itertools;
use roxmltree::Node as Element;

use super::java;
use super::read::Reader;
use super::typed::Typed;
use super::values::Variables;
use crate::Error;
use crate::io::formats::source::name_or;
use crate::io::formats::xml::children;
use crate::kernel::codes::Value;
use crate::rules::algebra::Operand;
use crate::rules::plain::{Constraint, Domain, Rule};

impl<'a, 'i> Reader<'a, 'i> {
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
            let part = self.part(conclusion, &left)?;
            let (mut condition, variables) = self.condition(&rule, &part, &variables)?;
            for test in self.conditions(conclusion)? {
                condition.guards.push(variables.guard(&test)?);
            }
            rule.forbidden.push(condition);
        }
        Ok(rule)
    }
}

//! The attributes of nodes and edges: constants, variables and expressions, as guards and updates.

use hashbrown::HashMap;
use itertools::Itertools;
use roxmltree::Node as Element;

use super::features::is_enabled;
use super::java::{self, is_variable, refusal};
use super::read::{Drawn, Reader};
use super::typed::{Typed, domain_named, java_name};
use crate::base::in_quotes;
use crate::io::formats::xml::children;
use crate::kernel::codes::Value;
use crate::kernel::graph::{Item, Kin, Node};
use crate::rules::algebra::{Op, read_number};
use crate::rules::plain::{Attribute, Clause, Domain};
use crate::{Error, Place};

/// What a file says of one attribute of one item.
#[derive(Clone)]
pub(super) struct Entry {
    pub attribute: Attribute,
    pub domain: Domain,
    constant: Option<Value>,
    /// As Java.
    pub text: String,
    pub place: Place,
}

/// What the variables of a rule, or of one of its conditions, stand for.
#[derive(Clone, Default)]
pub(super) struct Variables(pub HashMap<String, Typed>);

impl Variables {
    pub fn parse(&self, text: &str) -> Result<Typed, Error> {
        let unknown = |name: &str| Error::invalid(format!("the variable `{name}` gets no value"));
        java::parse(text, &mut |name| self.0.get(name).cloned().ok_or_else(|| unknown(name)))
    }

    /// A condition on the variables.
    pub fn guard(&self, (text, place): &(String, Place)) -> Result<Clause, Error> {
        let term = self
            .parse(text)
            .and_then(|own| own.assigned(Domain::Bool))
            .map_err(|error| error.at(place.clone()))?
            .term;
        Ok(Clause { term, text: text.clone(), place: place.clone() })
    }
}

impl Entry {
    pub fn variable(&self) -> Option<&str> {
        Some(&*self.text).filter(|text| self.constant.is_none() && is_variable(text))
    }

    /// The attribute itself.
    pub fn own(&self) -> Typed {
        Typed { term: self.attribute.variable(), domain: self.domain }
    }

    pub fn value(&self, variables: &Variables) -> Result<Typed, Error> {
        let found = match &self.constant {
            Some(value) => Ok(Typed::constant(value.clone(), self.domain)),
            None => variables.parse(&self.text).and_then(|own| own.assigned(self.domain)),
        };
        found.map_err(|error| error.at(self.place.clone()))
    }
}

/// That of the innermost element in a `Value`. As in AGG, line breaks go and spaces are single.
fn text_of(parent: Element) -> Option<String> {
    let inner = children(parent, "Value").next()?.descendants().rfind(Element::is_element)?;
    let letters =
        inner.children().filter(Element::is_text).filter_map(|own| own.text()).flat_map(str::chars);
    Some(letters.filter(|&c| c != '\n').dedup_by(|&a, &b| a == ' ' && b == ' ').collect())
}

pub(super) fn constant(text: &str, domain: Domain) -> Result<Value, Error> {
    let value = match domain {
        _ if text == "null" => return Err(refusal("`null`")),
        Domain::Text | Domain::Letter => Some(Value::Text(text.into())),
        Domain::Bool => text.trim().to_ascii_lowercase().parse().ok().map(Value::Bool),
        Domain::Int(_) => read_number(text.trim()),
        Domain::Real(_) => text.trim().parse().ok().map(Value::real),
    };
    let misfit = || Error::invalid(format!("`{text:.40}` is no `{}`", java_name(domain)));
    value.and_then(|own| domain.admit(&own)).ok_or_else(misfit)
}

impl<'a, 'i> Reader<'a, 'i> {
    /// Those of the items of a graph.
    pub fn entries(&self, drawn: &Drawn) -> Result<Vec<Entry>, Error> {
        let all: Vec<Entry> = drawn
            .owners
            .iter()
            .map(|&(node, part)| self.entries_of(drawn, node, part))
            .flatten_ok()
            .try_collect()?;
        match all.iter().duplicates_by(|own| own.attribute).next() {
            Some(again) => {
                Err(Error::invalid("this attribute is given twice").at(again.place.clone()))
            }
            None => Ok(all),
        }
    }

    /// `node` is the item, or its carrier. An edge with no carrier has nothing.
    fn entries_of(
        &self,
        drawn: &Drawn,
        node: Option<Node>,
        part: Element,
    ) -> Result<Vec<Entry>, Error> {
        let (schema, mut entries) = (&self.system.schema, Vec::new());
        for element in children(part, "Attribute") {
            let own = node.map_or(&[][..], |node| {
                schema.attributes_of(drawn.named.graph.colors()[node as usize])
            });
            let found = self
                .types
                .attributes
                .get(self.source.attribute(element, "type")?)
                .filter(|found| own.contains(&found.0));
            let (Some(&(name, class)), Some(node), Some(declared)) =
                (found, node, &schema.declared)
            else {
                return Err(self.invalid(element, "the type of this item has no such attribute"));
            };
            let (domain, place) = (declared.domains[name as usize], self.source.place_of(element));
            let is_constant = element.attribute("constant").is_some_and(|own| !own.is_empty());
            let text = match (text_of(element), class) {
                (None, _) if element.has_attribute("value") => {
                    return Err(
                        self.unsupported(element, "attributes in the format of AGG before 1.0")
                    );
                }
                (Some(_), Some(class)) => {
                    return Err(refusal(&format!("attributes of the type `{class:.60}`")).at(place));
                }
                (Some(text), _) if is_constant || !text.trim().is_empty() => text,
                _ if element.first_element_child().is_none() || text_of(element).is_some() => {
                    continue;
                }
                _ => return Err(self.invalid(element, "this attribute has no `Value`")),
            };
            let constant = is_constant
                .then(|| constant(&text, domain))
                .transpose()
                .map_err(|error| error.at(place.clone()))?;
            let text = if matches!(constant, Some(Value::Text(_))) {
                in_quotes(&text)
            } else {
                text.trim().to_owned()
            };
            entries.push(Entry {
                attribute: Attribute { node, name },
                domain,
                constant,
                text,
                place,
            });
        }
        Ok(entries)
    }

    /// With the defaults of the type graph for the nodes from `first` on, which a host graph has or a rule creates.
    pub fn complete_entries(&mut self, drawn: &Drawn, first: Node) -> Result<Vec<Entry>, Error> {
        let (mut entries, graph, schema) =
            (self.entries(drawn)?, &drawn.named.graph, &self.system.schema);
        let mut given = hashbrown::HashSet::<_>::from_iter(entries.iter().map(|own| own.attribute));
        let carried = graph
            .edges()
            .filter(|own| own.1.len() > 2)
            .map(|own| (own.1[2], own))
            .collect::<HashMap<_, _>>();
        let (color, mut lacking) = (|node: Node| graph.colors()[node as usize], Vec::new());
        for node in first..graph.node_count() as Node {
            let is_lacking =
                |given: &hashbrown::HashSet<_>, name| !given.contains(&Attribute { node, name });
            if !schema.attributes_of(color(node)).iter().any(|&name| is_lacking(&given, name)) {
                continue;
            }
            let (label, ends) = carried
                .get(&node)
                .map_or((None, [node; 2]), |(label, ends)| (Some(*label), [ends[0], ends[1]]));
            let fits = |(ty, wanted, _): &&(Item, [_; 2], _)| {
                label.map_or(matches!(ty, Item::Node(_)), |label| *ty == Item::Edge(label))
                    && (0..2).all(|end| Kin::fits(schema.kin(), wanted[end], color(ends[end])))
            };
            // The nearest type has the most types above it.
            let depth = |wanted: u32| {
                schema
                    .kin()
                    .map_or(0, |kin| kin.0.iter().filter(|row| row[wanted as usize]).count())
            };
            for (_, _, part) in self
                .types
                .defaults
                .iter()
                .filter(fits)
                .sorted_by_key(|own| std::cmp::Reverse(depth(own.1[0])))
            {
                entries.extend(
                    self.entries_of(drawn, Some(node), *part)?
                        .into_iter()
                        .filter(|own| given.insert(own.attribute)),
                );
            }
            lacking.extend(
                schema
                    .attributes_of(color(node))
                    .iter()
                    .copied()
                    .filter(|&name| is_lacking(&given, name)),
            );
        }
        self.system.schema.declared.iter_mut().for_each(|own| own.may_lack.extend(&lacking));
        Ok(entries)
    }

    pub fn clause(&self, drawn: &Drawn, entry: &Entry, value: Typed) -> Clause {
        let Attribute { node, name } = entry.attribute;
        let text = format!(
            "{}.{} = {}",
            drawn.named.names[node as usize],
            self.system.alphabet.attributes[name as usize],
            entry.text
        );
        Clause { term: value.term, text, place: entry.place.clone() }
    }

    /// What a left side or a condition asks. A variable that has no value yet gets that of its first attribute, which must be set.
    pub fn guards(
        &self,
        drawn: &Drawn,
        entries: &[Entry],
        variables: &mut Variables,
    ) -> Result<Vec<Clause>, Error> {
        for (entry, name) in entries.iter().filter_map(|own| Some((own, own.variable()?))) {
            variables.0.entry_ref(name).or_insert_with(|| entry.own());
        }
        let guard = |entry: &Entry| {
            Ok(self.clause(drawn, entry, entry.own().compared(Op::Eq, entry.value(variables)?)))
        };
        entries.iter().map(guard).collect()
    }

    /// The texts of those that are enabled.
    pub fn conditions(&self, parent: Element) -> Result<Vec<(String, Place)>, Error> {
        let all = children(parent, "AttrCondition")
            .flat_map(|all| children(all, "Condition"))
            .filter(is_enabled);
        let text =
            |own| text_of(own).ok_or_else(|| self.invalid(own, "this condition has no `Value`"));
        all.map(|own| Ok((text(own)?.trim().to_owned(), self.source.place_of(own))))
            .filter_ok(|own| !own.0.is_empty())
            .collect()
    }

    /// The parameters that a rule declares: the name, the type if we have it, and whether it is an input, with its value if
    /// it has one. AGG forgets the value of any other.
    pub fn parameters(&self, rule: Element<'a, 'i>) -> Result<Vec<Parameter<'a>>, Error> {
        let parameter = |element: Element<'a, 'i>| {
            let (name, domain) = (
                self.source.attribute(element, "name")?,
                element.attribute("type").and_then(domain_named),
            );
            let is_input = matches!(element.attribute("PTYPE"), Some("input" | "inout"));
            let text =
                element.attribute("value").filter(|own| is_input && !own.is_empty()).zip(domain);
            let value = text.map(|(text, domain)| {
                constant(text, domain).map(|own| Typed::constant(own, domain))
            });
            Ok(Parameter {
                name,
                domain,
                is_input,
                value: value
                    .transpose()
                    .map_err(|error| error.at(self.source.place_of(element)))?,
            })
        };
        children(rule, "Parameter").map(parameter).collect()
    }
}

pub(super) struct Parameter<'a> {
    pub name: &'a str,
    pub domain: Option<Domain>,
    pub is_input: bool,
    pub value: Option<Typed>,
}

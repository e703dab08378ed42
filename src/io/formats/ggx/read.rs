//! Reads an AGG grammar.

use hashbrown::HashMap;
use itertools::Itertools;
use roxmltree::Node as Element;

use super::features::{self, flag, is_enabled};
use super::types::Types;
use super::values::Variables;
use crate::base::{Namer, letter_names, limits};
use crate::io::formats::rule_sizes::RuleSizes;
use crate::io::formats::source::{Source, name_or};
use crate::io::formats::xml::{children, is};
use crate::kernel::graph::{Bounds, Item, Kin, Node};
use crate::rules::plain::{Identify, Layers, Named, Semantics, Start};
use crate::{Error, System};

pub(super) struct Reader<'a, 'i> {
    pub source: &'a Source<'a>,
    pub system: System,
    pub types: Types<'a, 'i>,
    pub sizes: RuleSizes,
}

/// A graph, after the items of the left side if it extends that.
#[derive(Default)]
pub(super) struct Drawn<'a, 'i> {
    pub named: Named,
    /// Its own, by their identifiers.
    pub items: HashMap<&'a str, Item>,
    /// For each of those, the node that has its attributes, and its element.
    pub owners: Vec<(Option<Node>, Element<'a, 'i>)>,
}

pub(crate) fn read_system(source: &Source, root: Element) -> Result<System, Error> {
    let mut grammars = root.descendants().filter(|&e| is(e, "GraphTransformationSystem"));
    let Some(grammar) = grammars.next() else {
        return Err(
            source.invalid(0, "this is no AGG grammar: it has no `GraphTransformationSystem`")
        );
    };
    let semantics = Semantics {
        is_simple: false,
        injective: flag(grammar, "injective"),
        identify: if flag(grammar, "identification") { Identify::Edges } else { Identify::All },
        deletes_dangling: !flag(grammar, "dangling"),
    };
    let system = System { semantics, is_from_agg: true, ..System::default() };
    let mut reader =
        Reader { source, system, types: Types::default(), sizes: RuleSizes::default() };
    features::vet(source, grammar, &mut reader.system.warnings)?;
    reader.types(grammar)?;
    children(grammar, "Graph").try_for_each(|graph| reader.start(graph))?;
    let (mut names, rules) =
        (Namer::default(), children(grammar, "Rule").filter(is_enabled).collect_vec());
    for (count, &rule) in (1..).zip(&rules) {
        let here = |error: Error| error.at(source.place_of(rule));
        limits::SYSTEM_RULES.check(count).map_err(here)?;
        let name = name_or(source.attribute(rule, "name")?, "rule").map_err(here)?;
        let rule = reader.rule(rule, names.fresh_with(&name, '#'), grammar)?;
        reader.system.rules.push(rule);
    }
    reader.order(grammar, &rules)?;
    let parts = |tag| children(grammar, "Constraints").flat_map(move |all| children(all, tag));
    let atoms = parts("Graphconstraint_Atomic").collect_vec();
    for formula in parts("Formula").filter(|own| is_enabled(own) && flag(grammar, "consistency")) {
        let constraint = reader.constraint(formula, &atoms)?;
        reader.system.schema.constraints.push(constraint);
    }
    Ok(reader.system)
}

impl<'a, 'i> Reader<'a, 'i> {
    pub fn invalid(&self, element: Element, message: impl Into<String>) -> Error {
        Error::invalid(message).at(self.source.place_of(element))
    }

    pub fn unsupported(&self, element: Element, what: &str) -> Error {
        Error::unsupported(format!("grafold does not support {what}"))
            .at(self.source.place_of(element))
    }

    fn start(&mut self, graph: Element<'a, 'i>) -> Result<(), Error> {
        let place = self.source.place_of(graph);
        let name = limits::START_GRAPHS
            .check(self.system.starts.len() + 1)
            .and_then(|()| name_or(graph.attribute("name").unwrap_or_default(), "Graph"))
            .map_err(|error| error.at(place.clone()))?;
        let (drawn, mut attributes) = (self.graph(graph, Drawn::default())?, Vec::new());
        for entry in self.complete_entries(&drawn, 0)? {
            let value = entry.value(&Variables::default())?.term.as_constant().cloned();
            attributes.push((
                entry.attribute,
                value.ok_or_else(|| Error::invalid("this has no value").at(entry.place))?,
            ));
        }
        self.system.starts.push(Start { attributes, ..Start::new(name, place, drawn.named) });
        Ok(())
    }

    /// Gives the rules their layers or their priorities, where a flag turns those on and they differ.
    fn order(&mut self, grammar: Element, rules: &[Element]) -> Result<(), Error> {
        let is_layered = flag(grammar, "layered");
        if !is_layered && !flag(grammar, "priority") {
            return Ok(());
        } else if let Some(&rule) =
            rules.iter().find(|own| is_layered && own.attribute("trigger") == Some("true"))
        {
            return Err(self.unsupported(rule, "a rule that is the trigger of its layer"));
        }
        let tag = if is_layered { "layer" } else { "priority" };
        let number = |&rule: &Element| {
            let text = features::value(rule, tag).filter(|own| !own.is_empty()).unwrap_or("0");
            text.parse::<i32>().map(|own| own.max(0) as u32).map_err(|_| {
                self.invalid(rule, format!("the {tag} is `{text:.20}`; write a number"))
            })
        };
        let own: Vec<_> = rules.iter().map(number).try_collect()?;
        // The priority 1 is the highest, and 0 the lowest.
        let rank = |number: &u32| if is_layered { *number } else { !number.wrapping_sub(1) };
        let numbers = own.iter().copied().sorted_by_key(rank).dedup().collect_vec();
        for (rule, own) in self.system.rules.iter_mut().zip(&own) {
            let position = numbers.partition_point(|other| rank(other) < rank(own)) as u32;
            *if is_layered { &mut rule.layer } else { &mut rule.priority } = position;
        }
        let (repeat, place) = (
            flag(grammar, "layeredLoop") && !flag(grammar, "resetGraph"),
            self.source.place_of(grammar),
        );
        self.system.layers =
            (is_layered && numbers.len() > 1).then_some(Layers { numbers, repeat, place });
        Ok(())
    }

    /// Adds the graph `element` to `base`, but for the items that that knows to be there. Such a node may get a subtype.
    pub fn graph(
        &self,
        element: Element<'a, 'i>,
        base: Drawn<'a, 'i>,
    ) -> Result<Drawn<'a, 'i>, Error> {
        let (Drawn { mut named, items: known, .. }, schema) = (base, &self.system.schema);
        let (graph, mut items, mut owners) = (&mut named.graph, HashMap::new(), Vec::new());
        for part in children(element, "Node").chain(children(element, "Edge")) {
            let id = self.source.attribute(part, "ID")?;
            let end = |name| match items.get(self.source.attribute(part, name)?) {
                Some(&Item::Node(node)) => Ok(node),
                _ => Err(self.invalid(part, format!("the {name} is no node of this graph"))),
            };
            let (ty, fresh) =
                (self.types.items.get(self.source.attribute(part, "type")?), Bounds::of(graph));
            let item = match (ty, is(part, "Node"), known.get(id)) {
                (Some(&Item::Node(color)), true, None) => Item::Node(graph.add_node(color)),
                (Some(&Item::Node(color)), true, Some(&Item::Node(node)))
                    if Kin::fits(schema.kin(), color, graph.colors()[node as usize]) =>
                {
                    Item::Node(node)
                }
                (Some(&Item::Node(color)), true, Some(&Item::Node(node)))
                    if Kin::fits(schema.kin(), graph.colors()[node as usize], color) =>
                {
                    graph.colors_mut()[node as usize] = color;
                    Item::Node(node)
                }
                (Some(&Item::Edge(label)), false, None) => {
                    let ends = [end("source")?, end("target")?];
                    let wanted = (label, ends.map(|end| graph.colors()[end as usize]));
                    if self.system.type_graph.as_ref().is_some_and(|all| !all.contains(&wanted)) {
                        return Err(self.invalid(part, "the type graph has no such edge"));
                    }
                    let carrier = schema.carriers.get(&label).map(|&color| graph.add_node(color));
                    graph.add_edge(label, ends.into_iter().chain(carrier));
                    Item::Edge(fresh.edges)
                }
                (Some(&Item::Edge(label)), false, Some(&Item::Edge(edge)))
                    if graph.label(edge) == label
                        && graph.nodes_of(edge)[..2] == [end("source")?, end("target")?] =>
                {
                    Item::Edge(edge)
                }
                (Some(_), _, Some(_)) => {
                    return Err(
                        self.invalid(part, "what is mapped here has another type or other ends")
                    );
                }
                _ => return Err(self.invalid(part, "this type is not declared")),
            };
            if items.insert(id, item).is_some() {
                return Err(self.invalid(part, "another item of this graph has this ID"));
            }
            owners.push(match item {
                Item::Node(node) => (Some(node), part),
                Item::Edge(edge) => (graph.nodes_of(edge).get(2).copied(), part),
            });
        }
        named.names = letter_names().take(named.graph.node_count()).collect();
        Ok(Drawn { named, items, owners })
    }

    /// Reads the graph `target` as an extension of `left`, along the morphism in `parent`. Also
    /// returns the items of `left` that are mapped.
    pub fn extension(
        &self,
        parent: Element<'a, 'i>,
        target: Element<'a, 'i>,
        left: &Drawn<'a, 'i>,
    ) -> Result<(Drawn<'a, 'i>, Vec<Item>), Error> {
        let mappings = children(parent, "Morphism").flat_map(|all| children(all, "Mapping"));
        let mut known = HashMap::new();
        for mapping in mappings.clone() {
            let Some(&item) = left.items.get(self.source.attribute(mapping, "orig")?) else {
                return Err(self.invalid(mapping, "`orig` is not on the left side"));
            };
            let image = self.source.attribute(mapping, "image")?;
            if known.iter().any(|(&other, &mapped)| mapped == item && other != image) {
                return Err(self.invalid(mapping, "`orig` is mapped twice"));
            }
            if known.insert(image, item).is_some_and(|other| other != item) {
                return Err(self.unsupported(mapping, "morphisms that merge nodes or edges"));
            }
        }
        let carrier = |item: &Item| match *item {
            Item::Edge(edge) => left.named.graph.nodes_of(edge).get(2).copied().map(Item::Node),
            Item::Node(_) => None,
        };
        let mapped = known.values().copied().chain(known.values().filter_map(carrier)).collect();
        let whole = self
            .graph(target, Drawn { named: left.named.clone(), items: known, owners: Vec::new() })?;
        match mappings
            .clone()
            .find(|m| m.attribute("image").is_some_and(|id| !whole.items.contains_key(id)))
        {
            Some(mapping) => {
                Err(self.invalid(mapping, "`image` is not in the graph that it should be in"))
            }
            None => Ok((whole, mapped)),
        }
    }
}

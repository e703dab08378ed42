//! The types of an AGG grammar, with their attributes, parents and multiplicities.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;
use roxmltree::Node as Element;

use super::features::type_graph_bounds;
use super::read::Reader;
use super::typed::domain_named;
use crate::Error;
use crate::base::{Name, Namer, limits};
use crate::io::formats::source::name_or;
use crate::io::formats::xml::{children, is};
use crate::kernel::graph::{Color, Item, Kin, Label};
use crate::rules::plain::{Bound, Counted, Domain, Hierarchy};

#[derive(Default)]
pub(super) struct Types<'a, 'i> {
    /// A node type is a colour, and an edge type a label.
    pub items: HashMap<&'a str, Item>,
    /// By identifier: the number of each attribute, and its type if that is a class of Java that we lack.
    pub attributes: HashMap<&'a str, (u32, Option<&'a str>)>,
    numbers: HashMap<(Name, Domain), u32>,
    namer: Namer,
    /// The items of the type graph, whose attributes are defaults: for a node its type, and for an edge its ends too.
    pub defaults: Vec<(Item, [Color; 2], Element<'a, 'i>)>,
}

impl<'a, 'i> Reader<'a, 'i> {
    pub fn types(&mut self, grammar: Element<'a, 'i>) -> Result<(), Error> {
        // AGG tells types of one name apart by their looks, which follow a `%`.
        let (mut names, mut typed) = ([Namer::default(), Namer::default()], Vec::new());
        let all = children(grammar, "Types").flat_map(|types| types.children());
        for element in all.clone().filter(|e| e.tag_name().name().ends_with("Type")) {
            let (whole, place) =
                (self.source.attribute(element, "name")?, self.source.place_of(element));
            let name = name_or(whole.rsplit_once('%').map_or(whole, |(name, _)| name), "_");
            let is_edge = is(element, "EdgeType") || whole.ends_with("[EDGE]:");
            let name = names[usize::from(is_edge)]
                .fresh_with(&name.map_err(|error| error.at(place.clone()))?, '#');
            let (alphabet, has_attributes) =
                (&mut self.system.alphabet, children(element, "AttrType").next().is_some());
            let ty = match is_edge {
                true => alphabet.label(name, 2 + usize::from(has_attributes)).map(Item::Edge),
                false => alphabet.color(name).map(Item::Node),
            };
            let ty = ty.map_err(|error| error.at(place))?;
            if self.types.items.insert(self.source.attribute(element, "ID")?, ty).is_some() {
                return Err(self.invalid(element, "another type has this ID"));
            }
            typed.extend((!is_edge || has_attributes).then_some((ty, element)));
        }
        // The types of the carriers come last, so that each element stands at its colour.
        typed.sort_by_key(|own| own.0);
        for &(ty, element) in &typed {
            let Item::Edge(label) = ty else { continue };
            let name = names[0].fresh_with(&self.system.alphabet.labels[label as usize].0, '#');
            let color = self
                .system
                .alphabet
                .color(name)
                .map_err(|error| error.at(self.source.place_of(element)))?;
            self.system.schema.carriers.insert(label, color);
        }
        let elements = typed.into_iter().map(|own| own.1).collect_vec();
        let ancestors = self.hierarchy(&elements)?;
        self.declarations(&elements, &ancestors)?;
        all.clone()
            .find(|&element| is(element, "Graph"))
            .map_or(Ok(()), |graph| self.type_graph(graph, type_graph_bounds(grammar)))
    }

    /// Returns, for each type, itself and all types above it.
    fn hierarchy(&mut self, elements: &[Element<'a, 'i>]) -> Result<Vec<Vec<Color>>, Error> {
        let parents = |&element: &Element<'a, 'i>| {
            let named = element
                .attributes()
                .filter(|own| own.name().trim_end_matches(char::is_numeric) == "parent");
            let ids = named
                .map(|own| Ok(own.value()))
                .chain(children(element, "Parent").map(|own| self.source.attribute(own, "pID")));
            let color = |id: Result<&str, Error>| match self.types.items.get(id?) {
                _ if is(element, "EdgeType") => {
                    Err(self.unsupported(element, "inheritance between edge types"))
                }
                Some(&Item::Node(color)) => Ok(color),
                _ => Err(self.invalid(element, "a parent of this type is no node type")),
            };
            ids.map(color).collect::<Result<Vec<_>, _>>()
        };
        let parents: Vec<_> = elements.iter().map(parents).try_collect()?;
        let mut ancestors = Vec::new();
        for (color, &element) in (0..).zip(elements) {
            let (mut above, mut done) = (indexmap::IndexSet::from([color]), 0);
            while let Some(&next) = above.get_index(done) {
                if parents[next as usize].contains(&color) {
                    return Err(self.invalid(element, "this type is its own ancestor"));
                }
                above.extend(&parents[next as usize]);
                limits::SUPERTYPES
                    .check(above.len() - 1)
                    .map_err(|error| error.at(self.source.place_of(element)))?;
                done += 1;
            }
            ancestors.push(Vec::from_iter(above));
        }
        let is_abstract = |color: usize| {
            elements[color]
                .attribute("abstract")
                .is_some_and(|own| own.eq_ignore_ascii_case("true"))
        };
        if let Some(first) = (0..elements.len()).find(|&color| !parents[color].is_empty()) {
            let mut kin = vec![vec![false; elements.len()]; elements.len()];
            ancestors.iter().enumerate().for_each(|(color, all)| {
                all.iter().for_each(|&above| kin[above as usize][color] = true)
            });
            let concrete =
                (0..elements.len() as Color).filter(|&color| !is_abstract(color as usize));
            let concrete = concrete
                .sorted_by_key(|&color| ancestors[color as usize].iter().rev().collect_vec())
                .collect();
            let place = self.source.place_of(elements[first]);
            self.system.schema.hierarchy =
                Some(Hierarchy { kin: Arc::new(Kin(kin)), concrete, place });
        }
        Ok(ancestors)
    }

    /// The number of an attribute or an input. Two of one name and different types are told apart as `name_2`.
    pub fn declare(&mut self, name: &str, domain: Domain) -> Result<u32, Error> {
        let (key, attributes) =
            ((name_or(name.trim(), "_")?, domain), &mut self.system.alphabet.attributes);
        let number = *self.types.numbers.entry(key.clone()).or_insert_with(|| {
            self.system.schema.declared.get_or_insert_default().domains.push(domain);
            attributes.insert_full(self.types.namer.fresh_with(&key.0, '_')).0 as u32
        });
        limits::ATTRIBUTES.check(attributes.len()).map(|()| number)
    }

    fn declarations(
        &mut self,
        elements: &[Element<'a, 'i>],
        ancestors: &[Vec<Color>],
    ) -> Result<(), Error> {
        let mut own = vec![Vec::new(); elements.len()];
        for (color, element) in elements
            .iter()
            .enumerate()
            .flat_map(|(color, &ty)| children(ty, "AttrType").map(move |own| (color, own)))
        {
            let [id, name, ty] =
                ["ID", "attrname", "typename"].map(|key| self.source.attribute(element, key));
            // Of an object that no graph and no rule has, it matters only that two may differ.
            let (domain, ty) = ty.map(|own| (domain_named(own), own))?;
            let number = self
                .declare(name?, domain.unwrap_or(Domain::Text))
                .map_err(|error| error.at(self.source.place_of(element)))?;
            if self.types.attributes.insert(id?, (number, domain.is_none().then_some(ty))).is_some()
            {
                return Err(self.invalid(element, "another attribute has this ID"));
            }
            own[color].push(number);
        }
        if let Some(declared) = &mut self.system.schema.declared {
            let inherited = |all: &Vec<Color>| {
                all.iter()
                    .flat_map(|&above| &own[above as usize])
                    .copied()
                    .sorted()
                    .dedup()
                    .collect()
            };
            declared.by_type = ancestors.iter().map(inherited).collect();
        }
        Ok(())
    }

    /// It is turned off unless there are `bounds`, which name the multiplicities that count.
    fn type_graph(&mut self, graph: Element<'a, 'i>, bounds: Option<&[&str]>) -> Result<(), Error> {
        let (mut colors, mut edges) = (HashMap::new(), HashSet::<(Label, [Color; 2])>::new());
        for part in children(graph, "Node").chain(children(graph, "Edge")) {
            let (ty, ends) = match self.place_in_type_graph(part, &colors) {
                Err(_) if bounds.is_none() => continue,
                found => found?,
            };
            colors
                .extend(part.attribute("ID").filter(|_| is(part, "Node")).map(|id| (id, ends[0])));
            self.types.defaults.push((ty, ends, part));
            let Some(bounds) = bounds else { continue };
            let Item::Edge(label) = ty else {
                self.bound(part, "source", bounds, (ends[0], None))?;
                continue;
            };
            for (side, end) in [("target", 0), ("source", 1)] {
                self.bound(
                    part,
                    side,
                    bounds,
                    (ends[end], Some(Counted { label, end, other: ends[1 - end] })),
                )?;
            }
            let (kin, count) =
                (self.system.schema.kin(), self.system.alphabet.types.len() as Color);
            let [sources, targets] =
                ends.map(|end| (0..count).filter(|&own| Kin::fits(kin, end, own)).collect_vec());
            edges.extend(itertools::iproduct!(sources, targets).map(|ends| (label, ends.into())));
            limits::TYPE_EDGES
                .check(edges.len())
                .map_err(|error| error.at(self.source.place_of(part)))?;
        }
        self.system.type_graph = bounds.map(|_| edges);
        Ok(())
    }

    /// Its type, and those of its ends. A node is both of its own.
    fn place_in_type_graph(
        &self,
        part: Element,
        colors: &HashMap<&str, Color>,
    ) -> Result<(Item, [Color; 2]), Error> {
        let end = |name| {
            let found = colors.get(self.source.attribute(part, name)?).copied();
            found.ok_or_else(|| self.invalid(part, format!("the {name} is no node of this graph")))
        };
        match (self.types.items.get(self.source.attribute(part, "type")?), is(part, "Node")) {
            (Some(&ty @ Item::Node(color)), true) => Ok((ty, [color; 2])),
            (Some(&ty @ Item::Edge(_)), false) => Ok((ty, [end("source")?, end("target")?])),
            _ => Err(self.invalid(part, "this type is not declared")),
        }
    }

    fn bound(
        &mut self,
        part: Element,
        side: &str,
        counted: &[&str],
        (of, edges): (Color, Option<Counted>),
    ) -> Result<(), Error> {
        let [least, most] = ["min", "max"].map(|end| {
            let key = format!("{side}{end}");
            match part.attribute(&*key).map(str::trim).filter(|_| counted.contains(&&*key)) {
                None | Some("" | "*" | "-1") => Ok(None),
                Some(text) => text.parse::<u16>().map(|own| Some(own.into())).map_err(|_| {
                    self.invalid(part, format!("`{key}` is `{text:.20}`; a multiplicity is a number up to 65535, or `*`"))
                }),
            }
        });
        let (least, most, place) = (least?.unwrap_or(0), most?, self.source.place_of(part));
        if most.is_some_and(|most| most < least) {
            return Err(self.invalid(part, format!("`{side}min` is more than `{side}max`")));
        }
        self.system.schema.bounds.extend((least > 0 || most.is_some()).then_some(Bound {
            of,
            edges,
            least,
            most,
            place,
        }));
        Ok(())
    }
}

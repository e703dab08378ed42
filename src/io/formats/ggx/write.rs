//! Writes the XML of an AGG grammar.

use std::io;

use indexmap::IndexSet;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, Event};

use crate::base::{Name, limits, printable};
use crate::io::formats::require_readable;
use crate::{Error, Format};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Node,
    Nonterminal,
    Selector,
    Tentacle,
    Loop,
}

pub(super) type Types = IndexSet<(Kind, Name)>;

/// Nodes by their types, and edges as type, source and target.
#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<usize>,
    pub edges: Vec<[usize; 3]>,
}

/// A graph, and the items of the left side with their images in it. Items are counted nodes first.
pub(super) type Mapped = (Graph, Vec<[usize; 2]>);

pub(super) struct Span {
    pub name: String,
    pub left: Graph,
    pub right: Mapped,
    pub forbidden: Vec<Mapped>,
}

#[derive(Default)]
pub(super) struct Contents {
    flags: Vec<&'static str>,
    pub types: Types,
    hosts: Vec<(String, Graph)>,
    rules: Vec<Span>,
    size: usize,
    /// So many types are known to have names that XML can hold.
    vetted: usize,
}

impl Graph {
    fn size(&self) -> usize {
        self.nodes.len() + self.edges.len()
    }
}

impl Contents {
    pub fn new(flags: Vec<&'static str>) -> Self {
        Self { flags, ..Self::default() }
    }

    pub fn rule_count(&self) -> usize {
        self.rules.len()
    }

    pub fn add_host(&mut self, name: &str, graph: Graph) -> Result<(), Error> {
        self.admit(name, graph.size()).map(|()| self.hosts.push((name.to_owned(), graph)))
    }

    pub fn add_rule(&mut self, make: impl FnOnce(&mut Types) -> Span) -> Result<(), Error> {
        // Reading the text back would tell as well, but only when all of it is written.
        require_readable(Format::Ggx, limits::SYSTEM_RULES.check(self.rules.len() + 1))?;
        let rule = make(&mut self.types);
        let mapped =
            [&rule.right].into_iter().chain(&rule.forbidden).map(|(graph, _)| graph.size());
        self.admit(&rule.name, rule.left.size() + mapped.sum::<usize>())
            .map(|()| self.rules.push(rule))
    }

    /// Checks the name and the size of a graph or a rule, and the names of the new types.
    fn admit(&mut self, name: &str, size: usize) -> Result<(), Error> {
        limits::GGX_SIZE.add(&mut self.size, size)?;
        let known = std::mem::replace(&mut self.vetted, self.types.len());
        let names = self.types[known..].iter().map(|(_, name)| name.as_str());
        match names.chain([name]).find(|name| printable(name) != *name).map(printable) {
            Some(name) => Err(Error::unsupported(format!(
                ".ggx cannot hold the control character in `{name}`"
            ))),
            None => Ok(()),
        }
    }

    pub fn write(&self, warnings: &mut Vec<String>) -> String {
        if let Some((_, name)) = self.types.iter().find(|(_, name)| name.contains('%')) {
            warnings.push(format!("AGG shows the name `{name}` only up to its %"));
        }
        let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
        document(&mut xml, self).expect("a vector has room");
        String::from_utf8(xml.into_inner()).expect("it was written from strings") + "\n"
    }
}

type Xml = Writer<Vec<u8>>;

fn empty(xml: &mut Xml, tag: &str, attributes: &[(&str, &str)]) -> io::Result<()> {
    xml.create_element(tag).with_attributes(attributes.iter().copied()).write_empty().map(drop)
}

fn nested(
    xml: &mut Xml,
    tag: &str,
    attributes: &[(&str, &str)],
    content: impl FnOnce(&mut Xml) -> io::Result<()>,
) -> io::Result<()> {
    let element = xml.create_element(tag).with_attributes(attributes.iter().copied());
    element.write_inner_content(content).map(drop)
}

fn tagged(xml: &mut Xml, tag: &str, value: &str) -> io::Result<()> {
    empty(xml, "TaggedValue", &[("Tag", tag), ("TagValue", value)])
}

/// AGG's identifiers are `I` and a number. The types take the first ones.
fn id(number: usize) -> String {
    format!("I{}", number + 1)
}

fn document(
    xml: &mut Xml,
    Contents { flags, types, hosts, rules, .. }: &Contents,
) -> io::Result<()> {
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let (system, mut next) = (id(types.len()), types.len() + 1);
    let system = [("ID", &*system), ("directed", "true"), ("name", "GraGra"), ("parallel", "true")];
    nested(xml, "Document", &[("version", "1.0")], |xml| {
        nested(xml, "GraphTransformationSystem", &system, |xml| {
            ["CSP"]
                .iter()
                .chain(flags)
                .chain(&["NACs"])
                .try_for_each(|flag| tagged(xml, flag, "true"))?;
            tagged(xml, "TypeGraphLevel", "DISABLED")?;
            nested(xml, "Types", &[], |xml| write_types(xml, types))?;
            let blank = [("Graph".to_owned(), Graph::default())];
            for (name, host) in if hosts.is_empty() { &blank[..] } else { hosts } {
                write_graph(xml, host, &mut next, ["HOST", name])?;
            }
            rules.iter().try_for_each(|rule| write_rule(xml, rule, &mut next))
        })
    })
}

fn write_types(xml: &mut Xml, types: &Types) -> io::Result<()> {
    for (number, (kind, name)) in types.iter().enumerate() {
        // AGG tells types apart by their looks as well as by their names.
        let (tag, look, sort) = match kind {
            Kind::Node => ("NodeType", "CIRCLE", "NODE"),
            Kind::Nonterminal => ("NodeType", "RECT", "NODE"),
            Kind::Selector => ("EdgeType", "SOLID_LINE", "EDGE"),
            Kind::Tentacle => ("EdgeType", "DASH_LINE", "EDGE"),
            Kind::Loop => ("EdgeType", "DOT_LINE", "EDGE"),
        };
        let name = format!("{name}%:{look}:java.awt.Color[r=0,g=0,b=0]:[{sort}]:");
        empty(xml, tag, &[("ID", &id(number)), ("abstract", "false"), ("name", &name)])?;
    }
    Ok(())
}

fn write_rule(xml: &mut Xml, rule: &Span, next: &mut usize) -> io::Result<()> {
    let (own, left) = (id(*next), *next + 1);
    *next = left;
    let mapped = |xml: &mut Xml, (graph, map): &Mapped, next: &mut usize, role| {
        let first = *next;
        write_graph(xml, graph, next, role)?;
        nested(xml, "Morphism", &[("name", &rule.name)], |xml| {
            let mapping = |[item, image]: &[usize; 2]| {
                empty(xml, "Mapping", &[("image", &id(first + image)), ("orig", &id(left + item))])
            };
            map.iter().try_for_each(mapping)
        })
    };
    nested(xml, "Rule", &[("ID", &own), ("formula", "true"), ("name", &rule.name)], |xml| {
        write_graph(xml, &rule.left, next, ["LHS", "Left"])?;
        mapped(xml, &rule.right, next, ["RHS", "Right"])?;
        if !rule.forbidden.is_empty() {
            nested(xml, "ApplCondition", &[], |xml| {
                let mut conditions = rule.forbidden.iter();
                conditions.try_for_each(|graph| {
                    nested(xml, "NAC", &[], |xml| mapped(xml, graph, next, ["NAC", "Nac"]))
                })
            })?;
        }
        tagged(xml, "layer", "0").and_then(|()| tagged(xml, "priority", "0"))
    })
}

/// Its nodes, its edges and the graph itself take the `next` identifiers.
fn write_graph(
    xml: &mut Xml,
    graph: &Graph,
    next: &mut usize,
    [kind, name]: [&str; 2],
) -> io::Result<()> {
    let first = std::mem::replace(next, *next + graph.size() + 1);
    let first_edge = first + graph.nodes.len();
    let own = id(first_edge + graph.edges.len());
    nested(xml, "Graph", &[("ID", &own), ("kind", kind), ("name", name)], |xml| {
        for (node, &ty) in graph.nodes.iter().enumerate() {
            let [x, y] = [node % 4, node / 4].map(|cell| (60 + 110 * cell).to_string());
            nested(xml, "Node", &[("ID", &id(first + node)), ("type", &id(ty))], |xml| {
                empty(xml, "NodeLayout", &[("X", &x), ("Y", &y)])
            })?;
        }
        (first_edge..).zip(&graph.edges).try_for_each(|(edge, &[ty, source, target])| {
            let [own, ty, source, target] = [edge, ty, first + source, first + target].map(id);
            empty(
                xml,
                "Edge",
                &[("ID", &own), ("source", &source), ("target", &target), ("type", &ty)],
            )
        })
    })
}

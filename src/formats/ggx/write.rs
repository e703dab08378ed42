//! Writes the reversed grammar for AGG, encoded as in section 4.3.3 of the thesis.
//!
//! AGG has no hyperedges, so a nonterminal edge becomes a node with one edge for each tentacle, typed
//! by its index. It matches injectively, so each merged instance becomes a rule.

use std::io;

use indexmap::IndexSet;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, Event};

use crate::draw::printable;
use crate::formats::require_no_blocked;
use crate::heap::{MergePattern, NULL, Name};
use crate::{Error, Grammar, Rule, limits};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Node,
    Nonterminal,
    Selector,
    Tentacle,
}

type Types = IndexSet<(Kind, Name)>;

/// Nodes by their types, and edges as type, source and target.
#[derive(Default)]
struct Graph {
    nodes: Vec<usize>,
    edges: Vec<[usize; 3]>,
}

/// The first `kept` nodes of its two sides are the same.
struct Reversed {
    name: String,
    sides: [Graph; 2],
    kept: usize,
}

pub(in crate::formats) fn write_grammar(
    grammar: &Grammar,
    warnings: &mut Vec<String>,
) -> Result<String, Error> {
    require_no_blocked(grammar, ".ggx")?;
    let (mut types, mut rules, mut size) = (Types::new(), Vec::new(), 0);
    for (number, rule) in grammar.rules().iter().enumerate() {
        let placed = |error: Error| error.at(rule.place().clone());
        let known = types.len();
        for merge in grammar.merges(number).map_err(placed)? {
            let reversed = reverse(rule, &merge, &mut types);
            size += reversed.sides.iter().map(|g| g.nodes.len() + g.edges.len()).sum::<usize>();
            limits::GGX_SIZE.check(size).map_err(placed)?;
            rules.push(reversed);
        }
        if let Some((_, name)) = types[known..].iter().find(|(_, n)| printable(n) != **n) {
            let message =
                format!(".ggx cannot hold the control character in `{}`", printable(name));
            return Err(placed(Error::unsupported(message)));
        }
    }
    if types.contains(&(Kind::Node, Name::new_static(NULL))) {
        warnings.push("in AGG an external node matches only its own type, and never NULL".into());
    }
    if let Some((_, name)) = types.iter().find(|(_, name)| name.contains('%')) {
        warnings.push(format!("AGG shows the name `{name}` only up to its %"));
    }
    let mut selectors = grammar.rules().iter().flat_map(|rule| &rule.body.selectors);
    if selectors.any(|selector| selector.annotation.is_some()) {
        warnings.push(".ggx cannot hold the annotations of selectors, so they are left out".into());
    }
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    document(&mut xml, &types, &rules).expect("a vector has room");
    Ok(String::from_utf8(xml.into_inner()).expect("it was written from strings") + "\n")
}

fn reverse(rule: &Rule, merge: &MergePattern, types: &mut Types) -> Reversed {
    let mut ty = |kind, name: &str| types.insert_full((kind, name.into())).0;
    let (body, mut left) = (&rule.body, Graph::default());
    let mut image = vec![usize::MAX; body.nodes.len()];
    for (&node, &class) in body.externals.iter().zip(&merge.0) {
        image[node] = class.into();
        if image[node] == left.nodes.len() {
            left.nodes.push(ty(Kind::Node, &body.nodes[node].ty));
        }
    }
    let others = (0..body.nodes.len()).filter(|node| !body.externals.contains(node));
    let (inner, constants): (Vec<_>, Vec<_>) = others.partition(|&node| body.is_inner(node));
    let kept = left.nodes.len() + constants.len();
    for node in constants.into_iter().chain(inner) {
        image[node] = left.nodes.len();
        left.nodes.push(ty(Kind::Node, &body.nodes[node].ty));
    }
    for selector in &body.selectors {
        let label = ty(Kind::Selector, &selector.label);
        left.edges.push([label, image[selector.source], image[selector.target]]);
    }
    let mut right = Graph { nodes: left.nodes[..kept].to_vec(), edges: Vec::new() };
    let mut hyperedge = |graph: &mut Graph, label: &str, nodes: &[usize]| {
        let own = graph.nodes.len();
        graph.nodes.push(ty(Kind::Nonterminal, label));
        for (index, &node) in nodes.iter().enumerate() {
            graph.edges.push([ty(Kind::Tentacle, &index.to_string()), own, image[node]]);
        }
    };
    body.hyperedges.iter().for_each(|edge| hyperedge(&mut left, &edge.label, &edge.nodes));
    hyperedge(&mut right, rule.nonterminal(), &body.externals);
    let merges = (0..).zip(&merge.0).any(|(position, &class)| position != class);
    let name = if merges { format!("{}{:?}", rule.name(), merge.0) } else { rule.name() };
    Reversed { name, sides: [left, right], kept }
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

fn document(xml: &mut Xml, types: &Types, rules: &[Reversed]) -> io::Result<()> {
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let (system, host) = (id(types.len()), id(types.len() + 1));
    let system = [("ID", &*system), ("directed", "true"), ("name", "GraGra"), ("parallel", "true")];
    nested(xml, "Document", &[("version", "1.0")], |xml| {
        nested(xml, "GraphTransformationSystem", &system, |xml| {
            for flag in ["CSP", "injective", "dangling", "identification", "NACs"] {
                tagged(xml, flag, "true")?;
            }
            tagged(xml, "TypeGraphLevel", "DISABLED")?;
            nested(xml, "Types", &[], |xml| write_types(xml, types))?;
            empty(xml, "Graph", &[("ID", &host), ("kind", "HOST"), ("name", "Graph")])?;
            let mut next = types.len() + 2;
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
        };
        let name = format!("{name}%:{look}:java.awt.Color[r=0,g=0,b=0]:[{sort}]:");
        empty(xml, tag, &[("ID", &id(number)), ("abstract", "false"), ("name", &name)])?;
    }
    Ok(())
}

fn write_rule(xml: &mut Xml, rule: &Reversed, next: &mut usize) -> io::Result<()> {
    let mut take = |count: usize| std::mem::replace(next, *next + count);
    let own = id(take(1));
    let firsts = rule.sides.each_ref().map(|side| take(side.nodes.len() + side.edges.len() + 1));
    nested(xml, "Rule", &[("ID", &own), ("formula", "true"), ("name", &rule.name)], |xml| {
        write_graph(xml, &rule.sides[0], firsts[0], ["LHS", "Left"])?;
        write_graph(xml, &rule.sides[1], firsts[1], ["RHS", "Right"])?;
        nested(xml, "Morphism", &[("name", &rule.name)], |xml| {
            (0..rule.kept).try_for_each(|node| {
                let [orig, image] = firsts.map(|first| id(first + node));
                empty(xml, "Mapping", &[("image", &image), ("orig", &orig)])
            })
        })?;
        tagged(xml, "layer", "0").and_then(|()| tagged(xml, "priority", "0"))
    })
}

/// Its nodes, its edges and the graph itself take the identifiers from `first` on.
fn write_graph(
    xml: &mut Xml,
    graph: &Graph,
    first: usize,
    [kind, name]: [&str; 2],
) -> io::Result<()> {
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

//! Reads a system of GTXL, or the graphs of GXL as a system with no rules.

use hashbrown::{HashMap, HashSet};
use roxmltree::Node;

use super::graph::{Identified, read_graph};
use super::{children, expect_only, is, only_child};
use crate::formats::source::{Source, normal_name};
use crate::formats::xml;
use crate::graph::{Bounds, Item};
use crate::heap::Name;
use crate::system::{Alphabet, Identify, Rule, Semantics, Start};
use crate::translate::Namer;
use crate::{Error, System, limits};

pub(in crate::formats) fn read_system(source: &Source) -> Result<System, Error> {
    let document = xml::parse(source)?;
    let mut root = document.root_element();
    if is(root, "gtxl") {
        expect_only(source, root, &["gts"])?;
        root = only_child(source, root, "GTS")?;
    }
    let holders = if is(root, "gts") {
        expect_only(source, root, &["attr", "initial", "rule"])?;
        children(root, "initial").collect()
    } else if is(root, "gxl") {
        vec![root]
    } else {
        let message = "this is neither GTXL nor GXL: it starts with no `GTS` and no `gxl`";
        return Err(Error::invalid(message).at(source.place_of(root)));
    };
    let semantics = Semantics { injective: false, identify: Identify::Edges, deletes_dangling: true };
    let (mut system, mut names) = (System { semantics, ..System::default() }, Namer::default());
    for holder in holders {
        expect_only(source, holder, &["graph"])?;
        for element in children(holder, "graph") {
            let name = normal_name(element.attribute("id").unwrap_or_default().into());
            let name = names.fresh_with(&name.unwrap_or("graph".into()), '#');
            let place = source.place_of(element);
            let graph = read_graph(source, element, &mut system.alphabet)?.named;
            system.starts.push(Start { name, place, graph });
        }
    }
    let mut names = Namer::default();
    for (count, element) in (1..).zip(children(root, "rule")) {
        let here = |error: Error| error.at(source.place_of(element));
        limits::SYSTEM_RULES.check(count).map_err(here)?;
        let name = normal_name(source.attribute(element, "id")?.into()).map_err(here)?;
        system.rules.push(rule(source, element, names.fresh_with(&name, '#'), &mut system.alphabet)?);
    }
    Ok(system)
}

fn rule(source: &Source, element: Node, name: Name, alphabet: &mut Alphabet) -> Result<Rule, Error> {
    let place = source.place_of(element);
    expect_only(source, element, &["attr", "lhs", "rhs", "mapping"])?;
    let mut side = |tag| {
        let side = only_child(source, element, tag)?;
        expect_only(source, side, &["rulegraph"])?;
        let holder = only_child(source, side, "RuleGraph")?;
        expect_only(source, holder, &["graph"])?;
        let graph = read_graph(source, only_child(source, holder, "Graph")?, alphabet)?;
        let size = Bounds::of(&graph.named.graph).items().count();
        limits::SYSTEM_RULE_SIZE.check(size).map_err(|error| error.at(source.place_of(side)))?;
        Ok::<_, Error>(graph)
    };
    let (left, right) = (side("LHS")?, side("RHS")?);
    let kept = mapping(source, only_child(source, element, "Mapping")?, &name, [&left, &right])?;
    let (left, right) = (left.named, right.named);
    let (mut whole, mut names) = (left.clone(), Namer::default());
    left.names.iter().for_each(|name| _ = names.fresh_with(name, '#'));
    let mut nodes = Vec::new();
    for ((node, &color), name) in (0..).zip(right.graph.colors()).zip(&right.names) {
        nodes.push(match kept.get(&Item::Node(node)) {
            Some(&Item::Node(old)) => old,
            _ => {
                whole.names.push(names.fresh_with(name, '#'));
                whole.graph.add_node(color)
            }
        });
    }
    let mut is_alike = right.graph.colors().iter().eq(nodes.iter().map(|&n| &whole.graph.colors()[n as usize]));
    for (edge, (label, ends)) in (0..).zip(right.graph.edges()) {
        let ends = Vec::from_iter(ends.iter().map(|&end| nodes[end as usize]));
        match kept.get(&Item::Edge(edge)) {
            Some(&Item::Edge(old)) => {
                is_alike &= left.graph.label(old) == label && left.graph.nodes_of(old) == ends;
            }
            _ => whole.graph.add_edge(label, ends),
        }
    }
    if !is_alike {
        let message = format!("`{name}` maps an item to one with another label or other nodes");
        return Err(Error::invalid(message).at(place));
    }
    let kept: HashSet<_> = kept.into_values().collect();
    let deleted = Bounds::of(&left.graph).items().filter(|item| !kept.contains(item)).collect();
    Rule::new((name, place), left.graph, whole, deleted)
}

/// For each item on the right that is kept, the item on the left.
fn mapping(
    source: &Source,
    element: Node,
    rule: &str,
    [left, right]: [&Identified; 2],
) -> Result<HashMap<Item, Item>, Error> {
    expect_only(source, element, &["attr", "mapelem"])?;
    let mut kept = HashMap::new();
    for pair in children(element, "mapelem") {
        let here = |error: Error| error.at(source.place_of(pair));
        let item = |attribute, graph: &Identified, side| {
            let id = source.attribute(pair, attribute)?;
            let absent = || here(Error::invalid(format!("`{id}` is not on the {side} side")));
            graph.items.get(id).copied().ok_or_else(absent)
        };
        let (from, to) = (item("from", left, "left")?, item("to", right, "right")?);
        if from.like(0) != to.like(0) {
            return Err(here(Error::invalid("a node and an edge cannot be mapped to each other")));
        } else if kept.iter().any(|(&other, &old)| old == from && other != to) {
            return Err(here(Error::invalid("`from` is mapped twice")));
        } else if kept.insert(to, from).is_some_and(|other| other != from) {
            let what = if matches!(from, Item::Node(_)) { "nodes" } else { "edges" };
            let message = format!("grafold does not support rules that merge {what}, as `{rule}` does");
            return Err(here(Error::unsupported(message)));
        }
    }
    Ok(kept)
}

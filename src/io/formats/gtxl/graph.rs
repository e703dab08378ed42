//! Reads one graph of GXL.

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;
use roxmltree::Node;

use super::expect_only;
use crate::Error;
use crate::base::{DEFAULT_TYPE, Name, limits};
use crate::io::formats::source::{Source, normal_name};
use crate::io::formats::xml::{children, is};
use crate::kernel::graph::{self, Item};
use crate::rules::plain::{Alphabet, Named};

/// A graph, and its items by their identifiers, which hold only within it.
#[derive(Default)]
pub(super) struct Identified<'a> {
    pub named: Named,
    pub items: HashMap<&'a str, Item>,
}

/// Attributes of nodes and edges that mean nothing to the rewriting.
const REMARKS: [&str; 3] = ["id", "name", "layout"];

pub(super) fn read_graph<'a>(
    source: &Source,
    element: Node<'a, '_>,
    alphabet: &mut Alphabet,
) -> Result<Identified<'a>, Error> {
    expect_only(source, element, &["attr", "node", "edge", "rel"])?;
    let (Identified { mut named, mut items }, mut names) = (Identified::default(), HashSet::new());
    let edges = element.children().filter(|&child| is(child, "edge") || is(child, "rel"));
    for part in children(element, "node").chain(edges) {
        let here = |error: Error| error.at(source.place_of(part));
        expect_only(source, part, if is(part, "rel") { &["attr", "relend"] } else { &["attr"] })?;
        let label = label(source, part)?;
        let item = if is(part, "node") {
            let name = normal_name(source.attribute(part, "id")?.into()).map_err(here)?;
            if !names.insert(name.clone()) {
                return Err(here(Error::invalid("another node of this graph has this id")));
            }
            named.names.push(name);
            let color = alphabet.color(label.unwrap_or(DEFAULT_TYPE.into())).map_err(here)?;
            Item::Node(named.graph.add_node(color))
        } else {
            let ends = ends(source, part, &items)?;
            limits::SYSTEM_RANK.check(ends.len()).map_err(here)?;
            let label = label.ok_or_else(|| here(Error::invalid("this edge has no `label`")))?;
            named.graph.add_edge(alphabet.label(label, ends.len()).map_err(here)?, ends);
            Item::Edge(named.graph.edge_count() as u32 - 1)
        };
        if part.attribute("id").is_some_and(|id| items.insert(id, item).is_some()) {
            return Err(here(Error::invalid("another item of this graph has this id")));
        }
    }
    Ok(Identified { named, items })
}

fn label(source: &Source, part: Node) -> Result<Option<Name>, Error> {
    let mut label = None;
    for attribute in children(part, "attr") {
        let here = |error: Error| error.at(source.place_of(attribute));
        match source.attribute(attribute, "name")? {
            "label" if label.is_some() => {
                return Err(here(Error::invalid("this is a second label")));
            }
            "label" => {
                let texts = attribute.descendants().filter(Node::is_text).filter_map(|t| t.text());
                label = Some(normal_name(texts.collect::<String>().trim().into()).map_err(here)?);
            }
            name if REMARKS.contains(&name) => {}
            name => {
                let message = format!("grafold does not support attributes, such as `{name}`");
                return Err(here(Error::unsupported(message)));
            }
        }
    }
    Ok(label)
}

/// The nodes of an edge, by their `startorder` if they have one and else as they are written.
fn ends(
    source: &Source,
    edge: Node,
    items: &HashMap<&str, Item>,
) -> Result<Vec<graph::Node>, Error> {
    let invalid = |at, message: String| Error::invalid(message).at(source.place_of(at));
    let node = |element, attribute| {
        let id = source.attribute(element, attribute)?;
        match items.get(id) {
            Some(&Item::Node(node)) => Ok(node),
            _ => Err(invalid(element, format!("`{id}` is no node of this graph"))),
        }
    };
    if is(edge, "edge") {
        return Ok(vec![node(edge, "from")?, node(edge, "to")?]);
    }
    let mut ends = Vec::new();
    for end in children(edge, "relend") {
        let order =
            end.attribute("startorder").map(|order| order.trim().parse::<i64>()).transpose();
        let order = order.map_err(|_| invalid(end, "`startorder` is not a number".into()))?;
        ends.push((order, node(end, "target")?));
    }
    let orders = ends.iter().filter_map(|(order, _)| *order);
    if orders.clone().next().is_some() && orders.unique().count() < ends.len() {
        return Err(invalid(edge, "each `relend` needs a `startorder` of its own".into()));
    }
    ends.sort_by_key(|(order, _)| *order);
    Ok(ends.into_iter().map(|(_, node)| node).collect())
}

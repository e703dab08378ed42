//! Start graphs and type graphs.

use std::collections::{BTreeMap, HashMap};

use super::aspects::Content;
use super::expression::Expression;
use super::gxl::{Drawing, DrawnEdge};
use crate::groove::{Kind, Labels, Multiplicity, Parts, Typing};
use crate::state::{Edge, Sort};
use crate::{Error, limits};

fn label(content: Content, edge: &DrawnEdge, labels: &mut Labels) -> Result<u32, Error> {
    let (kind, text) = match content {
        Content::Text(text) => Kind::split(text),
        Content::Literal(text) => (Kind::Plain, text),
        _ => return Err(Error::invalid("this prefix has no meaning in this kind of graph")),
    };
    if kind != Kind::Plain && edge.from != edge.to {
        return Err(Error::invalid("a type or a flag must be on a loop"));
    }
    labels.number(kind, text)
}

/// Sets the start graph to the union of `drawings`, in which nodes with the same `id:` are one.
pub(super) fn read_start(drawings: &[Drawing], parts: &mut Parts) -> Result<(), Error> {
    let mut named = HashMap::new();
    let (mut places, mut origins) = (Vec::new(), Vec::new());
    for drawing in drawings {
        let (mut ids, mut values) = (HashMap::new(), HashMap::new());
        for edge in drawing.edges.iter().filter(|edge| edge.from == edge.to) {
            match edge.aspects()?.content {
                Content::Id(id) => _ = ids.insert(edge.from, id),
                Content::Data(sort, text) => {
                    let value =
                        Expression::parse(text).and_then(|value| value.constant(Some(sort)));
                    values
                        .insert(edge.from, parts.values.number(value.map_err(|e| edge.blame(e))?));
                }
                _ => {}
            }
        }
        let mut nodes = Vec::new();
        for (node, (name, place)) in drawing.nodes.iter().enumerate() {
            let mut add = |name: &str| {
                parts.start_names.push(name.to_owned());
                places.push(place);
                parts.start.add_node(0)
            };
            nodes.push(match (values.get(&node), ids.get(&node)) {
                (Some(&value), _) => Err(value),
                (_, Some(&id)) => Ok(*named.entry(id).or_insert_with(|| add(id))),
                _ => Ok(add(name)),
            });
        }
        for edge in &drawing.edges {
            let added = add_edge(edge, [nodes[edge.from], nodes[edge.to]], parts)
                .map_err(|e| edge.blame(e))?;
            origins.extend(added.map(|added| (added, edge)));
        }
    }
    for edges in [&mut parts.start.edges, &mut parts.start.fields] {
        edges.sort_unstable();
        edges.dedup();
    }

    let Some(typing) = &parts.typing else { return Ok(()) };
    let mut types = vec![Vec::new(); places.len()];
    for edge in parts.start.edges.iter().filter(|edge| parts.labels.get(edge.label).0 == Kind::Type)
    {
        types[edge.from as usize].push(edge.label);
    }
    for (own, place) in types.iter().zip(places) {
        if !matches!(own[..], [own] if typing.subtypes.contains_key(&own) && !typing.abstracts.contains(&own))
        {
            let message =
                "this node needs exactly one type, which the type graph has and is not abstract";
            return Err(Error::invalid(message).at(place.clone()));
        }
    }
    for ((from, label, to), edge) in origins {
        let ends = (types[from as usize][0], label, to.map(|to| types[to as usize][0]));
        if parts.labels.get(label).0 != Kind::Type && !typing.edges.contains(&ends) {
            return Err(edge.blame(Error::invalid("the type graph has no such edge")));
        }
    }
    Ok(())
}

/// An end is a node or else a value. Returns the source, the label and the node that it leads to.
fn add_edge(
    edge: &DrawnEdge,
    [from, to]: [Result<u32, u32>; 2],
    parts: &mut Parts,
) -> Result<Option<(u32, u32, Option<u32>)>, Error> {
    let aspects = edge.aspects()?;
    let (label, to) = match aspects.content {
        _ if aspects.role.is_some() => return Err(Error::invalid("only a rule has roles")),
        Content::Id(_) | Content::Data(..) | Content::Colour if edge.from == edge.to => {
            return Ok(None);
        }
        Content::Let(text) => {
            let (field, value) = Expression::assignment(text)?;
            (
                parts.labels.number(Kind::Plain, field)?,
                Err(parts.values.number(value.constant(None)?)),
            )
        }
        content => (label(content, edge, &mut parts.labels)?, to),
    };
    let from = from.map_err(|_| Error::invalid("an edge cannot start at a value"))?;
    match to {
        Ok(to) => parts.start.edges.push(Edge { from, label, to }),
        Err(to) => parts.start.fields.push(Edge { from, label, to }),
    }
    Ok(Some((from, label, to.ok())))
}

/// The union of type graphs, in which types with one name are one.
pub(super) fn read_typing(drawings: &[Drawing], labels: &mut Labels) -> Result<Typing, Error> {
    let mut typing = Typing::default();
    let mut declared: Vec<(u32, u32, Result<u32, Sort>, &DrawnEdge)> = Vec::new();
    let mut children: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
    for drawing in drawings {
        let mut types = vec![None; drawing.nodes.len()];
        let mut rest = Vec::new();
        for edge in &drawing.edges {
            let aspects = edge.aspects()?;
            match aspects.content {
                Content::Data(sort, "") => types[edge.from] = Some(Err(sort)),
                Content::Text(text) if Kind::split(text).0 == Kind::Type => {
                    let own = label(aspects.content, edge, labels).map_err(|e| edge.blame(e))?;
                    types[edge.from] = Some(Ok(own));
                    children.entry(own).or_default();
                    typing.abstracts.extend(aspects.is_abstract.then_some(own));
                    limits::TYPES.check(children.len()).map_err(|e| edge.blame(e))?;
                }
                Content::Colour | Content::Display | Content::Id(_) => {}
                _ => rest.push((edge, aspects)),
            }
        }
        for (edge, aspects) in rest {
            let (Some(Ok(from)), Some(to)) = (types[edge.from], types[edge.to]) else {
                return Err(edge.blame(Error::invalid("this edge is on a node with no type")));
            };
            let (label, to) = match (aspects.content, to) {
                (Content::Nothing, _) => {
                    typing.abstracts.extend(aspects.is_abstract.then_some(from));
                    continue;
                }
                (Content::Subtype, Ok(to)) => {
                    children.entry(to).or_default().push(from);
                    continue;
                }
                (Content::Data(sort, field), _) => (labels.number(Kind::Plain, field), Err(sort)),
                (content, to) => (label(content, edge, labels), to),
            };
            let label = label.map_err(|e| edge.blame(e))?;
            declared.push((from, label, to, edge));
            typing.containments.extend(aspects.is_part.then_some(label));
            let [outgoing, incoming] = aspects.multiplicities;
            let bound =
                |own, backward, other, range| Multiplicity { own, label, backward, other, range };
            typing.multiplicities.extend(outgoing.map(|range| bound(from, false, to.ok(), range)));
            if let Some(range) = incoming {
                let refusal =
                    |_| edge.blame(Error::unsupported("`in=` on an attribute is not supported"));
                typing.multiplicities.push(bound(to.map_err(refusal)?, true, Some(from), range));
            }
        }
    }
    let mut size = 0;
    for &own in children.keys() {
        let mut below = indexmap::IndexSet::from([own]);
        for next in 0.. {
            let Some(label) = below.get_index(next) else { break };
            limits::TYPE_EDGES
                .add(&mut size, children[label].len())
                .map_err(|error| error.at(drawings[0].place.clone()))?;
            below.extend(&children[label]);
        }
        typing.subtypes.insert(own, below.into_iter().collect());
    }
    for (from, label, to, edge) in declared {
        let heirs = |own| typing.subtypes[&own].len();
        limits::TYPE_EDGES
            .add(&mut size, heirs(from) * to.map_or(1, heirs))
            .map_err(|e| edge.blame(e))?;
        for &from in &typing.subtypes[&from] {
            match to {
                Ok(to) => typing
                    .edges
                    .extend(typing.subtypes[&to].iter().map(|&to| (from, label, Some(to)))),
                Err(sort) => {
                    typing.edges.insert((from, label, None));
                    typing.fields.insert((from, label, sort));
                }
            }
        }
    }
    Ok(typing)
}

//! Type graphs.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};

use super::aspects::{Aspects, Content, check_name};
use super::graphs::label;
use super::gxl::{Drawing, DrawnEdge};
use super::rule::Marked;
use crate::Error;
use crate::base::limits;
use crate::rules::groove::{EdgeType, Kind, Labels, Multiplicity, Type, Typing};

#[derive(Default)]
struct Declarations<'a> {
    typing: Typing,
    /// For each type, those right below it, each with the edge that says so.
    children: BTreeMap<u32, Vec<(u32, &'a DrawnEdge)>>,
    /// By source, label and target. Of two type graphs that declare one, the later counts.
    edges: IndexMap<(u32, u32, Type), Marked<'a>>,
    /// The types and edges so far, with those that are inherited.
    size: usize,
}

/// The union of type graphs, in which types with one name are one.
pub(super) fn read(drawings: &[Drawing], labels: &mut Labels) -> Result<Typing, Error> {
    let mut all = Declarations::default();
    drawings.iter().try_for_each(|drawing| all.add(drawing, labels))?;
    all.inherit_types()?;
    for (ends, (edge, aspects)) in std::mem::take(&mut all.edges) {
        all.inherit_edge(ends, aspects).map_err(|error| edge.blame(error))?;
    }
    Ok(all.typing)
}

impl<'a> Declarations<'a> {
    fn add(&mut self, drawing: &'a Drawing, labels: &mut Labels) -> Result<(), Error> {
        let (mut types, mut rest) = (vec![None; drawing.nodes.len()], Vec::new());
        for edge in &drawing.edges {
            let aspects = edge.aspects()?;
            let own = match aspects.content {
                _ if aspects.role.is_some() => Err(Error::invalid("only a rule has roles")),
                Content::Data(sort, "") => Ok(Type::Value(sort)),
                Content::Text(text) if Kind::split(text).0 == Kind::Type => {
                    self.add_type(edge, &aspects, labels).map(Type::Node)
                }
                Content::Colour | Content::Display => continue,
                _ => {
                    rest.push((edge, aspects));
                    continue;
                }
            };
            if types[edge.from].replace(own.map_err(|error| edge.blame(error))?).is_some() {
                return Err(edge.blame(Error::invalid("this node has a type already")));
            }
        }
        let typed = |(own, (_, place)): (Option<Type>, &(_, crate::Place))| {
            own.ok_or_else(|| Error::invalid("this node has no type").at(place.clone()))
        };
        let types: Vec<Type> =
            types.into_iter().zip(&drawing.nodes).map(typed).collect::<Result<_, _>>()?;
        rest.into_iter().try_for_each(|marked @ (edge, _)| {
            self.add_edge(marked, [types[edge.from], types[edge.to]], labels)
                .map_err(|error| edge.blame(error))
        })
    }

    fn add_type(
        &mut self,
        edge: &DrawnEdge,
        aspects: &Aspects,
        labels: &mut Labels,
    ) -> Result<u32, Error> {
        let own = label(aspects.content, edge, labels)?;
        self.children.entry(own).or_default();
        self.typing.abstracts.extend(aspects.is_abstract.then_some(own));
        limits::TYPES.check(self.children.len()).map(|()| own)
    }

    fn add_edge(
        &mut self,
        (edge, mut aspects): Marked<'a>,
        ends: [Type; 2],
        labels: &mut Labels,
    ) -> Result<(), Error> {
        let [Type::Node(from), to] = ends else {
            return Err(Error::invalid("an edge cannot start at a value"));
        };
        let (label, to) = match (aspects.content, to) {
            (Content::Nothing, _) if aspects.is_abstract && edge.from == edge.to => {
                self.typing.abstracts.insert(from);
                return Ok(());
            }
            (Content::Subtype, Type::Node(to)) => {
                self.children.entry(to).or_default().push((from, edge));
                return Ok(());
            }
            (Content::Data(sort, field), _) => {
                // GROOVE lets a field have `out=`, and does not check it.
                aspects.multiplicities[0] = None;
                if aspects.constrains() {
                    return Err(Error::invalid("a field cannot have `abs:`, `in=` or `part:`"));
                }
                check_name(Kind::Flag, field)
                    .map_err(|_| Error::invalid("expected the name of a field"))?;
                (labels.number(Kind::Plain, field)?, Type::Value(sort))
            }
            (content, to) => (label(content, edge, labels)?, to),
        };
        if aspects.is_part && aspects.multiplicities[1].as_ref().is_some_and(|own| *own.end() > 1) {
            return Err(Error::invalid("a part cannot have more than one whole"));
        }
        match self.edges.insert((from, label, to), (edge, aspects)) {
            Some((other, _))
                if other.place.file == edge.place.file && other.label != edge.label =>
            {
                Err(Error::invalid(format!("this edge is declared already, as `{}`", other.label)))
            }
            _ => Ok(()),
        }
    }

    fn inherit_types(&mut self) -> Result<(), Error> {
        for &own in self.children.keys() {
            let mut below = IndexSet::from([own]);
            for next in 0.. {
                let Some(parent) = below.get_index(next) else { break };
                for &(child, edge) in &self.children[parent] {
                    limits::TYPE_EDGES.add(&mut self.size, 1).map_err(|e| edge.blame(e))?;
                    if child == own {
                        return Err(edge.blame(Error::invalid("the subtypes form a circle")));
                    }
                    below.insert(child);
                }
            }
            self.typing.breadth += below.len();
            self.typing.subtypes.insert(own, below.into_iter().collect());
        }
        Ok(())
    }

    fn inherit_edge(
        &mut self,
        (from, label, to): (u32, u32, Type),
        Aspects { multiplicities: [outgoing, incoming], is_part, is_abstract, .. }: Aspects,
    ) -> Result<(), Error> {
        let typing = &mut self.typing;
        let targets: Vec<Type> = typing.below(to).collect();
        limits::TYPE_EDGES.add(&mut self.size, typing.subtypes(from).len() * targets.len())?;
        for (&from, &to) in itertools::iproduct!(&typing.subtypes[&from], &targets) {
            let is_concrete = typing.edges.entry((from, label, to)).or_default();
            if *is_concrete && !is_abstract {
                return Err(Error::invalid(
                    "another edge with this label joins the same types or their subtypes; one must be `abs:`",
                ));
            }
            *is_concrete |= !is_abstract;
        }
        typing.declared.entry(label).or_default().push(EdgeType { from, to, is_abstract });
        typing.breadth += typing.subtypes[&from].len() + targets.len();
        typing.containments.extend(is_part.then_some(label));
        let bound = |own, backward, other, range| Multiplicity {
            own,
            label: Some(label).filter(|_| !is_abstract),
            backward,
            other,
            range,
        };
        typing.multiplicities.extend(outgoing.map(|range| bound(from, false, to, range)));
        if let Some(range) = incoming {
            let Type::Node(to) = to else {
                return Err(Error::unsupported("`in=` on an attribute is not supported"));
            };
            typing.multiplicities.push(bound(to, true, Type::Node(from), range));
        }
        Ok(())
    }
}

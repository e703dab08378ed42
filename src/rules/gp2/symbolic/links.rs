//! Counts the edges that a condition says are missing.

use itertools::Itertools;

use super::label::Sym;
use super::measure::label;
use crate::kernel::graph::Item;
use crate::kernel::rewrite::UNBOUNDED;
use crate::kernel::smt::{Literal, Poly};
use crate::rules::gp2::Labelled;
use crate::rules::gp2::graph::edges_between;
use crate::rules::gp2::syntax::{Condition, Int, Marking, Term};
use crate::rules::symbolic::{All, Facts, Halt, Outside, Piece, Pieces, Prover};

/// The edges that a condition asks for.
#[derive(PartialEq)]
pub(super) enum Link {
    Any,
    Labelled(Pieces, Marking),
    /// With a list that depends on the match. Each list that an edge of the graph has is counted, or each that any item has.
    Marked {
        mark: Marking,
        with_nodes: bool,
    },
}

pub(super) fn add_links(condition: &Condition, links: &mut Vec<Link>) {
    fn constant(term: &Term) -> Option<Piece> {
        match term {
            Term::Int(Int::Constant(number)) => Some(Piece::Int(Poly::constant(*number))),
            Term::Letter(letter) => Some(Piece::Int(Poly::constant(u32::from(*letter)))),
            Term::Text(parts) => parts.iter().map(constant).collect::<Option<_>>().map(Piece::Text),
            _ => None,
        }
    }
    match condition {
        Condition::Edge(_, Some(label)) => {
            let list = label.list.iter().map(constant).collect::<Option<_>>();
            let marked =
                [false, true].map(|with_nodes| Link::Marked { mark: label.mark, with_nodes });
            for link in list.map_or(marked.into(), |own| vec![Link::Labelled(own, label.mark)]) {
                links.extend((!links.contains(&link)).then_some(link));
            }
        }
        Condition::Not(inner) => add_links(inner, links),
        Condition::All(parts) => parts.iter().for_each(|part| add_links(part, links)),
        _ => {}
    }
}

impl Link {
    pub fn measure(&self) -> String {
        let which = match self {
            Self::Any => String::new(),
            Self::Labelled(list, mark) => {
                format!(" {}", Facts::new().edge_text(list, mark.fixed()))
            }
            Self::Marked { with_nodes, .. } => {
                let items = if *with_nodes { "nodes and edges" } else { "edges" };
                format!(" of a given list, summed over the lists of all {items}")
            }
        };
        format!("the number of pairs of nodes with no edge{which}")
    }

    /// The most by which a step raises its [`measure`](Self::measure).
    pub fn rise(&self, prover: &mut Prover, graphs: [&Labelled<Sym>; 2]) -> Result<i64, Halt> {
        let (mark, with_nodes) = match self {
            Self::Any => return rise(prover, graphs, None),
            Self::Labelled(list, mark) => return rise(prover, graphs, Some((list, *mark))),
            Self::Marked { mark, with_nodes } => (*mark, *with_nodes),
        };
        let [old, new] = graphs.map(|graph| {
            let counts = |own: &Item| with_nodes || matches!(own, Item::Edge(_));
            let items = graph.shape.bounds().items().filter(counts);
            items.filter_map(|own| Some(&label(graph, own)?.list)).unique().collect_vec()
        });
        let [before, after] = graphs.map(|graph| graph.shape.bounds().nodes);
        if after > before || new.iter().any(|own| !old.contains(own)) {
            return Ok(UNBOUNDED);
        }
        // Two of the lists may be equal, so only one fall is certain to count.
        let rises: Vec<_> =
            old.into_iter().map(|list| rise(prover, graphs, Some((list, mark)))).try_collect()?;
        Ok(rises.iter().filter(|&&own| own > 0).sum::<i64>() + rises.into_iter().fold(0, i64::min))
    }
}

/// That of the number of pairs of nodes with no edge that has this list and mark.
fn rise(
    prover: &mut Prover,
    [before, after]: [&Labelled<Sym>; 2],
    link: Option<(&Pieces, Marking)>,
) -> Result<i64, Halt> {
    if after.shape.bounds().nodes > before.shape.bounds().nodes {
        return Ok(UNBOUNDED);
    }
    let mut rise = 0;
    for ends in after
        .shape
        .nodes()
        .collect_vec()
        .into_iter()
        .flat_map(|a| after.shape.nodes().map(move |b| [a, b]))
    {
        let edges = [before, after].map(|graph| edges_between(&graph.shape, ends).collect_vec());
        if edges[0] == edges[1] {
            continue;
        }
        let mut is_linked = [false; 2];
        for (side, graph) in [before, after].into_iter().enumerate() {
            for own in edges[side].iter().map(|&edge| &graph.labels[Item::Edge(edge)]) {
                is_linked[side] |= link.map_or(Ok(true), |(list, mark)| {
                    All::of([prover.has_mark(own, mark), prover.equal(&own.list, list)])
                })?;
            }
        }
        match is_linked {
            [true, false] => rise += 1,
            [false, true] => {
                let link = link.map(|(list, mark)| (list.clone(), mark.fixed()));
                let outside =
                    prover.facts.count_outside(Outside::Between(ends, link), Facts::outside_text);
                rise -= i64::from(prover.is_certain(Literal::at_most(&outside, &Poly::default()))?);
            }
            _ => {}
        }
    }
    Ok(rise)
}

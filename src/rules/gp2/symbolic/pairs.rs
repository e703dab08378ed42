//! The symbolic critical pairs of two rules: an overlap of their shapes, and a unifier.

use super::evaluate::Generic;
use super::label::Sym;
use crate::base::{Budget, Spent};
use crate::kernel::graph::{Host, Item, Morphism, NONE, Node, Stop};
use crate::kernel::rewrite::{Move, glue};
use crate::kernel::smt::Oracle;
use crate::rules::confluence::MOST_PAIRS;
use crate::rules::gp2::syntax::{Marking, Probe, Rule};
use crate::rules::gp2::{Labelled, Labels, Program};
use crate::rules::symbolic::{Facts, Halt, Prover, each_case};

#[derive(Clone)]
pub(crate) struct Pair {
    /// With the nodes pinned that neither rule deletes.
    pub(super) graph: Labelled<Sym>,
    pub(super) facts: Facts,
    pub(super) rules: [usize; 2],
    pub(super) matches: [Morphism; 2],
}

impl Prover<'_> {
    /// The two first steps of a pair, if both conditions hold.
    pub(super) fn first_moves(
        &mut self,
        program: &Program,
        graph: &Labelled<Sym>,
        rules: [usize; 2],
        matches: &[Morphism; 2],
    ) -> Result<Option<[Move<Labelled<Sym>>; 2]>, Halt> {
        let (graph, mut moves) = (graph.resolved(self.facts), Vec::new());
        for (rule, at) in rules.into_iter().zip(matches) {
            let Some(state) = self.apply(&program.rules[rule], &graph, at)? else {
                return Ok(None);
            };
            moves.push(Move { rule, at: at.clone(), state });
        }
        Ok(moves.try_into().ok())
    }
}

/// The left sides of `rules` in `shape`, which they cover, with fresh variables. An item that two
/// share gets the label of the first.
pub(super) fn generic(shape: &Host, rules: &[(&Rule, &Morphism)]) -> (Labelled<Sym>, Facts) {
    let (mut facts, mut generics) =
        (Facts::new(), Vec::from_iter(rules.iter().map(|(rule, _)| Generic::new(rule))));
    let mut label = |image: Item| {
        let mut sides = rules.iter().zip(&mut generics);
        let found =
            sides.find_map(|((_, at), generic)| Some((at.preimages(image).next()?, generic)));
        let (item, generic) = found.expect("the matches cover the shape");
        generic.label(&mut facts, item, image)
    };
    let (mut shape, bounds) = (shape.compacted().0, shape.bounds());
    let nodes = (0..bounds.nodes).map(|node| label(Item::Node(node))).collect();
    let labels =
        Labels { nodes, edges: (0..bounds.edges).map(|edge| label(Item::Edge(edge))).collect() };
    let is_kept =
        |&node: &Node| rules.iter().all(|(rule, at)| !rule.shape.deletes_at(at, Item::Node(node)));
    (0..bounds.nodes).filter(is_kept).for_each(|node| shape.pin(node));
    (Labelled { shape, labels, ids: Vec::new() }, facts)
}

/// Adds the pairs of two rules. Those of a rule with itself come in one order only.
pub(crate) fn critical_pairs(
    program: &Program,
    rules: [usize; 2],
    oracle: &Oracle,
    budget: &mut Budget,
    pairs: &mut Vec<Pair>,
) -> Result<(), Spent> {
    let [a, b] = rules.map(|rule| &program.rules[rule]);
    let (own, mut host) = (a.shape.bounds(), Host::default());
    host.load(&a.shape.left);
    let is_critical = |_: &Host, item, image| {
        a.changes(image)
            || b.changes(item)
            || may_disturb(a, image, b, item)
            || may_disturb(b, item, a, image)
    };
    let allows = |host: &Host, map: &Morphism, item, image| {
        let fits = match image {
            _ if own.contains(image) => may_agree(a.left[image].mark, b.left[item].mark),
            Item::Edge(edge) => host.nodes_of(edge).all(|end| !a.shape.deletes(Item::Node(end))),
            Item::Node(_) => true,
        };
        fits && crate::rules::gp2::apply::fits_shape(&b.shape, host, map, item, image)
    };
    glue((&b.shape.left, None), &mut host, budget, is_critical, allows, |host, at, budget| {
        let matches = [Morphism::identity(own), at.clone()];
        let sides = [(a, &matches[0]), (b, &matches[1])];
        let dangles = |&item: &Item| matches!(at.image(item), Item::Node(n) if host.degree(n) as usize > b.shape.degree(item));
        if b.shape.deleted.iter().any(dangles)
            || rules[0] == rules[1] && !comes_first(at)
            || !conflict(sides[0], sides[1]) && !conflict(sides[1], sides[0])
        {
            return Ok(());
        }
        let (graph, facts) = generic(host, &sides);
        let unify = |prover: &mut Prover| {
            Ok(prover.fit_all(b, &graph.resolved(prover.facts), at)?.is_some())
        };
        for (facts, _) in
            each_case(facts, oracle, budget, unify)?.into_iter().filter(|case| case.1 == Some(true))
        {
            let both_apply = |prover: &mut Prover| {
                Ok(prover.first_moves(program, &graph, rules, &matches)?.is_some())
            };
            if each_case(facts.clone(), oracle, budget, both_apply)?
                .iter()
                .any(|case| case.1 == Some(true))
            {
                pairs.push(Pair { graph: graph.clone(), facts, rules, matches: matches.clone() });
            }
        }
        if pairs.len() > MOST_PAIRS { Err(Stop::Spent(Spent::Steps)) } else { Ok(()) }
    })
}

fn may_agree(a: Marking, b: Marking) -> bool {
    a == b || [a, b].contains(&Marking::Any) && ![a, b].contains(&Marking::Fixed(0))
}

/// Whether `writer` changes edges at a node about whose edges `reader` asks.
fn may_disturb(writer: &Rule, written: Item, reader: &Rule, read: Item) -> bool {
    let (Item::Node(written), Item::Node(read)) = (written, read) else { return false };
    let is_about = |probe: &Probe| {
        *probe == Probe::Degree(read) || matches!(probe, Probe::Edge(ends) if ends.contains(&read))
    };
    reader.probes.iter().any(is_about) && writer.rewirings().any(|ends| ends.contains(&written))
}

/// Whether the first changes what the second matches or asks about.
fn conflict((writer, written): (&Rule, &Morphism), (reader, read): (&Rule, &Morphism)) -> bool {
    let disturbs = |ends: &[Node]| {
        let ends = [0, 1].map(|end| written.nodes.get(ends[end] as usize).copied());
        let image = |node: Node| Some(read.nodes[node as usize]);
        reader.probes.iter().any(|&probe| match probe {
            Probe::Degree(node) => ends.contains(&image(node)),
            Probe::Edge(probed) => ends == probed.map(image),
        })
    };
    writer
        .shape
        .bounds()
        .items()
        .any(|item| writer.changes(item) && read.covers(written.image(item)))
        || writer.rewirings().any(disturbs)
}

/// Whether this overlap of a rule with itself is two matches, and no later than its mirror image.
fn comes_first(at: &Morphism) -> bool {
    let forth = |images: &[u32]| {
        Vec::from_iter(images.iter().map(|&i| if (i as usize) < images.len() { i } else { NONE }))
    };
    let back = |images: &[u32]| {
        Vec::from_iter(
            (0..images.len() as u32)
                .map(|i| images.iter().position(|&j| j == i).map_or(NONE, |j| j as u32)),
        )
    };
    let is_identity = |images: &[u32]| (0..).zip(images).all(|(item, &image)| item == image);
    !(is_identity(&at.nodes) && is_identity(&at.edges))
        && [forth(&at.nodes), forth(&at.edges)] <= [back(&at.nodes), back(&at.edges)]
}

//! Small grammars in which each feature is likely to matter, and graphs for them.

use fastrand::Rng;
use itertools::Itertools;

use super::model::{Bound, COMPARISONS, Graph, Model, Order, Part, Rule, Term};

fn chance(rng: &mut Rng, percent: u8) -> bool {
    rng.u8(..100) < percent
}

/// A small constant, or one of the `variables`, perhaps with one more or less.
fn term(rng: &mut Rng, variables: &[usize], may_shift: bool) -> Term {
    match rng.choice(variables).filter(|_| chance(rng, 65)) {
        Some(&own) => Term(Some(own), if may_shift { rng.i32(-1..=1) } else { 0 }),
        None => Term(None, rng.i32(0..3)),
    }
}

fn variables(part: &Part) -> Vec<usize> {
    let terms = part.nodes.iter().map(|own| own.1).chain(part.edges.iter().map(|own| own.2));
    terms.filter_map(|own| own?.0).collect()
}

impl Model {
    pub fn random(rng: &mut Rng) -> Self {
        let kinds = [None, Some((0, 0)), Some((0, 1)), Some((1, 0))].into_iter();
        let has_subtypes = chance(rng, 40);
        let bounds = kinds.filter_map(|edges| {
            let least = usize::from((has_subtypes || edges.is_none()) && chance(rng, 20));
            chance(rng, 15).then(|| Bound { edges, range: [least, rng.usize(1..=2)] })
        });
        let (bounds, on_nodes) = (bounds.collect(), chance(rng, 70));
        let mut this = Self {
            is_injective: chance(rng, 75),
            deletes_dangling: chance(rng, 25),
            has_subtypes,
            has_attributes: [on_nodes, chance(rng, 20)],
            has_gaps: on_nodes && chance(rng, 15),
            bounds,
            order: rng
                .choice([Order::Any, Order::Any, Order::Any, Order::Layers, Order::Priorities])
                .unwrap(),
            rules: Vec::new(),
        };
        for _ in 0..rng.usize(1..=3) {
            // Rules with one left side make pairs that may join.
            let twin = this.rules.last().filter(|_| chance(rng, 30)).map(|own| own.left.clone());
            let rule = this.rule(rng, twin);
            this.rules.push(rule);
        }
        this
    }

    /// So many nodes after the first `old` ones, and edges between them and `ends`. With `is_new`, all attributes are set.
    fn part(
        &self,
        rng: &mut Rng,
        (old, ends): (usize, usize),
        [nodes, edges]: [usize; 2],
        known: &[usize],
        is_new: bool,
    ) -> Part {
        let value = |rng: &mut Rng, has_it: bool| {
            (has_it && (is_new || rng.bool())).then(|| term(rng, known, is_new))
        };
        let types = if self.has_subtypes && !is_new { &[0, 1, 2, 2][..] } else { &[0, 0, 1] };
        let nodes = (0..nodes)
            .map(|_| (*rng.choice(types).unwrap(), value(rng, self.has_attributes[0])))
            .collect_vec();
        let ends = (0..ends).chain(old..old + nodes.len()).collect_vec();
        let edges = (0..edges).filter_map(|_| {
            let label = usize::from(chance(rng, 35));
            Some((
                label,
                [*rng.choice(&ends)?, *rng.choice(&ends)?],
                value(rng, self.has_attributes[1] && label == 0),
            ))
        });
        Part { edges: edges.collect(), nodes, test: None }
    }

    fn rule(&self, rng: &mut Rng, twin: Option<Part>) -> Rule {
        let size = [rng.usize(1..=2), rng.usize(0..=1)];
        let mut left = twin.unwrap_or_else(|| self.part(rng, (0, 0), size, &[0, 1], false));
        let (known, count) = (variables(&left), left.nodes.len());
        let test = |rng: &mut Rng, own: &[usize]| {
            let own = Term(Some(*rng.choice(own)?), 0);
            let mut terms = [own, term(rng, &known, true)];
            rng.shuffle(&mut terms);
            chance(rng, 60).then(|| (rng.usize(..COMPARISONS.len()), terms))
        };
        left.test = test(rng, &known);
        let nodes = count - usize::from(chance(rng, 20));
        let edges = left
            .edges
            .iter()
            .filter(|own| own.1.iter().all(|&end| end < nodes) && rng.bool())
            .count();
        let mut update = |has_it: bool| (has_it && rng.bool()).then(|| term(rng, &known, true));
        let on_nodes = (0..nodes).map(|_| update(self.has_attributes[0])).collect();
        let kept = [
            on_nodes,
            left.edges[..edges]
                .iter()
                .map(|own| update(self.has_attributes[1] && own.0 == 0))
                .collect(),
        ];
        let size = [chance(rng, 20), chance(rng, 45)].map(usize::from);
        let created = self.part(rng, (count, nodes), size, &known, true);
        let mut conditions = Vec::new();
        for is_positive in [false, true] {
            let (own, size) =
                (2 + usize::from(is_positive), [chance(rng, 50), chance(rng, 75)].map(usize::from));
            let mut part =
                self.part(rng, (count, count), size, &[&known[..], &[own]].concat(), false);
            // A condition that forbids what the rule creates may make it terminate.
            if !is_positive && size != [0, 0] && chance(rng, 40) {
                let (nodes, edges) = (
                    created.nodes.iter().map(|own| (own.0, None)),
                    created.edges.iter().map(|own| (own.0, own.1, None)),
                );
                part = Part { nodes: nodes.collect(), edges: edges.collect(), test: None };
            }
            part.test = test(
                rng,
                &Vec::from_iter(variables(&part).into_iter().filter(|&other| other == own)),
            );
            let ty = if left.nodes[0].0 == 2 && chance(rng, 25) {
                rng.usize(..2)
            } else {
                left.nodes[0].0
            };
            let first =
                (ty, (self.has_attributes[0] && chance(rng, 25)).then(|| term(rng, &known, false)));
            conditions.extend(chance(rng, if is_positive { 25 } else { 45 }).then_some((
                is_positive,
                part,
                first,
            )));
        }
        Rule { left, kept, created, conditions, rank: rng.usize(..2) }
    }

    pub fn random_graph(&self, rng: &mut Rng) -> Graph {
        let value = |rng: &mut Rng| {
            if chance(rng, 5) { [i32::MIN, i32::MAX][rng.usize(..2)] } else { rng.i32(-1..3) }
        };
        let node = |rng: &mut Rng| {
            (
                usize::from(chance(rng, 35)),
                (self.has_attributes[0] && !(self.has_gaps && chance(rng, 25))).then(|| value(rng)),
            )
        };
        let nodes = (0..rng.usize(1..=4)).map(|_| node(rng)).collect_vec();
        let edges = (0..rng.usize(..=4)).map(|_| {
            let label = usize::from(chance(rng, 35));
            (
                (label, (self.has_attributes[1] && label == 0).then(|| value(rng))),
                vec![rng.usize(..nodes.len()), rng.usize(..nodes.len())],
            )
        });
        Graph { edges: edges.collect(), nodes }
    }
}

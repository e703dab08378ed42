//! Running rules in every order, by brute force, and what a verdict must then agree with.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use grafold::analysis::Analysis;
use grafold::{HostGraph, Verdict};
use itertools::Itertools;
use rayon::prelude::*;

use crate::Tally;

/// Rules that rewrite for ever would take most of the time. A check that is cut off must be right too.
pub const PATIENCE: std::time::Duration = std::time::Duration::from_millis(100);

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Graph<L> {
    pub nodes: Vec<L>,
    pub edges: Vec<(L, Vec<usize>)>,
}

impl<L: Clone + Ord> Graph<L> {
    /// The least of all its numberings.
    pub fn canonical(&self) -> Self {
        let order = (0..self.nodes.len()).sorted_by_key(|&node| self.profile(node)).collect_vec();
        let classes = order.chunk_by(|&a, &b| self.profile(a) == self.profile(b));
        let orders = classes
            .map(|class| class.iter().copied().permutations(class.len()))
            .multi_cartesian_product();
        orders.map(|order| self.restricted(&order.concat())).min().unwrap()
    }

    fn profile(&self, node: usize) -> (&L, Vec<(&L, usize)>) {
        let tentacles = self.edges.iter().flat_map(|(label, ends)| {
            ends.iter().positions(move |&end| end == node).map(move |at| (label, at))
        });
        (&self.nodes[node], tentacles.sorted().collect())
    }

    /// Just these nodes, in this order, and the edges between them.
    pub fn restricted(&self, nodes: &[usize]) -> Self {
        let edge = |(label, ends): &(L, Vec<usize>)| {
            Some((
                label.clone(),
                ends.iter()
                    .map(|end| nodes.iter().position(|node| node == end))
                    .collect::<Option<_>>()?,
            ))
        };
        let edges = self.edges.iter().filter_map(edge).sorted().collect();
        Self { nodes: nodes.iter().map(|&node| self.nodes[node].clone()).collect(), edges }
    }
}

pub trait Reference {
    type Label: Clone + Ord + std::fmt::Debug;

    /// Each with the name of its rule. `None` if a rule runs into an error.
    fn successors(&self, graph: &Graph<Self::Label>) -> Option<Successors<Self::Label>>;

    fn read(&self, graph: &HostGraph) -> Graph<Self::Label>;

    /// Each graph that can be reached, with its successors. `None` if there are many, or large ones.
    fn reach(&self, start: &Graph<Self::Label>) -> Option<Reach<Self::Label>> {
        let (mut reach, mut waiting) = (Reach::new(), vec![start.canonical()]);
        while let Some(graph) = waiting.pop() {
            if reach.len() > 60 || graph.nodes.len() > 5 || graph.edges.len() > 8 {
                return None;
            } else if let Entry::Vacant(entry) = reach.entry(graph) {
                let next = BTreeSet::from_iter(
                    self.successors(entry.key())?.iter().map(|(_, next)| next.canonical()),
                );
                waiting.extend(next.iter().cloned());
                entry.insert(next);
            }
        }
        Some(reach)
    }

    /// Holds the verdict, the claim of termination and the results of `run --all` against one graph.
    fn try_graph(
        &self,
        start: &Graph<Self::Label>,
        analysis: &Analysis,
        run: impl FnOnce() -> Vec<HostGraph>,
        tally: &mut Tally,
    ) {
        let Some(reach) = self.reach(start) else { return };
        let normal = reach
            .iter()
            .filter(|(_, next)| next.is_empty())
            .map(|(graph, _)| graph.clone())
            .collect_vec();
        let results = run().iter().map(|graph| self.read(graph).canonical()).sorted().collect_vec();
        assert_eq!(results, normal, "the results of {start:?}");
        assert!(
            normal.len() < 2 || analysis.verdict() != Verdict::Confluent,
            "{start:?} has the results {normal:?}"
        );
        assert!(
            analysis.rule_sets()[0].termination().is_none() || is_acyclic(&reach),
            "{start:?} rewrites for ever"
        );
        *tally.entry("graphs with a choice").or_default() +=
            u64::from(reach.values().any(|next| next.len() > 1));
        if normal.len() > 1 && analysis.verdict() == Verdict::Unknown {
            tally.insert("unknown, but refuted by a random graph", 1);
        }
    }

    /// Replays the witness, and returns what kind of verdict it is.
    fn replay(&self, analysis: &Analysis) -> Tally {
        let kind = match analysis.verdict() {
            Verdict::Confluent if analysis.counts().total() > 0 => "confluent with pairs",
            Verdict::Confluent => "confluent",
            Verdict::NotConfluent => "not confluent",
            _ => "unknown",
        };
        if let Some(set) = analysis.refuted() {
            let fork = set.witness().unwrap();
            // The canonical form tries every order of the nodes that look alike.
            if fork.graph().node_count() > 8 {
                return Tally::from([(kind, 1), ("witnesses too large to replay", 1)]);
            }
            for path in fork.paths() {
                path.iter().fold(self.read(fork.graph()), |before, step| {
                    let (after, next) =
                        (self.read(step.result()), self.successors(&before).unwrap());
                    let form = after.canonical();
                    assert!(
                        next.iter()
                            .any(|(rule, next)| rule == step.rule() && next.canonical() == form),
                        "{step:?}"
                    );
                    after
                });
            }
            let [a, b] = fork.ends().map(|end| self.read(end));
            if set.has_two_normal_forms() {
                assert!(
                    [&a, &b].iter().all(|end| self.successors(end).unwrap().is_empty())
                        && a.canonical() != b.canonical()
                );
            } else if let Some((a, b)) = self.reach(&a).zip(self.reach(&b)) {
                assert!(a.keys().all(|graph| !b.contains_key(graph)));
            }
        }
        let is_split = analysis.verdict() == Verdict::Confluent
            && analysis.pairs().iter().any(|pair| pair.explanation().contains("cases"));
        Tally::from([
            (kind, 1),
            ("with weak pairs", (analysis.counts().weak > 0).into()),
            ("confluent by cases", is_split.into()),
        ])
    }
}

type Successors<L> = Vec<(String, Graph<L>)>;
pub type Reach<L> = BTreeMap<Graph<L>, BTreeSet<Graph<L>>>;

pub fn is_acyclic<L: Ord>(reach: &Reach<L>) -> bool {
    let mut left = BTreeSet::from_iter(reach.keys());
    while let Some(&end) =
        left.iter().find(|&&graph| reach[graph].iter().all(|next| !left.contains(next)))
    {
        left.remove(end);
    }
    left.is_empty()
}

/// Tries each seed, and adds up what came of it. A failure names its seed.
pub fn sweep(setting: &str, default: u64, attempt: impl Fn(u64) -> Tally + Sync) -> (u64, Tally) {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (first, count) = (number("GRAFOLD_SEED", 0), number(setting, default));
    let attempt = |seed| {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| attempt(seed)));
        outcome.unwrap_or_else(|_| panic!("GRAFOLD_SEED={seed} {setting}=1 fails"))
    };
    let mut tally = Tally::new();
    for (kind, times) in (first..first + count)
        .into_par_iter()
        .map(attempt)
        .collect::<Vec<_>>()
        .into_iter()
        .flatten()
    {
        *tally.entry(kind).or_default() += times;
    }
    println!("{count} rule sets: {tally:#?}");
    (count, tally)
}

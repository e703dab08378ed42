//! What to do about a run of the net that the rules cannot follow.

use std::fmt::{self, Debug};

use itertools::Itertools;

use super::Precision;
use super::precision::{Feature, Site};
use crate::System;
use crate::kernel::graph::Item;
use crate::rules::plain::Named;

/// Once so many nodes of the start graph are kept apart, the next step keeps them all apart.
const START_NODES: usize = 8;

/// A way to make an approximation finer. Any precision is sound.
pub trait Refinement: Debug + Send + Sync {
    /// Changes `precision` so that the next approximation may lack `run`. False to give up.
    fn refine(&self, run: &SpuriousRun, precision: &mut Precision) -> bool;
}

/// Keeps apart the nodes that were wrongly merged, after König and Kozioura.
#[derive(Clone, Copy, Debug, Default)]
pub struct ByCounterexample;

impl Refinement for ByCounterexample {
    fn refine(&self, run: &SpuriousRun, precision: &mut Precision) -> bool {
        run.obstacle == Obstacle::MissingNode && precision.count_nodes()
            || precision.keep_apart(run)
    }
}

/// Makes the unfolding exact to one more step each time, after Baldan and König.
#[derive(Clone, Copy, Debug, Default)]
pub struct ByDepth;

impl Refinement for ByDepth {
    fn refine(&self, run: &SpuriousRun, precision: &mut Precision) -> bool {
        if !(run.obstacle == Obstacle::MissingNode && precision.count_nodes()) {
            precision.deepen();
        }
        run.obstacle != Obstacle::Condition
    }
}

/// A run of the net to a bad marking, which the rules cannot follow. It displays as the reason.
#[derive(Clone, Debug)]
pub struct SpuriousRun {
    pub(super) rules: Vec<String>,
    pub(super) real_steps: usize,
    pub(super) obstacle: Obstacle,
    pub(super) confusions: Vec<Confusion>,
}

/// What stops a [`SpuriousRun`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Obstacle {
    /// It takes two nodes for one.
    Merged,
    /// It needs a node that is not there: one that is deleted, not yet made, or matched already.
    MissingNode,
    /// A negative condition or the dangling condition forbids a step.
    Condition,
}

/// Two real nodes that are one in the Petri graph.
#[derive(Clone, Debug)]
pub(super) struct Confusion {
    pub nodes: [String; 2],
    pub is_in_start: bool,
    /// Each of these tells them apart.
    pub differences: Vec<Vec<Feature>>,
}

impl SpuriousRun {
    /// The name of the rule of each step.
    pub fn rules(&self) -> &[String] {
        &self.rules
    }

    /// The same as text, with a count for a rule that is repeated.
    pub fn text(&self) -> String {
        let step = |(count, rule): (usize, &String)| {
            if count > 1 { format!("{count}*{rule}") } else { rule.clone() }
        };
        let text = self.rules.iter().dedup_with_count().map(step).join(", ");
        if text.is_empty() { "(no steps)".into() } else { text }
    }

    /// The number of steps before the obstacle. If that is all of them, the end is not bad.
    pub fn real_steps(&self) -> usize {
        self.real_steps
    }

    /// What stops it.
    pub fn obstacle(&self) -> Obstacle {
        self.obstacle
    }
}

impl fmt::Display for SpuriousRun {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.rules.get(self.real_steps) {
            Some(rule) => write!(f, "step {} (`{rule}`) ", self.real_steps + 1)?,
            None => f.write_str("the bad marking ")?,
        }
        match (self.obstacle, self.confusions.first()) {
            (Obstacle::Merged, Some(Confusion { nodes: [a, b], .. })) if a == b => {
                write!(f, "takes {a} for another such")
            }
            (Obstacle::Merged, Some(Confusion { nodes: [a, b], .. })) => {
                write!(f, "takes {a} for {b}")
            }
            (Obstacle::Condition, _) => f.write_str("breaks a negative or a dangling condition"),
            _ => f.write_str("needs a node that is not there"),
        }
    }
}

impl Precision {
    /// Keeps apart the nodes that `run` takes for one. False if there is nothing new to do.
    pub fn keep_apart(&mut self, run: &SpuriousRun) -> bool {
        let of_start =
            |feature: &&Feature| matches!(feature, Feature::DescendsFrom(Site { rule: None, .. }));
        if !self.splits_start
            && self.features.iter().filter(of_start).count() >= START_NODES
            && run.confusions.iter().any(|pair| pair.is_in_start)
        {
            self.splits_start = true;
            return true;
        }
        let known = self.features.clone();
        let is_new = |features: &&Vec<Feature>| features.iter().any(|f| !known.contains(f));
        let chosen = run.confusions.iter().filter_map(|pair| pair.differences.iter().find(is_new));
        chosen.flatten().for_each(|feature| self.add(feature));
        self.features.len() > known.len()
    }

    /// What it has beyond `coarser`, in words.
    pub(super) fn describe(&self, coarser: &Self, system: &System, start: &Named) -> String {
        let depth = self.depth.filter(|_| self.depth != coarser.depth);
        let features = self.features.iter().skip(coarser.features.len());
        let apart = features.map(|feature| feature.describe(system, start)).join("; ");
        let changes = [
            depth.map(|depth| format!("be exact to depth {depth}")),
            (self.counts_nodes != coarser.counts_nodes).then(|| "count the nodes".to_owned()),
            (self.splits_start != coarser.splits_start)
                .then(|| "keep all nodes of the start graph apart".to_owned()),
            (!apart.is_empty()).then(|| format!("keep apart {apart}")),
        ];
        changes.into_iter().flatten().join(", and ")
    }
}

impl Site {
    pub(super) fn describe(self, system: &System, start: &Named) -> String {
        let rule = self.rule.map(|rule| &system.rules[rule]);
        let named = rule.map_or(start, |rule| &rule.whole);
        let item = item_name(system, named, self.item);
        match rule {
            Some(rule) => format!("a `{item}` of `{}`", rule.name),
            None => format!("`{item}` of the start graph"),
        }
    }
}

impl Feature {
    fn length(&self) -> usize {
        if let Self::MadeFrom(_, _, inner) = self { 1 + inner.length() } else { 0 }
    }

    fn describe(&self, system: &System, start: &Named) -> String {
        match self {
            Self::MadeAt(site) => site.describe(system, start),
            Self::DescendsFrom(site) => {
                format!("{} with its offspring", site.describe(system, start))
            }
            Self::MadeFrom(site, ..) if self.length() > 2 => {
                format!("{} by its last {} causes", site.describe(system, start), self.length())
            }
            Self::MadeFrom(site, parent, inner) => {
                let rule = &system.rules[site.rule.expect("only a rule has a match")];
                let edge = parent.checked_sub(rule.left.node_count());
                let item = edge.map_or(Item::Node(*parent as u32), |edge| Item::Edge(edge as u32));
                let (own, inner) = (site.describe(system, start), inner.describe(system, start));
                format!("{own} whose `{}` is {inner}", item_name(system, &rule.whole, item))
            }
        }
    }
}

fn item_name(system: &System, Named { graph, names }: &Named, item: Item) -> String {
    match item {
        Item::Node(node) => names[node as usize].to_string(),
        Item::Edge(edge) => {
            let mut ends = graph.nodes_of(edge).iter().map(|&end| &names[end as usize]);
            format!("{}({})", system.alphabet.labels[graph.label(edge) as usize].0, ends.join(","))
        }
    }
}

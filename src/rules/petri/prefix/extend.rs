//! The matches of rules on conditions that can hold together.

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use itertools::Itertools;

use crate::base::{Budget, Spent};
use crate::kernel::graph::{EdgeId, Graph, Item, Label, Morphism, NONE};
use crate::rules::petri::approximation::{Sharing, bare_nodes};
use crate::rules::plain::Rule;

/// A node that a rule matches without any edge is matched by an edge with this label, which each
/// node of its type has. That puts the match after the event that makes the node.
pub(super) struct Presence {
    pub label: Label,
    pub colors: Vec<u32>,
}

/// What a rule takes: its left side, with an edge for the presence of each bare node.
pub(super) struct Demand {
    pub graph: Graph,
    pub is_kept: Vec<bool>,
}

impl Demand {
    pub fn new(rule: &Rule, presence: &Presence) -> Self {
        let mut graph = rule.left.clone();
        bare_nodes(&rule.left).for_each(|node| graph.add_edge(presence.label, [node]));
        let edges = 0..rule.left.edge_count() as EdgeId;
        let is_kept = edges.map(|edge| !rule.deletes(Item::Edge(edge)));
        Self { is_kept: is_kept.pad_using(graph.edge_count(), |_| true).collect(), graph }
    }
}

/// The conditions are the edges of the occurrence graph.
#[derive(Default)]
pub(super) struct Conditions {
    pub graph: Graph,
    /// For each, those that can hold together with it, itself included. It is empty for what a
    /// cut-off makes.
    pub concurrent: Vec<FixedBitSet>,
    pub by_label: HashMap<Label, Vec<EdgeId>>,
}

pub(super) struct Extension<'a> {
    pub conditions: &'a Conditions,
    pub demand: &'a Demand,
    pub sharing: [Sharing; 2],
    pub presence: Label,
    /// Each match has a condition from this one on.
    pub first_new: EdgeId,
    pub found: Vec<Morphism>,
}

/// So many matches for one rule at a time are too many.
const MOST_MATCHES: usize = 1_000_000;

impl Extension<'_> {
    pub fn run(mut self, budget: &mut Budget) -> Result<Vec<Morphism>, Spent> {
        let empty = Morphism::default().resized(&self.demand.graph);
        for seed in 0..self.demand.graph.edge_count() {
            self.choose(&empty, seed, seed, budget)?;
        }
        Ok(self.found)
    }

    /// `seed` is the first edge that goes to a new condition.
    fn choose(
        &mut self,
        at: &Morphism,
        edge: usize,
        seed: usize,
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        let all = self.conditions.by_label.get(&self.demand.graph.label(edge as EdgeId));
        let all = all.map_or(&[][..], Vec::as_slice);
        let (old, new) = all.split_at(all.partition_point(|&other| other < self.first_new));
        for &condition in if edge < seed {
            old
        } else if edge == seed {
            new
        } else {
            all
        } {
            budget.charge(4)?;
            let Some(next) = self.extended(at, edge, condition) else { continue };
            budget.charge(50)?;
            match next.edges.iter().position(|&image| image == NONE) {
                Some(open) => self.choose(&next, open, seed, budget)?,
                None if self.found.len() == MOST_MATCHES => return Err(Spent::Steps),
                None => self.found.push(next),
            }
        }
        Ok(())
    }

    fn extended(&self, at: &Morphism, edge: usize, condition: EdgeId) -> Option<Morphism> {
        let (Demand { graph: pattern, is_kept }, graph) = (self.demand, &self.conditions.graph);
        let is_presence = graph.label(condition) == self.presence;
        let fits = |(other, &image): (usize, &EdgeId)| match self.sharing[usize::from(!is_presence)]
        {
            _ if image == NONE => true,
            _ if image != condition => {
                self.conditions.concurrent[image as usize][condition as usize]
            }
            Sharing::Never => false,
            Sharing::IfKept => is_kept[other] && is_kept[edge],
            Sharing::Always => true,
        };
        let mut next = at.edges.iter().enumerate().all(fits).then(|| at.clone())?;
        next.edges[edge] = condition;
        for (&end, &node) in pattern.nodes_of(edge as EdgeId).iter().zip(graph.nodes_of(condition))
        {
            let is_free = next.nodes[end as usize] == NONE
                && pattern.colors()[end as usize] == graph.colors()[node as usize]
                && !(self.sharing[0] == Sharing::Never && next.nodes.contains(&node));
            if !is_free && next.nodes[end as usize] != node {
                return None;
            }
            next.nodes[end as usize] = node;
        }
        Some(next)
    }
}

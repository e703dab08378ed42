//! McMillan's construction, in the order of Esparza, Römer and Vogler, up to isomorphism.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::extend::{Conditions, Demand, Extension, Presence};
use crate::System;
use crate::base::{Budget, Spent};
use crate::kernel::graph::{Append, Bounds, EdgeId, Graph, GraphSet, Morphism, NONE, Node};

/// More possible events or conditions than this are too many.
const MOST_WAITING: usize = 1_000_000;
const MOST_CONDITIONS: usize = 50_000;

/// The number of events in a history, and then how often it has each rule. Adding the same events
/// to two histories keeps their order.
type Rank = (usize, Vec<(usize, Reverse<usize>)>);

#[derive(Clone, Debug)]
pub(super) struct Event {
    pub rule: usize,
    pub takes: Vec<EdgeId>,
    pub gives: Range<EdgeId>,
    pub creates: Range<Node>,
    pub is_cutoff: bool,
}

pub(super) struct Builder<'a> {
    system: &'a System,
    presence: &'a Presence,
    demands: Vec<Demand>,
    pub conditions: Conditions,
    pub initial: Bounds,
    pub events: Vec<Event>,
    /// For each condition, the event that gives it.
    givers: Vec<Option<usize>>,
    /// For each event, those that it depends on, itself included.
    histories: Vec<FixedBitSet>,
    waiting: BTreeMap<(Rank, usize), (usize, Morphism)>,
    offers: usize,
    graphs: GraphSet,
    /// For each of those graphs, the first history that leads to it.
    ranks: Vec<Rank>,
}

impl<'a> Builder<'a> {
    pub fn new(system: &'a System, presence: &'a Presence, start: &Graph) -> Self {
        let mut this = Self {
            system,
            presence,
            demands: system.rules.iter().map(|rule| Demand::new(rule, presence)).collect(),
            conditions: Conditions::default(),
            initial: Bounds::default(),
            events: Vec::new(),
            givers: Vec::new(),
            histories: Vec::new(),
            waiting: BTreeMap::new(),
            offers: 0,
            graphs: GraphSet::default(),
            ranks: Vec::new(),
        };
        this.create(start, &[], 0);
        this.initial = Bounds::of(&this.conditions.graph);
        this
    }

    /// True if the prefix is complete.
    pub fn run(&mut self, most_events: usize, budget: &mut Budget) -> Result<bool, Spent> {
        self.is_repeat(&FixedBitSet::new(), Rank::default(), budget)?;
        self.admit(None, FixedBitSet::new(), budget)?;
        while let Some(((rank, _), (rule, at))) = self.waiting.pop_first() {
            if self.events.len() == most_events {
                return Ok(false);
            }
            let (number, mut history) = (self.events.len(), self.history(&at));
            self.add_event(rule, &at);
            history.grow_and_insert(number);
            let is_cutoff = self.is_repeat(&history, rank, budget)?;
            self.events[number].is_cutoff = is_cutoff;
            self.histories.push(history);
            let mut beside = self.conditions.concurrent[at.edges[0] as usize].clone();
            at.edges.iter().for_each(|&e| beside &= &self.conditions.concurrent[e as usize]);
            at.edges.iter().for_each(|&edge| beside.remove(edge as usize));
            self.admit(Some(number), beside, budget)?;
        }
        Ok(true)
    }

    /// Adds what `whole` has beyond the nodes `old` and so many edges.
    fn create(&mut self, whole: &Graph, old: &[Node], old_edges: usize) {
        let graph = &mut self.conditions.graph;
        let nodes = graph.append(whole, (old, old_edges), std::convert::identity);
        for &node in &nodes[old.len()..] {
            if self.presence.colors.contains(&graph.colors()[node as usize]) {
                graph.add_edge(self.presence.label, [node]);
            }
        }
    }

    fn add_event(&mut self, number: usize, at: &Morphism) {
        let (rule, graph) = (&self.system.rules[number], &mut self.conditions.graph);
        let (before, takes) = (Bounds::of(graph), at.edges.iter().copied().unique().collect_vec());
        for &edge in &takes {
            let mut matched = at.edges.iter().zip(&self.demands[number].is_kept);
            if matched.all(|(&image, &is_kept)| image != edge || is_kept) {
                graph.add_edge(graph.label(edge), graph.nodes_of(edge).to_vec());
            }
        }
        self.create(&rule.whole.graph, &at.nodes, rule.left.edge_count());
        let after = Bounds::of(&self.conditions.graph);
        let (gives, creates) = (before.edges..after.edges, before.nodes..after.nodes);
        self.events.push(Event { rule: number, takes, gives, creates, is_cutoff: false });
    }

    /// The events that a match depends on.
    fn history(&self, at: &Morphism) -> FixedBitSet {
        let mut history = FixedBitSet::new();
        let givers = at.edges.iter().filter_map(|&edge| self.givers[edge as usize]);
        givers.for_each(|giver| history.union_with(&self.histories[giver]));
        history
    }

    /// Whether a smaller history leads to the graph that this one does.
    fn is_repeat(
        &mut self,
        history: &FixedBitSet,
        rank: Rank,
        budget: &mut Budget,
    ) -> Result<bool, Spent> {
        let (whole, events) =
            (&self.conditions.graph, || history.ones().map(|at| &self.events[at]));
        budget.charge(whole.node_count() + 20 * rank.0)?;
        let mut is_taken = FixedBitSet::with_capacity(whole.edge_count());
        is_taken.extend(events().flat_map(|event| &event.takes).map(|&edge| edge as usize));
        let mut weight = 0;
        let (number, is_new) = self.graphs.insert_with(budget, |graph| {
            let mut names = vec![NONE; whole.node_count()];
            graph.clear();
            for node in (0..self.initial.nodes).chain(events().flat_map(|e| e.creates.clone())) {
                names[node as usize] = graph.add_node(whole.colors()[node as usize]);
            }
            let given = (0..self.initial.edges).chain(events().flat_map(|e| e.gives.clone()));
            for edge in given.filter(|&edge| !is_taken[edge as usize]) {
                let ends = whole.nodes_of(edge).iter().map(|&end| names[end as usize]);
                graph.add_edge(whole.label(edge), ends);
            }
            weight = graph.weight();
        })?;
        budget.charge(40 * weight)?;
        let is_repeat = !is_new && self.ranks[number] < rank;
        self.ranks.extend(is_new.then_some(rank));
        Ok(is_repeat)
    }

    /// Enters the newest conditions, which hold together with `beside`, and offers the events that
    /// they make possible.
    fn admit(
        &mut self,
        giver: Option<usize>,
        mut beside: FixedBitSet,
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        let Conditions { graph, concurrent, by_label } = &mut self.conditions;
        let new = self.givers.len()..graph.edge_count();
        if new.end > MOST_CONDITIONS || self.waiting.len() > MOST_WAITING {
            return Err(Spent::Steps);
        }
        self.givers.resize(new.end, giver);
        if giver.is_some_and(|giver| self.events[giver].is_cutoff) {
            concurrent.resize(new.end, FixedBitSet::new());
            return Ok(());
        }
        budget.charge(4 * beside.count_ones(..) + new.len() * new.end / 64)?;
        for old in beside.ones() {
            if concurrent[old].len() < new.end {
                concurrent[old].grow(new.end.next_multiple_of(1024));
            }
            concurrent[old].insert_range(new.clone());
        }
        beside.grow(new.end);
        beside.insert_range(new.clone());
        concurrent.resize(new.end, beside);
        let first_new = new.start as EdgeId;
        for edge in first_new..new.end as EdgeId {
            by_label.entry(graph.label(edge)).or_default().push(edge);
        }
        for (rule, demand) in self.demands.iter().enumerate() {
            let (conditions, sharing) = (&self.conditions, self.system.sharing());
            let (presence, found) = (self.presence.label, Vec::new());
            for at in (Extension { conditions, demand, sharing, presence, first_new, found })
                .run(budget)?
            {
                let history = self.history(&at);
                let rules = history.ones().map(|event| self.events[event].rule).chain([rule]);
                let counts = rules.sorted_unstable().dedup_with_count();
                let size = history.count_ones(..) + 1;
                budget.charge(100 + 10 * size + history.len() / 16)?;
                let rank = (size, counts.map(|(count, rule)| (rule, Reverse(count))).collect());
                self.offers += 1;
                self.waiting.insert((rank, self.offers), (rule, at));
            }
        }
        Ok(())
    }
}

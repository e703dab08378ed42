//! The approximated unfolding of Baldan, Corradini and König.
//!
//! From `End(a)`, the rule `End(x) => Next(x,y) End(y)` unfolds to `Next(a,b) End(b)`, with a transition that
//! takes a token from `End(a)` and puts one on each new edge. The rule now matches `End(b)`, which depends on
//! that very transition. So the two matches are folded into one: `a` and `b` merge, and what is left is one
//! node with an `End` and a loop `Next`. Its net has one token on `End` and any number on `Next`, as each list has.

use hashbrown::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use smallvec::SmallVec;

use super::covering::{Covering, Event};
use super::part::Parts;
use super::precision::{Precision, Site, Tag, Tags};
use super::{Effort, Exhausted, Invariant, Marking, Net, Shape, VerifyOptions, causality};
use crate::System;
use crate::base::Spent;
use crate::kernel::graph::{Bounds, Color, EdgeId, Graph, Item, Label, Morphism, NONE, Node};

/// An unfolding with more transitions or matches than this is given up.
const MOST_EVENTS: usize = 50_000;
const MOST_MATCHES: usize = 1_000_000;

/// A Petri graph with a transition for each coverable match.
pub(super) struct Unfolded {
    pub covering: Covering,
    pub net: Net,
    /// Excludes the matches that have no transition.
    pub invariant: Invariant,
}

/// A rule and a map of its left side.
pub(super) type Match = (usize, Morphism);

type Key = (usize, SmallVec<[u32; 12]>);

/// Edges that agree in all of this are one place.
type Edge = (Label, SmallVec<[Node; 4]>, Tag);

struct Unfolding<'a> {
    system: &'a System,
    tags: Tags<'a>,
    nodes: Vec<(Color, Tag)>,
    edges: IndexSet<Edge>,
    covering: Covering,
}

pub(super) fn unfold(
    system: &System,
    start: &Graph,
    precision: &Precision,
    options: &VerifyOptions,
    effort: &mut Effort,
) -> Result<Unfolded, Exhausted> {
    let covering = Covering { counts_nodes: precision.counts_nodes, ..Covering::default() };
    let tags = Tags::new(precision);
    let mut this = Unfolding { system, tags, nodes: Vec::new(), edges: IndexSet::new(), covering };
    this.covering.start = this.create(None, start, Morphism::default(), &[]);
    // Matches that were not coverable, and are asked about again once there are no others.
    let mut put_off = HashSet::new();
    loop {
        effort.charge(300 * this.covering.events.len() + 30 * this.edges.len())?;
        this.write_graph();
        let net = this.covering.net(system, start);
        let (open, needs) = this.open_matches(&put_off, options, effort)?;
        let coverage = options.coverability.cover(&net, &needs, effort)?;
        let (mut new, was_all) = (Vec::new(), put_off.is_empty());
        for ((rule, at), need) in open {
            match coverage.coverable.get(need) {
                Some(false) => _ = put_off.insert(this.key(rule, &at)),
                _ => new.push((rule, at)),
            }
        }
        if this.fold(&new, effort)? || new.is_empty() && !was_all {
            put_off.clear();
            continue;
        }
        if new.is_empty() {
            return Ok(Unfolded { covering: this.covering, net, invariant: coverage.invariant });
        }
        if this.covering.events.len() + new.len() > MOST_EVENTS {
            return Err(Spent::Steps.into());
        }
        for (rule, at) in new {
            effort.charge(system.rules[rule].whole.graph.weight() * 40)?;
            this.add_event(rule, at);
        }
    }
}

impl Unfolding<'_> {
    fn write_graph(&mut self) {
        let graph = &mut self.covering.graph;
        graph.clear();
        self.nodes.iter().for_each(|&(color, _)| _ = graph.add_node(color));
        self.edges.iter().for_each(|(label, ends, _)| graph.add_edge(*label, ends.iter().copied()));
    }

    /// The images of the rule's left side, nodes first.
    fn key(&self, rule: usize, at: &Morphism) -> Key {
        let Bounds { nodes, edges } = self.system.rules[rule].bounds();
        let images = at.nodes[..nodes as usize].iter().chain(&at.edges[..edges as usize]);
        (rule, images.copied().collect())
    }

    /// The tags of those images.
    fn tags_at(&self, rule: usize, at: &Morphism) -> Key {
        let Bounds { nodes, edges } = self.system.rules[rule].bounds();
        let nodes = at.nodes[..nodes as usize].iter().map(|&node| self.nodes[node as usize].1);
        let edges = at.edges[..edges as usize].iter().map(|&edge| self.edges[edge as usize].2);
        (rule, nodes.chain(edges).collect())
    }

    /// The matches that have no transition, each with the number of the marking that it needs.
    #[expect(clippy::type_complexity)]
    fn open_matches(
        &self,
        put_off: &HashSet<Key>,
        options: &VerifyOptions,
        effort: &mut Effort,
    ) -> Result<(Vec<(Match, usize)>, Vec<Marking>), Exhausted> {
        let events = self.covering.events.iter();
        let known: HashSet<Key> = events.map(|event| self.key(event.rule, &event.at)).collect();
        let (mut open, mut needs) = (Vec::new(), IndexSet::<Marking>::new());
        let parts = Parts::new(&self.covering.graph);
        for (number, rule) in self.system.rules.iter().enumerate() {
            let (part, within) = parts.for_pattern(&rule.left);
            let mut visit = |nodes: &[u32], edges: &[u32], effort: &mut Effort| {
                effort.charge(40 + (nodes.len() + edges.len()).pow(2))?;
                let nodes = nodes.iter().map(|&node| within.nodes[node as usize]).collect();
                let edges = edges.iter().map(|&edge| within.edges[edge as usize]).collect();
                let at = Morphism { nodes, edges };
                let key = self.key(number, &at);
                if !known.contains(&key) && !put_off.contains(&key) {
                    let need = needs.insert_full(self.covering.needs(self.system, number, &at)).0;
                    open.push(((number, at), need));
                }
                if open.len() + put_off.len() > MOST_MATCHES {
                    Err(Spent::Steps.into())
                } else {
                    Ok(())
                }
            };
            options.matcher.matches(Shape(&rule.left), Shape(&part), effort, &mut visit)?;
        }
        Ok((open, needs.into_iter().collect()))
    }

    /// Extends `at` to all of `whole` by new nodes and their edges.
    fn create(
        &mut self,
        rule: Option<usize>,
        whole: &Graph,
        mut at: Morphism,
        parents: &[Tag],
    ) -> Morphism {
        let old = at.nodes.len();
        for (node, &color) in (0..).zip(whole.colors()).skip(old) {
            at.nodes.push(self.nodes.len() as Node);
            let tag = self.tags.of(Site { rule, item: Item::Node(node) }, parents, old);
            self.nodes.push((color, tag));
        }
        for (edge, (label, ends)) in (0..).zip(whole.edges()).skip(at.edges.len()) {
            let tag = self.tags.of(Site { rule, item: Item::Edge(edge) }, parents, old);
            let ends = ends.iter().map(|&end| at.nodes[end as usize]).collect();
            at.edges.push(self.edges.insert_full((label, ends, tag)).0 as EdgeId);
        }
        at
    }

    /// The unfolding step.
    fn add_event(&mut self, number: usize, at: Morphism) {
        let (rule, (_, parents)) = (&self.system.rules[number], self.tags_at(number, &at));
        let remake = |(edge, &image): (EdgeId, &EdgeId)| {
            if rule.deletes(Item::Edge(edge)) {
                return NONE;
            }
            let site = Site { rule: Some(number), item: Item::Edge(edge) };
            let (label, ends, _) = self.edges[image as usize].clone();
            let tag = self.tags.of(site, &parents, at.nodes.len());
            self.edges.insert_full((label, ends, tag)).0 as EdgeId
        };
        let remade = (0..).zip(&at.edges).map(remake).collect();
        let at = self.create(Some(number), &rule.whole.graph, at, &parents);
        self.covering.events.push(Event { rule: number, at, remade });
    }

    /// The folding steps: merges each coverable match with those of its rule on whose transitions
    /// it depends, if their tags agree. Also merges the nodes that its rule does, whatever their
    /// tags. False if there is nothing to merge.
    fn fold(&mut self, new: &[Match], effort: &mut Effort) -> Result<bool, Exhausted> {
        let events = self.covering.events.iter().map(|event| (event.rule, &event.at));
        let all = Vec::from_iter(events.chain(new.iter().map(|(rule, at)| (*rule, at))));
        let mut groups = IndexMap::<Key, Vec<usize>>::new();
        for (number, &(rule, at)) in all.iter().enumerate() {
            groups.entry(self.tags_at(rule, at)).or_default().push(number);
        }
        let mut order = causality::Order::new(self.system, &self.covering);
        let (mut classes, mut is_merged) = (UnionFind::<Node>::new(self.nodes.len()), false);
        for (rule, at) in new {
            for [a, b] in &self.system.rules[*rule].merges {
                is_merged |= classes.union(at.nodes[*a as usize], at.nodes[*b as usize]);
            }
        }
        for ((rule, _), group) in groups.iter().filter(|(_, group)| group.len() > 1) {
            let left = self.system.rules[*rule].bounds();
            let nodes = |number: usize| &all[number].1.nodes[..left.nodes as usize];
            for &first in group.iter().take_while(|&&first| first < self.covering.events.len()) {
                effort.charge(group.len() * (4 + nodes(first).len()))?;
                let differs = |&second: &usize| {
                    nodes(first).iter().zip(nodes(second)).any(|(&a, &b)| !classes.equiv(a, b))
                };
                let others = Vec::from_iter(group.iter().copied().filter(differs));
                if others.is_empty() {
                    continue;
                }
                order.start_at(first, effort)?;
                for second in others.into_iter().filter(|&other| order.leads_to(left, all[other].1))
                {
                    let pairs = nodes(first).iter().zip(nodes(second));
                    pairs.for_each(|(&a, &b)| is_merged |= classes.union(a, b));
                }
            }
        }
        if is_merged {
            while let Some(more) = self.merge(&classes) {
                effort.charge(100 * self.covering.events.len())?;
                classes = more;
            }
        }
        Ok(is_merged)
    }

    /// Makes one node of each class. Where two transitions then have one match, what they create
    /// is to be merged next.
    fn merge(&mut self, classes: &UnionFind<Node>) -> Option<UnionFind<Node>> {
        let mut roots = IndexSet::<Node>::new();
        let class = |node| roots.insert_full(classes.find(node)).0 as Node;
        let nodes = Vec::from_iter((0..self.nodes.len() as Node).map(class));
        self.nodes = roots.iter().map(|&root| self.nodes[root as usize]).collect();
        let rename = |ids: &mut [u32], names: &[u32]| {
            ids.iter_mut().filter(|id| **id != NONE).for_each(|id| *id = names[*id as usize]);
        };
        let moved = |mut edge: Edge| {
            rename(&mut edge.1, &nodes);
            edge
        };
        let old = std::mem::take(&mut self.edges).into_iter().map(moved);
        let edges = old.map(|edge| self.edges.insert_full(edge).0 as EdgeId).collect_vec();
        rename(&mut self.covering.start.nodes, &nodes);
        rename(&mut self.covering.start.edges, &edges);
        let (mut next, mut is_merged) = (UnionFind::new(self.nodes.len()), false);
        let mut firsts = HashMap::<Key, usize>::new();
        for mut event in std::mem::take(&mut self.covering.events) {
            rename(&mut event.at.nodes, &nodes);
            rename(&mut event.at.edges, &edges);
            rename(&mut event.remade, &edges);
            let count = self.covering.events.len();
            let first = *firsts.entry(self.key(event.rule, &event.at)).or_insert(count);
            match self.covering.events.get(first) {
                Some(twin) => {
                    let pairs = twin.at.nodes.iter().zip(&event.at.nodes);
                    pairs.for_each(|(&a, &b)| is_merged |= next.union(a, b));
                }
                None => self.covering.events.push(event),
            }
        }
        is_merged.then_some(next)
    }
}

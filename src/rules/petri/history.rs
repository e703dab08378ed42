//! How each item of a real run came about, and what tells two nodes apart.

use std::collections::{BTreeSet, VecDeque};

use hashbrown::HashSet;

use super::approximation::Run;
use super::precision::{Feature, Site};
use crate::System;
use crate::kernel::graph::{Bounds, Item, Node};
use crate::rules::plain::Named;

/// Two nodes are offered at most so many features that come of their paths through the history.
const MOST_PATHS: usize = 8;

struct Origin {
    site: Site,
    /// The origins of the match's nodes, and then of its edges.
    parents: Vec<usize>,
    node_count: usize,
}

pub(super) struct History {
    origins: Vec<Origin>,
    /// The origin of each node of the host.
    nodes: Vec<usize>,
}

impl History {
    pub fn new(system: &System, start: &Named, run: &Run) -> Self {
        let (mut origins, mut nodes, mut edges) = (Vec::new(), Vec::new(), Vec::new());
        let mut add = |rule, item, parents: &[usize], node_count| {
            let site = Site { rule, item };
            origins.push(Origin { site, parents: parents.to_vec(), node_count });
            origins.len() - 1
        };
        for item in Bounds::of(&start.graph).items() {
            let list = if matches!(item, Item::Node(_)) { &mut nodes } else { &mut edges };
            list.push(add(None, item, &[], 0));
        }
        let mut host = start.host();
        for (number, at) in run {
            let rule = &system.rules[*number];
            let mut parents = Vec::from_iter(at.nodes.iter().map(|&node| nodes[node as usize]));
            parents.extend(at.edges.iter().map(|&edge| edges[edge as usize]));
            for (edge, &image) in (0..).zip(&at.edges) {
                edges[image as usize] = add(Some(*number), Item::Edge(edge), &parents, 0);
            }
            for item in rule.created() {
                let list = if matches!(item, Item::Node(_)) { &mut nodes } else { &mut edges };
                list.push(add(Some(*number), item, &parents, at.nodes.len()));
            }
            for moved in system.apply(*number, &mut host, at) {
                edges.push(edges[moved as usize]);
            }
        }
        Self { origins, nodes }
    }

    pub fn site(&self, node: Node) -> Site {
        self.origins[self.nodes[node as usize]].site
    }

    /// Choices of features that one of the two nodes has and the other lacks, the most general
    /// first.
    pub fn differences(&self, pair: [Node; 2]) -> Vec<Vec<Feature>> {
        let [a, b] = pair.map(|node| self.nodes[node as usize]);
        let (of_a, of_b) = (self.ancestry(a), self.ancestry(b));
        let own = [of_a.difference(&of_b).next(), of_b.difference(&of_a).next()];
        let descents = own.into_iter().flatten().map(|&site| Feature::DescendsFrom(site));
        let paths = self.paths([a, b]).into_iter().map(|feature| vec![feature]);
        [descents.collect()].into_iter().chain(paths).collect()
    }

    /// Where a node was made, and the nodes that it descends from.
    fn ancestry(&self, origin: usize) -> BTreeSet<Site> {
        let (mut seen, mut waiting) = (HashSet::<usize>::from([origin]), vec![origin]);
        while let Some(at) = waiting.pop() {
            let Origin { parents, node_count, .. } = &self.origins[at];
            waiting.extend(parents[..*node_count].iter().filter(|&&parent| seen.insert(parent)));
        }
        seen.into_iter().map(|at| self.origins[at].site).collect()
    }

    /// Goes back from both at once, along the shortest paths that end at different sites.
    fn paths(&self, pair: [usize; 2]) -> Vec<Feature> {
        let mut waiting = VecDeque::from([(pair, Vec::new())]);
        let (mut seen, mut found) = (HashSet::new(), Vec::new());
        while let Some((pair, path)) = waiting.pop_front().filter(|_| found.len() < MOST_PATHS) {
            let [older, newer] = [pair[0].min(pair[1]), pair[0].max(pair[1])];
            if older == newer || !seen.insert([older, newer]) {
                continue;
            }
            let [a, b] = [older, newer].map(|at| &self.origins[at]);
            if a.site != b.site {
                let wrap =
                    |inner, &(site, parent)| Feature::MadeFrom(site, parent, Box::new(inner));
                found.push(path.iter().rfold(Feature::MadeAt(a.site), wrap));
                continue;
            }
            for parent in 0..a.parents.len() {
                let longer = [&path[..], &[(a.site, parent)]].concat();
                waiting.push_back(([a.parents[parent], b.parents[parent]], longer));
            }
        }
        found
    }
}

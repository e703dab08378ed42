//! Random rewriting systems, and a slow explorer that shares no code with the library.

use std::collections::BTreeSet;

use fastrand::Rng;
use grafold::HostGraph;
use itertools::Itertools;

/// Each with its rank.
pub const LABELS: [(&str, usize); 7] = [("Z", 0), ("A", 1), ("B", 1), ("C", 1), ("E", 2), ("F", 2), ("T", 3)];
const TYPES: [&str; 2] = ["Node", "Other"];

pub type Edge = (usize, Vec<usize>);
/// The images of the nodes, and those of the edges.
pub type Map = (Vec<usize>, Vec<usize>);

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Graph {
    pub types: Vec<usize>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub left: Graph,
    pub is_kept: Vec<bool>,
    pub dropped: Vec<usize>,
    /// All nodes of the rule, and the edges that it creates.
    pub right: Graph,
    pub unless: Option<Edge>,
}

#[derive(Clone, Debug)]
pub struct System {
    /// The line of `.gts` that says how to match, if any.
    pub matching: &'static str,
    pub deletes_dangling: bool,
    pub start: Graph,
    pub rules: Vec<Rule>,
}

fn edge(rng: &mut Rng, nodes: &[usize]) -> Edge {
    let label = if nodes.is_empty() { 0 } else { rng.choice([0, 1, 1, 1, 2, 2, 3, 4, 4, 4, 5, 6]).unwrap() };
    (label, (0..LABELS[label].1).map(|_| *rng.choice(nodes).unwrap()).collect())
}

fn edge_text((label, ends): &Edge) -> String {
    format!("{}({})", LABELS[*label].0, ends.iter().map(|end| format!("n{end}")).join(","))
}

impl Graph {
    /// Most have no isolated node.
    pub fn random(rng: &mut Rng, nodes: usize, edges: usize, types: usize) -> Self {
        let all = Vec::from_iter(0..nodes);
        let mut graph = Self {
            types: all.iter().map(|_| rng.usize(..types)).collect(),
            edges: (0..edges).map(|_| edge(rng, &all)).collect(),
        };
        for node in (0..nodes).rev() {
            if graph.edges.iter().all(|(_, ends)| !ends.contains(&node)) && rng.u8(..5) > 0 {
                graph.remove(node);
            }
        }
        graph
    }

    fn remove(&mut self, node: usize) {
        self.types.remove(node);
        self.edges.retain(|(_, ends)| !ends.contains(&node));
        let ends = self.edges.iter_mut().flat_map(|(_, ends)| ends);
        ends.for_each(|end| *end -= usize::from(*end > node));
    }

    fn text_from(&self, first: usize) -> String {
        let nodes = self.types.iter().enumerate().map(|(at, &ty)| format!("n{at}:{}", TYPES[ty]));
        nodes.skip(first).chain(self.edges.iter().map(edge_text)).join(" ")
    }

    pub fn text(&self) -> String {
        self.text_from(0)
    }

    pub fn of(graph: &HostGraph) -> Self {
        let json = serde_json::to_value(graph).unwrap();
        let list = |value: &serde_json::Value| value.as_array().unwrap().clone();
        let number = |value: &serde_json::Value| value.as_u64().unwrap() as usize;
        let types = list(&json["nodes"]).into_iter().flat_map(|node| {
            vec![TYPES.iter().position(|&ty| node["type"] == ty).unwrap(); number(&node["number"])]
        });
        let edges = list(&json["hyperedges"]).into_iter().map(|edge| {
            let label = LABELS.iter().position(|&(label, _)| edge["label"] == label).unwrap();
            (label, list(&edge["tentacles"]).iter().map(number).collect())
        });
        Self { types: types.collect(), edges: edges.collect() }
    }

    /// The least of all numberings that sort the nodes by their types and tentacles.
    pub fn canonical(&self) -> Self {
        let tentacles = |node| {
            let at = self.edges.iter().flat_map(|(label, ends)| {
                ends.iter().positions(move |&end| end == node).map(move |position| (label, position))
            });
            (self.types[node], at.sorted().collect_vec())
        };
        let nodes = (0..self.types.len()).sorted_by_key(|&node| tentacles(node));
        let orders = |(key, class): ((_, Vec<_>), _)| match Vec::from_iter(class) {
            class if key.1.is_empty() => vec![class],
            class => class.iter().copied().permutations(class.len()).collect(),
        };
        let classes = nodes.chunk_by(|&node| tentacles(node)).into_iter().map(orders).collect_vec();
        let renumbered = |order: Vec<Vec<usize>>| {
            let order = order.concat();
            let name = |end| order.iter().position(|node| node == end).unwrap();
            let edges = self.edges.iter().map(|(label, ends)| (*label, ends.iter().map(name).collect()));
            Self { types: order.iter().map(|&at| self.types[at]).collect(), edges: edges.sorted().collect() }
        };
        classes.into_iter().multi_cartesian_product().map(renumbered).min().unwrap()
    }

    /// All homomorphisms into `host`.
    pub fn maps(&self, host: &Self) -> Vec<Map> {
        let mut maps = vec![Vec::new()];
        for &ty in &self.types {
            let images = host.types.iter().positions(|&other| other == ty);
            let longer = maps.iter().cartesian_product(images).map(|(map, at)| [&map[..], &[at]].concat());
            let fits = |nodes: &Vec<usize>| self.images(nodes, host).all(|images| !images.is_empty());
            maps = longer.filter(fits).collect();
        }
        let with_edges = |nodes: Vec<usize>| {
            let edges = self.images(&nodes, host).collect_vec().into_iter().multi_cartesian_product();
            edges.map(move |edges| (nodes.clone(), edges))
        };
        maps.into_iter().flat_map(with_edges).collect()
    }

    /// For each edge whose ends are mapped, where it can go.
    fn images(&self, nodes: &[usize], host: &Self) -> impl Iterator<Item = Vec<usize>> {
        self.edges.iter().filter_map(|(label, ends)| {
            let ends: Option<Vec<_>> = ends.iter().map(|&end| nodes.get(end).copied()).collect();
            let image = (*label, ends?);
            Some(host.edges.iter().positions(|edge| *edge == image).collect())
        })
    }
}

impl Rule {
    fn random(rng: &mut Rng, types: usize, is_plain: bool) -> Self {
        let (nodes, edges) = (rng.usize(1..=3), rng.choice([0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3]).unwrap());
        let left = Graph::random(rng, nodes, edges, types);
        let count = left.types.len();
        let dropped = Vec::from_iter((0..count).filter(|_| !is_plain && rng.u8(..6) == 0));
        let stays = |(_, ends): &Edge| ends.iter().all(|end| !dropped.contains(end)) && rng.bool();
        let mut is_kept = Vec::from_iter(left.edges.iter().map(stays));
        let mut right = Graph { types: left.types.clone(), edges: Vec::new() };
        right.types.extend((rng.u8(..if is_plain { 6 } else { 3 }) == 0).then(|| rng.usize(..types)));
        let staying = Vec::from_iter((0..right.types.len()).filter(|node| !dropped.contains(node)));
        right.edges = (0..rng.choice([0, 1, 1, 1, 2, 2]).unwrap()).map(|_| edge(rng, &staying)).collect();
        // An edge that is written alike on both sides is kept, and of two such the first.
        let kept = left.edges.iter().zip(&is_kept).filter(|(_, is_kept)| **is_kept);
        right.edges.extend(kept.map(|(edge, _)| edge.clone()));
        for (edge, is_kept) in left.edges.iter().zip(&mut is_kept) {
            *is_kept = right.edges.iter().position(|e| e == edge).map(|at| right.edges.remove(at)).is_some();
        }
        let unless = (!is_plain && rng.u8(..6) == 0).then(|| edge(rng, &Vec::from_iter(0..count)));
        Self { left, is_kept, dropped, right, unless }
    }

    fn text(&self, number: usize) -> String {
        let kept = self.left.edges.iter().zip(&self.is_kept).filter(|(_, is_kept)| **is_kept);
        let kept = kept.map(|(edge, _)| edge_text(edge)).join(" ");
        let (left, right) = (self.left.text(), self.right.text_from(self.left.types.len()));
        let dropped = self.dropped.iter().map(|node| format!("n{node}")).join(",");
        let drop = if dropped.is_empty() { "" } else { "drop" };
        let unless = self.unless.iter().map(|edge| format!("\nunless {}", edge_text(edge))).join("");
        format!("rule r{number}: {left} => {kept} {right} {drop} {dropped}{unless}")
    }
}

impl System {
    /// One that `is_plain` has no negative condition, and drops no node.
    pub fn random(rng: &mut Rng, is_plain: bool) -> Self {
        let (types, nodes, edges) = (1 + usize::from(rng.u8(..5) == 0), rng.usize(1..=3), rng.usize(2..=6));
        Self {
            matching: rng.choice(["", "matching injective", "identify edges", "identify all"]).unwrap(),
            deletes_dangling: rng.bool(),
            start: Graph::random(rng, nodes, edges, types),
            rules: (0..rng.usize(2..=6)).map(|_| Rule::random(rng, types, is_plain)).collect(),
        }
    }

    pub fn text(&self) -> String {
        let dangling = if self.deletes_dangling { "dangling delete" } else { "" };
        let rules = self.rules.iter().enumerate().map(|(number, rule)| rule.text(number)).join("\n");
        format!("{}\n{dangling}\nstart {}\n{rules}\n", self.matching, self.start.text())
    }

    /// The canonical results of one rule.
    pub fn results(&self, rule: &Rule, host: &Graph) -> BTreeSet<Graph> {
        let twins = |images: &[usize]| {
            let pairs = (0..images.len()).cartesian_product(0..images.len());
            pairs.filter(|&(a, b)| a != b && images[a] == images[b]).map(|(a, _)| a).collect_vec()
        };
        let apply = |(mut nodes, edges): Map| {
            let (same_nodes, same_edges) = (twins(&nodes), twins(&edges));
            let are_kept = same_nodes.iter().all(|node| !rule.dropped.contains(node))
                && same_edges.iter().all(|&edge| rule.is_kept[edge]);
            let is_match = match self.matching {
                "matching injective" => same_nodes.is_empty() && same_edges.is_empty(),
                "identify edges" => are_kept,
                "identify all" => true,
                _ => are_kept && same_edges.is_empty(),
            };
            let image = |(label, ends): &Edge, nodes: &[usize]| (*label, ends.iter().map(|&end| nodes[end]).collect());
            let mut outside = host.edges.iter().enumerate().filter(|(at, _)| !edges.contains(at));
            let is_forbidden = rule.unless.as_ref().is_some_and(|bad| outside.any(|(_, e)| *e == image(bad, &nodes)));
            let is_deleted = |at| edges.iter().zip(&rule.is_kept).any(|(&e, kept)| e == at && !kept);
            let left = host.edges.iter().enumerate().filter(|&(at, _)| !is_deleted(at));
            let mut next = Graph { types: host.types.clone(), edges: left.map(|(_, e)| e.clone()).collect() };
            let gone = BTreeSet::from_iter(rule.dropped.iter().map(|&node| nodes[node]));
            let dangles = next.edges.iter().any(|(_, ends)| ends.iter().any(|end| gone.contains(end)));
            if !is_match || is_forbidden || dangles && !self.deletes_dangling {
                return None;
            }
            for &ty in &rule.right.types[nodes.len()..] {
                nodes.push(next.types.len());
                next.types.push(ty);
            }
            next.edges.extend(rule.right.edges.iter().map(|edge| image(edge, &nodes)));
            gone.into_iter().rev().for_each(|node| next.remove(node));
            Some(next)
        };
        let results = BTreeSet::from_iter(rule.left.maps(host).into_iter().filter_map(apply));
        results.iter().map(Graph::canonical).collect()
    }

    /// Some reachable graphs by breadth, each with its distance, and whether they are all.
    pub fn explore(&self, most: usize) -> (Vec<(Graph, usize)>, bool) {
        let (mut found, mut is_all) = (vec![(self.start.canonical(), 0)], true);
        for at in 0..most {
            let Some((graph, steps)) = found.get(at).cloned() else { return (found, is_all) };
            if graph.types.len() > 5 || graph.edges.len() > 9 {
                is_all = false;
                continue;
            }
            for next in self.rules.iter().flat_map(|rule| self.results(rule, &graph)) {
                if found.iter().all(|(known, _)| *known != next) {
                    found.push((next, steps + 1));
                }
            }
        }
        (found, false)
    }
}

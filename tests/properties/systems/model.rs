//! Plain rules, matched by trying every map.

use std::fmt;

use fastrand::Rng;
use grafold::HostGraph;
use itertools::Itertools;

use crate::orders::{self, Reference};

/// A node's label is its type. An edge's is its position in `RANKS`.
type Graph = orders::Graph<usize>;

const RANKS: [usize; 6] = [1, 2, 1, 2, 0, 3];
const MATCHING: [&str; 4] = ["", "matching injective", "identify edges", "identify all"];

pub struct Model {
    /// A position in `MATCHING`.
    matching: usize,
    deletes_dangling: bool,
    types: usize,
    labels: usize,
    rules: Vec<Rule>,
}

struct Rule {
    left: Graph,
    /// The first so many nodes and edges of the left side are kept.
    kept: [usize; 2],
    /// The nodes of these are numbered after those of the left side.
    created: Graph,
    forbidden: Vec<Graph>,
}

fn edge_text((label, ends): &(usize, Vec<usize>)) -> String {
    format!("L{label}({})", ends.iter().map(|end| format!("n{end}")).join(","))
}

fn part_text(graph: &Graph, first: usize) -> String {
    let nodes = (first..).zip(&graph.nodes).map(|(node, ty)| format!("n{node}:T{ty}"));
    nodes.chain(graph.edges.iter().map(edge_text)).join(" ")
}

pub fn text(graph: &Graph) -> String {
    format!("{} #", part_text(graph, 0))
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "{}\n{}",
            MATCHING[self.matching],
            if self.deletes_dangling { "dangling delete" } else { "" }
        )?;
        for (number, Rule { left, kept, created, forbidden }) in self.rules.iter().enumerate() {
            let (size, same) =
                (left.nodes.len(), left.edges[..kept[1]].iter().map(edge_text).join(" "));
            let dropped = (kept[0]..size).map(|node| format!("n{node}")).join(" ");
            let drop = if dropped.is_empty() { "" } else { "drop" };
            writeln!(
                f,
                "rule r{number}: {} => {same} {} {drop} {dropped}",
                part_text(left, 0),
                part_text(created, size)
            )?;
            forbidden
                .iter()
                .try_for_each(|part| writeln!(f, "unless {}", part_text(part, size)))?;
        }
        Ok(())
    }
}

impl Model {
    pub fn random(rng: &mut Rng) -> Self {
        let (types, labels) = (1 + usize::from(rng.u8(..4) == 0), rng.usize(2..=RANKS.len()));
        let mut this = Self {
            matching: rng.usize(..4),
            deletes_dangling: rng.u8(..3) == 0,
            types,
            labels,
            rules: Vec::new(),
        };
        if rng.u8(..4) == 0 {
            this.add_detour(rng);
            return this;
        }
        let has_conditions = rng.bool();
        for _ in 0..rng.usize(1..=3) {
            // Rules with one left side make pairs that may join.
            let twin = this.rules.last().filter(|_| rng.u8(..3) == 0).map(|rule| rule.left.clone());
            let mut left = twin.unwrap_or_else(|| this.part(rng, &[], 0, [1..=3, 0..=2]));
            let nodes =
                left.nodes.len() - usize::from(rng.u8(..3) == 0) * rng.usize(1..=left.nodes.len());
            left.edges.sort_by_key(|(_, ends)| ends.iter().any(|&end| end >= nodes));
            let keepable =
                left.edges.iter().filter(|(_, ends)| ends.iter().all(|&end| end < nodes)).count();
            let kept = [nodes, rng.usize(..=keepable).min(rng.usize(..=keepable))];
            let new_nodes = usize::from(rng.u8(..6) == 0);
            let mut created =
                this.part(rng, &Vec::from_iter(0..nodes), left.nodes.len(), [0..=new_nodes, 0..=1]);
            created.edges.retain(|edge| !left.edges.contains(edge));
            let (all, count) = (
                Vec::from_iter(0..left.nodes.len()),
                if has_conditions { rng.usize(..=2) } else { 0 },
            );
            let forbidden =
                (0..count).map(|_| this.part(rng, &all, all.len(), [0..=1, 1..=1])).collect();
            this.rules.push(Rule { left, kept, created, forbidden });
        }
        this
    }

    /// A step, and two steps to the same end of which the second may be blocked, unless another
    /// rule or the conditions of the first steps see to that.
    fn add_detour(&mut self, rng: &mut Rng) {
        let (labels, ends) = (4, vec![0, 1]);
        self.labels = labels;
        let edge = |label: usize| (label, ends[..RANKS[label]].to_vec());
        let rule = |from, to, forbidden| {
            let (left, created) = (
                Graph { nodes: vec![0; 2], edges: vec![edge(from)] },
                Graph { nodes: Vec::new(), edges: vec![edge(to)] },
            );
            Rule { left, kept: [2, 0], created, forbidden }
        };
        let mut part = |nodes| self.part(rng, &ends, 2, [nodes, 1..=1]);
        let (block, other) = (part(0..=1), part(0..=1));
        let guards = [vec![], vec![block.clone()], vec![other.clone()]];
        let mut guard = || rng.choice(&guards).unwrap().clone();
        self.rules =
            vec![rule(1, 0, guard()), rule(1, 3, guard()), rule(3, 0, vec![block.clone()])];
        if rng.bool() {
            let (mut care, needed) =
                (rule(3, 0, Vec::new()), if rng.u8(..4) == 0 { other } else { block });
            care.left.nodes.extend(needed.nodes);
            care.left.edges.splice(..0, needed.edges);
            care.kept = [care.left.nodes.len(), care.left.edges.len() - 1];
            self.rules.push(care);
        }
    }

    /// New nodes from `first` on, and edges between them and `old`.
    fn part(
        &self,
        rng: &mut Rng,
        old: &[usize],
        first: usize,
        [nodes, edges]: [std::ops::RangeInclusive<usize>; 2],
    ) -> Graph {
        let nodes = (0..rng.usize(nodes)).map(|_| rng.usize(..self.types)).collect_vec();
        let ends = old.iter().copied().chain(first..first + nodes.len()).collect_vec();
        let edges = (0..rng.usize(edges)).filter_map(|_| {
            let label = rng.usize(..self.labels);
            Some((
                label,
                (0..RANKS[label]).map(|_| rng.choice(&ends).copied()).collect::<Option<_>>()?,
            ))
        });
        Graph { edges: edges.collect(), nodes }
    }

    /// A few left sides and conditions on the same few nodes, and a little more.
    pub fn random_graph(&self, rng: &mut Rng) -> Graph {
        let mut graph = self.part(rng, &[], 0, [2..=4, 0..=1]);
        for _ in 0..rng.usize(1..=3) {
            let rule = rng.choice(&self.rules).unwrap();
            let images = (0..5).map(|_| rng.usize(..graph.nodes.len())).collect_vec();
            images.iter().zip(&rule.left.nodes).for_each(|(&image, &ty)| graph.nodes[image] = ty);
            let edges = rule.left.edges.iter().chain(
                rule.forbidden.iter().filter(|_| rng.u8(..4) == 0).flat_map(|part| &part.edges),
            );
            graph.edges.extend(
                edges.map(|(label, ends)| (*label, ends.iter().map(|&end| images[end]).collect())),
            );
        }
        graph
    }

    /// Whether `.ggx` holds it with the same rules and the same overlaps.
    pub fn fits_agg(&self) -> bool {
        self.matching >= 2 && self.labels <= 4
    }

    fn may_identify(&self, images: &[usize], kept: usize, are_edges: bool) -> bool {
        (0..images.len()).array_combinations().filter(|&[a, b]| images[a] == images[b]).all(
            |[_, later]| match self.matching {
                0 => !are_edges && later < kept,
                1 => false,
                2 => later < kept,
                _ => true,
            },
        )
    }

    fn apply(&self, rule: &Rule, graph: &Graph, nodes: &[usize], edges: &[usize]) -> Option<Graph> {
        let is_there = |part: &Graph| {
            maps(part, graph, nodes).into_iter().any(|(all, more)| {
                all[nodes.len()..].iter().all_unique()
                    && all[nodes.len()..].iter().all(|node| !nodes.contains(node))
                    && more.iter().all_unique()
                    && more.iter().all(|edge| !edges.contains(edge))
            })
        };
        let (dropped, deleted) = (&nodes[rule.kept[0]..], &edges[rule.kept[1]..]);
        let rest = graph
            .edges
            .iter()
            .enumerate()
            .filter(|(edge, _)| !deleted.contains(edge))
            .map(|(_, edge)| edge.clone());
        let mut next = Graph {
            nodes: [&graph.nodes[..], &rule.created.nodes].concat(),
            edges: rest.collect(),
        };
        let dangles =
            next.edges.iter().any(|(_, ends)| ends.iter().any(|end| dropped.contains(end)));
        let is_match = self.may_identify(nodes, rule.kept[0], false)
            && self.may_identify(edges, rule.kept[1], true);
        if !is_match || dangles && !self.deletes_dangling || rule.forbidden.iter().any(is_there) {
            return None;
        }
        let image = |&end: &usize| {
            nodes.get(end).copied().unwrap_or_else(|| end - nodes.len() + graph.nodes.len())
        };
        next.edges.extend(
            rule.created
                .edges
                .iter()
                .map(|(label, ends)| (*label, ends.iter().map(image).collect())),
        );
        Some(next.restricted(
            &(0..next.nodes.len()).filter(|node| !dropped.contains(node)).collect_vec(),
        ))
    }
}

/// Every map of the nodes of `part`, after the `known` ones, and of its edges.
fn maps(part: &Graph, graph: &Graph, known: &[usize]) -> Vec<(Vec<usize>, Vec<usize>)> {
    let choices =
        part.nodes.iter().map(|ty| graph.nodes.iter().positions(|other| other == ty).collect_vec());
    let with_edges = |more: Vec<usize>| {
        let nodes = [known, &more].concat();
        let choices = part.edges.iter().map(|(label, ends)| {
            let wanted = (*label, ends.iter().map(|&end| nodes[end]).collect());
            graph.edges.iter().positions(|edge| *edge == wanted).collect_vec()
        });
        choices.multi_cartesian_product().map(|edges| (nodes.clone(), edges)).collect_vec()
    };
    choices.multi_cartesian_product().flat_map(with_edges).collect()
}

impl Reference for Model {
    type Label = usize;

    fn successors(&self, graph: &Graph) -> Option<Vec<(String, Graph)>> {
        let matches = self.rules.iter().enumerate().flat_map(|(number, rule)| {
            let results = maps(&rule.left, graph, &[])
                .into_iter()
                .filter_map(|(nodes, edges)| self.apply(rule, graph, &nodes, &edges));
            results.map(move |result| (format!("r{number}"), result))
        });
        Some(matches.collect())
    }

    fn read(&self, graph: &HostGraph) -> Graph {
        let json = serde_json::to_value(graph).unwrap();
        let number = |name: &serde_json::Value| name.as_str().unwrap()[1..].parse().unwrap();
        let edge = |edge: &serde_json::Value| {
            (number(&edge["label"]), serde_json::from_value(edge["tentacles"].clone()).unwrap())
        };
        Graph {
            nodes: json["nodes"]
                .as_array()
                .unwrap()
                .iter()
                .map(|node| number(&node["type"]))
                .collect(),
            edges: json["hyperedges"].as_array().unwrap().iter().map(edge).collect(),
        }
    }
}

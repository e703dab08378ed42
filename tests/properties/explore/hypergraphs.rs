//! Random `.gts` systems, and what their rules mean.

use fastrand::Rng;
use itertools::Itertools;

use super::{Graph, maps};

pub struct System {
    pub start: Graph,
    injective: bool,
    rules: Vec<Rule>,
}

/// The nodes of `right` are those of `left` and perhaps one more.
struct Rule {
    left: Graph,
    right: Graph,
    dropped: Option<usize>,
}

fn random_graph(rng: &mut Rng, nodes: usize, among: &[usize], edges: usize) -> Graph {
    let edge = |_| {
        let (label, rank) =
            [('A', 1), ('A', 1), ('B', 2), ('B', 2), ('B', 2), ('C', 2), ('H', 3), ('Z', 0)]
                [rng.usize(..8)];
        Some((label, (0..rank).map(|_| rng.choice(among).copied()).collect::<Option<_>>()?))
    };
    Graph(nodes, (0..edges).filter_map(edge).collect())
}

impl System {
    pub fn random(rng: &mut Rng) -> Self {
        let rule = |rng: &mut Rng| {
            let (old, edges, new) =
                (rng.usize(1..4), rng.usize(1..3), usize::from(rng.u8(..8) == 0));
            let left = random_graph(rng, old, &(0..old).collect_vec(), edges);
            let dropped = (rng.u8(..5) == 0).then_some(0);
            let (kept, edges) = (
                (0..old + new).filter(|&node| Some(node) != dropped).collect_vec(),
                rng.usize(..=edges),
            );
            Rule { left, right: random_graph(rng, old + new, &kept, edges), dropped }
        };
        let rules = (0..rng.usize(1..4)).map(|_| rule(rng)).collect();
        let (nodes, edges) = (rng.usize(2..5), rng.usize(3..8));
        Self {
            start: random_graph(rng, nodes, &(0..nodes).collect_vec(), edges),
            injective: rng.u8(..4) == 0,
            rules,
        }
    }

    /// With the nodes and edges in a random order.
    pub fn text(&self, rng: &mut Rng) -> String {
        let mut side = |graph: &Graph, dropped: Option<usize>| {
            let nodes =
                (0..graph.0).filter(|&node| Some(node) != dropped).map(|node| format!("n{node}"));
            let edges = graph.1.iter().map(|(label, ends)| {
                format!("{label}({})", ends.iter().map(|end| format!("n{end}")).join(","))
            });
            let mut items = nodes.chain(edges).collect_vec();
            rng.shuffle(&mut items);
            items.join(" ")
        };
        let mut text = format!(
            "{}start {}\n",
            if self.injective { "matching injective\n" } else { "" },
            side(&self.start, None)
        );
        for (number, Rule { left, right, dropped }) in self.rules.iter().enumerate() {
            let drop = dropped.map(|node| format!(" drop n{node}")).unwrap_or_default();
            text += &format!(
                "rule r{number}: {} => {}{drop}\n",
                side(left, None),
                side(right, *dropped)
            );
        }
        text
    }

    pub fn expand(&self, graph: &Graph) -> (Vec<Graph>, bool) {
        let of_rule = |rule: &Rule| {
            let targets = maps(rule.left.0, graph.0).filter_map(|map| self.apply(rule, graph, map));
            targets.map(|target| target.least()).sorted().dedup().collect_vec()
        };
        let targets = self.rules.iter().flat_map(of_rule).collect_vec();
        let is_final = targets.is_empty();
        (targets, is_final)
    }

    fn apply(&self, rule: &Rule, graph: &Graph, mut map: Vec<usize>) -> Option<Graph> {
        let dropped = rule.dropped.map(|node| map[node]);
        if map.iter().duplicates().any(|&image| self.injective || Some(image) == dropped) {
            return None;
        }
        let mut target = Graph(graph.0 + rule.right.0 - rule.left.0, graph.1.clone());
        map.push(graph.0);
        let image = |(label, ends): &(char, Vec<usize>)| {
            (*label, ends.iter().map(|&end| map[end]).collect_vec())
        };
        for edge in rule.left.1.iter().map(image) {
            target.1.remove(target.1.iter().position(|other| *other == edge)?);
        }
        target.1.extend(rule.right.1.iter().map(image));
        let dangles = target.1.iter().flat_map(|(_, ends)| ends).any(|&end| Some(end) == dropped);
        (!dangles).then(|| target.mapped(|node| (Some(node) != dropped).then_some(node)))
    }
}

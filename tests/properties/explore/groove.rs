//! Random GROOVE grammars, and what their rules mean.

use std::collections::BTreeMap;

use fastrand::Rng;
use itertools::Itertools;

use super::{Graph, maps};

pub struct Grammar {
    pub start: Graph,
    injective: bool,
    checks_dangling: bool,
    rules: Vec<Rule>,
}

/// A role is its prefix. The label `=` merges, and `*` is the path `a*`.
struct Rule {
    priority: u8,
    /// The nodes that are matched, at the top level.
    roles: Vec<&'static str>,
    /// The role of one more node, which is `new:` or `not:`, or `forall` for a quantified reader.
    extra: Option<&'static str>,
    edges: Vec<(&'static str, char, [usize; 2])>,
}

impl Rule {
    fn random(rng: &mut Rng) -> Self {
        let extra = [None, None, None, Some("new:"), Some("not:"), Some("forall"), Some("forall")]
            [rng.usize(..7)];
        let roles = (0..rng.usize(1..4))
            .map(|_| if rng.u8(..6) == 0 && extra != Some("forall") { "del:" } else { "" })
            .collect_vec();
        let all = roles
            .iter()
            .copied()
            .chain(extra.map(|role| if role == "forall" { "" } else { role }))
            .collect_vec();
        let edge = |_| {
            let ends = [rng.usize(..all.len()), rng.usize(..all.len())];
            let role = match ends.map(|end| all[end]) {
                ["", ""] => ["", "del:", "del:", "new:", "not:"][rng.usize(..5)],
                ["", role] | [role, ""] => role,
                [a, b] => (a == b).then_some(a)?,
            };
            let is_between_old = ends.iter().all(|&end| end < roles.len());
            let label = match (role, rng.u8(..8)) {
                ("new:", 0 | 1) if is_between_old && extra.is_none() => '=',
                ("" | "not:", 0) => '*',
                (_, choice) => ['a', 'b'][usize::from(choice % 2)],
            };
            Some((role, label, ends))
        };
        // A node is merged into at most one other.
        let edges = (0..3)
            .filter_map(edge)
            .unique_by(|&(_, label, [from, to])| (label, from, (label != '=').then_some(to)));
        let edges = edges.collect_vec().into_iter().take(rng.usize(1..4)).collect();
        Self { priority: u8::from(rng.u8(..5) == 0), roles, extra, edges }
    }

    fn transforms(&self) -> bool {
        let roles =
            self.roles.iter().chain(&self.extra).chain(self.edges.iter().map(|(role, ..)| role));
        self.priority > 0 || roles.into_iter().any(|&role| role == "del:" || role == "new:")
    }

    /// The edges at the extra node, or the others.
    fn edges(&self, at_extra: bool) -> impl Iterator<Item = &(&'static str, char, [usize; 2])> {
        self.edges.iter().filter(move |(.., ends)| ends.contains(&self.roles.len()) == at_extra)
    }

    /// Whether an edge is created, or erased though its nodes are not.
    fn changes(&self, &(role, _, ends): &(&str, char, [usize; 2])) -> bool {
        role == "new:"
            || role == "del:" && ends.iter().all(|&end| self.roles.get(end) != Some(&"del:"))
    }

    fn anchors(&self, node: usize) -> bool {
        self.roles.get(node) == Some(&"del:")
            || self.edges.iter().any(|edge| edge.2.contains(&node) && self.changes(edge))
    }
}

fn has(graph: &Graph, label: char, [from, to]: [usize; 2]) -> bool {
    if label != '*' {
        return graph.1.contains(&(label, vec![from, to]));
    }
    let step = |reached: Vec<usize>, _| {
        (0..graph.0)
            .filter(|&next| {
                reached.iter().any(|&node| node == next || has(graph, 'a', [node, next]))
            })
            .collect()
    };
    (0..graph.0).fold(vec![from], step).contains(&to)
}

impl Grammar {
    pub fn random(rng: &mut Rng) -> Self {
        let nodes = rng.usize(2..5);
        let edges = (0..rng.usize(3..8))
            .map(|_| (rng.char('a'..='b'), vec![rng.usize(..nodes), rng.usize(..nodes)]));
        let start = Graph(nodes, edges.sorted().dedup().collect());
        let rules = (0..rng.usize(1..4)).map(|_| Rule::random(rng)).collect();
        Self { start, injective: rng.u8(..4) == 0, checks_dangling: rng.u8(..4) == 0, rules }
    }

    /// With the nodes and edges in a random order.
    pub fn text(&self, rng: &mut Rng) -> String {
        let mut file = |name: String, mut items: Vec<String>| {
            rng.shuffle(&mut items);
            format!("{name}: {}\n", items.join("; "))
        };
        let edges = self
            .start
            .1
            .iter()
            .map(|(label, ends)| format!("n{} -{label}-> n{}", ends[0], ends[1]));
        let mut text = file(
            "start.gst".into(),
            (0..self.start.0).map(|node| format!("n{node}")).chain(edges).collect(),
        );
        for (number, rule) in self.rules.iter().enumerate() {
            let mut items = vec![format!("@priority={}", rule.priority)];
            items.extend(rule.roles.iter().chain(&rule.extra).enumerate().map(|(node, &role)| {
                match role {
                    "forall" => format!("q forall:; n{node} -@-> q"),
                    _ => format!("n{node} {role}"),
                }
            }));
            items.extend(rule.edges.iter().map(|(role, label, [from, to])| {
                format!("n{from} -{role}{}-> n{to}", label.to_string().replace('*', "{a*}"))
            }));
            text += &file(format!("r{number}.gpr"), items);
        }
        text + &format!("matchInjective={}\ncheckDangling={}", self.injective, self.checks_dangling)
    }

    pub fn expand(&self, graph: &Graph) -> (Vec<Graph>, bool) {
        let (transformers, conditions): (Vec<_>, Vec<_>) =
            self.rules.iter().partition(|rule| rule.transforms());
        let targets = |rules: &mut dyn Iterator<Item = &&Rule>| {
            rules.flat_map(|rule| self.events(rule, graph)).collect_vec()
        };
        let tiers = [1, 0].map(|priority| {
            targets(&mut transformers.iter().filter(|rule| rule.priority == priority))
        });
        let tier = tiers.into_iter().find(|tier| !tier.is_empty());
        let is_final = tier.is_none();
        ([targets(&mut conditions.iter()), tier.unwrap_or_default()].concat(), is_final)
    }

    fn events(&self, rule: &Rule, graph: &Graph) -> Vec<Graph> {
        let fits = |map: &[usize], at_extra| {
            let holds = |&(role, label, ends): &(&str, char, [usize; 2])| {
                let is_forbidden = role == "not:" && !(at_extra && rule.extra == Some("not:"));
                role == "new:" || has(graph, label, ends.map(|end| map[end])) != is_forbidden
            };
            (!self.injective || map.iter().all_unique()) && rule.edges(at_extra).all(holds)
        };
        let mut events = BTreeMap::new();
        for map in maps(rule.roles.len(), graph.0)
            .filter(|map| fits(map, false) && !self.dangles(rule, graph, map))
        {
            let extended = |node| [&map[..], &[node]].concat();
            let extensions = match rule.extra {
                None => Vec::new(),
                Some("new:") => vec![extended(graph.0)],
                Some(_) => (0..graph.0).map(extended).filter(|map| fits(map, true)).collect_vec(),
            };
            if rule.extra == Some("not:") && !extensions.is_empty() {
                continue;
            }
            let anchor = |map: &Vec<usize>| {
                (0..map.len())
                    .filter(|&node| rule.anchors(node))
                    .map(|node| map[node])
                    .collect_vec()
            };
            let below =
                extensions.iter().filter(|_| rule.anchors(map.len())).map(anchor).collect_vec();
            events.insert((anchor(&map), below), apply(rule, graph, &map, &extensions));
        }
        events.into_values().collect()
    }

    fn dangles(&self, rule: &Rule, graph: &Graph, map: &[usize]) -> bool {
        let mut erased =
            (0..map.len()).filter(|&node| self.checks_dangling && rule.roles[node] == "del:");
        erased.any(|node| {
            let matched = rule.edges(false).filter(|(.., ends)| ends.contains(&node));
            let matched = matched
                .map(|(_, label, ends)| (*label, vec![map[ends[0]], map[ends[1]]]))
                .collect_vec();
            graph.1.iter().any(|edge| edge.1.contains(&map[node]) && !matched.contains(edge))
        })
    }
}

fn apply(rule: &Rule, graph: &Graph, map: &[usize], extensions: &[Vec<usize>]) -> Graph {
    let images = |wanted: &str| {
        let top = rule.edges(false).map(|edge| (edge, map));
        let all = top.chain(
            extensions.iter().flat_map(|map| rule.edges(true).map(move |edge| (edge, &map[..]))),
        );
        let all = all.filter(|((role, ..), _)| *role == wanted);
        all.map(|((_, label, ends), map)| (*label, vec![map[ends[0]], map[ends[1]]])).collect_vec()
    };
    let (mergers, created): (Vec<_>, Vec<_>) =
        images("new:").into_iter().partition(|(label, _)| *label == '=');
    let kept = graph.1.iter().filter(|edge| !images("del:").contains(edge)).cloned();
    let whole =
        Graph(graph.0 + usize::from(rule.extra == Some("new:")), kept.chain(created).collect());
    let mut classes = (0..whole.0).collect_vec();
    for (_, ends) in mergers {
        let (old, new) = (classes[ends[0]], classes[ends[1]]);
        classes.iter_mut().filter(|class| **class == old).for_each(|class| *class = new);
    }
    let erased = (0..map.len())
        .filter(|&node| rule.roles[node] == "del:")
        .map(|node| classes[map[node]])
        .collect_vec();
    let mut target =
        whole.mapped(|node| Some(classes[node]).filter(|class| !erased.contains(class)));
    target.1.dedup();
    target
}

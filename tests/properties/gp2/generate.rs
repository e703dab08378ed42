//! Small rules that often overlap and mostly terminate, and graphs that they apply to.

use fastrand::Rng;
use itertools::Itertools;

use super::model::{Graph, Label, Model, Rule, Scope, Test, Values};

const PATTERNS: [&str; 20] = [
    "L", "L", "L", "L", "L", "i0", "i1", "i0:i1", "L:i0", "i1:L", "a0", "a0:L", "a0:a1", "1:L",
    "L:1", "", "s0", "c0.s0", "\"a\".s1", "s0.\"b\"",
];

fn pick(rng: &mut Rng, words: &[&str]) -> String {
    (*rng.choice(words).unwrap()).to_owned()
}

fn variables(left: &Graph) -> Vec<&str> {
    let labels = left.nodes.iter().chain(left.edges.iter().map(|edge| &edge.0));
    let words = labels.flat_map(|label| &label.list).flat_map(|term| term.split('.'));
    words.filter(|word| word.starts_with(char::is_alphabetic)).unique().collect()
}

struct Maker<'a> {
    rng: &'a mut Rng,
    variables: Vec<&'a str>,
    kept: usize,
}

impl Maker<'_> {
    fn variable(&mut self, sorts: &[char]) -> Option<String> {
        let fitting =
            self.variables.iter().filter(|variable| variable.starts_with(sorts)).collect_vec();
        self.rng.choice(fitting).map(|variable| (*variable).to_owned())
    }

    fn operand(&mut self) -> String {
        let word = match self.rng.u8(..12) {
            0 if self.kept > 0 => Some(format!(
                "{}({})",
                pick(self.rng, &["indeg", "outdeg"]),
                self.rng.usize(..self.kept)
            )),
            1 => self.variable(&['l', 's', 'a']).map(|variable| format!("length({variable})")),
            2..=9 => self.variable(&['i']),
            _ => None,
        };
        word.unwrap_or_else(|| pick(self.rng, &["0", "1", "2"]))
    }

    fn int(&mut self) -> String {
        let operator = pick(self.rng, &["", "", "", "+", "+", "-", "*", "/", "/2"]);
        self.operand()
            + &operator
            + &if operator.len() == 1 { self.operand() } else { String::new() }
    }

    fn list(&mut self) -> Vec<String> {
        let length = self.rng.usize(..=2).min(self.rng.usize(1..=2));
        (0..length)
            .map(|_| {
                if self.rng.bool() { self.variable(&['l', 'a', 's', 'c']) } else { None }
                    .unwrap_or_else(|| self.int())
            })
            .collect()
    }

    /// Mostly what was there, or that with a mark or an atom less.
    fn relabel(&mut self, old: &Label) -> Label {
        let mut label = old.clone();
        match self.rng.u8(..12) {
            0 | 1 => label.mark = "grey".into(),
            2 => (label.list, label.mark) = (self.list(), "grey".into()),
            3 => label.list = self.list(),
            4 if !label.list.is_empty() => {
                _ = label.list.remove(self.rng.usize(..label.list.len()))
            }
            _ => {}
        }
        label
    }

    fn test(&mut self) -> Test {
        match (self.rng.u8(..6), self.variable(&['l', 'a'])) {
            (0, Some(variable)) => Test::IsInt(variable),
            (1, _) => Test::Equal([self.list(), self.list()]),
            (2, _) if self.kept > 0 => {
                let label =
                    Label { list: self.list(), mark: pick(self.rng, &["", "any"]), is_root: false };
                Test::Edge(
                    [0; 2].map(|_| self.rng.usize(..self.kept)),
                    self.rng.bool().then_some(label),
                )
            }
            _ => Test::Less([self.int(), self.int()]),
        }
    }
}

fn left_side(rng: &mut Rng, patterns: &[&str]) -> Graph {
    let (nodes, mut lists) = (rng.usize(1..=2), 0..);
    let mut label = |rng: &mut Rng| {
        let own = lists.next().unwrap();
        let list = pick(rng, patterns)
            .replace('L', &format!("l{}", if rng.u8(..12) == 0 { 0 } else { own }));
        let list = list.split_terminator(':').map(String::from).collect();
        Label { list, mark: pick(rng, &["", "", "", "", "", "", "red", "any"]), is_root: false }
    };
    Graph {
        nodes: (0..nodes).map(|_| Label { is_root: rng.u8(..10) == 0, ..label(rng) }).collect(),
        edges: (0..rng.usize(nodes - 1..=2))
            .map(|_| (label(rng), vec![rng.usize(..nodes), rng.usize(..nodes)]))
            .collect(),
    }
}

fn rule(rng: &mut Rng, left: Graph) -> Rule {
    let kept = left.nodes.len() - usize::from(rng.u8(..6) == 0);
    let mut maker = Maker { rng, variables: variables(&left), kept };
    let mut right = Graph {
        nodes: left.nodes[..kept].iter().map(|label| maker.relabel(label)).collect(),
        edges: Vec::new(),
    };
    right.nodes.iter_mut().for_each(|label| label.is_root ^= maker.rng.u8(..16) == 0);
    if maker.rng.u8(..12) == 0 {
        right.nodes.push(Label { list: maker.list(), mark: "blue".into(), is_root: false });
    }
    let edges = left
        .edges
        .iter()
        .take(maker.rng.usize(..=2))
        .take_while(|(_, ends)| ends.iter().all(|&end| end < kept));
    right.edges = edges.map(|(label, ends)| (maker.relabel(label), ends.clone())).collect();
    if kept > 0 && maker.rng.u8(..8) == 0 {
        let label = Label { list: maker.list(), mark: "blue".into(), is_root: false };
        right
            .edges
            .push((label, vec![maker.rng.usize(..kept), maker.rng.usize(..right.nodes.len())]));
    }
    let tests = (0..maker.rng.usize(..=2).min(maker.rng.usize(..=2)))
        .map(|_| (maker.rng.bool(), maker.test()))
        .collect();
    Rule { left: left.clone(), right, kept, tests }
}

/// A node turns grey at once, or by way of green under two tests that may or may not cover all cases.
fn detour(rng: &mut Rng, patterns: &[&str]) -> Vec<Rule> {
    let mut left = left_side(rng, patterns);
    left.nodes[0].mark.clear();
    let marked = |mark: &str| {
        let mut graph = left.clone();
        graph.nodes[0].mark = mark.into();
        graph
    };
    let mut maker = Maker { rng, variables: variables(&left), kept: left.nodes.len() };
    let (test, other, mut end) = (maker.test(), maker.test(), marked("grey"));
    let second = if maker.rng.u8(..3) == 0 { other } else { test.clone() };
    end.nodes[0].list = if maker.rng.bool() { maker.list() } else { end.nodes[0].list.clone() };
    let rule = |from, right, tests| Rule { left: marked(from), right, kept: maker.kept, tests };
    vec![
        rule("", end.clone(), vec![]),
        rule("", marked("green"), vec![]),
        rule("green", end.clone(), vec![(true, test)]),
        rule("green", end, vec![(false, second)]),
    ]
}

impl Model {
    pub fn random(rng: &mut Rng) -> Self {
        let patterns = (0..3).map(|_| *rng.choice(&PATTERNS).unwrap()).collect_vec();
        if rng.u8(..4) == 0 {
            return Self(detour(rng, &patterns));
        }
        let mut rules: Vec<Rule> = Vec::new();
        for _ in 0..rng.usize(1..=3) {
            let twin = rules.last().filter(|_| rng.u8(..3) == 0).map(|rule| rule.left.clone());
            let left = twin.unwrap_or_else(|| left_side(rng, &patterns));
            rules.extend(
                (0..8).map(|_| rule(rng, left.clone())).find(|rule| rule.left != rule.right),
            );
        }
        if rules.is_empty() { Self::random(rng) } else { Self(rules) }
    }

    /// Instances of a few left sides, on the same few nodes.
    pub fn random_graph(&self, rng: &mut Rng) -> Graph {
        let mut graph =
            Graph { nodes: vec![Label::default(); rng.usize(2..=3)], edges: Vec::new() };
        for _ in 0..rng.usize(2..=4) {
            let left = &rng.choice(&self.0).unwrap().left;
            let value = |variable: &str| {
                let atoms = ["0", "1", "1", "-1", "3", "\"a\"", "\"b\"", "\"ab\"", "\"\""];
                let list = match variable.as_bytes()[0] {
                    b'i' => vec![pick(rng, &atoms[..5])],
                    b'c' => vec![pick(rng, &atoms[5..7])],
                    b's' => vec![pick(rng, &atoms[5..])],
                    b'a' => vec![pick(rng, &atoms)],
                    _ => (0..rng.usize(..=2)).map(|_| pick(rng, &atoms)).collect(),
                };
                (variable.to_owned(), list)
            };
            let scope = Scope {
                values: Values::from_iter(variables(left).into_iter().map(value)),
                graph: left,
                nodes: &[],
            };
            let instance = |rng: &mut Rng, label: &Label| {
                let mark = label.mark.replace("any", &pick(rng, &["red", "grey"]));
                Label { list: scope.list(&label.list).unwrap(), mark, is_root: label.is_root }
            };
            let mut images = Vec::from_iter(0..graph.nodes.len());
            rng.shuffle(&mut images);
            for (label, &image) in left.nodes.iter().zip(&images) {
                graph.nodes[image] =
                    Label { is_root: label.is_root || rng.u8(..6) == 0, ..instance(rng, label) };
            }
            graph.edges.extend(left.edges.iter().map(|(label, ends)| {
                (instance(rng, label), ends.iter().map(|&end| images[end]).collect())
            }));
        }
        graph.edges.truncate(5);
        graph
    }
}

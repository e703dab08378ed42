//! GP 2 rules as text, matched by trying every map and every way to cut a list.

use std::collections::BTreeMap;
use std::fmt;

use grafold::HostGraph;
use itertools::Itertools;

use crate::orders::{self, Reference};

/// The atoms are written as in GP 2, and so are the expressions of a rule, of which each is a word,
/// two words around an operator, or a function of one. The first letter of a variable is its type.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label {
    pub list: Vec<String>,
    pub mark: String,
    pub is_root: bool,
}

pub type Graph = orders::Graph<Label>;
pub type Values = BTreeMap<String, Vec<String>>;

pub struct Model(pub Vec<Rule>);

#[derive(Clone)]
pub struct Rule {
    pub left: Graph,
    /// Its first `kept` nodes are those of the left side. An edge with `any` has it at the same
    /// position on the left.
    pub right: Graph,
    pub kept: usize,
    /// Each may be negated, and all must hold.
    pub tests: Vec<(bool, Test)>,
}

#[derive(Clone)]
pub enum Test {
    Less([String; 2]),
    Equal([Vec<String>; 2]),
    IsInt(String),
    Edge([usize; 2], Option<Label>),
}

fn list_text(list: &[String]) -> String {
    if list.is_empty() { "empty".into() } else { list.join(":") }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{}{}{}",
            list_text(&self.list),
            if self.mark.is_empty() { "" } else { " # " },
            self.mark
        )
    }
}

pub fn text(graph: &Graph) -> String {
    let nodes = graph
        .nodes
        .iter()
        .enumerate()
        .map(|(n, l)| format!("({n}{}, {l})", if l.is_root { "(R)" } else { "" }));
    let edges = graph
        .edges
        .iter()
        .enumerate()
        .map(|(n, (l, ends))| format!("({n}, {}, {}, {l})", ends[0], ends[1]));
    format!("[ {} | {} ]", nodes.format(" "), edges.format(" "))
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "Main = {{{}}}!", (0..self.0.len()).map(|rule| format!("r{rule}")).join(", "))?;
        for (number, Rule { left, right, kept, tests }) in self.0.iter().enumerate() {
            let variables =
                "i0, i1, i2: int; a0, a1: atom; s0, s1: string; c0: char; l0, l1, l2, l3, l4: list";
            writeln!(
                f,
                "r{number}({variables})\n{} => {} interface = {{{}}}",
                text(left),
                text(right),
                (0..*kept).join(", ")
            )?;
            for (at, (is_negated, test)) in tests.iter().enumerate() {
                write!(
                    f,
                    "{} {}",
                    if at == 0 { "where" } else { "and" },
                    if *is_negated { "not " } else { "" }
                )?;
                match test {
                    Test::Less([a, b]) => writeln!(f, "{a} < {b}"),
                    Test::Equal([a, b]) => writeln!(f, "{} = {}", list_text(a), list_text(b)),
                    Test::IsInt(variable) => writeln!(f, "int({variable})"),
                    Test::Edge([a, b], label) => writeln!(
                        f,
                        "edge({a}, {b}{})",
                        label.iter().map(|l| format!(", {l}")).join("")
                    ),
                }?;
            }
        }
        Ok(())
    }
}

fn has_mark(label: &Label, mark: &str) -> bool {
    label.mark == mark || mark == "any" && !label.mark.is_empty()
}

/// Every extension of `values` that makes `pattern` the list `atoms`.
fn cuts(pattern: &[String], atoms: &[String], values: Values) -> Vec<Values> {
    let Some((first, rest)) = pattern.split_first() else {
        return Vec::from_iter(atoms.is_empty().then_some(values));
    };
    let cut = |length: usize| {
        let (taken, mut values) = (&atoms[..length], values.clone());
        let mut assign = |name: &str, value: Vec<String>| {
            *values.entry(name.into()).or_insert(value.clone()) == value
        };
        let fits = match (first.split_once('.'), first.as_bytes()[0], taken) {
            (Some((a, b)), _, [atom]) if atom.starts_with('"') => {
                let letters = atom.trim_matches('"');
                let mut part = |word: &str, text: &str| {
                    let text = format!("\"{text}\"");
                    if word.starts_with('"') { word == text } else { assign(word, vec![text]) }
                };
                // The part that is no string variable is one letter.
                let at = if a.starts_with('s') { letters.len().wrapping_sub(1) } else { 1 };
                !letters.is_empty() && part(a, &letters[..at]) && part(b, &letters[at..])
            }
            (Some(_), ..) => false,
            (_, b'l', _) | (_, b'a', [_]) => assign(first, taken.to_vec()),
            (_, sort @ (b'i' | b's'), [atom]) => {
                atom.starts_with('"') == (sort == b's') && assign(first, taken.to_vec())
            }
            _ => taken == [first.clone()],
        };
        if fits { cuts(rest, &atoms[length..], values) } else { Vec::new() }
    };
    (0..=atoms.len()).flat_map(cut).collect()
}

pub struct Scope<'a> {
    pub values: Values,
    pub graph: &'a Graph,
    pub nodes: &'a [usize],
}

impl Scope<'_> {
    /// `None` at a division by zero, or a number or list that grows large.
    pub fn list(&self, expressions: &[String]) -> Option<Vec<String>> {
        let list = expressions
            .iter()
            .map(|expression| self.value(expression))
            .collect::<Option<Vec<_>>>()?
            .concat();
        (list.concat().len() < 30).then_some(list)
    }

    fn int(&self, expression: &str) -> Option<i64> {
        Some(self.value(expression)?[0].parse().unwrap())
            .filter(|number: &i64| number.abs() < 10_000)
    }

    fn value(&self, expression: &str) -> Option<Vec<String>> {
        let number = if let Some(at) = expression[1..].find(['+', '-', '*', '/', '.']) {
            let (a, b) = (&expression[..=at], &expression[at + 2..]);
            match expression.as_bytes()[at + 1] {
                b'.' => {
                    return Some(vec![
                        (self.value(a)?.concat() + &self.value(b)?[0]).replacen("\"\"", "", 1),
                    ]);
                }
                b'+' => self.int(a)? + self.int(b)?,
                b'-' => self.int(a)? - self.int(b)?,
                b'*' => self.int(a)? * self.int(b)?,
                _ => self.int(a)?.checked_div(self.int(b)?)?,
            }
        } else if let Some((function, argument)) = expression.trim_end_matches(')').split_once('(')
        {
            let degree = |end: usize| {
                self.graph
                    .edges
                    .iter()
                    .filter(|e| e.1[end] == self.nodes[argument.parse::<usize>().unwrap()])
                    .count()
            };
            (match (function, self.values.get(argument).map(Vec::as_slice)) {
                ("indeg", _) => degree(1),
                ("outdeg", _) => degree(0),
                (_, Some([text])) if text.starts_with('"') => text.len() - 2,
                (_, list) => list.unwrap().len(),
            }) as i64
        } else {
            return Some(self.values.get(expression).cloned().unwrap_or(vec![expression.into()]));
        };
        Some(vec![number.to_string()])
    }

    fn passes(&self, test: &Test) -> Option<bool> {
        Some(match test {
            Test::Less([a, b]) => self.int(a)? < self.int(b)?,
            Test::Equal([a, b]) => self.list(a)? == self.list(b)?,
            Test::IsInt(variable) => {
                matches!(&self.values[variable][..], [atom] if !atom.starts_with('"'))
            }
            Test::Edge(ends, label) => {
                let wanted = label.as_ref().map_or(Some(None), |label| {
                    Some(Some((self.list(&label.list)?, &label.mark)))
                })?;
                self.graph.edges.iter().any(|(own, at)| {
                    *at == ends.map(|end| self.nodes[end])
                        && wanted
                            .iter()
                            .all(|(list, mark)| own.list == *list && has_mark(own, mark))
                })
            }
        })
    }
}

impl Rule {
    fn results(&self, graph: &Graph, nodes: &[usize], edges: &[usize]) -> Option<Vec<Graph>> {
        let (old, dropped) = (nodes.iter().map(|&n| &graph.nodes[n]), &nodes[self.kept..]);
        let labels =
            self.left.nodes.iter().zip(old).chain(
                self.left.edges.iter().zip(edges).map(|(e, &at)| (&e.0, &graph.edges[at].0)),
            );
        let mut assignments = vec![Values::new()];
        for (pattern, label) in labels {
            assignments
                .retain(|_| has_mark(label, &pattern.mark) && (label.is_root || !pattern.is_root));
            assignments = assignments
                .into_iter()
                .flat_map(|values| cuts(&pattern.list, &label.list, values))
                .collect();
        }
        let rest = graph
            .edges
            .iter()
            .enumerate()
            .filter(|(edge, _)| !edges.contains(edge))
            .map(|(_, e)| e.clone())
            .collect_vec();
        assignments
            .retain(|_| rest.iter().all(|(_, ends)| ends.iter().all(|end| !dropped.contains(end))));
        let mut results = Vec::new();
        'assignments: for values in assignments {
            let scope = Scope { values, graph, nodes };
            for (is_negated, test) in &self.tests {
                if scope.passes(test)? == *is_negated {
                    continue 'assignments;
                }
            }
            let label = |new: &Label, old: Option<&Label>| {
                let mark = if new.mark == "any" { &old?.mark } else { &new.mark };
                Some(Label {
                    list: scope.list(&new.list)?,
                    mark: mark.clone(),
                    is_root: new.is_root,
                })
            };
            let (mut next, mut images) = (
                Graph { nodes: graph.nodes.clone(), edges: rest.clone() },
                nodes[..self.kept].to_vec(),
            );
            for (node, new) in self.right.nodes.iter().enumerate() {
                if node < self.kept {
                    let old = &graph.nodes[nodes[node]];
                    let is_root = new.is_root || old.is_root && !self.left.nodes[node].is_root;
                    next.nodes[nodes[node]] = Label { is_root, ..label(new, Some(old))? };
                } else {
                    images.push(next.nodes.len());
                    next.nodes.push(label(new, None)?);
                }
            }
            for (at, (new, ends)) in self.right.edges.iter().enumerate() {
                next.edges.push((
                    label(new, edges.get(at).map(|&edge| &graph.edges[edge].0))?,
                    ends.iter().map(|&end| images[end]).collect(),
                ));
            }
            results.push(next.restricted(
                &(0..next.nodes.len()).filter(|node| !dropped.contains(node)).collect_vec(),
            ));
        }
        Some(results)
    }
}

impl Reference for Model {
    type Label = Label;

    fn successors(&self, graph: &Graph) -> Option<Vec<(String, Graph)>> {
        let mut all = Vec::new();
        for (number, rule) in self.0.iter().enumerate() {
            for nodes in (0..graph.nodes.len()).permutations(rule.left.nodes.len()) {
                let choices = rule.left.edges.iter().map(|(_, ends)| {
                    graph
                        .edges
                        .iter()
                        .positions(|e| e.1 == [nodes[ends[0]], nodes[ends[1]]])
                        .collect_vec()
                });
                for edges in
                    choices.multi_cartesian_product().filter(|edges| edges.iter().all_unique())
                {
                    all.extend(
                        rule.results(graph, &nodes, &edges)?
                            .into_iter()
                            .map(|result| (format!("r{number}"), result)),
                    );
                }
            }
        }
        Some(all)
    }

    fn read(&self, graph: &HostGraph) -> Graph {
        let text = graph.to_string().replace("(R)", "R");
        let label = |text: &str, is_root| {
            let (list, mark) = text.split_once(" # ").unwrap_or((text, ""));
            Label {
                list: list.split(':').filter(|&atom| atom != "empty").map(String::from).collect(),
                mark: mark.into(),
                is_root,
            }
        };
        let items = text
            .split('(')
            .skip(1)
            .map(|item| item.split(')').next().unwrap().split(", ").collect_vec());
        let (nodes, edges): (Vec<_>, Vec<_>) = items.partition(|fields| fields.len() == 2);
        let node =
            |id: &&str| nodes.iter().position(|node| node[0].trim_end_matches('R') == *id).unwrap();
        Graph {
            nodes: nodes.iter().map(|node| label(node[1], node[0].ends_with('R'))).collect(),
            edges: edges
                .iter()
                .map(|edge| (label(edge[3], false), edge[1..3].iter().map(node).collect()))
                .collect(),
        }
    }
}

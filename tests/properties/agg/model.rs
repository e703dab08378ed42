//! AGG's rules, matched by trying every map.

use std::fmt;

use grafold::HostGraph;
use itertools::Itertools;

use crate::orders::{self, Reference};

/// A position in `TYPES` or `LABELS`, and the attribute `n` if it is set.
pub type Label = (usize, Option<i32>);
pub type Graph = orders::Graph<Label>;

/// With subtypes, the last is above the other two.
pub const TYPES: [&str; 3] = ["A", "B", "P"];
/// Only the first may have an attribute.
const LABELS: [&str; 2] = ["e", "f"];
pub const COMPARISONS: [&str; 3] = ["<", "!=", "=="];

pub struct Model {
    pub is_injective: bool,
    pub deletes_dangling: bool,
    pub has_subtypes: bool,
    /// On nodes, and on edges.
    pub has_attributes: [bool; 2],
    /// Whether a node's may be unset.
    pub has_gaps: bool,
    pub bounds: Vec<Bound>,
    pub order: Order,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Any,
    Layers,
    Priorities,
}

/// On the `A` nodes, or on the edges with a label that have a node at this end.
pub struct Bound {
    pub edges: Option<(usize, usize)>,
    pub range: [usize; 2],
}

/// A variable if there is one, plus a number.
#[derive(Clone, Copy)]
pub struct Term(pub Option<usize>, pub i32);

/// Its nodes and edges follow those of the left side, unless it is that.
#[derive(Clone, Default)]
pub struct Part {
    pub nodes: Vec<(usize, Option<Term>)>,
    pub edges: Vec<(usize, [usize; 2], Option<Term>)>,
    pub test: Option<(usize, [Term; 2])>,
}

#[derive(Clone)]
pub struct Rule {
    pub left: Part,
    /// What is set on each of the first nodes and edges, which are kept.
    pub kept: [Vec<Option<Term>>; 2],
    pub created: Part,
    /// Each is positive or not, and may ask more of the first node.
    pub conditions: Vec<(bool, Part, (usize, Option<Term>))>,
    /// A layer or a priority, 0 or 1.
    pub rank: usize,
}

type Values = [Option<i32>; 4];

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.0.map(|own| ["x", "y", "u", "v"][own]), self.1) {
            (None, number) => write!(f, "{number}"),
            (Some(name), 0) => f.write_str(name),
            (Some(name), number) => write!(f, "{name}{number:+}"),
        }
    }
}

impl Term {
    fn value(self, values: &Values) -> i32 {
        self.0.map_or(0, |own| values[own].unwrap()).wrapping_add(self.1)
    }
}

impl Part {
    fn text(&self, first: [usize; 2]) -> String {
        let value = |term: &Option<Term>| term.map_or(String::new(), |own| format!("{{n={own}}}"));
        let nodes = (first[0]..)
            .zip(&self.nodes)
            .map(|(at, (ty, term))| format!("n{at}:{}{}", TYPES[*ty], value(term)));
        let edges = (first[1]..).zip(&self.edges).map(|(at, (label, [a, b], term))| {
            format!("e{at}={}(n{a},n{b}){}", LABELS[*label], value(term))
        });
        nodes.chain(edges).join(" ")
    }

    fn test_line(&self) -> String {
        self.test
            .map_or(String::new(), |(sign, [a, b])| format!("\nif {a} {} {b}", COMPARISONS[sign]))
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let when = |holds: bool, text: &'static str| if holds { text } else { "" };
        let (rank, flag) = if self.order == Order::Layers {
            ("layer", "layered")
        } else {
            ("priority", when(self.order != Order::Any, "priority"))
        };
        writeln!(
            f,
            "flags {flag}\nwithout {} {}",
            when(!self.is_injective, "injective"),
            when(self.deletes_dangling, "dangling")
        )?;
        let [on_nodes, on_edges] = self.has_attributes.map(|own| when(own, "n:int"));
        match self.has_subtypes {
            true => writeln!(f, "type P abstract {on_nodes} | type A <P | type B <P")?,
            false => writeln!(f, "type A {on_nodes} | type B {on_nodes}")?,
        }
        writeln!(
            f,
            "edge e {on_edges} | edge f | level ENABLED_MAX_MIN | host {}",
            when(self.has_gaps, "a:A")
        )?;
        let range = |edges| {
            self.bounds
                .iter()
                .find(|own| own.edges == edges)
                .map_or("0..*".into(), |own| own.range.iter().join(".."))
        };
        writeln!(f, "tg A {}", range(None))?;
        let types = if self.has_subtypes { &TYPES[2..] } else { &TYPES[..2] };
        for (label, a, b) in itertools::iproduct!(0..2, types, types) {
            writeln!(
                f,
                "tg {} {a} {b} {} {}",
                LABELS[label],
                range(Some((label, 1))),
                range(Some((label, 0)))
            )?;
        }
        for (number, Rule { left, kept, created, conditions, rank: own }) in
            self.rules.iter().enumerate()
        {
            let nodes = left.nodes.iter().zip(&kept[0]).map(|(old, new)| (old.0, *new)).collect();
            let same = Part {
                nodes,
                edges: left
                    .edges
                    .iter()
                    .zip(&kept[1])
                    .map(|(old, new)| (old.0, old.1, *new))
                    .collect(),
                test: None,
            };
            let size = [left.nodes.len(), left.edges.len()];
            writeln!(
                f,
                "rule r{number} {rank}={own} : {} => {} {}{}",
                left.text([0, 0]),
                same.text([0, 0]),
                created.text(size),
                left.test_line()
            )?;
            for (is_positive, part, first) in conditions {
                let old = Part {
                    nodes: [*first]
                        .into_iter()
                        .chain(left.nodes[1..].iter().map(|own| (own.0, None)))
                        .collect(),
                    ..Part::default()
                };
                writeln!(
                    f,
                    "{} {} {}{}",
                    ["nac", "pac"][usize::from(*is_positive)],
                    old.text([0, 0]),
                    part.text(size),
                    part.test_line()
                )?;
            }
        }
        Ok(())
    }
}

impl Model {
    pub fn text(&self, graph: &Graph) -> String {
        let value = |name: String, own: &Label| {
            own.1.map_or(String::new(), |own| format!(" {name}.n = {own}"))
        };
        let nodes = graph
            .nodes
            .iter()
            .enumerate()
            .map(|(at, own)| format!("n{at}:{}{}", TYPES[own.0], value(format!("n{at}"), own)));
        let edges = graph.edges.iter().enumerate().map(|(at, (own, ends))| {
            let carrier = own.1.map_or(String::new(), |_| format!(",c{at}:e"));
            format!(
                "{}(n{},n{}{carrier}){}",
                LABELS[own.0],
                ends[0],
                ends[1],
                value(format!("c{at}"), own)
            )
        });
        nodes.chain(edges).join(" ") + " #"
    }

    /// Without subtypes, a bound holds for each two types by themselves.
    pub fn admits(&self, graph: &Graph) -> bool {
        self.bounds.iter().all(|Bound { edges, range: [least, most] }| {
            let Some((label, end)) = *edges else {
                return (*least..=*most)
                    .contains(&graph.nodes.iter().filter(|own| own.0 == 0).count());
            };
            let others = if self.has_subtypes { 2..3 } else { 0..2 };
            itertools::iproduct!(0..graph.nodes.len(), others).all(|(node, other)| {
                let counted = graph.edges.iter().filter(|(own, ends)| {
                    own.0 == label
                        && ends[end] == node
                        && [2, graph.nodes[ends[1 - end]].0].contains(&other)
                });
                (*least..=*most).contains(&counted.count())
            })
        })
    }

    /// Every map of `part` after the `known` items, with the values that it gives the variables. `more` are further
    /// attributes with what they must be.
    fn maps(
        part: &Part,
        graph: &Graph,
        known: &Match,
        more: &[(Option<i32>, Option<Term>)],
    ) -> Vec<Match> {
        let choices = part.nodes.iter().map(|(ty, _)| {
            graph.nodes.iter().positions(|own| [2, own.0].contains(ty)).collect_vec()
        });
        let with_edges = |new: Vec<usize>| {
            let nodes = [&known.nodes[..], &new].concat();
            let choices = part.edges.iter().map(|(label, ends, _)| {
                graph
                    .edges
                    .iter()
                    .positions(|own| own.0.0 == *label && own.1 == ends.map(|end| nodes[end]))
                    .collect_vec()
            });
            let with_values = |edges: Vec<usize>| {
                let on_nodes =
                    new.iter().zip(&part.nodes).map(|(&at, own)| (graph.nodes[at].1, own.1));
                let on_edges =
                    edges.iter().zip(&part.edges).map(|(&at, own)| (graph.edges[at].0.1, own.2));
                let mut values = known.values;
                for (value, term) in more
                    .iter()
                    .copied()
                    .chain(on_nodes)
                    .chain(on_edges)
                    .filter_map(|own| Some((own.0, own.1?)))
                {
                    term.0.inspect(|&own| values[own] = values[own].or(value));
                    (value? == term.value(&values)).then_some(())?;
                }
                let passes = part.test.is_none_or(|(sign, terms)| {
                    let [a, b] = terms.map(|own| own.value(&values));
                    [a < b, a != b, a == b][sign]
                });
                passes.then(|| Match {
                    nodes: nodes.clone(),
                    edges: [&known.edges[..], &edges].concat(),
                    values,
                })
            };
            choices.multi_cartesian_product().filter_map(with_values).collect_vec()
        };
        choices.multi_cartesian_product().flat_map(with_edges).collect()
    }

    /// The results of one rule, whatever its layer or priority.
    pub fn steps(&self, rule: usize, graph: &Graph) -> Vec<Graph> {
        let rule = &self.rules[rule];
        Self::maps(&rule.left, graph, &Match::default(), &[])
            .iter()
            .filter_map(|at| self.apply(rule, graph, at))
            .collect()
    }

    fn apply(&self, rule: &Rule, graph: &Graph, at: &Match) -> Option<Graph> {
        // Whether only the first so many share their images.
        let is_apart = |images: &[usize], shared: usize| {
            (shared..images.len()).all(|own| !images[..own].contains(&images[own]))
        };
        let may_share =
            rule.kept.each_ref().map(|own| if self.is_injective { 0 } else { own.len() });
        let holds = |(is_positive, part, (ty, term)): &(bool, Part, (usize, Option<Term>))| {
            let first = graph.nodes[at.nodes[0]];
            let mut maps = Self::maps(part, graph, at, &[(first.1, *term)]).into_iter();
            *is_positive
                == ([2, first.0].contains(ty)
                    && maps.any(|own| {
                        is_apart(&own.nodes, at.nodes.len()) && is_apart(&own.edges, at.edges.len())
                    }))
        };
        (is_apart(&at.nodes, may_share[0])
            && is_apart(&at.edges, may_share[1])
            && rule.conditions.iter().all(holds))
        .then_some(())?;

        let (mut next, mut set, value) =
            (graph.clone(), Vec::new(), |term: Option<Term>| term.map(|own| own.value(&at.values)));
        let asked = [
            rule.left.nodes.iter().map(|own| own.1).collect_vec(),
            rule.left.edges.iter().map(|own| own.2).collect(),
        ];
        for (side, images) in [&at.nodes, &at.edges].into_iter().enumerate() {
            let text = |term: &Option<Term>| term.map(|own| own.to_string());
            for (own, term) in rule.kept[side]
                .iter()
                .enumerate()
                .filter(|(own, term)| term.is_some() && text(term) != text(&asked[side][*own]))
            {
                let label = if side == 0 {
                    &mut next.nodes[images[own]]
                } else {
                    &mut next.edges[images[own]].0
                };
                (!set.contains(&(side, images[own])) || label.1 == value(*term)).then_some(())?;
                set.push((side, images[own]));
                label.1 = value(*term);
            }
        }
        let (dropped, deleted) = (&at.nodes[rule.kept[0].len()..], &at.edges[rule.kept[1].len()..]);
        next.edges = next
            .edges
            .into_iter()
            .enumerate()
            .filter(|own| !deleted.contains(&own.0))
            .map(|own| own.1)
            .collect();
        (self.deletes_dangling
            || next.edges.iter().flat_map(|own| &own.1).all(|end| !dropped.contains(end)))
        .then_some(())?;
        let image = |end: usize| {
            at.nodes.get(end).copied().unwrap_or_else(|| end - at.nodes.len() + graph.nodes.len())
        };
        next.nodes.extend(rule.created.nodes.iter().map(|&(ty, term)| (ty, value(term))));
        next.edges.extend(
            rule.created
                .edges
                .iter()
                .map(|&(label, ends, term)| ((label, value(term)), ends.map(image).to_vec())),
        );
        Some(
            next.restricted(
                &(0..next.nodes.len()).filter(|own| !dropped.contains(own)).collect_vec(),
            ),
        )
        .filter(|own| self.admits(own))
    }
}

#[derive(Default)]
struct Match {
    nodes: Vec<usize>,
    edges: Vec<usize>,
    values: Values,
}

/// The rules of one layer, or all if there are no layers.
pub struct Turn<'a> {
    pub model: &'a Model,
    pub layer: usize,
}

impl Reference for Turn<'_> {
    type Label = Label;

    fn successors(&self, graph: &Graph) -> Option<Vec<(String, Graph)>> {
        let Model { rules, order, .. } = self.model;
        let of_rank = |rank: Option<usize>| {
            let chosen = rules.iter().positions(|own| rank.is_none_or(|rank| own.rank == rank));
            chosen
                .flat_map(|rule| {
                    self.model
                        .steps(rule, graph)
                        .into_iter()
                        .map(move |own| (format!("r{rule}"), own))
                })
                .collect_vec()
        };
        Some(match order {
            Order::Any => of_rank(None),
            Order::Layers => of_rank(Some(self.layer)),
            Order::Priorities => Some(of_rank(Some(1)))
                .filter(|own| !own.is_empty())
                .unwrap_or_else(|| of_rank(Some(0))),
        })
    }

    fn read(&self, graph: &HostGraph) -> Graph {
        let json = serde_json::to_value(graph).unwrap();
        let edges = json["hyperedges"].as_array().unwrap().iter().map(|own| {
            (
                own["label"].as_str().unwrap(),
                serde_json::from_value::<Vec<usize>>(own["tentacles"].clone()).unwrap(),
            )
        });
        let value = |node: usize| {
            edges.clone().find_map(|(text, ends)| {
                text.strip_prefix("n = ").filter(|_| ends == [node]).map(|own| own.parse().unwrap())
            })
        };
        let types = json["nodes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|own| TYPES.iter().position(|ty| own["type"] == *ty))
            .collect_vec();
        let whole = Graph {
            nodes: types.iter().enumerate().map(|(at, ty)| (ty.unwrap_or(0), value(at))).collect(),
            edges: edges
                .clone()
                .filter_map(|(text, ends)| {
                    Some((
                        (
                            LABELS.iter().position(|own| *own == text)?,
                            ends.get(2).and_then(|&own| value(own)),
                        ),
                        ends[..2].to_vec(),
                    ))
                })
                .collect(),
        };
        whole.restricted(&types.iter().positions(Option::is_some).collect_vec())
    }
}

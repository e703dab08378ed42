//! Folding, straight from its definition and with no regard for speed.

use std::cell::Cell;
use std::collections::BTreeSet;

use grafold::Merge;

use crate::model::{Classes, Edge, Grammar, Graph, NULL, Rule, SELECTORS, image_of, is_selector};

pub struct Reference<'a> {
    pub grammar: &'a Grammar,
    pub merge: Merge,
    /// The tentacles that may get a selector.
    growing: BTreeSet<(&'a str, usize)>,
    /// The selectors that tentacles are certain to give.
    certain: BTreeSet<(&'a str, usize, &'a str)>,
    patience: Cell<usize>,
}

const PATIENCE: usize = 4000;

/// A rule, the image of each of its nodes, and of each of its edges.
pub struct Match<'a> {
    pub rule: &'a Rule,
    pub nodes: Vec<usize>,
    pub edges: Vec<usize>,
}

impl Match<'_> {
    pub fn deletes(&self, node: usize) -> bool {
        (0..self.nodes.len()).any(|own| self.nodes[own] == node && self.rule.is_inner(own))
    }

    pub fn new_edge(&self) -> Edge {
        image_of(&(self.rule.head.clone(), self.rule.externals.clone()), &self.nodes)
    }

    /// `None` if it would delete a pinned node or leave an edge dangling.
    pub fn apply(&self, heap: &Graph) -> Option<Graph> {
        let rest = (0..heap.edges.len()).filter(|edge| !self.edges.contains(edge));
        let edges: Vec<Edge> =
            rest.map(|edge| heap.edges[edge].clone()).chain([self.new_edge()]).collect();
        let (mut result, mut numbers) = (Graph::default(), Vec::new());
        for node in 0..heap.types.len() {
            numbers.push(result.types.len());
            if !self.deletes(node) {
                result.types.push(heap.types[node].clone());
                result.pins.push(heap.pins[node].clone());
            } else if !heap.pins[node].is_empty() || edges.iter().any(|edge| edge.1.contains(&node))
            {
                return None;
            }
        }
        result.edges = edges.iter().map(|edge| image_of(edge, &numbers)).collect();
        Some(result)
    }
}

/// Numbers `items` by first occurrence.
pub fn pattern_of(items: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut seen = Vec::new();
    let number = |item| {
        seen.iter().position(|&other| other == item).unwrap_or_else(|| {
            seen.push(item);
            seen.len() - 1
        })
    };
    items.map(number).collect()
}

impl<'a> Reference<'a> {
    pub fn new(grammar: &'a Grammar, merge: Merge) -> Self {
        let tentacles = grammar.nonterminals.iter().flat_map(|x| (0..x.rank).map(move |i| (x, i)));
        let rules = |name: &'a str| grammar.rules.iter().filter(move |rule| rule.head == name);
        let is_used =
            |s: &&str| grammar.rules.iter().any(|r| r.body.edges.iter().any(|e| e.0 == *s));
        let every = tentacles.clone().flat_map(|(x, i)| SELECTORS.map(|s| (x.name.as_str(), i, s)));
        let certain = every.filter(|(.., s)| is_used(s)).collect();
        let mut this = Self {
            grammar,
            merge,
            growing: BTreeSet::new(),
            certain,
            patience: Cell::new(PATIENCE),
        };
        loop {
            let may_grow = |rule: &Rule, node: usize| {
                let at = |edge: &Edge, i: usize| match is_selector(edge) {
                    true => i == 0,
                    false => this.growing.contains(&(edge.0.as_str(), i)),
                };
                rule.body.edges.iter().any(|e| (0..e.1.len()).any(|i| e.1[i] == node && at(e, i)))
            };
            let growing = tentacles.clone().filter(|&(x, i)| match &x.declared {
                Some(reduction) => !reduction[i],
                None => rules(&x.name).any(|rule| may_grow(rule, rule.externals[i])),
            });
            let growing: BTreeSet<_> = growing.map(|(x, i)| (x.name.as_str(), i)).collect();
            let certain = this.certain.iter().copied().filter(|&(name, i, selector)| {
                rules(name).all(|rule| this.givers(&rule.body, rule.externals[i], selector) > 0)
            });
            let certain: BTreeSet<_> = certain.collect();
            if (&growing, &certain) == (&this.growing, &this.certain) {
                return this;
            }
            (this.growing, this.certain) = (growing, certain);
        }
    }

    fn givers(&self, graph: &Graph, node: usize, selector: &str) -> usize {
        let tentacles = graph.edges.iter().flat_map(|e| (0..e.1.len()).map(move |i| (e, i)));
        let gives = |&(e, i): &(&Edge, usize)| {
            e.1[i] == node
                && (e.0 == selector && i == 0
                    || self.certain.contains(&(e.0.as_str(), i, selector)))
        };
        tentacles.filter(gives).count()
    }

    pub fn is_consistent(&self, heap: &Graph) -> bool {
        (0..heap.types.len()).all(|node| SELECTORS.iter().all(|s| self.givers(heap, node, s) < 2))
    }

    /// Whether the next node of `rule` may match `to`, the earlier ones matching `image`.
    pub fn may_extend(&self, rule: &Rule, heap: &Graph, image: &[usize], to: usize) -> bool {
        let (node, types) = (image.len(), &rule.body.types);
        let tentacle = |node| rule.externals.iter().position(|&external| external == node);
        let grows = |i| self.growing.contains(&(rule.head.as_str(), i));
        let may_merge = |other: usize| match (self.merge, tentacle(node), tentacle(other)) {
            (Merge::All, ..) => !rule.is_inner(node) && !rule.is_inner(other),
            (Merge::Attestor, Some(i), Some(j)) => {
                types[node] == types[other] && !(grows(i) && grows(j))
            }
            _ => false,
        };
        let allowed = |patterns: &Vec<Vec<usize>>| {
            let full = [image, &[to]].concat();
            full.len() < types.len()
                || patterns.contains(&pattern_of(rule.externals.iter().map(|&n| full[n])))
        };
        (types[node] == heap.types[to]
            || to == NULL && tentacle(node).is_some() && !rule.body.is_constant(node))
            && (0..node).all(|other| image[other] != to || may_merge(other))
            && rule.only.as_ref().is_none_or(allowed)
    }

    pub fn folding_rules(&self) -> impl Iterator<Item = &'a Rule> + Clone + use<'a> {
        self.grammar.rules.iter().filter(|rule| rule.only != Some(Vec::new()))
    }

    /// Everything that one fold makes of `heap`.
    pub fn folds(&self, heap: &Graph) -> Vec<Graph> {
        let mut results = Vec::new();
        for rule in self.folding_rules() {
            let mut images = vec![Vec::new()];
            for node in 0..rule.body.types.len() {
                let longer = |image: &Vec<usize>| {
                    let targets =
                        (0..heap.types.len()).filter(|&to| self.may_extend(rule, heap, image, to));
                    targets.map(|to| [&image[..], &[to]].concat()).collect::<Vec<_>>()
                };
                let done = rule.body.edges.iter().filter(|edge| edge.1.iter().max() == Some(&node));
                let present = |image: &Vec<usize>| {
                    done.clone().all(|e| heap.edges.contains(&image_of(e, image)))
                };
                images = images.iter().flat_map(longer).filter(present).collect();
            }
            for nodes in images {
                let mut edges = Vec::new();
                for wanted in rule.body.edges.iter().map(|edge| image_of(edge, &nodes)) {
                    edges.extend(
                        (0..heap.edges.len())
                            .find(|e| heap.edges[*e] == wanted && !edges.contains(e)),
                    );
                }
                if edges.len() == rule.body.edges.len() {
                    results.extend(Match { rule, nodes, edges }.apply(heap));
                }
            }
        }
        results
    }

    /// All normal forms up to isomorphism, unless the search is too large.
    pub fn normal_forms(&self, heap: &Graph) -> Option<Vec<Graph>> {
        let (mut seen, mut waiting, mut forms) =
            (Classes::default(), vec![heap.clone()], Vec::new());
        while let Some(heap) = waiting.pop() {
            let next = self.folds(&heap);
            self.spend(1 + next.len())?;
            forms.extend(next.is_empty().then_some(heap));
            waiting.extend(next.into_iter().filter(|result| seen.insert(result)));
        }
        Some(forms)
    }

    /// Counts graphs that have been looked at. `None` once there are too many for a quick test.
    pub fn spend(&self, graphs: usize) -> Option<()> {
        self.patience.get().checked_sub(graphs).map(|left| self.patience.set(left))
    }

    pub fn refresh(&self) {
        self.patience.set(PATIENCE);
    }

    /// No rule is empty, and no chain of unit rules is longer than there are nonterminals.
    pub fn terminates(&self) -> bool {
        let small = self.folding_rules().filter(|rule| {
            let body = &rule.body;
            body.edges.len() < 2
                && !body.edges.iter().any(is_selector)
                && !(0..body.types.len()).any(|n| rule.is_inner(n))
        });
        let mut ends: BTreeSet<&String> =
            self.grammar.nonterminals.iter().map(|x| &x.name).collect();
        for _ in 0..ends.len() {
            let next = small.clone().filter(|rule| ends.contains(&rule.head));
            ends = next.flat_map(|rule| &rule.body.edges).map(|edge| &edge.0).collect();
        }
        ends.is_empty() && small.clone().all(|rule| !rule.body.edges.is_empty())
    }
}

//! The concrete heaps that a grammar derives, up to a size, by plain enumeration.
//!
//! A graph in which a node has a selector twice, or a constant has one, is no heap. An external of
//! a constant type makes its tentacle's node that constant, unless it is another. An external of any
//! other type needs a node of that type, or NULL. So some heaps of a nonterminal fit only a call that
//! has NULL at certain tentacles.
//!
//! The name of a pinned node lists its pins, as in `1` or `1,2`. Heaps leave out the nodes that have
//! no edge and no pin, as separation logic does, so there are finitely many of each size.

use std::collections::BTreeMap;

use crate::model::{
    CONSTANTS, Classes, Edge, Grammar, Graph, NULL, Nonterminal, Rule, image_of, is_selector,
    node_types,
};

/// Past so many steps, the enumeration gives up.
const MOST_STEPS: usize = 200_000;

/// The type of an external that fits no node but NULL.
const ONLY_NULL: &str = "?";

/// The heaps of each nonterminal with at most `most` selectors. Its externals have the pins `1`, `2`
/// and so on. They are distinct nodes, except where rules make them the same constant.
pub struct Languages {
    most: usize,
    heaps: BTreeMap<String, Vec<Graph>>,
    /// Those that fit only a call with NULL.
    at_null: BTreeMap<String, Vec<Graph>>,
}

impl Languages {
    /// `None` if there is too much to try.
    pub fn new(grammar: &Grammar, most: usize) -> Option<Self> {
        let names = grammar.nonterminals.iter().map(|x| x.name.clone());
        let heaps: BTreeMap<_, _> = names.map(|name| (name, Vec::new())).collect();
        let mut this = Self { most, at_null: heaps.clone(), heaps };
        let (mut known, mut steps) = (BTreeMap::<_, Classes>::new(), 0);
        loop {
            let mut has_grown = false;
            for rule in &grammar.rules {
                for heap in this.expand(&pinned(&rule.body, &rule.externals), &mut steps)? {
                    if known.entry(&rule.head).or_default().insert(&heap) {
                        let list =
                            if needs_null(&heap) { &mut this.at_null } else { &mut this.heaps };
                        list.get_mut(&rule.head).unwrap().push(heap);
                        has_grown = true;
                    }
                }
            }
            if !has_grown {
                return Some(this);
            }
        }
    }

    /// No two of them are isomorphic.
    pub fn of_nonterminal(&self, name: &str) -> &[Graph] {
        &self.heaps[name]
    }

    /// The concrete heaps of `heap`, with its pins. No two of them are isomorphic.
    pub fn of_heap(&self, heap: &Graph) -> Option<Vec<Graph>> {
        let (mut heaps, mut known) = (self.expand(&pinned(heap, &[]), &mut 0)?, Classes::default());
        heaps.retain(|heap| !needs_null(heap) && known.insert(heap));
        Some(heaps)
    }

    /// Replaces each nonterminal edge by each heap that is known for it.
    fn expand(&self, graph: &Graph, steps: &mut usize) -> Option<Vec<Graph>> {
        let (selectors, calls): (Vec<_>, Vec<_>) =
            graph.edges.iter().cloned().partition(is_selector);
        if selectors.len() > self.most {
            return Some(Vec::new());
        }
        let start = Partial {
            graph: Graph { edges: selectors, ..graph.clone() },
            demands: Vec::new(),
            made: BTreeMap::new(),
        };
        let mut partials = vec![start];
        for (label, nodes) in &calls {
            let mut next = Vec::new();
            for partial in &partials {
                *steps += self.heaps[label].len() + self.at_null[label].len();
                if *steps > MOST_STEPS {
                    return None;
                }
                let room = self.most - partial.graph.edges.len();
                let all = self.heaps[label].iter().chain(&self.at_null[label]);
                let small = all.filter(|heap| heap.edges.len() <= room);
                next.extend(small.filter_map(|heap| partial.glue(nodes, heap)));
            }
            partials = next;
        }
        Some(partials.iter().filter_map(Partial::finish).collect())
    }
}

fn needs_null(heap: &Graph) -> bool {
    heap.types.iter().any(|ty| ty == ONLY_NULL)
}

/// A graph with some of its nonterminal edges replaced.
#[derive(Clone)]
struct Partial {
    graph: Graph,
    /// The type that an external asks of a node.
    demands: Vec<(usize, String)>,
    /// The constant that a node has been made.
    made: BTreeMap<usize, usize>,
}

impl Partial {
    fn glue(&self, nodes: &[usize], heap: &Graph) -> Option<Self> {
        let (mut this, mut image) = (self.clone(), Vec::new());
        for (node, ty) in heap.types.iter().enumerate() {
            let mut tentacles =
                pins(heap, node).map(|pin| nodes[pin.parse::<usize>().unwrap() - 1]);
            if heap.is_constant(node) {
                for tentacle in tentacles {
                    let own = if this.graph.is_constant(tentacle) { tentacle } else { node };
                    (*this.made.entry(tentacle).or_insert(own) == node).then_some(())?;
                }
                image.push(node);
            } else {
                let target = tentacles.next().unwrap_or_else(|| this.graph.add_node(ty));
                this.demands.push((target, ty.clone()));
                image.push(target);
            }
        }
        this.graph.edges.extend(heap.edges.iter().map(|edge| image_of(edge, &image)));
        Some(this)
    }

    fn finish(&self) -> Option<Graph> {
        let Self { graph, demands, made } = self;
        let settled = |node: usize| made.get(&node).copied().unwrap_or(node);
        let is_met = |(node, ty): &(usize, String)| {
            settled(*node) == NULL || graph.types[settled(*node)] == *ty
        };
        let mut types = graph.types.clone();
        for &(node, _) in demands.iter().filter(|demand| !is_met(demand)) {
            let is_bare = graph.edges.iter().all(|edge| edge.1[0] != node);
            let may_be_null = !graph.is_constant(settled(node)) && !graph.pins[node].is_empty();
            (is_bare && may_be_null).then(|| types[node] = ONLY_NULL.to_owned())?;
        }
        let (mut heap, mut numbers) = (Graph::constants(), BTreeMap::new());
        let mut number = |heap: &mut Graph, node: usize| match settled(node) {
            constant if graph.is_constant(constant) => constant,
            node => *numbers.entry(node).or_insert_with(|| heap.add_node(&types[node])),
        };
        for node in 0..graph.types.len() {
            for pin in pins(graph, node) {
                let node = number(&mut heap, node);
                add_pin(&mut heap, node, pin);
            }
        }
        for (label, ends) in &graph.edges {
            let edge: Edge = (label.clone(), ends.iter().map(|&n| number(&mut heap, n)).collect());
            heap.has_room_for(&edge).then(|| heap.edges.push(edge))?;
        }
        Some(heap)
    }
}

pub fn pins(graph: &Graph, node: usize) -> impl Iterator<Item = &str> {
    graph.pins[node].split_terminator(',')
}

pub fn add_pin(graph: &mut Graph, node: usize, pin: &str) {
    let mut all: Vec<_> = pins(graph, node).chain([pin]).collect();
    all.sort_unstable();
    graph.pins[node] = all.join(",");
}

/// `graph` with all constants as its first nodes, and with pins on `externals`.
fn pinned(graph: &Graph, externals: &[usize]) -> Graph {
    let mut result = Graph::constants();
    let place =
        |ty: &String| CONSTANTS.iter().position(|c| c == ty).unwrap_or_else(|| result.add_node(ty));
    let image: Vec<_> = graph.types.iter().map(place).collect();
    for (node, &to) in image.iter().enumerate() {
        pins(graph, node).for_each(|pin| add_pin(&mut result, to, pin));
    }
    for (position, &node) in (1..).zip(externals) {
        add_pin(&mut result, image[node], &position.to_string());
    }
    result.edges = graph.edges.iter().map(|edge| image_of(edge, &image)).collect();
    result
}

/// A heap that is in just one of the two lists, up to isomorphism.
pub fn difference<'a>(first: &'a [Graph], second: &'a [Graph]) -> Option<&'a Graph> {
    missing(first, second).or_else(|| missing(second, first))
}

/// One of `heaps` that is isomorphic to none of `others`.
pub fn missing<'a>(heaps: &'a [Graph], others: &[Graph]) -> Option<&'a Graph> {
    let mut known = Classes::default();
    others.iter().for_each(|heap| _ = known.insert(heap));
    heaps.iter().find(|heap| known.insert(heap))
}

/// The model of a grammar of the library, whose selectors are among those of the models.
pub fn model_of(grammar: &grafold::Grammar) -> Grammar {
    use serde_json::Value;
    let written = grammar.write(grafold::Format::Json).unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let mut model = Grammar { nonterminals: Vec::new(), rules: Vec::new() };
    let file: Value = serde_json::from_str(written.text()).unwrap();
    for entry in list(file.get("limited").unwrap_or(&file)) {
        let (name, rank) = (text(&entry["nonterminal"]), number(&entry["rank"]));
        for rule in list(&entry["rules"]) {
            let mut body = Graph::default();
            node_types(&rule).for_each(|ty| _ = body.add_node(ty));
            for s in list(&rule["selectors"]) {
                body.edges
                    .push((text(&s["label"]), vec![number(&s["origin"]), number(&s["target"])]));
                assert!(
                    body.edges.last().is_some_and(is_selector),
                    "no model has the selector {s}"
                );
            }
            for e in list(&rule["hyperedges"]) {
                body.edges
                    .push((text(&e["label"]), list(&e["tentacles"]).iter().map(number).collect()));
            }
            let externals = list(&rule["externals"]).iter().map(number).collect();
            let only = match &rule["abstraction"] {
                limit if limit == "none" => Some(Vec::new()),
                limit => serde_json::from_value(limit.clone()).ok(),
            };
            model.rules.push(Rule { head: name.clone(), externals, body, only });
        }
        let declared = serde_json::from_value(entry["reductionTentacles"].clone()).ok();
        model.nonterminals.push(Nonterminal { name, rank, declared });
    }
    model
}

#[test]
fn the_enumeration_counts_known_languages() {
    let count = |rules: &str, most| {
        let grammar = grafold::Grammar::parse(rules.replace(';', "\n"), grafold::Format::Hrg, "");
        let languages = Languages::new(&model_of(&grammar.unwrap()), most).unwrap();
        let heap = grafold::Heap::parse("@x=a X(a,null)", grafold::Format::Hrg, "").unwrap();
        let of_heap = languages.of_heap(&Graph::from_heap(&heap)).unwrap();
        assert_eq!(difference(&of_heap, &of_heap).map(Graph::to_json), None);
        [languages.of_nonterminal("X").len(), of_heap.len()]
    };
    assert_eq!(count("X(a,b) -> a.n=b; X(a,b) -> X(a,x) X(x,b)", 5), [5, 5]);
    // Binary trees of up to four nodes: the Catalan numbers 1, 1, 2, 5 and 14.
    assert_eq!(count("X(null,b) -> b; X(a,b) -> a.n=x a.m=y X(x,b) X(y,b)", 8), [23, 23]);
    assert_eq!(count("X(a,b) -> a.n=b; X(a,b) -> a.n=b X(a,b); X(a,b) -> b.n=a", 4), [3, 1]);
    assert_eq!(count("X(a,z:int_0) -> a.n=z; X(a,null) -> a.m=a", 4), [2, 1]);
}

#[test]
fn null_passes_through_tentacles_of_different_types() {
    let rules = "A(a:S) -> B(a) \n B(a:S) -> a.n=a \n B(a:T) -> x:S.m=x";
    let grammar = grafold::Grammar::parse(rules, grafold::Format::Hrg, "").unwrap();
    let languages = Languages::new(&model_of(&grammar), 2).unwrap();
    let labels = |heap| {
        let heap = Graph::from_heap(&grammar.parse_heap(heap, grafold::Format::Hrg, "").unwrap());
        Vec::from_iter(languages.of_heap(&heap).unwrap().iter().map(|h| h.edges[0].0.clone()))
    };
    assert_eq!([labels("A(null)"), labels("@u=u A(u)")], [["m"], ["n"]]);
}

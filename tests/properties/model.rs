//! Heaps and grammars for the reference, and their way to and from JSON.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

/// The constants that the random grammars use. They are the first nodes of every heap.
pub const CONSTANTS: [&str; 2] = ["NULL", "int_0"];
pub const NULL: usize = 0;
pub const SELECTORS: [&str; 3] = ["n", "m", "k"];

/// A label and nodes. Labels in lower case are selectors, and the rest nonterminals.
pub type Edge = (String, Vec<usize>);

pub fn is_selector(edge: &Edge) -> bool {
    edge.0.starts_with(char::is_lowercase)
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    pub types: Vec<String>,
    /// The variable at each node, or "".
    pub pins: Vec<String>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub head: String,
    pub externals: Vec<usize>,
    pub body: Graph,
    /// The merge patterns that fold, if not all do.
    pub only: Option<Vec<Vec<usize>>>,
}

#[derive(Clone, Debug)]
pub struct Nonterminal {
    pub name: String,
    pub rank: usize,
    pub declared: Option<Vec<bool>>,
}

#[derive(Clone, Debug)]
pub struct Grammar {
    pub nonterminals: Vec<Nonterminal>,
    pub rules: Vec<Rule>,
}

impl Graph {
    pub fn constants() -> Self {
        let mut heap = Self::default();
        for constant in CONSTANTS {
            heap.add_node(constant);
        }
        heap
    }

    pub fn add_node(&mut self, ty: &str) -> usize {
        self.types.push(ty.to_owned());
        self.pins.push(String::new());
        self.types.len() - 1
    }

    /// Adds the nodes of a heap in JSON, except the constants, and returns where each one is.
    pub fn add_nodes_of(&mut self, heap: &Value) -> Vec<usize> {
        let add = |ty| CONSTANTS.iter().position(|&c| c == ty).unwrap_or_else(|| self.add_node(ty));
        node_types(heap).map(add).collect()
    }

    pub fn is_constant(&self, node: usize) -> bool {
        CONSTANTS.contains(&self.types[node].as_str())
    }

    /// Whether `edge` can be added: a selector is on no constant, and is the only one of its kind.
    pub fn has_room_for(&self, edge: &Edge) -> bool {
        let rival = |other: &Edge| other.0 == edge.0 && other.1[0] == edge.1[0];
        !is_selector(edge) || !self.is_constant(edge.1[0]) && !self.edges.iter().any(rival)
    }

    /// Tries every bijection of the nodes, giving up on one as soon as an edge has no image.
    pub fn is_isomorphic(&self, other: &Self) -> bool {
        fn extend(a: &Graph, b: &Graph, map: &mut Vec<usize>) -> bool {
            let count =
                |graph: &Graph, edge: &Edge| graph.edges.iter().filter(|e| *e == edge).count();
            let mut mapped = a
                .edges
                .iter()
                .filter(|edge| edge.1.iter().max().copied() == map.len().checked_sub(1));
            if !mapped.all(|edge| count(a, edge) == count(b, &image_of(edge, map))) {
                return false;
            }
            let node = map.len();
            node == a.types.len()
                || (0..b.types.len()).any(|to| {
                    if map.contains(&to)
                        || (&a.types[node], &a.pins[node]) != (&b.types[to], &b.pins[to])
                    {
                        return false;
                    }
                    map.push(to);
                    let found = extend(a, b, map);
                    map.pop();
                    found
                })
        }
        (self.types.len(), self.edges.len()) == (other.types.len(), other.edges.len())
            && extend(self, other, &mut Vec::new())
    }

    pub fn to_json(&self) -> Value {
        let pinned = self.pins.iter().enumerate().filter(|(_, name)| !name.is_empty());
        let (selectors, calls): (Vec<_>, Vec<_>) =
            self.edges.iter().partition(|edge| is_selector(edge));
        json!({
            "nodes": Vec::from_iter(self.types.iter().map(|ty| json!({"type": ty, "number": 1}))),
            "variables": Vec::from_iter(pinned.map(|(node, name)| json!({"name": name, "target": node}))),
            "selectors": Vec::from_iter(selectors.iter().map(|(l, n)| json!({"label": l, "origin": n[0], "target": n[1]}))),
            "hyperedges": Vec::from_iter(calls.iter().map(|(l, n)| json!({"label": l, "tentacles": n}))),
        })
    }

    pub fn from_heap(heap: &grafold::Heap) -> Self {
        let value = serde_json::to_value(heap).unwrap();
        let list = |key: &str| value[key].as_array().unwrap().iter();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let mut graph = Self::constants();
        let nodes = graph.add_nodes_of(&value);
        let node = |value: &Value| nodes[value.as_u64().unwrap() as usize];
        list("variables").for_each(|v| graph.pins[node(&v["target"])] = text(&v["name"]));
        let selector =
            |s: &Value| (text(&s["label"]), vec![node(&s["origin"]), node(&s["target"])]);
        let call = |e: &Value| {
            (text(&e["label"]), e["tentacles"].as_array().unwrap().iter().map(node).collect())
        };
        graph.edges = list("selectors").map(selector).chain(list("hyperedges").map(call)).collect();
        graph
    }
}

/// The type of each node of a graph in JSON, where one entry can stand for several nodes.
pub fn node_types(graph: &Value) -> impl Iterator<Item = &str> {
    graph["nodes"].as_array().unwrap().iter().flat_map(|group| {
        vec![group["type"].as_str().unwrap(); group["number"].as_u64().unwrap() as usize]
    })
}

/// Graphs up to isomorphism.
#[derive(Default)]
pub struct Classes(HashMap<u64, Vec<Graph>>);

impl Classes {
    /// Whether `graph` is new. Only graphs whose edges look alike are compared.
    pub fn insert(&mut self, graph: &Graph) -> bool {
        let degree =
            |node| graph.edges.iter().flat_map(|edge| &edge.1).filter(|&&n| n == node).count();
        let looks = graph.edges.iter().map(|(label, nodes)| {
            let mut hasher = DefaultHasher::new();
            label.hash(&mut hasher);
            nodes
                .iter()
                .for_each(|&n| (&graph.types[n], &graph.pins[n], degree(n)).hash(&mut hasher));
            hasher.finish()
        });
        let alike = self.0.entry(looks.fold(0, u64::wrapping_add)).or_default();
        let new = !alike.iter().any(|known| known.is_isomorphic(graph));
        alike.extend(new.then(|| graph.clone()));
        new
    }
}

pub fn image_of((label, nodes): &Edge, map: &[usize]) -> Edge {
    (label.clone(), nodes.iter().map(|&node| map[node]).collect())
}

impl Rule {
    pub fn is_inner(&self, node: usize) -> bool {
        !self.externals.contains(&node) && !self.body.is_constant(node)
    }
}

impl Grammar {
    pub fn to_json(&self) -> String {
        let rule = |rule: &Rule| {
            let mut value = rule.body.to_json();
            value["externals"] = json!(rule.externals);
            value["abstraction"] = match &rule.only {
                None => json!("all"),
                Some(patterns) if patterns.is_empty() => json!("none"),
                Some(patterns) => json!(patterns),
            };
            value
        };
        let entry = |Nonterminal { name, rank, declared }: &Nonterminal| {
            let rules: Vec<_> = self.rules.iter().filter(|r| r.head == *name).map(rule).collect();
            json!({"nonterminal": name, "rank": rank, "reductionTentacles": declared, "rules": rules})
        };
        Value::from_iter(self.nonterminals.iter().map(entry)).to_string()
    }
}

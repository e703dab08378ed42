use fastrand::Rng;

use crate::base::Budget;
use crate::kernel::graph::{Canonizer, Graph, GraphSet, Node};

fn canonical(graph: &Graph) -> Graph {
    let mut graph = graph.clone();
    Canonizer::default().canonize(&mut graph, &mut Budget::with_timeout(None)).unwrap();
    graph
}

fn renumbered(graph: &Graph, numbers: &[Node]) -> Plain {
    let mut colors = vec![0; numbers.len()];
    numbers.iter().zip(graph.colors()).for_each(|(&n, &color)| colors[n as usize] = color);
    let edge = |(label, nodes): (u32, &[Node])| {
        (label, nodes.iter().map(|&n| numbers[n as usize]).collect())
    };
    let mut edges: Vec<_> = graph.edges().map(edge).collect();
    edges.sort();
    Plain { colors, edges }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Plain {
    colors: Vec<u32>,
    edges: Vec<(u32, Vec<Node>)>,
}

impl Plain {
    fn graph(&self) -> Graph {
        let mut graph = Graph::default();
        for &color in &self.colors {
            graph.add_node(color);
        }
        self.edges.iter().for_each(|(label, nodes)| graph.add_edge(*label, nodes.iter().copied()));
        graph
    }
}

impl canonical_form::Canonize for Plain {
    fn size(&self) -> usize {
        self.colors.len()
    }

    fn apply_morphism(&self, numbers: &[usize]) -> Self {
        renumbered(&self.graph(), &numbers.iter().map(|&n| n as Node).collect::<Vec<_>>())
    }

    fn invariant_neighborhood(&self, node: usize) -> impl Iterator<Item = (usize, u64)> {
        let from_here = self.edges.iter().filter(move |(_, nodes)| nodes[0] as usize == node);
        from_here.map(|(label, nodes)| (nodes[1] as usize, u64::from(*label)))
    }
}

fn shuffled(graph: &Graph, rng: &mut Rng) -> Graph {
    let mut numbers: Vec<Node> = (0..graph.node_count() as Node).collect();
    rng.shuffle(&mut numbers);
    let mut plain = renumbered(graph, &numbers);
    rng.shuffle(&mut plain.edges);
    plain.graph()
}

/// The least of all renumberings.
fn brute_force(graph: &Graph) -> Plain {
    fn least(graph: &Graph, numbers: &mut [Node], fixed: usize) -> Plain {
        let each = |other| {
            numbers.swap(fixed, other);
            let found = least(graph, numbers, fixed + 1);
            numbers.swap(fixed, other);
            found
        };
        (fixed..graph.node_count()).map(each).min().unwrap_or_else(|| renumbered(graph, numbers))
    }
    least(graph, &mut (0..graph.node_count() as Node).collect::<Vec<_>>(), 0)
}

/// Asserts that canonical forms and a [`GraphSet`] put `graphs` into the same classes as `key`.
/// Returns the number of classes.
fn classes<K: Ord>(graphs: impl Iterator<Item = Graph>, key: impl Fn(&Graph) -> K) -> usize {
    let mut known = std::collections::BTreeMap::new();
    let mut set = GraphSet::default();
    for graph in graphs {
        let form = canonical(&graph);
        assert!(key(&form) == key(&graph), "the form is not isomorphic to {graph:?}");
        let (number, _) = set
            .insert_with(&mut Budget::with_timeout(None), |buffer| buffer.clone_from(&graph))
            .unwrap();
        let found = (form, number);
        assert_eq!(*known.entry(key(&graph)).or_insert_with(|| found.clone()), found);
    }
    assert_eq!(set.len(), known.len());
    known.len()
}

fn directed(nodes: Node, edges: impl IntoIterator<Item = (Node, Node)>) -> Graph {
    let edges = edges.into_iter().map(|(a, b)| (0, vec![a, b])).collect();
    Plain { colors: vec![0; nodes as usize], edges }.graph()
}

fn undirected(nodes: Node, adjacent: impl Fn(Node, Node) -> bool) -> Graph {
    let pairs = (0..nodes).flat_map(|a| (0..nodes).map(move |b| (a, b)));
    directed(nodes, pairs.filter(|&(a, b)| a != b && (adjacent(a, b) || adjacent(b, a))))
}

fn disjoint_union(parts: &[&Graph]) -> Graph {
    let mut union = Graph::default();
    for part in parts {
        let nodes: Vec<Node> = part.colors().iter().map(|&color| union.add_node(color)).collect();
        part.edges().for_each(|(label, ends)| {
            union.add_edge(label, ends.iter().map(|&n| nodes[n as usize]))
        });
    }
    union
}

#[test]
fn random_hypergraphs_agree_with_brute_force() {
    let rng = &mut Rng::with_seed(1);
    let random = |_| {
        let nodes = rng.u32(1..=5);
        let colors = (0..nodes).map(|_| rng.u32(..6) / 5).collect();
        // A label's rank is its number.
        let edge = |rng: &mut Rng, label| (label, (0..label).map(|_| rng.u32(..nodes)).collect());
        let labels: Vec<_> =
            (0..rng.usize(..5)).map(|_| [0, 1, 2, 2, 2, 3][rng.usize(..6)]).collect();
        Plain { colors, edges: labels.into_iter().map(|label| edge(rng, label)).collect() }.graph()
    };
    assert!(classes((0..3000).map(random), brute_force) > 1000);
}

/// Every node has one edge of each label in and out, so refinement alone sees nothing.
fn random_regular(nodes: Node, labels: [u32; 2], rng: &mut Rng) -> Graph {
    let mut graph = directed(nodes, []);
    for label in labels {
        let mut targets: Vec<Node> = (0..nodes).collect();
        rng.shuffle(&mut targets);
        (0..).zip(targets).for_each(|(source, target)| graph.add_edge(label, [source, target]));
    }
    graph
}

#[test]
fn regular_graphs_agree_with_brute_force() {
    let rng = &mut Rng::with_seed(2);
    let graphs = (0..300).map(|i| random_regular(4 + i % 3, [0, i % 2], rng));
    assert!(classes(graphs, brute_force) > 100);
}

#[test]
fn larger_regular_graphs_agree_with_another_library() {
    let rng = &mut Rng::with_seed(3);
    let graphs = (0..150).flat_map(|i| {
        let graph = random_regular(7 + i % 9, [0, i % 2], rng);
        [shuffled(&graph, rng), graph]
    });
    let identity = |graph: &Graph| (0..graph.node_count() as Node).collect::<Vec<_>>();
    let key =
        |graph: &Graph| canonical_form::Canonize::canonical(&renumbered(graph, &identity(graph)));
    assert!(classes(graphs, key) > 100);
}

#[test]
fn there_are_218_digraphs_on_four_nodes_and_156_graphs_on_six() {
    let count = |nodes: Node, both_ways: bool| {
        let pairs = (0..nodes).flat_map(|a| (0..nodes).map(move |b| (a, b)));
        let pairs: Vec<_> = pairs.filter(|(a, b)| a < b || a > b && !both_ways).collect();
        let form = |bits: u32| {
            let chosen =
                (0..).zip(&pairs).filter(|(i, _)| bits >> i & 1 == 1).map(|(_, &pair)| pair);
            let back = chosen.clone().filter(|_| both_ways).map(|(a, b)| (b, a));
            canonical(&directed(nodes, chosen.chain(back)))
        };
        (0..1 << pairs.len()).map(form).collect::<std::collections::HashSet<_>>().len()
    };
    assert_eq!((count(4, false), count(6, true)), (218, 156));
}

#[test]
fn highly_symmetric_graphs_are_told_apart_in_any_numbering() {
    // The rook's graph and Shrikhande's are both strongly regular with parameters (16, 6, 2, 2).
    let step = |a: Node, b: Node| ((4 + a / 4 - b / 4) % 4, (4 + a % 4 - b % 4) % 4);
    let rook = undirected(16, |a, b| a / 4 == b / 4 || a % 4 == b % 4);
    let shrikhande = undirected(16, |a, b| matches!(step(a, b), (0, 1) | (1, 0) | (1, 1)));
    let cycle = |n: Node| undirected(n, |a, b| (a + 1) % n == b);
    let graphs = [
        disjoint_union(&[&rook, &rook]),
        disjoint_union(&[&rook, &shrikhande]),
        disjoint_union(&[&shrikhande, &shrikhande]),
        rook,
        shrikhande,
        cycle(12),
        disjoint_union(&[&cycle(6), &cycle(6)]),
        disjoint_union(&[&cycle(3), &cycle(4), &cycle(5)]),
        undirected(24, |_, _| true),
        undirected(24, |a, b| a % 2 != b % 2),
        undirected(24, |a, b| a / 2 != b / 2),
        undirected(64, |a, b| (a ^ b).is_power_of_two()),
        undirected(29, |a, b| (1..29).any(|x| (b + x * x) % 29 == a)),
    ];
    let rng = &mut Rng::with_seed(4);
    let forms: Vec<_> = graphs.iter().map(canonical).collect();
    for (number, (graph, form)) in graphs.iter().zip(&forms).enumerate() {
        assert!(!forms[..number].contains(form), "graph {number} equals an earlier one");
        (0..4).for_each(|_| assert_eq!(canonical(&shuffled(graph, rng)), *form, "graph {number}"));
    }
}

#[test]
fn graphs_of_100_000_nodes_have_canonical_forms() {
    const N: Node = 100_000;
    let graphs = [
        directed(N, (1..N).map(|n| (n - 1, n))),
        directed(N, (0..N).map(|n| (n, (n + 1) % N))),
        directed(N, (1..N).map(|n| (0, n))),
        directed(N, (1..N).map(|n| ((n - 1) / 2, n))),
    ];
    for graph in graphs {
        assert!(canonical(&shuffled(&graph, &mut Rng::with_seed(5))) == canonical(&graph));
    }
}

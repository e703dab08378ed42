use super::{Coder, Edge, Flat, Sort, Value, Values, decode};
use crate::base::Budget;
use crate::kernel::graph::{Canonizer, Graph};

fn values() -> Values {
    let mut values = Values::default();
    let samples = [
        Value::Int(i32::MIN),
        Value::Text("é\"".into()),
        Value::Int(7),
        Value::real(-0.5),
        Value::Bool(true),
        Value::Undefined(Sort::Int),
    ];
    samples.into_iter().for_each(|value| _ = values.number(value));
    values
}

/// Copies of a random piece around a few shared nodes, sometimes joined in a ring or each to each, or disturbed.
fn random(rng: &mut fastrand::Rng) -> Flat {
    let mut graph = Flat::default();
    let (shared, own, copies) = (rng.u32(0..3), rng.u32(1..4), [1, 2, 3, 4, 70][rng.usize(..5)]);
    let marks: Vec<u64> = (0..shared + own).map(|_| [0, 0, 1, u64::MAX][rng.usize(..4)]).collect();
    let place = |node: u32, copy: u32| if node < shared { node } else { node + copy * own };
    graph.marks = marks[..shared as usize].to_vec();
    (0..copies).for_each(|_| graph.marks.extend(&marks[shared as usize..]));
    for _ in 0..rng.u32(0..5) {
        let (from, to) = (rng.u32(..shared + own), rng.u32(..shared + own));
        let (label, turn, value) = (rng.u32(..2) * 256, u32::from(rng.u8(..6) == 0), rng.u32(..24));
        for copy in 0..copies {
            let edge =
                Edge { from: place(from, copy), label, to: place(to, (copy + turn) % copies) };
            if value < 6 {
                graph.fields.push(Edge { to: value, ..edge })
            } else {
                graph.edges.push(edge)
            }
        }
    }
    if copies < 70 && rng.bool() {
        let (from, to) = (shared + rng.u32(..own), shared + rng.u32(..own));
        let pairs =
            (0..copies * copies).map(|both| (place(from, both / copies), place(to, both % copies)));
        graph.edges.extend(pairs.filter(|(from, to)| from != to).map(|(from, to)| Edge {
            from,
            label: 0,
            to,
        }));
    }
    for _ in 0..rng.u32(0..3) {
        let nodes = ..graph.marks.len() as u32;
        graph.edges.push(Edge {
            from: rng.u32(nodes),
            label: rng.u32(..2) * 256,
            to: rng.u32(nodes),
        });
    }
    graph
}

fn shuffled(graph: &Flat, rng: &mut fastrand::Rng) -> Flat {
    let mut new: Vec<u32> = (0..graph.marks.len() as u32).collect();
    rng.shuffle(&mut new);
    let mut other = graph.clone();
    new.iter().zip(&graph.marks).for_each(|(&node, &marks)| other.marks[node as usize] = marks);
    other
        .edges
        .iter_mut()
        .for_each(|e| (e.from, e.to) = (new[e.from as usize], new[e.to as usize]));
    other.fields.iter_mut().for_each(|field| field.from = new[field.from as usize]);
    rng.shuffle(&mut other.edges);
    rng.shuffle(&mut other.fields);
    other
}

fn form(flat: &Flat) -> Graph {
    let mut graph = Graph::default();
    flat.marks.iter().for_each(|marks| _ = graph.add_node(marks.count_ones()));
    flat.edges.iter().for_each(|edge| graph.add_edge(edge.label, [edge.from, edge.to]));
    flat.fields.iter().for_each(|field| graph.add_edge(field.label + field.to, [field.from]));
    Canonizer::default().canonize(&mut graph, &mut Budget::with_timeout(None)).unwrap();
    graph
}

/// Labels 0 and 256 hash alike, so the hashes here often fail to tell nodes apart.
#[test]
fn a_code_is_the_same_for_any_numbering_and_gives_the_graph_back() {
    let (mut rng, mut coder, mut values) =
        (fastrand::Rng::with_seed(7), Coder::default(), values());
    let budget = &mut Budget::with_timeout(None);
    for _ in 0..3000 {
        let graph = random(&mut rng);
        let (mut code, mut back) = (Vec::new(), Flat::default());
        coder.encode(&graph, &values, &mut code, budget).unwrap();
        decode(&code, &mut values, &mut back);
        assert_eq!(form(&back), form(&graph));
        for _ in 0..3 {
            let mut other = Vec::new();
            coder.encode(&shuffled(&graph, &mut rng), &values, &mut other, budget).unwrap();
            assert_eq!(code, other, "{graph:?}");
        }
    }
}

//! Entailment and equivalence against plain enumeration.

mod records;

use std::collections::BTreeSet;
use std::time::Duration;

use fastrand::Rng;
use grafold::entail::{ProveOptions, Validity};
use grafold::{Format, Heap};

use crate::generate;
use crate::language::{Languages, add_pin, missing};
use crate::model::{Grammar, Graph, is_selector};

/// The most selectors in a heap that is enumerated.
const MOST: usize = 5;

/// Tries each seed, and checks that both verdicts are common and that few are unknown. The timeout
/// only spares time: no test depends on what it cuts off.
fn tally(count: u64, decide: impl Fn(u64, &ProveOptions) -> Option<Validity>) {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (first, count) = (setting("GRAFOLD_SEED", 0), setting("GRAFOLD_GRAMMARS", count));
    let options = ProveOptions::new().timeout(Duration::from_millis(500));
    let verdicts =
        Vec::from_iter((first..first + count).filter_map(|s| Some((s, decide(s, &options)?))));
    let seeds = |wanted| Vec::from_iter(verdicts.iter().filter(|v| v.1 == wanted).map(|v| v.0));
    let [valid, invalid, unknown] =
        [Validity::Valid, Validity::Invalid, Validity::Unknown].map(seeds);
    println!("{} valid, {} invalid, unknown: {unknown:?}", valid.len(), invalid.len());
    assert!(count < 100 || valid.len().min(invalid.len()) > verdicts.len() / 10);
}

fn parse(model: &Grammar) -> grafold::Grammar {
    grafold::Grammar::parse(model.to_json(), Format::Json, "random").unwrap()
}

/// Whether every node that is no constant is on a selector or is passed on to one, so that the
/// enumeration, which leaves out bare nodes, is exact.
pub fn has_no_bare_nodes(model: &Grammar) -> bool {
    let tentacles =
        model.nonterminals.iter().flat_map(|x| (0..x.rank).map(|at| (x.name.clone(), at)));
    let mut sure = BTreeSet::from_iter(tentacles);
    let is_touched = |body: &Graph, node: usize, sure: &BTreeSet<(String, usize)>| {
        body.edges.iter().any(|edge| {
            let touches = |at| is_selector(edge) || sure.contains(&(edge.0.clone(), at));
            (0..edge.1.len()).any(|at| edge.1[at] == node && touches(at))
        })
    };
    for _ in 0..sure.len() {
        let before = sure.clone();
        sure.retain(|(name, at)| {
            let mut rules = model.rules.iter().filter(|rule| rule.head == *name);
            rules.all(|rule| is_touched(&rule.body, rule.externals[*at], &before))
        });
    }
    model.rules.iter().all(|rule| {
        (0..rule.body.types.len()).all(|n| !rule.is_inner(n) || is_touched(&rule.body, n, &sure))
    })
}

/// `heap` with the pins that the enumeration gives to externals.
pub fn with_external_pins(heap: &Heap) -> Graph {
    let mut json = serde_json::to_value(heap).unwrap();
    let externals = json["externals"].take();
    let mut graph = Graph::constants();
    let image = graph.add_nodes_of(&json);
    let node = |value: &serde_json::Value| image[value.as_u64().unwrap() as usize];
    for (position, external) in (1..).zip(externals.as_array().unwrap()) {
        add_pin(&mut graph, node(external), &position.to_string());
    }
    for s in json["selectors"].as_array().unwrap() {
        let ends = vec![node(&s["origin"]), node(&s["target"])];
        graph.edges.push((s["label"].as_str().unwrap().to_owned(), ends));
    }
    for e in json["hyperedges"].as_array().unwrap() {
        let ends = e["tentacles"].as_array().unwrap().iter().map(node).collect();
        graph.edges.push((e["label"].as_str().unwrap().to_owned(), ends));
    }
    graph
}

/// The heaps of `name` with its externals attached as those of `heap` are.
fn attached_like(languages: &Languages, name: &str, heap: &Graph) -> Option<Vec<Graph>> {
    let mut ends = Vec::new();
    for node in 0..heap.types.len() {
        ends.extend(crate::language::pins(heap, node).map(|pin| (pin.to_owned(), node)));
    }
    ends.sort();
    let edge = (name.to_owned(), ends.into_iter().map(|(_, node)| node).collect());
    languages.of_heap(&Graph { edges: vec![edge], ..heap.clone() })
}

#[test]
fn no_verdict_on_two_grammars_is_refuted_by_enumeration() {
    tally(600, |seed, options| {
        let rng = &mut Rng::with_seed(seed);
        let first = generate::grammar(rng);
        let mut second = generate::shuffled(&first, rng);
        match rng.u8(..4) {
            0 => {}
            1 => second.rules[0] = generate::variation(&first, &second.rules[0], rng),
            _ => _ = second.rules.pop(),
        }
        let result = parse(&first).equivalence(&parse(&second), options).unwrap();
        let languages = [Languages::new(&first, MOST)?, Languages::new(&second, MOST)?];
        for comparison in result.comparisons() {
            let name = comparison.nonterminal();
            for (side, inclusion) in
                [comparison.forward(), comparison.backward()].iter().enumerate()
            {
                let derives = |side: usize, heap: &Graph| {
                    let heaps = attached_like(&languages[side], name, heap)?;
                    Some(missing(std::slice::from_ref(heap), &heaps).is_none())
                };
                if inclusion.verdict() == Validity::Valid {
                    for heap in languages[side].of_nonterminal(name) {
                        assert!(derives(1 - side, heap)?, "seed {seed}: {}", heap.to_json());
                    }
                }
                let small = |heap: &&Heap| heap.edge_count() <= MOST && has_no_bare_nodes(&first);
                if let Some(heap) = inclusion.counterexample().filter(small) {
                    let graph = with_external_pins(heap);
                    assert!(
                        derives(side, &graph)? && !derives(1 - side, &graph)?,
                        "seed {seed}: {heap}"
                    );
                }
            }
        }
        Some(result.verdict())
    });
}

#[test]
fn no_verdict_on_two_heaps_is_refuted_by_enumeration() {
    tally(600, |seed, options| {
        let rng = &mut Rng::with_seed(seed);
        let model = generate::grammar(rng);
        let (grammar, languages) = (parse(&model), Languages::new(&model, MOST)?);
        let mut left = generate::heap(&model, rng);
        let mut right = left.clone();
        right.edges.retain(|_| rng.u8(..4) == 0);
        // A rule's left side, in the place of what may be one of its derivations.
        let rule = rng.choice(&model.rules)?;
        if rng.bool() {
            (left, right) = (rule.body.clone(), Graph { edges: Vec::new(), ..rule.body.clone() });
            left = generate::unfold(&model, &left, rng).unwrap_or(left);
            rng.bool().then(|| left.edges.pop());
        }
        let nodes = rule.externals.iter().map(|&node| node.min(right.types.len() - 1)).collect();
        right.edges.push((rule.head.clone(), nodes));
        for node in 0..right.types.len() {
            let is_kept = right.edges.iter().any(|edge| edge.1.contains(&node));
            let pin = if is_kept { format!("v{node}") } else { String::new() };
            (left.pins[node], right.pins[node]) = (pin.clone(), pin);
        }
        let text = |graph: &Graph, is_left: bool| {
            let node = |node: usize| format!("n{node}:{}", graph.types[node]);
            let edge = |edge @ (label, nodes): &crate::model::Edge| match is_selector(edge) {
                true => format!("{}.{label}={}", node(nodes[0]), node(nodes[1])),
                false => {
                    format!("{label}({})", Vec::from_iter(nodes.iter().map(|&n| node(n))).join(","))
                }
            };
            let nodes = (0..graph.types.len()).filter(|&n| is_left || !graph.pins[n].is_empty());
            Vec::from_iter(graph.edges.iter().map(edge).chain(nodes.map(node))).join(" ")
        };
        let heap = |text: String| Heap::parse(text, Format::Hrg, "heap").ok();
        let result =
            grammar.entails(&heap(text(&left, true))?, &heap(text(&right, false))?, options);
        let is_due = |e: &grafold::Error| {
            e.kind() == grafold::ErrorKind::Limit || e.message().contains("on the left side, but")
        };
        let result = result.inspect_err(|e| assert!(is_due(e), "seed {seed}: {e}")).ok()?;
        let [of_left, of_right] = [languages.of_heap(&left)?, languages.of_heap(&right)?];
        let stray = missing(&of_left, &of_right).filter(|heap| {
            // The right side also derives a heap in which the left side has made a node a constant.
            let constant = |node| crate::language::pins(heap, node).count();
            (0..2).map(constant).sum::<usize>()
                == (0..left.types.len())
                    .filter(|&n| left.is_constant(n) && !left.pins[n].is_empty())
                    .count()
        });
        assert!(result.verdict() != Validity::Valid || stray.is_none(), "seed {seed}");
        Some(result.verdict())
    });
}

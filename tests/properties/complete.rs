//! The thesis's heuristics on random grammars: what is said of each result, against the reference.

use fastrand::Rng;
use grafold::complete::{Algorithm, BestFirst, CompleteOptions, Completion, Heuristic, Language};
use grafold::{FoldOptions, Format, Joinability, Merge, Verdict};
use serde_json::Value;

use crate::language::{Languages, difference, model_of};
use crate::model::{Grammar, Graph, NULL, image_of};
use crate::reference::Reference;
use crate::{Tally, generate};

const HEURISTICS: [Heuristic; 6] = [
    Heuristic::RuleRestriction,
    Heuristic::AbstractionBlocking,
    Heuristic::NewNonterminal,
    Heuristic::JoinNonterminals,
    Heuristic::SingleNonterminal,
    Heuristic::CommonSubgraph,
];

#[test]
fn what_a_completion_says_agrees_with_the_reference() {
    let [first, count] = [("GRAFOLD_SEED", 0), ("GRAFOLD_GRAMMARS", 600)]
        .map(|(name, usual)| std::env::var(name).map_or(usual, |text| text.parse().unwrap()));
    let mut tally = Tally::new();
    for seed in first..first + count {
        let rng = &mut Rng::with_seed(seed);
        let (model, merge) =
            (generate::grammar(rng), [Merge::Attestor, Merge::All][rng.usize(..2)]);
        let grammar = grafold::Grammar::parse(model.to_json(), Format::Json, "random").unwrap();
        let Ok(before) = grammar.check(&grafold::CheckOptions::new().merge(merge)) else {
            continue;
        };
        if !(1..=12).contains(&before.pairs().len()) {
            continue;
        }
        let options = CompleteOptions::new().merge(merge).algorithm(algorithm(rng));
        let done = grammar.complete(&options).unwrap();
        let name = format!("seed {seed}: {:#?}\n{}", done.steps(), model.to_json());
        let left = done.remaining().count();
        assert!(left < before.pairs().len() || done.steps().is_empty(), "{name}");
        let heaps = before.pairs().map(|pair| Graph::from_heap(&pair.heap())).collect();
        let kinds =
            [folding(&model, &done, merge, heaps, rng, &name), language(&model, &done, &name)];
        kinds.concat().into_iter().for_each(|kind| *tally.entry(kind).or_default() += 1);
    }
    println!("{count} grammars: {tally:#?}");
    for kind in ["made confluent", "blocked heaps", "unblocked heaps", "kept", "changed"] {
        assert!(count < 500 || tally.get(kind) > Some(&(count / 600)), "too few cases of: {kind}");
    }
}

fn algorithm(rng: &mut Rng) -> Algorithm {
    let moves = (0..rng.usize(1..=3)).map(|_| HEURISTICS[rng.usize(..HEURISTICS.len())]);
    let algorithm = moves.fold(Algorithm::new(), Algorithm::heuristic);
    let algorithm = algorithm.restrict_original_rules(rng.bool()).reactivate_rules(rng.bool());
    match rng.usize(..4) {
        0 => algorithm.strategy(BestFirst::new().patience(20)),
        1 => algorithm.ranks(0..=3),
        _ => algorithm,
    }
}

/// The model of the result, with its limits on folding and the input's reduction tentacles.
fn result_model(input: &Grammar, done: &Completion) -> Grammar {
    let mut model = model_of(done.grammar());
    let file: Value = serde_json::from_str(done.written().text()).unwrap();
    let entries = file.get("limited").unwrap_or(&file).as_array().unwrap();
    let rules = entries.iter().flat_map(|entry| entry["rules"].as_array().unwrap());
    for (rule, written) in model.rules.iter_mut().zip(rules) {
        rule.only = match &written["abstraction"] {
            limit if limit == "none" => Some(Vec::new()),
            limit => serde_json::from_value(limit.clone()).unwrap(),
        };
    }
    model.nonterminals.splice(..input.nonterminals.len(), input.nonterminals.iter().cloned());
    model
}

/// With no remaining pair, a heap that contains no blocked one has a single normal form.
fn folding(
    input: &Grammar,
    done: &Completion,
    merge: Merge,
    mut heaps: Vec<Graph>,
    rng: &mut Rng,
    name: &str,
) -> Vec<&'static str> {
    let (model, grammar, mut kinds) = (result_model(input, done), done.grammar(), Vec::new());
    let reference = Reference::new(&model, merge);
    let blocked = Vec::from_iter(grammar.blocked().iter().map(Graph::from_heap));
    if let Some(pairs) = reference.critical_pairs().filter(|_| blocked.is_empty()) {
        let is_confluent = pairs.iter().all(|pair| pair.joinability == Joinability::Strong);
        assert_eq!(is_confluent, done.verdict() == Verdict::Confluent, "{name}");
        kinds.extend(is_confluent.then_some("made confluent"));
    }
    assert!(blocked.is_empty() || done.verdict() == Verdict::Unknown, "{name}");
    heaps.extend((0..8).map(|_| generate::heap(&model, rng)));
    for heap in heaps.iter().filter(|_| !blocked.is_empty()) {
        let parsed = grammar.parse_heap(heap.to_json().to_string(), Format::Json, "heap").unwrap();
        let is_blocked =
            grammar.fold(&parsed, &FoldOptions::new().merge(merge)).unwrap().is_blocked();
        assert_eq!(is_blocked, blocked.iter().any(|b| contains(heap, b, &[])), "{name}\n{parsed}");
        reference.refresh();
        if is_blocked {
            kinds.push("blocked heaps");
        } else if let (Some(forms), 0) = (reference.normal_forms(heap), done.remaining().count()) {
            assert_eq!(forms.len(), 1, "{name}\n{parsed}");
            kinds.push("unblocked heaps");
        }
    }
    kinds
}

/// Whether `image` extends to a map of `part` into `heap` that is injective on the nodes that it uses.
fn contains(heap: &Graph, part: &Graph, image: &[usize]) -> bool {
    let node = image.len();
    if node == part.types.len() {
        return part.edges.iter().all(|edge| heap.edges.contains(&image_of(edge, image)));
    }
    let has_null = part.edges.iter().any(|edge| edge.1.contains(&NULL));
    let fits = |&to: &usize| match part.is_constant(node) {
        true => to == node,
        false if to == NULL => !has_null && !image[1..].contains(&NULL),
        false => heap.types[to] == part.types[node] && !image.contains(&to),
    };
    (0..heap.types.len()).filter(fits).any(|to| contains(heap, part, &[image, &[to]].concat()))
}

/// A language that is said to be kept has the same small heaps.
fn language(input: &Grammar, done: &Completion, name: &str) -> Vec<&'static str> {
    let languages = [input, &model_of(done.grammar())].map(|model| Languages::new(model, 3));
    let [Some(old), Some(new)] = languages else { return Vec::new() };
    let mut names = input.nonterminals.iter().map(|x| &x.name);
    let differs = names.any(|x| difference(old.of_nonterminal(x), new.of_nonterminal(x)).is_some());
    assert!(!(differs && *done.language() == Language::Kept), "{name}");
    match done.language() {
        Language::Kept => vec!["kept"],
        Language::Changed { .. } => vec![if differs { "changed" } else { "changed elsewhere" }],
        _ => vec!["not known"],
    }
}

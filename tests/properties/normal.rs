//! Properties, normal forms and unfolding against plain enumeration.

mod definitions;
mod grammars;

use std::time::Duration;

use fastrand::Rng;
use grafold::entail::{ProveOptions, Validity};
use grafold::normal::{NormalForm, NormalizeOptions, Property, PropertyOptions, UnfoldOptions};
use grafold::{ErrorKind, Format, Heap};

use self::definitions::{
    has_clash, has_isolated_node, is_heap, is_ill_typed, is_remote, is_untyped, selectors_at,
    selectors_at_pin,
};
use crate::Tally;
use crate::language::{Languages, difference, model_of};
use crate::model::{Classes, Grammar, Graph, NULL, Nonterminal};

const MOST: usize = 5;

/// Tries a third as many grammars as `GRAFOLD_GRAMMARS` says. Each of `kinds` must come up now and then.
fn try_grammars(
    generate: fn(&mut Rng) -> Grammar,
    kinds: &[&'static str],
    case: impl Fn(&Grammar, &grafold::Grammar, &Languages, &mut Rng) -> Vec<&'static str>,
) {
    let [first, count] = [("GRAFOLD_SEED", 0), ("GRAFOLD_GRAMMARS", 600)]
        .map(|(name, usual)| std::env::var(name).map_or(usual, |text| text.parse().unwrap()));
    let mut tally = Tally::from_iter(kinds.iter().map(|&kind| (kind, 0)));
    for seed in first..first + count / 3 {
        let rng = &mut Rng::with_seed(seed);
        let model = generate(rng);
        let grammar = grafold::Grammar::parse(model.to_json(), Format::Json, "random").unwrap();
        let Some(languages) = Languages::new(&model, MOST) else { continue };
        let run = std::panic::AssertUnwindSafe(|| case(&model, &grammar, &languages, rng));
        let Ok(found) = std::panic::catch_unwind(run) else {
            let rules =
                grammar.write(Format::Hrg).map_or(model.to_json(), |file| file.text().into());
            panic!("seed {seed}:\n{rules}");
        };
        found.into_iter().for_each(|kind| *tally.entry(kind).or_default() += 1);
    }
    println!("{} grammars: {tally:#?}", count / 3);
    assert!(count < 500 || kinds.iter().all(|kind| tally[kind] > count / 100), "{tally:?}");
}

/// A call of each nonterminal with each choice of S, T and NULL for its tentacles.
fn calls(model: &Grammar) -> Vec<Graph> {
    let mut calls = Vec::new();
    for Nonterminal { name, rank, .. } in &model.nonterminals {
        for choice in 0..3_usize.pow(*rank as u32) {
            let mut call = Graph::constants();
            let node = |tentacle| {
                let ty = [None, Some("S"), Some("T")][choice / 3_usize.pow(tentacle) % 3];
                let Some(ty) = ty else { return NULL };
                let node = call.add_node(ty);
                call.pins[node] = format!("x{tentacle}");
                node
            };
            let nodes = (0..*rank as u32).map(node).collect();
            call.edges.push((name.clone(), nodes));
            calls.push(call);
        }
    }
    calls
}

#[test]
fn each_step_keeps_the_language_and_gives_its_property() {
    try_steps(grammars::any, &[]);
}

#[test]
fn each_step_keeps_the_language_of_an_ill_typed_grammar_or_refuses_it() {
    try_steps(grammars::ill_typed, &["ill-typed"]);
}

fn try_steps(generate: fn(&mut Rng) -> Grammar, refusals: &[&'static str]) {
    let steps = [
        (Some(NormalForm::Productive), &[Property::Productive][..], "productive"),
        (Some(NormalForm::Typed), &[Property::Typed, Property::DataStructure], "typed"),
        (Some(NormalForm::Increasing), &[Property::Increasing], "increasing"),
        (Some(NormalForm::Greibach), &[Property::LocallyConcretizable], "greibach"),
        (None, Property::ALL, "all"),
    ];
    let kinds = [&steps.map(|step| step.2), refusals].concat();
    try_grammars(generate, &kinds, |model, grammar, languages, _| {
        let (before, mut kinds) = (grammar.properties(&PropertyOptions::new()), Vec::new());
        for (step, properties, kind) in steps {
            let options = step.into_iter().fold(NormalizeOptions::new(), NormalizeOptions::step);
            let normal = match grammar.normalize(&options) {
                Ok(normal) => normal,
                Err(error) => {
                    kinds.push(match error.kind() {
                        ErrorKind::Limit => "past a bound",
                        _ if error.message().contains("edgeless") => "edgeless",
                        _ if error.message().contains("at two tentacles") => "repeated constant",
                        _ if error.message().contains("ill-typed") => {
                            assert!(is_ill_typed(model), "{kind}: {error}");
                            "ill-typed"
                        }
                        _ => panic!("{kind}: {error}"),
                    });
                    continue;
                }
            };
            let had_them = properties.iter().all(|&property| before.holds(property) == Some(true));
            assert_eq!(normal.steps().iter().any(|step| step.changed()), !had_them, "{kind}");
            if had_them {
                continue;
            }
            let file = normal.grammar().write(Format::Json).unwrap();
            let again = grafold::Grammar::parse(file.text(), Format::Json, "normal").unwrap();
            let after = again.properties(&PropertyOptions::new());
            properties.iter().for_each(|&p| assert_eq!(after.holds(p), Some(true), "{kind}: {p}"));
            let options = ProveOptions::new().timeout(Duration::from_millis(20));
            assert_ne!(
                grammar.equivalence(&again, &options).unwrap().verdict(),
                Validity::Invalid,
                "{kind}"
            );
            let new_model = model_of(&again);
            let Some(new) = Languages::new(&new_model, MOST) else { continue };
            for name in model.nonterminals.iter().map(|x| &x.name) {
                let is_kept = new_model.nonterminals.iter().any(|x| x.name == *name);
                let heaps = if is_kept { new.of_nonterminal(name) } else { &[] };
                assert_eq!(
                    difference(languages.of_nonterminal(name), heaps),
                    None,
                    "{kind}: {name}"
                );
            }
            for call in calls(model) {
                let is_kept = new_model.nonterminals.iter().any(|x| x.name == call.edges[0].0);
                let heaps = if is_kept { new.of_heap(&call) } else { Some(Vec::new()) };
                if let Some((old, new)) = languages.of_heap(&call).zip(heaps) {
                    assert_eq!(difference(&old, &new), None, "{kind}: {call:?}");
                }
            }
            kinds.push(kind);
        }
        kinds
    });
}

#[test]
fn properties_agree_with_small_heaps() {
    let kinds = ["unproductive", "untyped", "no data structure", "not local", "local"];
    try_grammars(grammars::any, &kinds, |model, grammar, languages, _| {
        let (found, mut kinds) = (grammar.properties(&PropertyOptions::new()), Vec::new());
        let profiles = found.nonterminals().iter().filter(|profile| !profile.is_alias());
        let proper: Vec<_> = profiles.map(|x| (x.name(), x.tentacles().len())).collect();
        let ends = |property| {
            let derivations = found.findings(property).iter().flat_map(|f| f.derivations());
            Vec::from_iter(derivations.map(|d| Graph::from_heap(d.steps().last().unwrap().1)))
        };
        // The enumeration leaves out nodes without edges, and may miss a part of an unfixed type.
        let sees_all = |property| {
            !model.rules.iter().any(|rule| has_isolated_node(&rule.body))
                && (property == Property::Typed || found.holds(Property::Typed) == Some(true))
        };
        let compare = |property, is_refuted: bool| {
            let ends = ends(property);
            let is_in_reach = !ends.is_empty() && ends.iter().all(|end| end.edges.len() <= MOST);
            match found.holds(property) {
                Some(true) => assert!(!is_refuted, "{property}"),
                Some(false) => {
                    assert!(is_refuted || !(is_in_reach && sees_all(property)), "{property}")
                }
                None => assert!(property == Property::LocallyConcretizable || is_ill_typed(model)),
            }
            is_refuted
        };

        let barren = found
            .findings(Property::Productive)
            .iter()
            .map(|f| f.message().split('`').nth(1).unwrap());
        for name in barren {
            assert_eq!(languages.of_nonterminal(name), []);
            kinds.push("unproductive");
        }
        for &rule in found.unreachable_rules() {
            assert_eq!(
                languages.of_heap(&model_of(grammar).rules[rule].body).unwrap_or_default(),
                []
            );
        }
        let untyped = proper.iter().any(|&(name, rank)| is_untyped(languages, name, rank));
        kinds.extend(compare(Property::Typed, untyped).then_some("untyped"));
        let remote =
            proper.iter().any(|&(name, rank)| is_remote(model, languages, name, rank, MOST));
        kinds.extend(compare(Property::LocallyConcretizable, remote).then_some("not local"));
        kinds.push(match found.holds(Property::LocallyConcretizable) {
            Some(true) => "local",
            Some(false) => "refuted",
            None => "open",
        });

        let is_flawed = found.holds(Property::DataStructure) == Some(false);
        assert_eq!(grammar.data_structure_flaw().is_some(), is_flawed);
        assert!(!ends(Property::DataStructure).iter().any(is_heap));
        let mut types = model.rules.iter().flat_map(|rule| &rule.body.types);
        if types.all(|ty| ty == "S" || ty == "NULL")
            && model.rules.iter().any(|r| has_clash(r, languages))
        {
            assert!(is_flawed);
            kinds.push("no data structure");
        }
        kinds
    });
}

#[test]
fn each_call_of_an_ill_typed_grammar_unfolds_to_its_heaps() {
    try_grammars(grammars::ill_typed, &["heaps", "none"], |model, grammar, languages, rng| {
        let compare = |mut call: Graph| {
            // A graph that is read from a heap has one pin on a node, and several may become NULL.
            let kept = call.edges[0].1[rng.usize(..call.edges[0].1.len())];
            (0..call.pins.len())
                .filter(|&node| node != kept)
                .for_each(|node| call.pins[node].clear());
            let heap =
                grammar.parse_heap(call.to_json().to_string(), Format::Json, "heap").unwrap();
            let small = grammar.unfold(&heap, &UnfoldOptions::new().up_to(MOST)).unwrap();
            let expected = languages.of_heap(&call).filter(|_| small.incomplete().is_none())?;
            let found = small.heaps().iter().map(|heap| languages.of_heap(&Graph::from_heap(heap)));
            let found = found.collect::<Option<Vec<_>>>()?.concat();
            assert_eq!(difference(&expected, &found), None, "{heap}");
            Some(if found.is_empty() { "none" } else { "heaps" })
        };
        calls(model).into_iter().filter_map(compare).collect()
    });
}

#[test]
fn unfolding_keeps_the_heaps_of_a_heap() {
    try_unfolding(grammars::recursive, &["several heaps", "as written", "by the normal form"]);
}

#[test]
fn unfolding_keeps_the_heaps_of_a_heap_over_an_ill_typed_grammar() {
    try_unfolding(grammars::ill_typed, &["several heaps", "as written"]);
}

fn try_unfolding(generate: fn(&mut Rng) -> Grammar, kinds: &[&'static str]) {
    try_grammars(generate, kinds, |model, grammar, languages, rng| {
        let Some(mut start) = rng.choice(&model.rules).map(|rule| rule.body.clone()) else {
            return Vec::new();
        };
        let node = rng.usize(..start.types.len());
        start.pins[node] = "x".to_owned();
        let heap = grammar.parse_heap(start.to_json().to_string(), Format::Json, "heap").unwrap();
        let (Some(expected), mut kinds) = (languages.of_heap(&start), Vec::new()) else {
            return Vec::new();
        };
        let heaps_of = |languages: &Languages, cases: &[Heap]| {
            let all = cases.iter().map(|case| languages.of_heap(&Graph::from_heap(case)));
            all.collect::<Option<Vec<_>>>()
        };
        let assert_same = |found: Option<Vec<Vec<Graph>>>| {
            found.inspect(|found| assert_eq!(difference(&expected, &found.concat()), None));
        };

        let small = grammar.unfold(&heap, &UnfoldOptions::new().up_to(MOST)).unwrap();
        let mut classes = Classes::default();
        if small.incomplete().is_none() {
            assert!(small.heaps().iter().all(|heap| classes.insert(&Graph::from_heap(heap))));
            assert!(small.heaps().iter().all(|heap| heap.edge_count() <= MOST));
            assert_same(heaps_of(languages, small.heaps()));
            kinds.extend((expected.len() > 1).then_some("several heaps"));
        }

        // One step cannot wait for a later one to make a node NULL.
        if !is_ill_typed(model) && start.edges.iter().any(|edge| !crate::model::is_selector(edge)) {
            assert_same(heaps_of(
                languages,
                grammar.unfold(&heap, &UnfoldOptions::new()).unwrap().heaps(),
            ));
        }

        let Ok(cases) = grammar.unfold(&heap, &UnfoldOptions::new().at("@x")) else { return kinds };
        let languages = Languages::new(&model_of(cases.grammar()), MOST)
            .filter(|_| cases.incomplete().is_none());
        let Some(found) = languages.and_then(|languages| heaps_of(&languages, cases.heaps()))
        else {
            return kinds;
        };
        for (case, heaps) in cases.heaps().iter().map(Graph::from_heap).zip(&found) {
            let written = selectors_at(&case, case.pins.iter().position(|pin| pin == "x").unwrap());
            heaps.iter().for_each(|heap| assert_eq!(selectors_at_pin(heap, "x"), written));
        }
        assert_same(Some(found));
        kinds.push(if cases.took_normal_form() { "by the normal form" } else { "as written" });
        kinds
    });
}

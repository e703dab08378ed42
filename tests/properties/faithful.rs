//! Each result that is called faithful, against plain enumeration and the reference's folding.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use fastrand::Rng;
use grafold::complete::{CompleteOptions, Completion};
use grafold::{Format, Merge};

use crate::entails::{has_no_bare_nodes, with_external_pins};
use crate::generate;
use crate::language::{Languages, difference, missing, model_of};
use crate::reference::Reference;

/// Checks points 2 and 3 on the heaps of up to `most` selectors, and says how many were folded.
/// `None` if there are too many.
fn confirm(done: &Completion, merge: Merge, most: usize, name: &str) -> Option<usize> {
    let (input, output) = (model_of(done.input()), model_of(done.grammar()));
    let (before, after) = (Languages::new(&input, most)?, Languages::new(&output, most)?);
    let (reference, mut count) = (Reference::new(&output, merge), 0);
    let text = |grammar: &grafold::Grammar| {
        String::from_iter(grammar.rules().iter().map(|rule| format!("{rule}; ")))
    };
    let name = format!("{name}\n{}\n{}", text(done.input()), text(done.grammar()));
    for x in &input.nonterminals {
        let stray = difference(before.of_nonterminal(&x.name), after.of_nonterminal(&x.name));
        assert!(stray.is_none(), "{name}\nthe language of {} differs", x.name);
    }
    for reported in done.normal_forms() {
        let handle = with_external_pins(reported.handle());
        let forms = Vec::from_iter(reported.forms().iter().map(with_external_pins));
        let heaps = before.of_heap(&handle)?;
        assert!(difference(&heaps, &after.of_heap(&handle)?).is_none(), "{name}");
        for heap in heaps.iter().filter(|_| has_no_bare_nodes(&input)) {
            reference.refresh();
            let Some(found) = reference.normal_forms(heap) else { continue };
            assert!(
                found.len() == 1 && missing(&found, &forms).is_none(),
                "{name}\n{}: {heap:?} folds to {found:?}, not {forms:?}",
                reported.handle()
            );
            count += 1;
        }
        assert!(reported.is_merged() || reported.is_exact() == Some(true));
        for form in forms.iter().filter(|_| reported.is_exact() == Some(true)) {
            // A form may have made a tentacle a constant.
            let mut edge = handle.edges[0].clone();
            for (pin, node) in (1..).zip(&mut edge.1) {
                let has_pin =
                    |&node: &usize| crate::language::pins(form, node).any(|p| p == pin.to_string());
                *node = (0..form.types.len()).find(has_pin).unwrap();
            }
            let own = before.of_heap(&crate::model::Graph { edges: vec![edge], ..form.clone() })?;
            assert!(missing(&after.of_heap(form)?, &own).is_none(), "{name}\n{}", form.to_json());
        }
    }
    Some(count)
}

#[test]
fn faithful_completions_of_random_grammars_agree_with_enumeration() {
    let [first, count] = [("GRAFOLD_SEED", 0), ("GRAFOLD_GRAMMARS", 300)]
        .map(|(name, usual)| std::env::var(name).map_or(usual, |text| text.parse().unwrap()));
    let (mut unchanged, mut repaired, mut heaps) = (0, 0, 0);
    for seed in first..first + count {
        let rng = &mut Rng::with_seed(seed);
        let (model, merge) =
            (generate::grammar(rng), [Merge::Attestor, Merge::All][rng.usize(..2)]);
        let grammar = grafold::Grammar::parse(model.to_json(), Format::Json, "random").unwrap();
        // The timeout only spares time: no assertion is about what it cuts off.
        let options = CompleteOptions::new().merge(merge).timeout(Duration::from_millis(100));
        let Ok(done) = grammar.complete(&options) else { continue };
        if done.is_faithful() {
            heaps += confirm(&done, merge, 5, &format!("seed {seed}")).unwrap_or(0);
            *(if done.steps().is_empty() { &mut unchanged } else { &mut repaired }) += 1;
        } else if let [Some(before), Some(after)] =
            [&model, &model_of(done.grammar())].map(|model| Languages::new(model, 4))
        {
            for name in model.nonterminals.iter().map(|x| &x.name) {
                let stray = difference(before.of_nonterminal(name), after.of_nonterminal(name));
                assert!(stray.is_none(), "seed {seed}: {:#?}", done.steps());
            }
        }
    }
    println!("{unchanged} unchanged and {repaired} repaired grammars, {heaps} heaps folded");
    assert!(count < 100 || unchanged > 0 && heaps > 0);
}

/// Trees `T` and paths `P` to a hole, in which each field of a rule has a random kind of child.
fn random_trees(rng: &mut Rng) -> String {
    let (has_parents, leaf) = (rng.usize(..4) == 0, ["", "null"][rng.usize(..2)]);
    let edge = |name: &str, nodes: [&str; 2], hole: &str| match has_parents {
        true => format!("{name}({},{}{hole})", nodes[0], nodes[1]),
        false => format!("{name}({}{hole})", nodes[0]),
    };
    let own = if has_parents { "r.k=p" } else { ["", "r.k=v"][rng.usize(..2)] };
    let mut rules = vec![format!("{} -> {own} r.n=null", edge("T", ["r", "p"], ""))];
    for number in 0..rng.usize(2..=6) {
        let (is_path, way) = (number % 2 == 1, rng.usize(..2));
        let child = |(at, (field, node)): (usize, (&str, &str))| match rng.usize(..2) {
            choice if is_path && at == way && (choice == 0 || number == 1) => {
                format!("r.{field}=h")
            }
            _ if is_path && at == way => {
                format!("r.{field}={node} {}", edge("P", [node, "r"], ",h"))
            }
            0 if at != way && leaf.is_empty() => String::new(),
            0 if at != way => format!("r.{field}={leaf}"),
            _ => format!("r.{field}={node} {}", edge("T", [node, "r"], "")),
        };
        let children = Vec::from_iter([("n", "x"), ("m", "y")].into_iter().enumerate().map(child));
        let head = if is_path { edge("P", ["r", "p"], ",h") } else { edge("T", ["r", "p"], "") };
        rules.push(format!("{head} -> {own} {}", children.join(" ")));
    }
    rules.join("\n")
}

/// The completion by the construction alone, if that gives one.
fn constructed(grammar: &grafold::Grammar, merge: Merge) -> Option<Completion> {
    let stop = Arc::new(AtomicBool::new(false));
    // Only the search reports progress.
    let options = CompleteOptions::new().merge(merge).construct_first(true).interrupt(stop.clone());
    let done = grammar.complete(&options.progress(move |_, _| stop.store(true, Relaxed))).ok()?;
    done.steps().iter().any(|step| step.starts_with("constructed")).then_some(done)
}

#[test]
fn constructed_completions_of_random_grammars_agree_with_enumeration() {
    let [first, count] = [("GRAFOLD_SEED", 0), ("GRAFOLD_CONSTRUCTIONS", 24)]
        .map(|(name, usual)| std::env::var(name).map_or(usual, |text| text.parse().unwrap()));
    let (mut faithful, mut heaps) = ([0, 0], 0);
    for seed in first..first + count {
        let (rng, kind) = (&mut Rng::with_seed(seed), (seed % 2) as usize);
        let grammar = match kind {
            0 => grafold::Grammar::parse(random_trees(rng), Format::Hrg, "trees"),
            _ => grafold::Grammar::parse(generate::grammar(rng).to_json(), Format::Json, "random"),
        };
        let merge = [Merge::Attestor, Merge::All][rng.usize(..2)];
        let Some(done) = constructed(&grammar.unwrap(), merge).filter(Completion::is_faithful)
        else {
            continue;
        };
        let name = format!("seed {seed}");
        heaps +=
            [8, 5].into_iter().find_map(|most| confirm(&done, merge, most, &name)).unwrap_or(0);
        faithful[kind] += 1;
    }
    println!("{faithful:?} grammars of trees and of any kind constructed, {heaps} heaps folded");
    assert!(count < 20 || faithful[0] > 0 && heaps > 0);
}

#[test]
#[ignore = "needs the shared cases"]
fn the_hard_grammars_agree_with_enumeration() {
    let shared = std::env::var("GRAFOLD_SHARED").expect("GRAFOLD_SHARED is not set");
    let files = std::fs::read_dir(format!("{shared}/cases/hard-grammars")).unwrap();
    let mut confirmed = 0;
    for name in files.map(|entry| entry.unwrap().path().display().to_string()) {
        let done = constructed(&grafold::Grammar::open(&name).unwrap(), Merge::Attestor);
        if let Some(done) = done.filter(Completion::is_faithful) {
            let count =
                [14, 10, 7].into_iter().find_map(|n| confirm(&done, Merge::Attestor, n, &name));
            println!("{name}: {count:?} heaps");
            confirmed += usize::from(count > Some(0));
        }
    }
    assert!(confirmed >= 8);
}

#[test]
#[ignore = "takes some minutes"]
fn the_data_structures_of_the_benchmark_are_completed_faithfully() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/structures");
    let (mut all, mut faithful, mut confirmed, mut heaps) = (0, 0, 0, 0);
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        // The reference knows one constant besides NULL, so another is an ordinary type here.
        let text = std::fs::read_to_string(&path).unwrap().replace("int_1", "One");
        let grammar = grafold::Grammar::parse(text, Format::Hrg, "structure").unwrap();
        let done = grammar.complete(&CompleteOptions::new()).unwrap();
        all += 1;
        if done.is_faithful() {
            faithful += 1;
            let name = path.display().to_string();
            let count =
                [10, 7].into_iter().find_map(|most| confirm(&done, Merge::Attestor, most, &name));
            confirmed += usize::from(count > Some(0));
            heaps += count.unwrap_or(0);
        }
    }
    println!("{faithful} of {all} are faithful; {confirmed} confirmed, on {heaps} heaps");
    assert!(faithful + 1 >= all && 4 * confirmed >= 3 * all);
}

#[test]
#[ignore = "needs the public data"]
fn the_five_grammars_of_the_thesis_agree_with_enumeration() {
    let shared = std::env::var("GRAFOLD_SHARED").expect("GRAFOLD_SHARED is not set");
    for name in ["SimpleDLL.sid", "DLList.json", "InTree.sid", "LinkedTree1.sid", "LinkedTree2.sid"]
    {
        let grammar = grafold::Grammar::open(format!("{shared}/data/attestor/{name}")).unwrap();
        let done = grammar.complete(&CompleteOptions::new()).unwrap();
        let count = {
            let model = model_of(&grammar);
            let concrete = model
                .rules
                .iter()
                .filter(|rule| rule.body.edges.iter().all(crate::model::is_selector));
            let smallest = concrete.map(|rule| rule.body.edges.len()).min().unwrap();
            confirm(&done, Merge::Attestor, 3 * smallest + 3, name)
        };
        println!("{name}: {count:?} heaps");
        assert!(count > Some(0), "{name}");
    }
}

#[test]
fn each_move_agrees_with_enumeration() {
    for (step, rules) in [
        ("added L(", "L(a,b,o) -> a.n=b a.m=o; L(a,b,o) -> a.n=x a.m=o L(x,b,o)"),
        ("peeled D", "D(p,a,b,n) -> a.m=p a.n=b b.m=a b.n=n; D(p,a,b,n) -> a.m=p a.n=x D(a,x,b,n)"),
        ("inlined T", "T(r,p) -> r.k=p; T(r,p) -> r.k=p r.n=x r.m=y T(x,r) T(y,r)"),
        ("defined ", "E(a,b) -> a.n=x x.n=b; E(a,b) -> a.n=x x.n=y E(y,b)"),
        (
            "defined `unfold KToNull(a) -> K(a,null)`",
            "K(a,b) -> a.n=b a.m=null; K(a,b) -> a.n=b a.m=c K(c,null); K(a,b) -> a.n=x a.m=null K(x,b);
             K(a,b) -> a.n=x a.m=c K(c,null) K(x,b)",
        ),
    ] {
        let grammar = grafold::Grammar::parse(rules.replace(';', "\n"), Format::Hrg, "").unwrap();
        let done = grammar.complete(&CompleteOptions::new()).unwrap();
        assert!(done.is_faithful(), "{rules}: {:?}", done.doubt());
        assert!(done.steps().iter().any(|line| line.starts_with(step)), "{:#?}", done.steps());
        assert!(confirm(&done, Merge::Attestor, 9, rules) > Some(2), "{rules}");
    }
}

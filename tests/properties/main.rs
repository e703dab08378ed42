//! Seeded random grammars against a reference that shares no code with the library.
//!
//! `GRAFOLD_GRAMMARS` sets how many are tried and `GRAFOLD_SEED` the seed of the first.

mod agg;
mod complete;
mod entails;
mod explore;
mod faithful;
mod generate;
#[path = "../support/ggx.rs"]
mod ggx;
mod gp2;
mod java;
mod language;
mod model;
mod normal;
mod orders;
mod pairs;
mod petri;
mod reference;
#[path = "../support/solvers.rs"]
mod solvers;
mod systems;
mod temporal;
mod translate;

use std::collections::BTreeMap;
use std::sync::Mutex;

use fastrand::Rng;
use grafold::{
    CheckOptions, Confluence, ErrorKind, FoldOptions, Format, Heaps, Joinability, Merge, Verdict,
};

use self::model::Graph;
use self::pairs::Pair;
use self::reference::Reference;

/// How often each kind of case came up.
type Tally = BTreeMap<&'static str, u64>;

#[test]
fn random_grammars_agree_with_the_reference() {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (first, count): (u64, u64) = (setting("GRAFOLD_SEED", 0), setting("GRAFOLD_GRAMMARS", 600));
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let tally = Mutex::new(Tally::new());
    std::thread::scope(|scope| {
        for thread in 0..threads {
            let (seeds, tally) = ((first..first + count).skip(thread).step_by(threads), &tally);
            scope.spawn(move || {
                for (kind, times) in seeds.flat_map(try_grammar) {
                    *tally.lock().unwrap().entry(kind).or_default() += times;
                }
            });
        }
    });
    let tally = tally.into_inner().unwrap();
    println!("{count} grammars: {tally:#?}");
    for kind in [
        "confluent with pairs",
        "not confluent",
        "weak pairs",
        "covered pairs",
        "heaps with several normal forms",
    ] {
        assert!(count < 500 || tally[kind] > count / 20, "too few cases of: {kind}");
    }
}

fn try_grammar(seed: u64) -> Tally {
    let rng = &mut Rng::with_seed(seed);
    let model = generate::grammar(rng);
    let parse = |model: &model::Grammar| {
        grafold::Grammar::parse(model.to_json(), Format::Json, "random").unwrap()
    };
    let grammar = parse(&model);
    let mut equals = vec![parse(&generate::shuffled(&model, rng))];
    for format in [Format::Hrg, Format::Json, Format::Sid] {
        match grammar.write(format) {
            Ok(written) => {
                equals.push(grafold::Grammar::parse(written.text(), format, "written").unwrap())
            }
            Err(error) => assert!(format != Format::Json && error.kind() == ErrorKind::Unsupported),
        }
    }
    let mut tally = Tally::new();
    for merge in [Merge::Attestor, Merge::All, Merge::None] {
        let rules: Vec<_> = grammar.rules().iter().map(ToString::to_string).collect();
        let name = format!("seed {seed}, {merge:?}:\n{}\n{}", rules.join("\n"), model.to_json());
        let reference = Reference::new(&model, merge);
        Case { name, grammar: &grammar, reference, tally: &mut tally }.run(&equals, rng);
    }
    tally
}

struct Case<'a> {
    name: String,
    grammar: &'a grafold::Grammar,
    reference: Reference<'a>,
    tally: &'a mut Tally,
}

impl Case<'_> {
    fn count(&mut self, kind: &'static str, times: usize) {
        *self.tally.entry(kind).or_default() += times as u64;
    }

    /// `equals` are other spellings of the grammar.
    fn run(&mut self, equals: &[grafold::Grammar], rng: &mut Rng) {
        let options = CheckOptions::new().merge(self.reference.merge);
        if !self.reference.terminates() {
            let error = self.grammar.check(&options).expect_err(&self.name);
            assert!(error.message().contains("would not terminate"), "{}", self.name);
            return self.count("not terminating", 1);
        }
        let Some(pairs) = self.reference.critical_pairs() else {
            return self.count("too large for the reference", 1);
        };
        self.count("pairs", pairs.len());
        self.count("covered pairs", pairs.iter().filter(|pair| pair.covered).count());
        self.count(
            "weak pairs",
            pairs.iter().filter(|p| p.joinability == Joinability::Weak).count(),
        );
        let [on_all, on_consistent] = [Heaps::All, Heaps::Consistent].map(|heaps| {
            let options = options.clone().heaps(heaps);
            let result = self.grammar.check(&options).expect(&self.name);
            let asked: Vec<_> =
                pairs.iter().filter(|p| p.consistent || heaps == Heaps::All).collect();
            self.compare(&result, &asked, heaps);
            let figures =
                |r: &Confluence| (r.verdict(), r.instances(), r.counts(), r.causes().len());
            for (threads, equal) in (1..).zip(equals) {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                let other = pool.install(|| equal.check(&options)).expect(&self.name);
                assert_eq!(figures(&other), figures(&result), "{}", self.name);
            }
            result
        });
        let confluent =
            [&on_all, &on_consistent].map(|result| result.verdict() == Verdict::Confluent);
        assert_eq!(
            on_all.fails_only_on_inconsistent_heaps(),
            confluent == [false, true],
            "{}",
            self.name
        );

        for _ in 0..if confluent[1] { 12 } else { 2 } {
            let heap = generate::heap(self.reference.grammar, rng);
            let Some(forms) = self.fold(&heap) else { continue };
            if confluent[0] || confluent[1] && self.reference.is_consistent(&heap) {
                assert_eq!(forms, 1, "{heap:?}\n{}", self.name);
                self.count("heaps of confluent grammars", 1);
            }
            self.count("heaps with several normal forms", usize::from(forms > 1));
        }
    }

    fn compare(&mut self, result: &Confluence, pairs: &[&Pair], heaps: Heaps) {
        let name = &self.name;
        let bad = pairs.iter().filter(|pair| pair.joinability != Joinability::Strong);
        let smallest = bad.map(|pair| pair.size).min();
        let verdict = if smallest.is_some() { Verdict::NotConfluent } else { Verdict::Confluent };
        assert_eq!(
            (result.verdict(), result.instances()),
            (verdict, self.reference.instances()),
            "{name}"
        );
        let expected =
            [Joinability::Strong, Joinability::Weak, Joinability::NotJoinable].map(|label| {
                pairs.iter().filter(|pair| pair.joinability == label && !pair.covered).count()
                    as u64
            });
        let counts = result.counts();
        assert_eq!([counts.strong, counts.weak, counts.not_joinable], expected, "{name}");

        let Some(witness) = result.witness() else {
            return self.count(
                if pairs.is_empty() { "confluent without pairs" } else { "confluent with pairs" },
                1,
            );
        };
        assert!(
            Some(witness.heap().node_count() + witness.heap().edge_count()) <= smallest,
            "{name}"
        );
        let heap = Graph::from_heap(witness.heap());
        assert!(heaps == Heaps::All || self.reference.is_consistent(&heap), "{name}");
        self.reference.refresh();
        let Some(forms) = self.reference.normal_forms(&heap) else {
            return self.count("witness too large for the reference", 1);
        };
        let found = witness.derivations().each_ref().map(|derivation| {
            let claimed = Graph::from_heap(derivation.normal_form());
            forms.iter().position(|form| form.is_isomorphic(&claimed)).expect(name)
        });
        assert_ne!(found[0], found[1], "{name}");
        let pasted =
            self.grammar.parse_heap(self.grammar.write_heap(witness.heap()), Format::Hrg, "pasted");
        assert!(Graph::from_heap(&pasted.expect(name)).is_isomorphic(&heap), "{name}");
        self.count("not confluent", 1);
    }

    /// Compares the normal forms of `heap`, and returns their number.
    fn fold(&self, heap: &Graph) -> Option<usize> {
        let name = format!("{heap:?}\n{}", self.name);
        self.reference.refresh();
        let expected = self.reference.normal_forms(heap)?;
        let parsed =
            self.grammar.parse_heap(heap.to_json().to_string(), Format::Json, "heap").expect(&name);
        for all in [false, true] {
            let options = FoldOptions::new().merge(self.reference.merge).all(all).trace(true);
            let folded = self.grammar.fold(&parsed, &options).expect(&name);
            let mut left = expected.clone();
            for derivation in folded.derivations() {
                let form = Graph::from_heap(derivation.normal_form());
                left.remove(left.iter().position(|other| other.is_isomorphic(&form)).expect(&name));
                let last = derivation.steps().last().map_or(&parsed, |step| step.result());
                assert!(Graph::from_heap(last).is_isomorphic(&form), "{name}");
            }
            assert_eq!(left.len(), if all { 0 } else { expected.len() - 1 }, "{name}");
        }
        Some(expected.len())
    }
}

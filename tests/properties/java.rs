//! `analyze` against the JVM, on random programs. `GRAFOLD_JAVA` sets how many are tried.

mod generate;
mod language;

use std::fs;
use std::path::Path;
use std::process::Command;

use grafold::java::{AnalyzeOptions, Findings, JavaProgram, Judgement, Ltl, Safety};
use grafold::{Format, Grammar};
use itertools::Itertools;
use rayon::prelude::*;

use self::generate::{Program, Structure};
use crate::Tally;

const BATCH: usize = 500;
const FAILURES: [&str; 2] = ["java.lang.NullPointerException", "java.lang.AssertionError"];
const RETURNS_A_LIST: &str =
    "G ({terminated} -> {return == null} | {isReachable(return, null, [f])})";
const IDLE_PROBE: &str = "class Probe {
    static boolean tick() { return true; }
    static boolean see(int line, Object a, Object b, Object c, Object s) { return true; }
}";

/// The first two are not confluent.
fn rules(structure: Structure) -> &'static str {
    match structure {
        Structure::List => "L(a,b) -> a.f=b\nL(a,b) -> a.f=x L(x,b)",
        Structure::DoublyLinked => "D(a,b) -> a.f=b b.g=a\nD(a,b) -> a.f=x x.g=a D(x,b)",
        Structure::Tree => {
            "T(t) -> t.f=null t.g=null
             T(t) -> t.f=x t.g=null T(x)
             T(t) -> t.f=null t.g=x T(x)
             T(t) -> t.f=x t.g=y T(x) T(y)"
        }
    }
}

fn output(command: &mut Command) -> String {
    let run = command.output().expect("there is a JDK");
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    String::from_utf8(run.stdout).unwrap()
}

fn compile(into: &Path, class_path: &Path, folder: &Path) {
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    output(
        Command::new("javac").args(["-g", "-d"]).arg(into).arg("-cp").arg(class_path).args(files),
    );
}

fn analyze(folder: &Path, program: &Program) -> Findings {
    let grammar = Grammar::parse(rules(program.structure), Format::Hrg, "rules").unwrap();
    let options = AnalyzeOptions::new()
        .method("run")
        .ltl(Ltl::parse(RETURNS_A_LIST, "formula").unwrap())
        .max_states(1000);
    let options = if program.has_grammar { options.grammar(&grammar) } else { options };
    let opened = JavaProgram::open(folder.join(format!("{}.class", program.name)));
    opened.and_then(|own| own.analyze(&options)).expect(&program.source)
}

#[test]
#[ignore = "needs a JDK"]
fn random_programs_agree_with_the_jvm() {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (first, count): (u64, u64) = (setting("GRAFOLD_SEED", 0), setting("GRAFOLD_JAVA", 400));
    let (oracle, mut tally) = (tempfile::tempdir().unwrap(), Tally::new());
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/properties/java/oracle");
    compile(oracle.path(), oracle.path(), &sources);
    for seeds in &(first..first + count).chunks(BATCH) {
        try_batch(oracle.path(), &seeds.map(generate::program).collect_vec(), &mut tally);
    }
    println!("{count} programs: {tally:#?}");
    for kind in ["safe", "unsafe", "formula safe", "formula unsafe", "heaps within an invariant"] {
        assert!(count < 400 || tally[kind] > count / 10, "too few cases of: {kind}");
    }
}

fn try_batch(oracle: &Path, programs: &[Program], tally: &mut Tally) {
    let [sources, classes] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let texts = programs.iter().map(|own| (&*own.name, &*own.source));
    for (name, text) in texts.chain([("Probe", IDLE_PROBE)]) {
        fs::write(sources.path().join(name).with_extension("java"), text).unwrap();
    }
    compile(classes.path(), oracle, sources.path());
    let findings: Vec<_> = programs.par_iter().map(|own| analyze(classes.path(), own)).collect();

    let questions = programs.iter().zip(&findings).flat_map(|(Program { name, .. }, found)| {
        let runs = found.properties().iter().filter_map(Judgement::counterexample);
        let runs = runs.map(move |run| format!("one {name} {}", run.choices().iter().join(" ")));
        [format!("all {name}")].into_iter().chain(runs)
    });
    let file = sources.path().join("questions");
    fs::write(&file, questions.collect_vec().join("\n")).unwrap();
    let class_path = std::env::join_paths([oracle, classes.path()]).unwrap();
    let answers =
        output(Command::new("java").arg("-ea").arg("-cp").arg(class_path).arg("Oracle").arg(file));
    let mut answers = answers.lines();
    programs
        .iter()
        .zip(&findings)
        .for_each(|(own, found)| compare(own, found, &mut answers, tally));
}

fn compare(program: &Program, found: &Findings, answers: &mut std::str::Lines, tally: &mut Tally) {
    let source = &program.source;
    let (endings, heaps) = answers.next().unwrap().split_once(';').unwrap();
    let breaks: [fn(&str) -> bool; 2] =
        [|end| FAILURES.contains(&end), |end| !["list", "stopped"].contains(&end)];
    let kinds = [
        ["safe", "unsafe", "unknown", "unknown, and the JVM fails"],
        [
            "formula safe",
            "formula unsafe",
            "formula unknown",
            "formula unknown, and the JVM breaks it",
        ],
    ];
    for ((judgement, breaks), kinds) in found.properties().iter().zip(breaks).zip(kinds) {
        let is_broken = endings.split(',').any(breaks);
        let kind = match (judgement.verdict(), judgement.counterexample()) {
            (Safety::Safe, _) => {
                assert!(!is_broken, "{}: {endings}\n{source}", judgement.property());
                0
            }
            (_, Some(run)) => {
                let end = answers.next().unwrap();
                assert!(
                    breaks(end) && run.exception().is_none_or(|own| own == end),
                    "{end}: {:?}\n{source}",
                    run.choices()
                );
                1
            }
            _ => 2 + usize::from(is_broken),
        };
        *tally.entry(kinds[kind]).or_default() += 1;
    }
    *tally.entry("with learned rules").or_default() += u64::from(found.learned_rules() > 0);
    if !program.is_probed || found.invariants().is_empty() {
        return;
    }
    let written = found.grammar().map(|own| own.write(Format::Json).unwrap());
    let rules = language::rules(
        &serde_json::from_str(written.as_ref().map_or("[]", |own| own.text())).unwrap(),
    );
    for heap in heaps.split_terminator(',') {
        let numbers = heap.split(' ').map(|own| own.parse().unwrap()).collect_vec();
        let invariant =
            found.invariants().iter().find(|own| own.line().number() == numbers[0]).expect(source);
        let cases =
            invariant.heaps().iter().map(|own| language::Heap::new(&serde_json::json!(own.heap())));
        let answers = cases.map(|own| language::stands_for(&rules, &own, &numbers[1..]));
        let kind = match answers
            .take_while_inclusive(|own| *own != Some(true))
            .max_by_key(|own| own.map_or(1, |is| 2 * u8::from(is)))
        {
            Some(Some(true)) => "heaps within an invariant",
            Some(Some(false)) | None if invariant.omitted() == 0 => {
                panic!("{heap}: {}\n{source}", invariant.heaps().iter().join("\n"))
            }
            _ => "heaps that were too hard to look for",
        };
        *tally.entry(kind).or_default() += 1;
    }
}

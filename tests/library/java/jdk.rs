//! `analyze` on programs that have to be compiled, beside the JVM.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use grafold::java::{AnalyzeOptions, Counterexample, JavaProgram, Safety};
use grafold::{Format, Grammar};
use itertools::Itertools;
use rayon::prelude::*;

use crate::public_data::shared;

fn sources(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let files = folder.as_ref().read_dir().unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|own| own == "java")).sorted().collect()
}

fn compile(files: &[PathBuf], into: &Path) {
    let run = Command::new("javac").args(["-g", "-d"]).arg(into).args(files).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
}

/// Classes in the default package, with `Verifier`.
fn compiled(files: &[PathBuf]) -> tempfile::TempDir {
    let classes = tempfile::tempdir().unwrap();
    compile(&[files, &["src/io/formats/java/Verifier.java".into()]].concat(), classes.path());
    classes
}

fn require_failure_on_the_jvm(run: &Counterexample, classes: &Path, name: &str) {
    let folder = tempfile::tempdir().unwrap();
    for (file, written) in run.java_test() {
        fs::write(folder.path().join(file), written.text()).unwrap();
    }
    compile(&sources(&folder), folder.path());
    let class_path = std::env::join_paths([folder.path(), classes]).unwrap();
    let mut java = Command::new("java");
    let output = java.arg("-ea").arg("-cp").arg(class_path).arg("GrafoldReplay").output().unwrap();
    let text = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && text.contains(run.exception().unwrap()), "{name}: {text}");
}

/// A wrong verdict fails the test, each run is taken on the JVM, and each learned grammar must suffice.
fn verdict(classes: &Path, class: &str, options: &AnalyzeOptions, expected: &str) -> Safety {
    let program = JavaProgram::open(classes.join(format!("{class}.class"))).unwrap();
    let found = program.analyze(options).unwrap();
    let judgement = &found.properties()[0];
    let is_right = ["unknown", expected].contains(&&*found.verdict().to_string());
    assert!(is_right, "{class}: {judgement:?}");
    if found.verdict() == Safety::Safe && found.learned_rules() > 0 {
        let written = found.last_grammar().unwrap().write(Format::Hrg).unwrap();
        let grammar = Grammar::parse(written.text(), Format::Hrg, class).unwrap();
        let again = program.analyze(&options.clone().grammar(&grammar)).unwrap();
        assert_eq!((again.verdict(), again.learned_rules()), (Safety::Safe, 0), "{class}");
    }
    judgement.counterexample().inspect(|run| require_failure_on_the_jvm(run, classes, class));
    found.verdict()
}

#[test]
#[ignore = "needs a JDK"]
fn each_feature_has_the_meaning_that_the_jvm_gives_it() {
    let folder = tempfile::tempdir().unwrap();
    let cases = include_str!("semantics.txt").split("\n\n").skip(1).map(|case| {
        let (title, body) = case.split_once('\n').unwrap();
        let (class, expected) = title.split_once(' ').unwrap();
        let (members, main) = body.split_once("main:").unwrap_or((body, ""));
        let main = format!("public static void main(String[] args) throws Exception {{ {main} }}");
        let text = format!(
            "import static org.sosy_lab.sv_benchmarks.Verifier.*;
            public class {class} {{ static class N {{ N next; int key; }} {members} {} }}",
            if body.contains("main:") { &main } else { "" }
        );
        fs::write(folder.path().join(format!("{class}.java")), text).unwrap();
        (class, expected)
    });
    let cases = cases.collect_vec();
    let classes = compiled(&sources(&folder));
    let differs = |&(class, expected): &(&str, &str)| {
        let found =
            verdict(classes.path(), class, &AnalyzeOptions::new().max_states(20_000), expected);
        (found.to_string() != expected).then(|| class.to_owned())
    };
    assert_eq!(cases.par_iter().filter_map(differs).collect::<Vec<_>>(), [""; 0]);
}

#[test]
#[ignore = "needs a JDK and the public data"]
fn the_public_cases_get_no_wrong_verdict() {
    let table = fs::read_to_string(shared("cases/java/expected.tsv")).unwrap();
    for (kind, least) in [("semantics", 18), ("structures", 30)] {
        let classes = compiled(&sources(shared("cases/java").join(kind)));
        let rows = table.lines().filter_map(|row| {
            let (class, rest) = row.strip_prefix(kind)?[1..].split_once(".java\t")?;
            Some((class, rest.split('\t').next()?))
        });
        let is_decided = |&&(class, expected): &&(&str, &str)| {
            let found = verdict(classes.path(), class, &AnalyzeOptions::new(), expected);
            assert!(
                kind == "semantics" || expected == "safe" || found == Safety::Unsafe,
                "{class}"
            );
            found != Safety::Unknown
        };
        assert!(rows.collect_vec().par_iter().filter(is_decided).count() >= least, "{kind}");
    }
}

#[test]
#[ignore = "needs a JDK"]
fn sources_folders_and_jars_give_what_the_class_files_of_the_examples_do() {
    let classes = compiled(&sources("examples/java"));
    let jar = classes.path().join("all.jar");
    let mut command = Command::new("jar");
    command.args(["--create", "--main-class", "QueueSlip", "--file"]).arg(&jar);
    assert!(command.arg("-C").arg(classes.path()).arg(".").status().unwrap().success());
    let outcome = |path: &Path, options: &AnalyzeOptions| {
        let found = JavaProgram::open(path).unwrap().analyze(options).unwrap();
        format!("{:?} {:?}", found.properties(), found.invariants())
    };
    let grammar = Grammar::open("examples/list.hrg").unwrap();
    let options = AnalyzeOptions::new().grammar(&grammar);
    let slip = outcome("examples/java/QueueSlip.class".as_ref(), &options);
    assert_eq!(outcome("examples/java/QueueSlip.java".as_ref(), &options), slip);
    assert_eq!(outcome(&jar, &options), slip);

    let list = grammar.parse_heap(super::LIST, Format::Hrg, "heap").unwrap();
    let of_list = |method| ("Lists", options.clone().method(method).initial(&list));
    for (class, options) in [("Queue", options.clone()), of_list("reverse"), of_list("second")] {
        let shipped = outcome(format!("examples/java/{class}.class").as_ref(), &options);
        assert_eq!(outcome(classes.path(), &options.class(class)), shipped);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn the_programs_of_the_benchmark_are_proved() {
    let files = sources("benches/programs");
    let (classes, options) = (compiled(&files), AnalyzeOptions::new().max_states(20_000));
    let is_open = |file: &&PathBuf| {
        verdict(classes.path(), file.file_stem().unwrap().to_str().unwrap(), &options, "safe")
            != Safety::Safe
    };
    let open: Vec<_> = files.par_iter().filter(is_open).collect();
    assert!(open.len() <= 1, "{open:?}");
}

//! Attestor's own grammar files. They are not part of the project: `GRAFOLD_SHARED` names the
//! folder that has them in `data/attestor/`.

use std::path::PathBuf;

use grafold::{CheckOptions, ErrorKind, Format, Grammar, Heaps, Merge, Verdict};

use crate::check;

pub fn shared(path: &str) -> PathBuf {
    let shared = std::env::var_os("GRAFOLD_SHARED").expect("GRAFOLD_SHARED is not set");
    PathBuf::from(shared).join(path)
}

pub fn data(file: &str) -> PathBuf {
    shared("data/attestor").join(file)
}

/// The file, instances and verdict of each row.
fn expected() -> Vec<[String; 3]> {
    let table = std::fs::read_to_string(data("expected.tsv")).unwrap();
    let row = |line: &str| [0, 1, 2].map(|column| line.split('\t').nth(column).unwrap().to_owned());
    let rows: Vec<_> = table.lines().skip(1).map(row).collect();
    assert!(!rows.is_empty());
    rows
}

#[test]
#[ignore = "needs the public data"]
fn each_file_has_the_expected_verdict_and_instances() {
    for [file, instances, verdict] in expected() {
        let found = match Grammar::open(data(&file)).map(|grammar| check(&grammar)) {
            Ok(result) if result.verdict() == Verdict::Confluent => {
                (result.instances().to_string(), "confluent")
            }
            Ok(result) if result.witness().is_some() => {
                (result.instances().to_string(), "not-confluent")
            }
            Err(error) if error.message().contains("indexed") => ("-".to_owned(), "refused"),
            other => panic!("{file}: {other:?}"),
        };
        assert_eq!(found, (instances, &*verdict), "{file}");
    }
}

#[test]
#[ignore = "needs the public data"]
fn converting_a_file_changes_no_figure() {
    let figures = |grammar: &Grammar| {
        [Merge::Attestor, Merge::All, Merge::None].map(|merge| {
            [Heaps::All, Heaps::Consistent].map(|heaps| {
                let result = grammar.check(&CheckOptions::new().merge(merge).heaps(heaps)).unwrap();
                (result.verdict(), result.instances(), result.counts())
            })
        })
    };
    for [file, ..] in expected().into_iter().filter(|[.., verdict]| verdict != "refused") {
        let grammar = Grammar::open(data(&file)).unwrap();
        for format in [Format::Hrg, Format::Json, Format::Sid] {
            match grammar.write(format) {
                Ok(written) => {
                    let again = Grammar::parse(written.text(), format, "written").unwrap();
                    assert_eq!(figures(&again), figures(&grammar), "{file} as {format:?}");
                }
                Err(error) => assert!(
                    format == Format::Sid && error.kind() == ErrorKind::Unsupported,
                    "{error}"
                ),
            }
        }
    }
}

#[test]
#[ignore = "needs the public data"]
fn predicates_mean_what_attestor_exports_for_them() {
    for name in ["InTree", "InTreeLinkedLeaves", "LinkedTree1", "LinkedTree2"] {
        let [sid, json] = [format!("{name}.sid"), format!("sid-as-json/{name}.json")].map(|file| {
            let result = check(&Grammar::open(data(&file)).unwrap());
            (result.instances(), result.counts())
        });
        assert_eq!(sid, json, "{name}");
    }
}

//! `grafold example`

use crate::{Scratch, run};

#[test]
fn an_example_is_found_by_any_end_of_its_name() {
    let ring = include_str!("../../examples/safety/ring.gts");
    for name in ["ring", "ring.gts", "safety/ring", "examples/safety/ring.gts"] {
        assert_eq!(run(&format!("example {name}")).out, ring);
    }
    assert_eq!(run("example ring --json").json()["text"], ring);
    for (name, message) in [
        ("philosophers", "is philosophers.gps or safety/philosophers.gts"),
        ("philosophers.gps", "is a folder"),
        ("ing", "there is no example `ing`"),
    ] {
        let found = run(&format!("example {name}"));
        assert!(found.status == 2 && found.err.contains(message), "{}", found.err);
    }
}

#[test]
fn each_listed_example_has_a_summary_and_is_written_as_it_is_in_the_project() {
    let (folder, listed) = (Scratch::new(), run("example --json").json());
    assert_eq!(folder.run("example --all -o ~/all").status, 0);
    assert!(listed["examples"].as_array().unwrap().len() > 50);
    for example in listed["examples"].as_array().unwrap() {
        let name = example["name"].as_str().unwrap();
        assert_ne!(example["summary"], "", "{name}");
        let own = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(name);
        assert_eq!(std::fs::read(folder.path("all").join(name)).ok(), std::fs::read(own).ok());
    }
    assert_eq!(folder.run("example philosophers.gps -o ~/own.gps").status, 0);
    assert_eq!(folder.run("explore ~/own.gps").out, run("explore examples/philosophers.gps").out);
}

#[test]
fn an_example_that_was_edited_is_not_replaced() {
    let folder = Scratch::new();
    folder.write("tree.hrg", "mine");
    let found = folder.run("example --all -o ~");
    assert!(found.status == 2 && found.err.contains("tree.hrg is there, and differs"));
    assert_eq!((&*folder.read("tree.hrg"), folder.names().len()), ("mine", 1));
}

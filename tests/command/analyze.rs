//! `analyze`

use std::process::Command;

use serde_json::json;

use crate::{Scratch, binary, run};

#[test]
fn the_status_and_the_json_say_the_same() {
    for (line, status, verdict) in [
        ("Queue.class --grammar examples/list-right.hrg", 0, "safe"),
        ("QueueSlip.class", 1, "unsafe"),
        ("Queue.class --grammar examples/list.hrg --ltl 'G {head == null}'", 1, "unsafe"),
        ("Queue.class --grammar examples/list.hrg --timeout 0", 3, "unknown"),
        ("Queue.class --grammar examples/list.hrg --max-states 1", 3, "unknown"),
    ] {
        let [one, two] =
            [1, 2].map(|n| run(&format!("analyze examples/java/{line} --json --threads {n}")));
        assert_eq!((one.status, &one.json()["verdict"]), (status, &json!(verdict)), "{line}");
        assert_eq!(one.out, two.out);
    }
    let found = run("analyze examples/java/QueueSlip.class --json").json();
    let failing = &found["properties"][0]["counterexample"];
    assert_eq!(failing["choices"], json!([1, 1, 1, 0, 0]));
    assert_eq!(
        failing["steps"][0]["at"],
        json!({"file": "QueueSlip.java", "line": 6, "method": "main"})
    );
}

#[test]
fn source_without_a_jdk_says_what_is_missing() {
    let mut command = Command::new(binary());
    command.args(["analyze", "examples/java/Queue.java"]).env("PATH", "").env_remove("JAVA_HOME");
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("needs a JDK"));
}

#[test]
fn a_test_replaces_no_file_of_the_user() {
    let folder = Scratch::new();
    for _ in 0..2 {
        assert_eq!(folder.run("analyze examples/java/QueueSlip.class --test ~").status, 1);
    }
    folder.write("Verifier.java", "mine");
    assert_eq!(folder.run("analyze examples/java/QueueSlip.class --test ~").status, 2);
    assert_eq!(folder.read("Verifier.java"), "mine");
}

#[test]
#[ignore = "needs a JDK"]
fn the_command_that_is_printed_fails_on_the_jvm() {
    let second = "--method second --grammar examples/list.hrg --initial '@list=a L(a,null)'";
    for (line, exception) in [
        ("QueueSlip.java".to_owned(), "java.lang.AssertionError"),
        (format!("Lists.class {second}"), "java.lang.NullPointerException"),
    ] {
        let folder = Scratch::new();
        let found =
            folder.run(&format!("analyze examples/java/{line} --json --test ~/'a b'")).json();
        let output =
            Command::new("sh").args(["-c", found["test"].as_str().unwrap()]).output().unwrap();
        assert!(String::from_utf8(output.stderr).unwrap().contains(exception), "{line}");
    }
}

#[test]
fn a_grammar_that_has_proved_nothing_replaces_no_file() {
    let folder = Scratch::new();
    let found = folder.run("analyze examples/java/Queue.class -o ~/out.hrg --json").json();
    assert!(found["learned_rules"].as_u64().unwrap() > 0 && found["output"].is_string());
    let learned = folder.read("out.hrg");
    let found = folder.run("analyze examples/java/QueueSlip.class -o ~/out.hrg --json").json();
    assert!(found["output"].is_null() && folder.read("out.hrg") == learned);
}

//! `grafold complete`

use serde_json::json;

use crate::{Scratch, run, run_with_input};

#[test]
fn a_faithful_completion_is_written_and_is_confluent_and_equivalent() {
    let folder = Scratch::new();
    for out in ["~/out.hrg", "~/out.json"] {
        let done = folder.run(&format!("complete examples/list-right.hrg -o {out} --json"));
        let found = done.json();
        assert_eq!((done.status, &found["verdict"]), (0, &json!("confluent")));
        assert_eq!([&found["faithful"], &found["remaining"]], [&json!(true), &json!(0)]);
        assert!(found["steps"][0].is_string() && found["normal_forms"][0]["nonterminal"] == "L");
        assert_eq!(folder.run(&format!("check {out}")).status, 0);
        assert_eq!(folder.run(&format!("equiv examples/list-right.hrg {out}")).status, 0);
    }
}

#[test]
fn a_confluent_grammar_is_unchanged_whether_or_not_it_is_faithful() {
    let rules = "L(a,b) -> a.n=b\nunfold L(a,b) -> a.n=x L(x,b)\n";
    let done = run_with_input("complete - --from hrg -o -", rules);
    assert_eq!((done.status, &*done.out), (0, rules));
    assert!(done.err.contains("unchanged") && done.err.contains("not shown"), "{}", done.err);
}

#[test]
fn without_a_completion_the_best_grammar_is_written_and_the_pairs_are_listed() {
    let folder = Scratch::new();
    let line = "complete examples/list-right.hrg -o ~/out.hrg --timeout 0";
    let (done, found) = (folder.run(line), folder.run(&format!("{line} --json")).json());
    assert!(
        done.status == 3 && done.out.contains("cut short") && done.out.contains("L#1 with L#2")
    );
    assert_eq!([&found["complete"], &found["faithful"]], [false, false]);
    assert_eq!(found["remaining"], found["remaining_pairs"].as_array().unwrap().len());
    assert_eq!(folder.run("check ~/out.hrg --json").json()["pairs"], found["pairs"]);
}

#[test]
fn a_result_that_blocks_heaps_is_unknown_and_fold_honours_it() {
    let folder = Scratch::new();
    let line = "complete examples/list-cyclic.hrg --algorithm A11";
    let done = folder.run(&format!("{line} -o ~/out.json --json --report ~/report.html"));
    assert_eq!((done.status, &done.json()["verdict"]), (3, &json!("unknown")));
    assert!(folder.read("report.html").contains("Blocked heaps"));
    assert_eq!(folder.run("check ~/out.json").status, 3);
    let folded = folder.run("fold ~/out.json 'a.next=a' --all --json").json();
    assert_eq!(
        [&folded["blocked"], &folded["normal_forms_text"]],
        [&json!(true), &json!(["a.next=a"])]
    );

    let refused = folder.run(&format!("{line} -o ~/out.hrg"));
    assert!(refused.status == 2 && refused.err.contains("only .json can"));
    assert!(!folder.path("out.hrg").exists());
}

#[test]
fn the_output_is_the_same_on_any_number_of_threads() {
    for how in [
        "--algorithm A9",
        "--heuristics common-subgraph,rule-restriction --require dsg,local-concretizability",
        "--heuristics rule-restriction --strategy best-first --reactivate-rules --merge all",
    ] {
        let line = format!("complete examples/skip-list-ambiguous.hrg -o - --to json --json {how}");
        let [one, two] = [1, 3].map(|threads| run(&format!("{line} --threads {threads}")));
        assert_eq!(one.json()["complete"], true, "{how}");
        assert_eq!(one.out, two.out, "{how}");
    }
}

#[test]
fn bad_usage_writes_nothing() {
    let folder = Scratch::new();
    for (options, message) in [
        ("-o ~/out.hrg --algorithm A12", "A1 to A11"),
        ("-o ~/out.hrg --algorithm A1 --heuristics rule-restriction", "cannot be used with"),
        ("-o ~/out.hrg --require dsg", "--algorithm"),
        ("-o ~/out.hrg --algorithm A3 --ranks 3..1", "such as 2 or 1..3"),
        ("-o ~/out.hrg --report ~/out.pdf", "must end in"),
        ("-o ~/out.ggx", "hrg, json, sid or smt2"),
    ] {
        let found = folder.run(&format!("complete examples/list-right.hrg {options}"));
        assert!(found.status == 2 && found.err.contains(message), "{options}: {}", found.err);
    }
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 0);
}

#[test]
fn plain_takes_only_what_attestor_can_use() {
    let folder = Scratch::new();
    let limited = folder.run("complete examples/list-cyclic.hrg -o ~/limited.json --json").json();
    assert_eq!([&limited["faithful"], &limited["plain_attestor"]], [true, false]);
    let checked = folder.run("check ~/limited.json");
    assert_eq!((checked.status, &*checked.err), (0, ""));
    assert_eq!(folder.run("-g ~/limited.json -q").status, 2);
    let list = serde_json::from_str::<serde_json::Value>(&folder.read("limited.json")).unwrap();
    folder.write("list.json", &list["limited"].to_string());
    assert_eq!(
        ["check ~/list.json", "-g ~/list.json -q"].map(|line| folder.run(line).status),
        [0, 1]
    );
    assert_eq!(folder.run("check ~/limited.json --plain").status, 1);
    let forms =
        |flag: &str| folder.run(&format!("fold ~/limited.json '@v=a a.next=a' --all {flag}")).out;
    assert_eq!([forms("").lines().count(), forms("--plain").lines().count()], [1, 2]);

    for input in ["examples/list-cyclic.hrg", "~/limited.json"] {
        let line = format!("complete {input} --plain --heuristics rule-restriction --json");
        let found = folder.run(&line).json();
        assert!(found["plain_attestor"] == true && found["verdict"] == "not-confluent", "{found}");
    }
    let found = folder.run("complete examples/dll-right.hrg --plain --json").json();
    assert_eq!([&found["faithful"], &found["plain_attestor"]], [true, true]);
}

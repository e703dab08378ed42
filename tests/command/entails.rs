//! Entailment and equivalence.

use serde_json::json;

use crate::{Scratch, run, run_with_input};

const PROBLEM: &str = "
    (declare-sort L 0) (declare-datatypes ((C 0)) (((c (next L))))) (declare-heap (L C))
    (declare-const x L) (declare-const y L) (assert (pto x (c y)))";

#[test]
fn the_exit_status_is_the_verdict() {
    for (line, status, verdict) in [
        ("entails examples/list-right.hrg 'L(a,b) L(b,c)' 'L(a,c)'", 0, "valid"),
        ("entails examples/list-right.hrg 'L(a,b)' 'a.next=b'", 1, "invalid"),
        ("entails examples/list-right.hrg 'L(a,b)' 'L(a,b)' --timeout 0", 3, "unknown"),
        ("equiv examples/list.hrg examples/list-right.hrg", 0, "equivalent"),
        ("equiv examples/list.hrg examples/tree.hrg", 3, "unknown"),
    ] {
        let result = run(&format!("{line} --json"));
        assert_eq!((result.status, &result.json()["verdict"]), (status, &json!(verdict)), "{line}");
        assert_eq!(result.json()["reason"].is_string(), status == 3, "{line}");
        assert!(run(line).out.starts_with(verdict), "{line}");
    }
}

#[test]
fn a_problem_also_gets_the_status_of_the_competition() {
    for (right, status, word) in [("(pto x (c y))", 0, "unsat"), ("(pto y (c x))", 1, "sat")] {
        let text = format!("{PROBLEM} (assert (not {right})) (check-sat)");
        let result = run_with_input("entails - --from smt2 --json --proof", &text);
        assert_eq!((result.status, &result.json()["status"]), (status, &json!(word)));
        assert_eq!(result.json()["proof"].is_string(), status == 0);
        assert_eq!(result.json()["counterexample"]["selectors"].is_array(), status == 1);
    }
}

#[test]
fn different_grammars_get_a_witness() {
    let scratch = Scratch::new();
    scratch.write("even.hrg", "L(a,b) -> a.next=x x.next=b\nL(a,b) -> L(a,x) L(x,b)");
    let result = scratch.run("equiv ~/even.hrg examples/list.hrg --json");
    let witness = &result.json()["witness"];
    assert_eq!(
        (result.status, &witness["nonterminal"], &witness["only_in"]),
        (1, &json!("L"), &json!("b"))
    );
    assert_eq!(witness["graph"]["selectors"].as_array().unwrap().len(), 1);
}

#[test]
fn a_witness_shows_the_types_in_which_two_grammars_differ() {
    let scratch = Scratch::new();
    scratch.write("s.hrg", "L(a:S,b:S) -> a.next=b");
    scratch.write("t.hrg", "L(a:T,b:T) -> a.next=b");
    let out = scratch.run("equiv ~/s.hrg ~/t.hrg").out;
    assert!(
        out.contains("s.hrg has  @external1=a:S") && out.contains("t.hrg has  @external1=a:T"),
        "{out}"
    );
}

#[test]
fn a_grammar_needs_two_heaps() {
    for line in ["entails examples/list.hrg", "entails examples/list.hrg 'L(a,b)'"] {
        let result = run(line);
        assert!(result.status == 2 && result.err.contains("RIGHT"), "{}", result.err);
    }
}

#[test]
fn a_script_is_asked_about_its_predicates_and_each_check_sat_is_answered() {
    let file = "examples/list-segments.smt2";
    let status = |sides: &str| crate::run(&format!("entails {file} {sides}")).status;
    assert_eq!(status("'a.next=b' 'a.next=x ls(x,b)'"), 0);
    assert_eq!(status("'ls(a,a)' 'ring(a)'"), 1);
    assert_eq!(status("'ls(a,a)' 'ring(a)' --non-empty"), 0);
    assert_eq!(crate::run(&format!("check {file}")).status, 2);

    let script = "(declare-sort L 0) (declare-heap (L L)) (declare-const x L)
        (assert (pto x x)) (check-sat) (assert (not (pto x x))) (check-sat)";
    let found = crate::run_with_input("entails - --from smt2 --json", script);
    assert_eq!(found.json()["answers"], serde_json::json!(["sat", "unsat"]));
    assert!(found.status == 0 && found.json()["status"] == "unsat");
}

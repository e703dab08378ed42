//! `convert` to and from separation logic, and `rules`.

use serde_json::json;

use crate::{Scratch, run};

#[test]
fn a_grammar_in_smt_lib_serves_any_command() {
    let scratch = Scratch::new();
    let converted = scratch.run("convert examples/list-of-lists.hrg -o ~/lists.smt2");
    assert_eq!(converted.status, 0);
    assert!(
        converted.err.starts_with("warning: the translation keeps the models without aliasing")
    );
    let checked = scratch.run("check ~/lists.smt2 --json");
    assert_eq!((checked.status, &checked.json()["verdict"]), (0, &json!("confluent")));
    let folded = scratch.run("fold ~/lists.smt2 '@v=a:Item a.next=b:Item b.next=null'");
    assert_eq!(folded.out, "@v=a Items(a,null)\n");
}

#[test]
fn a_refused_export_writes_nothing() {
    let scratch = Scratch::new();
    let refused = scratch.run("convert examples/dll.hrg -o ~/dll.smt2");
    assert_eq!(refused.status, 2);
    assert!(refused.err.starts_with("error: examples/dll.hrg:4:1: .smt2 cannot hold a node whose"));
    assert!(!scratch.path("dll.smt2").exists());
}

#[test]
fn readable_predicates_are_written_but_not_read() {
    let scratch = Scratch::new();
    for (file, sign) in [("dll.sl", "|->"), ("dll.tex", r"\mapsto")] {
        assert_eq!(scratch.run(&format!("convert examples/dll.hrg -o ~/{file}")).status, 0);
        assert!(scratch.read(file).contains(sign));
        let refused = scratch.run(&format!("check ~/{file}"));
        assert_eq!(refused.status, 2);
        assert!(refused.err.contains("this command reads .hrg"));
    }
}

#[test]
fn rules_come_as_json_and_as_latex() {
    let found = run("rules examples/list.hrg --json").json();
    let merged = &found["abstraction"][1];
    assert_eq!(
        [&merged["merge"], &merged["premise"], &merged["conclusions"], &merged["rules"][0]["line"]],
        [&json!([0, 0]), &json!("a.next |-> a"), &json!(["L(a, a)"]), &json!(3)]
    );
    assert_eq!(found["unrolling"][0]["premise"], "L(a, b)");
    let distinct = run("rules examples/list.hrg --merge none --json").json();
    assert_eq!(distinct["abstraction"].as_array().unwrap().len(), 2);

    let scratch = Scratch::new();
    assert_eq!(scratch.run("rules examples/list.hrg -o ~/rules.tex").out, "");
    assert_eq!(scratch.read("rules.tex"), run("rules examples/list.hrg --to tex").out);
    assert!(scratch.read("rules.tex").contains(r"\Longrightarrow"));
    assert_eq!(run("rules examples/list.hrg --to sid").status, 2);
}

#[test]
fn equiv_refuses_predicates_whose_grammar_loses_models() {
    let scratch = Scratch::new();
    let write = |file: &str, case: &str| {
        let text = format!(
            "(declare-sort L 0) (declare-heap (L L))
             (define-fun-rec ls ((a L) (b L)) Bool
               (or (pto a b) {case} (exists ((x L)) (sep (pto a x) (ls x b)))))"
        );
        std::fs::write(scratch.path(file), text).unwrap();
    };
    write("plain.smt2", "");
    assert_eq!(scratch.run("equiv ~/plain.smt2 ~/plain.smt2").status, 0);
    for (case, loss) in [
        ("(and (= a b) emp)", "the empty heap"),
        ("(and (= a b) (pto a nil))", "the heaps in which"),
    ] {
        write("more.smt2", case);
        for files in ["~/plain.smt2 ~/more.smt2", "~/more.smt2 ~/plain.smt2"] {
            let refused = scratch.run(&format!("equiv {files}"));
            assert_eq!((refused.status, refused.out.as_str()), (2, ""));
            assert!(
                [loss, "`entails`", "--non-empty"].iter().all(|part| refused.err.contains(part))
            );
            let status = scratch.run(&format!("equiv {files} --non-empty")).status;
            assert_eq!(status, if loss == "the empty heap" { 0 } else { 2 });
        }
    }
}

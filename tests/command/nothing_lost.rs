//! No file is lost, no warning is left out of the JSON, and no name steers the terminal.

use serde_json::json;

use crate::{Scratch, run};

#[test]
fn an_example_replaces_no_file_with_other_contents() {
    let folder = Scratch::new();
    folder.write("mine.hrg", "mine");
    assert_eq!(folder.run("example list -o ~/mine.hrg").status, 2);
    assert_eq!(folder.read("mine.hrg"), "mine");
    assert_eq!([0, 0].map(|_| folder.run("example list -o ~/new.hrg").status), [0, 0]);
}

#[test]
fn an_existing_file_gives_way_only_to_a_finished_completion() {
    let folder = Scratch::new();
    let line = "complete examples/list-right.hrg -o ~/out.hrg";
    folder.write("out.hrg", "mine");
    for how in ["--timeout 0", "--heuristics join-nonterminals"] {
        let found = folder.run(&format!("{line} {how} --json"));
        assert_eq!((found.status, &found.json()["output"]), (3, &json!(null)));
        assert!(found.json()["text"].as_str().unwrap().contains("L(a,b) -> "));
        assert_eq!(folder.read("out.hrg"), "mine");
    }
    assert_eq!(folder.run(line).status, 0);
    assert!(folder.read("out.hrg").contains("L(a,b) -> "));

    folder.write("grammar.json", "mine");
    let exported = folder.run("-pg DLList -ch JoinGeneratedNonterminals --export-grammar ~");
    assert_eq!((exported.status, &*folder.read("grammar.json")), (1, "mine"));
}

#[test]
fn an_unchanged_grammar_keeps_its_bytes() {
    let (folder, text) = (Scratch::new(), "\u{feff}# One cell.\r\nL( a, b )  ->  a.n=b\r\n");
    for command in ["complete", "normalize"] {
        folder.write("in.hrg", text);
        for out in ["in.hrg", "out.hrg"] {
            assert_eq!(folder.run(&format!("{command} ~/in.hrg -o ~/{out}")).status, 0);
            assert_eq!(folder.read(out), text);
        }
        assert_eq!(folder.run(&format!("{command} ~/in.hrg")).out, text);
    }
    folder.write("in.hrg", "unfold L(a,b) -> a.n=b\n");
    assert_eq!(folder.run("complete ~/in.hrg --plain").out, "L(a,b) -> a.n=b\n");
}

#[test]
fn a_file_that_is_read_only_in_part_is_not_replaced() {
    let folder = Scratch::new();
    for (from, file) in [("list.hrg", "a.smt2"), ("systems/mutex.gts", "a.ggx")] {
        assert_eq!(folder.run(&format!("convert examples/{from} -o ~/{file}")).status, 0);
        let refused = folder.run(&format!("convert ~/{file} -o ~/{file}"));
        assert!(refused.status == 2 && refused.err.contains("would overwrite the input"));
    }
    folder.write("a.hrg", "L(a,b) -> a.n=b");
    assert_eq!(folder.run("convert ~/a.hrg -o ~/a.hrg --to sl").status, 2);
}

#[test]
fn an_unchanged_list_with_limits_is_not_handed_on_to_attestor() {
    let folder = Scratch::new();
    folder.write("a.hrg", "unfold L(a,b) -> a.n=b");
    let object: serde_json::Value =
        serde_json::from_str(&folder.run("convert ~/a.hrg --to json").out).unwrap();
    folder.write("old.json", &object["limited"].to_string());
    assert_eq!(folder.run("complete ~/old.json -o ~/new.json").status, 0);
    assert!(folder.read("new.json").starts_with('{'));
}

#[test]
fn the_json_has_each_warning_that_is_shown() {
    let folder = Scratch::new();
    folder.write("a.hrg", "L(!a,b) -> a.n=b");
    for line in [
        "entails ~/a.hrg 'a.n=b a.m=b' 'L(a,b) a.m=b'",
        "convert examples/list.hrg -o ~/a.json --to sid",
        "explore examples/philosophers.gps --find-error -o ~/a.gst",
        "explore examples/safety/philosophers.gts --state 0 -o ~/b.gst",
        "-g ~/a.hrg",
    ] {
        let found = folder.run(&format!("{line} --json"));
        let shown = Vec::from_iter(found.err.lines().map(|l| l.strip_prefix("warning: ").unwrap()));
        assert_eq!(found.json()["warnings"], json!(shown), "{line}");
    }
    assert_eq!(run("check examples/list.hrg --json").json()["warnings"], json!([]));
}

#[test]
fn control_characters_in_names_are_shown_as_escapes() {
    let (folder, name) = (Scratch::new(), r#""A\u001b[2J\u0007\u009b\r\nforged""#);
    let write = |file, text: &str| folder.write(file, &text.replace('N', name));
    write("a.gts", "start N(N)\nrule N: N(a) => B(a)\nrule s: N(a) => N(a,a)");
    write("a.hrg", "N(!a,b) -> a.N=b\nN(a,b) -> a.N=N N(N,b)");
    folder.write("a.gp2", "Main = r r() [|] => [(a, \"\u{1b}[2J\")|] interface = {}");
    let on_system = ["check --pairs", "conflicts", "run --trace", "explore --find-deadlock"];
    let more = ["verify --never B", "verify --never C", "prefix --graphs", "convert", "draw"];
    let on_grammar = ["check --pairs", "complete", "props", "normalize", "rules", "convert"];
    let formats = ["convert --to sl", "draw --to dot"];
    let systems = on_system.iter().chain(&more).map(|line| format!("{line} ~/a.gts"));
    let grammars = on_grammar.iter().chain(&formats).map(|line| format!("{line} ~/a.hrg"));
    let others = ["equiv ~/a.hrg ~/a.hrg --proof", "run ~/a.gp2 [|]"].map(String::from);
    for line in systems.chain(grammars).chain(others) {
        for json in ["", "--json"] {
            let found = folder.run(&format!("{line} {json}"));
            let all = found.out + &found.err;
            let is_clean = !all.contains(|c: char| c.is_control() && c != '\n');
            assert!(is_clean && !all.contains("\nforged"), "{line} {json}: {all:?}");
        }
    }
    let rules = folder.run("conflicts ~/a.gts --json").json();
    assert_eq!(rules["rule_names"][0], serde_json::from_str::<serde_json::Value>(name).unwrap());
}

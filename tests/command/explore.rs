//! `grafold explore`

use serde_json::json;

use crate::{Scratch, run, run_with_input};

#[test]
fn the_exit_status_tells_done_from_stopped_and_found_from_absent() {
    for (options, status, complete) in [
        ("", 0, true),
        ("--strategy dfs", 0, true),
        ("--strategy linear", 3, false),
        ("--max-states 3", 3, false),
        ("--max-depth 1", 3, false),
        ("--find-match put-down", 0, false),
        ("--find-error", 1, true),
        ("--find-deadlock --max-states 2", 3, false),
    ] {
        let run = run(&format!("explore examples/philosophers.gps --json {options}"));
        assert_eq!((run.status, &run.json()["complete"]), (status, &json!(complete)), "{options}");
    }
}

#[test]
fn json_has_the_counts_and_the_trace() {
    let system = "start A(a)\nstart A(a) A(b)\nrule r: A(x) => B(x)";
    let found =
        run_with_input("explore - --from gts --start 2 --find-deadlock --json", system).json();
    assert_eq!([&found["states"], &found["transitions"], &found["final"]], [3, 2, 1]);
    assert_eq!(found["trace"], json!(["r", "r"]));
    assert_eq!(found["graph"]["hyperedges"].as_array().unwrap().len(), 2);
}

#[test]
fn each_output_is_written() {
    let scratch = Scratch::new();
    scratch.write("g.gts", "start A(a) A(b)\nrule r: A(x) => B(x)");
    let line = "explore ~/g.gts --state 2 -o ~/s.aut -o ~/s.dot -o ~/s.gxl -o ~/s.gst --report ~/r.html --report ~/r.tex";
    assert_eq!(scratch.run(line).status, 0);
    assert_eq!(scratch.read("s.aut"), "des (0, 2, 3)\n(0, \"r\", 1)\n(1, \"r\", 2)\n");
    assert!(scratch.read("s.dot").contains("s2 [peripheries=2];\n  s0 -> s1 [label=\"r\"];"));
    assert!(scratch.read("s.gxl").contains("<edge from=\"s1\" to=\"s2\">"));
    assert_eq!(scratch.read("s.gst").matches("flag:B").count(), 2);
    assert!(
        ["r.html", "r.tex"].iter().all(|file| scratch.read(file).contains("The way to state 2"))
    );
}

#[test]
fn bad_usage_prints_no_result() {
    for (line, cause) in [
        ("examples/philosophers.gps --start six", "it has five, start"),
        ("examples/philosophers.gps -o out.png", "must end in .gxl, .aut, .dot, .gst or .gts"),
        ("examples/philosophers.gps -o out.gst", "--state"),
        ("examples/philosophers.gps --state 99", "there is no state 99"),
        ("examples/missing.gps", "missing.gps"),
        ("examples/list.hrg", "reads .gps, .gts"),
    ] {
        let run = run(&format!("explore {line}"));
        assert!(
            run.status == 2 && run.out.is_empty() && run.err.contains(cause),
            "{line}: {}",
            run.err
        );
    }
}

#[test]
fn a_search_begins_at_every_start_graph() {
    let scratch = Scratch::new();
    scratch.write(
        "g.gts",
        "start A(x)\nstart A(y)\nstart B(p)\nrule r: B(x) => C(x)\nrule bad: C(x) =>",
    );
    for strategy in ["bfs", "dfs"] {
        let found =
            scratch.run(&format!("explore ~/g.gts --strategy {strategy} --find-match bad --json"));
        let json = found.json();
        assert_eq!(
            (found.status, &json["starts"], &json["start"]),
            (0, &json!(["1", "3"]), &json!("3"))
        );
        assert_eq!(json["graph_text"], "C(p)");
    }
    assert_eq!(scratch.run("explore ~/g.gts --start 1 --find-match bad").status, 1);
    for partial in ["--strategy linear", "--max-states 1"] {
        assert_eq!(scratch.run(&format!("explore ~/g.gts {partial} --find-match bad")).status, 3);
    }
    assert!(scratch.run("explore ~/g.gts -o ~/g.gxl").out.starts_with("4 states, 2 transitions"));
    assert_eq!(scratch.read("g.gxl").matches("flag:start").count(), 2);
    assert!(scratch.run("explore ~/g.gts -o ~/g.aut").err.contains("--start"));
}

#[test]
fn graphs_are_given_as_text_or_files_and_final_states_are_written_to_a_new_folder() {
    let scratch = Scratch::new();
    scratch.write("g.gts", "rule b: A(x) => B(x)\nrule c: A(x) => C(x)");
    scratch.write("two.gts", "start A(p) A(q)");
    assert_eq!(scratch.run("explore ~/g.gts --start ~/two.gts --find-graph 'B(x) C(y)'").status, 0);
    assert_eq!(scratch.run("explore ~/g.gts --start 'A(p)' --find-graph ~/two.gts").status, 1);
    let line = "explore ~/g.gts --start 'A(p)' --finals ~/ends";
    assert_eq!([scratch.run(line).status, scratch.run(line).status], [0, 2]);
    assert_eq!(
        ["ends/s1.gts", "ends/s2.gts"].map(|own| scratch.read(own)),
        ["start B(n0)\n", "start C(n0)\n"]
    );
}

#[test]
fn a_groove_grammar_is_converted_run_and_checked() {
    let scratch = Scratch::new();
    for line in
        ["convert examples/safety/philosophers.gts -o ~/p.gps", "convert ~/p.gps -o ~/p.gts"]
    {
        assert_eq!(scratch.run(line).status, 0, "{line}");
    }
    for file in ["p.gts", "p.gps"] {
        assert_eq!(scratch.run(&format!("explore ~/{file} --json")).json()["states"], 6);
        assert_eq!(scratch.run(&format!("run ~/{file} --all")).out.matches("Waits").count(), 3);
        assert_eq!(scratch.run(&format!("conflicts ~/{file}")).status, 0);
        assert_eq!(scratch.run(&format!("check ~/{file}")).status, 1);
    }
    assert!(scratch.run("convert ~/p.gts -o ~/p.gps").err.contains("new or empty"));
}

#[test]
fn priorities_are_converted_both_ways() {
    let scratch = Scratch::new();
    let rules = "rule hi priority 1: A(x) A(y) => B(x) B(y)\nrule lo: A(x) => Bad(x)";
    scratch.write("p.gts", &format!("matching injective\nstart A(a) A(b)\n{rules}"));
    for line in ["convert ~/p.gts -o ~/p.gps", "convert ~/p.gps -o ~/q.gts"] {
        assert_eq!(scratch.run(line).status, 0, "{line}");
    }
    for file in ["p.gps", "q.gts"] {
        assert_eq!(scratch.run(&format!("explore ~/{file} --json")).json()["states"], 2);
        assert_eq!(scratch.run(&format!("check ~/{file}")).status, 1);
    }
}

#[test]
fn a_formula_is_not_said_to_hold_while_a_start_graph_is_left_out() {
    let system = "start A(a)\nstart C(a)\nrule a: A(x) => B(x)";
    for logic in ["ctl", "ltl"] {
        for bound in ["--strategy linear", "--max-states 1"] {
            let line = format!("explore - --from gts --{logic} a {bound}");
            assert_eq!(run_with_input(&line, system).status, 3, "{line}");
        }
    }
}

#[test]
fn a_slip_in_a_start_graph_or_an_atom_gives_no_yes() {
    let scratch = Scratch::new();
    scratch.write("go.gts", "start Idle(a)\nrule go: Idle(x) => Crit(x)");
    scratch.write("up.gts", "start L(l) l.flor = 0\nrule up: L(l) l.floor = 0 => L(l) l.floor = 1");
    scratch.write("hide.gcp", "recipe Go() { go; } function f() { Go; } f;");
    scratch.write("show.gcp", "recipe Go() { go; } function f() { Go; go; } f;");
    for (line, cause) in [
        ("verify ~/go.gts --start Idl(a) --never Crit", "is `Idle` meant"),
        ("explore ~/go.gts --start Idl(a) --find-graph Crit(x)", "is `Idle` meant"),
        ("explore ~/up.gts --find-match up", "is `floor` meant"),
        ("explore ~/go.gts --control hide --ltl !go", "only within recipes"),
        ("explore ~/go.gts --control hide --ltl Go --fair go", "name the recipe"),
    ] {
        let run = scratch.run(line);
        assert!(run.status == 2 && run.err.contains(cause), "{line}: {}", run.err);
    }
    assert_eq!(scratch.run("explore ~/go.gts --control show --ltl !go").status, 0);
}

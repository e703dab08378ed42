//! `check --report` and `draw`.

use crate::{Scratch, run, run_with_input};

#[test]
fn reports_change_neither_the_output_nor_with_the_threads() {
    let (folder, line) = (Scratch::new(), "check examples/dll-with-ends.hrg --json");
    let reports = [1, 3].map(|threads| {
        let found = folder.run(&format!(
            "{line} --threads {threads} --report ~/r.HTML --report ~/r.tex --report ~/r.dot"
        ));
        assert_eq!((found.status, found.out), (1, run(line).out));
        ["r.HTML", "r.tex", "r.dot"].map(|name| folder.read(name))
    });
    assert!(reports[0] == reports[1]);
    assert!(reports[0].iter().all(|report| report.contains(": not confluent")));
}

#[test]
fn draw_takes_a_grammar_or_a_heap_in_any_form() {
    let (folder, heap) = (Scratch::new(), "@head=a a.next=b L(b,null)");
    folder.write("heap.hrg", &format!("\u{feff}# A list\r\n{heap}\r\n"));
    let typed = run(&format!("draw '{heap}' -o - --to svg")).out;
    assert!(typed.contains(">@head</text>") && typed.contains(">L</text>"));
    assert_eq!(folder.run("draw ~/heap.hrg -o - --to svg").out, typed);
    assert_eq!(run_with_input("draw - -o - --to svg", heap).out, typed);
    assert_eq!(folder.run("draw examples/list.hrg ~/heap.hrg -o ~/heap.svg").status, 0);
    assert_eq!(folder.read("heap.svg"), typed);
    assert!(run("draw examples/list.hrg -o - --to dot").out.contains("L#2  L(a,b) ->"));
    let broken = run_with_input("draw - -o - --to svg", "L(a) -> a.n=a\nL(a) -> M(a)");
    assert!(broken.status == 2 && broken.err.contains("<stdin>:2:"), "{}", broken.err);
}

#[test]
fn draw_takes_a_graph_after_its_rules() {
    for (rules, graph, label, broken) in [
        ("examples/systems/turn.gts", "Road(a,b)", ">Road<", "Road(a,"),
        ("examples/gp2/gcd.gp2", "[ (0(R), 5 # red) | ]", ">(R) 5 # red<", "[ (0, x) | ]"),
    ] {
        let typed = run(&format!("draw {rules} '{graph}'")).out;
        assert!(typed.contains(label), "{typed}");
        assert_eq!(run_with_input(&format!("draw {rules} -"), graph).out, typed);
        let broken = run(&format!("draw {rules} '{broken}'"));
        assert!(broken.status == 2 && broken.err.contains("<graph>:1:"), "{}", broken.err);
    }
}

#[test]
fn draw_takes_a_groove_grammar_with_a_start_graph() {
    let draw = |more: &str| run(&format!("draw examples/philosophers.gps {more}"));
    let [first, five] = ["", "--start five"].map(|more| draw(more).out);
    assert!(first.contains(">take-left<") && first.contains(">ann<") && !first.contains(">eve<"));
    assert!(five.contains(">eve<"));
    for (more, advice) in [("five", "--start NAME"), ("--start six", "it has five, start")] {
        let refused = draw(more);
        assert!(refused.status == 2 && refused.err.contains(advice), "{}", refused.err);
    }
}

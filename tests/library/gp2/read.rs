//! The syntax of programs and host graphs.

use grafold::Program;
use grafold::analysis::RunOptions;

use super::{program, results};

#[test]
fn layout_comments_and_the_way_a_file_is_saved_do_not_matter() {
    let text = "\u{feff}// größer\r\nMain=gro\u{308}ß\r\n\r\ngroß(x:list)[<1.5,-2>|(n0(R),x#red<.5,1.0e-3>)|]=>[(n0,x <+1, 2>)|]interface={n0}// end".replace("groß(", "größ(");
    assert_eq!(
        results(&program(&text), "[ <0,0> | (0(R), \"a // b\" # red <3, 4>) // c\r\n | ]"),
        ["[ (0, \"a // b\") | ]"]
    );
}

#[test]
fn a_bad_program_is_refused_with_its_place() {
    let rule = |rest: &str| format!("Main = r\nr(n: int; s: string; x, y: list)\n{rest}");
    let (deep, long) = (
        format!("Main = {}", "(".repeat(9_999)),
        format!("[|] => [(a, {}1)|]", "1+".repeat(9_999)),
    );
    let chain = String::from_iter((0..999).map(|n| format!(" P{n} = P{}", n + 1)));
    for (text, message) in [
        (
            "Main = [r] r() [|] => [|] interface = {}".into(),
            "1:8: a call in square brackets is of the probabilistic dialect P-GP 2",
        ),
        ("Main = skip; [[r, s]]!".into(), "1:14: a call in square brackets"),
        ("<?xml version='1.0'?><gxl/>".into(), "1:1: this is XML"),
        ("Main = r".into(), "1:8: `r` is not declared"),
        (
            "Main = skip $ more".into(),
            "1:13: expected the declaration of a rule or a procedure, found `$`",
        ),
        ("Main = skip Main = fail".into(), "1:13: `Main` is declared twice"),
        ("Main = P P = skip; P".into(), "1:10: `P` calls itself"),
        ("Main = P P = break".into(), "1:14: this `break` is in no loop"),
        ("Main = (if break then skip)!".into(), "1:12: a `break` in a condition"),
        ("Main = if skip else fail".into(), "expected `then`"),
        ("Main = P; q P = [ q() [|] => [|] interface = {} ] q".into(), "1:11: `q` is not declared"),
        ("Main = R R() [|] => [|] interface = {}".into(), "starts with a small letter"),
        (deep, "levels of nesting"),
        (format!("Main = P0 {chain} P999 = skip"), "inside one another"),
        (rule(&long), "levels of nesting"),
        (rule("[|] => [|]"), "3:11: expected `interface`"),
        (
            rule("[(a, n+1)|] => [|] interface = {}"),
            "3:6: a label on the left side cannot have arithmetic",
        ),
        (rule("[(a, x:y)|] => [|] interface = {}"), "one list variable"),
        (rule("[(a, z)|] => [|] interface = {}"), "`z` is not declared"),
        (rule("[|] => [(a, x)|] interface = {}"), "`x` is not on the left side"),
        (rule("[(a, x)|] => [(a, x+1)|] interface = {}"), "3:19: this must be an integer"),
        (rule("[(a, n)|] => [(a, n.n)|] interface = {}"), "`.` joins strings"),
        (rule("[(a, x)|] => [|] interface = {a}"), "not on both sides"),
        (rule("[(a, x)|] => [|] interface = {} where indeg(a) = 0"), "must be in the interface"),
        (rule("[(a, x)|] => [(a, x # any)|] interface = {a}"), "`any` on the right"),
        (rule("[(a, x # gray)|] => [|] interface = {}"), "expected a mark"),
        (rule("[(a, x # dashed)|] => [|] interface = {}"), "only an edge can be dashed"),
        (rule("[(a, x)|] => [(a, x)|(e(B), a, a, 1)] interface = {a}"), "a bidirectional edge"),
        (rule("[(a, \"x)|] => [|] interface = {}"), "not closed"),
    ] {
        let error = Program::parse(&text, "t.gp2").unwrap_err().to_string();
        assert!(error.starts_with("t.gp2:") && error.contains(message), "{text:.80}: {error}");
    }
}

#[test]
fn a_name_that_is_not_declared_is_only_a_warning_where_main_cannot_reach_it() {
    let unused = program("Main = skip Unused = {nothing}; Nobody");
    assert_eq!((unused.warnings().len(), results(&unused, "[|]")), (2, vec!["[ | ]".to_owned()]));
}

#[test]
fn a_bad_host_is_refused_with_its_place() {
    for (host, message) in [
        ("[(a, 1)|]", "h:1:3: expected a number"),
        ("[(0, 1)(00, 2)|]", "h:1:9: there is a node 0 already"),
        ("[(0, 1)|\n(0, 0, 1, 1)]", "h:2:8: there is no node 1"),
        ("[(0, 1 # any)|]", "expected a mark"),
        ("[(0, 1)]", "expected `(` or `|`"),
        ("[|] [|]", "expected the end of the input"),
    ] {
        let error =
            program("Main = skip").run(host, "h", &RunOptions::new()).unwrap_err().to_string();
        assert!(error.contains(message), "{host}: {error}");
    }
}

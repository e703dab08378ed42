//! The interpreter.

use grafold::analysis::{Run, RunOptions};

use super::{program, results};

const VARIABLES: &str = "m, n: int; c: char; s: string; a: atom; x, y: list";

/// What becomes of one node, by a rule from its label to another.
fn relabel(rule: &str, label: &str) -> Result<String, String> {
    let (sides, condition) = rule
        .split_once(" where ")
        .map_or((rule, String::new()), |(s, c)| (s, format!("where {c}")));
    let (left, right) = sides.split_once(" => ").unwrap();
    let text = format!(
        "Main = r r({VARIABLES}) [(1, {left})|] => [(1, {right})|] interface = {{1}} {condition}"
    );
    let run = program(&text)
        .run(format!("[(0, {label})|]"), "host", &RunOptions::new())
        .map_err(|e| e.to_string())?;
    Ok(run.results().first().map_or("fail".into(), |graph| {
        graph.to_string().replace("[ (0, ", "").replace(") | ]", "")
    }))
}

#[test]
fn labels_are_matched_and_computed() {
    for (rule, label, expected) in [
        ("x:m => x:m+1", "\"a\":1:2", "\"a\":1:3"),
        ("m => -7/2:7/-2:m-1-1:2+m*3:(2+m)*3:--m", "5", "-3:-3:3:17:21:5"),
        ("-1:empty:a => a:a", "-1:\"\"", "\"\":\"\""),
        ("\"a\".s.c => c.s.\"é\"", "\"abcd\"", "\"dbcé\""),
        ("c => 1", "\"ab\"", "fail"),
        ("m:x:m => x", "1:2:1", "2"),
        ("m:x:m => x", "1", "fail"),
        ("a:s:x => length(a):length(s):length(x)", "55:\"abc\":1:2", "1:3:2"),
        ("x => length(x)", "\"abc\"", "3"),
        ("x # any => 1 # any", "empty # blue", "1 # blue"),
        ("x # any => 1", "0", "fail"),
        ("x => 1", "0 # red", "fail"),
        ("x => 1 where int(x) and atom(x) and not string(x)", "0", "1"),
        ("x => 1 where atom(x) or char(x)", "0:0", "fail"),
        ("s => 1 where char(s) and s != \"b\"", "\"a\"", "1"),
        ("m => 1 where (m + 1) * 2 >= 4 and (m = 2 or not (m > 1)) and m:1 != m", "1", "1"),
        ("m => 1 where m = 0 or m = 1 and m = 2", "0", "1"),
        ("m => 1 where m != 0 and 4/m > 1", "0", "fail"),
    ] {
        assert_eq!(relabel(rule, label).unwrap(), expected, "{rule}");
    }
}

#[test]
fn overflow_and_division_by_zero_are_errors() {
    assert_eq!(relabel("m => m-1", "-2147483647").unwrap(), "-2147483648");
    for (rule, label, message) in [
        ("m => m+1", "2147483647", "test.gp2:1:10: overflow in `r`"),
        ("m => m/-1", "-2147483648", "overflow"),
        ("m => m", "2147483648", "host:1:6: overflow"),
        ("m => 1 where 1/m = 0", "0", "division by zero in `r`"),
    ] {
        assert!(relabel(rule, label).unwrap_err().contains(message), "{rule}");
    }
}

#[test]
fn edge_tests_mean_what_they_say() {
    let holds = |condition: &str, edges: &str| {
        let text = format!(
            "Main = r r() [(a, 1)(b, 2)|] => [(a, 1)(b, 2)|] interface = {{a, b}} where {condition}"
        );
        results(&program(&text), &format!("[(0, 1)(1, 2)| {edges}]")) != ["fail"]
    };
    let edges = [
        "",
        "(0, 0, 1, empty)",
        "(0, 0, 1, empty # red)",
        "(0, 1, 0, 5)",
        "(0, 0, 1, 5 # dashed) (0, 1, 0, empty # red)",
    ];
    for (condition, expected) in [
        ("not (not edge(a, b))", [false, true, true, false, true]),
        ("not (edge(a, b) and edge(b, a))", [true, true, true, true, false]),
        ("edge(a, b, empty # any)", [false, false, true, false, false]),
        ("edge(a, b, empty)", [false, true, false, false, false]),
        ("indeg(a) = outdeg(b) and outdeg(a) = 0", [true, false, false, true, false]),
    ] {
        assert_eq!(edges.map(|edges| holds(condition, edges)), expected, "{condition}");
    }
}

#[test]
fn rules_keep_delete_and_create() {
    for (rule, host, expected) in [
        ("[(a, x)|] => [(a, 1)|] interface = {a}", "[(7(R), 0)|]", "[ (7(R), 1) | ]"),
        (
            "[(a(R), x)|] => [(a, x)(b(R), 2)|] interface = {a}",
            "[(7(R), 0)|]",
            "[ (7, 0) (8(R), 2) | ]",
        ),
        ("[(a, x)|] => [(a, 1)|] interface = {}", "[(0, 0)|(0, 0, 0, 0)]", "fail"),
        (
            "[(01, x)|(e, 1, 1, y)] => [(1, indeg(1))|] interface = {001}",
            "[(0, 0)|(0, 0, 0, 0)]",
            "[ (0, 1) | ]",
        ),
        ("[(a, x)(b, y)|] => [|] interface = {}", "[(0, 0)|]", "fail"),
        (
            "[(a, 1)(b, 2)|(e(B), a, b, x)] => [(a, 1)(b, 2)|(f(B), b, a, 9)] interface = {a, b}",
            "[(0, 1)(1, 2)|(0, 1, 0, 0)]",
            "[ (0, 1) (1, 2) | (0, 1, 0, 9) ]",
        ),
        (
            "[(a, 1)(b, 2)|(e, a, b, x # any)] => [(a, 1)(b, 2)|(e, b, a, x # any)] interface = {a, b}",
            "[(0, 1)(1, 2)|(0, 0, 1, 0 # grey)]",
            "[ (0, 1) (1, 2) | (0, 1, 0, 0 # grey) ]",
        ),
    ] {
        assert_eq!(
            results(&program(&format!("Main = r r({VARIABLES}) {rule}")), host),
            [expected],
            "{rule}"
        );
    }
    let plain = program("Main = r r() [(a, 0)|] => [|] interface = {}");
    assert_eq!(results(&plain.reflecting_roots(), "[(0(R), 0)|]"), ["fail"]);
}

#[test]
fn commands_branch_loop_and_roll_back() {
    let rules = "up(n: int) [(a, n)|] => [(a, n+1)|] interface = {a} where n < 5
        ten(n: int) [(a, n)|] => [(a, n*10)|] interface = {a}
        swap(n: int) [(a, n)|] => [(b, n+2)|] interface = {}";
    for (main, expected) in [
        ("(up; up; up)!", &["4"][..]),
        ("(swap; up)!", &["4"]),
        ("(up; P; ten)! P = break", &["2"]),
        ("((up; break)!; up)!; ten", &["50"]),
        ("if (up; up) then ten else fail", &["10"]),
        ("try (up; up) then ten", &["30"]),
        ("try (ten; up) then fail else up", &["2"]),
        ("try (swap; fail); if fail then fail; skip", &["1"]),
        ("{up, ten}; up", &["3", "fail"]),
        ("up or (ten or fail)", &["10", "2", "fail"]),
        ("P; up P = [ up(n: int) [(a, n)|] => [(a, -n)|] interface = {a} Q = up ] Q", &["0"]),
    ] {
        let found = results(&program(&format!("Main = {main} {rules}")), "[(0, 1)|]");
        let labels =
            found.iter().map(|graph| graph.split(", ").last().unwrap().trim_end_matches(") | ]"));
        assert_eq!(itertools::Itertools::sorted(labels).collect::<Vec<_>>(), expected, "{main}");
    }
}

#[test]
fn a_root_that_is_rolled_back_is_found_again() {
    let text = "Main = if (kill; make) then skip; try (make; fail); mark
        kill() [(a(R), 0)|] => [|] interface = {}
        make() [|] => [(a(R), 1)|] interface = {}
        mark(n: int) [(a(R), n)|] => [(a(R), n # red)|] interface = {a}";
    assert_eq!(results(&program(text), "[(4(R), 0)|]"), ["[ (4(R), 0 # red) | ]"]);
}

#[test]
fn a_run_that_does_not_end_stops_at_a_limit() {
    let idle = String::from_iter((0..60).map(|n| format!(" P{n} = P{0}; P{0}", n + 1)));
    for text in [
        "Main = r! r() [|] => [(a, 0)|] interface = {}".into(),
        format!("Main = P0 {idle} P60 = skip"),
    ] {
        for all in [false, true] {
            let run = program(&text)
                .run("[|]", "host", &RunOptions::new().all(all).max_steps(50))
                .unwrap();
            assert_eq!(run.incomplete(), Some("the limit of 50 steps was reached"));
        }
    }
    let doubling = program("Main = r! r(x: list) [(a, x)|] => [(a, x:x)|] interface = {a}");
    assert!(
        doubling
            .run("[(0, 1)|]", "host", &RunOptions::new())
            .unwrap_err()
            .message()
            .contains("limit of 100000 atoms")
    );
}

const COUNTER: &str = "up(n: int) [(a, n)|] => [(a, n+1)|] interface = {a}
    back(n: int) [(a, n)|] => [(a, 1-n)|] interface = {a}
    square(n: int) [(a, n)|] => [(a, n*n+2)|] interface = {a}
    stop(n: int) [(a, n)|] => [(a, n # red)|] interface = {a} where n < 2
    done(n: int) [(a, n # red)|] => [(a, n # blue)|] interface = {a}";

fn count(main: &str, options: &RunOptions) -> (Run, Vec<String>) {
    let run =
        program(&format!("Main = {main} {COUNTER}")).run("[(0, 0)|]", "host", options).unwrap();
    let results = run.results().iter().map(ToString::to_string).collect();
    (run, results)
}

#[test]
fn an_order_that_does_not_end_hides_no_result_of_the_others() {
    for (main, steps, reason, diverges) in [
        ("{up, stop}!; done", 2_000, Some("the limit of 2000 steps was reached"), false),
        (
            "{square, back, stop}!; done",
            2_000,
            Some("ends in an error: test.gp2:3:5: overflow"),
            true,
        ),
        ("{back, stop}!; done", 2_000, None, true),
        ("(stop; break)! or (back; back; stop); done", 99, None, false),
    ] {
        let (run, results) = count(main, &RunOptions::new().all(true).max_steps(steps));
        assert!(results.contains(&"[ (0, 0 # blue) | ]".into()), "{main}: {results:?}");
        assert_eq!(
            (run.incomplete().is_some(), run.diverges()),
            (reason.is_some(), diverges),
            "{main}"
        );
        assert!(run.incomplete().unwrap_or("").contains(reason.unwrap_or("")), "{main}: {run:?}");
    }
}

#[test]
fn what_was_found_before_a_limit_is_kept_and_nothing_else_is_made_up() {
    let (run, results) = count("{up, stop}!", &RunOptions::new().all(true).max_steps(20));
    assert_eq!(results, ["[ (0, 0 # red) | ]", "[ (0, 1 # red) | ]"]);
    assert!(run.incomplete().is_some() && !run.fails());
    let (run, results) = count("if up! then fail", &RunOptions::new().all(true).max_steps(999));
    assert!(results.is_empty() && !run.fails());
}

#[test]
fn a_loop_of_many_rounds_is_followed_to_its_end() {
    let text = "Main = r! r(n: int) [(a, n)|] => [(a, n+1)|] interface = {a} where n < 1500";
    assert_eq!(results(&program(text), "[(0, 0)|]"), ["[ (0, 1500) | ]"]);
}

#[test]
fn a_trace_has_the_steps_that_are_not_undone() {
    let main = "if up then up; try (up; stop); try stop; done";
    let (run, results) = count(main, &RunOptions::new().trace(true));
    let steps = run.trace().iter().map(|step| format!("{} {}", step.rule(), step.result()));
    assert_eq!(
        Vec::from_iter(steps),
        ["up [ (0, 1) | ]", "stop [ (0, 1 # red) | ]", "done [ (0, 1 # blue) | ]"]
    );
    let (plain, same) = count(main, &RunOptions::new());
    assert_eq!((plain.trace().len(), same), (0, results));
}

#[test]
fn an_error_at_one_match_hides_no_result_of_the_others() {
    let rule = "r(n: int) [(a, n)|] => [(a, 6/n)|] interface = {a}";
    for (main, count) in [("r", 2), ("try r else fail", 2), ("if r then skip else fail", 1)] {
        for host in ["[(0, 0) (1, 1) (2, 2)|]", "[(0, 2) (1, 1) (2, 0)|]"] {
            let program = program(&format!("Main = {main} {rule}"));
            let run = program.run(host, "host", &RunOptions::new().all(true)).unwrap();
            assert_eq!((run.results().len(), run.fails()), (count, false), "{main} on {host}");
            assert!(run.incomplete().unwrap().contains("division by zero in `r`"));
        }
    }
}

#[test]
fn a_rule_that_there_is_not_is_refused_with_those_that_there_are() {
    let program = program(&format!("Main = up {COUNTER}"));
    let error = program.run("[|]", "host", &RunOptions::new().rules(["down"])).unwrap_err();
    assert_eq!(
        error.message(),
        "test.gp2 has no rule `down`; its rules are up, back, square, stop, done"
    );
}

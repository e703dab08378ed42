//! Confluence of loops.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use grafold::analysis::{Analysis, AnalysisOptions, RunOptions};
use grafold::smt::{Answer, ExternalSolver, Query, Solver};
use grafold::{Joinability, Program, Verdict};

use super::program;
use crate::public_data::shared;
use crate::solvers::options;

/// Also runs the witness.
fn check(program: &Program, options: &AnalysisOptions) -> Analysis {
    let analysis = program.check(options).unwrap();
    if let Some(set) = analysis.refuted().filter(|set| set.has_two_normal_forms()) {
        let (host, all) = (set.witness().unwrap().graph().to_string(), RunOptions::new().all(true));
        let all = if analysis.is_about_program() { all } else { all.rules(set.rules()) };
        assert!(program.run(&host, "witness", &all).unwrap().results().len() > 1, "{host}");
    }
    analysis
}

/// A loop over rules on one node, each written as `left => right` and perhaps a condition.
fn on_one_node(rules: &[&str]) -> Program {
    let rule = |(number, rule): (usize, &&str)| {
        let (sides, condition) = rule.split_at(rule.find("where").unwrap_or(rule.len()));
        let (left, right) = sides.split_once("=>").unwrap();
        format!(
            "r{number}(m, n: int; a, b: atom; c: char; s: string; x, y: list) [(v, {left})|] => [(v, {right})|] interface = {{v}} {condition}\n"
        )
    };
    let names = Vec::from_iter((0..rules.len()).map(|number| format!("r{number}"))).join(", ");
    program(&format!(
        "Main = {{{names}}}!\n{}",
        String::from_iter(rules.iter().enumerate().map(rule))
    ))
}

fn expect_first_lines(folder: &Path, options: &AnalysisOptions) -> usize {
    let texts = folder
        .read_dir()
        .unwrap()
        .map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap());
    let labelled = texts.filter(|text| text.starts_with("// expect: "));
    let matches = |text: String| {
        let verdict = check(&program(&text), options).verdict().to_string().replace(' ', "-");
        assert!(text.starts_with(&format!("// expect: {verdict} ")), "{verdict}: {text}");
    };
    labelled.map(matches).count()
}

fn examples() -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/gp2")
}

#[test]
fn each_example_has_the_verdict_on_its_first_line() {
    assert!(expect_first_lines(&examples(), &options()) >= 12);
}

#[test]
#[ignore = "needs the public data, z3 and cvc5"]
fn the_shared_cases_have_their_verdicts_and_other_solvers_agree() {
    assert_eq!(expect_first_lines(&shared("cases/gp2"), &options()), 4);
    for solver in [ExternalSolver::z3(), ExternalSolver::cvc5()] {
        expect_first_lines(&examples(), &AnalysisOptions::new().solver(Arc::new(solver.unwrap())));
    }
}

#[test]
fn shortest_distances_have_the_papers_seven_pairs() {
    let distances =
        program(&std::fs::read_to_string(examples().join("shortest-distances.gp2")).unwrap());
    let terminating = options().loops_only(true).assume_terminating(true);
    let analysis = check(&distances, &terminating);
    assert_eq!(
        (analysis.verdict(), analysis.counts().strong, analysis.counts().total()),
        (Verdict::Unknown, 6, 7)
    );
    let cycle =
        analysis.pairs().iter().find(|pair| pair.joinability() == Joinability::Undecided).unwrap();
    assert!(cycle.condition().unwrap().ends_with("n + n' < 0"));
    let excluded = check(&distances, &terminating.exclude(cycle.number(), "no negative cycle"));
    assert_eq!((excluded.verdict(), excluded.assumptions().len()), (Verdict::Confluent, 2));
    assert_eq!(check(&distances, &options().rules(["add"])).verdict(), Verdict::NotConfluent);
}

#[test]
fn labels_are_unified_and_split_into_cases() {
    use Verdict::{Confluent, NotConfluent, Unknown};
    for (rules, verdict) in [
        (&["m:x => x # red", "x:n => x # red"][..], NotConfluent),
        (&["x => 1 # red", "m:n => 1 # red where m < n", "s => 1 # red"], Confluent),
        (&["a => 1 # red where int(a)", "a => 2 # red where string(a)"], Confluent),
        (&["a => 1 # red where not int(a)", "c => 2 # red"], NotConfluent),
        (&["a:b => a # red", "a:b => b # red where a = b"], Confluent),
        (&["a:b => a # red", "a:b => b # red where a != b"], NotConfluent),
        (&["c.s => s # red", "s.c => s # red where length(s) = 0"], Confluent),
        (&["x => length(x) # red", "a => 1 # red"], NotConfluent),
        (&["x => x:1 # red", "x => 1:x # red where x:1 = 1:x"], Confluent),
        (&["m:n => (m+n)*(m-n)", "m:n => m*m-n*n"], Confluent),
        (&["m => m/2*2 # red", "m => m # red where m/2 = (m+1)/2 and m >= 0"], Confluent),
        (&["m => m/2*2 # red", "m => m # red where m/2 = (m+1)/2"], NotConfluent),
        (&["m:n => m/n where n != 0"], Confluent),
        (&["m:n => m/n"], Unknown),
        (&["m => m-1 where m > 0", "m => m+1 where m < 0"], Confluent),
        (&["1 => 2", "2 => 1", "1 => 3", "2 => 4"], NotConfluent),
        (&["\"a\" => \"b\"", "\"b\" => \"c\"", "\"a\" => \"c\""], Confluent),
        (&["x # any => x", "x # grey => x # red"], Confluent),
        (&["x # any => x:1 # any where length(x) = 0", "empty # grey => 1 # red"], NotConfluent),
    ] {
        assert_eq!(check(&on_one_node(rules), &options()).verdict(), verdict, "{rules:?}");
    }
}

#[test]
fn a_loop_ends_if_it_approaches_what_its_condition_bounds() {
    let ends =
        |program: &Program| check(program, &options()).rule_sets()[0].termination().is_some();
    for rules in [
        &["m => m+1 where m < 10"][..],
        &["m => m-3 where m > -100"],
        &["m:n => m+1:n where m < 2*n"],
        &["m:n => m+1:n+m where m <= 10"],
        &["m:n => m+n:n where m < 10 and n > 0"],
        &["x:m => x:m*2 where m > 0 and m < 1000"],
        &[r#"s => s."a" where length(s) < 5"#],
        &["m:n => m/10:n+1 where m > 0"],
        &["m => m/2 where m != 0"],
        &["m => 0 where m != 0"],
        &["m # red => m+1 # blue where m < 9", "m # blue => m # red"],
    ] {
        assert!(ends(&on_one_node(rules)), "{rules:?}");
    }
    assert!(!ends(&on_one_node(&["m => m+1 where m < 10", "m => m-1 where m > 0"])));
    let on_graph =
        |rule: &str| ends(&program(&format!("Main = r! r(x, y: list; m, n: int) {rule}")));
    let fill = "[(a, x) (c, y) (d, m:n)|] => [(a, x) (c, y) (d, m:n) (b, 0 # red) | (e, a, b, empty)] interface = {a, c, d} where outdeg(a) < 3";
    assert!(
        on_graph(fill)
            && !on_graph(&fill.replace(" # red", ""))
            && !on_graph(&fill.replace("outdeg", "indeg"))
    );
    let two = "[(a, m) (b, n) (c, x) (d, y)|] => [(a, m+1) (b, n) (c, x) (d, y)|] interface = {a, b, c, d} where m < n";
    assert!(on_graph(two) && !on_graph(&two.replace("m < n", "m <= n")));
    let link = r#"[(a, x) (b, y) (c, m:n)|] => [(a, x) (b, y) (c, m:n)| (e, a, b, "to")] interface = {a, b, c} where not edge(a, b, "to")"#;
    assert!(
        on_graph(link)
            && !on_graph(&link.replace(r#"not edge(a, b, "to")"#, r#"not edge(a, b, "ot")"#))
    );
}

#[test]
fn a_count_may_move_to_another_item() {
    let ends = |rule: &str| {
        let rule = format!("Main = r! r(x, y, z, l: list; m: int; c: char; s, t: string) {rule}");
        check(&program(&rule), &options()).rule_sets()[0].termination().is_some()
    };
    let closure = "[(a, x) (b, y) (d, z) | (e, a, b, l) (f, b, d, l)] =>
        [(a, x) (b, y) (d, z) | (e, a, b, l) (f, b, d, l) (g, a, d, l)] interface = {a, b, d} where not edge(a, d, l)";
    for (rule, edit) in [
        (
            "[(a, x) | (e, a, a, m)] => [(a, x) | (e, a, a, m+1)] interface = {a} where m < 3",
            ["m+1)", "m+1) (f, a, a, m)"],
        ),
        (
            "[(a, m # red)|] => [(a, m) (b, m-1 # red)|] interface = {a} where m > 0",
            ["(a, m)", "(a, m # red)"],
        ),
        (
            "[(a(R), m)|] => [(a, m) (b(R), m+1)|] interface = {a} where m < 10",
            ["m < 10", "m > 10"],
        ),
        ("[(a, c.s:t)|] => [(a, s:c.t)|] interface = {a}", ["s:c.t", "c.t:s"]),
        (
            "[(a, x) (b, y)|] => [(a, x) (b, y) | (e, a, b, x)] interface = {a, b} where not edge(a, b, x)",
            ["b, x)]", "b, y)]"],
        ),
        (closure, ["(g, a, d, l)", "(g, a, d, l:1)"]),
        (closure, ["(e, a, b, l) (f, b, d, l) (g", "(f, d, b, l) (g"]),
    ] {
        let edited = rule.replace(edit[0], edit[1]);
        assert!(ends(rule) && !ends(&edited), "{edited}");
    }
}

#[test]
fn linear_equations_are_solved() {
    let verdict = |a: &str, b: &str| {
        let rules = [(1, a), (2, b)]
            .map(|(result, condition)| format!("m:n => {result} where {condition}"));
        check(&on_one_node(&rules.each_ref().map(String::as_str)), &options()).verdict()
    };
    assert_eq!(verdict("1234*m + 2345*n = 1", "m > 5000"), Verdict::NotConfluent);
    assert_eq!(verdict("1234*m + 2345*n = 1", "m >= 0 and m < 100"), Verdict::Confluent);
    assert_eq!(verdict("2257*m + 3678*n < 0", "m >= 0"), Verdict::NotConfluent);
    assert_eq!(verdict("4*m + 3*n >= 2 and m != 1", "m >= -1 and n != 1"), Verdict::NotConfluent);
    let thin = "1234*m - 2345*n >= 5 and 1234*m - 2345*n <= 6";
    assert_eq!(verdict(thin, "m > 5000"), Verdict::NotConfluent);
    assert_eq!(verdict("7*m + 11*n >= 5 and 7*m + 11*n <= 5", "3*m + 5*n = 2"), Verdict::Confluent);
}

#[test]
fn termination_is_never_claimed_for_a_rule_that_can_go_on() {
    for rule in [
        "x:m => m:x",
        "m:x => x:x",
        "x # any => x # red",
        "c.s => s.s",
        "m => m-1 where m != 0",
        "m => -m",
        "m => m+1 where m != 10",
        "m => m+1 where m > 10",
        "m:n => m+1:n+1 where m < n",
        "m:n => m+n:n where m < 10",
        "m:n => m+1:2*n where m < n*n",
        "m:n => n:m where m > n and n > 0 or m < 0",
    ] {
        assert_eq!(
            check(&on_one_node(&[rule]), &options()).rule_sets()[0].termination(),
            None,
            "{rule}"
        );
    }
    let rooting = "Main = r! r(x: list) [(a, x)|] => [(a(R), x)|] interface = {a}";
    assert_eq!(check(&program(rooting), &options()).verdict(), Verdict::Unknown);
    assert_eq!(
        check(&program(rooting).reflecting_roots(), &options()).verdict(),
        Verdict::Confluent
    );
}

#[test]
fn a_verdict_on_the_loops_alone_names_the_other_choices() {
    let rules =
        "\ngood() [(a, 1)|] => [|] interface = {}\nbad() [(a, 1)|] => [(a, 2)|] interface = {a}";
    let loops = options().loops_only(true);
    let analysis = |main: &str| check(&program(&format!("Main = {main}{rules}")), &loops);
    let mixed = analysis("good!; bad or skip; (good; P!)! P = bad Unused = {good, bad}!");
    assert_eq!((mixed.verdict(), mixed.rule_sets().len()), (Verdict::Confluent, 2));
    assert!(
        ["`or` (line 1)", "the match of bad", "a loop over more"]
            .iter()
            .all(|choice| mixed.notes()[1].contains(choice))
    );
    assert_eq!(analysis("good!; if {good, bad}! then skip").verdict(), Verdict::NotConfluent);
    assert_eq!(
        analysis("(good; bad)!").reason().unwrap(),
        "the program has no loop over a rule set"
    );
}

#[derive(Debug)]
struct Always(Answer);

impl Solver for Always {
    fn solve(&self, _: &Query, _: Duration) -> Answer {
        self.0.clone()
    }
}

#[test]
fn no_answer_and_a_false_model_both_mean_unknown() {
    let rules = on_one_node(&["m => m/2*2 # red", "m => m # red where m/2 = (m+1)/2 and m >= 0"]);
    for answer in [Answer::Unknown, Answer::Satisfiable(vec![7; 3])] {
        let analysis = check(&rules, &AnalysisOptions::new().solver(Arc::new(Always(answer))));
        assert_eq!(analysis.verdict(), Verdict::Unknown);
    }
    assert_eq!(
        check(&rules, &options().timeout(Duration::ZERO)).reason().unwrap(),
        "the time ran out"
    );
}

#[test]
fn a_match_whose_result_is_thrown_away_is_no_choice() {
    let rules = String::from_iter(
        ["p", "q", "r"].map(|name| format!(" {name}() [(a, 1)|] => [|] interface = {{}}")),
    ) + " divide(n: int) [(a, n)|] => [(a, 6/n)|] interface = {a}";
    for (main, expected) in [
        ("if {p, q} then fail", &[][..]),
        ("if (p; q) then r", &["p", "r"]),
        ("if (if p then q else r) then skip", &[]),
        ("if (try p then q) then skip", &["p"]),
        ("try p", &["p"]),
        ("if divide then skip", &["divide"]),
        ("if {p, divide} then skip", &["{p, divide}"]),
        ("if P then P P = q", &["q"]),
    ] {
        let analysis = check(&program(&format!("Main = {main}{rules}")), &options());
        let expected = expected.iter().map(|name| format!("the match of {name} (line 1)"));
        assert_eq!(analysis.other_choices(), Vec::from_iter(expected), "{main}");
    }
}

#[test]
fn a_witness_has_plain_labels_and_names_its_pair() {
    let text = "Main = r!
        r(e, x: list) [(a, x)|(l, a, a, e)] => [(a, e # red)|] interface = {a}";
    let analysis = check(&program(text), &options());
    let set = analysis.refuted().unwrap();
    let graph = set.witness().unwrap().graph().to_string();
    assert_eq!(graph, r#"[ (0, "a") | (0, 0, 0, "b") (1, 0, 0, "c") ]"#);
    assert_eq!(set.witness_pair(), Some(analysis.pairs()[0].number()));
}

const COLOURS: &str = "
    red_(x: list) [(a, x)|] => [(a, x # red)|] interface = {a}
    blue_(x: list) [(a, x)|] => [(a, x # blue)|] interface = {a}
    wash(x: list) [(a, x # any)|] => [(a, x)|] interface = {a}
    has(x: list) [(a, x # grey)|] => [(a, x # grey)|] interface = {a}
    new() [|] => [(a, 1)|] interface = {}";

#[test]
fn the_verdict_is_about_the_whole_program() {
    use Verdict::{Confluent, NotConfluent, Unknown};
    for (main, verdict) in [
        ("(red_ or blue_); wash; red_!", NotConfluent),
        ("red_", NotConfluent),
        ("skip or new", NotConfluent),
        ("if has then {red_, blue_}!", NotConfluent),
        ("(red_; break)!", NotConfluent),
        ("skip", Confluent),
        ("new; red_!; has; wash!", Confluent),
        ("if red_ then blue_! else new", Confluent),
        ("red_; red_!", Confluent),
        // Each has a choice or a loop with two results, none of which shows at the end.
        ("{red_, blue_}!; wash!", Unknown),
        ("red_!; {red_, blue_}!", Unknown),
        ("if {red_, blue_}! then new", Unknown),
        ("new or new", Unknown),
    ] {
        let analysis = check(&program(&format!("Main = {main} {COLOURS}")), &options());
        assert_eq!(analysis.verdict(), verdict, "{main}: {:?}", analysis.reason());
    }
}

#[test]
fn each_loop_keeps_its_verdict_and_a_run_that_may_fail_is_named() {
    let analysis = |main| check(&program(&format!("Main = {main} {COLOURS}")), &options());
    let washed = analysis("{red_, blue_}!; wash!");
    let verdicts = Vec::from_iter(washed.rule_sets().iter().map(|set| set.verdict()));
    assert_eq!(verdicts, [Verdict::NotConfluent, Verdict::Confluent]);
    assert!(washed.refuted().is_none());
    assert!(analysis("skip or fail").reason().unwrap().contains("on [ | ] one run fails"));
}

#[test]
fn rules_with_no_main_must_be_named() {
    let rules = program(COLOURS);
    assert!(rules.check(&options()).unwrap_err().message().contains("no `Main`"));
    assert!(rules.run("[|]", "host", &RunOptions::new()).is_err());
    assert_eq!(check(&rules, &options().rules(["red_"])).verdict(), Verdict::Confluent);
}

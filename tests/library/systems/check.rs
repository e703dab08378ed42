//! Confluence and conflicts.

use std::time::Duration;

use grafold::Verdict;
use grafold::analysis::{Analysis, RunOptions};
use grafold::conflicts::{ConflictKind, ConflictOptions};

use super::{gts, results};
use crate::solvers::options;

fn check(text: &str) -> Analysis {
    let (system, analysis) = (gts(text), gts(text).check(&options()).unwrap());
    if let Some(set) = analysis.refuted().filter(|set| set.has_two_normal_forms()) {
        assert!(
            results(&system, &format!("{} #", set.witness().unwrap().graph())).len() > 1,
            "{text}"
        );
    }
    analysis
}

fn witness(text: &str) -> String {
    check(text).refuted().expect(text).witness().unwrap().graph().to_string()
}

#[test]
fn rules_with_too_many_overlaps_still_give_a_witness_and_say_what_is_missing() {
    let analysis = check("rule r: E(a,b) E(b,c) E(c,d) E(d,e) E(e,f) E(f,g) => F(a,g)");
    assert_eq!((analysis.verdict(), analysis.is_complete()), (Verdict::NotConfluent, false));
    assert_eq!(analysis.reason().unwrap(), "the search for critical pairs reached its bound");
}

#[test]
fn a_weakly_joinable_pair_needs_surroundings_that_tell_its_sides_apart() {
    let turn = "matching injective; rule keep: U(a,b) => E(a,b); rule turn: U(a,b) => E(b,a)";
    assert_eq!((check(turn).counts().weak, witness(turn).as_str()), (1, "U(a,b) U(c,a)"));
    // Whatever is around it vanishes too, so there is no witness, and no proof either.
    let erased = check(&format!(
        "{turn}; rule erase: E(a,b) => E(a,a); rule end: E(a,a) => drop a; rule cut: E(a,b) => a; dangling delete"
    ));
    assert_ne!(erased.verdict(), Verdict::Confluent);
}

#[test]
fn a_join_may_not_delete_a_node_that_could_have_more_edges() {
    let rules = "rule a: S(x) => A(x); rule b: S(x) => B(x); rule c: A(x) => drop x; rule d: B(x) => drop x";
    assert_eq!((check(rules).counts().weak, witness(rules).as_str()), (1, "S(a) S(a)"));
    assert_eq!(check(&format!("dangling delete; {rules}")).counts().weak, 0);
}

#[test]
fn without_the_dangling_condition_both_paths_must_keep_the_same_nodes() {
    let rules = "rule a: S(x) => A(y) drop x; rule b: S(x) => A(x)";
    assert_eq!(check(rules).verdict(), Verdict::Confluent);
    assert_eq!(check(&format!("dangling delete; {rules}")).verdict(), Verdict::NotConfluent);
}

#[test]
fn a_negative_condition_can_block_a_join_in_a_larger_graph() {
    let rules = "rule pack: I(x) => P(x); rule wrap: I(x) => W(x); rule box: W(x) => P(x); unless F(x,y) G(y)";
    assert_eq!(witness(rules), "I(a) F(a,b) G(b)");
    // Not if the same surroundings block a first step, or if another rule takes over.
    assert_eq!(
        check(&rules.replace("=> W(x);", "=> W(x); unless F(x,z);")).verdict(),
        Verdict::Confluent
    );
    let other_way = check(&format!("{rules}; rule care: W(x) F(x,y) => P(x) F(x,y)"));
    assert_eq!(other_way.verdict(), Verdict::Confluent);
    assert!(other_way.pairs()[0].explanation().contains("2 cases"));
}

#[test]
fn a_rule_that_creates_what_another_forbids_is_in_conflict_with_it() {
    let rules = "rule a: A(x) => B(x); rule c: C(x) => D(x); unless B(y)";
    assert_eq!(witness(rules), "A(a) C(b)");
}

#[test]
fn matches_that_are_not_injective_have_pairs_of_their_own() {
    let rules = "rule a: E(x,y) => A(x); rule b: E(x,x) => B(x)";
    assert_eq!(witness(rules), "E(a,a)");
    assert_eq!(check(&format!("matching injective; {rules}")).verdict(), Verdict::Confluent);
}

#[test]
fn termination_is_proved_by_weights_or_assumed() {
    let termination = |text: &str| check(text).rule_sets()[0].termination().map(String::from);
    assert_eq!(
        termination("rule a: A(x) => B(x) B(x); rule b: B(x) => C(x,y)").unwrap(),
        "each step lowers the number of A edges, or keeps that and lowers the number of B edges"
    );
    assert!(
        termination("rule a: A(x) => B(x) B(x); rule b: B(x) B(x) B(x) => A(x)")
            .unwrap()
            .contains(" plus ")
    );
    let halve = "rule a: A(x) A(x) => B(x); rule b: B(x) => A(x)";
    assert!(
        termination(halve).is_some() && termination(&format!("identify all; {halve}")).is_none()
    );

    let closure = "rule t: E(a,b) E(b,c) => E(a,b) E(b,c) E(a,c) unless E(a,c)";
    assert!(termination(closure).unwrap().ends_with("E edges that can still be added"));
    assert_eq!(termination("rule t: a => M(a) b unless M(a)"), None);
    assert_eq!(termination("rule t: a => M(a) unless M(a); rule u: M(a) => a"), None);

    let swing = "rule a: A(x) => B(x); rule b: B(x) => A(x)";
    let assumed = gts(swing).check(&options().assume_terminating(true)).unwrap();
    assert_eq!(
        (assumed.verdict(), assumed.assumptions()),
        (Verdict::Confluent, &["the system terminates".to_owned()][..])
    );
}

#[test]
fn what_a_condition_says_is_missing_is_counted() {
    for (rules, ends) in [
        ("rule r: Box(b) => Box(b) Lid(b,l) unless Lid(b,other)", true),
        ("rule r: Box(b) => Box(b) Lid(b,l) Box(l) unless Lid(b,other)", false),
        ("rule r: Hub(x) => Hub(x) E(x,y) unless E(x,a) E(x,b) E(x,c)", true),
        ("rule r: Hub(x) => Hub(x) E(x,y) unless E(x,a) E(x,b); rule s: E(x,y) => x drop y", false),
        ("rule r: Hub(x) T(y) => Hub(x) T(y) E(x,y) unless E(x,a) E(x,b)", false),
        ("rule r: Box(b) Last(p) => Box(b) Next(p,l) Last(l) Lid(b,l) unless Lid(b,other)", true),
        ("rule r: => Root(x) unless Root(y)", true),
        (
            "rule r: x:Box => Lid(x,l:Cap) unless Lid(x,o:Cap); rule s: Lid(x:Box,l:Cap) => Lid(x,l) Seal(l,s:Wax) unless Seal(l,o:Wax)",
            true,
        ),
    ] {
        assert_eq!(check(rules).rule_sets()[0].termination().is_some(), ends, "{rules}");
    }
}

#[test]
fn rules_that_never_end_are_confluent_if_one_side_of_each_pair_is_short() {
    let swing = check("rule a: A(x) => B(x); rule b: B(x) => A(x)");
    assert_eq!((swing.verdict(), swing.rule_sets()[0].termination()), (Verdict::Confluent, None));
    assert!(swing.notes()[0].starts_with("It may not terminate"));
    let diamond = "rule a: S() => A(); rule b: S() => B(); rule c: A() => T(); rule d: B() => T(); rule e: T() => S()";
    assert_eq!(check(diamond).verdict(), Verdict::Confluent);
    let far = diamond
        .replace("B() => T()", "B() => C(); rule f: C() => D(); rule g: D() => T()")
        .replace("T() => S()", "T() => T()");
    assert!(check(&far).reason().unwrap().contains("termination is not proved"));
}

#[test]
fn local_confluence_is_not_enough() {
    let newman =
        check("rule a: B() => A(); rule b: B() => C(); rule c: C() => B(); rule d: C() => D()");
    assert_eq!((newman.counts().strong, newman.counts().total()), (2, 2));
    assert_eq!(newman.verdict(), Verdict::NotConfluent);
}

#[test]
fn results_that_go_round_in_circles_are_a_witness_too() {
    let analysis = check("rule a: S() => A(); rule b: S() => B(); rule spin: B() => B()");
    assert!(analysis.refuted().is_some_and(|set| !set.has_two_normal_forms()));
    let endless = check("rule a: S() => A(); rule b: S() => B(); rule grow: B() => B() x");
    assert_eq!((endless.verdict(), endless.counts().undecided), (Verdict::Unknown, 1));
}

#[test]
fn endless_pairs_do_not_hide_a_witness() {
    let endless = String::from_iter(
        (0..12).map(|n| format!("rule e{n}: S{n}() => G() x; rule f{n}: S{n}() => H(); ")),
    );
    assert_eq!(
        witness(&format!(
            "{endless} rule grow: G() => G() x; rule a: T() => A(); rule b: T() => B()"
        )),
        "T()"
    );
}

#[test]
fn the_options_choose_rules_and_exclude_pairs() {
    let system = gts("rule a: S(x) => A(x); rule b: S(x) => B(x)");
    assert_eq!(system.check(&options().rules(["a"])).unwrap().verdict(), Verdict::Confluent);
    let excluded = system.check(&options().exclude(1, "there is no S")).unwrap();
    assert_eq!(
        (excluded.verdict(), &*excluded.assumptions()[0]),
        (Verdict::Confluent, "pair 1 never arises: there is no S")
    );
    assert!(system.check(&options().exclude(2, "")).unwrap_err().message().contains("1 to 1"));
    assert!(system.check(&options().rules(["c"])).unwrap_err().message().contains("no rule `c`"));
    assert_eq!(
        system.check(&options().timeout(Duration::ZERO)).unwrap().verdict(),
        Verdict::Unknown
    );
}

#[test]
fn each_kind_of_conflict_and_dependency_is_found() {
    use ConflictKind::*;
    let system = gts(
        "rule link: A(x) y => E(x,y); rule kill: => z; rule lone: v => drop v; rule shy: B(x) => x; unless A(x); rule far: B(x) => B(x); unless E(x,y)",
    );
    let conflicts = system.conflicts(&ConflictOptions::new().injective(true));
    let count = |kind, names| {
        conflicts
            .cells()
            .iter()
            .find(|c| (c.kind(), c.names()) == (kind, names))
            .map_or(0, |c| c.count())
    };
    assert_eq!(count(DeleteUse, ["shy", "far"]), 1);
    assert_eq!(count(ProduceForbid, ["link", "far"]), 1);
    assert_eq!(count(ProduceDangling, ["link", "lone"]), 1);
    assert_eq!(count(ProduceUse, ["kill", "lone"]), 1);
    assert_eq!(count(DeleteForbid, ["link", "shy"]), 1);
    let both =
        gts("rule link: x y => E(x,x) drop y").conflicts(&ConflictOptions::new().injective(true));
    assert!(
        both.cells().iter().all(|cell| cell.kind() == DeleteUse),
        "AGG stops at the first kind"
    );
    assert!(
        system.conflicts(&ConflictOptions::new().timeout(Duration::ZERO)).incomplete().is_some()
    );
}

#[test]
fn a_run_keeps_names_and_stops_at_its_limit() {
    let walk = gts("rule step: At(x) Next(x,y) => At(y) drop x");
    let chain = String::from_iter((0..300).map(|n| format!("Next(n{n},n{}) ", n + 1)));
    let run = walk.run(format!("At(n0) {chain}"), "graph", &RunOptions::new()).unwrap();
    assert_eq!((run.results()[0].to_string().as_str(), run.steps()), ("At(n300)", 300));
    for all in [false, true] {
        let run = gts("rule grow: => x")
            .run("", "graph", &RunOptions::new().all(all).max_steps(9))
            .unwrap();
        assert_eq!(
            (run.results().len(), run.incomplete()),
            (0, Some("the limit of 9 steps was reached"))
        );
    }
}

#[test]
fn an_order_that_does_not_end_hides_no_result_of_a_system() {
    let ends = "rule b: A(x) => B(x); rule c: A(x) => C(x)";
    for (first, is_incomplete) in
        [("A(x) => D(x); rule d: D(x) => D(x) y", true), ("A(x) => A(x)", false)]
    {
        let system = gts(&format!("{ends}; rule a: {first}"));
        let run = system.run("A(a)", "graph", &RunOptions::new().all(true).max_steps(50)).unwrap();
        assert_eq!(Vec::from_iter(run.results().iter().map(ToString::to_string)), ["B(a)", "C(a)"]);
        assert_eq!((run.incomplete().is_some(), run.diverges()), (is_incomplete, !is_incomplete));
    }
}

#[test]
fn a_run_takes_a_start_graph_unless_that_is_in_doubt() {
    for (starts, name, expected) in [
        ("start A(p)", None, "B(p)"),
        ("start A(p); start A(q)", Some("2"), "B(q)"),
        (
            "start A(p); start A(q)",
            None,
            "test.gts has several start graphs; choose one of `1`, `2`",
        ),
        ("start A(p)", Some("2"), "test.gts has no start graph `2`, only `1`"),
        ("", None, "test.gts has no start graph; give a graph to start from"),
    ] {
        let run =
            gts(&format!("{starts}; rule r: A(x) => B(x)")).run_start(name, &RunOptions::new());
        let found = run.map_or_else(|error| error.to_string(), |run| run.results()[0].to_string());
        assert_eq!(found, expected);
    }
}

#[test]
fn a_search_that_stops_before_any_run_has_ended_still_gives_one_result() {
    let options = RunOptions::new().all(true).max_steps(4);
    let run = gts("rule r: A(x) => x").run("A(a) A(b) A(c)", "graph", &options).unwrap();
    assert_eq!(
        (run.results()[0].to_string().as_str(), run.incomplete().is_some()),
        ("a b c", true)
    );
}

#[test]
fn a_rule_depends_on_one_that_frees_the_node_which_it_deletes() {
    let dependencies = |lines: &str| {
        let system = gts(&format!("{lines}; rule cut: Wire(x,y) =>; rule sweep: x => drop x"));
        let conflicts = system.conflicts(&ConflictOptions::new());
        let cells = conflicts.cells().iter().filter(|cell| cell.kind().is_dependency());
        Vec::from_iter(cells.map(|cell| (cell.kind().to_string(), cell.rules(), cell.count())))
    };
    assert_eq!(dependencies("matching injective"), [("delete-dangling".into(), [0, 1], 2)]);
    assert_eq!(dependencies("")[0].2, 3, "the wire may be a loop");
    assert_eq!(dependencies("dangling delete"), []);
}

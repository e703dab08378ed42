//! What the reader of SMT-LIB refuses, and the public problems.

use grafold::entail::{Problem, ProveOptions, Validity};
use grafold::{ErrorKind, Format, Grammar};

use super::{HEAP, rules};
use crate::public_data::data;

/// Each of `commands` is on line 3.
#[track_caller]
fn assert_refusals(kind: ErrorKind, cases: &[(&str, &str)]) {
    for (commands, cause) in cases {
        let text = format!(
            "{HEAP}\n(declare-sort M 0) (declare-const x L) (declare-const m M)\n{commands} (check-sat)"
        );
        let error = Problem::parse(text, "f").expect_err(commands);
        assert!(error.message().contains(cause), "{error}");
        assert_eq!((error.kind(), error.place().unwrap().line()), (kind, 3), "{error}");
    }
}

#[test]
fn unsupported_features_are_refused_by_name() {
    assert_refusals(
        ErrorKind::Unsupported,
        &[
            ("(assert (wand emp emp))", "the magic wand"),
            (
                "(define-fun-rec r () Bool (sep r emp)) (assert (and (pto x (c x)) r))",
                "for separate parts of the heap write `sep`",
            ),
            ("(assert (sep (not emp) emp))", "the negation of `emp`"),
            ("(assert (not (and emp (not (exists ((y L)) (= x y))))))", "the negation of `exists`"),
            ("(assert (forall ((y L)) emp))", "`forall`"),
            ("(assert (let ((y x)) (exists ((x L)) (= x y))))", "to bind `x` again"),
            ("(assert (ite emp emp emp))", "`ite` with a condition on the heap"),
            ("(declare-const i Int)", "integers"),
            ("(assert (= x 1))", "integers"),
            ("(assert (< x x))", "integers"),
            ("(declare-const r Node)", "the record `Node` as a value"),
            ("(assert (= x (n x)))", "`n` in the place of a location"),
            ("(declare-sort P 1)", "a sort with parameters"),
            ("(declare-fun f (L) L)", "uninterpreted function"),
            ("(define-fun f () L x)", "`f`, which is no predicate"),
            ("(define-fun P () Bool (pto x (c x)))", "the constant `x` inside a predicate"),
            ("(push 1)", "the command `push`"),
        ],
    );
}

#[test]
fn errors_have_a_place_and_a_cause() {
    assert_refusals(
        ErrorKind::Invalid,
        &[
            ("(assert emp", "this `(` is not closed"),
            ("(assert emp))", "this `)` closes nothing"),
            ("(set-info :source |", "this `|` is not closed"),
            ("assert", "expected a command in parentheses, found `assert`"),
            ("(assert emp emp)", "`assert` cannot take 2 arguments"),
            ("(assert (= x y))", "undeclared variable `y`"),
            ("(assert (= x → x))", "U+2192"),
            ("(assert (P x))", "undeclared predicate `P`"),
            ("(define-fun P () Bool P)", "undeclared predicate `P`"),
            ("(assert x)", "expected a formula, found the location `x`"),
            ("(assert (= x nil m))", "wrong sort: expected `L`, found `M`"),
            ("(assert (pto x (c (as nil M))))", "wrong sort: expected `L`, found `M`"),
            ("(assert (pto m (c x)))", "gives `M` no constructor `c`"),
            ("(assert (pto x (d x)))", "`d` takes 2 arguments, but is given 1"),
            ("(declare-const x L)", "`x` is declared twice"),
            ("(declare-const nil L)", "`nil` is predefined"),
            ("(declare-heap (M Node))", "the heap is declared twice"),
            ("(define-fun P ((a L) (a L)) Bool emp)", "`a` is in this list twice"),
            ("(define-funs-rec ((P () Bool) (Q () Bool)) (emp))", "expected 2 formulas"),
        ],
    );
    assert_eq!(Problem::parse(HEAP, "f").unwrap_err().message(), "there is no `check-sat`");
}

#[test]
fn input_past_a_limit_is_refused() {
    let nested = |depth| format!("(assert {}emp{})", "(sep (or ".repeat(depth), "))".repeat(depth));
    assert!(Problem::parse(format!("{HEAP} {} (check-sat)", nested(199)), "f").is_ok());
    assert_refusals(
        ErrorKind::Limit,
        &[
            (&nested(100_000), "nested parentheses"),
            (&format!("(assert (sep {}))", "(or emp emp)".repeat(60)), "disjuncts"),
            (&format!("(assert (distinct {}))", "x ".repeat(100_000)), "terms in the normal forms"),
        ],
    );
}

#[test]
fn damaged_scripts_cause_no_panic() {
    let script = format!(
        "{HEAP} (define-funs-rec ((P ((x L) (y L)) Bool)) ((or (and (= x y) (_ emp L Node))
           (exists ((u L)) (and (distinct x nil) (sep (pto x (d u (as nil L))) (P u y)))))))
         (declare-const x L) (assert (P x x)) (assert (not (P x nil))) (check-sat)"
    );
    let script = script.replace('(', " ( ").replace(')', " ) ");
    let words: Vec<_> = script.split_whitespace().collect();
    let spare = [&words[..], &["", "()"].repeat(20)].concat();
    let (rng, mut accepted) = (&mut fastrand::Rng::with_seed(1), 0);
    for _ in 0..5_000 {
        let mut damaged = words.clone();
        for _ in 0..rng.usize(1..3) {
            damaged[rng.usize(..words.len())] = spare[rng.usize(..spare.len())];
        }
        let text = damaged.join(" ");
        let errors = [Problem::parse(&text, "f").err(), Grammar::parse_non_empty(&text, "f").err()];
        accepted += usize::from(errors[1].is_none());
        assert!(errors.iter().flatten().all(|error| error.place().is_some()), "{text}");
    }
    assert!(accepted > 100);
}

#[test]
#[ignore = "needs the public data"]
fn each_problem_of_sl_comp_is_read_and_only_disequalities_keep_it_from_being_a_grammar() {
    let files = std::fs::read_dir(data("../sl-comp/qf_shid_entl")).unwrap();
    let mut grammars = 0;
    for path in files.map(|file| file.unwrap().path()) {
        Problem::parse(std::fs::read(&path).unwrap(), &path.to_string_lossy()).unwrap();
        match Grammar::parse_non_empty(std::fs::read(&path).unwrap(), &path.to_string_lossy()) {
            Ok(grammar) => {
                let written = grammar.write(Format::Hrg).unwrap();
                let again = Grammar::parse(written.text(), Format::Hrg, "written").unwrap();
                assert_eq!(rules(&again), rules(&grammar), "{path:?}");
                Grammar::parse(grammar.write(Format::Smt2).unwrap().text(), Format::Smt2, "")
                    .unwrap();
                grammars += 1;
            }
            Err(error) => assert!(error.message().contains("the disequality of"), "{error}"),
        }
    }
    assert!(grammars > 0);
}

#[test]
fn spatial_formulas_with_no_recursion_describe_one_heap() {
    let head = "(declare-sort L 0) (declare-heap (L L)) (declare-const x L) (declare-const y L)
        (define-fun-rec any ((a L)) Bool (= a a)) (define-fun cell ((a L)) Bool (exists ((b L)) (pto a b)))
        (define-fun two () Bool (exists ((a L) (b L)) (sep (cell a) (cell b))))";
    for (assertions, is_sat) in [
        ("(assert (pto x y)) (assert sep.emp)", false),
        ("(assert (and (any x) (pto x x)))", true),
        ("(assert (and (pto x y) (pto y x) (distinct x y)))", false),
        ("(assert (and (sep (pto x y) true) (sep (pto y x) true) (distinct x y)))", true),
        ("(assert (and two (sep (pto x y) (pto y y))))", true),
        ("(assert (and two (cell x)))", false),
        ("(assert (and two (not (sep true (distinct x y))) (distinct y x)))", false),
        (
            "(assert (and (sep (cell x) true) (sep (cell y) true) two)) (assert (not (sep (cell x) (cell y))))",
            true,
        ),
        ("(assert (pto x y)) (assert (not (and (cell x) (sep true (pto x y)))))", false),
    ] {
        let problem = Problem::parse(format!("{head} {assertions} (check-sat)"), "f").unwrap();
        let expected = if is_sat { Validity::Invalid } else { Validity::Valid };
        assert_eq!(problem.solve(&ProveOptions::new()).verdict(), expected, "{assertions}");
    }
}

/// `even(a,b,a)` has no model, as each way to end it needs its first and last argument to differ.
#[test]
fn a_case_with_no_model_is_closed_inside_a_proof() {
    let text = "(declare-sort L 0) (declare-heap (L L)) (declare-const x L) (declare-const y L)
        (define-funs-rec ((even ((a L) (b L) (c L)) Bool) (odd ((a L) (b L) (c L)) Bool))
          ((or (and (= a b) (distinct a c) sep.emp) (exists ((n L)) (sep (pto n n) (odd a c b))))
           (exists ((n L)) (sep (pto n n) (even a c b)))))
        (define-fun p ((a L) (b L)) Bool (or (sep (even a b a) (pto b b)) (pto a b)))
        (assert (p x y)) (assert (not (pto x y))) (check-sat)";
    let found = Problem::parse(text, "f").unwrap().solve(&ProveOptions::new());
    assert_eq!(found.verdict(), Validity::Valid);
}

#[test]
fn a_long_chain_of_segments_has_few_cases_that_matter() {
    let constants = String::from_iter((0..62).map(|at| format!("(declare-const a{at} L)")));
    let chain = String::from_iter((0..60).map(|at| format!("(ls a{at} a{})", at + 1)));
    for (apart, expected) in [("a0 a60 a61", Validity::Valid), ("a0 a60", Validity::Invalid)] {
        let text = format!(
            "(declare-sort L 0) (declare-heap (L L)) {constants} (define-fun-rec ls ((a L) (b L)) Bool
               (or (and (= a b) sep.emp) (exists ((n L)) (and (distinct a b) (sep (pto a n) (ls n b))))))
             (assert (sep {chain} (ls a0 a61))) (assert (distinct {apart})) (check-sat) (get-value (a0))"
        );
        let found = Problem::parse(text, "f").unwrap().solve(&ProveOptions::new());
        assert_eq!(found.verdict(), expected, "{apart}");
    }
}

#[test]
fn a_cell_with_no_heap_asks_for_the_declaration() {
    let text = "(declare-sort L 0) (declare-const x L) (assert (pto x x)) (check-sat)";
    let error = Problem::parse(text, "f").unwrap_err();
    assert!(error.message().contains("`(declare-heap (L L))`"), "{error}");
}

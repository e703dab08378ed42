//! Predicates as grammars.

use grafold::{ErrorKind, Format, Grammar, Verdict};

use super::{HEAP, predicates, rules};
use crate::check;

const LS: &str = "(define-fun-rec ls ((x L) (y L)) Bool
    (or (and (= x y) emp) (exists ((u L)) (sep (pto x (c u)) (ls u y)))))";

#[test]
fn example_a_7_gives_two_graphs() {
    let grammar = predicates(
        "(define-fun sigma ((a L) (b L)) Bool (exists ((z L)) (pto z (d a b))))
         (define-fun phi ((x L)) Bool
           (sep (pto x (c nil)) (exists ((z L)) (or (sigma x z) (sigma z nil)))))",
    );
    assert_eq!(
        rules(&grammar.unwrap())[1..],
        ["phi(x) -> x.n=null sigma(x,z)", "phi(x) -> x.n=null sigma(z,null)"]
    );
}

#[test]
fn the_empty_list_is_inlined_into_its_callers() {
    let ring = "(define-fun ring ((x L)) Bool (exists ((u L)) (sep (pto x (c u)) (ls u x))))";
    let grammar = predicates(&format!("{LS} {ring}")).unwrap();
    assert_eq!(
        rules(&grammar),
        [
            "ls(x,y) -> x.n=y",
            "ls(x,y) -> x.n=u ls(u,y)",
            "ring(x) -> x.n=x",
            "ring(x) -> x.n=u ls(u,x)"
        ]
    );
    let [warning] = grammar.warnings() else { panic!("{:?}", grammar.warnings()) };
    assert!(
        warning.starts_with("f:2:17: the nonterminal `ls` lacks the empty heap in which x = y")
    );
    assert_eq!(check(&grammar).verdict(), Verdict::NotConfluent);
}

#[test]
fn equal_parameters_get_a_nonterminal_of_their_own() {
    let grammar = predicates(
        "(define-fun-rec to ((x L) (last L)) Bool (or (and (= x last) (pto x (c nil)))
           (exists ((u L) (v L)) (and (= u v) (sep (pto x (c u)) (to v last))))))",
    )
    .unwrap();
    assert_eq!(
        rules(&grammar),
        [
            "to(x,last) -> x.n=last to_x_is_last(last)",
            "to(x,last) -> x.n=u to(u,last)",
            "to_x_is_last(x) -> x.n=null"
        ]
    );
    assert!(grammar.warnings()[0].ends_with("in which x = last; they are `to_x_is_last`"));
}

#[test]
fn a_parameter_that_is_nil_in_some_cases_makes_an_alias() {
    let grammar = predicates(
        "(define-fun P ((x L) (y L)) Bool (or (pto x (c y)) (and (= y nil) (pto x (d x x)))))",
    );
    assert_eq!(
        rules(&grammar.unwrap()),
        [
            "unfold P(x,y) -> P_distinct(x,y)",
            "unfold P(x,null) -> P_y_is_null(x,null)",
            "P_distinct(x,y) -> x.n=y",
            "P_y_is_null(x,null) -> x.l=x x.r=x"
        ]
    );
}

#[test]
fn disequalities_that_cells_imply_are_dropped() {
    let grammar = predicates(&format!(
        "{LS} (define-fun P ((x L) (y L)) Bool
           (and (distinct x y nil) (sep (ls x nil) (pto y (c x)))))
         (define-fun Q ((x L)) Bool (and (distinct x x) (pto x (c x))))"
    ))
    .unwrap();
    assert_eq!(rules(&grammar)[2..], ["P(x,y) -> y.n=x ls(x,null)"]);
    assert!(grammar.warnings()[1].ends_with("this case of `Q` has no model, and gives no rule"));
}

#[test]
fn what_a_grammar_cannot_express_is_refused_by_name() {
    for (body, cause) in [
        ("(and (distinct x y) (pto x (c y)))", "the disequality of `x` and `y`"),
        ("(and (not (= y nil)) (pto x (c y)))", "the disequality of `y` and `null`"),
        ("(= x y)", "allows any heap"),
        ("(sep (pto x (c y)) true)", "allows any heap"),
        ("(sep (pto x (c y)) (pto x (d y y)))", "two records at one location"),
    ] {
        let text = format!("(define-fun P ((x L) (y L)) Bool (or (pto x (c x))\n{body}))");
        let error = predicates(&text).unwrap_err();
        assert_eq!((error.kind(), error.place().unwrap().line()), (ErrorKind::Unsupported, 3));
        assert!(error.message().contains(cause), "{error}");
    }
    for (record, cause) in [("e", "`e`, which has no fields"), ("(f x)", "`f` from `c`")] {
        let heap = HEAP.replace("(d ", "(e) (f (n L)) (d ");
        let text =
            format!("{heap} (define-fun P ((x L)) Bool (or (pto x (c x)) (pto x {record})))");
        let error = Grammar::parse(text, Format::Smt2, "f").unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
    assert_eq!(predicates("").unwrap_err().message(), "the script defines no predicate");
}

#[test]
fn too_many_ways_to_be_empty_are_refused() {
    let variables: String = (0..=40).map(|i| format!("(x{i} L)")).collect();
    let calls: String = (0..40).map(|i| format!("(ls x{i} x{})", i + 1)).collect();
    let text = format!("{LS} (define-fun P () Bool (exists ({variables}) (sep {calls})))");
    assert_eq!(predicates(&text).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let clean = format!("{HEAP}\n{}", LS.replace("ls", "größe"));
    let saved = format!("\u{feff}; é (\n{clean} ; )").replace('\n', "\r\n");
    let saved = saved.replacen("größe", "|gro\u{308}ße|", 1);
    let utf16: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let read = |bytes: &[u8]| rules(&Grammar::parse_non_empty(bytes, "f").unwrap());
    assert_eq!(read(clean.as_bytes())[0], "größe(x,y) -> x.n=y");
    assert_eq!(read(saved.as_bytes()), read(clean.as_bytes()));
    assert_eq!(read(&utf16), read(clean.as_bytes()));
}

//! Grammars as predicates.

use grafold::symbolic::SymbolicOptions;
use grafold::{ErrorKind, Format, Grammar, Merge};

use super::{DLL, lines, rules};
use crate::typeset::typeset;
use crate::{AWKWARD, hrg, named};

fn text(rules: &str, format: Format) -> String {
    hrg(rules).write(format).unwrap().text().to_owned()
}

#[test]
fn example_7_2_gives_the_predicate_of_example_3_4() {
    assert_eq!(
        lines(&text(DLL, Format::Sl)),
        [
            "dll(x1, x2) :=",
            "x1.n |-> x2 * x2.p |-> x1",
            r"\/ exists r. x1.n |-> r * r.p |-> x1 * dll(r, x2)"
        ]
    );
}

#[test]
fn disjuncts_share_their_parameters() {
    let grammar =
        "declare None(a); X(a:S,null) -> a.n=z:int_0; X(b:T,c:S) -> b.n=a c.n=emp:S; X(null,d) ->";
    assert_eq!(
        lines(&text(grammar, Format::Sl)),
        [
            "None(x1) :=",
            "false",
            "X(a, c:S) :=",
            r"a:S /\ c = null /\ a.n |-> int_0",
            r#"\/ exists a_2:Node, "emp":S. a:T /\ a.n |-> a_2 * c.n |-> "emp""#,
            r"\/ a = null /\ emp",
        ]
    );
}

#[test]
fn each_export_says_what_it_keeps() {
    for format in [Format::Sl, Format::Tex, Format::Smt2] {
        let written = hrg("L(a,b) -> a.n=b; unfold M(a) -> a.n[\"1\"]=a").write(format).unwrap();
        assert!(written.text().contains("models without aliasing"));
        let [aliasing, folding, annotations] = written.warnings() else { panic!("{written:?}") };
        assert!(aliasing.contains("models without aliasing"));
        assert!(folding.starts_with("test.hrg:2:2: predicates do not say how to fold"));
        assert!(annotations.contains("annotations"));
        let bare = hrg("L(a,b) -> a.n=b null").write(format).unwrap();
        assert!(bare.warnings()[1].contains("a `null` on no edge only limits folding"));
        assert_eq!(hrg("L(a,null) -> a.n=a").write(format).unwrap().warnings().len(), 1);
    }
}

#[test]
fn smt_lib_has_a_sort_for_each_type_and_a_constructor_for_each_set_of_selectors() {
    let grammar = "X(a:S,null) -> a.n=null; X(a,b:T) -> a.m=b a.n=x X(x,null); E() ->";
    assert_eq!(
        lines(&text(grammar, Format::Smt2)),
        [
            "(set-logic QF_SHID)",
            "(declare-sort RefS 0)",
            "(declare-sort RefT 0)",
            "(declare-datatypes",
            "((S 0) (T 0))",
            "(((c_S (n RefS)) (c_S~2 (n~2 RefS) (m RefT)))",
            "((c_T))))",
            "(declare-heap (RefS S) (RefT T))",
            "(define-funs-rec",
            "((X ((a RefS) (b RefT)) Bool)",
            "(E () Bool))",
            "((or",
            "(and (= b (as nil RefT)) (pto a (c_S (as nil RefS))))",
            "(exists ((x RefS)) (sep (pto a (c_S~2 x b)) (X x (as nil RefT)))))",
            "(_ emp RefS S)))",
        ]
    );
}

#[test]
fn what_smt_lib_cannot_express_is_refused_by_name() {
    for (grammar, line, cause) in [
        (DLL, 2, "split between rules, since `pto` takes a whole record: `r` gets `n` in one"),
        ("A(a,b) -> a.n=b b.p=a; B(a) -> A(a,a)", 2, "split between rules"),
        ("A(a) -> a.n=z:int_0", 1, "the constant int_0"),
        ("A(a) -> a.n=a x", 1, "the node `x`, which is on no edge"),
        ("A(a:S) -> a.n=a; A(a:T) -> a.n=a", 2, "tentacle 1 of `A` has `S` and `T`"),
        ("A(a:S) -> a.n=a; A(a:S) -> a.n=x:T", 2, "`n` of `S` points to `S` and `T`"),
    ] {
        let error = hrg(grammar).write(Format::Smt2).unwrap_err();
        assert_eq!((error.kind(), error.place().unwrap().line()), (ErrorKind::Unsupported, line));
        assert!(error.message().contains(cause), "{error}");
        assert!(hrg(grammar).write(Format::Sl).is_ok());
    }
}

#[test]
fn names_come_back_from_smt_lib() {
    let reserved = ["sep", "nil", "Bool", "exists", "_", "a|b", "%7C", "x~2", "1st", ".", "a\nb;"];
    for name in AWKWARD.into_iter().chain(reserved) {
        let name = serde_json::to_string(name).unwrap();
        let text = "N(N:N,b:N) -> N.N=b\nN(N,b) -> N.N=x N(x,b)".replace('N', &name);
        let grammar = Grammar::parse(text, Format::Hrg, "f").unwrap();
        let written = grammar.write(Format::Smt2).unwrap();
        let again = Grammar::parse(written.text(), Format::Smt2, "f").unwrap();
        let [before, after] = [&grammar, &again].map(|g| g.write(Format::Hrg).unwrap());
        assert_eq!(after.text(), before.text(), "{}", written.text());
    }
}

#[test]
fn a_null_external_comes_back_from_smt_lib() {
    let grammar = hrg("T(r,null) -> r.l=null r.r=null; T(r,null) -> r.l=null r.r=x T(x,null)");
    let written = grammar.write(Format::Smt2).unwrap();
    assert_eq!(rules(&Grammar::parse(written.text(), Format::Smt2, "f").unwrap()), rules(&grammar));
}

#[test]
#[ignore = "needs pdflatex"]
fn predicates_and_rules_compile_and_their_names_stay_text() {
    use unicode_normalization::UnicodeNormalization;
    let constants = hrg("declare N(a); X(null,a:S) -> a.n=z:int_-1 x:T; X(b:S,a) ->");
    let local = hrg("L(a,b) -> a.n=b; L(a,b) -> a.n=x L(x,b); L(a,b) -> L(a,x) L(x,b)");
    for (name, grammar) in
        AWKWARD.map(|name| (name, named(name))).into_iter().chain([("X", constants), ("L", local)])
    {
        let rules = grammar.symbolic_rules(&SymbolicOptions::new().merge(Merge::All)).unwrap();
        for written in [grammar.write(Format::Tex), rules.write(Format::Tex)] {
            let printed = String::from_iter(typeset(written.unwrap().text()).nfc());
            assert!(printed.contains(&format!("{name}(")), "{name}: {printed}");
        }
    }
}

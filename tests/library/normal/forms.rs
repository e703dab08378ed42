//! `Grammar::normalize`

use grafold::normal::{NormalForm, NormalizeOptions, UnfoldOptions};
use grafold::{Error, ErrorKind, Format, Grammar};

use super::{DLL, FROM_THE_BACK, PARTLY_LINKED, lacking};
use crate::hrg;
use crate::public_data::data;

fn text(grammar: &Grammar) -> Vec<String> {
    grammar.rules().iter().map(ToString::to_string).collect()
}

/// The normal form, which must have all properties when it is read back, and be its own.
fn normal_form(grammar: &Grammar) -> Grammar {
    let normal = grammar.normalize(&NormalizeOptions::new()).unwrap().grammar().clone();
    for format in [Format::Hrg, Format::Json] {
        let again = Grammar::parse(normal.write(format).unwrap().text(), format, "normal").unwrap();
        assert_eq!(lacking(&again), [""; 0]);
        let twice = again.normalize(&NormalizeOptions::new()).unwrap();
        assert!(twice.steps().iter().all(|step| !step.changed()));
    }
    normal
}

fn after(step: NormalForm, rules: &str) -> Vec<String> {
    text(hrg(rules).normalize(&NormalizeOptions::new().step(step)).unwrap().grammar())
}

fn refusal(rules: &str) -> Error {
    hrg(rules).normalize(&NormalizeOptions::new()).unwrap_err()
}

#[test]
fn example_3_4_gets_the_rule_of_example_4_8() {
    let normal = text(&normal_form(&hrg(DLL)));
    assert_eq!(normal[..2], text(&hrg(DLL)));
    assert_eq!(normal[2..], ["dll(a,b) -> r.n=b b.p=r dll(a,r)"]);
    let complete = hrg(&format!("{DLL}; {FROM_THE_BACK}"));
    assert_eq!(text(&normal_form(&complete)), text(&complete));
}

#[test]
fn partly_linked_lists_are_split_and_the_old_name_is_an_alias() {
    let rules = format!("{DLL}; {PARTLY_LINKED}");
    assert_eq!(
        after(NormalForm::Typed, &rules)[2..],
        [
            "unfold list(a,b) -> list_1(a,b)",
            "unfold list(a,b) -> list_2(a,b)",
            "list_1(a,b) -> dll(a,b)",
            "list_1(a,b) -> a.n=r list_1(r,b)",
            "list_2(a,b) -> a.n=b",
            "list_2(a,b) -> a.n=r list_2(r,b)"
        ]
    );
    let count = |grammar: &Grammar| {
        let heap = grammar.parse_heap("@x=a @y=b list(a,b)", Format::Hrg, "heap").unwrap();
        grammar.unfold(&heap, &UnfoldOptions::new().up_to(6)).unwrap().heaps().len()
    };
    // So many single links and then so many double ones, with at most six pointers.
    assert_eq!([count(&hrg(&rules)), count(&normal_form(&hrg(&rules)))], [15, 15]);
}

#[test]
fn a_new_name_is_none_that_the_grammar_has_or_had() {
    let rules = "A(a) -> a.n=null; A(a) -> a.m=null; A_1(a) -> A_1(a); A_2(a) -> a.k=null";
    let normal = hrg(rules).normalize(&NormalizeOptions::new()).unwrap();
    assert_eq!(normal.steps()[0].removed(), ["A_1"]);
    assert_eq!(normal.steps()[1].added(), ["A_3", "A_4"]);
}

#[test]
fn each_step_does_its_own_work_and_no_other() {
    let rules = "A(a) -> B(a); A(a) -> a.n=x C(x); B(a) -> A(a); B(a) -> a.n=a; C(a) -> a.n=x C(x)";
    assert_eq!(
        after(NormalForm::Productive, rules),
        ["A(a) -> B(a)", "B(a) -> A(a)", "B(a) -> a.n=a"]
    );
    assert_eq!(after(NormalForm::Typed, rules), text(&hrg(rules)));
    assert_eq!(
        after(NormalForm::Increasing, rules),
        [
            "A(a) -> a.n=x C(x)",
            "A(a) -> a.n=a",
            "B(a) -> a.n=a",
            "B(a) -> a.n=x C(x)",
            "C(a) -> a.n=x C(x)"
        ]
    );
    assert_eq!(after(NormalForm::Greibach, rules), ["A(a) -> a.n=a", "B(a) -> a.n=a"]);
    let local = "A(a) -> a.n=a; A(a) -> A(a)";
    assert_eq!(after(NormalForm::Greibach, local), text(&hrg(local)));
}

#[test]
fn derivations_that_give_no_heap_are_dropped() {
    let rules = "A(a) -> a.n=null; A(a) -> a.m=null; B(a) -> a.n=a A(a)";
    assert_eq!(after(NormalForm::Typed, rules)[4..], ["B(a) -> a.n=a A_2(a)"]);
    let rules = "A(null) -> x.n=null; A(a) -> x.m=a; B(a) -> a.n=a A(a)";
    assert_eq!(after(NormalForm::Typed, rules)[4..], ["B(a) -> a.n=a A_2(a)"]);
}

#[test]
fn derived_rules_fold_no_more_than_their_sources() {
    let rules = "A(a,b) -> B(b,a); unfold B(a,b) -> a.n=b; B(a,b) -> a.n=a x.m=b only [[0,1],[0,0]]
                 C(a,b) -> D(a,b) only [[0,0]]; D(a,b) -> a.n=b";
    let found = after(NormalForm::Increasing, rules);
    assert_eq!(found[..2], ["unfold A(a,b) -> b.n=a", "A(a,b) -> b.n=b x.m=a only [[0,1]]"]);
    assert_eq!(found[4], "C(a,b) -> a.n=b only [[0,0]]");
}

#[test]
fn each_example_has_a_small_normal_form() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| Format::from_path(path) == Some(Format::Hrg)) {
        let grammar = Grammar::open(&path).unwrap();
        assert!(normal_form(&grammar).rules().len() <= 6 * grammar.rules().len(), "{path:?}");
    }
}

#[test]
fn edgeless_heaps_and_blocked_heaps_are_refused_by_name() {
    let error = refusal("T(r) -> r.l=x T(x); T(null) -> null");
    assert_eq!((error.kind(), error.place().unwrap().line()), (ErrorKind::Unsupported, 2));
    assert!(error.message().contains("`T` has an edgeless heap, by T#2"));

    let json = r#"[{"nonterminal": "A", "rank": 0, "rules": [], "blocked": [{"nodes": [], "externals": [], "variables": [], "selectors": [], "hyperedges": []}]}]"#;
    let blocking = Grammar::parse(json, Format::Json, "blocking.json").unwrap();
    let error = blocking.normalize(&NormalizeOptions::new()).unwrap_err();
    assert!(error.message().contains("`blocked`"));
}

#[test]
fn a_normal_form_that_explodes_ends_at_its_bound() {
    // Each of the 16 calls takes one of two types.
    let calls: String = (0..16).map(|i| format!(" a.s{i}=x{i} A(x{i})")).collect();
    let error = refusal(&format!("A(a) -> a.n=null; A(a) -> a.m=null; B(a) ->{calls}"));
    assert_eq!(error.kind(), ErrorKind::Limit);
    // Each level doubles the rules that write the selector at the top.
    let level = |i| format!("X{i}(a) -> X{0}(a) x.l=a; X{i}(a) -> X{0}(a) x.r=a;", i + 1);
    let levels: String = (0..60).map(level).collect::<String>().replace("x.r=a", "x.r=y y.l=a");
    assert_eq!(refusal(&format!("{levels} X60(a) -> a.n=null")).kind(), ErrorKind::Limit);
}

#[test]
#[ignore = "needs the public data"]
fn each_public_grammar_has_decided_properties_and_a_normal_form() {
    let files = ["", "sid-as-json"].into_iter().flat_map(|folder| data(folder).read_dir().unwrap());
    let grammars: Vec<_> =
        files.filter_map(|file| Grammar::open(file.unwrap().path()).ok()).collect();
    assert!(grammars.len() >= 20);
    for grammar in grammars {
        assert!(
            lacking(&grammar).iter().all(|lack| !lack.ends_with('?')),
            "{:?}",
            grammar.rules()[0].place()
        );
        normal_form(&grammar);
    }
}

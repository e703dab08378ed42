//! `Grammar::unfold`

use std::time::Duration;

use grafold::normal::{UnfoldOptions, Unfolded};
use grafold::{FoldOptions, Format};

use super::{DLL, FROM_THE_BACK};
use crate::{hrg, normal_forms};

fn unfold(rules: &str, heap: &str, options: UnfoldOptions) -> Unfolded {
    let grammar = hrg(rules);
    grammar.unfold(&grammar.parse_heap(heap, Format::Hrg, "heap").unwrap(), &options).unwrap()
}

fn heaps(found: &Unfolded) -> Vec<String> {
    assert_eq!(found.incomplete(), None);
    found.heaps().iter().map(|heap| found.grammar().write_heap(heap)).collect()
}

fn at(node: &str) -> UnfoldOptions {
    UnfoldOptions::new().at(node)
}

fn up_to(selectors: usize) -> UnfoldOptions {
    UnfoldOptions::new().up_to(selectors)
}

#[test]
fn example_4_1_folds_what_one_step_unfolds() {
    let found = heaps(&unfold(DLL, "@x=a @y=b dll(a,b)", UnfoldOptions::new()));
    assert_eq!(found, ["@x=a @y=b a.n=b b.p=a", "@x=a @y=b a.n=r r.p=a dll(r,b)"]);
    let [short, long] = [0, 1].map(|i| normal_forms(&hrg(DLL), &found[i], FoldOptions::new()));
    assert_eq!(short, ["@x=a @y=b dll(a,b)"]);
    // Example 4.9
    assert_eq!(long, ["@x=a @y=b dll(a,b)", "@x=a @y=b dll(r,b) dll(a,r)"]);
}

#[test]
fn example_4_6_stays_hidden_at_the_tail_without_the_normal_form() {
    let heap = "head.n=r r.p=head dll(r,tail)";
    assert_eq!(
        heaps(&unfold(DLL, heap, UnfoldOptions::new())),
        ["head.n=r r.p=head r.n=tail tail.p=r", "head.n=r r.p=head r.n=a a.p=r dll(a,tail)"]
    );
    let found = unfold(DLL, heap, at("tail"));
    assert!(found.took_normal_form() && found.new_rules().is_empty());
    assert_eq!(
        heaps(&found),
        ["head.n=r r.p=head r.n=tail tail.p=r", "head.n=r r.p=head a.n=tail tail.p=a dll(r,a)"]
    );
}

#[test]
fn example_4_8_takes_two_of_its_rules_at_each_end() {
    let rules = format!("{DLL}; {FROM_THE_BACK}");
    for (node, longer) in [("a", "a.n=r r.p=a dll(r,b)"), ("@y", "r.n=b b.p=r dll(a,r)")] {
        let found = unfold(&rules, "@y=b dll(a,b)", at(node));
        assert!(!found.took_normal_form());
        assert_eq!(heaps(&found), ["@y=b a.n=b b.p=a".to_owned(), format!("@y=b {longer}")]);
    }
    // A ring of one, of two, and of more.
    assert_eq!(heaps(&unfold(&rules, "dll(a,a)", at("a"))).len(), 3);
}

#[test]
fn a_case_split_names_the_rules_of_its_new_nonterminals() {
    let found = unfold("L(a) -> a.n=null; L(a) -> L(a) x.m=a", "L(p)", at("p"));
    assert_eq!(heaps(&found), ["p.n=null", "p.n=null L_1(p)"]);
    let rules: Vec<_> = found.new_rules().iter().map(ToString::to_string).collect();
    assert_eq!(rules, ["L_1(a) -> x.m=a", "L_1(a) -> x.m=a L_1(a)"]);
}

#[test]
fn a_rule_for_null_makes_its_node_null() {
    let rules = "T(null) -> null; T(r) -> r.l=x r.r=y T(x) T(y)";
    assert_eq!(
        heaps(&unfold(rules, "@v=a T(a)", at("a"))),
        ["@v=null", "@v=a a.l=x a.r=y T(x) T(y)"]
    );
    assert_eq!(heaps(&unfold(rules, "a.l=a T(a)", at("a"))), [""; 0]);
    // The Catalan numbers up to 42.
    assert_eq!(heaps(&unfold(rules, "T(a)", up_to(10))).len(), 1 + 1 + 2 + 5 + 14 + 42);
}

#[test]
fn each_heap_comes_once_however_many_derivations_it_has() {
    let lists = "L(a,b) -> a.n=b; L(a,b) -> L(a,x) L(x,b); L(a,b) -> L(a,b); L(a,b) -> L(a,b) E()
                 E() -> null; E() -> E() E()";
    let found = unfold(lists, "L(a,null)", up_to(30));
    assert_eq!(heaps(&found)[..2], ["a.n=null", "a.n=b b.n=null"]);
    assert!(found.heaps().iter().map(|heap| heap.edge_count()).eq(1..=30));
    // The rooted trees of two to seven nodes.
    let trees = "B(p) -> x.up=p; B(p) -> x.up=p B(x); B(p) -> B(p) B(p)";
    assert_eq!(heaps(&unfold(trees, "B(r)", up_to(6))).len(), 1 + 2 + 4 + 9 + 20 + 48);
}

#[test]
fn a_finite_language_is_complete_at_any_bound() {
    let rules = "A(a) -> a.n=x B(x) B(y); B(a) -> a.n=null; B(a) -> a.n=x C(x); C(a) -> a.n=x C(x)";
    assert_eq!(heaps(&unfold(rules, "A(a)", up_to(usize::MAX))), ["a.n=b b.n=null c.n=null"]);
    assert_eq!(heaps(&unfold(rules, "C(a)", up_to(usize::MAX))), [""; 0]);
}

#[test]
fn endless_heaps_of_one_size_and_a_timeout_leave_it_incomplete() {
    let found = unfold("A(a) -> a.n=null; A(a) -> A(a) x", "A(a)", up_to(1));
    assert!(found.heaps().len() > 10 && found.incomplete().unwrap().contains("without edges"));
    for options in [UnfoldOptions::new().up_to(1000), at("b")] {
        let found = unfold(DLL, "dll(a,b)", options.timeout(Duration::ZERO));
        assert_eq!(found.incomplete(), Some("the time ran out"));
    }
}

#[test]
fn a_timeout_holds_while_a_large_normal_form_is_examined() {
    let rules = "A(a,b) -> b.n=a; A(a,b) -> x.n=y C(b,a,y); A(a,b) -> b.n=b B(x)
        B(a) -> a.p=a; B(a) -> a.p=x C(a,x,a)
        C(a,b,c) -> c.n=b z; C(a,b,c) -> a.p=b A(b,x) A(x,c); C(a,b,c) -> b.p=c C(c,a,x)";
    let (start, timeout) = (std::time::Instant::now(), Duration::from_secs(1));
    unfold(rules, "@u=u @v=v @w=w C(v,u,w) C(v,u,w)", at("u").timeout(timeout));
    assert!(start.elapsed() < 2 * timeout, "{:?}", start.elapsed());
}

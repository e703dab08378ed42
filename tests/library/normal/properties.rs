//! `Grammar::properties`

use std::time::Duration;

use grafold::normal::{Property, PropertyOptions};

use super::{DLL, FROM_THE_BACK, PARTLY_LINKED, lacking};
use crate::hrg;

/// The message of each finding, and the end of each of its derivations.
fn reasons(rules: &str, property: Property) -> Vec<String> {
    let (grammar, mut lines) = (hrg(rules), Vec::new());
    for finding in grammar.properties(&PropertyOptions::new()).findings(property) {
        lines.push(format!("{}: {}", finding.place().line(), finding.message()));
        let ends = finding.derivations().iter().map(|found| found.steps().last().unwrap().1);
        lines.extend(ends.map(|heap| grammar.write_heap(heap)));
    }
    lines
}

#[test]
fn example_4_6_cannot_be_unfolded_at_its_tail_but_example_4_8_can() {
    assert_eq!(lacking(&hrg(DLL)), ["locally concretizable"]);
    assert_eq!(
        reasons(DLL, Property::LocallyConcretizable),
        [
            "2: dll#2 derives a heap that the rules that write {p} at tentacle 2 of `dll` do not",
            "a.n=r r.p=a r.n=b b.p=r"
        ]
    );
    assert_eq!(lacking(&hrg(&format!("{DLL}; {FROM_THE_BACK}"))), [""; 0]);
}

#[test]
fn figure_5_6_of_the_thesis_is_locally_concretizable() {
    let rules = "L(a,b) -> a.n=b; L(a,b) -> a.n=x L(x,b); L(a,b) -> L(a,x) L(x,b)";
    assert_eq!(lacking(&hrg(rules)), [""; 0]);
    let gap = rules.replace("a.n=x L(x,b)", "a.n=x x.n=y L(y,b)");
    assert_eq!(lacking(&hrg(&gap)), ["locally concretizable"]);
}

#[test]
fn local_rules_may_cover_a_call_that_has_too_few_of_its_own() {
    let rules = "L(a,b) -> a.n=b; L(a,b) -> a.n=x L(x,b); L(a,b) -> M(a,b)
                 M(a,b) -> a.n=b; M(a,b) -> M(a,x) x.n=b";
    assert_eq!(reasons(rules, Property::LocallyConcretizable).len(), 2);
    assert!(reasons(rules, Property::LocallyConcretizable)[0].starts_with("5: M#2"));
}

#[test]
fn no_proof_rests_on_a_tentacle_that_is_not_local() {
    // The local rule of M gives just the one heap of L's, but M has more.
    let rules = "L(a,b) -> a.n=b; L(a,b) -> M(a,b); M(a,b) -> a.n=b; M(a,b) -> M(a,x) x.n=b";
    let found = reasons(rules, Property::LocallyConcretizable);
    assert!(found[0].starts_with("2: L#2") && found[2].starts_with("4: M#2"), "{found:?}");
}

#[test]
fn a_rule_for_another_node_type_or_a_constant_is_not_covered() {
    for rules in [
        "A(a:S) -> a.n=null; A(a:T) -> B(a) x; B(a:T) -> a.n=null",
        "A(a,b) -> a.n=b x; A(a,null) -> B(a) x; B(a) -> a.n=null",
    ] {
        assert_eq!(lacking(&hrg(rules)), ["locally concretizable"], "{rules}");
    }
}

#[test]
fn partly_linked_lists_are_not_typed() {
    let rules = format!("{DLL}; {PARTLY_LINKED}");
    assert_eq!(lacking(&hrg(&rules)), ["typed", "increasing", "locally concretizable"]);
    assert_eq!(
        reasons(&rules, Property::Typed),
        ["4: tentacle 2 of `list` gets {p} by list#1, but {} by list#2", "a.n=b b.p=a", "a.n=b"]
    );
    let found = hrg(&rules).properties(&PropertyOptions::new());
    let types = found.nonterminals()[1].tentacles().iter();
    let types: Vec<_> =
        types.map(|at| (at.selectors().collect::<String>(), at.is_fixed())).collect();
    assert_eq!(types, [("n".to_owned(), true), ("p".to_owned(), false)]);
}

#[test]
fn a_nonterminal_without_a_heap_is_not_productive_and_its_callers_are_unreachable() {
    let rules = "A(a) -> a.n=null; A(a) -> a.n=x B(x); B(a) -> a.n=x B(x); declare C(a)";
    assert_eq!(lacking(&hrg(rules)), ["productive"]);
    assert_eq!(
        reasons(rules, Property::Productive),
        ["3: `B` derives no heap: B#1 needs `B` again", "4: `C` has no rules"]
    );
    assert_eq!(hrg(rules).properties(&PropertyOptions::new()).unreachable_rules(), [1, 2]);
}

#[test]
fn increasing_counts_new_nodes_and_edges_but_no_constants() {
    for (rule, is_increasing) in [
        ("X(a) -> X(a)", false),
        ("unfold X(a) -> X(a)", false),
        ("X(a) -> X(a) null", false),
        ("X(a) -> a", false),
        ("X(a) -> X(b)", true),
        ("X(a) -> X(a) X(a)", true),
    ] {
        let grammar = hrg(&format!("X(a) -> b.n=a; {rule}"));
        assert_eq!(lacking(&grammar).is_empty(), is_increasing, "{rule}");
    }
}

#[test]
fn a_selector_twice_or_on_a_constant_is_no_data_structure() {
    let twice = "L(a,b) -> a.n=b; R(a) -> L(a,x) L(x,a); R(a) -> a.n=x L(a,x)";
    assert_eq!(
        reasons(twice, Property::DataStructure),
        ["3: R#2 derives a graph that is no heap: node `a` has two selectors `n`", "a.n=x a.n=x"]
    );
    assert_eq!(hrg(twice).data_structure_flaw().unwrap().rule(), Some(2));
    let on_null = reasons("L(a,b) -> a.n=b; R(a) -> L(null,a)", Property::DataStructure);
    assert!(on_null[0].ends_with("the constant NULL cannot have a selector, but has `n`"));
}

#[test]
fn a_clash_that_no_derivation_completes_is_no_flaw() {
    let rules = "L(a,b) -> a.n=b; R(a) -> a.n=x L(a,x) R(x)";
    assert_eq!(lacking(&hrg(rules)), ["productive"]);
    assert!(hrg(rules).data_structure_flaw().is_none());
}

#[test]
fn an_alias_is_exempt_unless_it_is_called_or_folds() {
    let rules = "A(a) -> a.n=null; B(a) -> a.m=null; unfold X(a) -> A(a); unfold X(a) -> B(a)";
    assert_eq!(lacking(&hrg(rules)), [""; 0]);
    for other in [format!("{rules}; Y(a) -> a.n=x X(x)"), rules.replacen("unfold ", "", 1)] {
        assert_eq!(lacking(&hrg(&other)), ["typed", "increasing", "locally concretizable"]);
    }
}

#[test]
fn what_the_time_does_not_allow_is_not_decided() {
    let found = hrg(DLL).properties(&PropertyOptions::new().timeout(Duration::ZERO));
    let answers: Vec<_> = Property::ALL.iter().map(|&property| found.holds(property)).collect();
    assert_eq!(answers, [None, None, Some(true), Some(true), None]);
    assert_eq!(found.findings(Property::Typed)[0].message(), "the time ran out");
}

//! Grammars with a node on a tentacle where some rule has another type.

use grafold::normal::{NormalizeOptions, Property, PropertyOptions, UnfoldOptions};
use grafold::{ErrorKind, Format};

use super::lacking;
use crate::hrg;

/// `A(null)` has a heap that `A` on any other node lacks.
const THROUGH: &str = "A(a:S) -> B(a); B(a:S) -> a.n=a; B(a:T) -> x:S.p=x";

fn unfold(rules: &str, heap: &str, options: UnfoldOptions) -> Result<Vec<String>, grafold::Error> {
    let grammar = hrg(rules);
    let found = grammar.unfold(&grammar.parse_heap(heap, Format::Hrg, "heap")?, &options)?;
    Ok(found.heaps().iter().map(|heap| found.grammar().write_heap(heap)).collect())
}

fn small(rules: &str, heap: &str) -> Vec<String> {
    unfold(rules, heap, UnfoldOptions::new().up_to(2)).unwrap()
}

#[test]
fn null_passes_through_tentacles_of_different_types() {
    assert_eq!(small(THROUGH, "A(null)"), ["a:S.p=a"]);
    assert_eq!(small(THROUGH, "@u=u A(u)"), ["@u=u:S u.n=u"]);
}

#[test]
fn a_node_is_null_for_all_tentacles_if_one_makes_it_so() {
    for (head, calls) in [("B(a:T,null)", "B(a,a)"), ("B(null,a:T)", "B(a,a)")] {
        let rules = format!("A(a:S) -> {calls}; B(a:S,b:S) -> a.n=b b.n=a; {head} -> x:S.p=a");
        assert_eq!(small(&rules, "@u=u A(u)"), ["@u=null a:S.p=null"]);
        let normal = hrg(&rules).normalize(&NormalizeOptions::new()).unwrap();
        let normal = normal.grammar().write(Format::Hrg).unwrap();
        assert_eq!(small(normal.text(), "@u=u:S A(u)"), ["@u=null a:S.p=null"]);
    }
}

#[test]
fn heaps_that_only_null_has_are_refused_by_name() {
    let refusals = [
        hrg(THROUGH).normalize(&NormalizeOptions::new()).unwrap_err(),
        unfold(THROUGH, "@u=u A(u)", UnfoldOptions::new().at("u")).unwrap_err(),
    ];
    for error in refusals {
        assert_eq!((error.kind(), error.place().unwrap().line()), (ErrorKind::Unsupported, 1));
        assert!(error.message().starts_with("A#1 is ill-typed"), "{error}");
    }
    let found = hrg(THROUGH).properties(&PropertyOptions::new());
    assert_eq!(found.holds(Property::DataStructure), Some(true));
    let rules = "A(a:S) -> x:S.n=x B(a); B(a:S) -> x:S.n=a; B(a:T) -> x:S.p=x";
    assert_eq!(lacking(&hrg(rules)), ["typed?", "locally concretizable?"]);
    let found = hrg(rules).properties(&PropertyOptions::new());
    assert!(found.findings(Property::Typed)[0].message().starts_with("A#1 is ill-typed"));
}

#[test]
fn a_case_that_waits_for_null_is_refused_by_name() {
    let rules = "B(u:S,a:S) -> u.n=a; B(u:S,a:T) -> u.n=u; C(null) -> x:S.p=x";
    let error = unfold(rules, "B(u:S,a:S) C(a)", UnfoldOptions::new().at("u")).unwrap_err();
    assert!(error.message().starts_with("a case is ill-typed"), "{error}");
    assert_eq!(unfold(rules, "B(u:S,a:S)", UnfoldOptions::new().at("u")).unwrap().len(), 1);
}

#[test]
fn a_selector_that_reaches_null_through_another_type_is_a_flaw() {
    let rules = "A(a:S) -> x:S.n=x B(a); B(a:S) -> x:S.n=a; B(a:T) -> a.n=a";
    let is_sound = |rules| hrg(rules).has(Property::DataStructure, &PropertyOptions::new());
    assert_eq!(is_sound(rules), Some(true));
    let flawed = format!("{rules}; C() -> x:S.n=x A(null)");
    assert_eq!(is_sound(&flawed), Some(false));
    let normal = hrg(&flawed).normalize(&NormalizeOptions::new()).unwrap();
    assert_eq!(lacking(normal.grammar()), [""; 0]);
}

//! The analysis never hands the checker a false claim, so these tests do.

use super::{Move, witness};
use crate::{Format, Grammar, Merge};

/// Claims that `paths`, each a list of a rule and the names that its nodes match, show two normal
/// forms of `heap`. Returns the checker's objection.
fn objection(rules: &str, merge: Merge, heap: &str, paths: [&[(usize, &str)]; 2]) -> String {
    let grammar = Grammar::parse(rules, Format::Hrg, "rules").unwrap();
    let heap = grammar.parse_heap(heap, Format::Hrg, "heap").unwrap();
    let node = |name: &str| heap.nodes.iter().position(|node| node.name == name).unwrap();
    let claim =
        |&(rule, names): &(usize, &str)| Move { rule, image: names.split(' ').map(node).collect() };
    let paths = paths.map(|path| path.iter().map(claim).collect());
    witness(&grammar, merge, &heap, &paths).err().map_or("none".into(), |error| error.to_string())
}

const LIST: &str = "L(a,b) -> a.n=b \n L(a,b) -> a.n=x L(x,b)";

#[test]
fn a_true_witness_passes() {
    let paths: [&[_]; 2] = [&[(0, "p q")], &[(1, "p r q")]];
    assert_eq!(objection(LIST, Merge::Attestor, "p.n=q L(q,r)", paths), "none");
}

#[test]
fn folds_that_do_not_match_are_rejected() {
    for (rules, merge, heap, claim) in [
        (LIST, Merge::All, "p.n=q", (0, "q p")),
        (LIST, Merge::All, "@v=q p.n=q L(q,r)", (1, "p r q")),
        (LIST, Merge::All, "p.n=q L(q,r) s.n=q", (1, "p r q")),
        (LIST, Merge::All, "p.n=null L(null,r)", (1, "p r null")),
        (LIST, Merge::All, "p:Other.n=q", (0, "p q")),
        (LIST, Merge::None, "p.n=p", (0, "p p")),
        ("A(a,b) -> a.n=b b.m=a", Merge::Attestor, "p.n=p p.m=p", (0, "p p")),
        ("A(a,b) -> a.n=b only [[0,1]]", Merge::All, "p.n=p", (0, "p p")),
        ("unfold A(a,b) -> a.n=b", Merge::All, "p.n=q", (0, "p q")),
        ("A(a) -> A(a) A(a)", Merge::All, "A(p)", (0, "p")),
    ] {
        assert!(
            objection(rules, merge, heap, [&[claim], &[]]).contains("does not match"),
            "{heap}"
        );
    }
}

#[test]
fn an_end_that_still_folds_is_rejected() {
    let found = objection(LIST, Merge::Attestor, "p.n=q L(q,r)", [&[(0, "p q")], &[]]);
    assert!(found.contains("called a normal form"), "{found}");
}

#[test]
fn isomorphic_ends_are_rejected_unless_pins_tell_them_apart() {
    let rules = "B(a,b) -> a.n=x b.n=x";
    let paths: [&[_]; 2] = [&[(0, "p q u")], &[(0, "q p u")]];
    assert!(objection(rules, Merge::None, "p.n=u q.n=u", paths).contains("isomorphic"));
    assert_eq!(objection(rules, Merge::None, "@v=p p.n=u q.n=u", paths), "none");
}

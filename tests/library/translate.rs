//! Grammars as separation logic, and SMT-LIB.

mod export;
mod import;
mod rules;
mod smt;

use grafold::{Error, Format, Grammar};

/// One line, which declares locations `L` with the records `(c n)` and `(d l r)`.
const HEAP: &str = "(declare-sort L 0) (declare-datatype Node ((c (n L)) (d (l L) (r L)))) (declare-heap (L Node))";

/// Example 3.4 of "Generating inductive predicates for symbolic execution of pointer-manipulating
/// programs" (Jansen, Göbe and Noll), whose numbers the other examples have too.
const DLL: &str = "dll(x1,x2) -> x1.n=x2 x2.p=x1; dll(x1,x2) -> x1.n=r r.p=x1 dll(r,x2)";

/// The grammar of `definitions`, which start on line 2.
fn predicates(definitions: &str) -> Result<Grammar, Error> {
    Grammar::parse_non_empty(format!("{HEAP}\n{definitions}"), "f")
}

/// Without comments and empty lines.
fn lines(text: &str) -> Vec<&str> {
    text.lines()
        .filter(|line| !line.is_empty() && !line.starts_with(['#', ';']))
        .map(str::trim)
        .collect()
}

fn rules(grammar: &Grammar) -> Vec<String> {
    grammar.rules().iter().map(ToString::to_string).collect()
}

#[test]
fn sides_in_json_correspond_only_by_what_they_say() {
    let grammar = crate::hrg("L(a,b) -> a.next=b");
    let side = |name: &str, variables: &str, [from, to]: [u8; 2]| {
        let text = format!(
            r#"{{"nodes": [{{"type": "Node"{name}}}, {{"type": "Node"}}], "variables": [{variables}],
                "selectors": [{{"label": "next", "origin": {from}, "target": {to}}}]}}"#
        );
        grammar.parse_heap(text, Format::Json, "side").unwrap()
    };
    let holds_reversed = |name, variables| {
        let [left, right] = [[0, 1], [1, 0]].map(|ends| side(name, variables, ends));
        let found = grammar.entails(&left, &right, &grafold::entail::ProveOptions::new()).unwrap();
        found.verdict() == grafold::entail::Validity::Valid
    };
    assert!(holds_reversed("", ""));
    assert!(!holds_reversed("", r#"{"name": "v", "target": 0}"#));
    assert!(!holds_reversed(r#", "name": "a""#, ""));
    assert_eq!(side("", "", [0, 1]).to_string(), "a.next=b");
}

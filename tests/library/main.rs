//! The library through its public API: a few lines of text in, and the answer.

mod attestor;
mod bad_input;
mod check;
mod complete;
mod entails;
mod explore;
mod faithful;
mod fold;
mod formats;
mod ggx;
mod gp2;
#[path = "../support/ggx.rs"]
mod grammars;
mod gtxl;
mod hostile;
mod invariants;
mod java;
mod layers;
mod normal;
mod ordinary;
mod predicates;
mod public_data;
mod report;
mod scale;
mod slips;
#[path = "../support/solvers.rs"]
mod solvers;
mod systems;
mod translate;
mod typeset;
mod verify;
mod verify_gps;

use grafold::{CheckOptions, Confluence, FoldOptions, Format, Grammar};

/// Names that mean something in HTML, LaTeX, DOT or XML.
const AWKWARD: [&str; 6] = ["</script>", r"a_b%$\", "\"x\"", "Größe", "&lt{^}#~", r"\N--"];

/// A grammar that is not confluent, with `name` as a nonterminal, a type, a selector and a node.
fn named(name: &str) -> Grammar {
    let name = serde_json::to_string(name).unwrap();
    hrg(&"N(N:N,b:N) -> N.N=b; N(a,b) -> a.N=x N(x,b)".replace('N', &name))
}

/// Rules are separated by line breaks or semicolons.
fn hrg(rules: &str) -> Grammar {
    Grammar::parse(rules.replace(';', "\n"), Format::Hrg, "test.hrg").unwrap()
}

fn check(grammar: &Grammar) -> Confluence {
    grammar.check(&CheckOptions::new()).unwrap()
}

/// All normal forms of `heap`, as sorted text.
fn normal_forms(grammar: &Grammar, heap: &str, options: FoldOptions) -> Vec<String> {
    let heap = grammar.parse_heap(heap, Format::Hrg, "heap").unwrap();
    let folded = grammar.fold(&heap, &options.all(true)).unwrap();
    assert_eq!(folded.incomplete(), None);
    let mut forms: Vec<_> = folded.normal_forms().map(|form| grammar.write_heap(form)).collect();
    forms.sort();
    forms
}

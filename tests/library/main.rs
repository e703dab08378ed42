//! The library through its public API: a few lines of text in, and the answer.

mod bad_input;
mod check;
mod fold;
mod formats;
mod public_data;
mod scale;

use grafold::{CheckOptions, Confluence, FoldOptions, Format, Grammar};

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

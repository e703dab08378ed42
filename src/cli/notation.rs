//! How rules and steps appear in the output of every command.

use grafold::{Grammar, Step};
use serde_json::{Value, json};

/// `L#2 (list.hrg:7)`
pub fn rule_with_place(grammar: &Grammar, rule: usize) -> String {
    let rule = &grammar.rules()[rule];
    format!("{} ({}:{})", rule.name(), rule.place().file(), rule.place().line())
}

/// `L#2 (list.hrg:7) folds a.next=b L(b,c) to L(a,c)`
pub fn step_line(grammar: &Grammar, step: &Step) -> String {
    let [from, to] = [step.matched(), step.replacement()].map(|heap| grammar.write_heap(heap));
    format!("{} folds  {from}  to  {to}", rule_with_place(grammar, step.rule()))
}

/// `1 rule`, `2 rules`
pub fn counted(count: impl ToString, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

pub fn rule_json(grammar: &Grammar, index: usize) -> Value {
    let rule = &grammar.rules()[index];
    json!({
        "nonterminal": rule.nonterminal(),
        "number": rule.number(),
        "file": rule.place().file(),
        "line": rule.place().line(),
        "text": rule.to_string(),
    })
}

pub fn steps_json(grammar: &Grammar, steps: &[Step]) -> Value {
    let step = |step: &Step| {
        json!({
            "rule": rule_json(grammar, step.rule()),
            "matched": grammar.write_heap(step.matched()),
            "replacement": grammar.write_heap(step.replacement()),
            "result": step.result(),
        })
    };
    steps.iter().map(step).collect()
}

/// A command line that a shell splits into these words.
pub fn shell_line(words: Vec<&str>) -> String {
    shlex::Quoter::new().allow_nul(true).join(words).expect("all characters are allowed")
}

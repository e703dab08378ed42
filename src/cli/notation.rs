//! How rules, steps and verdicts appear in the output of every command.

use grafold::{CriticalPair, Format, Grammar, HostGraph, Joinability, Step, Verdict};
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

/// The warning that `grammar` is no data structure grammar.
pub fn flaw(grammar: &Grammar) -> Option<String> {
    let flaw = grammar.data_structure_flaw()?;
    Some(format!("{}: this is no data structure grammar, as {}", flaw.place(), flaw.message()))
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
            "matched_text": grammar.write_heap(step.matched()),
            "replacement_text": grammar.write_heap(step.replacement()),
            "result": step.result(),
            "result_text": grammar.write_heap(step.result()),
        })
    };
    steps.iter().map(step).collect()
}

pub fn verdict_json(verdict: Verdict) -> String {
    verdict.to_string().replace(' ', "-")
}

pub fn joinability_json(label: Joinability) -> &'static str {
    match label {
        Joinability::Strong => "strong",
        Joinability::Weak => "weak",
        Joinability::NotJoinable => "not-joinable",
        _ => "undecided",
    }
}

pub fn pair_json(grammar: &Grammar, pair: CriticalPair) -> Value {
    let heap = pair.heap();
    json!({
        "joinability": joinability_json(pair.joinability()),
        "rules": pair.rules().map(|rule| rule_json(grammar, rule)),
        "consistent": pair.is_consistent(),
        "graph": heap,
        "graph_text": grammar.write_heap(&heap),
        "sides_text": pair.sides().map(|side| grammar.write_heap(&side)),
    })
}

/// A graph that is empty has no text of its own.
pub fn graph_text(graph: &HostGraph) -> String {
    Some(graph.to_string()).filter(|text| !text.is_empty()).unwrap_or("# the empty graph".into())
}

/// `.a, .b or .c`, where `dot` is a dot.
pub fn extensions(formats: &[Format], dot: &str) -> String {
    let all = Vec::from_iter(formats.iter().map(|format| format!("{dot}{}", format.extension())));
    let (last, others) = all.split_last().expect("there is a format");
    if others.is_empty() { last.clone() } else { format!("{} or {last}", others.join(", ")) }
}

/// A command line that a shell splits into these words.
pub fn shell_line(words: Vec<&str>) -> String {
    shlex::Quoter::new().allow_nul(true).join(words).expect("all characters are allowed")
}

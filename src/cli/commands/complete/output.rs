//! The output of `grafold complete`, for people and as JSON.

use std::io::{self, Write};

use grafold::complete::{Completion, Language, NormalForms};
use grafold::{CriticalPair, Grammar, Heap};
use serde_json::{Value, json};

use crate::notation::{counted, pair_json, verdict_json};

const SHOWN_PAIRS: usize = 8;
const LISTED_PAIRS: usize = 1000;

fn blocked_pairs(completion: &Completion) -> usize {
    completion.confluence().pairs().filter(CriticalPair::is_blocked).count()
}

/// `name` is what the output calls the result.
pub fn write(out: &mut dyn Write, name: &str, completion: &Completion) -> io::Result<()> {
    let (result, grammar) = (completion.confluence(), completion.grammar());
    writeln!(out, "{name}: {}", completion.verdict())?;
    result.reason().iter().try_for_each(|reason| writeln!(out, "  {reason}"))?;
    result.assumptions().iter().try_for_each(|text| writeln!(out, "  assuming that {text}"))?;
    if completion.is_cut_short() {
        writeln!(out, "  the search was cut short; this is the best grammar so far")?;
    }
    completion
        .findings()
        .iter()
        .try_for_each(|(topic, text)| writeln!(out, "  {topic:24}{text}"))?;
    match completion.steps().len() {
        0 => writeln!(out, "\nThe grammar is unchanged.")?,
        count => writeln!(out, "\n{}:", counted(count, "step"))?,
    }
    completion.steps().iter().try_for_each(|step| writeln!(out, "  {step}"))?;
    if !completion.normal_forms().is_empty() {
        writeln!(out, "\nNormal forms:")?;
    }
    completion.folding().iter().try_for_each(|line| writeln!(out, "  {line}"))?;
    if !grammar.blocked().is_empty() {
        let heaps = counted(grammar.blocked().len(), "heap");
        let pairs = counted(blocked_pairs(completion), "pair");
        writeln!(out, "\nFolding is blocked on {heaps}, which covers {pairs}.")?;
    }
    let remaining = completion.remaining().count();
    if remaining > 0 {
        writeln!(out, "\n{}:", counted(remaining, "remaining pair"))?;
    }
    for pair in completion.remaining().take(SHOWN_PAIRS) {
        let [a, b] = pair.rules().map(|rule| grammar.rules()[rule].name());
        writeln!(
            out,
            "  {a} with {b}, {}:  {}",
            pair.joinability(),
            grammar.write_heap(&pair.heap())
        )?;
    }
    if remaining > SHOWN_PAIRS {
        writeln!(out, "  and {} more; check --pairs lists all", remaining - SHOWN_PAIRS)?;
    }
    Ok(())
}

pub fn to_json(completion: &Completion) -> Value {
    let (result, grammar) = (completion.confluence(), completion.grammar());
    let listed = completion.remaining().take(LISTED_PAIRS);
    let [before, after] = completion.locally_concretizable();
    json!({
        "verdict": verdict_json(completion.verdict()),
        "faithful": completion.is_faithful(),
        "remaining": completion.remaining().count(),
        "steps": completion.steps(),
        "complete": !completion.is_cut_short() && result.is_complete(),
        "reason": result.reason(),
        "doubt": completion.doubt(),
        "obstacle": completion.obstacle(),
        "assumptions": result.assumptions(),
        "rules": grammar.rules().len(),
        "instances": result.instances(),
        "pairs": result.counts(),
        "remaining_pairs": Value::from_iter(listed.map(|pair| pair_json(grammar, pair))),
        "blocking": {"heaps": grammar.blocked().len(), "pairs": blocked_pairs(completion)},
        "language": language(grammar, completion.language()),
        "normal_forms": Value::from_iter(completion.normal_forms().iter().map(|f| forms(grammar, f))),
        "plain_attestor": completion.suits_attestor(),
        "locally_concretizable": {"before": before, "after": after},
    })
}

fn language(grammar: &Grammar, language: &Language) -> Value {
    match language {
        Language::Kept => json!({"verdict": "kept"}),
        Language::Changed { nonterminal, heap, is_new, .. } => json!({
            "verdict": "changed",
            "nonterminal": nonterminal,
            "only_in": if *is_new { "output" } else { "input" },
            "graph": heap,
            "graph_text": grammar.write_heap(heap),
        }),
        Language::Unknown { reason, .. } => json!({"verdict": "unknown", "reason": reason}),
        _ => json!({"verdict": "unknown"}),
    }
}

fn forms(grammar: &Grammar, forms: &NormalForms) -> Value {
    let text = |heap: &Heap| grammar.write_heap(heap);
    json!({
        "nonterminal": forms.nonterminal(),
        "handle": forms.handle(),
        "handle_text": text(forms.handle()),
        "merged": forms.is_merged(),
        "forms": forms.forms(),
        "forms_text": Value::from_iter(forms.forms().iter().map(text)),
        "exact": forms.is_exact(),
    })
}

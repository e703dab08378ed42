//! The output of `grafold check --json` on a system or a program.

use grafold::Joinability;
use grafold::analysis::{Analysis, AnalyzedPair, Fork, RuleSet};
use serde_json::{Value, json};

use super::deadline::Deadline;
use crate::notation::{joinability_json, verdict_json};
use crate::rule_file::application_json;

/// Without `all_pairs`, it lists those that are not strongly joinable.
pub fn json(analysis: &Analysis, all_pairs: bool, deadline: Deadline) -> Value {
    let pairs = analysis
        .pairs()
        .iter()
        .filter(|pair| all_pairs || pair.joinability() != Joinability::Strong);
    let mut listed = Vec::new();
    let Ok(unlisted) = deadline.list(pairs, |found| {
        listed.push(pair(found));
        Ok::<_, std::convert::Infallible>(())
    });
    let mut fields = json!({
        "verdict": verdict_json(analysis.verdict()),
        "complete": analysis.is_complete(),
        "reason": analysis.reason(),
        "assumptions": analysis.assumptions(),
        "pairs": analysis.counts(),
        "witness": analysis.refuted().and_then(witness),
        "rule_sets": Value::from_iter(analysis.rule_sets().iter().map(rule_set)),
        "critical_pairs": null,
        "unlisted_pairs": unlisted,
        "other_choices": analysis.other_choices(),
        "notes": analysis.notes(),
    });
    // `json!` would copy the list.
    fields["critical_pairs"] = Value::Array(listed);
    fields
}

fn traces(fork: &Fork) -> Value {
    fork.paths().iter().map(|path| Value::from_iter(path.iter().map(application_json))).collect()
}

fn witness(set: &RuleSet) -> Option<Value> {
    let fork = set.witness()?;
    Some(json!({
        "graph": fork.graph(),
        "normal_forms": fork.ends(),
        "graph_text": fork.graph().to_string(),
        "normal_forms_text": fork.ends().map(ToString::to_string),
        "pair": set.witness_pair(),
        "are_normal": set.has_two_normal_forms(),
        "rules": Vec::from_iter(set.rules()),
        "traces": traces(fork),
    }))
}

fn rule_set(set: &RuleSet) -> Value {
    json!({
        "rules": Vec::from_iter(set.rules()),
        "verdict": verdict_json(set.verdict()),
        "reason": set.reason(),
        "termination": set.termination(),
        "pairs": set.counts(),
        "witness": witness(set),
    })
}

fn pair(pair: &AnalyzedPair) -> Value {
    let fork = pair.fork();
    json!({
        "number": pair.number(),
        "joinability": joinability_json(pair.joinability()),
        "rules": fork.paths().map(|path| path[0].rule()),
        "graph": fork.graph(),
        "graph_text": fork.graph().to_string(),
        "condition": pair.condition(),
        "explanation": pair.explanation(),
        "excluded": pair.exclusion(),
        "traces": traces(fork),
    })
}

//! The output of `grafold check --json`.

use grafold::{Cause, CriticalPair, Grammar, Joinability, Level, Stats, Verdict, Witness};
use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::check::Checked;
use crate::notation::{rule_json, steps_json};

#[derive(Serialize)]
pub struct Report<'a> {
    #[serde(flatten)]
    summary: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    critical_pairs: Option<Pairs<'a>>,
}

/// Written one at a time, since there may be millions.
struct Pairs<'a>(&'a Checked);

/// There can be as many causes as pairs; these are the ones with the smallest heaps.
const MOST_CAUSES: usize = 1000;

pub fn report(checked: &Checked, flaw: Option<String>) -> Report<'_> {
    let Checked { question, pairs, result, .. } = checked;
    let (grammar, causes) = (result.grammar(), result.causes());
    let listed: Vec<_> = causes.iter().take(MOST_CAUSES).map(|c| cause(grammar, c)).collect();
    let mut summary = json!({
        "verdict": verdict(result.verdict()),
        "complete": result.is_complete(),
        "reason": result.reason(),
        "merge": question.merge,
        "heaps": question.heaps,
        "assumptions": result.assumptions(),
        "rules": grammar.rules().len(),
        "instances": result.instances(),
        "pairs": result.counts(),
        "witness": result.witness().map(|w| witness(grammar, w)),
        "only_inconsistent_heaps_fail": result.fails_only_on_inconsistent_heaps(),
        "cause_count": causes.len(),
        "causes": listed,
        "warnings": ([grammar.warnings(), flaw.as_slice()].concat()),
    });
    if let Some(figures) = result.stats() {
        summary["stats"] = stats(figures);
    }
    Report { summary, critical_pairs: pairs.then_some(Pairs(checked)) }
}

pub fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Confluent => "confluent",
        Verdict::NotConfluent => "not-confluent",
        _ => "unknown",
    }
}

pub fn joinability(label: Joinability) -> &'static str {
    match label {
        Joinability::Strong => "strong",
        Joinability::Weak => "weak",
        Joinability::NotJoinable => "not_joinable",
        _ => "undecided",
    }
}

fn witness(grammar: &Grammar, witness: &Witness) -> Value {
    let sides = witness.derivations().each_ref();
    json!({
        "graph": witness.heap(),
        "normal_forms": sides.map(|side| side.normal_form()),
        "graph_text": grammar.write_heap(witness.heap()),
        "normal_forms_text": sides.map(|side| grammar.write_heap(side.normal_form())),
        "traces": sides.map(|side| steps_json(grammar, side.steps())),
    })
}

fn cause(grammar: &Grammar, cause: &Cause) -> Value {
    json!({
        "rules": cause.rules().map(|rule| rule_json(grammar, rule)),
        "pairs": cause.counts(),
        "consistent": cause.has_consistent_pair(),
        "graph_text": grammar.write_heap(&cause.smallest().heap()),
    })
}

pub fn pair(grammar: &Grammar, pair: CriticalPair) -> Value {
    let heap = pair.heap();
    json!({
        "joinability": joinability(pair.joinability()),
        "rules": pair.rules().map(|rule| rule_json(grammar, rule)),
        "consistent": pair.is_consistent(),
        "graph": heap,
        "graph_text": grammar.write_heap(&heap),
        "sides_text": pair.sides().map(|side| grammar.write_heap(&side)),
    })
}

impl Serialize for Pairs<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        for found in self.0.result.pairs() {
            list.serialize_element(&pair(self.0.result.grammar(), found))?;
        }
        list.end()
    }
}

fn stats(stats: &Stats) -> Value {
    let levels = |levels: &[Level]| -> Value {
        levels.iter().map(|level| json!({"kept": level.kept, "pruned": level.pruned})).collect()
    };
    json!({
        "seconds": {
            "preparation": stats.preparation.as_secs_f64(),
            "edge_overlaps": stats.edge_overlaps.as_secs_f64(),
            "node_overlaps": stats.node_overlaps.as_secs_f64(),
            "joinability": stats.joinability.as_secs_f64(),
        },
        "rule_pairs": stats.rule_pairs,
        "rule_pairs_tried": stats.rule_pairs_tried,
        "edge_levels": levels(&stats.edge_levels),
        "node_levels": levels(&stats.node_levels),
    })
}

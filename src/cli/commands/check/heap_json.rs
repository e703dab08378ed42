//! The output of `grafold check --json`.

use std::cell::Cell;

use grafold::{Cause, Grammar, Level, Stats, Witness};
use serde::ser::{SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::checked::Checked;
use crate::notation::{pair_json, rule_json, steps_json, verdict_json};

#[derive(Serialize)]
pub struct Report<'a> {
    #[serde(flatten)]
    summary: Value,
    #[serde(flatten)]
    listing: Option<Listing<'a>>,
}

/// The fields that `--pairs` adds.
struct Listing<'a>(&'a Checked);

/// Written one at a time, since there may be millions.
struct Pairs<'a> {
    checked: &'a Checked,
    unlisted: Cell<usize>,
}

/// There can be as many causes as pairs; these are the ones with the smallest heaps.
const MOST_CAUSES: usize = 1000;

pub fn report(checked: &Checked) -> Report<'_> {
    let Checked { question, pairs, result, .. } = checked;
    let (grammar, causes) = (result.grammar(), result.causes());
    let listed: Vec<_> = causes.iter().take(MOST_CAUSES).map(|c| cause(grammar, c)).collect();
    let mut summary = json!({
        "verdict": verdict_json(result.verdict()),
        "complete": result.is_complete(),
        "reason": result.reason(),
        "merge": question.merge,
        "heap_class": question.heaps,
        "assumptions": result.assumptions(),
        "rules": grammar.rules().len(),
        "instances": result.instances(),
        "pairs": result.counts(),
        "witness": result.witness().map(|w| witness(grammar, w)),
        "only_inconsistent_heaps_fail": result.fails_only_on_inconsistent_heaps(),
        "cause_count": causes.len(),
        "causes": listed,
    });
    if let Some(figures) = result.stats() {
        summary["stats"] = stats(figures);
    }
    Report { summary, listing: pairs.then_some(Listing(checked)) }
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

impl Serialize for Listing<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pairs = Pairs { checked: self.0, unlisted: Cell::new(0) };
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("critical_pairs", &pairs)?;
        fields.serialize_entry("unlisted_pairs", &pairs.unlisted)?;
        fields.end()
    }
}

impl Serialize for Pairs<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        let Checked { deadline, result, .. } = self.checked;
        self.unlisted.set(deadline.list((1u64..).zip(result.pairs()), |(number, found)| {
            let mut pair = pair_json(result.grammar(), found);
            pair["number"] = number.into();
            list.serialize_element(&pair)
        })?);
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

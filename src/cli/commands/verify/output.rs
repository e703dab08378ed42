//! The result of `grafold verify` as text and as JSON.

use std::io::{self, Write};

use grafold::analysis::Application;
use grafold::petri::{Marking, Outcome, PetriGraph, Round, Trace, Verification};
use serde_json::{Value, json};

/// Only so many of the notes, and of the last approximations, are printed.
const SHOWN: usize = 8;

pub fn text(out: &mut dyn Write, found: &Verification) -> io::Result<()> {
    writeln!(out, "{}: {}", found.verdict(), found.meaning())?;
    for outcome in found.outcomes() {
        if found.outcomes().len() > 1 {
            writeln!(out, "\nStart graph `{}`: {}", outcome.start(), outcome.verdict())?;
        }
        match outcome.trace() {
            Some(trace) => write_trace(out, trace)?,
            None => write_rounds(out, outcome.rounds())?,
        }
        writeln!(out, "{}", outcome.ground())?;
    }
    found.notes().iter().take(SHOWN).try_for_each(|note| writeln!(out, "note: {note}"))?;
    match found.notes().len().saturating_sub(SHOWN) {
        0 => Ok(()),
        more => writeln!(out, "note: {more} more, which --json lists"),
    }
}

fn write_trace(out: &mut dyn Write, trace: &Trace) -> io::Result<()> {
    let width = trace.steps().iter().map(|step| step.rule().chars().count()).fold(5, usize::max);
    writeln!(out, "     {:width$}  {}", "start", trace.start())?;
    let mut steps = (1..).zip(trace.steps());
    steps.try_for_each(|(at, step)| {
        writeln!(out, "{at:3}. {:width$}  {}", step.rule(), step.result())
    })
}

fn write_rounds(out: &mut dyn Write, rounds: &[Round]) -> io::Result<()> {
    for (at, round) in (1..).zip(rounds).skip(rounds.len().saturating_sub(SHOWN)) {
        writeln!(out, "Approximation {at}: {}", round.petri_graph().size())?;
        if let Some(run) = round.spurious_run() {
            writeln!(out, "  spurious run: {}", run.text())?;
            writeln!(out, "  as {run}")?;
        }
        round.refinement().map_or(Ok(()), |change| writeln!(out, "  next: {change}"))?;
    }
    Ok(())
}

pub fn json(found: &Verification) -> Value {
    let outcomes = found.outcomes();
    let worst = outcomes.iter().find(|outcome| outcome.verdict() == found.verdict());
    let refinements = outcomes.iter().flat_map(Outcome::rounds).filter_map(Round::refinement);
    json!({
        "verdict": found.verdict(),
        "trace": found.trace().map(rules),
        "reason": worst.and_then(Outcome::reason),
        "forbidden": found.forbidden(),
        "refinements": refinements.count(),
        "starts": Vec::from_iter(outcomes.iter().map(outcome)),
        "notes": found.notes(),
    })
}

fn rules(trace: &Trace) -> Vec<&str> {
    trace.steps().iter().map(Application::rule).collect()
}

fn outcome(outcome: &Outcome) -> Value {
    let graphs = outcome.trace().map(|trace| {
        Vec::from_iter(
            [trace.start()].into_iter().chain(trace.steps().iter().map(Application::result)),
        )
    });
    json!({
        "name": outcome.start(),
        "verdict": outcome.verdict(),
        "reason": outcome.reason(),
        "trace": outcome.trace().map(rules),
        "graphs": graphs,
        "graphs_text": graphs.as_ref().map(|graphs| Vec::from_iter(graphs.iter().map(ToString::to_string))),
        "violation": outcome.trace().map(Trace::violation),
        "checked": outcome.proof().is_some(),
        "petri_graph": outcome.petri_graph().map(petri_graph),
        "approximations": Vec::from_iter(outcome.rounds().iter().map(round)),
        "states": outcome.states(),
    })
}

fn round(round: &Round) -> Value {
    let petri = round.petri_graph();
    json!({
        "nodes": petri.graph().node_count(),
        "places": petri.net().place_count(),
        "transitions": petri.net().transitions().len(),
        "spurious_run": round.spurious_run().map(|run| run.rules()),
        "obstacle": round.spurious_run().map(ToString::to_string),
        "refinement": round.refinement(),
    })
}

/// A marking is a list of pairs of a place and its tokens.
pub fn petri_graph(petri: &PetriGraph) -> Value {
    let marking = |marking: &Marking| Vec::from_iter(marking.iter());
    let transitions = petri.rules().zip(petri.net().transitions()).map(|(rule, transition)| {
        json!({"rule": rule, "takes": marking(transition.takes()), "gives": marking(transition.gives())})
    });
    json!({
        "graph": petri.graph(),
        "places": petri.place_names(),
        "initial": marking(petri.net().initial()),
        "transitions": Vec::from_iter(transitions),
    })
}

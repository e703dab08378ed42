//! What `analyze` prints.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::PathBuf;

use grafold::java::{
    Counterexample, Findings, Invariant, JavaProgram, Judgement, Line, RunStep, Snapshot,
};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::notation::counted;

/// The terminal shows so many cases of an invariant, and so many steps at each end of a run.
const MOST_CASES: usize = 6;
const MOST_STEPS: usize = 25;
const WIDEST_HEAP: usize = 400;

fn line_json(line: &Line) -> Value {
    json!({"file": line.file(), "line": line.number(), "method": line.method()})
}

fn heap_json(heap: &Snapshot) -> Value {
    json!({"heap": heap.heap(), "facts": heap.facts(), "text": heap.to_string(), "formula": heap.formula()})
}

fn run_json(run: &Counterexample) -> Value {
    let step = |step: &RunStep| json!({"number": step.number(), "at": line_json(step.line()), "choices": step.choices(), "before": heap_json(step.before())});
    json!({
        "choices": run.choices(),
        "start": heap_json(run.start()),
        "ending": run.ending(),
        "exception": run.exception(),
        "length": run.length(),
        "steps": Value::from_iter(run.steps().iter().map(step)),
    })
}

pub fn json(findings: &Findings, test: Option<String>, output: Option<&PathBuf>) -> Value {
    let property = |own: &Judgement| {
        json!({
            "property": own.property(),
            "verdict": own.verdict(),
            "counterexample": own.counterexample().map(run_json),
            "reason": own.reason(),
            "growing_heap": own.growing_heap().map(heap_json),
            "vacuous": own.is_vacuous(),
            "notes": own.notes(),
        })
    };
    let invariant = |own: &Invariant| json!({"at": line_json(own.line()), "cases": Value::from_iter(own.heaps().iter().map(heap_json)), "omitted": own.omitted()});
    json!({
        "verdict": findings.verdict(),
        "method": findings.method(),
        "states": findings.states(),
        "properties": Value::from_iter(findings.properties().iter().map(property)),
        "repairs": findings.repairs(),
        "learned_rules": findings.learned_rules(),
        "output": output.map(|path| path.display().to_string()),
        "tracked": findings.tracked(),
        "invariants": Value::from_iter(findings.invariants().iter().map(invariant)),
        "test": test,
    })
}

/// Gives a line with its source text, where that can be read.
struct Sources<'a>(&'a JavaProgram, HashMap<String, Option<String>>);

impl Sources<'_> {
    fn show(&mut self, line: &Line) -> String {
        let source = self.1.entry(line.file().into()).or_insert_with(|| self.0.source(line.file()));
        let text =
            source.as_ref().and_then(|source| source.lines().nth(line.number().checked_sub(1)?));
        format!("{line}  {}", text.unwrap_or_default().trim().replace('\t', " "))
            .trim_end()
            .to_owned()
    }
}

pub fn text(
    out: &mut dyn Write,
    program: &JavaProgram,
    findings: &Findings,
    test: Option<&str>,
) -> io::Result<()> {
    writeln!(out, "{}: {}", findings.method(), findings.verdict())?;
    findings
        .repairs()
        .iter()
        .try_for_each(|repair| writeln!(out, "  The grammar was {repair}."))?;
    for own in findings.properties() {
        writeln!(out, "  {:7}  {}", own.verdict().to_string(), own.property())?;
        own.reason().iter().try_for_each(|reason| writeln!(out, "           {reason}"))?;
        own.growing_heap()
            .iter()
            .try_for_each(|heap| writeln!(out, "           one of them: {heap}"))?;
        own.notes().iter().try_for_each(|note| writeln!(out, "           note: {note}"))?;
    }
    writeln!(out, "  {}", counted(findings.states(), "state"))?;

    let mut sources = Sources(program, HashMap::new());
    let runs = Vec::from_iter(
        findings
            .properties()
            .iter()
            .filter_map(|own| Some((own.property(), own.counterexample()?))),
    );
    for invariant in findings.invariants().iter().filter(|_| runs.is_empty()) {
        writeln!(out, "\nInvariant at {}", sources.show(invariant.line()))?;
        let shown = &invariant.heaps()[..invariant.heaps().len().min(MOST_CASES)];
        for heap in shown {
            writeln!(out, "  {heap}")?;
            writeln!(out, "      {}", heap.formula())?;
        }
        let more = invariant.heaps().len() - shown.len() + invariant.omitted();
        (more > 0)
            .then(|| writeln!(out, "  or one of {more} more; see --report or --json"))
            .transpose()?;
    }
    for (property, run) in runs {
        writeln!(out, "\nA run that breaks `{property}`, with the heap before each line:")?;
        steps(out, &mut sources, run)?;
        writeln!(out, "  Then: {}.", run.ending())?;
        (!run.choices().is_empty())
            .then(|| writeln!(out, "  Choices: {}", run.choices().iter().join(",")))
            .transpose()?;
    }
    if let Some(command) = test {
        writeln!(out, "\nTo run it on a JVM:")?;
        writeln!(out, "  {command}")?;
    }
    Ok(())
}

fn steps(out: &mut dyn Write, sources: &mut Sources, run: &Counterexample) -> io::Result<()> {
    let (mut last, mut next) = (String::new(), 1);
    for step in run
        .steps()
        .iter()
        .filter(|step| step.number() <= MOST_STEPS || step.number() + MOST_STEPS > run.length())
    {
        if step.number() > next {
            writeln!(out, "  ... {}", counted(step.number() - next, "more step"))?;
        }
        let heap = step.before().to_string();
        match heap.char_indices().nth(WIDEST_HEAP) {
            _ if heap == last => {}
            Some((end, _)) => writeln!(out, "         {} ...", &heap[..end])?,
            None => writeln!(out, "         {heap}")?,
        }
        let choices = if step.choices().is_empty() {
            String::new()
        } else {
            format!("  [chooses {}]", step.choices().iter().join(", "))
        };
        writeln!(out, "  {:3}  {}{choices}", step.number(), sources.show(step.line()))?;
        (last, next) = (heap, step.number() + 1);
    }
    Ok(())
}

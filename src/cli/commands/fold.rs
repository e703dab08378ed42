//! `grafold fold`

use std::io::{self, Write};
use std::path::PathBuf;

use grafold::{FoldOptions, Folded, Grammar, Heap};
use serde_json::json;

use crate::common::{Common, MergeMode};
use crate::console::{Result, Status, print, print_json, warn};
use crate::input;
use crate::notation::{step_line, steps_json};

#[derive(clap::Args)]
pub struct Arguments {
    /// A grammar: .hrg, .json, .sid or .smt2, or - for standard input
    file: PathBuf,
    /// A heap such as '@head=a a.next=b', a file with one, or - for standard input
    heap: PathBuf,
    /// Find every normal form
    #[arg(long)]
    all: bool,
    /// Show each step
    #[arg(long)]
    trace: bool,
    /// Which external nodes of a rule may match the same node
    #[arg(long, value_enum, value_name = "WHICH", default_value_t)]
    merge: MergeMode,
    /// Fold by the plain grammar: without its limits on folding and its blocked heaps
    #[arg(long)]
    plain: bool,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Status> {
    let (grammar, heap) = input::grammar_and_heap(&arguments.file, common, &arguments.heap)?;
    let grammar = if arguments.plain { grammar.to_plain() } else { grammar };
    let options =
        FoldOptions::new().merge(arguments.merge.into()).all(arguments.all).trace(arguments.trace);
    let folded = grammar.fold(&heap, &common.timed(options, FoldOptions::timeout))?;
    warn(folded.warnings());
    if common.json {
        let traces = folded.derivations().iter().map(|d| steps_json(&grammar, d.steps()));
        print_json(&json!({
            "normal_forms": folded.normal_forms().collect::<Vec<_>>(),
            "normal_forms_text": folded.normal_forms().map(|heap| grammar.write_heap(heap)).collect::<Vec<_>>(),
            "traces": arguments.trace.then(|| traces.collect::<Vec<_>>()),
            "blocked": folded.is_blocked(),
            "complete": folded.incomplete().is_none(),
            "reason": folded.incomplete(),
        }))?;
    } else {
        print(|out| write_text(out, &grammar, arguments.trace.then_some(&heap), &folded))?;
    }
    Ok(Status::unless(folded.incomplete()))
}

/// One normal form a line; with `traced`, a paragraph of heaps and steps for each.
fn write_text(
    out: &mut dyn Write,
    grammar: &Grammar,
    traced: Option<&Heap>,
    folded: &Folded,
) -> io::Result<()> {
    for (number, derivation) in folded.derivations().iter().enumerate() {
        let Some(start) = traced else {
            writeln!(out, "{}", grammar.write_heap(derivation.normal_form()))?;
            continue;
        };
        writeln!(out, "{}{}", if number == 0 { "" } else { "\n" }, grammar.write_heap(start))?;
        for step in derivation.steps() {
            writeln!(out, "    # {}", step_line(grammar, step))?;
            writeln!(out, "{}", grammar.write_heap(step.result()))?;
        }
    }
    if folded.is_blocked() {
        writeln!(out, "# not folded: it contains a heap that the grammar blocks")?;
    }
    folded.incomplete().map_or(Ok(()), |reason| writeln!(out, "# incomplete: {reason}"))
}

//! `grafold run`

use std::path::PathBuf;

use grafold::analysis::RunOptions;

use crate::common::Common;
use crate::console::{Result, Status, note, print, print_json};
use crate::input;
use crate::input::Graph;
use crate::notation::graph_text;
use crate::rule_file::{RuleFile, Selection};

#[derive(clap::Args)]
pub struct Arguments {
    /// A GP 2 program, or the rules of a .gts or .ggx file
    program: PathBuf,
    /// The graph to start from: a file, - for standard input, or text such as '[ (0, 5) | ]'
    host: PathBuf,
    /// Find every result, up to isomorphism
    #[arg(long)]
    all: bool,
    /// Stop after so many applications of rules
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    max_steps: u64,
    #[command(flatten)]
    selection: Selection,
}

pub fn run(
    Arguments { program, host, all, max_steps, selection }: &Arguments,
    common: &Common,
) -> Result<Status> {
    input::require_one_standard(&[program, host])?;
    let rules = RuleFile::open(program, common.from, selection)?;
    let Graph { text, name, .. } = Graph::new(host, "<graph>")?;
    let options = RunOptions::new().all(*all).max_steps(*max_steps);
    let options = selection.rules.iter().fold(options, RunOptions::rules);
    let options = common.timed(options, RunOptions::timeout);
    let run = match &rules {
        RuleFile::System(system) => system.run(text, &name, &options)?,
        RuleFile::Program(program) => program.run(text, &name, &options)?,
    };

    if common.json {
        print_json(&serde_json::json!({
            "graph": run.results().first(),
            "graph_text": run.results().first().map(ToString::to_string),
        "graphs": run.results(),
        "graphs_text": Vec::from_iter(run.results().iter().map(ToString::to_string)),
            "fails": run.fails(),
            "complete": run.incomplete().is_none(),
            "reason": run.incomplete(),
            "step_count": run.steps(),
            "warnings": rules.warnings(),
        }))?;
    } else {
        print(|out| {
            run.results().iter().try_for_each(|graph| writeln!(out, "{}", graph_text(graph)))?;
            if run.fails() { writeln!(out, "fail") } else { Ok(()) }
        })?;
        match run.incomplete() {
            Some(reason) => note(format_args!("incomplete: {reason}")),
            None if run.results().is_empty() && !run.fails() => note("no run ends"),
            None => {}
        }
    }
    Ok(match run.incomplete() {
        Some(_) => Status::Unknown,
        None if run.results().is_empty() => Status::No,
        None => Status::Yes,
    })
}

//! `grafold run`

use std::path::PathBuf;

use grafold::RunOptions;

use crate::analyze_text::graph_text;
use crate::arguments::Common;
use crate::rule_file::{RuleFile, Selection};
use crate::{Result, Status, files};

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
    if files::is_standard(program) && files::is_standard(host) {
        return Err("only one of the program and the graph can be standard input".into());
    }
    let rules = RuleFile::open(program, common.from, selection)?;
    let written =
        host.to_str().filter(|text| !host.exists() && text.contains([' ', '(', '[', '#']));
    let (text, name) = match written {
        Some(text) => (text.into(), "<graph>".to_owned()),
        None => (files::read(host)?, files::name(host)),
    };
    let options = RunOptions::new().all(*all).max_steps(*max_steps);
    let options = selection.rules.iter().fold(options, RunOptions::rules);
    let options = common.timeout.into_iter().fold(options, RunOptions::timeout);
    let run = match &rules {
        RuleFile::System(system) => system.run(text, &name, &options)?,
        RuleFile::Program(program) => program.run(text, &name, &options)?,
    };

    if common.json {
        crate::print_json(&serde_json::json!({
            "graph": run.results().first(),
            "graphs": run.results(),
            "fails": run.fails(),
            "complete": run.incomplete().is_none(),
            "reason": run.incomplete(),
            "steps": run.steps(),
            "warnings": rules.warnings(),
        }))?;
    } else {
        crate::print(|out| {
            run.results().iter().try_for_each(|graph| writeln!(out, "{}", graph_text(graph)))?;
            if run.fails() { writeln!(out, "fail") } else { Ok(()) }
        })?;
        match run.incomplete() {
            Some(reason) => crate::note(format_args!("incomplete: {reason}")),
            None if run.results().is_empty() && !run.fails() => crate::note("no run ends"),
            None => {}
        }
    }
    Ok(match run.incomplete() {
        Some(_) => Status::Unknown,
        None if run.results().is_empty() => Status::No,
        None => Status::Yes,
    })
}

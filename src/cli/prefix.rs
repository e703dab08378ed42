//! `grafold prefix`

use std::path::PathBuf;
use std::time::Instant;

use grafold::petri::PrefixOptions;

use crate::arguments::Common;
use crate::verify::{Output, output, rules};
use crate::{Result, Status, files, progress, verify_output};

/// `--graphs` goes through at most so many markings.
const MOST_MARKINGS: usize = 200_000;

#[derive(clap::Args)]
pub struct Arguments {
    /// A rewriting system: .gts, .ggx or GTXL (.xml), or - for standard input
    file: PathBuf,
    /// The start graph, if there are several
    #[arg(long, value_name = "NAME")]
    start: Option<String>,
    /// Stop after N events [default: 5000]
    #[arg(long, value_name = "N")]
    max_events: Option<usize>,
    /// Also list the graphs that the prefix represents
    #[arg(long)]
    graphs: bool,
    /// Write the prefix as .gxl or .dot, or its net as .pnml; may be repeated
    #[arg(short, long, value_name = "OUT", value_parser = output)]
    output: Vec<Output>,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Status> {
    files::spare([&arguments.file], arguments.output.iter().map(|(path, _)| path))?;
    let (began, system) =
        (Instant::now(), rules(&arguments.file, arguments.start.as_deref(), common)?);
    let options = common.timeout.into_iter().fold(PrefixOptions::new(), PrefixOptions::timeout);
    let options = arguments.start.as_deref().into_iter().fold(options, PrefixOptions::start);
    let options = arguments.max_events.into_iter().fold(options, PrefixOptions::max_events);
    let bar = progress::open_ended("unfolding");
    let found = system.prefix(&options).map(|prefix| {
        let left = common.timeout.map(|timeout| timeout.saturating_sub(began.elapsed()));
        (arguments.graphs.then(|| prefix.graphs(MOST_MARKINGS, left)).flatten(), prefix)
    });
    bar.inspect(|bar| bar.finish_and_clear());
    let (graphs, prefix) = found?;
    let petri = prefix.petri_graph();
    for (path, format) in &arguments.output {
        files::save(path, &format.write([petri]))?;
    }
    let unlisted = "there are too many markings to list their graphs";
    let reason = prefix.incomplete().or((arguments.graphs && graphs.is_none()).then_some(unlisted));
    let (events, conditions) = (prefix.cutoffs().len(), petri.net().place_count());
    let cutoffs = prefix.cutoffs().filter(|&is_cutoff| is_cutoff).count();
    if common.json {
        crate::print_json(&serde_json::json!({
            "complete": prefix.incomplete().is_none(),
            "reason": reason,
            "events": events,
            "cutoffs": cutoffs,
            "conditions": conditions,
            "nodes": petri.graph().node_count(),
            "petri_graph": verify_output::petri_graph(petri),
            "is_cutoff": Vec::from_iter(prefix.cutoffs()),
            "graphs": graphs,
            "warnings": system.warnings(),
        }))?;
    } else {
        crate::print(|out| {
            let state = if prefix.incomplete().is_none() { "complete" } else { "incomplete" };
            writeln!(
                out,
                "{state} prefix: events {events} (cut-offs {cutoffs}), conditions {conditions}"
            )?;
            graphs.iter().flatten().try_for_each(|graph| writeln!(out, "{graph}"))?;
            reason.map_or(Ok(()), |reason| writeln!(out, "stopped: {reason}"))
        })?;
    }
    Ok(if reason.is_none() { Status::Yes } else { Status::Unknown })
}

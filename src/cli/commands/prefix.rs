//! `grafold prefix`

use std::path::PathBuf;
use std::time::Instant;

use grafold::petri::PrefixOptions;

use super::verify::output::petri_graph;
use crate::common::Common;
use crate::console::{Result, Status, print, print_json, warn};
use crate::output::{Outputs, save_each};
use crate::{input, output, progress};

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
    #[arg(short, long, value_name = "OUT")]
    output: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Status> {
    let targets = Outputs::sparing([&arguments.file]).files(&arguments.output, output::NETS)?;
    let began = Instant::now();
    let model = input::model(&arguments.file, common.from, arguments.start.as_deref())?;
    warn(model.warnings());
    let options = common.timed(PrefixOptions::new(), PrefixOptions::timeout);
    let options = arguments.max_events.into_iter().fold(options, PrefixOptions::max_events);
    let prefix = progress::open_ended("unfolding", |_| model.prefix(&options))?;
    let left = common.timeout.map(|timeout| timeout.saturating_sub(began.elapsed()));
    let graphs = arguments.graphs.then(|| prefix.graphs(MOST_MARKINGS, left)).flatten();
    let petri = prefix.petri_graph();
    save_each(&targets, |format| prefix.write(format))?;
    let unlisted = "there are too many markings to list their graphs";
    let reason = prefix.incomplete().or((arguments.graphs && graphs.is_none()).then_some(unlisted));
    let (events, conditions) = (prefix.cutoffs().len(), petri.net().place_count());
    let cutoffs = prefix.cutoffs().filter(|&is_cutoff| is_cutoff).count();
    if common.json {
        print_json(&serde_json::json!({
            "complete": prefix.incomplete().is_none(),
            "reason": reason,
            "events": events,
            "cutoffs": cutoffs,
            "conditions": conditions,
            "nodes": petri.graph().node_count(),
            "petri_graph": petri_graph(petri),
            "is_cutoff": Vec::from_iter(prefix.cutoffs()),
            "graphs": graphs,
            "graphs_text": graphs.as_ref().map(|graphs| Vec::from_iter(graphs.iter().map(ToString::to_string))),
        }))?;
    } else {
        print(|out| {
            let state = if prefix.incomplete().is_none() { "complete" } else { "incomplete" };
            writeln!(
                out,
                "{state} prefix: events {events} (cut-offs {cutoffs}), conditions {conditions}"
            )?;
            graphs.iter().flatten().try_for_each(|graph| writeln!(out, "{graph}"))?;
            reason.map_or(Ok(()), |reason| writeln!(out, "stopped: {reason}"))
        })?;
    }
    Ok(Status::unless(reason))
}

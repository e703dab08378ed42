//! `grafold explore`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use grafold::{
    ExploreOptions, Format, Goal, Halt, LtsFormat, Model, Order, ReportOptions, StateSpace, System,
    Trace,
};
use serde_json::json;

use crate::arguments::Common;
use crate::notation::counted;
use crate::{Result, Status, files, progress};

#[derive(clap::Args)]
pub struct Arguments {
    /// A GROOVE grammar (a .gps folder), a .gts or a .ggx
    file: PathBuf,
    /// The start graph [default: the one that FILE chooses, or its first]
    #[arg(long, value_name = "NAME")]
    start: Option<String>,
    /// The order of the search
    #[arg(long, value_enum, default_value_t)]
    strategy: Strategy,
    /// Stop at a state in which no rule applies, and show the way there
    #[arg(long, group = "goal")]
    find_deadlock: bool,
    /// Stop at a state in which RULE matches, and show the way there
    #[arg(long, group = "goal", value_name = "RULE")]
    find_match: Option<String>,
    /// Stop at a state that breaks a constraint of the grammar, and show the way there
    #[arg(long, group = "goal")]
    find_error: bool,
    /// Keep no more than N states
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_states: Option<u32>,
    /// Go no further than N transitions from the start
    #[arg(long, value_name = "N")]
    max_depth: Option<usize>,
    /// Stop when the states take so many megabytes
    #[arg(long, value_name = "MB", default_value_t = 4000, value_parser = clap::value_parser!(u32).range(1..))]
    max_memory: u32,
    /// Write the transition system to a .gxl, .aut or .dot, or a state to a .gst; may be repeated
    #[arg(short, long, value_name = "OUT")]
    output: Vec<PathBuf>,
    /// The state to show and to write [default: the one that is found, or the end of a linear run]
    #[arg(long, value_name = "NUMBER", conflicts_with = "goal")]
    state: Option<usize>,
    /// Also write a report with pictures: .html, .tex or .dot. May be repeated
    #[arg(long, value_name = "OUT")]
    report: Vec<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Strategy {
    /// Breadth-first, on all cores; traces are shortest
    #[default]
    Bfs,
    /// Depth-first
    Dfs,
    /// One run, by the first transition of each state
    Linear,
}

/// Whether `path` is to be read as a GROOVE grammar.
pub fn is_gps(path: &Path, from: Option<Format>) -> bool {
    from.is_none()
        && (path.is_dir() || path.extension().is_some_and(|own| own.eq_ignore_ascii_case("gps")))
}

fn model(path: &Path, from: Option<Format>, start: Option<&str>) -> Result<Model> {
    if is_gps(path, from) {
        return Ok(Model::open_gps(path, start)?);
    }
    let unknown =
        || format!("{} is no .gps folder, .gts or .ggx; give --from gts or ggx", files::name(path));
    let format = from.or_else(|| Format::from_path(path)).ok_or_else(unknown)?;
    Ok(Model::from_system(System::parse(files::read(path)?, format, &files::name(path))?, start)?)
}

impl Arguments {
    fn goal(&self) -> Option<Goal> {
        let plain = [(self.find_deadlock, Goal::Deadlock), (self.find_error, Goal::Error)];
        let plain = plain.into_iter().find_map(|(is_wanted, goal)| is_wanted.then_some(goal));
        plain.or(self.find_match.clone().map(Goal::Match))
    }

    fn options(&self, common: &Common) -> ExploreOptions {
        let order = [Order::BreadthFirst, Order::DepthFirst, Order::Linear][self.strategy as usize];
        let mut options = ExploreOptions::new()
            .order(order)
            .max_states(self.max_states.map_or(usize::MAX, |states| states as usize))
            .max_depth(self.max_depth.unwrap_or(usize::MAX))
            .max_memory((self.max_memory as usize).saturating_mul(1_000_000));
        if let Some(goal) = self.goal() {
            options = options.find(goal);
        }
        common.timeout.into_iter().fold(options, ExploreOptions::timeout)
    }

    /// The format of the transition system in `path`, or `None` if it is to hold a state.
    fn output_format(&self, path: &Path) -> Result<Option<LtsFormat>> {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        match LtsFormat::from_extension(&extension) {
            None if !extension.eq_ignore_ascii_case("gst") => {
                Err(format!("{}: the extension is not .gxl, .aut, .dot or .gst", path.display())
                    .into())
            }
            None if self.state.is_none()
                && self.goal().is_none()
                && self.strategy != Strategy::Linear =>
            {
                Err("a .gst holds one state; choose it with --state or one of the --find options"
                    .into())
            }
            format => Ok(format),
        }
    }
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Status> {
    let formats = arguments
        .output
        .iter()
        .map(|path| arguments.output_format(path))
        .collect::<Result<Vec<_>>>()?;
    let media = crate::check::media(&arguments.report)?;
    let model = model(&arguments.file, common.from, arguments.start.as_deref())?;
    crate::warn(model.warnings());
    let mut options =
        arguments.options(common).keep_transitions(formats.iter().any(Option::is_some));
    let bar = progress::open_ended("exploring");
    if let Some(bar) = bar.clone() {
        let calls = std::sync::atomic::AtomicU8::new(0);
        options = options.progress(move |now| {
            if calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed).is_multiple_of(16) {
                bar.set_message(format!(
                    "{} states, {} transitions, {} open",
                    now.states, now.transitions, now.open
                ));
            }
        });
    }
    let space = model.explore(&options);
    bar.inspect(|bar| bar.finish_and_clear());
    let space = space?;

    // A run that has used up the time or the memory is too long to list.
    let is_spent = matches!(space.halt(), Some(Halt::Time | Halt::Memory));
    let is_run = arguments.strategy == Strategy::Linear && arguments.goal().is_none() && !is_spent;
    let state = arguments.state.or(space.found()).or(is_run.then(|| space.states() - 1));
    let missing = |state| format!("there is no state {state}; the last is {}", space.states() - 1);
    let trace = state.map(|state| space.trace(state).ok_or_else(|| missing(state))).transpose()?;
    for (path, format) in arguments.output.iter().zip(formats) {
        match (format, state) {
            (Some(format), _) => files::save(path, &space.write(format)?)?,
            (None, Some(state)) => files::save(path, &space.write_state(state)?)?,
            (None, None) => crate::warn(&[format!(
                "there is no state to write, so {} is not written",
                path.display()
            )]),
        }
    }
    for (path, medium) in arguments.report.iter().zip(media) {
        files::save(
            path,
            &space.report(medium, &ReportOptions::new().title(files::name(&arguments.file)))?,
        )?;
    }
    if common.json {
        let steps = trace.as_ref().map(Trace::steps);
        let step = |step: &grafold::TraceStep| json!({"rule": step.rule(), "arguments": step.arguments(), "target": step.target()});
        crate::print_json(&json!({
            "states": space.states(),
            "transitions": space.transitions(),
            "final": space.final_states(),
            "complete": space.halt().is_none(),
            "reason": space.halt().map(|halt| halt.to_string()),
            "errors": space.error_states(),
            "depth": space.depth(),
            "start": model.start(),
            "found": arguments.goal().map(|_| space.found().is_some()),
            "state": state,
            "trace": steps.map(|steps| steps.iter().map(|step| step.rule()).collect::<Vec<_>>()),
            "steps": steps.map(|steps| steps.iter().map(step).collect::<Vec<_>>()),
            "graph": trace.as_ref().map(Trace::graph),
            "warnings": model.warnings(),
        }))?;
    } else {
        crate::print(|out| write_text(out, arguments, &space, state.zip(trace.as_ref())))?;
    }
    Ok(match (space.found(), space.halt()) {
        (Some(_), _) => Status::Yes,
        (None, Some(_)) => Status::Unknown,
        (None, None) if arguments.goal().is_some() => Status::No,
        (None, None) => Status::Yes,
    })
}

/// The most steps of a trace, and nodes and edges of a state, that are printed.
const SHOWN: [usize; 2] = [200, 400];

fn write_text(
    out: &mut dyn Write,
    arguments: &Arguments,
    space: &StateSpace,
    traced: Option<(usize, &Trace)>,
) -> io::Result<()> {
    let (states, transitions) =
        (counted(space.states(), "state"), counted(space.transitions(), "transition"));
    let errors = Some(space.error_states())
        .filter(|&count| count > 0)
        .map(|count| format!(", {count} in error"));
    writeln!(
        out,
        "{states}, {transitions}, {} final{}",
        space.final_states(),
        errors.unwrap_or_default()
    )?;
    if let Some(halt) = space.halt().filter(|&halt| halt != Halt::Found) {
        writeln!(out, "incomplete: {halt}")?;
    }
    let sought = arguments.goal().map(|goal| match goal {
        Goal::Match(rule) => format!("a match of {rule}"),
        Goal::Error => "an error".to_owned(),
        _ => "a deadlock".to_owned(),
    });
    match (sought, space.found(), space.halt()) {
        (None, ..) => {}
        (Some(sought), Some(state), Some(_)) => {
            writeln!(out, "stopped at state {state}, which has {sought}")?
        }
        (Some(sought), Some(state), None) => writeln!(out, "state {state} has {sought}")?,
        (Some(sought), None, None) => writeln!(out, "no state has {sought}")?,
        (Some(sought), None, Some(_)) => writeln!(out, "no state that was expanded has {sought}")?,
    }
    let Some((state, trace)) = traced else { return Ok(()) };
    let (steps, graph) = (trace.steps(), trace.graph());
    writeln!(out, "\n{} to state {state}:", counted(steps.len(), "step"))?;
    steps.iter().take(SHOWN[0]).try_for_each(|step| writeln!(out, "  {step}"))?;
    if steps.len() > SHOWN[0] {
        writeln!(out, "  and {} more, which --json lists", steps.len() - SHOWN[0])?;
    }
    match graph.node_count() + graph.edge_count() <= SHOWN[1] {
        true => writeln!(out, "\n{graph}"),
        false => writeln!(
            out,
            "\nThe state has {} nodes and {} edges.",
            graph.node_count(),
            graph.edge_count()
        ),
    }
}

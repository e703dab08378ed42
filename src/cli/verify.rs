//! `grafold verify`

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;
use grafold::petri::{
    ByDepth, CoverabilityGraph, NetFormat, Never, Outcome, PlainRules, Safety, VerifyOptions,
};

use crate::arguments::Common;
use crate::{Result, Status, check, files, progress, verify_output};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("property").required(true).multiple(true))]
pub struct Arguments {
    /// A rewriting system: .gts, .ggx, GTXL (.xml) or a .gps folder, or - for standard input
    file: PathBuf,
    /// An edge with this label, or a node of this type, is bad
    #[arg(long, value_name = "LABEL", group = "property")]
    never: Vec<String>,
    /// Each graph in this file (GXL, or .gts with `start` lines) is bad as a subgraph
    #[arg(long, value_name = "FILE", group = "property")]
    never_graph: Vec<PathBuf>,
    /// A path with these labels is bad, as in 'Ext Link* Private'
    #[arg(long, value_name = "REGEX", group = "property")]
    never_path: Vec<String>,
    /// Check only this start graph [default: each, or the one that a .gps chooses]
    #[arg(long, value_name = "NAME")]
    start: Option<String>,
    /// Make the approximation exact for what K causal steps make; 0 keeps start nodes apart
    #[arg(long, value_name = "K")]
    depth: Option<usize>,
    /// How to decide which markings can be covered
    #[arg(long, value_enum, value_name = "ALGORITHM", default_value_t)]
    coverability: Coverability,
    /// What to do about a spurious run
    #[arg(long, value_enum, value_name = "HOW", default_value_t)]
    refine: Refine,
    /// Stop at the first approximation
    #[arg(long, conflicts_with_all = ["refine", "max_refinements"])]
    no_refine: bool,
    /// Refine at most N times [default: 40]
    #[arg(long, value_name = "N")]
    max_refinements: Option<usize>,
    /// Search at most N real graphs for a bug; 0 for none [default: 200000]
    #[arg(long, value_name = "N")]
    max_states: Option<usize>,
    /// Give up approximating a start graph after N million steps [default: 2000]
    #[arg(long, value_name = "N")]
    effort: Option<u32>,
    /// Write the Petri graph as .gxl or .dot, or its net as .pnml; may be repeated
    #[arg(short, long, value_name = "OUT", value_parser = output)]
    output: Vec<Output>,
    /// Also write a report with pictures: .html, .tex or .dot. May be repeated
    #[arg(long, value_name = "OUT")]
    report: Vec<PathBuf>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Coverability {
    /// Backward reachability, pruned by the net's invariants
    #[default]
    Backward,
    /// Karp and Miller's coverability graph
    Graph,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Refine {
    /// Keep apart the nodes that it takes for one
    #[default]
    Counterexample,
    /// Be exact to one more step
    Depth,
}

pub type Output = (PathBuf, NetFormat);

pub fn output(path: &str) -> std::result::Result<Output, &'static str> {
    let format = NetFormat::from_path(Path::new(path));
    Ok((path.into(), format.ok_or("the extension must be .gxl, .dot or .pnml")?))
}

impl Arguments {
    fn property(&self) -> Result<Never> {
        let mut never = self.never.iter().fold(Never::new(), |never, label| never.label(label));
        for path in &self.never_graph {
            let unknown = || format!("{}: forbidden graphs are .gts, .gxl or .xml", path.display());
            let format = grafold::Format::from_path(path).ok_or_else(unknown)?;
            never = never.graphs(files::read(path)?, format, &files::name(path))?;
        }
        Ok(self.never_path.iter().try_fold(never, |never, text| never.path(text))?)
    }

    fn options(&self, common: &Common) -> VerifyOptions {
        let refinements = if self.no_refine { Some(0) } else { self.max_refinements };
        let options = VerifyOptions::new().timeout(common.timeout.unwrap_or(DEFAULT_TIMEOUT));
        let options = self.start.as_deref().into_iter().fold(options, VerifyOptions::start);
        let options = self.depth.into_iter().fold(options, VerifyOptions::depth);
        let options = refinements.into_iter().fold(options, VerifyOptions::max_refinements);
        let options = self.max_states.into_iter().fold(options, VerifyOptions::max_states);
        let steps = self.effort.map(|millions| u64::from(millions) * 1_000_000);
        let options = steps.into_iter().fold(options, VerifyOptions::effort);
        let options = match self.coverability {
            Coverability::Backward => options,
            Coverability::Graph => options.coverability(CoverabilityGraph),
        };
        match self.refine {
            Refine::Counterexample => options,
            Refine::Depth => options.refinement(ByDepth),
        }
    }
}

/// Reads a system and shows its warnings.
pub fn rules(path: &Path, start: Option<&str>, common: &Common) -> Result<PlainRules> {
    let rules = if crate::explore::is_gps(path, common.from) {
        PlainRules::open_gps(path, start)?
    } else {
        let format = files::format(path, common.from, "--from")?;
        PlainRules::parse(files::read(path)?, format, &files::name(path))?
    };
    crate::warn(rules.warnings());
    Ok(rules)
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Status> {
    let outputs = arguments.output.iter().map(|(path, _)| path).chain(&arguments.report);
    files::spare(arguments.never_graph.iter().chain([&arguments.file]), outputs)?;
    let system = rules(&arguments.file, arguments.start.as_deref(), common)?;
    let (never, media) = (arguments.property()?, check::media(&arguments.report)?);
    let bar = progress::open_ended("verifying");
    let found = system.verify(&never, &arguments.options(common));
    bar.inspect(|bar| bar.finish_and_clear());
    let found = found?;
    let graphs = Vec::from_iter(found.outcomes().iter().filter_map(Outcome::petri_graph));
    for (path, format) in &arguments.output {
        match graphs.is_empty() {
            true => crate::warn(&[format!("no Petri graph was finished for {}", path.display())]),
            false => files::save(path, &format.write(graphs.iter().copied()))?,
        }
    }
    for (path, medium) in arguments.report.iter().zip(media) {
        files::save(path, &found.report(medium, &grafold::ReportOptions::new())?)?;
    }
    match common.json {
        true => crate::print_json(&verify_output::json(&found, system.warnings()))?,
        false => crate::print(|out| verify_output::text(out, &found))?,
    }
    Ok(match found.verdict() {
        Safety::Safe => Status::Yes,
        Safety::Unsafe => Status::No,
        Safety::Unknown => Status::Unknown,
    })
}

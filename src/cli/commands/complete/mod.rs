//! `grafold complete`

pub mod output;
pub mod thesis;

use std::path::PathBuf;

use grafold::complete::{CompleteOptions, Completion};
use grafold::{Grammar, ReportOptions, Verdict};

use crate::common::{Common, MergeMode};
use crate::console::{Result, Status, print, warn};
use crate::notation::flaw;
use crate::output::{Destination, Outputs, Reports, save_each};
use crate::{input, progress, signals};

#[derive(clap::Args)]
pub struct Arguments {
    /// A grammar: .hrg, .json, .sid or .smt2, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// Which external nodes of a rule may match the same node
    #[arg(long, value_enum, value_name = "WHICH", default_value_t)]
    merge: MergeMode,
    /// Take only a result that Attestor can use: one with no limits on folding
    #[arg(long)]
    plain: bool,
    #[command(flatten)]
    report: Reports,
    #[command(flatten)]
    thesis: thesis::Arguments,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Status> {
    let Arguments { file, destination, merge, plain, report, thesis } = arguments;
    let mut outputs = Outputs::default();
    let target = outputs.result(destination, input::GRAMMARS)?;
    let reports = outputs.spare([file]).reports(report)?;
    let name = if target.is_standard() { "<stdout>".to_owned() } else { input::name(&target.path) };
    let algorithm = thesis.algorithm();
    let needs_proof = algorithm.is_none();
    let options = CompleteOptions::new().merge((*merge).into()).output(target.format, &name);
    let options = algorithm.into_iter().fold(options.plain(*plain), CompleteOptions::algorithm);

    let grammar = input::grammar(file, common.from)?;
    let remarks = Vec::from_iter(flaw(&grammar));
    warn(&remarks);
    let completion = complete(&grammar, options, common)?;
    let fields = common.json.then(|| output::to_json(&completion, &remarks));
    target.deliver(completion.written(), fields)?;
    if !common.json && target.is_standard() {
        let _ = output::write(&mut std::io::stderr(), &name, &completion);
    } else if !common.json {
        print(|out| output::write(out, &name, &completion))?;
    }
    save_each(&reports, |format| completion.report(format, &ReportOptions::new().title(&name)))?;
    let is_enough = !needs_proof || completion.is_faithful() || completion.steps().is_empty();
    let is_done = completion.verdict() == Verdict::Confluent && is_enough;
    Ok(if is_done { Status::Yes } else { Status::Unknown })
}

/// Completes with a line of progress. Ctrl-C ends the search, and a second one the process.
pub fn complete(
    grammar: &Grammar,
    options: CompleteOptions,
    common: &Common,
) -> Result<Completion> {
    let mut options =
        common.timed(options, CompleteOptions::timeout).interrupt(signals::interrupt()?);
    Ok(progress::open_ended("completing", |line| {
        if let Some(line) = line {
            options = options.progress(move |tried, fewest| {
                line.set_message(format!(
                    "grammars tried: {tried}, pairs left in the best: {fewest}; Ctrl-C keeps it"
                ));
            });
        }
        grammar.complete(&options)
    })?)
}

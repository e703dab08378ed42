//! `grafold complete`

pub mod output;
pub mod thesis;

use std::path::PathBuf;

use encoding_rs::UTF_8;
use grafold::complete::{CompleteOptions, Completion};
use grafold::{Grammar, ReportOptions, Verdict};
use serde_json::Value;

use crate::common::{Common, MergeMode};
use crate::console::{Result, Status, print, print_aside, print_json, warn};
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
    let mut outputs =
        Outputs::replacing(file, input::format(file, common.from, input::GRAMMARS)?, destination);
    let target = outputs.result(destination, input::GRAMMARS)?;
    let reports = outputs.spare([file]).reports(report)?;
    let name = if target.is_standard() { "<stdout>".to_owned() } else { input::name(&target.path) };
    let options = CompleteOptions::new().merge((*merge).into()).output(target.format, &name);
    let options =
        thesis.algorithm().into_iter().fold(options.plain(*plain), CompleteOptions::algorithm);

    let (grammar, source) = input::grammar_and_source(file, common)?;
    warn(flaw(&grammar).as_slice());
    let original = source.is_whole_as(target.format).then(|| UTF_8.decode(&source.bytes).0);
    let completion =
        complete(&grammar, original.into_iter().fold(options, CompleteOptions::original), common)?;
    let is_spared = !completion.is_finished() && !target.is_standard() && target.path.is_file();
    let title = match target.is_standard() {
        _ if is_spared => "the best grammar so far",
        true => &format!("{}, completed", input::name(file)),
        false => &name,
    };
    save_each(&reports, |format| completion.report(format, &ReportOptions::new().title(title)))?;
    let fields = common.json.then(|| output::to_json(&completion));
    if is_spared {
        warn(&[format!("{name} is left as it was, since the completion is not finished")]);
        if let Some(mut fields) = fields {
            (fields["output"], fields["text"]) = (Value::Null, completion.written().text().into());
            print_json(&fields)?;
        }
    } else {
        let unchanged = completion.steps().is_empty().then_some(&source);
        target.deliver_grammar(unchanged, || Ok(completion.written().clone()), fields)?;
    }
    if !common.json && target.is_standard() {
        print_aside(|out| output::write(out, title, &completion));
    } else if !common.json {
        print(|out| output::write(out, title, &completion))?;
    }
    let is_done = completion.is_finished() && completion.verdict() == Verdict::Confluent;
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
                    "grammars tried: {tried}, pairs left in the best: {fewest}; Ctrl-C stops there"
                ));
            });
        }
        grammar.complete(&options)
    })?)
}

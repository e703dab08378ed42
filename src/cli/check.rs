//! `grafold check`

use std::path::PathBuf;

use grafold::{CheckOptions, Confluence, Grammar, Heaps, Verdict};

use crate::arguments::{Common, MergeMode};
use crate::{Result, Status, check_json, check_text, files, progress};

#[derive(clap::Args)]
pub struct Arguments {
    /// A grammar: .hrg, .json or .sid, or - for standard input
    pub file: PathBuf,
    /// Which external nodes of a rule may match the same node
    #[arg(long, value_enum, value_name = "WHICH", default_value = "attestor")]
    pub merge: MergeMode,
    /// Which heaps must have a single normal form
    #[arg(long, value_enum, value_name = "WHICH", default_value = "all")]
    pub heaps: HeapClass,
    /// List every critical pair
    #[arg(long)]
    pub pairs: bool,
    /// Show the time of each phase, and the overlaps pruned at each level
    #[arg(long)]
    stats: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum HeapClass {
    /// Every heap
    All,
    /// Those in which no node is certain to get one selector twice
    Consistent,
}

/// All that the output is made from.
pub struct Checked<'a> {
    pub arguments: &'a Arguments,
    pub common: &'a Common,
    pub grammar: Grammar,
    pub result: Confluence,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Status> {
    let grammar = files::grammar(&arguments.file, common.from)?;
    let heaps = match arguments.heaps {
        HeapClass::All => Heaps::All,
        HeapClass::Consistent => Heaps::Consistent,
    };
    let mut options = CheckOptions::new().merge(arguments.merge.into()).heaps(heaps);
    options = options.stats(arguments.stats).strong_pairs(arguments.pairs);
    if let Some(timeout) = common.timeout {
        options = options.timeout(timeout);
    }
    let bar = progress::on_terminal("critical pairs");
    if let Some(bar) = bar.clone() {
        options = options.progress(move |done, total| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        });
    }
    let result = grammar.check(&options);
    bar.inspect(|bar| bar.finish_and_clear());

    let checked = Checked { arguments, common, grammar, result: result? };
    if common.json {
        crate::print_json(&check_json::report(&checked))?;
    } else {
        crate::print(|out| check_text::write(out, &checked))?;
    }
    let status = match checked.result.verdict() {
        Verdict::Confluent => Status::Yes,
        Verdict::NotConfluent => Status::No,
        _ => Status::Unknown,
    };
    // The process is about to end, and freeing a large grammar piece by piece takes a while.
    std::mem::forget(checked);
    Ok(status)
}

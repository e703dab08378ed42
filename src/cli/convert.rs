//! `grafold convert`

use std::path::PathBuf;

use grafold::Format;

use crate::arguments::{self, Common};
use crate::{Result, Status, files, rule_file};

// `normalize` has these too.
#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// A grammar (.hrg, .json, .sid, .smt2), for convert also a system (.gts, .ggx), or -
    pub file: PathBuf,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// The format of OUT (hrg, json, sid, ggx, gts, smt2, sl or tex), if its extension does not tell
    #[arg(long, value_name = "EXTENSION", value_parser = arguments::format)]
    pub to: Option<Format>,
}

pub fn run(Arguments { file, output, to }: &Arguments, common: &Common) -> Result<Status> {
    let format = files::format(output, *to, "--to")?;
    let (written, rules, warnings) = match files::format(file, common.from, "--from")? {
        Format::Gp2 => return Err("a GP 2 program has no other format".into()),
        Format::Gts | Format::Ggx | Format::Gtxl => {
            let system = rule_file::system(file, common.from)?;
            crate::warn(system.warnings());
            (system.write(format)?, system.rule_names().len(), system.warnings().to_vec())
        }
        _ => {
            let grammar = files::grammar(file, common.from)?;
            (grammar.write(format)?, grammar.rules().len(), grammar.warnings().to_vec())
        }
    };
    let fields =
        serde_json::json!({"rules": rules, "warnings": ([&warnings, written.warnings()].concat())});
    files::deliver(output, &written, common.json.then_some(fields))?;
    Ok(Status::Yes)
}

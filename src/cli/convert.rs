//! `grafold convert`

use std::path::PathBuf;

use grafold::Format;

use crate::arguments::{self, Common};
use crate::{Result, Status, files};

#[derive(clap::Args)]
pub struct Arguments {
    /// A grammar: .hrg, .json or .sid, or - for standard input
    file: PathBuf,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The format of OUT (hrg, json or sid), if its extension does not tell
    #[arg(long, value_name = "EXTENSION", value_parser = arguments::format)]
    to: Option<Format>,
}

pub fn run(Arguments { file, output, to }: &Arguments, common: &Common) -> Result<Status> {
    let format = files::format(output, *to, "--to")?;
    let grammar = files::grammar(file, common.from)?;
    let written = grammar.write(format)?;
    crate::warn(written.warnings());
    let to_file = !files::is_standard(output);
    if to_file {
        files::write(output, written.text())?;
    }
    if common.json {
        crate::print_json(&serde_json::json!({
            "output": output.to_string_lossy(),
            "rules": grammar.rules().len(),
            "text": (!to_file).then(|| written.text()),
            "warnings": ([grammar.warnings(), written.warnings()].concat()),
        }))?;
    } else if !to_file {
        crate::print(|out| out.write_all(written.text().as_bytes()))?;
    }
    Ok(Status::Yes)
}

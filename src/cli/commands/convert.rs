//! `grafold convert`

use std::path::PathBuf;

use grafold::Format;

use crate::common::Common;
use crate::console::{Result, Status, warn};
use crate::output::{Destination, Outputs};
use crate::{input, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// A grammar (.hrg, .json, .sid, .smt2) or a system (.gts, .ggx, .gtxl), or - for standard input
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
}

pub fn run(Arguments { file, destination }: &Arguments, common: &Common) -> Result<Status> {
    let format = input::format(file, common.from, &[input::GRAMMARS, input::SYSTEMS].concat())?;
    let is_system = input::SYSTEMS.contains(&format);
    let formats = if is_system { &[Format::Gts, Format::Ggx] } else { output::GRAMMARS };
    let target = Outputs::replacing(file, format, destination).result(destination, formats)?;
    let (written, rules) = if is_system {
        let system = input::system(file, common.from)?;
        warn(system.warnings());
        (system.write(target.format)?, system.rule_names().len())
    } else {
        let grammar = input::grammar(file, common)?;
        (grammar.write(target.format)?, grammar.rules().len())
    };
    let fields = serde_json::json!({"rules": rules});
    target.deliver(&written, common.json.then_some(fields))?;
    Ok(Status::Yes)
}

//! `grafold normalize`

use std::io::{self, Write};
use std::path::PathBuf;

use grafold::ErrorKind;
use grafold::normal::{NormalForm, NormalStep, NormalizeOptions};
use serde_json::{Value, json};

use crate::common::Common;
use crate::console::{Result, Status, note, print, print_json};
use crate::notation::counted;
use crate::output::{Destination, Outputs};
use crate::{input, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// A grammar: .hrg, .json, .sid or .smt2, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// Take only this step. May be repeated
    #[arg(long, value_enum, value_delimiter = ',')]
    step: Vec<Step>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Step {
    /// Remove the nonterminals that derive no heap
    Productive,
    /// Split nonterminals by the selectors at their tentacles
    Typed,
    /// Replace unit rules
    Increasing,
    /// Make the grammar locally concretizable, with the other steps if it is not
    Greibach,
}

impl From<Step> for NormalForm {
    fn from(step: Step) -> Self {
        match step {
            Step::Productive => Self::Productive,
            Step::Typed => Self::Typed,
            Step::Increasing => Self::Increasing,
            Step::Greibach => Self::Greibach,
        }
    }
}

pub fn run(Arguments { file, destination, step }: &Arguments, common: &Common) -> Result<Status> {
    let format = input::format(file, common.from, input::GRAMMARS)?;
    let target =
        Outputs::replacing(file, format, destination).result(destination, output::GRAMMARS)?;
    let (grammar, source) = input::grammar_and_source(file, common)?;
    let options = common.timed(NormalizeOptions::new(), NormalizeOptions::timeout);
    let options = step.iter().fold(options, |options, &step| options.step(step.into()));
    let normal = match grammar.normalize(&options) {
        Err(error) if error.kind() == ErrorKind::Limit => {
            note(format_args!("no normal form was written: {error}"));
            if common.json {
                print_json(&json!({
                    "steps": [],
                    "complete": false,
                    "reason": error.message(),
                }))?;
            }
            return Ok(Status::Unknown);
        }
        outcome => outcome?,
    };

    let fields = json!({
        "steps": normal.steps().iter().map(step_json).collect::<Value>(),
        "complete": true,
        "reason": null,
        "rules": normal.grammar().rules().len(),
    });
    let unchanged = (!normal.steps().iter().any(NormalStep::changed)).then_some(&source);
    let write = || Ok(normal.grammar().write(target.format)?);
    target.deliver_grammar(unchanged, write, common.json.then_some(fields))?;
    if !common.json && !target.is_standard() {
        print(|out| normal.steps().iter().try_for_each(|step| write_step(out, step)))?;
    }
    Ok(Status::Yes)
}

fn step_json(step: &NormalStep) -> Value {
    json!({
        "step": step.form().to_string(),
        "changed": step.changed(),
        "rules": step.grammar().rules().len(),
        "added": step.added(),
        "removed": step.removed(),
    })
}

fn write_step(out: &mut dyn Write, step: &NormalStep) -> io::Result<()> {
    const SHOWN: usize = 8;
    if !step.changed() {
        return writeln!(out, "{:12}unchanged", step.form());
    }
    write!(out, "{:12}{}", step.form(), counted(step.grammar().rules().len(), "rule"))?;
    for (verb, names) in [("added", step.added()), ("removed", step.removed())] {
        match names.len() {
            0 => {}
            1..=SHOWN => write!(out, "; {verb} {}", names.join(", "))?,
            count => write!(out, "; {verb} {count} nonterminals")?,
        }
    }
    writeln!(out)
}

//! `grafold rules`

use std::path::PathBuf;

use grafold::symbolic::{SymbolicOptions, SymbolicRule};
use grafold::{Format, Grammar};
use serde_json::{Value, json};

use crate::common::{Common, MergeMode};
use crate::console::{Result, Status};
use crate::input;
use crate::notation::rule_json;
use crate::output::{Destination, Outputs};

#[derive(clap::Args)]
pub struct Arguments {
    /// A grammar: .hrg, .json, .sid or .smt2, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// Which parameters of an abstraction rule may be equal
    #[arg(long, value_enum, value_name = "WHICH", default_value_t)]
    merge: MergeMode,
}

pub fn run(Arguments { file, destination, merge }: &Arguments, common: &Common) -> Result<Status> {
    let target = Outputs::sparing([file]).result(destination, &[Format::Sl, Format::Tex])?;
    let grammar = input::grammar(file, common)?;
    let options = SymbolicOptions::new().merge((*merge).into());
    let options = common.timed(options, SymbolicOptions::timeout);
    let rules = grammar.symbolic_rules(&options)?;
    let written = rules.write(target.format)?;
    let fields = common.json.then(|| {
        json!({
            "abstraction": rules_json(&grammar, rules.abstractions()),
            "unrolling": rules_json(&grammar, rules.unrollings()),
        })
    });
    target.deliver(&written, fields)?;
    Ok(Status::Yes)
}

fn rules_json(grammar: &Grammar, rules: &[SymbolicRule]) -> Value {
    let rule = |rule: &SymbolicRule| {
        json!({
            "nonterminal": rule.nonterminal(),
            "merge": rule.merge(),
            "at": rule.at(),
            "premise": rule.premise(),
            "conclusions": rule.conclusions(),
            "rules": Value::from_iter(rule.rules().iter().map(|&index| rule_json(grammar, index))),
        })
    };
    rules.iter().map(rule).collect()
}

//! `grafold entails`

use std::path::{Path, PathBuf};

use grafold::entail::{Entailment, Problem, ProveOptions, Validity};
use grafold::{Format, Heap};
use serde_json::{Value, json};

use crate::common::Common;
use crate::console::{Result, Status, print, print_json, warn};
use crate::input;
use crate::input::Graph;

#[derive(clap::Args)]
pub struct Arguments {
    /// A grammar, or a problem of SL-COMP (.smt2), or - for standard input
    file: PathBuf,
    /// With a grammar: a heap such as 'L(a,b) L(b,c)', or a file with one
    #[arg(requires = "right")]
    left: Option<PathBuf>,
    /// The heap that is to follow from it, such as 'L(a,c)'
    right: Option<PathBuf>,
    /// Show the proof
    #[arg(long)]
    proof: bool,
}

pub fn options(common: &Common) -> ProveOptions {
    common.timed(ProveOptions::new(), ProveOptions::timeout)
}

/// The exit status, and the one of `words` that goes with it.
pub fn verdict(validity: Validity, [yes, no]: [&str; 2]) -> (Status, &str) {
    match validity {
        Validity::Valid => (Status::Yes, yes),
        Validity::Invalid => (Status::No, no),
        _ => (Status::Unknown, "unknown"),
    }
}

pub fn to_json(result: &Entailment, proof: bool, write: impl Fn(&Heap) -> String) -> Value {
    json!({
        "verdict": verdict(result.verdict(), ["valid", "invalid"]).1,
        "counterexample": result.counterexample(),
        "counterexample_text": result.counterexample().map(write),
        "reason": result.reason(),
        "proof": result.proof().filter(|_| proof),
    })
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Status> {
    let (result, grammar) = match (&arguments.left, &arguments.right) {
        (Some(left), Some(right)) => {
            input::require_one_standard(&[&arguments.file, left, right])?;
            let grammar = input::grammar(&arguments.file, common.from)?;
            let parse = |heap, side| Graph::new(heap, side)?.heap_over(&grammar);
            let (left, right) = (parse(left, "<left>")?, parse(right, "<right>")?);
            (grammar.entails(&left, &right, &options(common))?, Some(grammar))
        }
        _ => (problem(&arguments.file, common.from)?.solve(&options(common)), None),
    };
    warn(result.warnings());
    let write = |heap: &Heap| grammar.as_ref().map_or(heap.to_string(), |g| g.write_heap(heap));
    let (status, word) = verdict(result.verdict(), ["valid", "invalid"]);
    let smt = grammar.is_none().then(|| verdict(result.verdict(), ["unsat", "sat"]).1);
    if common.json {
        let mut fields = to_json(&result, arguments.proof, write);
        if let Some(smt) = smt {
            fields["status"] = smt.into();
        }
        fields["warnings"] = result.warnings().into();
        return print_json(&fields).map(|()| status);
    }
    print(|out| {
        write!(out, "{word}")?;
        smt.filter(|&smt| smt != word).map_or(Ok(()), |smt| write!(out, " ({smt})"))?;
        match (result.counterexample(), result.reason(), result.proof().filter(|_| arguments.proof))
        {
            (Some(heap), ..) => {
                writeln!(out, ": this heap fits the left side only\n  {}", write(heap))
            }
            (_, Some(reason), _) => writeln!(out, ": {reason}"),
            (.., Some(proof)) => write!(out, "\n\n{proof}"),
            _ => writeln!(out),
        }
    })?;
    Ok(status)
}

fn problem(path: &Path, from: Option<Format>) -> Result<Problem> {
    if input::format(path, from, input::GRAMMARS)? != Format::Smt2 {
        return Err("with a grammar, give two heaps: grafold entails FILE LEFT RIGHT".into());
    }
    Ok(Problem::parse(input::read(path)?, &input::name(path))?)
}

//! `grafold entails`

use std::path::PathBuf;

use grafold::entail::{Entailment, Predicates, Problem, ProveOptions, Validity};
use grafold::{Format, Heap};
use serde_json::{Value, json};

use crate::common::Common;
use crate::console::{Result, Status, print, print_json, warn};
use crate::input;
use crate::input::Graph;

#[derive(clap::Args)]
pub struct Arguments {
    /// A grammar, or predicates or a problem of SL-COMP (.smt2), or - for standard input
    file: PathBuf,
    /// With a grammar or predicates: a heap such as 'L(a,b) L(b,c)', or a file with one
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
    let (file, name) = (&arguments.file, input::name(&arguments.file));
    let is_script = input::format(file, common.from, input::GRAMMARS)? == Format::Smt2;
    let (Some(left), Some(right)) = (&arguments.left, &arguments.right) else {
        if !is_script || common.non_empty {
            return Err("with a grammar, give two heaps: grafold entails FILE LEFT RIGHT".into());
        }
        let answers = Problem::parse(input::read(file)?, &name)?.solve_each(&options(common));
        let last = answers.last().expect("a problem has a question");
        return show(last, &answers, Heap::to_string, arguments.proof, common);
    };
    input::require_one_standard(&[file, left, right])?;
    let sides = || Result::Ok([Graph::new(left, "<left>")?, Graph::new(right, "<right>")?]);
    if is_script && !common.non_empty {
        let predicates = Predicates::parse(input::read(file)?, &name)?;
        let [left, right] =
            sides()?.map(|side| Heap::parse(&side.text, side.heap_format(), &side.name));
        let result = predicates.entails(&left?, &right?, &options(common))?;
        return show(&result, &[], Heap::to_string, arguments.proof, common);
    }
    let grammar = input::grammar(file, common)?;
    let [left, right] = sides()?.map(|side| side.heap_over(&grammar));
    let result = grammar.entails(&left?, &right?, &options(common))?;
    show(&result, &[], |heap| grammar.write_heap(heap), arguments.proof, common)
}

/// `answers` has one for each `check-sat`, if the question is a script's.
fn show(
    result: &Entailment,
    answers: &[Entailment],
    write: impl Fn(&Heap) -> String,
    proof: bool,
    common: &Common,
) -> Result<Status> {
    warn(result.warnings());
    let (status, word) = verdict(result.verdict(), ["valid", "invalid"]);
    let answers = Vec::from_iter(answers.iter().map(|a| verdict(a.verdict(), ["unsat", "sat"]).1));
    if common.json {
        let mut fields = to_json(result, proof, write);
        if let Some(&last) = answers.last() {
            (fields["status"], fields["answers"]) = (last.into(), answers.into());
        }
        return print_json(&fields).map(|()| status);
    }
    print(|out| {
        write!(out, "{word}")?;
        answers.last().filter(|&&smt| smt != word).map_or(Ok(()), |smt| write!(out, " ({smt})"))?;
        match (result.counterexample(), result.reason()) {
            (Some(heap), _) => {
                let what = if answers.is_empty() { "the left side only" } else { "the assertions" };
                writeln!(out, ": this heap fits {what}")?;
                writeln!(out, "  {}", write(heap))?;
            }
            (_, Some(reason)) => writeln!(out, ": {reason}")?,
            _ => writeln!(out)?,
        }
        if answers.len() > 1 {
            writeln!(out, "  each check-sat in turn: {}", answers.join(", "))?;
        }
        let proof = result.proof().filter(|_| proof);
        proof.map_or(Ok(()), |proof| out.write_all(format!("\n{proof}").as_bytes()))
    })?;
    Ok(status)
}

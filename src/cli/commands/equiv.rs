//! `grafold equiv`

use std::io::{self, Write};
use std::path::PathBuf;

use grafold::entail::{Comparison, Validity};
use grafold::{Grammar, Heap};
use serde_json::json;

use super::entails;
use crate::common::Common;
use crate::console::{Result, Status, print, print_json};
use crate::input;

#[derive(clap::Args)]
pub struct Arguments {
    /// A grammar: .hrg, .json, .sid or .smt2, or - for standard input
    a: PathBuf,
    /// Another grammar. The nonterminals that both have are compared
    b: PathBuf,
    /// Compare just these nonterminals. L=M compares L of the first grammar with M of the second
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    compare: Vec<String>,
    /// Show the proofs
    #[arg(long)]
    proof: bool,
}

pub fn run<'a>(arguments: &'a Arguments, common: &Common) -> Result<Status> {
    let paths = [&*arguments.a, &*arguments.b];
    input::require_one_standard(&paths)?;
    let [a, b] = paths.map(|path| input::grammar(path, common));
    let grammars = [a?, b?];
    let ([a, b], options) = (&grammars, entails::options(common));
    let pair = |text: &'a String| {
        <[_; 2]>::from(text.split_once('=').unwrap_or((text, text))).map(str::trim)
    };
    let result = match &Vec::from_iter(arguments.compare.iter().map(pair))[..] {
        [] => a.equivalence(b, &options)?,
        pairs => a.equivalence_on(b, pairs, &options)?,
    };
    let (status, word) = entails::verdict(result.verdict(), ["equivalent", "different"]);
    let comparisons = result.comparisons();
    if !common.json {
        let names = paths.map(input::name);
        print(|out| {
            let is_decided =
                |c: &Comparison| c.forward().reason().or(c.backward().reason()).is_none();
            match result.reason().filter(|_| comparisons.iter().all(is_decided)) {
                Some(reason) => {
                    writeln!(out, "{word}: {reason}; name those to compare with --compare")?
                }
                None => writeln!(out, "{word}")?,
            }
            comparisons
                .iter()
                .try_for_each(|c| write_text(out, c, (&grammars, &names), arguments.proof))?;
            let mut own = names.iter().zip(result.uncompared()).filter(|(_, own)| !own.is_empty());
            own.try_for_each(|(file, own)| {
                writeln!(out, "  not compared, in {file}: {}", own.join(", "))
            })
        })?;
        return Ok(status);
    }
    let each = || comparisons.iter().flat_map(|c| [(c, "a", c.forward()), (c, "b", c.backward())]);
    let witness = each().find_map(|(comparison, side, inclusion)| {
        let heap = inclusion.counterexample()?;
        Some(json!({
            "nonterminal": comparison.nonterminal(),
            "only_in": side,
            "graph": heap,
            "graph_text": heap_text(&grammars, heap),
        }))
    });

    let comparison = |c: &Comparison| {
        let side =
            |inclusion| entails::to_json(inclusion, arguments.proof, |h| heap_text(&grammars, h));
        json!({
            "name": c.nonterminal(),
            "name_in_b": c.counterpart(),
            "a_in_b": side(c.forward()),
            "b_in_a": side(c.backward()),
        })
    };
    print_json(&json!({
        "verdict": word,
        "witness": witness,
        "reason": result.reason(),
        "nonterminals": Vec::from_iter(comparisons.iter().map(comparison)),
        "not_compared": {"a": result.uncompared()[0], "b": result.uncompared()[1]},
    }))?;
    Ok(status)
}

fn write_text(
    out: &mut dyn Write,
    comparison: &Comparison,
    (grammars, files): (&[Grammar; 2], &[String; 2]),
    proof: bool,
) -> io::Result<()> {
    let (a, b) = (comparison.nonterminal(), comparison.counterpart());
    let name = if a == b { a.to_owned() } else { format!("{a}={b}") };
    let inclusions = [comparison.forward(), comparison.backward()];
    if !proof && inclusions.iter().all(|inclusion| inclusion.verdict() == Validity::Valid) {
        return writeln!(out, "  {name}: the same heaps");
    }
    for (side, inclusion) in inclusions.into_iter().enumerate() {
        let (own, other) = (&files[side], &files[1 - side]);
        match (inclusion.counterexample(), inclusion.reason()) {
            (Some(heap), _) => {
                writeln!(out, "  {name}: only {own} has  {}", heap_text(grammars, heap))?
            }
            (_, Some(reason)) => {
                writeln!(out, "  {name}: {own} may have a heap that {other} lacks: {reason}")?
            }
            _ => writeln!(out, "  {name}: each heap of {own} is one of {other}")?,
        }
        if let Some(proof) = inclusion.proof().filter(|_| proof) {
            out.write_all(format!("\n{proof}\n").as_bytes())?;
        }
    }
    Ok(())
}

/// With its types, unless both grammars would read it alike without them.
fn heap_text(grammars: &[Grammar; 2], heap: &Heap) -> String {
    let [a, b] = grammars.each_ref().map(|grammar| grammar.write_heap(heap));
    if a == b { a } else { heap.to_string() }
}

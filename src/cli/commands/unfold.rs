//! `grafold unfold`

use std::io::{self, Write};
use std::path::PathBuf;

use grafold::normal::{UnfoldOptions, Unfolded};
use serde::Serialize;

use crate::common::Common;
use crate::console::{Result, Status, print, print_json};
use crate::input;

#[derive(clap::Args)]
pub struct Arguments {
    /// A grammar: .hrg, .json, .sid or .smt2, or - for standard input
    file: PathBuf,
    /// A heap such as '@head=a L(a,null)', a file with one, or - for standard input
    heap: PathBuf,
    /// Split into cases that show all selectors of this node or variable
    #[arg(long, value_name = "NODE", conflicts_with = "up_to")]
    at: Option<String>,
    /// List all concrete heaps with at most N selectors
    #[arg(long, value_name = "N")]
    up_to: Option<usize>,
}

#[derive(Serialize)]
struct Report<'a> {
    heaps: &'a [grafold::Heap],
    heaps_text: Vec<String>,
    by_normal_form: bool,
    new_rules: Vec<String>,
    complete: bool,
    reason: Option<&'a str>,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Status> {
    let (grammar, heap) = input::grammar_and_heap(&arguments.file, common, &arguments.heap)?;
    let options = common.timed(UnfoldOptions::new(), UnfoldOptions::timeout);
    let options = arguments.at.as_deref().into_iter().fold(options, UnfoldOptions::at);
    let options = arguments.up_to.into_iter().fold(options, UnfoldOptions::up_to);
    let found = grammar.unfold(&heap, &options)?;
    if common.json {
        print_json(&Report {
            heaps: found.heaps(),
            heaps_text: found.heaps().iter().map(|heap| found.grammar().write_heap(heap)).collect(),
            by_normal_form: found.took_normal_form(),
            new_rules: found.new_rules().iter().map(ToString::to_string).collect(),
            complete: found.incomplete().is_none(),
            reason: found.incomplete(),
        })?;
    } else {
        print(|out| write_text(out, &found))?;
    }
    Ok(Status::unless(found.incomplete()))
}

/// One heap a line, and all else as comments.
fn write_text(out: &mut dyn Write, found: &Unfolded) -> io::Result<()> {
    for heap in found.heaps() {
        writeln!(out, "{}", found.grammar().write_heap(heap))?;
    }
    if found.took_normal_form() {
        let more = if found.new_rules().is_empty() { "" } else { ", where" };
        writeln!(
            out,
            "# by the normal form, as the rules are not known to be local at that node{more}"
        )?;
    }
    found.new_rules().iter().try_for_each(|rule| writeln!(out, "#   {rule}"))?;
    match found.incomplete() {
        Some(reason) => writeln!(out, "# incomplete: {reason}"),
        None if found.heaps().is_empty() => writeln!(out, "# no heaps"),
        None => Ok(()),
    }
}

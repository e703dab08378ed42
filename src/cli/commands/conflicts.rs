//! `grafold conflicts`

use std::io::{self, Write};
use std::path::PathBuf;

use grafold::ReportOptions;
use grafold::conflicts::{ConflictCell, ConflictOptions, Conflicts};
use serde_json::{Value, json};

use crate::common::Common;
use crate::console::{Result, Status, print, print_json, warn};
use crate::input;
use crate::notation::counted;
use crate::output::{Outputs, Reports, save_each};

/// With more rules, the cells are listed.
const MOST_COLUMNS: usize = 16;

#[derive(clap::Args)]
pub struct Arguments {
    /// A rewriting system: .ggx, .gts or .gps, or - for standard input
    file: PathBuf,
    /// Which matches count [default: for .ggx injective, as in AGG; for .gts what the file says]
    #[arg(long, value_enum, value_name = "WHICH")]
    matching: Option<Matching>,
    #[command(flatten)]
    report: Reports,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Matching {
    Injective,
    Any,
}

pub fn run(Arguments { file, matching, report }: &Arguments, common: &Common) -> Result<Status> {
    let reports = Outputs::sparing([file]).reports(report)?;
    let system = input::system(file, common.from)?;
    system.require_pairs()?;
    let options = ConflictOptions::new().for_report(!reports.is_empty());
    let options = matching
        .iter()
        .fold(options, |options, &which| options.injective(which == Matching::Injective));
    let conflicts = system.conflicts(&common.timed(options, ConflictOptions::timeout));
    warn(conflicts.warnings());
    save_each(&reports, |format| conflicts.report(format, &ReportOptions::new()))?;
    let rules = Vec::from_iter(system.rule_names());
    if common.json {
        let cell = |cell: &ConflictCell| {
            let [first, second] = cell.names();
            json!({"first": first, "second": second, "kind": cell.kind().to_string(), "count": cell.count()})
        };
        print_json(&json!({
            "conflicts": Value::from_iter(cells(&conflicts, false).map(cell)),
            "dependencies": Value::from_iter(cells(&conflicts, true).map(cell)),
            "rule_names": rules,
            "matching": if conflicts.is_injective() { "injective" } else { "any" },
            "complete": conflicts.incomplete().is_none(),
            "reason": conflicts.incomplete(),
        }))?;
    } else {
        print(|out| write(out, &input::name(file), &rules, &conflicts))?;
    }
    Ok(Status::unless(conflicts.incomplete()))
}

fn cells(conflicts: &Conflicts, are_dependencies: bool) -> impl Iterator<Item = &ConflictCell> {
    conflicts.cells().iter().filter(move |cell| cell.kind().is_dependency() == are_dependencies)
}

fn write(out: &mut dyn Write, name: &str, rules: &[&str], conflicts: &Conflicts) -> io::Result<()> {
    let [direct, dependent] =
        [false, true].map(|which| cells(conflicts, which).map(ConflictCell::count).sum::<u64>());
    let noun = if dependent == 1 { "dependency" } else { "dependencies" };
    writeln!(out, "{name}: {}, {dependent} {noun}", counted(direct, "conflict"))?;
    conflicts
        .incomplete()
        .iter()
        .try_for_each(|reason| writeln!(out, "  the counts are too low: {reason}"))?;
    let width = rules.iter().map(|rule| rule.chars().count()).max().unwrap_or(0);
    for kind in conflicts.cells().chunk_by(|a, b| a.kind() == b.kind()) {
        writeln!(
            out,
            "\n{}: {}",
            kind[0].kind(),
            kind.iter().map(ConflictCell::count).sum::<u64>()
        )?;
        if rules.len() > MOST_COLUMNS {
            for cell in kind {
                let [first, second] = cell.names();
                writeln!(out, "  {first:width$}  then  {second:width$}  {}", cell.count())?;
            }
            continue;
        }
        let column =
            kind.iter().map(|cell| cell.count().to_string().len()).max().unwrap_or(0).max(2) + 1;
        let line = |entry: &dyn Fn(usize) -> String| {
            String::from_iter((0..rules.len()).map(|at| format!("{:>column$}", entry(at))))
        };
        writeln!(out, "     {:width$}{}", "", line(&|second| (second + 1).to_string()))?;
        for (first, rule) in rules.iter().enumerate() {
            let cell = |second| kind.iter().find(|cell| cell.rules() == [first, second]);
            let counts =
                line(&|second| cell(second).map_or(".".into(), |cell| cell.count().to_string()));
            writeln!(out, "  {:2} {rule:width$}{counts}", first + 1)?;
        }
    }
    Ok(())
}

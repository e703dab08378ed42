//! Times `grafold analyze`, each run as a whole process. `docs/java.md` has the method.

#[expect(dead_code, reason = "the peer here is a table of times, not a command")]
mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;
use itertools::Itertools;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde_json::Value;

use self::support::{GRAFOLD, Result, median, milliseconds, output};

#[derive(Parser)]
struct Arguments {
    /// A checkout of attestor-examples in which the programs are compiled
    #[arg(long, value_name = "DIR")]
    examples: Option<PathBuf>,
    /// The folder with `data/attestor-examples.tsv` and `cases/java/`
    #[arg(long, value_name = "DIR", default_value = "../shared")]
    shared: PathBuf,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

/// The median CPU seconds, and the JSON, which is null after an error.
fn analyze(target: &Path, options: &[&str], runs: usize) -> Result<(f64, Value)> {
    let clock = || {
        getrusage(UsageWho::RUSAGE_CHILDREN)
            .map(|own| (own.user_time() + own.system_time()).num_microseconds() as f64 / 1e6)
    };
    let (mut times, mut json) = (Vec::new(), Value::Null);
    for _ in 0..runs {
        let start = clock()?;
        let run =
            Command::new(GRAFOLD).args(["analyze", "--json"]).arg(target).args(options).output()?;
        times.push(clock()? - start);
        json = serde_json::from_slice(&run.stdout).unwrap_or_default();
    }
    Ok((median(times), json))
}

fn cell((seconds, json): &(f64, Value)) -> String {
    format!(
        "{}, {} states, {}",
        json["verdict"].as_str().unwrap_or("error"),
        json["states"],
        milliseconds(*seconds)
    )
}

fn attestor(examples: &Path, table: &str) -> Result<()> {
    let (mut sums, mut repaired) = ([0.0; 2], [(0.0, 0, 0); 2]);
    println!(
        "\nAttestor's examples, where it takes over a second or we differ\n\n| Example | grafold | Attestor | Ratio |\n|---|---|---|---|"
    );
    for row in table.lines().skip(1).map(|row| row.split('\t').collect_vec()) {
        let [file, "no", formulas, runs, _, _, has_null, seconds] = row[..] else { continue };
        let (path, root) =
            (examples.join(file), examples.join(file.split('/').next().unwrap_or_default()));
        let options = ["--root-path", root.to_str().ok_or("the path is no text")?, "--no-repair"];
        let (found, peer) = (analyze(&path, &options[..2], 5)?, seconds.parse::<f64>()?);
        let wanted = [if has_null == "no" { "SAT" } else { "UNSAT" }]
            .into_iter()
            .chain(formulas.split(',').filter(|own| *own != "-"));
        let agrees = |(at, wanted): (usize, &str)| match (
            wanted,
            found.1["properties"][at]["verdict"].as_str(),
        ) {
            ("SAT", verdict) => verdict == Some("safe"),
            (_, verdict) => {
                verdict.is_some() && (verdict == Some("unsafe")) == (at == 0 || runs != "0")
            }
        };
        let mark = if wanted.enumerate().all(agrees) { "" } else { " (differs)" };
        if peer > 1.0 || !mark.is_empty() {
            println!(
                "| {file}{mark} | {} | {} | {:.0} |",
                cell(&found),
                milliseconds(peer),
                peer / found.0
            );
        }
        sums = [sums[0] + found.0, sums[1] + peer];
        if fs::read_to_string(&path)?
            .lines()
            .any(|line| line.contains("predefined-grammar") && line.contains("DLList"))
        {
            for (sum, (seconds, json)) in
                repaired.iter_mut().zip([found, analyze(&path, &options, 1)?])
            {
                let is_decided = json["verdict"].as_str().is_some_and(|own| own != "unknown");
                *sum = (
                    sum.0 + seconds,
                    sum.1 + json["states"].as_u64().unwrap_or(0),
                    sum.2 + u64::from(is_decided),
                );
            }
        }
    }
    println!(
        "| all | {} | {} | {:.0} |",
        milliseconds(sums[0]),
        milliseconds(sums[1]),
        sums[1] / sums[0]
    );
    for ((seconds, states, decided), how) in repaired.into_iter().zip(["with", "without"]) {
        println!(
            "Those with DLList, {how} the repair: {decided} decided, {states} states, {}",
            milliseconds(seconds)
        );
    }
    Ok(())
}

fn textbook(examples: &Path) -> Result<()> {
    println!(
        "\nThe textbook's list grammar\n\n| Program | With the repair | Without |\n|---|---|---|"
    );
    let grammar = examples.join("list-right.hrg").display().to_string();
    let list = ["--initial", "@list=a L(a,null)"];
    for (class, more) in [
        ("Queue", Vec::new()),
        ("Stack", Vec::new()),
        ("Lists", [["--method", "reverse"], list].concat()),
        ("Lists", [["--method", "count"], list, ["--ltl", "G {identicNeighbours}"]].concat()),
        ("Lists", vec!["--method", "append", "--initial", "@front=a @back=b L(a,null) L(b,null)"]),
    ] {
        let (path, options) = (
            examples.join(format!("java/{class}.class")),
            [&["--no-repair", "--grammar", &grammar], &more[..]].concat(),
        );
        let (with, without) = (analyze(&path, &options[1..], 5)?, analyze(&path, &options, 1)?);
        println!(
            "| {} | {} | {} |",
            with.1["method"].as_str().unwrap_or(class),
            cell(&with),
            cell(&without)
        );
    }
    Ok(())
}

fn learning(folder: &Path, verifier: &Path) -> Result<()> {
    println!(
        "\n{}, with no grammar\n\n| Program | Result | Rules |\n|---|---|---|",
        folder.display()
    );
    let (classes, mut times) = (tempfile::tempdir()?, Vec::new());
    let files =
        folder.read_dir()?.filter_map(|entry| Some(entry.ok()?.path())).sorted().collect_vec();
    output(
        Command::new("javac").args(["-g", "-d"]).arg(classes.path()).arg(verifier).args(&files),
    )?;
    for name in files.iter().filter_map(|file| file.file_stem()) {
        let found = analyze(&classes.path().join(name).with_extension("class"), &[], 1)?;
        println!("| {} | {} | {} |", name.display(), cell(&found), found.1["learned_rules"]);
        times.extend((found.1["verdict"] == "safe").then_some(found.0));
    }
    let (count, longest) = (times.len(), times.iter().copied().fold(0.0, f64::max));
    println!(
        "{count} proved, in a median of {} and at most {}",
        milliseconds(median(times)),
        milliseconds(longest)
    );
    Ok(())
}

fn main() -> Result<()> {
    let (Arguments { examples, shared, .. }, root) =
        (Arguments::parse(), Path::new(env!("CARGO_MANIFEST_DIR")));
    if let Some(examples) = examples {
        attestor(&examples, &fs::read_to_string(shared.join("data/attestor-examples.tsv"))?)?;
    }
    textbook(&root.join("examples"))?;
    let verifier = root.join("src/io/formats/java/Verifier.java");
    learning(&shared.join("cases/java/structures"), &verifier)?;
    learning(&root.join("benches/programs"), &verifier)
}

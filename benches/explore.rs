//! Times `grafold explore` beside GROOVE and prints each figure with its target.
//! `docs/explore.md` explains the method.

#[allow(dead_code)]
mod support;
#[allow(dead_code)]
#[path = "support/timed.rs"]
mod timed;

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;

use self::support::{GRAFOLD, Result, command, milliseconds, output};
use self::timed::timed_with;

#[derive(Parser)]
struct Arguments {
    /// Prints the seconds that GROOVE takes to explore; the grammar, the start graph and any options are appended
    #[arg(long, value_name = "COMMAND")]
    peer: Option<String>,
    /// The folder with `data/groove/`
    #[arg(long, value_name = "DIR", default_value = "../shared")]
    shared: PathBuf,
    /// Also explore 100 million states, which takes minutes and 10 GB
    #[arg(long)]
    huge: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

const PHILOSOPHERS: &str = "criticalpair/phil.gps";
const APPEND: &str = "samples/append.gps";
/// Each with its start graph and options, and the ratio to reach.
const MODELS: [(&str, &str, &[&str], u32); 7] = [
    (PHILOSOPHERS, "start-8", &[], 200),
    (APPEND, "append-4-list-8", &[], 200),
    ("samples/Mark-Unmark-List-regexp-benchmark.gps", "start", &[], 200),
    (PHILOSOPHERS, "phil-10", &[], 200),
    (PHILOSOPHERS, "start-8", &["--control", "patient"], 100),
    (APPEND, "append-4-list-8", &["--control", "eager"], 100),
    (PHILOSOPHERS, "start-8", &["--ctl", CTL], 100),
];
const CTL: &str = "AG (go-hungry -> EF release-left)";
const LTL: &str =
    "G (release-left -> F (go-hungry | get-left | get-right | release-right | release-left))";

/// The control programs, which the copies of the grammars get.
const PROGRAMS: [(&str, &str, &str); 2] = [
    (
        PHILOSOPHERS,
        "patient",
        "recipe release() { release-left; release-right; } alap { go-hungry | get-left | get-right | release; }",
    ),
    (APPEND, "eager", "alap { choice { next | append | stop; } or { return; try return; } }"),
];

struct Measure {
    seconds: f64,
    peak_bytes: f64,
    states: f64,
    transitions: f64,
}

/// The whole process, under GNU time for its peak memory.
fn measure(
    (grammar, start): (&Path, &str),
    options: &[&str],
    threads: u8,
    runs: usize,
) -> Result<Measure> {
    let memory = tempfile::NamedTempFile::new()?;
    let mut explore = Command::new("time");
    explore
        .args(["--quiet", "-f", "%M", "-o"])
        .arg(memory.path())
        .args([GRAFOLD, "explore", "--json"])
        .arg(grammar);
    explore.args(["--start", start, "--threads", &threads.to_string()]).args(options);
    // A bound ends the run with the status 3.
    let (seconds, text) = timed_with(&mut explore, runs, 3)?;
    let counts: serde_json::Value = serde_json::from_str(&text)?;
    let count = |key: &str| counts[key].as_f64().ok_or("a count is missing");
    let peak_bytes = std::fs::read_to_string(memory.path())?.trim().parse::<f64>()? * 1024.0;
    Ok(Measure {
        seconds,
        peak_bytes,
        states: count("states")?,
        transitions: count("transitions")?,
    })
}

/// A copy of each grammar, with the control programs.
fn copies(shared: &Path) -> Result<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    for (grammar, ..) in MODELS {
        std::fs::create_dir_all(folder.path().join(grammar))?;
        for entry in shared.join("data/groove").join(grammar).read_dir()? {
            let entry = entry?;
            std::fs::write(
                folder.path().join(grammar).join(entry.file_name()),
                std::fs::read(entry.path())?,
            )?;
        }
    }
    for (grammar, name, text) in PROGRAMS {
        std::fs::write(folder.path().join(grammar).join(format!("{name}.gcp")), text)?;
    }
    Ok(folder)
}

/// So many philosophers at a table, in the notation of `.gts`.
fn table(seats: usize) -> String {
    let seat = |at: usize| {
        format!(
            "think(p{at}:Phil) free(f{at}:Fork) left(p{at},f{at}) right(p{at},f{}) ",
            (at + 1) % seats
        )
    };
    (0..seats).map(seat).collect()
}

fn main() -> Result<()> {
    let Arguments { peer, shared, huge, .. } = Arguments::parse();
    let folder = copies(&shared)?;
    let philosophers = &*folder.path().join(PHILOSOPHERS);
    println!("Targets: under 100 MB, and one thread 1.6 times as long as two\n");
    println!("| Start graph | States | grafold | Memory | One thread | GROOVE | Ratio | Target |");
    println!("|---|---|---|---|---|---|---|---|");
    for (grammar, start, options, target) in MODELS {
        let model = (&*folder.path().join(grammar), start);
        let (two, one) = (measure(model, options, 2, 9)?, measure(model, options, 1, 3)?);
        let peer = match &peer {
            Some(line) => {
                let seconds: f64 =
                    output(command(line)?.arg(model.0).arg(start).args(options))?.trim().parse()?;
                format!("{seconds:.1} s | {:.0}", seconds / two.seconds)
            }
            None => "|".into(),
        };
        let (time, megabytes, slower) =
            (milliseconds(two.seconds), two.peak_bytes / 1e6, one.seconds / two.seconds);
        println!(
            "| {start} {} | {} | {time} | {megabytes:.0} MB | {slower:.2} times | {peer} | {target} |",
            options.join(" "),
            two.states
        );
    }

    println!("\nThe time with a formula, against that without (target: at most 1.5)");
    let (table_of_ten, lists) =
        ((philosophers, "phil-10"), (&*folder.path().join(APPEND), "append-4-list-8"));
    for ((grammar, start), options) in [
        (table_of_ten, ["--ctl", CTL]),
        (table_of_ten, ["--ltl", LTL]),
        (lists, ["--ctl", "AG EF $final"]),
    ] {
        let [plain, with] =
            [&[][..], &options].map(|options| measure((grammar, start), options, 2, 5));
        println!("{start} {}: {:.2}", options[0], with?.seconds / plain?.seconds);
    }

    let large = match huge {
        true => measure(
            (philosophers, &table(15)),
            &["--max-states", "100000000", "--max-memory", "15000"],
            2,
            1,
        )?,
        false => measure((philosophers, "phil-12"), &[], 2, 1)?,
    };
    println!(
        "\n{} states and {} transitions in {:.1} s",
        large.states, large.transitions, large.seconds
    );
    println!("{:.0} bytes a state (target: under 160)", large.peak_bytes / large.states);
    let small = measure((philosophers, "start-8"), &[], 2, 9)?;
    let slowdown = large.seconds / large.transitions / (small.seconds / small.transitions);
    println!("{slowdown:.2} times start-8's time for a transition (target: under 2)");
    Ok(())
}

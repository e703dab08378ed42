//! Times `grafold explore` beside GROOVE and prints each figure with its target.
//! `docs/explore.md` explains the method.

#[allow(dead_code)]
mod support;
#[path = "support/timed.rs"]
mod timed;

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;

use self::support::{GRAFOLD, Result, command, milliseconds, output};
use self::timed::timed;

#[derive(Parser)]
struct Arguments {
    /// Prints the seconds that GROOVE takes to explore; the grammar and the start graph are appended
    #[arg(long, value_name = "COMMAND")]
    peer: Option<String>,
    /// The folder with `data/groove/`
    #[arg(long, value_name = "DIR", default_value = "../shared")]
    shared: PathBuf,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

const PHILOSOPHERS: &str = "criticalpair/phil.gps";
const MODELS: [(&str, &str); 4] = [
    (PHILOSOPHERS, "start-8"),
    ("samples/append.gps", "append-4-list-8"),
    ("samples/Mark-Unmark-List-regexp-benchmark.gps", "start"),
    (PHILOSOPHERS, "phil-10"),
];

struct Measure {
    seconds: f64,
    peak_bytes: f64,
    states: f64,
    transitions: f64,
}

/// The whole process, under GNU time for its peak memory.
fn measure(grammar: &Path, start: &str, threads: u8, runs: usize) -> Result<Measure> {
    let memory = tempfile::NamedTempFile::new()?;
    let mut explore = Command::new("time");
    explore
        .args(["-f", "%M", "-o"])
        .arg(memory.path())
        .args([GRAFOLD, "explore", "--json"])
        .arg(grammar);
    explore.args(["--start", start, "--threads", &threads.to_string()]);
    let (seconds, text) = timed(&mut explore, runs)?;
    let counts: serde_json::Value = text.parse()?;
    let count = |key: &str| counts[key].as_f64().ok_or("a count is missing");
    let peak_bytes = std::fs::read_to_string(memory.path())?.trim().parse::<f64>()? * 1024.0;
    Ok(Measure {
        seconds,
        peak_bytes,
        states: count("states")?,
        transitions: count("transitions")?,
    })
}

fn main() -> Result<()> {
    let Arguments { peer, shared, .. } = Arguments::parse();
    let data = |name: &str| shared.join("data/groove").join(name);
    println!("Targets: 50 times GROOVE, under 100 MB, and two threads 1.6 times one\n");
    println!(
        "| Start graph | States | grafold | Memory | One thread | GROOVE | Ratio |\n|---|---|---|---|---|---|---|"
    );
    for (grammar, start) in MODELS {
        let (two, one) =
            (measure(&data(grammar), start, 2, 5)?, measure(&data(grammar), start, 1, 5)?);
        let peer = match &peer {
            Some(line) => {
                let seconds: f64 =
                    output(command(line)?.arg(data(grammar)).arg(start))?.trim().parse()?;
                format!("{seconds:.1} s | {:.0}", seconds / two.seconds)
            }
            None => "|".into(),
        };
        let (time, megabytes, slower) =
            (milliseconds(two.seconds), two.peak_bytes / 1e6, one.seconds / two.seconds);
        println!(
            "| {start} | {} | {time} | {megabytes:.0} MB | {slower:.2} times | {peer} |",
            two.states
        );
    }

    let (small, large) = (
        measure(&data(PHILOSOPHERS), "start-8", 2, 9)?,
        measure(&data(PHILOSOPHERS), "phil-12", 2, 1)?,
    );
    println!(
        "\nphil-12: {} states and {} transitions in {:.1} s",
        large.states, large.transitions, large.seconds
    );
    println!("{:.0} bytes a state (target: under 300)", large.peak_bytes / large.states);
    let slowdown = large.seconds / large.transitions / (small.seconds / small.transitions);
    println!("{slowdown:.2} times start-8's time for a transition (target: under 2)");
    Ok(())
}

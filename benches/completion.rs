//! The thesis's Table 5.2: its eleven algorithms on its five grammars, with faithful completion
//! beside them. `docs/performance.md` explains the method.

#[path = "support/attestor.rs"]
mod attestor;
mod support;

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde_json::Value;

use self::attestor::peer_flag;
use self::support::{GRAFOLD, Result, command, heading, median, milliseconds, output, row};

#[derive(Parser)]
struct Arguments {
    /// The peer's command line; `-g FILE` or `-sid FILE`, and `-ca NAME` are appended
    #[arg(long, value_name = "COMMAND")]
    peer: Option<String>,
    /// The folder with `data/attestor/`
    #[arg(long, value_name = "DIR", default_value = "../shared")]
    shared: PathBuf,
    /// Complete the grammars in `benches/structures/` instead
    #[arg(long)]
    structures: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

const GRAMMARS: [&str; 5] =
    ["SimpleDLL.sid", "DLList.json", "InTree.sid", "LinkedTree1.sid", "LinkedTree2.sid"];

/// With the peer's names for them.
const COMPARED: [(&str, &str); 2] =
    [("A1", "ruleRestriction"), ("A11", "combinedAlgorithm2NoLocalConcretizabilityCheck")];

fn main() -> Result<()> {
    let Arguments { peer, shared, structures, .. } = Arguments::parse();
    let scratch = tempfile::tempdir()?;
    let out = scratch.path().join("out.json");
    if structures {
        return complete_structures(&out);
    }
    let data = |name: &str| shared.join("data/attestor").join(name);

    println!("Each cell has the remaining pairs, the instances and the CPU time.");
    println!("\n| | {} |\n|---{}|", GRAMMARS.join(" | "), "|---".repeat(GRAMMARS.len()));
    for algorithm in (1..=11).map(|number| Some(format!("A{number}"))).chain([None]) {
        print!("| {} |", algorithm.as_deref().unwrap_or("faithful"));
        for name in GRAMMARS {
            let (found, seconds) = complete(&data(name), algorithm.as_deref(), &out)?;
            let blocks = if found["blocked"]["heaps"] == 0 { "" } else { "b" };
            let proved = if found["faithful"] == true { "f" } else { "" };
            let cut = if found["complete"] == true { "" } else { " (cut short)" };
            let (pairs, instances) = (&found["remaining"], &found["instances"]);
            print!(" {pairs}{blocks}{proved}, {instances}, {}{cut} |", milliseconds(seconds));
        }
        println!();
    }
    println!("\nb: the result blocks heaps. f: it is proved faithful.");

    for (algorithm, peer_name) in COMPARED {
        heading(&format!("{algorithm}, CPU time of the whole process (target: 100 times)"));
        for file in ["DLList.json", "LinkedTree2.sid"].map(data) {
            let theirs = |line: &String| {
                let mut peer = command(line)?;
                peer.arg(peer_flag(&file)).arg(&file).args(["-ca", peer_name]);
                Ok(cpu_seconds(|| output(&mut peer))?.1)
            };
            let theirs: Option<Result<f64>> = peer.as_ref().map(theirs);
            row(&file, complete(&file, Some(algorithm), &out)?.1, theirs.transpose()?);
        }
    }
    Ok(())
}

fn complete_structures(out: &Path) -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/structures");
    let files = folder.read_dir()?.map(|entry| Ok(entry?.path()));
    println!("| Grammar | Result | Rules | CPU time |\n|---|---|---|---|");
    for file in files.collect::<Result<std::collections::BTreeSet<_>>>()? {
        let (found, seconds) = complete(&file, None, out)?;
        let result = match (found["faithful"] == true, found["plain_attestor"] == true) {
            (true, true) => "faithful, plain".to_owned(),
            (true, false) => "faithful".to_owned(),
            (false, _) => format!("**{} pairs remain**", found["remaining"]),
        };
        let (name, before) = (file.file_stem().unwrap_or_default(), grafold::Grammar::open(&file)?);
        let rules = format!("{} to {}", before.rules().len(), found["rules"]);
        println!("| {} | {result} | {rules} | {} |", name.display(), milliseconds(seconds));
    }
    Ok(())
}

/// The JSON of a completion, and the median of as many runs as start within a second of CPU time.
fn complete(file: &Path, algorithm: Option<&str>, out: &Path) -> Result<(Value, f64)> {
    let mut grafold = Command::new(GRAFOLD);
    grafold.arg("complete").arg(file).arg("-o").arg(out).arg("--json");
    grafold.args(algorithm.map(|name| format!("--algorithm={name}")));
    let mut times = Vec::new();
    loop {
        let (run, seconds) = cpu_seconds(|| Ok(grafold.output()?))?;
        if !matches!(run.status.code(), Some(0 | 3)) {
            return Err(format!("{grafold:?}: {}", String::from_utf8_lossy(&run.stderr)).into());
        }
        times.push(seconds);
        if times.iter().sum::<f64>() >= 1.0 {
            return Ok((serde_json::from_slice(&run.stdout)?, median(times)));
        }
    }
}

/// The user and system time of all threads of the processes that `job` runs.
fn cpu_seconds<T>(job: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let used = || {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN);
        usage.map(|usage| (usage.user_time() + usage.system_time()).num_microseconds())
    };
    let (before, result) = (used()?, job()?);
    Ok((result, (used()? - before) as f64 / 1e6))
}

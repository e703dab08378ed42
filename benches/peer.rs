//! Times grafold beside attestor-confluence and prints each ratio with its target.
//! `docs/performance.md` explains the method.

#[path = "support/attestor.rs"]
mod attestor;
mod support;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use clap::Parser;
use grafold::{CheckOptions, Grammar};

use self::attestor::peer_flag;
use self::support::{GRAFOLD, Result, command, heading, median, milliseconds, output, row};

#[derive(Parser)]
struct Arguments {
    /// The peer's command line; `-g FILE` or `-sid FILE` is appended
    #[arg(long, value_name = "COMMAND")]
    peer: Option<String>,
    /// Prints the CPU seconds of the peer's check in a warm JVM; FILE is appended
    #[arg(long, value_name = "COMMAND")]
    warm_peer: Option<String>,
    /// The folder with `data/attestor/` and `tools/tree_grammar.py`
    #[arg(long, value_name = "DIR", default_value = "../shared")]
    shared: PathBuf,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

const THESIS: [&str; 8] = [
    "SimpleDLL.sid",
    "SLList.json",
    "LinkedTree1.sid",
    "BT.json",
    "InTreeLinkedLeaves.sid",
    "InTree.sid",
    "LinkedTree2.sid",
    "DLList.json",
];

fn main() -> Result<()> {
    let Arguments { peer, warm_peer, shared, .. } = Arguments::parse();
    // With one thread in the pool, the library does everything on this one.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let scratch = tempfile::tempdir()?;
    let data = |name: &str| shared.join("data/attestor").join(name);
    let tree = |size: u32| -> Result<PathBuf> {
        let path = scratch.path().join(format!("tree{size}.json"));
        let mut python = Command::new("python3");
        std::fs::write(
            &path,
            output(python.arg(shared.join("tools/tree_grammar.py")).arg(size.to_string()))?,
        )?;
        Ok(path)
    };

    heading("The check alone, one thread, against the warm peer (target: 100 times)");
    let mut warm = None;
    for file in
        [data("DLList.json"), data("LinkedTree2.sid"), data("avlTreeWithoutIndices.json"), tree(4)?]
    {
        let grammar = Grammar::open(&file)?;
        let [ours] = medians(2.0, [&mut || Ok(grammar.check(&CheckOptions::new()).map(drop)?)])?;
        let seconds = |line: &String| -> Result<f64> {
            Ok(output(command(line)?.arg(&file))?.trim().parse()?)
        };
        warm = warm_peer.as_ref().map(seconds).transpose()?;
        row(&file, ours, warm);
    }

    heading("The whole process (target: 300 times)");
    // The two take turns, so that a slow spell of the machine hits both.
    let processes = |file: &Path, flags: &[&str]| -> Result<()> {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for _ in 0..9 {
            ours.extend(medians(0.2, [&mut || check(file, flags)])?);
            if let Some(line) = &peer {
                let start = Instant::now();
                output(command(line)?.arg(peer_flag(file)).arg(file))?;
                theirs.push(start.elapsed().as_secs_f64());
            }
        }
        row(file, median(ours), peer.is_some().then(|| median(theirs)));
        Ok(())
    };
    THESIS.into_iter().try_for_each(|name| processes(&data(name), &[]))?;

    heading("With an HTML report, against the peer with no report (target: 10 times)");
    let page = scratch.path().join("report.html");
    processes(&data("DLList.json"), &["--report", &page.to_string_lossy()])?;
    println!("\nThe page has {:.2} MB (target: under 2 MB).", page.metadata()?.len() as f64 / 1e6);

    let (small, large) = (tree(8)?, tree(10)?);
    let [eight, ten, one, two, both] = medians(
        40.0,
        [
            &mut || check(&small, &[]),
            &mut || check(&large, &[]),
            &mut || check(&large, &["--threads", "1"]),
            &mut || check(&large, &["--threads", "2"]),
            &mut || side_by_side(|| check(&large, &["--threads", "1"]).is_ok()),
        ],
    )?;
    println!("\nLarge grammars, whole process\n\n| Measure | Result | Target |\n|---|---|---|");
    let target = warm.map_or("the warm peer on size 4".into(), milliseconds);
    println!("| size 8 | {} | under {target} |", milliseconds(eight));
    println!(
        "| size 10 | {}, {:.1} times size 8 | at most 10 times |",
        milliseconds(ten),
        ten / eight
    );
    println!("| size 10, peak memory | {} MiB | under 1024 MiB |", peak_kibibytes(&large)? / 1024);
    let ceiling = 2.0 * one / both;
    let (speedup, one, two) = (one / two, milliseconds(one), milliseconds(two));
    println!(
        "| size 10, one thread and two | {one} and {two}, {speedup:.2} times | at least 1.6 times |"
    );
    println!("| what this machine gains from a second core | {ceiling:.2} times | |");
    Ok(())
}

/// Runs `job` twice at once.
fn side_by_side(job: impl Fn() -> bool + Sync) -> Result<()> {
    let passed = std::thread::scope(|scope| {
        let other = scope.spawn(&job);
        job() && other.join().unwrap_or(false)
    });
    passed.then_some(()).ok_or("a run beside another failed".into())
}

/// Runs the jobs in turn, at least five times and for at least `seconds`.
fn medians<const N: usize>(
    seconds: f64,
    mut jobs: [&mut dyn FnMut() -> Result<()>; N],
) -> Result<[f64; N]> {
    let end = Instant::now() + Duration::from_secs_f64(seconds);
    let mut times = [const { Vec::new() }; N];
    while times[0].len() < 5 || Instant::now() < end {
        for (job, times) in jobs.iter_mut().zip(&mut times) {
            let start = Instant::now();
            job()?;
            times.push(start.elapsed().as_secs_f64());
        }
    }
    Ok(times.map(median))
}

fn check(file: &Path, flags: &[&str]) -> Result<()> {
    let mut grafold = Command::new(GRAFOLD);
    let status = grafold
        .arg("check")
        .arg(file)
        .args(flags)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()?;
    matches!(status.code(), Some(0 | 1))
        .then_some(())
        .ok_or(format!("{grafold:?}: {status}").into())
}

/// Needs GNU time.
fn peak_kibibytes(file: &Path) -> Result<u64> {
    let run = Command::new("time").args(["-f", "%M", GRAFOLD, "check"]).arg(file).output()?;
    Ok(String::from_utf8(run.stderr)?.trim().parse()?)
}

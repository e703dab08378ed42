//! Times `grafold conflicts` beside AGG, each as a whole process. `docs/performance.md` has the method.

mod support;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use clap::Parser;

use self::support::{GRAFOLD, Result, command, heading, median, output, row};

#[derive(Parser)]
struct Arguments {
    /// A command line that has AGG compute all conflicts and dependencies; FILE is appended
    #[arg(long, value_name = "COMMAND")]
    peer: Option<String>,
    /// The folder with `data/agg/` and `data/attestor/`
    #[arg(long, value_name = "DIR", default_value = "../shared")]
    shared: PathBuf,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn seconds(command: &mut Command, runs: usize) -> Result<f64> {
    let time = |_| {
        let start = Instant::now();
        output(command).map(|_| start.elapsed().as_secs_f64())
    };
    Ok(median((0..runs).map(time).collect::<Result<_>>()?))
}

fn main() -> Result<()> {
    let Arguments { peer, shared, .. } = Arguments::parse();
    let ours =
        |file: &Path| seconds(Command::new(GRAFOLD).args(["conflicts", "--json"]).arg(file), 21);
    let mut files = shared
        .join("data/agg")
        .read_dir()?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "ggx"));
    files.sort();
    heading("Conflicts and dependencies, whole process (target: 100 times)");
    for file in files {
        let peer = peer.as_ref().map(|line| seconds(command(line)?.arg(&file), 3)).transpose()?;
        row(&file, ours(&file)?, peer);
    }

    let scratch = tempfile::tempdir()?;
    let export = scratch.path().join("DLList.ggx");
    output(
        Command::new(GRAFOLD)
            .arg("convert")
            .arg(shared.join("data/attestor/DLList.json"))
            .arg("-o")
            .arg(&export),
    )?;
    heading("Our export of DLList (target: a minute)");
    row(&export, ours(&export)?, None);
    Ok(())
}

//! Times `grafold conflicts` beside AGG, each as a whole process. `docs/performance.md` has the method.

mod support;
#[path = "support/timed.rs"]
mod timed;

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;

use self::support::{GRAFOLD, Result, command, heading, output, row};
use self::timed::timed;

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

fn main() -> Result<()> {
    let Arguments { peer, shared, .. } = Arguments::parse();
    let ours =
        |file: &Path| timed(Command::new(GRAFOLD).args(["conflicts", "--json"]).arg(file), 21);
    let mut files = shared
        .join("data/agg")
        .read_dir()?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "ggx"));
    files.sort();
    heading("Conflicts and dependencies, whole process (target: 100 times)");
    for file in files {
        let peer = peer.as_ref().map(|line| timed(command(line)?.arg(&file), 3)).transpose()?;
        row(&file, ours(&file)?.0, peer.map(|peer| peer.0));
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
    row(&export, ours(&export)?.0, None);
    Ok(())
}

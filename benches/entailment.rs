//! SL-COMP's division QF_SHID_ENTL, with five seconds for each problem.
//!
//! `GRAFOLD_SHARED` names the folder that has `data/sl-comp/qf_shid_entl/`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use grafold::entail::{Problem, ProveOptions, Validity};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let shared = PathBuf::from(std::env::var_os("GRAFOLD_SHARED").unwrap_or("../shared".into()));
    let options = ProveOptions::new().timeout(Duration::from_secs(5));
    let (mut right, mut wrong, mut times) = (0, 0, Vec::new());
    for entry in shared.join("data/sl-comp/qf_shid_entl").read_dir()? {
        let (path, start) = (entry?.path(), Instant::now());
        let (name, text) = (path.display().to_string(), std::fs::read_to_string(&path)?);
        let found = Problem::parse(&text, &name)?.solve(&options).verdict();
        times.push(start.elapsed());
        let expected =
            if text.contains(":status unsat") { Validity::Valid } else { Validity::Invalid };
        right += usize::from(found == expected);
        wrong += usize::from(found != expected && found != Validity::Unknown);
        if found != expected {
            println!("{name}: {found:?}, but the file says {expected:?}");
        }
    }
    times.sort();
    let (all, total) = (times.len(), times.iter().sum::<Duration>());
    println!("{right} of {all} solved, {wrong} wrong");
    println!("{total:.2?} in all; median {:.2?}; slowest {:.2?}", times[all / 2], times[all - 1]);
    Ok(())
}

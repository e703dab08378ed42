//! Times a whole process.

use std::process::Command;
use std::time::Instant;

use crate::support::{Result, median, output};

/// The median seconds of so many runs, and what the last one printed.
pub fn timed(command: &mut Command, runs: usize) -> Result<(f64, String)> {
    let (mut times, mut text) = (Vec::new(), String::new());
    for _ in 0..runs {
        let start = Instant::now();
        text = output(command)?;
        times.push(start.elapsed().as_secs_f64());
    }
    Ok((median(times), text))
}

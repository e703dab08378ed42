//! Times a whole process.

use std::process::Command;
use std::time::Instant;

use crate::support::{Result, median, output_with};

/// The median seconds of so many runs, and what the last one printed.
pub fn timed(command: &mut Command, runs: usize) -> Result<(f64, String)> {
    timed_with(command, runs, 0)
}

/// It may also end with this status.
pub fn timed_with(command: &mut Command, runs: usize, status: i32) -> Result<(f64, String)> {
    let (mut times, mut text) = (Vec::new(), String::new());
    for _ in 0..runs {
        let start = Instant::now();
        text = output_with(command, status)?;
        times.push(start.elapsed().as_secs_f64());
    }
    Ok((median(times), text))
}

//! What the benchmarks share.

use std::error::Error;
use std::path::Path;
use std::process::Command;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub const GRAFOLD: &str = env!("CARGO_BIN_EXE_grafold");

pub fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

pub fn command(line: &str) -> Result<Command> {
    let words = shlex::split(line).unwrap_or_default();
    let (program, arguments) = words.split_first().ok_or("the command is empty or badly quoted")?;
    let mut command = Command::new(program);
    command.args(arguments);
    Ok(command)
}

pub fn output(command: &mut Command) -> Result<String> {
    output_with(command, 0)
}

/// It may also end with this status.
pub fn output_with(command: &mut Command, status: i32) -> Result<String> {
    let run = command.output()?;
    if !run.status.success() && run.status.code() != Some(status) {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&run.stderr)).into());
    }
    Ok(String::from_utf8(run.stdout)?)
}

pub fn milliseconds(seconds: f64) -> String {
    format!("{:.*} ms", if seconds < 0.01 { 2 } else { 0 }, seconds * 1e3)
}

pub fn heading(title: &str) {
    println!("\n{title}\n\n| Grammar | grafold | Peer | Ratio |\n|---|---|---|---|");
}

pub fn row(file: &Path, ours: f64, peer: Option<f64>) {
    let name = file.file_name().unwrap_or_default().display();
    let peer =
        peer.map_or("|".into(), |peer| format!("{} | {:.0}", milliseconds(peer), peer / ours));
    println!("| {name} | {} | {peer} |", milliseconds(ours));
}

//! The `grafold` command: arguments, files, progress and exit status.

mod arguments;
mod check;
mod check_json;
mod check_text;
mod convert;
mod files;
mod fold;
mod notation;
mod progress;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Parser;

use self::arguments::{Arguments, Command};

/// The exit status of every command.
#[derive(Clone, Copy)]
enum Status {
    Yes = 0,
    No = 1,
    BadInput = 2,
    Unknown = 3,
}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let status = run(&Arguments::parse()).unwrap_or_else(|error| {
        note(format_args!("error: {error}"));
        Status::BadInput
    });
    ExitCode::from(status as u8)
}

fn run(Arguments { command, common }: &Arguments) -> Result<Status> {
    if let Some(threads) = common.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .use_current_thread()
            .build_global()?;
    }
    match command {
        Command::Check(arguments) => check::run(arguments, common),
        Command::Fold(arguments) => fold::run(arguments, common),
        Command::Convert(arguments) => convert::run(arguments, common),
    }
}

/// Writes a line to standard error, if that is still open.
fn note(line: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Shows the first few warnings.
fn warn(warnings: &[String]) {
    const SHOWN: usize = 8;
    warnings.iter().take(SHOWN).for_each(|warning| note(format_args!("warning: {warning}")));
    if warnings.len() > SHOWN {
        note(format_args!("warning: {} more warnings", warnings.len() - SHOWN));
    }
}

/// Runs `write` on standard output. A reader that has left is no error.
fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

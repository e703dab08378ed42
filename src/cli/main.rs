//! The `grafold` command: arguments, files, progress and exit status.

mod analyze;
mod analyze_text;
mod arguments;
mod attestor;
mod check;
mod check_json;
mod check_text;
mod complete;
mod complete_output;
mod complete_thesis;
mod conflicts;
mod convert;
mod draw;
mod entails;
mod equiv;
mod explore;
mod files;
mod fold;
mod heaps;
mod normalize;
mod notation;
mod prefix;
mod progress;
mod props;
mod rule_file;
mod rules;
mod run;
mod serve;
mod unfold;
mod verify;
mod verify_output;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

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
    let arguments = Arguments::parse_from(attestor::respell(std::env::args_os().collect()));
    let status = run(&arguments).unwrap_or_else(|error| {
        note(format_args!("error: {error}"));
        Status::BadInput
    });
    ExitCode::from(status as u8)
}

fn run(Arguments { command, common, attestor }: &Arguments) -> Result<Status> {
    if let Some(threads) = common.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .use_current_thread()
            .build_global()?;
    }
    let Some(command) = command else { return attestor::run(attestor, common) };
    if *attestor != attestor::Arguments::default() {
        return Err("the options of Attestor's checker take the place of a command".into());
    }
    match command {
        Command::Check(arguments) => check::run(arguments, common),
        Command::Complete(arguments) => complete::run(arguments, common),
        Command::Conflicts(arguments) => conflicts::run(arguments, common),
        Command::Run(arguments) => run::run(arguments, common),
        Command::Fold(arguments) => fold::run(arguments, common),
        Command::Unfold(arguments) => unfold::run(arguments, common),
        Command::Props(arguments) => props::run(arguments, common),
        Command::Normalize(arguments) => normalize::run(arguments, common),
        Command::Entails(arguments) => entails::run(arguments, common),
        Command::Equiv(arguments) => equiv::run(arguments, common),
        Command::Verify(arguments) => verify::run(arguments, common),
        Command::Prefix(arguments) => prefix::run(arguments, common),
        Command::Explore(arguments) => explore::run(arguments, common),
        Command::Rules(arguments) => rules::run(arguments, common),
        Command::Convert(arguments) => convert::run(arguments, common),
        Command::Draw(arguments) => draw::run(arguments, common),
        Command::Serve(arguments) => serve::run(arguments, common),
        Command::Completions { shell } => completions(*shell, common.json),
    }
}

fn completions(shell: clap_complete::Shell, json: bool) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "grafold", &mut script);
    match json {
        true => print_json(&serde_json::json!({"text": String::from_utf8(script)?}))?,
        false => print(|out| out.write_all(&script))?,
    }
    Ok(Status::Yes)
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

//! Standard output, standard error and the exit status.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard};

use grafold::Verdict;
use serde::Serialize;

use crate::terminal::Escaping;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The exit status of every command.
#[derive(Clone, Copy)]
pub enum Status {
    Yes = 0,
    No = 1,
    BadInput = 2,
    Unknown = 3,
}

impl Status {
    /// For a job with no verdict, which may have stopped early for a reason.
    pub fn unless(incomplete: Option<&str>) -> Self {
        if incomplete.is_none() { Self::Yes } else { Self::Unknown }
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Confluent => Self::Yes,
            Verdict::NotConfluent => Self::No,
            _ => Self::Unknown,
        }
    }
}

/// Runs `write` on standard error, if that is still open.
pub fn print_aside(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
    let _ = write(&mut Escaping::new(BufWriter::new(io::stderr().lock())));
}

/// Writes a line to standard error.
pub fn note(line: impl std::fmt::Display) {
    print_aside(|out| writeln!(out, "{line}"));
}

/// Those of the whole run. [`print_json`] lists them, so that no command can leave one out.
static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

fn warnings() -> MutexGuard<'static, Vec<String>> {
    WARNINGS.lock().expect("nothing panics while it holds the warnings")
}

/// Keeps warnings for the JSON, and shows none.
pub fn warn_quietly(new: &[String]) {
    warnings().extend_from_slice(new);
}

/// Keeps warnings for the JSON, and shows the first few.
pub fn warn(warnings: &[String]) {
    const SHOWN: usize = 8;
    warn_quietly(warnings);
    warnings.iter().take(SHOWN).for_each(|warning| note(format_args!("warning: {warning}")));
    if warnings.len() > SHOWN {
        note(format_args!("warning: {} more warnings", warnings.len() - SHOWN));
    }
}

/// Runs `write` on standard output.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = Escaping::new(BufWriter::new(io::stdout().lock()));
    printed(write(&mut out).and_then(|()| out.flush()))
}

/// Prints the contents of a file: as they are, unless a terminal is to show them.
pub fn print_file(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout();
    match out.is_terminal() {
        true => print(|out| out.write_all(bytes)),
        false => printed(out.write_all(bytes).and_then(|()| out.flush())),
    }
}

/// A reader that has left is no error.
fn printed(outcome: io::Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}").into())
        }
        _ => Ok(()),
    }
}

/// Prints an object with these fields and the warnings so far, so it comes last.
pub fn print_json(fields: &impl Serialize) -> Result<()> {
    #[derive(Serialize)]
    struct Object<'a, T> {
        #[serde(flatten)]
        fields: T,
        warnings: &'a [String],
    }
    print(|out| {
        serde_json::to_writer(&mut *out, &Object { fields, warnings: &warnings() })?;
        writeln!(out)
    })
}

impl From<grafold::petri::Safety> for Status {
    fn from(verdict: grafold::petri::Safety) -> Self {
        match verdict {
            grafold::petri::Safety::Safe => Self::Yes,
            grafold::petri::Safety::Unsafe => Self::No,
            _ => Self::Unknown,
        }
    }
}

//! Standard output, standard error and the exit status.

use std::io::{self, BufWriter, Write};

use grafold::Verdict;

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

/// Writes a line to standard error, if that is still open.
pub fn note(line: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Shows the first few warnings.
pub fn warn(warnings: &[String]) {
    const SHOWN: usize = 8;
    warnings.iter().take(SHOWN).for_each(|warning| note(format_args!("warning: {warning}")));
    if warnings.len() > SHOWN {
        note(format_args!("warning: {} more warnings", warnings.len() - SHOWN));
    }
}

/// Runs `write` on standard output. A reader that has left is no error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}").into())
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

//! The end of a list of pairs under `--timeout`. To list pairs takes longer than to find them.

use std::time::{Duration, Instant};

/// What is left for the list when the search has used all its time.
const GRACE: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Default)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    pub fn after(timeout: Option<Duration>) -> Self {
        Self(timeout.and_then(|timeout| (Instant::now() + GRACE).checked_add(timeout)))
    }

    /// Shows each item, and returns for how many there was no time.
    pub fn list<T, E>(
        self,
        mut items: impl Iterator<Item = T>,
        mut show: impl FnMut(T) -> Result<(), E>,
    ) -> Result<usize, E> {
        while self.0.is_none_or(|deadline| Instant::now() < deadline)
            && let Some(item) = items.next()
        {
            show(item)?;
        }
        Ok(items.count())
    }
}

pub fn write_unlisted(out: &mut dyn std::io::Write, count: usize) -> std::io::Result<()> {
    match count {
        0 => Ok(()),
        _ => writeln!(out, "\nAnd {count} more, which there was no time to list."),
    }
}

//! Keeps what users have written from steering the terminal that shows it.

use std::fmt::{self, Write as _};
use std::io::{self, Write};

/// A writer that shows control characters as escapes such as `\u001b`, which JSON and our quoted
/// names read back as the same characters.
///
/// One call of `write!` is one line: a break inside it comes from a name, and is escaped too. Text
/// of several lines goes through `write_all`.
pub struct Escaping<W> {
    out: W,
    line: String,
}

/// The second and third range reverse the text that follows them.
fn is_hidden(c: char) -> bool {
    c.is_control() && c != '\t' || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(out: &mut impl Write, text: &str, keeps_breaks: bool) -> io::Result<()> {
    let mut done = 0;
    for (at, c) in text.char_indices() {
        if is_hidden(c) && !(keeps_breaks && c == '\n') {
            write!(out, "{}\\u{:04x}", &text[done..at], u32::from(c))?;
            done = at + c.len_utf8();
        }
    }
    out.write_all(&text.as_bytes()[done..])
}

impl<W: Write> Escaping<W> {
    pub fn new(out: W) -> Self {
        Self { out, line: String::new() }
    }
}

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match bytes.iter().all(|byte| matches!(byte, b' '..=b'~')) {
            true => self.out.write_all(bytes)?,
            false => escape(&mut self.out, &String::from_utf8_lossy(bytes), true)?,
        }
        Ok(bytes.len())
    }

    fn write_fmt(&mut self, arguments: fmt::Arguments) -> io::Result<()> {
        let Self { out, line } = self;
        line.clear();
        line.write_fmt(arguments).map_err(io::Error::other)?;
        let inner = line.trim_matches('\n');
        let (before, rest) = line.split_at(line.len() - line.trim_start_matches('\n').len());
        out.write_all(before.as_bytes())?;
        escape(out, inner, false)?;
        out.write_all(&rest.as_bytes()[inner.len()..])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

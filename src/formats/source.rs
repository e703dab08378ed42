//! The text of an input, and places in it.

use std::borrow::Cow;
use std::cell::Cell;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use crate::heap::Part;
use crate::names::Name;
use crate::{Error, ErrorKind, Format, Place, limits};

/// Finds a part of one of a file's graphs: its rules in order, then its blocked heaps.
pub(super) type Locator<'a> = Box<dyn Fn(usize, Part) -> Place + 'a>;

pub(super) fn io_error(name: &str, error: &std::io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("{name}: {error}"))
}

/// Reads no further than it takes to see that the input is too long.
pub(super) fn read(input: impl Read, name: &str) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let mut input = input.take(limits::FILE_BYTES.most as u64 + 1);
    input.read_to_end(&mut bytes).map_err(|error| io_error(name, &error))?;
    Ok(bytes)
}

/// The contents of a file, the format that its extension names, and its name in messages.
pub(super) fn open(path: &Path) -> Result<(Vec<u8>, Format, String), Error> {
    let name = path.display().to_string();
    let unknown = || Error::unsupported(format!("{name}: the extension names no format"));
    let format = Format::from_path(path).ok_or_else(unknown)?;
    let file = File::open(path).map_err(|error| io_error(&name, &error))?;
    Ok((read(file, &name)?, format, name))
}

pub(super) fn decode<'a>(bytes: &'a [u8], name: &str) -> Result<Cow<'a, str>, Error> {
    limits::FILE_BYTES.check(bytes.len()).map_err(|e| e.at(Source::new(name, "").place(0)))?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let source = Source::new(name, &text);
    if let Some(offset) = if malformed { text.find('\u{fffd}') } else { text.find('\0') } {
        let message =
            "this is not UTF-8, nor UTF-16 with a byte order mark; save the file as UTF-8";
        return Err(source.invalid(offset, message));
    }
    if text.trim_start().is_empty() {
        return Err(source.invalid(0, "the input is empty"));
    }
    Ok(text)
}

/// A name as we compare it: an accent is the same whether it was typed as one character or two.
pub(super) fn normal_name(name: Name) -> Result<Name, Error> {
    if name.is_empty() {
        return Err(Error::invalid("a name cannot be empty"));
    }
    Ok(if name.is_ascii() { name } else { name.nfc().collect() })
}

pub(super) struct Source<'a> {
    name: Arc<str>,
    pub text: &'a str,
    /// The last offset asked for, with its line and column: asking in order takes linear time.
    cursor: Cell<(usize, usize, usize)>,
}

impl<'a> Source<'a> {
    pub fn new(name: &str, text: &'a str) -> Self {
        Self { name: name.into(), text, cursor: Cell::new((0, 1, 1)) }
    }

    pub fn place(&self, offset: usize) -> Place {
        let offset = (0..=offset).rev().find(|&at| self.text.is_char_boundary(at)).unwrap_or(0);
        let known = self.cursor.get();
        let (from, mut line, mut column) = if known.0 <= offset { known } else { (0, 1, 1) };
        let (bytes, mut line_start) = (self.text.as_bytes(), from);
        for end in memchr::memchr2_iter(b'\n', b'\r', &bytes[from..offset]).map(|at| from + at) {
            if !bytes[end..].starts_with(b"\r\n") {
                (line, column, line_start) = (line + 1, 1, end + 1);
            }
        }
        column += self.text[line_start..offset].chars().count();
        self.cursor.set((offset, line, column));
        Place { file: self.name.clone(), line, column }
    }

    pub fn invalid(&self, offset: usize, message: impl Into<String>) -> Error {
        Error::invalid(message).at(self.place(offset))
    }
}

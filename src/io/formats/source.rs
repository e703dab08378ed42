//! The text of an input, and places in it.

use std::borrow::Cow;
use std::cell::Cell;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use unicode_normalization::UnicodeNormalization;

use crate::base::{Name, limits};
use crate::heaps::grammar::Part;
use crate::{Error, ErrorKind, Format, Place};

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

/// UTF-8, unless a byte order mark says otherwise.
pub(super) fn decode<'a>(bytes: &'a [u8], name: &str) -> Result<Cow<'a, str>, Error> {
    decode_as(UTF_8, bytes, name)
}

pub(super) fn decode_as<'a>(
    encoding: &'static Encoding,
    bytes: &'a [u8],
    name: &str,
) -> Result<Cow<'a, str>, Error> {
    limits::FILE_BYTES.check(bytes.len()).map_err(|e| e.at(Source::new(name, "").place(0)))?;
    let (text, used, malformed) = encoding.decode(bytes);
    let source = Source::new(name, &text);
    if let Some(offset) = if malformed { text.find('\u{fffd}') } else { text.find('\0') } {
        return Err(source.misencoded(offset, used));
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
    limits::NAME_BYTES.check(name.len())?;
    let name = if name.is_ascii() { name } else { name.nfc().collect() };
    limits::NAME_BYTES.check(name.len()).map(|()| name)
}

/// As [`normal_name`], where an empty name stands for `default`.
pub(super) fn name_or(name: &str, default: &str) -> Result<Name, Error> {
    normal_name(if name.is_empty() { default } else { name }.into())
}

pub(super) struct Source<'a> {
    name: Arc<str>,
    pub text: &'a str,
    /// The last offset asked for, with its line and column: the next is found from there.
    cursor: Cell<(usize, usize, usize)>,
}

impl<'a> Source<'a> {
    pub fn new(name: &str, text: &'a str) -> Self {
        Self { name: name.into(), text, cursor: Cell::new((0, 1, 1)) }
    }

    pub fn place(&self, offset: usize) -> Place {
        let offset = (0..=offset).rev().find(|&at| self.text.is_char_boundary(at)).unwrap_or(0);
        let (bytes, (from, line, column)) = (self.text.as_bytes(), self.cursor.get());
        let breaks = |start: usize, end: usize| {
            let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[start..end]);
            ends.map(move |at| start + at).filter(|&at| !bytes[at..].starts_with(b"\r\n"))
        };
        let width = |start: usize, end: usize| self.text[start..end].chars().count();
        let lines = breaks(from.min(offset), from.max(offset)).count();
        let (line, column) = match (lines, from <= offset) {
            (0, true) => (line, column + width(from, offset)),
            (0, false) => (line, column - width(offset, from)),
            (_, is_ahead) => {
                let start = breaks(0, offset).next_back().map_or(0, |end| end + 1);
                (if is_ahead { line + lines } else { line - lines }, 1 + width(start, offset))
            }
        };
        self.cursor.set((offset, line, column));
        Place { file: self.name.clone(), line, column }
    }

    /// The bytes behind the character at `offset` are no text in `encoding`.
    pub fn misencoded(&self, offset: usize, encoding: &'static Encoding) -> Error {
        let other = if encoding == UTF_8 { ", nor UTF-16 with a byte order mark" } else { "" };
        self.invalid(
            offset,
            format!("this is not {}{other}; save the file as UTF-8", encoding.name()),
        )
    }

    pub fn invalid(&self, offset: usize, message: impl Into<String>) -> Error {
        Error::invalid(message).at(self.place(offset))
    }
}

#[test]
fn a_place_is_the_same_from_wherever_it_is_found() {
    let text = "aé\r\n\nb\rcd\n";
    for (from, offset) in itertools::iproduct!(0..=text.len(), 0..=text.len()) {
        let source = Source::new("", text);
        source.place(from);
        assert_eq!(source.place(offset), Source::new("", text).place(offset));
    }
}

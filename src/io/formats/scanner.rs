//! The one scanner under every syntax that is not XML or JSON.

use unicode_ident::is_xid_continue;

use super::source::{Source, normal_name};

use crate::base::{Name, limits};
use crate::{Error, Place};

/// What lies between the words and signs of a syntax.
#[derive(Clone, Copy)]
pub(super) struct Blanks {
    /// The signs that start a comment, which goes to the end of its line.
    comments: &'static [&'static str],
    /// Whether a line break is just space.
    has_breaks: bool,
}

impl Blanks {
    /// Our own files, with one statement a line.
    pub const IN_LINES: Self = Self { comments: &["#", "//"], has_breaks: false };
    pub const FREE: Self = Self { has_breaks: true, ..Self::IN_LINES };
    pub const GP2: Self = Self { comments: &["//"], has_breaks: true };
    pub const SMT: Self = Self { comments: &[";"], has_breaks: true };
    pub const GROOVE: Self = Self { comments: &[], has_breaks: true };
}

/// Always stands at the start of a word or sign, after any blanks.
#[derive(Clone)]
pub(super) struct Scanner<'a> {
    pub source: &'a Source<'a>,
    pub offset: usize,
    /// Where the last word or sign has ended.
    pub last_end: usize,
    blanks: Blanks,
    depth: usize,
    nodes: usize,
    edges: usize,
    tentacles: usize,
}

fn is_line_break(c: char) -> bool {
    c == '\n' || c == '\r'
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a Source<'a>, blanks: Blanks) -> Self {
        let (offset, last_end, depth, nodes, edges, tentacles) = Default::default();
        let mut this = Self { source, offset, last_end, blanks, depth, nodes, edges, tentacles };
        this.advance(0);
        this
    }

    pub fn rest(&self) -> &'a str {
        &self.source.text[self.offset..]
    }

    pub fn place(&self) -> Place {
        self.source.place(self.offset)
    }

    /// Passes so many bytes and the blanks after them, and returns those bytes.
    pub fn advance(&mut self, bytes: usize) -> &'a str {
        let Blanks { comments, has_breaks } = self.blanks;
        let is_space = |c: char| c.is_whitespace() && (has_breaks || !is_line_break(c));
        let (passed, rest) = self.rest().split_at(bytes);
        let mut rest = rest.trim_start_matches(is_space);
        while comments.iter().any(|sign| rest.starts_with(sign)) {
            rest = rest.trim_start_matches(|c| !is_line_break(c)).trim_start_matches(is_space);
        }
        (self.last_end, self.offset) = (self.offset + bytes, self.source.text.len() - rest.len());
        passed
    }

    /// Passes the characters that `belong`, and returns them.
    pub fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        self.advance(self.rest().find(|c| !belongs(c)).unwrap_or(self.rest().len()))
    }

    /// Whether no blank lies before what comes next.
    pub fn is_adjacent(&self) -> bool {
        self.last_end == self.offset
    }

    /// Counts one more level of nesting, until [`leave`](Self::leave).
    pub fn enter(&mut self) -> Result<(), Error> {
        self.depth += 1;
        limits::NESTING.check(self.depth).map_err(|error| error.at(self.place()))
    }

    pub fn leave(&mut self, levels: usize) {
        self.depth -= levels;
    }

    pub fn at_line_end(&self) -> bool {
        self.rest().chars().next().is_none_or(is_line_break)
    }

    /// Moves to the next line that is not blank. False at the end of the text.
    pub fn next_line(&mut self) -> bool {
        while self.rest().starts_with(is_line_break) {
            self.advance(1);
        }
        !self.rest().is_empty()
    }

    pub fn eat(&mut self, sign: &str) -> bool {
        let found = self.rest().starts_with(sign);
        if found {
            self.advance(sign.len());
        }
        found
    }

    pub fn expect(&mut self, sign: &str) -> Result<(), Error> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    pub fn expected(&self, what: &str) -> Error {
        self.expected_at(if self.rest().starts_with("->") { "->" } else { self.word() }, what)
    }

    /// The same where `token` comes next. If that is empty, the message has one character.
    pub fn expected_at(&self, token: &str, what: &str) -> Error {
        let found = match self.rest().chars().next() {
            None => "the end of the input".to_owned(),
            Some(c) if is_line_break(c) => "the end of the line".to_owned(),
            Some(c) if !c.is_ascii_graphic() && !is_xid_continue(c) => {
                format!("`{}` (U+{:04X})", c.escape_debug(), u32::from(c))
            }
            Some(c) if token.is_empty() => format!("`{c}`"),
            Some(_) => format!("`{token:.40}`"),
        };
        self.source.invalid(self.offset, format!("expected {what}, found {found}"))
    }

    /// The error for a label of GROOVE's, which has no place of its own.
    pub fn unexpected(&self, context: &str) -> Error {
        let found = self.rest().chars().next().map_or("end".to_owned(), |c| format!("`{c}`"));
        Error::invalid(format!("unexpected {found} in {context}"))
    }

    /// The letters, digits and underscores that come next.
    pub fn word(&self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.find(|c| !is_xid_continue(c)).unwrap_or(rest.len())]
    }

    /// Reads a keyword, unless it is used as the label of an edge.
    pub fn keyword(&mut self, word: &str) -> bool {
        let start = self.offset;
        let found = self.word() == word && self.eat(word) && !self.rest().starts_with('(');
        if !found {
            self.offset = start;
        }
        found
    }

    /// A word, or any text quoted as in JSON.
    pub fn text(&mut self, what: &str) -> Result<Name, Error> {
        let (text, length) = if self.rest().starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(self.rest()).into_iter::<Name>();
            let text = strings.next().and_then(Result::ok);
            let malformed = || {
                self.source
                    .invalid(self.offset, "this quoted name is not closed, or has a bad escape")
            };
            (text.ok_or_else(malformed)?, strings.byte_offset())
        } else {
            (self.word().into(), self.word().len())
        };
        if length == 0 {
            return Err(self.expected(what));
        }
        self.advance(length);
        Ok(text)
    }

    pub fn name(&mut self, what: &str) -> Result<Name, Error> {
        let start = self.offset;
        normal_name(self.text(what)?).map_err(|error| error.at(self.source.place(start)))
    }

    pub fn type_name(&mut self) -> Result<Name, Error> {
        if self.eat("int_-1") { Ok("int_-1".into()) } else { self.name("a type") }
    }

    /// Reads `item`s with commas between them up to a `)`, the `(` having been read.
    pub fn arguments(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if self.eat(")") {
            return Ok(());
        }
        for count in 1.. {
            limits::RANK.check(count).map_err(|error| error.at(self.place()))?;
            self.count_tentacles(1)?;
            item(self)?;
            if self.eat(")") {
                break;
            } else if !self.eat(",") {
                return Err(self.expected("`,` or `)`"));
            }
        }
        Ok(())
    }

    pub fn count_tentacles(&mut self, more: usize) -> Result<(), Error> {
        let within = limits::FILE_TENTACLES.add(&mut self.tentacles, more);
        within.map_err(|error| error.at(self.place()))
    }

    /// Counts towards the limits on a file.
    pub fn count(&mut self, nodes: usize, edges: usize) -> Result<(), Error> {
        (self.nodes, self.edges) = (self.nodes + nodes, self.edges + edges);
        let within = limits::FILE_NODES.check(self.nodes).and(limits::FILE_EDGES.check(self.edges));
        within.map_err(|error| error.at(self.place()))
    }
}

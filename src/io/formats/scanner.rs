//! The words and signs that `.hrg`, `.sid`, `.gts` and path expressions share.

use unicode_ident::is_xid_continue;

use super::source::{Source, normal_name};

use crate::Error;
use crate::base::limits;
use crate::base::names::Name;

/// Always stands at the start of a word or sign, after any spaces and comments.
pub(super) struct Scanner<'a> {
    pub source: &'a Source<'a>,
    pub offset: usize,
    /// Whether a line break is just space.
    free_form: bool,
    nodes: usize,
    edges: usize,
    tentacles: usize,
}

fn is_line_break(c: char) -> bool {
    c == '\n' || c == '\r'
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a Source<'a>, free_form: bool) -> Self {
        let mut this = Self { source, offset: 0, free_form, nodes: 0, edges: 0, tentacles: 0 };
        this.advance(0);
        this
    }

    pub fn rest(&self) -> &'a str {
        &self.source.text[self.offset..]
    }

    pub fn advance(&mut self, bytes: usize) {
        let is_space = |c: char| c.is_whitespace() && (self.free_form || !is_line_break(c));
        let mut rest = self.rest()[bytes..].trim_start_matches(is_space);
        while rest.starts_with('#') || rest.starts_with("//") {
            rest = rest.trim_start_matches(|c| !is_line_break(c)).trim_start_matches(is_space);
        }
        self.offset = self.source.text.len() - rest.len();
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
        let found = match self.rest().chars().next() {
            None => "the end of the input".to_owned(),
            Some(c) if is_line_break(c) => "the end of the line".to_owned(),
            Some(c) if is_xid_continue(c) => format!("`{:.40}`", self.word()),
            Some(_) if self.rest().starts_with("->") => "`->`".to_owned(),
            Some(c) if c.is_ascii_graphic() => format!("`{c}`"),
            Some(c) => format!("`{}` (U+{:04X})", c.escape_debug(), u32::from(c)),
        };
        self.source.invalid(self.offset, format!("expected {what}, found {found}"))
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
            limits::RANK.check(count).map_err(|error| error.at(self.source.place(self.offset)))?;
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
        within.map_err(|error| error.at(self.source.place(self.offset)))
    }

    /// Counts towards the limits on a file.
    pub fn count(&mut self, nodes: usize, edges: usize) -> Result<(), Error> {
        (self.nodes, self.edges) = (self.nodes + nodes, self.edges + edges);
        let within = limits::FILE_NODES.check(self.nodes).and(limits::FILE_EDGES.check(self.edges));
        within.map_err(|error| error.at(self.source.place(self.offset)))
    }
}

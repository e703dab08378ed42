//! The words and signs that `.hrg` and `.sid` share.

use hashbrown::HashMap;
use unicode_ident::is_xid_continue;

use super::source::{Source, normal_name};
use crate::heap::{Flaw, HeapNode, Hyperedge, NULL, Part, Selector};
use crate::names::Name;
use crate::{Error, Heap, Place, limits};

/// Always stands at the start of a word or sign, after any spaces and comments.
pub(super) struct Scanner<'a> {
    pub source: &'a Source<'a>,
    pub offset: usize,
    /// Whether a line break is just space.
    free_form: bool,
    nodes: usize,
    edges: usize,
}

fn is_line_break(c: char) -> bool {
    c == '\n' || c == '\r'
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a Source<'a>, free_form: bool) -> Self {
        let mut this = Self { source, offset: 0, free_form, nodes: 0, edges: 0 };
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
            item(self)?;
            if self.eat(")") {
                break;
            } else if !self.eat(",") {
                return Err(self.expected("`,` or `)`"));
            }
        }
        Ok(())
    }

    /// Counts towards the limits on a file.
    pub fn count(&mut self, nodes: usize, edges: usize) -> Result<(), Error> {
        (self.nodes, self.edges) = (self.nodes + nodes, self.edges + edges);
        let within = limits::FILE_NODES.check(self.nodes).and(limits::FILE_EDGES.check(self.edges));
        within.map_err(|error| error.at(self.source.place(self.offset)))
    }
}

/// Where the parts of a heap were written.
#[derive(Clone, Debug, Default)]
pub(super) struct Offsets {
    pub whole: usize,
    pub parts: Vec<(Part, usize)>,
}

impl Offsets {
    pub fn place(&self, source: &Source, part: Part) -> Place {
        let found = self.parts.iter().find(|(known, _)| *known == part);
        source.place(found.map_or(self.whole, |(_, offset)| *offset))
    }

    pub fn locate(&self, source: &Source, Flaw { part, error }: Flaw) -> Error {
        error.at(self.place(source, part))
    }
}

/// A heap that is being read from text.
#[derive(Clone, Debug, Default)]
pub(super) struct TextHeap {
    pub heap: Heap,
    pub offsets: Offsets,
    /// Where each node first occurs.
    pub node_offsets: Vec<usize>,
    /// `None` stands for the word `null`.
    pub numbers: HashMap<Option<Name>, usize>,
}

impl TextHeap {
    /// The node with this name, or `null`. A new named node has the empty type.
    pub fn node(
        &mut self,
        scanner: &mut Scanner,
        name: Option<Name>,
        offset: usize,
    ) -> Result<usize, Error> {
        if let Some(&number) = self.numbers.get(&name) {
            return Ok(number);
        }
        scanner.count(1, 0)?;
        self.heap.nodes.push(match name.clone() {
            Some(name) => HeapNode { name, ty: Name::default() },
            None => HeapNode { name: "null".into(), ty: NULL.into() },
        });
        self.node_offsets.push(offset);
        self.numbers.insert(name, self.heap.nodes.len() - 1);
        Ok(self.heap.nodes.len() - 1)
    }

    pub fn add_external(&mut self, node: usize, offset: usize) {
        self.offsets.parts.push((Part::External(self.heap.externals.len()), offset));
        self.heap.externals.push(node);
    }

    pub fn add_selector(&mut self, selector: Selector, offset: usize) {
        self.offsets.parts.push((Part::Selector(self.heap.selectors.len()), offset));
        self.heap.selectors.push(selector);
    }

    pub fn add_hyperedge(&mut self, edge: Hyperedge, offset: usize) {
        self.offsets.parts.push((Part::Hyperedge(self.heap.hyperedges.len()), offset));
        self.heap.hyperedges.push(edge);
    }
}

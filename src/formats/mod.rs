//! File formats: text in and values out, and back. `docs/formats.md` describes each.

mod ggx;
mod gp2;
mod gps;
mod gts;
mod gtxl;
mod host_graph;
mod hrg;
mod json;
pub(crate) mod latex;
mod lts;
pub(crate) mod petri;
mod read;
mod rule_sizes;
mod scanner;
mod sid;
mod sl;
mod smt;
mod source;
mod systems;
mod text_heap;
mod verify;
mod xml;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use self::lts::LtsFormat;
use crate::heap::Folding;
use crate::{Error, Grammar, Heap, Problem, Rule};

/// What every translation into separation logic says of itself.
const ALIASING: [&str; 2] = [
    "the translation keeps the models without aliasing:",
    "a grammar's new nodes are distinct, but existential variables may be equal",
];

/// A file format. All but `.gts`, `.ggx` and `.gp2` hold heap grammars.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// grafold's own notation, one rule a line.
    Hrg,
    /// Attestor's JSON.
    Json,
    /// Attestor's systems of inductive predicate definitions.
    Sid,
    /// AGG's XML, which holds a [`System`](crate::System). A grammar is written with its rules
    /// reversed, so that they fold.
    Ggx,
    /// grafold's own notation for a [`System`](crate::System).
    Gts,
    /// GTXL, which holds a [`System`](crate::System), or GXL, which holds only its start graphs.
    /// It can be read, but not written.
    Gtxl,
    /// A [`Program`](crate::Program) in GP 2.
    Gp2,
    /// Predicates of separation logic in SMT-LIB, as SL-COMP uses it.
    Smt2,
    /// Predicates of separation logic as plain text. It can be written, but not read.
    Sl,
    /// Predicates of separation logic as a document for pdflatex. It can be written, but not read.
    Tex,
}

const EXTENSIONS: &[(&str, Format)] = &[
    ("hrg", Format::Hrg),
    ("json", Format::Json),
    ("sid", Format::Sid),
    ("ggx", Format::Ggx),
    ("gts", Format::Gts),
    ("gtxl", Format::Gtxl),
    ("gxl", Format::Gtxl),
    ("xml", Format::Gtxl),
    ("gp2", Format::Gp2),
    ("smt2", Format::Smt2),
    ("sl", Format::Sl),
    ("tex", Format::Tex),
];

impl Format {
    /// The format with this file extension, in any case and with or without the dot.
    pub fn from_extension(extension: &str) -> Option<Self> {
        let extension = extension.trim_start_matches('.');
        EXTENSIONS
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(extension))
            .map(|known| known.1)
    }

    /// Its file extension, without the dot.
    pub fn extension(self) -> &'static str {
        EXTENSIONS.iter().find(|known| known.1 == self).expect("each format is listed").0
    }

    /// The format that the extension of `path` names.
    pub fn from_path(path: &Path) -> Option<Self> {
        Self::from_extension(path.extension()?.to_str()?)
    }
}

/// The contents of a file to be saved: a grammar, a report or a drawing.
#[derive(Clone, Debug)]
pub struct Written {
    pub(crate) text: String,
    pub(crate) warnings: Vec<String>,
}

impl Written {
    /// The contents of the file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What the format could not hold.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl Grammar {
    /// Reads the file at `path`, in the format that its extension names.
    ///
    /// # Errors
    ///
    /// As for [`read`](Self::read), or if the extension is unknown.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let name = path.to_string_lossy();
        let unknown = || {
            Error::unsupported(format!("{name}: the extension is not .hrg, .json, .sid or .smt2"))
        };
        let format = Format::from_path(path).ok_or_else(unknown)?;
        Self::read(
            File::open(path).map_err(|error| source::io_error(&name, &error))?,
            format,
            &name,
        )
    }

    /// Reads a grammar to the end of `input`.
    ///
    /// # Errors
    ///
    /// As for [`parse`](Self::parse), or if reading fails.
    pub fn read(input: impl Read, format: Format, name: &str) -> Result<Self, Error> {
        Self::parse(source::read(input, name)?, format, name)
    }

    /// Parses UTF-8, or UTF-16 with a byte order mark. `name` is the file in places and messages.
    ///
    /// # Errors
    ///
    /// With the place, if the text is no grammar, uses a feature that is not supported, or is past
    /// a limit.
    pub fn parse(text: impl AsRef<[u8]>, format: Format, name: &str) -> Result<Self, Error> {
        Self::parse_all(&[(text.as_ref(), format, name)])
    }

    /// As [`parse`](Self::parse), for a grammar whose languages are to stand for the text, as in
    /// [`equivalence`](Self::equivalence).
    ///
    /// # Errors
    ///
    /// As for [`parse`](Self::parse), or if a predicate in `.smt2` has models that its nonterminal
    /// lacks: the empty heap, or those with equal parameters.
    pub fn parse_lossless(
        text: impl AsRef<[u8]>,
        format: Format,
        name: &str,
    ) -> Result<Self, Error> {
        let mut losses = Vec::new();
        let grammar = read::grammar(&[(text.as_ref(), format, name)], &mut losses)?;
        losses.into_iter().next().map_or(Ok(grammar), Err)
    }

    /// Makes one grammar of several texts, each with its format and name as for
    /// [`parse`](Self::parse). One in Attestor's formats may use the nonterminals of the others.
    ///
    /// # Errors
    ///
    /// As for [`parse`](Self::parse), or if two texts disagree on a nonterminal.
    pub fn parse_all(inputs: &[(&[u8], Format, &str)]) -> Result<Self, Error> {
        read::grammar(inputs, &mut Vec::new())
    }

    /// Reads a heap over this grammar to the end of `input`.
    ///
    /// # Errors
    ///
    /// As for [`parse_heap`](Self::parse_heap), or if reading fails.
    pub fn read_heap(&self, input: impl Read, format: Format, name: &str) -> Result<Heap, Error> {
        self.parse_heap(source::read(input, name)?, format, name)
    }

    /// Parses a heap over this grammar: a right-hand side, with program variables.
    ///
    /// # Errors
    ///
    /// With the place, if the text is no heap or has an edge that is not of this grammar.
    pub fn parse_heap(
        &self,
        text: impl AsRef<[u8]>,
        format: Format,
        name: &str,
    ) -> Result<Heap, Error> {
        self.parse_side(text, format, name).map(Heap::named)
    }

    /// As [`parse_heap`](Self::parse_heap), for a side of [`entails`](Self::entails): a node to
    /// which JSON gives no `name` gets none, and so corresponds only by variables and externals.
    ///
    /// # Errors
    ///
    /// As for [`parse_heap`](Self::parse_heap).
    pub fn parse_side(
        &self,
        text: impl AsRef<[u8]>,
        format: Format,
        name: &str,
    ) -> Result<Heap, Error> {
        read::heap(text.as_ref(), format, name, Some(self))
    }

    /// The grammar in `format`.
    ///
    /// # Errors
    ///
    /// If the format cannot hold something that affects what the grammar means.
    pub fn write(&self, format: Format) -> Result<Written, Error> {
        let mut warnings = Vec::new();
        let text = match format {
            Format::Hrg => hrg::write_grammar(self)?,
            Format::Json => json::write_grammar(self),
            Format::Sid => sid::write_grammar(self, &mut warnings)?,
            Format::Ggx => ggx::write_grammar(self, &mut warnings)?,
            Format::Gts | Format::Gp2 => {
                let message =
                    "a heap grammar cannot be written as .gts or .gp2; .ggx holds its folds";
                return Err(Error::unsupported(message));
            }
            Format::Gtxl => return Err(Error::unsupported("GTXL can be read, but not written")),
            Format::Smt2 => {
                warnings = logic_warnings(self)?;
                smt::write_grammar(self)?
            }
            Format::Sl | Format::Tex => {
                let written = sl::write_grammar(self, format);
                warnings = [logic_warnings(self)?, written.warnings].concat();
                written.text
            }
        };
        Ok(Written { text, warnings })
    }

    /// `heap` in `.hrg` notation, with just the types that [`parse_heap`](Self::parse_heap) needs
    /// to read it back.
    pub fn write_heap(&self, heap: &Heap) -> String {
        hrg::write_heap(self, heap)
    }
}

impl Heap {
    /// Parses a heap with no grammar: any nonterminal will do, and an untyped node is a `Node`.
    ///
    /// # Errors
    ///
    /// With the place, if the text is no heap.
    pub fn parse(text: impl AsRef<[u8]>, format: Format, name: &str) -> Result<Self, Error> {
        read::heap(text.as_ref(), format, name, None).map(Self::named)
    }

    fn named(mut self) -> Self {
        self.name_nodes();
        self
    }
}

impl Problem {
    /// Parses an entailment in SL-COMP's SMT-LIB: at the last `check-sat`, the positive assertions
    /// are its left side, and the negated ones its right side. `name` is the file in messages.
    ///
    /// # Errors
    ///
    /// With the place, if the text is no such problem, uses a feature that is not supported, or is
    /// past a limit.
    pub fn parse(text: impl AsRef<[u8]>, name: &str) -> Result<Self, Error> {
        smt::read_problem(&source::Source::new(name, &source::decode(text.as_ref(), name)?))
    }
}

/// What predicates of separation logic do not keep of a grammar.
fn logic_warnings(grammar: &Grammar) -> Result<Vec<String>, Error> {
    require_no_blocked(grammar, "separation logic")?;
    let limited = grammar.rules().iter().find(|rule| rule.folding != Folding::All).map(Rule::place);
    let marked = grammar.nonterminals().iter().find(|x| x.declared.is_some()).map(|x| &x.place);
    let folding = limited.or(marked).map(|place| {
        format!("{place}: predicates do not say how to fold; `unfold`, `only` and reduction tentacles are left out")
    });
    let annotations = annotation_warning(grammar, "separation logic");
    Ok([Some(ALIASING.join(" ")), folding, annotations].into_iter().flatten().collect())
}

fn annotation_warning(grammar: &Grammar, format: &str) -> Option<String> {
    let annotated = |rule: &&Rule| rule.body.selectors.iter().any(|s| s.annotation.is_some());
    let place = grammar.rules().iter().find(annotated)?.place();
    Some(format!("{place}: {format} cannot hold selector annotations; they are left out"))
}

/// The refusal to write a grammar with blocked heaps in a format that has no place for them.
fn require_no_blocked(grammar: &Grammar, extension: &str) -> Result<(), Error> {
    if grammar.blocked().is_empty() {
        return Ok(());
    }
    let message = format!("{extension} cannot hold `blocked` heaps; only .json can");
    Err(Error::unsupported(message).at(grammar.nonterminals()[0].place.clone()))
}

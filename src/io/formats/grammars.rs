//! Reading and writing heap grammars, heaps and entailments: the public functions.

use std::path::Path;

use hashbrown::HashSet;

use super::{
    ALIASING, annotation_warning, ggx, hrg, json, read, require_no_blocked, require_readable, sid,
    sl, smt, source,
};
use crate::heaps::grammar::{Folding, is_constant};
use crate::heaps::logic::{Predicates, Problem};
use crate::heaps::predicates::Models;
use crate::{Error, Format, Grammar, Heap, Rule, System, Written};

impl Grammar {
    /// Reads the file at `path`, in the format that its extension names.
    ///
    /// # Errors
    ///
    /// As for [`parse`](Self::parse), or if the extension is unknown or the file cannot be read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (text, format, name) = source::open(path.as_ref())?;
        Self::parse(text, format, &name)
    }

    /// Parses `.hrg`, `.json`, `.sid` or `.smt2`, in UTF-8 or in UTF-16 with a byte order mark.
    /// `name` is the file in places and messages.
    ///
    /// # Errors
    ///
    /// With the place, if the text is no grammar, uses a feature that is not supported, or is past
    /// a limit.
    pub fn parse(text: impl AsRef<[u8]>, format: Format, name: &str) -> Result<Self, Error> {
        Self::parse_all(&[(text.as_ref(), format, name)])
    }

    /// Makes one grammar of several texts, each with its format and name as for
    /// [`parse`](Self::parse). One in Attestor's formats may use the nonterminals of the others.
    /// Their rules are united, but as in Attestor, a `.sid` replaces what earlier texts define.
    ///
    /// # Errors
    ///
    /// As for [`parse`](Self::parse), or if two texts disagree on a nonterminal.
    pub fn parse_all(inputs: &[(&[u8], Format, &str)]) -> Result<Self, Error> {
        read::grammar(inputs, Models::All)
    }

    /// Parses `.smt2` as the grammar of its predicates' non-empty heaps, also where
    /// [`parse`](Self::parse) refuses since they have more models. Its warnings say what is left out.
    ///
    /// # Errors
    ///
    /// As for [`parse`](Self::parse).
    pub fn parse_non_empty(text: impl AsRef<[u8]>, name: &str) -> Result<Self, Error> {
        read::grammar(&[(text.as_ref(), Format::Smt2, name)], Models::NonEmpty)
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
        read::heap(text.as_ref(), format, name, Some(self))
    }

    /// The grammar as `.hrg`, `.json`, `.sid`, `.ggx`, `.smt2`, `.sl` or `.tex`.
    ///
    /// # Errors
    ///
    /// If the format is another, or cannot hold something that affects what the grammar means, or
    /// if the text would be past a limit of its reader.
    pub fn write(&self, format: Format) -> Result<Written, Error> {
        let mut warnings = Vec::new();
        let text = match format {
            Format::Hrg => hrg::write_grammar(self)?,
            Format::Json => json::write_grammar(self),
            Format::Sid => sid::write_grammar(self, &mut warnings)?,
            Format::Ggx => ggx::write_grammar(self, &mut warnings)?,
            Format::Smt2 => {
                warnings = logic_warnings(self)?;
                smt::write_grammar(self)?
            }
            Format::Sl | Format::Tex => {
                let written = sl::write_grammar(self, format);
                warnings = [logic_warnings(self)?, written.warnings].concat();
                written.text
            }
            _ => {
                let rule =
                    "a heap grammar is written as .hrg, .json, .sid, .ggx, .smt2, .sl or .tex";
                return Err(format.refused(rule));
            }
        };
        match format {
            Format::Sl | Format::Tex => {}
            Format::Ggx => require_readable(format, System::parse(&text, format, ""))?,
            Format::Smt2 => require_readable(format, Self::parse_non_empty(&text, ""))?,
            _ => require_readable(format, Self::parse(&text, format, ""))?,
        }
        Ok(Written { text, warnings })
    }
}

impl Heap {
    /// Parses a heap with no grammar: any nonterminal will do, and an untyped node is a `Node`.
    ///
    /// # Errors
    ///
    /// With the place, if the text is no heap.
    pub fn parse(text: impl AsRef<[u8]>, format: Format, name: &str) -> Result<Self, Error> {
        read::heap(text.as_ref(), format, name, None)
    }
}

impl Problem {
    /// Parses an entailment in SL-COMP's SMT-LIB: at each `check-sat`, the positive assertions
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

impl Predicates {
    /// Parses the definitions of a script in SL-COMP's SMT-LIB. Its assertions play no part. `name`
    /// is the file in messages.
    ///
    /// # Errors
    ///
    /// As for [`Problem::parse`].
    pub fn parse(text: impl AsRef<[u8]>, name: &str) -> Result<Self, Error> {
        smt::read_predicates(&source::Source::new(name, &source::decode(text.as_ref(), name)?))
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
    let has_bare_constant = |Rule { body, .. }: &&Rule| {
        let used = HashSet::<usize>::from_iter(body.tentacles().chain(body.pins()));
        (0..).zip(&body.nodes).any(|(at, node)| is_constant(&node.ty) && !used.contains(&at))
    };
    let bare = grammar.rules().iter().find(has_bare_constant).map(|rule| {
        format!("{}: a `null` on no edge only limits folding, and is left out", rule.place())
    });
    let annotations = annotation_warning(grammar, "separation logic");
    Ok([Some(ALIASING.join(" ")), folding, bare, annotations].into_iter().flatten().collect())
}

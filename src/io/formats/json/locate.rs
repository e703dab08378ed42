//! Finds the place of a problem in the text of JSON.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::error::Category;
use serde_json::value::RawValue;

use crate::base::{Name, limits};
use crate::heaps::grammar::{Flaw, Part};
use crate::io::formats::source::Source;
use crate::{Error, Place};

pub(super) enum Problem {
    Syntax(serde_json::Error),
    Flaw(Flaw),
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::Flaw(error.into())
    }
}

impl Problem {
    /// `text` is the part of `source` in which the problem was found.
    pub fn locate(self, source: &Source, text: &str) -> Error {
        match self {
            Self::Flaw(Flaw { part, error }) => error.at(place_of(source, text, part)),
            Self::Syntax(error) => {
                let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
                let within = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
                let offset = offset_in(source, text) + within;
                let message =
                    error.to_string().replace("expected usize", "expected a whole number");
                let message =
                    message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
                let message = match error.classify() {
                    Category::Eof => {
                        "the JSON is cut off: it ends before all brackets are closed".into()
                    }
                    // The bound is that of serde_json.
                    Category::Syntax if message == "recursion limit exceeded" => {
                        return limits::JSON_NESTING.exceeded().at(source.place(offset));
                    }
                    Category::Syntax if message == "expected value" => {
                        let found =
                            text.get(within..).and_then(|rest| rest.split_whitespace().next());
                        format!(
                            "this is not JSON: expected a value, found `{:.20}`",
                            found.unwrap_or("")
                        )
                    }
                    _ => message.to_owned(),
                };
                source.invalid(offset, message)
            }
        }
    }
}

pub(super) fn parse<'a, T: Deserialize<'a>>(source: &Source, text: &'a str) -> Result<T, Error> {
    serde_json::from_str(text).map_err(|error| Problem::Syntax(error).locate(source, text))
}

/// Where `part`, which is a slice of the source's text, starts.
pub(super) fn offset_in(source: &Source, part: &str) -> usize {
    part.as_ptr().addr() - source.text.as_ptr().addr()
}

/// Finds a part of the graph whose text is `graph`.
pub(super) fn place_of(source: &Source, graph: &str, part: Part) -> Place {
    let find = |key: &str, index: usize| {
        let keys: BTreeMap<Name, &RawValue> = serde_json::from_str(graph).ok()?;
        let items: Vec<&RawValue> = serde_json::from_str(keys.get(key)?.get()).ok()?;
        items.get(index).map(|item| item.get())
    };
    let found = match part {
        Part::Whole => None,
        Part::External(index) => find("externals", index),
        Part::Variable(index) => find("variables", index),
        Part::Selector(index) => find("selectors", index),
        Part::Hyperedge(index) => find("hyperedges", index),
    };
    source.place(offset_in(source, found.unwrap_or(graph)))
}

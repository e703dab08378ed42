//! Small pieces of the text that people read.

use std::borrow::Cow;
use std::fmt;

use itertools::Itertools;
use unicode_ident::{is_xid_continue, is_xid_start};

/// `1 rule`, `2 rules`
pub(crate) fn counted(count: impl ToString, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// `text` with an escape for each character that has no glyph or that XML forbids.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let hidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    if !text.contains(hidden) {
        return text.into();
    }
    let show = |c: char| if hidden(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(show).collect()
}

/// A name, in quotes unless it is an identifier.
pub(crate) struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let starts_well = self.0.starts_with(|c| c == '_' || is_xid_start(c));
        if starts_well && self.0.chars().all(is_xid_continue) && self.0 != "null" {
            return f.write_str(self.0);
        }
        f.write_str(&in_quotes(self.0))
    }
}

/// As in JSON, which leaves some control characters as they are.
pub(crate) fn in_quotes(text: &str) -> String {
    let escape =
        |c: char| if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    serde_json::Value::from(text).to_string().chars().map(escape).collect()
}

/// The first few, and the number of the others.
pub(crate) fn listed(mut items: impl ExactSizeIterator<Item = impl fmt::Display>) -> String {
    let first = items.by_ref().take(8).join(", ");
    if items.len() == 0 { first } else { format!("{first} and {} more", items.len()) }
}

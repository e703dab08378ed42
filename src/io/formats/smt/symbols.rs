//! Names as symbols of SMT-LIB, and back.
//!
//! A character that a symbol cannot have becomes `%` and its code. A name that is taken, by SMT-LIB
//! or by an earlier symbol, gets `~` and a number after it.

use super::sexp::SIGNS;
use super::signature::PREDEFINED;
use crate::base::{Name, Namer};

const RESERVED: &str = "BINARY DECIMAL HEXADECIMAL NUMERAL STRING forall let match par lambda \
    => xor ite wand emp sep.emp Bool Int Real String Array assert check-sat check-sat-assuming \
    declare-const declare-datatype declare-datatypes declare-fun declare-heap declare-sort \
    define-fun define-fun-rec define-funs-rec define-sort echo exit get-assertions get-assignment \
    get-info get-model get-option get-proof get-unsat-assumptions get-unsat-core get-value pop \
    push reset reset-assertions set-info set-logic set-option";

fn is_escaped(c: char, offset: usize) -> bool {
    "|\\%~".contains(c) || c.is_control() || offset == 0 && "@.".contains(c)
}

/// The symbols of a file.
pub(super) struct Symbols(Namer);

impl Symbols {
    pub fn new() -> Self {
        let mut namer = Namer::default();
        PREDEFINED.into_iter().chain(RESERVED.split(' ')).for_each(|word| _ = namer.fresh(word));
        Self(namer)
    }

    pub fn global(&mut self, name: &str) -> String {
        quoted(&self.0.fresh_with(&escape(name), '~'))
    }

    /// A symbol that hides none of the file's. Distinct names get distinct ones.
    pub fn local(&self, name: &str) -> String {
        let escaped = escape(name);
        // No global symbol has the number 1.
        quoted(&if self.0.has(&escaped) { format!("{escaped}~1") } else { escaped })
    }
}

fn escape(name: &str) -> String {
    let character = |(offset, c): (usize, char)| match is_escaped(c, offset) {
        true => format!("%{:02X}", u32::from(c)),
        false => c.to_string(),
    };
    name.char_indices().map(character).collect()
}

fn quoted(symbol: &str) -> String {
    let is_simple = symbol.chars().all(|c| c.is_ascii_alphanumeric() || SIGNS.contains(c))
        && !symbol.starts_with(|c: char| c.is_ascii_digit());
    if is_simple { symbol.to_owned() } else { format!("|{symbol}|") }
}

/// The name that `symbol` stands for.
pub(super) fn name(symbol: &str) -> Name {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let numbered = symbol.rsplit_once('~').filter(|(stem, end)| !stem.is_empty() && is_number(end));
    let mut pieces = numbered.map_or(symbol, |(stem, _)| stem).split('%');
    let mut name = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let code = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        match code.map(char::from).filter(|&c| is_escaped(c, name.len())) {
            Some(c) => name.extend([c].into_iter().chain(piece[2..].chars())),
            None => name.extend(['%'].into_iter().chain(piece.chars())),
        }
    }
    name.into()
}

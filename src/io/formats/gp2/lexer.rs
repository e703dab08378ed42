//! The tokens of GP 2, and the little that programs and host graphs share.

use std::ops::Deref;

use unicode_ident::{is_xid_continue, is_xid_start};
use unicode_normalization::UnicodeNormalization;

use crate::Error;
use crate::base::Name;
use crate::io::formats::scanner::{Blanks, Scanner};
use crate::io::formats::source::Source;
use crate::rules::gp2::syntax::{MARKS, Marking};

const KEYWORDS: &str = "Main if try then else skip fail break where and or not edge indeg outdeg \
    interface empty length red green blue grey dashed any int char string atom list";

const LONG_SIGNS: [&str; 6] = ["(R)", "(B)", "=>", "!=", ">=", "<="];

/// A scanner that knows where GP 2's tokens end.
#[derive(Clone)]
pub(super) struct Lexer<'a> {
    pub scanner: Scanner<'a>,
    /// The next token. It is empty at the end.
    pub token: &'a str,
}

impl<'a> Deref for Lexer<'a> {
    type Target = Scanner<'a>;

    fn deref(&self) -> &Scanner<'a> {
        &self.scanner
    }
}

fn prefix(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

/// The length of the integer or the decimal that `text` starts with.
fn number(text: &str) -> usize {
    let digits = |from: usize| from + prefix(&text[from..], |c| c.is_ascii_digit());
    let whole = digits(0);
    if !text[whole..].starts_with('.') || digits(whole + 1) == whole + 1 {
        return whole;
    }
    let end = digits(whole + 1);
    let exponent =
        ["e-", "e+", "E-", "E+", "e", "E"].into_iter().find(|e| text[end..].starts_with(e));
    exponent.map_or(end, |exponent| digits(end + exponent.len()))
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a Source<'a>) -> Self {
        let mut this = Self { scanner: Scanner::new(source, Blanks::GP2), token: "" };
        this.advance();
        this
    }

    /// Returns the token that it passes.
    pub fn advance(&mut self) -> &'a str {
        self.scanner.advance(self.token.len());
        let rest = self.scanner.rest();
        let length = match rest.chars().next() {
            None => 0,
            Some('"') => {
                let end = 1 + prefix(&rest[1..], |c| c != '"' && c != '\n' && c != '\r');
                end + usize::from(rest[end..].starts_with('"'))
            }
            Some(_) if number(rest) > 0 => number(rest),
            Some(c) if is_xid_start(c) => prefix(rest, is_xid_continue),
            Some(c) => LONG_SIGNS
                .iter()
                .find(|sign| rest.starts_with(**sign))
                .map_or(c.len_utf8(), |sign| sign.len()),
        };
        std::mem::replace(&mut self.token, &rest[..length])
    }

    pub fn eat(&mut self, token: &str) -> bool {
        (self.token == token).then(|| self.advance()).is_some()
    }

    pub fn expect(&mut self, token: &str) -> Result<(), Error> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn expected(&self, what: &str) -> Error {
        self.scanner.expected_at(self.token, what)
    }

    /// Whether a name comes next, and if so, whether it is that of a procedure.
    pub fn name_ahead(&self) -> Option<bool> {
        let first = self.token.chars().next().filter(|&c| is_xid_start(c))?;
        (KEYWORDS.split(' ').all(|word| word != self.token)).then_some(first.is_uppercase())
    }

    /// A name that starts with a small letter.
    pub fn name(&mut self, what: &str) -> Result<Name, Error> {
        match self.name_ahead() {
            Some(false) => Ok(self.any_name()),
            Some(true) => Err(self.expected(&format!("{what}, which starts with a small letter"))),
            None => Err(self.expected(what)),
        }
    }

    pub fn any_name(&mut self) -> Name {
        self.advance().nfc().collect()
    }

    pub fn is_at_integer(&self) -> bool {
        !self.token.is_empty() && self.token.bytes().all(|byte| byte.is_ascii_digit())
    }

    pub fn integer(&mut self, what: &str) -> Result<i64, Error> {
        if !self.is_at_integer() {
            return Err(self.expected(what));
        }
        let offset = self.offset;
        self.advance()
            .parse()
            .map_err(|_| self.source.invalid(offset, "this number does not fit into 64 bits"))
    }

    /// The contents of a string, if one comes next.
    pub fn string(&mut self) -> Result<Option<String>, Error> {
        let Some(rest) = self.token.strip_prefix('"') else { return Ok(None) };
        let open = || self.source.invalid(self.offset, "this string is not closed on its line");
        let text = rest.strip_suffix('"').ok_or_else(open)?.nfc().collect();
        self.advance();
        Ok(Some(text))
    }

    /// What follows a list: `#` and a mark, or nothing.
    pub fn mark(&mut self, is_node: bool, may_be_any: bool) -> Result<Marking, Error> {
        if !self.eat("#") {
            return Ok(Marking::Fixed(0));
        }
        let mark = match MARKS.iter().position(|&mark| mark == self.token).filter(|&mark| mark > 0)
        {
            Some(_) if is_node && self.token == "dashed" => {
                return Err(self.source.invalid(self.offset, "only an edge can be dashed"));
            }
            Some(mark) => Marking::Fixed(mark as u8),
            None if may_be_any && self.token == "any" => Marking::Any,
            None => {
                let any = if may_be_any { ", any" } else { "" };
                return Err(self.expected(&format!("a mark (red, green, blue, grey, dashed{any})")));
            }
        };
        self.advance();
        Ok(mark)
    }

    /// Passes a layout position, if one comes next.
    pub fn position(&mut self) -> Result<bool, Error> {
        if !self.eat("<") {
            return Ok(false);
        }
        for end in [",", ">"] {
            let _ = self.eat("-") || self.eat("+");
            if number(self.token) == 0 {
                return Err(self.expected("a coordinate"));
            }
            self.advance();
            self.expect(end)?;
        }
        Ok(true)
    }

    /// Reads the brackets of a graph. `item` reads what is inside the parentheses of a node, or
    /// with `false` of an edge.
    pub fn graph(
        &mut self,
        mut item: impl FnMut(&mut Self, bool) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.expect("[")?;
        if self.position()? {
            self.expect("|")?;
        }
        for (is_node, end) in [(true, "|"), (false, "]")] {
            while self.eat("(") {
                item(self, is_node)?;
                if is_node {
                    self.position()?;
                }
                self.expect(")")?;
            }
            if !self.eat(end) {
                return Err(self.expected(&format!("`(` or `{end}`")));
            }
        }
        Ok(())
    }
}

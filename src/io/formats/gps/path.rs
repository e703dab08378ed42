//! The regular expressions on a rule's edges.

use std::collections::HashMap;

use super::aspects::{check_name, is_letter, unquote};
use crate::Error;
use crate::base::limits;
use crate::io::formats::scanner::Scanner;
use crate::rules::groove::{Choice, Holds, Kind, Labels, Path, Slot, Test, Typing};

pub(super) struct PathParser<'a> {
    pub scanner: Scanner<'a>,
    pub labels: &'a mut Labels,
    /// If there is one, a type stands for its subtypes too.
    pub typing: Option<&'a Typing>,
    pub slots: &'a mut Vec<(Holds, Option<u32>)>,
    pub variables: &'a mut HashMap<String, Slot>,
    /// How many labels and operators the rule has so far.
    pub terms: &'a mut usize,
    pub has_wildcard: bool,
}

impl PathParser<'_> {
    /// The path, and whether a leading `!` negates it.
    pub fn parse(&mut self) -> Result<(Path, bool), Error> {
        let negated = self.scanner.eat("!");
        let is_braced = self.scanner.eat("{");
        let negated = negated || self.scanner.eat("!");
        let path = self.either(0)?;
        if is_braced && !self.scanner.eat("}") || !self.scanner.rest().is_empty() {
            return Err(self.unexpected());
        }
        Ok((path, negated))
    }

    fn unexpected(&self) -> Error {
        self.scanner.unexpected("a regular expression; single quotes make any text a label")
    }

    fn either(&mut self, depth: usize) -> Result<Path, Error> {
        self.list("|", Path::Either, |parser| {
            parser.list(".", Path::Sequence, |parser| parser.factor(depth))
        })
    }

    fn list(
        &mut self,
        separator: &str,
        join: fn(Vec<Path>) -> Path,
        part: impl Fn(&mut Self) -> Result<Path, Error>,
    ) -> Result<Path, Error> {
        let mut parts = vec![part(self)?];
        while self.scanner.eat(separator) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
    }

    fn factor(&mut self, mut depth: usize) -> Result<Path, Error> {
        limits::NESTING.check(depth)?;
        limits::RULE_TERMS.add(self.terms, 1)?;
        if self.scanner.eat("-") {
            return Ok(Path::Inverse(self.factor(depth + 1)?.into()));
        }
        let mut path = if self.scanner.eat("(") {
            let inner = self.either(depth + 1)?;
            if self.scanner.eat(")") { inner } else { return Err(self.unexpected()) }
        } else if self.scanner.eat("=") {
            Path::Sequence(Vec::new())
        } else {
            Path::Edge(self.test()?)
        };
        loop {
            path = match () {
                () if self.scanner.eat("*") => Path::Star(path.into()),
                () if self.scanner.eat("+") => Path::Plus(path.into()),
                () => return Ok(path),
            };
            limits::RULE_TERMS.add(self.terms, 1)?;
            depth += 1;
            limits::NESTING.check(depth)?;
        }
    }

    fn test(&mut self) -> Result<Test, Error> {
        let (kind, rest) = Kind::split(self.scanner.rest());
        self.scanner.advance(self.scanner.rest().len() - rest.len());
        if self.scanner.eat("?") {
            return self.wildcard(kind);
        }
        let is_sharp = kind == Kind::Type && self.scanner.eat("#");
        let label = self.label(kind)?;
        Ok(match self.meanings(label) {
            listed if listed.len() > 1 && !is_sharp => {
                let kind = self.labels.get(label).0;
                Test::Any(Choice { kind, listed, negated: false }, None)
            }
            _ => Test::One(label),
        })
    }

    /// `label` first, and then its subtypes.
    fn meanings(&self, label: u32) -> Vec<u32> {
        let subtypes = self.typing.map_or(&[][..], |typing| typing.subtypes(label));
        if subtypes.is_empty() { vec![label] } else { subtypes.to_vec() }
    }

    fn wildcard(&mut self, kind: Kind) -> Result<Test, Error> {
        self.has_wildcard = true;
        let name = if self.scanner.is_adjacent() { self.word() } else { String::new() };
        let mut choice = Choice { kind, listed: Vec::new(), negated: true };
        if self.scanner.eat("[") {
            choice.negated = self.scanner.eat("^");
            while choice.listed.is_empty() || self.scanner.eat(",") {
                limits::RULE_TERMS.add(self.terms, 1)?;
                let label = self.label(kind)?;
                choice.listed.extend(self.meanings(label));
            }
            if !self.scanner.eat("]") {
                return Err(self.unexpected());
            }
        }
        let new_slot = || {
            self.slots.push((Holds::Label, None));
            self.slots.len() - 1
        };
        let variable =
            (!name.is_empty()).then(|| *self.variables.entry(name).or_insert_with(new_slot));
        Ok(Test::Any(choice, variable))
    }

    fn word(&mut self) -> String {
        self.scanner.take_while(|c| is_letter(c) || "_$-".contains(c)).to_owned()
    }

    fn label(&mut self, kind: Kind) -> Result<u32, Error> {
        let rest = self.scanner.rest();
        let text = match rest.chars().next() {
            Some('\'') => {
                let (text, after) = unquote(rest, '\'')?;
                self.scanner.advance(rest.len() - after.len());
                text
            }
            // These stay part of the label.
            Some(open @ ('"' | '<')) => {
                let close = rest[1..].find(if open == '<' { '>' } else { '"' });
                let length = close.ok_or_else(|| self.unexpected())? + 2;
                self.scanner.advance(length).to_owned()
            }
            _ => self.word(),
        };
        if text.is_empty() {
            return Err(self.unexpected());
        }
        let (kind, text) = if kind == Kind::Plain { Kind::split(&text) } else { (kind, &*text) };
        check_name(kind, text)?;
        let label = self.labels.number(kind, text)?;
        if kind == Kind::Type && self.typing.is_some_and(|typing| typing.subtypes(label).is_empty())
        {
            return Err(Error::invalid(format!("the type graph has no type `{text}`")));
        }
        Ok(label)
    }
}

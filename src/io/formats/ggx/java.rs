//! The Java expressions in attributes and conditions.

use super::typed::Typed;
use crate::Error;
use crate::base::limits;
use crate::io::formats::scanner::{Blanks, Scanner};
use crate::io::formats::source::Source;
use crate::kernel::codes::Value;
use crate::rules::algebra::integer;
use crate::rules::plain::Domain;

/// By rising precedence. The longer of two symbols comes first.
const INFIX: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<=", ">=", "<", ">"],
    &["<<", ">>>", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// What a variable stands for.
pub(super) type Lookup<'a> = &'a mut dyn FnMut(&str) -> Result<Typed, Error>;

pub(super) fn parse(text: &str, lookup: Lookup) -> Result<Typed, Error> {
    let source = Source::new("", text);
    let mut parser = Parser { scanner: Scanner::new(&source, Blanks::GROOVE), lookup, operands: 0 };
    let found = parser.expression().and_then(|own| {
        parser.scanner.rest().is_empty().then_some(own).ok_or_else(|| parser.unexpected())
    });
    found.map_err(|error| Error::new(error.kind(), format!("in `{text:.60}`: {}", error.message())))
}

pub(super) fn is_variable(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(is_in_name)
        && !["true", "false", "null"].contains(&text)
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || "_$".contains(c)
}

pub(super) fn refusal(what: &str) -> Error {
    Error::unsupported(format!("grafold does not run Java, and so does not support {what}"))
}

struct Parser<'s, 'l> {
    scanner: Scanner<'s>,
    lookup: Lookup<'l>,
    operands: usize,
}

impl Parser<'_, '_> {
    fn unexpected(&self) -> Error {
        self.scanner.unexpected("an expression")
    }

    fn expect(&mut self, sign: &str) -> Result<(), Error> {
        if self.scanner.eat(sign) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn expression(&mut self) -> Result<Typed, Error> {
        let test = self.infix(0)?;
        if !self.scanner.eat("?") {
            return Ok(test);
        }
        let yes = self.expression()?;
        test.choose(yes, self.expect(":").and_then(|()| self.expression())?)
    }

    fn infix(&mut self, level: usize) -> Result<Typed, Error> {
        let Some(symbols) = INFIX.get(level) else { return self.operand() };
        let mut left = self.infix(level + 1)?;
        while let Some(symbol) = symbols.iter().find(|symbol| self.eat_operator(symbol)) {
            left = left.infix(symbol, self.infix(level + 1)?)?;
            limits::RULE_TERMS.check(left.size())?;
        }
        Ok(left)
    }

    /// Not if it is the start of a longer one.
    fn eat_operator(&mut self, symbol: &str) -> bool {
        let is_doubled = ["||", "&&", "++", "--"].iter().any(|own| {
            own.starts_with(symbol) && *own != symbol && self.scanner.rest().starts_with(own)
        });
        !is_doubled && self.scanner.eat(symbol)
    }

    fn operand(&mut self) -> Result<Typed, Error> {
        limits::EXPRESSION_SIZE.add(&mut self.operands, 1)?;
        self.scanner.enter()?;
        let found = match ["!", "-", "~"].into_iter().find(|symbol| self.eat_operator(symbol)) {
            Some(symbol) => self.operand()?.prefix(symbol)?,
            None => {
                let mut own = self.primary()?;
                while self.scanner.eat(".") {
                    let name = self.scanner.take_while(is_in_name);
                    own = Typed::call(
                        name,
                        [own].into_iter().chain(self.arguments(name)?).collect(),
                    )?;
                    limits::RULE_TERMS.check(own.size())?;
                }
                own
            }
        };
        self.scanner.leave(1);
        Ok(found)
    }

    fn arguments(&mut self, method: &str) -> Result<Vec<Typed>, Error> {
        if !self.scanner.eat("(") {
            return Err(refusal(&format!("the field `{method}`")));
        }
        let mut arguments = Vec::new();
        while !self.scanner.eat(")") {
            if !arguments.is_empty() {
                self.expect(",")?;
            }
            arguments.push(self.expression()?);
        }
        Ok(arguments)
    }

    fn primary(&mut self) -> Result<Typed, Error> {
        let rest = self.scanner.rest();
        if self.scanner.eat("(") {
            return self.expression().and_then(|inner| self.expect(")").map(|()| inner));
        } else if let Some(quote @ ('"' | '\'')) = rest.chars().next() {
            let domain = if quote == '"' { Domain::Text } else { Domain::Letter };
            let value = domain.admit(&Value::Text(self.quoted(quote)?.into()));
            return value
                .map(|own| Typed::constant(own, domain))
                .ok_or_else(|| Error::invalid("a `char` is one letter"));
        } else if rest.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit()) {
            return self.number();
        }
        let name = self.scanner.take_while(is_in_name);
        let is_class = name.starts_with(char::is_uppercase) || name == "java";
        match name {
            "" => Err(self.unexpected()),
            "true" | "false" => Ok(Typed::constant(Value::Bool(name == "true"), Domain::Bool)),
            "null" | "new" => Err(refusal(&format!("`{name}`"))),
            "byte" | "short" | "int" | "long" | "float" | "double" | "char" => {
                Err(refusal(&format!("a cast to `{name}`")))
            }
            _ if self.scanner.rest().starts_with('(') => {
                Err(refusal(&format!("the call of `{name}`")))
            }
            _ => match (self.lookup)(name) {
                Err(_) if is_class && self.scanner.eat(".") => {
                    let name = format!(
                        "{name}.{}",
                        self.scanner.take_while(|c| is_in_name(c) || c == '.')
                    );
                    let name = name.trim_start_matches("java.lang.");
                    Typed::call(name, self.arguments(name)?)
                }
                found => found,
            },
        }
    }

    fn quoted(&mut self, quote: char) -> Result<String, Error> {
        let (mut letters, mut text) = (self.scanner.rest().char_indices().skip(1), String::new());
        while let Some((at, letter)) = letters.next() {
            text.push(match letter {
                _ if letter == quote => return Ok(self.scanner.advance(at + 1)).map(|_| text),
                '\\' => match letters.next().map(|own| own.1) {
                    Some('n') => '\n',
                    Some('t') => '\t',
                    Some(own @ ('"' | '\'' | '\\')) => own,
                    other => {
                        return Err(refusal(&format!("the escape `\\{}`", other.unwrap_or(' '))));
                    }
                },
                _ => letter,
            });
        }
        Err(Error::invalid("a quote is not closed"))
    }

    fn number(&mut self) -> Result<Typed, Error> {
        let rest = self.scanner.rest();
        let is_part = |&(at, c): &(usize, char)| {
            c.is_ascii_alphanumeric()
                || c == '.'
                || "+-".contains(c) && rest[..at].ends_with(['e', 'E'])
        };
        let text = self.scanner.advance(rest.char_indices().take_while(is_part).count());
        let (digits, is_octal) = (
            text.trim_end_matches(['l', 'L']),
            text.len() > 1 && text.starts_with('0') && text.bytes().all(|own| own.is_ascii_digit()),
        );
        let real = || {
            text.trim_end_matches(['f', 'F', 'd', 'D'])
                .parse()
                .ok()
                .filter(|_| !digits.bytes().all(|own| own.is_ascii_digit()))
        };
        match digits.parse::<i64>() {
            Ok(number) if !is_octal => {
                let bits = if digits == text && i32::try_from(number).is_ok() { 32 } else { 64 };
                Ok(Typed::constant(integer(&number.into()), Domain::Int(Some(bits))))
            }
            _ => real()
                .and_then(|own| Domain::Real(64).admit(&Value::real(own)))
                .map(|own| Typed::constant(own, Domain::Real(64)))
                .ok_or_else(|| refusal(&format!("the number `{text:.30}`"))),
        }
    }
}

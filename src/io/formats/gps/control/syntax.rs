//! The syntax of a control program, `.gcp`.

use crate::base::limits;
use crate::io::formats::gps::aspects::{is_letter, unquote};
use crate::io::formats::gps::expression::Expression;
use crate::io::formats::scanner::{Blanks, Scanner};
use crate::io::formats::source::Source;
use crate::kernel::codes::Sort;
use crate::{Error, Place};

const KEYWORDS: &str = "alap any atomic bool choice do else false function halt if import int node or other out package priority \
    real recipe star string true try until user while";

pub(super) type Named = (String, Place);

#[derive(Default)]
pub(super) struct File<'a> {
    pub package: Option<Named>,
    pub imports: Vec<Named>,
    pub procedures: Vec<Procedure<'a>>,
    /// The statements at the top, with the place of the first.
    pub main: Option<(Vec<Statement<'a>>, Place)>,
}

pub(super) struct Procedure<'a> {
    pub name: Named,
    pub is_recipe: bool,
    pub priority: u32,
    /// With whether it is an output. A node has no sort.
    pub parameters: Vec<(Named, bool, Option<Sort>)>,
    pub body: Vec<Statement<'a>>,
}

pub(super) enum Statement<'a> {
    Block(Vec<Self>),
    Atomic(Vec<Self>),
    Halt,
    Choice(Vec<Self>),
    Star(Box<Self>),
    Plus(Box<Self>),
    If(Box<[Self; 3]>),
    /// A test and a body.
    Loop {
        is_until: bool,
        starts_with_body: bool,
        parts: Box<[Self; 2]>,
    },
    Declare(Option<Sort>, Vec<Named>, Option<Call<'a>>),
    Call(Call<'a>),
}

pub(super) struct Call<'a> {
    /// The variables before `:=`.
    pub results: Vec<Named>,
    pub target: Target,
    pub place: Place,
    pub arguments: Option<Vec<Argument<'a>>>,
}

pub(super) enum Target {
    Name(String),
    /// `any` or `other`, with the package before it and whether that has `*`.
    Group {
        is_other: bool,
        package: Option<String>,
        is_deep: bool,
    },
}

pub(super) enum Argument<'a> {
    In(Expression<'a>),
    Out(Named),
    Any,
}

/// The same text with spaces for its comments, so that all places stay.
pub(super) fn without_comments(source: &Source) -> Result<String, Error> {
    let (mut rest, mut plain) = (source.text, String::new());
    while let Some(first) = rest.chars().next() {
        let unclosed = || source.invalid(plain.len(), "this comment is not closed");
        let (length, is_comment) = match first {
            '/' if rest.starts_with("//") => (rest.find(['\n', '\r']).unwrap_or(rest.len()), true),
            '/' if rest.starts_with("/*") => (rest[2..].find("*/").ok_or_else(unclosed)? + 4, true),
            '"' => (rest.len() - unquote(rest, '"').map_or(0, |own| own.1.len()), false),
            _ => (first.len_utf8(), false),
        };
        let part;
        (part, rest) = rest.split_at(length);
        match is_comment {
            true => plain.extend(
                part.bytes()
                    .map(|byte| if b"\n\r".contains(&byte) { char::from(byte) } else { ' ' }),
            ),
            false => plain += part,
        }
    }
    Ok(plain)
}

/// `size` counts the statements and calls of all files.
pub(super) fn parse<'a>(source: &'a Source<'a>, size: &mut usize) -> Result<File<'a>, Error> {
    let (mut parser, mut file) =
        (Parser { scanner: Scanner::new(source, Blanks::GROOVE), size: *size }, File::default());
    if parser.keyword("package") {
        file.package = Some(parser.qualified()?);
        parser.scanner.expect(";")?;
    }
    while parser.keyword("import") {
        file.imports.push(parser.qualified()?);
        parser.scanner.expect(";")?;
    }
    while !parser.scanner.rest().is_empty() {
        let place = parser.scanner.place();
        match ["function", "recipe"].into_iter().position(|word| parser.keyword(word)) {
            Some(kind) => file.procedures.push(parser.procedure(kind == 1)?),
            None => file.main.get_or_insert((Vec::new(), place)).0.push(parser.statement()?),
        }
    }
    *size = parser.size;
    Ok(file)
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    size: usize,
}

const NOTHING: Statement = Statement::Block(Vec::new());

impl<'a> Parser<'a> {
    fn word(&self) -> &'a str {
        let rest = self.scanner.rest();
        &rest[..rest.find(|c| !is_letter(c) && !"_-".contains(c)).unwrap_or(rest.len())]
    }

    fn keyword(&mut self, word: &str) -> bool {
        self.word() == word && self.scanner.eat(word)
    }

    fn name(&mut self) -> Result<Named, Error> {
        let (place, is_quoted) = (self.scanner.place(), self.scanner.eat("`"));
        let word = self.word();
        if !word.starts_with(char::is_alphabetic)
            || !is_quoted && KEYWORDS.split_whitespace().any(|own| own == word)
        {
            return Err(self.scanner.expected_at(word, "a name"));
        }
        self.scanner.advance(word.len());
        is_quoted.then(|| self.scanner.expect("`")).transpose()?;
        Ok((
            crate::io::formats::source::normal_name(word.into())
                .map_err(|error| error.at(place.clone()))?
                .into(),
            place,
        ))
    }

    fn qualified(&mut self) -> Result<Named, Error> {
        let (mut name, place) = self.name()?;
        while self.scanner.eat(".") {
            name = format!("{name}.{}", self.name()?.0);
        }
        Ok((name, place))
    }

    fn list<T>(
        &mut self,
        sign: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let mut items = vec![item(self)?];
        while if sign == "or" { self.keyword(sign) } else { self.scanner.eat(sign) } {
            self.count()?;
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// The items up to a `)`.
    fn enclosed<T>(
        &mut self,
        item: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let items =
            if self.scanner.rest().starts_with(')') { Vec::new() } else { self.list(",", item)? };
        self.scanner.expect(")").map(|()| items)
    }

    fn count(&mut self) -> Result<(), Error> {
        limits::CONTROL_SIZE.add(&mut self.size, 1).map_err(|error| error.at(self.scanner.place()))
    }

    /// The sort of the type that comes next, if one does.
    fn sort(&mut self) -> Result<Option<Option<Sort>>, Error> {
        match self.word() {
            "user" => Err(Error::unsupported("user-defined data (`user`) is not supported")
                .at(self.scanner.place())),
            word => Ok((word == "node" || Sort::named(word).is_some())
                .then(|| Sort::named(self.scanner.advance(word.len())))),
        }
    }

    fn procedure(&mut self, is_recipe: bool) -> Result<Procedure<'a>, Error> {
        let name = self.name()?;
        self.scanner.expect("(")?;
        let parameters = self.enclosed(|this| {
            let is_output = this.keyword("out");
            let sort = this.sort()?.ok_or_else(|| {
                this.scanner.expected("`node`, `int`, `real`, `bool` or `string`")
            })?;
            Ok((this.name()?, is_output, sort))
        })?;
        let mut priority = 0;
        if is_recipe && self.keyword("priority") {
            priority =
                self.word().parse().map_err(|_| self.scanner.expected("a number, 0 or more"))?;
            self.scanner.advance(self.word().len());
        }
        self.scanner.expect("{")?;
        Ok(Procedure { name, is_recipe, priority, parameters, body: self.block("}")? })
    }

    fn block(&mut self, end: &str) -> Result<Vec<Statement<'a>>, Error> {
        let mut statements = Vec::new();
        while !self.scanner.eat(end) {
            if self.scanner.rest().is_empty() {
                return Err(self.scanner.expected(&format!("`{end}`")));
            }
            statements.push(self.statement()?);
        }
        Ok(statements)
    }

    fn nested(
        &mut self,
        read: fn(&mut Self) -> Result<Statement<'a>, Error>,
    ) -> Result<Statement<'a>, Error> {
        self.count().and_then(|()| self.scanner.enter())?;
        read(self).inspect(|_| self.scanner.leave(1))
    }

    fn statement(&mut self) -> Result<Statement<'a>, Error> {
        self.nested(Self::bare_statement)
    }

    fn bare_statement(&mut self) -> Result<Statement<'a>, Error> {
        let repeat = |is_until, starts_with_body, test, body| Statement::Loop {
            is_until,
            starts_with_body,
            parts: [test, body].into(),
        };
        if self.scanner.eat("{") {
            return self.block("}").map(Statement::Block);
        } else if self.scanner.eat("<") {
            return self.block(">").map(Statement::Atomic);
        }
        let words = ["halt", "alap", "try", "choice", "if", "while", "until", "do"];
        Ok(match words.into_iter().find(|word| self.keyword(word)) {
            Some("halt") => Statement::Halt,
            Some("alap") => repeat(false, false, self.statement()?, NOTHING),
            Some("choice") => match self.list("or", Self::statement)? {
                parts if parts.len() < 2 => return Err(self.scanner.expected("`or`")),
                parts => Statement::Choice(parts),
            },
            Some(word @ ("try" | "if")) => {
                let (test, body) = if word == "if" {
                    (self.test()?, self.statement()?)
                } else {
                    (self.statement()?, NOTHING)
                };
                Statement::If(
                    [test, body, if self.keyword("else") { self.statement()? } else { NOTHING }]
                        .into(),
                )
            }
            Some("do") => {
                let (body, is_until) = (self.statement()?, self.keyword("until"));
                if !is_until && !self.keyword("while") {
                    return Err(self.scanner.expected("`while` or `until`"));
                }
                repeat(is_until, true, self.test()?, body)
            }
            Some(word) => repeat(word == "until", false, self.test()?, self.statement()?),
            None => {
                let found = match self.sort()? {
                    Some(sort) => {
                        let results = self.list(",", Self::name)?;
                        let call = self
                            .scanner
                            .eat(":=")
                            .then(|| self.call(results.clone()))
                            .transpose()?;
                        Statement::Declare(sort, results, call)
                    }
                    None => self.expression()?,
                };
                self.scanner.expect(";").map(|()| found)?
            }
        })
    }

    fn test(&mut self) -> Result<Statement<'a>, Error> {
        self.scanner.expect("(")?;
        let parts = self.list("|", |this| {
            if this.keyword("true") {
                Ok(NOTHING)
            } else {
                this.call(Vec::new()).map(Statement::Call)
            }
        })?;
        self.scanner.expect(")").map(|()| Statement::Choice(parts))
    }

    fn expression(&mut self) -> Result<Statement<'a>, Error> {
        let term = |this: &mut Self| {
            let (is_greedy, part) = (this.scanner.eat("#"), this.primary()?);
            Ok(match () {
                () if is_greedy => Statement::Loop {
                    is_until: false,
                    starts_with_body: false,
                    parts: [part, NOTHING].into(),
                },
                () if this.scanner.eat("*") => Statement::Star(part.into()),
                () if this.scanner.eat("+") => Statement::Plus(part.into()),
                () => part,
            })
        };
        self.list("|", term).map(Statement::Choice)
    }

    fn primary(&mut self) -> Result<Statement<'a>, Error> {
        if self.scanner.eat("(") {
            let inner = self.nested(Self::expression)?;
            return self.scanner.expect(")").map(|()| inner);
        }
        let (before, size) = (self.scanner.clone(), self.size);
        let results = self.list(",", Self::name).ok().filter(|_| self.scanner.eat(":="));
        if results.is_none() {
            (self.scanner, self.size) = (before, size);
        }
        self.call(results.unwrap_or_default()).map(Statement::Call)
    }

    fn call(&mut self, results: Vec<Named>) -> Result<Call<'a>, Error> {
        let (place, mut parts) = (self.scanner.place(), Vec::new());
        let target = loop {
            let is_deep = self.scanner.eat("*");
            is_deep.then(|| self.scanner.expect(".")).transpose()?;
            if let Some(word) = ["any", "other"].into_iter().find(|word| self.keyword(word)) {
                break Target::Group {
                    is_other: word == "other",
                    package: (is_deep || !parts.is_empty()).then(|| parts.join(".")),
                    is_deep,
                };
            } else if is_deep {
                return Err(self.scanner.expected("`any` or `other`"));
            }
            parts.push(self.name()?.0);
            if !self.scanner.eat(".") {
                break Target::Name(parts.join("."));
            }
        };
        let argument = |this: &mut Self| match () {
            () if this.keyword("out") => this.name().map(Argument::Out),
            () if this.keyword("_") => Ok(Argument::Any),
            () => Expression::argument(&mut this.scanner).map(Argument::In),
        };
        let arguments = self.scanner.eat("(").then(|| self.enclosed(argument)).transpose()?;
        Ok(Call { results, target, place, arguments })
    }
}

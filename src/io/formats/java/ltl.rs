//! Reads a temporal formula, such as `G ({terminated} -> {return != null})`.

use crate::base::{Name, limits};
use crate::heaps::java::Ltl;
use crate::heaps::java::property::{Proposition, Term};
use crate::io::formats::scanner::{Blanks, Scanner};
use crate::io::formats::source::Source;
use crate::io::formats::temporal::number_of;
use crate::kernel::ltl::Formula;
use crate::{Error, Place};

type Binary = fn(Box<[Formula; 2]>) -> Formula;

/// From the loosest to the tightest. Each groups to the right.
const LEVELS: [&[(&str, Binary)]; 4] = [
    &[("->", Formula::Implies)],
    &[("||", Formula::Or), ("|", Formula::Or)],
    &[("&&", Formula::And), ("&", Formula::And)],
    &[("U", Formula::Until), ("R", Formula::Release)],
];

impl Ltl {
    /// Reads a formula in Attestor's syntax. `name` is what messages call it.
    ///
    /// # Errors
    ///
    /// With the place, if the text is no formula. Its variables are looked up only by the analysis.
    pub fn parse(text: &str, name: &str) -> Result<Self, Error> {
        read(&Source::new(name, text), 0)
    }
}

/// The formula goes from `offset` to the end of the source.
pub(super) fn read(source: &Source, offset: usize) -> Result<Ltl, Error> {
    let mut parser = Parser {
        scanner: Scanner::new(source, Blanks::GROOVE),
        propositions: Vec::new(),
        operators: 0,
    };
    parser.scanner.offset = offset;
    parser.scanner.advance(0);
    let formula = parser.binary(0)?;
    if !parser.scanner.rest().is_empty() {
        return Err(parser.scanner.expected("`&`, `|`, `->`, `U`, `R` or the end of the formula"));
    }
    Ok(Ltl {
        text: source.text[offset..].trim().to_owned(),
        formula,
        propositions: parser.propositions,
        is_attestors: false,
    })
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    propositions: Vec<(Proposition, Place)>,
    operators: usize,
}

impl Parser<'_> {
    fn operator(&mut self, sign: &str) -> Result<bool, Error> {
        let is_next = self.scanner.eat(sign);
        limits::OPERATORS
            .add(&mut self.operators, is_next.into())
            .map_err(|error| error.at(self.scanner.place()))?;
        Ok(is_next)
    }

    fn binary(&mut self, level: usize) -> Result<Formula, Error> {
        let Some(operators) = LEVELS.get(level) else { return self.unary() };
        let left = self.binary(level + 1)?;
        for (sign, make) in *operators {
            if self.operator(sign)? {
                return Ok(make(Box::new([left, self.binary(level)?])));
            }
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Formula, Error> {
        let prefixes: [(_, fn(Formula) -> _); 4] = [
            ("!", |inner| Formula::Not(inner.into())),
            ("X", |inner| Formula::Next(inner.into())),
            ("F", Formula::finally),
            ("G", Formula::globally),
        ];
        for (sign, make) in prefixes {
            if self.operator(sign)? {
                return self.unary().map(make);
            }
        }
        let (place, scanner) = (self.scanner.place(), &mut self.scanner);
        if scanner.eat("(") {
            scanner.enter()?;
            let inner = self.binary(0)?;
            self.scanner.leave(1);
            return self.scanner.expect(")").map(|()| inner);
        } else if let word @ ("true" | "false") = scanner.word() {
            return Ok(Formula::Constant(scanner.advance(word.len()) == "true"));
        } else if !scanner.eat("{") {
            return Err(scanner.expected(
                "a proposition in braces, such as `{terminated}`, or `!`, `X`, `F`, `G` or `(`",
            ));
        }
        let proposition = proposition(scanner)?;
        scanner.expect("}")?;
        number_of(proposition, place, &mut self.propositions).map(Formula::Proposition)
    }
}

fn proposition(scanner: &mut Scanner) -> Result<Proposition, Error> {
    let (word, place, start) = (scanner.word(), scanner.place(), scanner.offset);
    scanner.advance(word.len());
    let (is_alone, is_call) = (scanner.rest().starts_with('}'), scanner.eat("("));
    let found = match word {
        "terminated" if is_alone => return Ok(Proposition::Terminated),
        "identicNeighbours" if is_alone => return Ok(Proposition::SameNeighbours),
        "visited" if is_alone => return Ok(Proposition::Visited(None)),
        "visited" if is_call => Proposition::Visited(Some(term(scanner)?)),
        "L" if is_call => Proposition::Language(scanner.name("a nonterminal")?),
        "isReachable" if is_call => {
            let ends = [term(scanner)?, scanner.expect(",").and_then(|()| term(scanner))?];
            Proposition::Reaches(ends, scanner.eat(",").then(|| fields(scanner)).transpose()?)
        }
        "btree" | "bimap" | "aborted" | "garbage" if is_alone || scanner.word() == "collected" => {
            return Err(Error::unsupported(format!(
                "Attestor's proposition `{word}` is not supported"
            ))
            .at(place));
        }
        _ if is_alone || is_call => {
            let known = "terminated, x == y, x != y, L(X), isReachable(x,y), visited, visited(x) and identicNeighbours";
            return Err(
                Error::invalid(format!("`{word}` is no proposition; those are {known}")).at(place)
            );
        }
        _ => {
            scanner.offset = start;
            let left = term(scanner)?;
            let are_equal = scanner.eat("==");
            if !are_equal && !scanner.eat("!=") {
                return Err(scanner.expected("`==` or `!=`"));
            }
            return Ok(Proposition::Equal([left, term(scanner)?], are_equal));
        }
    };
    scanner.expect(")").map(|()| found)
}

fn fields(scanner: &mut Scanner) -> Result<Vec<Name>, Error> {
    scanner.expect("[")?;
    let mut names = vec![scanner.name("a field")?];
    while scanner.eat(",") && !scanner.rest().starts_with(']') {
        names.push(scanner.name("a field")?);
    }
    scanner.expect("]").map(|()| names)
}

fn term(scanner: &mut Scanner) -> Result<Term, Error> {
    if scanner.rest().starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
        let (place, sign) = (scanner.place(), if scanner.eat("-") { "-" } else { "" });
        let number = format!("{sign}{}", scanner.advance(scanner.word().len())).parse();
        return number
            .map(Term::Number)
            .map_err(|_| Error::invalid("this is no whole number").at(place));
    }
    let (name, mut path) = (scanner.name("a variable, a number or `null`")?, Vec::new());
    while scanner.eat(".") {
        path.push(scanner.name("a field")?);
    }
    Ok(match &*name {
        "null" if path.is_empty() => Term::Null,
        "true" | "false" if path.is_empty() => Term::Number((name == "true").into()),
        _ => Term::Path(name, path),
    })
}

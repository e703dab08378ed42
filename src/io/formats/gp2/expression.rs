//! Reads the lists, labels and conditions of one rule, and checks their sorts.

use hashbrown::HashSet;
use indexmap::IndexMap;
use smol_str::ToSmolStr;

use super::lexer::Lexer;
use crate::Error;
use crate::base::Name;
use crate::kernel::graph::Node;
use crate::rules::gp2::syntax::{Condition, Int, Label, Operator, Probe, Sort, Term};

pub(super) const SORTS: [(&str, Sort); 5] = [
    ("int", Sort::Int),
    ("char", Sort::Char),
    ("string", Sort::String),
    ("atom", Sort::Atom),
    ("list", Sort::List),
];

/// What the expressions of a rule may refer to, and do.
#[derive(Default)]
pub(super) struct Scope {
    pub variables: IndexMap<Name, Sort>,
    /// Those of the left side. Until that is read, each variable that occurs is added.
    pub bound: HashSet<usize>,
    pub is_left: bool,
    pub divides: bool,
    pub nodes: Vec<Name>,
    /// Each with its offset.
    pub probes: Vec<(Probe, usize)>,
}

/// A name, or a number with no zeros in front.
pub(super) fn id(lexer: &mut Lexer) -> Result<Name, Error> {
    if lexer.is_at_integer() {
        Ok(lexer.integer("an id")?.to_smolstr())
    } else {
        lexer.name("an id")
    }
}

/// A variable of this sort, as a part of a list.
fn as_term(variable: usize, sort: Sort) -> Term {
    match sort {
        Sort::Int => Term::Int(Int::Variable(variable)),
        Sort::Char | Sort::String => Term::Text(vec![Term::Variable(variable)]),
        Sort::Atom | Sort::List => Term::Variable(variable),
    }
}

fn as_int(lexer: &Lexer, offset: usize, term: Term) -> Result<Int, Error> {
    match term {
        Term::Int(int) => Ok(int),
        _ => Err(lexer
            .source
            .invalid(offset, "this must be an integer, or a variable of the type `int`")),
    }
}

fn not(condition: Condition) -> Condition {
    Condition::Not(condition.into())
}

impl Scope {
    pub fn label(&mut self, lexer: &mut Lexer, is_node: bool) -> Result<Label, Error> {
        Ok(Label { list: self.list(lexer)?, mark: lexer.mark(is_node, true)?, root: None })
    }

    fn list(&mut self, lexer: &mut Lexer) -> Result<Vec<Term>, Error> {
        let mut terms = Vec::new();
        loop {
            if !lexer.eat("empty") {
                terms.push(self.chain(lexer, 0)?);
            }
            if !lexer.eat(":") {
                return Ok(terms);
            }
        }
    }

    /// A sum, or at level 1 a product.
    fn chain(&mut self, lexer: &mut Lexer, level: usize) -> Result<Term, Error> {
        let operators = [
            [("+", Operator::Add), ("-", Operator::Subtract)],
            [("*", Operator::Multiply), ("/", Operator::Divide)],
        ];
        let operand = |this: &mut Self, lexer: &mut Lexer| {
            if level == 0 { this.chain(lexer, 1) } else { this.signed(lexer) }
        };
        let (start, mut term, mut depth) = (lexer.offset, operand(self, lexer)?, 0);
        while let Some((_, operator)) =
            operators[level].into_iter().find(|(sign, _)| lexer.eat(sign))
        {
            lexer.scanner.enter()?;
            depth += 1;
            self.divides |= operator == Operator::Divide;
            let (offset, right) = (lexer.offset, operand(self, lexer)?);
            term = Term::Int(Int::Binary(
                operator,
                [as_int(lexer, start, term)?, as_int(lexer, offset, right)?].into(),
            ));
        }
        lexer.scanner.leave(depth);
        Ok(term)
    }

    fn signed(&mut self, lexer: &mut Lexer) -> Result<Term, Error> {
        lexer.scanner.enter()?;
        let term = if lexer.eat("-") {
            let (offset, operand) = (lexer.offset, self.signed(lexer)?);
            Term::Int(match as_int(lexer, offset, operand)? {
                Int::Constant(number) => Int::Constant(-number),
                other => Int::Binary(Operator::Subtract, [Int::Constant(0), other].into()),
            })
        } else {
            self.concatenation(lexer)?
        };
        lexer.scanner.leave(1);
        Ok(term)
    }

    fn concatenation(&mut self, lexer: &mut Lexer) -> Result<Term, Error> {
        let (start, mut term) = (lexer.offset, self.primary(lexer)?);
        while lexer.eat(".") {
            let (Term::Text(first), Term::Text(more)) = (&mut term, self.primary(lexer)?) else {
                let message = "`.` joins strings, and variables of the types `string` and `char`";
                return Err(lexer.source.invalid(start, message));
            };
            first.extend(more);
        }
        Ok(term)
    }

    fn primary(&mut self, lexer: &mut Lexer) -> Result<Term, Error> {
        let offset = lexer.offset;
        if let Some(text) = lexer.string()? {
            return Ok(Term::Text(text.chars().map(Term::Letter).collect()));
        }
        let term = match lexer.token {
            _ if lexer.is_at_integer() => {
                return Ok(Term::Int(Int::Constant(lexer.integer("a number")?)));
            }
            "(" => {
                lexer.advance();
                self.chain(lexer, 0)?
            }
            "indeg" | "outdeg" => {
                let end = usize::from(lexer.advance() == "indeg");
                let node = lexer.expect("(").and_then(|()| self.node(lexer))?;
                self.probes.push((Probe::Degree(node), offset));
                Term::Int(Int::Degree(node, end))
            }
            "length" => {
                lexer.advance();
                let (variable, sort) = lexer.expect("(").and_then(|()| self.variable(lexer))?;
                if matches!(sort, Sort::Int | Sort::Char) {
                    return Err(lexer
                        .source
                        .invalid(offset, "`length` takes a string, an atom or a list"));
                }
                Term::Int(Int::Length(as_term(variable, sort).into()))
            }
            _ if lexer.name_ahead().is_none() => {
                return Err(lexer.expected("a variable, a number, a string or `empty`"));
            }
            _ => return self.variable(lexer).map(|(variable, sort)| as_term(variable, sort)),
        };
        lexer.expect(")").map(|()| term)
    }

    fn variable(&mut self, lexer: &mut Lexer) -> Result<(usize, Sort), Error> {
        let (offset, name) = (lexer.offset, lexer.name("a variable")?);
        let flaw = match self.variables.get_full(&name) {
            None => "is not declared",
            Some((variable, ..)) if !self.is_left && !self.bound.contains(&variable) => {
                "is not on the left side"
            }
            Some((variable, _, &sort)) => {
                self.bound.extend(self.is_left.then_some(variable));
                return Ok((variable, sort));
            }
        };
        Err(lexer.source.invalid(offset, format!("the variable `{name}` {flaw}")))
    }

    fn node(&self, lexer: &mut Lexer) -> Result<Node, Error> {
        let (offset, name) = (lexer.offset, id(lexer)?);
        let missing =
            || lexer.source.invalid(offset, format!("the node `{name}` is not on the left side"));
        self.nodes
            .iter()
            .position(|node| *node == name)
            .map(|node| node as Node)
            .ok_or_else(missing)
    }

    pub fn condition(&mut self, lexer: &mut Lexer) -> Result<Condition, Error> {
        let mut none = Vec::new();
        while none.is_empty() || lexer.eat("or") {
            let mut all = Vec::new();
            while all.is_empty() || lexer.eat("and") {
                lexer.scanner.enter()?;
                all.push(self.test(lexer)?);
                lexer.scanner.leave(1);
            }
            none.push(not(Condition::All(all)));
        }
        Ok(not(Condition::All(none)))
    }

    fn test(&mut self, lexer: &mut Lexer) -> Result<Condition, Error> {
        let offset = lexer.offset;
        let sort = SORTS[..4].iter().find(|(name, _)| *name == lexer.token);
        let condition = if lexer.eat("not") {
            lexer.scanner.enter()?;
            return self.test(lexer).map(not).inspect(|_| lexer.scanner.leave(1));
        } else if let Some(&(_, sort)) = sort {
            lexer.advance();
            let (variable, own) = lexer.expect("(").and_then(|()| self.variable(lexer))?;
            let hidden = self.variables.insert_full(self.variables.len().to_smolstr(), sort).0;
            Condition::Fits([as_term(hidden, sort), as_term(variable, own)])
        } else if lexer.eat("edge") {
            let mut end = |sign| lexer.expect(sign).and_then(|()| self.node(lexer));
            let ends = [end("(")?, end(",")?];
            self.probes.push((Probe::Edge(ends), offset));
            Condition::Edge(ends, lexer.eat(",").then(|| self.label(lexer, false)).transpose()?)
        } else if lexer.token == "(" && !opens_expression(lexer.clone()) {
            lexer.advance();
            self.condition(lexer)?
        } else {
            return self.comparison(lexer);
        };
        lexer.expect(")").map(|()| condition)
    }

    fn comparison(&mut self, lexer: &mut Lexer) -> Result<Condition, Error> {
        let (start, left) = (lexer.offset, self.list(lexer)?);
        if !COMPARISONS.contains(&lexer.token) {
            return Err(lexer.expected("`=`, `!=`, `<`, `<=`, `>` or `>=`"));
        }
        let (sign, offset, right) = (lexer.advance(), lexer.offset, self.list(lexer)?);
        let int = |offset, list: Vec<Term>| {
            as_int(
                lexer,
                offset,
                <[Term; 1]>::try_from(list).map_or(Term::Text(Vec::new()), |[term]| term),
            )
        };
        Ok(match sign {
            "=" => Condition::Equal([left, right]),
            "!=" => not(Condition::Equal([left, right])),
            "<" => Condition::Less([int(start, left)?, int(offset, right)?]),
            ">=" => not(Condition::Less([int(start, left)?, int(offset, right)?])),
            ">" => Condition::Less([int(offset, right)?, int(start, left)?]),
            _ => not(Condition::Less([int(offset, right)?, int(start, left)?])),
        })
    }
}

const COMPARISONS: [&str; 6] = ["=", "!=", "<", "<=", ">", ">="];

/// Whether the parenthesis that comes next is followed by an operator, and so holds no condition.
fn opens_expression(mut lexer: Lexer) -> bool {
    let mut depth = 0;
    loop {
        match lexer.advance() {
            "(" => depth += 1,
            ")" if depth > 1 => depth -= 1,
            ")" | "" => {
                return COMPARISONS.contains(&lexer.token)
                    || ["+", "-", "*", "/", ".", ":"].contains(&lexer.token);
            }
            _ => {}
        }
    }
}

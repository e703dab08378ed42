//! The commands of a script.

use super::condition::Condition;
use super::disjunct::Disjunction;
use super::formula::Reader;
use super::sexp::{Parser, Sexp, Spot};
use super::shorthand::Expander;
use super::signature::Sort;
use crate::Error;
use crate::base::{Name, limits};
use crate::heaps::logic::Terms;
use crate::io::formats::source::Source;

pub(super) struct Definition<'a> {
    pub at: Spot<'a>,
    pub parameters: Terms,
    pub body: Disjunction<'a>,
}

pub(super) struct Assertion<'a> {
    pub at: Spot<'a>,
    pub formula: Disjunction<'a>,
    /// Whether the script says that `formula` does not hold.
    pub is_negated: bool,
}

#[derive(Default)]
pub(super) struct Script<'a> {
    pub reader: Reader,
    /// One for each predicate of the signature.
    pub definitions: Vec<Definition<'a>>,
    pub assertions: Vec<Assertion<'a>>,
    /// Each `check-sat`, and how many assertions come before it.
    pub questions: Vec<(Spot<'a>, usize)>,
}

impl<'a> Script<'a> {
    pub fn read(source: &'a Source<'a>) -> Result<Self, Error> {
        let (mut this, mut parser) = (Self::default(), Parser::new(source));
        let (mut expander, mut integers) = (Expander::default(), None);
        while let Some(command) = parser.expression()? {
            command.list("a command in parentheses")?;
            let command = expander.command(command)?;
            integers =
                integers.or(this.reader.signature.meet_integers(&command)?.then_some(command.at));
            match command.application("a command")? {
                (name, []) if name == "exit" => break,
                (name, arguments) => this.run(name, arguments, command.at)?,
            }
        }
        match integers.filter(|_| !this.reader.signature.has_integer_addresses()) {
            Some(at) => {
                Err(at.unsupported("the sort `Int` (integers), but for the addresses of the heap,"))
            }
            None => Ok(this),
        }
    }

    fn run(&mut self, command: &str, arguments: &[Sexp<'a>], at: Spot<'a>) -> Result<(), Error> {
        let signature = &mut self.reader.signature;
        match (command, arguments) {
            // None of these changes what the script asks.
            (
                "set-logic" | "set-info" | "set-option" | "echo" | "get-info" | "get-model"
                | "get-value" | "get-unsat-core",
                _,
            ) => Ok(()),
            ("declare-sort", [name]) => signature.declare_sort(name, None),
            ("declare-sort", [name, arity]) => signature.declare_sort(name, Some(arity)),
            ("declare-datatype", [name, body]) => signature.declare_datatype(name, body),
            ("declare-datatypes", [heads, bodies]) => signature.declare_datatypes(heads, bodies),
            ("declare-heap", _) if !signature.cells.is_empty() => {
                Err(at.invalid("the heap is declared twice"))
            }
            ("declare-heap", [_, ..]) => signature.declare_heap(arguments),
            ("declare-const", [name, sort]) => self.reader.declare_constant(name, sort),
            ("declare-fun", [name, parameters, sort]) => {
                match parameters.list("a list of sorts")? {
                    [] => self.reader.declare_constant(name, sort),
                    _ => Err(
                        at.unsupported("an uninterpreted function (`declare-fun` with parameters)")
                    ),
                }
            }
            ("define-fun" | "define-fun-rec", [name, parameters, result, body]) => {
                let parameters = signature.declare_predicate([name, parameters, result])?;
                // Only a recursive definition sees its own name.
                let hidden =
                    (command == "define-fun").then(|| signature.predicates.pop()).flatten();
                match hidden {
                    Some((name, sorts)) if self.reader.is_pure(body) => {
                        let (parameters, body) = self.reader.under(&parameters, body)?;
                        let disjuncts = body.into_iter().map(|part| part.formula).collect();
                        let condition = Condition { parameters, disjuncts };
                        self.reader.signature.conditions.insert(name, (condition, sorts));
                    }
                    _ => {
                        self.define(&parameters, body, name.at)?;
                        self.reader.signature.predicates.extend(hidden);
                    }
                }
                Ok(())
            }
            ("define-funs-rec", [heads, bodies]) => self.define_all(heads, bodies),
            ("assert", [formula]) => self.assert(formula, false),
            ("check-sat", []) => {
                self.questions.push((at, self.assertions.len()));
                limits::QUESTIONS.check(self.questions.len()).map_err(|error| at.locate(error))
            }
            (
                "declare-sort" | "declare-datatype" | "declare-datatypes" | "declare-heap"
                | "declare-const" | "declare-fun" | "define-fun" | "define-fun-rec"
                | "define-funs-rec" | "assert" | "check-sat" | "exit",
                _,
            ) => Err(at.invalid(format!("`{command}` cannot take {} arguments", arguments.len()))),
            _ => Err(at.unsupported(format!("the command `{command}`"))),
        }
    }

    fn define_all(&mut self, heads: &Sexp<'a>, bodies: &Sexp<'a>) -> Result<(), Error> {
        let mut declared = Vec::new();
        for head in heads.list("a list of predicates")? {
            let parts = head.tuple("a name, parameters and `Bool` in parentheses")?;
            declared.push((self.reader.signature.declare_predicate(parts.each_ref())?, head.at));
        }
        let formulas = bodies.list("a list of formulas")?;
        if formulas.len() != declared.len() {
            return Err(bodies.expected(&format!("{} formulas", declared.len())));
        }
        let mut definitions = declared.iter().zip(formulas);
        definitions.try_for_each(|((parameters, at), body)| self.define(parameters, body, *at))
    }

    fn define(
        &mut self,
        parameters: &[(Name, Sort)],
        body: &Sexp<'a>,
        at: Spot<'a>,
    ) -> Result<(), Error> {
        let (parameters, body) = self.reader.under(parameters, body)?;
        let disjuncts = body.iter().map(|own| (own.formula.clone(), own.is_open)).collect();
        self.reader.normalizer.bodies.push((parameters.clone(), disjuncts));
        self.definitions.push(Definition { at, parameters, body });
        Ok(())
    }

    /// Takes an assertion apart, as far as it is a conjunction of formulas and negated formulas.
    fn assert(&mut self, sexp: &Sexp<'a>, negate: bool) -> Result<(), Error> {
        let (head, arguments) = sexp.application("a formula")?;
        match (head.as_str(), arguments, negate) {
            ("not", [inner], _) => self.assert(inner, !negate),
            ("!", [inner, ..], _) => self.assert(inner, negate),
            ("and", parts, false) => parts.iter().try_for_each(|part| self.assert(part, false)),
            (_, [premises @ .., conclusion], true)
                if self.reader.is_implication(head, arguments) =>
            {
                premises.iter().try_for_each(|premise| self.assert(premise, false))?;
                self.assert(conclusion, true)
            }
            _ => {
                let is_negated = negate && !self.reader.is_pure(sexp);
                let formula = self.reader.formula(sexp, negate && !is_negated)?;
                self.assertions.push(Assertion { at: sexp.at, formula, is_negated });
                Ok(())
            }
        }
    }
}

//! Reads the declarations of a program, and the commands of its procedures.

use hashbrown::HashMap;

use super::lexer::Lexer;
use super::{rule, sides};
use crate::base::{Name, limits};
use crate::io::formats::source::Source;
use crate::rules::gp2::syntax::{Command, Declaration, Rule};
use crate::{Error, Place};

/// A program in whose commands each rule and procedure is a position in `uses`.
#[derive(Default)]
pub(super) struct Draft {
    pub declarations: Vec<Declaration>,
    pub rules: Vec<Rule>,
    pub procedures: Vec<Procedure>,
    /// The position of each rule and procedure, by the procedure that declares it and its name.
    pub names: HashMap<(Option<usize>, Name), usize>,
    /// Each with the procedure that it is in.
    pub uses: Vec<(usize, Name, Place)>,
    /// The bytes of the text, with a rule once for each of its variants.
    size: usize,
}

pub(super) struct Procedure {
    pub name: Name,
    pub place: Place,
    pub outer: Option<usize>,
    pub body: Command,
}

const SKIP: Command = Command::Sequence(Vec::new());

pub(super) fn read(source: &Source) -> Result<Draft, Error> {
    let (mut lexer, mut draft) = (Lexer::new(source), Draft::default());
    limits::PROGRAM_BYTES
        .add(&mut draft.size, source.text.len())
        .map_err(|error| error.at(source.place(0)))?;
    if lexer.token == "<" {
        let message = "this is XML, and no GP 2; for a rule of GROOVE, give its .gps folder";
        return Err(Error::unsupported(message).at(lexer.place()));
    }
    while !lexer.token.is_empty() {
        draft.declaration(&mut lexer, None)?;
    }
    Ok(draft)
}

/// Whether `[a]`, `[a, b]` or `[[a, b]]` comes next.
fn is_at_random_call(lexer: &Lexer) -> bool {
    let mut ahead = lexer.clone();
    ahead.eat("[")
        && (ahead.token == "[" || ahead.name("").is_ok() && matches!(ahead.token, "]" | ","))
}

impl Draft {
    fn declaration(&mut self, lexer: &mut Lexer, outer: Option<usize>) -> Result<(), Error> {
        let is_main = (lexer.token == "Main" && outer.is_none()).then_some(true);
        let Some(is_procedure) = lexer.name_ahead().or(is_main) else {
            return Err(lexer.expected("the declaration of a rule or a procedure"));
        };
        let (place, name) = (lexer.place(), lexer.any_name());
        let number = if is_procedure { self.procedures.len() } else { self.declarations.len() };
        if self.names.insert((outer, name.clone()), number).is_some() {
            return Err(Error::invalid(format!("`{name}` is declared twice")).at(place));
        }
        limits::SYSTEM_RULES
            .check(self.rules.len() + self.procedures.len() + 1)
            .map_err(|e| e.at(place.clone()))?;
        if lexer.token == if is_procedure { "(" } else { "=" } {
            let message = "the name of a rule starts with a small letter, and that of a procedure with a capital";
            return Err(Error::invalid(message).at(place));
        }
        if !is_procedure {
            let (rules, shown) = sides::variants(
                lexer.source,
                &rule::read(lexer)?,
                number,
                (name, place),
                &mut self.size,
            )?;
            self.declarations.push(Declaration {
                shown,
                variants: self.rules.len()..self.rules.len() + rules.len(),
            });
            self.rules.extend(rules);
            return Ok(());
        }
        self.procedures.push(Procedure { name, place, outer, body: SKIP });
        lexer.expect("=")?;
        lexer.scanner.enter()?;
        if !is_at_random_call(lexer) && lexer.eat("[") {
            while !lexer.eat("]") {
                self.declaration(lexer, Some(number))?;
            }
        }
        self.procedures[number].body = self.sequence(lexer, number)?;
        lexer.scanner.leave(1);
        Ok(())
    }

    fn sequence(&mut self, lexer: &mut Lexer, scope: usize) -> Result<Command, Error> {
        let mut commands = vec![self.command(lexer, scope)?];
        while lexer.eat(";") {
            commands.push(self.command(lexer, scope)?);
        }
        Ok(if commands.len() == 1 { commands.remove(0) } else { Command::Sequence(commands) })
    }

    fn command(&mut self, lexer: &mut Lexer, scope: usize) -> Result<Command, Error> {
        let is_try = lexer.eat("try");
        if !is_try && !lexer.eat("if") {
            let (first, place) = (self.block(lexer, scope)?, lexer.place());
            return Ok(if lexer.eat("or") {
                Command::Or([first, self.block(lexer, scope)?].into(), place)
            } else {
                first
            });
        }
        let condition = self.block(lexer, scope)?;
        if !is_try && lexer.token != "then" {
            return Err(lexer.expected("`then`"));
        }
        let mut branch = |word| if lexer.eat(word) { self.block(lexer, scope) } else { Ok(SKIP) };
        Ok(Command::Branch { is_try, parts: [condition, branch("then")?, branch("else")?].into() })
    }

    fn block(&mut self, lexer: &mut Lexer, scope: usize) -> Result<Command, Error> {
        let place = lexer.place();
        let mut refer = |name, place| {
            self.uses.push((scope, name, place));
            self.uses.len() - 1
        };
        let command = match lexer.name_ahead() {
            Some(true) => Command::Procedure(refer(lexer.any_name(), place.clone())),
            Some(false) => {
                Command::Call(vec![refer(lexer.any_name(), place.clone())], place.clone())
            }
            None if lexer.eat("skip") => return Ok(SKIP),
            None if lexer.eat("fail") => return Ok(Command::Fail),
            None if lexer.eat("break") => return Ok(Command::Break(place)),
            None if lexer.eat("{") => {
                let mut rules = Vec::new();
                while rules.is_empty() || lexer.eat(",") {
                    let place = lexer.place();
                    rules.push(refer(lexer.name("the name of a rule")?, place));
                }
                lexer.expect("}").map(|()| Command::Call(rules, place.clone()))?
            }
            None if lexer.eat("(") => {
                lexer.scanner.enter()?;
                let inner = self.sequence(lexer, scope)?;
                lexer.scanner.leave(1);
                lexer.expect(")").map(|()| inner)?
            }
            None if is_at_random_call(lexer) => {
                let message = "a call in square brackets is of the probabilistic dialect P-GP 2, which \
                               grafold does not support; GP 2 writes a set of rules as `{a, b}`";
                return Err(Error::unsupported(message).at(place));
            }
            None => return Err(lexer.expected("a command")),
        };
        Ok(if lexer.eat("!") { Command::Loop(command.into(), place) } else { command })
    }
}

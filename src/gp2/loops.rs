//! The loops over rule sets that `Main` can reach, and the other choices that it makes.

use hashbrown::HashSet;
use indexmap::IndexSet;
use itertools::Itertools;

use super::Program;
use super::syntax::Command;

#[derive(Default)]
pub(super) struct Choices {
    /// The declarations of each, sorted.
    pub loops: IndexSet<Vec<usize>>,
    pub others: IndexSet<String>,
    visited: HashSet<(usize, bool)>,
}

impl Program {
    pub(super) fn choices(&self) -> Choices {
        let mut choices = Choices::default();
        self.visit(&Command::Procedure(self.main), true, &mut choices);
        choices
    }

    /// `a` or `{a, b}`
    pub(super) fn set_text(&self, declarations: &[usize]) -> String {
        let names = declarations.iter().map(|&at| &self.declarations[at].shown.name).join(", ");
        if declarations.len() == 1 { names } else { format!("{{{names}}}") }
    }

    /// The declarations that a command chooses from, if it does nothing else.
    fn as_set<'a>(&'a self, command: &'a Command) -> Option<&'a [usize]> {
        match command {
            Command::Call(declarations, _) => Some(declarations),
            Command::Procedure(procedure) => self.as_set(&self.procedures[*procedure]),
            _ => None,
        }
    }

    /// Unless its result `is_kept`, all that matters of a command is whether it can fail, or
    /// divide by zero.
    fn visit(&self, command: &Command, is_kept: bool, choices: &mut Choices) {
        let mut note = |what: &str, place: &crate::Place| {
            choices.others.insert(format!("{what} (line {})", place.line()))
        };
        match command {
            Command::Call(declarations, place) => {
                let has_one_match = |&rule: &usize| self.rules[rule].left.nodes.is_empty();
                let rules = self.variants(declarations);
                let matters = is_kept || rules.iter().any(|&rule| self.rules[rule].divides);
                if matters && !matches!(&rules[..], [only] if has_one_match(only)) {
                    note(&format!("the match of {}", self.set_text(declarations)), place);
                }
            }
            Command::Procedure(procedure) if choices.visited.insert((*procedure, is_kept)) => {
                self.visit(&self.procedures[*procedure], is_kept, choices);
            }
            Command::Sequence(commands) => {
                for (count, command) in (1..).zip(commands) {
                    self.visit(command, is_kept || count < commands.len(), choices);
                }
            }
            Command::Loop(body, place) => match self.as_set(body) {
                Some(set) => {
                    _ = choices.loops.insert(set.iter().copied().sorted().dedup().collect())
                }
                None => {
                    note("a loop over more than a rule set", place);
                    self.visit(body, true, choices);
                }
            },
            Command::Or(parts, place) => {
                note("`or`", place);
                parts.iter().for_each(|part| self.visit(part, is_kept, choices));
            }
            Command::Branch { is_try, parts } => {
                self.visit(&parts[0], *is_try, choices);
                parts[1..].iter().for_each(|part| self.visit(part, is_kept, choices));
            }
            Command::Procedure(_) | Command::Fail | Command::Break(_) => {}
        }
    }
}

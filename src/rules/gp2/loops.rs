//! The loops over rule sets that `Main` can reach, and the other choices that it makes.

use hashbrown::HashSet;
use indexmap::IndexSet;
use itertools::Itertools;

use super::Program;
use super::syntax::{Command, Rule};

#[derive(Default)]
pub(super) struct Choices {
    /// The declarations of each, sorted.
    pub loops: IndexSet<Vec<usize>>,
    pub others: IndexSet<String>,
    /// All declarations that are called.
    pub called: IndexSet<usize>,
    visited: HashSet<(usize, bool)>,
}

impl Program {
    pub(super) fn choices(&self, main: &Command) -> Choices {
        let mut choices = Choices::default();
        self.visit(main, true, &mut choices);
        choices
    }

    /// The declarations of a loop over a rule set, if the command is nothing else.
    pub(super) fn as_loop<'a>(&'a self, command: &'a Command) -> Option<&'a [usize]> {
        match command {
            Command::Loop(body, _) => self.as_set(body),
            Command::Procedure(procedure) => self.as_loop(&self.procedures[*procedure]),
            _ => None,
        }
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
                let rules = self
                    .variants(declarations)
                    .into_iter()
                    .map(|rule| &self.rules[rule])
                    .collect_vec();
                let is_test = |rule: &&Rule| rule.shape.deleted.is_empty() && rule.right.is_empty();
                let matters =
                    is_kept && !rules.iter().all(is_test) || rules.iter().any(|r| r.divides);
                if matters && !matches!(rules[..], [only] if only.left.nodes.is_empty()) {
                    note(&format!("the match of {}", self.set_text(declarations)), place);
                }
                choices.called.extend(declarations);
            }
            Command::Procedure(procedure) if choices.visited.insert((*procedure, is_kept)) => {
                self.visit(&self.procedures[*procedure], is_kept, choices);
            }
            Command::Sequence(commands) => {
                for (command, next) in
                    commands.iter().zip(commands.iter().skip(1).map(Some).chain([None]))
                {
                    // In `r; {r, s}!`, the call is the first round of the loop.
                    let sets = self.as_set(command).zip(next.and_then(|next| self.as_loop(next)));
                    if !sets.is_some_and(|(own, all)| own.iter().all(|rule| all.contains(rule))) {
                        self.visit(command, is_kept || next.is_some(), choices);
                    }
                }
            }
            Command::Loop(body, place) => match self.as_set(body) {
                Some(set) => {
                    choices.loops.insert(set.iter().copied().sorted().dedup().collect());
                    choices.called.extend(set);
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

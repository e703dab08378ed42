//! Resolves the names in commands, and refuses recursion and a `break` outside a loop.

use indexmap::IndexSet;
use itertools::Itertools;

use super::commands::Draft;
use crate::base::limits;
use crate::rules::gp2::syntax::Command;
use crate::{Error, Place, Program};

pub(super) fn link(mut draft: Draft, name: &str) -> Result<Program, Error> {
    let resolve = |(scope, name, place): &(usize, crate::base::Name, Place)| {
        let scopes = std::iter::successors(Some(Some(*scope)), |scope| {
            Some(draft.procedures[(*scope)?].outer)
        });
        let found = scopes.filter_map(|scope| draft.names.get(&(scope, name.clone()))).next();
        found
            .copied()
            .ok_or_else(|| Error::invalid(format!("`{name}` is not declared")).at(place.clone()))
    };
    let targets = draft.uses.iter().map(resolve).collect_vec();
    let main = draft.names.get(&(None, "Main".into())).copied();
    // As for the compiler, a name that is not declared matters only where `Main` can reach it.
    let (mut reached, uses) = (
        IndexSet::<_>::from_iter(main),
        draft.uses.iter().enumerate().into_group_map_by(|(_, own)| own.0),
    );
    for done in 0.. {
        let Some(scope) = reached.get_index(done) else { break };
        for &(at, (_, name, _)) in uses.get(scope).into_iter().flatten() {
            let target = Result::clone(&targets[at])?;
            reached.extend(name.starts_with(char::is_uppercase).then_some(target));
        }
    }
    let warnings = targets
        .iter()
        .filter_map(|target| Some(format!("{}, but is never called", target.as_ref().err()?)))
        .collect();
    let targets = targets.into_iter().map(Result::unwrap_or_default).collect_vec();
    draft.procedures.iter_mut().for_each(|procedure| redirect(&mut procedure.body, &targets));
    let mut walk = Walk { draft: &draft, known: vec![Visit::Not; draft.procedures.len()] };
    if let Some(main) = main
        && let Some(place) = walk.command(&Command::Procedure(main), 0)?.1
    {
        return Err(Error::invalid("this `break` is in no loop").at(place));
    }

    let rules = draft.names.iter().filter(|((_, name), _)| !name.starts_with(char::is_uppercase));
    let counts = rules.clone().counts_by(|((_, name), _)| name);
    for ((scope, name), &rule) in rules.filter(|((_, name), _)| counts[name] > 1) {
        let outer = std::iter::successors(*scope, |&scope| draft.procedures[scope].outer);
        let full = outer.fold(name.to_string(), |name, scope| {
            format!("{}.{name}", draft.procedures[scope].name)
        });
        draft.declarations[rule].shown.name = full.into();
    }
    let procedures = draft.procedures.into_iter().map(|procedure| procedure.body).collect();
    Ok(Program {
        name: name.to_owned(),
        declarations: draft.declarations,
        rules: draft.rules,
        procedures,
        main,
        warnings,
    })
}

fn redirect(command: &mut Command, targets: &[usize]) {
    let parts = match command {
        Command::Call(rules, _) => return rules.iter_mut().for_each(|rule| *rule = targets[*rule]),
        Command::Procedure(procedure) => return *procedure = targets[*procedure],
        Command::Sequence(parts) => &mut parts[..],
        Command::Loop(body, _) => std::slice::from_mut(&mut **body),
        Command::Or(parts, _) => &mut parts[..],
        Command::Branch { parts, .. } => &mut parts[..],
        Command::Fail | Command::Break(_) => return,
    };
    parts.iter_mut().for_each(|part| redirect(part, targets));
}

/// How deep a command is with its procedures written out, and a `break` that leaves it.
type Outline = (usize, Option<Place>);

#[derive(Clone)]
enum Visit {
    Not,
    Open,
    Done(Outline),
}

struct Walk<'a> {
    draft: &'a Draft,
    known: Vec<Visit>,
}

impl Walk<'_> {
    fn command(&mut self, command: &Command, depth: usize) -> Result<Outline, Error> {
        let parts = match command {
            Command::Call(..) | Command::Fail => &[][..],
            Command::Break(place) => return Ok((1, Some(place.clone()))),
            Command::Procedure(procedure) => return self.procedure(*procedure, depth),
            Command::Loop(body, _) => return Ok((self.command(body, depth + 1)?.0 + 1, None)),
            Command::Sequence(parts) => parts,
            Command::Or(parts, _) => &parts[..],
            Command::Branch { parts, .. } => &parts[..],
        };
        let outlines: Vec<_> =
            parts.iter().map(|part| self.command(part, depth + 1)).try_collect()?;
        if let (Command::Branch { .. }, Some((_, Some(place)))) = (command, outlines.first()) {
            return Err(Error::invalid("a `break` in a condition needs a loop in that condition")
                .at(place.clone()));
        }
        let height = outlines.iter().map(|outline| outline.0).max().unwrap_or(0) + 1;
        Ok((height, outlines.into_iter().find_map(|outline| outline.1)))
    }

    fn procedure(&mut self, number: usize, depth: usize) -> Result<Outline, Error> {
        let procedure = &self.draft.procedures[number];
        let fits = |depth| {
            limits::CALL_DEPTH.check(depth).map_err(|error| error.at(procedure.place.clone()))
        };
        let (height, place) = match std::mem::replace(&mut self.known[number], Visit::Open) {
            Visit::Open => {
                let message =
                    format!("`{}` calls itself, and GP 2 has no recursion", procedure.name);
                return Err(Error::unsupported(message).at(procedure.place.clone()));
            }
            Visit::Not => fits(depth).and_then(|()| self.command(&procedure.body, depth + 1))?,
            Visit::Done(outline) => outline,
        };
        self.known[number] = Visit::Done((height, place.clone()));
        fits(depth + height).map(|()| (height + 1, place))
    }
}

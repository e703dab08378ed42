//! Confirms what the search has found. It shares only [`Base`] and [`Program`] with it.

use hashbrown::HashSet;
use itertools::Itertools;

use super::{Base, Derivation, Program, Tables, callee};
use crate::base::{Budget, Spent};
use crate::heaps::logic::formula::Aliases;
use crate::heaps::logic::model::is_consistent;
use crate::heaps::logic::{CONSTANTS, Model, Term, Terms, substitution};

/// A model with more unfoldings that lead to cells is not written out.
const MOST_UNFOLDINGS: usize = 20_000;

/// Whether each way to solve the calls of a case by the tables gives a base that its own table has, while
/// that of the formula is empty. By induction on the unfoldings, every model of a call then has a base in its table.
pub(super) fn is_closed(
    program: &Program,
    tables: &Tables,
    budget: &mut Budget,
) -> Result<bool, Spent> {
    for (key, bases) in tables {
        let mut open = program.cases(key).map(|(case, base)| (case, 0, base)).collect_vec();
        let mut seen = HashSet::new();
        while let Some((case, solved, base)) = open.pop() {
            let at = [key.0, case, solved];
            if program.rest(at, &base).is_some_and(|rest| !seen.insert((at, rest))) {
                continue;
            }
            let Some(call) = program.bodies[key.0][case].calls.get(solved) else {
                if !bases.contains_key(&base.seen_from(&program.parameters[key.0])) {
                    return Ok(false);
                }
                continue;
            };
            let Some(answers) = tables.get(&(callee(call), base.context(&call.terms))) else {
                return Ok(false);
            };
            budget.charge((1 + answers.len()) * base.size())?;
            let next = answers.keys().filter_map(|own| base.clone().with(own, &call.terms));
            open.extend(next.map(|base| (case, solved + 1, base)));
        }
    }
    Ok(tables.get(&program.root()).is_some_and(|bases| bases.is_empty()))
}

/// The heap of the last derivation, if that is one of the formula. Parts with no cells are not unfolded, so a
/// derivation may be exponentially larger than its heap.
pub(super) fn model(
    program: &Program,
    derivations: &[Derivation],
    budget: &mut Budget,
) -> Option<Model> {
    // For each derivation: its base, and whether it has cells.
    let mut known = Vec::<(Base, bool)>::new();
    for &Derivation { predicate, case, ref calls } in derivations {
        let body = &program.bodies[predicate][case];
        let (mut base, mut has_cells) =
            (body.base.clone()?, body.calls.len() < body.formula.atoms.len());
        (calls.len() == body.calls.len()).then_some(())?;
        for (call, &by) in body.calls.iter().zip(calls) {
            let (own, has_more) = known.get(by as usize)?;
            budget.charge(base.size()).ok()?;
            (derivations[by as usize].predicate == callee(call)).then_some(())?;
            (base, has_cells) = (base.with(own, &call.terms)?, has_cells || *has_more);
        }
        known.push((base.seen_from(&program.parameters[predicate]), has_cells));
    }
    (derivations.last()?.predicate == program.root().0).then_some(())?;

    let (values, cells, origins, unequal, outside) = Default::default();
    let (mut model, mut equal) = (Model { values, cells, origins, unequal, outside }, Vec::new());
    let (mut open, mut fresh) = (vec![(derivations.len() - 1, Terms::new())], CONSTANTS..);
    for _ in 0..MOST_UNFOLDINGS {
        let Some((number, mut terms)) = open.pop() else { break };
        let Derivation { predicate, case, ref calls } = derivations[number];
        let body = &program.bodies[predicate][case];
        terms.extend(fresh.by_ref().take(body.variables - terms.len()));
        let formula = body.formula.map(substitution(&terms));
        budget.charge(formula.terms().count()).ok()?;
        model.cells.extend(formula.atoms.into_iter().filter(|atom| atom.predicate().is_none()));
        model.unequal.extend(formula.unequal);
        equal.extend(formula.equal);
        for (call, &by) in body.calls.iter().zip(calls) {
            let (arguments, (base, has_cells)) =
                (call.map(substitution(&terms)).terms, &known[by as usize]);
            if *has_cells {
                open.push((by as usize, arguments));
                continue;
            }
            let image = substitution(&arguments);
            equal.extend(
                arguments.iter().zip(&base.least).map(|(&own, &least)| [own, image(least)]),
            );
            model.unequal.extend(base.unequal.iter().map(|pair| pair.map(image)));
        }
        if number + 1 == derivations.len() {
            model.values = terms.to_vec();
        }
    }
    let aliases = Aliases::of(&equal).filter(|_| open.is_empty())?;
    let find = |term: Term| aliases.find(term);
    is_consistent(model.addresses(program.system), &model, find).then(|| model.map(find))
}

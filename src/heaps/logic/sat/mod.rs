//! Decides whether a formula has a model, after Brotherston, Fuhs, Gorogiannis and Navarro Pérez (2014).
//!
//! A predicate has finitely many [bases](Base). The search finds only those that some call can use, and `check`
//! confirms its answer either way.

mod base;
mod check;
mod search;
mod show;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use self::base::Base;
use super::{Atom, CONSTANTS, Claim, Formula, Model, Notation, Shown, System, Term};
use crate::base::{Budget, Spent};

/// A predicate above so many others is treated as a recursive one, to spare the stack.
const TALLEST: usize = 100;
/// The steps to find that one side of an entailment has no model: about a millisecond.
const BRIEF: u64 = 200_000;

pub(crate) enum Satisfiability {
    Model(Model),
    None(Shown),
}

/// A case, with its calls in the order in which they are solved.
struct Body<'a> {
    formula: &'a Formula,
    variables: usize,
    calls: Vec<&'a Atom>,
    /// That of the rest, if it has a model.
    base: Option<Base>,
}

/// The predicates of a system, and last the formula, as one with no parameters.
struct Program<'a> {
    system: &'a System,
    bodies: Vec<Vec<Body<'a>>>,
    parameters: Vec<Vec<Term>>,
    /// Whether its calls soon come to an end.
    is_flat: Vec<bool>,
}

/// For a predicate and what its caller knows of the arguments: the bases so far, which include that knowledge, each with its derivation.
type Tables = IndexMap<(usize, Base), IndexMap<Base, u32, Hasher>, Hasher>;
type Hasher = hashbrown::DefaultHashBuilder;

/// A case of a predicate, and for each of its calls the number of an earlier derivation.
struct Derivation {
    predicate: usize,
    case: usize,
    calls: Vec<u32>,
}

impl<'a> Program<'a> {
    fn new(
        system: &'a System,
        (formula, variables): (&'a Formula, usize),
        budget: &mut Budget,
    ) -> Result<Self, Spent> {
        let mut is_flat = vec![false; system.predicates.len()];
        for _ in 0..TALLEST {
            budget.charge(system.predicates.iter().map(|own| own.cases.len()).sum())?;
            let ends = |formula: &Formula| formula.calls().all(|call| is_flat[call]);
            let next = system
                .predicates
                .iter()
                .map(|own| own.cases.iter().all(|case| ends(&case.formula)));
            let next = next.collect_vec();
            if std::mem::replace(&mut is_flat, next) == is_flat {
                break;
            }
        }
        let mut body = |formula: &'a Formula, rank: usize, variables: usize| {
            budget.charge(
                (formula.atoms.len() + formula.equal.len()) * (formula.atoms.len() + variables),
            )?;
            let mut known: IndexSet<Term> = (0..CONSTANTS + rank as Term).collect();
            let mut rest =
                formula.atoms.iter().filter(|atom| atom.predicate().is_some()).collect_vec();
            let mut calls = Vec::new();
            // Those come first that can have the fewest bases.
            while let Some(at) = rest.iter().position_min_by_key(|atom| {
                let open = atom.terms.iter().filter(|term| !known.contains(*term)).count();
                (atom.predicate().map(|own| !is_flat[own]), open, atom.terms.len())
            }) {
                known.extend(rest[at].terms.iter().copied());
                calls.push(rest.remove(at));
            }
            Ok(Body { formula, variables, calls, base: Base::of(system, formula, variables) })
        };
        let mut bodies = Vec::new();
        for own in &system.predicates {
            let cases =
                own.cases.iter().map(|case| body(&case.formula, own.rank, case.names.len()));
            bodies.push(cases.collect::<Result<Vec<_>, Spent>>()?);
        }
        bodies.push(vec![body(formula, 0, variables)?]);
        let ranks = system.predicates.iter().map(|own| own.rank).chain([0]);
        let parameters = ranks.map(|rank| (CONSTANTS..).take(rank).collect()).collect();
        is_flat.push(false);
        Ok(Self { system, bodies, parameters, is_flat })
    }

    fn root(&self) -> (usize, Base) {
        (self.bodies.len() - 1, Base::default())
    }

    /// What still matters of the base of a case, once so many of its calls are solved. Ways to solve them that agree in
    /// this need be followed just once. That pays only in the midst of several recursive calls, which come last.
    fn rest(&self, [predicate, case, solved]: [usize; 3], base: &Base) -> Option<Base> {
        let calls = &self.bodies[predicate][case].calls;
        let is_amid =
            (2..calls.len()).contains(&solved) && !self.is_flat[callee(calls[solved - 2])];
        is_amid.then(|| {
            let later = calls[solved..].iter().flat_map(|call| &call.terms);
            let terms = later.chain(&self.parameters[predicate]).copied().sorted_unstable();
            base.about(&terms.dedup().collect_vec())
        })
    }

    /// Each case that fits what the caller knows, with the base of all but its calls.
    fn cases(
        &self,
        (predicate, context): &(usize, Base),
    ) -> impl DoubleEndedIterator<Item = (usize, Base)> {
        self.bodies[*predicate].iter().enumerate().filter_map(move |(case, body)| {
            Some((case, body.base.clone()?.with(context, &self.parameters[*predicate])?))
        })
    }
}

fn callee(call: &Atom) -> usize {
    call.predicate().expect("it is a call")
}

impl System {
    /// Whether the left side of `claim` has a model. `None` if the budget or the memory does not suffice to say.
    pub(crate) fn satisfy(
        &self,
        claim: &Claim,
        notation: &Notation,
        budget: &mut Budget,
    ) -> Option<Satisfiability> {
        let program = Program::new(self, (&claim.left, claim.names.len()), budget).ok()?;
        Some(match search::search(&program, budget).ok()? {
            Ok(derivations) => Satisfiability::Model(check::model(&program, &derivations, budget)?),
            Err(tables) => {
                check::is_closed(&program, &tables, budget).ok()?.then_some(())?;
                Satisfiability::None(show::refutation(&program, &tables, notation))
            }
        })
    }

    /// Why the left side of `claim` has no model, if a short search shows that.
    pub(crate) fn contradiction(
        &self,
        claim: &Claim,
        notation: &Notation,
        budget: &mut Budget,
    ) -> Option<Shown> {
        let (program, tables) =
            budget.lend(BRIEF, |budget| self.refute((&claim.left, claim.names.len()), budget))?;
        Some(show::refutation(&program, &tables, notation))
    }

    /// The same for a formula whose variables are before `next`.
    pub(super) fn is_contradiction(
        &self,
        formula: &Formula,
        next: Term,
        budget: &mut Budget,
    ) -> bool {
        budget.lend(BRIEF, |budget| {
            self.refute((formula, (next - CONSTANTS) as usize), budget).is_some()
        })
    }

    fn refute<'a>(
        &'a self,
        formula: (&'a Formula, usize),
        budget: &mut Budget,
    ) -> Option<(Program<'a>, Tables)> {
        let program = Program::new(self, formula, budget).ok()?;
        let tables = search::search(&program, budget).ok()?.err()?;
        check::is_closed(&program, &tables, budget).ok()?.then_some((program, tables))
    }
}

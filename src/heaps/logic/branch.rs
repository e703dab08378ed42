//! What is left to show in one branch of an argument that only unfolds and folds.

use super::formula::{Aliases, substitution};
use super::proof::{Argument, End, Sequent};
use super::{Atom, CONSTANTS, Case, Formula, Predicate, Symbol, Term};
use crate::base::Spent;

/// A call of `predicate` on the first variables.
pub(super) fn general_call(predicate: usize, rank: usize) -> Atom {
    Atom { symbol: Symbol::Predicate(predicate as u32), terms: (CONSTANTS..).take(rank).collect() }
}

/// Atoms that are to fold to a call, in one branch of an argument.
#[derive(Clone)]
pub(super) struct Branch {
    pub atoms: Vec<Atom>,
    pub target: Atom,
    /// The first variable that is not in use.
    pub next: Term,
}

impl Branch {
    /// Whether a sequent has only atoms on the left, and just one call of its variables on the right.
    pub fn fits(Sequent { left, outside, right, existentials }: &Sequent) -> bool {
        [left, right].iter().all(|side| side.equal.is_empty() && side.unequal.is_empty())
            && outside.is_empty()
            && existentials.is_empty()
            && matches!(&right.atoms[..], [call] if call.predicate().is_some())
    }

    /// The sequent must [fit](Self::fits).
    pub fn of(Sequent { left, right, existentials, .. }: &Sequent) -> Self {
        Self { atoms: left.atoms.clone(), target: right.atoms[0].clone(), next: existentials.end }
    }

    pub fn sequent(&self) -> Sequent {
        let [left, right] = [self.atoms.clone(), vec![self.target.clone()]].map(Formula::from_iter);
        Sequent { left, outside: Vec::new(), right, existentials: self.next..self.next }
    }

    /// One for each case of a call, whose atoms come last. `None` for a case that is absurd.
    pub fn cases(&self, predicates: &[Predicate], call: usize) -> Vec<Option<Self>> {
        let mut rest = self.atoms.clone();
        let call = rest.remove(call);
        let branch = |case: &Case| {
            let terms = case.terms(&call.terms, self.next);
            let mut new = case.formula.map(substitution(&terms));
            let aliases = Aliases::of(&new.equal)?;
            let find = |term| aliases.find(term);
            new.atoms.sort_by_key(|atom| atom.terms.first().is_none_or(|&t| t >= self.next));
            Some(Self {
                atoms: rest.iter().chain(&new.atoms).map(|atom| atom.map(find)).collect(),
                target: self.target.map(find),
                next: self.next + (terms.len() - call.terms.len()) as Term,
            })
        };
        predicates[call.predicate().expect("it is a call")].cases.iter().map(branch).collect()
    }

    /// The argument that unfolds a call, if `prove` has one for each case.
    pub fn by_cases(
        &self,
        predicates: &[Predicate],
        call: usize,
        mut prove: impl FnMut(Self) -> Result<Option<Argument>, Spent>,
    ) -> Result<Option<Argument>, Spent> {
        let mut arguments = Vec::new();
        for branch in self.cases(predicates, call) {
            match branch.map_or(Ok(Some(End::Absurd.into())), &mut prove)? {
                Some(argument) => arguments.push(argument),
                None => return Ok(None),
            }
        }
        Ok(Some(End::Unfold(self.atoms[call].clone(), arguments).into()))
    }
}

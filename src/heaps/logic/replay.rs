//! Checks a proof, step by step. It knows nothing of how proofs are found.

use super::context::Context;
use super::descent::{Edge, descends};
use super::formula::{Aliases, substitution};
use super::proof::{Address, Argument, End, Proof, Sequent, Step, Use};
use super::{Atom, CONSTANTS, Claim, Formula, Symbol, Term, Terms, Theory};
use crate::base::Budget;

type Checked<T = ()> = Result<T, &'static str>;

fn require(condition: bool, complaint: &'static str) -> Checked {
    condition.then_some(()).ok_or(complaint)
}

/// Says what is wrong with `proof`, unless it proves `claim`.
pub(super) fn replay(theory: &Theory, claim: &Claim, proof: &Proof) -> Checked {
    let extended = (!proof.helpers.is_empty())
        .then(|| theory.with(&proof.helpers, &mut Budget::with_timeout(None)))
        .transpose();
    let extended = extended.map_err(|_| "its predicates are past a limit")?;
    let theory = extended.as_ref().unwrap_or(theory);
    let first = proof.lemmas.first().map(|(sequent, _)| sequent);
    require(first == Some(&claim.into()), "it proves something else")?;
    let lemmas = |lemma: usize| proof.lemmas.get(lemma).map(|(sequent, _)| sequent);
    let edges =
        proof.lemmas.iter().map(|(sequent, argument)| uses(theory, &lemmas, sequent, argument));
    let edges = edges.collect::<Checked<Vec<_>>>()?;
    let is_founded = |lemma| descends(lemma, |lemma| &edges[lemma]);
    require((0..edges.len()).all(is_founded), "its induction is circular")
}

/// Checks that `argument` proves `sequent` if the `lemmas` hold, and says how it uses them.
pub(super) fn uses<'a>(
    theory: &'a Theory,
    lemmas: &'a dyn Fn(usize) -> Option<&'a Sequent>,
    sequent: &'a Sequent,
    argument: &Argument,
) -> Checked<Vec<Edge>> {
    let Sequent { left, outside, right, existentials } = sequent;
    let given = left.terms().chain(outside.iter().map(|address| address.0));
    let is_scoped =
        given.max() < Some(existentials.start) && right.terms().max() < Some(existentials.end);
    require(is_scoped, "a lemma has a stray variable")?;
    let mut state = State { next: existentials.end, outside: outside.clone(), ..State::default() };
    state.replace(&[], left.clone(), None);
    state.origins = (0..left.atoms.len()).map(|atom| Some((atom, false))).collect();
    let mut checker = Checker { theory, lemmas, sequent, edges: Vec::new() };
    checker.argument(state, argument)?;
    Ok(checker.edges)
}

struct Checker<'a> {
    theory: &'a Theory,
    lemmas: &'a dyn Fn(usize) -> Option<&'a Sequent>,
    sequent: &'a Sequent,
    edges: Vec<Edge>,
}

/// The atom of the lemma's left side that an atom comes from, and whether by unfolding.
type Origin = Option<(usize, bool)>;

/// What is known of the model at one point of an argument.
#[derive(Clone, Default)]
struct State {
    left: Formula,
    origins: Vec<Origin>,
    /// Earlier left sides, which hold of the same heap.
    earlier: Vec<Formula>,
    outside: Vec<Address>,
    aliases: Aliases,
    is_absurd: bool,
    next: Term,
}

impl State {
    fn known(&self, terms: &[Term], count: usize) -> Checked<Terms> {
        require(terms.len() == count, "a step has the wrong number of terms")?;
        require(terms.iter().all(|&term| term < self.next), "a step has an unknown variable")?;
        Ok(terms.iter().map(|&term| self.aliases.find(term)).collect())
    }

    /// `terms`, and so many new variables that they are `count`.
    fn extend(&mut self, mut terms: Terms, count: usize) -> Terms {
        while terms.len() < count {
            terms.push(self.next);
            self.next += 1;
        }
        terms
    }

    /// Finds `formula` among the atoms that are not `taken`, and adds its atoms to those.
    fn find(&self, theory: &Theory, formula: &Formula, taken: &mut Vec<usize>) -> Checked {
        let formula = formula.map(|term| self.aliases.find(term));
        require(formula.equal.iter().all(|[a, b]| a == b), "an equality is not known")?;
        for &pair in &formula.unequal {
            let mut lefts = self.earlier.iter().chain([&self.left]);
            let shows = |left| Context::new(theory, left, &self.outside).are_unequal(pair);
            require(self.is_absurd || lefts.any(shows), "a disequality is not known")?;
        }
        for atom in &formula.atoms {
            let is_it = |&at: &usize| self.left.atoms[at] == *atom && !taken.contains(&at);
            taken.push((0..self.left.atoms.len()).find(is_it).ok_or("an atom is missing")?);
        }
        Ok(())
    }

    /// Puts `formula` in the place of the atoms `taken`.
    fn replace(&mut self, taken: &[usize], mut formula: Formula, origin: Origin) {
        self.earlier.push(self.left.clone());
        let atoms = self.left.atoms.drain(..).zip(self.origins.drain(..)).enumerate();
        let kept = atoms.filter(|(at, _)| !taken.contains(at)).map(|(_, atom)| atom);
        let new = formula.atoms.drain(..).map(|atom| (atom, origin));
        (self.left.atoms, self.origins) = kept.chain(new).unzip();
        self.left.unequal.extend(formula.unequal);
        for &pair in &formula.equal {
            self.is_absurd |= !self.aliases.join(pair);
        }
        for left in
            self.earlier.iter_mut().filter(|_| !formula.equal.is_empty()).chain([&mut self.left])
        {
            *left = left.map(|term| self.aliases.find(term));
        }
        self.outside.iter_mut().for_each(|address| address.0 = self.aliases.find(address.0));
        self.is_absurd |= self.left.unequal.iter().any(|[a, b]| a == b);
    }
}

impl Checker<'_> {
    fn argument(&mut self, mut state: State, argument: &Argument) -> Checked {
        for step in &argument.steps {
            match step {
                Step::Apply(uses) => self.apply(&mut state, uses)?,
                Step::Fold { predicate, case, terms } => {
                    let definition = &self.theory.system.predicates[*predicate];
                    let case = definition.cases.get(*case).ok_or("there is no such case")?;
                    let (mut terms, mut taken) = (state.known(terms, case.names.len())?, vec![]);
                    state.find(self.theory, &case.formula.map(substitution(&terms)), &mut taken)?;
                    terms.truncate(definition.rank);
                    let call = Atom { symbol: Symbol::Predicate(*predicate as u32), terms };
                    state.replace(&taken, Formula::from_iter([call]), None);
                }
                Step::Pick => {
                    let unequal = (0..state.next).map(|term| [term, state.next]).collect();
                    state.next += 1;
                    state.replace(&[], Formula { unequal, ..Formula::default() }, None);
                }
            }
        }
        self.end(state, &argument.end)
    }

    fn apply(&mut self, state: &mut State, uses: &[Use]) -> Checked {
        let (mut taken, mut results) = (Vec::new(), Formula::default());
        let before = state.clone();
        let context = Context::new(self.theory, &before.left, &before.outside);
        for used in uses {
            let sequent = (self.lemmas)(used.lemma).ok_or("there is no such lemma")?;
            let Sequent { left, outside, right, existentials } = sequent;
            let terms = before.known(&used.terms, (existentials.start - CONSTANTS) as usize)?;
            let terms = state.extend(terms, (existentials.end - CONSTANTS) as usize);
            let (term, first) = (substitution(&terms), taken.len());
            before.find(self.theory, &left.map(term), &mut taken)?;
            let part = &taken[first..];
            let is_lacking =
                |&(location, slot): &Address| context.lacks(part, (term(location), slot));
            require(outside.iter().all(is_lacking), "a location may have a cell")?;
            let is_all =
                (0..before.left.atoms.len()).all(|at| part.contains(&at) || !context.has_cells(at));
            let trace = |(to, &at): (usize, &usize)| {
                left.atoms[to].predicate()?;
                before.origins[at].map(|(from, is_unfolded)| ((from, to), is_unfolded))
            };
            let traces = is_all.then(|| part.iter().enumerate().filter_map(trace).collect());
            self.edges.push(Edge { lemma: used.lemma, traces });
            results.append(right.map(term));
        }
        state.replace(&taken, results, None);
        Ok(())
    }

    fn end(&mut self, state: State, end: &End) -> Checked {
        let mut taken = Vec::new();
        let (cases, branches): (Vec<(Formula, Term)>, _) = match end {
            End::Absurd => {
                let context = Context::new(self.theory, &state.left, &state.outside);
                let by_bases = || {
                    self.theory.system.is_contradiction(
                        &state.left,
                        state.next,
                        &mut Budget::with_timeout(None),
                    )
                };
                return require(
                    state.is_absurd || context.is_absurd() || by_bases(),
                    "a case is not absurd",
                );
            }
            End::Done(witnesses) => {
                let Sequent { right, existentials, .. } = self.sequent;
                let witnesses = state.known(witnesses, existentials.len())?;
                let terms = Terms::from_iter((CONSTANTS..existentials.start).chain(witnesses));
                state.find(self.theory, &right.map(substitution(&terms)), &mut taken)?;
                return require(taken.len() == state.left.atoms.len(), "an atom is left over");
            }
            End::Unfold(call, branches) => {
                let predicate = call.predicate().ok_or("a cell has no cases")?;
                let atoms = vec![call.clone()];
                state.find(self.theory, &Formula { atoms, ..Formula::default() }, &mut taken)?;
                let cases = self.theory.system.predicates[predicate].cases.iter().map(|case| {
                    let terms = case.terms(&call.terms, state.next);
                    (
                        case.formula.map(substitution(&terms)),
                        (terms.len() - call.terms.len()) as Term,
                    )
                });
                (cases.collect(), branches)
            }
            End::Compare(pair, branches) => {
                state.known(pair, 2)?;
                let equal = Formula { equal: vec![*pair], ..Formula::default() };
                let unequal = Formula { unequal: vec![*pair], ..Formula::default() };
                (vec![(equal, 0), (unequal, 0)], branches)
            }
        };
        let origin = taken.first().and_then(|&at| state.origins[at]).map(|(from, _)| (from, true));
        require(cases.len() == branches.len(), "a case is missing")?;
        cases.into_iter().zip(branches).try_for_each(|((formula, new_variables), branch)| {
            let mut state = state.clone();
            state.next += new_variables;
            state.replace(&taken, formula, origin);
            self.argument(state, branch)
        })
    }
}

#[cfg(test)]
mod tests;

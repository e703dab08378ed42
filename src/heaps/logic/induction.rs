//! Proves a goal by unfolding and folding alone, with other goals as hypotheses. Many need no more.
//!
//! For `L(a,b) * L(b,c) |- L(a,c)` it unfolds `L(a,b)`. The case `a.next=x * L(x,b) * L(b,c)` folds by the goal
//! itself to `a.next=x * L(x,c)`, and that by a case of `L`. Where a case does not fold, its calls are unfolded
//! too, the oldest first. That loses nothing, since they can be folded again.

use super::branch::Branch;
use super::folding::Folder;
use super::proof::{Argument, End, Sequent, Step, Use};
use super::{Atom, Symbol, Terms, Theory};
use crate::base::{Budget, Spent};

/// A lemma that one predicate entails another, on the same arguments.
#[derive(Clone, Copy)]
pub(super) struct Swap {
    pub lemma: usize,
    pub predicates: [usize; 2],
}

pub(super) struct Induction<'a> {
    pub theory: &'a Theory,
    pub folder: &'a Folder,
    pub swaps: &'a [Swap],
}

impl Induction<'_> {
    /// `goal` has one call on the right. No path has more than `depth` unfoldings after the first.
    pub fn prove(
        &self,
        goal: &Sequent,
        depth: usize,
        budget: &mut Budget,
    ) -> Result<Option<Argument>, Spent> {
        let whole = Branch::of(goal);
        if let Some(argument) = self.folded(&whole, budget)? {
            return Ok(Some(argument));
        }
        for depth in [0].into_iter().chain((depth > 0).then_some(depth)) {
            for call in (0..whole.atoms.len()).filter(|&at| whole.atoms[at].predicate().is_some()) {
                let found = whole.by_cases(&self.theory.system.predicates, call, |branch| {
                    let has_swap = branch.atoms.iter().any(|atom| self.swap(atom).is_some());
                    match has_swap
                        .then(|| self.close(branch.clone(), true, depth, budget))
                        .transpose()?
                    {
                        Some(Some(argument)) => Ok(Some(argument)),
                        _ => self.close(branch, false, depth, budget),
                    }
                })?;
                if found.is_some() {
                    return Ok(found);
                }
            }
        }
        Ok(None)
    }

    fn swap(&self, atom: &Atom) -> Option<&Swap> {
        self.swaps.iter().find(|swap| Some(swap.predicates[0]) == atom.predicate())
    }

    fn folded(&self, branch: &Branch, budget: &mut Budget) -> Result<Option<Argument>, Spent> {
        let steps = self.folder.fold(branch, budget)?;
        Ok(steps.map(|steps| Argument { steps, end: End::Done(Terms::new()) }))
    }

    /// With `swaps`, each call is swapped as soon as it can be, so that the other predicate is unfolded.
    fn close(
        &self,
        mut branch: Branch,
        swaps: bool,
        depth: usize,
        budget: &mut Budget,
    ) -> Result<Option<Argument>, Spent> {
        let mut uses = Vec::new();
        for atom in branch.atoms.iter_mut().filter(|_| swaps) {
            if let Some(&Swap { lemma, predicates: [_, to] }) = self.swap(atom) {
                atom.symbol = Symbol::Predicate(to as u32);
                uses.push(Use { lemma, terms: atom.terms.clone() });
            }
        }
        let mut found = self.folded(&branch, budget)?;
        let oldest = branch.atoms.iter().position(|atom| atom.predicate().is_some());
        if let (None, Some(call), 1..) = (&found, oldest, depth) {
            let close = |branch| self.close(branch, swaps, depth - 1, budget);
            found = branch.by_cases(&self.theory.system.predicates, call, close)?;
        }
        if let Some(argument) = found.as_mut().filter(|_| !uses.is_empty()) {
            argument.steps.insert(0, Step::Apply(uses));
        }
        Ok(found)
    }
}

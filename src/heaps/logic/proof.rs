//! Proofs: lemmas that may use each other, and themselves on smaller heaps.
//!
//! An argument changes only the left side of its lemma, until that is the right side. The variables
//! that a step brings in take the next numbers, after all those of the lemma.

use super::{Atom, CONSTANTS, Claim, Formula, Predicate, Term, Terms};

/// A location and a slot.
pub(super) type Address = (Term, u32);

/// Every model of `left` with no cell at the addresses `outside` is a model of `right`, for some
/// values of the existentials.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Sequent {
    pub left: Formula,
    pub outside: Vec<Address>,
    pub right: Formula,
    /// The last variables. They occur only on the right.
    pub existentials: std::ops::Range<Term>,
}

impl From<&Claim> for Sequent {
    fn from(claim: &Claim) -> Self {
        Self {
            left: claim.left.clone(),
            outside: Vec::new(),
            right: claim.right.clone(),
            existentials: claim.first_existential..CONSTANTS + claim.names.len() as Term,
        }
    }
}

/// The first lemma is the claim.
#[derive(Clone, Debug)]
pub(crate) struct Proof {
    pub(super) lemmas: Vec<(Sequent, Argument)>,
    /// Predicates that only the proof uses. They are numbered after those of the theory.
    pub(super) helpers: Vec<Predicate>,
}

impl From<Vec<(Sequent, Argument)>> for Proof {
    fn from(lemmas: Vec<(Sequent, Argument)>) -> Self {
        Self { lemmas, helpers: Vec::new() }
    }
}

impl Proof {
    /// Adds the lemmas of a proof that has no helpers of its own. Returns the number of its claim.
    pub(super) fn append(&mut self, mut other: Self) -> usize {
        let first = self.lemmas.len();
        other.lemmas.iter_mut().for_each(|(_, argument)| argument.renumber(&mut |own| first + own));
        self.lemmas.append(&mut other.lemmas);
        first
    }
}

#[derive(Clone, Debug)]
pub(super) struct Argument {
    pub steps: Vec<Step>,
    pub end: End,
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    /// Replaces the left sides of lemmas, which share no atom, by their right sides.
    Apply(Vec<Use>),
    /// Replaces a case by a call of its predicate. It has a term for each variable of the case.
    Fold { predicate: usize, case: usize, terms: Terms },
    /// Brings in a variable that is unequal to all terms so far.
    Pick,
}

/// A lemma, with a term for each variable that is not existential.
#[derive(Clone, Debug)]
pub(super) struct Use {
    pub lemma: usize,
    pub terms: Terms,
}

#[derive(Clone, Debug)]
pub(super) enum End {
    /// The left side has no model.
    Absurd,
    /// The left side is the right side, with these terms for the existentials.
    Done(Terms),
    /// One argument for each case of a call.
    Unfold(Atom, Vec<Argument>),
    /// One argument for equal terms, and one for unequal ones.
    Compare([Term; 2], Vec<Argument>),
}

impl From<End> for Argument {
    fn from(end: End) -> Self {
        Self { steps: Vec::new(), end }
    }
}

impl Argument {
    /// Its own steps, then those of its branches.
    pub fn all_steps(&self) -> Vec<&Step> {
        let branches = match &self.end {
            End::Unfold(_, branches) | End::Compare(_, branches) => &branches[..],
            End::Absurd | End::Done(_) => &[],
        };
        self.steps.iter().chain(branches.iter().flat_map(Self::all_steps)).collect()
    }

    pub fn renumber(&mut self, number: &mut dyn FnMut(usize) -> usize) {
        for step in &mut self.steps {
            if let Step::Apply(uses) = step {
                uses.iter_mut().for_each(|used| used.lemma = number(used.lemma));
            }
        }
        if let End::Unfold(_, branches) | End::Compare(_, branches) = &mut self.end {
            branches.iter_mut().for_each(|branch| branch.renumber(number));
        }
    }
}

//! Temporal formulas, and what their propositions say.

use crate::Place;
use crate::base::Name;
use crate::kernel::ltl::Formula;

/// A formula of linear temporal logic about the steps of a method. `Display` writes it as it was given.
#[derive(Clone, Debug)]
pub struct Ltl {
    pub(crate) text: String,
    pub(crate) formula: Formula,
    pub(crate) propositions: Vec<(Proposition, Place)>,
    /// Whether a variable of another method counts as one that has no value, as in Attestor.
    pub(crate) is_attestors: bool,
}

impl std::fmt::Display for Ltl {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Proposition {
    Terminated,
    /// Both have a value, and those are equal, or they are not.
    Equal([Term; 2], bool),
    Language(Name),
    Reaches([Term; 2], Option<Vec<Name>>),
    Visited(Option<Term>),
    SameNeighbours,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Null,
    Number(i64),
    /// A variable or [`RETURN`], and the fields that are followed from it.
    Path(Name, Vec<Name>),
}

pub(crate) const RETURN: &str = "return";

impl Proposition {
    pub fn terms(&self) -> &[Term] {
        match self {
            Self::Equal(terms, _) | Self::Reaches(terms, _) => terms,
            Self::Visited(term) => term.as_slice(),
            Self::Terminated | Self::Language(_) | Self::SameNeighbours => &[],
        }
    }
}

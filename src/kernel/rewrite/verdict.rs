//! The answer to a question of confluence, and the tally of critical pairs behind it.

use std::fmt;

use super::Joinability;

/// Whether a grammar is backward confluent, or a system or a program confluent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// Every heap or graph has one normal form.
    Confluent,
    /// There is a witness with two results.
    NotConfluent,
    /// Neither could be shown, for a reason that is given.
    Unknown,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Confluent => "confluent",
            Self::NotConfluent => "not confluent",
            Self::Unknown => "unknown",
        })
    }
}

/// Numbers of critical pairs, by [`Joinability`]. `Display` lists those that are not zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct PairCounts {
    /// Strongly joinable.
    pub strong: u64,
    /// Weakly joinable.
    pub weak: u64,
    /// Not joinable.
    pub not_joinable: u64,
    /// Found, but not labelled within the limits.
    pub undecided: u64,
}

impl PairCounts {
    /// The number of all of them.
    pub fn total(&self) -> u64 {
        self.strong + self.weak + self.not_joinable + self.undecided
    }

    /// Those that are not zero.
    pub(crate) fn by_label(self) -> impl DoubleEndedIterator<Item = (Joinability, u64)> {
        let counts = [
            (Joinability::Strong, self.strong),
            (Joinability::Weak, self.weak),
            (Joinability::NotJoinable, self.not_joinable),
            (Joinability::Undecided, self.undecided),
        ];
        counts.into_iter().filter(|(_, count)| *count > 0)
    }

    pub(crate) fn count(&mut self, label: Joinability) {
        *self.of(label) += 1;
    }

    pub(crate) fn of(&mut self, label: Joinability) -> &mut u64 {
        match label {
            Joinability::Strong => &mut self.strong,
            Joinability::Weak => &mut self.weak,
            Joinability::NotJoinable => &mut self.not_joinable,
            Joinability::Undecided => &mut self.undecided,
        }
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.strong += other.strong;
        self.weak += other.weak;
        self.not_joinable += other.not_joinable;
        self.undecided += other.undecided;
    }
}

impl fmt::Display for PairCounts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts: Vec<_> = self.by_label().map(|(label, n)| format!("{n} {label}")).collect();
        f.pad(&parts.join(", "))
    }
}

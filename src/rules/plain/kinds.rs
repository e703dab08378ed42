//! The ways in which one rule can stand in the way of another, or make way for it.

use std::fmt;

/// What the first of two rules does to the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ConflictKind {
    /// It deletes what the second uses.
    DeleteUse,
    /// It creates what the second forbids.
    ProduceForbid,
    /// It creates an edge at a node that the second deletes.
    ProduceDangling,
    /// It creates what the second uses.
    ProduceUse,
    /// It deletes what the second forbids.
    DeleteForbid,
    /// It deletes an edge at a node that the second deletes.
    DeleteDangling,
    /// It deletes what a positive condition of the second needs.
    DeleteNeed,
    /// It changes an attribute that the second reads.
    ChangeUse,
    /// It changes an attribute to what the second forbids.
    ChangeForbid,
    /// It changes an attribute from what a positive condition of the second needs.
    ChangeNeed,
    /// It gives an attribute another value than the second does, which reads nothing that it sets.
    ChangeChange,
    /// It creates what a positive condition of the second needs.
    ProduceNeed,
    /// It changes an attribute that the second then reads.
    SetUse,
    /// It changes an attribute from what the second forbids.
    SetForbid,
    /// It changes an attribute to what a positive condition of the second needs.
    SetNeed,
}

#[derive(Clone, Copy)]
pub(super) struct Clash {
    pub effect: Effect,
    pub part: Part,
    pub is_dependency: bool,
}

/// What the first rule does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Delete,
    Produce,
    Change,
    /// It moves a count towards the same multiplicity as the second does.
    Count,
}

/// What of the second rule that bears on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Use,
    Forbid,
    Need,
    Dangling,
    Set,
}

#[rustfmt::skip]
const TABLE: [(ConflictKind, &str, Effect, Part, bool); 15] = {
    use {ConflictKind::*, Effect::*, Part::*};
    [
        (DeleteUse, "delete-use", Delete, Use, false),
        (ProduceForbid, "produce-forbid", Produce, Forbid, false),
        (ProduceDangling, "produce-dangling", Produce, Dangling, false),
        (ProduceUse, "produce-use", Produce, Use, true),
        (DeleteForbid, "delete-forbid", Delete, Forbid, true),
        (DeleteDangling, "delete-dangling", Delete, Dangling, true),
        (DeleteNeed, "delete-need", Delete, Need, false),
        (ChangeUse, "change-use", Change, Use, false),
        (ChangeForbid, "change-forbid", Change, Forbid, false),
        (ChangeNeed, "change-need", Change, Need, false),
        (ChangeChange, "change-change", Change, Set, false),
        (ProduceNeed, "produce-need", Produce, Need, true),
        (SetUse, "set-use", Change, Use, true),
        (SetForbid, "set-forbid", Change, Forbid, true),
        (SetNeed, "set-need", Change, Need, true),
    ]
};

impl ConflictKind {
    pub(super) fn all() -> impl Iterator<Item = Self> + Clone {
        TABLE.iter().map(|row| row.0)
    }

    pub(super) fn clash(self) -> Clash {
        let (_, _, effect, part, is_dependency) = TABLE[self as usize];
        Clash { effect, part, is_dependency }
    }

    /// Whether the first rule enables the second, rather than disabling it.
    pub fn is_dependency(self) -> bool {
        self.clash().is_dependency
    }
}

impl Clash {
    pub const COUNT: Self = Self { effect: Effect::Count, part: Part::Use, is_dependency: false };

    /// Whether the condition at issue holds after the first rule, and not before it.
    pub fn holds_after(self) -> bool {
        self.is_dependency != (self.part == Part::Forbid)
    }
}

impl fmt::Display for ConflictKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(TABLE[*self as usize].1)
    }
}

//! What a report on confluence says, whatever its format. All text here is printable, but not yet escaped.

use super::figure::Figure;
use crate::io::draw::MOST_FRAMES;
use crate::{Joinability, PairCounts, Verdict};

pub(super) const MOST_RULES: usize = 60;
pub(super) const MATRIX_RULES: usize = 32;
pub(super) const MOST_STEPS: usize = (MOST_FRAMES - 1) / 2;
pub(super) const MOST_WARNINGS: usize = 20;
/// In the unit of [`size`](super::figure::size): a larger heap is given as text.
pub(super) const LARGEST_HEAP: usize = 160;
/// The same, for all pictures of pairs together. It keeps a page under 2 MB.
pub(super) const ROOM: usize = 12_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    /// A heap grammar, whose steps are folds.
    Grammar,
    /// A system or a program.
    Rules,
}

pub(super) struct Content {
    pub subject: Subject,
    pub title: String,
    pub verdict: Verdict,
    pub counts: PairCounts,
    pub is_complete: bool,
    /// Sentences on what the verdict means and rests on.
    pub summary: Vec<String>,
    pub warnings: Vec<String>,
    pub witness: Option<Pair>,
    /// The first ones, and those of the groups.
    pub rules: Vec<Rule>,
    pub matrix: Matrix,
    pub groups: Vec<Group>,
    pub omitted: Omitted,
    /// If the grammar is the result of a completion.
    pub changes: Option<Changes>,
}

/// What the report of a completion adds to that of a check.
pub(super) struct Changes {
    /// Each with its heading.
    pub lists: Vec<(&'static str, Vec<String>)>,
    /// The first rules of the input, and a sentence if it has more.
    pub before: Vec<Rule>,
    pub omitted: String,
}

/// A sentence on what each section leaves out, or nothing.
pub(super) struct Omitted {
    pub rules: String,
    pub matrix: String,
    pub pairs: String,
}

pub(super) struct Rule {
    pub index: usize,
    pub name: String,
    pub place: String,
    pub caption: String,
    pub text: String,
    pub figure: Option<Figure>,
}

/// The lower triangle: row `i` has a cell for each of the rules up to `i`.
pub(super) struct Matrix {
    pub names: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

pub(super) struct Cell {
    pub counts: PairCounts,
    pub group: Option<usize>,
}

pub(super) struct Group {
    pub number: usize,
    pub rules: [usize; 2],
    pub title: String,
    pub counts: PairCounts,
    pub pairs: Vec<Pair>,
}

pub(super) struct Pair {
    pub number: usize,
    pub label: Joinability,
    pub consistent: bool,
    pub heap: String,
    pub paths: [Path; 2],
    pub explanation: String,
    pub figure: Option<Figure>,
    pub rules: [usize; 2],
    pub size: usize,
}

pub(super) struct Path {
    pub folds: Vec<Fold>,
    /// Whether the last fold leaves a normal form.
    pub is_complete: bool,
}

impl Path {
    /// Whether the fold with this number, counted from one, leaves a normal form.
    pub fn ends_at(&self, number: usize) -> bool {
        self.is_complete && number == self.folds.len()
    }
}

pub(super) struct Fold {
    pub rule: String,
    pub place: String,
    /// Of a heap: what is matched, and what replaces it.
    pub change: Option<[String; 2]>,
    pub result: String,
    pub frame: usize,
}

impl Content {
    pub fn grammar_heading(&self) -> &'static str {
        match self.subject {
            Subject::Rules => "Rules",
            Subject::Grammar if self.changes.is_some() => "Grammar after",
            Subject::Grammar => "Grammar",
        }
    }

    /// What a step is called.
    pub fn step(&self) -> &'static str {
        if self.subject == Subject::Grammar { "fold" } else { "step" }
    }
}

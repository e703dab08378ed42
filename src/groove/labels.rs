//! Labels, and which of them are stored as a bit of their node when they are on a loop.

use indexmap::IndexSet;
use itertools::Itertools;

use crate::state::Edge;
use crate::{Error, limits};

/// Labels of different kinds are different, whatever their text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Type,
    Flag,
    Plain,
}

impl Kind {
    pub fn prefix(self) -> &'static str {
        ["type:", "flag:", ""][self as usize]
    }

    /// The kind that `text` starts with, and the rest.
    pub fn split(text: &str) -> (Self, &str) {
        let strip = |kind: Self| Some((kind, text.strip_prefix(kind.prefix())?));
        strip(Self::Type).or_else(|| strip(Self::Flag)).unwrap_or((Self::Plain, text))
    }
}

/// The labels of a kind that are in a list, or those that are not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Choice {
    pub kind: Kind,
    pub listed: Vec<u32>,
    pub negated: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Labels {
    names: IndexSet<(Kind, String)>,
    /// By label: its bit, or 0.
    marks: Vec<u64>,
    /// By bit.
    marked: Vec<u32>,
}

impl Labels {
    pub fn number(&mut self, kind: Kind, text: &str) -> Result<u32, Error> {
        let (number, _) = self.names.insert_full((kind, text.to_owned()));
        limits::STATE_LABELS.check(self.names.len())?;
        Ok(number as u32)
    }

    pub fn get(&self, label: u32) -> (Kind, &str) {
        let (kind, text) = &self.names[label as usize];
        (*kind, text)
    }

    /// With the prefix of its kind.
    pub fn text(&self, label: u32) -> String {
        let (kind, text) = self.get(label);
        format!("{}{text}", kind.prefix())
    }

    /// The text and the nodes of `edge`. A loop has one node.
    pub(super) fn show(&self, edge: Edge) -> (String, Vec<u32>) {
        (self.text(edge.label), [edge.from, edge.to].into_iter().dedup().collect())
    }

    /// Gives bits to the first 64 of `loops`, in an order that does not depend on that of a file.
    pub(super) fn mark(&mut self, loops: Vec<u32>) {
        let loops = loops.into_iter().unique().sorted_by_key(|&label| self.get(label));
        self.marked = loops.take(64).collect();
        self.marks = vec![0; self.names.len()];
        for (bit, &label) in self.marked.iter().enumerate() {
            self.marks[label as usize] = 1 << bit;
        }
    }

    /// The bit of a loop with this label, or 0.
    #[inline]
    pub(super) fn bit(&self, label: u32) -> u64 {
        self.marks[label as usize]
    }

    /// The bit that stands for `edge`, or 0.
    #[inline]
    pub(super) fn mark_of(&self, edge: Edge) -> u64 {
        if edge.from == edge.to { self.bit(edge.label) } else { 0 }
    }

    pub(super) fn marked(&self, mut marks: u64) -> impl Iterator<Item = u32> {
        std::iter::from_fn(move || {
            let label = self.marked.get(marks.trailing_zeros() as usize);
            marks &= marks.wrapping_sub(1);
            label.copied()
        })
    }

    /// For each label, whether it is one of `choice`.
    pub(super) fn table(&self, choice: &Choice) -> Vec<bool> {
        let mut table = vec![choice.negated; self.names.len()];
        choice.listed.iter().for_each(|&label| table[label as usize] = !choice.negated);
        self.names
            .iter()
            .zip(table)
            .map(|((kind, _), is_in)| is_in && *kind == choice.kind)
            .collect()
    }
}

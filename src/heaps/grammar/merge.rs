//! Merged instances: the ways in which a rule's external nodes may be one node.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::alphabet::{NULL_COLOR, is_constant_color};
use super::{Folding, Grammar};
use crate::Error;
use crate::base::limits;
use crate::kernel::graph::Color;

/// Which external nodes of a rule may match the same node of a heap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Merge {
    /// Those of one type, at most one of them on a tentacle that is not a reduction tentacle.
    #[default]
    Attestor,
    /// Any of them, as in Definition 8 of the thesis. Those of different types meet only on NULL.
    All,
    /// No two.
    None,
}

/// Numbers a rule's externals by first occurrence: `[0,1,0]` merges the first with the third.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct MergePattern(pub SmallVec<[u8; 16]>);

impl MergePattern {
    /// The pattern that merges the positions at which `items` are equal.
    pub fn of<T: PartialEq>(items: &[T]) -> Self {
        let (mut pattern, mut classes) = (Self::default(), 0);
        for (i, item) in items.iter().enumerate() {
            let earlier = items[..i].iter().position(|other| other == item);
            pattern.0.push(earlier.map_or(classes, |earlier| pattern.0[earlier]));
            classes += u8::from(earlier.is_none());
        }
        pattern
    }

    /// Whether any two externals are one node.
    pub fn merges_any(&self) -> bool {
        (0..).zip(&self.0).any(|(i, &class)| i != class)
    }

    pub fn validate(&self, rank: usize) -> Result<(), Error> {
        let classes = self.0.iter().try_fold(0, |classes: usize, &class| {
            (usize::from(class) <= classes).then_some(classes.max(usize::from(class) + 1))
        });
        if self.0.len() == rank && classes.is_some() {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "the merge pattern {:?} must number the rule's {rank} externals from 0, by first occurrence",
            self.0
        )))
    }
}

impl Grammar {
    /// The merge of each instance of a rule that may fold, with Attestor's merges.
    pub(crate) fn merges(&self, rule: usize) -> Result<Vec<MergePattern>, Error> {
        self.merges_under(rule, Merge::Attestor)
    }

    pub(crate) fn merges_under(
        &self,
        rule: usize,
        merge: Merge,
    ) -> Result<Vec<MergePattern>, Error> {
        let mut patterns = Vec::new();
        Merger::new(self, rule, merge).for_each(&mut |pattern, _| {
            patterns.push(pattern.clone());
            limits::INSTANCES.check(patterns.len())
        })?;
        Ok(patterns)
    }
}

/// A warning for each rule that lists the merges that may fold, but only ones that are ruled out.
pub(super) fn idle_rules(grammar: &Grammar) -> Vec<String> {
    let warning = |(number, rule): (usize, &super::Rule)| {
        let Folding::Only(patterns) = &rule.folding else { return None };
        let merger = Merger::new(grammar, number, Merge::Attestor);
        let is_idle = !patterns.is_empty() && patterns.iter().all(|p| merger.classes(p).is_none());
        let message =
            "Attestor's merges include none of those listed, so by default this rule never folds";
        is_idle.then(|| format!("{}: {message}", rule.place()))
    };
    grammar.rules().iter().enumerate().filter_map(warning).collect()
}

/// A set of externals that are one node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Class {
    members: u32,
    pub color: Color,
    pub has_selector: bool,
}

pub(super) type Classes = SmallVec<[Class; 8]>;

/// Decides which externals of one rule can be merged.
pub(super) struct Merger<'a> {
    folding: &'a Folding,
    /// Each external as a class of its own, and the externals that it must stay apart from.
    externals: SmallVec<[(Class, u32); 8]>,
}

impl<'a> Merger<'a> {
    pub fn new(grammar: &'a Grammar, number: usize, merge: Merge) -> Self {
        let (rule, graph) = (&grammar.rules()[number], &grammar.graphs()[number]);
        let nodes = &rule.body.externals;
        let selectors = |i: usize| {
            let all = graph.edges().take(rule.body.selectors.len());
            all.filter(move |(_, ends)| ends[0] as usize == nodes[i]).map(|(label, _)| label)
        };
        let color = |i: usize| graph.colors()[nodes[i]];
        // Such a constant matches only itself, and no other external matches it.
        let is_rigid = |i: usize| color(i) != NULL_COLOR && is_constant_color(color(i));
        let reduction = grammar.reduction(rule.head);
        let mut externals: SmallVec<[(Class, u32); 8]> = SmallVec::new();
        for i in 0..nodes.len() {
            let has_selector = selectors(i).next().is_some();
            let apart = |&j: &usize| {
                let by_mode = match merge {
                    Merge::Attestor => color(i) != color(j) || reduction & (1 << i | 1 << j) == 0,
                    Merge::All => is_rigid(i) || is_rigid(j),
                    Merge::None => true,
                };
                by_mode || has_selector && selectors(i).any(|a| selectors(j).any(|b| a == b))
            };
            let apart = (0..i).filter(apart).fold(0, |bits, j| bits | 1 << j);
            externals.push((Class { members: 1 << i, color: color(i), has_selector }, apart));
        }
        Self { folding: &rule.folding, externals }
    }

    /// `classes` with the external `i` put into the class `target`, if that is allowed.
    fn extend(&self, classes: &Classes, i: usize, target: usize) -> Option<Classes> {
        let (mut new, apart) = self.externals[i];
        let mut classes = Classes::from_slice(classes);
        match classes.get_mut(target) {
            Some(class) if class.members & apart != 0 => return None,
            Some(class) => {
                new.members |= class.members;
                new.has_selector |= class.has_selector;
                new.color = if new.color == class.color { new.color } else { NULL_COLOR };
                *class = new;
            }
            None => classes.push(new),
        }
        let nulls = classes.iter().filter(|class| class.color == NULL_COLOR).count();
        (new.color != NULL_COLOR || nulls == 1 && !new.has_selector).then_some(classes)
    }

    /// The classes of a pattern, if it is allowed.
    pub fn classes(&self, pattern: &MergePattern) -> Option<Classes> {
        let mut targets = pattern.0.iter().enumerate();
        targets.try_fold(Classes::new(), |classes, (i, &t)| self.extend(&classes, i, t.into()))
    }

    /// Visits each merged instance that may fold, the one that merges nothing first.
    pub fn for_each(
        &self,
        visit: &mut impl FnMut(&MergePattern, &Classes) -> Result<(), Error>,
    ) -> Result<(), Error> {
        match self.folding {
            Folding::All => self.search(&mut MergePattern::default(), &Classes::new(), visit),
            Folding::Never => Ok(()),
            Folding::Only(patterns) => {
                let distinct: std::collections::BTreeSet<_> = patterns.iter().collect();
                distinct.into_iter().rev().try_for_each(|pattern| {
                    self.classes(pattern).map_or(Ok(()), |classes| visit(pattern, &classes))
                })
            }
        }
    }

    fn search(
        &self,
        pattern: &mut MergePattern,
        classes: &Classes,
        visit: &mut impl FnMut(&MergePattern, &Classes) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let i = pattern.0.len();
        if i == self.externals.len() {
            return visit(pattern, classes);
        }
        for target in (0..=classes.len()).rev() {
            if let Some(classes) = self.extend(classes, i, target) {
                pattern.0.push(target as u8);
                self.search(pattern, &classes, visit)?;
                pattern.0.pop();
            }
        }
        Ok(())
    }
}

//! The verdict, and what it rests on.

use super::survey::{Gap, Survey};
use super::{Cause, CriticalPair, Heaps, Subject};
use crate::heaps::grammar::consistency::Consistency;
use crate::heaps::grammar::{Grammar, Merge, Witness};
use crate::kernel::rewrite::{Joinability, Stats};
use crate::{Error, ErrorKind, PairCounts, Verdict};

/// The result of [`Grammar::check`](crate::Grammar::check).
#[derive(Debug)]
pub struct Confluence {
    subject: Subject,
    survey: Survey,
    /// With the index of its pair.
    witness: Option<(usize, Witness)>,
    reason: Option<String>,
}

/// How many of the smallest witnesses are put to the checker before the verdict is "unknown".
const ATTEMPTS: usize = 3;

impl Confluence {
    pub(super) fn new(subject: Subject, mut survey: Survey) -> Self {
        survey.records.sort_by_key(|r| (r.label == Joinability::Strong, r.size, !r.consistent));
        Self { subject, survey, witness: None, reason: None }
    }

    pub(super) fn conclude(mut self) -> Result<Self, Error> {
        if !self.subject.grammar.blocked().is_empty() {
            self.reason = Some(
                "the grammar blocks folding on some heaps, which critical pairs do not account for"
                    .into(),
            );
            return Ok(self);
        }
        let mut reason = self.survey.gap.map(|gap| self.explain(gap));
        let mut witness = None;
        for (index, pair) in
            self.pairs().enumerate().filter(|(_, p)| p.record.diverges).take(ATTEMPTS)
        {
            match pair.witness() {
                Err(error) if error.kind() == ErrorKind::Limit => {
                    reason.get_or_insert(error.message().into());
                }
                found => {
                    witness = found?.map(|witness| (index, witness));
                    break;
                }
            }
        }
        Ok(Self { witness, reason, ..self })
    }

    fn explain(&self, gap: Gap) -> String {
        match gap {
            Gap::Time => "the time ran out before all critical pairs were labelled".into(),
            Gap::Memory => {
                "there are more critical pairs to list than fit into the memory limit".into()
            }
            Gap::Steps(rules) => {
                let [a, b] = rules.map(|rule| {
                    let rule =
                        &self.subject.grammar.rules()[self.subject.instances.placements[rule].rule];
                    format!("{} (line {})", rule.name(), rule.place().line())
                });
                format!("the critical pairs of {a} with {b} take more than the limit of steps")
            }
        }
    }

    /// The grammar that was checked.
    pub fn grammar(&self) -> &Grammar {
        &self.subject.grammar
    }

    /// The answer.
    pub fn verdict(&self) -> Verdict {
        let counts = self.counts();
        if self.witness.is_some() {
            Verdict::NotConfluent
        } else if self.reason.is_none() && counts.strong == counts.total() {
            Verdict::Confluent
        } else {
            Verdict::Unknown
        }
    }

    /// Why the verdict is unknown, or why the counts or the witness may not be final.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// Whether every critical pair has been found and labelled.
    pub fn is_complete(&self) -> bool {
        self.survey.gap.is_none()
    }

    /// The number of merged instances that may fold, the unmerged rules included.
    pub fn instances(&self) -> usize {
        self.subject.instances.count
    }

    /// The numbers of critical pairs.
    pub fn counts(&self) -> PairCounts {
        self.survey.counts
    }

    /// For a grammar that is not confluent: among the pairs that show it, the one with the fewest
    /// nodes and edges, as a heap with two normal forms.
    pub fn witness(&self) -> Option<&Witness> {
        self.witness.as_ref().map(|(_, witness)| witness)
    }

    /// The pair that [`witness`](Self::witness) comes from.
    pub fn witness_pair(&self) -> Option<CriticalPair<'_>> {
        self.pairs().nth(self.witness.as_ref()?.0)
    }

    /// Whether the grammar is not confluent, but is so on [`Heaps::Consistent`].
    pub fn fails_only_on_inconsistent_heaps(&self) -> bool {
        let harmless =
            |pair: CriticalPair| pair.joinability() == Joinability::Strong || !pair.is_consistent();
        self.witness.is_some() && self.is_complete() && self.pairs().all(harmless)
    }

    /// What the verdict takes for granted, beyond the grammar and the default options.
    pub fn assumptions(&self) -> Vec<String> {
        let Subject { grammar, options, .. } = &self.subject;
        let mut assumptions = Vec::new();
        if options.merge == Merge::None {
            assumptions.push("no two externals of a rule match the same node".to_owned());
        }
        if options.heaps == Heaps::Consistent {
            let text = "heaps are consistent: no node is certain to get one selector twice";
            assumptions.push(text.to_owned());
            assumptions.extend(Consistency::new(grammar).barren().map(|nonterminal| {
                let name = &grammar.nonterminals()[nonterminal].name;
                format!("`{name}`, which derives no heap, gives its nodes every selector")
            }));
        }
        assumptions
    }

    /// The pairs that are not strongly joinable, smallest first; then the others, if
    /// [`CheckOptions::strong_pairs`](crate::CheckOptions::strong_pairs) or
    /// [`CheckOptions::for_report`](crate::CheckOptions::for_report) asked for them.
    pub fn pairs(&self) -> impl ExactSizeIterator<Item = CriticalPair<'_>> {
        let (subject, links) = (&self.subject, &self.survey.links[..]);
        self.survey.records.iter().map(move |record| CriticalPair { subject, record, links })
    }

    /// The steps that finding and joining the pairs took.
    pub(crate) fn steps(&self) -> u64 {
        self.survey.steps
    }

    /// The pairs that are not strongly joinable and that no blocked heap covers, smallest first.
    pub(crate) fn open_pairs(&self) -> impl Iterator<Item = CriticalPair<'_>> {
        self.pairs().filter(|pair| pair.joinability() != Joinability::Strong && !pair.is_blocked())
    }

    /// The pairs that are not strongly joinable, grouped by their two rules, smallest first.
    pub fn causes(&self) -> Vec<Cause<'_>> {
        Cause::group(self)
    }

    /// Present if [`CheckOptions::stats`](crate::CheckOptions::stats) asked for them.
    pub fn stats(&self) -> Option<&Stats> {
        self.survey.stats.as_deref()
    }
}

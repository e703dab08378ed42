//! The verdict on a system or a program, and what it rests on.

use crate::base::{Name, listed};
use crate::rules::derivation::{Fork, ShownRule};
use crate::{Joinability, PairCounts, Verdict};

/// The result of [`System::check`](crate::System::check) and
/// [`Program::check`](crate::Program::check).
#[derive(Clone, Debug)]
pub struct Analysis {
    pub(crate) file: String,
    pub(crate) rules: Vec<ShownRule>,
    pub(crate) sets: Vec<RuleSet>,
    /// The verdict on a program that is more than one loop, unless only its loops were asked about.
    pub(crate) whole: Option<RuleSet>,
    pub(crate) pairs: Vec<AnalyzedPair>,
    pub(crate) assumptions: Vec<String>,
    pub(crate) notes: Vec<String>,
    pub(crate) other_choices: Vec<String>,
    pub(crate) warnings: Vec<String>,
}

/// A system, a loop over a rule set, or a whole program.
#[derive(Clone, Debug)]
pub struct RuleSet {
    /// Nothing for a whole system or program.
    pub(crate) title: Option<String>,
    pub(crate) rules: Vec<Name>,
    pub(crate) counts: PairCounts,
    /// Why the counts are not final.
    pub(crate) gap: Option<&'static str>,
    pub(crate) termination: Option<String>,
    /// What stands in the way of "confluent".
    pub(crate) missing: Vec<String>,
    pub(crate) witness: Option<Witness>,
    pub(crate) witness_pair: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Witness<G = ()> {
    pub fork: Fork,
    pub are_normal: bool,
    /// Where the fork starts, as its theory has it.
    pub graph: G,
}

/// A critical pair of a system or a program.
#[derive(Clone, Debug)]
pub struct AnalyzedPair {
    pub(crate) number: usize,
    /// Positions in [`Analysis::rules`].
    pub(crate) rules: [usize; 2],
    pub(crate) joinability: Joinability,
    pub(crate) fork: Fork,
    pub(crate) condition: Option<String>,
    pub(crate) explanation: String,
    pub(crate) exclusion: Option<String>,
}

impl Analysis {
    /// With no rule set yet.
    pub(crate) fn new(file: &str, rules: Vec<ShownRule>, warnings: &[String]) -> Self {
        let (sets, pairs, assumptions, notes, other_choices) = Default::default();
        let (file, warnings) = (file.to_owned(), warnings.to_vec());
        Self { file, rules, sets, whole: None, pairs, assumptions, notes, other_choices, warnings }
    }

    /// That on the whole system or program. If [only its loops](super::AnalysisOptions::loops_only)
    /// were asked about, "not confluent" if one is so, and "confluent" if there are some and all are.
    pub fn verdict(&self) -> Verdict {
        match self.refuted() {
            Some(_) => Verdict::NotConfluent,
            None if self.reason().is_some() => Verdict::Unknown,
            None => Verdict::Confluent,
        }
    }

    /// What is missing, if the verdict is "unknown". With a witness, why the counts are incomplete.
    pub fn reason(&self) -> Option<String> {
        if self.refuted().is_some() {
            return self.sets.iter().find_map(|set| set.gap).map(str::to_owned);
        } else if let Some(whole) = &self.whole {
            return whole.reason();
        } else if self.sets.is_empty() {
            return Some("the program has no loop over a rule set".into());
        }
        let reason = |set: &RuleSet| match (&set.title, self.sets.len()) {
            (Some(title), 2..) => Some(format!("in {title}, {}", set.reason()?)),
            _ => set.reason(),
        };
        let reasons = Vec::from_iter(self.sets.iter().filter_map(reason));
        (!reasons.is_empty()).then(|| reasons.join("; "))
    }

    /// For a program: what else it chooses, outside its loops over rule sets.
    pub fn other_choices(&self) -> &[String] {
        &self.other_choices
    }

    /// The first few of those in a line, if there are any.
    pub(crate) fn listed_choices(&self) -> Option<String> {
        (!self.other_choices.is_empty()).then(|| listed(self.other_choices.iter()))
    }

    /// What the user asked to take as given, and the verdict rests on.
    pub fn assumptions(&self) -> &[String] {
        &self.assumptions
    }

    /// Sentences on what the verdict is about, and what it is not about.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Whether the verdict is about more than the [rule sets](Self::rule_sets): a program around them.
    pub fn is_about_program(&self) -> bool {
        self.whole.is_some()
    }

    /// The one of a system, or those of a program's loops.
    pub fn rule_sets(&self) -> &[RuleSet] {
        &self.sets
    }

    /// What the witness is of, if there is one: the system, the program, or the first such loop.
    pub fn refuted(&self) -> Option<&RuleSet> {
        let asked = if self.whole.is_some() { self.whole.as_slice() } else { &self.sets };
        asked.iter().find(|set| set.witness.is_some())
    }

    /// Over all rule sets, excluded pairs included.
    pub fn counts(&self) -> PairCounts {
        let mut counts = PairCounts::default();
        self.sets.iter().for_each(|set| counts.add(set.counts));
        counts
    }

    /// By their numbers. See [`AnalysisOptions::strong_pairs`](crate::analysis::AnalysisOptions::strong_pairs).
    pub fn pairs(&self) -> &[AnalyzedPair] {
        &self.pairs
    }

    /// Whether all critical pairs were found.
    pub fn is_complete(&self) -> bool {
        self.sets.iter().all(|set| set.gap.is_none())
    }
}

impl RuleSet {
    /// The loop, such as `{add, reduce}!`, unless this is a whole system or program.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// The names of its rules.
    pub fn rules(&self) -> impl ExactSizeIterator<Item = &str> {
        self.rules.iter().map(Name::as_str)
    }

    /// The verdict on these rules alone.
    pub fn verdict(&self) -> Verdict {
        match &self.witness {
            Some(_) => Verdict::NotConfluent,
            None if self.missing.is_empty() => Verdict::Confluent,
            None => Verdict::Unknown,
        }
    }

    /// What is missing, if the verdict is "unknown".
    pub fn reason(&self) -> Option<String> {
        (self.verdict() == Verdict::Unknown).then(|| self.missing.join(", and "))
    }

    /// Its critical pairs, excluded ones included.
    pub fn counts(&self) -> PairCounts {
        self.counts
    }

    /// Why it terminates, if that was proved.
    pub fn termination(&self) -> Option<&str> {
        self.termination.as_deref()
    }

    /// A concrete graph with two results that have no common successor.
    pub fn witness(&self) -> Option<&Fork> {
        self.witness.as_ref().map(|witness| &witness.fork)
    }

    /// The [number](AnalyzedPair::number) of the pair that the witness was made from.
    pub fn witness_pair(&self) -> Option<usize> {
        self.witness_pair
    }

    /// Whether there is a witness and no rule applies to its results. Otherwise one of them can
    /// only go round in circles.
    pub fn has_two_normal_forms(&self) -> bool {
        self.witness.as_ref().is_some_and(|witness| witness.are_normal)
    }
}

impl AnalyzedPair {
    /// Counted from 1. It is the same in each complete check of the same rules.
    pub fn number(&self) -> usize {
        self.number
    }

    /// Whether its sides meet again.
    pub fn joinability(&self) -> Joinability {
        self.joinability
    }

    /// The overlap with the two steps that conflict and, if the sides meet, the steps to there.
    pub fn fork(&self) -> &Fork {
        &self.fork
    }

    /// What holds of the variables, or of the surroundings, in the case that `fork` shows.
    pub fn condition(&self) -> Option<&str> {
        self.condition.as_deref()
    }

    /// A sentence on why it has its joinability.
    pub fn explanation(&self) -> &str {
        &self.explanation
    }

    /// The assumption with which the user left it out of the verdict.
    pub fn exclusion(&self) -> Option<&str> {
        self.exclusion.as_deref()
    }
}

//! Finds and judges the critical pairs of a rule set, and says what is missing for a verdict.

use itertools::Itertools;

use super::{Analysis, AnalysisOptions, AnalyzedPair, RuleSet, Witness};
use crate::base::{Budget, Spent, listed, parallel};
use crate::rules::derivation::Fork;
use crate::{Error, Joinability, PairCounts};

pub(crate) const MOST_PAIRS: usize = 100_000;
/// Of two rules whose overlaps take too many steps. They may still give a witness.
const SALVAGED_PAIRS: usize = 1_000;
/// Of the strongly joinable pairs, unless all are asked for.
const LISTED_PAIRS: usize = 300;
const STEPS_TO_OVERLAP: u64 = 400_000_000;
/// For every pair, and then again for those that are left, a batch at a time until as many have failed.
const STEPS_TO_JUDGE: [u64; 2] = [400_000, 12_000_000];
const BATCH: usize = 8;
/// For each of the smallest few pairs.
const STEPS_TO_REFUTE: u64 = 8_000_000;
const REFUTED_PAIRS: usize = 16;

/// One rule set of one kind. Rules are known by their positions in [`Analysis::rules`].
pub(crate) trait Theory: Sync {
    type Pair: Send + Sync;
    /// What the caller wants to keep of the graph of a witness.
    type Graph: Send;

    fn rules(&self) -> &[usize];

    /// Adds them to `pairs`. If the rules are the same, each pair comes in just one order.
    fn pairs(
        &self,
        rules: [usize; 2],
        budget: &mut Budget,
        pairs: &mut Vec<Self::Pair>,
    ) -> Result<(), Spent>;

    fn judge(&self, pair: &Self::Pair, budget: &mut Budget) -> Judged<Self::Graph>;

    /// A witness that is an instance of the pair itself. Where rules do not terminate, even a
    /// strongly joinable one may be.
    fn refute(&self, pair: &Self::Pair, budget: &mut Budget) -> Option<Witness<Self::Graph>>;

    /// A slower search for a witness than that of `judge`.
    fn refute_around(&self, _: &Self::Pair, _: &mut Budget) -> Option<Witness<Self::Graph>> {
        None
    }

    /// The last search for a witness, among graphs that come from no one pair.
    fn refute_by_chance(&self, _: &mut Budget) -> Option<Witness<Self::Graph>> {
        None
    }

    /// Why the rules terminate, or those for which nothing was found to fall.
    fn termination(&self, budget: &mut Budget) -> Result<String, Vec<usize>>;

    /// Why rules that may not terminate are confluent, given that these, all their pairs, are strongly joinable.
    fn confluence_anyway(&self, _: &[&Self::Pair], _: &Budget) -> Option<String> {
        None
    }

    /// What else stands in the way of "confluent".
    fn obstacles(&self, _: &mut Budget) -> Vec<String> {
        Vec::new()
    }
}

pub(crate) struct Judged<G = ()> {
    pub joinability: Joinability,
    pub fork: Fork,
    pub condition: Option<String>,
    pub explanation: String,
    pub witness: Option<Witness<G>>,
    /// Whether more steps would not help, although there is neither a join nor a witness.
    pub is_hopeless: bool,
}

impl<G> Judged<G> {
    /// With no condition and no witness.
    pub fn new(joinability: Joinability, fork: Fork, explanation: impl Into<String>) -> Self {
        let explanation = explanation.into();
        Self { joinability, fork, condition: None, explanation, witness: None, is_hopeless: false }
    }
}

type Refute<T> = fn(&T, &<T as Theory>::Pair, &mut Budget) -> Option<Witness<<T as Theory>::Graph>>;

type Found<P> = ([usize; 2], P);

impl Analysis {
    /// Returns the graph of the witness, if there is one.
    pub(crate) fn survey<T: Theory>(
        &mut self,
        theory: &T,
        title: Option<String>,
        options: &AnalysisOptions,
        budget: &Budget,
    ) -> Option<T::Graph> {
        let termination = theory.termination(&mut budget.with_steps(STEPS_TO_OVERLAP));
        let termination = termination.map_err(|rules| budget.check_time().is_ok().then_some(rules));
        let (found, mut gap) = find(theory, budget);
        let first = self.counts().total() as usize + 1;
        let numbered = Vec::from_iter((first..).zip(found));
        let is_listed = |number: usize, judged: &Judged<_>| {
            judged.joinability != Joinability::Strong
                || options.strong_pairs
                || number <= LISTED_PAIRS
                || options.excluded.contains_key(&number)
        };
        let judge = |at: usize, steps| {
            let (number, (_, pair)) = &numbered[at];
            budget.check_time()?;
            let judged = theory.judge(pair, &mut budget.with_steps(steps));
            Ok(is_listed(*number, &judged).then(|| Box::new(judged)))
        };
        let judgements =
            in_two_passes(numbered.len(), |at| options.excluded.contains_key(&(first + at)), judge);

        let (mut counts, mut witnesses, mut open) = (PairCounts::default(), Vec::new(), Vec::new());
        for ((number, (rules, pair)), judged) in numbered.iter().zip(judgements) {
            let Ok(Some(judged)) = judged else {
                gap = gap.or(judged.as_ref().err().copied());
                counts.count(if judged.is_ok() {
                    Joinability::Strong
                } else {
                    Joinability::Undecided
                });
                continue;
            };
            let Judged { joinability, fork, condition, explanation, witness, .. } = *judged;
            let (number, exclusion) = (*number, options.excluded.get(number).cloned());
            counts.count(joinability);
            match &exclusion {
                Some(text) => self.assumptions.push(format!("pair {number} never arises: {text}")),
                None if joinability == Joinability::Strong => {}
                None => {
                    witnesses.extend(witness.map(|witness| (number, witness)));
                    open.push((fork.graph.size(), number, joinability, pair));
                }
            }
            let rules = *rules;
            self.pairs.push(AnalyzedPair {
                number,
                rules,
                joinability,
                fork,
                condition,
                explanation,
                exclusion,
            });
        }
        let search = |pairs: Vec<(usize, &T::Pair)>, refute: Refute<T>| {
            parallel::map_each(&pairs, |&(number, pair)| {
                budget.check_time().ok()?;
                Some((number, refute(theory, pair, &mut budget.with_steps(STEPS_TO_REFUTE))?))
            })
            .into_iter()
            .flatten()
        };
        if witnesses.is_empty() {
            let smallest = open.iter().k_smallest_by_key(REFUTED_PAIRS, |open| (open.0, open.1));
            witnesses
                .extend(search(smallest.map(|open| (open.1, open.3)).collect(), T::refute_around));
        }
        let mut anyway = None;
        if witnesses.is_empty() && open.is_empty() && termination.is_err() {
            let pairs = numbered.iter().map(|(number, (_, pair))| (*number, pair));
            let pairs = pairs.filter(|(number, _)| !options.excluded.contains_key(number));
            if gap.is_none() && !options.assume_terminating {
                anyway =
                    theory.confluence_anyway(&pairs.clone().map(|own| own.1).collect_vec(), budget);
            }
            if anyway.is_none() {
                witnesses.extend(search(pairs.take(REFUTED_PAIRS).collect(), T::refute));
            }
        }

        let why = |spent: Spent| spent.reason("the search for critical pairs reached its bound");
        let spent = budget.check_time().err().filter(|_| !open.is_empty()).or(gap);
        let mut missing = Vec::from_iter(spent.map(|spent| why(spent).to_owned()));
        missing.extend(unjoined(&open.iter().map(|open| (open.1, open.2)).collect_vec()));
        missing.extend(theory.obstacles(&mut budget.with_steps(STEPS_TO_JUDGE[1])));
        let witness =
            witnesses.into_iter().min_by_key(|(_, w)| (!w.are_normal, w.fork.graph.size()));
        let (witness_pair, mut witness) = witness.unzip();
        let is_endless = termination.is_err() && anyway.is_none() && !options.assume_terminating;
        if witness.is_none() && options.excluded.is_empty() && (is_endless || !missing.is_empty()) {
            witness = theory.refute_by_chance(&mut budget.with_steps(STEPS_TO_REFUTE));
        }
        let split =
            |Witness { fork, are_normal, graph }| (Witness { fork, are_normal, graph: () }, graph);
        let (witness, graph) = witness.map(split).unzip();
        match &termination {
            Err(_) if options.assume_terminating && witness.is_none() => {
                let subject = title.as_deref().unwrap_or("the system");
                self.assumptions.push(format!("{subject} terminates"));
            }
            Err(_) if anyway.is_some() && missing.is_empty() => self.notes.extend(anyway),
            Err(None) => missing.push("the time ran out".into()),
            Err(Some(rules)) => missing.push(format!(
                "termination is not proved, as no count was found to fall with {}",
                listed(rules.iter().map(|&rule| &self.rules[rule].name))
            )),
            Ok(_) => {}
        }
        let missing = missing.into_iter().unique().collect();
        let rules = theory.rules().iter().map(|&rule| self.rules[rule].name.clone()).collect();
        let (gap, termination) = (gap.map(why), termination.ok());
        self.sets.push(RuleSet {
            title,
            rules,
            counts,
            gap,
            termination,
            missing,
            witness,
            witness_pair,
        });
        graph
    }

    /// Refuses the exclusion of a pair that there is not.
    pub(crate) fn finish(self, options: &AnalysisOptions) -> Result<Self, Error> {
        let count = self.counts().total() as usize;
        match options.excluded.keys().find(|&&pair| pair == 0 || pair > count && self.is_complete())
        {
            Some(pair) => Err(Error::invalid(format!(
                "{}: pair {pair} cannot be excluded, as the pairs are numbered 1 to {count}",
                self.file
            ))),
            None => Ok(self),
        }
    }
}

/// `Ok(None)` for a strongly joinable pair that is not listed.
type Judgement<G> = Result<Option<Box<Judged<G>>>, Spent>;

/// So that a few endless pairs neither hide a witness nor take long each.
fn in_two_passes<G: Send>(
    count: usize,
    is_excluded: impl Fn(usize) -> bool,
    judge: impl Fn(usize, u64) -> Judgement<G> + Sync,
) -> Vec<Judgement<G>> {
    let mut judgements =
        parallel::map_each(&(0..count).collect_vec(), |&at| judge(at, STEPS_TO_JUDGE[0]));
    let is_open = |judgement: &Judgement<G>| matches!(judgement, Ok(Some(judged)) if judged.joinability != Joinability::Strong && judged.witness.is_none() && !judged.is_hopeless);
    let mut failures = 0;
    for batch in judgements.iter().positions(is_open).collect_vec().chunks(BATCH) {
        for (&at, judgement) in
            batch.iter().zip(parallel::map_each(batch, |&at| judge(at, STEPS_TO_JUDGE[1])))
        {
            failures += usize::from(is_open(&judgement) && !is_excluded(at));
            if judgement.is_ok() {
                judgements[at] = judgement;
            }
        }
        if failures >= BATCH {
            break;
        }
    }
    judgements
}

/// The pairs in the order of their rules, and why there may be more.
fn find<T: Theory>(theory: &T, budget: &Budget) -> (Vec<Found<T::Pair>>, Option<Spent>) {
    let rules = theory.rules();
    let row = |_: &mut (), first: usize| {
        let (mut found, mut gap) = (Vec::new(), None);
        for rules in rules[first..].iter().map(|&second| [rules[first], second]) {
            let (mut pairs, budget) = (Vec::new(), &mut budget.with_steps(STEPS_TO_OVERLAP));
            if let Err(spent) =
                budget.check_time().and_then(|()| theory.pairs(rules, budget, &mut pairs))
            {
                pairs.truncate(SALVAGED_PAIRS);
                gap = gap.or(Some(spent));
            }
            found.extend(pairs.into_iter().map(|pair| (rules, pair)));
            if gap == Some(Spent::Time) || found.len() > MOST_PAIRS {
                break;
            }
        }
        let weight = found.len() as u64;
        ((found, gap), weight)
    };
    let rows = parallel::prefix(rules.len(), MOST_PAIRS as u64 + 1, || (), row);
    let gap = rows.iter().find_map(|(_, gap)| *gap);
    let mut found = rows.into_iter().flat_map(|(found, _)| found).collect_vec();
    let excess = (found.len() > MOST_PAIRS).then_some(Spent::Steps);
    found.truncate(MOST_PAIRS);
    (found, gap.or(excess))
}

fn unjoined(open: &[(usize, Joinability)]) -> Vec<String> {
    let clause = |(label, text): (Joinability, &str)| {
        let numbers = open.iter().filter(|pair| pair.1 == label).map(|pair| pair.0).collect_vec();
        let (noun, verb) = if numbers.len() == 1 { ("pair", "is") } else { ("pairs", "are") };
        (!numbers.is_empty()).then(|| format!("{noun} {} {verb} {text}", listed(numbers.iter())))
    };
    let texts = [
        (Joinability::NotJoinable, "not joinable, but no witness was confirmed"),
        (Joinability::Weak, "only weakly joinable, though no small graph has two results"),
        (Joinability::Undecided, "undecided"),
    ];
    texts.into_iter().filter_map(clause).collect()
}

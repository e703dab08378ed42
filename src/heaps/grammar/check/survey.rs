//! Finds and labels all critical pairs: one task for each kernel rule, against itself and later ones.
//!
//! Every bound but the deadline counts steps or stored pairs, so a run that meets one still gives the
//! same result on any machine and any number of threads.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use super::{Heaps, Subject};
use crate::base::{Budget, Spent, parallel};
use crate::heaps::grammar::consistency::Consistency;
use crate::kernel::graph::{Graph, Host, Label, Matcher, Node};
use crate::kernel::rewrite::{
    Joinability, Joiner, Overlap, OverlapIndex, OverlapSearch, PairCounts, Seed, Stats,
};

/// The steps for all pairs of two kernel rules: about a second.
const STEPS_FOR_TWO_RULES: u64 = 300_000_000;
/// The bytes of stored pairs at which the survey stops.
const CAPACITY: u64 = 128 << 20;
/// Running out of steps counts as so many bytes, so the survey stops when it has happened four times.
const GIVING_UP: u64 = CAPACITY / 4;
/// The strongly joinable pairs that are kept for a report, shared out equally among the tasks.
const SAMPLE: u64 = 100_000;
const MOST_SEEDS: usize = 4_000_000;

/// A critical pair, in a form that takes little memory.
#[derive(Debug)]
pub(super) struct Record {
    pub rules: [usize; 2],
    /// Where its [`Overlap::links`] are in [`Survey::links`].
    pub links: Range<usize>,
    pub label: Joinability,
    /// Whether its pinned joint graph is known to have two normal forms.
    pub diverges: bool,
    pub consistent: bool,
    pub blocked: bool,
    /// The nodes and edges of the joint graph.
    pub size: u32,
}

/// Why a survey has not seen every pair.
#[derive(Clone, Copy, Debug)]
pub(super) enum Gap {
    Time,
    /// The pairs of these kernel rules took too many steps.
    Steps([usize; 2]),
    Memory,
}

#[derive(Debug, Default)]
pub(super) struct Survey {
    pub counts: PairCounts,
    pub records: Vec<Record>,
    pub links: Vec<u16>,
    pub gap: Option<Gap>,
    pub stats: Option<Box<Stats>>,
    /// For overlaps and joinability.
    pub steps: u64,
    weight: u64,
}

impl Survey {
    fn append(&mut self, other: Self) {
        let shift =
            |range: Range<usize>| range.start + self.links.len()..range.end + self.links.len();
        let records = other.records.into_iter();
        self.records.extend(records.map(|record| Record { links: shift(record.links), ..record }));
        self.links.extend(other.links);
        self.counts.add(other.counts);
        self.steps += other.steps;
        self.gap = self.gap.or(other.gap);
        if let (Some(stats), Some(other)) = (&mut self.stats, other.stats) {
            stats.add(&other);
        }
    }

    fn give_up(&mut self, spent: Spent, rules: [usize; 2]) {
        let (gap, weight) = match spent {
            Spent::Steps => (Gap::Steps(rules), GIVING_UP),
            Spent::Time => (Gap::Time, CAPACITY),
        };
        // A task that stops only because it is full has lost no steps.
        self.gap.get_or_insert(if self.weight < CAPACITY { gap } else { Gap::Memory });
        self.weight += weight;
    }
}

pub(super) fn run(subject: &Subject, index: &OverlapIndex, budget: &Budget) -> Survey {
    let (tasks, done) = (subject.system.rules.len(), AtomicUsize::new(0));
    let context = Context { subject, index, budget, consistency: OnceLock::new() };
    let parts = parallel::prefix(tasks, CAPACITY, Scratch::default, |scratch, rule| {
        let part = context.task(scratch, rule);
        if let Some(progress) = &subject.options.progress {
            (progress.0)(done.fetch_add(1, Relaxed) + 1, tasks);
        }
        let weight = part.weight;
        (part, weight)
    });
    let mut survey = context.empty_survey();
    let complete = parts.len() == tasks;
    parts.into_iter().for_each(|part| survey.append(part));
    survey.gap = survey.gap.or((!complete).then_some(Gap::Memory));
    survey
}

struct Context<'a> {
    subject: &'a Subject,
    index: &'a OverlapIndex,
    budget: &'a Budget,
    consistency: OnceLock<Consistency>,
}

#[derive(Default)]
struct Scratch {
    seeds: Vec<Seed>,
    search: OverlapSearch,
    judge: Judge,
}

#[derive(Default)]
struct Judge {
    joiner: Joiner,
    images: [Vec<Node>; 2],
    joint: Graph,
    host: Host,
    matcher: Matcher,
    given: Vec<(Node, Label)>,
}

impl Context<'_> {
    fn empty_survey(&self) -> Survey {
        Survey { stats: self.subject.options.stats.then(Box::default), ..Survey::default() }
    }

    fn task(&self, Scratch { seeds, search, judge }: &mut Scratch, first: usize) -> Survey {
        let Subject { system, instances, .. } = self.subject;
        let mut survey = self.empty_survey();
        let mut stats = survey.stats.take();
        let start = stats.is_some().then(Instant::now);
        let mut joinability = std::time::Duration::ZERO;
        if let Err(spent) = self.budget.check_time() {
            survey.give_up(spent, [first; 2]);
            return survey;
        }
        if !self.index.seeds(&system.rules, first as u32, MOST_SEEDS, seeds) {
            survey.give_up(Spent::Steps, [first; 2]);
            return survey;
        }
        for seeds in seeds.chunk_by(|a, b| a.rule == b.rule) {
            let rules = [first, seeds[0].rule as usize];
            if instances.is_covered(rules) {
                continue;
            }
            let steps = self.subject.options.steps_for_two_rules.unwrap_or(STEPS_FOR_TWO_RULES);
            let mut budget = self.budget.with_steps(steps);
            let outcome = search.run(
                system,
                first,
                seeds,
                &mut budget,
                stats.as_deref_mut(),
                |overlap, budget| {
                    let start = start.map(|_| Instant::now());
                    let outcome = self.pair(judge, rules, overlap, budget, &mut survey);
                    joinability += start.map(|start| start.elapsed()).unwrap_or_default();
                    outcome
                },
            );
            survey.steps += steps - budget.steps_left();
            stats.iter_mut().for_each(|stats| stats.rule_pairs_tried += 1);
            if let Err(spent) = outcome.and_then(|()| self.budget.check_time()) {
                survey.give_up(spent, rules);
                if survey.weight >= CAPACITY {
                    break;
                }
            }
        }
        if let (Some(stats), Some(start)) = (&mut stats, start) {
            // The phases are nested, and each has been timed with those inside it.
            stats.edge_overlaps = start.elapsed().saturating_sub(stats.node_overlaps);
            stats.node_overlaps = stats.node_overlaps.saturating_sub(joinability);
            stats.joinability = joinability;
        }
        Survey { stats, ..survey }
    }

    /// Labels one pair and enters it into `survey`.
    fn pair(
        &self,
        Judge { joiner, images, joint, host, matcher, given }: &mut Judge,
        rules: [usize; 2],
        overlap: Overlap,
        budget: &mut Budget,
        survey: &mut Survey,
    ) -> Result<(), Spent> {
        let Subject { grammar, options, instances, system, blocking } = self.subject;
        if survey.weight >= CAPACITY {
            return Err(Spent::Steps);
        }
        overlap.images(images);
        let mut is_consistent = || {
            overlap.joint(images, joint);
            self.consistency.get_or_init(|| Consistency::new(grammar)).holds(joint, given)
        };
        if options.heaps == Heaps::Consistent && !is_consistent() {
            return Ok(());
        }
        let judgement = joiner.judge(system, overlap, images, budget);
        let label = judgement.label.unwrap_or(Joinability::Undecided);
        survey.counts.count(label);
        let is_listed = label != Joinability::Strong || options.strong_pairs;
        let is_sampled = || survey.counts.strong * system.rules.len() as u64 <= SAMPLE;
        if is_listed || options.for_report && is_sampled() {
            let (nodes, edges) = overlap.size();
            let constants = rules.map(|rule| instances.placements[rule].constants);
            let unused =
                instances.globals.len() - (constants[0] | constants[1]).count_ones() as usize;
            let consistent = options.heaps == Heaps::Consistent || is_consistent();
            let blocking = blocking.as_ref().filter(|_| label != Joinability::Strong);
            let blocked = blocking.is_some_and(|blocking| {
                overlap.joint(images, joint);
                host.load(joint);
                blocking.blocks(host, matcher, budget) == Ok(true)
            });
            let start = survey.links.len();
            survey.links.extend_from_slice(overlap.links);
            survey.records.push(Record {
                rules,
                links: start..survey.links.len(),
                label,
                diverges: judgement.diverges && label != Joinability::Strong,
                consistent,
                blocked,
                size: (nodes - unused + edges) as u32,
            });
            survey.weight += if is_listed { 48 + 2 * overlap.links.len() as u64 } else { 0 };
        }
        judgement.label.map(drop)
    }
}

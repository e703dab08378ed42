//! Approximates, replays and refines, with a search through real graphs in between.

use std::ops::ControlFlow::{self, Break, Continue};

use itertools::Itertools;

use super::approximation::{Run, bare_nodes};
use super::bad::Bad;
use super::checker::{Doubt, Proof};
use super::cover::Backward;
use super::detour::Detour;
use super::never::Property;
use super::outcome::Finding;
use super::replay::{LONGEST_RUN, Replay};
use super::search::RealSearch;
use super::unfold::{Unfolded, unfold};
use super::{
    Effort, Exhausted, Never, Obstacle, Outcome, PetriGraph, Precision, Round, SpuriousRun, Trace,
    Verification, VerifyOptions,
};
use crate::base::{Budget, Spent};
use crate::rules::derivation::Application;
use crate::rules::plain::Start;
use crate::{Error, ErrorKind, System};

/// The steps of the search through real graphs before the first approximation, and after each.
const SEARCH_SLICE: u64 = 1_000_000;
/// What a round may take at first, and all of them once that search has settled the question.
const SHORT_ROUND: u64 = 50_000_000;
/// A round that is put off starts again, with so many times the steps. A larger factor repeats less work,
/// but keeps the search for a shallow bug waiting.
const ROUND_GROWTH: u64 = 7;
/// So many forbidden paths are tried before all are listed, and then so many times as many.
const FIRST_PATHS: usize = 32;
const PATHS_GROWTH: usize = 16;
/// After so many, an `unknown` names the limit of the method.
const MANY_REFINEMENTS: usize = 5;

impl System {
    pub(crate) fn verify(
        &self,
        never: &Never,
        options: &VerifyOptions,
    ) -> Result<Verification, Error> {
        let clock = Budget::with_timeout(options.timeout);
        let starts = &self.starts;
        let property = never.resolve(self)?;
        let empty = starts.iter().filter(|start| start.graph.graph.weight() == 0);
        let empty =
            empty.map(|start| format!("{}: the start graph is empty", start.place)).collect();
        let job = |start| Job::new(self, start, &property, options, &clock);
        // Each start graph gets its first slice at once, so that none hides another's shallow bug.
        let jobs = starts.iter().map(job).collect_vec();
        let is_settled = jobs.iter().any(|job| job.bug.is_some());
        let outcomes: Vec<_> = jobs.into_iter().map(|job| job.finish(is_settled)).try_collect()?;
        let is_unsafe = outcomes.iter().any(|outcome| outcome.trace().is_some());
        if !is_unsafe {
            property.slips.first().cloned().map_or(Ok(()), Err)?;
            self.require_no_slip()?;
        }
        let loose = if is_unsafe { Vec::new() } else { self.notes() };
        Ok(Verification {
            file: self.name.clone(),
            parts: never.parts(),
            rules: self.shown_rules(),
            notes: [empty, property.notes, self.idle_rules(&outcomes), loose].concat(),
            outcomes,
        })
    }
}

/// The work on one start graph.
struct Job<'a> {
    system: &'a System,
    start: &'a Start,
    property: &'a Property,
    options: &'a VerifyOptions,
    clock: &'a Budget,
    real: RealSearch<'a>,
    bug: Option<Run>,
    rounds: Vec<Round>,
}

/// Why the approximations end.
enum End {
    Proved,
    Refuted,
    Spent,
    Stuck(String),
    Rejected(&'static str),
}

impl<'a> Job<'a> {
    fn new(
        system: &'a System,
        start: &'a Start,
        property: &'a Property,
        options: &'a VerifyOptions,
        clock: &'a Budget,
    ) -> Self {
        let real = RealSearch::new(system, &start.graph, property, options.max_states);
        let (bug, rounds) = (None, Vec::new());
        let mut this = Self { system, start, property, options, clock, real, bug, rounds };
        this.search(SEARCH_SLICE);
        this
    }

    fn search(&mut self, steps: u64) {
        if self.bug.is_none() && self.clock.check_time().is_ok() {
            self.bug = self.real.advance(self.clock.with_steps(steps)).ok().flatten();
        }
    }

    fn finish(mut self, is_settled: bool) -> Result<Outcome, Error> {
        let is_known = is_settled || self.real.is_complete();
        let steps = self.options.effort.min(if is_known { SHORT_ROUND } else { u64::MAX });
        let end = self.approximate(steps);
        if matches!(end, End::Spent | End::Stuck(_)) {
            self.search(steps / 2);
            self.try_singly(steps)?;
        }
        let mut finding = match (end, &self.bug) {
            (End::Rejected(flaw), _) => return Err(internal(flaw)),
            (End::Proved, Some(_)) => return Err(internal("a real run reaches a bad graph")),
            (End::Proved, None) => Finding::Proved,
            (_, Some(run)) => Finding::Refuted(self.trace(run)?),
            _ if self.real.is_complete() => Finding::Exhausted,
            _ if self.clock.check_time().is_err() => Finding::Open("the time ran out".into()),
            (End::Stuck(reason), _) => Finding::Open(reason),
            _ if is_settled => Finding::Open("another start graph is unsafe".into()),
            _ => Finding::Open("the approximation grew too large for its budget".into()),
        };
        if let Finding::Open(reason) = &mut finding
            && self.rounds.len() > MANY_REFINEMENTS
        {
            *reason +=
                "; no refinement proves what holds of each of unboundedly many nodes by itself";
        }
        let (name, states) = (self.start.name.clone(), self.real.state_count());
        let is_at_most_states = self.real.is_full();
        Ok(Outcome { name, finding, rounds: self.rounds, states, is_at_most_states })
    }

    /// A part of the property that cannot be proved draws all refinement to itself, and so may
    /// hide the bug that another part would show.
    fn try_singly(&mut self, steps: u64) -> Result<(), Error> {
        let (singles, options) = (self.property.singles(), self.options.clone().max_states(0));
        for single in &singles {
            if self.bug.is_some() || self.real.is_complete() || self.clock.check_time().is_err() {
                break;
            }
            let mut job = Job::new(self.system, self.start, single, &options, self.clock);
            if let End::Rejected(flaw) = job.approximate(steps / singles.len() as u64) {
                return Err(internal(flaw));
            }
            self.bug = job.bug;
        }
        Ok(())
    }

    /// A round that is long in coming is put off for the search, and then gets more steps.
    fn approximate(&mut self, steps: u64) -> End {
        let (mut budget, mut precision) = (self.clock.with_steps(steps), self.coarsest());
        let mut share = SHORT_ROUND;
        loop {
            let outcome = budget.lend(share, |lent| {
                let mut effort = Effort(lent.clone());
                let outcome = self.round(&mut precision, &mut effort);
                *lent = effort.0;
                outcome
            });
            match outcome {
                Ok(Continue(())) => {}
                Ok(Break(end)) => return end,
                Err(Exhausted(Spent::Steps)) if share < steps => {
                    self.search(share);
                    if self.bug.is_some() || self.real.is_complete() {
                        return End::Spent;
                    }
                    share = share.saturating_mul(ROUND_GROWTH);
                }
                Err(_) => return End::Spent,
            }
        }
    }

    /// Only a place can tell whether a node is there that has no edges in its pattern.
    fn coarsest(&self) -> Precision {
        let lefts = self.system.rules.iter().map(|rule| &rule.left);
        let mut patterns = lefts.chain(self.property.graphs.iter().map(|(_, graph, _)| graph));
        let counts_nodes = patterns.any(|graph| bare_nodes(graph).next().is_some());
        Precision { depth: self.options.depth, counts_nodes, ..Precision::default() }
    }

    fn round(
        &mut self,
        precision: &mut Precision,
        effort: &mut Effort,
    ) -> Result<ControlFlow<End>, Exhausted> {
        let (system, start) = (self.system, &self.start.graph);
        self.clock.check_time()?;
        let unfolded = unfold(self.system, &start.graph, precision, self.options, effort)?;
        let Unfolded { covering, net, .. } = &unfolded;
        let rules =
            covering.events.iter().map(|event| system.rules[event.rule].name.clone()).collect();
        let graph = (&covering.graph, &covering.start.nodes[..]);
        let petri_graph = PetriGraph::new(&system.alphabet, self.start, graph, net.clone(), rules);
        self.rounds.pop_if(|unfinished| unfinished.spurious.is_none());
        self.rounds.push(Round { petri_graph, spurious: None, refinement: None });
        if self.bug.is_some() {
            return Ok(Break(End::Refuted));
        }
        let run = match self.judge(unfolded, effort)? {
            Continue(run) => run,
            Break(end) => return Ok(Break(end)),
        };
        self.search(SEARCH_SLICE);
        let (coarser, done) = (precision.clone(), self.rounds.len() - 1);
        let is_allowed = done < self.options.max_refinements && self.bug.is_none();
        let is_refined = is_allowed && self.options.refinement.refine(&run, precision);
        let reason = match run.obstacle {
            Obstacle::Condition => match run.rules().get(run.real_steps()) {
                Some(rule) => {
                    format!("the net has a run that only a condition of `{rule}` forbids")
                }
                None => "the net has a run that only a condition of a rule forbids".into(),
            },
            _ if is_allowed => "no refinement was found for the last spurious run".into(),
            _ if done == 0 => "the first approximation has a spurious run".into(),
            _ => format!("there is still a spurious run after refinement {done}"),
        };
        self.rounds[done].spurious = Some(run);
        self.rounds[done].refinement =
            is_refined.then(|| precision.describe(&coarser, system, start));
        Ok(if is_refined { Continue(()) } else { Break(End::Stuck(reason)) })
    }

    /// Ends the job with a proof or a bug, or finds a spurious run.
    fn judge(
        &mut self,
        Unfolded { covering, net, invariant }: Unfolded,
        effort: &mut Effort,
    ) -> Result<ControlFlow<End, SpuriousRun>, Exhausted> {
        let Self { system, property, options, .. } = *self;
        let (start, covering, net) = (&self.start.graph, &covering, &net);
        let (mut backward, mut most_paths) = (Backward::new(net, effort)?, FIRST_PATHS);
        let safety = loop {
            let mut bad = Bad::new(property, covering, most_paths, effort)?;
            bad.markings.sort_by_cached_key(|marking, _| backward.distance(marking));
            let targets = bad.markings.keys().cloned().collect_vec();
            let coverage = options.coverability.cover(net, &targets, effort)?;
            let coverable = bad.markings.iter().zip(&coverage.coverable).find(|(_, is)| **is);
            let Some(((target, cause), _)) = coverable else {
                if bad.is_all {
                    break coverage.invariant;
                }
                most_paths = most_paths.saturating_mul(PATHS_GROWTH);
                continue;
            };
            let run = backward.run_to(target, effort)?.filter(|run| run.len() <= LONGEST_RUN);
            let Some(run) = run else {
                let reason =
                    format!("no run of at most {LONGEST_RUN} steps to a bad marking was found");
                return Ok(Break(End::Stuck(reason)));
            };
            let events = run.iter().map(|&transition| &covering.events[transition]).collect();
            let wanted = cause.wanted(property, &covering.graph);
            let replay = Replay { system, start, property, covering, events, wanted };
            return Ok(match replay.run(self.clock)? {
                Ok(run) => {
                    self.bug = Some(run);
                    Break(End::Refuted)
                }
                Err(spurious) => {
                    let detour = Detour { replay, net, bad: &bad };
                    let effort = &mut Effort(self.clock.with_steps(SHORT_ROUND));
                    self.bug = detour.find(&run, &spurious, effort).ok().flatten();
                    if self.bug.is_some() { Break(End::Refuted) } else { Continue(spurious) }
                }
            });
        };
        let (start, invariants) = (&start.graph, &[invariant, safety]);
        let proof = Proof { system, start, property, covering, net, invariants };
        Ok(Break(match proof.confirm(&mut self.clock.with_steps(options.effort)) {
            Ok(()) => End::Proved,
            Err(Doubt::Flaw(flaw)) => End::Rejected(flaw),
            Err(Doubt::Spent(_)) => End::Spent,
        }))
    }

    /// Applies the run once more, and looks for what is bad at its end.
    fn trace(&self, run: &Run) -> Result<Trace, Error> {
        let (system, mut host) = (self.system, self.start.graph.host());
        let show = |host: &_| system.alphabet.show(host, &self.start.graph.names);
        let (start, mut steps) = (show(&host), Vec::new());
        for (number, at) in run {
            self.system.apply(*number, &mut host, at);
            let rule = &system.rules[*number];
            let matched = at.images().collect();
            let (name, place) = (rule.name.clone(), rule.place.clone());
            steps.push(Application { rule: name, place, matched, result: show(&host) });
        }
        let violation = self.property.violation(&mut host, &mut Budget::with_timeout(None));
        let (broken, culprits) =
            violation.ok().flatten().ok_or_else(|| internal("no bad graph"))?;
        Ok(Trace { start, steps, broken: broken.to_owned(), culprits })
    }
}

fn internal(flaw: &str) -> Error {
    Error::new(ErrorKind::Internal, format!("the checker rejected the result: {flaw}"))
}

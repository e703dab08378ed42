//! Decides one property: by a proof with as little precision as will do, or else by a concrete run.
//!
//! Most proofs are small and most slips are shallow. So brief attempts at a proof come first, then a quick search for
//! a run, and only then each of the two in full.

use itertools::Itertools;

use super::code::Origin;
use super::machine::{Obstacle, Precision, Use, World};
use super::reasons::{absence, broken_by, explain, growth};
use super::search::{Depth, Kind, Search, Searched, Survey, Watch};
use super::task::Task;
use super::{AnalyzeOptions, Judgement, Ltl, Snapshot};
use crate::base::Budget;
use crate::kernel::search::{Halt, Plan, Safety};
use crate::{Error, ErrorKind};

const BUILT_IN: &str = "no NullPointerException or AssertionError";
const VACUOUS: &str = "it holds only because a premise is false where it counts, so what follows that `->` is not checked";
const MOST_ATTEMPTS: usize = 24;
const BRIEF_STATES: usize = 3000;
/// How far numbers are counted, at each level of precision.
const COUNTS: [i64; 3] = [1, 16, 130];

pub(super) struct Analysis<'a> {
    pub task: &'a Task<'a>,
    pub options: &'a AnalyzeOptions,
    pub plan: Plan,
    pub budget: Budget,
    pub concrete: Precision,
}

/// A search on abstract heaps.
#[derive(Default)]
struct Attempt {
    survey: Option<Survey>,
    /// Why it is no proof.
    doubt: Option<String>,
    is_cut_short: bool,
    /// If so, a heap that shows why.
    heap: Option<Snapshot>,
    is_vacuous: bool,
}

impl Attempt {
    fn halt(&self) -> Option<Halt> {
        self.survey.as_ref()?.graph.halt
    }
}

impl Analysis<'_> {
    pub fn search<'a>(&'a self, watch: &'a Watch<'a>, precision: &'a Precision) -> Search<'a> {
        let Task { code, scope, shapes, .. } = self.task;
        let keeps_garbage = self.options.keeps_garbage && watch.asks_language();
        let entry_flow = if precision.asks_only_at_end { &self.task.flow } else { &watch.flow };
        let world = World { code, scope, shapes, precision, entry_flow, keeps_garbage };
        Search { task: self.task, world, watch, plan: &self.plan, budget: &self.budget }
    }

    /// Every property holds of no heap, so a slip in a start heap could turn into a yes.
    pub fn require_start_heaps(&self, watch: &Watch) -> Result<(), Error> {
        let budget = Budget::with_timeout(None);
        let search = Search { budget: &budget, ..self.search(watch, &self.concrete) };
        for heap in self.task.starts.chunk_by(|a, b| a.number == b.number) {
            let found = heap.iter().map(|start| search.smallest_heaps(start, 1)).collect_vec();
            if found.iter().all(|own| own.0.is_empty()) {
                let heap = &self.options.starts[heap[0].number];
                return Err(match found.iter().all(|own| own.1) {
                    true => Error::invalid(format!("the start heap `{heap}` stands for no heap")),
                    false => Error::new(
                        ErrorKind::Limit,
                        format!("no heap was found that the start heap `{heap}` stands for"),
                    ),
                });
            }
        }
        Ok(())
    }

    /// Leaves in `precision` what the last attempt had, and returns its states if they are a proof.
    pub fn decide(&self, watch: &Watch, precision: &mut Precision) -> (Judgement, Option<Survey>) {
        let concrete = self.search(watch, &self.concrete);
        let brief =
            Plan { max_states: self.plan.max_states.min(BRIEF_STATES), ..self.plan.clone() };
        let mut attempt = self.climb(watch, precision, &brief, &self.budget);
        let mut searched = (Searched::Open([true; 2]), 0);
        let mut refute = |depths, attempt: &Attempt| {
            if attempt.doubt.is_some() && matches!(searched.0, Searched::Open(_)) {
                searched = concrete.refute(depths).unwrap_or((Searched::Open([false; 2]), 0));
            }
            matches!(searched.0, Searched::Open(_))
        };
        if refute(Depth::QUICK, &attempt)
            && attempt.halt() == Some(Halt::States)
            && brief.max_states < self.plan.max_states
        {
            // The search for a run keeps a share of the time.
            attempt = self.climb(watch, precision, &self.plan, &self.budget.with_share(0.75));
        }
        refute(Depth::THOROUGH, &attempt);
        if let (Searched::Open([true, _] | [_, true]), None, Some(_)) =
            (&searched.0, watch.ltl, &attempt.doubt)
            && let Some(run) = concrete.refute_at_random()
        {
            searched.0 = Searched::Broken(run.into());
        }
        judge(watch, attempt, searched)
    }

    /// Tries finer and finer precisions, until one gives a proof or none is left.
    fn climb(
        &self,
        watch: &Watch,
        precision: &mut Precision,
        plan: &Plan,
        budget: &Budget,
    ) -> Attempt {
        let attempt_with = |precision: &Precision| {
            attempt(&Search { plan, budget, ..self.search(watch, precision) })
        };
        let (mut last, mut tried) = (attempt_with(precision), vec![precision.clone()]);
        let is_too_brief = |own: &Attempt| {
            own.halt() == Some(Halt::States) && plan.max_states < self.plan.max_states
        };
        while last.doubt.is_some()
            && !is_too_brief(&last)
            && tried.len() < MOST_ATTEMPTS
            && budget.check_time().is_ok()
        {
            let mut untried = self
                .refinements(precision, &last)
                .into_iter()
                .filter(|own| !tried.contains(&own.1));
            let Some((is_needed, finer)) = untried.next() else { break };
            let next = attempt_with(&finer);
            tried.push(finer.clone());
            if is_needed || !next.is_cut_short || is_too_brief(&next) {
                (last, *precision) = (next, finer);
            }
        }
        last
    }

    /// Precisions that keep more of what the attempt has missed, the likeliest first. Each says whether no proof can do without.
    fn refinements(&self, precision: &Precision, attempt: &Attempt) -> Vec<(bool, Precision)> {
        let wants = attempt.survey.iter().flat_map(Survey::wants).sorted().collect_vec();
        let fields = |purpose: Use, of_references: bool| {
            let fields =
                wants.iter().filter(|want| want.0 == purpose).filter_map(|want| want.1.field());
            fields
                .filter(|&field| self.task.code.field(field).ty.is_reference() == of_references)
                .collect_vec()
        };
        let tracking = |fields: &[u32]| {
            let mut finer = precision.clone();
            finer.tracked.extend(fields.iter().map(|&field| field as usize));
            finer
        };
        let tested = [fields(Use::Tested, true), fields(Use::Tested, false)];
        let mut finer = Vec::new();
        if self.task.shapes.grammar.is_some() {
            finer.push(Precision { keeps_neighbours: true, ..precision.clone() });
        }
        finer.extend(tested.iter().map(|fields| tracking(fields)));
        if wants.iter().any(|want| want.1 == Origin::WIDENED) {
            let next = COUNTS.into_iter().find(|&most| most > precision.counts_to);
            finer.extend(next.map(|counts_to| Precision { counts_to, ..precision.clone() }));
        }
        if !attempt.is_cut_short {
            finer.push(Precision { asks_only_at_end: false, ..precision.clone() });
            finer.extend(tested.iter().flatten().map(|&field| tracking(&[field])));
        }
        let needed = (true, tracking(&fields(Use::Followed, true)));
        [needed].into_iter().chain(finer.into_iter().map(|finer| (false, finer))).collect()
    }
}

fn attempt(search: &Search) -> Attempt {
    let (world, mut found) = (&search.world, Attempt::default());
    let survey = match search.abstract_survey() {
        Ok(survey) => survey,
        Err(spent) => {
            let doubt = spent.reason(
                "the grammar cannot fold a start heap that has a mark on one of its objects",
            );
            return Attempt { doubt: Some(doubt.to_owned()), is_cut_short: true, ..found };
        }
    };
    if survey.graph.halt.is_some() || survey.graph.found.is_some() {
        let (why, heap) = growth(search, &survey);
        found = Attempt { doubt: Some(why), is_cut_short: true, heap, ..found };
    } else if let Some((obstacle, site)) =
        survey.obstacles().min_by_key(|own| matches!(own.0, Obstacle::Failure(_)))
    {
        found.doubt = Some(format!("{}: {}", world.line(site), explain(world, obstacle)));
    } else if let Some(Ltl { formula, .. }) = search.watch.ltl {
        let (kripke, mut budget) =
            (survey.kripke(world.precision.asks_only_at_end), search.budget.clone());
        found.doubt = match kripke.refute(formula, &mut budget) {
            Ok(lasso) => lasso.map(|lasso| broken_by(world, &survey, &lasso)),
            Err(spent) => Some(spent.reason("the formula's automaton is too large").to_owned()),
        };
        let holds = |stronger: &_| kripke.refute(stronger, &mut budget) == Ok(None);
        found.is_vacuous = found.doubt.is_none() && formula.without_conclusions().iter().any(holds);
    }
    Attempt { survey: Some(survey), ..found }
}

fn judge(
    watch: &Watch,
    attempt: Attempt,
    (searched, states): (Searched, usize),
) -> (Judgement, Option<Survey>) {
    let mut found = Judgement {
        property: watch.ltl.map_or(BUILT_IN.to_owned(), Ltl::to_string),
        verdict: Safety::Safe,
        states: attempt.survey.as_ref().map_or(0, Survey::count),
        reason: None,
        heap: None,
        counterexample: None,
        is_vacuous: attempt.is_vacuous,
        notes: Vec::from_iter(attempt.is_vacuous.then(|| VACUOUS.to_owned())),
    };
    match (attempt.doubt, searched) {
        (None, _) => {
            let ends = attempt
                .survey
                .iter()
                .flat_map(Survey::states)
                .any(|state| state.kind() == Kind::End);
            found.notes.extend(
                (!ends && watch.ltl.is_none()).then(|| "no run comes to an end".to_owned()),
            );
            return (found, attempt.survey);
        }
        (_, Searched::Broken(run)) => {
            (found.verdict, found.states, found.counterexample) =
                (Safety::Unsafe, states, Some(*run));
            found.notes.extend(absence(watch));
        }
        (_, Searched::Exhausted) => {
            found.states = states;
            found
                .notes
                .push("the program has so few states that all its runs were followed".to_owned());
        }
        (doubt, Searched::Open(_)) => {
            (found.verdict, found.reason, found.heap) = (Safety::Unknown, doubt, attempt.heap)
        }
    }
    (found, None)
}

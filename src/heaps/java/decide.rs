//! Decides one property: by a proof with as little precision as will do, or else by a concrete run.
//!
//! Most proofs are small and most slips are shallow. So brief attempts at a proof come first, then a quick search for
//! a run, and only then the learning of a grammar and each of the two in full.

use std::cell::OnceCell;

use itertools::Itertools;

use super::attempt::{Attempt, Setting};
use super::learn::Style;
use super::machine::{Precision, World};
use super::reasons::absence;
use super::search::{Depth, Samples, Search, Searched, Watch};
use super::task::Task;
use super::{AnalyzeOptions, Judgement, Ltl};
use crate::base::{Budget, listed};
use crate::kernel::search::{Halt, Plan, Safety};
use crate::{Error, ErrorKind};

const BUILT_IN: &str = "no NullPointerException or AssertionError";
const VACUOUS: &str = "it holds only because a premise is false where it counts, so what follows that `->` is not checked";
/// The states of the first attempts, and of the next ones, before the full number is allowed.
pub(super) const BRIEF_STATES: [usize; 2] = [3000, 30_000];
/// The share of the time that is left which a proof may take. The rest is for the search for a run.
const SHARE: f64 = 0.75;

pub(super) struct Analysis<'a> {
    pub task: &'a Task<'a>,
    pub options: &'a AnalyzeOptions,
    pub plan: Plan,
    pub budget: Budget,
    pub concrete: Precision,
    pub samples: OnceCell<Samples>,
}

impl Analysis<'_> {
    pub fn search<'a>(&'a self, watch: &'a Watch<'a>, precision: &'a Precision) -> Search<'a> {
        let (Task { code, scope, .. }, shapes) = (self.task, watch.shapes);
        let keeps_garbage = self.options.keeps_garbage && watch.asks_language();
        let entry_flow = if precision.asks_only_at_end { &self.task.flow } else { &watch.flow };
        let world = World { code, scope, shapes, precision, entry_flow, keeps_garbage };
        Search { task: self.task, world, watch, plan: &self.plan, budget: &self.budget }
    }

    pub fn samples(&self) -> &Samples {
        self.samples.get_or_init(|| {
            let watch = Watch::new(self.task, &self.task.shapes, None)
                .expect("only a formula can be refused");
            self.search(&watch, &self.concrete).sample()
        })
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

    /// Returns the last attempt at a proof too, and leaves in `precision` what that had.
    pub fn decide(&self, watch: &Watch, precision: &mut Precision) -> (Judgement, Attempt) {
        let (concrete, budget) =
            (self.search(watch, &self.concrete), self.budget.with_share(SHARE));
        let within =
            |most: usize| Plan { max_states: self.plan.max_states.min(most), ..self.plan.clone() };
        let mut setting = Setting { precision: precision.clone(), style: None };
        let mut attempt = self.climb(watch, &mut setting, &within(BRIEF_STATES[0]), &budget);
        let mut searched = (Searched::Open([true; 2]), 0);
        let mut refute = |depths, attempt: &Attempt| {
            if attempt.doubt.is_some() && matches!(searched.0, Searched::Open(_)) {
                searched = concrete.refute(depths).unwrap_or((Searched::Open([false; 2]), 0));
            }
            attempt.doubt.is_some() && matches!(searched.0, Searched::Open(_))
        };
        if refute(Depth::QUICK, &attempt) {
            // `L(X)` could not look into the edges of a learned grammar.
            let learns = self.options.repairs && !watch.asks_language();
            let (has_grammar, mut most) = (self.task.shapes.grammar.is_some(), BRIEF_STATES[0]);
            let mut go_on = |attempt: &mut Attempt, setting: &mut Setting, more: usize| {
                if attempt.halt == Some(Halt::States)
                    && (has_grammar || !learns)
                    && most < more.min(self.plan.max_states)
                {
                    (*attempt, most) = (self.climb(watch, setting, &within(more), &budget), more);
                }
            };
            go_on(&mut attempt, &mut setting, if learns { BRIEF_STATES[1] } else { usize::MAX });
            if learns
                && attempt.doubt.is_some()
                && (watch.ltl.is_some() || !self.samples().has_failure)
            {
                let mut learning = self.first_to_learn(precision);
                let mut learned =
                    self.climb(watch, &mut learning, &within(BRIEF_STATES[1]), &budget);
                if learned.halt == Some(Halt::States) && BRIEF_STATES[1] < self.plan.max_states {
                    learned = self.climb(watch, &mut learning, &self.plan, &budget);
                }
                if learned.doubt.is_some() {
                    go_on(&mut attempt, &mut setting, usize::MAX);
                }
                if attempt.doubt.is_some()
                    && (learned.doubt.is_none() || !learned.is_cut_short || attempt.is_cut_short)
                {
                    (attempt, setting) = (learned, learning);
                }
            }
        }
        refute(Depth::THOROUGH, &attempt);
        if let (Searched::Open([true, _] | [_, true]), None, Some(_)) =
            (&searched.0, watch.ltl, &attempt.doubt)
            && let Some(run) = concrete.refute_at_random()
        {
            searched.0 = Searched::Broken(run.into());
        }
        *precision = setting.precision;
        let mut found = judge(watch, &attempt, searched);
        if let Some(gap) = self.gap().filter(|_| found.verdict == Safety::Safe) {
            (found.verdict, found.reason) = (Safety::Unknown, Some(gap));
        }
        (found, attempt)
    }

    fn first_to_learn(&self, precision: &Precision) -> Setting {
        let precision =
            Precision { back: self.samples().back(), keeps_neighbours: false, ..precision.clone() };
        Setting { precision, style: Some(Style::default()) }
    }

    /// Why a proof about the callers that were run says less than was asked.
    fn gap(&self) -> Option<String> {
        let Task { code, scope, driver, .. } = self.task;
        let name = |&method: &u32| {
            format!(
                "`{}`",
                code.methods[method as usize]
                    .name
                    .replace("<init>", code.class(scope.entry.class).short_name())
            )
        };
        if let Some(focus) =
            scope.focus.filter(|&focus| !self.samples().places.contains_key(&(focus, 0)))
        {
            return Some(format!(
                "no run was found that calls {}; give it a start heap with --initial",
                name(&focus)
            ));
        }
        let left_out = driver.as_ref().map(|own| &own.left_out).filter(|own| !own.is_empty())?;
        Some(format!(
            "there are no arguments to pass to {}; without those calls it is safe, and a `main` that makes them would cover them",
            listed(left_out.iter().map(name))
        ))
    }
}

fn judge(watch: &Watch, attempt: &Attempt, (searched, states): (Searched, usize)) -> Judgement {
    let mut found = Judgement {
        property: watch.ltl.map_or(BUILT_IN.to_owned(), Ltl::to_string),
        verdict: Safety::Safe,
        states: attempt.states,
        reason: None,
        heap: None,
        counterexample: None,
        is_vacuous: attempt.is_vacuous,
        notes: Vec::from_iter(attempt.is_vacuous.then(|| VACUOUS.to_owned())),
    };
    match (&attempt.doubt, searched) {
        (None, _) => found.notes.extend(
            (!attempt.has_end && watch.ltl.is_none()).then(|| "no run comes to an end".to_owned()),
        ),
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
            (found.verdict, found.reason, found.heap) =
                (Safety::Unknown, doubt.clone(), attempt.heap.clone())
        }
    }
    found
}

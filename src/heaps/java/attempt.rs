//! One attempt at a proof: a search on abstract heaps, or one for each round while a grammar is learned.

use itertools::Itertools;

use super::decide::Analysis;
use super::invariants::{invariants, lines};
use super::learn::{Census, Learner, Style};
use super::machine::{Obstacle, Precision, Want};
use super::reasons::{broken_by, explain, growth, has_many_cutpoints};
use super::search::{Kind, Search, Stored, Survey, Watch};
use super::{Invariant, Ltl, Snapshot};
use crate::base::{Budget, Spent};
use crate::kernel::search::{Halt, Plan};
use crate::{Error, Grammar};

const MOST_RULES: usize = 5000;
/// The states of all rounds together, for each that one search may have.
const MOST_WORK: usize = 10;

/// What an attempt keeps, and whether it learns.
#[derive(Clone, PartialEq)]
pub(super) struct Setting {
    pub precision: Precision,
    pub style: Option<Style>,
}

#[derive(Default)]
pub(super) struct Attempt {
    pub states: usize,
    /// The bound that it has reached.
    pub halt: Option<Halt>,
    pub wants: Vec<Want>,
    /// Why it is no proof.
    pub doubt: Option<String>,
    pub is_cut_short: bool,
    /// If so, a heap that shows why.
    pub heap: Option<Snapshot>,
    pub has_many_cutpoints: bool,
    /// The recursion that most of its last states are in.
    pub recursion: Option<u32>,
    pub is_vacuous: bool,
    pub has_end: bool,
    /// For a proof of the built-in property, the heaps at the heads of loops and at all lines.
    pub invariants: [Vec<Invariant>; 2],
    /// If it has learned rules, the whole grammar and their number.
    pub learned: Option<(Grammar, usize)>,
}

impl Attempt {
    fn cut_short(doubt: &str) -> Self {
        Self { doubt: Some(doubt.to_owned()), is_cut_short: true, ..Self::default() }
    }
}

impl Analysis<'_> {
    pub fn attempt(
        &self,
        watch: &Watch,
        Setting { precision, style }: &Setting,
        plan: &Plan,
        budget: &Budget,
    ) -> Attempt {
        let Some(style) = *style else {
            let search = Search { plan, budget, ..self.search(watch, precision) };
            return self.conclude(&search, search.abstract_survey());
        };
        let census = Census { code: self.task.code, samples: self.samples(), precision };
        let (mut learner, mut work) = (Learner::new(self.task, &census, style), 0);
        let mut round = || -> Result<Option<Attempt>, Error> {
            let shapes = learner.shapes(budget)?;
            let watch = Watch::new(self.task, &shapes, watch.ltl)?;
            let search = Search { plan, budget, ..self.search(&watch, precision) };
            let (survey, count) = (search.abstract_survey(), learner.rule_count());
            // More rules cannot take any other obstacle away.
            let may_go_on = survey.iter().all(|survey| {
                work += survey.graph.len();
                survey.graph.halt.is_none()
                    && survey
                        .obstacles()
                        .all(|own| matches!(own.0, Obstacle::Loose | Obstacle::Hidden(_)))
            });
            let has_room = count < MOST_RULES
                && work / MOST_WORK < plan.max_states
                && budget.check_time().is_ok();
            if std::env::var_os("GD").is_some_and(|v| v == "2") {
                eprintln!("    round {count} rules, work {work}");
            }
            if may_go_on && has_room && learner.learn(shapes.take_loose()) {
                return Ok(None);
            }
            let learned =
                shapes.grammar.clone().filter(|_| count > 0).map(|grammar| (grammar, count));
            Ok(Some(Attempt { learned, ..self.conclude(&search, survey) }))
        };
        loop {
            match round() {
                Ok(None) => {}
                Ok(Some(last)) => return last,
                Err(error) => {
                    return Attempt::cut_short(&format!(
                        "the grammar that was learned is refused: {}",
                        error.message()
                    ));
                }
            }
        }
    }

    fn conclude(&self, search: &Search, survey: Result<Survey, Spent>) -> Attempt {
        let (world, survey) =
            match survey {
                Ok(survey) => (&search.world, survey),
                Err(spent) => return Attempt::cut_short(spent.reason(
                    "the grammar cannot fold a start heap that has a mark on one of its objects",
                )),
            };
        let mut found = Attempt {
            states: survey.count(),
            halt: survey
                .graph
                .halt
                .filter(|own| matches!(own, Halt::Time | Halt::Memory | Halt::States)),
            wants: survey.wants().collect(),
            has_end: survey.states().any(|state| state.kind() == Kind::End),
            ..Attempt::default()
        };
        let is_loose = |own| {
            own == Obstacle::Loose
                || world.shapes.is_learning() && matches!(own, Obstacle::Hidden(_))
        };
        let obstacle = survey
            .obstacles()
            .min_by_key(|own| (is_loose(own.0), matches!(own.0, Obstacle::Failure(_))));
        if let Some((obstacle, site)) = survey.obstacles().find(|own| own.0 == Obstacle::Crowded) {
            found.doubt = Some(format!("{}: {}", world.line(site), explain(world, obstacle, &[])));
            (found.is_cut_short, found.halt) = (true, Some(Halt::Memory));
        } else if survey.graph.halt.is_some()
            || survey.graph.found.is_some()
            || obstacle.is_some_and(|own| is_loose(own.0))
        {
            let (why, heap) = growth(search, &survey);
            (found.doubt, found.is_cut_short, found.heap) = (Some(why), true, heap);
            found.has_many_cutpoints = has_many_cutpoints(world, &survey);
            let last = survey
                .states()
                .rev()
                .filter_map(Stored::only_frame)
                .take(1000)
                .map(|frame| world.scope.recursion(frame.method));
            found.recursion = last.sorted().dedup_with_count().max().and_then(|own| own.1);
        } else if let Some((obstacle, site)) = obstacle {
            found.doubt =
                Some(format!("{}: {}", world.line(site), explain(world, obstacle, &found.wants)));
        } else if let Some(Ltl { formula, .. }) = search.watch.ltl {
            let (stutters, mut budget) = (world.precision.asks_only_at_end, search.budget.clone());
            let kripke = survey.kripke(stutters, &|_| false);
            let mut lasso = kripke.refute(formula, &mut budget);
            let holds = |stronger: &_| kripke.refute(stronger, &mut budget) == Ok(None);
            found.is_vacuous = lasso == Ok(None) && formula.without_conclusions().iter().any(holds);
            if lasso.iter().flatten().any(|own| !own.cycle.is_empty()) {
                let leaves = |states: &[u32]| search.leaves(&survey, states);
                lasso =
                    survey.kripke(stutters, &leaves).refute_unless(formula, &leaves, &mut budget);
            }
            found.doubt = match lasso {
                Ok(lasso) => lasso.map(|lasso| broken_by(world, &survey, &lasso)),
                Err(spent) => Some(spent.reason("the formula's automaton is too large").to_owned()),
            };
        } else {
            found.invariants[0] = invariants(search, &survey);
            found.invariants[1].extend(
                self.options.for_report.then(|| lines(search, &survey)).into_iter().flatten(),
            );
        }
        found
    }
}

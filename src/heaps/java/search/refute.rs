//! The search for a concrete run that breaks a property: by breadth for a shortest one, and then at random.

use fastrand::Rng;
use hashbrown::HashMap;

use super::choices::Choices;
use super::replay::Script;
use super::runner::Stop;
use super::{Runner, Search, Survey};
use crate::base::Spent;
use crate::heaps::java::Counterexample;
use crate::heaps::java::machine::{Machine, Obstacle};
use crate::kernel::ltl::Lasso;
use crate::kernel::search::Plan;

/// How far one search by breadth goes: its start heaps, the values for each choice, its states and their bytes.
#[derive(Clone, Copy)]
pub(crate) struct Depth(usize, usize, usize, usize);

impl Depth {
    /// These take a few milliseconds, and find most slips.
    pub const QUICK: &[Self] = &[Self(2, 2, 300, 1 << 20), Self(12, 4, 3000, 2 << 20)];
    /// Few values go deep, and many go wide.
    pub const THOROUGH: &[Self] =
        &[Self(300, 3, 150_000, 100 << 20), Self(30, Choices::MOST, 150_000, 100 << 20)];
}

/// What random runs may take in all, and to shorten the one that fails, for each state that a search may have.
const RANDOM_STEPS: u64 = 150;
const LONGEST_RUN: usize = 3000;

pub(crate) enum Searched {
    Broken(Box<Counterexample>),
    /// Every run was followed, and none breaks it.
    Exhausted,
    /// Whether a choice had values that were not tried, and whether a bound was reached.
    Open([bool; 2]),
}

impl Search<'_> {
    /// The world must be concrete.
    pub fn refute(&self, depths: &[Depth]) -> Result<(Searched, usize), Spent> {
        let (mut open, mut states) = ([true; 2], 0);
        for &Depth(heaps, width, max_states, bytes) in depths {
            let (machines, are_all) = self.concrete_starts(heaps);
            let (max_states, max_memory) =
                (max_states.min(self.plan.max_states), bytes.min(self.plan.max_memory));
            let (plan, choices) = (
                &Plan { max_states, max_memory, ..self.plan.clone() },
                Choices::new(&self.world, width),
            );
            let survey = Search { plan, ..*self }.survey(&machines, &choices);
            states = survey.count();
            let lasso = match self.watch.ltl {
                None => survey
                    .graph
                    .found
                    .map(|state| Lasso { stem: survey.graph.path(state), cycle: Vec::new() }),
                Some(ltl) => survey
                    .kripke(false, &|_| false)
                    .refute(&ltl.formula, &mut self.budget.clone())?,
            };
            if let Some(found) =
                lasso.and_then(|lasso| self.replay(&script(&survey, lasso, &machines), &choices))
            {
                return Ok((Searched::Broken(found.into()), states));
            }
            self.budget.check_time()?;
            open = [survey.obstacles().next().is_some(), survey.graph.halt.is_some()];
            if are_all && open == [false; 2] {
                return Ok((
                    if self.watch.ltl.is_none() && survey.graph.found.is_none() {
                        Searched::Exhausted
                    } else {
                        Searched::Open(open)
                    },
                    states,
                ));
            } else if open == [false; 2] && heaps > 100 {
                break;
            }
        }
        Ok((Searched::Open(open), states))
    }

    /// Finds a failure that takes more choices than a search by breadth gets to.
    pub fn refute_at_random(&self) -> Option<Counterexample> {
        let (machines, choices) =
            (self.concrete_starts(100).0, Choices::new(&self.world, Choices::MOST));
        let steps = RANDOM_STEPS * self.plan.max_states as u64;
        let (mut rng, mut budget) = (Rng::with_seed(0), self.budget.with_steps(steps));
        let (mut runner, mut stops) = (Runner::new(self), Vec::new());
        // The choices that a run has taken, if it fails.
        let mut run =
            |start: &Machine,
             budget: &mut crate::base::Budget,
             choose: &mut dyn FnMut(&Machine, usize) -> Option<usize>| {
                let (mut machine, mut taken) = (start.clone(), Vec::new());
                for _ in 0..LONGEST_RUN {
                    if let Some(choice) = Choices::pending(&self.world, &machine) {
                        taken.push(choose(&machine, choices.values(choice).count())?);
                        runner.stepper.choice =
                            choices.values(choice).nth(taken[taken.len() - 1])?;
                    }
                    runner.run(machine, &mut stops, budget).ok()?;
                    match stops.pop()? {
                        (Stop::Between(_), next) => machine = next,
                        (Stop::Stuck(Obstacle::Failure(_), ..), _) => return Some(taken),
                        _ => break,
                    }
                }
                None
            };
        let (start, mut taken) = loop {
            budget.charge(100).ok()?;
            // Each place in the program has a leaning of its own, so that one loop can be long and another short.
            let (start, mut leanings) = (rng.choice(&machines)?, HashMap::new());
            let found = run(start, &mut budget, &mut |machine, count| {
                let site = self.world.site(machine);
                let leaning = *leanings
                    .entry((site.method, site.at))
                    .or_insert_with(|| [0.02, 0.1, 0.5, 0.5, 0.9, 0.98, 0.995][rng.usize(..7)]);
                Some(if count == 2 {
                    usize::from(rng.f64() < leaning)
                } else if rng.f64() < leaning {
                    rng.usize(..count)
                } else {
                    rng.usize(..count.min(5))
                })
            });
            if let Some(taken) = found {
                break (start, taken);
            }
        };
        let mut budget = self.budget.with_steps(steps);
        for size in [64, 16, 8, 4, 3, 2, 1, 2, 1] {
            let mut at = 0;
            while at + size <= taken.len() && budget.charge(taken.len()).is_ok() {
                let mut rest = taken[..at].iter().chain(&taken[at + size..]).copied();
                match run(start, &mut budget, &mut |_, _| rest.next()) {
                    Some(shorter) => taken = shorter,
                    None => at += 1,
                }
            }
        }
        self.replay(&Script { start, taken, stem: usize::MAX, cycle: 0 }, &choices)
    }
}

/// The choices along a path of the graph.
fn script<'a>(
    survey: &Survey,
    Lasso { mut stem, mut cycle }: Lasso,
    machines: &'a [Machine],
) -> Script<'a> {
    let is_real = |state: &u32| (*state as usize) < survey.graph.len();
    if !stem.iter().chain(&cycle).all(is_real) {
        // A call never returns.
        let divergent = survey.divergent(&|_| false);
        stem.retain(is_real);
        cycle = loop {
            let next = divergent[&stem[stem.len() - 1]];
            match stem.iter().position(|&state| state == next) {
                Some(at) => break stem.split_off(at),
                None => stem.push(next),
            }
        };
    }
    let path = [&stem[..], &cycle, &cycle[..cycle.len().min(1)]].concat();
    let mut rules: HashMap<_, _> = path.windows(2).map(|pair| ([pair[0], pair[1]], None)).collect();
    for &[from, rule, to] in survey.graph.transitions.iter().flatten() {
        rules.entry([from, to]).and_modify(|known| *known = known.or(Some(rule)));
    }
    let taken = path.windows(2).filter_map(|pair| (rules[pair]? as usize).checked_sub(1)).collect();
    let start =
        survey.starts.iter().position(|&state| state == path[0]).expect("a path begins at a start");
    Script {
        start: &machines[start],
        taken,
        stem: path.len() - 1 - cycle.len(),
        cycle: cycle.len(),
    }
}

//! Runs a model to its final states, by a search through states.

use super::trace::host_graph;
use super::{ExploreOptions, Goal, Halt, Machine, Order, StateSpace};
use crate::base::{Budget, Spent};
use crate::kernel::codes::Coder;
use crate::kernel::search::Standing;
use crate::rules::plain::Watcher;
use crate::rules::runs::{self, Meter, Run, RunOptions, with_grace};
use crate::{Error, HostGraph, Place};

/// With more results, their nodes are numbered and not traced back to the start graph.
const MOST_TRACED: usize = 1_000;

impl Machine {
    /// A result is a final state. A run fails if it ends in error, or where a control program is stuck.
    pub(crate) fn run(&self, options: &RunOptions) -> Result<Run, Error> {
        options.drive(
            |meter, budget| self.run_once(meter, budget),
            |meter, budget| self.run_all(meter, budget),
        )
    }

    fn search(
        &self,
        options: ExploreOptions,
        meter: &Meter,
        budget: &Budget,
    ) -> Result<StateSpace, runs::Halt> {
        let mut options =
            options.timeout(budget.time_left(std::time::Duration::MAX)).keep_transitions(true);
        options.plan.max_transitions = meter.steps_left().min(budget.steps_left() / 100);
        self.explore(&options).map_err(runs::Halt::Error)
    }

    fn run_once(&self, meter: &mut Meter, budget: &mut Budget) -> Result<(), runs::Halt> {
        let sought = ExploreOptions::new().find(Goal::Final);
        let mut space = self.search(sought.clone().order(Order::Linear), meter, budget)?;
        if space.found().is_none() && space.halt() == Some(Halt::Linear) {
            space = self.search(sought, meter, budget)?;
        }
        let Some(end) = space.found() else { return space.conclude(meter) };
        let (path, rules) = (space.way_to(end as u32), self.space().rules());
        meter.count_all(&Vec::from_iter(path.windows(2).map(|own| (own[0].0, own[1].0))));
        if meter.is_traced() {
            let mut names = Vec::new();
            let last = space.replay(&path, |own, _| names.push(own.clone())).ok();
            let mut names =
                names.into_iter().skip(1).chain(last.clone()).filter(|_| last.is_some());
            for &(state, rule) in &path[1..] {
                let (shown, names) = space.show(state, names.next());
                let place = Place { file: "".into(), line: 1, column: 1 };
                meter.trace(budget, || {
                    ((rules[rule as usize].0.into(), place), host_graph(&shown, &names.own))
                })?;
            }
        }
        meter.run.results.push(space.result(end, Some(&with_grace(budget))));
        Ok(())
    }

    fn run_all(&self, meter: &mut Meter, budget: &mut Budget) -> Result<(), runs::Halt> {
        let (space, mut size) = (self.search(ExploreOptions::new(), meter, budget)?, 0);
        // Under control, one graph may be several states.
        let (mut seen, mut coder, mut code) =
            (hashbrown::HashSet::new(), Coder::default(), Vec::new());
        let mut watcher = Watcher::new(self.space());
        let tracing = (space.final_states() <= MOST_TRACED).then(|| with_grace(budget));
        for end in space.final_numbers() {
            watcher.look_at(space.graph.code(end as u32));
            code.clear();
            coder.encode(
                &watcher.scene.flat(),
                &watcher.scene.values,
                &mut code,
                &mut with_grace(budget),
            )?;
            if seen.insert(code.clone()) {
                let graph = space.result(end, tracing.as_ref());
                size += graph.size();
                meter.check_size(size)?;
                meter.run.results.push(graph);
            }
        }
        space.conclude(meter)
    }
}

impl StateSpace {
    /// Its nodes are traced back to the start graph, if there is a `deadline` and that can be kept.
    fn result(&self, state: usize, deadline: Option<&Budget>) -> HostGraph {
        let trace = |own| self.replay_until(&self.way_to(state as u32), own, |_, _| {}).ok();
        let (shown, names) = self.show(state as u32, deadline.and_then(trace));
        host_graph(&shown, &names.own).by_name()
    }

    /// Tells `meter` of the steps, the failures and the bound that was reached.
    fn conclude(&self, meter: &mut Meter) -> Result<(), runs::Halt> {
        let rules = self.model.space().rules();
        let steps = self.graph.transitions.iter().flatten().filter(|own| rules[own[1] as usize].1);
        let (steps, mut moves) =
            (Vec::from_iter(steps.map(|own| (own[0], own[2]))), vec![false; self.states()]);
        steps.iter().for_each(|own| moves[own.0 as usize] = true);
        let fails = |(standing, moves): (&Option<Standing>, bool)| {
            standing.is_some_and(|own| own.is_error() || own == Standing::Live && !moves)
        };
        meter.run.fails = self.graph.standings.iter().zip(moves).any(fails);
        meter.count_all(&steps);
        Ok(match self.halt() {
            None => Ok(()),
            Some(Halt::Time) => Err(Spent::Time),
            Some(Halt::States) => Err(Spent::Steps),
            Some(halt) => meter.stop(halt.to_string()),
        }?)
    }
}

//! Rewrites one graph until no rule applies.

use super::{Closed, Start, Steps, System};
use crate::Error;
use crate::base::{Budget, Spent, limits, listed};
use crate::kernel::graph::Host;
use crate::kernel::rewrite::Move;
use crate::kernel::search::{Explorer, Halt, Plan, Standing};
use crate::rules::derivation::Show;
use crate::rules::explore::Machine;
use crate::rules::runs::{Meter, Run, RunOptions, with_grace};

impl System {
    /// As [`run`](Self::run), on the start graph of this name, or else on the only one. Those of a
    /// `.gts` file are `1`, `2` and so on.
    ///
    /// # Errors
    ///
    /// If there is no such graph, or the options name a rule that there is not.
    pub fn run_start(&self, start: Option<&str>, options: &RunOptions) -> Result<Run, Error> {
        let names = listed(self.starts.iter().map(|own| format!("`{}`", own.name)));
        let problem = match (start, &self.starts[..]) {
            (_, []) => "no start graph; give a graph to start from".to_owned(),
            (None, [only]) => return self.run_from(only, options),
            (None, _) => format!("several start graphs; choose one of {names}"),
            (Some(name), all) => match all.iter().find(|own| own.name == name) {
                Some(chosen) => return self.run_from(chosen, options),
                None => format!("no start graph `{name}`, only {names}"),
            },
        };
        Err(Error::invalid(format!("{} has {problem}", self.name)))
    }

    pub(crate) fn run_from(&self, start: &Start, options: &RunOptions) -> Result<Run, Error> {
        let chosen = self.positions(options.rules.as_deref())?;
        if self.extension().is_some() || self.control.is_some() || !start.attributes.is_empty() {
            let own = Self { starts: vec![start.clone()], ..self.with_rules(&chosen) };
            return Machine::from_system(own)?.run(options);
        }
        let start = &start.graph;
        let rules = Closed { system: self, rules: &chosen, names: &start.names };
        options.drive(
            |meter, budget| Ok(rules.run_once(start.host(), meter, budget)?),
            |meter, budget| Ok(rules.run_all(start.host(), meter, budget)?),
        )
    }
}

impl Closed<'_> {
    fn run_once(
        &self,
        mut host: Host,
        meter: &mut Meter,
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        let System { semantics, alphabet, rules, .. } = self.system;
        let (mut names, mut tidy) = (self.names.to_vec(), host.weight());
        let mut offsets = vec![0; self.rules.len()];
        'steps: loop {
            if host.weight() > 2 * tidy {
                names = host.nodes().map_while(|node| names.get(node as usize).cloned()).collect();
                host = host.compacted().0;
                tidy = host.weight();
            }
            for (&number, offset) in self.rules.iter().zip(&mut offsets) {
                let rule = &rules[number];
                if let Some(found) = semantics.first_match(rule, &mut host, *offset, budget)? {
                    *offset = found.offset();
                    meter.count_step()?;
                    budget.charge(rule.whole.graph.weight())?;
                    self.system.apply(number, &mut host, &found);
                    host.forget();
                    meter.check_size(host.weight())?;
                    meter.trace(budget, || (self.rule(number), alphabet.show(&host, &names)))?;
                    continue 'steps;
                }
            }
            meter.run.results.push(alphabet.show(&host, &names));
            return Ok(());
        }
    }

    /// Goes by breadth, so that an order that never ends hides no result.
    fn run_all(&self, start: Host, meter: &mut Meter, budget: &mut Budget) -> Result<(), Spent> {
        let (system, most) = (self.system, meter.steps_left());
        let most_matches = Some(usize::try_from(most).unwrap_or(usize::MAX));
        let space = &Steps { rules: Some(self.rules), most_matches, ..Steps::of(system) };
        let plan =
            Plan { max_transitions: most, max_weight: limits::RUN_SIZE.most, ..Plan::default() };
        let (plan, mut graph) =
            (&Plan { keeps_transitions: true, ..plan }, system.states_from(&start, budget));
        Explorer { graph: &mut graph, space, plan, budget: budget.clone() }.run();
        let steps = graph.transitions.iter().flatten().map(|&[from, _, to]| (from, to));
        meter.count_all(&Vec::from_iter(steps));

        let (mut size, is_final) =
            (0, |state: u32| graph.standings[state as usize] == Some(Standing::Final));
        meter.run.results.extend(is_final(0).then(|| self.graph(&start)));
        let show = |state, step: &Move<Host>| {
            if is_final(state) {
                size += step.state.weight();
                meter.check_size(size)?;
                meter.run.results.push(self.graph(&step.state));
            }
            Ok(())
        };
        system.retrace((&graph, graph.final_states()), start, &mut with_grace(budget), show)?;
        match graph.halt {
            None => Ok(()),
            Some(Halt::Time) => Err(Spent::Time),
            Some(Halt::States) => Err(Spent::Steps),
            Some(halt) => {
                meter.check_size(graph.weight).and_then(|()| meter.stop(halt.to_string()))
            }
        }
    }
}

//! Rewrites one graph until no rule applies.

use std::collections::VecDeque;

use super::{Closed, Named, System};
use crate::Error;
use crate::base::budget::{Budget, Spent};
use crate::kernel::graph::{GraphSet, Host};
use crate::rules::confluence::listed;
use crate::rules::derivation::Show;
use crate::rules::runs::{Meter, Run, RunOptions};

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
            (None, [only]) => return self.run_from(&only.graph, options),
            (None, _) => format!("several start graphs; choose one of {names}"),
            (Some(name), all) => match all.iter().find(|own| own.name == name) {
                Some(chosen) => return self.run_from(&chosen.graph, options),
                None => format!("no start graph `{name}`, only {names}"),
            },
        };
        Err(Error::invalid(format!("{} has {problem}", self.name)))
    }

    pub(crate) fn run_from(&self, start: &Named, options: &RunOptions) -> Result<Run, Error> {
        let rules = Closed {
            system: self,
            rules: &self.positions(options.rules.as_deref())?,
            names: &start.names,
        };
        options.drive(
            |meter, budget| Ok(rules.run_once(start.host(), meter, budget)?),
            |meter, budget| {
                let mut steps = Vec::new();
                let outcome = rules.run_all(start.host(), &mut steps, meter, budget);
                meter.look_for_cycle(&steps);
                Ok(outcome?)
            },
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
                    rule.apply(&mut host, &found);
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

    /// Goes by breadth, so that an order that never ends hides no result. `steps` gets the numbers
    /// of the graphs before and after each step.
    fn run_all(
        &self,
        mut start: Host,
        steps: &mut Vec<(u32, u32)>,
        meter: &mut Meter,
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        let (System { semantics, rules, .. }, mut seen) = (self.system, GraphSet::default());
        seen.insert_host(&mut start, budget)?;
        let (mut weight, mut waiting) = (0, VecDeque::from([(0, start)]));
        while let Some((from, mut host)) = waiting.pop_front() {
            let before = steps.len();
            for &rule in self.rules {
                semantics.matches(&rules[rule], &mut host, budget, |host, at, budget| {
                    meter.count_step()?;
                    let mut next = self.system.step(host, rule, at).state;
                    budget.charge(16 * next.weight())?;
                    let (to, is_new) = seen.insert_host(&mut next, budget)?;
                    steps.push((from, to as u32));
                    if is_new {
                        weight += next.weight();
                        waiting.push_back((to as u32, next));
                    }
                    Ok(meter.check_size(weight)?)
                })?;
            }
            meter.run.results.extend((steps.len() == before).then(|| self.graph(&host)));
        }
        Ok(())
    }
}

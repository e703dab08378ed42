//! Rewrites one graph until no rule applies.

use super::{Closed, Named, System};
use crate::analysis::{Run, RunOptions, Show};
use crate::budget::{Budget, Spent};
use crate::graph::{GraphSet, Host, Stop};
use crate::{Error, limits};

impl System {
    pub(crate) fn run_from(&self, start: &Named, options: &RunOptions) -> Result<Run, Error> {
        let rules = Closed {
            system: self,
            rules: &self.positions(options.rules.as_deref())?,
            names: &start.names,
        };
        let (mut run, budget) = (Run::default(), &mut options.budget());
        let outcome = match options.all {
            true => rules.run_all(start.host(), options, &mut run, budget),
            false => rules.run_once(start.host(), options, &mut run, budget),
        };
        run.incomplete = run.incomplete.or(outcome.err().map(|spent| options.limit_reached(spent)));
        Ok(run)
    }
}

impl Closed<'_> {
    fn run_once(
        &self,
        mut host: Host,
        options: &RunOptions,
        run: &mut Run,
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        let (semantics, mut names, mut tidy) =
            (self.system.semantics, self.names.to_vec(), host.weight());
        let mut offsets = vec![0; self.rules.len()];
        'steps: loop {
            if host.weight() > 2 * tidy {
                names = host.nodes().map_while(|node| names.get(node as usize).cloned()).collect();
                host = host.compacted().0;
                tidy = host.weight();
            }
            for (rule, offset) in
                self.rules.iter().map(|&rule| &self.system.rules[rule]).zip(&mut offsets)
            {
                if let Some(found) = semantics.first_match(rule, &mut host, *offset, budget)? {
                    *offset = found.offset();
                    run.count_step(options)?;
                    rule.apply(&mut host, &found);
                    host.forget();
                    if !run.has_room(&limits::RUN_SIZE, host.weight()) {
                        return Ok(());
                    }
                    continue 'steps;
                }
            }
            run.results.push(self.system.alphabet.show(&host, &names));
            return Ok(());
        }
    }

    fn run_all(
        &self,
        mut start: Host,
        options: &RunOptions,
        run: &mut Run,
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        let mut seen = GraphSet::default();
        seen.insert_host(&mut start, budget)?;
        let (mut weight, mut waiting) = (0, vec![start]);
        while let Some(mut host) = waiting.pop() {
            let before = run.steps;
            for (rule, own) in self.rules.iter().map(|&rule| (rule, &self.system.rules[rule])) {
                let is_full =
                    self.system.semantics.matches(own, &mut host, budget, |host, at, budget| {
                        run.count_step(options)?;
                        budget.charge(16 * host.weight())?;
                        let mut next = self.system.step(host, rule, at).state;
                        if seen.insert_host(&mut next, budget)?.1 {
                            weight += next.weight();
                            waiting.push(next);
                        }
                        if run.has_room(&limits::RUN_SIZE, weight) {
                            Ok(())
                        } else {
                            Err(Stop::Found)
                        }
                    })?;
                if is_full {
                    return Ok(());
                }
            }
            run.results.extend((run.steps == before).then(|| self.graph(&host)));
        }
        Ok(())
    }
}

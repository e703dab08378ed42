//! A search by breadth through the real graphs, which can be taken up again.

use super::never::Property;
use super::plain::{PlainRules, Run};
use crate::budget::{Budget, Spent};
use crate::graph::{GraphSet, Host, Morphism, Stop};
use crate::system::Named;

/// The graphs that are kept have at most so many nodes, edges and tentacles together.
const MOST_WEIGHT: usize = 20_000_000;

pub(super) struct Explorer<'a> {
    plain: &'a PlainRules,
    start: &'a Named,
    property: &'a Property,
    most_states: usize,
    seen: GraphSet,
    /// For each graph but the first: the one that it was reached from, and by which step.
    steps: Vec<(usize, (usize, Morphism))>,
    expanded: usize,
}

impl<'a> Explorer<'a> {
    pub fn new(
        plain: &'a PlainRules,
        start: &'a Named,
        property: &'a Property,
        most: usize,
    ) -> Self {
        let (seen, steps) = (GraphSet::default(), Vec::new());
        Self { plain, start, property, most_states: most, seen, steps, expanded: 0 }
    }

    pub fn state_count(&self) -> usize {
        self.seen.len()
    }

    /// Whether it has seen every reachable graph, and none was bad.
    pub fn is_complete(&self) -> bool {
        self.expanded > 0 && self.expanded == self.seen.len()
    }

    fn is_full(&self) -> bool {
        self.seen.len() > self.most_states || self.seen.weight() > MOST_WEIGHT
    }

    fn run_to(&self, state: usize) -> Run {
        let step = |state: usize| state.checked_sub(1).map(|at| &self.steps[at]);
        let back = std::iter::successors(step(state), |(earlier, _)| step(*earlier));
        let mut run = Run::from_iter(back.map(|(_, step)| step.clone()));
        run.reverse();
        run
    }

    /// Goes on until it finds a shortest run to a bad graph, or the budget is spent.
    pub fn advance(&mut self, budget: &mut Budget) -> Result<Option<Run>, Spent> {
        let (plain, property) = (self.plain, self.property);
        if self.seen.len() == 0 && self.most_states > 0 {
            let mut host = self.start.host();
            if property.violation(&mut host, budget)?.is_some() {
                return Ok(Some(Run::new()));
            }
            budget.charge(40 * host.weight())?;
            self.seen.insert_host(&mut host, budget)?;
        }
        while self.expanded < self.seen.len() && !self.is_full() {
            let (mut run, mut host) = (self.run_to(self.expanded), self.start.host());
            run.iter().for_each(|(rule, at)| _ = plain.apply(*rule, &mut host, at));
            budget.charge(10 * host.weight())?;
            for (number, rule) in plain.system.rules.iter().enumerate() {
                let visit = |host: &mut Host, at: &Morphism, budget: &mut Budget| {
                    let mark = host.mark();
                    plain.apply(number, host, at);
                    budget.charge(40 * host.weight())?;
                    if property.violation(host, budget)?.is_some() {
                        run.push((number, at.clone()));
                        return Err(Stop::Found);
                    }
                    if self.seen.insert_host(host, budget)?.1 {
                        self.steps.push((self.expanded, (number, at.clone())));
                    }
                    host.undo(mark);
                    Ok(())
                };
                if plain.system.semantics.matches(rule, &mut host, budget, visit)? {
                    return Ok(Some(run));
                }
            }
            self.expanded += 1;
        }
        Ok(None)
    }
}

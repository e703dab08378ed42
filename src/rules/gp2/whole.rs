//! Confluence of a whole program.
//!
//! It has one result if each of its loops has, and it chooses nothing else. But a choice need not
//! show in the result: `(a or b); c!` may end alike either way. So "not confluent" takes a host
//! graph on which the interpreter finds two results of `Main` itself.

use super::all::{Outcomes, outcomes};
use super::hosts::{Hosts, without_each_item};
use super::syntax::Command;
use super::{Labelled, Program, Tag, symbolic};
use crate::Verdict;
use crate::base::Budget;
use crate::kernel::smt::{Oracle, Solver};
use crate::rules::confluence::{Analysis, RuleSet, Witness};
use crate::rules::derivation::Fork;

/// The host graphs that are tried, the steps for one, and for all: about a second.
const MOST_HOSTS: usize = 3_000;
const STEPS_FOR_HOST: u64 = 400_000;
const STEPS: u64 = 60_000_000;

pub(super) struct Whole<'a> {
    pub program: &'a Program,
    pub main: Command,
    /// The declarations that `main` can reach.
    pub called: Vec<usize>,
}

/// What the host graphs have shown.
enum Found {
    Nothing,
    /// One run on this graph fails, and another does not.
    Failure(Labelled<Tag>),
    Results(Fork),
}

impl Whole<'_> {
    /// `loops` has the verdict on each loop, and the other choices. On each of `witnesses`, a loop has
    /// two results.
    pub fn judge(
        &self,
        loops: &Analysis,
        witnesses: Vec<Labelled<Tag>>,
        solver: &dyn Solver,
        budget: &Budget,
    ) -> RuleSet {
        let open = loops.rule_sets().iter().filter(|set| set.verdict() != Verdict::Confluent);
        let doubt = |set: &RuleSet| match (set.title().unwrap_or_default(), set.reason()) {
            (title, Some(reason)) => format!("in {title}, {reason}"),
            (title, None) => format!("{title} is not confluent by itself"),
        };
        let mut missing = Vec::from_iter(open.map(doubt));
        missing.extend(
            loops
                .listed_choices()
                .map(|all| format!("it is open whether these choices change the result: {all}")),
        );
        let mut witness = None;
        if !missing.is_empty() {
            match self.search(witnesses, solver, budget) {
                Found::Results(fork) => witness = Some(Witness { fork, are_normal: true, graph: () }),
                Found::Failure(host) => missing.insert(0, format!(
                    "no host graph was found with two results, but on {} one run fails and another does not",
                    host.show(Tag::show)
                )),
                Found::Nothing if budget.check_time().is_err() => missing.insert(0, "the time ran out".into()),
                Found::Nothing => {}
            }
        }
        let name = |&at: &usize| self.program.declarations[at].shown.name.clone();
        let (title, counts, gap, termination, witness_pair) = Default::default();
        let rules = self.called.iter().map(name).collect();
        RuleSet { title, rules, counts, gap, termination, missing, witness, witness_pair }
    }

    fn search(&self, mut parts: Vec<Labelled<Tag>>, solver: &dyn Solver, clock: &Budget) -> Found {
        let (oracle, mut budget) = (Oracle::new(solver), clock.with_steps(STEPS));
        for rule in self.program.variants(&self.called) {
            let rule = &self.program.rules[rule];
            parts.extend(
                budget.lend(STEPS_FOR_HOST, |budget| symbolic::matched_by(rule, &oracle, budget)),
            );
        }
        let (mut budget, mut found) = (clock.with_steps(STEPS), Found::Nothing);
        for host in Hosts::new(parts).take(MOST_HOSTS) {
            match self.outcomes(&host, &mut budget) {
                Outcomes::Two(fork) => return Found::Results(self.shrink(host, fork, clock)),
                Outcomes::OneOrFailure if matches!(found, Found::Nothing) => {
                    found = Found::Failure(host)
                }
                _ if budget.charge(1).is_err() => break,
                _ => {}
            }
        }
        found
    }

    fn outcomes(&self, host: &Labelled<Tag>, budget: &mut Budget) -> Outcomes {
        budget.lend(STEPS_FOR_HOST, |budget| outcomes(self.program, &self.main, host, budget))
    }

    /// Takes nodes and edges away for as long as two results remain.
    fn shrink(&self, mut host: Labelled<Tag>, mut fork: Fork, clock: &Budget) -> Fork {
        let budget = &mut clock.with_steps(STEPS);
        while let Some(found) = without_each_item(&host).into_iter().find_map(|smaller| match self
            .outcomes(&smaller, budget)
        {
            Outcomes::Two(fork) => Some((smaller, fork)),
            _ => None,
        }) {
            (host, fork) = found;
        }
        fork
    }
}

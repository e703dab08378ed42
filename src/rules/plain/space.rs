//! The states of a [`System`], for the search of the kernel.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet, HashTable};
use itertools::Itertools;

use super::rewriter::{Applied, Rewriter};
use crate::System;
use crate::base::{Budget, Spent};
use crate::kernel::codes::{Coder, Values};
use crate::kernel::graph::{Host, NONE, Stop};
use crate::kernel::rewrite::Move;
use crate::kernel::search::{Moves, Space, Standing, StateGraph, Walker, hash};

/// A question about a graph.
type Test<'a> = &'a (dyn Fn(&mut Host, &mut Budget) -> Result<bool, Spent> + Sync);

/// The steps that some rules of a system take.
#[derive(Clone, Copy)]
pub(crate) struct Steps<'a> {
    pub system: &'a System,
    /// Without a list, all.
    pub rules: Option<&'a [usize]>,
    /// A transition is a distinct triple of source, rule and target. With a number, it is a match
    /// instead, and a state has no more than one past that many.
    pub most_matches: Option<usize>,
    /// What makes [`BAD_AHEAD`](Self::BAD_AHEAD) hold.
    pub is_bad: Option<Test<'a>>,
}

impl<'a> Steps<'a> {
    /// The proposition that one step leads to a bad graph. The other moves of such a state may be missing.
    pub const BAD_AHEAD: u32 = NONE;

    pub fn of(system: &'a System) -> Self {
        Self { system, rules: None, most_matches: None, is_bad: None }
    }

    pub(super) fn into_walker(self) -> Box<dyn Walker + 'a> {
        let rules = self.rules.map_or_else(|| (0..self.system.rules.len()).collect(), Vec::from);
        let rules = self.system.by_priority(rules.into_iter());
        let (rewriter, (seen, is_bad_ahead)) = (Rewriter::new(self.system), Default::default());
        Box::new(PlainWalker { steps: self, rules, rewriter, seen, is_bad_ahead })
    }
}

impl Space for Steps<'_> {
    fn walker(&self) -> Box<dyn Walker + '_> {
        self.into_walker()
    }
}

impl System {
    /// A graph with just the state `start`.
    pub(crate) fn states_from(&self, start: &Host, budget: &mut Budget) -> StateGraph {
        let (mut graph, mut flattener) = (StateGraph::new(self.rules.len()), self.flattener());
        let flat = flattener.flatten(start);
        graph.add_start(&Coder::default().encode_start(flat, &Values::default(), budget));
        graph
    }

    /// A code forgets which node is which. So this takes the steps that first reached each of `ends`
    /// once more, from `start` itself, which is state 0. It shows `visit` each, with its target.
    pub(crate) fn retrace(
        &self,
        (graph, ends): (&StateGraph, impl Iterator<Item = u32>),
        start: Host,
        budget: &mut Budget,
        mut visit: impl FnMut(u32, &Move<Host>) -> Result<(), Spent>,
    ) -> Result<(), Spent> {
        // The tree of those steps, as the children of each state.
        let mut tree = HashMap::<u32, Vec<u32>>::new();
        for end in ends {
            for (child, parent) in [end].into_iter().chain(graph.ancestors(end)).tuple_windows() {
                let children = tree.entry(parent).or_default();
                children.push(child);
                if children.len() > 1 {
                    break;
                }
            }
        }
        let (mut flattener, mut coder, mut code) = (self.flattener(), Coder::default(), Vec::new());
        let mut waiting = VecDeque::from([(0, start)]);
        while let Some((state, mut host)) = waiting.pop_front() {
            let mut children = HashSet::<_>::from_iter(tree.remove(&state).unwrap_or_default());
            let rules = children.iter().map(|&child| graph.origins[child as usize].rule as usize);
            for rule in rules.sorted_unstable().dedup() {
                self.semantics.matches(
                    &self.rules[rule],
                    &mut host,
                    budget,
                    |host, at, budget| {
                        let step = self.step(host, rule, at);
                        budget.charge(20 * step.state.weight())?;
                        code.clear();
                        coder.encode(
                            flattener.flatten(&step.state),
                            &Values::default(),
                            &mut code,
                            budget,
                        )?;
                        if let Some(child) =
                            graph.find(&code).filter(|child| children.remove(child))
                        {
                            visit(child, &step)?;
                            waiting
                                .extend(tree.contains_key(&child).then_some((child, step.state)));
                        }
                        if children.is_empty() { Err(Stop::Found) } else { Ok(()) }
                    },
                )?;
            }
        }
        Ok(())
    }
}

struct PlainWalker<'a> {
    steps: Steps<'a>,
    /// By falling priority.
    rules: Vec<usize>,
    rewriter: Rewriter<'a>,
    /// The transitions by the rule at hand, each with the hash of its target.
    seen: HashTable<(u64, usize)>,
    is_bad_ahead: bool,
}

impl Walker for PlainWalker<'_> {
    fn expand(
        &mut self,
        state: &[u64],
        moves: &mut Moves,
        budget: &mut Budget,
    ) -> Result<Standing, Spent> {
        let Self { steps, rules, rewriter, seen, is_bad_ahead } = self;
        let (system, most_matches) = (steps.system, steps.most_matches);
        *is_bad_ahead = false;
        budget.charge(16 * state.len())?;
        rewriter.load(state);
        let (before, mut priority, stage) = (moves.len(), 0, rewriter.stage());
        for &rule in rules.iter().filter(|&&rule| system.rules[rule].layer == stage) {
            if std::mem::replace(&mut priority, system.rules[rule].priority) > priority
                && moves.len() > before
            {
                break;
            }
            seen.clear();
            let visit = |step: &mut Applied, budget: &mut Budget| {
                *is_bad_ahead =
                    steps.is_bad.map_or(Ok(false), |is_bad| is_bad(step.host, budget))?;
                if *is_bad_ahead || most_matches.is_some_and(|most| moves.len() > most) {
                    return Err(Stop::Found);
                }
                let (is_detailed, (flat, values)) = (moves.details.is_some(), step.target());
                let numbers = moves.add(rule as u32, flat, values, budget)?;
                let detail = is_detailed.then(|| step.detail(numbers));
                if most_matches.is_some() {
                    return Ok(());
                }
                let last = moves.len() - 1;
                let (code, own) = (moves.get(last).1, hash(moves.get(last).1));
                if seen.find(own, |&(_, other)| moves.get(other).1 == code).is_some() {
                    moves.truncate(last);
                    return Ok(());
                }
                if !moves.every_match {
                    seen.insert_unique(own, (own, last), |&(hash, _)| hash);
                }
                if moves.first_only && last > before {
                    moves.truncate(last);
                    moves.skipped = true;
                    return Err(Stop::Found);
                }
                moves.details.iter_mut().zip(detail).for_each(|(all, own)| all.push(own));
                Ok(())
            };
            if rewriter.apply(rule, budget, visit)? {
                break;
            }
        }
        // A start graph is left in the first layer only if the search for its own was cut off.
        if moves.len() == before
            && system.layers.as_ref().is_some_and(|own| (stage as usize) < own.numbers.len())
        {
            return Err(Spent::Steps);
        }
        Ok(if moves.len() > before || *is_bad_ahead { Standing::Live } else { Standing::Final })
    }

    fn holds(&mut self, rule: u32, budget: &mut Budget) -> Result<bool, Spent> {
        match rule {
            Steps::BAD_AHEAD => Ok(self.is_bad_ahead),
            rule => self.rewriter.apply(rule as usize, budget, |_, _| Err(Stop::Found)),
        }
    }
}

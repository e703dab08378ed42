//! Backward reachability over sets of markings that are closed upwards.
//!
//! Say `enter` takes `Idle` and `Lock` and gives `Crit`, `leave` undoes that, and there is one `Lock` at first.
//! To cover two `Crit`, the marking before an `enter` must cover `Crit Idle Lock`, and the one before that two
//! `Idle` and two `Lock`. Going back over `leave` gives only markings that cover one of these. None is covered
//! at first, so two `Crit` are excluded. A place invariant, here `Lock + Crit = 1`, says so at once, and is
//! looked for when a search gets long.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;
use itertools::Itertools;

use super::weights::Weights;
use super::{Coverability, Coverage, Invariant};
use crate::rules::petri::{Effort, Exhausted, Marking, Net, Transition};

/// Runs the net backwards from each target, and drops what its place invariants exclude.
#[derive(Clone, Copy, Debug, Default)]
pub struct BackwardReachability;

impl Coverability for BackwardReachability {
    fn cover(
        &self,
        net: &Net,
        targets: &[Marking],
        effort: &mut Effort,
    ) -> Result<Coverage, Exhausted> {
        let mut search = Backward::new(net, effort)?;
        let mut coverable = Vec::new();
        for target in targets {
            coverable.push(search.run_to(target, effort)?.is_some());
        }
        let markings = search.excluded.0.into_values().flatten().sorted().collect();
        let weights = search.weights.into_found();
        Ok(Coverage::new(coverable, Invariant::Avoids { markings, weights }))
    }
}

/// Most searches end within so many markings, which is cheaper than looking for invariants.
const PATIENCE: usize = 12;
/// The cost of a place that nothing can put a token on.
const FAR: u64 = 1 << 24;

/// The markings that cover one of these, which are listed under their last places.
#[derive(Default)]
struct Upward(HashMap<usize, Vec<Marking>>);

impl Upward {
    fn insert(&mut self, marking: Marking) {
        let (last, _) = marking.iter().next_back().expect("the empty marking is covered");
        self.0.entry(last).or_default().push(marking);
    }

    fn contains(&self, marking: &Marking, effort: &mut Effort) -> Result<bool, Exhausted> {
        for list in marking.iter().filter_map(|(place, _)| self.0.get(&place)) {
            effort.charge(2 * list.len())?;
            if list.iter().any(|least| marking.covers(least)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Searches in one net, which share what they exclude.
pub(crate) struct Backward<'a> {
    net: &'a Net,
    weights: Weights<'a>,
    excluded: Upward,
    /// For each place, roughly the steps that it takes to put one more token there.
    costs: Vec<u64>,
    /// For each place, whether a transition takes more from it than it gives.
    is_drained: Vec<bool>,
}

impl<'a> Backward<'a> {
    pub fn new(net: &'a Net, effort: &mut Effort) -> Result<Self, Exhausted> {
        let (weights, costs) = (Weights::new(net, effort)?, vec![FAR; net.places]);
        let is_drained =
            weights.changes.iter().map(|all| all.iter().any(|&(_, by)| by < 0)).collect();
        let mut this = Self { net, weights, excluded: Upward::default(), costs, is_drained };
        let mut is_changed = true;
        while std::mem::take(&mut is_changed) {
            for transition in &net.transitions {
                effort.charge(20)?;
                let cost = 1 + this.distance(&transition.takes);
                for (place, change) in transition.effect() {
                    if change > 0 && cost < this.costs[place] {
                        (this.costs[place], is_changed) = (cost, true);
                    }
                }
            }
        }
        Ok(this)
    }

    /// A guess at the steps that it takes to cover `marking`.
    pub fn distance(&self, marking: &Marking) -> u64 {
        let lacking = |place, n: u32| u64::from(n.saturating_sub(self.net.initial.tokens(place)));
        marking.iter().map(|(place, n)| lacking(place, n) * self.costs[place]).sum()
    }

    /// Transitions that lead from the initial marking to one that covers `target`.
    pub fn run_to(
        &mut self,
        target: &Marking,
        effort: &mut Effort,
    ) -> Result<Option<Vec<usize>>, Exhausted> {
        // Each with the transition that leads on from it, and where to.
        let mut found: Vec<(Marking, Option<(usize, usize)>)> = vec![(self.essence(target), None)];
        let mut waiting = BinaryHeap::from([(Reverse(0), 0, Reverse(0))]);
        let (mut done, mut count, mut next_try, mut pause) = (Upward::default(), 0, PATIENCE, 1);
        while let Some((_, steps, Reverse(at))) = waiting.pop() {
            let marking = std::mem::take(&mut found[at].0);
            if self.net.initial.covers(&marking) {
                let links = std::iter::successors(found[at].1, |&(_, next)| found[next].1);
                return Ok(Some(links.map(|(transition, _)| transition).collect()));
            }
            if self.is_known(&marking, &done, effort)? {
                continue;
            }
            count += 1;
            if count == PATIENCE && self.weights.find(target, effort)? {
                return Ok(None);
            }
            if count == next_try {
                let is_excluded = self.weights.find(&marking, effort)?;
                pause = if is_excluded { 1 } else { pause + pause / 4 + 1 };
                next_try += pause;
                if is_excluded {
                    continue;
                }
            }
            let changes = marking.iter().flat_map(|(place, _)| &self.weights.changes[place]);
            let givers = changes.filter(|(_, change)| *change > 0).map(|&(giver, _)| giver);
            for giver in givers.sorted_unstable().dedup() {
                let earlier = self.essence(&before(&marking, &self.net.transitions[giver]));
                effort.charge(40 + 10 * earlier.len())?;
                if !earlier.covers(&marking) && !self.is_known(&earlier, &done, effort)? {
                    // This charge bounds the memory.
                    effort.charge(400 + 30 * earlier.len())?;
                    let guess = steps + 1 + 2 * self.distance(&earlier);
                    waiting.push((Reverse(guess), steps + 1, Reverse(found.len())));
                    found.push((earlier, Some((giver, at))));
                }
            }
            done.insert(marking);
        }
        done.0.into_values().flatten().sorted().for_each(|least| self.excluded.insert(least));
        Ok(None)
    }

    /// Leaves out the tokens that are there at the start, and that nothing ever takes away.
    fn essence(&self, marking: &Marking) -> Marking {
        marking
            .iter()
            .filter(|&(at, n)| self.is_drained[at] || n > self.net.initial.tokens(at))
            .collect()
    }

    fn is_known(
        &self,
        at: &Marking,
        done: &Upward,
        effort: &mut Effort,
    ) -> Result<bool, Exhausted> {
        Ok(self.weights.exclude(at, effort)?
            || done.contains(at, effort)?
            || self.excluded.contains(at, effort)?)
    }
}

/// The least marking from which `transition` leads to one that covers `marking`.
fn before(marking: &Marking, transition: &Transition) -> Marking {
    let rest = marking.iter().map(|(at, n)| (at, n.saturating_sub(transition.gives.tokens(at))));
    rest.chain(transition.takes.iter()).collect()
}

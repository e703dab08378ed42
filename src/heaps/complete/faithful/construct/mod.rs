//! Constructs a completion from classes of fragments, where a search would need dozens of moves.
//!
//! A *fragment* is a connected part of a heap. [`cuts`] chooses which fragments fold, [`scheme`] makes that
//! confluent, and [`learn`] gives each fragment the class of what it can be part of. As that does not depend
//! on the order in which the fragment was folded, the rules still join. Each nonterminal of the input becomes
//! a few `unfold` rules over the classes.

mod classes;
mod cuts;
mod learn;
mod minimize;
mod names;
mod scheme;
mod shapes;

use itertools::Itertools;

use self::cuts::Cut;
use self::scheme::Scheme;
use super::plan::Plan;
use super::survey::{bad_pairs, survey};
use crate::base::{Budget, Spent};
use crate::{CheckOptions, Error, Grammar, Heap};

/// The most externals of a fragment. A path in a tree with parent pointers and one shared node has five.
const MOST_RANK: usize = 5;
/// For the classes of one scheme. Endless ones must leave steps for the next.
const STEPS_TO_LEARN: u64 = 70_000_000;
/// To try other schemes, once one has given a plan.
const STEPS_FOR_FEWER_RULES: u64 = 10_000_000;
/// The plans of one rank that the prover is asked about.
const MOST_PROVED: usize = 2;

/// Why a scheme gives no completion.
#[derive(Debug)]
pub(super) enum Obstacle {
    Limit,
    /// Two folds overlap on NULL, and the shapes have no tentacle for it.
    Null,
    /// The shapes join, but the classes do not.
    Pair,
    /// The heaps of this nonterminal keep growing, however far they are folded.
    Uncut(usize),
    /// Two folds overlap in this heap, which no edge can stand for.
    Overlap(Box<Heap>),
    /// These fragments are the first of ever more that contexts tell apart.
    Endless(Vec<Heap>),
    Unproved,
}

impl Obstacle {
    /// One that is met later in an attempt says more about the input.
    fn weight(&self) -> u8 {
        match self {
            Self::Limit | Self::Null => 0,
            Self::Uncut(_) => 1,
            Self::Overlap(_) => 2,
            Self::Pair => 3,
            Self::Endless(_) => 4,
            Self::Unproved => 5,
        }
    }

    pub fn describe(&self, input: &Grammar) -> String {
        let text = |heap: &Heap| input.write_heap(heap);
        match self {
            Self::Limit | Self::Null => "the construction met a limit".to_owned(),
            Self::Uncut(x) => format!(
                "no way to cut the heaps of {} into fragments leaves finitely many forms",
                input.nonterminals()[*x].name
            ),
            Self::Overlap(heap) => format!(
                "the fragments do not close: two overlap in  {}  and no edge can stand for both",
                text(heap)
            ),
            Self::Pair => {
                "the kinds of fragments that were found do not fold confluently".to_owned()
            }
            Self::Endless(heaps) => format!(
                "the languages tell ever more fragments apart, such as  {}",
                heaps.iter().map(text).join("  and  ")
            ),
            Self::Unproved => {
                "a confluent grammar was constructed, but not proved faithful".to_owned()
            }
        }
    }
}

impl From<Spent> for Obstacle {
    fn from(_: Spent) -> Self {
        Self::Limit
    }
}

impl From<Error> for Obstacle {
    fn from(_: Error) -> Self {
        Self::Limit
    }
}

/// The first plan that is confluent and `accepted`, or else the obstacle that says most. Lower ranks come
/// first, and within one rank fewer rules. `start` is the plan of the input.
pub(super) fn construct<T>(
    input: &Grammar,
    start: &Plan,
    check: &CheckOptions,
    budget: &mut Budget,
    accepted: &mut dyn FnMut(&Plan, &mut Budget) -> Option<T>,
) -> Result<T, Obstacle> {
    let mut worst = Obstacle::Limit;
    let mut note = |obstacle: Obstacle| {
        if obstacle.weight() > worst.weight() {
            worst = obstacle;
        }
    };
    for rank in 1..=MOST_RANK {
        let (mut plans, mut enough) = (Vec::new(), 0);
        for cut in Cut::of_rank(rank) {
            let mut detail = None;
            for scheme in Scheme::all(cut) {
                // Once a cut has given a plan, the next cut is likelier to give a smaller one.
                if detail.is_some_and(|detail| detail != scheme.detail) {
                    break;
                }
                let steps = budget.steps_left().saturating_sub(enough);
                match budget.lend(steps, |budget| attempt(input, start, check, scheme, budget)) {
                    Ok(plan) => {
                        enough =
                            enough.max(budget.steps_left().saturating_sub(STEPS_FOR_FEWER_RULES));
                        detail = Some(scheme.detail);
                        plans.push(plan);
                    }
                    // Other shapes may join other pairs, but they cut and mean the same.
                    Err(obstacle @ (Obstacle::Uncut(_) | Obstacle::Endless(_))) => {
                        note(obstacle);
                        break;
                    }
                    Err(obstacle) => note(obstacle),
                }
            }
        }
        plans.sort_by_key(|plan| plan.entries.len());
        plans.dedup_by_key(|plan| plan.entries.len());
        for plan in plans.iter().take(MOST_PROVED) {
            match accepted(plan, budget) {
                Some(found) => return Ok(found),
                None => note(Obstacle::Unproved),
            }
        }
    }
    Err(worst)
}

fn attempt(
    input: &Grammar,
    start: &Plan,
    check: &CheckOptions,
    scheme: Scheme,
    budget: &mut Budget,
) -> Result<Plan, Obstacle> {
    budget.charge(1)?;
    let shapes = scheme::shapes(input, check.merge, scheme, budget)?;
    let classes =
        budget.lend(STEPS_TO_LEARN, |budget| learn::classes(input, &shapes.classes, budget))?;
    let plan = classes.minimized().plan(start).ok_or(Obstacle::Limit)?;
    let result = survey(&plan.grammar()?, check, budget)?;
    match result.is_complete() && bad_pairs(&result) == 0 {
        true => Ok(plan),
        false if scheme.is_thorough => Err(Obstacle::Pair),
        false => attempt(input, start, check, Scheme { is_thorough: true, ..scheme }, budget),
    }
}

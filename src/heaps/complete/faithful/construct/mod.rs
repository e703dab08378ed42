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
use self::shapes::Detail;
use super::plan::Plan;
use super::survey::{bad_pairs, steps_of};
use crate::base::{Budget, Spent};
use crate::{CheckOptions, Error, Grammar, Heap};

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
    Overlap(Heap),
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
            Self::Pair => "the kinds of fragments that were found do not fold confluently".to_owned(),
            Self::Endless(heaps) => format!(
                "the languages tell ever more fragments apart, such as  {}",
                heaps.iter().map(text).join("  and  ")
            ),
            Self::Unproved => "a confluent grammar was constructed, but not proved faithful".to_owned(),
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

/// The first plan that is confluent and `accepted`, or else the obstacle that says most.
pub(super) fn construct<T>(
    input: &Grammar,
    start: &Plan,
    check: &CheckOptions,
    budget: &mut Budget,
    accepted: &mut dyn FnMut(&Plan, &mut Budget) -> Option<T>,
) -> Result<T, Obstacle> {
    let mut worst = Obstacle::Limit;
    let t = std::time::Instant::now();
    for cut in Cut::all() {
        let details = [Detail::Counted, Detail::Labelled, Detail::Pointed].into_iter();
        let wraps = if cut.is_by_field() { &[true, false][..] } else { &[false] };
        for (detail, &wraps) in details.cartesian_product(wraps) {
            let scheme = Scheme { cut, detail, wraps, is_thorough: false };
            let plan = match attempt(input, start, check, scheme, budget) {
                Err(Obstacle::Pair) => attempt(input, start, check, Scheme { is_thorough: true, ..scheme }, budget),
                outcome => outcome,
            };
            if std::env::var("TRACE").is_ok() { eprintln!("{:?} {}k {scheme:?} {}", t.elapsed(), budget.steps_left() / 1000, match &plan { Ok(p) => format!("{} rules", p.entries.len()), Err(Obstacle::Overlap(h)) => format!("overlap {h}"), Err(Obstacle::Endless(_)) => "endless".into(), Err(Obstacle::Uncut(_)) => "Uncut".into(), Err(e) => format!("{e:?}") }); }
            let obstacle = match plan.map(|plan| accepted(&plan, budget)) {
                Ok(Some(found)) => return Ok(found),
                Ok(None) => Obstacle::Unproved,
                Err(obstacle) => obstacle,
            };
            // Other shapes may join other pairs, but they cut and mean the same.
            let is_final = !matches!(obstacle, Obstacle::Overlap(_) | Obstacle::Pair | Obstacle::Limit);
            if obstacle.weight() > worst.weight() {
                worst = obstacle;
            }
            if budget.charge(1).is_err() {
                return Err(worst);
            } else if is_final {
                break;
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
    let shapes = scheme::shapes(input, check.merge, scheme, budget)?;
    let classes = learn::classes(input, &shapes.classes, budget)?;
    let plan = classes.minimized().plan(start).ok_or(Obstacle::Limit)?;
    let result = plan.grammar()?.survey(check, budget)?;
    budget.charge(steps_of(&result))?;
    (result.is_complete() && bad_pairs(&result) == 0).then_some(plan).ok_or(Obstacle::Pair)
}

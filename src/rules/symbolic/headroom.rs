//! Counts what a condition says is missing: how far numbers are from a bound that they approach.
//!
//! A *slot* is a kind of number, such as one attribute of all nodes. Its headroom is the sum of `max(0, B - x)` over
//! its numbers `x`, where `B` depends on the first graph alone. A step that raises `x`, but not past a constant or a
//! number that never grows, lowers it. The same goes downwards.

use std::collections::BTreeSet;

use num_traits::{Signed, Zero};

use super::{Facts, Halt, Prover};
use crate::base::{Budget, Spent};
use crate::kernel::rewrite::{Change, UNBOUNDED};
use crate::kernel::smt::{Literal, Oracle, Poly, Relation, Variable};

/// So many conditions are chained to find a bound.
const MOST_LINKS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Heading {
    Up,
    Down,
}

/// One number that a step matches or makes, before it and after it.
pub(crate) struct Shift {
    pub slot: usize,
    pub old: Option<Poly>,
    pub new: Option<Poly>,
}

/// One case of one rule, with each number that it changes, and perhaps others.
pub(crate) struct Step {
    pub facts: Facts,
    pub shifts: Vec<Shift>,
}

type Way = (usize, Heading);

impl Heading {
    const BOTH: [Self; 2] = [Self::Up, Self::Down];

    fn along(self, number: &Poly) -> Poly {
        if self == Self::Up { number.clone() } else { -number }
    }

    /// `numbers` says what is in the slot.
    pub fn measure(self, numbers: &str) -> String {
        format!("how far {numbers} can still {}", if self == Self::Up { "rise" } else { "fall" })
    }
}

/// What each step does to the headroom of each slot, if there are no other steps.
pub(crate) fn headroom(
    steps: &mut [Step],
    oracle: &Oracle,
    budget: &mut Budget,
) -> Result<Vec<Change<Way>>, Spent> {
    steps.iter_mut().for_each(Step::join_moves);
    let capped = capped(steps, oracle, budget)?;
    let change = |step: &mut Step| {
        let mut change = Change::<Way>::new();
        for at in 0..step.shifts.len() {
            for heading in Heading::BOTH {
                let rise = step.rise(at, heading, &capped, oracle, budget)?;
                let sum = change.entry((step.shifts[at].slot, heading)).or_default();
                *sum = if [*sum, rise].contains(&UNBOUNDED) {
                    UNBOUNDED
                } else {
                    sum.saturating_add(rise)
                };
            }
        }
        Ok(change)
    };
    steps.iter_mut().map(change).collect()
}

/// The slots whose numbers never pass the farthest of all such numbers, and a constant.
fn capped(
    steps: &mut [Step],
    oracle: &Oracle,
    budget: &mut Budget,
) -> Result<BTreeSet<Way>, Spent> {
    // For each new number that no constant bounds, the slots of the old ones that do.
    let (mut needs, mut capped) = (Vec::new(), BTreeSet::new());
    for step in steps {
        for (at, heading) in itertools::iproduct!(0..step.shifts.len(), Heading::BOTH) {
            let Shift { slot, old, new } = &step.shifts[at];
            capped.insert((*slot, heading));
            let Some(new) = new.as_ref().filter(|_| old != new).map(|own| heading.along(own))
            else {
                continue;
            };
            budget.charge(100 * step.facts.literals.len().pow(MOST_LINKS as u32))?;
            if step.is_bounded(&new, &BTreeSet::new(), MOST_LINKS) {
                continue;
            }
            let mut caps = Vec::new();
            for (slot, old) in
                step.shifts.iter().filter_map(|own| Some((own.slot, own.old.as_ref()?)))
            {
                let is_cap = Literal::at_most(&new, &heading.along(old));
                caps.extend(
                    is_certain(&mut step.facts, is_cap, oracle, budget)?.then_some((slot, heading)),
                );
            }
            needs.push(((step.shifts[at].slot, heading), caps));
        }
    }
    while let Some(at) = needs.iter().position(|own| !own.1.iter().any(|cap| capped.contains(cap)))
    {
        budget.charge(needs.len())?;
        capped.remove(&needs.swap_remove(at).0);
    }
    Ok(capped)
}

fn is_certain(
    facts: &mut Facts,
    literal: Literal,
    oracle: &Oracle,
    budget: &mut Budget,
) -> Result<bool, Spent> {
    match (Prover { facts, oracle, budget, is_hasty: true }).is_certain(literal) {
        Err(Halt::Spent(spent)) => Err(spent),
        reply => Ok(reply.unwrap_or(false)),
    }
}

impl Step {
    /// A number that leaves a slot and one that enters it count as one that changes.
    fn join_moves(&mut self) {
        for entering in (0..self.shifts.len()).rev() {
            let Shift { slot, old: None, .. } = self.shifts[entering] else { continue };
            let is_leaving = |own: &Shift| own.slot == slot && own.new.is_none();
            if let Some(leaving) = self.shifts.iter().rposition(is_leaving) {
                self.shifts[leaving].new = self.shifts[entering].new.take();
                self.shifts.remove(entering);
            }
        }
    }

    /// The most by which one shift raises the headroom.
    fn rise(
        &mut self,
        at: usize,
        heading: Heading,
        capped: &BTreeSet<Way>,
        oracle: &Oracle,
        budget: &mut Budget,
    ) -> Result<i64, Spent> {
        let [old, new] = match &self.shifts[at] {
            Shift { old, new: None, .. } => {
                let counts = |old| self.is_bounded(&heading.along(old), capped, MOST_LINKS);
                return Ok(-i64::from(old.as_ref().is_some_and(counts)));
            }
            Shift { old: None, .. } => return Ok(UNBOUNDED),
            Shift { old: Some(old), new: Some(new), .. } => {
                [old, new].map(|own| heading.along(own))
            }
        };
        let rise = match (&old - &new).as_constant() {
            Some(rise) => rise.try_into().unwrap_or(UNBOUNDED),
            None if is_certain(&mut self.facts, Literal::less(&old, &new), oracle, budget)? => -1,
            None if is_certain(&mut self.facts, Literal::at_most(&old, &new), oracle, budget)? => 0,
            None => UNBOUNDED,
        };
        let is_bounded = |own| self.is_bounded(own, capped, MOST_LINKS);
        Ok(if rise >= 0 || is_bounded(&new) || is_bounded(&old) { rise } else { 0 })
    }

    /// Whether `number` has an upper bound for all of a run.
    fn is_bounded(&self, number: &Poly, capped: &BTreeSet<Way>, links: usize) -> bool {
        let is_capped = |variable: Variable, heading| {
            let is_in = |shift: &Shift| {
                let rest = shift.old.as_ref().map(|old| old - &Poly::variable(variable));
                rest.is_some_and(|rest| rest.as_constant().is_some())
                    && capped.contains(&(shift.slot, heading))
            };
            self.facts.kind(variable).range()[usize::from(heading == Heading::Up)].is_some()
                || self.shifts.iter().any(is_in)
        };
        let mut terms = number.terms();
        let Some((product, factor)) = terms.find(|(product, factor)| match product[..] {
            [one] => {
                !is_capped(one, if factor.is_positive() { Heading::Up } else { Heading::Down })
            }
            _ => !itertools::iproduct!(product.iter(), Heading::BOTH)
                .all(|(&own, way)| is_capped(own, way)),
        }) else {
            return true;
        };
        // To add what is not negative makes a number no smaller.
        let known =
            self.facts.literals.iter().filter(|_| links > 0).flat_map(|own| match own.relation {
                Relation::NonNegative => vec![own.poly.clone()],
                Relation::Zero => vec![own.poly.clone(), -&own.poly],
                Relation::NonZero => Vec::new(),
            });
        known.into_iter().any(|slack| {
            let other = slack.terms().find(|own| own.0 == product).map(|own| own.1.clone());
            other.filter(|other| (other.signum() + factor.signum()).is_zero()).is_some_and(
                |other| {
                    let sum = &(number * &Poly::constant(other.abs()))
                        + &(&slack * &Poly::constant(factor.abs()));
                    self.is_bounded(&sum, capped, links - 1)
                },
            )
        })
    }
}

//! Confirms that invariants hold of each reachable marking.

use hashbrown::HashMap;
use itertools::Itertools;

use super::{Doubt, require};
use crate::base::{Budget, Spent};
use crate::rules::petri::{Invariant, Marking, Net, Transition};

/// Invariants that have been confirmed.
pub(super) struct Facts<'a>(Vec<Fact<'a>>);

enum Fact<'a> {
    Below(&'a [Marking]),
    /// The markings by their last places, and each weighting with its bound.
    Avoids(HashMap<Option<usize>, Vec<&'a Marking>>, Vec<(&'a Marking, u128)>),
}

impl<'a> Facts<'a> {
    pub fn confirm(net: &Net, all: &'a [Invariant], budget: &mut Budget) -> Result<Self, Doubt> {
        all.iter().map(|invariant| Fact::confirm(net, invariant, budget)).try_collect().map(Self)
    }

    /// Whether no reachable marking covers `marking`.
    pub fn exclude(&self, marking: &Marking, budget: &mut Budget) -> Result<bool, Spent> {
        let answers = self.0.iter().map(|fact| fact.excludes(marking, budget));
        answers.process_results(|mut answers| answers.any(|is_excluded| is_excluded))
    }
}

impl<'a> Fact<'a> {
    fn confirm(net: &Net, invariant: &'a Invariant, budget: &mut Budget) -> Result<Self, Doubt> {
        const BROKEN: &str = "a transition breaks an invariant";
        let fact = match invariant {
            Invariant::Below(markings) => {
                let fact = Self::Below(markings);
                for (marking, transition) in markings.iter().cartesian_product(&net.transitions) {
                    budget.charge(4)?;
                    if marking.covers(&transition.takes) {
                        require(!fact.excludes(&after(marking, transition), budget)?, BROKEN)?;
                    }
                }
                fact
            }
            Invariant::Avoids { markings, weights } => {
                for (weights, Transition { takes, gives }) in
                    weights.iter().cartesian_product(&net.transitions)
                {
                    budget.charge(20)?;
                    require(weigh(weights, gives) <= weigh(weights, takes), BROKEN)?;
                }
                let last = |marking: &Marking| marking.iter().next_back().map(|(place, _)| place);
                let lists = markings.iter().into_group_map_by(|marking| last(marking));
                let bounds = weights.iter().map(|weights| (weights, weigh(weights, &net.initial)));
                let fact = Self::Avoids(lists.into_iter().collect(), bounds.collect());
                for (marking, transition) in markings.iter().cartesian_product(&net.transitions) {
                    budget.charge(8)?;
                    let Transition { takes, gives } = transition;
                    if gives.iter().any(|(at, n)| marking.tokens(at) > 0 && n > takes.tokens(at)) {
                        let rest = marking.iter().map(|(at, n)| (at, n - n.min(gives.tokens(at))));
                        require(
                            fact.excludes(&rest.chain(takes.iter()).collect(), budget)?,
                            BROKEN,
                        )?;
                    }
                }
                fact
            }
        };
        require(!fact.excludes(&net.initial, budget)?, "an invariant is false at the start")?;
        Ok(fact)
    }

    fn excludes(&self, marking: &Marking, budget: &mut Budget) -> Result<bool, Spent> {
        match self {
            Self::Below(markings) => {
                budget.charge(4 * markings.len())?;
                Ok(!markings.iter().any(|greatest| greatest.covers(marking)))
            }
            Self::Avoids(lists, bounds) => {
                let places = marking.iter().map(|(place, _)| Some(place)).chain([None]);
                let lists = places.filter_map(|place| lists.get(&place));
                budget.charge(10 * bounds.len() + lists.clone().map(Vec::len).sum::<usize>())?;
                Ok(bounds.iter().any(|(weights, most)| weigh(weights, marking) > *most)
                    || lists.flatten().any(|least| marking.covers(least)))
            }
        }
    }
}

fn weigh(weights: &Marking, marking: &Marking) -> u128 {
    marking.iter().map(|(place, n)| u128::from(n) * u128::from(weights.tokens(place))).sum()
}

fn after(marking: &Marking, Transition { takes, gives }: &Transition) -> Marking {
    let rest = |(at, n)| (at, if n == Marking::UNBOUNDED { n } else { n - takes.tokens(at) });
    marking.iter().map(rest).chain(gives.iter()).collect()
}

//! Decides whether the two sides of a critical pair meet again.

use std::fmt;
use std::ops::ControlFlow;

use super::{Overlap, Reducer, State, System};
use crate::base::{Budget, Spent};
use crate::kernel::graph::{GraphSet, Host, Node};

/// Whether the two sides of a critical pair fold to a common graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Joinability {
    /// They do, even with the nodes that both first steps keep pinned.
    Strong,
    /// They do only with nothing pinned.
    Weak,
    /// They do not.
    NotJoinable,
    /// A limit was reached before this was known.
    Undecided,
}

impl fmt::Display for Joinability {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Strong => "strongly joinable",
            Self::Weak => "weakly joinable",
            Self::NotJoinable => "not joinable",
            Self::Undecided => "undecided",
        })
    }
}

/// A pair's label, or why it has none.
pub(crate) struct Judgement {
    pub label: Result<Joinability, Spent>,
    /// Whether [`Reducer::normalize`] takes the pinned sides to different graphs. Then the pinned
    /// joint graph has two normal forms, whatever the label.
    pub diverges: bool,
}

/// The working memory for judging pairs.
#[derive(Debug, Default)]
pub(crate) struct Joiner {
    sides: [Host; 2],
    reducer: Reducer,
    seen: GraphSet,
}

impl Joiner {
    /// `images` must be those of `overlap`.
    pub fn judge(
        &mut self,
        system: &System,
        overlap: Overlap,
        images: &[Vec<Node>; 2],
        budget: &mut Budget,
    ) -> Judgement {
        for (side, host) in self.sides.iter_mut().enumerate() {
            overlap.after_fold(side, images, host);
        }
        self.reducer.matcher.met_pin = false;
        match self.race(system, budget) {
            Ok(Race::Met) => Judgement { label: Ok(Joinability::Strong), diverges: false },
            Ok(race) => Judgement { label: self.search(system, race, budget), diverges: true },
            Err(spent) => Judgement { label: Err(spent), diverges: false },
        }
    }

    /// Compares one normal form of each side, which settles every pair of a confluent system.
    fn race(&mut self, system: &System, budget: &mut Budget) -> Result<Race, Spent> {
        let starts = self.sides.each_ref().map(Host::mark);
        let mut moved = false;
        for host in &mut self.sides {
            self.reducer.normalize(system, host, budget, |_| moved = true)?;
        }
        let alike = self.sides[0].fingerprint() == self.sides[1].fingerprint();
        if alike && self.sides_are_isomorphic(budget)? {
            return Ok(Race::Met);
        }
        self.sides.iter_mut().zip(starts).for_each(|(host, start)| host.undo(start));
        Ok(if moved { Race::Parted } else { Race::Stuck { alike } })
    }

    fn sides_are_isomorphic(&mut self, budget: &mut Budget) -> Result<bool, Spent> {
        self.seen.clear();
        self.seen.insert_host(&mut self.sides[0], budget)?;
        Ok(!self.seen.insert_host(&mut self.sides[1], budget)?.1)
    }

    fn search(
        &mut self,
        system: &System,
        race: Race,
        budget: &mut Budget,
    ) -> Result<Joinability, Spent> {
        if race == Race::Parted && self.meet(system, budget)? {
            return Ok(Joinability::Strong);
        }
        self.sides.iter_mut().for_each(|host| host.unpin_from(system.signature.globals));
        let met = match race {
            // No pin stood in the way of a fold, so the sides are still normal forms.
            Race::Stuck { alike } if !self.reducer.matcher.met_pin => {
                alike && self.sides_are_isomorphic(budget)?
            }
            _ => self.meet(system, budget)?,
        };
        Ok(if met { Joinability::Weak } else { Joinability::NotJoinable })
    }

    /// Whether any graph can be reached from both sides.
    fn meet(&mut self, system: &System, budget: &mut Budget) -> Result<bool, Spent> {
        let Self { sides: [first, second], reducer, seen } = self;
        seen.clear();
        reducer.explore(system, first, seen, budget, |_| ControlFlow::Continue(()))?;
        let from_first = seen.len();
        reducer.explore(system, second, seen, budget, |state| match state {
            State::Known(number) if number < from_first => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Race {
    Met,
    Parted,
    /// The sides differ and are normal forms already. They are `alike` if their fingerprints agree.
    Stuck {
        alike: bool,
    },
}

//! Expands states against a store that stands still, which is the part that threads share out.

use crate::base::budget::{Budget, Spent};
use crate::kernel::graph::NONE;
use crate::kernel::search::{Moves, Standing, Store, Walker, hash};

/// A [`Goal`](super::Goal) with its rule looked up.
#[derive(Clone, Copy)]
pub(super) enum Aim {
    Nothing,
    Standing(Standing),
    Rule(u32),
}

/// What came of expanding some states.
#[derive(Debug, Default)]
pub(super) struct Harvest {
    pub states: Vec<Expanded>,
    /// The rule and the target of each transition; `NONE` for a target that the store lacked.
    pub transitions: Vec<(u32, u32)>,
    /// For each of those: its hash, and its length followed by its code.
    pub hashes: Vec<u64>,
    pub codes: Vec<u64>,
    /// Why the next state was not expanded.
    pub spent: Option<Spent>,
}

#[derive(Debug)]
pub(super) struct Expanded {
    pub state: u32,
    pub standing: Standing,
    pub transitions: usize,
    pub is_goal: bool,
    /// Whether a linear run has passed some transitions by.
    pub skipped: bool,
}

pub(super) struct Worker<'a> {
    walker: Box<dyn Walker + 'a>,
    pub moves: Moves,
    hashes: Vec<u64>,
    budget: Budget,
    aim: Aim,
}

impl<'a> Worker<'a> {
    pub fn new(walker: Box<dyn Walker + 'a>, moves: Moves, budget: Budget, aim: Aim) -> Self {
        Self { walker, moves, hashes: Vec::new(), budget, aim }
    }

    pub fn harvest(
        &mut self,
        store: &Store,
        states: impl Iterator<Item = u32>,
        harvest: &mut Harvest,
    ) {
        harvest.states.clear();
        harvest.transitions.clear();
        harvest.hashes.clear();
        harvest.codes.clear();
        harvest.spent =
            states.into_iter().try_for_each(|state| self.expand(store, state, harvest)).err();
    }

    fn expand(&mut self, store: &Store, state: u32, harvest: &mut Harvest) -> Result<(), Spent> {
        let Self { walker, moves, hashes, budget, aim } = self;
        moves.clear();
        let standing = walker.expand(store.get(state), moves, budget)?;
        let is_goal = match *aim {
            Aim::Nothing => false,
            // The state of a GROOVE grammar with no rules is stuck, although it is not final.
            Aim::Standing(Standing::Final) if standing == Standing::Live => moves.len() == 0,
            Aim::Standing(wanted) => standing == wanted,
            Aim::Rule(rule) => walker.matches(rule, budget)?,
        };
        hashes.clear();
        hashes.extend((0..moves.len()).map(|index| hash(moves.get(index).1)));
        store.warm(hashes);
        for (index, &hash) in hashes.iter().enumerate() {
            let (rule, code) = moves.get(index);
            let target = if code.is_empty() { Some(state) } else { store.find(hash, code) };
            harvest.transitions.push((rule, target.unwrap_or(NONE)));
            if target.is_none() {
                harvest.hashes.push(hash);
                harvest.codes.push(code.len() as u64);
                harvest.codes.extend_from_slice(code);
            }
        }
        harvest.states.push(Expanded {
            state,
            standing,
            transitions: moves.len(),
            is_goal,
            skipped: moves.skipped,
        });
        Ok(())
    }
}

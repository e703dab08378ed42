//! Expands states against a store that stands still, which is the part that threads share out.

use super::store::{Store, hash};
use super::{Aim, Moves, Standing, Walker};
use crate::base::{Budget, Spent};
use crate::kernel::graph::NONE;

/// What came of expanding some states.
#[derive(Debug, Default)]
pub(super) struct Batch {
    pub states: Vec<Expanded>,
    /// The rule and the target of each transition; `NONE` for a target that the store lacked.
    pub transitions: Vec<(u32, u32)>,
    /// For each of those: its hash, and a word with its weight and its length followed by its code.
    pub hashes: Vec<u64>,
    pub codes: Vec<u64>,
    /// Why the next state was not expanded.
    pub spent: Option<Spent>,
}

impl Batch {
    /// Whether the search ends with it.
    pub fn is_last(&self) -> bool {
        self.spent.is_some() || self.states.last().is_some_and(|last| last.is_goal)
    }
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
    moves: Moves,
    hashes: Vec<u64>,
    budget: Budget,
    aim: Aim,
}

impl<'a> Worker<'a> {
    pub fn new(walker: Box<dyn Walker + 'a>, moves: Moves, budget: Budget, aim: Aim) -> Self {
        Self { walker, moves, hashes: Vec::new(), budget, aim }
    }

    pub fn expand_all(
        &mut self,
        store: &Store,
        states: impl Iterator<Item = u32>,
        batch: &mut Batch,
    ) {
        batch.states.clear();
        batch.transitions.clear();
        batch.hashes.clear();
        batch.codes.clear();
        for state in states {
            batch.spent = self.expand(store, state, batch).err();
            if batch.is_last() {
                break;
            }
        }
    }

    fn expand(&mut self, store: &Store, state: u32, batch: &mut Batch) -> Result<(), Spent> {
        let Self { walker, moves, hashes, budget, aim } = self;
        moves.clear();
        let standing = walker.expand(store.get(state), moves, budget)?;
        let is_goal = match *aim {
            Aim::Nothing => false,
            // A state with no move is stuck even if its space does not call it final.
            Aim::Standing(Standing::Final) if standing == Standing::Live => moves.len() == 0,
            Aim::Standing(Standing::Error) => standing.is_error(),
            Aim::Standing(wanted) => standing == wanted,
            Aim::Holds(proposition) => walker.holds(proposition, budget)?,
        };
        hashes.clear();
        hashes.extend((0..moves.len()).map(|index| hash(moves.get(index).1)));
        store.warm(hashes);
        for (index, &hash) in hashes.iter().enumerate() {
            let (rule, code) = moves.get(index);
            let target = if code.is_empty() { Some(state) } else { store.find(hash, code) };
            batch.transitions.push((rule, target.unwrap_or(NONE)));
            if target.is_none() {
                batch.hashes.push(hash);
                batch.codes.push(u64::from(moves.weight(index)) << 32 | code.len() as u64);
                batch.codes.extend_from_slice(code);
            }
        }
        batch.states.push(Expanded {
            state,
            standing,
            transitions: moves.len(),
            is_goal,
            skipped: moves.skipped,
        });
        Ok(())
    }
}

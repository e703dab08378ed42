//! The folds that lead on from a critical pair, each confirmed by the checker.

use std::ops::ControlFlow;

use super::{CriticalPair, Subject};
use crate::Error;
use crate::base::{Budget, Spent};
use crate::heaps::grammar::replay::{self, Move};
use crate::heaps::grammar::{Step, Witness};
use crate::kernel::graph::{GraphSet, Host, Node};
use crate::kernel::rewrite::{Fold, Joinability, Reducer, State};

/// For finding again how a pair joins: a few hundredths of a second.
const STEPS_TO_JOIN: u64 = 10_000_000;

impl CriticalPair<'_> {
    /// The two conflicting folds.
    ///
    /// # Errors
    ///
    /// If the checker rejects one, which is a bug.
    pub fn first_steps(&self) -> Result<[Step; 2], Error> {
        Ok(self.replay(self.first_moves())?.map(|mut steps| steps.remove(0)))
    }

    /// Two different normal forms of [`heap`](Self::heap). Every pair that is weakly joinable or not
    /// joinable has them, and some undecided ones do.
    ///
    /// # Errors
    ///
    /// If the checker cannot confirm the witness within its limit.
    pub fn witness(&self) -> Result<Option<Witness>, Error> {
        if !self.record.diverges {
            return Ok(None);
        }
        let Subject { grammar, options, .. } = self.subject;
        let joint = self.joint(&self.images());
        replay::witness(grammar, options.merge, &joint, &self.diverging()).map(Some)
    }

    /// A path from each side to a normal form: the same one if the pair is strongly joinable, and
    /// else those of its witness. `None` if the check or this search met a limit first.
    pub(crate) fn paths(&self) -> Result<Option<[Vec<Step>; 2]>, Error> {
        let moves = match self.joinability() {
            Joinability::Strong => self.joining(),
            _ => self.record.diverges.then(|| self.diverging()),
        };
        moves.map(|moves| self.replay(moves)).transpose()
    }

    fn replay(&self, moves: [Vec<Move>; 2]) -> Result<[Vec<Step>; 2], Error> {
        let Subject { grammar, options, .. } = self.subject;
        let joint = self.joint(&self.images());
        let [a, b] = moves.map(|moves| replay::steps(grammar, options.merge, &joint, &moves));
        Ok([a?, b?])
    }

    fn to_move(self, rule: usize, nodes: &[Node]) -> Move {
        self.subject.instances.to_move(&self.subject.grammar, rule, nodes)
    }

    fn first_moves(&self) -> [Vec<Move>; 2] {
        let images = self.images();
        [0, 1].map(|side| vec![self.to_move(self.record.rules[side], &images[side])])
    }

    pub(super) fn side(&self, side: usize) -> Host {
        let mut host = Host::default();
        self.overlap().after_fold(side, &self.images(), &mut host);
        host
    }

    /// Folds each side as the survey did first. Returns the moves, and whether they end alike.
    fn race(&self, budget: &mut Budget) -> Result<([Vec<Move>; 2], bool), Spent> {
        let (mut paths, mut reducer, mut ends) =
            (self.first_moves(), Reducer::default(), GraphSet::default());
        for (side, moves) in paths.iter_mut().enumerate() {
            let mut host = self.side(side);
            let record = |fold: Fold| moves.push(self.to_move(fold.rule, fold.nodes));
            reducer.normalize(&self.subject.system, &mut host, budget, record)?;
            ends.insert_host(&mut host, budget)?;
        }
        Ok((paths, ends.len() == 1))
    }

    fn diverging(&self) -> [Vec<Move>; 2] {
        let race = self.race(&mut Budget::with_timeout(None));
        race.expect("the budget has no bound, and the survey made the same folds").0
    }

    /// Folding terminates, so sides that meet at all have a normal form in common.
    fn joining(&self) -> Option<[Vec<Move>; 2]> {
        let mut budget = Budget::with_timeout(None).with_steps(STEPS_TO_JOIN);
        if let (paths, true) = self.race(&mut budget).ok()? {
            return Some(paths);
        }
        let (mut reducer, mut ends) = (Reducer::default(), GraphSet::default());
        let (mut paths, mut found, mut to_compare) =
            (Vec::<Vec<Move>>::new(), None, budget.clone());
        for (side, first) in self.first_moves().into_iter().enumerate() {
            let visit = |state: State| {
                let State::Normal(host, path) = state else { return ControlFlow::Continue(()) };
                let folds = path.folds().map(|fold| self.to_move(fold.rule, fold.nodes));
                let moves = first.iter().cloned().chain(folds).collect();
                // One side reaches each of its normal forms once, so a known one is the other's.
                match ends.insert_host(&mut host.clone(), &mut to_compare) {
                    Ok((_, true)) => paths.push(moves),
                    Ok((known, false)) => found = Some([paths[known].clone(), moves]),
                    Err(_) => return ControlFlow::Break(()),
                }
                if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let (system, seen) = (&self.subject.system, &mut GraphSet::default());
            reducer.explore(system, &mut self.side(side), seen, &mut budget, visit).ok()?;
        }
        found
    }
}

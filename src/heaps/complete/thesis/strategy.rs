//! In which order a search tries its moves.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::{Candidate, Search};
use crate::Grammar;

/// A way to look for a candidate with a low loss.
pub trait Strategy: Send + Sync {
    /// The best candidate that it finds. That is `start`, or one that `search` accepts.
    fn run(&self, search: &Search, start: Candidate) -> Candidate;
}

/// The thesis's Algorithms 3 and 4: takes the first change that lowers the loss, and stays with a
/// move for as long as it has one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Greedy;

impl Strategy for Greedy {
    fn run(&self, search: &Search, mut best: Candidate) -> Candidate {
        // `stuck` counts the moves that are known to have nothing for `best`.
        let (mut loss, mut current, mut stuck) = (search.loss(&best), 0, 0);
        while loss > 0 && stuck < search.moves() {
            let is_better = |next: &Candidate| search.loss(next) < loss && search.accepts(next);
            let better = search.successors(&best, current).find(is_better);
            match better {
                Some(next) => (loss, stuck, best) = (search.loss(&next), 0, next),
                None => (current, stuck) = ((current + 1) % search.moves(), stuck + 1),
            }
        }
        best
    }
}

/// The search of the thesis's section 6.2.2: always goes on from the candidate with the lowest loss
/// that it has not gone on from. So it can take back a change, and pass through worse grammars.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct BestFirst {
    patience: usize,
}

/// The worst candidates are forgotten where more than these wait.
const MOST_WAITING: usize = 256;

impl Default for BestFirst {
    fn default() -> Self {
        Self { patience: 2_000 }
    }
}

impl BestFirst {
    /// With a patience of 2,000 grammars.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many grammars to try after the last improvement.
    pub fn patience(self, grammars: usize) -> Self {
        Self { patience: grammars }
    }
}

impl Strategy for BestFirst {
    fn run(&self, search: &Search, start: Candidate) -> Candidate {
        let (mut least, mut improved) = (search.loss(&start), search.tried());
        let mut seen = HashSet::<_>::from_iter([key(start.grammar())]);
        let (mut best, mut waiting) = (start.clone(), BTreeMap::from([((least, 0), start)]));
        while let Some((_, from)) = waiting.pop_first().filter(|_| least > 0) {
            for next in (0..search.moves()).flat_map(|index| search.successors(&from, index)) {
                let place = (search.loss(&next), search.tried());
                let has_room = waiting.len() < MOST_WAITING
                    || waiting.last_key_value().is_some_and(|(last, _)| place < *last);
                if has_room && seen.insert(key(next.grammar())) && search.accepts(&next) {
                    if place.0 < least {
                        ((least, improved), best) = (place, next.clone());
                    }
                    waiting.insert(place, next);
                }
                if waiting.len() > MOST_WAITING {
                    waiting.pop_last();
                }
                if least == 0 || search.tried() - improved >= self.patience {
                    return best;
                }
            }
        }
        best
    }
}

/// The same for grammars that differ only in the order of their rules.
fn key(grammar: &Grammar) -> Vec<String> {
    let rules = grammar.rules().iter().map(|rule| format!("{} {}", rule.head_text(), rule.body));
    let mut lines = Vec::from_iter(rules.chain(grammar.blocked().iter().map(ToString::to_string)));
    lines.sort_unstable();
    lines
}

//! The set of states, numbered in the order in which they came.

use std::time::Duration;

use crate::base::{Budget, Spent};
use crate::kernel::graph::mix;

/// A slot of the table has the place of a record, plus one, in so many bits, and a part of its
/// hash in the others.
const PLACE_BITS: u32 = 40;

/// Roughly, to enter one state into a larger table.
const TIME_TO_MOVE: Duration = Duration::from_nanos(100);

/// States are equal only if all their words are.
#[derive(Debug)]
pub(crate) struct Store {
    /// For each state, a word with its length and its number, and then its code.
    records: Vec<u64>,
    places: Vec<usize>,
    /// Open addressing, with a power of two of slots, so that a search costs two cache misses.
    table: Vec<u64>,
}

#[inline]
pub(crate) fn hash(code: &[u64]) -> u64 {
    code.iter().fold(0, |hash, &word| mix(hash, word))
}

impl Default for Store {
    fn default() -> Self {
        Self { records: Vec::new(), places: Vec::new(), table: vec![0; 1024] }
    }
}

impl Store {
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// The memory in use once a code of this length has been added.
    pub fn bytes_with(&self, length: usize) -> usize {
        let slots = self.table.len() << u32::from(self.is_full());
        8 * (self.records.len() + length + self.places.len() + slots)
    }

    /// Fails if the next state makes the table grow, and the time would run out during that.
    #[inline]
    pub fn check_time_to_grow(&self, budget: &Budget) -> Result<(), Spent> {
        let needed = || TIME_TO_MOVE * self.len() as u32;
        if self.is_full() && budget.time_left(needed()) < needed() {
            Err(Spent::Time)
        } else {
            Ok(())
        }
    }

    fn is_full(&self) -> bool {
        8 * self.len() >= 5 * self.table.len()
    }

    pub fn get(&self, state: u32) -> &[u64] {
        self.record(self.places[state as usize]).1
    }

    #[inline]
    fn record(&self, place: usize) -> (u32, &[u64]) {
        let head = self.records[place];
        (head as u32, &self.records[place + 1..][..(head >> 32) as usize])
    }

    /// Starts to fetch what searches for these hashes will read, all at once and not in turn.
    #[inline]
    pub fn warm(&self, hashes: &[u64]) {
        let slot = |&hash: &u64| self.table[hash as usize & (self.table.len() - 1)];
        let places = hashes.iter().map(slot).map(|slot| slot as usize & ((1 << PLACE_BITS) - 1));
        let word = |place: usize| self.records.get(place).copied().unwrap_or(0);
        std::hint::black_box(places.fold(0, |sum, place| sum ^ word(place) ^ word(place + 8)));
    }

    #[inline]
    pub fn find(&self, hash: u64, code: &[u64]) -> Option<u32> {
        let mut index = hash as usize;
        loop {
            let slot = self.table[index & (self.table.len() - 1)];
            let place = (slot as usize & ((1 << PLACE_BITS) - 1)).checked_sub(1)?;
            if (slot ^ hash) >> PLACE_BITS == 0 {
                let (state, other) = self.record(place);
                if other == code {
                    return Some(state);
                }
            }
            index = index.wrapping_add(1);
        }
    }

    /// Adds a code that is not there yet.
    pub fn add(&mut self, hash: u64, code: &[u64]) -> u32 {
        if self.is_full() {
            let slots = 2 * std::mem::take(&mut self.table).len();
            self.table = vec![0; slots];
            for state in 0..self.len() {
                self.enter(self::hash(self.get(state as u32)), self.places[state]);
            }
        }
        let (state, place) = (self.len() as u32, self.records.len());
        self.places.push(place);
        self.records.push((code.len() as u64) << 32 | u64::from(state));
        self.records.extend_from_slice(code);
        self.enter(hash, place);
        state
    }

    #[inline]
    fn enter(&mut self, hash: u64, place: usize) {
        let mask = self.table.len() - 1;
        let mut index = hash as usize & mask;
        while self.table[index] != 0 {
            index = (index + 1) & mask;
        }
        self.table[index] = hash >> PLACE_BITS << PLACE_BITS | (place as u64 + 1);
    }
}

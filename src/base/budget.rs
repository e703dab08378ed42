//! What a search may spend: steps, which are the same on every run, and time, which is not.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Why a search stopped before its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spent {
    Steps,
    Time,
}

impl Spent {
    /// In words. Each search has its own for the steps.
    pub fn reason(self, steps: &str) -> &str {
        if self == Self::Time { "the time ran out" } else { steps }
    }
}

/// A number of steps and a deadline. Searches charge it as they go and stop with [`Spent`].
#[derive(Clone, Debug)]
pub(crate) struct Budget {
    /// Steps that may be taken before the next look at the clock.
    at_hand: i64,
    reserve: u64,
    deadline: Option<Instant>,
    interrupt: Option<Arc<AtomicBool>>,
}

/// Mostly a tenth of a millisecond of work, but a step of a huge rule costs a thousand times more.
const STEPS_BETWEEN_CLOCK_READINGS: u64 = 1 << 14;

impl Budget {
    /// A budget with no bound on steps.
    pub fn with_timeout(timeout: Option<Duration>) -> Self {
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        Self { at_hand: 0, reserve: u64::MAX, deadline, interrupt: None }
    }

    /// Makes the time run out as soon as `interrupt` is set.
    pub fn until(self, interrupt: Option<Arc<AtomicBool>>) -> Self {
        Self { interrupt, ..self }
    }

    /// A new budget of `steps` with the same deadline.
    pub fn with_steps(&self, steps: u64) -> Self {
        let at_hand = steps.min(STEPS_BETWEEN_CLOCK_READINGS);
        Self { at_hand: at_hand as i64, reserve: steps - at_hand, ..self.clone() }
    }

    /// A copy with this share of the time that is left.
    pub fn with_share(&self, share: f64) -> Self {
        let now = Instant::now();
        let deadline =
            self.deadline.map(|end| now + end.saturating_duration_since(now).mul_f64(share));
        Self { deadline, ..self.clone() }
    }

    #[inline]
    pub fn charge(&mut self, steps: usize) -> Result<(), Spent> {
        self.at_hand -= steps as i64;
        if self.at_hand < 0 { self.refill() } else { Ok(()) }
    }

    pub fn steps_left(&self) -> u64 {
        self.reserve.saturating_add_signed(self.at_hand)
    }

    /// Runs `work` on at most `steps` of this budget.
    pub fn lend<T>(&mut self, steps: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let lent = steps.min(self.steps_left());
        // The part reads the clock when the whole would have.
        let at_hand = lent.min(self.at_hand.max(0) as u64);
        let mut part = Self { at_hand: at_hand as i64, reserve: lent - at_hand, ..self.clone() };
        let outcome = work(&mut part);
        // If that was all, the next charge says so.
        let _ = self.charge((lent - part.steps_left()) as usize);
        outcome
    }

    /// The time until the deadline, or `most` if that is less.
    pub fn time_left(&self, most: Duration) -> Duration {
        let left = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        left.map_or(most, |left| left.min(most))
    }

    pub fn check_time(&self) -> Result<(), Spent> {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let is_interrupted = self.interrupt.as_ref().is_some_and(|flag| flag.load(Relaxed));
        if is_late || is_interrupted { Err(Spent::Time) } else { Ok(()) }
    }

    /// Once this has failed, so does each later charge.
    #[cold]
    fn refill(&mut self) -> Result<(), Spent> {
        self.check_time()?;
        let drawn = self.reserve.min(self.at_hand.unsigned_abs() + STEPS_BETWEEN_CLOCK_READINGS);
        self.reserve -= drawn;
        self.at_hand += drawn as i64;
        if self.at_hand < 0 { Err(Spent::Steps) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::{Budget, Duration, Spent};

    #[test]
    fn time_that_has_run_out_stays_so_when_steps_are_lent() {
        let mut budget = Budget::with_timeout(Some(Duration::ZERO));
        for _ in 0..2 {
            assert_eq!(budget.lend(100, |part| part.charge(1)), Err(Spent::Time));
            assert_eq!(budget.charge(1), Err(Spent::Time));
        }
    }
}

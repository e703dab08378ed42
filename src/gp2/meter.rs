//! Counts the steps of a run as its user does, beside the budget that its searches charge.

use super::apply::Halt;
use crate::analysis::{Run, RunOptions};
use crate::budget::Budget;
use crate::{Error, limits};

/// So many commands in a row that apply no rule count as one step.
const IDLE_COMMANDS: u64 = 16;

/// What a run has found and spent.
pub(super) struct Meter<'a> {
    pub options: &'a RunOptions,
    pub run: Run,
    pub budget: Budget,
    idle: u64,
}

impl<'a> Meter<'a> {
    pub fn new(options: &'a RunOptions, budget: Budget) -> Self {
        Self { options, run: Run::default(), budget, idle: 0 }
    }

    pub fn count_command(&mut self) -> Result<(), Halt> {
        self.budget.charge(8)?;
        self.idle += 1;
        if self.idle > IDLE_COMMANDS { self.count_step() } else { Ok(()) }
    }

    pub fn count_step(&mut self) -> Result<(), Halt> {
        self.idle = 0;
        Ok(self.run.count_step(self.options)?)
    }

    pub fn check_size(&mut self, size: usize) -> Result<(), Halt> {
        if self.run.has_room(&limits::RUN_SIZE, size) { Ok(()) } else { Err(Halt::Full) }
    }

    pub fn stop(&mut self, halt: Halt) -> Result<(), Error> {
        match halt {
            Halt::Spent(spent) => self.run.incomplete = Some(self.options.limit_reached(spent)),
            Halt::Full => {}
            Halt::Error(error) => return Err(error),
        }
        Ok(())
    }
}

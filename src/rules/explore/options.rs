//! How to explore, and why an exploration stopped.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// The order in which states are expanded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// Nearest first, on all threads. Traces are shortest.
    #[default]
    BreadthFirst,
    /// Newest first.
    DepthFirst,
    /// One run, which takes the first transition of each state until it ends or closes a cycle.
    Linear,
}

/// The kind of state to look for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// A final state: no rule that transforms applies.
    Deadlock,
    /// A state that breaks a constraint of the grammar.
    Error,
    /// A state in which the rule with this name matches, whatever its priority.
    Match(String),
}

/// Why an exploration has left something out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Halt {
    /// The bound on states.
    States,
    /// The bound on depth.
    Depth,
    /// The timeout, or an interrupt.
    Time,
    /// The bound on memory.
    Memory,
    /// The goal was found.
    Found,
    /// A linear run passed other transitions by.
    Linear,
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::States => "the bound on states was reached",
            Self::Depth => "the bound on depth was reached",
            Self::Time => "the time ran out",
            Self::Memory => "the bound on memory was reached",
            Self::Found => "the search stopped at what it was to find",
            Self::Linear => "a linear run takes one transition from each state",
        })
    }
}

/// How far an exploration has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The states that are known.
    pub states: usize,
    /// Those of them that are yet to be expanded.
    pub open: usize,
    /// The transitions that are known.
    pub transitions: u64,
}

/// Options of [`Model::explore`](crate::Model::explore).
#[derive(Clone)]
pub struct ExploreOptions {
    pub(super) order: Order,
    pub(crate) goal: Option<Goal>,
    pub(super) max_states: usize,
    pub(super) max_depth: usize,
    pub(super) max_memory: usize,
    pub(super) timeout: Option<Duration>,
    pub(super) interrupt: Option<Arc<AtomicBool>>,
    pub(super) keeps_transitions: bool,
    pub(super) progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Default for ExploreOptions {
    fn default() -> Self {
        Self {
            order: Order::default(),
            goal: None,
            max_states: MOST_STATES,
            max_depth: usize::MAX,
            max_memory: 4_000_000_000,
            timeout: None,
            interrupt: None,
            keeps_transitions: false,
            progress: None,
        }
    }
}

const MOST_STATES: usize = u32::MAX as usize - 1;

impl ExploreOptions {
    /// Breadth-first, to the end or until the states take 4 GB.
    pub fn new() -> Self {
        Self::default()
    }

    /// The order of the search.
    pub fn order(self, order: Order) -> Self {
        Self { order, ..self }
    }

    /// Stops at the first such state.
    pub fn find(self, goal: Goal) -> Self {
        Self { goal: Some(goal), ..self }
    }

    /// Stops when there would be more states. The start state is always kept.
    pub fn max_states(self, states: usize) -> Self {
        Self { max_states: states.min(MOST_STATES), ..self }
    }

    /// Leaves out the states that the search reaches only after more transitions.
    pub fn max_depth(self, max_depth: usize) -> Self {
        Self { max_depth, ..self }
    }

    /// Stops when the states and the kept transitions would take more bytes, or the transitions
    /// out of one state a quarter of that.
    pub fn max_memory(self, bytes: usize) -> Self {
        Self { max_memory: bytes.min(1 << 42), ..self }
    }

    /// Stops after so long.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Stops as soon as `flag` is set, as if the time had run out.
    pub fn interrupt(self, flag: Arc<AtomicBool>) -> Self {
        Self { interrupt: Some(flag), ..self }
    }

    /// Keeps the transitions, at 12 bytes each, to be written or drawn. Otherwise they are counted.
    pub fn keep_transitions(self, keeps_transitions: bool) -> Self {
        Self { keeps_transitions, ..self }
    }

    /// Calls `progress` often, so it should be quick.
    pub fn progress(self, progress: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(progress)), ..self }
    }
}

impl fmt::Debug for ExploreOptions {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("ExploreOptions")
            .field("order", &self.order)
            .field("goal", &self.goal)
            .finish_non_exhaustive()
    }
}

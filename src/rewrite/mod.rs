//! Rules that fold a pattern into one edge: normal forms, critical pairs and joinability.
//!
//! Nothing here knows of heaps, NULL, merged instances or names. Every system must terminate.

mod index;
mod join;
mod overlap;
mod reduce;
mod rule;
mod search;
mod stats;

pub(crate) use index::{OverlapIndex, Seed};
pub use join::Joinability;
pub(crate) use join::Joiner;
pub(crate) use overlap::Overlap;
pub(crate) use reduce::{Fold, Reducer, State};
pub(crate) use rule::{Rule, System};
pub(crate) use search::OverlapSearch;
pub use stats::{Level, Stats};

//! Normal forms, critical pairs, joinability and termination. Nothing here knows of heaps or names.
//!
//! `glue`, `tree`, `cases` and `weights` serve rules of any kind. The rest is for terminating rules that
//! fold a pattern into one edge, of which there may be very many.

mod alike;
mod cases;
mod glue;
mod index;
mod join;
mod overlap;
mod reduce;
mod rule;
mod search;
mod stats;
mod tree;
mod verdict;
mod weights;

pub(crate) use alike::isomorphisms;
pub(crate) use cases::{Case, Cases, Failure};
pub(crate) use glue::glue;
pub(crate) use index::{OverlapIndex, Seed};
pub use join::Joinability;
pub(crate) use join::Joiner;
pub(crate) use overlap::Overlap;
pub(crate) use reduce::{Fold, Reducer, State};
pub(crate) use rule::{Rule, System};
pub(crate) use search::OverlapSearch;
pub use stats::{Level, Stats};
pub(crate) use tree::{Move, Path, Rules, diverge};
pub use verdict::{PairCounts, Verdict};
pub(crate) use weights::{Change, Descent, UNBOUNDED};

//! Proves that a rewriting system never reaches a bad graph, by unfolding it to a Petri graph.
//!
//! ```
//! use grafold::{Format, Model};
//! use grafold::petri::{Never, Safety, VerifyOptions};
//!
//! let rules = "start Token(a) Next(a,a)
//!              rule grow: Next(x,z) => Next(x,y) Next(y,z)
//!              rule pass: Token(x) Next(x,y) => Next(x,y) Token(y)";
//! let model = Model::parse(rules, Format::Gts, "ring.gts", None)?;
//! let never = Never::new().graphs("start Token(a) Token(b)", Format::Gts, "two.gts")?;
//! assert_eq!(model.verify(&never, &VerifyOptions::new())?.verdict(), Safety::Safe);
//! # Ok::<(), grafold::Error>(())
//! ```
//!
//! [`VerifyOptions`] takes another [`Matcher`], [`Coverability`] or [`Refinement`]. None of them
//! can make a verdict wrong, as a separate checker confirms each Petri graph that is a proof.

mod approximation;
mod bad;
mod causality;
mod checker;
mod cover;
mod covering;
mod detour;
mod history;
mod matcher;
mod net;
mod never;
mod options;
mod outcome;
mod part;
mod path;
mod precision;
mod prefix;
mod refine;
mod replay;
mod resolve;
mod search;
#[cfg(test)]
mod tests;
mod unfold;
mod verify;
mod view;

pub use self::cover::{BackwardReachability, Coverability, CoverabilityGraph, Coverage, Invariant};
pub use self::matcher::{Backtracking, Matcher, OnMatch, Shape};
pub use self::net::{Effort, Exhausted, Marking, Net, Transition};
pub(crate) use self::never::Expression;
pub use self::never::Never;
pub use self::options::VerifyOptions;
pub use self::outcome::{Outcome, Round, Trace, Verification};
pub(crate) use self::path::{Automaton, State};
pub use self::precision::Precision;
pub use self::prefix::{Prefix, PrefixOptions};
pub use self::refine::{ByCounterexample, ByDepth, Obstacle, Refinement, SpuriousRun};
pub use self::view::PetriGraph;
pub use crate::kernel::search::Safety;

//! Rewriting graphs whose labels have variables.
//!
//! Each question on such labels is answered yes, no, or with a split of the case into parts that
//! know more. Matching by such splits is unification; deciding conditions by them gives the path
//! constraints.

mod case;
mod division;
mod evaluate;
mod facts;
mod instance;
mod measure;
mod pairs;
mod prover;
mod show;
mod term;

pub(super) use self::case::Symbolic;
pub(super) use self::instance::matched_by;
pub(super) use self::measure::{divides_by_zero, termination};
pub(super) use self::pairs::{Pair, critical_pairs};

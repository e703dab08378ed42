//! Rewriting graphs whose labels have variables.

mod case;
mod counters;
mod evaluate;
mod instance;
mod label;
mod links;
mod measure;
mod pairs;
mod show;

pub(super) use self::case::Symbolic;
pub(super) use self::instance::matched_by;
pub(super) use self::measure::{divides_by_zero, termination};
pub(super) use self::pairs::{Pair, critical_pairs};

//! Hypergraphs over small integers: storing, editing, matching and comparing them.
//!
//! Nothing here knows of heaps, rules or names.

mod append;
mod canonical;
mod form;
mod host;
mod hypergraph;
mod incidence;
mod matcher;
mod morphism;
mod partition;
mod pattern;
mod plan;
mod route;
mod search;
mod set;
mod snapshot;
mod symmetry;

pub(crate) use append::Append;
pub(crate) use canonical::Canonizer;
pub(crate) use host::{Host, Mark};
pub(crate) use hypergraph::{Color, EdgeId, Graph, Label, NONE, Node, Port};
pub(crate) use incidence::Tentacle;
pub(crate) use matcher::{Match, Matcher, PatternSet};
pub(crate) use morphism::{Bounds, Item, Morphism};
pub(crate) use pattern::{Pattern, Signature};
pub(crate) use plan::Plan;
pub(crate) use route::Route;
pub(crate) use search::{Kin, Search, Stop, Visitor};
pub(crate) use set::GraphSet;
pub(crate) use symmetry::Symmetry;

/// Folds `value` into the hash `state`. Hashes here are the same on every run and machine.
#[inline]
pub(crate) fn mix(state: u64, value: u64) -> u64 {
    let product = u128::from(state ^ value ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

//! The shape of a graph in Attestor's JSON, for reading and writing.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::base::Name;
use crate::heaps::grammar::MergePattern;

/// The one key of a grammar that limits folding. Attestor loads only a list, so it cannot take such
/// a grammar for a plain one.
pub(super) const LIMITED: &str = "limited";

/// A right-hand side or a heap.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, expecting = "an object with `nodes`, `externals`, `selectors` and `hyperedges`")]
pub(super) struct Graph {
    pub nodes: Vec<Nodes>,
    pub externals: SmallVec<[usize; 4]>,
    pub variables: Vec<Variable>,
    pub selectors: Vec<Selector>,
    pub hyperedges: Vec<Hyperedge>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub abstraction: Option<Abstraction>,
    #[serde(flatten, skip_serializing)]
    pub unknown: BTreeMap<Name, IgnoredAny>,
}

/// `number` nodes of one type.
#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object with `type` and `number`")]
pub(super) struct Nodes {
    #[serde(rename = "type")]
    pub ty: Name,
    #[serde(default = "one")]
    pub number: usize,
    /// Ours; Attestor ignores it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Name>,
    #[serde(flatten, skip_serializing)]
    pub unknown: BTreeMap<Name, IgnoredAny>,
}

fn one() -> usize {
    1
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object with `name` and `target`")]
pub(super) struct Variable {
    pub name: Name,
    pub target: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object with `label`, `origin` and `target`")]
pub(super) struct Selector {
    pub label: Name,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub annotation: Option<Name>,
    pub origin: usize,
    pub target: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object with `label` and `tentacles`")]
pub(super) struct Hyperedge {
    pub label: Name,
    #[serde(default)]
    pub tentacles: SmallVec<[usize; 4]>,
    #[serde(default, skip_serializing)]
    pub index: Vec<IgnoredAny>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Keyword {
    All,
    None,
}

#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "`abstraction` must be \"all\", \"none\" or a list such as [[0,1,0]]"
)]
pub(super) enum Abstraction {
    Keyword(Keyword),
    Only(Vec<MergePattern>),
}

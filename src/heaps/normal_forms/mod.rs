//! Properties of heap grammars, their normal forms, and unfolding.
//!
//! The language of a nonterminal is the set of concrete graphs that it derives and that are heaps.

mod bounds;
mod builder;
mod cases;
mod clash;
mod context;
mod cut;
mod enumerate;
mod expansion;
mod expose;
mod findings;
mod greibach;
mod identify;
mod increasing;
mod judge;
mod local;
mod normalize;
mod outline;
mod properties;
mod replace;
mod set;
mod signature;
mod split;
mod symbols;
mod unfold;
mod work;

pub(crate) use bounds::Effort;
pub(crate) use builder::{Names, Piece, assemble};
pub use expansion::Expansion;
pub use findings::Finding;
pub(crate) use increasing::is_increasing;
pub use normalize::{NormalForm, NormalStep, NormalizeOptions, Normalized};
pub use properties::{Profile, Properties, Property, PropertyOptions, TentacleType};
pub(crate) use set::HeapSet;
pub(crate) use signature::{Signature, Signatures};
pub use unfold::{UnfoldOptions, Unfolded};

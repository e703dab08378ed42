//! The one search through states.

mod space;
mod store;

pub(crate) use space::{Detail, Moves, Space, Standing, Walker};
pub(crate) use store::{Store, hash};

//! Graphs whose attributes and subtypes are variables, and the steps of rules on them.

mod clash;
mod counters;
mod instance;
mod records;
mod sample;
mod show;
mod step;
mod terms;

pub(super) use self::instance::Instance;
pub(super) use self::records::{Layout, Record, State, resolve};
pub(super) use self::sample::Sampler;
pub(super) use self::step::{Call, Test};

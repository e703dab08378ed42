//! The verdict on what can be reached.

use std::fmt;

/// Whether something bad can happen: a bad graph, or a run that breaks a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Safety {
    /// Nothing can, by any number of steps.
    Safe,
    /// Neither answer was shown.
    Unknown,
    /// It can, as a run shows.
    Unsafe,
}

impl fmt::Display for Safety {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Safe => "safe",
            Self::Unknown => "unknown",
            Self::Unsafe => "unsafe",
        })
    }
}

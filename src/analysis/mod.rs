//! Confluence by critical pairs and termination, and runs, for a [`System`](crate::System) or a
//! [`Program`](crate::Program).

mod derivation;
mod meter;
mod options;
mod result;
mod run;
mod survey;

pub use self::derivation::{Application, Fork};
pub(crate) use self::derivation::{Marked, Show, ShownRule};
pub(crate) use self::meter::{Halt, Meter};
pub use self::options::AnalysisOptions;
pub(crate) use self::options::{listed, positions};
pub(crate) use self::result::Witness;
pub use self::result::{Analysis, AnalyzedPair, RuleSet};
pub use self::run::{Run, RunOptions};
pub(crate) use self::survey::{Judged, MOST_PAIRS, Theory};

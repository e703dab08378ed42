//! From the critical pairs of a system or a program, and a proof of termination, to a verdict.

mod options;
mod result;
mod survey;

pub use self::options::AnalysisOptions;
pub(crate) use self::options::positions;
pub(crate) use self::result::Witness;
pub use self::result::{Analysis, AnalyzedPair, RuleSet};
pub(crate) use self::survey::{Judged, MOST_PAIRS, Theory};

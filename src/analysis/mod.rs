//! Confluence by critical pairs and termination, for any kind of rule that brings a [`Theory`].

mod derivation;
mod options;
mod result;
mod run;
mod survey;
mod verdict;

pub use self::derivation::{Application, Fork};
pub(crate) use self::derivation::{Marked, Show, ShownRule};
pub use self::options::AnalysisOptions;
pub(crate) use self::options::positions;
pub(crate) use self::result::Witness;
pub use self::result::{Analysis, AnalyzedPair, RuleSet};
pub use self::run::{Run, RunOptions};
pub(crate) use self::survey::{Judged, MOST_PAIRS, Theory};
pub use self::verdict::{PairCounts, Verdict};

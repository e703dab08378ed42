//! Decides whether a heap grammar is backward confluent, and shows a heap that proves it if not.
//!
//! A heap grammar describes data structures by hyperedge replacement rules. A verifier applies them
//! backwards, *folding* a heap into a smaller abstract one. The grammar is *backward confluent* if
//! the order of folds never matters.
//!
//! ```
//! use grafold::{CheckOptions, Format, Grammar, Verdict};
//!
//! let mut rules = String::from(
//!     "L(a,b) -> a.next=b b.prev=a
//!      L(a,b) -> a.next=x x.prev=a L(x,b)",
//! );
//! let grammar = Grammar::parse(&rules, Format::Hrg, "dll.hrg")?;
//! let result = grammar.check(&CheckOptions::new())?;
//! assert_eq!(result.verdict(), Verdict::NotConfluent);
//!
//! let witness = result.witness().unwrap();
//! assert_eq!(witness.heap().to_string(), "@v1=a @v2=c a.next=b b.prev=a L(b,c)");
//! for derivation in witness.derivations() {
//!     let rule = &grammar.rules()[derivation.steps()[0].rule()];
//!     println!("{rule} ({}) leads to {}", rule.place(), derivation.normal_form());
//! }
//!
//! rules.push_str("\n L(a,b) -> L(a,x) L(x,b)");
//! let repaired = Grammar::parse(&rules, Format::Hrg, "dll.hrg")?;
//! assert_eq!(repaired.check(&CheckOptions::new())?.verdict(), Verdict::Confluent);
//! # Ok::<(), grafold::Error>(())
//! ```
//!
//! Everything starts from a [`Grammar`]: [`open`](Grammar::open) or [`parse`](Grammar::parse) one,
//! then [`check`](Grammar::check) it, [`fold`](Grammar::fold) a heap with it, or
//! [`write`](Grammar::write) it in another [`Format`]. [`Confluence::report`] and
//! [`Grammar::draw`] make pictures. [`Grammar::complete`] repairs a grammar; [`Grammar::entails`],
//! [`Grammar::equivalence`] and [`Problem::solve`] ask the prover. Large jobs use the current rayon
//! pool.
//!
//! Other kinds of rules start from a [`System`] (`.gts`, AGG's `.ggx`), a GP 2 [`Program`], a
//! [`Model`] whose states are to be explored, or [`petri::PlainRules`] that are to be proved safe.
//!
//! The `grafold` command is behind the default feature `cli`.

mod analysis;
mod budget;
mod complete;
mod draw;
mod entail;
mod error;
mod explore;
mod formats;
mod gp2;
mod graph;
mod groove;
mod heap;
mod host_graph;
mod limits;
mod logic;
mod names;
mod normal;
mod parallel;
pub mod petri;
mod report;
mod rewrite;
mod smt;
mod state;
mod system;
mod translate;
mod words;

pub use analysis::{
    Analysis, AnalysisOptions, AnalyzedPair, Application, Fork, PairCounts, RuleSet, Run,
    RunOptions, Verdict,
};
pub use complete::{
    Algorithm, BestFirst, Candidate, Change, CompleteOptions, Completion, Greedy, Heuristic,
    Language, Loss, Move, NormalForms, Requirement, Search, Strategy,
};
pub use entail::{Comparison, Entailment, Equivalence, ProveOptions, Validity};
pub use error::{Error, ErrorKind, Place};
pub use explore::{
    ExploreOptions, Goal, Halt, Model, Order, Progress, StateSpace, Trace, TraceStep,
};
pub use formats::{Format, LtsFormat, Written};
pub use gp2::Program;
pub use heap::check::{Cause, CheckOptions, Confluence, CriticalPair, Heaps};
pub use heap::{Derivation, FoldOptions, Folded, Grammar, Heap, Merge, Rule, Step, Witness};
pub use host_graph::HostGraph;
pub use logic::Problem;
pub use normal::{
    Expansion, Finding, NormalForm, NormalStep, NormalizeOptions, Normalized, Profile, Properties,
    Property, PropertyOptions, TentacleType, UnfoldOptions, Unfolded,
};
pub use report::{Medium, ReportOptions, Simulator};
pub use rewrite::{Joinability, Level, Stats};
pub use smt::{Answer, EmbeddedSolver, ExternalSolver, Query, Solver};
pub use system::{ConflictCell, ConflictKind, ConflictOptions, Conflicts, System};
pub use translate::{SymbolicOptions, SymbolicRule, SymbolicRules};

//! Values with variables, for the labels of GP 2 and the attributes of systems alike.
//!
//! Each question on such values is answered yes, no, or with a split of the case into parts that
//! know more. Matching by such splits is unification; deciding conditions by them gives the path
//! constraints.

mod division;
mod facts;
mod headroom;
mod prover;
mod term;
mod text;

pub(crate) use self::facts::{Facts, Kind, Outside, Split};
pub(crate) use self::headroom::{Heading, Shift, Step, headroom};
pub(crate) use self::prover::{All, Halt, Outcomes, Prover, Reply, any_case, each_case};
pub(crate) use self::term::{Piece, Pieces, Sort, is_many, length, weight};
pub(crate) use self::text::{is_strict, letter};

//! Integer arithmetic, and the solvers that decide it.

mod embedded;
mod equalities;
mod external;
mod oracle;
mod poly;
mod unbounded;

use std::fmt;
use std::time::Duration;

use itertools::Itertools;
use num_bigint::BigInt;
use num_traits::Signed;

pub use self::embedded::EmbeddedSolver;
pub use self::external::ExternalSolver;
pub(crate) use self::oracle::{Oracle, Outcome};
pub(crate) use self::poly::{Literal, Monomial, Poly, Relation, Variable};

/// Decides whether integers can satisfy a [`Query`].
///
/// Every model is evaluated before it is used. [`Answer::Unsatisfiable`] is taken on trust.
pub trait Solver: fmt::Debug + Send + Sync {
    /// Must come back within about `limit`.
    fn solve(&self, query: &Query, limit: Duration) -> Answer;
}

/// What a [`Solver`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// With a value for each variable.
    Satisfiable(Vec<i64>),
    /// No integers satisfy the query.
    Unsatisfiable,
    /// The time ran out, or the solver cannot tell.
    Unknown,
}

/// A formula with no quantifiers on polynomials over the integer variables `x0`, `x1` and so on.
///
/// `Display` writes its declarations and assertions in SMT-LIB.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Query {
    variables: usize,
    /// One literal of each must hold.
    clauses: Vec<Vec<Literal>>,
}

impl Query {
    /// The number of variables.
    pub fn variables(&self) -> usize {
        self.variables
    }

    /// Whether no two variables are multiplied.
    pub fn is_linear(&self) -> bool {
        let mut terms = self.clauses.iter().flatten().flat_map(|literal| literal.poly.terms());
        terms.all(|(product, _)| product.len() < 2)
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // SMT-LIB's operators take at least two arguments.
        let apply = |operator: &str, unit: &str, parts: Vec<String>| match &parts[..] {
            [] => unit.to_owned(),
            [only] => only.clone(),
            _ => format!("({operator} {})", parts.join(" ")),
        };
        let term = |(product, factor): (&Monomial, &BigInt)| {
            let number =
                if factor.is_negative() { format!("(- {})", -factor) } else { factor.to_string() };
            apply(
                "*",
                "1",
                [number].into_iter().chain(product.iter().map(|v| format!("x{v}"))).collect(),
            )
        };
        let literal = |Literal { poly, relation }: &Literal| {
            let operator = match relation {
                Relation::Zero => "=",
                Relation::NonZero => "distinct",
                Relation::NonNegative => ">=",
            };
            format!("({operator} {} 0)", apply("+", "0", poly.terms().map(term).collect()))
        };
        (0..self.variables).try_for_each(|v| writeln!(f, "(declare-const x{v} Int)"))?;
        self.clauses.iter().try_for_each(|clause| {
            writeln!(
                f,
                "(assert {})",
                apply("or", "false", clause.iter().map(literal).collect_vec())
            )
        })
    }
}

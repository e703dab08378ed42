//! The solver that needs no other program.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use num_bigint::BigInt;
use rz3::ast::{Expr, ModelValue, Type};
use rz3::{Rz3Solver, SolverResult};

use super::{Answer, Literal, Monomial, Query, Relation, Solver};

/// A linear query with no more than these is not worth a thread.
const FEW_LITERALS: usize = 24;

/// The default [`Solver`]: the `rz3` crate.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct EmbeddedSolver;

impl Solver for EmbeddedSolver {
    fn solve(&self, query: &Query, limit: Duration) -> Answer {
        // `rz3` tries whole numbers one after the other, along an equation or an open side.
        let (mut query, changes) = query.without_equalities();
        let escapes = query.drop_unbounded();
        let answer = solve_in_time(query, limit);
        let Answer::Satisfiable(model) = answer else { return answer };
        let mut model = Vec::from_iter(model.into_iter().map(BigInt::from));
        escapes.undo(&mut model);
        changes.undo(&mut model);
        let model = model.into_iter().map(i64::try_from).collect::<Result<_, _>>();
        model.map_or(Answer::Unknown, Answer::Satisfiable)
    }
}

fn solve_in_time(query: Query, limit: Duration) -> Answer {
    let literals = query.clauses.iter().map(Vec::len).sum::<usize>();
    if literals <= FEW_LITERALS && query.is_linear() {
        return solve(&query, limit);
    }
    // `rz3` looks at its limit only now and then, so it is left to find out by itself.
    let (sender, answer) = mpsc::channel();
    let thread = thread::Builder::new().stack_size(8 << 20);
    let started = thread.spawn(move || sender.send(solve(&query, limit)));
    started.ok().and_then(|_| answer.recv_timeout(limit).ok()).unwrap_or(Answer::Unknown)
}

fn solve(query: &Query, limit: Duration) -> Answer {
    let mut solver = Rz3Solver::new();
    solver.set_time_limit(limit);
    let names = (0..query.variables).map(|variable| format!("x{variable}"));
    names.clone().for_each(|name| solver.declare_fun(name, Type::Int));
    for clause in &query.clauses {
        solver.assert(&apply(Expr::Or, Expr::Bool(false), clause.iter().map(literal)));
    }
    match solver.check() {
        SolverResult::Unsat => Answer::Unsatisfiable,
        SolverResult::Sat => {
            let model = solver.get_model();
            let value = |name: String| match model.get(&name) {
                Some(ModelValue::Int(value)) => i64::try_from(value).ok(),
                Some(_) => None,
                None => Some(0),
            };
            names.map(value).collect::<Option<_>>().map_or(Answer::Unknown, Answer::Satisfiable)
        }
        _ => Answer::Unknown,
    }
}

fn apply(operator: fn(Vec<Expr>) -> Expr, unit: Expr, parts: impl Iterator<Item = Expr>) -> Expr {
    let mut parts = Vec::from_iter(parts);
    if parts.len() > 1 { operator(parts) } else { parts.pop().unwrap_or(unit) }
}

fn literal(Literal { poly, relation }: &Literal) -> Expr {
    let term = |(product, factor): (&Monomial, &BigInt)| {
        let large = |_| Expr::BigRat(factor.to_string(), "1".into());
        let number = i64::try_from(factor).map_or_else(large, Expr::Int);
        let variables = product.iter().map(|variable| Expr::Var(format!("x{variable}"), Type::Int));
        apply(Expr::Mul, Expr::Int(1), [number].into_iter().chain(variables))
    };
    let (sum, zero) =
        (apply(Expr::Add, Expr::Int(0), poly.terms().map(term)).into(), Expr::Int(0).into());
    match relation {
        Relation::Zero => Expr::Eq(sum, zero),
        Relation::NonZero => Expr::Not(Expr::Eq(sum, zero).into()),
        Relation::NonNegative => Expr::Ge(sum, zero),
    }
}

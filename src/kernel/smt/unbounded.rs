//! Takes the variables out of a query that need only be large enough, or small enough.
//!
//! If each clause with `x` has a literal that holds for all large `x`, those clauses ask nothing of the other variables.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use super::{Literal, Query, Relation, Variable};

/// Each variable that was taken out, in order, with the sign of its way and the clauses that it took along.
pub(super) struct Escapes(Vec<(Variable, i8, Vec<Vec<Literal>>)>);

impl Literal {
    /// How much it gains with each step of `variable` that way, if that makes it hold in the end.
    fn gain(&self, variable: Variable, sign: i8) -> Option<BigInt> {
        let mut terms = self.poly.terms().filter(|(product, _)| product.contains(&variable));
        let gain = terms.next().filter(|own| own.0.len() == 1 && terms.next().is_none())?.1 * sign;
        let is_of_use = self.relation == Relation::NonNegative && gain.is_positive();
        (is_of_use || self.relation == Relation::NonZero).then_some(gain)
    }
}

fn mentions(clause: &[Literal], variable: Variable) -> bool {
    clause.iter().any(|literal| literal.poly.variables().any(|own| own == variable))
}

impl Query {
    /// Leaves one that can be satisfied just if this can.
    pub(super) fn drop_unbounded(&mut self) -> Escapes {
        let mut escapes = Vec::new();
        loop {
            let before = escapes.len();
            for (variable, sign) in itertools::iproduct!(0..self.variables as Variable, [1, -1]) {
                let mut own = self.clauses.iter().filter(|all| mentions(all, variable)).peekable();
                if own.peek().is_some()
                    && own.all(|all| all.iter().any(|own| own.gain(variable, sign).is_some()))
                {
                    let clauses = self.clauses.extract_if(.., |all| mentions(all, variable));
                    escapes.push((variable, sign, clauses.collect()));
                }
            }
            if escapes.len() == before {
                return Escapes(escapes);
            }
        }
    }
}

impl Escapes {
    /// Makes a model of what was left one of the whole query. Each variable goes from 0 just as far as it must.
    pub fn undo(&self, model: &mut [BigInt]) {
        for (variable, sign, clauses) in self.0.iter().rev() {
            model[*variable as usize].set_zero();
            while let Some(clause) =
                clauses.iter().find(|all| all.iter().all(|own| !own.holds(model)))
            {
                let steps = |own: &Literal| {
                    let gain = own.gain(*variable, *sign)?;
                    Some((-own.poly.evaluate(model)).div_ceil(&gain).max(1.into()))
                };
                let least = clause.iter().filter_map(steps).min().expect("one holds in the end");
                model[*variable as usize] += least * sign;
            }
        }
    }
}

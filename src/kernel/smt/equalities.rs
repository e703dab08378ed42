//! Takes the linear equations out of a query, by Euclid's algorithm.
//!
//! In `3x + 5y = 1`, put `x - y` for `x`. That leaves `3x + 2y = 1`, with a smaller coefficient and, as the change can be
//! undone, as many solutions. Once a coefficient is 1, its variable is replaced by the rest.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Signed;

use super::{Literal, Poly, Query, Relation, Variable};

/// A query is left as it is once it has grown to this weight.
const MOST_WEIGHT: usize = 20_000;

/// What was put for each variable, in order.
pub(super) struct Changes(Vec<(Variable, Poly)>);

impl Query {
    /// One that can be satisfied just if this can, with no literal that is constant.
    pub(super) fn without_equalities(&self) -> (Self, Changes) {
        let (mut query, mut changes) = (self.clone(), Vec::new());
        loop {
            query.clauses.retain(|all| all.iter().all(|own| own.as_constant() != Some(true)));
            query.clauses.iter_mut().for_each(|all| all.retain(|own| own.as_constant().is_none()));
            let Some((variable, value)) = query.next_change() else {
                return (query, Changes(changes));
            };
            for Literal { poly, relation } in query.clauses.iter_mut().flatten() {
                let put = |own| if own == variable { value.clone() } else { Poly::variable(own) };
                *poly = Literal::new(poly.substitute(put), *relation).poly;
            }
            changes.push((variable, value));
        }
    }

    fn next_change(&self) -> Option<(Variable, Poly)> {
        let units = || self.clauses.iter().filter(|all| all.len() == 1).flatten();
        let is_equation = |own: &&Literal| match own.relation {
            Relation::Zero => true,
            Relation::NonZero => false,
            Relation::NonNegative => {
                let opposite = Literal { poly: -&own.poly, relation: own.relation };
                units().any(|other| *other == opposite)
            }
        };
        let is_linear = |own: &&Literal| own.poly.terms().all(|(product, _)| product.len() < 2);
        let poly = &units().filter(is_linear).find(is_equation)?.poly;
        let poly = Literal::new(poly.clone(), Relation::Zero).poly;
        let terms = poly.terms().filter(|(product, _)| !product.is_empty());
        let (least, divisor) = terms.min_by_key(|(_, factor)| factor.abs())?;
        let others = poly.terms().filter(|(product, _)| *product != least);
        let mut value =
            Poly::from_iter(others.map(|(own, factor)| (own.clone(), -factor.div_floor(divisor))));
        if divisor.abs() > BigInt::from(1) {
            value = &value + &Poly::variable(least[0]);
        }
        let growth = |own: &Literal| {
            let degree = own.poly.terms().map(|(product, _)| product.len()).max().unwrap_or(0);
            own.poly.weight().saturating_mul(value.weight().saturating_pow(degree as u32))
        };
        let weight = self.clauses.iter().flatten().map(growth).fold(0, usize::saturating_add);
        (weight <= MOST_WEIGHT).then(|| (least[0], value))
    }
}

impl Changes {
    /// Makes a model of the changed query one of the first.
    pub fn undo(&self, model: &mut [BigInt]) {
        for (variable, value) in self.0.iter().rev() {
            model[*variable as usize] = value.evaluate(model);
        }
    }
}

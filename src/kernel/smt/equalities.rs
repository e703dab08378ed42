//! Takes the linear equations out of a query, by Euclid's algorithm.
//!
//! In `3x + 5y = 1`, put `x - y` for `x`. That leaves `3x + 2y = 1`, with a smaller coefficient and, as the change can be
//! undone, as many solutions. Once a coefficient is 1, its variable is replaced by the rest. The same steps turn a sum
//! that is bounded on both sides into one variable.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Signed;

use super::{Literal, Monomial, Poly, Query, Relation, Variable};

/// A query is left as it is once it has grown to this weight.
const MOST_WEIGHT: usize = 20_000;

type Change = (Variable, Poly);

/// What was put for each variable, in order.
pub(super) struct Changes(Vec<Change>);

/// One step on some terms of a sum: the variable with the least coefficient, and what takes the others off it.
fn reduction<'a>(
    terms: impl Iterator<Item = (&'a Monomial, &'a BigInt)> + Clone,
) -> Option<(Change, &'a BigInt)> {
    let variables = terms.clone().filter(|(product, _)| !product.is_empty());
    let (least, divisor) = variables.min_by_key(|(_, factor)| factor.magnitude())?;
    let others = terms.filter(|(product, _)| *product != least);
    let rest = others.map(|(own, factor)| (own.clone(), -factor.div_floor(divisor)));
    Some(((least[0], rest.collect()), divisor))
}

fn shifted((variable, rest): Change) -> Change {
    (variable, &rest + &Poly::variable(variable))
}

/// Whether their sum is a constant.
fn are_opposite(a: &Poly, b: &Poly) -> bool {
    let [a, b] = [a, b].map(|own| own.terms().filter(|(product, _)| !product.is_empty()));
    itertools::equal(
        a.map(|(product, factor)| (product, factor.sign(), factor.magnitude())),
        b.map(|(product, factor)| (product, -factor.sign(), factor.magnitude())),
    )
}

impl Query {
    /// One that can be satisfied just if this can, with no literal that is constant.
    pub(super) fn without_equalities(&self) -> (Self, Changes) {
        let (mut query, mut changes, mut bounded) = (self.clone(), Vec::new(), Vec::new());
        loop {
            query.clauses.retain(|all| all.iter().all(|own| own.as_constant() != Some(true)));
            query.clauses.iter_mut().for_each(|all| all.retain(|own| own.as_constant().is_none()));
            let change = query.for_equation().or_else(|| query.for_range(&mut bounded));
            let Some((variable, value)) = change.filter(|own| query.has_room_for(&own.1)) else {
                return (query, Changes(changes));
            };
            for Literal { poly, relation } in query.clauses.iter_mut().flatten() {
                let put = |own| if own == variable { value.clone() } else { Poly::variable(own) };
                *poly = Literal::new(poly.substitute(put), *relation).poly;
            }
            changes.push((variable, value));
        }
    }

    /// The linear sums of which a whole clause says this.
    fn sums(&self, relation: Relation) -> impl Iterator<Item = &Poly> {
        let units = self.clauses.iter().filter(|all| all.len() == 1).flatten();
        let sums = units.filter(move |own| own.relation == relation).map(|own| &own.poly);
        sums.filter(|own| own.terms().all(|(product, _)| product.len() < 2))
    }

    /// The lower bounds on sums that have an upper one too, each with that.
    fn ranges(&self) -> impl Iterator<Item = [&Poly; 2]> {
        let bounds = || self.sums(Relation::NonNegative);
        bounds().flat_map(move |a| bounds().filter(|b| are_opposite(a, b)).map(move |b| [a, b]))
    }

    fn for_equation(&self) -> Option<Change> {
        let tight = self.ranges().filter(|[a, b]| a.offset() == -b.offset()).map(|[own, _]| own);
        let poly = self.sums(Relation::Zero).chain(tight).next()?;
        let poly = Literal::new(poly.clone(), Relation::Zero).poly;
        let (change, divisor) = reduction(poly.terms())?;
        Some(if divisor.abs() > BigInt::from(1) { shifted(change) } else { change })
    }

    /// Leaves alone the variables that are `bounded` by the ranges so far, and adds to those.
    fn for_range(&self, bounded: &mut Vec<Variable>) -> Option<Change> {
        let ranges = Vec::from_iter(self.ranges().map(|[own, _]| own));
        loop {
            let is_free = |own: &(&Monomial, _)| own.0.iter().any(|own| !bounded.contains(own));
            let free = ranges.iter().map(|own| Vec::from_iter(own.terms().filter(is_free)));
            match &free.filter(|own| !own.is_empty()).min_by_key(Vec::len)?[..] {
                [only] => bounded.push(only.0[0]),
                terms => return reduction(terms.iter().copied()).map(|own| shifted(own.0)),
            }
        }
    }

    fn has_room_for(&self, value: &Poly) -> bool {
        let growth = |own: &Literal| {
            let degree = own.poly.terms().map(|(product, _)| product.len()).max().unwrap_or(0);
            own.poly.weight().saturating_mul(value.weight().saturating_pow(degree as u32))
        };
        self.clauses.iter().flatten().map(growth).fold(0, usize::saturating_add) <= MOST_WEIGHT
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

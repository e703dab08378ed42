//! Polynomials over the integers, in a normal form, and what can be said of them.

use std::ops::{Add, Mul, Neg, Sub};

use itertools::Itertools;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use smallvec::{SmallVec, smallvec};

pub(crate) type Variable = u32;

/// A sorted product of variables.
pub(crate) type Monomial = SmallVec<[Variable; 2]>;

/// Its terms are sorted and no coefficient is zero, so `==` holds exactly if all values agree.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Poly(Vec<(Monomial, BigInt)>);

impl Poly {
    pub fn constant(value: impl Into<BigInt>) -> Self {
        Self::from_iter([(Monomial::new(), value.into())])
    }

    pub fn variable(variable: Variable) -> Self {
        Self::from_iter([(smallvec![variable], BigInt::one())])
    }

    pub fn terms(&self) -> impl Iterator<Item = (&Monomial, &BigInt)> + Clone {
        self.0.iter().map(|(product, factor)| (product, factor))
    }

    /// The coefficient of no variable.
    pub fn offset(&self) -> BigInt {
        self.0.first().filter(|own| own.0.is_empty()).map(|own| own.1.clone()).unwrap_or_default()
    }

    pub fn as_constant(&self) -> Option<BigInt> {
        self.variables().next().is_none().then(|| self.offset())
    }

    /// With repetitions.
    pub fn variables(&self) -> impl Iterator<Item = Variable> + Clone {
        self.0.iter().flat_map(|own| &own.0).copied()
    }

    /// Roughly the machine words that it takes.
    pub fn weight(&self) -> usize {
        self.terms().map(|(product, factor)| 1 + product.len() + factor.bits() as usize / 64).sum()
    }

    pub fn evaluate(&self, values: &[BigInt]) -> BigInt {
        let term = |(product, factor): (&Monomial, &BigInt)| {
            product.iter().fold(factor.clone(), |value, &v| value * &values[v as usize])
        };
        self.terms().map(term).sum()
    }

    pub fn substitute(&self, value: impl Fn(Variable) -> Self) -> Self {
        let term = |(product, factor): (&Monomial, &BigInt)| {
            product.iter().fold(Self::constant(factor.clone()), |term, &v| &term * &value(v)).0
        };
        self.terms().flat_map(term).collect()
    }

    /// The last variable for which `self = 0` can be solved, and its value.
    pub fn solved(&self, is_free: impl Fn(Variable) -> bool) -> Option<(Variable, Self)> {
        self.0.iter().rev().find_map(|(product, factor)| {
            let &[variable] = &product[..] else { return None };
            let is_alone = self.variables().filter(|&other| other == variable).count() == 1;
            (factor.abs().is_one() && is_alone && is_free(variable)).then(|| {
                (variable, &Self::variable(variable) - &(self * &Self::constant(factor.clone())))
            })
        })
    }
}

impl FromIterator<(Monomial, BigInt)> for Poly {
    fn from_iter<I: IntoIterator<Item = (Monomial, BigInt)>>(terms: I) -> Self {
        let sorted = terms.into_iter().sorted_unstable_by(|a, b| a.0.cmp(&b.0));
        let sums =
            sorted.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) });
        Self(sums.filter(|own| !own.1.is_zero()).collect())
    }
}

impl Add for &Poly {
    type Output = Poly;
    fn add(self, other: Self) -> Poly {
        self.terms().chain(other.terms()).map(|(p, f)| (p.clone(), f.clone())).collect()
    }
}

impl Neg for &Poly {
    type Output = Poly;
    fn neg(self) -> Poly {
        self.terms().map(|(product, factor)| (product.clone(), -factor)).collect()
    }
}

impl Sub for &Poly {
    type Output = Poly;
    fn sub(self, other: Self) -> Poly {
        self.add(&-other)
    }
}

impl Mul for &Poly {
    type Output = Poly;
    fn mul(self, other: Self) -> Poly {
        let pairs = self.terms().flat_map(|a| other.terms().map(move |b| (a, b)));
        let term = |((a, x), (b, y)): ((&Monomial, &BigInt), (&Monomial, &BigInt))| {
            (itertools::merge(a, b).copied().collect(), x * y)
        };
        pairs.map(term).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Relation {
    Zero,
    NonZero,
    NonNegative,
}

/// A comparison with zero, reduced so that most equivalent ones are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Literal {
    pub poly: Poly,
    pub relation: Relation,
}

impl Literal {
    pub fn new(poly: Poly, relation: Relation) -> Self {
        let factors = || poly.terms().filter(|(product, _)| !product.is_empty()).map(|(_, f)| f);
        let Some(first) = factors().next() else { return Self { poly, relation } };
        let mut divisor = factors().fold(BigInt::zero(), |divisor, factor| divisor.gcd(factor));
        if relation != Relation::NonNegative {
            if !poly.offset().is_multiple_of(&divisor) {
                return Self { poly: Poly::constant(1), relation };
            }
            divisor *= first.signum();
        }
        let poly =
            poly.terms().map(|(p, factor)| (p.clone(), factor.div_floor(&divisor))).collect();
        Self { poly, relation }
    }

    pub fn equal(a: &Poly, b: &Poly) -> Self {
        Self::new(a - b, Relation::Zero)
    }

    pub fn at_most(a: &Poly, b: &Poly) -> Self {
        Self::new(b - a, Relation::NonNegative)
    }

    pub fn less(a: &Poly, b: &Poly) -> Self {
        Self::at_most(b, a).negated()
    }

    pub fn negated(&self) -> Self {
        let (poly, relation) = match self.relation {
            Relation::Zero => (self.poly.clone(), Relation::NonZero),
            Relation::NonZero => (self.poly.clone(), Relation::Zero),
            Relation::NonNegative => (&Poly::constant(-1) - &self.poly, Relation::NonNegative),
        };
        Self { poly, relation }
    }

    pub fn holds(&self, values: &[BigInt]) -> bool {
        let value = self.poly.evaluate(values);
        match self.relation {
            Relation::Zero => value.is_zero(),
            Relation::NonZero => !value.is_zero(),
            Relation::NonNegative => !value.is_negative(),
        }
    }

    pub fn as_constant(&self) -> Option<bool> {
        self.poly.as_constant().map(|_| self.holds(&[]))
    }
}

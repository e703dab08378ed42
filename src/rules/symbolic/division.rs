//! Division as constraints on polynomials.

use crate::kernel::smt::{Literal, Poly, Variable};

/// Says that `quotient` is `a / b` rounded towards zero, unless `b` is zero: the remainder has the
/// sign of `a`, and is nearer to zero than `b` is.
pub(super) fn truncation([a, b]: &[Poly; 2], quotient: Variable) -> Vec<Vec<Literal>> {
    let (zero, rest) = (Poly::default(), a - &(b * &Poly::variable(quotient)));
    let (at_most, less, is_zero) = (Literal::at_most, Literal::less, Literal::equal(b, &zero));
    let clauses = [
        vec![is_zero.clone(), less(a, &zero), at_most(&zero, &rest)],
        vec![is_zero, less(&zero, a), at_most(&rest, &zero)],
        vec![at_most(b, &zero), less(&rest, b)],
        vec![at_most(b, &zero), less(&-b, &rest)],
        vec![at_most(&zero, b), less(b, &rest)],
        vec![at_most(&zero, b), less(&rest, &-b)],
    ];
    let open = clauses
        .into_iter()
        .filter(|clause| clause.iter().all(|literal| literal.as_constant() != Some(true)));
    open.map(|clause| {
        clause.into_iter().filter(|literal| literal.as_constant().is_none()).collect()
    })
    .collect()
}

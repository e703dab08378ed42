//! The values of variables while a heap is parsed, some of which are not yet known.

use smallvec::SmallVec;

use super::{Term, Terms};

/// A term from here on stands for a value that is not yet known.
pub(super) const OPEN: Term = 1 << 30;

pub(super) type Values = SmallVec<[Term; 12]>;

/// `terms`, with each open one numbered by the place where it first occurs.
pub(super) fn renumbered(terms: &[Term]) -> Terms {
    let first = |term| terms.iter().take_while(|&&other| other != term).count() as Term;
    terms.iter().map(|&term| if term < OPEN { term } else { OPEN + first(term) }).collect()
}

pub(super) fn unify(values: &mut [Term], a: Term, b: Term) -> bool {
    let (kept, lost) = (a.min(b), a.max(b));
    if lost >= OPEN {
        values.iter_mut().filter(|value| **value == lost).for_each(|value| *value = kept);
    }
    lost >= OPEN || a == b
}

/// `values`, once `asked` is made the same as `answer`, whose open terms are [`renumbered`].
pub(super) fn matched(values: &Values, asked: &[Term], answer: &[Term]) -> Option<Values> {
    let (mut values, count) = (values.clone(), values.len());
    values.extend_from_slice(asked);
    for (at, &term) in answer.iter().enumerate() {
        let term = term.checked_sub(OPEN).map_or(term, |first| values[count + first as usize]);
        let own = values[count + at];
        unify(&mut values, own, term).then_some(())?;
    }
    values.truncate(count);
    Some(values)
}

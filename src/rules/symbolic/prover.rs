//! Questions on values: comparisons, and equality of lists and strings.

use super::facts::{Facts, Split};
use super::term::{Piece, is_many, mentions};
use crate::base::{Budget, Spent};
use crate::kernel::smt::{Literal, Oracle, Outcome, Poly};

/// Why there is no answer.
#[derive(Debug)]
pub(crate) enum Halt {
    Split(Split),
    Spent(Spent),
    /// It divides by zero, or reads an attribute that is not set.
    Undefined,
}

impl From<Spent> for Halt {
    fn from(spent: Spent) -> Self {
        Self::Spent(spent)
    }
}

pub(crate) type Reply = Result<bool, Halt>;

/// A conjunction. A part that is false settles it, even if an earlier one needs a split.
#[derive(Default)]
pub(crate) struct All(Option<Split>);

impl All {
    /// Whether the conjunction may still hold.
    pub fn and(&mut self, reply: Reply) -> Reply {
        match reply {
            Err(Halt::Split(split)) => Ok(self.0.get_or_insert(split)).map(|_| true),
            reply => reply,
        }
    }

    pub fn end(self) -> Reply {
        self.0.map_or(Ok(true), |split| Err(Halt::Split(split)))
    }

    pub fn of(replies: impl IntoIterator<Item = Reply>) -> Reply {
        let mut all = Self::default();
        for reply in replies {
            if !all.and(reply)? {
                return Ok(false);
            }
        }
        all.end()
    }
}

pub(crate) struct Prover<'a> {
    pub facts: &'a mut Facts,
    pub oracle: &'a Oracle<'a>,
    pub budget: &'a mut Budget,
    /// If so, "no" means only that "yes" is not certain.
    pub is_hasty: bool,
}

/// Cases, each with its outcome. `None` stands for one that is [undefined](Halt::Undefined).
pub(crate) type Outcomes<T> = Vec<(Facts, Option<T>)>;

/// Runs `work` on the parts of a case, splitting until each gives an outcome.
pub(crate) fn each_case<T>(
    facts: Facts,
    oracle: &Oracle,
    budget: &mut Budget,
    mut work: impl FnMut(&mut Prover) -> Result<T, Halt>,
) -> Result<Outcomes<T>, Spent> {
    let (mut waiting, mut outcomes) = (vec![facts], Vec::new());
    while let Some(mut facts) = waiting.pop() {
        match work(&mut Prover { facts: &mut facts, oracle, budget, is_hasty: false }) {
            Ok(outcome) => outcomes.push((facts, Some(outcome))),
            Err(Halt::Undefined) => outcomes.push((facts, None)),
            Err(Halt::Split(split)) => {
                waiting.extend(facts.split(split, oracle, budget)?.into_iter().rev())
            }
            Err(Halt::Spent(spent)) => return Err(spent),
        }
    }
    Ok(outcomes)
}

/// Whether `work` says yes in some part of a case.
pub(crate) fn any_case(
    facts: Facts,
    oracle: &Oracle,
    budget: &mut Budget,
    mut work: impl FnMut(&mut Prover) -> Reply,
) -> Result<bool, Spent> {
    let mut is_found = false;
    each_case(facts, oracle, budget, |prover| {
        is_found = is_found || work(prover)?;
        Ok(())
    })?;
    Ok(is_found)
}

impl Prover<'_> {
    pub fn decide(&mut self, literal: Literal) -> Reply {
        self.budget.charge(20 + 20 * literal.poly.weight())?;
        let opposite = literal.negated();
        let known = |literal: &Literal| {
            literal.as_constant().unwrap_or_else(|| self.facts.literals.contains(literal))
        };
        if known(&literal) || known(&opposite) {
            return Ok(known(&literal));
        }
        for (answer, refutation) in [(true, opposite), (false, literal.clone())] {
            if self.is_hasty && !answer {
                return Ok(false);
            }
            let has_example = self.facts.has_model && refutation.holds(&self.facts.model);
            if !has_example
                && matches!(
                    self.oracle.ask(&self.facts.clauses(vec![refutation]), self.budget)?,
                    Outcome::Impossible
                )
            {
                return Ok(answer);
            }
        }
        Err(Halt::Split(Split::Literal(literal)))
    }

    pub fn same(&mut self, a: &Poly, b: &Poly) -> Reply {
        if a == b { Ok(true) } else { self.decide(Literal::equal(a, b)) }
    }

    /// "No" means only that it does not hold in all of the case.
    pub fn is_certain(&mut self, literal: Literal) -> Reply {
        match self.decide(literal) {
            Err(Halt::Split(_)) => Ok(false),
            reply => reply,
        }
    }

    pub fn equal(&mut self, mut a: &[Piece], mut b: &[Piece]) -> Reply {
        self.budget.charge(4 + a.len() + b.len())?;
        let mut all = All::default();
        for split in [<[Piece]>::split_first, <[Piece]>::split_last] {
            while let Some(((x, rest_a), (y, rest_b))) = split(a).zip(split(b)) {
                if x != y && (is_many(x) || is_many(y)) {
                    break;
                } else if x != y && !all.and(self.equal_one(x, y))? {
                    return Ok(false);
                }
                (a, b) = (rest_a, rest_b);
            }
        }
        Ok(all.and(self.equal_rest(a, b))? && all.end()?)
    }

    fn equal_one(&mut self, a: &Piece, b: &Piece) -> Reply {
        match (a, b) {
            (Piece::Int(a), Piece::Int(b)) => self.same(a, b),
            (Piece::Text(a), Piece::Text(b)) => self.equal(a, b),
            (Piece::Atom(_), _) | (_, Piece::Atom(_)) => {
                self.look_up(std::slice::from_ref(a), std::slice::from_ref(b))
            }
            _ => Ok(false),
        }
    }

    /// At each end, one of the two has a variable for many parts that the other has not there.
    fn equal_rest(&mut self, a: &[Piece], b: &[Piece]) -> Reply {
        let is_too_short = |a: &[Piece], b: &[Piece]| {
            !a.iter().any(is_many) && a.len() < b.iter().filter(|p| !is_many(p)).count()
        };
        if a.is_empty() && b.is_empty() || is_too_short(a, b) || is_too_short(b, a) {
            return Ok(a == b);
        }
        let whole = match self.look_up(a, b) {
            Err(Halt::Split(whole))
                if !matches!((a, b), ([Piece::Many(_)], _) | (_, [Piece::Many(_)])) =>
            {
                whole
            }
            reply => return reply,
        };
        // Narrowing a variable that is on both sides might never end.
        let narrowing = |(own, other): (&[Piece], &[Piece])| {
            let ends = [(own.first(), other.first(), true), (own.last(), other.last(), false)];
            ends.into_iter().find_map(|(end, facing, is_first)| match end {
                Some(&Piece::Many(v)) if !facing.is_some_and(is_many) && !mentions(other, v) => {
                    Some(Split::Narrow(v, is_first))
                }
                _ => None,
            })
        };
        Err(Halt::Split(narrowing((a, b)).or_else(|| narrowing((b, a))).unwrap_or(whole)))
    }

    fn look_up(&self, a: &[Piece], b: &[Piece]) -> Reply {
        let known =
            self.facts.equations.iter().find(|([x, y], _)| x == a && y == b || x == b && y == a);
        known
            .map(|known| known.1)
            .ok_or_else(|| Halt::Split(Split::Equal([a.to_vec(), b.to_vec()])))
    }
}

//! Questions on labels: comparisons, equality of lists, and matching.

use super::facts::{Facts, Split};
use super::term::{Piece, Pieces, Sym, is_many, mentions};
use crate::base::{Budget, Name, Spent};
use crate::kernel::smt::{Literal, Oracle, Outcome, Poly};
use crate::rules::gp2::syntax::{Int, Label, Marking, Sort, Term, split_pattern};

/// Why there is no answer.
#[derive(Debug)]
pub(super) enum Halt {
    Split(Split),
    Spent(Spent),
    DivisionByZero,
}

impl From<Spent> for Halt {
    fn from(spent: Spent) -> Self {
        Self::Spent(spent)
    }
}

pub(super) type Reply = Result<bool, Halt>;

/// A conjunction. A part that is false settles it, even if an earlier one needs a split.
#[derive(Default)]
pub(super) struct All(Option<Split>);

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

/// The sorts of a rule's variables, and the values of those that have one.
pub(super) struct Values<'a> {
    pub sorts: &'a [(Name, Sort)],
    pub values: Vec<Option<Pieces>>,
}

impl<'a> Values<'a> {
    pub fn new(sorts: &'a [(Name, Sort)]) -> Self {
        Self { sorts, values: vec![None; sorts.len()] }
    }
}

pub(super) struct Prover<'a> {
    pub facts: &'a mut Facts,
    pub oracle: &'a Oracle<'a>,
    pub budget: &'a mut Budget,
    /// If so, "no" means only that "yes" is not certain.
    pub is_hasty: bool,
}

/// Cases, each with its outcome. `None` stands for a division by zero.
pub(super) type Outcomes<T> = Vec<(Facts, Option<T>)>;

/// Runs `work` on the parts of a case, splitting until each gives an outcome.
pub(super) fn each_case<T>(
    facts: Facts,
    oracle: &Oracle,
    budget: &mut Budget,
    mut work: impl FnMut(&mut Prover) -> Result<T, Halt>,
) -> Result<Outcomes<T>, Spent> {
    let (mut waiting, mut outcomes) = (vec![facts], Vec::new());
    while let Some(mut facts) = waiting.pop() {
        match work(&mut Prover { facts: &mut facts, oracle, budget, is_hasty: false }) {
            Ok(outcome) => outcomes.push((facts, Some(outcome))),
            Err(Halt::DivisionByZero) => outcomes.push((facts, None)),
            Err(Halt::Split(split)) => {
                waiting.extend(facts.split(split, oracle, budget)?.into_iter().rev())
            }
            Err(Halt::Spent(spent)) => return Err(spent),
        }
    }
    Ok(outcomes)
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

    fn same(&mut self, a: &Poly, b: &Poly) -> Reply {
        if a == b { Ok(true) } else { self.decide(Literal::equal(a, b)) }
    }

    pub fn same_label(&mut self, a: &Sym, b: &Sym) -> Reply {
        let mut all = All::default();
        Ok(all.and(self.same(&a.mark, &b.mark))?
            && all.and(self.same(&a.root, &b.root))?
            && all.and(self.equal(&a.list, &b.list))?
            && all.end()?)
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

    pub fn has_mark(&mut self, label: &Sym, mark: Marking) -> Reply {
        match mark {
            Marking::Fixed(mark) => self.same(&label.mark, &Poly::constant(mark)),
            // Only `any` has variables for marks.
            _ => Ok(label.mark != Poly::default()),
        }
    }

    pub fn has_root(&mut self, label: &Sym, root: Option<bool>) -> Reply {
        root.map_or(Ok(true), |root| self.same(&label.root, &Poly::constant(root)))
    }

    /// Whether `label` fits a left label, given the variables that have values. The others get one.
    pub fn fit(&mut self, pattern: &Label, label: &Sym, values: &mut Values) -> Reply {
        let mut all = All::default();
        Ok(all.and(self.has_mark(label, pattern.mark))?
            && all.and(self.has_root(label, pattern.root))?
            && all.and(self.bind(&pattern.list, &label.list, values))?
            && all.end()?)
    }

    pub fn bind(&mut self, pattern: &[Term], mut pieces: &[Piece], values: &mut Values) -> Reply {
        self.budget.charge(4 + pieces.len())?;
        let (front, many, back) = split_pattern(pattern, values.sorts);
        if many.is_none() && pieces.iter().filter(|piece| !is_many(piece)).count() > front.len() {
            return Ok(false);
        }
        let mut all = All::default();
        for (term, is_first) in
            front.iter().map(|term| (term, true)).chain(back.iter().rev().map(|term| (term, false)))
        {
            let reply =
                match if is_first { pieces.split_off_first() } else { pieces.split_off_last() } {
                    None => return Ok(false),
                    Some(&Piece::Many(variable)) => {
                        return Err(Halt::Split(Split::Narrow(variable, is_first)));
                    }
                    Some(piece) => self.bind_one(term, piece, values),
                };
            if !all.and(reply)? {
                return Ok(false);
            }
        }
        let rest = match many {
            Some(variable) => self.assign(variable, pieces, values),
            None => self.equal(pieces, &[]),
        };
        Ok(all.and(rest)? && all.end()?)
    }

    fn bind_one(&mut self, term: &Term, piece: &Piece, values: &mut Values) -> Reply {
        match (term, piece) {
            (&Term::Variable(variable), _)
            | (&Term::Int(Int::Variable(variable)), Piece::Int(_)) => {
                self.assign(variable, std::slice::from_ref(piece), values)
            }
            (_, Piece::Atom(variable)) => Err(Halt::Split(Split::Sort(*variable))),
            (&Term::Int(Int::Constant(number)), Piece::Int(poly)) => {
                self.same(poly, &Poly::constant(number))
            }
            (&Term::Letter(letter), Piece::Int(poly)) => {
                self.same(poly, &Poly::constant(u32::from(letter)))
            }
            (Term::Text(pattern), Piece::Text(letters)) => self.bind(pattern, letters, values),
            _ => Ok(false),
        }
    }

    fn assign(&mut self, variable: usize, pieces: &[Piece], values: &mut Values) -> Reply {
        self.equal(values.values[variable].get_or_insert_with(|| pieces.to_vec()), pieces)
    }
}

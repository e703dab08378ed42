//! The value of a guard or an update, where attributes are variables.
//!
//! A truth value is 1 or 0, a real its [`ordinal`], and a string its units of UTF-16. An operation that polynomials and
//! strings cannot express gets a variable for its outcome, which is sound for proofs and may cost a witness.

use itertools::Itertools;
use num_bigint::BigInt;

use super::records::{Layout, Record, constant, int_range, number};
use crate::kernel::codes::{Sort, Value};
use crate::kernel::graph::Color;
use crate::kernel::smt::{Literal, Poly};
use crate::rules::algebra::{
    Algebra, Op, Operand, Operator, integer, of_ordinal, ordinal, whole, wrapped,
};
use crate::rules::plain::{Attribute, Domain};
use crate::rules::symbolic::{self, Facts, Halt, Kind, Piece, Pieces, Prover, Reply, length};

/// What the variables of one pattern stand for.
pub(super) struct Scope<'a, 'p> {
    pub layout: &'a Layout<'a>,
    pub prover: &'a mut Prover<'p>,
    pub colors: &'a [Color],
    pub records: &'a [&'a Record],
    /// The names and the values of the rule's inputs.
    pub inputs: (&'a [u32], &'a [Piece]),
}

fn piece(value: &Value) -> Result<Piece, Halt> {
    Ok(match value {
        Value::Bool(truth) => constant(*truth),
        Value::Real(bits) => constant(ordinal(f64::from_bits(*bits))),
        Value::Text(text) => Piece::Text(text.encode_utf16().map(constant).collect()),
        other => constant(whole(other).ok_or(Halt::Undefined)?),
    })
}

/// That of a piece with no variable. A number is of this sort.
pub(super) fn value(piece: &Piece, sort: Sort) -> Option<Value> {
    let unit = |own: &Piece| {
        if let Piece::Int(own) = own { own.as_constant()?.try_into().ok() } else { None }
    };
    Some(match (piece, sort) {
        (Piece::Text(units), _) => Value::Text(
            String::from_utf16(&units.iter().map(unit).collect::<Option<Vec<_>>>()?).ok()?.into(),
        ),
        (own, Sort::Bool) => Value::Bool(number(own).as_constant()? != BigInt::ZERO),
        (own, Sort::Real) => Value::real(of_ordinal(number(own).as_constant()?.try_into().ok()?)),
        (own, _) => integer(&number(own).as_constant()?),
    })
}

/// An operation of which nothing is known, with its arguments.
pub(super) fn call_text(operator: Operator, parts: &[Piece], facts: &Facts) -> String {
    let argument = |own| {
        value(own, operator.sort).map_or_else(|| facts.piece_text(own), |own| own.to_string())
    };
    let name = match operator.op {
        Op::Round(32) => "float",
        Op::Round(_) => "double",
        op => op.name(),
    };
    format!("{name}({})", parts.iter().map(argument).join(", "))
}

pub(super) fn is_true(prover: &mut Prover, truth: &Piece) -> Reply {
    prover.same(number(truth), &Poly::constant(1))
}

/// As a signed integer of so many bits.
fn wrap(prover: &mut Prover, mut own: Poly, bits: u8) -> Result<Poly, Halt> {
    if let Some(known) = own.as_constant() {
        return Ok(Poly::constant(wrapped(&known, bits)));
    }
    let [least, most] = int_range(bits);
    let is_own = |variable| {
        own == Poly::variable(variable)
            && prover.facts.kind(variable) == Kind::Within([least, most])
    };
    if own.variables().exactly_one().is_ok_and(is_own) {
        return Ok(own);
    }
    let ([least, most], size) =
        ([least, most].map(Poly::constant), Poly::constant(BigInt::from(1) << bits));
    // Most sums are off by one round at most.
    for is_first in [true, false] {
        let (excess, sign) = if !prover.decide(Literal::at_most(&own, &most))? {
            (&own - &least, -&size)
        } else if !prover.decide(Literal::at_most(&least, &own))? {
            (&most - &own, size.clone())
        } else {
            break;
        };
        let rounds = if is_first {
            Poly::constant(1)
        } else {
            prover.facts.quotient([excess, size.clone()])
        };
        own = &own + &(&rounds * &sign);
    }
    Ok(own)
}

impl Layout<'_> {
    /// The value of an attribute, from what a record has for it.
    pub fn exact(&self, prover: &mut Prover, name: u32, stored: &Piece) -> Result<Piece, Halt> {
        match self.domains[name as usize] {
            Domain::Int(Some(bits)) => wrap(prover, number(stored).clone(), bits).map(Piece::Int),
            _ => Ok(stored.clone()),
        }
    }
}

impl Scope<'_, '_> {
    pub fn holds(&mut self, guard: &Operand) -> Reply {
        match self.exact(guard) {
            Err(Halt::Undefined) => Ok(false),
            truth => is_true(self.prover, &truth?),
        }
    }

    /// What a record is to have for an attribute that gets this value.
    pub fn stored(&mut self, name: u32, term: &Operand) -> Result<Piece, Halt> {
        match self.layout.domains[name as usize] {
            Domain::Int(Some(bits)) => self.congruent(term, bits).map(Piece::Int),
            _ => self.exact(term),
        }
    }

    fn read(&mut self, Attribute { node, name }: Attribute) -> Result<Piece, Halt> {
        let Some(record) = self.records.get(node as usize) else {
            return Ok(self.inputs.1
                [self.inputs.0.iter().position(|&own| own == name).expect("it is an input")]
            .clone());
        };
        let at = self.layout.place(self.colors[node as usize], name);
        if is_true(self.prover, &record[at])? {
            Ok(record[at + 1].clone())
        } else {
            Err(Halt::Undefined)
        }
    }

    /// A number with the same last bits as the value, which spares the cases of an overflow.
    fn congruent(&mut self, term: &Operand, bits: u8) -> Result<Poly, Halt> {
        let is_as_wide = |own| matches!(self.layout.domains[Attribute::of(own).name as usize], Domain::Int(Some(size)) if size >= bits);
        match term {
            Operand::Variable(own) if is_as_wide(*own) => {
                Ok(number(&self.read(Attribute::of(*own))?).clone())
            }
            Operand::Apply(Operator { op: Op::Wrap(size), .. }, parts) if *size >= bits => {
                self.congruent(&parts[0], bits)
            }
            Operand::Apply(
                Operator { op: op @ (Op::Add | Op::Sub | Op::Mul | Op::Neg), .. },
                parts,
            ) => {
                let parts: Vec<_> =
                    parts.iter().map(|part| self.congruent(part, bits)).try_collect()?;
                self.compute(*op, &parts[0], &parts[parts.len() - 1])
            }
            _ => Ok(number(&self.exact(term)?).clone()),
        }
    }

    fn exact(&mut self, term: &Operand) -> Result<Piece, Halt> {
        self.prover.budget.charge(20)?;
        let (operator, parts) = match term {
            Operand::Constant(value) => return piece(value),
            Operand::Variable(own) => {
                let stored = self.read(Attribute::of(*own))?;
                return self.layout.exact(self.prover, Attribute::of(*own).name, &stored);
            }
            Operand::Apply(Operator { op: Op::Choose, .. }, parts) => {
                let truth = self.exact(&parts[0])?;
                let branch = 2 - usize::from(is_true(self.prover, &truth)?);
                return self.exact(&parts[branch]);
            }
            Operand::Apply(Operator { op: Op::Wrap(bits), .. }, parts) => {
                let own = self.congruent(&parts[0], *bits)?;
                return wrap(self.prover, own, *bits).map(Piece::Int);
            }
            Operand::Apply(operator, parts) => (*operator, parts),
        };
        let parts: Pieces = parts.iter().map(|part| self.exact(part)).try_collect()?;
        self.prover.budget.charge(20 * symbolic::weight(&parts))?;
        let prover = &mut *self.prover;
        let truth = match (operator.op, &parts[..]) {
            (Op::Ordinal, [own]) => return Ok(own.clone()),
            (Op::Round(64), [own]) if operator.sort == Sort::Real => return Ok(own.clone()),
            _ if operator.sort == Sort::Real => return self.opaque(operator, parts),
            (Op::Eq | Op::Neq, _) => {
                prover.equal(&parts[..1], &parts[1..])? == (operator.op == Op::Eq)
            }
            (Op::Lt, [Piece::Int(a), Piece::Int(b)]) | (Op::Gt, [Piece::Int(b), Piece::Int(a)]) => {
                prover.decide(Literal::less(a, b))?
            }
            (Op::Le, [Piece::Int(a), Piece::Int(b)]) | (Op::Ge, [Piece::Int(b), Piece::Int(a)]) => {
                prover.decide(Literal::at_most(a, b))?
            }
            (Op::Not, [own]) => !is_true(prover, own)?,
            (Op::And, [a, b]) => is_true(prover, a)? && is_true(prover, b)?,
            (Op::Or, [a, b]) => is_true(prover, a)? || is_true(prover, b)?,
            (Op::Ite, [test, yes, no]) => {
                return Ok(if is_true(prover, test)? { yes } else { no }.clone());
            }
            (Op::Add | Op::Concat, [Piece::Text(a), Piece::Text(b)]) => {
                return Ok(Piece::Text([&a[..], b].concat()));
            }
            (Op::Length, [Piece::Text(own)]) => return Ok(Piece::Int(length(own))),
            (op @ (Op::Neg | Op::Abs), [Piece::Int(a @ b)])
            | (
                op @ (Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Mod | Op::Min | Op::Max),
                [Piece::Int(a), Piece::Int(b)],
            ) => {
                return self.compute(op, a, b).map(Piece::Int);
            }
            _ => return self.opaque(operator, parts),
        };
        Ok(constant(truth))
    }

    /// An operator with one argument gets it twice.
    fn compute(&mut self, op: Op, a: &Poly, b: &Poly) -> Result<Poly, Halt> {
        let (prover, zero) = (&mut *self.prover, Poly::default());
        prover.budget.charge(200 * a.weight() * b.weight())?;
        Ok(match op {
            Op::Add => a + b,
            Op::Sub => a - b,
            Op::Mul => a * b,
            Op::Abs if prover.decide(Literal::at_most(&zero, a))? => a.clone(),
            Op::Neg | Op::Abs => -a,
            Op::Min | Op::Max => {
                if prover.decide(Literal::at_most(a, b))? == (op == Op::Min) { a } else { b }
                    .clone()
            }
            _ if prover.same(b, &zero)? => return Err(Halt::Undefined),
            Op::Div => prover.facts.quotient([a.clone(), b.clone()]),
            _ => a - &(b * &prover.facts.quotient([a.clone(), b.clone()])),
        })
    }

    fn opaque(&mut self, operator: Operator, parts: Pieces) -> Result<Piece, Halt> {
        if let Some(values) =
            parts.iter().map(|own| value(own, operator.sort)).collect::<Option<Vec<_>>>()
        {
            return piece(&Algebra::Big.apply(operator, &values.iter().collect_vec())?);
        }
        let facts = &mut *self.prover.facts;
        let known = facts.opaque.iter().find(|(own, [all, _])| *own == operator && *all == parts);
        let outcome = known.map(|own| own.1[1].clone()).unwrap_or_else(|| {
            let name = call_text(operator, &parts, facts);
            // Only arithmetic on reals can fail.
            let is_defined = match operator.sort {
                Sort::Real => {
                    Piece::Int(Poly::variable(facts.fresh(&format!("{name} is"), Kind::Flag)))
                }
                _ => constant(1),
            };
            let own = match operator.op {
                Op::To(Sort::Text) | Op::Substring | Op::Suffix => {
                    Piece::Text(facts.fresh_value(&name, symbolic::Sort::String))
                }
                Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::Is(_) | Op::To(Sort::Bool) => {
                    Piece::Int(Poly::variable(facts.fresh(&name, Kind::Within([0, 1]))))
                }
                _ => facts.fresh_value(&name, symbolic::Sort::Int).remove(0),
            };
            facts.opaque.push((operator, [parts, vec![is_defined.clone(), own.clone()]]));
            vec![is_defined, own]
        });
        if is_true(self.prover, &outcome[0])? {
            Ok(outcome[1].clone())
        } else {
            Err(Halt::Undefined)
        }
    }
}

//! Java's operators and a few of its methods, as operators on numbers of any length.

use itertools::Itertools;

use super::java::refusal;
use crate::Error;
use crate::kernel::codes::{Sort, Value};
use crate::rules::algebra::{Algebra, Op, Operand, Operator};
use crate::rules::plain::Domain::{self, Bool, Int, Letter, Real, Text};

const INT: Domain = Int(Some(32));

#[derive(Clone, PartialEq)]
pub(super) struct Typed {
    pub term: Operand,
    pub domain: Domain,
}

/// Java's names of the types, the primitive one first.
const NAMES: [(Domain, [&str; 2]); 9] = [
    (Bool, ["boolean", "Boolean"]),
    (Int(Some(8)), ["byte", "Byte"]),
    (Int(Some(16)), ["short", "Short"]),
    (INT, ["int", "Integer"]),
    (Int(Some(64)), ["long", "Long"]),
    (Real(32), ["float", "Float"]),
    (Real(64), ["double", "Double"]),
    (Letter, ["char", "Character"]),
    (Text, ["String", "String"]),
];

pub(super) fn domain_named(name: &str) -> Option<Domain> {
    NAMES
        .iter()
        .find(|own| own.1.contains(&name.trim().trim_start_matches("java.lang.")))
        .map(|own| own.0)
}

pub(super) fn java_name(domain: Domain) -> &'static str {
    NAMES.iter().find(|own| own.0 == domain).map_or("", |own| own.1[0])
}

/// Computed at once if it has no variable.
fn apply(op: Op, domain: Domain, parts: impl IntoIterator<Item = Typed>) -> Typed {
    let parts = Vec::from_iter(parts);
    let sort = if op != Op::Choose && parts[0].domain.sort() == Sort::Real {
        Sort::Real
    } else {
        Sort::Int
    };
    let term =
        Operand::Apply(Operator { sort, op }, parts.into_iter().map(|own| own.term).collect());
    let value = Algebra::Big.evaluate(&term, &|_| None).ok().flatten();
    Typed {
        term: value
            .filter(|own| !matches!(own, Value::Undefined(_)))
            .map_or(term, Operand::Constant),
        domain,
    }
}

/// Of numbers that have this domain.
fn compute(op: Op, domain: Domain, parts: impl IntoIterator<Item = Typed>) -> Typed {
    let exact = apply(op, domain, parts);
    match domain {
        _ if matches!(op, Op::Min | Op::Max) => exact,
        Int(Some(bits)) if op != Op::Mod => apply(Op::Wrap(bits), domain, [exact]),
        Real(bits) => apply(Op::Round(bits), domain, [exact]),
        _ => exact,
    }
}

fn misfit(what: &str, parts: &[&Typed]) -> Error {
    Error::invalid(format!(
        "`{what}` does not take {}",
        parts.iter().map(|own| java_name(own.domain)).join(" and ")
    ))
}

fn truth(value: bool) -> Typed {
    Typed::constant(Value::Bool(value), Bool)
}

fn int(number: i32) -> Typed {
    Typed::constant(Value::Int(number), INT)
}

impl Typed {
    pub fn constant(value: Value, domain: Domain) -> Self {
        Self { term: Operand::Constant(value), domain }
    }

    pub fn size(&self) -> usize {
        fn size(term: &Operand) -> usize {
            if let Operand::Apply(_, parts) = term {
                1 + parts.iter().map(size).sum::<usize>()
            } else {
                1
            }
        }
        size(&self.term)
    }

    /// As the value of an attribute.
    pub fn assigned(self, domain: Domain) -> Result<Self, Error> {
        let misfit = |what: String| Error::invalid(format!("{what} is no `{}`", java_name(domain)));
        match (&self.term, self.domain, domain) {
            (Operand::Constant(value), ..) => domain
                .admit(value)
                .map(|own| Self::constant(own, domain))
                .ok_or_else(|| misfit(format!("{value:.40}"))),
            (_, Int(Some(own)), Int(Some(bits))) if own > bits => {
                Ok(apply(Op::Wrap(bits), domain, [self]))
            }
            (_, Int(_), Int(_)) | (_, Letter, Text) => Ok(Self { domain, ..self }),
            (_, own, _) if own == domain => Ok(self),
            (_, Int(_) | Real(_), Real(bits)) => Ok(apply(Op::Round(bits), domain, [self])),
            (_, own, _) => Err(misfit(format!("a value of the type `{}`", java_name(own)))),
        }
    }

    /// Two numbers in the type in which Java computes with them. As in AGG, a real constant does not make that `double`.
    fn promoted(a: &Self, b: &Self) -> Option<[Self; 2]> {
        let is_double = |own: &Self| own.domain == Real(64) && own.term.as_constant().is_none();
        let domain = match (a.domain, b.domain) {
            (Int(a), Int(b)) => Int(a.max(b).max(Some(32))),
            (Int(_) | Real(_), Int(_) | Real(_)) => {
                Real(if is_double(a) || is_double(b) { 64 } else { 32 })
            }
            _ => return None,
        };
        Some([a.clone().assigned(domain).ok()?, b.clone().assigned(domain).ok()?])
    }

    /// Both have one sort. Reals are compared exactly.
    pub fn compared(self, op: Op, other: Self) -> Self {
        let exact = |own: Self| {
            if matches!(own.domain, Real(_)) { apply(Op::Ordinal, Int(None), [own]) } else { own }
        };
        apply(op, Bool, [self, other].map(exact))
    }

    fn text(self) -> Result<Self, Error> {
        let word = |text: &str| Self::constant(Value::Text(text.into()), Text);
        match self.domain {
            Bool => self.choose(word("true"), word("false")),
            Int(_) => Ok(apply(Op::To(Sort::Text), Text, [self])),
            Real(_) => Err(refusal("a real number as text")),
            Letter | Text => Ok(Self { domain: Text, ..self }),
        }
    }

    pub fn choose(self, yes: Self, no: Self) -> Result<Self, Error> {
        let branches = if yes.domain == no.domain {
            Some([yes.clone(), no.clone()])
        } else {
            Self::promoted(&yes, &no)
        };
        let [yes, no] = branches
            .filter(|_| self.domain == Bool)
            .ok_or_else(|| misfit("? :", &[&self, &yes, &no]))?;
        Ok(apply(Op::Choose, yes.domain, [self, yes, no]))
    }

    pub fn prefix(self, symbol: &str) -> Result<Self, Error> {
        match (symbol, self.domain) {
            ("!", Bool) => Ok(apply(Op::Not, Bool, [self])),
            // The least `int` is written as a larger number with a sign.
            ("-", Int(_))
                if self.term
                    == Operand::Constant(Value::Symbol(Sort::Int, "2147483648".into())) =>
            {
                Ok(int(i32::MIN))
            }
            ("-", Int(bits)) => Ok(compute(Op::Neg, Int(bits.max(Some(32))), [self])),
            ("-", own @ Real(_)) => Ok(compute(Op::Neg, own, [self])),
            ("~", Int(_)) => Err(refusal("the operator `~`")),
            _ => Err(misfit(symbol, &[&self])),
        }
    }

    pub fn infix(self, symbol: &str, other: Self) -> Result<Self, Error> {
        let (numbers, domains) = (Self::promoted(&self, &other), [self.domain, other.domain]);
        let op = match symbol {
            "||" | "|" => Op::Or,
            "&&" | "&" => Op::And,
            "==" => Op::Eq,
            "!=" | "^" => Op::Neq,
            "<" => Op::Lt,
            "<=" => Op::Le,
            ">" => Op::Gt,
            ">=" => Op::Ge,
            "+" => Op::Add,
            "-" => Op::Sub,
            "*" => Op::Mul,
            "/" => Op::Div,
            _ => Op::Mod,
        };
        match (symbol, domains, numbers) {
            ("||", [Bool, Bool], _) => self.choose(truth(true), other),
            ("&&", [Bool, Bool], _) => self.choose(other, truth(false)),
            ("|" | "&" | "^" | "==" | "!=", [Bool, Bool], _) => Ok(apply(op, Bool, [self, other])),
            ("|" | "&" | "^" | "<<" | ">>" | ">>>", _, Some(_))
            | ("%", [Real(_), _] | [_, Real(_)], Some(_)) => {
                Err(refusal(&format!("the operator `{symbol}` on such numbers")))
            }
            ("==" | "!=" | "<" | "<=" | ">" | ">=", _, Some([a, b])) => Ok(a.compared(op, b)),
            ("==" | "!=", [Text, Text], _)
            | ("==" | "!=" | "<" | "<=" | ">" | ">=", [Letter, Letter], _) => {
                Ok(self.compared(op, other))
            }
            ("+", [Text, _] | [_, Text], _) => {
                Ok(apply(Op::Concat, Text, [self.text()?, other.text()?]))
            }
            ("+" | "-" | "*" | "/" | "%", _, Some(parts)) => {
                Ok(compute(op, parts[0].domain, parts))
            }
            _ => Err(misfit(symbol, &[&self, &other])),
        }
    }

    /// The object of a method is its first argument. A static one has its class in its name.
    pub fn call(name: &str, parts: Vec<Self>) -> Result<Self, Error> {
        let (domains, part) =
            (Vec::from_iter(parts.iter().map(|own| own.domain)), |at: usize| parts[at].clone());
        let (length, position) =
            (|| apply(Op::Length, INT, [part(0)]), || apply(Op::Lookup, INT, parts.clone()));
        match (name, &domains[..]) {
            ("equals", [a, b]) if a == b => part(0).infix("==", part(1)),
            ("length", [Text]) => Ok(length()),
            ("isEmpty", [Text]) => length().infix("==", int(0)),
            ("concat", [Text, Text]) => part(0).infix("+", part(1)),
            ("indexOf", [Text, Text]) => Ok(position()),
            ("contains", [Text, Text]) => position().infix(">=", int(0)),
            ("startsWith", [Text, Text]) => position().infix("==", int(0)),
            ("substring", [Text, INT] | [Text, INT, INT]) => {
                let end = parts.get(2).cloned().unwrap_or_else(length);
                let steps = [int(0), part(1), end.clone(), length()].into_iter().tuple_windows();
                let fits = steps
                    .map(|(a, b)| a.compared(Op::Le, b))
                    .reduce(|a, b| apply(Op::And, Bool, [a, b]));
                // Java throws an exception, so the step does not apply.
                let failure = apply(Op::Div, Text, [int(1), int(0)]);
                fits.expect("there are three")
                    .choose(apply(Op::Substring, Text, [part(0), part(1), end]), failure)
            }
            ("String.valueOf" | "toString", [_]) | ("Integer.toString", [INT]) => part(0).text(),
            ("Math.abs", [Int(bits)]) => Ok(compute(Op::Abs, Int((*bits).max(Some(32))), parts)),
            ("Math.abs", [own @ Real(_)]) => Ok(compute(Op::Abs, *own, parts)),
            ("Math.min" | "Math.max", [_, _]) => {
                let both = Self::promoted(&parts[0], &parts[1])
                    .ok_or_else(|| misfit(name, &[&parts[0], &parts[1]]))?;
                Ok(compute(
                    if name == "Math.min" { Op::Min } else { Op::Max },
                    both[0].domain,
                    both,
                ))
            }
            _ => Err(refusal(&format!("the call of `{name}`"))),
        }
    }
}

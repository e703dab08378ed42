//! What one case knows of its variables, and how it is split.

use num_bigint::BigInt;
use num_traits::Zero;

use super::division::truncation;
use super::term::{Binding, Piece, Pieces, Sort, length, mentions};
use crate::base::{Budget, Name, Namer, Spent};
use crate::kernel::graph::Node;
use crate::kernel::smt::{Literal, Oracle, Outcome, Poly, Relation, Variable};
use crate::rules::algebra::Operator;

/// That one term may be multiplied out to.
const MOST_TERMS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Value(Sort),
    /// An integer from the first to the second.
    Within([i64; 2]),
    /// What `any` stands for, from 1 to this.
    Mark(u8),
    /// 1 if a node is a root or has an attribute, and else 0.
    Flag,
    /// A number of edges outside the pair.
    Outside,
    Quotient,
}

impl Kind {
    /// The least and the greatest value, where there is one.
    pub fn range(self) -> [Option<i64>; 2] {
        match self {
            Self::Value(Sort::List | Sort::String) | Self::Outside => [Some(0), None],
            Self::Within(ends) => ends.map(Some),
            Self::Mark(most) => [Some(1), Some(most.into())],
            Self::Flag => [Some(0), Some(1)],
            Self::Value(_) | Self::Quotient => [None, None],
        }
    }
}

/// Edges that are not in the graph of the pair.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Outside {
    /// With this node at this end or, in a system, those that the bound with this number counts.
    Degree(Node, usize),
    /// Perhaps with a list, and a mark or any.
    Between([Node; 2], Option<(Pieces, Option<u8>)>),
}

/// A question that a case cannot answer.
#[derive(Clone, Debug)]
pub(crate) enum Split {
    Literal(Literal),
    /// Whether a variable for many parts is empty, or has a first part, or with `false` a last one.
    Narrow(Variable, bool),
    /// Whether an atom is an integer or a string.
    Sort(Variable),
    Equal([Pieces; 2]),
}

/// A case may turn out to have no instance, which is sound for proving. Witnesses are run.
#[derive(Clone, Default)]
pub(crate) struct Facts {
    pub variables: Vec<(Name, Kind)>,
    names: Namer,
    pub literals: Vec<Literal>,
    /// Lists that are equal or not, where no substitution can say so.
    pub equations: Vec<([Pieces; 2], bool)>,
    /// Each with its dividend and divisor.
    pub quotients: Vec<([Poly; 2], Variable)>,
    pub outside: Vec<(Outside, Variable)>,
    /// Operations of which nothing is known but that they have one outcome, with their arguments and that.
    pub opaque: Vec<(Operator, [Pieces; 2])>,
    /// Values that satisfy the literals, unless the solver has failed.
    pub model: Vec<BigInt>,
    pub has_model: bool,
    /// In their order.
    bindings: Vec<Binding>,
}

impl Facts {
    pub fn new() -> Self {
        Self { has_model: true, ..Self::default() }
    }

    pub fn fresh(&mut self, name: &str, kind: Kind) -> Variable {
        let primed = format!("{name}'");
        let name = if self.names.has(name) && !self.names.has(&primed) { &primed } else { name };
        self.variables.push((self.names.fresh(name), kind));
        let [least, most] = kind.range();
        self.model.push(0.clamp(least.unwrap_or(i64::MIN), most.unwrap_or(i64::MAX)).into());
        self.variables.len() as Variable - 1
    }

    pub fn kind(&self, variable: Variable) -> Kind {
        self.variables[variable as usize].1
    }

    /// A new variable as parts of a list or, for a string or a letter, of a string.
    pub fn fresh_value(&mut self, name: &str, sort: Sort) -> Pieces {
        let variable = self.fresh(name, Kind::Value(sort));
        vec![match sort {
            Sort::Int | Sort::Char => Piece::Int(Poly::variable(variable)),
            Sort::Atom => Piece::Atom(variable),
            Sort::String | Sort::List => Piece::Many(variable),
        }]
    }

    /// Puts in all that has been learnt of the variables.
    pub fn resolve(&self, pieces: &mut Pieces) {
        self.bindings.iter().for_each(|binding| binding.list(pieces));
    }

    /// Whether that would change anything.
    pub fn has_learnt_of(&self, pieces: &[Piece]) -> bool {
        self.bindings.iter().any(|own| mentions(pieces, own.variable))
    }

    pub fn resolve_number(&self, poly: &mut Poly) {
        self.bindings.iter().for_each(|binding| binding.poly(poly));
    }

    /// Those that are not free to take any value of their kind, with repetitions.
    pub fn constrained(&self) -> Vec<Variable> {
        let operands = self.quotients.iter().flat_map(|own| &own.0);
        self.literals
            .iter()
            .map(|own| &own.poly)
            .chain(operands)
            .flat_map(Poly::variables)
            .collect()
    }

    /// What the kind of a variable says of its value.
    fn range(&self, variable: Variable) -> Vec<Literal> {
        let (own, [least, most]) = (Poly::variable(variable), self.kind(variable).range());
        let least = least.map(|least| Literal::at_most(&Poly::constant(least), &own));
        let most = most.map(|most| Literal::at_most(&own, &Poly::constant(most)));
        least.into_iter().chain(most).collect()
    }

    /// All that is known of the variables in `seeds` and of those tied to them, and the seeds.
    pub fn clauses(&self, seeds: Vec<Literal>) -> Vec<Vec<Literal>> {
        let mut waiting = Vec::from_iter(
            self.literals.iter().filter(|l| !seeds.contains(l)).map(|l| vec![l.clone()]),
        );
        waiting.extend(
            self.quotients.iter().flat_map(|(operands, quotient)| truncation(operands, *quotient)),
        );
        let (mut clauses, mut is_met, mut done) = (
            Vec::from_iter(seeds.into_iter().map(|seed| vec![seed])),
            vec![false; self.variables.len()],
            0,
        );
        while let Some(clause) = clauses.get(done) {
            done += 1;
            for variable in
                Vec::from_iter(clause.iter().flat_map(|literal| literal.poly.variables()))
            {
                if !std::mem::replace(&mut is_met[variable as usize], true) {
                    let has_it = |clause: &mut Vec<Literal>| {
                        clause.iter().any(|l| l.poly.variables().any(|v| v == variable))
                    };
                    clauses.extend(waiting.extract_if(.., has_it));
                    clauses.extend(self.range(variable).into_iter().map(|bound| vec![bound]));
                }
            }
        }
        clauses
    }

    /// The parts of this case that are not known to be impossible.
    pub fn split(
        &self,
        split: Split,
        oracle: &Oracle,
        budget: &mut Budget,
    ) -> Result<Vec<Self>, Spent> {
        budget.charge(200 * (8 + self.variables.len() + self.literals.len()))?;
        let [mut yes, mut no] = [self.clone(), self.clone()];
        match split {
            Split::Literal(literal) => {
                no.assume(literal.negated());
                yes.assume(literal);
            }
            Split::Narrow(variable, is_first) => {
                let (name, kind) = &self.variables[variable as usize];
                let [one, many] = if *kind == Kind::Value(Sort::List) {
                    [Sort::Atom, Sort::List]
                } else {
                    [Sort::Char, Sort::String]
                };
                let mut parts = [no.fresh_value(name, one), no.fresh_value(name, many)];
                parts.swap(0, usize::from(!is_first));
                yes.bind(Binding::of_pieces(variable, Vec::new()));
                no.bind(Binding::of_pieces(variable, parts.concat()));
            }
            Split::Sort(variable) => {
                let name = &self.variables[variable as usize].0;
                let (int, text) =
                    (yes.fresh_value(name, Sort::Int), no.fresh_value(name, Sort::String));
                yes.bind(Binding::of_pieces(variable, int));
                no.bind(Binding::of_pieces(variable, vec![Piece::Text(text)]));
            }
            Split::Equal(sides) => {
                no.equations.push((sides.clone(), false));
                yes.equate(sides);
            }
        }
        let mut parts = Vec::new();
        for mut part in [yes, no] {
            parts.extend(part.settle(oracle, budget)?.then_some(part));
        }
        Ok(parts)
    }

    pub fn assume(&mut self, literal: Literal) {
        let is_free = |v| {
            matches!(
                self.kind(v),
                Kind::Value(Sort::Int | Sort::Char) | Kind::Within(_) | Kind::Mark(_) | Kind::Flag
            )
        };
        match literal.poly.solved(is_free).filter(|_| literal.relation == Relation::Zero) {
            Some((variable, value)) if self.is_cheap_to_replace(variable, &value) => {
                self.bind(Binding::of_number(variable, value))
            }
            _ => self.literals.push(literal),
        }
    }

    /// A high power of a sum has very many terms. The equation is then left to the solver.
    fn is_cheap_to_replace(&self, variable: Variable, value: &Poly) -> bool {
        let literals = self.literals.iter().map(|literal| &literal.poly);
        let operands = self.quotients.iter().flat_map(|(operands, _)| operands);
        let mut terms = literals.chain(operands).flat_map(Poly::terms);
        terms.all(|(product, _)| {
            let power = product.iter().filter(|&&factor| factor == variable).count();
            power < 2 || value.terms().count().saturating_pow(power as u32) <= MOST_TERMS
        })
    }

    fn equate(&mut self, sides: [Pieces; 2]) {
        let solution = |side: usize| match (&sides[side][..], &sides[1 - side][..]) {
            (&[Piece::Atom(_)], [Piece::Many(_)] | [] | [_, _, ..]) => None,
            (&[Piece::Many(variable) | Piece::Atom(variable)], other)
                if !mentions(other, variable) =>
            {
                Some((variable, other))
            }
            _ => None,
        };
        match solution(0).into_iter().chain(solution(1)).max_by_key(|solution| solution.0) {
            Some((variable, value)) => self.bind(Binding::of_pieces(variable, value.to_vec())),
            None => {
                self.literals.push(Literal::equal(&length(&sides[0]), &length(&sides[1])));
                self.equations.push((sides, true));
            }
        }
    }

    fn bind(&mut self, binding: Binding) {
        if !matches!(self.kind(binding.variable), Kind::Value(_)) {
            self.literals.extend(self.range(binding.variable));
        }
        for literal in &mut self.literals {
            binding.poly(&mut literal.poly);
            *literal = Literal::new(std::mem::take(&mut literal.poly), literal.relation);
        }
        self.equations.iter_mut().flat_map(|(sides, _)| sides).for_each(|side| binding.list(side));
        self.quotients
            .iter_mut()
            .flat_map(|(operands, _)| operands)
            .for_each(|poly| binding.poly(poly));
        for (outside, _) in &mut self.outside {
            if let Outside::Between(_, Some((list, _))) = outside {
                binding.list(list);
            }
        }
        self.opaque.iter_mut().flat_map(|own| &mut own.1).for_each(|own| binding.list(own));
        self.bindings.push(binding);
    }

    /// Finds a model again. False if there is none.
    pub fn settle(&mut self, oracle: &Oracle, budget: &mut Budget) -> Result<bool, Spent> {
        self.literals.retain(|literal| literal.as_constant() != Some(true));
        if self.equations.iter().any(|([a, b], holds)| !holds && a == b)
            || self.literals.iter().any(|l| l.as_constant().is_some())
        {
            return Ok(false);
        }
        let mut clauses = self.clauses(self.literals.clone());
        clauses.extend(
            self.quotients.iter().flat_map(|(operands, quotient)| truncation(operands, *quotient)),
        );
        let variables =
            Vec::from_iter(clauses.iter().flatten().flat_map(|literal| literal.poly.variables()));
        clauses.extend(
            itertools::Itertools::unique(variables.into_iter())
                .flat_map(|v| self.range(v))
                .map(|bound| vec![bound]),
        );
        self.has_model =
            clauses.iter().all(|clause| clause.iter().any(|literal| literal.holds(&self.model)));
        if !self.has_model {
            match oracle.ask(&clauses, budget)? {
                Outcome::Impossible => return Ok(false),
                Outcome::Unknown => {}
                Outcome::Model(values) => {
                    values
                        .into_iter()
                        .for_each(|(variable, value)| self.model[variable as usize] = value);
                    self.has_model = true;
                }
            }
        }
        Ok(true)
    }

    /// The divisor is not zero.
    pub fn quotient(&mut self, operands: [Poly; 2]) -> Poly {
        if let [Some(a), Some(b)] = operands.each_ref().map(Poly::as_constant) {
            return Poly::constant(a / b);
        }
        let known = self.quotients.iter().find(|known| known.0 == operands).map(|known| known.1);
        Poly::variable(known.unwrap_or_else(|| {
            let [a, b] = operands.each_ref().map(|operand| self.operand_text(operand));
            let variable = self.fresh(&format!("({a}/{b})"), Kind::Quotient);
            let [a, b] = operands.each_ref().map(|operand| operand.evaluate(&self.model));
            self.model[variable as usize] = if b.is_zero() { b } else { a / b };
            self.quotients.push((operands, variable));
            variable
        }))
    }

    pub fn count_outside(
        &mut self,
        edges: Outside,
        name: impl FnOnce(&Self, &Outside) -> String,
    ) -> Poly {
        let known = self.outside.iter().find(|known| known.0 == edges).map(|known| known.1);
        Poly::variable(known.unwrap_or_else(|| {
            let variable = self.fresh(&name(self, &edges), Kind::Outside);
            self.outside.push((edges, variable));
            variable
        }))
    }
}

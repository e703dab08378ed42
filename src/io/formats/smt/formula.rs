//! Checks the sorts of a formula, and brings it into disjunctive normal form.

use hashbrown::HashMap;

use super::disjunct::{Conjunction, Disjunct, Disjunction, Normalizer, Variable, disjoin};
use super::sexp::{Kind, Sexp, Spot};
use super::signature::{Signature, Sort, new_symbol};
use crate::Error;
use crate::base::Name;
use crate::heaps::logic::{Atom, CONSTANTS, Formula, NIL, Symbol, Term, Terms};

#[derive(Default)]
pub(super) struct Reader {
    pub signature: Signature,
    pub normalizer: Normalizer,
    /// What each name has stood for, the innermost last.
    scope: HashMap<Name, Vec<Term>>,
}

impl Reader {
    /// Whether `sexp` has only equalities, connectives and conditions.
    pub fn is_pure(&self, sexp: &Sexp) -> bool {
        sexp.application("").is_ok_and(|(head, arguments)| match head.as_str() {
            "true" | "false" | "=" | "distinct" => true,
            "not" | "and" | "or" | "ite" => arguments.iter().all(|argument| self.is_pure(argument)),
            // Each part holds of any heap or of none, so this is a conjunction.
            "sep" => !arguments.is_empty() && arguments.iter().all(|own| self.is_pure(own)),
            "!" => arguments.first().is_some_and(|inner| self.is_pure(inner)),
            _ if self.is_implication(head, arguments) => arguments.iter().all(|a| self.is_pure(a)),
            _ => self.signature.conditions.contains_key(head),
        })
    }

    /// `implies` is an older word for `=>`, which a script may take for a predicate of its own.
    pub fn is_implication(&self, head: &Name, arguments: &[Sexp]) -> bool {
        let Signature { predicates, conditions, .. } = &self.signature;
        let is_own = || predicates.contains_key(head) || conditions.contains_key(head);
        arguments.len() > 1 && (head == "=>" || head == "implies" && !is_own())
    }

    pub fn variable(&self, term: Term) -> &Variable {
        &self.normalizer.variables[(term - CONSTANTS) as usize]
    }

    fn lookup(&self, name: &str) -> Option<Term> {
        self.scope.get(name)?.last().copied()
    }

    fn bind(&mut self, name: Name, sort: Sort, is_free: bool) -> Term {
        let term = self.normalizer.add(Variable { name: name.clone(), sort, is_free });
        self.scope.entry(name).or_default().push(term);
        term
    }

    pub fn declare_constant(&mut self, name: &Sexp, sort: &Sexp) -> Result<(), Error> {
        let name = new_symbol(name, |name| self.lookup(name).is_some())?;
        self.bind(name, self.signature.sort(sort)?, true);
        Ok(())
    }

    /// Reads `body` with new variables for `bindings`, and returns them too.
    pub fn under<'a>(
        &mut self,
        bindings: &[(Name, Sort)],
        body: &Sexp<'a>,
    ) -> Result<(Terms, Disjunction<'a>), Error> {
        let terms = bindings.iter().map(|(name, sort)| self.bind(name.clone(), *sort, false));
        let terms = terms.collect();
        let disjunction = self.formula(body, false)?;
        for (name, _) in bindings {
            self.scope.get_mut(name).and_then(Vec::pop);
        }
        Ok((terms, disjunction))
    }

    /// The normal form of `sexp`, or of its negation.
    pub fn formula<'a>(&mut self, sexp: &Sexp<'a>, negate: bool) -> Result<Disjunction<'a>, Error> {
        let (head, arguments) = sexp.application("a formula")?;
        let word = if head == "sep" && self.is_pure(sexp) { "and" } else { head };
        match (word, arguments) {
            ("true" | "false", []) => {
                let holds = (head == "true") != negate;
                Ok(Vec::from_iter(holds.then(|| Disjunct::pure(Formula::default()))))
            }
            ("not", [inner]) => self.formula(inner, !negate),
            ("!", [inner, ..]) => self.formula(inner, negate),
            ("=" | "distinct", [_, _, ..]) => self.compare(head == "=", arguments, negate, sexp.at),
            ("and" | "or", _) if (word == "and") != negate => {
                self.conjunction(arguments, Conjunction::And, negate)
            }
            ("and" | "or", _) => {
                let mut all = Vec::new();
                for argument in arguments {
                    disjoin(&mut all, self.formula(argument, negate)?, argument.at)?;
                }
                Ok(all)
            }
            (_, [premises @ .., conclusion]) if self.is_implication(head, arguments) => {
                let mut all = self.formula(conclusion, negate)?;
                for premise in premises {
                    let part = self.formula(premise, !negate)?;
                    match negate {
                        true => self.normalizer.conjoin(
                            &mut all,
                            &part,
                            Conjunction::And,
                            premise.at,
                        )?,
                        false => disjoin(&mut all, part, premise.at)?,
                    }
                }
                Ok(all)
            }
            ("ite", [condition, then, otherwise]) if self.is_pure(condition) => {
                let mut all = Vec::new();
                for (branch, is_other) in [(then, false), (otherwise, true)] {
                    let (mut own, rest) =
                        (self.formula(condition, is_other)?, self.formula(branch, negate)?);
                    self.normalizer.conjoin(&mut own, &rest, Conjunction::And, branch.at)?;
                    disjoin(&mut all, own, branch.at)?;
                }
                Ok(all)
            }
            ("sep" | "exists", _) if negate => Err(negated(head, sexp.at)),
            ("sep", _) => self.conjunction(arguments, Conjunction::Sep, false),
            ("exists", [bindings, body]) => {
                let bindings = self.signature.bindings(bindings.list("a list of variables")?)?;
                Ok(self.under(&bindings, body)?.1)
            }
            _ => {
                if let Some((condition, sorts)) = self.signature.conditions.get(head) {
                    let terms = self.arguments(head, arguments, sorts, sexp.at)?;
                    return condition.apply(&terms, negate, &mut self.normalizer, sexp.at);
                }
                let atoms = Vec::from_iter(self.atom(head, arguments, sexp.at)?);
                let formula = Formula { atoms, ..Formula::default() };
                let disjunct = Disjunct { formula, ..Disjunct::default() };
                if negate { Err(negated(head, sexp.at)) } else { Ok(vec![disjunct]) }
            }
        }
    }

    fn conjunction<'a>(
        &mut self,
        parts: &[Sexp<'a>],
        how: Conjunction,
        negate: bool,
    ) -> Result<Disjunction<'a>, Error> {
        let mut all = vec![Disjunct { is_open: how == Conjunction::And, ..Disjunct::default() }];
        for part in parts {
            let next = self.formula(part, negate)?;
            self.normalizer.conjoin(&mut all, &next, how, part.at)?;
        }
        Ok(all)
    }

    /// `=` or `distinct`, with any number of arguments.
    fn compare<'a>(
        &mut self,
        is_equality: bool,
        arguments: &[Sexp],
        negate: bool,
        at: Spot,
    ) -> Result<Disjunction<'a>, Error> {
        let mut sort = None;
        let terms = arguments.iter().map(|argument| self.term(argument, &mut sort));
        let terms = terms.collect::<Result<Terms, _>>()?;
        let reach = if is_equality { 1 } else { terms.len() };
        self.normalizer.spend(terms.len().saturating_mul(reach), at)?;
        let pairs = terms.iter().enumerate();
        let pairs =
            pairs.flat_map(|(i, &a)| terms[i + 1..].iter().take(reach).map(move |&b| [a, b]));
        let disjunct = |pairs| match is_equality != negate {
            true => Disjunct::pure(Formula { equal: pairs, ..Formula::default() }),
            false => Disjunct::pure(Formula { unequal: pairs, ..Formula::default() }),
        };
        Ok(match negate {
            true => pairs.map(|pair| disjunct(vec![pair])).collect(),
            false => vec![disjunct(pairs.collect())],
        })
    }

    /// A cell or a call, or `None` for the empty heap.
    fn atom(&self, head: &Name, arguments: &[Sexp], at: Spot) -> Result<Option<Atom>, Error> {
        if let Some((number, _, sorts)) = self.signature.predicates.get_full(head) {
            let terms = self.arguments(head, arguments, sorts, at)?;
            return Ok(Some(Atom { symbol: Symbol::Predicate(number as u32), terms }));
        }
        match (head.as_str(), arguments) {
            ("pto", [location, content]) => self.cell(location, content).map(Some),
            ("emp" | "sep.emp", []) => Ok(None),
            ("_" | "as", [emp, ..]) if emp.is("emp") || emp.is("sep.emp") => Ok(None),
            (
                "true" | "false" | "not" | "!" | "=" | "distinct" | "exists" | "pto" | "emp" | "=>",
                _,
            ) => Err(at.invalid(format!("`{head}` cannot take {} arguments", arguments.len()))),
            _ if self.lookup(head).is_some() => {
                Err(at.invalid(format!("expected a formula, found the location `{head}`")))
            }
            _ => Err(unknown(head, "predicate", at)),
        }
    }

    fn cell(&self, location: &Sexp, content: &Sexp) -> Result<Atom, Error> {
        let mut sort = None;
        let source = self.term(location, &mut sort)?;
        let sort = sort.ok_or_else(|| location.expected("`(as nil SORT)`"))?;
        let layouts = &self.signature.layouts;
        if layouts.is_empty() {
            let sort = &self.signature.locations[sort];
            return Err(location.at.invalid(format!(
                "no heap is declared yet; add a line such as `(declare-heap ({sort} {sort}))`"
            )));
        }
        let (number, mut terms) = match layouts.get_full(&(sort, None)) {
            Some((number, _, sorts)) => {
                (number, Terms::from_elem(self.term(content, &mut Some(sorts[0]))?, 1))
            }
            None => {
                let (name, fields) = content.application("a constructor and its fields")?;
                let (number, _, sorts) =
                    layouts.get_full(&(sort, Some(name.clone()))).ok_or_else(|| {
                        let sort = &self.signature.locations[sort];
                        let message =
                            format!("`declare-heap` gives `{sort}` no constructor `{name}`");
                        content.at.invalid(message)
                    })?;
                (number, self.arguments(name, fields, sorts, content.at)?)
            }
        };
        terms.insert(0, source);
        Ok(Atom { symbol: Symbol::Cell(number as u32), terms })
    }

    fn arguments(
        &self,
        head: &str,
        given: &[Sexp],
        sorts: &[Sort],
        at: Spot,
    ) -> Result<Terms, Error> {
        if given.len() != sorts.len() {
            let (wanted, given) = (sorts.len(), given.len());
            return Err(
                at.invalid(format!("`{head}` takes {wanted} arguments, but is given {given}"))
            );
        }
        given.iter().zip(sorts).map(|(sexp, &sort)| self.term(sexp, &mut Some(sort))).collect()
    }

    /// A location of the sort `expected`. If that is not known yet, the term may settle it.
    fn term(&self, sexp: &Sexp, expected: &mut Option<Sort>) -> Result<Term, Error> {
        if let Kind::Number(number) = sexp.kind {
            return Err(sexp.at.unsupported(format!("the number {number:.40} (integers)")));
        }
        let (head, arguments) = sexp.application("a location")?;
        let (term, sort) = match (head.as_str(), arguments, self.lookup(head)) {
            (_, [], Some(term)) => (term, self.variable(term).sort),
            ("nil" | "sep.nil", [], None) => return Ok(NIL),
            ("as", [inner, sort], _) => {
                let sort = self.signature.sort(sort)?;
                (self.term(inner, &mut Some(sort))?, sort)
            }
            (_, [], None) => return Err(unknown(head, "variable", sexp.at)),
            _ => return Err(sexp.at.unsupported(format!("`{head}` in the place of a location"))),
        };
        let wanted = *expected.get_or_insert(sort);
        if wanted != sort {
            let [wanted, found] = [wanted, sort].map(|sort| &self.signature.locations[sort]);
            return Err(sexp
                .at
                .invalid(format!("wrong sort: expected `{wanted}`, found `{found}`")));
        }
        Ok(term)
    }
}

fn negated(head: &str, at: Spot) -> Error {
    let head = if matches!(head, "_" | "as") { "emp" } else { head };
    at.unsupported(format!("the negation of `{head}` inside a formula"))
}

/// The error for a symbol that the script has not declared.
fn unknown(symbol: &str, kind: &str, at: Spot) -> Error {
    match symbol {
        "wand" => at.unsupported("the magic wand (`wand`)"),
        "ite" => at.unsupported("`ite` with a condition on the heap"),
        "let" => at.invalid("`let` takes a list of bindings and a formula"),
        "forall" | "match" | "xor" | "_" | "as" => {
            at.unsupported(format!("`{symbol}` in a formula"))
        }
        "<" | "<=" | ">" | ">=" => at.unsupported(format!("`{symbol}` (integers)")),
        _ => at.invalid(format!("undeclared {kind} `{symbol}`")),
    }
}

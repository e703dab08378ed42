//! From a script to the formulas of the prover, which have no sorts and number their own variables.

use indexmap::IndexSet;

use super::disjunct::{Conjunction, Disjunct, Disjunction, disjoin};
use super::formula::Reader;
use super::script::{Definition, Script};
use super::sexp::Spot;
use crate::formats::source::Source;
use crate::logic::Problem;
use crate::logic::{Atom, CONSTANTS, Case, Claim, Formula, NIL, Predicate, Symbol, System, Term};
use crate::names::{Name, Namer};
use crate::{Error, limits};

/// The variables of the script that a case or a claim has, in the order of their new numbers.
pub(super) struct Numbering(pub IndexSet<Term>);

impl Numbering {
    fn number(&mut self, term: Term) -> Term {
        if term < CONSTANTS { term } else { CONSTANTS + self.0.insert_full(term).0 as Term }
    }

    fn formula(&mut self, formula: &Formula) -> Formula {
        formula.map(|term| self.number(term))
    }

    /// They are distinct, even where one variable hides another.
    fn names(&self, reader: &Reader) -> Vec<Name> {
        let mut namer = Namer::default();
        self.0.iter().map(|&term| namer.fresh(&reader.variable(term).name)).collect()
    }
}

/// The constants of the script that `formulas` have, in the order of their declarations.
fn free_variables<'f>(
    reader: &Reader,
    formulas: impl Iterator<Item = &'f Formula>,
) -> IndexSet<Term> {
    let is_free = |&term: &Term| term >= CONSTANTS && reader.variable(term).is_free;
    let mut free: IndexSet<_> = formulas.flat_map(Formula::terms).filter(is_free).collect();
    free.sort_unstable();
    free
}

/// One case of a predicate, and the variable of the script behind each of its own.
pub(super) fn case(
    reader: &Reader,
    parameters: &[Term],
    formula: &Formula,
    at: Spot,
) -> Result<(Case, Numbering), Error> {
    let mut numbering = Numbering(parameters.iter().copied().collect());
    let formula = numbering.formula(formula);
    let mut others = numbering.0.iter().skip(parameters.len()).map(|&term| reader.variable(term));
    if let Some(constant) = others.find(|variable| variable.is_free) {
        return Err(at.unsupported(format!("the constant `{}` inside a predicate", constant.name)));
    }
    Ok((Case { formula, names: numbering.names(reader) }, numbering))
}

struct Lowering<'a> {
    reader: &'a Reader,
    system: System,
    namer: Namer,
    /// The predicate that holds of every heap, once a formula has needed it.
    junk: Option<Symbol>,
}

pub(in crate::formats) fn read_problem(source: &Source) -> Result<Problem, Error> {
    let Script { mut reader, definitions, assertions, question } = Script::read(source)?;
    let unasked = || source.invalid(source.text.trim_end().len(), "there is no `check-sat`");
    let (at, count) = question.ok_or_else(unasked)?;
    let (mut left, mut right) = (vec![Disjunct::pure(Formula::default())], Vec::new());
    for assertion in assertions.into_iter().take(count) {
        let (formula, at) = (assertion.formula, assertion.at);
        match assertion.is_negated {
            true => disjoin(&mut right, formula, at)?,
            false => reader.normalizer.conjoin(&mut left, &formula, Conjunction::And, at)?,
        }
    }

    let system = System { cells: reader.signature.cells.clone(), predicates: Vec::new() };
    let mut lowering = Lowering { reader: &reader, system, namer: Namer::default(), junk: None };
    for (name, sorts) in &reader.signature.predicates {
        lowering.declare(name, sorts.len());
    }
    for (number, definition) in definitions.into_iter().enumerate() {
        lowering.define(number, definition)?;
    }
    let sides = [lowering.side("left", left, at)?, lowering.side("right", right, at)?];
    let mut numbering = Numbering(free_variables(&reader, sides.iter()));
    let left = numbering.formula(&sides[0]);
    let first_existential = CONSTANTS + numbering.0.len() as Term;
    let right = numbering.formula(&sides[1]);
    let claim = Claim { left, right, names: numbering.names(&reader), first_existential };
    Ok(Problem { system: lowering.system, claim })
}

impl Lowering<'_> {
    fn declare(&mut self, name: &str, rank: usize) -> usize {
        let name = self.namer.fresh(name);
        self.system.predicates.push(Predicate { name, rank, cases: Vec::new() });
        self.system.predicates.len() - 1
    }

    fn define(&mut self, predicate: usize, definition: Definition) -> Result<(), Error> {
        for disjunct in definition.body {
            let at = disjunct.at.unwrap_or(definition.at);
            let (case, _) = case(self.reader, &definition.parameters, &self.close(disjunct), at)?;
            self.system.predicates[predicate].cases.push(case);
        }
        Ok(())
    }

    /// One formula for a side of the entailment. A disjunction becomes a predicate called `name`.
    fn side(&mut self, name: &str, mut body: Disjunction, at: Spot) -> Result<Formula, Error> {
        if body.len() <= 1 {
            let never = Formula { unequal: vec![[NIL, NIL]], ..Formula::default() };
            return Ok(body.pop().map_or(never, |disjunct| self.close(disjunct)));
        }
        let free = free_variables(self.reader, body.iter().map(|disjunct| &disjunct.formula));
        if limits::RANK.check(free.len()).is_err() {
            let most = limits::RANK.most;
            return Err(
                at.unsupported(format!("asserting a disjunction over more than {most} constants"))
            );
        }
        let predicate = self.declare(name, free.len());
        let call =
            Atom { symbol: Symbol::Predicate(predicate as u32), terms: free.into_iter().collect() };
        self.define(predicate, Definition { at, parameters: call.terms.clone(), body })?;
        Ok(Formula::from_iter([call]))
    }

    /// A formula whose atoms take the whole heap.
    fn close(&mut self, Disjunct { mut formula, is_open, .. }: Disjunct) -> Formula {
        if is_open {
            let symbol = self.junk.unwrap_or_else(|| self.define_junk());
            formula.atoms.push(Atom { symbol, terms: Default::default() });
        }
        formula
    }

    /// `junk := emp`, or any cell and `junk`.
    fn define_junk(&mut self) -> Symbol {
        let number = self.declare("junk", 0);
        let symbol = *self.junk.insert(Symbol::Predicate(number as u32));
        let mut cases = vec![Case { formula: Formula::default(), names: Vec::new() }];
        for (kind, cell) in (0..).zip(&self.system.cells) {
            let mut namer = Namer::default();
            let names = ["x"].into_iter().chain(cell.fields.iter().map(Name::as_str));
            let names: Vec<_> = names.map(|name| namer.fresh(name)).collect();
            let terms = (CONSTANTS..).take(names.len()).collect();
            let rest = Atom { symbol, terms: Default::default() };
            let atoms = vec![Atom { symbol: Symbol::Cell(kind), terms }, rest];
            cases.push(Case { formula: Formula { atoms, ..Formula::default() }, names });
        }
        self.system.predicates[number].cases = cases;
        symbol
    }
}

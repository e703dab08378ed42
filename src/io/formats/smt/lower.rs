//! From a script to the formulas of the prover, which have no sorts and number their own variables.

use indexmap::IndexSet;

use super::disjunct::{Conjunction, Disjunct, Disjunction, disjoin};
use super::formula::Reader;
use super::script::{Assertion, Definition, Script};
use super::sexp::Spot;
use super::symbols;
use crate::Error;
use crate::base::{Name, Namer, limits};
use crate::heaps::logic::{
    Atom, CONSTANTS, Case, Claim, Formula, NIL, Predicate, Predicates, Problem, Question, Symbol,
    System, Term,
};
use crate::io::formats::source::Source;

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
    /// The number of the first of `predicates`.
    first: usize,
    predicates: Vec<Predicate>,
    namer: Namer,
    /// The predicate that holds of every heap, once a formula has needed it.
    junk: Option<Symbol>,
}

pub(crate) fn read_problem(source: &Source) -> Result<Problem, Error> {
    let Script { mut reader, definitions, assertions, questions } = Script::read(source)?;
    if questions.is_empty() {
        return Err(source.invalid(source.text.trim_end().len(), "there is no `check-sat`"));
    }
    let normalizer = &mut reader.normalizer;
    let (mut left, mut right) = (vec![Disjunct::pure(Formula::default())], Vec::new());
    let (mut assertions, mut taken, mut asked) = (assertions.into_iter(), 0, Vec::new());
    for (at, count) in questions {
        for Assertion { formula, at, is_negated } in assertions.by_ref().take(count - taken) {
            match is_negated {
                true => disjoin(&mut right, formula, at)?,
                false => normalizer.conjoin(&mut left, &formula, Conjunction::And, at)?,
            }
        }
        taken = count;
        normalizer.spend(left.iter().chain(&right).map(Disjunct::size).sum(), at)?;
        asked.push(([left.clone(), right.clone()], at));
    }
    let shared = Lowering::new(&reader, definitions)?;
    let questions = asked
        .into_iter()
        .map(|(sides, at)| shared.question(sides, at))
        .collect::<Result<_, _>>()?;
    let cells = reader.signature.cells.clone();
    Ok(Problem { system: System { cells, predicates: shared.predicates }, questions })
}

pub(crate) fn read_predicates(source: &Source) -> Result<Predicates, Error> {
    let Script { reader, definitions, .. } = Script::read(source)?;
    let (signature, mut predicates) =
        (&reader.signature, Lowering::new(&reader, definitions)?.predicates);
    let mut namer = Namer::default();
    predicates.iter_mut().for_each(|own| own.name = namer.fresh(&symbols::name(&own.name)));
    let layout = |((sort, _), fields): (&(usize, _), &Vec<usize>)| [&[*sort], &fields[..]].concat();
    Ok(Predicates {
        system: System { cells: signature.named_cells(), predicates },
        sorts: signature.type_names(),
        parameters: signature.predicates.values().cloned().collect(),
        layouts: signature.layouts.iter().map(layout).collect(),
    })
}

impl<'a> Lowering<'a> {
    fn new(reader: &'a Reader, definitions: Vec<Definition>) -> Result<Self, Error> {
        let (first, predicates, namer, junk) = Default::default();
        let mut this = Self { reader, first, predicates, namer, junk };
        for (name, sorts) in &reader.signature.predicates {
            this.declare(name, sorts.len());
        }
        (0..).zip(definitions).try_for_each(|(number, own)| this.define(number, own))?;
        Ok(this)
    }

    fn question(&self, [left, right]: [Disjunction; 2], at: Spot) -> Result<Question, Error> {
        let (first, namer) = (self.predicates.len(), self.namer.clone());
        let mut own = Self { first, predicates: Vec::new(), namer, ..*self };
        let sides = [own.side("left", left, at)?, own.side("right", right, at)?];
        let mut numbering = Numbering(free_variables(self.reader, sides.iter()));
        let left = numbering.formula(&sides[0]);
        let first_existential = CONSTANTS + numbering.0.len() as Term;
        let right = numbering.formula(&sides[1]);
        let names = numbering.names(self.reader);
        let claim = Claim { left, right, names, first_existential, hints: Vec::new() };
        Ok(Question { predicates: own.predicates, claim })
    }

    fn declare(&mut self, name: &str, rank: usize) -> usize {
        let name = self.namer.fresh(name);
        self.predicates.push(Predicate { name, rank, cases: Vec::new() });
        self.first + self.predicates.len() - 1
    }

    fn define(&mut self, predicate: usize, definition: Definition) -> Result<(), Error> {
        for disjunct in definition.body {
            let at = disjunct.at.unwrap_or(definition.at);
            let (case, _) = case(self.reader, &definition.parameters, &self.close(disjunct), at)?;
            self.predicates[predicate - self.first].cases.push(case);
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
        if limits::PARAMETERS.check(free.len()).is_err() {
            let most = limits::PARAMETERS.most;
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
        for (kind, cell) in (0..).zip(&self.reader.signature.cells) {
            let mut namer = Namer::default();
            let names = ["x"].into_iter().chain(cell.fields.iter().map(Name::as_str));
            let names: Vec<_> = names.map(|name| namer.fresh(name)).collect();
            let terms = (CONSTANTS..).take(names.len()).collect();
            let rest = Atom { symbol, terms: Default::default() };
            let atoms = vec![Atom { symbol: Symbol::Cell(kind), terms }, rest];
            cases.push(Case { formula: Formula { atoms, ..Formula::default() }, names });
        }
        self.predicates[number - self.first].cases = cases;
        symbol
    }
}

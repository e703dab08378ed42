//! The conjunction of two spatial formulas with no recursion, which describe one heap twice.
//!
//! With the calls written out, each side is a few cells. Each cell of one side is then a cell of the other, or lies in
//! the rest that the other leaves open. Each way to pair them is a disjunct.

use hashbrown::HashMap;

use super::disjunct::{Conjunction, Disjunct, Disjunction, Normalizer, Variable};
use super::sexp::Spot;
use crate::Error;
use crate::base::limits::{DISJUNCTS, NESTING};
use crate::heaps::logic::{Atom, CONSTANTS, Formula, Term};

impl Normalizer {
    pub fn overlay<'a>(
        &mut self,
        sides: [&Disjunct<'a>; 2],
        at: Spot,
    ) -> Result<Disjunction<'a>, Error> {
        let [ours, theirs] = sides.map(|side| self.written_out(side.clone(), &mut Vec::new(), at));
        let (ours, theirs, mut all) = (ours?, theirs?, Vec::new());
        for (a, b) in itertools::iproduct!(&ours, &theirs) {
            let mut pure = a.clone();
            pure.append(b);
            pure.formula.atoms.clear();
            pure.is_open = a.is_open && b.is_open;
            // Each has the cells of `a` so far, and with it go those of `b` that are not among them.
            let mut ways = vec![(pure, b.formula.atoms.clone())];
            for cell in &a.formula.atoms {
                for (way, left) in std::mem::take(&mut ways) {
                    let same = left.iter().position(|own| own.terms[0] == cell.terms[0]);
                    let partners = (0..left.len()).filter(|&at| {
                        left[at].symbol == cell.symbol && same.is_none_or(|own| own == at)
                    });
                    for partner in
                        partners.map(Some).chain((b.is_open && same.is_none()).then_some(None))
                    {
                        self.spend(way.size() + left.len(), at)?;
                        ways.push(paired(way.clone(), left.clone(), cell, partner));
                        DISJUNCTS
                            .check(all.len() + ways.len())
                            .map_err(|error| at.locate(error))?;
                    }
                }
            }
            for (mut way, left) in ways.into_iter().filter(|own| a.is_open || own.1.is_empty()) {
                way.formula.atoms.extend(left);
                all.push(way);
            }
        }
        Ok(all)
    }

    /// With no call. `callers` are the predicates that are being written out.
    fn written_out<'a>(
        &mut self,
        mut own: Disjunct<'a>,
        callers: &mut Vec<usize>,
        at: Spot,
    ) -> Result<Disjunction<'a>, Error> {
        let calls =
            Vec::from_iter(own.formula.atoms.extract_if(.., |atom| atom.predicate().is_some()));
        let mut all = vec![own];
        for call in calls {
            let number = call.predicate().expect("it is a call");
            let Some((parameters, body)) =
                self.bodies.get(number).filter(|_| !callers.contains(&number)).cloned()
            else {
                let message = "this conjunction (`and`, or a second `assert`) says that two spatial formulas describe the same heap, which is not supported where one calls a recursive predicate; for separate parts of the heap write `sep`, and to ask whether one implies the other assert `not` of that one";
                return Err(at.locate(Error::unsupported(message)));
            };
            callers.push(number);
            NESTING.check(callers.len()).map_err(|error| at.locate(error))?;
            let (mut terms, mut cases) =
                (HashMap::<_, _>::from_iter(parameters.into_iter().zip(call.terms)), Vec::new());
            for (formula, is_open) in body {
                let formula =
                    formula.map(|term| *terms.entry(term).or_insert_with(|| self.copy(term)));
                let case = Disjunct { formula, is_open, at: None };
                self.spend(case.size(), at)?;
                cases.extend(self.written_out(case, callers, at)?);
            }
            callers.pop();
            self.conjoin(&mut all, &cases, Conjunction::Sep, at)?;
        }
        Ok(all)
    }

    /// A new variable in the place of a bound one.
    fn copy(&mut self, term: Term) -> Term {
        match term.checked_sub(CONSTANTS).map(|own| &self.variables[own as usize]) {
            Some(own) if !own.is_free => self.add(Variable { name: own.name.clone(), ..*own }),
            _ => term,
        }
    }
}

/// Adds a cell, which is the same as one of those that are `left` if it has a partner.
fn paired<'a>(
    mut way: Disjunct<'a>,
    mut left: Vec<Atom>,
    cell: &Atom,
    partner: Option<usize>,
) -> (Disjunct<'a>, Vec<Atom>) {
    let Formula { atoms, equal, .. } = &mut way.formula;
    let terms = partner.into_iter().flat_map(|at| left.remove(at).terms);
    equal.extend(cell.terms.iter().zip(terms).map(|(&a, b)| [a, b]).filter(|[a, b]| a != b));
    atoms.push(cell.clone());
    (way, left)
}

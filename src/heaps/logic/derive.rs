//! Proves a goal whose left side has only cells, by folding them as one parse says.

use super::cells::Cells;
use super::formula::substitution;
use super::parse::Parser;
use super::proof::{Argument, End, Sequent, Step};
use super::values::{OPEN, matched};
use super::{Atom, CONSTANTS, Formula, NIL, System, Term, Terms};

/// `parser` has the left side as its model. The argument may use a disequality that is not known.
pub(super) fn derivation(system: &System, parser: &mut Parser, goal: &Sequent) -> Option<Argument> {
    parser.records = Some(Default::default());
    let count = (goal.existentials.end - CONSTANTS) as usize;
    let parse = parser.parses(&goal.right, count, 1).pop()?;
    let (records, terms) = (parser.records.take()?, settled(&parse.values));
    let (mut steps, mut todo) = (Vec::new(), calls(&goal.right, &terms, &parse.cells));
    while let Some((predicate, call, cells)) = todo.pop() {
        // The first record that fits is older than the one that needs it.
        let (case, terms, cells) =
            records.get(&(predicate, cells))?.iter().find_map(|(case, found)| {
                let values =
                    matched(&found.values, &found.values[..call.terms.len()], &call.terms)?;
                Some((*case, settled(&values), &found.cells))
            })?;
        todo.extend(calls(&system.predicates[predicate].cases[case].formula, &terms, cells));
        steps.push(Step::Fold { predicate, case, terms });
    }
    steps.reverse();
    let witnesses = terms[(goal.existentials.start - CONSTANTS) as usize..].into();
    Some(Argument { steps, end: End::Done(witnesses) })
}

/// Any value will do where the parse needs none.
fn settled(values: &[Term]) -> Terms {
    values.iter().map(|&value| if value < OPEN { value } else { NIL }).collect()
}

fn calls(formula: &Formula, terms: &[Term], cells: &[Cells]) -> Vec<(usize, Atom, Cells)> {
    let call = |(atom, &cells): (&Atom, _)| {
        Some((atom.predicate()?, atom.map(substitution(terms)), cells))
    };
    formula.atoms.iter().zip(cells).filter_map(call).collect()
}

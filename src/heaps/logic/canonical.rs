//! Numbers the variables of a sequent by their roles, so that a goal is known when it comes again.
//!
//! Any numbering is sound. This one is cheap, and rarely tells two copies of a goal apart.

use super::proof::Sequent;
use super::{Atom, CONSTANTS, Symbol, Term, Terms};
use crate::kernel::graph::mix;

/// The sequent, renumbered and sorted, and the old term for each of its variables. The old
/// existentials need not be the last variables.
pub(super) fn canonical(mut sequent: Sequent) -> (Sequent, Terms) {
    let Sequent { left, outside, right, existentials } = &mut sequent;
    let count = left.terms().chain(right.terms()).max().map_or(0, |most| most + 1).max(CONSTANTS);
    let kind = |term: Term| term.min(CONSTANTS) + Term::from(existentials.contains(&term));
    let mut colors = Vec::from_iter((0..count).map(|term| u64::from(kind(term))));
    for _ in 0..4 {
        let mut next = colors.clone();
        let mut add = |term: Term, value: u64| {
            next[term as usize] =
                next[term as usize].wrapping_add(value * u64::from(term >= CONSTANTS));
        };
        for (side, formula) in [(1, &*left), (2, &*right)] {
            for atom in &formula.atoms {
                let color = mix(color(atom, &colors), side);
                (0..).zip(&atom.terms).for_each(|(at, &term)| add(term, mix(color, at)));
            }
            for &[a, b] in &formula.unequal {
                add(a, mix(colors[b as usize], side));
                add(b, mix(colors[a as usize], side));
            }
        }
        outside.iter().for_each(|&(location, slot)| add(location, mix(3, slot.into())));
        colors = next;
    }
    for formula in [&mut *left, &mut *right] {
        formula.atoms.sort_by_cached_key(|atom| (atom.symbol, color(atom, &colors)));
    }
    let (mut old, mut new) = (Terms::new(), Vec::from_iter((0..count).map(|t| t.min(CONSTANTS))));
    let mut is_numbered = vec![false; count as usize];
    let mut number = |wanted: bool| {
        for term in left.terms().chain(right.terms()).filter(|&term| term >= CONSTANTS) {
            if existentials.contains(&term) == wanted
                && !std::mem::replace(&mut is_numbered[term as usize], true)
            {
                new[term as usize] = CONSTANTS + old.len() as Term;
                old.push(term);
            }
        }
        CONSTANTS + old.len() as Term
    };
    *existentials = number(false)..number(true);
    for formula in [left, right] {
        *formula = formula.map(|term| new[term as usize]);
        for pairs in [&mut formula.equal, &mut formula.unequal] {
            pairs.iter_mut().for_each(|pair| pair.sort_unstable());
            pairs.sort_unstable();
            pairs.dedup();
        }
    }
    outside.iter_mut().for_each(|address| address.0 = new[address.0 as usize]);
    outside.sort_unstable();
    (sequent, old)
}

fn color(atom: &Atom, colors: &[u64]) -> u64 {
    let symbol = match atom.symbol {
        Symbol::Cell(cell) => 2 * cell,
        Symbol::Predicate(predicate) => 2 * predicate + 1,
    };
    atom.terms.iter().fold(symbol.into(), |hash, &term| mix(mix(hash, 0), colors[term as usize]))
}

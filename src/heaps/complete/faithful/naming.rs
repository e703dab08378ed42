//! Names for new nonterminals, and the smallest heaps that explain them.

use crate::Heap;
use crate::base::{Name, Spellings};
use crate::heaps::grammar::Hyperedge;

/// `LeftRight` for the selectors `left` and `right`.
pub(super) fn stem<'a>(selectors: impl Iterator<Item = &'a Name>) -> String {
    let capitalized = |word: &Name| {
        let mut letters = word.chars().filter(char::is_ascii_alphanumeric);
        let first = letters.next().map(|letter| letter.to_ascii_uppercase());
        String::from_iter(first.into_iter().chain(letters))
    };
    selectors.map(capitalized).collect()
}

/// `stem`, with a number after it if it is `taken` or would pass for a misspelling of a name that is.
pub(super) fn fresh<'a>(stem: &str, taken: impl Iterator<Item = &'a Name> + Clone) -> Name {
    let mut spellings = Spellings::default();
    taken.clone().for_each(|name| _ = spellings.other(name));
    let names = [stem.into()].into_iter().chain((2..).map(|n| Name::from(format!("{stem}_{n}"))));
    let is_free =
        |name: &Name| taken.clone().all(|own| own != name) && spellings.other(name).is_none();
    { names }.find(is_free).expect("they never end")
}

/// For each of `count` nonterminals, a concrete heap with the fewest selectors, if one is found.
pub(super) fn smallest_heaps<'a>(
    count: usize,
    rules: impl Iterator<Item = (usize, &'a Heap)> + Clone,
    callee: impl Fn(&Hyperedge) -> usize,
) -> Vec<Option<Heap>> {
    /// Each rule may double the smallest heap, and a large one explains nothing.
    const MOST_SELECTORS: usize = 200;
    let (mut smallest, mut has_changed) = (vec![None::<Heap>; count], true);
    while std::mem::take(&mut has_changed) {
        for (head, body) in rules.clone() {
            let calls = body.hyperedges.iter().map(|edge| smallest[callee(edge)].as_ref());
            let Some(calls) = calls.collect::<Option<Vec<_>>>() else { continue };
            let size =
                body.selectors.len() + calls.iter().map(|own| own.edge_count()).sum::<usize>();
            let mut calls = calls.into_iter().enumerate().rev();
            if size < smallest[head].as_ref().map_or(MOST_SELECTORS, Heap::edge_count)
                && let Some(heap) =
                    calls.try_fold(body.clone(), |heap, (at, own)| heap.replace(at, own))
            {
                (smallest[head], has_changed) = (Some(heap), true);
            }
        }
    }
    smallest
}

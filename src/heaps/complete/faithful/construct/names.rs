//! Makes a plan of classes: each gets a name that says what it is, and a line with a smallest heap.

use itertools::Itertools;

use super::classes::{Classes, End, class_of, unmerged};
use crate::base::{Namer, counted};
use crate::heaps::complete::faithful::plan::{Entry, Plan};
use crate::heaps::grammar::{Folding, Nonterminal, is_constant};
use crate::heaps::normal_forms::Piece;
use crate::Heap;

impl Classes {
    /// `start` is the plan of the input. `None` if a form is no right-hand side, as when two of its externals are NULL.
    pub fn plan(&self, start: &Plan) -> Option<Plan> {
        let (place, mut plan) = (&start.nonterminals[0].place, start.clone());
        let (smallest, is_used) = (self.smallest_heaps()?, self.used());
        // Names that differ only in their case would be taken for a slip.
        let lower = |name: &str| name.to_lowercase().into();
        let mut names = Namer::from_iter(start.taken_names().map(|name| lower(name)));
        let order = (0..self.ends.len()).sorted_by_key(|&c| (!is_used[c], smallest[c].size()));
        let mut heads = vec![0; self.ends.len()];
        for class in order {
            let stem = stem(&self.ends[class], is_used[class]);
            let name = format!("{stem}{}", &names.fresh(&lower(&stem))[lower(&stem).len()..]);
            let (rank, place) = (self.ends[class].len(), place.clone());
            heads[class] = plan.nonterminals.len();
            plan.nonterminals.push(Nonterminal { name: name.into(), rank, declared: None, place });
        }
        let named = |heap: &Heap| {
            let mut heap = heap.clone();
            for edge in &mut heap.hyperedges {
                edge.label = plan.name(heads[class_of(edge)]).clone();
            }
            heap.validate().ok()?;
            Some(Piece::new(in_reading_order(heap), place))
        };
        let mut entries = Vec::new();
        for (x, form) in &self.forms {
            entries.push(Entry::defining(*x, Piece { folding: Folding::Never, ..named(form)? }));
        }
        for (class, body) in &self.rules {
            let ends = self.ends[*class].iter().filter(|end| !is_constant(&end.ty));
            let folding = if ends.count() > 1 { unmerged(body.externals.len()) } else { Folding::All };
            entries.push(Entry::defining(heads[*class], Piece { folding, ..named(body)? }));
        }
        entries.sort_by_key(|entry| (entry.head, entry.piece.body.hyperedges.len()));
        plan.entries = entries;
        plan.steps.push(format!(
            "constructed {} of fragments, to which the heaps of {} now fold",
            counted(self.ends.len(), "kind"),
            start.nonterminals.iter().map(|x| &x.name).join(", ")
        ));
        for class in (0..self.ends.len()).sorted_by_key(|&class| heads[class]) {
            let example = plan.text(heads[class], &in_reading_order(smallest[class].clone()));
            let (head, heap) = example.split_once(" -> ")?;
            let role = match is_used[class] {
                true => "a part of the input's heaps",
                false => "which is only there to make folds meet",
            };
            plan.steps.push(format!("defined {head}, {role}; the smallest is {heap}"));
        }
        Some(plan)
    }

    /// Whether the forms lead to each class.
    fn used(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.ends.len()];
        let mut todo = Vec::from_iter(self.forms.iter().map(|(_, form)| form));
        while let Some(heap) = todo.pop() {
            for class in heap.hyperedges.iter().map(class_of) {
                if !std::mem::replace(&mut is_used[class], true) {
                    todo.extend(self.rules.iter().filter(|r| r.0 == class).map(|r| &r.1));
                }
            }
        }
        is_used
    }

    /// A concrete heap of each class with the fewest selectors.
    fn smallest_heaps(&self) -> Option<Vec<Heap>> {
        let (mut smallest, mut has_changed) = (vec![None::<Heap>; self.ends.len()], true);
        while std::mem::take(&mut has_changed) {
            for (class, body) in &self.rules {
                let calls = body.hyperedges.iter().map(|edge| smallest[class_of(edge)].as_ref());
                let Some(calls) = calls.collect::<Option<Vec<_>>>() else { continue };
                let size = body.selectors.len() + calls.iter().map(|h| h.edge_count()).sum::<usize>();
                if smallest[*class].as_ref().is_none_or(|known| size < known.edge_count()) {
                    let mut calls = calls.into_iter().enumerate().rev();
                    let heap = calls.try_fold(body.clone(), |heap, (at, own)| heap.replace(at, own));
                    (smallest[*class], has_changed) = (Some(heap?), true);
                }
            }
        }
        smallest.into_iter().collect()
    }
}

/// `LeftPath` for fragments that start with `left` and lead on to another node, `Left` for those that
/// lead to none, and `Cycle` for those with no external. `StrayLeft` is in no heap of the input.
fn stem(ends: &[End], is_used: bool) -> String {
    let capitalized = |word: &str| {
        let mut letters = word.chars().filter(char::is_ascii_alphanumeric);
        let first = letters.next().map(|letter| letter.to_ascii_uppercase());
        String::from_iter(first.into_iter().chain(letters))
    };
    let fields = ends.iter().flat_map(|end| &end.fields).map(|field| capitalized(field)).join("");
    let kind = match ends.iter().filter(|end| !is_constant(&end.ty)).count() {
        0 => "Cycle",
        1 if !fields.is_empty() => "",
        _ => "Path",
    };
    format!("{}{fields}{kind}", if is_used { "" } else { "Stray" })
}

/// With its nodes named, and its edges listed, from the first external on.
fn in_reading_order(mut heap: Heap) -> Heap {
    let mut order = indexmap::IndexSet::<usize>::from_iter(heap.externals.first().copied());
    for done in 0.. {
        let Some(&node) = order.get_index(done) else { break };
        order.extend(heap.selectors.iter().filter(|s| s.source == node).map(|s| s.target));
        let calls = heap.hyperedges.iter().filter(|edge| edge.nodes.first() == Some(&node));
        order.extend(calls.flat_map(|edge| edge.nodes.iter().copied()));
    }
    order.extend(0..heap.nodes.len());
    let place = |node: &usize| order.get_index_of(node).expect("each node has a place");
    heap.nodes = order.iter().map(|&node| heap.nodes[node].clone()).collect();
    heap.references().for_each(|node| *node = place(node));
    heap.selectors.sort_by(|a, b| (a.source, &a.label).cmp(&(b.source, &b.label)));
    heap.hyperedges.sort_by(|a, b| (a.nodes.first(), &a.label).cmp(&(b.nodes.first(), &b.label)));
    heap.forget_names();
    heap.name_nodes();
    heap
}

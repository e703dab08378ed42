//! Derivations that show why a property fails.

use std::collections::VecDeque;

use super::bounds;
use super::set::HeapSet;
use super::signature::{Origin, Signatures};
use crate::base::Budget;
use crate::{Grammar, Heap};

/// A derivation from a nonterminal to a concrete graph. Each step replaces the first nonterminal
/// edge.
#[derive(Clone, Debug)]
pub struct Expansion {
    start: Heap,
    steps: Vec<(usize, Heap)>,
}

/// Longer derivations are not shown.
const MOST_STEPS: usize = 40;
const SEARCH_STEPS: u64 = 1_000_000;

impl Expansion {
    /// One nonterminal edge.
    pub fn start(&self) -> &Heap {
        &self.start
    }

    /// The index of each rule in [`Grammar::rules`], and the graph that it gives. Where a
    /// derivation shows that a grammar is no data structure grammar, the last ones are no heaps.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = (usize, &Heap)> {
        self.steps.iter().map(|(rule, heap)| (*rule, heap))
    }

    fn new(grammar: &Grammar, rules: &[usize]) -> Option<Self> {
        let first = &grammar.rules()[rules[0]];
        let label = &grammar.nonterminals()[first.head].name;
        let start = Heap::handle(label, first.body.external_nodes()).presentable();
        let (mut heap, mut steps) = (start.clone(), Vec::new());
        for &rule in rules {
            heap = heap.glue(0, &grammar.rules()[rule].body)?.presentable();
            steps.push((rule, heap.clone()));
        }
        // The externals would show as variables, and their names already tell them.
        let mut this = Self { start, steps };
        this.start.externals.clear();
        this.steps.iter_mut().for_each(|(_, heap)| heap.externals.clear());
        Some(this)
    }

    pub(super) fn of_origin(signatures: &Signatures, origin: &Origin) -> Option<Self> {
        let (grammar, mut rules, mut pending) = (&signatures.grammar, Vec::new(), vec![origin]);
        while let Some(Origin { rule, parts }) = pending.pop() {
            rules.push(*rule);
            if rules.len() > MOST_STEPS {
                return None;
            }
            let calls = grammar.rules()[*rule].body.hyperedges.iter().zip(parts).rev();
            pending.extend(calls.map(|(edge, &part)| &signatures.of[grammar.callee(edge)][part]));
        }
        Self::new(grammar, &rules)
    }

    /// A shortest derivation of `target` that starts with `rule`, if a short search finds one.
    pub(super) fn of_heap(
        grammar: &Grammar,
        rule: usize,
        target: &Heap,
        budget: &Budget,
    ) -> Option<Self> {
        budget.check_time().ok()?;
        let (mut budget, mut seen) = (budget.with_steps(SEARCH_STEPS), HeapSet::default());
        let (goal, _) = seen.insert(0, target);
        let by_head = grammar.rules_by_head();
        let mut pending = VecDeque::from([(grammar.rules()[rule].body.clone(), vec![rule])]);
        while let Some((heap, rules)) = pending.pop_front() {
            let (number, is_new) = seen.insert(0, &heap);
            if number == goal {
                return Self::new(grammar, &rules);
            }
            let Some(edge) = heap.hyperedges.first().filter(|_| is_new && rules.len() < MOST_STEPS)
            else {
                continue;
            };
            for &next in &by_head[grammar.callee(edge)] {
                let body = &grammar.rules()[next].body;
                bounds::charge_heap(&mut budget, heap.size() + body.size()).ok()?;
                let heap =
                    heap.replace(0, body).filter(|h| h.selectors.len() <= target.selectors.len());
                pending.extend(heap.map(|heap| (heap, [&rules[..], &[next]].concat())));
            }
        }
        None
    }

    /// The graph in which it ends.
    pub(super) fn end(&self) -> &Heap {
        self.steps.last().map_or(&self.start, |(_, heap)| heap)
    }
}

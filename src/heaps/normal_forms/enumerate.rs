//! The concrete heaps of a language, smallest first.
//!
//! The heaps of each nonterminal are built from those of the nonterminals that it calls, and each
//! is kept once. So neither ambiguity nor loops of unit rules keep the search going.

use indexmap::IndexSet;

use super::bounds;
use super::set::HeapSet;
use crate::base::Budget;
use crate::{Error, Grammar, Heap};

impl Grammar {
    /// The concrete heaps that `start` derives with at most `most` selectors, without isomorphic
    /// copies and in the order of their size, and why they are not all if they are not.
    /// The grammar must admit `start`. New nodes have no names.
    pub(crate) fn heaps_up_to(
        &self,
        start: &Heap,
        most: usize,
        budget: &mut Budget,
    ) -> (Vec<Heap>, Option<Error>) {
        let mut productions: Vec<_> = (self.rules().iter())
            .map(|rule| {
                let mut body = rule.body.clone();
                body.forget_names();
                Production::new(self, rule.head, body)
            })
            .collect();
        let top = self.nonterminals().len();
        productions.push(Production::new(self, top, start.clone()));
        let mut tables = Tables::new(self, &productions);
        let outcome = tables.fill(&productions, most, budget);
        let heaps = tables.heaps.swap_remove(top).into_iter().map(|(_, heap)| heap).collect();
        (heaps, outcome.err().or(tables.left_out))
    }
}

/// A rule, or the start as the one rule of a last nonterminal.
struct Production {
    head: usize,
    body: Heap,
    calls: Vec<usize>,
}

impl Production {
    fn new(grammar: &Grammar, head: usize, body: Heap) -> Self {
        Self { head, calls: body.hyperedges.iter().map(|e| grammar.callee(e)).collect(), body }
    }

    /// Its selectors, if each nonterminal has so many.
    fn selectors(&self, of: impl Fn(usize) -> usize) -> usize {
        self.calls.iter().fold(self.body.selectors.len(), |sum, &x| sum.saturating_add(of(x)))
    }
}

/// More selectors than any heap has.
const NEVER: usize = usize::MAX;

#[derive(Default)]
struct Tables {
    /// For each nonterminal, at least how many selectors its heaps have.
    least: Vec<usize>,
    /// For each nonterminal, at least how many selectors a heap of the start has beside one of its.
    around: Vec<usize>,
    /// The heaps of each nonterminal, in the order of their selectors, each with that number.
    heaps: Vec<Vec<(usize, Heap)>>,
    known: HeapSet,
    size: usize,
    left_out: Option<Error>,
}

impl Tables {
    fn new(grammar: &Grammar, productions: &[Production]) -> Self {
        let top = grammar.nonterminals().len();
        let mut least = vec![NEVER; top + 1];
        grammar.fixpoint(|rule| {
            let (head, found) = (productions[rule].head, productions[rule].selectors(|x| least[x]));
            let known = least[head];
            least[head] = known.min(found);
            found < known
        });
        let mut rules = grammar.rules_by_head();
        rules.push(vec![productions.len() - 1]);
        let mut around = vec![NEVER; top + 1];
        let mut queue = std::collections::BTreeSet::from([(0, top)]);
        while let Some((outside, x)) = queue.pop_first() {
            if around[x] != NEVER {
                continue;
            }
            around[x] = outside;
            for production in rules[x].iter().map(|&rule| &productions[rule]) {
                let total = production.selectors(|y| least[y]).saturating_add(outside);
                let calls = production.calls.iter().filter(|_| total != NEVER);
                queue.extend(calls.map(|&y| (total - least[y], y)));
            }
        }
        Self { least, around, heaps: vec![Vec::new(); top + 1], ..Self::default() }
    }

    /// Round `total` adds what the heaps of the start with so many selectors need.
    fn fill(&mut self, all: &[Production], most: usize, budget: &mut Budget) -> Result<(), Error> {
        let first =
            |p: &Production| p.selectors(|x| self.least[x]).saturating_add(self.around[p.head]);
        let mut needed: Vec<_> = all.iter().map(|p| (first(p), p)).collect();
        needed.retain(|&(first, _)| first <= most && first != NEVER);
        needed.sort_by_key(|(_, p)| self.around[p.head]);
        // The productions that can use a heap in the round that finds it.
        let mut users = vec![Vec::new(); self.heaps.len()];
        for (number, &(first, production)) in needed.iter().enumerate() {
            let is_tight = |&&x: &&usize| first - self.least[x] == self.around[x];
            production.calls.iter().filter(is_tight).for_each(|&x| users[x].push(number));
        }
        let Some(start) = needed.iter().map(|&(first, _)| first).min() else { return Ok(()) };
        for total in start..=most {
            budget.check_time().map_err(bounds::spent)?;
            let mut queue: IndexSet<_> =
                (0..needed.len()).filter(|&n| needed[n].0 <= total).collect();
            while let Some(number) = queue.pop() {
                let production = needed[number].1;
                let before = self.heaps[production.head].len();
                self.apply(production, total - self.around[production.head], budget)?;
                if self.heaps[production.head].len() > before {
                    queue.extend(&users[production.head]);
                }
            }
            bounds::charge(budget, needed.len())?;
            let largest = |x: usize| self.heaps[x].last().map_or(0, |(size, _)| *size);
            let may_grow = |&(first, p): &(usize, &Production)| {
                first.max(p.selectors(largest).saturating_add(self.around[p.head])) > total
            };
            if !needed.iter().any(may_grow) {
                break;
            }
        }
        Ok(())
    }

    /// Adds the heaps of `production` with exactly `size` selectors.
    fn apply(
        &mut self,
        production: &Production,
        size: usize,
        budget: &mut Budget,
    ) -> Result<(), Error> {
        let Production { head, body, calls } = production;
        // Each heap has its first so many calls replaced, and comes with the selectors that the
        // others have beyond their least, and the next heap to try for the first of them.
        let mut stack = vec![(body.clone(), size - production.selectors(|x| self.least[x]), 0)];
        bounds::charge(budget, body.size() + 1)?;
        while let Some(done) = stack.len().checked_sub(1) {
            let (heap, spare, next) = &mut stack[done];
            let Some(&x) = calls.get(done) else {
                let (heap, spare, _) = stack.pop().expect("it is not empty");
                if spare == 0 {
                    self.add(*head, heap, budget)?;
                }
                continue;
            };
            let most = self.least[x] + *spare;
            if done + 1 == calls.len() && *next == 0 {
                *next = self.heaps[x].partition_point(|(size, _)| *size < most);
            }
            let Some((size, part)) = self.heaps[x].get(*next).filter(|(size, _)| *size <= most)
            else {
                stack.pop();
                continue;
            };
            *next += 1;
            bounds::charge(budget, heap.size() + part.size())?;
            let replaced = heap.replace_leniently(0, part);
            stack.extend(replaced.map(|heap| (heap, most - size, 0)));
        }
        Ok(())
    }

    fn add(&mut self, head: usize, heap: Heap, budget: &mut Budget) -> Result<(), Error> {
        let selectors = heap.selectors.len();
        let mut loose: Vec<_> = (0..heap.nodes.len()).map(|node| heap.is_inner(node)).collect();
        heap.tentacles().for_each(|node| loose[node] = false);
        let loose = loose.into_iter().filter(|&loose| loose).count();
        let is_start = head + 1 == self.heaps.len();
        bounds::charge_heap(budget, heap.size())?;
        // Only a caller can still make a node NULL.
        if heap.clashing_nodes().any(|node| is_start || heap.is_inner(node)) {
            return Ok(());
        }
        if !is_start && loose > bounds::LOOSE_NODES.most + selectors {
            self.left_out = bounds::LOOSE_NODES.check(loose - selectors).err();
        } else if self.known.insert(head, &heap).1 {
            self.size += heap.size();
            self.heaps[head].push((selectors, heap));
        }
        bounds::KEPT_SIZE.check(self.size)
    }
}

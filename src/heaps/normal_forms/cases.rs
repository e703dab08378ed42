//! The complete case split that exposes the selectors of one node.

use std::collections::VecDeque;

use hashbrown::HashMap;
use petgraph::algo::toposort;
use petgraph::graph::DiGraph;

use super::bounds::{self, Effort};
use super::builder::{Builder, Names, Piece};
use super::clash;
use super::local::Locality;
use super::set::HeapSet;
use super::signature::Signatures;
use crate::base::Budget;
use crate::heaps::grammar::NULL;
use crate::{Error, Grammar, Heap};

pub(super) struct Cases {
    pub heaps: Vec<Heap>,
    /// If the split took the normal form: the given grammar, and then the new nonterminals.
    pub extended: Option<Grammar>,
}

/// Heaps whose languages make up that of `heap`, in which no call can give `node` a selector.
pub(super) fn split(
    grammar: &Grammar,
    heap: &Heap,
    node: usize,
    budget: &mut Budget,
) -> Result<Cases, Error> {
    let mut heap = heap.clone();
    // As the last external, the node is told from the others and followed through merges.
    heap.externals.push(node);
    let mut signatures = Signatures::all(grammar, budget)?;
    if !derives_heap(&signatures, &heap, budget)? {
        return Ok(Cases { heaps: Vec::new(), extended: None });
    }
    let near = heap.hyperedges.iter().filter(|edge| edge.nodes.contains(&node));
    let needed = grammar.reachable(near.map(|edge| grammar.callee(edge)));
    let part = Builder::with(grammar, needed, |_| true).finish()?;
    let mut plan = Plan::new(&part, budget)?;
    let takes_normal_form = !plan.ends(plan.hiders_of_last(&heap).into_iter().map(|(_, key)| key));
    if takes_normal_form {
        budget.check_time().map_err(bounds::spent)?;
        let normal = part.normalize_within(&[], Names::new(grammar), budget)?;
        plan = Plan::new(normal.grammar(), budget)?;
        signatures = Signatures::all(&extend(grammar, normal.grammar(), |_| true)?, budget)?;
    }
    let mut heaps = Vec::new();
    for mut case in plan.apply(heap, budget)? {
        if derives_heap(&signatures, &case, budget)? {
            case.clashing_nodes().next().map_or(Ok(()), |_| Err(clash::in_a_case()))?;
            case.externals.pop();
            heaps.push(case);
        }
    }
    let all = &signatures.grammar;
    let extended = takes_normal_form.then(|| {
        let calls = heaps.iter().flat_map(|heap| &heap.hyperedges);
        let called = all.reachable(calls.map(|edge| all.callee(edge)));
        extend(grammar, all, |x| called.binary_search(&x).is_ok())
    });
    Ok(Cases { extended: extended.transpose()?, heaps })
}

fn derives_heap(signatures: &Signatures, heap: &Heap, budget: &mut Budget) -> Result<bool, Error> {
    // As externals, the nodes with a type clash show whether they are made NULL.
    let shown = Heap { externals: heap.clashing_nodes().collect(), ..heap.clone() };
    let fillings = signatures.fillings(&shown, |_, _| None, budget).map_err(bounds::spent)?;
    let mut found = fillings.iter().flat_map(|filling| &filling.signature);
    Ok(found.any(|signature| signature.iter().all(|node| node.ty == NULL)))
}

/// `grammar` with those nonterminals of `other` that it lacks and `takes` accepts.
fn extend(
    grammar: &Grammar,
    other: &Grammar,
    takes: impl Fn(usize) -> bool,
) -> Result<Grammar, Error> {
    let mut builder = Builder::copy(grammar);
    for rule in other.rules().iter().filter(|rule| takes(rule.head)) {
        if grammar.nonterminal(rule.nonterminal()).is_none() {
            builder.keep(&other.nonterminals()[rule.head], Piece::from(rule));
        }
    }
    builder.finish()
}

/// The rules by which to unfold at each tentacle that can get a selector.
struct Plan {
    grammar: Grammar,
    choices: HashMap<[usize; 2], Choice>,
}

struct Choice {
    /// Whether these are the local rules, and proved to suffice. Otherwise they are all rules.
    is_local: bool,
    rules: Vec<usize>,
}

impl Plan {
    fn new(grammar: &Grammar, budget: &Budget) -> Result<Self, Error> {
        let (signatures, mut choices) = (Signatures::all(grammar, budget)?, HashMap::new());
        for (x, mut rules) in grammar.rules_by_head().into_iter().enumerate() {
            rules.retain(|&rule| signatures.is_live(rule));
            for i in (0..grammar.nonterminals()[x].rank)
                .filter(|&i| !signatures.selectors(x, i).is_empty())
            {
                choices.insert([x, i], Choice { is_local: false, rules: rules.clone() });
            }
        }
        for at in Locality::all(&signatures, Effort::FULL, budget) {
            if at.gap.is_none() {
                choices.insert(
                    [at.nonterminal, at.tentacle],
                    Choice { is_local: true, rules: at.local },
                );
            }
        }
        Ok(Self { grammar: grammar.clone(), choices })
    }

    /// The calls that can give `node` a selector, each with that tentacle.
    fn hiders(&self, heap: &Heap, node: usize) -> Vec<(usize, [usize; 2])> {
        let mut found = self.grammar.tentacles_on(heap, node);
        found.retain(|(_, key)| self.choices.contains_key(key));
        found
    }

    fn hiders_of_last(&self, heap: &Heap) -> Vec<(usize, [usize; 2])> {
        self.hiders(heap, heap.externals[heap.externals.len() - 1])
    }

    /// Whether no tentacle that a node on these can come to be on leads back to itself, except by
    /// local rules. Each of those gives the node a selector, which can happen only so often.
    fn ends(&self, tentacles: impl Iterator<Item = [usize; 2]>) -> bool {
        let mut keys: indexmap::IndexSet<_> = tentacles.collect();
        let (rules, mut steps, mut next) = (self.grammar.rules_by_head(), Vec::new(), 0);
        while let Some(&[x, i]) = keys.get_index(next) {
            // Any rule may be taken, for the sake of another tentacle on the same node.
            for body in rules[x].iter().map(|&rule| &self.grammar.rules()[rule].body) {
                for (_, key) in self.hiders(body, body.externals[i]) {
                    let to = keys.insert_full(key).0;
                    steps.extend(
                        (!self.choices[&[x, i]].is_local).then_some((next as u32, to as u32)),
                    );
                }
            }
            next += 1;
        }
        toposort(&DiGraph::<(), ()>::from_edges(steps), None).is_ok()
    }

    fn apply(&self, heap: Heap, budget: &mut Budget) -> Result<Vec<Heap>, Error> {
        let (mut pending, mut seen) = (VecDeque::from([heap]), HeapSet::default());
        let (mut cases, mut size) = (Vec::new(), 0);
        while let Some(heap) = pending.pop_front() {
            let hiders = self
                .hiders_of_last(&heap)
                .into_iter()
                .map(|(call, key)| (call, &self.choices[&key]));
            let Some((call, choice)) = hiders.min_by_key(|(_, choice)| !choice.is_local) else {
                cases.push(heap);
                continue;
            };
            for &rule in &choice.rules {
                let body = &self.grammar.rules()[rule].body;
                bounds::charge(budget, heap.size() + body.size())?;
                let Some(next) = heap.replace_leniently(call, body) else { continue };
                bounds::charge_heap(budget, next.size())?;
                if seen.insert(0, &next).1 {
                    size += next.size();
                    bounds::KEPT_SIZE.check(size)?;
                    pending.push_back(next);
                }
            }
        }
        Ok(cases)
    }
}

//! What the tentacles of nonterminals give the nodes that they are on.

use smallvec::SmallVec;

use super::alphabet::is_constant_color;
use super::{Grammar, Nonterminal, Rule};
use crate::kernel::graph::{Graph, Label, Node};

impl Grammar {
    /// Calls `update` with the index of each rule, and again with the callers of each nonterminal
    /// for a rule of which it returns true, until it no longer does.
    pub(crate) fn fixpoint(&self, update: impl FnMut(usize) -> bool) {
        fixpoint(self.nonterminals().len(), self.rules(), self.graphs(), update);
    }

    /// A quick test that no derivation gives a node a selector twice, or a constant one at all.
    /// Where it fails, that may still be so.
    pub(crate) fn keeps_selectors_apart(&self) -> bool {
        // What may happen to a node: each selector has one of the lower bits, not always its own.
        const CONSTANT: u128 = 1 << 127;
        let selector = |label: Label| 1 << (label % 127);
        let mut may: Vec<_> = self.nonterminals().iter().map(|x| vec![0u128; x.rank]).collect();
        let (mut at, mut apart) = (Vec::new(), true);
        self.fixpoint(|number| {
            let (rule, graph) = (&self.rules()[number], &self.graphs()[number]);
            at.clear();
            at.extend(graph.colors().iter().map(|&c| CONSTANT * u128::from(is_constant_color(c))));
            let mut give = |node: Node, new: u128| {
                let old = &mut at[node as usize];
                let barred = |bits| if bits & CONSTANT == 0 { bits } else { u128::MAX };
                apart &= (barred(*old) & new | barred(new) & *old) & !CONSTANT == 0;
                *old |= new;
            };
            for (label, nodes) in graph.edges() {
                match may.get(label as usize) {
                    Some(all) => nodes.iter().zip(all).for_each(|(&node, &bits)| give(node, bits)),
                    None => give(nodes[0], selector(label)),
                }
            }
            let mut changed = false;
            for (bits, &node) in may[rule.head].iter_mut().zip(&rule.body.externals) {
                changed |= at[node] & !*bits != 0;
                *bits |= at[node];
            }
            changed && apart
        });
        apart
    }
}

fn fixpoint(
    nonterminals: usize,
    rules: &[Rule],
    graphs: &[Graph],
    mut update: impl FnMut(usize) -> bool,
) {
    let mut callers = vec![Vec::new(); nonterminals];
    for (number, graph) in graphs.iter().enumerate() {
        for (label, _) in graph.edges() {
            if let Some(callers) = callers.get_mut(label as usize)
                && callers.last() != Some(&number)
            {
                callers.push(number);
            }
        }
    }
    let mut waiting = vec![true; rules.len()];
    let mut queue: std::collections::VecDeque<_> = (0..rules.len()).collect();
    while let Some(number) = queue.pop_front() {
        waiting[number] = false;
        if update(number) {
            let callers = callers[rules[number].head].iter().copied();
            queue.extend(callers.filter(|&caller| !std::mem::replace(&mut waiting[caller], true)));
        }
    }
}

/// The reduction tentacles of each nonterminal as bits, and a warning for each declaration that
/// differs from the rules. As in Attestor, a declaration holds, also for what is computed from it.
pub(super) fn reduction(
    nonterminals: &[Nonterminal],
    rules: &[Rule],
    graphs: &[Graph],
) -> (Vec<u32>, Vec<String>) {
    let computed = least_fixpoint(nonterminals, rules, graphs, |_| None);
    let mut warnings = Vec::new();
    for (Nonterminal { name, rank, declared, place }, &computed) in
        nonterminals.iter().zip(&computed)
    {
        let differing = declared.map_or(0, |declared| declared ^ computed);
        for tentacle in (0..*rank).filter(|i| differing >> i & 1 == 1) {
            let how = match computed >> tentacle & 1 {
                1 => "never gets a selector, but is not declared a reduction tentacle",
                _ => "is declared a reduction tentacle, but can get a selector",
            };
            let tentacle = tentacle + 1;
            warnings.push(format!(
                "{place}: tentacle {tentacle} of `{name}` {how}; the declaration is used"
            ));
        }
    }
    if warnings.is_empty() {
        return (computed, warnings);
    }
    (least_fixpoint(nonterminals, rules, graphs, |x| x.declared), warnings)
}

fn least_fixpoint(
    nonterminals: &[Nonterminal],
    rules: &[Rule],
    graphs: &[Graph],
    given: impl Fn(&Nonterminal) -> Option<u32>,
) -> Vec<u32> {
    let all = |x: &Nonterminal| given(x).unwrap_or((1 << x.rank) - 1);
    let mut reduction: Vec<u32> = nonterminals.iter().map(all).collect();
    let mut gets_selector = Vec::new();
    fixpoint(nonterminals.len(), rules, graphs, |number| {
        let (rule, graph) = (&rules[number], &graphs[number]);
        let before = reduction[rule.head];
        if given(&nonterminals[rule.head]).is_some() {
            return false;
        }
        gets_selector.clear();
        gets_selector.resize(graph.node_count(), false);
        for (label, nodes) in graph.edges() {
            // A selector is like an edge whose second tentacle is a reduction tentacle.
            let bits = reduction.get(label as usize).copied().unwrap_or(0b10);
            for (i, &node) in nodes.iter().enumerate() {
                gets_selector[node as usize] |= bits >> i & 1 == 0;
            }
        }
        for (i, &node) in rule.body.externals.iter().enumerate() {
            reduction[rule.head] &= !(u32::from(gets_selector[node]) << i);
        }
        reduction[rule.head] != before
    });
    reduction
}

/// A set of selectors, in order; `None` for all of them.
pub(super) type Selectors = Option<SmallVec<[Label; 4]>>;

/// For each tentacle of each nonterminal, the selectors that every rule gives there: the greatest
/// fixpoint.
pub(super) fn certain_selectors(grammar: &Grammar) -> Vec<Vec<Selectors>> {
    let all: Selectors = (!grammar.alphabet().has_selectors()).then(SmallVec::new);
    let nonterminals = grammar.nonterminals();
    let mut certain: Vec<_> = nonterminals.iter().map(|x| vec![all.clone(); x.rank]).collect();
    grammar.fixpoint(|number| {
        let (rule, graph) = (&grammar.rules()[number], &grammar.graphs()[number]);
        let mut changed = false;
        for (i, &node) in rule.body.externals.iter().enumerate() {
            let Some(given) = given_at(&certain, graph, node as Node) else { continue };
            let known = &mut certain[rule.head][i];
            let size = known.as_ref().map(SmallVec::len);
            let known = known.get_or_insert_with(|| given.clone());
            known.retain(|label| given.binary_search(label).is_ok());
            changed |= size != Some(known.len());
        }
        changed
    });
    certain
}

fn given_at(certain: &[Vec<Selectors>], graph: &Graph, node: Node) -> Selectors {
    let mut given = SmallVec::new();
    for (label, nodes) in graph.edges() {
        match certain.get(label as usize) {
            None => given.extend((nodes[0] == node).then_some(label)),
            Some(tentacles) => {
                for (selectors, _) in tentacles.iter().zip(nodes).filter(|(_, n)| **n == node) {
                    given.extend_from_slice(selectors.as_ref()?);
                }
            }
        }
    }
    given.sort_unstable();
    given.dedup();
    Some(given)
}

//! The search for a path that breaks a formula.

use std::collections::VecDeque;

use hashbrown::HashMap;
use indexmap::IndexSet;
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::Formula;
use super::automaton::Automaton;
use crate::base::{Budget, Spent};

/// The most pairs of states and of transitions that are kept: about 600 MB.
const MOST_PAIRS: usize = 20_000_000;

/// The propositions that a path may take to be false in a state, and those that it may take to be true.
/// To prove a formula, one that is not known stands in both. To refute it, it stands in neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Letter(pub [u32; 2]);

/// A graph whose paths are words.
#[derive(Debug, Default)]
pub(crate) struct Kripke {
    pub starts: Vec<u32>,
    pub successors: Vec<Vec<u32>>,
    /// A state with no letter adds nothing to a word. A path that ends in only such states is no word.
    pub letters: Vec<Option<Letter>>,
}

/// The states of `stem`, and then those of `cycle` for ever. With no cycle, nothing that follows can mend it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Lasso {
    pub stem: Vec<u32>,
    pub cycle: Vec<u32>,
}

/// Each edge has the promises that it puts off.
type Product = DiGraph<(), u64>;

impl Kripke {
    pub fn refute(&self, formula: &Formula, budget: &mut Budget) -> Result<Option<Lasso>, Spent> {
        self.refute_unless(formula, &|_| false, budget)
    }

    /// The same, but a path does not count that stays for ever among states of which `leaves` says that none can.
    pub fn refute_unless(
        &self,
        formula: &Formula,
        leaves: &dyn Fn(&[u32]) -> bool,
        budget: &mut Budget,
    ) -> Result<Option<Lasso>, Spent> {
        let mut automaton = Automaton::against(formula);
        let mut pairs: IndexSet<_, hashbrown::DefaultHashBuilder> =
            self.starts.iter().map(|&start| (start, 0)).collect();
        let (mut parents, mut edges) = (vec![None; pairs.len()], Vec::new());
        let stem = |pairs: &IndexSet<(u32, u32), _>, parents: &[Option<usize>], last| {
            let back = std::iter::successors(last, |&at: &usize| parents[at]);
            Vec::from_iter(Vec::from_iter(back).into_iter().rev().map(|at| pairs[at].0))
        };
        let (mut at, mut steps) = (0, Vec::new());
        while let Some(&(state, demands)) = pairs.get_index(at) {
            steps.clear();
            match self.letters[state as usize] {
                None => steps.push((Some(demands), u64::MAX)),
                Some(Letter([no, yes])) => {
                    let all = automaton.transitions(demands, budget)?;
                    budget.charge(all.len())?;
                    let fitting = all.iter().filter(|t| t.needs[0] & !no | t.needs[1] & !yes == 0);
                    steps.extend(fitting.map(|transition| (transition.target, transition.put_off)));
                }
            }
            for &(target, put_off) in &steps {
                let Some(target) = target else {
                    return Ok(Some(Lasso {
                        stem: stem(&pairs, &parents, Some(at)),
                        cycle: Vec::new(),
                    }));
                };
                for &next in &self.successors[state as usize] {
                    budget.charge(8)?;
                    let (to, is_new) = pairs.insert_full((next, target));
                    parents.extend(is_new.then_some(Some(at)));
                    edges.push((at as u32, to as u32, put_off));
                }
            }
            if pairs.len() + edges.len() > MOST_PAIRS {
                return Err(Spent::Steps);
            }
            at += 1;
        }
        let product = Product::from_edges(edges);
        let (mut component, mut nearest) = (vec![0; product.node_count()], None::<NodeIndex>);
        for (members, number) in kosaraju_scc(&product).iter().zip(1..) {
            members.iter().for_each(|member| component[member.index()] = number);
            let edges = members.iter().flat_map(|&member| product.edges(member));
            let inner = edges.filter(|edge| component[edge.target().index()] == number);
            let states =
                || Vec::from_iter(members.iter().map(|member| pairs[member.index()].0).unique());
            if inner.fold(u64::MAX, |open, edge| open & edge.weight()) == 0 && !leaves(&states()) {
                nearest = members.iter().copied().chain(nearest).min();
            }
        }
        Ok(nearest.map(|first| {
            let cycle =
                cycle(&product, &component, first).into_iter().map(|at| pairs[at.index()].0);
            Lasso { stem: stem(&pairs, &parents, parents[first.index()]), cycle: cycle.collect() }
        }))
    }
}

/// A cycle from `first` that keeps every promise at least once. Its component must have one.
fn cycle(product: &Product, component: &[u32], first: NodeIndex) -> Vec<NodeIndex> {
    let (mut cycle, mut open, mut last) = (Vec::new(), u64::MAX, first);
    while open != 0 || last != first {
        let (mut queue, mut parents) =
            (VecDeque::from([last]), HashMap::<_, _>::from([(last, None)]));
        let edge = 'search: loop {
            let from = queue.pop_front().expect("the component has such an edge");
            for edge in product.edges(from) {
                let to = edge.target();
                if component[to.index()] != component[first.index()] {
                    continue;
                } else if open & !edge.weight() != 0 || open == 0 && to == first {
                    break 'search edge;
                }
                parents.entry(to).or_insert_with(|| {
                    queue.push_back(to);
                    Some(from)
                });
            }
        };
        let back = std::iter::successors(Some(edge.source()), |node| parents[node]);
        cycle.extend(Vec::from_iter(back).into_iter().rev());
        (open, last) = (open & edge.weight(), edge.target());
    }
    cycle
}

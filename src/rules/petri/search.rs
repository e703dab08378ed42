//! A search by breadth through the real graphs, which can be taken up again.
//!
//! It keeps its states as `explore` does, but stops after a number of steps that no thread affects.

use itertools::Itertools;

use super::never::Property;
use super::plain::{PlainRules, Run};
use crate::base::budget::{Budget, Spent};
use crate::kernel::codes::{Coder, Flattener, Values};
use crate::kernel::graph::{EdgeId, Host, Morphism, Node, Stop};
use crate::kernel::search::{Store, hash};
use crate::rules::plain::Named;

/// The graphs that are kept have at most so many nodes, edges and tentacles together.
const MOST_WEIGHT: usize = 20_000_000;

/// A state, and a rule with its match in the graph that is loaded from the state's code.
type Step = (usize, usize, Morphism);

pub(super) struct Explorer<'a> {
    plain: &'a PlainRules,
    start: &'a Named,
    property: &'a Property,
    most_states: usize,
    seen: Store,
    weight: usize,
    /// For each state but the first, the step that reached it.
    steps: Vec<Step>,
    expanded: usize,
    flattener: Flattener,
    coder: Coder,
    code: Vec<u64>,
}

impl<'a> Explorer<'a> {
    pub fn new(
        plain: &'a PlainRules,
        start: &'a Named,
        property: &'a Property,
        most_states: usize,
    ) -> Self {
        let alphabet = &plain.system.alphabet;
        let flattener = Flattener::new(alphabet.types.len(), alphabet.ranks());
        let (seen, (weight, steps, expanded, coder, code)) = (Store::new(), Default::default());
        Self {
            plain,
            start,
            property,
            most_states,
            seen,
            weight,
            steps,
            expanded,
            flattener,
            coder,
            code,
        }
    }

    pub fn state_count(&self) -> usize {
        self.seen.len()
    }

    /// Whether it has seen every reachable graph, and none was bad.
    pub fn is_complete(&self) -> bool {
        self.expanded > 0 && self.expanded == self.seen.len()
    }

    fn is_full(&self) -> bool {
        self.seen.len() > self.most_states || self.weight > MOST_WEIGHT
    }

    /// Goes on until it finds a shortest run to a bad graph, or the budget is spent.
    pub fn advance(&mut self, budget: &mut Budget) -> Result<Option<Run>, Spent> {
        let (plain, property, mut host) = (self.plain, self.property, self.start.host());
        if self.seen.len() == 0 && self.most_states > 0 {
            if property.violation(&mut host, budget)?.is_some() {
                return Ok(Some(Run::new()));
            }
            self.insert(&host, budget)?;
        }
        while self.expanded < self.seen.len() && !self.is_full() {
            self.flattener.load(self.seen.get(self.expanded as u32), &mut host);
            budget.charge(10 * host.weight())?;
            for rule in 0..plain.system.rules.len() {
                let mut last = None;
                plain.matches(rule, &mut host, budget, |host, at, budget| {
                    let (mark, step) = (host.mark(), (self.expanded, rule, at.clone()));
                    plain.apply(rule, host, at);
                    if property.violation(host, budget)?.is_some() {
                        last = Some(step);
                        return Err(Stop::Found);
                    }
                    if self.insert(host, budget)? {
                        self.steps.push(step);
                    }
                    host.undo(mark);
                    Ok(())
                })?;
                if let Some(last) = last {
                    return self.run_to(last, &mut budget.with_steps(u64::MAX)).map(Some);
                }
            }
            self.expanded += 1;
        }
        Ok(None)
    }

    fn encode(&mut self, host: &Host, budget: &mut Budget) -> Result<(), Spent> {
        budget.charge(40 * host.weight())?;
        self.code.clear();
        self.coder.encode(self.flattener.flatten(host), &Values::default(), &mut self.code, budget)
    }

    /// Whether the graph is new.
    fn insert(&mut self, host: &Host, budget: &mut Budget) -> Result<bool, Spent> {
        self.encode(host, budget)?;
        let hash = hash(&self.code);
        let is_new = self.seen.find(hash, &self.code).is_none();
        if is_new {
            self.seen.add(hash, &self.code);
            self.weight += host.weight();
        }
        Ok(is_new)
    }

    /// The steps up to `last`, with their matches carried over to one host that they all rewrite.
    fn run_to(&mut self, last: Step, budget: &mut Budget) -> Result<Run, Spent> {
        let earlier = |step: &Step| step.0.checked_sub(1).map(|at| self.steps[at].clone());
        let steps = std::iter::successors(Some(last), earlier).collect_vec();
        let (mut run, mut host, mut loaded) = (Run::new(), self.start.host(), Host::default());
        for (_, rule, at) in steps.into_iter().rev() {
            self.encode(&host, budget)?;
            let nodes = self.flattener.origins(self.coder.numbers());
            self.flattener.load(&self.code, &mut loaded);
            let own = sorted_edges(&loaded, |node| nodes[node as usize]);
            let pairs = own.zip(sorted_edges(&host, |node| node)).sorted_unstable();
            let edges = pairs.map(|(_, edge)| edge).collect();
            let at = at.then(&Morphism { nodes: nodes.into(), edges });
            self.plain.apply(rule, &mut host, &at);
            run.push((rule, at));
        }
        Ok(run)
    }
}

/// By their labels and the names of their nodes.
fn sorted_edges(host: &Host, name: impl Fn(Node) -> Node) -> impl Iterator<Item = EdgeId> {
    let key = |&(edge, label): &(EdgeId, _)| (label, host.nodes_of(edge).map(&name).collect_vec());
    host.edges().sorted_by_cached_key(key).map(|(edge, _)| edge)
}

//! Which cycles of abstract states no real run can follow for ever.
//!
//! Each edge of an abstract heap stands for finitely many objects. In `while (p != null) p = p.next`, the list at `p`
//! comes from unfolding the one at `p` a round before, and has one object less. If each endless path has such a thread of
//! edges that shrinks again and again, none is real.

use hashbrown::HashMap;
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::choices::Choices;
use super::space::{Expander, Program};
use super::{Kind, Search, Stored, Survey};
use crate::base::Budget;
use crate::heaps::java::machine::Lineage;
use crate::heaps::logic::descent::{Edge, Traces, descends};

impl Search<'_> {
    /// Whether each run that is among these states leaves them in the end.
    pub fn leaves(&self, survey: &Survey, states: &[u32]) -> bool {
        let is_last = |&state: &u32| {
            state as usize >= survey.graph.len()
                || Stored(survey.graph.code(state)).kind() == Kind::End
        };
        if states.iter().any(is_last) {
            return false;
        }
        let program = Program {
            search: *self,
            choices: &Choices::new(&self.world, 0),
            most_size: usize::MAX,
        };
        let (mut expander, mut budget) = (Expander::new(&program), self.budget.clone());
        let mut steps = HashMap::new();
        for &state in states {
            let Some(own) = self.steps(survey, state, &mut expander, &mut budget) else {
                return false;
            };
            steps.insert(state as usize, own);
        }
        // An endless path comes back to the first state of its component for ever, or else stays within the rest.
        let mut pending = vec![Vec::from_iter(states.iter().map(|&state| state as usize).sorted())];
        while let Some(part) = pending.pop() {
            let within = |part: &[usize], from: usize| {
                Vec::from_iter(
                    steps[&from]
                        .iter()
                        .filter(|step| part.binary_search(&step.lemma).is_ok())
                        .cloned(),
                )
            };
            let place = |state: usize| part.partition_point(|&own| own < state) as u32;
            let arcs = part.iter().flat_map(|&from| {
                within(&part, from).into_iter().map(move |step| (place(from), place(step.lemma)))
            });
            for component in kosaraju_scc(&DiGraph::<(), ()>::from_edges(arcs)) {
                let mut component =
                    Vec::from_iter(component.into_iter().map(|node| part[node.index()]));
                component.sort_unstable();
                let inner = HashMap::<_, _>::from_iter(
                    component.iter().map(|&from| (from, within(&component, from))),
                );
                if budget.check_time().is_err() || !descends(component[0], |from| &inner[&from]) {
                    return false;
                }
                pending.push(component.split_off(1));
            }
        }
        true
    }

    /// The transitions from a state, with the threads through each. A call has the edges of the caller, and then those of the callee.
    fn steps(
        &self,
        survey: &Survey,
        state: u32,
        expander: &mut Expander,
        budget: &mut Budget,
    ) -> Option<Vec<Edge>> {
        let (stored, world) = (Stored(survey.graph.code(state)), &self.world);
        let step = |to: u32, traces: Traces| Edge { lemma: to as usize, traces: Some(traces) };
        let count = |half: Stored| half.machine(world).memory.edges.len();
        if stored.kind() == Kind::Call {
            let (kept, callee) = (count(stored), Stored(stored.halves().1));
            let entry = step(
                survey.graph.find(callee.0)?,
                (0..count(callee)).map(|at| ((kept + at, at), false)).collect(),
            );
            let resumed = survey.successors[state as usize]
                .iter()
                .map(|&to| step(to, (0..kept).map(|at| ((at, at), false)).collect()));
            return Some(resumed.chain([entry]).collect());
        }
        let Some(mut machine) = stored.running(world) else { return Some(Vec::new()) };
        let (sources, mut stops, mut found) = (machine.memory.edges.len(), Vec::new(), Vec::new());
        machine
            .memory
            .edges
            .iter_mut()
            .zip(0..=u8::MAX)
            .for_each(|(edge, at)| edge.lineage = Lineage::Within(at, 0));
        expander.runner.run(machine, &mut stops, budget).ok()?;
        for (stop, machine) in stops {
            let (unfolded, mut target) =
                (machine.memory.objects.iter().filter_map(|own| own.source).counts(), None);
            expander.writer.lineages = Some(Vec::new());
            let note = |code: &[u64]| {
                target = survey.graph.find(code);
                Ok(())
            };
            expander.store(stop, machine, budget, note).ok()?;
            let mut traces = Traces::new();
            for (to, lineage) in expander.writer.lineages.take()?.into_iter().enumerate() {
                match lineage {
                    Lineage::Mixed => {}
                    Lineage::Empty => traces.extend((0..sources).map(|from| ((from, to), false))),
                    Lineage::Within(from, taken) => {
                        let shrinks = taken < u8::MAX
                            && unfolded.get(&from).is_some_and(|&all| all > taken.into());
                        traces.insert((from.into(), to), shrinks);
                    }
                }
            }
            found.push(step(target?, traces));
        }
        Some(found)
    }
}

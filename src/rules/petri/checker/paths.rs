//! Confirms that no coverable set of places has a forbidden path.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

use super::invariant::Facts;
use super::{Doubt, require};
use crate::base::Budget;
use crate::kernel::graph::Graph;
use crate::rules::petri::Marking;
use crate::rules::petri::path::Automaton;

pub(super) fn refute(
    automaton: &Automaton,
    graph: &Graph,
    facts: &Facts,
    budget: &mut Budget,
) -> Result<(), Doubt> {
    // A step is an edge with the state in which it is read: (edge, first node, last node, state).
    let mut steps = Vec::new();
    for (edge, (label, ends)) in graph.edges().enumerate() {
        budget.charge(4 * automaton.states.len())?;
        let states = automaton.states.iter().enumerate().filter(|(_, s)| s.labels.contains(&label));
        steps.extend(states.map(|(state, _)| (edge, ends[0], ends[ends.len() - 1], state)));
    }
    let next = |(node, state): (u32, usize)| {
        let states = &automaton.states[state].next;
        steps.iter().filter(move |step| step.1 == node && states.contains(&step.3))
    };
    let mut hopeful = HashSet::new();
    loop {
        let count = hopeful.len();
        for &(_, _, node, state) in steps.iter().rev() {
            budget.charge(steps.len())?;
            let leads_on = next((node, state)).any(|step| hopeful.contains(&(step.2, step.3)));
            hopeful.extend((automaton.states[state].is_final || leads_on).then_some((node, state)));
        }
        if hopeful.len() == count {
            break;
        }
    }
    let first = steps.iter().filter(|step| automaton.first.contains(&step.3));
    let mut waiting = VecDeque::from_iter(first.map(|step| (Marking::default(), step)));
    let mut seen = HashMap::<_, Vec<Marking>>::new();
    while let Some((before, &(edge, _, node, state))) = waiting.pop_front() {
        let used: Marking = before.iter().chain([(edge, 1 - before.tokens(edge))]).collect();
        let known = seen.entry((node, state)).or_default();
        budget.charge(100 + 3 * known.len())?;
        if hopeful.contains(&(node, state))
            && !known.iter().any(|other| used.covers(other))
            && !facts.exclude(&used, budget)?
        {
            require(!automaton.states[state].is_final, "a bad path may be coverable")?;
            budget.charge(steps.len())?;
            waiting.extend(next((node, state)).map(|step| (used.clone(), step)));
            known.push(used);
        }
    }
    Ok(())
}

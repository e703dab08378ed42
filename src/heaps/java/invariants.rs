//! The heaps of a proof, line by line.

use std::collections::BTreeMap;

use super::machine::{Frame, Machine, World};
use super::search::{Runner, Search, Survey};
use super::view::snapshot;
use super::{Invariant, Line, Snapshot};

/// The heaps that are kept for the head of a loop, and for any line.
const MOST_HEAPS: [usize; 2] = [200, 12];

#[derive(Default)]
struct Collection(BTreeMap<Line, Invariant>);

impl Collection {
    fn add(&mut self, line: Line, most: usize, heap: impl FnOnce() -> Snapshot) {
        let own =
            self.0.entry(line.clone()).or_insert(Invariant { line, heaps: Vec::new(), omitted: 0 });
        if own.heaps.len() == most {
            own.omitted += 1;
        } else {
            own.heaps.extend(Some(heap()).filter(|heap| !own.heaps.contains(heap)));
        }
    }
}

fn is_given(world: &World, frame: Frame) -> bool {
    world.scope.method(frame.method).is_given
}

pub(super) fn invariants(search: &Search, survey: &Survey) -> Vec<Invariant> {
    let (world, mut found) = (&search.world, Collection::default());
    for state in survey.states() {
        if let Some(frame) = state.only_frame().filter(|&frame| {
            is_given(world, frame) && world.flow(frame.method).heads.contains(frame.at as usize)
        }) {
            found.add(world.line(frame), MOST_HEAPS[0], || snapshot(search, &state.machine(world)));
        }
    }
    found.0.into_values().collect()
}

/// Runs on from each state once more, and notes the heap before the first statement of each line.
pub(super) fn lines(search: &Search, survey: &Survey) -> Vec<Invariant> {
    let (world, mut found, mut budget) =
        (&search.world, Collection::default(), search.budget.clone());
    let mut observer = |machine: &Machine| {
        let (frame, code) = (machine.frame(), &world.scope.method(machine.frame().method).code);
        let (own, before) = (&code[frame.at as usize], &code[..frame.at as usize]);
        if own.starts_step
            && is_given(world, frame)
            && before
                .iter()
                .rfind(|other| other.starts_step)
                .is_none_or(|other| other.line != own.line)
        {
            let mut machine = machine.clone();
            machine.forget_dead(world, false);
            found.add(world.line(frame), MOST_HEAPS[1], || snapshot(search, &machine));
        }
    };
    let mut runner = Runner::new(search);
    runner.observer = Some(&mut observer);
    for mut machine in survey.states().filter_map(|state| state.running(world)) {
        if !machine.has_arrived && !machine.is_throwing {
            runner.observer.iter_mut().for_each(|observer| observer(&machine));
        }
        machine.forks = 0;
        if runner.run(machine, &mut Vec::new(), &mut budget).is_err() {
            break;
        }
    }
    found.0.into_values().collect()
}

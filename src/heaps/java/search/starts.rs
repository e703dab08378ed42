//! The machines that a search starts from: with a mark on each object in turn, and for a concrete search on each small heap.

use std::collections::{BTreeMap, VecDeque};

use hashbrown::HashSet;

use super::choices::Choices;
use super::watch::Marks;
use super::{Kind, Runner, Search, Survey};
use crate::base::Spent;
use crate::heaps::java::code::Value;
use crate::heaps::java::machine::{Edge, End, Machine, Writer};
use crate::heaps::java::task::Start;

/// More ways to mark a start heap show that the grammar cannot fold what lies before a mark.
const MOST_PLACEMENTS: usize = 2000;
/// By how many objects a concrete heap may outgrow its start heap, once there is one.
const MOST_GROWTH: usize = 32;

impl Search<'_> {
    fn machine(&self, start: &Start) -> Machine {
        let machine = self.task.machine(start, self.world.precision, &self.watch.ghosts);
        Machine { letter: self.watch.blank(self.world.precision.is_concrete), ..machine }
    }

    /// Runs the method on abstract heaps. [`Spent::Steps`] says that the start heap cannot be marked.
    pub fn abstract_survey(&self) -> Result<Survey, Spent> {
        let (shapes, mut machines) = (self.world.shapes, Vec::new());
        let mut pending =
            Vec::from_iter(self.task.starts.iter().rev().map(|start| self.machine(start)));
        while let Some(machine) = pending.pop() {
            let edges = &machine.memory.edges;
            match edges.iter().position(|edge| shapes.is_abbreviation(edge.nonterminal)) {
                Some(edge) if machines.len() + pending.len() < MOST_PLACEMENTS => {
                    let cases = shapes.cover(edges[edge].nonterminal).into_iter();
                    pending.extend(
                        cases
                            .filter_map(|rule| shapes.replace(&machine.memory, edge, rule))
                            .map(|memory| machine.with(memory)),
                    );
                }
                _ => machines.push(machine),
            }
        }
        if self.watch.marks != Marks::None {
            machines = self.placements(machines)?;
        }
        Ok(self.survey(&machines, &Choices::new(&self.world, 0)))
    }

    /// Each way to mark an object. The mark is on an object of the heap or within an edge. Such an edge is unfolded,
    /// and all else is folded again, until no new way appears.
    fn placements(&self, machines: Vec<Machine>) -> Result<Vec<Machine>, Spent> {
        let (shapes, mut runner, mut budget) =
            (self.world.shapes, Runner::new(self), self.budget.clone());
        let (mut writer, mut seen, mut found) = (Writer::default(), HashSet::new(), Vec::new());
        let mut is_whole = true;
        // With the first object and the first edge that may have the mark.
        let mut pending = VecDeque::from_iter(machines.into_iter().map(|machine| (machine, 0, 0)));
        while let Some((machine, first_object, first_edge)) = pending.pop_front() {
            for (object, _) in machine.memory.present().filter(|own| own.0 as usize >= first_object)
            {
                for mut marked in self.mark(&machine, object).ok_or(Spent::Steps)? {
                    is_whole &= runner.shrink(&mut marked, &mut budget)?;
                    found.push(marked);
                }
            }
            for edge in first_edge..machine.memory.edges.len() {
                // Its nonterminal and its nodes stand among the roots while the rest is folded.
                let mut rest = machine.clone();
                let Edge { nonterminal, ends, .. } = rest.memory.edges.swap_remove(edge);
                rest.roots.extend(
                    ends.iter().copied().map(End::value).chain([Value::Site(nonterminal, 0)]),
                );
                if !runner.shrink(&mut rest, &mut budget)? {
                    is_whole = false;
                    continue;
                } else if !seen.insert(writer.state(Kind::Silent, &self.world, &rest).to_vec()) {
                    continue;
                } else if seen.len() > MOST_PLACEMENTS
                    || rest.memory.present().count() > machine.roots.len() + 2 * MOST_GROWTH
                {
                    return Err(Spent::Steps);
                }
                rest.roots.truncate(machine.roots.len());
                let (objects, edges) = (rest.memory.objects.len(), rest.memory.edges.len());
                rest.memory.edges.push(Edge::new(nonterminal, ends));
                let cases = shapes
                    .cover(nonterminal)
                    .into_iter()
                    .filter_map(|rule| shapes.replace(&rest.memory, edges, rule));
                pending.extend(cases.map(|memory| (rest.with(memory), objects, edges)));
            }
        }
        is_whole.then_some(found).ok_or(Spent::Steps)
    }

    /// `None` if the fields of the object cannot be brought to light.
    fn mark(&self, machine: &Machine, object: u32) -> Option<Vec<Machine>> {
        let (shapes, mut cases) = (self.world.shapes, vec![machine.clone()]);
        cases[0].roots.push(Value::Object(object));
        if self.watch.marks == Marks::Neighbours {
            for slot in 0..machine.memory.slots(object).len() {
                for case in std::mem::take(&mut cases) {
                    match case.memory.slots(object)[slot] == Value::Absent
                        && shapes.hider(&case.memory, object, slot).is_some()
                    {
                        true => shapes.expose(&case, object, slot, &mut cases).then_some(())?,
                        false => cases.push(case),
                    }
                }
            }
            for Machine { memory, roots, .. } in &mut cases {
                memory.objects[object as usize].is_kept = true;
                roots.extend_from_slice(memory.slots(object));
            }
        }
        Some(cases)
    }

    /// The smallest concrete heaps of a start heap, and whether those are all.
    pub fn smallest_heaps(&self, start: &Start, most: usize) -> (Vec<Machine>, bool) {
        let (shapes, mut writer, mut seen) = (self.world.shapes, Writer::default(), HashSet::new());
        let (mut pending, mut found) =
            (BTreeMap::from([((0, 0), self.machine(start))]), Vec::new());
        let world = crate::heaps::java::machine::World { keeps_garbage: true, ..self.world };
        while let Some(((size, _), machine)) = pending.pop_first() {
            let is_large = !found.is_empty() && size > start.memory.objects.len() + MOST_GROWTH;
            if found.len() == most
                || is_large
                || seen.len() > 5000 + 50 * most
                || self.budget.check_time().is_err()
            {
                return (found, false);
            }
            let Some(edge) = machine.memory.edges.last() else {
                found.push(machine);
                continue;
            };
            for rule in shapes.cover(edge.nonterminal) {
                let Some(next) =
                    shapes.replace(&machine.memory, machine.memory.edges.len() - 1, rule)
                else {
                    continue;
                };
                let next = machine.with(next);
                if seen.insert(writer.state(Kind::Silent, &world, &next).to_vec()) {
                    pending.insert(
                        (next.memory.objects.len() + next.memory.edges.len(), seen.len()),
                        next,
                    );
                }
            }
        }
        (found, true)
    }

    /// About so many concrete machines, and whether they are all. A field that the start heap leaves out is `null` or 0.
    pub(super) fn concrete_starts(&self, most: usize) -> (Vec<Machine>, bool) {
        let (code, mut machines, mut is_whole) = (self.world.code, Vec::new(), true);
        for start in &self.task.starts {
            let (heaps, are_all) =
                self.smallest_heaps(start, most.div_ceil(self.task.starts.len()));
            is_whole &= are_all;
            for machine in heaps {
                match self.watch.marks {
                    Marks::None => machines.push(machine),
                    _ => machines.extend(
                        machine
                            .memory
                            .present()
                            .filter_map(|own| self.mark(&machine, own.0))
                            .flatten(),
                    ),
                }
            }
        }
        for memory in machines.iter_mut().map(|machine| &mut machine.memory) {
            for (object, class) in Vec::from_iter(memory.present()) {
                let slots = memory.slots_mut(object).iter_mut().zip(&code.class(class).layout);
                for (slot, &field) in slots.filter(|own| *own.0 == Value::Absent) {
                    (*slot, is_whole) = (code.field(field).ty.default_value(), false);
                }
            }
        }
        (machines, is_whole)
    }
}

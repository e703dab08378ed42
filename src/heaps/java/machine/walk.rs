//! Numbers the objects that some values may lead to, in an order that does not depend on their old numbers.

use super::{Machine, Memory, World};
use crate::heaps::java::code::Value;
use crate::heaps::java::shapes::Shapes;
use crate::kernel::graph::NONE;

/// A walk follows fields in their order. It enters an edge only by a tentacle that can get a field.
#[derive(Debug, Default)]
pub(crate) struct Walk {
    /// For each object its number, or `NONE`.
    pub numbers: Vec<u32>,
    pub objects: Vec<u32>,
    pub edges: Vec<u32>,
    done: usize,
    /// The tentacles by which an edge can still be entered: the object, the nonterminal and position, and the edge.
    doors: Vec<(u32, (u32, usize), u32)>,
}

impl Walk {
    pub fn start(&mut self, memory: &Memory, shapes: &Shapes) {
        self.numbers.clear();
        self.numbers.resize(memory.objects.len(), NONE);
        self.objects.clear();
        self.edges.clear();
        self.doors.clear();
        self.done = 0;
        for (number, edge) in (0..).zip(&memory.edges) {
            for (position, end) in edge.ends.iter().enumerate() {
                if let Some(object) =
                    end.object().filter(|_| shapes.can_give(edge.nonterminal, position))
                {
                    self.doors.push((object, (edge.nonterminal, position), number));
                }
            }
        }
    }

    /// Forbids to enter an edge by the tentacles that `is_shut` picks by object, nonterminal and position.
    pub fn shut(&mut self, is_shut: impl Fn(u32, u32, usize) -> bool) {
        self.doors.retain(|&(object, (nonterminal, position), _)| {
            !is_shut(object, nonterminal, position)
        });
    }

    #[inline]
    fn meet(&mut self, value: Value) {
        if let Value::Object(object) = value
            && self.numbers[object as usize] == NONE
        {
            self.numbers[object as usize] = self.objects.len() as u32;
            self.objects.push(object);
        }
    }

    pub fn has(&self, object: u32) -> bool {
        self.numbers[object as usize] != NONE
    }

    pub fn go_from(&mut self, memory: &Memory, values: impl Iterator<Item = Value>) {
        values.for_each(|value| self.meet(value));
        while let Some(&object) = self.objects.get(self.done) {
            self.done += 1;
            memory.slots(object).iter().for_each(|&value| self.meet(value));
            while let Some(&(_, _, edge)) = self.doors.iter().filter(|door| door.0 == object).min()
            {
                self.take(memory, edge);
            }
        }
    }

    fn take(&mut self, memory: &Memory, edge: u32) {
        self.doors.retain(|door| door.2 != edge);
        self.edges.push(edge);
        memory.edges[edge as usize].ends.iter().for_each(|end| self.meet(end.value()));
    }

    /// Goes on to the garbage that a grammar could describe, first to that which nothing points to.
    pub fn add_garbage(&mut self, memory: &Memory, shapes: &Shapes) {
        loop {
            let is_target = |object: u32| {
                let ends = memory
                    .edges
                    .iter()
                    .flat_map(|edge| edge.ends.iter().skip(1))
                    .map(|end| end.value());
                memory.slots.iter().copied().chain(ends).any(|value| value == Value::Object(object))
            };
            let left = memory
                .present()
                .filter(|&(object, class)| !self.has(object) && shapes.describes(class));
            let Some((object, _)) = left.min_by_key(|&(object, class)| (is_target(object), class))
            else {
                break;
            };
            self.go_from(memory, [Value::Object(object)].into_iter());
        }
        for edge in 0..memory.edges.len() as u32 {
            if !self.edges.contains(&edge) {
                self.take(memory, edge);
            }
        }
    }

    /// All that is no garbage.
    pub fn survey(&mut self, world: &World, machine: &Machine) {
        self.start(&machine.memory, world.shapes);
        self.go_from(&machine.memory, machine.held());
        if world.keeps_garbage {
            self.add_garbage(&machine.memory, world.shapes);
        }
    }

    /// A copy of what the walk has come to, in its order.
    pub fn copy(&self, memory: &Memory) -> Memory {
        let mut copy = Memory::default();
        for &object in &self.objects {
            let new = copy.add(memory.class(object), memory.slots(object).len());
            copy.slots_mut(new).copy_from_slice(memory.slots(object));
        }
        copy.edges.extend(self.edges.iter().map(|&edge| memory.edges[edge as usize].clone()));
        copy.renumber(|object| self.numbers[object as usize]);
        copy
    }

    /// Removes what the walk has not come to.
    pub fn sweep(&self, memory: &mut Memory) {
        if self.objects.len() < memory.objects.len() {
            (0..memory.objects.len() as u32)
                .filter(|&object| !self.has(object))
                .for_each(|object| memory.remove(object));
        }
        if self.edges.len() < memory.edges.len() {
            let mut numbers = 0..;
            memory.edges.retain(|_| numbers.next().is_some_and(|edge| self.edges.contains(&edge)));
        }
    }
}

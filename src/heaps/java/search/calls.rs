//! A callee runs on just the part of the heap that it can reach, so that one analysis of it serves many calls.
//!
//! A *cutpoint* is an object of that part to which the caller or the rest of the heap refers. The callee keeps its
//! cutpoints as roots, and on return they say where its heap fits back in (Rinetzky et al., 2005).

use smallvec::SmallVec;

use super::Runner;
use crate::base::{Budget, Spent};
use crate::heaps::java::code::Value;
use crate::heaps::java::machine::{Machine, World};

impl Runner<'_> {
    /// Splits a machine that has just entered a method into the caller and the callee. The last roots of both are the cutpoints.
    pub(super) fn cut(
        &mut self,
        mut caller: Machine,
        budget: &mut Budget,
    ) -> Result<[Machine; 2], Spent> {
        let (world, walk) = (self.stepper.world, &mut self.walk);
        caller.forget_dead(&world, false);
        walk.survey(&world, &caller);
        walk.sweep(&mut caller.memory);

        let (frame, mut callee) = (caller.frame(), Machine::default());
        callee.enter(world.scope, frame.method, &caller.registers[frame.base as usize..]);
        caller.leave();
        let statics = caller.roots[..world.scope.statics.len()].iter_mut().enumerate();
        callee.roots.extend(statics.map(|(place, value)| {
            match world.scope.uses_static(frame.method, place) {
                true => std::mem::take(value),
                false => Value::Absent,
            }
        }));
        walk.start(&caller.memory, world.shapes);
        walk.go_from(&caller.memory, callee.held());
        callee.memory = caller.memory.clone();
        walk.sweep(&mut callee.memory);

        let memory = &mut caller.memory;
        walk.objects.iter().for_each(|&object| memory.slots_mut(object).fill(Value::Absent));
        let mut edges = 0..;
        memory.edges.retain(|_| edges.next().is_some_and(|edge| !walk.edges.contains(&edge)));
        let ends = caller.memory.edges.iter().flat_map(|edge| &edge.ends).map(|end| end.value());
        let mut cutpoints = SmallVec::<[u32; 8]>::new();
        for value in caller.held().chain(caller.memory.slots.iter().copied()).chain(ends) {
            if let Value::Object(object) = value
                && walk.has(object)
                && !cutpoints.contains(&object)
            {
                cutpoints.push(object);
            }
        }
        walk.objects
            .iter()
            .filter(|object| !cutpoints.contains(object))
            .for_each(|&object| caller.memory.remove(object));

        let first = callee.roots.len();
        callee.roots.extend(cutpoints.iter().copied().map(Value::Object));
        self.shrink(&mut callee, budget)?;
        callee.roots.truncate(first);
        self.walk.start(&callee.memory, world.shapes);
        self.walk.go_from(&callee.memory, callee.held());
        cutpoints.sort_by_key(|&object| self.walk.numbers[object as usize]);
        for machine in [&mut caller, &mut callee] {
            machine.roots.extend(cutpoints.iter().copied().map(Value::Object));
        }
        Ok([caller, callee])
    }
}

/// The caller, after the callee has left.
pub(super) fn resume(world: &World, mut caller: Machine, mut callee: Machine) -> Machine {
    let shift = caller.memory.append(std::mem::take(&mut callee.memory));
    for value in callee.held_mut() {
        if let Value::Object(object) = value {
            *object += shift;
        }
    }
    let (statics, cutpoints) = callee.roots.split_at(world.scope.statics.len());
    let old: SmallVec<[Value; 8]> =
        caller.roots.drain(caller.roots.len() - cutpoints.len()..).collect();
    let renew =
        |value: Value| old.iter().position(|&own| own == value).map_or(value, |at| cutpoints[at]);
    caller.held_mut().for_each(|value| *value = renew(*value));
    caller.memory.renumber(|object| {
        if let Value::Object(new) = renew(Value::Object(object)) { new } else { object }
    });
    for value in old {
        if let Value::Object(object) = value {
            caller.memory.remove(object);
        }
    }
    caller
        .roots
        .iter_mut()
        .zip(statics)
        .filter(|own| *own.1 != Value::Absent)
        .for_each(|(root, &value)| *root = value);
    match callee.is_throwing {
        true => caller.throw(callee.result),
        false => caller.finish(world.instruction(caller.frame()), callee.result),
    }
    caller
}

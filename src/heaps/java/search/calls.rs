//! A callee runs on just the part of the heap that it can reach, so that one analysis of it serves many calls.
//!
//! A *cutpoint* is an object of that part to which the caller or the rest of the heap refers. The callee keeps its
//! cutpoints as roots, and on return they say where its heap fits back in (Rinetzky et al., 2005).
//!
//! If `tree.insert(node)` took `tree.root` along, each level of its recursion would add a cutpoint. So the caller keeps
//! the fields that the callee never uses, and those behind a field that leads [back](crate::heaps::java::machine::Precision::back).

use smallvec::SmallVec;

use super::Runner;
use crate::base::{Budget, Spent};
use crate::heaps::java::code::{Origin, Value};
use crate::heaps::java::machine::{End, Machine, Memory, Walk, World};

impl Runner<'_> {
    /// Splits a machine that has just entered a method into the caller and the callee. The last roots of both are the cutpoints.
    /// `None` if the grammar lacks a rule for the callee's heap.
    pub(super) fn cut(
        &mut self,
        mut caller: Machine,
        budget: &mut Budget,
    ) -> Result<Option<[Machine; 2]>, Spent> {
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
        let mut behind = behind(&world, &caller.memory, &callee);
        while !hand_over(&world, &caller.memory, &mut callee, &behind, walk) {
            behind.clear();
        }

        let (memory, mut cutpoints) = (&mut caller.memory, SmallVec::<[u32; 8]>::new());
        for &object in &walk.objects {
            let mut has_kept = false;
            for (own, &given) in
                memory.slots_mut(object).iter_mut().zip(callee.memory.slots(object))
            {
                has_kept |= *own != given;
                *own = match *own {
                    same if same == given => Value::Absent,
                    // An edge of the caller has it.
                    Value::Absent => Value::Withheld,
                    kept => kept,
                };
            }
            cutpoints.extend(has_kept.then_some(object));
        }
        let mut edges = 0..;
        memory.edges.retain(|_| edges.next().is_some_and(|edge| !walk.edges.contains(&edge)));
        let recursion = world.scope.recursion(caller.frame().method);
        if recursion.is_some_and(|own| world.precision.forgetful.contains(&own))
            && recursion == world.scope.recursion(frame.method)
        {
            let outer = caller
                .roots
                .iter_mut()
                .skip(world.scope.statics.len())
                .chain(&mut caller.memory.slots);
            outer
                .filter(|value| value.object().is_some_and(|own| walk.has(own)))
                .for_each(|value| *value = Value::Something(Origin::INPUT));
        }
        let ends = caller.memory.edges.iter().flat_map(|edge| &edge.ends).map(|end| end.value());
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
        if !self.shrink(&mut callee, budget)? {
            return Ok(None);
        }
        callee.roots.truncate(first);
        self.walk.start(&callee.memory, world.shapes);
        self.walk.go_from(&callee.memory, callee.held());
        cutpoints.sort_by_key(|&object| self.walk.numbers[object as usize]);
        for machine in [&mut caller, &mut callee] {
            machine.roots.extend(cutpoints.iter().copied().map(Value::Object));
        }
        Ok(self.fold(&mut caller, budget)?.then_some([caller, callee]))
    }
}

/// The objects that the arguments of a recursive call lead back to.
fn behind(world: &World, memory: &Memory, callee: &Machine) -> SmallVec<[u32; 2]> {
    let is_recursive = world.scope.recursion(callee.frame().method).is_some();
    let arguments =
        callee.registers.iter().filter_map(|value| value.object()).filter(|_| is_recursive);
    let fields = arguments.flat_map(|object| {
        memory.slots(object).iter().zip(&world.code.class(memory.class(object)).layout)
    });
    let leads_back = |(value, field): &(&Value, &u32)| {
        world.precision.back.contains(field) && !callee.registers.contains(value)
    };
    fields.filter(leads_back).filter_map(|own| own.0.object()).collect()
}

/// Gives the callee its part of the heap, which the walk has then come to. Fails if an edge of that part has a field
/// of an object that is `behind`.
fn hand_over(
    world: &World,
    whole: &Memory,
    callee: &mut Machine,
    behind: &[u32],
    walk: &mut Walk,
) -> bool {
    let (World { code, scope, shapes, .. }, method) = (*world, callee.frame().method);
    let (mut memory, is_argument) =
        (whole.clone(), |object| callee.registers.contains(&Value::Object(object)));
    for (object, class) in whole.present() {
        for (slot, (value, &field)) in
            memory.slots_mut(object).iter_mut().zip(&code.class(class).layout).enumerate()
        {
            match *value {
                Value::Absent
                    if behind.contains(&object) && shapes.hider(whole, object, slot).is_some() =>
                {
                    *value = Value::Withheld
                }
                Value::Object(target) if behind.contains(&object) && !is_argument(target) => {
                    *value = Value::Withheld
                }
                Value::Object(_)
                    if !scope.uses_field(method, field)
                        && (is_argument(object) || !shapes.is_selector(class, slot)) =>
                {
                    *value = Value::Absent
                }
                _ => {}
            }
        }
    }
    walk.start(whole, shapes);
    walk.shut(|object, nonterminal, position| {
        let class = whole.class(object);
        let is_used = |(slot, &field): (usize, &u32)| {
            scope.uses_field(method, field) && shapes.gives(nonterminal, position, class, slot)
        };
        behind.contains(&object)
            || is_argument(object) && !code.class(class).layout.iter().enumerate().any(is_used)
    });
    walk.go_from(&memory, callee.held());
    walk.sweep(&mut memory);
    callee.memory = memory;
    behind.iter().all(|&object| !shapes.has_hidden_field(&callee.memory, object))
}

/// The caller, after the callee has left. `None` if that has forgotten a cutpoint of which the caller has a part.
pub(super) fn resume(world: &World, mut caller: Machine, mut callee: Machine) -> Option<Machine> {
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
    caller.memory.slots.iter_mut().for_each(|value| *value = renew(*value));
    for end in caller.memory.edges.iter_mut().flat_map(|edge| &mut edge.ends) {
        *end = End::of(renew(end.value()))
            .filter(|new| new.object().is_some() == end.object().is_some())?;
    }
    for pair in old.into_iter().zip(cutpoints.iter().copied()) {
        let (Value::Object(old), new) = pair else { continue };
        for slot in 0..caller.memory.slots(old).len() {
            let kept = caller.memory.slots(old)[slot];
            if kept != Value::Absent {
                caller.memory.slots_mut(new.object()?)[slot] =
                    if kept == Value::Withheld { Value::Absent } else { kept };
            }
        }
        caller.memory.remove(old);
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
    Some(caller)
}

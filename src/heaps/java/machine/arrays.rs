//! The instructions on arrays. A short array has a slot for each element, and any other has one for all.

use super::step::{Early, SENSELESS};
use super::{Machine, Obstacle, Step, Stepper, Use};
use crate::heaps::java::code::{
    Comparison, Instruction, Kind, Operand, Origin, Type, Value, known,
};

/// The most elements that are told apart, in a proof and in a concrete run.
const MOST_ELEMENTS: [i64; 2] = [32, 100_000];

impl Stepper<'_> {
    pub(super) fn new_array(
        &mut self,
        machine: &mut Machine,
        inputs: &[Operand],
        class: u32,
    ) -> Result<Value, Early> {
        let (length, filling) = (machine.get(inputs[0]), machine.get(inputs[1]));
        let is_negative = self.decide(Comparison::Less, length, Value::Int(0));
        self.throw_if(machine, is_negative, known::NEGATIVE_SIZE)?;
        let Kind::Array(element) = self.world.code.class(class).kind else { return Err(SENSELESS) };
        let precision = self.world.precision;
        let is_tracked = precision.tracks(known::ELEMENTS[usize::from(!element.is_reference())]);
        let count = match length {
            Value::Int(count)
                if is_tracked && count <= MOST_ELEMENTS[usize::from(precision.is_concrete)] =>
            {
                count as usize
            }
            _ if precision.is_concrete => return Err(Step::Stuck(Obstacle::Open)),
            _ => 1,
        };
        let array = machine.memory.add(class, 1 + count);
        let slots = machine.memory.slots_mut(array);
        slots.fill(if is_tracked { filling } else { Value::Absent });
        slots[0] = if matches!(length, Value::Int(_)) { length } else { Value::Range(0, i32::MAX) };
        Ok(Value::Object(array))
    }

    /// The array with the type of its elements, or why it is not known.
    fn array(
        &mut self,
        machine: &mut Machine,
        operand: Operand,
    ) -> Result<Result<(u32, Type), Origin>, Early> {
        match self.require_object(machine, operand)? {
            Value::Object(array) => match self.world.code.class(machine.memory.class(array)).kind {
                Kind::Array(element) => Ok(Ok((array, element))),
                _ => Err(SENSELESS),
            },
            other => other.origin().map(Err).ok_or(SENSELESS),
        }
    }

    pub(super) fn length(
        &mut self,
        machine: &mut Machine,
        operand: Operand,
    ) -> Result<Value, Early> {
        Ok(self
            .array(machine, operand)?
            .map_or(Value::Range(0, i32::MAX), |(array, _)| machine.memory.slots(array)[0]))
    }

    pub(super) fn copy_array(
        &mut self,
        machine: &mut Machine,
        operand: Operand,
    ) -> Result<Value, Early> {
        Ok(self.array(machine, operand)?.map_or_else(Value::Something, |(array, _)| {
            let memory = &mut machine.memory;
            let slots = memory.slots(array).to_vec();
            let copy = memory.add(memory.class(array), slots.len());
            memory.slots_mut(copy).copy_from_slice(&slots);
            Value::Object(copy)
        }))
    }

    /// Reads an element, or writes `new` to it.
    pub(super) fn element(
        &mut self,
        machine: &mut Machine,
        instruction: &Instruction,
        field: u32,
        new: Option<Value>,
    ) -> Result<Value, Early> {
        let array = self.array(machine, instruction.inputs[0])?;
        let index = machine.get(instruction.inputs[1]);
        let length = array.map_or(Value::ANY, |(array, _)| machine.memory.slots(array)[0]);
        let is_outside = match [
            self.decide(Comparison::Less, index, Value::Int(0)),
            self.decide(Comparison::AtLeast, index, length),
        ] {
            [Some(true), _] | [_, Some(true)] => Some(true),
            [Some(false), Some(false)] => Some(false),
            _ => None,
        };
        self.throw_if(machine, is_outside, known::ARRAY_INDEX)?;
        if array.is_ok_and(|(_, element)| element.is_reference() != (field == known::ELEMENTS[0])) {
            return Err(SENSELESS);
        } else if let Some(new) =
            new.filter(|&new| field == known::ELEMENTS[0] && new != Value::Null)
        {
            let fits = if let Ok((_, Type::Class(class))) = array {
                self.fits(machine, new, class)
            } else {
                None
            };
            self.throw_if(machine, fits.map(|fits| !fits), known::ARRAY_STORE)?;
        }
        let array = match array {
            _ if !self.world.precision.tracks(field) => {
                return Ok(Value::Any(Origin::of_field(field)));
            }
            Ok((array, _)) => array,
            Err(_) if new.is_some() => return Err(Step::Stuck(Obstacle::BlindWrite(field))),
            Err(origin) => return Ok(Value::Any(origin)),
        };
        let slots = machine.memory.slots_mut(array);
        let count = slots.len() as i64 - 1;
        if length != Value::Int(count) {
            let all = slots[1];
            slots[1] = new.map_or(all, |new| join(all, new));
            return Ok(all);
        }
        let access = |machine: &mut Machine, at: i64| {
            machine.learn(instruction.inputs[1], Value::Int(at));
            let slot = &mut machine.memory.slots_mut(array)[1 + at as usize];
            std::mem::replace(slot, new.unwrap_or(*slot))
        };
        let mut places = index.bounds().0.max(0)..index.bounds().1.saturating_add(1).min(count);
        let first = places.next().ok_or(Step::Gone)?;
        self.want(Use::Tested, index);
        for at in places {
            self.fork(machine, |other| {
                let value = access(other, at);
                other.finish(instruction, value);
            });
        }
        Ok(access(machine, first))
    }
}

/// A value that stands for both.
fn join(a: Value, b: Value) -> Value {
    let is_object = |value| {
        matches!(
            value,
            Value::Object(_) | Value::Something(_) | Value::Known(..) | Value::Opaque(_)
        )
    };
    match a == b {
        true => a,
        false if is_object(a) && is_object(b) => Value::Something(Origin::INPUT),
        false => Value::ANY,
    }
}

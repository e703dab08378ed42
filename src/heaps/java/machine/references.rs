//! The instructions that follow, compare and test references.

use super::step::{Early, SENSELESS, jump};
use super::{Machine, Memory, Obstacle, Step, Stepper, Use, World};
use crate::heaps::java::code::{Code, Instruction, Kind, Op, Operand, Origin, Value, known};

/// Whether two references are one, if that is known.
pub(crate) fn same(code: &Code, memory: &Memory, a: Value, b: Value) -> Option<bool> {
    use Value::*;
    match (a, b) {
        (Object(a), Object(b)) if a != b && memory.class(a) == memory.class(b) => {
            // The JVM may make one object for a lambda that captures nothing.
            let class = code.class(memory.class(a));
            (class.kind != Kind::Lambda || !class.layout.is_empty()).then_some(false)
        }
        (Null | Object(_), Null | Object(_)) => Some(a == b),
        (Null, Something(_) | Known(..) | Opaque(_))
        | (Something(_) | Known(..) | Opaque(_), Null) => Some(false),
        (Object(_), Known(..) | Opaque(_)) | (Known(..) | Opaque(_), Object(_)) => Some(false),
        (Known(class, content), Known(..)) if a == b => {
            let is_real = ["Float", "Double"].contains(&code.class(class).short_name());
            let is_cached = (-128..128).contains(&content) && !is_real;
            let is_constant =
                [known::STRING, known::CLASS].contains(&class) || code.constant(a).is_some();
            (is_constant || is_cached).then_some(true)
        }
        (Known(..), Known(..)) => Some(false),
        (Known(a, _) | Opaque(a), Known(b, _) | Opaque(b)) => (a != b).then_some(false),
        _ => None,
    }
}

impl Machine {
    pub fn class_of(&self, value: Value) -> Option<u32> {
        match value {
            Value::Object(object) => Some(self.memory.class(object)),
            Value::Known(class, _) | Value::Opaque(class) => Some(class),
            _ => None,
        }
    }
}

impl Stepper<'_> {
    /// The reference, after a `NullPointerException` wherever it is `null`.
    #[inline]
    pub(super) fn require_object(
        &mut self,
        machine: &mut Machine,
        operand: Operand,
    ) -> Result<Value, Early> {
        let value = machine.get(operand);
        match value {
            Value::Object(_) | Value::Known(..) | Value::Opaque(_) => Ok(value),
            Value::Null => self.throw_if(machine, Some(true), known::NULL_POINTER).map(|()| value),
            Value::Any(origin) | Value::Something(origin) => {
                self.want(Use::Followed, value);
                self.throw_if(
                    machine,
                    (value != Value::Any(origin)).then_some(false),
                    known::NULL_POINTER,
                )?;
                machine.learn(operand, Value::Something(origin));
                Ok(Value::Something(origin))
            }
            _ => Err(SENSELESS),
        }
    }

    /// The slot of a field. If a nonterminal may hold the field, the cases of its unfolding go on instead.
    #[inline]
    pub fn expose(
        &mut self,
        machine: &mut Machine,
        object: u32,
        field: u32,
    ) -> Result<usize, Early> {
        let World { code, shapes, .. } = self.world;
        let layout = &code.class(machine.memory.class(object)).layout;
        let slot = code
            .field(field)
            .slot
            .map(|slot| slot as usize)
            .filter(|&slot| layout.get(slot) == Some(&field));
        let slot = slot.ok_or(SENSELESS)?;
        if machine.memory.slots(object)[slot] != Value::Absent
            || shapes.hider(&machine.memory, object, slot).is_none()
        {
            return Ok(slot);
        }
        machine.forks = machine.forks.saturating_add(1);
        let is_whole = shapes.expose(machine, object, slot, &mut self.forks);
        Err(if is_whole { Step::Gone } else { Step::Stuck(Obstacle::Hidden(field)) })
    }

    pub(super) fn load(
        &mut self,
        machine: &mut Machine,
        base: Operand,
        field: u32,
    ) -> Result<Value, Early> {
        let code = self.world.code;
        Ok(match self.require_object(machine, base)? {
            own @ Value::Known(class, ordinal) if code.constant(own).is_some() => {
                match code.field(field).slot {
                    Some(0) => Value::Known(
                        known::STRING,
                        code.class(class).constants[ordinal as usize].into(),
                    ),
                    _ => Value::Int(ordinal),
                }
            }
            _ if !self.world.precision.tracks(field) => Value::Any(Origin::of_field(field)),
            Value::Object(object) => {
                let slot = self.expose(machine, object, field)?;
                Some(machine.memory.slots(object)[slot])
                    .filter(|value| !matches!(value, Value::Absent | Value::Withheld))
                    .unwrap_or(Value::ANY)
            }
            other => Value::Any(other.origin().ok_or(SENSELESS)?),
        })
    }

    pub(super) fn store(
        &mut self,
        machine: &mut Machine,
        inputs: &[Operand],
        field: u32,
    ) -> Result<Value, Early> {
        match self.require_object(machine, inputs[0])? {
            _ if !self.world.precision.tracks(field) => {}
            Value::Object(object) => {
                let slot = self.expose(machine, object, field)?;
                let value = machine.get(inputs[1]);
                if std::mem::replace(&mut machine.memory.slots_mut(object)[slot], value)
                    == Value::Withheld
                {
                    return Err(Step::Stuck(Obstacle::BlindWrite(field)));
                }
                // A fold would forget where it came from.
                if self.world.shapes.is_learning() {
                    self.want(Use::Tested, value);
                }
            }
            _ => return Err(Step::Stuck(Obstacle::BlindWrite(field))),
        }
        Ok(Value::Absent)
    }

    /// No object refers to the constant yet, as its constructor has only just begun.
    pub(super) fn freeze(&self, machine: &mut Machine, [own, name, ordinal]: [Value; 3]) -> Value {
        if let (Some(class), Value::Known(_, name), Value::Int(ordinal)) =
            (machine.class_of(own), name, ordinal)
            && self.world.code.class(class).constants.get(ordinal as usize) == Some(&(name as u32))
        {
            machine
                .held_mut()
                .filter(|value| **value == own)
                .for_each(|value| *value = Value::Known(class, ordinal));
        }
        Value::Absent
    }

    pub(super) fn branch_if_same(
        &mut self,
        machine: &mut Machine,
        instruction: &Instruction,
        wanted: bool,
    ) -> Result<Value, Early> {
        let operands = [instruction.inputs[0], instruction.inputs[1]];
        let [a, b] = operands.map(|operand| machine.get(operand));
        let learn = |machine: &mut Machine, are_same: bool| {
            for (operand, own, other) in [(operands[0], a, b), (operands[1], b, a)] {
                match (own.origin(), other) {
                    (Some(_), Value::Null | Value::Object(_) | Value::Known(..)) if are_same => {
                        machine.learn(operand, other)
                    }
                    (Some(origin), Value::Null) => machine.learn(operand, Value::Something(origin)),
                    _ => {}
                }
            }
        };
        match same(self.world.code, &machine.memory, a, b) {
            Some(are_same) if are_same == wanted => return Err(jump(machine, instruction)),
            Some(_) => {}
            None => {
                [a, b].into_iter().for_each(|value| self.want(Use::Tested, value));
                self.fork(machine, |other| {
                    learn(other, wanted);
                    jump(other, instruction);
                });
                learn(machine, !wanted);
            }
        }
        Ok(Value::Absent)
    }

    /// Whether a cast to the class succeeds, if that is known.
    pub(super) fn fits(&mut self, machine: &Machine, value: Value, class: u32) -> Option<bool> {
        match machine.class_of(value) {
            Some(own) => self.world.code.is_instance(own, class),
            None if value == Value::Null || class == known::OBJECT => Some(true),
            None => {
                self.want(Use::Tested, value);
                None
            }
        }
    }

    pub(super) fn is_instance(
        &mut self,
        machine: &mut Machine,
        instruction: &Instruction,
        class: u32,
    ) -> Value {
        let value = machine.get(instruction.inputs[0]);
        match (value, self.fits(machine, value, class)) {
            (Value::Null, _) => Value::Int(0),
            (Value::Any(_), _) | (_, None) => {
                self.fork(machine, |other| other.finish(instruction, Value::Int(0)));
                value.origin().inspect(|&origin| {
                    machine.learn(instruction.inputs[0], Value::Something(origin))
                });
                Value::Int(1)
            }
            (_, Some(fits)) => Value::of_bool(fits),
        }
    }

    /// The instructions on strings, boxes and classes.
    pub(super) fn on_library_objects(
        &mut self,
        machine: &mut Machine,
        instruction: &Instruction,
    ) -> Result<Value, Early> {
        let (op, first) = (instruction.op, instruction.inputs[0]);
        if let Op::Box(class) = op {
            let value = machine.get(first);
            return Ok(if let Value::Int(number) = value {
                Value::Known(class, number)
            } else {
                Value::Opaque(class)
            });
        }
        let own = self.require_object(machine, first)?;
        let units = |text: i64| self.world.code.texts[text as usize].encode_utf16();
        Ok(match (op, own) {
            (Op::ClassOf, _) => {
                machine.class_of(own).map_or(Value::Opaque(known::CLASS), |class| {
                    Value::Known(known::CLASS, class.into())
                })
            }
            (Op::Content, Value::Known(_, number)) => Value::Int(number),
            (Op::TextLength, Value::Known(known::STRING, text)) => {
                Value::Int(units(text).count() as i64)
            }
            (Op::TextLength, _) => Value::Range(0, i32::MAX),
            (Op::TextHash, Value::Known(known::STRING, text)) => Value::Int(
                units(text)
                    .fold(0i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
                    .into(),
            ),
            (Op::SameContent, _) => match (own, machine.get(instruction.inputs[1])) {
                (Value::Known(..), other @ Value::Known(..)) => Value::of_bool(own == other),
                (_, Value::Null | Value::Object(_)) => Value::Int(0),
                (_, other) => {
                    self.want(Use::Tested, other);
                    Value::Range(0, 1)
                }
            },
            _ => Value::Any(own.origin().unwrap_or(Origin::INPUT)),
        })
    }
}

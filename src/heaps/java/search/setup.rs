//! What a test has to build and call to take a run on a JVM.

use super::Search;
use crate::heaps::java::code::{Method, Type, Value, known};
use crate::heaps::java::machine::Machine;
use crate::heaps::java::{Call, Literal, Setup};

impl Search<'_> {
    /// `chosen` are the choices that are not `Verifier`'s.
    pub(super) fn setup(&self, start: &Machine, chosen: Vec<i64>) -> Setup {
        let (code, entry, memory) = (self.world.code, &self.world.scope.entry, &start.memory);
        let objects = Vec::from_iter(memory.present());
        let literal =
            |ty: Type, value: Value, chosen: &mut std::vec::IntoIter<i64>| match (ty, value) {
                (_, Value::Object(object)) => {
                    Literal::Object(objects.partition_point(|own| own.0 < object) as u32)
                }
                (Type::Primitive(letter), Value::Int(number)) => Literal::Number(letter, number),
                (Type::Primitive(letter), _) => Literal::Number(letter, chosen.next().unwrap_or(0)),
                (_, Value::Null) => Literal::Null,
                (_, Value::Known(class, _) | Value::Opaque(class)) => Literal::Constant(
                    code.class(class).full_name(),
                    code.constant(value).map_or("0", |name| name).to_owned(),
                ),
                (Type::Class(known::STRINGS), _) => Literal::Strings(chosen.next().unwrap_or(0)),
                (Type::Class(known::STRING), _) => {
                    Literal::Constant("java.lang.String".into(), String::new())
                }
                _ => Literal::Number(b'I', chosen.next().unwrap_or(0)),
            };
        let call = |method: &Method, receiver: Literal, registers: &[Value], chosen: Vec<i64>| {
            let (mut register, mut chosen) = (usize::from(!method.is_static), chosen.into_iter());
            let argument = |&ty: &Type| {
                let value = registers.get(register).copied().unwrap_or_default();
                register += 1 + usize::from(ty.is_wide());
                literal(ty, value, &mut chosen)
            };
            let arguments = method.parameters.iter().map(argument).collect();
            Call {
                class: code.class(method.class).full_name(),
                method: format!("{}{}", method.name, method.descriptor),
                receiver,
                arguments,
            }
        };
        let (mut fields, none) = (Vec::new(), &mut Vec::new().into_iter());
        for (number, &(object, class)) in (0..).zip(&objects) {
            let slots = code
                .class(class)
                .layout
                .iter()
                .map(|&field| code.field(field))
                .zip(memory.slots(object));
            for (field, &value) in
                slots.filter(|(field, value)| **value != field.ty.default_value())
            {
                fields.push((
                    number,
                    code.class(field.class).full_name(),
                    field.name.to_string(),
                    literal(field.ty, value, none),
                ));
            }
        }
        let calls = match &self.task.driver {
            Some(driver) => {
                let calls = driver.calls(code, chosen).into_iter();
                calls
                    .map(|(method, numbers)| {
                        call(&code.methods[method as usize], Literal::Object(0), &[], numbers)
                    })
                    .collect()
            }
            None if entry.is_static => vec![call(entry, Literal::Null, &start.registers, chosen)],
            None => vec![call(
                entry,
                literal(Type::Class(entry.class), start.registers[0], none),
                &start.registers,
                chosen,
            )],
        };
        Setup {
            objects: objects.iter().map(|own| code.class(own.1).full_name()).collect(),
            fields,
            calls,
        }
    }
}

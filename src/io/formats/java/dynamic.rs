//! What the JVM makes while a program runs: lambdas, string concatenation, the methods of records, and arrays
//! of arrays. Each becomes a method.

use cafebabe::attributes::AttributeData;
use cafebabe::constant_pool::{BootstrapArgument, InvokeDynamic, MethodHandle, ReferenceKind};
use cafebabe::{ClassFile, MethodAccessFlags};

use super::body::{ANY, Body, NOTHING, int};
use super::hierarchy::BOXES;
use super::library::{TEXT, convert};
use super::link::Linker;
use crate::heaps::java::code::Operand::{Constant, Register};
use crate::heaps::java::code::{Comparison, Kind, Number, Op, Operand, Operator, Type, known};

/// The registers in which arguments of these types come, from `first` on, and a body that leaves them alone.
fn arguments(types: &[Type], first: u32) -> (Vec<(Type, Operand)>, Body) {
    let (mut found, mut next) = (Vec::new(), first);
    for &ty in types {
        found.push((ty, Register(next)));
        next += 1 + u32::from(ty.is_wide());
    }
    (found, Body::new(next))
}

impl Linker<'_> {
    pub fn dynamic(&mut self, user: u32, file: &ClassFile, call: &InvokeDynamic) -> Op {
        let entry = file.attributes.iter().find_map(|attribute| match &attribute.data {
            AttributeData::BootstrapMethods(all) => all.get(usize::from(call.attr_index)),
            _ => None,
        });
        let Some(entry) = entry else {
            return self.unsupported("an `invokedynamic` with no method");
        };
        let (owner, maker) = (&*entry.method.class_name, &*entry.method.member_ref.name);
        let (name, (parameters, result)) =
            (&*call.name_and_type.name, self.signature(&call.name_and_type.descriptor));
        let (given, mut body) = arguments(&parameters, 0);
        let made = match (owner, maker) {
            ("java/lang/invoke/StringConcatFactory", _) => {
                let objects = given
                    .iter()
                    .filter(|(ty, _)| ty.is_reference() && *ty != Type::Class(known::STRING));
                objects.for_each(|&(_, object)| _ = self.show(&mut body, object));
                Some(TEXT)
            }
            ("java/lang/invoke/LambdaMetafactory", "metafactory") => {
                self.lambda(&mut body, user, name, (&given, result), &entry.arguments)
            }
            ("java/lang/runtime/ObjectMethods", _) => {
                self.of_record(&mut body, user, name, &entry.arguments)
            }
            _ => None,
        };
        let Some(made) = made else {
            return self.unsupported(&format!(
                "an `invokedynamic` by `{}.{maker}`",
                owner.replace('/', ".")
            ));
        };
        body.give(made);
        Op::Call(self.add_method(user, name, body))
    }

    /// Makes an object of a new class, which has a field for each captured value.
    fn lambda(
        &mut self,
        maker: &mut Body,
        user: u32,
        name: &str,
        (captured, interface): (&[(Type, Operand)], Type),
        details: &[BootstrapArgument],
    ) -> Option<Operand> {
        use BootstrapArgument::{MethodHandle, MethodType};
        let ([MethodType(erased), MethodHandle(target), MethodType(exact)], Type::Class(interface)) =
            (details, interface)
        else {
            return None;
        };
        let own = format!("{}$Lambda{};", self.code.class(user).name, self.code.classes.len());
        let class = self.add_class(&own, Kind::Lambda, Some(known::OBJECT), &[interface]);
        let ((parameters, result), (exact, _)) = (self.signature(erased), self.signature(exact));
        let (given, mut body) = arguments(&parameters, 1);
        let (object, mut values) = (maker.value(Op::New(class), &[]), Vec::new());
        for (&(ty, value), number) in captured.iter().zip(1..) {
            let field = self.add_field(class, &format!("captured{number}"), ty, true);
            maker.emit(Op::Store(field), &[object, value]);
            values.push((ty, body.value(Op::Load(field), &[Register(0)])));
        }
        for (&(ty, value), &exact) in given.iter().zip(&exact) {
            values.push((exact, self.adapt(&mut body, value, ty, exact)?));
        }
        let (ty, value) = self.invoke(&mut body, user, target, &values)?;
        let value = if result == Type::Primitive(b'V') {
            NOTHING
        } else {
            self.adapt(&mut body, value, ty, result)?
        };
        body.give(value);
        let method = self.add_method(class, name, body);
        self.declared.insert(
            (class, name.into(), erased.as_ref().into()),
            (method, MethodAccessFlags::PUBLIC),
        );
        Some(object)
    }

    fn invoke(
        &mut self,
        body: &mut Body,
        user: u32,
        target: &MethodHandle,
        values: &[(Type, Operand)],
    ) -> Option<(Type, Operand)> {
        let class = self.class(&target.class_name);
        let member = (
            class,
            target.member_ref.name.as_ref().into(),
            target.member_ref.descriptor.as_ref().into(),
        );
        let (mut parameters, result) = self.signature(&target.member_ref.descriptor);
        let op = match target.kind {
            ReferenceKind::InvokeStatic => Op::Call(self.direct(&member, true)),
            ReferenceKind::InvokeSpecial | ReferenceKind::NewInvokeSpecial => {
                Op::Call(self.direct(&member, false))
            }
            ReferenceKind::InvokeVirtual | ReferenceKind::InvokeInterface => {
                self.virtual_call(member)
            }
            _ => return None,
        };
        let makes = target.kind == ReferenceKind::NewInvokeSpecial;
        let has_receiver = !makes && target.kind != ReferenceKind::InvokeStatic;
        parameters.splice(..0, has_receiver.then_some(Type::Class(class)));
        (parameters.len() == values.len()).then_some(())?;
        let mut inputs = Vec::new();
        for (&(ty, value), &wanted) in values.iter().zip(&parameters) {
            inputs.push(self.adapt(body, value, ty, wanted)?);
            inputs.extend(wanted.is_wide().then_some(NOTHING));
        }
        match op {
            _ if has_receiver => body.emit(Op::RequireObject, &inputs[..1]),
            Op::Call(method) => {
                self.initialise(body, self.code.methods[method as usize].class, user)
            }
            _ => {}
        }
        if !makes {
            return Some((result, body.value(op, &inputs)));
        }
        inputs.insert(0, body.value(Op::New(class), &[]));
        body.emit(op, &inputs);
        Some((Type::Class(class), inputs[0]))
    }

    /// Casts, boxes, unboxes or widens.
    fn adapt(&mut self, body: &mut Body, value: Operand, from: Type, to: Type) -> Option<Operand> {
        let box_of = |letter| BOXES.iter().find(|own| own.0 == letter).map(|own| own.1);
        Some(match (from, to) {
            _ if from == to => value,
            (Type::Primitive(from), Type::Primitive(to)) => convert(body, value, from, to),
            (Type::Primitive(letter), Type::Class(_)) => {
                body.value(Op::Box(self.class(box_of(letter)?)), &[value])
            }
            (Type::Class(_), Type::Class(class)) => {
                body.emit(Op::Cast(class), &[value]);
                value
            }
            (Type::Class(class), Type::Primitive(to)) => {
                let own = BOXES
                    .iter()
                    .find(|own| own.1 == self.code.class(class).name)
                    .map_or(to, |own| own.0);
                let (is_boxed, other) = (
                    Op::IsInstance(self.class(box_of(own)?)),
                    self.unsupported("unboxing another type"),
                );
                body.emit(Op::RequireObject, &[value]);
                let is_boxed = body.value(is_boxed, &[value]);
                body.unless(Op::Branch(Comparison::Unequal), [is_boxed, int(0)], |body| {
                    body.emit(other, &[])
                });
                let number = body.value(Op::Content, &[value]);
                convert(body, number, own, to)
            }
        })
    }

    fn of_record(
        &mut self,
        body: &mut Body,
        class: u32,
        name: &str,
        details: &[BootstrapArgument],
    ) -> Option<Operand> {
        let (this, other, equal) = (Register(0), Register(1), Op::Branch(Comparison::Equal));
        if name == "equals" {
            let is_alike = body.value(Op::IsInstance(class), &[other]);
            body.unless(equal, [is_alike, int(1)], |body| body.give(int(0)));
        }
        for detail in details.get(2..)? {
            let BootstrapArgument::MethodHandle(getter) = detail else { return None };
            let ty = self.type_of(&getter.member_ref.descriptor);
            let load = Op::Load(self.field(class, &getter.member_ref.name, ty)?);
            let own = body.value(load, &[this]);
            match (name, ty) {
                ("toString", Type::Class(_)) => _ = self.show(body, own),
                ("hashCode", Type::Class(_)) => {
                    _ = self.call_unless_null(body, own, ["hashCode", "()I"], &[], ANY)
                }
                ("equals", _) => {
                    let theirs = body.value(load, &[other]);
                    let sides = match ty {
                        Type::Class(_) => [self.equals(body, own, theirs), int(1)],
                        Type::Primitive(b'F' | b'D') => [ANY, int(0)],
                        Type::Primitive(b'J') => [
                            body.value(
                                Op::Compute(Operator::Compare(0), Number::Long),
                                &[own, theirs],
                            ),
                            int(0),
                        ],
                        Type::Primitive(_) => [own, theirs],
                    };
                    body.unless(equal, sides, |body| body.give(int(0)));
                }
                _ => {}
            }
        }
        [("equals", int(1)), ("hashCode", ANY), ("toString", TEXT)]
            .into_iter()
            .find(|own| own.0 == name)
            .map(|own| own.1)
    }

    /// The method that makes an array of this class from so many lengths, with the arrays in it.
    pub fn array_maker(&mut self, class: u32, lengths: u32) -> Option<u32> {
        let Kind::Array(element) = self.code.class(class).kind else { return None };
        let (sizes, mut body) = (Vec::from_iter((0..lengths).map(Register)), Body::new(lengths));
        for &size in &sizes {
            body.unless(Op::Branch(Comparison::AtLeast), [size, int(0)], |body| {
                body.throw_new(known::NEGATIVE_SIZE)
            });
        }
        let array =
            body.value(Op::NewArray(class), &[*sizes.first()?, Constant(element.default_value())]);
        if lengths > 1 {
            let Type::Class(inner) = element else { return None };
            let (inner, index) =
                (self.array_maker(inner, lengths - 1)?, body.value(Op::Move, &[int(0)]));
            let (head, counter) = (body.here(), body.free - 1);
            body.unless(Op::Branch(Comparison::AtLeast), [index, sizes[0]], |body| {
                let row = body.value(Op::Call(inner), &sizes[1..]);
                body.emit(Op::StoreElement(known::ELEMENTS[0]), &[array, index, row]);
                let next = body.value(Op::Compute(Operator::Add, Number::Int), &[index, int(1)]);
                body.assign(counter, next);
                body.jump(Op::Jump, &[], head);
            });
        }
        body.give(array);
        Some(self.add_method(class, "<new>", body))
    }
}

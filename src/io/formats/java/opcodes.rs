//! What each opcode of the JVM does, in three-address code.

use cafebabe::bytecode::{Opcode, PrimitiveArrayType};
use cafebabe::constant_pool::{Loadable, MemberRef, ObjectArrayType};

use super::body::{NOTHING, NULL, int};
use super::initialise::ASSERTIONS_OFF;
use super::lower::{Lowering, Outcome};
use crate::heaps::java::code::Number::{Double, Float, Int, Long};
use crate::heaps::java::code::Operand::Constant;
use crate::heaps::java::code::{
    Comparison, Kind, Number, Op, Operand, Operator, Type, Value, known,
};

/// The keys of a switch with their jumps, and the jump for all others.
fn cases(opcode: &Opcode) -> Option<(Vec<(i32, i32)>, i32)> {
    match opcode {
        Opcode::Tableswitch(table) => {
            Some(((table.low..=table.high).zip(table.jumps.clone()).collect(), table.default))
        }
        Opcode::Lookupswitch(table) => Some((table.match_offsets.clone(), table.default)),
        _ => None,
    }
}

/// The branch, the operand that stands for its second one if it takes only one, and the jump.
fn branch(opcode: &Opcode) -> Option<(Op, Option<Operand>, i32)> {
    use Comparison::*;
    use Opcode::*;
    let (op, jump) = match *opcode {
        Ifeq(jump) | IfIcmpeq(jump) => (Op::Branch(Equal), jump),
        Ifne(jump) | IfIcmpne(jump) => (Op::Branch(Unequal), jump),
        Iflt(jump) | IfIcmplt(jump) => (Op::Branch(Less), jump),
        Ifge(jump) | IfIcmpge(jump) => (Op::Branch(AtLeast), jump),
        Ifgt(jump) | IfIcmpgt(jump) => (Op::Branch(Greater), jump),
        Ifle(jump) | IfIcmple(jump) => (Op::Branch(AtMost), jump),
        Ifnull(jump) | IfAcmpeq(jump) => (Op::BranchIfSame(true), jump),
        Ifnonnull(jump) | IfAcmpne(jump) => (Op::BranchIfSame(false), jump),
        _ => return None,
    };
    let second = match opcode {
        Ifeq(_) | Ifne(_) | Iflt(_) | Ifge(_) | Ifgt(_) | Ifle(_) => Some(int(0)),
        Ifnull(_) | Ifnonnull(_) => Some(NULL),
        _ => None,
    };
    Some((op, second, jump))
}

pub(super) fn jumps(opcode: &Opcode) -> Vec<i32> {
    match (opcode, cases(opcode)) {
        (Opcode::Goto(jump), _) => vec![*jump],
        (_, Some((cases, default))) => {
            cases.into_iter().map(|case| case.1).chain([default]).collect()
        }
        _ => branch(opcode).map(|branch| branch.2).into_iter().collect(),
    }
}

fn arithmetic(opcode: &Opcode) -> Option<(Operator, Number)> {
    use Opcode::*;
    use Operator::*;
    let operator = match opcode {
        Iadd | Ladd | Fadd | Dadd => Add,
        Isub | Lsub | Fsub | Dsub => Subtract,
        Imul | Lmul | Fmul | Dmul => Multiply,
        Idiv | Ldiv | Fdiv | Ddiv => Divide,
        Irem | Lrem | Frem | Drem => Remainder,
        Ineg | Lneg | Fneg | Dneg => Negate,
        Ishl | Lshl => ShiftLeft,
        Ishr | Lshr => ShiftRight,
        Iushr | Lushr => ShiftUnsigned,
        Iand | Land => And,
        Ior | Lor => Or,
        Ixor | Lxor => Xor,
        Lcmp | Fcmpl | Dcmpl => Compare(-1),
        Fcmpg | Dcmpg => Compare(1),
        L2i | F2i | D2i => To(Int),
        I2l | F2l | D2l => To(Long),
        I2f | L2f | D2f => To(Float),
        I2d | L2d | F2d => To(Double),
        I2b => ToByte,
        I2c => ToChar,
        I2s => ToShort,
        _ => return None,
    };
    let number = match opcode {
        Ladd | Lsub | Lmul | Ldiv | Lrem | Lneg | Lshl | Lshr | Lushr | Land | Lor | Lxor
        | Lcmp | L2i | L2f | L2d => Long,
        Fadd | Fsub | Fmul | Fdiv | Frem | Fneg | Fcmpl | Fcmpg | F2i | F2l | F2d => Float,
        Dadd | Dsub | Dmul | Ddiv | Drem | Dneg | Dcmpl | Dcmpg | D2i | D2l | D2f => Double,
        _ => Int,
    };
    Some((operator, number))
}

fn constant(opcode: &Opcode) -> Option<(Number, i16)> {
    use Opcode::*;
    let tables: [(Number, i16, &[Opcode]); 4] = [
        (Int, -1, &[IconstM1, Iconst0, Iconst1, Iconst2, Iconst3, Iconst4, Iconst5]),
        (Long, 0, &[Lconst0, Lconst1]),
        (Float, 0, &[Fconst0, Fconst1, Fconst2]),
        (Double, 0, &[Dconst0, Dconst1]),
    ];
    let kind = std::mem::discriminant(opcode);
    match *opcode {
        Bipush(value) => Some((Int, value.into())),
        Sipush(value) => Some((Int, value)),
        _ => tables.into_iter().find_map(|(number, first, opcodes)| {
            Some((
                number,
                first + opcodes.iter().position(|own| std::mem::discriminant(own) == kind)? as i16,
            ))
        }),
    }
}

fn is_wide(number: Number) -> bool {
    matches!(number, Long | Double)
}

impl Lowering<'_, '_> {
    pub fn opcode(&mut self, opcode: &Opcode) -> Outcome {
        use Opcode::*;
        let wide = matches!(
            opcode,
            Lload(_)
                | Dload(_)
                | Lstore(_)
                | Dstore(_)
                | Laload
                | Daload
                | Lastore
                | Dastore
                | Lreturn
                | Dreturn
                | Ldc2W(_)
                | Pop2
        );
        let elements = known::ELEMENTS[usize::from(!matches!(opcode, Aaload | Aastore))];
        match opcode {
            Nop => {}
            AconstNull => self.push(NULL, false),
            Ldc(value) | LdcW(value) | Ldc2W(value) => {
                let value = self.loadable(value);
                self.push(Constant(value), wide);
            }
            Iload(at) | Lload(at) | Fload(at) | Dload(at) | Aload(at) => {
                self.push(self.local(*at)?, wide)
            }
            Istore(at) | Lstore(at) | Fstore(at) | Dstore(at) | Astore(at) => {
                let value = self.pop(wide)?;
                self.store(*at, value)?;
            }
            Iinc(at, step) => {
                let sum = self
                    .body
                    .value(Op::Compute(Operator::Add, Int), &[self.local(*at)?, int(*step)]);
                self.store(*at, sum)?;
            }
            Iaload | Laload | Faload | Daload | Aaload | Baload | Caload | Saload => {
                self.apply(Op::LoadElement(elements), 2, wide)?
            }
            Iastore | Lastore | Fastore | Dastore | Aastore | Bastore | Castore | Sastore => {
                let inputs = self.take(3 + usize::from(wide))?;
                self.body.emit(Op::StoreElement(elements), &inputs[..3]);
            }
            Pop | Pop2 | Monitorexit => _ = self.pop(wide)?,
            Dup => self.duplicate(1, 0)?,
            DupX1 => self.duplicate(1, 1)?,
            DupX2 => self.duplicate(1, 2)?,
            Dup2 => self.duplicate(2, 0)?,
            Dup2X1 => self.duplicate(2, 1)?,
            Dup2X2 => self.duplicate(2, 2)?,
            Swap => self.duplicate(1, 1).map(|()| _ = self.stack.pop())?,
            Goto(jump) => self.jump(Op::Jump, &mut [], *jump)?,
            Return => self.body.give(NOTHING),
            Ireturn | Lreturn | Freturn | Dreturn | Areturn => {
                self.pop(wide).map(|result| self.body.give(result))?
            }
            Athrow => self.pop(false).map(|exception| self.body.emit(Op::Throw, &[exception]))?,
            Monitorenter => {
                self.pop(false).map(|lock| self.body.emit(Op::RequireObject, &[lock]))?
            }
            Getfield(member) => self.access(member, false, false)?,
            Putfield(member) => self.access(member, false, true)?,
            Getstatic(member) => self.access(member, true, false)?,
            Putstatic(member) => self.access(member, true, true)?,
            Invokevirtual(member)
            | Invokeinterface(member, _)
            | Invokespecial(member)
            | Invokestatic(member) => {
                self.invoke(member, opcode)?;
            }
            Invokedynamic(call) => {
                let op = self.linker.dynamic(self.class, self.file, call);
                self.call(op, &call.name_and_type.descriptor, false)?;
            }
            New(name) => {
                let class = self.linker.class(name);
                self.linker.initialise(&mut self.body, class, self.class);
                self.apply(Op::New(class), 0, false)?;
            }
            Newarray(element) => {
                use PrimitiveArrayType as P;
                self.new_array(match element {
                    P::Boolean => "[Z",
                    P::Char => "[C",
                    P::Float => "[F",
                    P::Double => "[D",
                    P::Byte => "[B",
                    P::Short => "[S",
                    P::Int => "[I",
                    P::Long => "[J",
                })?;
            }
            Anewarray(ObjectArrayType::ArrayType(element)) => {
                self.new_array(&format!("[{element}"))?
            }
            Anewarray(ObjectArrayType::BinaryName(element)) => {
                self.new_array(&format!("[L{element};"))?
            }
            Multianewarray(class, lengths) => {
                let class = self.class_of(class);
                let maker = self
                    .linker
                    .array_maker(class, (*lengths).into())
                    .ok_or("an array has too few dimensions")?;
                self.apply(Op::Call(maker), (*lengths).into(), false)?;
            }
            Arraylength => self.apply(Op::Length, 1, false)?,
            Checkcast(class) => {
                let (op, object) = (Op::Cast(self.class_of(class)), self.pop(false)?);
                self.body.emit(op, &[object]);
                self.push(object, false);
            }
            Instanceof(class) => {
                let op = Op::IsInstance(self.class_of(class));
                self.apply(op, 1, false)?;
            }
            _ => self.by_table(opcode)?,
        }
        Ok(())
    }

    fn by_table(&mut self, opcode: &Opcode) -> Outcome {
        if let Some((op, second, jump)) = branch(opcode) {
            let mut inputs = self.take(2 - usize::from(second.is_some()))?;
            inputs.extend(second);
            self.jump(op, &mut inputs, jump)?;
        } else if let Some((number, value)) = constant(opcode) {
            self.push(int(number.of_real(value.into())), is_wide(number));
        } else if let Some((operator, number)) = arithmetic(opcode) {
            use Operator::*;
            let second = match operator {
                Negate | To(_) | ToByte | ToChar | ToShort => None,
                ShiftLeft | ShiftRight | ShiftUnsigned => Some(self.pop(false)?),
                _ => Some(self.pop(is_wide(number))?),
            };
            let first = self.pop(is_wide(number))?;
            let result =
                self.body.value(Op::Compute(operator, number), &[first, second.unwrap_or(first)]);
            let kind = if let To(other) = operator { other } else { number };
            self.push(result, is_wide(kind) && !matches!(operator, Compare(_)));
        } else if let Some((cases, default)) = cases(opcode) {
            let mut inputs = [self.pop(false)?, NOTHING];
            for (key, jump) in cases {
                inputs[1] = int(key);
                self.jump(Op::Branch(Comparison::Equal), &mut inputs, jump)?;
            }
            self.jump(Op::Jump, &mut [], default)?;
        } else {
            return Err("it has `jsr`, `ret` or a reserved opcode, which are not supported");
        }
        Ok(())
    }

    fn apply(&mut self, op: Op, count: usize, is_wide: bool) -> Outcome {
        let inputs = self.take(count)?;
        let result = self.body.value(op, &inputs);
        self.push(result, is_wide);
        Ok(())
    }

    /// Copies the top entries to below so many others.
    fn duplicate(&mut self, count: usize, past: usize) -> Outcome {
        let entries = self.take(count + past)?;
        self.stack.extend(entries[past..].iter().chain(&entries));
        Ok(())
    }

    fn loadable(&mut self, value: &Loadable) -> Value {
        match value {
            Loadable::LiteralConstant(literal) => return self.linker.literal(literal),
            Loadable::ClassInfo(name) => {
                return Value::Known(known::CLASS, self.linker.class(name).into());
            }
            _ => self
                .body
                .emit(self.linker.unsupported("a dynamic constant or a method handle"), &[]),
        }
        Value::ANY
    }

    fn class_of(&mut self, class: &ObjectArrayType) -> u32 {
        match class {
            ObjectArrayType::ArrayType(descriptor) => self.linker.class(&descriptor.to_string()),
            ObjectArrayType::BinaryName(name) => self.linker.class(name),
        }
    }

    fn new_array(&mut self, descriptor: &str) -> Outcome {
        let class = self.linker.class(descriptor);
        let Kind::Array(element) = self.linker.code.class(class).kind else {
            return Err("an array has no type");
        };
        self.push(Constant(element.default_value()), false);
        self.apply(Op::NewArray(class), 2, false)
    }

    fn access(&mut self, member: &MemberRef, is_static: bool, writes: bool) -> Outcome {
        let (class, name) = (self.linker.class(&member.class_name), &*member.name_and_type.name);
        let ty = self.linker.type_of(&member.name_and_type.descriptor);
        let mut inputs = self.take(
            usize::from(!is_static) + usize::from(writes) * (1 + usize::from(ty.is_wide())),
        )?;
        inputs.truncate(usize::from(!is_static) + usize::from(writes));
        let found = self
            .linker
            .field(class, name, ty)
            .filter(|&field| self.linker.code.field(field).slot.is_none() == is_static);
        let fixed = match name {
            ASSERTIONS_OFF if is_static => Some(Value::Int(0)),
            _ => self.linker.library_constant(&member.class_name, name).filter(|_| !writes),
        };
        let op = match (fixed, found) {
            (Some(value), _) => {
                (!writes).then(|| self.push(Constant(value), ty.is_wide()));
                return Ok(());
            }
            (None, Some(field)) if is_static => {
                self.linker.initialise(
                    &mut self.body,
                    self.linker.code.field(field).class,
                    self.class,
                );
                if writes { Op::StoreStatic(field) } else { Op::LoadStatic(field) }
            }
            (None, Some(field)) => {
                if writes {
                    Op::Store(field)
                } else {
                    Op::Load(field)
                }
            }
            (None, None) => self.linker.unsupported(&format!(
                "the field `{}.{name}`",
                member.class_name.replace('/', ".")
            )),
        };
        if writes {
            self.body.emit(op, &inputs);
        } else {
            let value = self.body.value(op, &inputs);
            self.push(value, ty.is_wide());
        }
        Ok(())
    }

    fn invoke(&mut self, member: &MemberRef, opcode: &Opcode) -> Outcome {
        let (name, descriptor) = (&*member.name_and_type.name, &*member.name_and_type.descriptor);
        let mut class = self.linker.class(&member.class_name);
        let (own, is_static) =
            (self.linker.code.class(self.class), matches!(opcode, Opcode::Invokestatic(_)));
        let is_special = matches!(opcode, Opcode::Invokespecial(_));
        // `super.m()` starts at the superclass, whichever class above the file names.
        if is_special
            && name != "<init>"
            && class != self.class
            && own.ancestors.contains(&class)
            && !self.linker.is_interface(class)
        {
            class = own
                .parent
                .filter(|&parent| self.linker.code.class(parent).ancestors.contains(&class))
                .unwrap_or(class);
        }
        let member = (class, name.into(), descriptor.into());
        let op = if is_static || is_special {
            Op::Call(self.linker.direct(&member, is_static))
        } else {
            self.linker.virtual_call(member)
        };
        if let (Op::Call(method), true) = (op, is_static) {
            self.linker.initialise(
                &mut self.body,
                self.linker.code.methods[method as usize].class,
                self.class,
            );
        }
        self.call(op, descriptor, !is_static)
    }

    fn call(&mut self, op: Op, descriptor: &str, has_receiver: bool) -> Outcome {
        let (parameters, result) = self.linker.signature(descriptor);
        let count: usize = parameters.iter().map(|ty| 1 + usize::from(ty.is_wide())).sum();
        let inputs = self.take(count + usize::from(has_receiver))?;
        if has_receiver && matches!(op, Op::Call(_)) {
            self.body.emit(Op::RequireObject, &inputs[..1]);
        }
        if result == Type::Primitive(b'V') {
            self.body.emit(op, &inputs);
        } else {
            let value = self.body.value(op, &inputs);
            self.push(value, result.is_wide());
        }
        Ok(())
    }
}

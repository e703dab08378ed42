//! From the bytecode of a method to three-address code.
//!
//! The operand stack is followed here, and not at run time. It holds operands, so `aload x; getfield f` is one
//! instruction that reads the register of `x`. Where control flow meets, each entry has a register of its own.

use cafebabe::attributes::{AttributeData, CodeData};
use cafebabe::bytecode::Opcode;
use cafebabe::{ClassFile, MethodInfo};
use hashbrown::HashMap;

use super::body::{Body, NOTHING};
use super::link::Linker;
use super::opcodes::jumps;
use crate::Error;
use crate::heaps::java::code::{Handler, Local, Op, Operand, known};
use crate::kernel::graph::NONE;

/// What is wrong with the bytecode.
pub(super) type Outcome<T = ()> = Result<T, &'static str>;

pub(super) struct Lowering<'a, 'b> {
    pub linker: &'a mut Linker<'b>,
    pub file: &'a ClassFile<'b>,
    pub class: u32,
    pub body: Body,
    /// A `long` or `double` takes two entries, as on the JVM.
    pub stack: Vec<Operand>,
    /// The offset of the opcode at hand.
    pub offset: u32,
    locals: u32,
    most_depth: u32,
    /// For each offset that is jumped to, the depth of the stack there, once it is known.
    depths: HashMap<u32, Option<usize>>,
}

pub(super) fn method<'a>(
    linker: &mut Linker<'a>,
    file: &ClassFile<'a>,
    info: &MethodInfo,
    number: u32,
) -> Result<(), Error> {
    let class = linker.code.methods[number as usize].class;
    let data = info.attributes.iter().find_map(|attribute| match &attribute.data {
        AttributeData::Code(data) => Some(data),
        _ => None,
    });
    let (body, locals) = match data {
        Some(data) => {
            let (locals, most_depth) = (u32::from(data.max_locals), u32::from(data.max_stack));
            let body = Body { caught: locals, ..Body::new(locals + most_depth) };
            let (stack, depths) = Default::default();
            let lowering = Lowering {
                linker,
                file,
                class,
                body,
                stack,
                offset: 0,
                locals,
                most_depth,
                depths,
            };
            let damaged =
                |why| Error::invalid(format!("the method `{}` is damaged: {why}", info.name));
            lowering.run(data).map_err(damaged)?
        }
        None => {
            let what = format!(
                "a call of `{}.{}`, which has no code",
                linker.code.class(class).full_name(),
                info.name
            );
            let mut body = Body::new(0);
            body.emit(linker.unsupported(&what), &[]);
            (body, Vec::new())
        }
    };
    let method = &mut linker.code.methods[number as usize];
    let taken = 1 + 2 * method.parameters.len() as u32;
    (method.registers, method.caught) = (body.registers.max(taken), body.caught);
    (method.code, method.handlers, method.locals) = (body.code, body.handlers, locals);
    Ok(())
}

impl Lowering<'_, '_> {
    fn run(mut self, data: &CodeData) -> Outcome<(Body, Vec<Local>)> {
        let opcodes = &data.bytecode.as_ref().ok_or("it has no code")?.opcodes;
        let (mut lines, mut variables) = (Vec::new(), Vec::new());
        for attribute in &data.attributes {
            match &attribute.data {
                AttributeData::LineNumberTable(all) => {
                    lines.extend(all.iter().map(|own| (own.start_pc, own.line_number)))
                }
                AttributeData::LocalVariableTable(all) => variables.extend(all),
                _ => {}
            }
        }
        lines.sort_by_key(|line| line.0);
        for (offset, opcode) in opcodes {
            let targets =
                jumps(opcode).into_iter().map(|jump| (*offset as u32).wrapping_add_signed(jump));
            self.depths.extend(targets.map(|target| (target, None)));
        }
        self.depths
            .extend(data.exception_table.iter().map(|entry| (entry.handler_pc.into(), Some(1))));

        // The first instruction of each opcode.
        let (mut places, mut goes_on, mut starts_step) = (Vec::new(), true, true);
        for (offset, opcode) in opcodes {
            self.offset = *offset as u32;
            let before = self.body.code.len();
            if self.depths.contains_key(&self.offset) || !goes_on {
                self.meet(goes_on)?;
            }
            let first = self.body.code.len();
            places.push((self.offset, first as u32));
            if self.stack.is_empty() {
                (self.body.free, starts_step) = (self.locals + self.most_depth + 1, true);
            }
            self.opcode(opcode)?;
            if self.stack.len() > self.most_depth as usize {
                return Err("its stack overflows");
            }
            let line = lines.partition_point(|line| usize::from(line.0) <= *offset).checked_sub(1);
            let new = &mut self.body.code[before..];
            new.iter_mut()
                .for_each(|instruction| instruction.line = line.map_or(0, |at| lines[at].1.into()));
            if let Some(instruction) = new.get_mut(first - before) {
                instruction.starts_step =
                    std::mem::take(&mut starts_step) && !matches!(opcode, Opcode::Goto(_));
            }
            goes_on = new[first - before..]
                .last()
                .is_none_or(|last| last.goes_on() || matches!(last.op, Op::Unsupported(_)));
        }
        let end = self.body.here();
        let op = self.linker.unsupported("running past the end of a method");
        self.body.emit(op, &[]);

        let place = |offset: u32| {
            places.get(places.partition_point(|own| own.0 < offset)).map_or(end, |own| own.1)
        };
        let jumps = self.body.code.iter_mut().filter(|instruction| instruction.target != NONE);
        jumps.for_each(|jump| jump.target = place(jump.target));
        for entry in &data.exception_table {
            let class =
                entry.catch_type.as_ref().map_or(known::THROWABLE, |name| self.linker.class(name));
            let covers = place(entry.start_pc.into())..place(entry.end_pc.into());
            self.body.handlers.push(Handler {
                covers,
                class,
                target: place(entry.handler_pc.into()),
            });
        }
        let local = |variable: &cafebabe::attributes::LocalVariableEntry| {
            let (start, ty) = (
                u32::from(variable.start_pc),
                self.linker.type_of(&variable.descriptor.to_string()),
            );
            let scope = place(start)..place(start + u32::from(variable.length));
            Local {
                name: variable.name.as_ref().into(),
                ty,
                register: variable.index.into(),
                scope,
            }
        };
        let locals = Vec::from_iter(
            variables.into_iter().map(local).filter(|local| local.register < self.locals),
        );
        Ok((self.body, locals))
    }

    /// Starts a block, which the code before it may run into.
    fn meet(&mut self, is_run_into: bool) -> Outcome {
        if is_run_into {
            self.settle(&mut []);
            self.note_depth(self.offset)?;
        }
        let depth = *self.depths.entry(self.offset).or_default().get_or_insert(0);
        self.stack = (0..depth as u32).map(|at| Operand::Register(self.locals + at)).collect();
        Ok(())
    }

    fn note_depth(&mut self, offset: u32) -> Outcome {
        let depth = *self.depths.entry(offset).or_default().get_or_insert(self.stack.len());
        if depth == self.stack.len() { Ok(()) } else { Err("two paths meet with different stacks") }
    }

    /// Moves each entry of the stack into its own register, without harm to `others`.
    fn settle(&mut self, others: &mut [Operand]) {
        let (first, depth) = (self.locals, self.stack.len() as u32);
        let own = (first..).map(Some).take(self.stack.len()).chain(std::iter::repeat(None));
        for (operand, own) in self.stack.iter_mut().chain(others).zip(own) {
            if let Operand::Register(register) = *operand
                && (first..first + depth).contains(&register)
                && Some(register) != own
            {
                *operand = self.body.value(Op::Move, &[*operand]);
            }
        }
        for (operand, register) in self.stack.iter_mut().zip(first..) {
            let old = std::mem::replace(operand, Operand::Register(register));
            (old != *operand).then(|| self.body.assign(register, old));
        }
    }

    /// The target stays an offset until all instructions are there.
    pub fn jump(&mut self, op: Op, inputs: &mut [Operand], jump: i32) -> Outcome {
        let target = self.offset.wrapping_add_signed(jump);
        self.settle(inputs);
        self.body.jump(op, inputs, target);
        self.note_depth(target)
    }

    pub fn take(&mut self, count: usize) -> Outcome<Vec<Operand>> {
        let rest = self.stack.len().checked_sub(count).ok_or("it takes from an empty stack")?;
        Ok(self.stack.split_off(rest))
    }

    pub fn pop(&mut self, is_wide: bool) -> Outcome<Operand> {
        Ok(self.take(1 + usize::from(is_wide))?[0])
    }

    pub fn push(&mut self, operand: Operand, is_wide: bool) {
        self.stack.push(operand);
        self.stack.extend(is_wide.then_some(NOTHING));
    }

    pub fn local(&self, index: u16) -> Outcome<Operand> {
        if u32::from(index) < self.locals {
            Ok(Operand::Register(index.into()))
        } else {
            Err("it uses a variable that it lacks")
        }
    }

    /// What is on the stack keeps the old value.
    pub fn store(&mut self, index: u16, value: Operand) -> Outcome {
        let local = self.local(index)?;
        for operand in self.stack.iter_mut().filter(|operand| **operand == local) {
            *operand = self.body.value(Op::Move, &[local]);
        }
        self.body.assign(index.into(), value);
        Ok(())
    }
}

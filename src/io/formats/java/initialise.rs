//! The initialisation of classes (JVM specification, 5.5), as methods that are called before a class is used.

use cafebabe::attributes::AttributeData;
use cafebabe::bytecode::Opcode;
use cafebabe::{ClassFile, MethodAccessFlags as Flags, MethodInfo};

use super::body::{Body, NOTHING, int};
use super::link::Linker;
use crate::heaps::java::code::{Comparison, Handler, Op, Operand, Type, known};

/// The field that `assert` reads. Assertions are on, so it is `false`.
pub(super) const ASSERTIONS_OFF: &str = "$assertionsDisabled";
const BEGUN: i64 = 1;
const FAILED: i64 = 2;

/// Whether it does more than find out if assertions are on.
fn does_work(method: &MethodInfo) -> bool {
    let is_idle = |opcode: &Opcode| match opcode {
        Opcode::Invokevirtual(member) => member.name_and_type.name == "desiredAssertionStatus",
        Opcode::Putstatic(member) | Opcode::Getstatic(member) => {
            member.name_and_type.name == ASSERTIONS_OFF
        }
        Opcode::Goto(jump) | Opcode::Ifne(jump) => *jump > 0,
        Opcode::Ldc(_) | Opcode::LdcW(_) | Opcode::Iconst0 | Opcode::Iconst1 | Opcode::Return => {
            true
        }
        _ => false,
    };
    method.attributes.iter().any(|attribute| match &attribute.data {
        AttributeData::Code(code) => {
            code.bytecode.iter().flat_map(|all| &all.opcodes).any(|own| !is_idle(&own.1))
        }
        _ => false,
    })
}

impl Linker<'_> {
    /// Its ancestors must have theirs.
    pub fn add_initialiser(&mut self, class: u32, file: &ClassFile) {
        let mut before = Vec::new();
        if !self.is_interface(class) {
            before.extend(self.code.class(class).parent);
            file.interfaces.iter().for_each(|name| self.list_with_defaults(name, &mut before));
        }
        let mut calls =
            Vec::from_iter(before.iter().filter_map(|&other| self.code.class(other).initialiser));
        if file.methods.iter().any(|method| method.name == "<clinit>" && does_work(method)) {
            calls.extend(
                self.declared.get(&(class, "<clinit>".into(), "()V".into())).map(|own| own.0),
            );
        }
        if calls.is_empty() {
            return;
        }
        let state = self.add_field(class, "<initialised>", Type::Primitive(b'I'), false);
        self.code.fields[state as usize].is_internal = true;
        let [missing, wrapper] = ["NoClassDefFoundError", "ExceptionInInitializerError"]
            .map(|name| self.class(&format!("java/lang/{name}")));
        let (mut body, differs) = (Body::new(0), Op::Branch(Comparison::Unequal));
        let now = body.value(Op::LoadStatic(state), &[]);
        body.unless(differs, [now, int(BEGUN)], |body| body.give(NOTHING));
        body.unless(differs, [now, int(FAILED)], |body| body.throw_new(missing));
        body.emit(Op::StoreStatic(state), &[int(BEGUN)]);
        let first = body.here();
        calls.into_iter().for_each(|method| body.emit(Op::Call(method), &[]));
        body.give(NOTHING);
        let (target, caught) = (body.here(), Operand::Register(body.caught));
        body.handlers.push(Handler { covers: first..target, class: known::THROWABLE, target });
        body.emit(Op::StoreStatic(state), &[int(FAILED)]);
        let is_error = body.value(Op::IsInstance(known::ERROR), &[caught]);
        body.unless(differs, [is_error, int(0)], |body| body.throw_new(wrapper));
        body.emit(Op::Throw, &[caught]);
        self.code.classes[class as usize].initialiser =
            Some(self.add_method(class, "<initialise>", body));
    }

    /// Of an interface and those above it, the ones that have code for their objects, the highest first.
    fn list_with_defaults(&mut self, name: &str, found: &mut Vec<u32>) {
        let Some(file) = self.files.get(name).cloned() else { return };
        file.interfaces.iter().for_each(|name| self.list_with_defaults(name, found));
        if file
            .methods
            .iter()
            .any(|method| !method.access_flags.intersects(Flags::ABSTRACT | Flags::STATIC))
        {
            found.push(self.class(name));
        }
    }

    /// Initialises `class` from the code of `user`, whose own initialisation has begun.
    pub fn initialise(&self, body: &mut Body, class: u32, user: u32) {
        if let Some(method) = self.code.class(class).initialiser.filter(|_| class != user) {
            body.emit(Op::Call(method), &[]);
        }
    }
}

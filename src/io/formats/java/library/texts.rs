//! Strings, and what makes them.

use super::{Call, THIS};
use crate::heaps::java::code::{Comparison, Op, Type, known};
use crate::io::formats::java::body::{ANY, NULL, int};

impl Call<'_, '_> {
    /// It makes a string of its one argument, if it has one.
    pub(super) fn shows(&mut self, needs_text: bool) -> Option<()> {
        match self.arguments[..] {
            [] | [(Type::Primitive(_) | Type::Class(known::STRING), _)] => {}
            [(Type::Class(known::OBJECT), object)] => {
                let text = self.linker.show(self.body, object);
                needs_text.then(|| self.body.emit(Op::RequireObject, &[text]));
            }
            _ => return None,
        }
        self.give_some()
    }

    /// `printf`, which may show or hash any of its arguments, in any order.
    pub(super) fn formats(&mut self) -> Option<()> {
        let [(Type::Class(known::STRING), format), (_, array)] = self.arguments[..] else {
            return None;
        };
        let formats_itself = |file: &std::rc::Rc<cafebabe::ClassFile>| {
            file.interfaces.iter().any(|own| &**own == "java/util/Formattable")
        };
        (!self.linker.files.values().any(formats_itself)).then_some(())?;
        self.body.emit(Op::RequireObject, &[format]);
        let (head, linker) = (self.body.here(), &mut *self.linker);
        self.body.unless(Op::BranchIfSame(true), [array, NULL], |body| {
            body.unless(Op::Branch(Comparison::Equal), [ANY, int(0)], |body| {
                let element = body.value(Op::LoadElement(known::ELEMENTS[0]), &[array, ANY]);
                body.unless(Op::Branch(Comparison::Equal), [ANY, int(0)], |body| {
                    let text = linker.show(body, element);
                    body.emit(Op::RequireObject, &[text]);
                    body.jump(Op::Jump, &[], head);
                });
                linker.call_unless_null(body, element, ["hashCode", "()I"], &[], ANY);
                body.jump(Op::Jump, &[], head);
            });
        });
        self.may_throw("java/util/IllegalFormatException");
        self.give_some()
    }

    pub(super) fn strings(&mut self, name: &str) -> Option<()> {
        match (name, &self.arguments[..]) {
            ("toString", []) => self.give(THIS),
            ("length", []) => self.give_value(Op::TextLength, &[THIS]),
            ("hashCode", []) => self.give_value(Op::TextHash, &[THIS]),
            ("equals", &[(_, other)]) => self.give_value(Op::SameContent, &[THIS, other]),
            ("isEmpty", []) => {
                let length = self.body.value(Op::TextLength, &[THIS]);
                self.body.unless(Op::Branch(Comparison::Equal), [length, int(0)], |body| {
                    body.give(int(0))
                });
                self.give(int(1))
            }
            ("compareTo", &[(Type::Class(known::OBJECT), other)]) => {
                self.body.emit(Op::Cast(known::STRING), &[other]);
                self.body.emit(Op::RequireObject, &[other]);
                self.give_some()
            }
            ("charAt" | "substring", _) => {
                self.may_throw("java/lang/StringIndexOutOfBoundsException");
                self.give_some()
            }
            ("valueOf", &[(Type::Class(known::OBJECT), object)]) => {
                let text = self.linker.show(self.body, object);
                self.give(text)
            }
            ("valueOf", _) => self.shows(false),
            ("equalsIgnoreCase", _) => self.give_some(),
            ("format", _) => self.formats(),
            _ => None,
        }
    }
}

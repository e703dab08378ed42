//! The methods of `Throwable`.

use super::{Call, TEXT, THIS};
use crate::heaps::java::code::{Op, Type, known};
use crate::io::formats::java::body::{ANY, NOTHING};

impl Call<'_, '_> {
    /// Whether an exception class of the program has a method of one of these names.
    fn is_overridden(&self, names: &[&str]) -> bool {
        self.linker.declared.keys().any(|(class, name, _)| {
            names.contains(&&**name)
                && self.linker.code.is_instance(*class, known::THROWABLE) != Some(false)
        })
    }

    pub(super) fn exceptions(&mut self, name: &str) -> Option<()> {
        let ask = |this: &mut Self, name: &str| {
            let call = this.linker.virtual_call((
                known::THROWABLE,
                name.into(),
                "()Ljava/lang/String;".into(),
            ));
            this.body.value(call, &[THIS])
        };
        match (name, &self.arguments[..]) {
            ("<init>", _) if self.is_overridden(&["fillInStackTrace", "initCause"]) => None,
            ("<init>", &[(Type::Class(known::OBJECT | known::THROWABLE), detail)]) => {
                self.linker.show(self.body, detail);
                self.give(NOTHING)
            }
            ("<init>", _) => self.give(NOTHING),
            ("getMessage" | "getCause", []) => self.give(ANY),
            ("getLocalizedMessage", []) => {
                let message = ask(self, "getMessage");
                self.give(message)
            }
            ("toString", []) => {
                ask(self, "getLocalizedMessage");
                self.give(TEXT)
            }
            ("printStackTrace", []) => (!self.is_overridden(&[
                "toString",
                "getMessage",
                "getLocalizedMessage",
                "getCause",
            ]))
            .then(|| self.give(NOTHING))?,
            ("addSuppressed", &[(_, other)]) => {
                let refusal = self.linker.class("java/lang/IllegalArgumentException");
                self.body
                    .unless(Op::BranchIfSame(false), [THIS, other], |body| body.throw_new(refusal));
                self.body.emit(Op::RequireObject, &[other]);
                self.give(NOTHING)
            }
            _ => None,
        }
    }
}

//! Models of the methods of Java's library that touch no field of the program. `docs/java.md` lists them.
//!
//! A model throws wherever the method does, and calls the program wherever the method does, as for `toString`.

mod boxes;
mod exceptions;
mod texts;

pub(super) use self::boxes::convert;
use super::body::{ANY, Body, NOTHING, NULL, int};
use super::hierarchy::BOXES;
use super::link::{Linker, Member};
use crate::heaps::java::code::Operand::{Constant, Register};
use crate::heaps::java::code::{
    Choice, Comparison, Kind, Number, Op, Operand, Operator, Type, Value, known,
};

pub(super) const VERIFIER: &str = "org/sosy_lab/sv_benchmarks/Verifier";
pub(super) const TEXT: Operand = Constant(Value::Opaque(known::STRING));
const THIS: Operand = Register(0);

/// Methods whose result is some value of its type, and which throw only for a `null` argument.
const PURE: &[(&str, &str)] = &[
    (
        "java/lang/String",
        "concat contains startsWith endsWith indexOf lastIndexOf compareTo trim strip toUpperCase toLowerCase \
         replace intern isBlank",
    ),
    (
        "java/lang/Math",
        "abs min max random sqrt cbrt pow exp log log10 floor ceil round rint signum sin cos tan atan atan2 hypot",
    ),
    ("java/lang/System", "currentTimeMillis nanoTime lineSeparator"),
    ("java/lang/Class", "getName getSimpleName toString"),
    ("java/lang/StringBuilder", "toString length reverse"),
    (
        "java/util/Random",
        "<init> nextBoolean nextInt nextLong nextDouble nextFloat nextGaussian setSeed",
    ),
    ("java/io/PrintStream", "flush"),
];

/// One call that is being modelled.
struct Call<'a, 'b> {
    linker: &'a mut Linker<'b>,
    body: &'a mut Body,
    class: u32,
    /// Without the receiver.
    arguments: Vec<(Type, Operand)>,
    result: Type,
}

impl Linker<'_> {
    /// `None` if there is no model.
    pub fn write_model(
        &mut self,
        body: &mut Body,
        member: &Member,
        is_static: bool,
        parameters: &[Type],
        result: Type,
    ) -> Option<()> {
        let (class, name, descriptor) = (member.0, &*member.1, &*member.2);
        let mut next = u32::from(!is_static);
        let arguments = Vec::from_iter(parameters.iter().map(|&ty| {
            next += 1 + u32::from(ty.is_wide());
            (ty, Register(next - 1 - u32::from(ty.is_wide())))
        }));
        let owner = self.code.class(class).name.clone();
        let is_exception = self.code.class(class).kind == Kind::Library
            && self.code.is_instance(class, known::THROWABLE)?;
        let mut call = Call { linker: self, body, class, arguments, result };
        let is_pure =
            |(own, names): &(&str, &str)| *own == owner && names.split(' ').any(|own| own == name);
        let own = match (&*owner, BOXES.iter().find(|own| own.1 == owner)) {
            (VERIFIER, _) => call.verifier(name),
            (_, Some(&(letter, _))) => call.boxes(letter, name, is_static),
            ("java/lang/String", _) => call.strings(name),
            ("java/lang/Enum", _) => call.enums(name),
            ("java/util/Objects", _) => call.objects(name),
            _ if is_exception => call.exceptions(name),
            _ => call.others(&owner, name),
        };
        own.or_else(|| PURE.iter().any(is_pure).then(|| call.pure())?)
            .or_else(|| (!is_static).then(|| call.of_every_object(name, descriptor))?)
    }

    /// `String.valueOf`, which may be `null` if `toString` gives that.
    pub fn show(&mut self, body: &mut Body, object: Operand) -> Operand {
        self.call_unless_null(body, object, ["toString", "()Ljava/lang/String;"], &[], TEXT)
    }

    /// Calls a method of `Object`, or gives `otherwise` for `null`.
    pub fn call_unless_null(
        &mut self,
        body: &mut Body,
        object: Operand,
        [name, descriptor]: [&str; 2],
        rest: &[Operand],
        otherwise: Operand,
    ) -> Operand {
        let call = self.virtual_call((known::OBJECT, name.into(), descriptor.into()));
        let result = body.value(Op::Move, &[otherwise]);
        let register = body.free - 1;
        body.unless(Op::BranchIfSame(true), [object, NULL], |body| {
            let found = body.value(call, &[&[object], rest].concat());
            body.assign(register, found);
        });
        result
    }

    /// `Objects.equals`
    pub fn equals(&mut self, body: &mut Body, a: Operand, b: Operand) -> Operand {
        let result = body.value(Op::Move, &[int(1)]);
        let register = body.free - 1;
        body.unless(Op::BranchIfSame(true), [a, b], |body| {
            let found =
                self.call_unless_null(body, a, ["equals", "(Ljava/lang/Object;)Z"], &[b], int(0));
            body.assign(register, found);
        });
        result
    }

    /// A static field of the library.
    pub fn library_constant(&mut self, class: &str, name: &str) -> Option<Value> {
        Some(match (class, name) {
            ("java/lang/System", "out" | "err") => Value::Opaque(self.class("java/io/PrintStream")),
            ("java/lang/Boolean", "TRUE" | "FALSE") => {
                Value::Known(self.class(class), (name == "TRUE").into())
            }
            _ => return None,
        })
    }
}

impl Call<'_, '_> {
    fn argument(&self, number: usize) -> Option<Operand> {
        self.arguments.get(number).map(|argument| argument.1)
    }

    fn give(&mut self, result: Operand) -> Option<()> {
        self.body.give(result);
        Some(())
    }

    fn give_value(&mut self, op: Op, inputs: &[Operand]) -> Option<()> {
        self.body.give_value(op, inputs);
        Some(())
    }

    fn give_some(&mut self) -> Option<()> {
        self.give(match self.result {
            Type::Primitive(b'V') => NOTHING,
            Type::Primitive(b'Z') => Constant(Value::Range(0, 1)),
            Type::Primitive(_) => ANY,
            Type::Class(known::STRING) => TEXT,
            Type::Class(class) if class == self.class => THIS,
            Type::Class(_) => return None,
        })
    }

    fn give_whether_same(&mut self, a: Operand, b: Operand, is_same: bool) -> Option<()> {
        self.body.unless(Op::BranchIfSame(is_same), [a, b], |body| body.give(int(0)));
        self.give(int(1))
    }

    fn may_throw(&mut self, name: &str) {
        self.body.emit(Op::MayThrow(self.linker.class(name)), &[]);
    }

    /// Its arguments are numbers, or strings that must not be `null`.
    fn pure(&mut self) -> Option<()> {
        for (ty, argument) in self.arguments.clone() {
            let Type::Class(class) = ty else { continue };
            self.body.emit(Op::RequireObject, &[argument]);
            match &*self.linker.code.class(class).name {
                "java/lang/String" => {}
                "java/lang/CharSequence" => {
                    let is_text = self.body.value(Op::IsInstance(known::STRING), &[argument]);
                    let other = self.linker.unsupported("a `CharSequence` that is no string");
                    self.body.unless(Op::Branch(Comparison::Unequal), [is_text, int(0)], |body| {
                        body.emit(other, &[])
                    });
                }
                _ => return None,
            }
        }
        self.give_some()
    }

    fn verifier(&mut self, name: &str) -> Option<()> {
        match (name, self.result, &self.arguments[..]) {
            ("assume", _, &[(Type::Primitive(b'Z'), condition)]) => {
                self.body.unless(Op::Branch(Comparison::Unequal), [condition, int(0)], |body| {
                    body.emit(Op::Discard, &[])
                });
                self.give(NOTHING)
            }
            (_, Type::Primitive(letter), []) if name.starts_with("nondet") && letter != b'V' => {
                self.give_value(Op::Choose(Choice::Verifier(letter)), &[])
            }
            ("nondetString", Type::Class(known::STRING), []) => self.give(TEXT),
            _ => None,
        }
    }

    fn enums(&mut self, name: &str) -> Option<()> {
        let [label, ordinal] = self.linker.code.class(self.class).layout[..] else { return None };
        match (name, &self.arguments[..]) {
            ("<init>", &[(_, text), (_, number)]) => {
                self.body.emit(Op::Store(label), &[THIS, text]);
                self.body.emit(Op::Store(ordinal), &[THIS, number]);
                self.body.emit(Op::Freeze, &[THIS, text, number]);
                self.give(NOTHING)
            }
            ("name" | "toString", []) => self.give_value(Op::Load(label), &[THIS]),
            ("ordinal", []) => self.give_value(Op::Load(ordinal), &[THIS]),
            _ => None,
        }
    }

    fn objects(&mut self, name: &str) -> Option<()> {
        let first = self.argument(0)?;
        let result = match (name, &self.arguments[1..]) {
            ("requireNonNull", [] | [(Type::Class(known::STRING), _)]) => {
                self.body.emit(Op::RequireObject, &[first]);
                first
            }
            ("isNull" | "nonNull", []) => {
                return self.give_whether_same(first, NULL, name == "isNull");
            }
            ("equals", &[(_, second)]) => self.linker.equals(self.body, first, second),
            ("hashCode", []) => {
                self.linker.call_unless_null(self.body, first, ["hashCode", "()I"], &[], int(0))
            }
            ("toString", []) => self.linker.show(self.body, first),
            _ => return None,
        };
        self.give(result)
    }

    fn others(&mut self, owner: &str, name: &str) -> Option<()> {
        let whole = match self.result {
            Type::Primitive(letter @ (b'I' | b'J')) => Some(Number::of(letter)),
            _ => None,
        };
        match (owner.strip_prefix("java/").unwrap_or("["), name, &self.arguments[..]) {
            (
                "lang/Object" | "lang/Record" | "lang/Number" | "lang/StringBuilder",
                "<init>",
                [],
            ) => self.give(NOTHING),
            ("lang/StringBuilder", "<init>", [(Type::Class(_), _)]) => self.pure(),
            ("lang/StringBuilder", "append", [_]) | ("io/PrintStream", "println", _) => {
                self.shows(false)
            }
            ("io/PrintStream", "print", _) => self.shows(true),
            ("io/PrintStream", "printf" | "format", _) => self.formats(),
            ("lang/Class", "desiredAssertionStatus", []) => self.give(int(1)),
            ("lang/System", "identityHashCode", _) => self.give(ANY),
            ("lang/System", "exit", _) => {
                self.body.throw_new(known::EXIT);
                Some(())
            }
            ("lang/Math", "abs" | "min" | "max", &[(_, a), ..]) => {
                let operator = [("min", Operator::Least), ("max", Operator::Greatest)]
                    .into_iter()
                    .find(|own| own.0 == name);
                let op = Op::Compute(operator.map_or(Operator::Absolute, |own| own.1), whole?);
                self.give_value(op, &[a, self.argument(1).unwrap_or(a)])
            }
            ("lang/Math", _, _)
                if name.ends_with("Exact") || matches!(name, "floorDiv" | "floorMod") =>
            {
                self.may_throw("java/lang/ArithmeticException");
                self.give_some()
            }
            // A subclass could override the `next` that these call.
            ("util/Random", ..)
                if self.linker.code.given().any(|(_, own)| own.ancestors.contains(&self.class)) =>
            {
                let op = self.linker.unsupported("a subclass of `Random`");
                self.body.emit(op, &[]);
                Some(())
            }
            ("util/Random", _, [_, ..]) if name.starts_with("next") => {
                self.may_throw("java/lang/IllegalArgumentException");
                self.pure()
            }
            ("[", "clone", [])
                if matches!(self.linker.code.class(self.class).kind, Kind::Array(_)) =>
            {
                self.give_value(Op::CopyArray, &[THIS])
            }
            _ => None,
        }
    }

    fn of_every_object(&mut self, name: &str, descriptor: &str) -> Option<()> {
        let class = self.linker.code.class(self.class);
        let is_inherited = class.kind != Kind::Missing && class.name != "java/lang/Record";
        match (name, descriptor) {
            ("getClass", "()Ljava/lang/Class;") => self.give_value(Op::ClassOf, &[THIS]),
            _ if !is_inherited => None,
            ("equals", "(Ljava/lang/Object;)Z") => self.give_whether_same(THIS, Register(1), true),
            ("hashCode", "()I") => self.give(ANY),
            ("toString", "()Ljava/lang/String;") => {
                self.linker.call_unless_null(self.body, THIS, ["hashCode", "()I"], &[], ANY);
                self.give(TEXT)
            }
            _ => None,
        }
    }
}

//! A Java program as classes, fields and methods of three-address code. Nothing here knows of bytecode.
//!
//! What the program uses of Java's library stands here too, as small methods in the same code.

mod arithmetic;
mod flow;
mod instruction;
mod value;

pub(crate) use self::arithmetic::{Comparison, Number, Operator};
pub(crate) use self::flow::Flow;
pub(crate) use self::instruction::{
    Access, Choice, Handler, Instruction, Local, Method, Op, Operand,
};
pub(crate) use self::value::{Origin, Value};
use crate::base::Name;

/// The classes of the library that every program has, under these numbers. Each comes after its superclass.
pub(crate) mod known {
    macro_rules! classes {
        ($($constant:ident $name:literal)*) => {
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Numbers { $($constant),* }
            $(pub const $constant: u32 = Numbers::$constant as u32;)*
            pub const NAMES: &[&str] = &[$($name),*];
        };
    }
    classes! {
        OBJECT "java/lang/Object"
        STRING "java/lang/String"
        CLASS "java/lang/Class"
        THROWABLE "java/lang/Throwable"
        ERROR "java/lang/Error"
        _EXCEPTION "java/lang/Exception"
        _RUNTIME_EXCEPTION "java/lang/RuntimeException"
        _INDEX "java/lang/IndexOutOfBoundsException"
        NULL_POINTER "java/lang/NullPointerException"
        ASSERTION "java/lang/AssertionError"
        ARITHMETIC "java/lang/ArithmeticException"
        CAST "java/lang/ClassCastException"
        NEGATIVE_SIZE "java/lang/NegativeArraySizeException"
        ARRAY_STORE "java/lang/ArrayStoreException"
        ARRAY_INDEX "java/lang/ArrayIndexOutOfBoundsException"
        _NUMBER "java/lang/Number"
        INTEGER "java/lang/Integer"
        STRINGS "[Ljava/lang/String;"
        // `System.exit` throws one of these, which no handler takes.
        EXIT "<exit>"
    }

    /// The fields that stand for the elements of all arrays of references, and of all other arrays.
    pub const ELEMENTS: [u32; 2] = [0, 1];
    /// The first field of every exception, which says where it was thrown.
    pub const THROWN_AT: u32 = 2;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    /// With its letter in a descriptor, such as `I`.
    Primitive(u8),
    Class(u32),
}

impl Default for Type {
    fn default() -> Self {
        Self::Primitive(b'V')
    }
}

impl Type {
    pub fn default_value(self) -> Value {
        if self.is_reference() { Value::Null } else { Value::Int(0) }
    }

    pub fn is_reference(self) -> bool {
        matches!(self, Self::Class(_))
    }

    pub fn is_wide(self) -> bool {
        matches!(self, Self::Primitive(b'J' | b'D'))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    /// It has a class file.
    Given,
    /// The class of a lambda.
    Lambda,
    /// A class of the library whose superclasses are known, though not its interfaces.
    Library,
    /// Only its name is known.
    #[default]
    Missing,
    Array(Type),
}

#[derive(Debug, Default)]
pub(crate) struct Class {
    /// As in a class file: `java/util/Map$Entry`.
    pub name: Name,
    pub kind: Kind,
    pub is_abstract: bool,
    pub parent: Option<u32>,
    /// Itself, and all classes and interfaces that it is known to extend.
    pub ancestors: Vec<u32>,
    /// Whether it may have more ancestors.
    pub is_open: bool,
    /// The fields of an object, inherited ones first.
    pub layout: Vec<u32>,
    /// The method that initialises it unless that was done.
    pub initialiser: Option<u32>,
    /// The path of its source file within a source folder.
    pub source: Name,
    /// If it is an enum with no fields of its own, the numbers of the names of its constants. Those are values, not objects.
    pub constants: Vec<u32>,
}

#[derive(Debug)]
pub(crate) struct Field {
    pub name: Name,
    pub class: u32,
    pub ty: Type,
    /// Its place in the layout of its class. A static field has none.
    pub slot: Option<u32>,
    /// The value of a static field before its class is initialised.
    pub first: Value,
    /// Whether it belongs to the model of the JVM, and so is always tracked.
    pub is_internal: bool,
}

/// A virtual method: for each class of a receiver, in order, the method that runs.
pub(crate) type Dispatch = Vec<(u32, u32)>;

#[derive(Debug, Default)]
pub(crate) struct Code {
    pub classes: Vec<Class>,
    pub fields: Vec<Field>,
    pub methods: Vec<Method>,
    pub dispatches: Vec<Dispatch>,
    /// The string constants, and the reasons of [`Op::Unsupported`].
    pub texts: Vec<Name>,
}

impl Class {
    /// As in Java's source, but for the `$` before a nested class.
    pub fn full_name(&self) -> String {
        self.name.replace('/', ".")
    }

    /// Without its package and the classes around it, unless it is anonymous.
    pub fn short_name(&self) -> &str {
        let own = self.name.rsplit('/').next().unwrap_or_default();
        let last = own.rsplit('$').next().unwrap_or_default();
        if last.starts_with(char::is_alphabetic) { last.trim_end_matches(';') } else { own }
    }

    /// Whether a person may call it so.
    pub fn is_called(&self, name: &str) -> bool {
        let dotted = |name: &str| format!(".{}", name.replace(['/', '$'], "."));
        dotted(&self.name).ends_with(&dotted(name))
    }
}

impl Code {
    pub fn class(&self, number: u32) -> &Class {
        &self.classes[number as usize]
    }

    pub fn field(&self, number: u32) -> &Field {
        &self.fields[number as usize]
    }

    /// The classes that have class files.
    pub fn given(&self) -> impl Iterator<Item = (u32, &Class)> {
        (0..).zip(&self.classes).filter(|(_, class)| class.kind == Kind::Given)
    }

    /// The given classes that a name may mean.
    pub fn classes_called(&self, name: &str) -> Vec<u32> {
        let exact = self.given().find(|(_, class)| class.full_name() == name);
        match exact {
            Some((number, _)) => vec![number],
            None => self.given().filter(|own| own.1.is_called(name)).map(|own| own.0).collect(),
        }
    }

    /// The field that `object.name` means for an object of this class.
    pub fn field_called(&self, class: u32, name: &str) -> Option<u32> {
        self.class(class).layout.iter().rev().copied().find(|&field| self.field(field).name == name)
    }

    /// Whether an object of the class `own` is an instance of `other`, if that is known.
    pub fn is_instance(&self, own: u32, other: u32) -> Option<bool> {
        let (class, wanted) = (self.class(own), self.class(other));
        match (class.kind, wanted.kind) {
            _ if class.ancestors.contains(&other) => Some(true),
            (Kind::Array(Type::Class(a)), Kind::Array(Type::Class(b))) => self.is_instance(a, b),
            (_, Kind::Array(_)) => Some(false),
            (_, Kind::Missing) if class.is_open => None,
            _ if self.has_missing_superclass(own) => None,
            _ => Some(false),
        }
    }

    fn has_missing_superclass(&self, class: u32) -> bool {
        let mut chain = std::iter::successors(Some(class), |&class| self.class(class).parent);
        chain.any(|class| self.class(class).kind == Kind::Missing)
    }

    /// The name of an enum's constant.
    pub fn constant(&self, value: Value) -> Option<&Name> {
        let Value::Known(class, ordinal) = value else { return None };
        let text = self.class(class).constants.get(usize::try_from(ordinal).ok()?)?;
        Some(&self.texts[*text as usize])
    }

    /// `Node.next`
    pub fn field_name(&self, field: u32) -> String {
        match self.field(field) {
            _ if known::ELEMENTS.contains(&field) => "the elements of arrays".to_owned(),
            Field { name, class, .. } => format!("{}.{name}", self.class(*class).short_name()),
        }
    }
}

//! Makes one program of class files: numbers their classes, fields and methods, and resolves names as the JVM does.

use std::rc::Rc;

use cafebabe::attributes::AttributeData;
use cafebabe::constant_pool::LiteralConstant;
use cafebabe::{ClassAccessFlags, ClassFile, FieldAccessFlags, MethodAccessFlags};
use hashbrown::HashMap;
use indexmap::IndexSet;
use smol_str::format_smolstr;

use super::body::Body;
use super::{hierarchy, lower};
use crate::Error;
use crate::base::{Name, limits};
use crate::heaps::java::code::{
    Access, Class, Code, Field, Kind, Method, Number, Op, Type, Value, known,
};

/// A class, and the name and descriptor of a method.
pub(super) type Member = (u32, Name, Name);

#[derive(Default)]
pub(super) struct Linker<'a> {
    pub code: Code,
    pub files: HashMap<Name, Rc<ClassFile<'a>>>,
    numbers: HashMap<Name, u32>,
    fields: HashMap<(u32, Name), Vec<u32>>,
    pub declared: HashMap<Member, (u32, MethodAccessFlags)>,
    /// What stands for each method of the library, and whether that is a model of it.
    pub models: HashMap<(Member, bool), (u32, bool)>,
    pub sites: IndexSet<Member>,
    texts: IndexSet<Name>,
}

/// Each class comes with the name of its file.
pub(super) fn link(files: &[(String, Rc<ClassFile>)]) -> Result<Code, Error> {
    let mut linker = Linker::default();
    linker
        .files
        .extend(files.iter().map(|(_, file)| (Name::from(&*file.this_class), file.clone())));
    let named =
        |name: &str, error: Error| Error::new(error.kind(), format!("{name}: {}", error.message()));
    for (name, file) in files {
        linker.check_depth(&file.this_class, 0, &mut 0).map_err(|error| named(name, error))?;
    }
    linker.start();
    let mut given = Vec::from_iter(
        files.iter().map(|(name, file)| (linker.class(&file.this_class), name, file)),
    );
    given.sort_by_key(|&(class, ..)| linker.code.class(class).ancestors.len());
    given.iter().for_each(|&(class, _, file)| linker.declare_members(class, file));
    given.iter().for_each(|&(class, _, file)| linker.add_initialiser(class, file));
    let mut size = 0;
    for &(class, name, file) in &given {
        for method in &file.methods {
            let member =
                (class, method.name.as_ref().into(), format_smolstr!("{}", method.descriptor));
            let number = linker.declared[&member].0;
            lower::method(&mut linker, file, method, number).map_err(|error| named(name, error))?;
            let Method { code, registers, handlers, .. } = &linker.code.methods[number as usize];
            let more = code.len() * (1 + *registers as usize / 64 + handlers.len() / 8);
            limits::CODE_SIZE.add(&mut size, more).map_err(|error| named(name, error))?;
        }
    }
    linker.fill_dispatches()?;
    linker.code.texts.extend(linker.texts);
    Ok(linker.code)
}

impl Linker<'_> {
    fn check_depth(&self, name: &str, depth: usize, count: &mut usize) -> Result<(), Error> {
        let Some(file) = self.files.get(name) else { return Ok(()) };
        if depth > limits::NESTING.most {
            return Err(Error::invalid(format!("`{name}` extends itself, or too many classes")));
        }
        limits::CLASSES.add(count, 1)?;
        let mut supers = file.super_class.iter().chain(&file.interfaces);
        supers.try_for_each(|name| self.check_depth(name, depth + 1, count))
    }

    fn start(&mut self) {
        for (number, name) in (0..).zip(known::NAMES) {
            assert_eq!(self.class(name), number, "a known class comes after its superclass");
        }
        let object = Type::Class(known::OBJECT);
        for (name, ty) in [("[]", object), ("[]", Type::Primitive(b'I')), ("<thrown at>", object)] {
            let field = self.add_field(known::OBJECT, name, ty, false);
            self.code.fields[field as usize].is_internal = field == known::THROWN_AT;
        }
        self.code.fields[known::THROWN_AT as usize].slot = Some(0);
        for class in
            self.code.classes.iter_mut().filter(|c| c.ancestors.contains(&known::THROWABLE))
        {
            class.layout.push(known::THROWN_AT);
        }
        let any_enum = self.class("java/lang/Enum");
        self.add_field(any_enum, "<name>", Type::Class(known::STRING), true);
        self.add_field(any_enum, "<ordinal>", Type::Primitive(b'I'), true);
    }

    /// The class of this name, or the array class of this descriptor.
    pub fn class(&mut self, name: &str) -> u32 {
        if let Some(&number) = self.numbers.get(name) {
            return number;
        }
        let file = self.files.get(name).cloned();
        let number = if let Some(file) = &file {
            let parent = file.super_class.as_deref().unwrap_or(known::NAMES[0]);
            let interfaces = Vec::from_iter(file.interfaces.iter().map(|name| self.class(name)));
            let parent = self.class(parent);
            self.add_class(name, Kind::Given, Some(parent), &interfaces)
        } else if let Some(element) = name.strip_prefix('[').filter(|rest| !rest.is_empty()) {
            let kind = Kind::Array(self.type_of(element));
            self.add_class(name, kind, Some(known::OBJECT), &[])
        } else {
            let parent = hierarchy::parent(name);
            let is_known = parent.is_some() || known::NAMES.contains(&name);
            let parent =
                parent.map(|name| self.class(&name)).or((!is_known).then_some(known::OBJECT));
            self.add_class(name, if is_known { Kind::Library } else { Kind::Missing }, parent, &[])
        };
        let flags = ClassAccessFlags::ABSTRACT | ClassAccessFlags::INTERFACE;
        self.code.classes[number as usize].is_abstract =
            file.map_or(hierarchy::is_abstract(name), |file| file.access_flags.intersects(flags));
        number
    }

    pub fn add_class(
        &mut self,
        name: &str,
        kind: Kind,
        parent: Option<u32>,
        interfaces: &[u32],
    ) -> u32 {
        let number = self.code.classes.len() as u32;
        let supers = || interfaces.iter().chain(&parent).map(|&class| self.code.class(class));
        let inherited = supers().flat_map(|class| class.ancestors.iter().copied());
        let ancestors =
            Vec::from_iter(IndexSet::<u32>::from_iter([number].into_iter().chain(inherited)));
        let is_open = !matches!(kind, Kind::Given | Kind::Lambda) && parent.is_some()
            || supers().any(|class| class.is_open);
        let layout = parent.map_or(Vec::new(), |parent| self.code.class(parent).layout.clone());
        let name = Name::from(name);
        self.numbers.insert(name.clone(), number);
        self.code.classes.push(Class {
            name,
            kind,
            parent,
            ancestors,
            is_open,
            layout,
            ..Class::default()
        });
        number
    }

    pub fn type_of(&mut self, descriptor: &str) -> Type {
        match descriptor.strip_prefix('L').and_then(|rest| rest.strip_suffix(';')) {
            Some(name) => Type::Class(self.class(name)),
            None if descriptor.starts_with('[') => Type::Class(self.class(descriptor)),
            None => Type::Primitive(descriptor.bytes().next().unwrap_or(b'V')),
        }
    }

    /// The parameters and the result, which is `V` for none.
    pub fn signature(&mut self, descriptor: &str) -> (Vec<Type>, Type) {
        let (mut rest, mut parameters) = (descriptor.trim_start_matches('('), Vec::new());
        while !rest.starts_with(')') {
            let element = rest.trim_start_matches('[');
            let end = if element.starts_with('L') { element.find(';') } else { Some(0) };
            let split =
                end.and_then(|end| rest.split_at_checked(rest.len() - element.len() + end + 1));
            let Some((own, after)) = split else { break };
            parameters.push(self.type_of(own));
            rest = after;
        }
        (parameters, self.type_of(rest.trim_start_matches(')')))
    }

    pub fn text(&mut self, text: &str) -> u32 {
        self.texts.insert_full(text.into()).0 as u32
    }

    pub fn unsupported(&mut self, what: &str) -> Op {
        Op::Unsupported(self.text(what))
    }

    pub fn literal(&mut self, constant: &LiteralConstant) -> Value {
        match constant {
            LiteralConstant::Integer(value) => Value::Int((*value).into()),
            LiteralConstant::Long(value) => Value::Int(*value),
            LiteralConstant::Float(value) => Value::Int(value.to_bits().into()),
            LiteralConstant::Double(value) => Value::Int(Number::Double.of_real(*value)),
            LiteralConstant::String(text) => Value::Known(known::STRING, self.text(text).into()),
            LiteralConstant::StringBytes(_) => Value::Opaque(known::STRING),
        }
    }

    pub fn add_field(&mut self, class: u32, name: &str, ty: Type, is_of_objects: bool) -> u32 {
        let (number, layout) =
            (self.code.fields.len() as u32, &mut self.code.classes[class as usize].layout);
        let slot = is_of_objects.then_some(layout.len() as u32);
        layout.extend(is_of_objects.then_some(number));
        let (name, first) = (Name::from(name), ty.default_value());
        self.fields.entry((class, name.clone())).or_default().push(number);
        self.code.fields.push(Field { name, class, ty, slot, first, is_internal: false });
        number
    }

    pub fn field(&self, class: u32, name: &str, ty: Type) -> Option<u32> {
        let own = |&class: &u32| self.fields.get(&(class, Name::from(name)));
        let mut all = self.code.class(class).ancestors.iter().filter_map(own).flatten();
        all.find(|&&field| self.code.field(field).ty == ty).copied()
    }

    /// A method of our own making.
    pub fn add_method(&mut self, class: u32, name: &str, body: Body) -> u32 {
        let Body { code, handlers, registers, caught, .. } = body;
        let name = name.into();
        self.code.methods.push(Method {
            class,
            name,
            code,
            handlers,
            registers,
            caught,
            ..Method::default()
        });
        self.code.methods.len() as u32 - 1
    }

    fn declare_members(&mut self, class: u32, file: &ClassFile) {
        let package = file.this_class.rfind('/').map_or("", |end| &file.this_class[..=end]);
        let source = file.attributes.iter().find_map(|attribute| match &attribute.data {
            AttributeData::SourceFile(name) => Some(format_smolstr!("{package}{name}")),
            _ => None,
        });
        let inherited =
            self.code.class(class).parent.map(|parent| self.code.class(parent).layout.clone());
        let own = &mut self.code.classes[class as usize];
        own.layout = inherited.unwrap_or_default();
        own.source = source.unwrap_or_else(|| format_smolstr!("{}.class", own.name));
        for field in &file.fields {
            let ty = self.type_of(&field.descriptor.to_string());
            let number = self.add_field(
                class,
                &field.name,
                ty,
                !field.access_flags.contains(FieldAccessFlags::STATIC),
            );
            for attribute in &field.attributes {
                if let AttributeData::ConstantValue(constant) = &attribute.data {
                    self.code.fields[number as usize].first = self.literal(constant);
                }
            }
        }
        let has_fields =
            file.fields.iter().any(|own| !own.access_flags.contains(FieldAccessFlags::STATIC));
        if file.super_class.as_deref() == Some("java/lang/Enum") && !has_fields {
            let constants =
                file.fields.iter().filter(|own| own.access_flags.contains(FieldAccessFlags::ENUM));
            self.code.classes[class as usize].constants =
                constants.map(|own| self.text(&own.name)).collect();
        }
        for method in &file.methods {
            let (name, descriptor) =
                (Name::from(&*method.name), format_smolstr!("{}", method.descriptor));
            let number = self.code.methods.len() as u32;
            self.declared
                .insert((class, name.clone(), descriptor.clone()), (number, method.access_flags));
            let is_static = method.access_flags.contains(MethodAccessFlags::STATIC);
            let ((parameters, result), is_given) = (self.signature(&descriptor), true);
            let hiding = MethodAccessFlags::PRIVATE
                | MethodAccessFlags::ABSTRACT
                | MethodAccessFlags::SYNTHETIC;
            let access = match method.access_flags {
                flags if flags.intersects(hiding) => Access::Hidden,
                flags if flags.contains(MethodAccessFlags::PUBLIC) => Access::Public,
                _ => Access::Package,
            };
            let own = Method {
                access,
                class,
                name,
                descriptor,
                is_given,
                is_static,
                parameters,
                result,
                ..Method::default()
            };
            self.code.methods.push(own);
        }
    }
}

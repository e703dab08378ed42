//! Which classes and fields the types and selectors of a grammar mean.

use indexmap::IndexMap;
use itertools::Itertools;

use super::Template;
use crate::base::{DEFAULT_TYPE, Name, listed};
use crate::heaps::grammar::{CONSTANTS, is_constant};
use crate::heaps::java::code::{Choice, Class, Code, Kind, Type, Value, known};
use crate::heaps::java::machine::{Edge, End};
use crate::{Error, Grammar, Heap};

const IMMUTABLE: &str = "String Class Boolean Byte Character Short Integer Long Float Double";

pub(crate) struct Binder<'a> {
    code: &'a Code,
    classes: IndexMap<Name, u32>,
    /// The types whose nodes are no objects, but stand for a value in a field.
    values: IndexMap<Name, Value>,
}

impl<'a> Binder<'a> {
    /// `heaps` are the right-hand sides and the start heaps.
    pub fn new(code: &'a Code, heaps: &[&Heap]) -> Result<Self, Error> {
        let (mut classes, mut values) = (IndexMap::<Name, u32>::new(), IndexMap::new());
        let types = heaps.iter().flat_map(|heap| &heap.nodes).map(|node| &node.ty);
        for ty in types.filter(|ty| !is_constant(ty)).unique() {
            if let Some(value) = value_for(code, ty) {
                values.insert(ty.clone(), value);
                continue;
            }
            let from = |heap: &'_ &'_ Heap| {
                let own =
                    heap.selectors.iter().filter(|selector| heap.nodes[selector.source].ty == *ty);
                Vec::from_iter(own.map(|selector| selector.label.clone()))
            };
            let class = class_for(code, ty, &Vec::from_iter(heaps.iter().flat_map(from).unique()))?;
            if let Some((other, _)) = classes.iter().find(|known| *known.1 == class) {
                let class = code.class(class).full_name();
                return Err(Error::invalid(format!(
                    "the types `{other}` and `{ty}` both mean the class `{class}`; use one name"
                )));
            }
            classes.insert(ty.clone(), class);
        }
        Ok(Self { code, classes, values })
    }

    pub fn class(&self, ty: &str) -> Option<u32> {
        self.classes.get(ty).copied()
    }

    pub fn value(&self, ty: &str) -> Option<Value> {
        self.values.get(ty).copied()
    }

    /// The type for an object of a class: one that is in use, or the shortest that is clear.
    pub fn type_of_class(&self, class: u32) -> Name {
        let (own, known) =
            (self.code.class(class), self.classes.iter().find(|own| *own.1 == class));
        let is_clear = classes_for(self.code, own.short_name()) == [class]
            && !is_constant(own.short_name())
            && value_for(self.code, own.short_name()).is_none();
        known.map_or_else(
            || if is_clear { own.short_name().into() } else { own.full_name().into() },
            |own| own.0.clone(),
        )
    }

    /// The type for a value that is no object.
    pub fn type_of_value(&self, value: Value) -> Name {
        match (value, self.code.constant(value)) {
            (Value::Known(class, _), Some(name)) => {
                format!("{}.{name}", self.type_of_class(class)).into()
            }
            (Value::Known(class, _) | Value::Opaque(class), _) => {
                self.code.class(class).full_name().into()
            }
            (Value::Int(number), _) => format!("int_{number}").into(),
            _ => CONSTANTS[0].0.into(),
        }
    }

    pub fn classes(&self) -> impl Iterator<Item = u32> {
        self.classes.values().copied()
    }

    /// The fields that a heap names.
    pub fn fields<'b>(&'b self, heap: &'b Heap) -> impl Iterator<Item = u32> + 'b {
        heap.selectors.iter().filter_map(|own| {
            self.code.field_called(self.class(&heap.nodes[own.source].ty)?, &own.label)
        })
    }

    pub fn template(
        &self,
        heap: &Heap,
        pins: impl Iterator<Item = usize>,
        grammar: Option<&Grammar>,
    ) -> Result<Template, Error> {
        let (code, mut template) = (self.code, Template::default());
        let (memory, mut values) = (&mut template.memory, Vec::new());
        for node in &heap.nodes {
            let object = self
                .class(&node.ty)
                .map(|class| Value::Object(memory.add(class, code.class(class).layout.len())));
            let constant = CONSTANTS.iter().position(|own| own.0 == node.ty && own.0 != "bool");
            let value =
                object.or(self.value(&node.ty)).or(constant.map(|at| End(at as u32).value()));
            values.push(value.ok_or_else(|| {
                Error::unsupported("the constant `bool` means nothing in Java; use int_0 and int_1")
            })?);
        }
        let misplaced = |node: usize| {
            Error::invalid(format!(
                "a node of the type `{}` is a value, so only a field can point to it",
                heap.nodes[node].ty
            ))
        };
        let end = |node: usize| End::of(values[node]).ok_or_else(|| misplaced(node));
        for selector in &heap.selectors {
            let object =
                values[selector.source].object().ok_or_else(|| misplaced(selector.source))?;
            let (class, value) = (memory.class(object), values[selector.target]);
            let field =
                code.field_called(class, &selector.label).expect("the class was chosen to have it");
            let fits = match (code.field(field).ty, value) {
                (Type::Class(wanted), Value::Object(target)) => {
                    code.is_instance(memory.class(target), wanted) != Some(false)
                }
                (Type::Class(wanted), Value::Known(class, _) | Value::Opaque(class)) => {
                    code.is_instance(class, wanted) != Some(false)
                }
                (Type::Class(_), other) => other == Value::Null,
                (Type::Primitive(letter), Value::Int(number)) => {
                    let whole =
                        if letter == b'J' { (i64::MIN, i64::MAX) } else { Value::ANY.bounds() };
                    let (low, high) = Choice::Argument(letter).bounds().unwrap_or(whole);
                    !b"FD".contains(&letter) && (low..=high).contains(&number)
                }
                (Type::Primitive(_), _) => false,
            };
            if !fits {
                let (field, target) = (code.field_name(field), &heap.nodes[selector.target].ty);
                return Err(Error::invalid(format!(
                    "the field `{field}` cannot hold a node of the type `{target}`"
                )));
            }
            memory.slots_mut(object)[code.field(field).slot.unwrap_or_default() as usize] = value;
        }
        for edge in &heap.hyperedges {
            let number = grammar.and_then(|grammar| grammar.nonterminal(&edge.label));
            let no_heap = || Error::invalid(format!("no grammar gives `{}` a heap", edge.label));
            let ends = edge.nodes.iter().copied().map(end).try_collect()?;
            memory.edges.push(Edge::new(number.ok_or_else(no_heap)? as u32, ends));
        }
        template.pins = pins.map(end).try_collect()?;
        Ok(template)
    }
}

/// `int_7`, `Color.RED`, or `java.lang.String` and the boxes for any of theirs.
fn value_for(code: &Code, ty: &str) -> Option<Value> {
    if let Some(number) = ty.strip_prefix("int_") {
        return number.parse().ok().map(Value::Int);
    }
    let (owner, name) = ty.rsplit_once('.')?;
    if owner == "java.lang" && IMMUTABLE.split(' ').any(|own| own == name) {
        return (0..)
            .zip(&code.classes)
            .find(|own| own.1.full_name() == ty)
            .map(|own| Value::Opaque(own.0));
    }
    let [class] = code.classes_called(owner)[..] else { return None };
    let ordinal =
        code.class(class).constants.iter().position(|&text| code.texts[text as usize] == name)?;
    Some(Value::Known(class, ordinal as i64))
}

/// The given classes that a type may mean, or else the lambda or `Object`.
fn classes_for(code: &Code, ty: &str) -> Vec<u32> {
    let is_meant = |&(class, own): &(u32, &Class)| {
        (class == known::OBJECT || own.kind == Kind::Lambda) && own.is_called(ty)
    };
    match code.classes_called(ty) {
        none if none.is_empty() => {
            (0..).zip(&code.classes).filter(is_meant).map(|own| own.0).collect()
        }
        found => found,
    }
}

/// The class of that name. A node with no type is of the one class that has all its selectors.
fn class_for(code: &Code, ty: &str, selectors: &[Name]) -> Result<u32, Error> {
    let lacks = |class: u32| selectors.iter().find(|name| code.field_called(class, name).is_none());
    let names =
        |classes: &[u32]| listed(classes.iter().map(|&class| code.class(class).full_name()));
    let mut found = classes_for(code, ty);
    if found.is_empty() && ty == DEFAULT_TYPE && !selectors.is_empty() {
        found.extend(
            code.given()
                .filter(|(class, own)| !own.is_abstract && lacks(*class).is_none())
                .map(|own| own.0),
        );
    } else if found.len() > 1 {
        found.retain(|&class| lacks(class).is_none());
    }
    Err(Error::invalid(match found[..] {
        [] if ty == DEFAULT_TYPE => {
            format!(
                "no class is called `{ty}` or has the fields {}; give the nodes a type, as in `a:Cell`",
                selectors.iter().join(", ")
            )
        }
        [] => {
            let all = Vec::from_iter(code.given().map(|own| own.0));
            format!(
                "the type `{ty}` names no class with its fields; the classes are {}",
                names(&all)
            )
        }
        [class] => match lacks(class) {
            Some(selector) => format!("the class `{}` has no field `{selector}`", names(&found)),
            None if code.class(class).is_abstract => format!(
                "the class `{}` is abstract, and a node's type is its exact class",
                names(&found)
            ),
            None => return Ok(class),
        },
        _ => {
            format!("the type `{ty}` may mean {}; give the nodes one of these types", names(&found))
        }
    }))
}

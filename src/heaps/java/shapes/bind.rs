//! Which classes and fields the types and selectors of a grammar mean.

use indexmap::IndexMap;
use itertools::Itertools;

use super::Template;
use crate::base::{DEFAULT_TYPE, Name, listed};
use crate::heaps::grammar::{CONSTANTS, is_constant};
use crate::heaps::java::code::{Code, Type, Value};
use crate::heaps::java::machine::{Edge, End};
use crate::{Error, Grammar, Heap};

pub(crate) struct Binder<'a> {
    code: &'a Code,
    classes: IndexMap<Name, u32>,
}

impl<'a> Binder<'a> {
    /// `heaps` are the right-hand sides and the start heaps.
    pub fn new(code: &'a Code, heaps: &[&Heap]) -> Result<Self, Error> {
        let mut classes = IndexMap::<Name, u32>::new();
        let types = heaps.iter().flat_map(|heap| &heap.nodes).map(|node| &node.ty);
        for ty in types.filter(|ty| !is_constant(ty)).unique() {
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
        Ok(Self { code, classes })
    }

    pub fn class(&self, ty: &str) -> Option<u32> {
        self.classes.get(ty).copied()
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
        let (memory, mut ends) = (&mut template.memory, Vec::new());
        for node in &heap.nodes {
            ends.push(
                match (self.class(&node.ty), CONSTANTS.iter().position(|own| own.0 == node.ty)) {
                    (Some(class), _) => {
                        End::of_object(memory.add(class, code.class(class).layout.len()))
                    }
                    (None, Some(constant)) if node.ty != "bool" => End(constant as u32),
                    _ => {
                        return Err(Error::unsupported(
                            "the constant `bool` means nothing in Java; use int_0 and int_1",
                        ));
                    }
                },
            );
        }
        for selector in &heap.selectors {
            let object = ends[selector.source].object().expect("a constant has no selector");
            let (class, value) = (memory.class(object), ends[selector.target].value());
            let field =
                code.field_called(class, &selector.label).expect("the class was chosen to have it");
            let fits = match (code.field(field).ty, value) {
                (Type::Class(wanted), Value::Object(target)) => {
                    code.is_instance(memory.class(target), wanted) != Some(false)
                }
                (Type::Class(_), other) => other == Value::Null,
                (Type::Primitive(letter), Value::Int(number)) => {
                    !b"FD".contains(&letter) && (number >= 0 || !b"ZC".contains(&letter))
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
            let ends = edge.nodes.iter().map(|&node| ends[node]).collect();
            memory.edges.push(Edge { nonterminal: number.ok_or_else(no_heap)? as u32, ends });
        }
        template.pins.extend(pins.map(|node| ends[node]));
        Ok(template)
    }
}

/// The class of that name. A node with no type is of the one class that has all its selectors.
fn class_for(code: &Code, ty: &str, selectors: &[Name]) -> Result<u32, Error> {
    let lacks = |class: u32| selectors.iter().find(|name| code.field_called(class, name).is_none());
    let names =
        |classes: &[u32]| listed(classes.iter().map(|&class| code.class(class).full_name()));
    let mut found = code.classes_called(ty);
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

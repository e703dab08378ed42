//! A machine as people see it: lines, named variables and heaps.

use super::code::{Kind, Local, Type, Value, known};
use super::machine::{ENTRY, Frame, Machine, Walk, World};
use super::search::Search;
use super::{Line, Snapshot};
use crate::Heap;
use crate::base::{Name, Quoted, in_quotes};
use crate::heaps::grammar::{CONSTANTS, HeapNode, Hyperedge, Selector, Variable};

/// More elements of an array are not shown.
const MOST_ELEMENTS: usize = 32;

impl World<'_> {
    pub(super) fn line(&self, Frame { method, at, .. }: Frame) -> Line {
        let own = self.scope.method(method);
        let class = self.code.class(own.class);
        let file =
            if class.source.is_empty() { class.full_name() } else { class.source.to_string() };
        Line { file, number: own.code[at as usize].line as usize, method: own.name.to_string() }
    }

    /// The last frame that has source code.
    pub(super) fn site(&self, machine: &Machine) -> Frame {
        let given = machine.frames.iter().rfind(|frame| self.scope.method(frame.method).is_given);
        given.copied().unwrap_or(machine.frame())
    }

    /// The variables of the last frame, those of the first that hold objects, and the static fields. `pins` names the other roots.
    fn variables(&self, machine: &Machine, pins: &[Name]) -> Vec<(Name, Type, Value)> {
        let mut found = Vec::new();
        let last = machine.frames.len() - 1;
        for (depth, frame) in [(last, machine.frames[last])]
            .into_iter()
            .chain((last > 0).then(|| (0, machine.frames[0])))
        {
            let method = self.scope.method(frame.method);
            // The arguments of `main` are shown only where they matter.
            let live = self.flow(frame.method).live(frame.at, depth != last);
            let is_shown = |local: &&Local| match local.ty {
                Type::Class(known::STRINGS) => live.contains(local.register as usize),
                ty => depth == last || ty.is_reference(),
            };
            for local in method.locals_at(frame.at).filter(is_shown) {
                let name = if depth == last {
                    local.name.clone()
                } else {
                    format!("{}_{}", method.name, local.name).into()
                };
                found.push((
                    name,
                    local.ty,
                    machine.registers[(frame.base + local.register) as usize],
                ));
            }
        }
        let (statics, others) = machine.roots.split_at(self.scope.statics.len());
        for (&field, &value) in self.scope.statics.iter().zip(statics) {
            let own = self.code.field(field);
            let is_taken = found.iter().any(|known| known.0 == own.name);
            let name = if is_taken { self.code.field_name(field).into() } else { own.name.clone() };
            found.extend((!own.name.starts_with(['<', '$'])).then_some((name, own.ty, value)));
        }
        let names =
            pins.iter().cloned().chain((1..).map(|number| format!("caller{number}").into()));
        for (at, (name, &value)) in names.zip(others).enumerate() {
            if at < pins.len() || found.iter().all(|own| own.2 != value) {
                found.push((name, Type::Class(known::OBJECT), value));
            }
        }
        found.retain(|own| !own.0.is_empty());
        found
    }

    pub(super) fn snapshot(&self, machine: &Machine, pins: &[Name]) -> Snapshot {
        let (memory, mut variables, mut walk) =
            (&machine.memory, self.variables(machine, pins), Walk::default());
        // The arguments of `main` are one fact, not a node for each string.
        let mut facts = Vec::new();
        variables.retain(|(name, _, value)| match *value {
            Value::Object(array)
                if memory.class(array) == known::STRINGS
                    && memory.slots(array)[1..]
                        .iter()
                        .all(|own| matches!(own, Value::Absent | Value::Opaque(_))) =>
            {
                let length = self
                    .fact(Type::Primitive(b'I'), memory.slots(array)[0])
                    .filter(|fact| !fact.starts_with(">= 0"));
                facts.extend(length.map(|length| format!("{name}.length {length}")));
                false
            }
            _ => true,
        });
        walk.start(memory, self.shapes);
        walk.go_from(memory, variables.iter().map(|own| own.2));
        if self.keeps_garbage {
            walk.add_garbage(memory, self.shapes);
        }
        let mut heap = Heap::default();
        let types =
            walk.objects.iter().map(|&object| self.code.class(memory.class(object)).short_name());
        heap.nodes.extend(
            types
                .chain(CONSTANTS.map(|own| own.0))
                .map(|ty| HeapNode { name: Name::default(), ty: ty.into() }),
        );
        heap.name_nodes();
        let node = |value: Value| match value {
            Value::Object(object) => Some(walk.numbers[object as usize] as usize),
            _ => (value == Value::Null).then_some(walk.objects.len()),
        };
        for (name, ty, value) in variables {
            match node(value) {
                Some(target) => heap.variables.push(Variable { name, target }),
                None => facts.extend(self.fact(ty, value).map(|fact| format!("{name} {fact}"))),
            }
        }
        for (source, &object) in walk.objects.iter().enumerate() {
            let class = self.code.class(memory.class(object));
            for (slot, &value) in memory.slots(object).iter().enumerate() {
                let (label, ty) =
                    match (class.kind, class.layout.get(slot).map(|&field| self.code.field(field)))
                    {
                        (_, Some(field)) => (field.name.trim_matches(['<', '>']).into(), field.ty),
                        (Kind::Array(ty), _)
                            if memory.slots(object)[0]
                                == Value::Int(memory.slots(object).len() as i64 - 1)
                                && (1..=MOST_ELEMENTS).contains(&slot) =>
                        {
                            (Name::from(format!("at{}", slot - 1)), ty)
                        }
                        _ if slot == 0 => ("length".into(), Type::Primitive(b'I')),
                        _ => continue,
                    };
                match node(value) {
                    Some(target) => {
                        heap.selectors.push(Selector { source, label, target, annotation: None })
                    }
                    None => facts.extend(self.fact(ty, value).map(|fact| {
                        format!("{}.{} {fact}", heap.nodes[source].name, Quoted(&label))
                    })),
                }
            }
        }
        for edge in walk.edges.iter().map(|&edge| &memory.edges[edge as usize]) {
            let label = self
                .shapes
                .grammar
                .iter()
                .map(|grammar| grammar.nonterminals()[edge.nonterminal as usize].name.clone());
            let nodes = edge
                .ends
                .iter()
                .map(|end| node(end.value()).unwrap_or(walk.objects.len() + end.0 as usize));
            heap.hyperedges.extend(
                label
                    .take(1)
                    .zip([nodes.collect()])
                    .map(|(label, nodes)| Hyperedge { label, nodes }),
            );
        }
        Snapshot { heap: heap.tidy(|_| true), facts }
    }

    /// What follows the name, such as `= 7`, if anything is known.
    fn fact(&self, ty: Type, value: Value) -> Option<String> {
        Some(match (ty, value) {
            (Type::Primitive(b'Z'), Value::Int(number)) => format!("= {}", number != 0),
            (Type::Primitive(b'F'), Value::Int(bits)) => {
                format!("= {:?}", f32::from_bits(bits as u32))
            }
            (Type::Primitive(b'D'), Value::Int(bits)) => {
                format!("= {:?}", f64::from_bits(bits as u64))
            }
            (Type::Primitive(b'Z'), _) => return None,
            (_, Value::Int(number)) => format!("= {number}"),
            (_, Value::Range(low, i32::MAX)) => format!(">= {low}"),
            (_, Value::Range(i32::MIN, high)) => format!("<= {high}"),
            (_, Value::Range(low, high)) => format!("in {low}..{high}"),
            _ if self.code.constant(value).is_some() => format!("= {}", self.code.constant(value)?),
            (_, Value::Known(known::STRING, text)) => {
                format!("= {}", in_quotes(&self.code.texts[text as usize]))
            }
            (_, Value::Known(class, number))
                if ["Integer", "Long"].contains(&self.code.class(class).short_name()) =>
            {
                format!("= {number}")
            }
            (_, Value::Known(..) | Value::Opaque(_) | Value::Something(_)) => "!= null".to_owned(),
            _ => return None,
        })
    }
}

pub(super) fn snapshot(search: &Search, machine: &Machine) -> Snapshot {
    let pins = if machine.frames[0].method == ENTRY { search.watch.pins() } else { Vec::new() };
    search.world.snapshot(machine, &pins)
}

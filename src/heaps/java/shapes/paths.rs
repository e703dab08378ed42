//! Which objects lead to which along some fields, in every heap that an abstract one stands for or in some.

use fixedbitset::FixedBitSet;

use super::{Shapes, Template};
use crate::heaps::java::code::{Code, Kind, Type, Value, known};
use crate::heaps::java::machine::{End, Memory};

/// What is known of the paths through each nonterminal.
#[derive(Clone)]
struct Through {
    /// For each tentacle, the tentacles that a path leads to in every derivation, and in some.
    leads: [Vec<u32>; 2],
    /// The tentacles from which a path leads to all its new objects, in every derivation.
    sweeps: u32,
    /// Whether one of those may have a followed field of which nothing is known.
    leaks: bool,
}

const EVERY: usize = 0;
const SOME: usize = 1;

pub(crate) struct Paths<'a> {
    code: &'a Code,
    shapes: &'a Shapes,
    pub fields: FixedBitSet,
    through: Vec<Through>,
}

/// Tentacles with their positions. `null` counts as one more, since any rule can name it.
fn with_null(ends: &[End]) -> impl Iterator<Item = (u32, &End)> {
    (0..).zip(ends).chain([(31, &End::NULL)])
}

impl<'a> Paths<'a> {
    pub fn new(code: &'a Code, shapes: &'a Shapes, fields: FixedBitSet) -> Self {
        let first = |rank| Through {
            leads: [vec![u32::MAX; rank], vec![0; rank]],
            sweeps: u32::MAX,
            leaks: false,
        };
        let through =
            shapes.nonterminals.iter().map(|shape| first(shape.tentacles.len())).collect();
        let (mut this, mut changed) = (Self { code, shapes, fields, through }, true);
        while std::mem::take(&mut changed) {
            for (head, shape) in shapes.nonterminals.iter().enumerate() {
                shape.rules.iter().for_each(|rule| changed |= this.learn(head, rule));
            }
        }
        this
    }

    fn learn(&mut self, head: usize, Template { memory, pins }: &Template) -> bool {
        let mut new = self.through[head].clone();
        let inner =
            || memory.present().map(|own| End::of_object(own.0)).filter(|end| !pins.contains(end));
        for (position, &pin) in pins.iter().enumerate() {
            let [surely, perhaps] = [EVERY, SOME].map(|mode| self.reached(memory, &[pin], mode));
            let among_pins = |set: &[End]| {
                with_null(pins).fold(0, |all, (at, pin)| all | u32::from(set.contains(pin)) << at)
            };
            new.leads[EVERY][position] &= among_pins(&surely);
            new.leads[SOME][position] |= among_pins(&perhaps);
            if !inner().all(|end| surely.contains(&end))
                || !self.sweeps_edges(memory, &[&surely[..], &[pin]].concat())
            {
                new.sweeps &= !(1 << position);
            }
        }
        new.leaks |= inner().any(|end| self.is_open(memory, end))
            || memory.edges.iter().any(|edge| self.through[edge.nonterminal as usize].leaks);
        let old = std::mem::replace(&mut self.through[head], new.clone());
        (old.leads, old.sweeps, old.leaks) != (new.leads, new.sweeps, new.leaks)
    }

    fn followed<'b>(
        &'b self,
        memory: &'b Memory,
        object: u32,
    ) -> impl Iterator<Item = (usize, Value)> + 'b {
        let slots = memory.slots(object).iter().copied().enumerate();
        let (class, length) = (self.code.class(memory.class(object)), memory.slots(object).len());
        let is_array = matches!(class.kind, Kind::Array(Type::Class(_)))
            && self.fields.contains(known::ELEMENTS[0] as usize);
        // One value for all elements, and the cause of an exception, could be anything.
        let is_exact = is_array && memory.slots(object)[0] == Value::Int(length as i64 - 1);
        let hides = is_array && !is_exact
            || self.fields.contains(known::ELEMENTS[0] as usize)
                && class.ancestors.contains(&known::THROWABLE);
        let is_followed = move |slot: usize| {
            class
                .layout
                .get(slot)
                .map_or(is_exact && slot > 0, |&field| self.fields.contains(field as usize))
        };
        slots.filter(move |own| is_followed(own.0)).chain(hides.then_some((0, Value::ANY)))
    }

    /// The ends of the paths of one field or more.
    fn reached(&self, memory: &Memory, starts: &[End], mode: usize) -> Vec<End> {
        let (mut found, mut pending) = (Vec::new(), starts.to_vec());
        while let Some(end) = pending.pop() {
            let Some(object) = end.object() else { continue };
            let mut next =
                Vec::from_iter(self.followed(memory, object).filter_map(|own| End::of(own.1)));
            for edge in &memory.edges {
                let leads = &self.through[edge.nonterminal as usize].leads[mode];
                let targets = edge
                    .ends
                    .iter()
                    .zip(leads)
                    .filter(|own| *own.0 == end)
                    .fold(0, |all, own| all | own.1);
                next.extend(
                    with_null(&edge.ends).filter(|own| targets >> own.0 & 1 == 1).map(|own| *own.1),
                );
            }
            for end in next {
                if !found.contains(&end) {
                    found.push(end);
                    pending.push(end);
                }
            }
        }
        found
    }

    fn sweeps_edges(&self, memory: &Memory, reached: &[End]) -> bool {
        memory.edges.iter().all(|edge| {
            let sweeps = self.through[edge.nonterminal as usize].sweeps;
            (0..).zip(&edge.ends).any(|(at, end)| sweeps >> at & 1 == 1 && reached.contains(end))
        })
    }

    /// Whether it may have a followed field that could lead anywhere.
    fn is_open(&self, memory: &Memory, end: End) -> bool {
        let Some(object) = end.object() else { return false };
        let given = self.shapes.tentacles_on(memory, end).fold(0, |all, own| all | own.1.must);
        self.followed(memory, object).any(|(slot, value)| match value {
            Value::Absent => {
                given == 0 || given & self.shapes.selector(memory.class(object), slot) == 0
            }
            Value::Withheld => true,
            _ => value.origin().is_some(),
        })
    }

    /// Whether a path of one field or more leads from an object to `to`, if that is known.
    pub fn leads(&self, memory: &Memory, from: End, to: End) -> Option<bool> {
        if self.reached(memory, &[from], EVERY).contains(&to) {
            return Some(true);
        }
        let mut reached = self.reached(memory, &[from], SOME);
        let may = reached.contains(&to);
        reached.push(from);
        let mut edges =
            memory.edges.iter().filter(|edge| self.through[edge.nonterminal as usize].leaks);
        let leaks = edges.any(|edge| {
            edge.ends.iter().any(|end| end.object().is_some() && reached.contains(end))
        });
        (!may && !leaks && !reached.iter().any(|&end| self.is_open(memory, end))).then_some(false)
    }

    /// Whether each object of each heap is reached from the `roots`.
    pub fn covers(&self, memory: &Memory, roots: &[End]) -> bool {
        let reached = [&self.reached(memory, roots, EVERY)[..], roots].concat();
        memory.present().all(|own| reached.contains(&End::of_object(own.0)))
            && self.sweeps_edges(memory, &reached)
    }
}

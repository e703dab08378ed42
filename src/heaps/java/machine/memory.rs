//! A heap as the machine has it: objects with their fields side by side, and nonterminal edges.

use smallvec::SmallVec;

use crate::heaps::java::code::Value;
use crate::kernel::graph::NONE;

/// What a tentacle is on: one of [`CONSTANT_ENDS`], or after those an object. These are the numbers of the kernel's
/// nodes when the heap is folded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct End(pub u32);

/// In the order of a grammar's constants. Its `bool` stands for nothing in Java.
pub(crate) const CONSTANT_ENDS: [Value; 5] =
    [Value::Null, Value::Absent, Value::Int(0), Value::Int(1), Value::Int(-1)];

impl End {
    pub const NULL: Self = Self(0);

    #[inline]
    pub fn of_object(object: u32) -> Self {
        Self(object + CONSTANT_ENDS.len() as u32)
    }

    #[inline]
    pub fn of(value: Value) -> Option<Self> {
        match value {
            Value::Object(object) => Some(Self::of_object(object)),
            Value::Null => Some(Self::NULL),
            Value::Int(number @ -1..=1) => Some(Self([4, 2, 3][(number + 1) as usize])),
            _ => None,
        }
    }

    #[inline]
    pub fn object(self) -> Option<u32> {
        self.0.checked_sub(CONSTANT_ENDS.len() as u32)
    }

    #[inline]
    pub fn value(self) -> Value {
        self.object().map_or_else(|| CONSTANT_ENDS[self.0 as usize], Value::Object)
    }
}

/// Where the objects within an edge were at the last stored state. Only a proof of termination follows that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Lineage {
    #[default]
    Mixed,
    /// It has none.
    Empty,
    /// All were within this edge. So many of them were unfolded in between.
    Within(u8, u8),
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Edge {
    pub nonterminal: u32,
    pub ends: SmallVec<[End; 4]>,
    pub lineage: Lineage,
}

impl Lineage {
    /// That of an edge which is folded from both.
    pub fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::Empty, own) | (own, Self::Empty) => own,
            (Self::Within(a, m), Self::Within(b, n)) if a == b => {
                Self::Within(a, m.saturating_add(n))
            }
            _ => Self::Mixed,
        }
    }
}

impl Edge {
    #[inline]
    pub fn new(nonterminal: u32, ends: SmallVec<[End; 4]>) -> Self {
        Self { nonterminal, ends, lineage: Lineage::Mixed }
    }
}

impl Clone for Edge {
    #[inline]
    fn clone(&self) -> Self {
        Self { ends: SmallVec::from_slice(&self.ends), ..*self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Object {
    /// `NONE` once it is removed.
    pub class: u32,
    first: u32,
    length: u32,
    /// Whether its fields are never folded away.
    pub is_kept: bool,
    /// The edge that it was unfolded from, if lineages are followed. It stays when the object is removed.
    pub source: Option<u8>,
}

/// The slots of an array are its length, and then either each element or one value that stands for all.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Memory {
    pub objects: Vec<Object>,
    pub slots: Vec<Value>,
    pub edges: Vec<Edge>,
}

impl Memory {
    /// An object whose slots are all absent.
    #[inline]
    pub fn add(&mut self, class: u32, length: usize) -> u32 {
        let first = self.slots.len() as u32;
        self.slots.resize(first as usize + length, Value::Absent);
        self.objects.push(Object {
            class,
            first,
            length: length as u32,
            is_kept: false,
            source: None,
        });
        self.objects.len() as u32 - 1
    }

    /// A copy that can take what `other` has without moving.
    pub fn with_room_for(&self, other: &Self) -> Self {
        fn copy<T: Clone>(items: &[T], more: usize) -> Vec<T> {
            let mut copy = Vec::with_capacity(items.len() + more);
            copy.extend_from_slice(items);
            copy
        }
        Self {
            objects: copy(&self.objects, other.objects.len()),
            slots: copy(&self.slots, other.slots.len()),
            edges: copy(&self.edges, other.edges.len()),
        }
    }

    /// Nothing may refer to it.
    pub fn remove(&mut self, object: u32) {
        self.slots_mut(object).fill(Value::Absent);
        let own = &mut self.objects[object as usize];
        *own = Object { class: NONE, first: 0, length: 0, is_kept: false, ..*own };
    }

    #[inline]
    pub fn class(&self, object: u32) -> u32 {
        self.objects[object as usize].class
    }

    /// Those that are not removed, with their classes.
    pub fn present(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..)
            .zip(&self.objects)
            .map(|(number, object)| (number, object.class))
            .filter(|own| own.1 != NONE)
    }

    #[inline]
    pub fn slots(&self, object: u32) -> &[Value] {
        let Object { first, length, .. } = self.objects[object as usize];
        &self.slots[first as usize..][..length as usize]
    }

    #[inline]
    pub fn slots_mut(&mut self, object: u32) -> &mut [Value] {
        let Object { first, length, .. } = self.objects[object as usize];
        &mut self.slots[first as usize..][..length as usize]
    }

    /// Adds all of `other`, and returns what its objects' numbers have grown by.
    pub fn append(&mut self, mut other: Self) -> u32 {
        let (shift, first) = (self.objects.len() as u32, self.slots.len() as u32);
        other.renumber(|object| object + shift);
        self.objects.extend(
            other.objects.iter().map(|&object| Object { first: object.first + first, ..object }),
        );
        self.slots.append(&mut other.slots);
        self.edges.append(&mut other.edges);
        shift
    }

    /// Changes what the slots and edges refer to.
    pub fn renumber(&mut self, number: impl Fn(u32) -> u32) {
        for slot in &mut self.slots {
            if let Value::Object(object) = slot {
                *object = number(*object);
            }
        }
        for end in self.edges.iter_mut().flat_map(|edge| &mut edge.ends) {
            *end = end.object().map_or(*end, |object| End::of_object(number(object)));
        }
    }
}

//! How much a search keeps. Every choice here is sound; it decides only whether a proof is found, and how soon.

use fixedbitset::FixedBitSet;

use super::{Memory, World};
use crate::heaps::java::code::{Code, Kind, Origin, Value, known};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Precision {
    /// Reading another field gives an unknown value, and writing it does nothing.
    pub tracked: FixedBitSet,
    /// Where states are stored, a number is kept if it is at most so far from 0, or is a constant of the program.
    pub counts_to: i64,
    /// Whether the fields of an object that a variable points to stay unfolded.
    pub keeps_neighbours: bool,
    /// Whether all propositions but `terminated` count as unknown until the method has ended.
    pub asks_only_at_end: bool,
    /// The fields that lead back to where a recursion has come from. A callee gets the object there, but not what lies behind it.
    pub back: Vec<u32>,
    /// The recursions in which a caller forgets where its fields and its own callers point into the heap that it passes on.
    pub forgetful: Vec<u32>,
    pub is_concrete: bool,
}

/// What was done with an unknown value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Use {
    Followed,
    Tested,
}

/// A value that a proof may have needed.
pub(crate) type Want = (Use, Origin);

impl Precision {
    /// Just what the model of the JVM needs.
    pub fn least(code: &Code) -> Self {
        let mut tracked = FixedBitSet::with_capacity(code.fields.len());
        tracked.extend((0..code.fields.len()).filter(|&field| code.fields[field].is_internal));
        Self {
            tracked,
            counts_to: 1,
            back: Vec::new(),
            forgetful: Vec::new(),
            keeps_neighbours: false,
            asks_only_at_end: false,
            is_concrete: false,
        }
    }

    pub fn concrete(code: &Code) -> Self {
        let mut all = Self { is_concrete: true, ..Self::least(code) };
        all.tracked.insert_range(..);
        all
    }

    #[inline]
    pub fn tracks(&self, field: u32) -> bool {
        self.tracked.contains(field as usize)
    }
}

impl World<'_> {
    pub fn widen_fields(&self, memory: &mut Memory) {
        if memory
            .slots
            .iter()
            .any(|value| matches!(value, Value::Int(_) | Value::Range(..) | Value::Known(..)))
        {
            for object in 0..memory.objects.len() as u32 {
                let is_array = self
                    .code
                    .classes
                    .get(memory.class(object) as usize)
                    .is_some_and(|class| matches!(class.kind, Kind::Array(_)));
                let slots = memory.slots_mut(object);
                let has_elements = is_array && slots[0] == Value::Int(slots.len() as i64 - 1);
                slots[usize::from(has_elements)..].iter_mut().for_each(|value| self.widen(value));
            }
        }
    }

    /// Leaves finitely many numbers.
    #[inline]
    pub fn widen(&self, value: &mut Value) {
        let most = self.precision.counts_to;
        let is_kept = |number: i64| {
            (-most..=most).contains(&number) || self.scope.constants.binary_search(&number).is_ok()
        };
        let is_bound = |bound: i32| {
            [i32::MIN, i32::MAX].contains(&bound)
                || (-1..=1).any(|off| is_kept(i64::from(bound) + off))
        };
        *value = match *value {
            Value::Int(number) if !is_kept(number) => Value::Any(Origin::WIDENED),
            Value::Range(0, 1 | i32::MAX) => return,
            Value::Range(low, high) if most == 1 || !is_bound(low) || !is_bound(high) => {
                Value::Any(Origin::WIDENED)
            }
            Value::Known(class, content)
                if ![known::STRING, known::CLASS].contains(&class)
                    && !is_kept(content)
                    && self.code.constant(*value).is_none() =>
            {
                Value::Opaque(class)
            }
            _ => return,
        }
    }
}

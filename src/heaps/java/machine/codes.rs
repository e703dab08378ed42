//! A machine as a few words, without its garbage.
//!
//! Objects are written in the order of a [`Walk`]. Equal codes mean equal machines. The converse fails only where
//! the walk had to break a tie, and that costs a second state, not truth.

use super::{Edge, End, Frame, Lineage, Machine, Walk, World};
use crate::heaps::java::code::{Kind, Origin, Value};
use crate::kernel::ltl::Letter;

/// The tags of values that are no objects come before this.
const FIRST_OBJECT: u64 = 10;

/// Writes numbers with seven bits to a byte.
#[derive(Default)]
pub(crate) struct Writer {
    bytes: Vec<u8>,
    words: Vec<u64>,
    pub walk: Walk,
    /// If it is wanted, that of each edge that was written.
    pub lineages: Option<Vec<Lineage>>,
}

impl Writer {
    #[inline]
    pub fn put(&mut self, number: impl Into<u64>) {
        let mut number = number.into();
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    fn signed(&mut self, number: i64) {
        self.put((number << 1 ^ number >> 63) as u64);
    }

    pub fn frame(&mut self, frame: Frame) {
        self.put(frame.method.wrapping_add(1));
        self.put(frame.at);
    }

    pub fn letter(&mut self, Letter(bits): Letter) {
        bits.into_iter().for_each(|bits| self.put(bits));
    }

    #[inline]
    fn value(&mut self, value: Value) {
        match value {
            Value::Absent => self.bytes.push(0),
            Value::Null => self.bytes.push(1),
            Value::Object(object) => {
                self.put(FIRST_OBJECT + u64::from(self.walk.numbers[object as usize]))
            }
            _ => self.other_value(value),
        }
    }

    fn other_value(&mut self, value: Value) {
        let (tag, first, second): (u8, i64, Option<i64>) = match value {
            Value::Int(number) => (2, number, None),
            Value::Any(origin) => (3, origin.0.into(), None),
            Value::Something(origin) => (4, origin.0.into(), None),
            Value::Opaque(class) => (5, class.into(), None),
            Value::Range(low, high) => (6, low.into(), Some(high.into())),
            Value::Known(class, content) => (7, class.into(), Some(content)),
            Value::Site(method, at) => (8, method.into(), Some(at.into())),
            Value::Withheld => return self.bytes.push(9),
            Value::Absent | Value::Null | Value::Object(_) => return self.value(value),
        };
        self.put(tag);
        [first].into_iter().chain(second).for_each(|number| self.signed(number));
    }

    /// Its dead registers must be cleared. Its letter is left out.
    pub fn machine(&mut self, world: &World, machine: &Machine) {
        let memory = &machine.memory;
        self.walk.survey(world, machine);
        self.put(machine.frames.len() as u64);
        machine.frames.iter().for_each(|&frame| self.frame(frame));
        self.put(2 * machine.roots.len() as u64 + u64::from(machine.is_throwing));
        machine.held().for_each(|value| self.value(value));
        self.put(self.walk.objects.len() as u64);
        for at in 0..self.walk.objects.len() {
            let object = self.walk.objects[at];
            let (own, slots) = (memory.objects[object as usize], memory.slots(object));
            self.put(2 * own.class + u32::from(own.is_kept));
            if matches!(world.code.class(own.class).kind, Kind::Array(_)) {
                self.put(slots.len() as u64);
            }
            slots.iter().for_each(|&value| self.value(value));
        }
        self.put(self.walk.edges.len() as u64);
        for at in 0..self.walk.edges.len() {
            let edge = &memory.edges[self.walk.edges[at] as usize];
            self.put(edge.nonterminal);
            self.lineages.iter_mut().for_each(|all| all.push(edge.lineage));
            for end in &edge.ends {
                self.put(
                    end.object()
                        .map_or(*end, |object| End::of_object(self.walk.numbers[object as usize]))
                        .0,
                );
            }
        }
    }

    /// All that was written since the last time.
    pub fn finish(&mut self) -> &[u64] {
        self.bytes.resize(self.bytes.len().next_multiple_of(8), 0);
        self.words.clear();
        self.words.extend(self.bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)));
        self.bytes.clear();
        &self.words
    }
}

pub(crate) struct Reader<'a> {
    words: &'a [u64],
    at: usize,
}

impl<'a> Reader<'a> {
    pub fn new(words: &'a [u64]) -> Self {
        Self { words, at: 0 }
    }

    #[inline]
    fn long(&mut self) -> u64 {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = self.words[self.at / 8] >> (self.at % 8 * 8) & 0xff;
            (number, shift, self.at) = (number | (byte & 0x7f) << shift, shift + 7, self.at + 1);
            if byte < 0x80 {
                return number;
            }
        }
    }

    #[inline]
    pub fn get(&mut self) -> u32 {
        self.long() as u32
    }

    fn signed(&mut self) -> i64 {
        let number = self.long();
        (number >> 1) as i64 ^ -((number & 1) as i64)
    }

    pub fn frame(&mut self, base: u32) -> Frame {
        Frame { method: self.get().wrapping_sub(1), at: self.get(), base }
    }

    pub fn letter(&mut self) -> Letter {
        Letter([self.get(), self.get()])
    }

    #[inline]
    fn value(&mut self) -> Value {
        match self.long() {
            0 => Value::Absent,
            1 => Value::Null,
            2 => Value::Int(self.signed()),
            3 => Value::Any(Origin(self.signed() as u32)),
            4 => Value::Something(Origin(self.signed() as u32)),
            5 => Value::Opaque(self.signed() as u32),
            6 => Value::Range(self.signed() as i32, self.signed() as i32),
            7 => Value::Known(self.signed() as u32, self.signed()),
            8 => Value::Site(self.signed() as u32, self.signed() as u32),
            9 => Value::Withheld,
            object => Value::Object((object - FIRST_OBJECT) as u32),
        }
    }

    pub fn machine(&mut self, world: &World) -> Machine {
        let (mut machine, mut base) = (Machine::default(), 0);
        for _ in 0..self.get() {
            machine.frames.push(self.frame(base));
            base += world.scope.method(machine.frame().method).registers;
        }
        let roots = self.get();
        machine.is_throwing = roots % 2 == 1;
        machine.registers.extend((0..base).map(|_| self.value()));
        machine.result = self.value();
        machine.roots.extend((0..roots / 2).map(|_| self.value()));
        let (memory, count) = (&mut machine.memory, self.get() as usize);
        // A step seldom adds more than this.
        memory.objects.reserve(count + 4);
        memory.slots.reserve(2 * count + 8);
        for _ in 0..count {
            let marked = self.get();
            let class = world.code.class(marked / 2);
            let length = if matches!(class.kind, Kind::Array(_)) {
                self.get() as usize
            } else {
                class.layout.len()
            };
            let object = memory.add(marked / 2, length);
            memory.objects[object as usize].is_kept = marked % 2 == 1;
            memory.slots_mut(object).iter_mut().for_each(|slot| *slot = self.value());
        }
        for _ in 0..self.get() {
            let nonterminal = self.get();
            let ends = (0..world.shapes.rank(nonterminal)).map(|_| End(self.get())).collect();
            memory.edges.push(Edge::new(nonterminal, ends));
        }
        machine
    }
}

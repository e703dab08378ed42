//! The values that a concrete run tries where it may choose any.

use indexmap::IndexSet;

use crate::heaps::java::code::{Choice, Op};
use crate::heaps::java::machine::{Machine, World};

const MOST_VALUES: usize = 40;
const LONGEST_ARRAY: i64 = 2000;

pub(super) struct Choices {
    values: Vec<i64>,
    /// How many of them are tried.
    pub width: usize,
}

impl Choices {
    pub const MOST: usize = MOST_VALUES + 4;

    /// Small numbers, those around the constants of the program, and the extremes.
    pub fn new(world: &World, width: usize) -> Self {
        let mut constants = world.scope.constants.clone();
        constants.sort_by_key(|constant| constant.unsigned_abs());
        let around = [0, 1, -1]
            .into_iter()
            .flat_map(|off| constants.iter().map(move |own| own.wrapping_add(off)));
        let mut values =
            IndexSet::<i64>::from_iter([0, 1, 2, -1].into_iter().chain(around).chain([3]));
        values.truncate(MOST_VALUES);
        values.extend([i32::MAX.into(), i32::MIN.into(), i64::MAX, i64::MIN]);
        Self { values: values.into_iter().collect(), width }
    }

    /// The choice that the machine is about to make.
    pub fn pending(world: &World, machine: &Machine) -> Option<Choice> {
        if let Op::Choose(choice) = world.instruction(machine.frame()).op {
            Some(choice)
        } else {
            None
        }
    }

    pub fn values(&self, choice: Choice) -> impl Iterator<Item = i64> {
        let (low, high) = match choice {
            Choice::Length => (0, LONGEST_ARRAY),
            Choice::Verifier(b'J') | Choice::Argument(b'J') | Choice::Call(b'J') => {
                (i64::MIN, i64::MAX)
            }
            _ => choice.bounds().unwrap_or((i32::MIN.into(), i32::MAX.into())),
        };
        // An argument is chosen only once, so all values are worth a try.
        let width = if matches!(choice, Choice::Verifier(_) | Choice::Call(_)) {
            self.width
        } else {
            Self::MOST
        };
        self.values.iter().copied().filter(move |value| (low..=high).contains(value)).take(width)
    }
}

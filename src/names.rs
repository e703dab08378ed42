//! Names of nodes, labels and rules, and how new ones are made.

use hashbrown::HashMap;
use smol_str::{SmolStr, format_smolstr};

pub(crate) type Name = SmolStr;

/// The type of a node of which nothing else is known.
pub(crate) const DEFAULT_TYPE: &str = "Node";

/// Whether a name is `null` or `nil`, in any letter case.
pub(crate) fn sounds_null(name: &str) -> bool {
    ["null", "nil"].iter().any(|word| name.trim().eq_ignore_ascii_case(word))
}

/// Whether people write this name for "nothing", which as a node would be something.
pub(crate) fn sounds_empty(name: &str) -> bool {
    ["emp", "empty", "eps", "epsilon", "ε"].iter().any(|word| name.eq_ignore_ascii_case(word))
}

/// Whether one name may be a slip for the other: they differ in letter case and, unless they are
/// short, in one letter. Names that differ in a digit are taken to be numbered on purpose.
pub(crate) fn resemble(a: &str, b: &str) -> bool {
    const SHORTEST_WITH_TYPO: usize = 4;
    let [a, b] = [a, b].map(|name| name.trim().to_lowercase());
    let lengths = [&a, &b].map(|name| name.chars().count());
    let digits = |name: &str| String::from_iter(name.chars().filter(char::is_ascii_digit));
    a == b
        || lengths[0].max(lengths[1]) >= SHORTEST_WITH_TYPO
            && lengths[0].abs_diff(lengths[1]) <= 1
            && digits(&a) == digits(&b)
            && strsim::osa_distance(&a, &b) == 1
}

/// `a` to `z`, then `a1` to `z1`, and so on.
pub(crate) fn letter_names() -> impl Iterator<Item = Name> {
    const LETTERS: &str = "abcdefghijklmnopqrstuvwxyz";
    (0..).map(|n| match (&LETTERS[n % 26..][..1], n / 26) {
        (letter, 0) => Name::new_static(letter),
        (letter, round) => format_smolstr!("{letter}{round}"),
    })
}

/// Gives out each name once. Whoever asks for it again gets a number after it.
#[derive(Clone, Default)]
pub(crate) struct Namer {
    /// The last number that was tried after each name.
    taken: HashMap<Name, usize>,
}

impl Namer {
    pub fn has(&self, name: &str) -> bool {
        self.taken.contains_key(name)
    }

    pub fn fresh(&mut self, wanted: &str) -> Name {
        self.fresh_with(wanted, '_')
    }

    pub fn fresh_with(&mut self, wanted: &str, separator: char) -> Name {
        match self.taken.try_insert(wanted.into(), 0) {
            Ok(_) => wanted.into(),
            Err(_) => self.numbered(wanted, separator, 2),
        }
    }

    /// `stem` with a number after it, which is `first` or more.
    pub fn numbered(&mut self, stem: &str, separator: char, first: usize) -> Name {
        let first = first.max(self.taken.get(stem).map_or(0, |last| last + 1));
        let mut names =
            (first..).map(|number| (number, format_smolstr!("{stem}{separator}{number}")));
        let (number, name) = names.find(|(_, name)| !self.has(name)).expect("they never end");
        self.taken.extend([(stem.into(), number), (name.clone(), 0)]);
        name
    }
}

impl FromIterator<Name> for Namer {
    fn from_iter<I: IntoIterator<Item = Name>>(taken: I) -> Self {
        Self { taken: taken.into_iter().map(|name| (name, 0)).collect() }
    }
}

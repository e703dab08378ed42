//! Names of nodes, labels and rules, and how new ones are made.

use hashbrown::HashMap;
use itertools::Itertools;
use smol_str::{SmolStr, format_smolstr};

use crate::Error;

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
/// short, in one letter. A digit or an inner capital that differs is taken to be meant.
pub(crate) fn resemble(a: &str, b: &str) -> bool {
    const SHORTEST_WITH_TYPO: usize = 4;
    let marks = |name: &str| {
        let inner = name.trim().chars().skip(1);
        String::from_iter(inner.filter(|c| c.is_ascii_digit() || c.is_uppercase()))
    };
    let is_marked_alike = marks(a) == marks(b);
    let [a, b] = [a, b].map(|name| name.trim().to_lowercase());
    let lengths = [&a, &b].map(|name| name.chars().count());
    a == b
        || lengths[0].max(lengths[1]) >= SHORTEST_WITH_TYPO
            && lengths[0].abs_diff(lengths[1]) <= 1
            && is_marked_alike
            && strsim::osa_distance(&a, &b) == 1
}

/// Finds two names that are almost surely meant to be one, even where both are in use: they differ
/// in letter case, or are words that differ by two swapped letters or a doubled one. `Send` and `Sent`
/// only [`resemble`] each other. A single letter is a name of its own in each case.
#[derive(Default)]
pub(crate) struct Spellings {
    by_case: HashMap<String, Name>,
    /// Words by the set of their letters.
    by_letters: HashMap<String, Vec<Name>>,
}

impl Spellings {
    /// Enters `name`, and returns such an earlier name.
    pub fn other(&mut self, name: &Name) -> Option<Name> {
        /// So that a file of anagrams takes no quadratic time.
        const MOST_COMPARED: usize = 16;
        let small = name.trim().to_lowercase();
        let (letters, length) =
            (small.chars().sorted_unstable().dedup().collect(), small.chars().count());
        match self.by_case.try_insert(small, name.clone()) {
            Err(known) => {
                Some(known.entry.get().clone()).filter(|first| first != name && length > 1)
            }
            Ok(_) if !name.chars().all(char::is_alphabetic) => None,
            Ok(_) => {
                let group = self.by_letters.entry(letters).or_default();
                let is_meant = |other: &&Name| resemble(other, name) && runs(other) == runs(name);
                let other = group.iter().take(MOST_COMPARED).find(is_meant).cloned();
                group.push(name.clone());
                other
            }
        }
    }

    /// The first such two of `names`, the later one first.
    pub fn find<'a>(names: impl IntoIterator<Item = &'a Name>) -> Option<[Name; 2]> {
        let mut this = Self::default();
        names.into_iter().find_map(|name| Some([name.clone(), this.other(name)?]))
    }
}

/// The letters of a word in order of the alphabet, with a doubled one counted once.
fn runs(word: &str) -> String {
    word.to_lowercase().chars().dedup().sorted_unstable().collect()
}

/// The slip of two nodes whose names differ only in letter case.
pub(crate) fn same_but_for_case<'a>(names: impl IntoIterator<Item = &'a Name>) -> Option<Error> {
    let mut known = HashMap::new();
    names.into_iter().find_map(|name| {
        let first = *known.entry(name.to_lowercase()).or_insert(name);
        (first != name).then(|| not_the_same("node", &[name.clone(), first.clone()]))
    })
}

pub(crate) fn not_the_same(kind: &str, [name, first]: &[Name; 2]) -> Error {
    Error::invalid(format!(
        "the {kind} `{name}` is not the same as `{first}`; write them alike, or rename one"
    ))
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

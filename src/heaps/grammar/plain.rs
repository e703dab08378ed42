//! A grammar as Attestor reads it: every rule folds, on every heap.

use super::{Draft, Folding, Grammar};

impl Grammar {
    /// Whether it has nothing that Attestor lacks: no limit on folding, and no blocked heap.
    pub fn is_plain(&self) -> bool {
        self.blocked().is_empty() && self.rules().iter().all(|rule| rule.folding == Folding::All)
    }

    /// The same rules without those limits. They describe the same heaps.
    #[must_use]
    pub fn to_plain(&self) -> Self {
        if self.is_plain() {
            return self.clone();
        }
        let mut draft = Draft::default();
        let plain = draft.include(self).and_then(|()| {
            draft.rules.iter_mut().for_each(|rule| rule.folding = Folding::All);
            draft.finish(|rule, _| self.rules()[rule].place().clone())
        });
        plain.expect("its rules have passed these checks")
    }
}

//! Keys that we do not know. Attestor ignores them, but a misspelt one would drop what it holds.

use crate::Error;
use crate::base::{Name, resemble};

/// The keys of one kind of object.
pub(super) struct Keys {
    known: &'static [&'static str],
    /// Those that change the grammar, and may be left out only if no other key can be meant for them.
    needed: &'static [&'static str],
}

pub(super) const NONTERMINAL: Keys = Keys {
    known: &["nonterminal", "rank", "reductionTentacles", "index", "rules", "blocked"],
    needed: &["rules"],
};
pub(super) const GRAPH: Keys = Keys {
    known: &["nodes", "externals", "variables", "selectors", "hyperedges", "abstraction"],
    needed: &["nodes", "selectors", "hyperedges"],
};
pub(super) const NODES: Keys = Keys { known: &["type", "number", "name"], needed: &[] };

impl Keys {
    /// Refuses an `unknown` key that may be a slip, in an object that `has` some others.
    pub fn vet<'a>(
        &self,
        unknown: impl IntoIterator<Item = &'a Name>,
        has: impl Fn(&str) -> bool,
    ) -> Result<(), Error> {
        for key in unknown {
            let message = if let Some(meant) = self.known.iter().find(|known| resemble(key, known))
            {
                format!("the key `{key}` is not known; is `{meant}` meant?")
            } else if let Some(lacking) = self.needed.iter().find(|key| !has(key)) {
                format!(
                    "this has the unknown key `{key}`, but no `{lacking}`; if there are none, add \"{lacking}\": []"
                )
            } else {
                continue;
            };
            return Err(Error::invalid(message));
        }
        Ok(())
    }
}

//! A grammar that is being changed. Its rules keep their order, and new ones come last.

use super::Change;
use crate::base::Name;
use crate::heaps::grammar::{Folding, MergePattern, Nonterminal};
use crate::heaps::normal_forms::{Piece, assemble};
use crate::{Grammar, Heap, Merge};

/// A new rule with more merged instances than this is tried only with the one that its pair needs.
const MOST_INSTANCES: usize = 256;

#[derive(Clone)]
pub(super) struct Edit {
    pub nonterminals: Vec<Nonterminal>,
    /// Each with the name of its head.
    pub rules: Vec<(Name, Piece)>,
    pub blocked: Vec<Heap>,
}

impl Edit {
    pub fn new(grammar: &Grammar) -> Self {
        let rules = grammar.rules().iter().map(|rule| (rule.nonterminal().into(), rule.into()));
        let (nonterminals, blocked) = (grammar.nonterminals().to_vec(), grammar.blocked().to_vec());
        Self { nonterminals, rules: rules.collect(), blocked }
    }

    /// `None` if it is no grammar, or past a limit.
    pub fn finish(self) -> Option<Grammar> {
        self.nonterminals.first()?;
        assemble(&self.nonterminals, self.rules, self.blocked).ok()
    }

    /// Adds a rule of `head` for each body. They fold only with the merge `only`, if one is given;
    /// then there is no change where that is no limit.
    pub fn add(
        mut self,
        head: &Nonterminal,
        bodies: &[Heap],
        merge: Merge,
        only: Option<&MergePattern>,
    ) -> Option<Change> {
        let first = self.rules.len();
        for body in bodies {
            let mut body = Heap { variables: Vec::new(), ..body.clone() }.tidy(|_| true);
            body.validate().ok()?;
            body.forget_names();
            body.name_nodes();
            self.rules.push((head.name.clone(), Piece::new(body, &head.place)));
        }
        let mut grammar = self.clone().finish()?;
        let instances =
            |rule| grammar.merges_under(rule, merge).map_or(usize::MAX, |all| all.len());
        let instances = Vec::from_iter((first..self.rules.len()).map(instances));
        let most = *instances.iter().max()?;
        match only {
            None if most <= MOST_INSTANCES => {}
            Some(pattern) if most > 1 => {
                for ((_, piece), _) in
                    self.rules[first..].iter_mut().zip(instances).filter(|(_, count)| *count > 1)
                {
                    piece.folding = Folding::Only(vec![pattern.clone()]);
                }
                grammar = self.finish()?;
            }
            _ => return None,
        }
        let added = Vec::from_iter(grammar.rules()[first..].iter().map(ToString::to_string));
        Some(Change::new(grammar, format!("added {}", added.join(" and "))))
    }
}

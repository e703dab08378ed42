//! The node types that a grammar expects.

use smallvec::SmallVec;

use super::{Grammar, Heap, NULL, is_constant};
use crate::base::{DEFAULT_TYPE, Name};

/// The types that the rules of a nonterminal have at one of its tentacles. NULL fits any tentacle,
/// and is not listed.
pub(crate) type TentacleTypes = SmallVec<[Name; 1]>;

#[derive(Debug)]
pub(crate) struct Typing {
    pub tentacles: Vec<Vec<TentacleTypes>>,
    /// The type of a heap's node that is on no tentacle: the grammar's only one, or else `Node`.
    fallback: Name,
}

impl Typing {
    pub(super) fn new(grammar: &Grammar) -> Self {
        let empty = |rank| vec![TentacleTypes::new(); rank];
        let mut tentacles: Vec<_> = grammar.nonterminals().iter().map(|x| empty(x.rank)).collect();
        for rule in grammar.rules() {
            for (types, &node) in tentacles[rule.head].iter_mut().zip(&rule.body.externals) {
                let ty = &rule.body.nodes[node].ty;
                if ty != NULL && !types.contains(ty) {
                    types.push(ty.clone());
                }
            }
        }
        let mut types = grammar.alphabet().types().filter(|ty| !is_constant(ty));
        let fallback = match (types.next(), types.next()) {
            (Some(only), None) => only.clone(),
            _ => DEFAULT_TYPE.into(),
        };
        Self { tentacles, fallback }
    }
}

impl Grammar {
    /// The type that each node of `heap` gets if none is written, or two types that clash there.
    pub(crate) fn expected_types(&self, heap: &Heap) -> Vec<Result<&Name, [&Name; 2]>> {
        let typing = self.typing();
        let mut found = vec![None; heap.nodes.len()];
        for edge in &heap.hyperedges {
            let tentacles = self.nonterminal(&edge.label).map_or(&[][..], |x| &typing.tentacles[x]);
            for (types, &node) in tentacles.iter().zip(&edge.nodes) {
                for ty in types {
                    found[node] = match found[node] {
                        None => Some(Ok(ty)),
                        Some(Ok(known)) if known != ty => Some(Err([known, ty])),
                        settled => settled,
                    };
                }
            }
        }
        found.into_iter().map(|found| found.unwrap_or(Ok(&typing.fallback))).collect()
    }

    /// Points out what no rule can ever match in `heap`, since it may be a slip.
    pub(crate) fn strangers(&self, heap: &Heap) -> Vec<String> {
        let alphabet = self.alphabet();
        let node = heap.nodes.iter().find(|node| !alphabet.has_type(&node.ty)).map(|node| {
            let (name, ty) = (&node.name, &node.ty);
            format!("node `{name}` has the type `{ty}`, which no rule has; write `{name}:TYPE` for another")
        });
        let selector = heap.selectors.iter().find(|s| !alphabet.has_selector(&s.label));
        let selector = selector.map(|s| format!("no rule has the selector `{}`", s.label));
        node.into_iter().chain(selector).collect()
    }
}

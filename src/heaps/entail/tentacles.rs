//! What the types of externals mean for the nodes that an edge is attached to.
//!
//! An external of a constant type makes its node that constant. Any other needs a node of its own
//! type, or NULL. In a grammar whose rules and edges agree on their types, none of this matters.

use crate::base::{Name, limits};
use crate::heaps::grammar::{NULL, is_constant};
use crate::{Error, Grammar, Heap};

/// What a call asks of the rules at one tentacle.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Demand {
    None,
    /// The node has this type, or is NULL.
    Typed(Name),
    /// The rule, or one below it, is to make the node this constant.
    Make(Name),
}

/// A node, the constant that it is made, and the edge and tentacle that make it so.
pub(super) type Making = (usize, Name, [usize; 2]);

pub(super) struct Tentacles<'g> {
    pub grammar: &'g Grammar,
    /// The types of the externals at each tentacle of each nonterminal.
    types: Vec<Vec<Vec<Name>>>,
    /// Whether a derivation may make the node there NULL.
    makes_null: Vec<Vec<bool>>,
}

impl<'g> Tentacles<'g> {
    pub fn new(grammar: &'g Grammar) -> Self {
        let ranks = || grammar.nonterminals().iter().map(|nonterminal| nonterminal.rank);
        let mut types = Vec::from_iter(ranks().map(|rank| vec![Vec::new(); rank]));
        let mut makes_null = Vec::from_iter(ranks().map(|rank| vec![false; rank]));
        let (mut callers, mut todo) = (hashbrown::HashMap::<_, Vec<_>>::new(), Vec::new());
        for rule in grammar.rules() {
            for (at, &node) in rule.body.externals.iter().enumerate() {
                let (ty, known) = (&rule.body.nodes[node].ty, &mut types[rule.head][at]);
                known.extend((!known.contains(ty)).then(|| ty.clone()));
                todo.extend((ty == NULL).then_some([rule.head, at]));
                for (_, tentacle) in grammar.tentacles_on(&rule.body, node) {
                    callers.entry(tentacle).or_default().push([rule.head, at]);
                }
            }
        }
        while let Some(tentacle @ [nonterminal, at]) = todo.pop() {
            makes_null[nonterminal][at] = true;
            todo.extend(callers.remove(&tentacle).unwrap_or_default());
        }
        Self { grammar, types, makes_null }
    }

    pub fn types(&self, [nonterminal, at]: [usize; 2]) -> &[Name] {
        &self.types[nonterminal][at]
    }

    /// `demand`, or none if every rule meets it as it stands.
    pub fn needed(&self, tentacle: [usize; 2], demand: Demand) -> Demand {
        let is_met = |own: &Name| match &demand {
            Demand::None => true,
            Demand::Typed(ty) => own == ty || own == NULL || ty == NULL,
            Demand::Make(constant) => own == constant,
        };
        if self.types(tentacle).iter().all(is_met) { Demand::None } else { demand }
    }

    /// Each way for the edges of `heap` to make constants of the nodes `may`, and NULL of the nodes
    /// `must`.
    pub fn makings(
        &self,
        heap: &Heap,
        may: impl Fn(usize) -> bool,
        must: &[usize],
    ) -> Result<Vec<Vec<Making>>, Error> {
        let mut ways = vec![Vec::new()];
        for node in (0..heap.nodes.len()).filter(|&node| !is_constant(&heap.nodes[node].ty)) {
            let is_forced = must.contains(&node);
            let mut choices = Vec::from_iter((!is_forced).then_some(None));
            for (edge, tentacle @ [nonterminal, at]) in self.grammar.tentacles_on(heap, node) {
                let is_other = |ty: &&Name| is_constant(ty) && *ty != NULL && may(node);
                let null = self.makes_null[nonterminal][at] && (is_forced || may(node));
                let constants = self.types(tentacle).iter().filter(is_other).cloned();
                let constants = constants.chain(null.then_some(NULL.into()));
                choices.extend(constants.map(|constant| Some((node, constant, [edge, at]))));
            }
            limits::MAKINGS.check(ways.len() * choices.len())?;
            let extended = |way: &Vec<Making>| {
                Vec::from_iter(
                    choices.iter().map(|choice| way.iter().chain(choice).cloned().collect()),
                )
            };
            ways = ways.iter().flat_map(extended).collect();
        }
        Ok(ways)
    }
}

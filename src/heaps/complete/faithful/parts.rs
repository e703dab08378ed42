//! The parts of a grammar that share no nonterminal and no selector. Their folds cannot overlap in an
//! edge, so each is completed on its own.

use hashbrown::HashMap;
use indexmap::IndexMap;
use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use super::Found;
use super::language::Definitions;
use crate::heaps::normal_forms::{Piece, assemble};
use crate::{Error, Grammar};

/// A grammar in which a rule has a node without an edge is one part, as such a node overlaps any other.
pub(super) fn split(grammar: &Grammar) -> Result<Vec<Grammar>, Error> {
    let (mut parts, mut owners) = (UnionFind::new(grammar.nonterminals().len()), HashMap::new());
    for rule in grammar.rules() {
        let body = &rule.body;
        if body.tentacles().unique().count() < body.nodes.len() {
            return Ok(vec![grammar.clone()]);
        }
        body.hyperedges.iter().for_each(|edge| _ = parts.union(rule.head, grammar.callee(edge)));
        for selector in &body.selectors {
            parts.union(rule.head, *owners.entry(&selector.label).or_insert(rule.head));
        }
    }
    let mut members = IndexMap::<_, (Vec<_>, Vec<_>)>::new();
    for (x, nonterminal) in grammar.nonterminals().iter().enumerate() {
        members.entry(parts.find(x)).or_default().0.push(nonterminal.clone());
    }
    for rule in grammar.rules() {
        members[&parts.find(rule.head)].1.push((rule.nonterminal().into(), Piece::from(rule)));
    }
    members.into_values().map(|(own, rules)| assemble(&own, rules, Vec::new())).collect()
}

/// The completions of all parts as one. `None` if two of them have chosen the same name.
pub(super) fn unite(input: &Grammar, parts: &[Found]) -> Option<Found> {
    let united = |of: fn(&Found) -> &Grammar| {
        let all = parts.iter().flat_map(|part| of(part).nonterminals());
        all.clone().map(|x| &x.name).all_unique().then_some(())?;
        let place = |name: &str| input.nonterminal(name).unwrap_or(usize::MAX);
        let nonterminals = all.cloned().sorted_by_key(|x| place(&x.name)).collect_vec();
        let rules = parts.iter().flat_map(|part| of(part).rules());
        let rules = rules.sorted_by_key(|rule| place(rule.nonterminal()));
        let rules = rules.map(|rule| (rule.nonterminal().into(), Piece::from(rule)));
        assemble(&nonterminals, rules, Vec::new()).ok()
    };
    Some(Found {
        grammar: united(|part| &part.grammar)?,
        definitions: Definitions::new(united(|part| part.definitions.grammar())?),
        steps: parts.iter().flat_map(|part| part.steps.clone()).collect(),
        obstacle: parts.iter().find_map(|part| part.obstacle.clone()),
    })
}

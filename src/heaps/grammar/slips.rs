//! What has a meaning in a grammar, but is most likely a misspelt name. It gets a warning, and stands
//! in the way of any yes: a rule that never fires conflicts with none, and derives no heap.

use itertools::Itertools;

use super::{Grammar, NULL, Rule};
use crate::Error;
use crate::base::{Name, Spellings, not_the_same, resemble, sounds_null};

pub(super) fn find(grammar: &Grammar) -> Option<Error> {
    let at = |error: Error, has: &dyn Fn(&Rule) -> bool| {
        Some(error.at(grammar.rules().iter().find(|rule| has(rule))?.place().clone()))
    };
    let alphabet = grammar.alphabet();
    let types = || {
        let null = alphabet.types().find(|&ty| sounds_null(ty) && ty != NULL);
        let pair = null.map(|ty| [ty.clone(), NULL.into()]);
        let pair = pair.or_else(|| Spellings::find(alphabet.types())).or_else(|| clash(grammar))?;
        at(not_the_same("type", &pair), &|rule| rule.body.nodes.iter().any(|n| n.ty == pair[0]))
    };
    let selectors = || {
        let pair = Spellings::find(alphabet.selectors())?;
        at(not_the_same("selector", &pair), &|r| {
            r.body.selectors.iter().any(|s| s.label == pair[0])
        })
    };
    let nonterminals = || {
        let pair = Spellings::find(grammar.nonterminals().iter().map(|own| &own.name))?;
        let place = &grammar.nonterminals()[grammar.nonterminal(&pair[0])?].place;
        Some(not_the_same("nonterminal", &pair).at(place.clone()))
    };
    types().or_else(selectors).or_else(nonterminals)
}

/// The type of a node that is on a tentacle which takes only a type that is much like it, and that.
fn clash(grammar: &Grammar) -> Option<[Name; 2]> {
    grammar.alphabet().types().filter(|ty| !super::is_constant(ty)).nth(1)?;
    let calls = grammar.rules().iter().flat_map(|rule| {
        rule.body.hyperedges.iter().flat_map(move |edge| {
            let tentacles = &grammar.typing().tentacles[grammar.callee(edge)];
            edge.nodes.iter().map(|&node| &rule.body.nodes[node].ty).zip(tentacles)
        })
    });
    let clashes = calls.filter(|(ty, taken)| !taken.contains(ty));
    let mut pairs = clashes.flat_map(|(ty, taken)| taken.iter().map(move |own| [ty, own])).unique();
    pairs.find(|[a, b]| resemble(a, b)).map(|pair| pair.map(Name::clone))
}

//! The nonterminals of a predicate. A rule's externals are distinct, so each way in which the
//! parameters are forced to be equal needs a nonterminal of its own.

use indexmap::{IndexMap, IndexSet};

use super::shapes::{Shape, Variant};
use super::{Models, Variables};
use crate::base::{Name, Namer};
use crate::heaps::grammar::{Draft, Folding, Hyperedge};
use crate::heaps::logic::{CONSTANTS, Term};
use crate::{Error, Heap};

impl Variant {
    /// The position of the first parameter of each class. These are the tentacles.
    pub fn tentacles(&self) -> impl Iterator<Item = usize> {
        (0..self.pattern.len()).filter(|&i| !self.pattern[..i].contains(&self.pattern[i]))
    }

    fn has_full_rank(&self) -> bool {
        self.tentacles().count() == self.pattern.len()
    }

    /// Its equalities as text, with `equals` inside each and `and` between them.
    fn equalities(&self, head: &Variables, [equals, and]: [&str; 2]) -> Option<String> {
        let pairs = (CONSTANTS..).zip(&self.pattern).filter(|(own, first)| own != *first);
        let text = |(own, &first): (Term, &Term)| {
            let pair = if first < CONSTANTS { [own, first] } else { [first, own] };
            pair.map(|term| head.node(term).name).join(equals)
        };
        Some(pairs.map(text).collect::<Vec<_>>().join(and)).filter(|text| !text.is_empty())
    }
}

/// The number of the nonterminal for each variant that is not empty.
pub(super) type Nonterminals = IndexMap<Variant, usize>;

/// The nonterminal called `name` has the heaps of the variants that keep all parameters apart. If
/// there are several, as when one has nil for a parameter, it is an alias for them.
pub(super) fn declare(
    draft: &mut Draft,
    namer: &mut Namer,
    name: &Name,
    head: &Variables,
    shapes: &IndexSet<Shape>,
    models: Models,
) -> Result<Nonterminals, Error> {
    let place = &head.place;
    let own = draft.declare(name, head.nodes.len(), place)?;
    let variants: IndexSet<_> = shapes.iter().map(|shape| &shape.variant).collect();
    let is_alias = variants.iter().filter(|v| !v.is_empty && v.has_full_rank()).count() > 1;
    let mut nonterminals = Nonterminals::new();
    for variant in variants {
        let condition = variant.equalities(head, [" = ", " and "]);
        let condition = condition.map(|text| format!(" in which {text}")).unwrap_or_default();
        let refusal = |what: &str| {
            Error::unsupported(format!(
                "a grammar would lose models of `{name}`: {what}{condition}. `entails` takes the \
                 predicates as they are, and --non-empty makes a grammar of their non-empty heaps"
            ))
            .at(place.clone())
        };
        let lose = |draft: &mut Draft, what: &str, remedy: &str| {
            draft.warnings.push(format!(
                "{place}: the nonterminal `{name}` lacks {what}{condition}; {remedy}"
            ));
            if models == Models::All { Err(refusal(what)) } else { Ok(()) }
        };
        if variant.is_empty {
            lose(draft, "the empty heap", "its callers have rules for that case")?;
            continue;
        } else if variant.has_full_rank() && !is_alias {
            nonterminals.insert(variant.clone(), own);
            continue;
        }
        let suffix = variant.equalities(head, ["_is_", "_"]).unwrap_or_else(|| "distinct".into());
        let label = namer.fresh(&format!("{name}_{suffix}"));
        let number = draft.declare(&label, variant.tentacles().count(), place)?;
        nonterminals.insert(variant.clone(), number);
        if variant.has_full_rank() {
            let nodes = variant.pattern.iter().map(|&term| head.node(term)).collect();
            let edge = Hyperedge { label, nodes: variant.tentacles().collect() };
            let externals = edge.nodes.clone();
            let body = Heap { nodes, externals, hyperedges: vec![edge], ..Heap::default() };
            let added = draft.add_rule(own, body, Folding::Never, place.clone());
            added.map_err(|flaw| flaw.error.at(place.clone()))?;
        } else {
            lose(draft, "the heaps", &format!("they are `{label}`"))?;
            let loss = format!(
                "the nonterminal `{name}` lacks the heaps{condition}, so they would not be compared"
            );
            draft.losses.push(Error::unsupported(loss).at(place.clone()));
        }
    }
    Ok(nonterminals)
}

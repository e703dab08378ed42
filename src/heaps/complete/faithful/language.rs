//! Proves that a completion has the languages of its input.

use super::PROOF_STEPS;
use crate::base::Budget;
use crate::heaps::entail::{Inclusion, Prover, Validity};
use crate::heaps::normal_forms::HeapSet;
use crate::{Grammar, Heap};

/// Whether each heap of `body` is one of the nonterminal `name` in `grammar`.
pub(super) fn follows(
    grammar: &Grammar,
    name: &str,
    body: &Heap,
    budget: &mut Budget,
) -> Inclusion {
    let handle = Heap::handle(&name.into(), body.external_nodes());
    Prover::new(grammar).includes(body, &handle, budget)
}

/// The proof goes by way of `definitions`, which has the nonterminals of `output` but fewer rules.
pub(super) fn prove(
    [input, output, definitions]: [&Grammar; 3],
    budget: &Budget,
) -> Result<(), String> {
    let ranks = |grammar: &Grammar| {
        std::collections::BTreeMap::from_iter(
            grammar.nonterminals().iter().map(|x| (x.name.clone(), x.rank)),
        )
    };
    let (old, new) = (ranks(input), ranks(output));
    if new != ranks(definitions) || old.iter().any(|(name, rank)| new.get(name) != Some(rank)) {
        return Err("the result lacks a nonterminal".to_owned());
    }
    // A grammar whose rules all hold in another has no larger languages than that.
    for (from, to) in [(output, definitions), (definitions, output)] {
        let mut known = HeapSet::default();
        to.rules().iter().for_each(|rule| _ = known.insert(rule.head, &rule.body));
        for rule in from.rules() {
            let head = to.nonterminal(rule.nonterminal()).expect("both have the same nonterminals");
            let mut budget = budget.with_steps(PROOF_STEPS);
            if known.insert(head, &rule.body).1
                && !matches!(
                    follows(to, rule.nonterminal(), &rule.body, &mut budget),
                    Inclusion::Holds(_)
                )
            {
                return Err(format!("it is not proved that {rule} keeps the language"));
            }
        }
    }
    match input.equivalence_within(definitions, budget.with_steps(PROOF_STEPS)).verdict() {
        Validity::Valid => Ok(()),
        _ if old.is_empty() => Ok(()),
        Validity::Invalid => Err("a language has changed".to_owned()),
        _ => Err("it is not proved that the languages are the same".to_owned()),
    }
}

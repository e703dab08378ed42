//! Refusals of ill-typed rules: those with a node on a tentacle where some rule has another type.
//!
//! Such a rule takes that other rule only if the node is NULL. A rule can make a node NULL, but
//! none can ask that something else does, so some results cannot be written.

use crate::heaps::grammar::is_constant;
use crate::{Error, Grammar, Rule};

pub(super) fn only_at_null(rule: &Rule, tentacle: usize) -> Error {
    let message = format!(
        "{} is ill-typed: it puts its external {} on a tentacle of another type, and so has heaps \
         only for null there, which is not supported",
        rule.name(),
        tentacle + 1
    );
    Error::unsupported(message).at(rule.place().clone())
}

pub(super) fn in_a_case() -> Error {
    Error::unsupported(
        "a case is ill-typed: it has a node on a tentacle of another type, and holds only if another \
         edge makes that node null, which is not supported",
    )
}

/// Refuses an ill-typed rule, unless it is an alias's.
pub(super) fn require_none(grammar: &Grammar) -> Result<(), Error> {
    let aliases = grammar.aliases();
    let clashes = |Rule { head, body, .. }: &&Rule| {
        let mut tentacles = (body.hyperedges.iter()).flat_map(|edge| {
            edge.nodes.iter().zip(&grammar.typing().tentacles[grammar.callee(edge)])
        });
        !aliases[*head]
            && tentacles.any(|(&node, types)| {
                let own = &body.nodes[node].ty;
                !is_constant(own) && types.iter().any(|ty| ty != own && !is_constant(ty))
            })
    };
    let Some(rule) = grammar.rules().iter().find(clashes) else { return Ok(()) };
    let message = "this rule is ill-typed: it has an external on a tentacle of another type, and \
                   null at that external and at another, which is not supported";
    Err(Error::unsupported(message).at(rule.place().clone()))
}

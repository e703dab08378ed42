//! A grammar as an `.hrg` file.

use crate::base::{DEFAULT_TYPE, Quoted};
use crate::heaps::grammar::text::{mark, rule_line};
use crate::heaps::grammar::{NULL, Nonterminal, TentacleTypes};
use crate::io::formats::require_no_blocked;
use crate::{Error, Grammar, Rule};

pub(crate) fn write_grammar(grammar: &Grammar) -> Result<String, Error> {
    require_no_blocked(grammar, ".hrg")?;
    let nonterminals = grammar.nonterminals();
    let mut has_rules = vec![false; nonterminals.len()];
    grammar.rules().iter().for_each(|rule| has_rules[rule.head] = true);
    let mut lines = Vec::from_iter(nonterminals.is_empty().then(|| "empty".to_owned()));
    for (number, Nonterminal { name, rank, declared, .. }) in nonterminals.iter().enumerate() {
        if !has_rules[number] || *declared == Some(0) {
            let tentacle = |i| format!("{}x{}", mark(grammar.reduction(number), i), i + 1);
            let tentacles: Vec<_> = (0..*rank).map(tentacle).collect();
            lines.push(format!("declare {}({})", Quoted(name), tentacles.join(",")));
        }
    }
    let mut nodes = grammar.rules().iter().flat_map(|rule| &rule.body.nodes);
    let has_types = nodes.any(|node| node.ty != DEFAULT_TYPE && node.ty != NULL);
    for rule in grammar.rules() {
        let implied = implied_types(grammar, rule)?;
        let typed =
            |node: usize| has_types && (!implied[node] || rule.body.externals.contains(&node));
        lines.push(rule_line(rule, nonterminals[rule.head].declared.unwrap_or(0), typed));
    }
    Ok(lines.join("\n") + "\n")
}

/// Which nodes of `rule` are on tentacles that leave them no other type.
fn implied_types(grammar: &Grammar, rule: &Rule) -> Result<Vec<bool>, Error> {
    let mut implied = vec![None; rule.body.nodes.len()];
    for edge in &rule.body.hyperedges {
        let nonterminal = grammar.nonterminal(&edge.label).expect("the grammar defines its edges");
        let tentacles: &[TentacleTypes] = &grammar.typing().tentacles[nonterminal];
        for (types, &node) in tentacles.iter().zip(&edge.nodes) {
            let (label, ty) = (&edge.label, &rule.body.nodes[node].ty);
            if !(types.is_empty() || types.contains(ty) || ty == NULL) {
                let message = format!(
                    ".hrg cannot hold this rule: it has `{label}` on a node of type `{ty}`, \
                     where the rules of `{label}` have `{}`",
                    types[0]
                );
                return Err(Error::unsupported(message).at(rule.place().clone()));
            }
            *implied[node].get_or_insert(true) &= types.len() == 1;
        }
    }
    Ok(implied.into_iter().map(|implied| implied == Some(true)).collect())
}

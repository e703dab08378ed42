//! Writes only what Attestor's own parser reads, and refuses the rest.

use crate::base::Name;
use crate::heaps::grammar::{Folding, NULL};
use crate::io::formats::{annotation_warning, require_no_blocked};
use crate::{Error, Grammar, Rule};

fn cannot_hold(what: impl std::fmt::Display) -> Error {
    Error::unsupported(format!(".sid cannot hold {what}; .hrg and .json can"))
}

pub(crate) fn write_grammar(
    grammar: &Grammar,
    warnings: &mut Vec<String>,
) -> Result<String, Error> {
    require_no_blocked(grammar, ".sid")?;
    if grammar.nonterminals().is_empty() {
        return Err(cannot_hold("a grammar with no rules"));
    }
    let mut cases = vec![Vec::new(); grammar.nonterminals().len()];
    for rule in grammar.rules() {
        let case = case(rule, grammar.reduction(rule.head));
        cases[rule.head].push(case.map_err(|error| error.at(rule.place().clone()))?);
    }
    let mut definitions = Vec::new();
    for (nonterminal, cases) in grammar.nonterminals().iter().zip(cases) {
        if cases.is_empty() {
            let error = cannot_hold(format_args!("`{}`, which has no rules", nonterminal.name));
            return Err(error.at(nonterminal.place.clone()));
        }
        // Rules whose externals differ in type need heads of their own.
        for cases in cases.chunk_by(|a, b| a.0 == b.0) {
            let bodies: String = cases.iter().map(|(_, body)| format!("\n  <= {body}")).collect();
            definitions.push(format!("{}{bodies};\n", cases[0].0));
        }
    }
    warnings.extend(annotation_warning(grammar, ".sid"));
    Ok(definitions.join("\n"))
}

/// The head and the formula of one rule.
fn case(rule: &Rule, reduction: u32) -> Result<(String, String), Error> {
    if rule.folding != Folding::All {
        return Err(cannot_hold("`abstraction` limits (`unfold` and `only`)"));
    } else if rule.body.externals.is_empty() {
        return Err(cannot_hold("a nonterminal of rank 0"));
    } else if rule.body.edge_count() == 0 {
        return Err(cannot_hold("a rule with no edge"));
    }
    // All cases of a predicate share its parameters, so they must name them alike.
    let mut body = rule.body.clone();
    for node in &mut body.nodes {
        node.name = Name::new_static(if node.ty == NULL { "nil" } else { "" });
    }
    body.name_nodes();
    let name = |node: usize| body.nodes[node].name.as_str();
    let declaration =
        |node: usize| Ok(format!("{}{{{}}}", name(node), word(&body.nodes[node].ty, "type", "")?));

    let parameter = |(i, &node): (usize, &usize)| {
        Ok(format!("{}{}", if reduction >> i & 1 == 1 { "!" } else { "" }, declaration(node)?))
    };
    let parameters =
        body.externals.iter().enumerate().map(parameter).collect::<Result<Vec<_>, Error>>()?;
    let head =
        format!("{}({})", word(rule.nonterminal(), "nonterminal", "")?, parameters.join(", "));

    let mut atoms = Vec::new();
    for s in &body.selectors {
        atoms.push(format!(
            "{}.{} -> {}",
            name(s.source),
            word(&s.label, "selector", "_")?,
            name(s.target)
        ));
    }
    for edge in &body.hyperedges {
        let nodes: Vec<_> = edge.nodes.iter().map(|&node| name(node)).collect();
        atoms.push(format!("{}({})", edge.label, nodes.join(", ")));
    }
    let inner = (0..body.nodes.len()).filter(|node| !body.externals.contains(node));
    let mut parts = inner.map(declaration).collect::<Result<Vec<_>, Error>>()?;
    parts.push(atoms.join(" * "));
    Ok((head, parts.join(" | ")))
}

/// `name`, if Attestor can read it: ASCII letters, digits and `extra`, and no keyword among them.
fn word<'a>(name: &'a str, kind: &str, extra: &str) -> Result<&'a str, Error> {
    let mut runs_of_letters = name.split(|c: char| !c.is_ascii_alphabetic());
    if runs_of_letters.any(|run| run == "null" || run == "emp") {
        Err(cannot_hold(format_args!("the {kind} `{name}`, in which Attestor sees a keyword")))
    } else if let Some(c) = name.chars().find(|&c| !c.is_ascii_alphanumeric() && !extra.contains(c))
    {
        Err(cannot_hold(format_args!("the {kind} `{name}`, since Attestor reads no `{c}` there")))
    } else {
        Ok(name)
    }
}

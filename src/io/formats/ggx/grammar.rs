//! The reversed grammar for AGG, encoded as in section 4.3.3 of the thesis.
//!
//! AGG has no hyperedges, so a nonterminal edge becomes a node with one edge for each tentacle, typed
//! by its index. It matches injectively, so each merged instance becomes a rule.

use super::write::{Contents, Graph, Kind, Span, Types};
use crate::base::Name;
use crate::heaps::grammar::{MergePattern, NULL};
use crate::io::formats::require_no_blocked;
use crate::{Error, Grammar, Rule};

pub(crate) fn write_grammar(
    grammar: &Grammar,
    warnings: &mut Vec<String>,
) -> Result<String, Error> {
    require_no_blocked(grammar, ".ggx")?;
    let mut contents = Contents::new(vec!["injective", "dangling", "identification"]);
    for (number, rule) in grammar.rules().iter().enumerate() {
        let placed = |error: Error| error.at(rule.place().clone());
        for merge in grammar.merges(number).map_err(placed)? {
            contents.add_rule(|types| reverse(rule, &merge, types)).map_err(placed)?;
        }
    }
    if contents.types.contains(&(Kind::Node, Name::new_static(NULL))) {
        warnings.push("in AGG an external node matches only its own type, and never NULL".into());
    }
    let text = contents.write(warnings);
    let mut selectors = grammar.rules().iter().flat_map(|rule| &rule.body.selectors);
    if selectors.any(|selector| selector.annotation.is_some()) {
        warnings.push(".ggx cannot hold the annotations of selectors, so they are left out".into());
    }
    Ok(text)
}

fn reverse(rule: &Rule, merge: &MergePattern, types: &mut Types) -> Span {
    let mut ty = |kind, name: &str| types.insert_full((kind, name.into())).0;
    let (body, mut left) = (&rule.body, Graph::default());
    let mut image = vec![usize::MAX; body.nodes.len()];
    for (&node, &class) in body.externals.iter().zip(&merge.0) {
        image[node] = class.into();
        if image[node] == left.nodes.len() {
            left.nodes.push(ty(Kind::Node, &body.nodes[node].ty));
        }
    }
    let others = (0..body.nodes.len()).filter(|node| !body.externals.contains(node));
    let (inner, constants): (Vec<_>, Vec<_>) = others.partition(|&node| body.is_inner(node));
    let kept = left.nodes.len() + constants.len();
    for node in constants.into_iter().chain(inner) {
        image[node] = left.nodes.len();
        left.nodes.push(ty(Kind::Node, &body.nodes[node].ty));
    }
    for selector in &body.selectors {
        let label = ty(Kind::Selector, &selector.label);
        left.edges.push([label, image[selector.source], image[selector.target]]);
    }
    let mut right = Graph { nodes: left.nodes[..kept].to_vec(), edges: Vec::new() };
    let mut hyperedge = |graph: &mut Graph, label: &str, nodes: &[usize]| {
        let own = graph.nodes.len();
        graph.nodes.push(ty(Kind::Nonterminal, label));
        for (index, &node) in nodes.iter().enumerate() {
            graph.edges.push([ty(Kind::Tentacle, &index.to_string()), own, image[node]]);
        }
    };
    body.hyperedges.iter().for_each(|edge| hyperedge(&mut left, &edge.label, &edge.nodes));
    hyperedge(&mut right, rule.nonterminal(), &body.externals);
    let merges = (0..).zip(&merge.0).any(|(position, &class)| position != class);
    let name = if merges { format!("{}{:?}", rule.name(), merge.0) } else { rule.name() };
    Span {
        name,
        left,
        right: (right, (0..kept).map(|node| [node; 2]).collect()),
        forbidden: Vec::new(),
    }
}

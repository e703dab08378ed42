//! Writes Attestor's JSON.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::schema::{self, Abstraction, Keyword};
use crate::base::Name;
use crate::heaps::grammar::{Folding, Nonterminal};
use crate::{Grammar, Heap};

/// A nonterminal and its rules. A file is a list of these.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    nonterminal: Name,
    rank: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    reduction_tentacles: Option<Vec<bool>>,
    rules: Vec<schema::Graph>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    blocked: Vec<schema::Graph>,
}

impl Serialize for Heap {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        graph(self).serialize(serializer)
    }
}

fn graph(heap: &Heap) -> schema::Graph {
    let groups = heap.nodes.chunk_by(|a, b| a == b && a.name.is_empty());
    let nodes = groups.map(|group| schema::Nodes {
        ty: group[0].ty.clone(),
        number: group.len(),
        name: Some(group[0].name.clone()).filter(|name| !name.is_empty()),
        unknown: Default::default(),
    });
    let variables =
        heap.variables.iter().map(|v| schema::Variable { name: v.name.clone(), target: v.target });
    let selectors = heap.selectors.iter().map(|selector| schema::Selector {
        label: selector.label.clone(),
        annotation: selector.annotation.clone(),
        origin: selector.source,
        target: selector.target,
    });
    let hyperedges = heap.hyperedges.iter().map(|edge| schema::Hyperedge {
        label: edge.label.clone(),
        tentacles: edge.nodes.clone(),
        index: Vec::new(),
    });
    schema::Graph {
        nodes: nodes.collect(),
        externals: heap.externals.clone(),
        variables: variables.collect(),
        selectors: selectors.collect(),
        hyperedges: hyperedges.collect(),
        ..schema::Graph::default()
    }
}

pub(crate) fn write_grammar(grammar: &Grammar) -> String {
    let entry = |nonterminal: &Nonterminal| Entry {
        nonterminal: nonterminal.name.clone(),
        rank: nonterminal.rank,
        reduction_tentacles: nonterminal.marks(),
        rules: Vec::new(),
        blocked: Vec::new(),
    };
    let mut entries: Vec<_> = grammar.nonterminals().iter().map(entry).collect();
    for rule in grammar.rules() {
        let abstraction = match &rule.folding {
            Folding::All => None,
            Folding::Never => Some(Abstraction::Keyword(Keyword::None)),
            Folding::Only(patterns) => Some(Abstraction::Only(patterns.clone())),
        };
        entries[rule.head].rules.push(schema::Graph { abstraction, ..graph(&rule.body) });
    }
    if let Some(first) = entries.first_mut() {
        first.blocked = grammar.blocked().iter().map(graph).collect();
    }
    let text = match grammar.is_plain() {
        true => serde_json::to_string_pretty(&entries),
        false => serde_json::to_string_pretty(&BTreeMap::from([(schema::LIMITED, entries)])),
    };
    text.expect("all keys are strings") + "\n"
}

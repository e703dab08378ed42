//! Writes Attestor's JSON.

use serde::{Serialize, Serializer};

use super::schema::{self, Abstraction, Entry, Keyword};
use crate::heap::{Folding, Nonterminal};
use crate::{Grammar, Heap};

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

pub(in crate::formats) fn write_grammar(grammar: &Grammar) -> String {
    let entries =
        grammar.nonterminals().iter().map(|Nonterminal { name, rank, declared, .. }| Entry {
            nonterminal: name,
            rank: *rank,
            reduction_tentacles: declared
                .map(|bits| (0..*rank).map(|i| bits >> i & 1 == 1).collect()),
            index: Vec::new(),
            rules: Vec::new(),
            blocked: Vec::new(),
            unknown: Default::default(),
        });
    let mut entries: Vec<_> = entries.collect();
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
    serde_json::to_string_pretty(&entries).expect("all keys are strings") + "\n"
}

//! Heaps and rules in the notation of `.hrg`, which messages use too.

use std::fmt;

use super::{Folding, Grammar, Heap, NULL, Rule};
use crate::base::{DEFAULT_TYPE, Quoted, in_quotes, sounds_empty, sounds_null};

fn node_name(name: &str) -> String {
    if sounds_null(name) || sounds_empty(name) { in_quotes(name) } else { Quoted(name).to_string() }
}

struct Printer<'a> {
    heap: &'a Heap,
    /// The nodes whose type is to be written where they first occur.
    typed: Vec<bool>,
    seen: Vec<bool>,
}

impl<'a> Printer<'a> {
    fn new(heap: &'a Heap, typed: impl Fn(usize) -> bool) -> Self {
        let nodes = heap.nodes.len();
        Self { heap, typed: (0..nodes).map(typed).collect(), seen: vec![false; nodes] }
    }

    fn node(&mut self, number: usize) -> String {
        let node = &self.heap.nodes[number];
        match std::mem::replace(&mut self.seen[number], true) {
            _ if node.ty == NULL => "null".to_owned(),
            false if self.typed[number] => {
                format!("{}:{}", node_name(&node.name), Quoted(&node.ty))
            }
            _ => node_name(&node.name),
        }
    }

    /// `label(nodes)`, with a `!` at each position in `marks`.
    fn edge(&mut self, label: &str, nodes: &[usize], marks: u32) -> String {
        let node = |(i, &node): (usize, &usize)| format!("{}{}", mark(marks, i), self.node(node));
        format!(
            "{}({})",
            Quoted(label),
            nodes.iter().enumerate().map(node).collect::<Vec<_>>().join(",")
        )
    }

    /// The variables, the edges, and the nodes that have not occurred.
    fn items(&mut self) -> Vec<String> {
        let (heap, mut items) = (self.heap, Vec::new());
        for variable in &heap.variables {
            items.push(format!("@{}={}", Quoted(&variable.name), self.node(variable.target)));
        }
        for selector in &heap.selectors {
            let note = selector.annotation.as_deref().map(in_quotes);
            let note = note.map(|note| format!("[{note}]")).unwrap_or_default();
            let (source, target) = (self.node(selector.source), self.node(selector.target));
            items.push(format!("{source}.{}{note}={target}", Quoted(&selector.label)));
        }
        items.extend(heap.hyperedges.iter().map(|edge| self.edge(&edge.label, &edge.nodes, 0)));
        for node in 0..heap.nodes.len() {
            if !self.seen[node] {
                items.push(self.node(node));
            }
        }
        items
    }

    /// A heap on its own. A variable pins a node just as being external does.
    fn heap(mut self) -> String {
        let externals = (1..).zip(&self.heap.externals);
        let mut items: Vec<_> =
            externals.map(|(i, &node)| format!("@external{i}={}", self.node(node))).collect();
        items.extend(self.items());
        // Every heap has NULL, so this is a way to write the one with nothing else.
        if items.is_empty() { "null".to_owned() } else { items.join(" ") }
    }
}

pub(crate) fn mark(marks: u32, position: usize) -> &'static str {
    if marks >> position & 1 == 1 { "!" } else { "" }
}

impl fmt::Display for Heap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(
            &Printer::new(&self.clone().named(), |node| self.nodes[node].ty != DEFAULT_TYPE).heap(),
        )
    }
}

impl Grammar {
    /// `heap` in `.hrg` notation, with just the types that [`parse_heap`](Self::parse_heap) needs
    /// to read it back.
    pub fn write_heap(&self, heap: &Heap) -> String {
        let expected = self.expected_types(heap);
        Printer::new(&heap.clone().named(), |node| expected[node] != Ok(&heap.nodes[node].ty))
            .heap()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&rule_line(self, 0, |_| false))
    }
}

impl Rule {
    /// `L(a,b) ->`, with a word on how the rule may fold if that is limited.
    pub(crate) fn head_text(&self) -> String {
        let mut body = self.body.clone();
        body.name_nodes();
        let head = Printer::new(&body, |_| false).edge(self.nonterminal(), &body.externals, 0);
        match &self.folding {
            Folding::All => format!("{head} ->"),
            Folding::Never => format!("unfold {head} ->"),
            Folding::Only(patterns) => format!("{head}, only {} ->", serde_json::json!(patterns)),
        }
    }
}

/// With a `!` at each position in `marks`, and the types of the nodes that are `typed`.
pub(crate) fn rule_line(rule: &Rule, marks: u32, typed: impl Fn(usize) -> bool) -> String {
    let mut body = rule.body.clone();
    body.name_nodes();
    let mut printer = Printer::new(&body, typed);
    let mut words = vec![printer.edge(rule.nonterminal(), &body.externals, marks), "->".to_owned()];
    words.extend(printer.items());
    match &rule.folding {
        Folding::All => {}
        Folding::Never => words.insert(0, "unfold".to_owned()),
        Folding::Only(patterns) => words.push(format!("only {}", serde_json::json!(patterns))),
    }
    words.join(" ")
}

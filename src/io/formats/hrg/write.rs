//! Grammars, rules and heaps as `.hrg` text.

use std::fmt;

use unicode_ident::{is_xid_continue, is_xid_start};

use crate::base::names::{DEFAULT_TYPE, sounds_empty, sounds_null};
use crate::heaps::grammar::{Folding, NULL, Nonterminal, TentacleTypes};
use crate::io::formats::require_no_blocked;
use crate::{Error, Grammar, Heap, Rule};

/// A name, in quotes unless it is an identifier.
pub(in crate::io::formats) struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let starts_well = self.0.starts_with(|c| c == '_' || is_xid_start(c));
        if starts_well && self.0.chars().all(is_xid_continue) && self.0 != "null" {
            return f.write_str(self.0);
        }
        f.write_str(&in_quotes(self.0))
    }
}

/// As in JSON, which leaves some control characters as they are.
pub(in crate::io::formats) fn in_quotes(text: &str) -> String {
    let escape =
        |c: char| if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    serde_json::Value::from(text).to_string().chars().map(escape).collect()
}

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

fn mark(marks: u32, position: usize) -> &'static str {
    if marks >> position & 1 == 1 { "!" } else { "" }
}

impl fmt::Display for Heap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(
            &Printer::new(&self.clone().named(), |node| self.nodes[node].ty != DEFAULT_TYPE).heap(),
        )
    }
}

pub(in crate::io::formats) fn write_heap(grammar: &Grammar, heap: &Heap) -> String {
    let expected = grammar.expected_types(heap);
    Printer::new(&heap.clone().named(), |node| expected[node] != Ok(&heap.nodes[node].ty)).heap()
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

fn rule_line(rule: &Rule, marks: u32, typed: impl Fn(usize) -> bool) -> String {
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

pub(in crate::io::formats) fn write_grammar(grammar: &Grammar) -> Result<String, Error> {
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

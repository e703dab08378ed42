//! Graphs and rules in the notations of `.gts` and GP 2, which messages use too.

use std::fmt;

use hashbrown::HashSet;
use itertools::Itertools;

use super::host_graph::{Notation, ShownEdge};
use super::plain::{Clause, Domain, Identify, Named, Rule, Semantics, Start};
use crate::base::{DEFAULT_TYPE, Quoted, in_quotes, sounds_empty};
use crate::kernel::codes::Value;
use crate::kernel::graph::{Host, Item};
use crate::{HostGraph, System};

/// The words that name an isolated node only in quotes: the keywords, and what people take for such.
pub(crate) const RESERVED: [&str; 11] = [
    "start", "rule", "unless", "drop", "matching", "identify", "dangling", "not", "and", "or", "if",
];

pub(crate) fn is_reserved(word: &str) -> bool {
    RESERVED.iter().any(|reserved| reserved.eq_ignore_ascii_case(word))
}

impl fmt::Display for HostGraph {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.notation == Notation::Gts {
            return f.write_str(&self.gts_items(false, |_| false));
        }
        f.write_str("[")?;
        for node in &self.nodes {
            let root = if node.is_root { "(R)" } else { "" };
            write!(f, " ({}{root}, {})", node.name, node.label)?;
        }
        f.write_str(" |")?;
        for (number, edge) in self.edges.iter().enumerate() {
            let [source, target] = [0, 1].map(|end| &self.nodes[edge.nodes[end]].name);
            write!(f, " ({number}, {source}, {target}, {})", edge.label)?;
        }
        f.write_str(" ]")
    }
}

impl HostGraph {
    /// The edges, and the nodes that they leave out. A node for which `is_known` holds needs no
    /// type and no mention. With `is_mixed`, even the type `Node` is written.
    pub(crate) fn gts_items(&self, is_mixed: bool, is_known: impl Fn(usize) -> bool) -> String {
        let mut seen = Vec::from_iter((0..self.nodes.len()).map(is_known));
        let labels = HashSet::<_>::from_iter(
            self.edges.iter().filter(|e| e.nodes.is_empty()).map(|e| &e.label),
        );
        let mut node = |number: usize, is_needed: bool| {
            let (node, is_new) = (&self.nodes[number], !std::mem::replace(&mut seen[number], true));
            let name = node_name(&node.name);
            match is_new && (is_mixed || node.label != DEFAULT_TYPE) {
                true => Some(format!("{name}:{}", Quoted(&node.label))),
                false if is_needed => Some(name),
                // Alone, its name might be taken for a label.
                false => is_new.then(|| {
                    if labels.contains(&node.name) { in_quotes(&node.name) } else { name }
                }),
            }
        };
        let mut items = Vec::new();
        let (edges, attributes) = self.edges.split_at(self.edges.len() - self.attributes);
        for edge in edges {
            let ends = edge.nodes.iter().filter_map(|&end| node(end, true)).join(",");
            items.push(format!("{}({ends})", Quoted(&edge.label)));
        }
        items.extend((0..self.nodes.len()).filter_map(|number| node(number, false)));
        let attribute = |own: &ShownEdge| {
            format!("{}.{}", node_name(&self.nodes[own.nodes[0]].name), own.label)
        };
        items.extend(attributes.iter().map(attribute));
        items.join(" ")
    }

    /// The node or edge with this `id`, if there is one.
    pub(crate) fn item_text(&self, item: Item) -> Option<String> {
        Some(match item {
            Item::Node(id) => node_name(&self.nodes.iter().find(|node| node.id == id)?.name),
            Item::Edge(id) => {
                let edge = self.edges.iter().find(|edge| edge.id == id)?;
                let mut ends = edge.nodes.iter().map(|&end| node_name(&self.nodes[end].name));
                format!("{}({})", Quoted(&edge.label), ends.join(","))
            }
        })
    }
}

fn node_name(name: &str) -> String {
    if is_reserved(name) || sounds_empty(name) { in_quotes(name) } else { Quoted(name).to_string() }
}

impl Semantics {
    /// The lines of `.gts` that say so.
    pub fn statements(self) -> impl Iterator<Item = String> {
        let all = [
            (self.injective, "matching injective"),
            (self.identify == Identify::Edges, "identify edges"),
            (self.identify == Identify::All && !self.is_simple, "identify all"),
            (self.is_simple, "edges simple"),
            (self.deletes_dangling, "dangling delete"),
        ];
        all.into_iter().filter(|line| line.0).map(|line| line.1.to_owned())
    }
}

impl System {
    /// `name = value`
    pub(crate) fn attribute_text(&self, name: u32, value: &Value) -> String {
        let domain = self.schema.declared.as_ref().map(|own| own.domains[name as usize]);
        let value = match (value, domain) {
            (Value::Text(text), _) => in_quotes(text),
            // As short as it can be and still stand for the same float.
            (Value::Real(bits), Some(Domain::Real(32))) => Value::real(
                (f64::from_bits(*bits) as f32).to_string().parse().expect("it is a number"),
            )
            .to_string(),
            _ => value.to_string(),
        };
        format!("{} = {value}", self.alphabet.attributes[name as usize])
    }

    pub(crate) fn show_start(&self, Start { graph, attributes, .. }: &Start) -> HostGraph {
        let texts =
            attributes.iter().map(|(own, value)| (own.node, self.attribute_text(own.name, value)));
        self.alphabet.show(&graph.host(), &graph.names).with_attributes(texts)
    }

    /// A `rule` line without that word and the name, and its `unless` lines. A positive condition follows `given`.
    pub(crate) fn rule_text(&self, rule: &Rule) -> String {
        let part = |whole: &Named, leave_out: &dyn Fn(&mut Host), are_known: bool| {
            let mut host = whole.host();
            leave_out(&mut host);
            let graph = self.alphabet.show(&host, &whole.names);
            graph.gts_items(self.alphabet.types.len() > 1, |node| {
                let id = graph.nodes[node].id as usize;
                are_known && rule.left.colors().get(id) == Some(&whole.graph.colors()[id])
            })
        };
        let left =
            part(&rule.whole, &|host| rule.created().for_each(|item| host.remove(item)), false);
        let right = part(
            &rule.whole,
            &|host| rule.deleted.iter().for_each(|&item| host.remove(item)),
            true,
        );
        let dropped =
            (0..).zip(&rule.whole.names).filter(|&(node, _)| rule.deletes(Item::Node(node)));
        let dropped = dropped.map(|(_, name)| node_name(name)).join(" ");
        let updates = rule.data.updates.iter().map(|own| &own.1.text).join(" ");
        let guards = |all: &[Clause]| all.iter().map(|own| format!("if {}", own.text)).join(" ");
        let drop = if dropped.is_empty() { "" } else { "drop" };
        let words: [&str; 7] =
            [&left, "=>", &right, &updates, drop, &dropped, &guards(&rule.data.guards)];
        let mut text = words.iter().filter(|word| !word.is_empty()).join(" ");
        for [a, b] in rule.merges.iter().map(|pair| pair.map(|at| &rule.whole.names[at as usize])) {
            text += &format!(", and {b} is merged into {a}");
        }
        let forbidden = rule.forbidden.iter().map(|own| ("unless", own));
        for (word, condition) in forbidden.chain(rule.required.iter().map(|own| ("given", own))) {
            let leave_out =
                |host: &mut Host| (0..rule.bounds().edges).for_each(|edge| host.remove_edge(edge));
            let items =
                [part(&condition.whole, &leave_out, true), guards(&condition.guards)].join(" ");
            text += format!("\n  {word} {}", items.trim()).trim_end();
        }
        text
    }
}

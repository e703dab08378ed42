//! Graphs, rules and systems as in `.gts`.

use hashbrown::HashSet;
use itertools::Itertools;

use super::RESERVED;
use crate::formats::hrg::Quoted;
use crate::graph::{Host, Item};
use crate::names::DEFAULT_TYPE;
use crate::system::{Identify, Named, Rule};
use crate::{HostGraph, System};

impl HostGraph {
    /// The edges, and the nodes that they leave out. A node for which `is_known` holds needs no
    /// type and no mention.
    pub(in crate::formats) fn gts_items(&self, is_known: impl Fn(usize) -> bool) -> String {
        let mut seen = Vec::from_iter((0..self.nodes.len()).map(is_known));
        let mut node = |number: usize, is_needed: bool| {
            let (node, is_new) = (&self.nodes[number], !std::mem::replace(&mut seen[number], true));
            let name = node_name(&node.name);
            match is_new && node.label != DEFAULT_TYPE {
                true => Some(format!("{name}:{}", Quoted(&node.label))),
                false => (is_new || is_needed).then_some(name),
            }
        };
        let mut items = Vec::new();
        for edge in &self.edges {
            let ends = edge.nodes.iter().filter_map(|&end| node(end, true)).join(",");
            items.push(format!("{}({ends})", Quoted(&edge.label)));
        }
        items.extend((0..self.nodes.len()).filter_map(|number| node(number, false)));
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
    if RESERVED.contains(&name) { format!("{name:?}") } else { Quoted(name).to_string() }
}

impl System {
    /// A `rule` line without that word and the name, and its `unless` lines.
    pub(crate) fn rule_text(&self, rule: &Rule) -> String {
        let left_nodes = rule.left.node_count();
        let part = |whole: &Named, leave_out: &dyn Fn(&mut Host), are_known: bool| {
            let mut host = whole.host();
            leave_out(&mut host);
            let graph = self.alphabet.show(&host, &whole.names);
            graph.gts_items(|node| are_known && (graph.nodes[node].id as usize) < left_nodes)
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
        let words: [&str; 5] =
            [&left, "=>", &right, if dropped.is_empty() { "" } else { "drop" }, &dropped];
        let mut text = words.iter().filter(|word| !word.is_empty()).join(" ");
        for forbidden in &rule.forbidden {
            let leave_out =
                |host: &mut Host| (0..rule.bounds().edges).for_each(|edge| host.remove_edge(edge));
            text += format!("\n  unless {}", part(&forbidden.whole, &leave_out, true)).trim_end();
        }
        text
    }
}

pub(in crate::formats) fn write_system(system: &System, warnings: &mut Vec<String>) -> String {
    let semantics = system.semantics;
    let options = [
        (semantics.injective, "matching injective"),
        (semantics.identify == Identify::Edges, "identify edges"),
        (semantics.identify == Identify::All, "identify all"),
        (semantics.deletes_dangling, "dangling delete"),
    ];
    let options = options.into_iter().filter(|option| option.0).map(|option| option.1.to_owned());
    let starts = system.starts.iter().map(|start| {
        format!("start {}", system.alphabet.show(&start.graph.host(), &start.graph.names))
    });
    let rules = system
        .rules
        .iter()
        .map(|rule| format!("rule {}: {}", Quoted(&rule.name), system.rule_text(rule)));
    if system.type_graph.is_some() {
        warnings
            .push(".gts has no type graph, so `check` will ask about ill-typed graphs too".into());
    }
    if let Some(rule) = system.rules.iter().find(|rule| renews_an_edge(rule)) {
        warnings.push(format!(
            "{}: `{}` deletes an edge and creates the same one; in .gts it keeps that edge",
            rule.place, rule.name
        ));
    }
    options.chain(starts).chain(rules).map(|line| line.trim_end().to_owned() + "\n").collect()
}

fn renews_an_edge(rule: &Rule) -> bool {
    let edges = || (0..).zip(rule.whole.graph.edges());
    let created: HashSet<_> = edges().skip(rule.left.edge_count()).map(|(_, edge)| edge).collect();
    edges().any(|(number, edge)| created.contains(&edge) && rule.deletes(Item::Edge(number)))
}

//! Graphs, rules and systems as in `.gts`.

use hashbrown::HashSet;
use itertools::Itertools;

use super::is_reserved;
use crate::base::names::{DEFAULT_TYPE, sounds_empty};
use crate::io::formats::hrg::{Quoted, in_quotes};
use crate::kernel::graph::{Host, Item, Label};
use crate::rules::plain::{Identify, Named, Rule};
use crate::{Error, HostGraph, System};

impl HostGraph {
    /// The edges, and the nodes that they leave out. A node for which `is_known` holds needs no
    /// type and no mention. With `is_mixed`, even the type `Node` is written.
    pub(in crate::io::formats) fn gts_items(
        &self,
        is_mixed: bool,
        is_known: impl Fn(usize) -> bool,
    ) -> String {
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
    if is_reserved(name) || sounds_empty(name) { in_quotes(name) } else { Quoted(name).to_string() }
}

impl System {
    /// A `rule` line without that word and the name, and its `unless` lines.
    pub(crate) fn rule_text(&self, rule: &Rule) -> String {
        let left_nodes = rule.left.node_count();
        let part = |whole: &Named, leave_out: &dyn Fn(&mut Host), are_known: bool| {
            let mut host = whole.host();
            leave_out(&mut host);
            let graph = self.alphabet.show(&host, &whole.names);
            graph.gts_items(self.alphabet.types.len() > 1, |node| {
                are_known && (graph.nodes[node].id as usize) < left_nodes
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
        let words: [&str; 5] =
            [&left, "=>", &right, if dropped.is_empty() { "" } else { "drop" }, &dropped];
        let mut text = words.iter().filter(|word| !word.is_empty()).join(" ");
        for [a, b] in rule.merges.iter().map(|pair| pair.map(|at| &rule.whole.names[at as usize])) {
            text += &format!(", and {b} is merged into {a}");
        }
        for forbidden in &rule.forbidden {
            let leave_out =
                |host: &mut Host| (0..rule.bounds().edges).for_each(|edge| host.remove_edge(edge));
            text += format!("\n  unless {}", part(&forbidden.whole, &leave_out, true)).trim_end();
        }
        text
    }
}

pub(in crate::io::formats) fn write_system(
    system: &System,
    warnings: &mut Vec<String>,
) -> Result<String, Error> {
    let semantics = system.semantics;
    let options = [
        (semantics.injective, "matching injective"),
        (semantics.identify == Identify::Edges, "identify edges"),
        (semantics.identify == Identify::All, "identify all"),
        (semantics.deletes_dangling, "dangling delete"),
    ];
    let options = options.into_iter().filter(|option| option.0).map(|option| option.1.to_owned());
    let starts = system.starts.iter().map(|start| {
        let graph = system.alphabet.show(&start.graph.host(), &start.graph.names);
        format!("start {}", graph.gts_items(system.alphabet.types.len() > 1, |_| false))
    });
    let rules = system
        .rules
        .iter()
        .map(|rule| format!("rule {}: {}", Quoted(&rule.name), system.rule_text(rule)));
    if system.type_graph.is_some() {
        warnings
            .push(".gts has no type graph, so `check` will ask about ill-typed graphs too".into());
    }
    let renewing = system.rules.iter().filter_map(|rule| Some((rule, renewed_label(rule)?)));
    for (number, (rule, label)) in renewing.enumerate() {
        let what = format!(
            "`{}` deletes an edge and creates the same one; in .gts it keeps that edge",
            rule.name
        );
        // Two kept edges may then match one, where a deleted one may not, or would win.
        let may_share = !semantics.injective && semantics.identify != Identify::Nodes;
        if may_share && rule.left.edges().filter(|edge| edge.0 == label).count() > 1 {
            return Err(Error::unsupported(format!("{what}, which would change what it does"))
                .at(rule.place.clone()));
        }
        warnings.extend((number == 0).then(|| format!("{}: {what}", rule.place)));
    }
    Ok(options.chain(starts).chain(rules).map(|line| line.trim_end().to_owned() + "\n").collect())
}

/// Of the edges that the rule deletes and creates again, the label that its left side has most.
fn renewed_label(rule: &Rule) -> Option<Label> {
    let edges = || (0..).zip(rule.whole.graph.edges());
    let created: HashSet<_> = edges().skip(rule.left.edge_count()).map(|(_, edge)| edge).collect();
    let renewed =
        edges().filter(|(at, edge)| created.contains(edge) && rule.deletes(Item::Edge(*at)));
    let left = rule.left.edges().map(|edge| edge.0).counts();
    renewed.map(|(_, edge)| edge.0).max_by_key(|label| left[label])
}

//! Graphs as in `.gts`.

use itertools::Itertools;

use crate::HostGraph;
use crate::formats::hrg::Quoted;
use crate::heap::DEFAULT_TYPE;

impl HostGraph {
    /// The edges, and the nodes that they leave out. A node for which `is_known` holds needs no
    /// type and no mention.
    pub(in crate::formats) fn gts_items(&self, is_known: impl Fn(usize) -> bool) -> String {
        let mut seen = Vec::from_iter((0..self.nodes.len()).map(is_known));
        let mut node = |number: usize, is_needed: bool| {
            let (node, is_new) = (&self.nodes[number], !std::mem::replace(&mut seen[number], true));
            let name = match &*node.name {
                "drop" => "\"drop\"".to_owned(),
                name => Quoted(name).to_string(),
            };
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
}

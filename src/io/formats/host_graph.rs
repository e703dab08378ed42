//! A [`HostGraph`] as text and as JSON.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::heaps::grammar::{HeapNode, Hyperedge};
use crate::rules::host_graph::Notation;
use crate::{Heap, HostGraph};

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

impl Serialize for HostGraph {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.notation == Notation::Gp2 {
            return serializer.collect_str(self);
        }
        let nodes =
            self.nodes.iter().map(|n| HeapNode { name: n.name.clone(), ty: n.label.clone() });
        let edges =
            self.edges.iter().map(|e| Hyperedge { label: e.label.clone(), nodes: e.nodes.clone() });
        Heap { nodes: nodes.collect(), hyperedges: edges.collect(), ..Heap::default() }
            .serialize(serializer)
    }
}

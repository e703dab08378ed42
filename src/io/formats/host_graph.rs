//! A [`HostGraph`] as JSON.

use serde::{Serialize, Serializer};

use crate::heaps::grammar::{HeapNode, Hyperedge};
use crate::rules::host_graph::Notation;
use crate::{Heap, HostGraph};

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

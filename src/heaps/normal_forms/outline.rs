//! The type and the selectors of one node, and what becomes of them where calls meet on it.

use super::replace::CLASH;
use crate::Heap;
use crate::base::Name;
use crate::heaps::grammar::{HeapNode, NULL, is_constant};

/// A node as a signature knows it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Outline {
    pub ty: Name,
    /// In order.
    pub selectors: Vec<Name>,
}

impl Outline {
    /// Each node of `heap`, with the selectors that are written there.
    pub fn of_nodes(heap: &Heap) -> Vec<Self> {
        let bare = |ty: &Name| Self { ty: ty.clone(), selectors: Vec::new() };
        let mut nodes: Vec<_> = heap.nodes.iter().map(|node| bare(&node.ty)).collect();
        heap.selectors.iter().for_each(|s| nodes[s.source].selectors.push(s.label.clone()));
        nodes.iter_mut().for_each(|node| node.selectors.sort_unstable());
        nodes
    }

    pub fn has_clash(&self) -> bool {
        self.ty == CLASH
    }

    pub fn node(&self) -> HeapNode {
        HeapNode { name: Name::default(), ty: self.ty.clone() }
    }
}

/// A node on which the externals of some calls have been laid.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Joint {
    pub outline: Outline,
    /// Whether those of them that are no constants all have the node's own type, if there are any.
    agrees: Option<bool>,
}

impl Joint {
    pub fn new(outline: Outline) -> Self {
        Self { outline, agrees: None }
    }

    /// Says whether a heap can have the result, unless it would be two constants.
    pub fn absorb(&mut self, own_type: &Name, external: &Outline) -> Option<bool> {
        let Outline { ty, selectors } = &mut self.outline;
        if is_constant(&external.ty) {
            (!is_constant(ty) || *ty == external.ty).then(|| ty.clone_from(&external.ty))?;
        } else {
            self.agrees = Some(self.agrees != Some(false) && external.ty == *own_type);
        }
        selectors.extend_from_slice(&external.selectors);
        let count = selectors.len();
        selectors.sort_unstable();
        selectors.dedup();
        Some(count == selectors.len() && (count == 0 || !is_constant(ty)))
    }

    /// Whether each external has found its type, or NULL.
    pub fn fits(&self) -> bool {
        let ty = &self.outline.ty;
        ty == NULL || self.agrees.is_none_or(|agrees| agrees && !is_constant(ty))
    }

    /// Whether it fits only if it is made NULL from outside.
    pub fn has_clash(&self) -> bool {
        self.agrees == Some(false) && !is_constant(&self.outline.ty)
    }
}

//! Folding, by the kernel's matcher.

use super::Shapes;
use crate::base::{Budget, Spent};
use crate::heaps::java::code::Value;
use crate::heaps::java::machine::{CONSTANT_ENDS, Edge, End, Memory};
use crate::kernel::graph::{Color, Host, Item, NONE};
use crate::kernel::rewrite::Reducer;

/// That of an object which no rule can match.
const NO_COLOR: Color = Color::MAX >> 1;

/// The working memory for folding.
#[derive(Default)]
pub(crate) struct Folder {
    pub(super) host: Host,
    reducer: Reducer,
    /// The object and the slot of each selector in the host.
    selectors: Vec<(u32, usize)>,
}

impl Folder {
    /// Makes the host of a heap. A field that the grammar cannot express stays out, and pins both its ends. Says whether
    /// there is none.
    pub(super) fn load(
        &mut self,
        shapes: &Shapes,
        memory: &Memory,
        held: impl Iterator<Item = Value>,
        keeps_neighbours: bool,
    ) -> bool {
        let (host, mut is_whole) = (&mut self.host, true);
        host.clear();
        self.selectors.clear();
        (0..CONSTANT_ENDS.len() as Color).for_each(|color| _ = host.add_node(color, true));
        for object in &memory.objects {
            host.add_node(shapes.class(object.class).map_or(NO_COLOR, |own| own.0), false);
        }
        let pin = |host: &mut Host, value| End::of(value).inspect(|end| host.pin(end.0));
        held.for_each(|value| _ = pin(host, value));
        let is_held: smallvec::SmallVec<[bool; 32]> = match keeps_neighbours {
            true => (0..memory.objects.len() as u32)
                .map(|object| host.is_pinned(End::of_object(object).0))
                .collect(),
            false => Default::default(),
        };
        for (object, own) in (0..).zip(&memory.objects) {
            let is_kept = own.is_kept || is_held.get(object as usize) == Some(&true);
            let labels = shapes.class(own.class).filter(|_| !is_kept).map_or(&[][..], |own| &own.1);
            for (slot, &value) in
                memory.slots(object).iter().enumerate().filter(|own| *own.1 != Value::Absent)
            {
                if let (Some(&label), Some(target)) =
                    (labels.get(slot).filter(|&&label| label != NONE), End::of(value))
                {
                    host.add_edge(label, [End::of_object(object).0, target.0]);
                    self.selectors.push((object, slot));
                } else {
                    is_whole = false;
                    [Value::Object(object), value]
                        .into_iter()
                        .for_each(|value| _ = pin(host, value));
                }
            }
        }
        for edge in &memory.edges {
            host.add_edge(edge.nonterminal, edge.ends.iter().map(|end| end.0));
        }
        is_whole
    }

    /// Folds a heap that has no garbage. The objects that are `held` stay.
    pub fn fold(
        &mut self,
        shapes: &Shapes,
        memory: &mut Memory,
        held: impl Iterator<Item = Value>,
        keeps_neighbours: bool,
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        let Some(system) = &shapes.system else { return Ok(()) };
        self.load(shapes, memory, held, keeps_neighbours);
        let (host, before) = (&mut self.host, self.selectors.len() + memory.edges.len());
        self.reducer.normalize(system, host, budget, |_| ())?;
        if host.edge_bound() as usize == before {
            return Ok(());
        }
        for (edge, &(object, slot)) in (0..).zip(&self.selectors) {
            if !host.has(Item::Edge(edge)) {
                memory.slots_mut(object)[slot] = Value::Absent;
            }
        }
        for object in (0..memory.objects.len() as u32)
            .filter(|&object| !host.has_node(End::of_object(object).0))
        {
            memory.remove(object);
        }
        memory.edges.clear();
        let edges = (self.selectors.len() as u32..host.edge_bound())
            .filter(|&edge| host.has(Item::Edge(edge)));
        memory.edges.extend(edges.map(|edge| Edge {
            nonterminal: host.label(edge),
            ends: host.nodes_of(edge).map(End).collect(),
        }));
        Ok(())
    }
}

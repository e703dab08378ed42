//! Folding, by the kernel's matcher.

use smallvec::SmallVec;

use super::{Shapes, Template};
use crate::base::{Budget, Spent};
use crate::heaps::java::code::Value;
use crate::heaps::java::machine::{CONSTANT_ENDS, Edge, End, Lineage, Memory};
use crate::kernel::graph::{Color, Host, Item, NONE};
use crate::kernel::rewrite::{Reducer, System};

/// That of an object which no rule can match.
const NO_COLOR: Color = Color::MAX >> 1;

/// The working memory for folding.
#[derive(Default)]
pub(crate) struct Folder {
    pub(super) host: Host,
    reducer: Reducer,
    /// The object and the slot of each selector in the host.
    selectors: Vec<(u32, usize)>,
    /// That of each edge of the host, if they are followed.
    lineages: Vec<Lineage>,
}

impl Folder {
    /// Makes the host of a heap. A field that the grammar cannot express stays out, and pins both its ends unless its
    /// value is vague. Says whether there is none.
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
        let is_held: SmallVec<[bool; 32]> = match keeps_neighbours {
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
                let label = labels.get(slot).filter(|&&label| label != NONE);
                let target = label.and_then(|_| {
                    End::of(value)
                        .map(|end| end.0)
                        .or_else(|| Some(host.add_node(shapes.leaf(value)?, false)))
                });
                if let Some((&label, target)) = label.zip(target) {
                    host.add_edge(label, [End::of_object(object).0, target]);
                    self.selectors.push((object, slot));
                } else if value.is_vague() {
                    is_whole = false;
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

    /// Folds a heap that has no garbage. The objects that are `held` stay. Says whether all has folded that should.
    pub fn fold(
        &mut self,
        shapes: &Shapes,
        memory: &mut Memory,
        held: impl Iterator<Item = Value> + Clone,
        keeps_neighbours: bool,
        budget: &mut Budget,
    ) -> Result<bool, Spent> {
        if let Some(system) = &shapes.system {
            self.load(shapes, memory, held.clone(), keeps_neighbours);
            self.normalize(system, memory, budget)?;
        }
        let Some(elimination) = &shapes.elimination else { return Ok(true) };
        let pins = SmallVec::from_iter(held.filter_map(Value::object).map(End::of_object));
        if elimination.candidates(memory, &pins).next().is_none() {
            return Ok(true);
        }
        shapes
            .loose
            .lock()
            .expect("nothing panics with the lock")
            .push(Template { memory: memory.clone(), pins });
        Ok(false)
    }

    fn normalize(
        &mut self,
        system: &System,
        memory: &mut Memory,
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        let (host, before) = (&mut self.host, self.selectors.len() + memory.edges.len());
        let lineages = &mut self.lineages;
        lineages.clear();
        if memory.edges.iter().any(|edge| edge.lineage != Lineage::Mixed)
            || memory.objects.iter().any(|own| own.source.is_some())
        {
            lineages.resize(self.selectors.len(), Lineage::Empty);
            lineages.extend(memory.edges.iter().map(|edge| edge.lineage));
        }
        self.reducer.normalize(system, host, budget, |fold| {
            if !lineages.is_empty() {
                let inner = system.rules[fold.rule]
                    .pattern
                    .inner_nodes()
                    .map(|node| End(fold.nodes[node as usize]));
                let objects = inner.filter_map(|end| memory.objects.get(end.object()? as usize));
                let objects = objects.map(|own| {
                    own.source.map_or(Lineage::Mixed, |source| Lineage::Within(source, 1))
                });
                let parts = fold.edges.iter().map(|&edge| lineages[edge as usize]).chain(objects);
                lineages.push(parts.fold(Lineage::Empty, Lineage::with));
            }
        })?;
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
            lineage: lineages.get(edge as usize).copied().unwrap_or_default(),
        }));
        Ok(())
    }
}

impl Shapes {
    /// The colour of the node that stands for a value. One for any string or box stands for each.
    fn leaf(&self, value: Value) -> Option<Color> {
        let color = |value| self.leaves.iter().find(|own| own.0 == value).map(|own| own.1);
        color(value).or_else(|| {
            if let Value::Known(class, _) = value { color(Value::Opaque(class)) } else { None }
        })
    }
}

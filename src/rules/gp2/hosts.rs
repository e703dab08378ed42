//! Small host graphs to try a program on, made of parts that its rules match.

use fastrand::Rng;
use itertools::Itertools;

use super::{Labelled, Tag, Value};
use crate::kernel::graph::{Item, Node};

type Host = Labelled<Tag>;

/// The empty graph, each part, and then for ever a few parts glued together and changed a little.
/// They are the same on every run.
pub(super) struct Hosts {
    parts: Vec<Host>,
    given: usize,
    random: Rng,
}

impl Hosts {
    pub fn new(mut parts: Vec<Host>) -> Self {
        parts.insert(0, Host::default());
        Self { parts, given: 0, random: Rng::with_seed(0) }
    }

    /// Adds a part, some of whose nodes may be nodes that `host` has.
    fn glue(&mut self, host: &mut Host) {
        let (part, random) = (&self.parts[self.random.usize(..self.parts.len())], &mut self.random);
        let (mut free, is_apart) = (Vec::from_iter(host.shape.nodes()), random.bool());
        random.shuffle(&mut free);
        let image = |tag: &Tag| match free.pop().filter(|_| !is_apart && random.bool()) {
            Some(node) => node,
            None => host.add_node(tag.clone()),
        };
        let images = part.labels.nodes.iter().map(image).collect_vec();
        for (edge, tag) in (0..).zip(&part.labels.edges) {
            let ends = part.shape.nodes_of(edge).map(|end| images[end as usize]);
            host.add_edge(ends.collect_array().expect("an edge has two ends"), tag.clone());
        }
    }

    /// Tells like parts apart: by one more edge, node or atom, or by another number.
    fn change(&mut self, host: &mut Host) {
        let (random, count) = (&mut self.random, host.labels.nodes.len() as Node);
        let number = Value::Int(random.i32(-2..6));
        let kind = random.u8(..6);
        if count == 0 || kind == 0 {
            host.add_node(Tag::default());
        } else if kind < 3 {
            host.add_edge([random.u32(..count), random.u32(..count)], Tag::default());
        } else {
            let mut tags = host.labels.nodes.iter_mut().chain(&mut host.labels.edges).collect_vec();
            let at = random.usize(..tags.len());
            let mut list = tags[at].list.to_vec();
            match list
                .iter_mut()
                .filter(|atom| matches!(atom, Value::Int(_)))
                .nth(random.usize(..2))
            {
                Some(atom) => *atom = number,
                None => list.insert(0, number),
            }
            tags[at].list = list.into();
        }
    }
}

impl Iterator for Hosts {
    type Item = Host;

    fn next(&mut self) -> Option<Host> {
        self.given += 1;
        if let Some(part) = self.parts.get(self.given - 1) {
            return Some(part.clone());
        }
        let mut host = Host::default();
        (0..self.random.usize(1..=3)).for_each(|_| self.glue(&mut host));
        (0..self.random.usize(..3)).for_each(|_| self.change(&mut host));
        Some(host)
    }
}

/// `host` without one of its nodes or edges, for each of them.
pub(super) fn without_each_item(host: &Host) -> Vec<Host> {
    let without = |item: Item| {
        let mut smaller = host.clone();
        smaller.shape.remove(item);
        smaller.compacted()
    };
    host.shape.bounds().items().map(without).collect()
}

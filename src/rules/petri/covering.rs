//! A Petri graph over integers, and the net that goes with it.

use smallvec::SmallVec;

use super::approximation::Sharing;
use super::{Marking, Net, Transition};
use crate::System;
use crate::kernel::graph::{Bounds, EdgeId, Graph, Item, Morphism, NONE};
use crate::rules::plain::Rule;

/// The edges of the graph are the places, and after them the nodes if those are counted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Covering {
    pub graph: Graph,
    pub counts_nodes: bool,
    /// Where the start graph goes.
    pub start: Morphism,
    /// One for each transition.
    pub events: Vec<Event>,
}

/// A rule at a match.
#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub rule: usize,
    /// Where the whole rule goes: its left side, and what it creates.
    pub at: Morphism,
    /// For each edge on the left, the place on which it is made again, or [`NONE`].
    pub remade: SmallVec<[EdgeId; 4]>,
}

impl Covering {
    pub fn place_count(&self) -> usize {
        self.graph.edge_count() + if self.counts_nodes { self.graph.node_count() } else { 0 }
    }

    fn place(&self, item: Item) -> Option<usize> {
        match item {
            Item::Edge(edge) => Some(edge as usize),
            Item::Node(node) => self.counts_nodes.then(|| self.graph.edge_count() + node as usize),
        }
    }

    fn marking(&self, items: impl Iterator<Item = Item>) -> Marking {
        items.filter_map(|item| Some((self.place(item)?, 1))).collect()
    }

    /// The tokens that an injective match needs.
    pub fn image(&self, pattern: &Graph, at: &Morphism) -> Marking {
        self.marking(Bounds::of(pattern).items().map(|item| at.image(item)))
    }

    /// The tokens that a match of `rule` needs.
    pub fn needs(&self, system: &System, rule: usize, at: &Morphism) -> Marking {
        let instance = instance(&system.rules[rule], system.sharing(), at);
        self.marking(instance.map(|item| at.image(item)))
    }

    pub fn net(&self, system: &System, start: &Graph) -> Net {
        let transition = |Event { rule: number, at, remade }: &Event| {
            let rule = &system.rules[*number];
            let kept = instance(rule, system.sharing(), at).filter(|&item| !rule.deletes(item));
            let again = kept.map(|item| match item {
                Item::Edge(edge) => Item::Edge(remade[edge as usize]),
                Item::Node(_) => at.image(item),
            });
            let gives = self.marking(again.chain(rule.created().map(|item| at.image(item))));
            Transition { takes: self.needs(system, *number, at), gives }
        };
        Net {
            places: self.place_count(),
            initial: self.image(start, &self.start),
            transitions: self.events.iter().map(transition).collect(),
        }
    }
}

impl Event {
    /// The edges that it makes, or makes again.
    pub fn made(&self) -> impl Iterator<Item = EdgeId> {
        let made = self.remade.iter().chain(&self.at.edges[self.remade.len()..]);
        made.copied().filter(|&edge| edge != NONE)
    }
}

/// The left side of the rule's instance that identifies all it can of what `at` identifies: one
/// item of each class, a deleted one if there is any. That instance needs the fewest tokens and
/// leaves the most, so it stands for the others.
fn instance(rule: &Rule, sharing: [Sharing; 2], at: &Morphism) -> impl Iterator<Item = Item> {
    let items = rule.bounds().items();
    items.clone().filter(move |&item| {
        let rank = |item| (!rule.deletes(item), item);
        let mut others = items.clone().filter(|&other| at.image(other) == at.image(item));
        match sharing[usize::from(matches!(item, Item::Edge(_)))] {
            Sharing::Never => true,
            Sharing::IfKept => rule.deletes(item) || !others.any(|o| o < item && !rule.deletes(o)),
            Sharing::Always => !others.any(|other| rank(other) < rank(item)),
        }
    })
}

//! What depends on a transition of a Petri graph.

use fixedbitset::FixedBitSet;

use super::covering::Covering;
use super::{Effort, Exhausted};
use crate::System;
use crate::kernel::graph::{Bounds, Item, Morphism};

/// A transition comes before what it makes, and an item before the transitions that match it.
pub(super) struct Order<'a> {
    system: &'a System,
    covering: &'a Covering,
    /// For each edge and then each node, the transitions that match it.
    users: Vec<Vec<usize>>,
    /// The items that come after the transition in hand.
    later: FixedBitSet,
}

impl<'a> Order<'a> {
    pub fn new(system: &'a System, covering: &'a Covering) -> Self {
        let count = covering.graph.edge_count() + covering.graph.node_count();
        let (users, later) = (vec![Vec::new(); count], FixedBitSet::with_capacity(count));
        let mut this = Self { system, covering, users, later };
        for (number, event) in covering.events.iter().enumerate() {
            for item in system.rules[event.rule].bounds().items() {
                let index = this.index(event.at.image(item));
                this.users[index].push(number);
            }
        }
        this
    }

    fn index(&self, item: Item) -> usize {
        match item {
            Item::Edge(edge) => edge as usize,
            Item::Node(node) => self.covering.graph.edge_count() + node as usize,
        }
    }

    /// Takes this transition in hand.
    pub fn start_at(&mut self, transition: usize, effort: &mut Effort) -> Result<(), Exhausted> {
        self.later.clear();
        let mut seen = FixedBitSet::with_capacity(self.covering.events.len());
        let mut waiting = vec![transition];
        while let Some(number) = waiting.pop() {
            let event = &self.covering.events[number];
            let created = &event.at.nodes[self.system.rules[event.rule].left.node_count()..];
            let made = event.made().map(Item::Edge).chain(created.iter().copied().map(Item::Node));
            for item in made {
                let index = self.index(item);
                effort.charge(2)?;
                if !self.later.put(index) {
                    effort.charge(self.users[index].len())?;
                    waiting.extend(self.users[index].iter().filter(|&&user| !seen.put(user)));
                }
            }
        }
        Ok(())
    }

    /// Whether the match of a left side with these bounds depends on the transition in hand.
    pub fn leads_to(&self, left: Bounds, at: &Morphism) -> bool {
        left.items().any(|item| self.later[self.index(at.image(item))])
    }
}

//! A set of graphs up to isomorphism.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::{Canonizer, Graph, Host, mix};
use crate::base::{Budget, Spent};

/// Numbers graphs so that isomorphic ones get the same number. Equality is exact.
///
/// Most sets stay tiny, and a cheap invariant tells their members apart. So canonical forms are
/// computed only where invariants agree, until the set is large enough to need a hash table.
#[derive(Debug, Default)]
pub(crate) struct GraphSet {
    /// The members, and after them spare buffers.
    entries: Vec<Entry>,
    len: usize,
    weight: usize,
    /// The members by the hash of their canonical form; empty while the set is small.
    table: HashTable<u32>,
    hasher: DefaultHashBuilder,
    canonizer: Canonizer,
}

#[derive(Debug, Default)]
struct Entry {
    graph: Graph,
    hash: u64,
    canonical: bool,
}

const SMALL: usize = 24;

impl GraphSet {
    pub fn clear(&mut self) {
        if self.len >= SMALL {
            self.entries.truncate(SMALL);
            self.table = HashTable::new();
        }
        (self.len, self.weight) = (0, 0);
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The total [`Graph::weight`] of the members.
    pub fn weight(&self) -> usize {
        self.weight
    }

    /// Adds the present state of `host`. Returns its number and whether it is new.
    pub fn insert_host(
        &mut self,
        host: &mut Host,
        budget: &mut Budget,
    ) -> Result<(usize, bool), Spent> {
        self.insert_with(budget, |graph| host.snapshot(graph))
    }

    /// Adds the graph that `write` leaves in the buffer that it is given. If the budget runs
    /// out, the set is as it was.
    pub fn insert_with(
        &mut self,
        budget: &mut Budget,
        write: impl FnOnce(&mut Graph),
    ) -> Result<(usize, bool), Spent> {
        if self.entries.len() == self.len {
            self.entries.push(Entry::default());
        }
        let new = &mut self.entries[self.len];
        write(&mut new.graph);
        new.canonical = false;
        let known =
            if self.len < SMALL { self.find_in_list(budget) } else { self.find_in_table(budget) };
        Ok(known?.map(|number| (number, false)).unwrap_or_else(|| {
            self.weight += self.entries[self.len].graph.weight();
            self.len += 1;
            (self.len - 1, true)
        }))
    }

    fn find_in_list(&mut self, budget: &mut Budget) -> Result<Option<usize>, Spent> {
        let (members, spare) = self.entries.split_at_mut(self.len);
        let new = &mut spare[0];
        new.hash = invariant(&new.graph);
        for (number, member) in members.iter_mut().enumerate() {
            if member.hash == new.hash
                && (member.graph == new.graph
                    || member.canonize(&mut self.canonizer, budget)?
                        == new.canonize(&mut self.canonizer, budget)?)
            {
                return Ok(Some(number));
            }
        }
        Ok(None)
    }

    /// Also enters the new graph into the table if it is not found.
    fn find_in_table(&mut self, budget: &mut Budget) -> Result<Option<usize>, Spent> {
        for number in self.table.len()..=self.len {
            let entry = &mut self.entries[number];
            entry.hash = self.hasher.hash_one(entry.canonize(&mut self.canonizer, budget)?);
            let entries = &self.entries;
            let Entry { graph, hash, .. } = &entries[number];
            if let Some(&known) = self.table.find(*hash, |&n| entries[n as usize].graph == *graph) {
                return Ok(Some(known as usize));
            }
            self.table.insert_unique(*hash, number as u32, |&n| entries[n as usize].hash);
        }
        Ok(None)
    }
}

impl Entry {
    fn canonize(
        &mut self,
        canonizer: &mut Canonizer,
        budget: &mut Budget,
    ) -> Result<&Graph, Spent> {
        if !self.canonical {
            canonizer.canonize(&mut self.graph, budget)?;
            self.canonical = true;
        }
        Ok(&self.graph)
    }
}

fn invariant(graph: &Graph) -> u64 {
    let colors = graph.colors();
    graph.edges().fold(colors.len() as u64, |sum, (label, nodes)| {
        let spread =
            |hash: u64, &node: &u32| hash.rotate_left(7) ^ u64::from(colors[node as usize]);
        sum.wrapping_add(mix(nodes.iter().fold(0, spread), u64::from(label) << 40))
    })
}

//! Colour refinement.

use super::incidence::Incidence;
use super::{Graph, Node, mix};

/// A partition of a graph's nodes into numbered cells.
///
/// Cell numbers depend on the structure alone: an isomorphism maps each node to a node with the
/// same cell number. Hashes only decide how cells split, so a collision costs time, not truth.
#[derive(Debug, Default)]
pub(super) struct Partition {
    incidence: Incidence,
    has_incidence: bool,
    /// The nodes, each cell's together.
    order: Vec<Node>,
    place: Vec<u32>,
    cell_of: Vec<u32>,
    cells: Vec<Cell>,
    /// Nodes that got a new cell number in the last round.
    moved: Vec<Node>,
    /// Edges to look at in this round, and the last round in which each edge was listed.
    stale: Vec<u32>,
    listed: Vec<u32>,
    round: u32,
    /// What each node learnt in this round; zero if nothing.
    news: Vec<u64>,
    /// (cell, news, node) of those that learnt something.
    informed: Vec<(u32, u64, Node)>,
}

#[derive(Clone, Copy, Debug)]
struct Cell {
    start: u32,
    size: u32,
}

impl Partition {
    /// Starts from the colours of `graph` and refines.
    pub fn reset(&mut self, graph: &Graph) {
        let nodes = graph.node_count();
        self.has_incidence = false;
        self.informed.clear();
        self.informed.extend((0..).zip(graph.colors()).map(|(node, &c)| (c, 0, node)));
        self.informed.sort_unstable();
        self.order.clear();
        self.cells.clear();
        self.place.resize(nodes, 0);
        self.cell_of.resize(nodes, 0);
        for group in self.informed.chunk_by(|a, b| a.0 == b.0) {
            let cell = Cell { start: self.order.len() as u32, size: group.len() as u32 };
            for &(.., node) in group {
                self.place[node as usize] = self.order.len() as u32;
                self.cell_of[node as usize] = self.cells.len() as u32;
                self.order.push(node);
            }
            self.cells.push(cell);
        }
        self.news.clear();
        self.news.resize(nodes, 0);
        self.stale.clear();
        self.stale.extend(0..graph.edge_count() as u32);
        self.moved.clear();
        self.refine(graph);
    }

    /// Gives `node` a cell of its own and refines.
    pub fn individualize(&mut self, graph: &Graph, node: Node) {
        self.moved.clear();
        self.split(&[(self.cell_of[node as usize], 1, node)]);
        self.list_stale_edges(graph);
        self.refine(graph);
    }

    pub fn is_discrete(&self) -> bool {
        self.cells.len() == self.order.len()
    }

    pub fn cell_count(&self) -> u32 {
        self.cells.len() as u32
    }

    /// The cell of each node. In a discrete partition this numbers the nodes.
    pub fn cells_of_nodes(&self) -> &[u32] {
        &self.cell_of
    }

    pub fn members(&self, cell: u32) -> &[Node] {
        let Cell { start, size } = self.cells[cell as usize];
        &self.order[start as usize..(start + size) as usize]
    }

    pub fn is_alone(&self, node: Node) -> bool {
        self.cells[self.cell_of[node as usize] as usize].size == 1
    }

    fn refine(&mut self, graph: &Graph) {
        while !self.is_discrete() && !self.stale.is_empty() {
            let mut informed = std::mem::take(&mut self.informed);
            informed.clear();
            for &edge in &self.stale {
                let nodes = graph.nodes_of(edge);
                let cells = nodes.iter().map(|&node| u64::from(self.cell_of[node as usize]));
                let hash = cells.fold(u64::from(graph.label(edge)) << 32, mix);
                for (position, &node) in (0..).zip(nodes) {
                    if !self.is_alone(node) {
                        let news = &mut self.news[node as usize];
                        if *news == 0 {
                            informed.push((self.cell_of[node as usize], 0, node));
                        }
                        *news = news.wrapping_add(mix(hash, position) << 1) | 1;
                    }
                }
            }
            for (_, news, node) in &mut informed {
                *news = std::mem::take(&mut self.news[*node as usize]);
            }
            informed.sort_unstable();
            self.moved.clear();
            informed.chunk_by(|a, b| a.0 == b.0).for_each(|in_cell| self.split(in_cell));
            self.informed = informed;
            self.list_stale_edges(graph);
        }
    }

    /// Splits one cell by the news of some of its nodes, which come sorted. The largest part keeps
    /// the cell's number, so a node moves at most a logarithmic number of times (Hopcroft).
    fn split(&mut self, informed: &[(u32, u64, Node)]) {
        let cell = informed[0].0;
        let Cell { start, size } = self.cells[cell as usize];
        let uninformed = size - informed.len() as u32;
        for (place, &(.., node)) in (start + uninformed..).zip(informed) {
            let (old_place, other) = (self.place[node as usize], self.order[place as usize]);
            self.order.swap(old_place as usize, place as usize);
            self.place[other as usize] = old_place;
            self.place[node as usize] = place;
        }
        let groups = informed.chunk_by(|a, b| a.1 == b.1).map(|group| group.len() as u32);
        let sizes = std::iter::once(uninformed).filter(|&size| size > 0).chain(groups);
        let mut largest = sizes.clone().max();
        let mut start = start;
        for size in sizes {
            if largest.take_if(|largest| *largest == size).is_some() {
                self.cells[cell as usize] = Cell { start, size };
            } else {
                for &node in &self.order[start as usize..(start + size) as usize] {
                    self.cell_of[node as usize] = self.cells.len() as u32;
                    self.moved.push(node);
                }
                self.cells.push(Cell { start, size });
            }
            start += size;
        }
    }

    fn list_stale_edges(&mut self, graph: &Graph) {
        self.stale.clear();
        if self.is_discrete() || self.moved.is_empty() {
            return;
        }
        if !std::mem::replace(&mut self.has_incidence, true) {
            self.incidence.rebuild(graph);
            self.listed.clear();
            self.listed.resize(graph.edge_count(), 0);
            self.round = 0;
        }
        self.round += 1;
        for tentacle in self.moved.iter().flat_map(|&node| self.incidence.at(node)) {
            if std::mem::replace(&mut self.listed[tentacle.edge as usize], self.round) != self.round
            {
                self.stale.push(tentacle.edge);
            }
        }
    }
}

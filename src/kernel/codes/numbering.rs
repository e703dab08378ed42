//! Canonical numberings of flat graphs, at a fraction of a microsecond for a typical state.
//!
//! Each node gets a hash of ever more of its surroundings. If the hashes come to differ, their
//! order is the numbering. If not, the graph often just has interchangeable parts, which an exact
//! check confirms. Everything else goes to [`Canonizer`]. Which of the three happens depends on the
//! structure alone, so a collision of hashes costs time, not truth.

use itertools::Itertools;

use super::{Edge, Flat, Values};
use crate::base::{Budget, Spent};
use crate::kernel::graph::{Canonizer, Graph, mix};

/// Larger graphs tend to need more rounds than pay off.
const MOST_NODES: usize = 4096;
const MOST_ROUNDS: usize = 24;
/// Up to this many nodes, comparing all pairs without a branch is faster than sorting.
const FEW_NODES: usize = 128;
const LANES: usize = 8;

/// For each label, modulo 256, an odd factor for either direction of an edge.
const FACTORS: [[u32; 2]; 256] = {
    let (mut factors, mut state, mut label) = ([[0; 2]; 256], 1u64, 0);
    while label < 256 {
        state = (state ^ state >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).wrapping_add(0x9e37_79b9);
        factors[label] = [(state >> 32) as u32 | 1, (state ^ state >> 37) as u32 | 1];
        label += 1;
    }
    factors
};

#[derive(Debug, Default)]
pub(super) struct Numbering {
    /// These three are padded to a multiple of `LANES`.
    hashes: Vec<u32>,
    sums: Vec<u32>,
    /// How many nodes have a smaller hash. Nodes with one rank form a cell.
    ranks: Vec<u32>,
    numbers: Vec<u32>,
    /// By rank.
    sizes: Vec<u32>,
    /// Links towards the least node of each connected piece of the nodes that share their cell.
    pieces: Vec<u32>,
    keys: Vec<u64>,
    canonizer: Canonizer,
    graph: Graph,
}

impl Numbering {
    pub fn numbers(&self) -> &[u32] {
        &self.numbers
    }

    /// Finds the new number of each node.
    pub fn compute(
        &mut self,
        graph: &Flat,
        values: &Values,
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        if graph.marks.len() > MOST_NODES || !self.by_hashes(graph, values) {
            self.by_search(graph, values, budget)?;
        }
        Ok(())
    }

    /// Leaves each node the number that it has.
    pub fn keep(&mut self, graph: &Flat) {
        self.numbers = (0..graph.marks.len() as u32).collect();
    }

    fn by_hashes(&mut self, graph: &Flat, values: &Values) -> bool {
        let nodes = graph.marks.len();
        let padded = nodes.next_multiple_of(LANES);
        self.hashes.resize(padded, 0);
        self.sums.resize(padded, 0);
        self.ranks.resize(padded, 0);
        for (sum, &marks) in self.sums.iter_mut().zip(&graph.marks) {
            *sum = mix(0, marks) as u32;
        }
        for field in &graph.fields {
            let sum = &mut self.sums[field.from as usize];
            *sum = sum.wrapping_add(mix(values.digest(field.to), field.label.into()) as u32);
        }
        self.hashes.copy_from_slice(&self.sums);
        let mut told_apart = 0;
        self.round(graph);
        for _ in 0..MOST_ROUNDS / 2 {
            self.round(graph);
            self.round(graph);
            let pairs = self.rank(nodes);
            if pairs == nodes * nodes.saturating_sub(1) / 2 {
                self.numbers.clear();
                self.numbers.extend_from_slice(&self.ranks[..nodes]);
                return true;
            }
            if std::mem::replace(&mut told_apart, pairs) >= pairs {
                return self.by_pieces(graph)
                    || self.thinned(graph).is_some_and(|thin| self.by_pieces(&thin));
            }
        }
        false
    }

    /// Folds the hashes of each node's neighbours into its own.
    #[inline]
    fn round(&mut self, graph: &Flat) {
        let hashes = &mut self.hashes[..];
        let sums = &mut self.sums[..hashes.len()];
        for edge in &graph.edges {
            let (from, to) = (edge.from as usize, edge.to as usize);
            let [forth, back] = FACTORS[edge.label as usize % 256];
            sums[from] = sums[from].wrapping_add(hashes[to].wrapping_mul(forth));
            sums[to] = sums[to].wrapping_add(hashes[from].wrapping_mul(back));
        }
        for (hashes, sums) in
            hashes.as_chunks_mut::<LANES>().0.iter_mut().zip(sums.as_chunks_mut().0)
        {
            *sums = sums.map(|sum: u32| sum ^ sum >> 15);
            *hashes = *sums;
        }
    }

    /// Sets the ranks, and returns their sum: the number of pairs whose hashes differ.
    #[inline]
    fn rank(&mut self, nodes: usize) -> usize {
        if nodes <= FEW_NODES {
            let blocks = self.hashes.as_chunks::<LANES>().0;
            for (block, ranks) in blocks.iter().zip(self.ranks.as_chunks_mut().0) {
                *ranks = count_smaller(&self.hashes[..nodes], block);
            }
        } else {
            self.keys.clear();
            self.keys
                .extend((0..).zip(&self.hashes[..nodes]).map(|(n, &h)| u64::from(h) << 32 | n));
            self.keys.sort_unstable();
            let mut rank = 0;
            for cell in self.keys.chunk_by(|a, b| a >> 32 == b >> 32) {
                cell.iter().for_each(|&key| self.ranks[key as u32 as usize] = rank);
                rank += cell.len() as u32;
            }
        }
        self.ranks[..nodes].iter().sum::<u32>() as usize
    }

    /// Numbers each cell in the order of the pieces that its nodes are in. Succeeds exactly if no
    /// piece has two nodes in a cell and pieces that share a cell are copies of each other, in
    /// which case their order does not show in the renumbered graph.
    fn by_pieces(&mut self, graph: &Flat) -> bool {
        let nodes = graph.marks.len();
        let Self { ranks, numbers, sizes, pieces, keys, .. } = self;
        let ranks = &ranks[..nodes];
        sizes.clear();
        sizes.resize(nodes, 0);
        ranks.iter().for_each(|&rank| sizes[rank as usize] += 1);
        let size = |node: u32| sizes[ranks[node as usize] as usize];
        pieces.clear();
        pieces.extend(0..nodes as u32);
        for edge in graph.edges.iter().filter(|edge| size(edge.from) > 1 && size(edge.to) > 1) {
            let (a, b) = (root(pieces, edge.from), root(pieces, edge.to));
            pieces[a.max(b) as usize] = a.min(b);
        }
        keys.clear();
        for node in (0..nodes as u32).filter(|&node| size(node) > 1) {
            keys.push(
                u64::from(ranks[node as usize]) << 32 | u64::from(root(pieces, node) << 16 | node),
            );
        }
        keys.sort_unstable();
        numbers.clear();
        numbers.extend_from_slice(ranks);
        for cell in keys.chunk_by(|a, b| a >> 32 == b >> 32) {
            let marks = graph.marks[cell[0] as u16 as usize];
            for (copy, &key) in (0..).zip(cell) {
                numbers[key as u16 as usize] += copy;
                if graph.marks[key as u16 as usize] != marks {
                    return false;
                }
            }
            if cell.windows(2).any(|pair| pair[0] >> 16 == pair[1] >> 16) {
                return false;
            }
        }

        // Each key says what an edge is between cells, and then which copy it belongs to.
        let copy = |node: u32| u64::from(numbers[node as usize] - ranks[node as usize]);
        let rank = |node: u32| u64::from(ranks[node as usize]);
        keys.clear();
        for edge in &graph.edges {
            let (from, to) = (edge.from, edge.to);
            let (inner, outer, turned) = if size(from) > 1 { (from, to, 0) } else { (to, from, 1) };
            if size(outer) > 1 && (size(outer), copy(outer)) != (size(inner), copy(inner)) {
                return false;
            }
            if size(inner) > 1 {
                let rest = (rank(outer) << 1 | turned) << 16 | u64::from(edge.label);
                keys.push(rank(inner) << 52 | rest << 12 | copy(inner));
            }
        }
        if !is_evenly_shared(keys, sizes) {
            return false;
        }
        keys.clear();
        for field in graph.fields.iter().filter(|field| size(field.from) > 1) {
            let rest = u64::from(field.to) << 16 | u64::from(field.label);
            keys.push(rank(field.from) << 52 | rest << 12 | copy(field.from));
        }
        is_evenly_shared(keys, sizes)
    }

    /// The graph without the edges that join all of one cell to all of another, or of itself, if
    /// it has any. They are the same in any order of the cells, and would make one piece of them.
    #[cold]
    fn thinned(&self, graph: &Flat) -> Option<Flat> {
        let rank = |node: u32| self.ranks[node as usize];
        let size = |node: u32| self.sizes[rank(node) as usize] as usize;
        let kind = |edge: &Edge| (rank(edge.from), edge.label, rank(edge.to), edge.from == edge.to);
        let sorted = graph
            .edges
            .iter()
            .copied()
            .sorted_unstable_by_key(|edge| (kind(edge), *edge))
            .collect_vec();
        let is_complete = |edges: &[Edge]| {
            let Edge { from, to, .. } = edges[0];
            let pairs = size(from) * (size(to) - usize::from(rank(from) == rank(to)));
            from != to
                && size(from).min(size(to)) > 1
                && edges.len() == pairs
                && edges.iter().dedup().count() == pairs
        };
        let kinds = sorted.chunk_by(|a, b| kind(a) == kind(b));
        let edges = kinds.filter(|edges| !is_complete(edges)).flatten().copied().collect_vec();
        (edges.len() < graph.edges.len()).then(|| Flat { edges, ..graph.clone() })
    }

    #[cold]
    fn by_search(
        &mut self,
        flat: &Flat,
        values: &Values,
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        let marks: Vec<u64> = flat.marks.iter().copied().sorted_unstable().dedup().collect();
        let content = |field: &Edge| (field.label, values.get(field.to));
        let fields: Vec<_> = flat.fields.iter().map(content).sorted_unstable().dedup().collect();
        self.graph.clear();
        for mark in &flat.marks {
            self.graph.add_node(marks.partition_point(|other| other < mark) as u32);
        }
        for edge in &flat.edges {
            self.graph.add_edge(edge.label, [edge.from, edge.to]);
        }
        for field in &flat.fields {
            let label = fields.partition_point(|other| *other < content(field));
            self.graph.add_edge((1 << 16) + label as u32, [field.from]);
        }
        self.numbers = self.canonizer.number(&self.graph, budget)?;
        Ok(())
    }
}

#[inline]
fn count_smaller(hashes: &[u32], block: &[u32; LANES]) -> [u32; LANES] {
    let mut counts = [0; LANES];
    for &hash in hashes {
        for (count, &own) in counts.iter_mut().zip(block) {
            *count += u32::from((hash as i32) < own as i32);
        }
    }
    counts
}

fn root(links: &mut [u32], mut node: u32) -> u32 {
    while links[node as usize] != node {
        links[node as usize] = links[links[node as usize] as usize];
        node = links[node as usize];
    }
    node
}

/// Whether each copy has each kind of edge equally often. A key has 12 bits for the rank of a cell,
/// 40 for the kind and 12 for the copy.
fn is_evenly_shared(keys: &mut [u64], sizes: &[u32]) -> bool {
    keys.sort_unstable();
    keys.chunk_by(|a, b| a >> 12 == b >> 12).all(|kind| {
        let copies = sizes[(kind[0] >> 52) as usize] as usize;
        let runs = kind.chunk_by(|a, b| a == b);
        runs.map(<[u64]>::len).all(|each| each * copies == kind.len())
    })
}

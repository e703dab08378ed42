//! The checker's own search for the maps of a pattern into a Petri graph.

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::Doubt;
use crate::base::Budget;
use crate::kernel::graph::{Graph, Label, Morphism, NONE};

/// So many keys of partial maps are remembered. More would only save time.
const MOST_KEYS: usize = 500_000;

/// A position on an edge, and the node that is there.
type Anchor = Option<(usize, u32)>;

type Visit<'a> = dyn FnMut(&Morphism, &mut Budget) -> Result<(), Doubt> + 'a;

/// Says whether to go on from a partial map.
type Filter<'a> = dyn FnMut(&Morphism) -> bool + 'a;

pub(super) struct Maps<'a> {
    graph: &'a Graph,
    edges: HashMap<(Label, Anchor), Vec<u32>>,
}

impl<'a> Maps<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let mut edges = HashMap::<_, Vec<u32>>::new();
        for (edge, (label, ends)) in (0..).zip(graph.edges()) {
            edges.entry((label, None)).or_default().push(edge);
            for (position, &node) in ends.iter().enumerate() {
                edges.entry((label, Some((position, node)))).or_default().push(edge);
            }
        }
        Self { graph, edges }
    }

    pub fn edges(&self, label: Label, anchor: Anchor) -> &[u32] {
        self.edges.get(&(label, anchor)).map_or(&[], Vec::as_slice)
    }

    /// Visits each map.
    pub fn each(
        &self,
        pattern: &Graph,
        budget: &mut Budget,
        visit: &mut Visit,
    ) -> Result<(), Doubt> {
        self.extend(pattern, &Morphism::default().resized(pattern), budget, &mut |_| true, visit)
    }

    /// Visits at least one of the maps that take the same items equally often.
    pub fn each_image(
        &self,
        pattern: &Graph,
        budget: &mut Budget,
        visit: &mut Visit,
    ) -> Result<(), Doubt> {
        let mut seen = HashSet::new();
        let is_new = &mut |at: &Morphism| match seen.len() < MOST_KEYS {
            true => seen.insert(memo_key(pattern, at)),
            false => !seen.contains(&memo_key(pattern, at)),
        };
        self.extend(pattern, &Morphism::default().resized(pattern), budget, is_new, visit)
    }

    /// Maps first the edges, and then the nodes that are left.
    fn extend(
        &self,
        pattern: &Graph,
        so_far: &Morphism,
        budget: &mut Budget,
        goes_on: &mut Filter,
        visit: &mut Visit,
    ) -> Result<(), Doubt> {
        budget.charge(10 * pattern.weight())?;
        if !goes_on(so_far) {
            return Ok(());
        }
        let graph = self.graph;
        let bind = |at: &mut Morphism, node: u32, image: u32| {
            let old = std::mem::replace(&mut at.nodes[node as usize], image);
            [NONE, image].contains(&old)
                && pattern.colors()[node as usize] == graph.colors()[image as usize]
        };
        let anchor = |edge: usize| {
            let images =
                pattern.nodes_of(edge as u32).iter().map(|&end| so_far.nodes[end as usize]);
            images.enumerate().find(|&(_, image)| image != NONE)
        };
        let open = so_far.edges.iter().positions(|&image| image == NONE);
        if let Some(edge) = open.min_by_key(|&edge| anchor(edge).is_none()) {
            let (label, ends) = (pattern.label(edge as u32), pattern.nodes_of(edge as u32));
            for &image in self.edges(label, anchor(edge)) {
                let mut at = so_far.clone();
                at.edges[edge] = image;
                budget.charge(10)?;
                if ends.iter().zip(graph.nodes_of(image)).all(|(&end, &to)| bind(&mut at, end, to))
                {
                    self.extend(pattern, &at, budget, goes_on, visit)?;
                }
            }
        } else if let Some(node) = so_far.nodes.iter().position(|&image| image == NONE) {
            for image in 0..graph.node_count() as u32 {
                let mut at = so_far.clone();
                budget.charge(10)?;
                if bind(&mut at, node as u32, image) {
                    self.extend(pattern, &at, budget, goes_on, visit)?;
                }
            }
        } else {
            visit(so_far, budget)?;
        }
        Ok(())
    }
}

/// All that decides which items the extensions of `at` take: what is left to map, the nodes that it
/// is attached to, and the items that are taken already.
fn memo_key(pattern: &Graph, at: &Morphism) -> Vec<u32> {
    let open = at.edges.iter().positions(|&image| image == NONE);
    let ends = open.flat_map(|edge| pattern.nodes_of(edge as u32));
    let is_open = at.edges.iter().chain(&at.nodes).map(|&image| u32::from(image == NONE));
    let taken = [&at.edges, &at.nodes].map(|images| images.iter().copied().sorted_unstable());
    is_open
        .chain(ends.map(|&end| at.nodes[end as usize]))
        .chain(taken.into_iter().flatten())
        .collect()
}

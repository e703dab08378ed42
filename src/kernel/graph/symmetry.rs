//! Matches the like parts of a pattern in one order.
//!
//! An automorphism of a pattern turns each of its maps into another. If it fixes all that comes
//! before an item on the route and takes that item to a later one, then the least of such maps,
//! compared along the route, gives the later item no smaller number than the earlier one. So a
//! search that insists on this still finds one of them, whichever automorphisms are known.

use super::{Graph, Host, Item, Morphism, Route, Search, Stop};
use crate::base::{Budget, Spent};

/// Automorphisms that take longer to find are done without.
const STEPS: u64 = 500_000;

/// Sorted pairs of an item and an earlier one, whose image its own must not be below.
#[derive(Clone, Debug, Default)]
pub(crate) struct Symmetry(Vec<[Item; 2]>);

impl Symmetry {
    /// For searches along `route` with no seed. The pattern may be a first part of `graph`, if
    /// colours and labels tell the rest from it.
    pub fn new(graph: &Graph, route: &Route) -> Self {
        let mut this = Self::default();
        let _ = this.find(graph, &route.0, &mut Budget::with_timeout(None).with_steps(STEPS));
        this.0.sort_unstable();
        this
    }

    /// Whether `map` may go on by taking `item` to `image`.
    #[inline]
    pub fn admits(&self, map: &Morphism, item: Item, image: Item) -> bool {
        let found = self.0.binary_search_by_key(&item, |pair| pair[0]);
        found.map_or(true, |at| map.image(self.0[at][1]) <= image)
    }

    fn find(&mut self, graph: &Graph, order: &[Item], budget: &mut Budget) -> Result<(), Spent> {
        let kind = |item| match item {
            Item::Node(node) => Item::Node(graph.colors()[node as usize]),
            Item::Edge(edge) => Item::Edge(graph.label(edge)),
        };
        let (mut host, route) = (Host::default(), Route::new(graph, []));
        host.load(graph);
        for (position, &later) in order.iter().enumerate() {
            for at in (0..position).rev().filter(|&at| kind(order[at]) == kind(later)) {
                budget.charge(graph.weight())?;
                let search = Search::new(graph, &route).seeded(order[at], later);
                let is_free = |_: &Host, map: &Morphism, _, image| !map.covers(image);
                let fixed = fixing(graph, &order[..at]);
                if search.run(&mut host, fixed, budget, is_free, |_, _, _| Err(Stop::Found))? {
                    self.0.push([later, order[at]]);
                    break;
                }
            }
        }
        Ok(())
    }
}

/// Takes each of `items`, and the nodes of those that are edges, to itself.
fn fixing(graph: &Graph, items: &[Item]) -> Morphism {
    let mut map = Morphism::default().resized(graph);
    for &item in items {
        match item {
            Item::Node(node) => map.nodes[node as usize] = node,
            Item::Edge(edge) => {
                map.edges[edge as usize] = edge;
                graph.nodes_of(edge).iter().for_each(|&node| map.nodes[node as usize] = node);
            }
        }
    }
    map
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use fastrand::Rng;

    use super::{Budget, Graph, Host, Item, Morphism, Route, Search, Symmetry};

    /// Copies of one random part around a shared node.
    fn parts(rng: &mut Rng, copies: u32, edges: usize) -> Graph {
        let (mut graph, own) = (Graph::default(), rng.u32(1..3));
        (0..=copies * own).for_each(|_| _ = graph.add_node(0));
        for _ in 0..rng.usize(1..=edges) {
            let (label, ends) = (rng.u32(..2), [rng.u32(..=own), rng.u32(..=own)]);
            for copy in 0..copies {
                graph.add_edge(label, ends.map(|end| if end == 0 { 0 } else { end + copy * own }));
            }
        }
        graph
    }

    /// The items that each map covers, and the number of maps.
    fn images(
        pattern: &Graph,
        graph: &Graph,
        is_injective: bool,
        is_ordered: bool,
    ) -> (BTreeSet<Vec<Item>>, usize) {
        let (route, mut host) = (Route::new(pattern, []), Host::default());
        let symmetry =
            if is_ordered { Symmetry::new(pattern, &route) } else { Symmetry::default() };
        host.load(graph);
        let (mut found, mut count) = (BTreeSet::new(), 0);
        let allows = |_: &Host, map: &Morphism, item, image| {
            symmetry.admits(map, item, image) && !(is_injective && map.covers(image))
        };
        let visit = |_: &mut Host, at: &Morphism, _: &mut Budget| {
            found.insert(itertools::sorted(at.images()).collect());
            count += 1;
            Ok(())
        };
        let budget = &mut Budget::with_timeout(None);
        Search::new(pattern, &route)
            .run(&mut host, Morphism::default(), budget, allows, visit)
            .unwrap();
        (found, count)
    }

    #[test]
    fn no_image_is_lost() {
        let (mut rng, mut saved) = (Rng::with_seed(3), 0);
        for round in 0..400 {
            let (pattern, graph) = (parts(&mut rng, 2, 2), parts(&mut rng, 3, 3));
            let [all, some] = [false, true].map(|is| images(&pattern, &graph, round % 2 == 0, is));
            assert_eq!(all.0, some.0, "{pattern:?} in {graph:?}");
            saved += all.1 - some.1;
        }
        assert!(saved > 0);
    }

    #[test]
    fn like_edges_are_matched_in_one_order() {
        let tokens = |count| {
            let mut graph = Graph::default();
            for _ in 0..count {
                let node = graph.add_node(0);
                graph.add_edge(0, [node]);
            }
            graph
        };
        assert_eq!(images(&tokens(9), &tokens(10), true, true).1, 10);
    }
}

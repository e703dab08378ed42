//! The ways in which the two sides of a pair may be the same, if their labels are.

use crate::base::{Budget, Spent};
use crate::kernel::graph::{Bounds, Graph, Host, Item, Kin, Morphism, Route, Search, Stop};

/// Whether `accepts` holds of an isomorphism that fixes the pinned nodes. It is shown each item with its image.
pub(crate) fn isomorphisms(
    [a, b]: [&Host; 2],
    kin: Option<&Kin>,
    budget: &mut Budget,
    mut accepts: impl FnMut(&[[Item; 2]], &mut Budget) -> Result<bool, Spent>,
) -> Result<bool, Spent> {
    budget.charge(a.weight())?;
    if kin.is_none() && a.fingerprint() != b.fingerprint()
        || a.nodes().count() != b.nodes().count()
        || a.edges().count() != b.edges().count()
    {
        return Ok(false);
    }
    budget.charge(40 * a.weight())?;
    let (nodes, edges) = (Vec::from_iter(a.nodes()), Vec::from_iter(a.edges()));
    let mut pattern = Graph::default();
    nodes.iter().for_each(|&node| _ = pattern.add_node(a.color(node)));
    let position = |node| nodes.partition_point(|&other| other < node) as u32;
    edges.iter().for_each(|&(edge, label)| pattern.add_edge(label, a.nodes_of(edge).map(position)));
    let original = |item| match item {
        Item::Node(node) => Item::Node(nodes[node as usize]),
        Item::Edge(edge) => Item::Edge(edges[edge as usize].0),
    };
    let allows = |host: &Host, map: &Morphism, item, image| match (original(item), image) {
        _ if map.covers(image) => false,
        (Item::Node(x), Item::Node(y)) if a.is_pinned(x) || host.is_pinned(y) => x == y,
        _ => true,
    };
    let route = Route::new(
        &pattern,
        nodes.iter().filter(|&&own| a.is_pinned(own)).map(|&own| position(own)),
    );
    let visit = |_: &mut Host, map: &Morphism, budget: &mut Budget| {
        let pairs = Bounds::of(&pattern).items().map(|item| [original(item), map.image(item)]);
        if accepts(&Vec::from_iter(pairs), budget)? { Err(Stop::Found) } else { Ok(()) }
    };
    Search::new(&pattern, &route).with_kin(kin).run(
        &mut b.clone(),
        Morphism::default(),
        budget,
        allows,
        visit,
    )
}

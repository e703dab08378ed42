//! The overlaps of two graphs that share something that matters.

use crate::base::{Budget, Spent};
use crate::kernel::graph::{Bounds, Graph, Host, Item, Kin, Morphism, Route, Search, Visitor};

/// Visits each way to map `pattern` into `host` and fresh items such that some item and its image
/// are critical. Each is grown from the least such item, so the others cost nothing.
pub(crate) fn glue(
    (pattern, kin): (&Graph, Option<&Kin>),
    host: &mut Host,
    budget: &mut Budget,
    is_critical: impl Fn(&Host, Item, Item) -> bool,
    allows: impl Fn(&Host, &Morphism, Item, Item) -> bool,
    mut visit: impl Visitor,
) -> Result<(), Spent> {
    let own = host.bounds();
    for seed in Bounds::of(pattern).items() {
        budget.charge(host.weight())?;
        let fits = |&image: &Item| match (seed, image) {
            (Item::Node(a), Item::Node(b)) => {
                Kin::fits(kin, pattern.colors()[a as usize], host.color(b))
            }
            (Item::Edge(a), Item::Edge(b)) => pattern.label(a) == host.label(b),
            _ => false,
        };
        let images = own.items().filter(fits).filter(|&image| is_critical(host, seed, image));
        let images = Vec::from_iter(images);
        if images.is_empty() {
            continue;
        }
        let route = Route::from_item(pattern, seed);
        let allows = |host: &Host, map: &Morphism, item, image| {
            let comes_first = item < seed && own.contains(image) && is_critical(host, item, image);
            !comes_first && allows(host, map, item, image)
        };
        for image in images {
            let search = Search::new(pattern, &route).with_kin(kin).growing().seeded(seed, image);
            search.run(host, Morphism::default(), budget, allows, &mut visit)?;
        }
    }
    Ok(())
}

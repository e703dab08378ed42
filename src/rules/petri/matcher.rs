//! Finds the matches of a pattern in a Petri graph.

use std::fmt::Debug;

use super::{Effort, Exhausted};
use crate::kernel::graph::{Graph, Host, Morphism, Route, Search, Stop};

/// A hypergraph whose nodes, edges, types and labels are numbers.
#[derive(Clone, Copy, Debug)]
pub struct Shape<'a>(pub(super) &'a Graph);

impl<'a> Shape<'a> {
    /// The type of each node.
    pub fn types(self) -> &'a [u32] {
        self.0.colors()
    }

    /// The label and the nodes of each edge.
    pub fn edges(self) -> impl ExactSizeIterator<Item = (u32, &'a [u32])> + Clone {
        self.0.edges()
    }
}

/// Is given the image of each node of a pattern, and the image of each edge.
pub type OnMatch<'a> = dyn FnMut(&[u32], &[u32], &mut Effort) -> Result<(), Exhausted> + 'a;

/// An algorithm for matching. It is not trusted: the checker finds the matches again.
pub trait Matcher: Debug + Send + Sync {
    /// Visits each map from `pattern` to `graph` that keeps types, labels and attachments. A map
    /// may identify nodes and edges.
    ///
    /// # Errors
    ///
    /// If the effort runs out, here or in `visit`.
    fn matches(
        &self,
        pattern: Shape,
        graph: Shape,
        effort: &mut Effort,
        visit: &mut OnMatch,
    ) -> Result<(), Exhausted>;
}

/// Matches edge by edge, each next to those that are matched already.
#[derive(Clone, Copy, Debug, Default)]
pub struct Backtracking;

impl Matcher for Backtracking {
    fn matches(
        &self,
        Shape(pattern): Shape,
        Shape(graph): Shape,
        effort: &mut Effort,
        visit: &mut OnMatch,
    ) -> Result<(), Exhausted> {
        effort.charge(2 * graph.weight() + pattern.weight().pow(2))?;
        let (mut host, route) = (Host::default(), Route::new(pattern, []));
        host.load(graph);
        let mut lent = Effort::new(None);
        let visit = |_: &mut Host, at: &Morphism, budget: &mut _| {
            std::mem::swap(&mut lent.0, budget);
            let outcome = visit(&at.nodes, &at.edges, &mut lent);
            std::mem::swap(&mut lent.0, budget);
            outcome.map_err(|Exhausted(spent)| Stop::Spent(spent))
        };
        let search = Search::new(pattern, &route);
        search.run(&mut host, Morphism::default(), &mut effort.0, |_, _, _, _| true, visit)?;
        Ok(())
    }
}

//! Enumerates the critical overlaps of two rules, each once.
//!
//! An overlap grows from its first shared edge. Sharing an edge identifies its nodes, and
//! identifying two nodes shares whatever edges it must: equal functional ones, and those of a node
//! that either rule deletes. Only what is left open is branched on, edges first and then nodes.
//!
//! Take `a.next=b` and `p.next=x L(x,q)`, where the second rule deletes `x`. Sharing the two `next` edges
//! identifies `a` with `p` and `b` with `x`. Since `x` is deleted, each edge of the first rule at `b` must be
//! one of the second, and that holds. No edge is left to share, and `a` and `b` are taken, so there is one
//! overlap. With `b.prev=a` in the first rule too, that edge would dangle at `x`, and the branch would end.

use std::time::Instant;

use super::overlap::UNLINKED;
use super::{Overlap, Rule, Seed, Stats, System};
use crate::base::{Budget, Spent};
use crate::kernel::graph::{EdgeId, GraphSet, Node, Pattern, Signature, Tentacle};

/// The working memory of the search.
#[derive(Debug, Default)]
pub(crate) struct OverlapSearch {
    links: Vec<u16>,
    /// The places in `links` that have been set, in order and in pairs.
    trail: Vec<(u16, u16)>,
    /// The pairs found so far, where symmetries can repeat them.
    found: GraphSet,
    images: [Vec<Node>; 2],
}

impl OverlapSearch {
    /// Visits the critical overlaps of rule `first` that start from `seeds`, all of one other rule:
    /// each once, up to isomorphism and up to swapping sides, and no fold against itself.
    pub fn run(
        &mut self,
        system: &System,
        first: usize,
        seeds: &[Seed],
        budget: &mut Budget,
        stats: Option<&mut Stats>,
        visit: impl FnMut(Overlap, &mut Budget) -> Result<(), Spent>,
    ) -> Result<(), Spent> {
        let second = seeds[0].rule as usize;
        let rules = [&system.rules[first], &system.rules[second]];
        let layout = Overlap::layout(rules);
        self.links.clear();
        self.links.resize(layout[4], UNLINKED);
        for global in 0..system.signature.globals as usize {
            self.links[global] = global as u16;
            self.links[layout[2] + global] = global as u16;
        }
        self.trail.clear();
        self.found.clear();
        let mut search = Search {
            memory: self,
            signature: system.signature,
            rules,
            a: &rules[0].pattern,
            b: &rules[1].pattern,
            same_rule: first == second,
            layout,
            open: 0,
            budget,
            stats,
            visit,
        };
        seeds.iter().try_for_each(|seed| match seed.edges {
            Some((a, b)) => search.branch_on_edges(a, b),
            None => search.node_phase(),
        })
    }
}

struct Search<'a, V> {
    memory: &'a mut OverlapSearch,
    signature: Signature,
    rules: [&'a Rule; 2],
    a: &'a Pattern,
    b: &'a Pattern,
    same_rule: bool,
    layout: [usize; 5],
    /// The edges of `a` before this one are settled: those that are not shared never will be.
    open: EdgeId,
    budget: &'a mut Budget,
    stats: Option<&'a mut Stats>,
    visit: V,
}

impl<V: FnMut(Overlap, &mut Budget) -> Result<(), Spent>> Search<'_, V> {
    #[inline]
    fn node_link(&self, side: usize, node: Node) -> u16 {
        self.memory.links[self.layout[2 * side] + node as usize]
    }

    #[inline]
    fn edge_link(&self, side: usize, edge: EdgeId) -> u16 {
        self.memory.links[self.layout[2 * side + 1] + edge as usize]
    }

    /// Links item `a` of side 0 with item `b` of side 1; `kind` is 0 for nodes and 1 for edges.
    #[inline]
    fn link(&mut self, kind: usize, a: u32, b: u32) {
        let places = (self.layout[kind] + a as usize, self.layout[2 + kind] + b as usize);
        self.memory.links[places.0] = b as u16;
        self.memory.links[places.1] = a as u16;
        self.memory.trail.push((places.0 as u16, places.1 as u16));
    }

    #[inline]
    fn undo(&mut self, length: usize) {
        for (a, b) in self.memory.trail.drain(length..) {
            self.memory.links[usize::from(a)] = UNLINKED;
            self.memory.links[usize::from(b)] = UNLINKED;
        }
    }

    /// Shares two edges of one label, with all that follows. False if that is impossible.
    fn share(&mut self, a: EdgeId, b: EdgeId) -> bool {
        if self.edge_link(0, a) != UNLINKED {
            return self.edge_link(0, a) == b as u16;
        }
        if self.edge_link(1, b) != UNLINKED || a < self.open {
            return false;
        }
        self.link(1, a, b);
        let nodes = std::iter::zip(self.a.graph().nodes_of(a), self.b.graph().nodes_of(b));
        nodes.into_iter().all(|(&u, &v)| self.node_link(0, u) == v as u16 || self.identify(u, v))
    }

    /// Identifies two nodes, with all that follows. False if that is impossible.
    fn identify(&mut self, u: Node, v: Node) -> bool {
        let (a, b) = (self.a, self.b);
        if self.node_link(0, u) != UNLINKED
            || self.node_link(1, v) != UNLINKED
            || a.graph().colors()[u as usize] != b.graph().colors()[v as usize]
        {
            return false;
        }
        let (mut at_u, mut at_v) = (a.at(u), b.at(v));
        let (u_deleted, v_deleted) = (a.is_inner(u), b.is_inner(v));
        if u_deleted && at_v.len() > at_u.len() || v_deleted && at_u.len() > at_v.len() {
            return false;
        }
        self.link(0, u, v);
        while let (Some(x), Some(y)) = (at_u.first(), at_v.first()) {
            let port = x.port.min(y.port);
            let run = |at: &[Tentacle]| at.iter().take_while(|t| t.port == port).count();
            let (m, n) = (run(at_u), run(at_v));
            if u_deleted && n > m || v_deleted && m > n {
                return false;
            }
            let forced = u_deleted || v_deleted || self.signature.is_unique(port);
            if (m, n) == (1, 1) && forced && !self.share(x.edge, y.edge) {
                return false;
            }
            (at_u, at_v) = (&at_u[m..], &at_v[n..]);
        }
        (!u_deleted || at_v.is_empty()) && (!v_deleted || at_u.is_empty())
    }

    /// Goes on with `a` and `b` shared, and all earlier edges of side 0 as they are.
    fn branch_on_edges(&mut self, a: EdgeId, b: EdgeId) -> Result<(), Spent> {
        let unshared = |side, twin: EdgeId| self.edge_link(side, twin) == UNLINKED;
        let out_of_order = self.a.previous_twin(a).is_some_and(|twin| unshared(0, twin))
            || self.b.previous_twin(b).is_some_and(|twin| unshared(1, twin));
        let before = self.memory.trail.len();
        self.open = a;
        let viable = !out_of_order && self.share(a, b);
        self.budget.charge(4 * (1 + self.memory.trail.len() - before))?;
        self.count(1, before, viable);
        if viable {
            self.edge_phase(a + 1)?;
        }
        self.undo(before);
        Ok(())
    }

    /// Decides, for each edge of side 0 from `first` on, whether and with what it is shared.
    fn edge_phase(&mut self, first: EdgeId) -> Result<(), Spent> {
        let (a, b) = (self.a.graph(), self.b.graph());
        for edge in first..a.edge_count() as EdgeId {
            if self.edge_link(0, edge) != UNLINKED {
                continue;
            }
            self.budget.charge(b.edge_count())?;
            for (other, (label, nodes)) in (0..).zip(b.edges()) {
                let fits = |(&u, &v): (&Node, &Node)| {
                    let link = self.node_link(0, u);
                    link == v as u16 || link == UNLINKED && self.node_link(1, v) == UNLINKED
                };
                if label == a.label(edge)
                    && self.edge_link(1, other) == UNLINKED
                    && std::iter::zip(a.nodes_of(edge), nodes).all(fits)
                {
                    self.branch_on_edges(edge, other)?;
                }
            }
            if self.would_dangle(0, edge) {
                return Ok(());
            }
        }
        let dangles = |side: usize| {
            let mut edges = 0..self.rules[side].pattern.graph().edge_count() as EdgeId;
            edges.any(|e| self.edge_link(side, e) == UNLINKED && self.would_dangle(side, e))
        };
        if dangles(0) || dangles(1) { Ok(()) } else { self.node_phase() }
    }

    /// Whether the other side deletes a node of this edge.
    #[inline]
    fn would_dangle(&self, side: usize, edge: EdgeId) -> bool {
        self.rules[side].pattern.graph().nodes_of(edge).iter().any(|&node| {
            let link = self.node_link(side, node);
            link != UNLINKED && self.rules[1 - side].pattern.is_inner(link.into())
        })
    }

    fn node_phase(&mut self) -> Result<(), Spent> {
        let start = self.stats.is_some().then(Instant::now);
        let outcome = self.branch_on_nodes(self.signature.globals);
        if let (Some(stats), Some(start)) = (&mut self.stats, start) {
            stats.node_overlaps += start.elapsed();
        }
        outcome
    }

    /// Reports the overlap as it is, and then with each way to identify more nodes, from `first`
    /// of side 0 on, that shares no further edge.
    fn branch_on_nodes(&mut self, first: Node) -> Result<(), Spent> {
        self.budget.charge(self.layout[4])?;
        if self.is_critical() && self.is_new()? {
            let overlap = Overlap { rules: self.rules, links: &self.memory.links };
            (self.visit)(overlap, self.budget)?;
        }
        let (a, b) = (self.a, self.b);
        // None of a free node's edges is shared, so the other rule cannot delete it if it has any.
        let deletes =
            |p: &Pattern, node, q: &Pattern, other| p.is_inner(node) && !q.at(other).is_empty();
        for u in first..a.graph().node_count() as Node {
            if self.node_link(0, u) != UNLINKED {
                continue;
            }
            self.budget.charge(b.graph().node_count())?;
            for v in self.signature.globals..b.graph().node_count() as Node {
                if self.node_link(1, v) != UNLINKED {
                    continue;
                }
                let before = self.memory.trail.len();
                self.open = EdgeId::MAX;
                let viable = !deletes(a, u, b, v) && !deletes(b, v, a, u) && self.identify(u, v);
                self.count(0, before, viable);
                if viable {
                    self.branch_on_nodes(u + 1)?;
                }
                self.undo(before);
            }
        }
        Ok(())
    }

    /// Two folds conflict when they share an edge or one deletes a node that the other uses.
    fn is_critical(&self) -> bool {
        let [_, edges, half, ..] = self.layout;
        self.memory.trail.iter().any(|&(a, b)| {
            usize::from(a) >= edges
                || self.a.is_inner(a.into())
                || self.b.is_inner(Node::from(b) - half as Node)
        })
    }

    fn is_new(&mut self) -> Result<bool, Spent> {
        let OverlapSearch { links, found, images, .. } = &mut *self.memory;
        let (forth, back) = links.split_at(self.layout[2]);
        if self.same_rule {
            let outer = 0..self.a.inner_nodes().start as u16;
            if !forth.contains(&UNLINKED) && outer.zip(forth).all(|(node, &link)| node == link) {
                return Ok(false);
            }
        }
        if self.rules[0].rigid && self.rules[1].rigid {
            return Ok(!self.same_rule || forth <= back);
        }
        self.budget.charge(64 * links.len())?;
        let overlap = Overlap { rules: self.rules, links };
        overlap.images(images);
        let (_, new) = found.insert_with(self.budget, |graph| overlap.marked(0, images, graph))?;
        if new && self.same_rule {
            found.insert_with(self.budget, |graph| overlap.marked(1, images, graph))?;
        }
        Ok(new)
    }

    /// Counts an attempt to extend the overlap that had the first `length` links of the trail.
    #[inline]
    fn count(&mut self, kind: usize, length: usize, viable: bool) {
        if let Some(stats) = &mut self.stats {
            let of_kind =
                |link: &&(u16, u16)| (usize::from(link.0) >= self.layout[1]) == (kind == 1);
            let level = self.memory.trail[..length].iter().filter(of_kind).count();
            let levels = if kind == 1 { &mut stats.edge_levels } else { &mut stats.node_levels };
            Stats::count(levels, level, viable);
        }
    }
}

//! Canonical forms: two graphs are isomorphic exactly if theirs are equal.
//!
//! Colour refinement alone tells all nodes of most graphs apart. Where it does not, the nodes that
//! it has singled out are set aside and each connected piece of the rest is numbered on its own, so
//! interchangeable parts cost no search. Only within one piece are nodes tried in turn, skipping
//! those that a known automorphism maps to one already tried.
//!
//! In a path `a → b → c`, refinement sees a node with no edge in, one with no edge out and one with both, and
//! is done. In a ring of three all nodes look alike. Singling out `a` lets refinement tell the rest apart.
//! Singling out `b` gives the same form, which shows the rotation, so `c` need not be tried.

use super::form::{Form, Writer};
use super::partition::Partition;
use super::{EdgeId, Graph, NONE, Node};
use crate::base::{Budget, Spent};

/// For each node, edge and tentacle.
const STEPS_TO_REFINE: usize = 4;
/// So many forms are kept to find automorphisms by.
const MOST_GUESSES: usize = 64;

/// A canonical numbering, and classes of nodes that automorphisms map to each other (not always
/// all of them).
type Numbered = Result<(Vec<Node>, Classes), Spent>;

/// The working memory for canonical forms.
#[derive(Debug, Default)]
pub(crate) struct Canonizer {
    partition: Partition,
    spare: Graph,
    writer: Writer,
}

impl Canonizer {
    /// Replaces `graph` by its canonical form, or else leaves it as it is. Only the search is
    /// charged, and not the first refinement, whose cost the caller can tell.
    pub fn canonize(&mut self, graph: &mut Graph, budget: &mut Budget) -> Result<(), Spent> {
        self.partition.reset(graph);
        if self.partition.is_discrete() {
            self.writer.renumber(graph, self.partition.cells_of_nodes(), &mut self.spare);
        } else {
            let (numbering, _) = self.number_refined(graph, budget)?;
            self.writer.renumber(graph, &numbering, &mut self.spare);
        }
        std::mem::swap(graph, &mut self.spare);
        Ok(())
    }

    /// The number that each node of `graph` has in its canonical form.
    pub fn number(&mut self, graph: &Graph, budget: &mut Budget) -> Result<Vec<Node>, Spent> {
        self.partition.reset(graph);
        Ok(self.number_refined(graph, budget)?.0)
    }

    /// The partition must be that of `graph`, and is used up.
    fn number_refined(&mut self, graph: &Graph, budget: &mut Budget) -> Numbered {
        if self.partition.is_discrete() {
            let numbering = self.partition.cells_of_nodes().to_vec();
            return Ok((numbering, Classes::new(graph.node_count())));
        }
        match self.pieces(graph) {
            pieces if pieces.len() == 1 => self.number_by_trial(graph, budget),
            pieces => self.number_by_pieces(graph, pieces, budget),
        }
    }

    fn form(&mut self, graph: &Graph, budget: &mut Budget) -> Result<(Form, Classes), Spent> {
        budget.charge(STEPS_TO_REFINE * graph.weight())?;
        self.partition.reset(graph);
        let (numbering, orbits) = self.number_refined(graph, budget)?;
        Ok((self.writer.form(graph, numbering), orbits))
    }

    /// What stays connected when the nodes that are alone in their cells are taken out.
    fn pieces(&self, graph: &Graph) -> Vec<Piece> {
        let open = |node: &Node| !self.partition.is_alone(*node);
        let mut connected = Classes::new(graph.node_count());
        for (_, nodes) in graph.edges() {
            nodes.iter().copied().filter(open).reduce(|a, b| connected.unite(a, b));
        }
        let mut pieces: Vec<Piece> = Vec::new();
        let mut piece_of = vec![NONE; graph.node_count()];
        for node in (0..graph.node_count() as Node).filter(open) {
            let piece = &mut piece_of[connected.find(node) as usize];
            if *piece == NONE {
                *piece = pieces.len() as u32;
                pieces.push(Piece::default());
            }
            pieces[*piece as usize].nodes.push(node);
        }
        for (edge, (_, nodes)) in (0..).zip(graph.edges()) {
            if let Some(node) = nodes.iter().copied().find(open) {
                pieces[piece_of[connected.find(node) as usize] as usize].edges.push(edge);
            }
        }
        pieces
    }

    fn number_by_pieces(
        &mut self,
        graph: &Graph,
        pieces: Vec<Piece>,
        budget: &mut Budget,
    ) -> Numbered {
        let cells = self.partition.cells_of_nodes().to_vec();
        let alone = (0..self.partition.cell_count()).map(|cell| self.partition.members(cell));
        let mut order: Vec<Node> =
            alone.filter(|cell| cell.len() == 1).map(|cell| cell[0]).collect();
        let mut orbits = Classes::new(graph.node_count());
        let mut local = vec![NONE; graph.node_count()];
        let mut forms: Vec<(Graph, Vec<Node>)> = Vec::with_capacity(pieces.len());
        for piece in pieces {
            let own = piece.nodes.len();
            let (part, nodes) = piece.extract(graph, &cells, &mut local);
            let (form, mut inside) = self.form(&part, budget)?;
            for (node, &outer) in (0..).zip(&nodes) {
                orbits.unite(outer, nodes[inside.find(node) as usize]);
            }
            let mut members: Vec<_> = form.numbering.into_iter().zip(nodes).take(own).collect();
            members.sort_unstable();
            forms.push((form.graph, members.into_iter().map(|(_, node)| node).collect()));
        }
        forms.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        for pair in forms.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            for (&a, &b) in pair[0].1.iter().zip(&pair[1].1) {
                orbits.unite(a, b);
            }
        }
        order.extend(forms.into_iter().flat_map(|(_, members)| members));
        Ok((invert(&order), orbits))
    }

    fn number_by_trial(&mut self, graph: &Graph, budget: &mut Budget) -> Numbered {
        let cells = self.partition.cells_of_nodes().to_vec();
        let fresh = self.partition.cell_count();
        let open =
            (0..fresh).map(|cell| self.partition.members(cell)).filter(|cell| cell.len() > 1);
        let candidates = open.max_by_key(|cell| cell.len()).expect("a cell is open").to_vec();
        let mut orbits = Classes::new(graph.node_count());
        let mut tried: Vec<Node> = Vec::new();
        let mut guesses: Vec<Form> = Vec::new();
        let mut best: Option<Form> = None;
        for node in candidates {
            if tried.iter().any(|&other| orbits.find(other) == orbits.find(node)) {
                continue;
            }
            tried.push(node);
            budget.charge(STEPS_TO_REFINE * graph.weight())?;
            let mut marked = Graph::default();
            for (other, &cell) in (0..).zip(&cells) {
                marked.add_node(if other == node { fresh } else { cell });
            }
            graph.edges().for_each(|(label, nodes)| marked.add_edge(label, nodes.iter().copied()));

            // In a symmetric graph any numbering tends to reveal an automorphism, without search.
            let guess = self.any_form(&marked);
            if let Some(same) = guesses.iter().find(|other| other.graph == guess.graph) {
                orbits.unite_along(same, &guess);
                continue;
            }
            guesses.extend((guesses.len() < MOST_GUESSES).then_some(guess));
            let (form, mut inside) = self.form(&marked, budget)?;
            for node in 0..graph.node_count() as Node {
                orbits.unite(node, inside.find(node));
            }
            match &best {
                Some(best) if best.graph == form.graph => orbits.unite_along(best, &form),
                Some(best) if best.graph < form.graph => {}
                _ => best = Some(form),
            }
        }
        Ok((best.expect("the first candidate is tried").numbering, orbits))
    }

    /// The form at the end of one path of the search tree.
    fn any_form(&mut self, graph: &Graph) -> Form {
        self.partition.reset(graph);
        let mut cell = 0;
        while !self.partition.is_discrete() {
            match *self.partition.members(cell) {
                [_] => cell += 1,
                ref members => self.partition.individualize(graph, members[0]),
            }
        }
        self.writer.form(graph, self.partition.cells_of_nodes().to_vec())
    }
}

#[derive(Default)]
struct Piece {
    nodes: Vec<Node>,
    edges: Vec<EdgeId>,
}

impl Piece {
    /// The piece with the nodes on its border, coloured by cell, and the node of `graph` that each
    /// of its nodes is. `local` is all `NONE` before and after.
    fn extract(self, graph: &Graph, cells: &[u32], local: &mut [Node]) -> (Graph, Vec<Node>) {
        let mut part = Graph::default();
        let mut nodes = Vec::new();
        let attached = self.edges.iter().flat_map(|&edge| graph.nodes_of(edge));
        for &node in self.nodes.iter().chain(attached) {
            if local[node as usize] == NONE {
                local[node as usize] = part.add_node(cells[node as usize]);
                nodes.push(node);
            }
        }
        for &edge in &self.edges {
            part.add_edge(
                graph.label(edge),
                graph.nodes_of(edge).iter().map(|&n| local[n as usize]),
            );
        }
        nodes.iter().for_each(|&node| local[node as usize] = NONE);
        (part, nodes)
    }
}

fn invert(permutation: &[Node]) -> Vec<Node> {
    let mut inverse = vec![0; permutation.len()];
    (0..).zip(permutation).for_each(|(from, &to)| inverse[to as usize] = from);
    inverse
}

/// Disjoint sets of nodes.
struct Classes(petgraph::unionfind::UnionFind<Node>);

impl Classes {
    fn new(nodes: usize) -> Self {
        Self(petgraph::unionfind::UnionFind::new(nodes))
    }

    fn find(&mut self, node: Node) -> Node {
        self.0.find_mut(node)
    }

    /// Returns `a`, to go on with.
    fn unite(&mut self, a: Node, b: Node) -> Node {
        self.0.union(a, b);
        a
    }

    /// Unites along the automorphism that two equal forms of one graph reveal.
    fn unite_along(&mut self, a: &Form, b: &Form) {
        for (a, b) in invert(&a.numbering).into_iter().zip(invert(&b.numbering)) {
            self.unite(a, b);
        }
    }
}

#[cfg(test)]
mod tests;

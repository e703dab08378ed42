//! Puts the vertices of a scene on a grid.
//!
//! dagre lays out the first frame in layers. A small scene is then improved by annealing, over all
//! frames at once: that straightens lists, and lets vertices that never meet share a place.

use fastrand::Rng;
use indexmap::IndexMap;

use super::scene::{Frames, Scene, Stroke};

/// Along the scene's direction and across it. Neighbours are two units apart, so that a parent can
/// stand between its children.
pub(super) type Cell = [i32; 2];

const MOST_TO_ANNEAL: usize = 48;
const SWEEPS: usize = 24;
const TRIES: usize = 8;

// What flaws cost, where a link of the shortest length costs 1.
const AGAINST_THE_FLOW: f32 = 1.2;
const CROOKED: f32 = 0.9;
const OUT_OF_ORDER: f32 = 1.2;
const CROSSING: f32 = 4.0;
const PAST_A_VERTEX: f32 = 3.0;
const THROUGH_A_VERTEX: f32 = 9.0;

pub(super) fn place(scene: &Scene) -> Vec<Cell> {
    let mut grid = Grid::new(scene);
    grid.layer();
    (0..grid.cells.len()).for_each(|vertex| grid.insert(vertex));
    if grid.cells.len() <= MOST_TO_ANNEAL {
        grid.anneal();
    }
    grid.cells
}

/// All links between two vertices, as one that runs with the flow.
struct Bond {
    ends: [usize; 2],
    frames: Frames,
    weight: f32,
    /// Whether it is best level, as the arrows of a list are.
    level: bool,
}

struct Grid {
    cells: Vec<Cell>,
    /// The frames of each vertex; none until it is placed.
    placed: Vec<Frames>,
    frames: Vec<Frames>,
    bonds: Vec<Bond>,
    bonds_at: Vec<Vec<usize>>,
    /// Pairs of vertices, of which the first should come first across the flow.
    order: Vec<[usize; 2]>,
}

impl Grid {
    fn new(scene: &Scene) -> Self {
        let count = scene.vertices.len();
        let (mut bonds, mut order) = (IndexMap::new(), Vec::new());
        let mut last_from = vec![[None; 2]; count];
        for link in scene.links.iter().filter(|link| link.ends[0] != link.ends[1]) {
            let ([from, to], frames) = (link.ends, link.presence.shown);
            let ends = if link.backward { [to, from] } else { [from, to] };
            let new = Bond { ends, frames: 0, weight: 0.0, level: false };
            let bond = bonds.entry((from.min(to), from.max(to))).or_insert(new);
            let weight = if frames & 1 == 1 { 1.0 } else { 0.35 };
            bond.frames |= frames;
            bond.weight = (bond.weight + weight / 4.0).max(weight);
            bond.level |= !scene.downward && link.stroke != Stroke::Line;
            let last = &mut last_from[from][usize::from(link.backward)];
            if (link.stroke == Stroke::Line || scene.downward && !link.backward)
                && let Some((sibling, its_frames)) = last.replace((to, frames))
                && sibling != to
                && its_frames & frames != 0
            {
                order.push([sibling, to]);
            }
        }
        let bonds: Vec<_> = bonds.into_values().collect();
        let mut bonds_at = vec![Vec::new(); count];
        for (number, bond) in bonds.iter().enumerate() {
            bond.ends.iter().for_each(|&end| bonds_at[end].push(number));
        }
        let frames = scene.vertices.iter().map(|vertex| vertex.presence.shown).collect();
        Self { cells: vec![[0; 2]; count], placed: vec![0; count], frames, bonds, bonds_at, order }
    }

    fn layer(&mut self) {
        use dagre::graph::{Graph, GraphOptions};
        let first = || (0..self.cells.len()).filter(|&vertex| self.frames[vertex] & 1 == 1);
        let vertices: Vec<_> = first().collect();
        let mut graph =
            Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
        for vertex in &vertices {
            let size = dagre::NodeLabel { width: 1.0, height: 1.0, ..Default::default() };
            graph.set_node(format!("v{vertex}"), Some(size));
        }
        for bond in self.bonds.iter().filter(|bond| bond.frames & 1 == 1) {
            let [from, to] = bond.ends.map(|end| format!("v{end}"));
            graph.set_edge(from, to, Some(dagre::EdgeLabel::default()), None);
        }
        let spacing =
            dagre::LayoutOptions { nodesep: 1.0, ranksep: 1.0, edgesep: 1.0, ..Default::default() };
        if !vertices.is_empty() {
            dagre::layout(&mut graph, Some(spacing));
        }
        for vertex in vertices {
            let node = graph.node(&format!("v{vertex}")).expect("it was added");
            self.cells[vertex] = [node.y, node.x].map(|at| at.unwrap_or(0.0).floor() as i32);
            if self.is_free(vertex) {
                self.placed[vertex] = self.frames[vertex];
            }
        }
    }

    /// Puts a vertex that has no place at the best one near its neighbours.
    fn insert(&mut self, vertex: usize) {
        if self.placed[vertex] != 0 {
            return;
        }
        let near: Vec<_> = self.neighbours(vertex).filter(|&n| self.placed[n] != 0).collect();
        let mean = |axis: usize| {
            near.iter().map(|&n| self.cells[n][axis]).sum::<i32>() / near.len().max(1) as i32
        };
        let (center, mut best) = ([mean(0), mean(1)], (f32::INFINITY, [0; 2]));
        self.placed[vertex] = self.frames[vertex];
        let mut reach = 3;
        while best.0 == f32::INFINITY {
            for (along, across) in
                (-reach..=reach).flat_map(|a| (-reach..=reach).map(move |b| (a, b)))
            {
                self.cells[vertex] = [center[0] + along, center[1] + across];
                let cost = self.cost(vertex, best.0);
                if cost < best.0 {
                    best = (cost, self.cells[vertex]);
                }
            }
            reach *= 2;
        }
        self.cells[vertex] = best.1;
    }

    fn anneal(&mut self) {
        let mut rng = Rng::with_seed(1);
        let mut best = (self.total_cost(), self.cells.clone());
        for sweep in 0..SWEEPS {
            let heat = 0.9 * (1.0 - 1.25 * sweep as f32 / SWEEPS as f32).max(0.0);
            for vertex in 0..self.cells.len() {
                self.shake(vertex, heat, &mut rng);
            }
            let cost = self.total_cost();
            if cost < best.0 - 1e-3 {
                best = (cost, self.cells.clone());
            }
        }
        self.cells = best.1;
        self.slide(best.0);
    }

    /// Tries a few other places for `vertex`, trading with whatever is there.
    fn shake(&mut self, vertex: usize, heat: f32, rng: &mut Rng) {
        let mut current = self.cost(vertex, f32::INFINITY);
        for _ in 0..TRIES {
            let near = self.neighbours(vertex).nth(rng.usize(..=self.bonds_at[vertex].len()));
            let old = self.cells[vertex];
            let new = self.cells[near.unwrap_or(vertex)].map(|at| at + rng.i32(-2..=2));
            let mut allowed = current - heat * rng.f32().ln();
            let is_there =
                |&other: &usize| self.cells[other] == new && self.meet(vertex, other) && new != old;
            let other = (0..self.cells.len()).find(is_there);
            if let Some(other) = other {
                allowed += self.cost(other, f32::INFINITY);
                self.cells[other] = old;
            }
            self.cells[vertex] = new;
            let cost = self.cost(vertex, allowed);
            if cost < allowed
                && other.is_none_or(|other| cost + self.cost(other, allowed) < allowed)
            {
                current = cost;
            } else {
                self.cells[vertex] = old;
                other.into_iter().for_each(|other| self.cells[other] = new);
            }
        }
    }

    /// Moves all that lies beyond some line by one unit, for as long as that helps.
    fn slide(&mut self, mut cost: f32) {
        let mut improved = true;
        while std::mem::take(&mut improved) {
            for (axis, by) in [(0, [-1, 0]), (0, [0, 1]), (0, [0, -1]), (1, [0, -1]), (0, [1, 0])] {
                let mut lines: Vec<_> = self.cells.iter().map(|cell| cell[axis]).collect();
                lines.sort_unstable();
                lines.dedup();
                for line in lines.into_iter().skip(1).rev() {
                    let before = self.cells.clone();
                    for cell in self.cells.iter_mut().filter(|cell| cell[axis] >= line) {
                        *cell = [cell[0] + by[0], cell[1] + by[1]];
                    }
                    match self.total_cost() {
                        new if new < cost - 1e-3 => (cost, improved) = (new, true),
                        _ => self.cells = before,
                    }
                }
            }
        }
    }

    fn neighbours(&self, vertex: usize) -> impl Iterator<Item = usize> {
        self.bonds_at[vertex].iter().map(move |&bond| {
            let [from, to] = self.bonds[bond].ends;
            from + to - vertex
        })
    }

    fn meet(&self, vertex: usize, other: usize) -> bool {
        vertex != other && self.frames[vertex] & self.placed[other] != 0
    }

    fn is_free(&self, vertex: usize) -> bool {
        let is_close = |cell: Cell| minus(cell, self.cells[vertex]).iter().all(|d| d.abs() < 2);
        !(0..self.cells.len()).any(|other| is_close(self.cells[other]) && self.meet(vertex, other))
    }

    fn ends(&self, bond: &Bond) -> Option<[Cell; 2]> {
        bond.ends.iter().all(|&end| self.placed[end] != 0).then(|| bond.ends.map(|e| self.cells[e]))
    }

    fn stretch(&self, bond: &Bond) -> f32 {
        self.ends(bond).map_or(0.0, |[from, to]| {
            let [along, across] = minus(to, from).map(|d| d as f32);
            let length = (along * along + across * across) / 4.0;
            let crooked = if bond.level && across != 0.0 { CROOKED } else { 0.0 };
            bond.weight * (length + crooked + AGAINST_THE_FLOW * (2.0 - along).max(0.0))
        })
    }

    fn disorder(&self, &[first, second]: &[usize; 2]) -> f32 {
        let is_wrong = self.meet(first, second) && self.cells[first][1] >= self.cells[second][1];
        if is_wrong && self.placed[first] != 0 { OUT_OF_ORDER } else { 0.0 }
    }

    fn obstruction(&self, bond: &Bond, vertex: usize) -> f32 {
        let is_near = bond.frames & self.placed[vertex] != 0 && !bond.ends.contains(&vertex);
        self.ends(bond).filter(|_| is_near).map_or(0.0, |ends| graze(ends, self.cells[vertex]))
    }

    /// Of `bond` with all vertices and with the bonds in `others`.
    fn entanglement(&self, bond: &Bond, others: &[Bond]) -> f32 {
        let Some(own) = self.ends(bond) else { return 0.0 };
        let crossed = |other: &&Bond| {
            other.frames & bond.frames != 0 && self.ends(other).is_some_and(|e| cross(own, e))
        };
        let obstructions = (0..self.cells.len()).map(|vertex| self.obstruction(bond, vertex));
        obstructions.sum::<f32>() + CROSSING * others.iter().filter(crossed).count() as f32
    }

    /// The part of the total that depends on the place of `vertex`, or anything from `bound` up.
    fn cost(&self, vertex: usize, bound: f32) -> f32 {
        let bonds = || self.bonds_at[vertex].iter().map(|&bond| &self.bonds[bond]);
        let mut cost: f32 = bonds().map(|bond| self.stretch(bond)).sum();
        if cost >= bound || !self.is_free(vertex) {
            return f32::INFINITY;
        }
        cost += self.drift(vertex);
        let pairs = self.order.iter().filter(|pair| pair.contains(&vertex));
        cost += pairs.map(|pair| self.disorder(pair)).sum::<f32>();
        cost += self.bonds.iter().map(|bond| self.obstruction(bond, vertex)).sum::<f32>();
        for bond in bonds() {
            if cost < bound {
                cost += self.entanglement(bond, &self.bonds);
            }
        }
        cost
    }

    /// A slight pull towards the first vertex, which keeps unconnected parts together.
    fn drift(&self, vertex: usize) -> f32 {
        let [along, across] = minus(self.cells[vertex], self.cells[0]);
        0.01 * (along.abs() + 2 * across.abs()) as f32
    }

    fn total_cost(&self) -> f32 {
        if !(0..self.cells.len()).all(|vertex| self.is_free(vertex)) {
            return f32::INFINITY;
        }
        let bonds = self.bonds.iter().enumerate();
        (bonds.map(|(i, bond)| self.stretch(bond) + self.entanglement(bond, &self.bonds[..i])))
            .chain(self.order.iter().map(|pair| self.disorder(pair)))
            .chain((0..self.cells.len()).map(|vertex| self.drift(vertex)))
            .sum()
    }
}

fn minus(a: Cell, b: Cell) -> [i64; 2] {
    [i64::from(a[0] - b[0]), i64::from(a[1] - b[1])]
}

/// Twice the area of the triangle, with a sign for the side of the segment that `cell` is on.
fn side([from, to]: [Cell; 2], cell: Cell) -> i64 {
    let (a, b) = (minus(to, from), minus(cell, from));
    a[0] * b[1] - a[1] * b[0]
}

fn cross(a: [Cell; 2], b: [Cell; 2]) -> bool {
    side(a, b[0]) * side(a, b[1]) < 0 && side(b, a[0]) * side(b, a[1]) < 0
}

/// What it costs that the segment passes `cell`, if it does so within a unit.
fn graze(ends: [Cell; 2], cell: Cell) -> f32 {
    let (a, b) = (minus(ends[1], ends[0]), minus(cell, ends[0]));
    let (squared, progress) = (a[0] * a[0] + a[1] * a[1], a[0] * b[0] + a[1] * b[1]);
    match side(ends, cell).pow(2) {
        area if progress <= 0 || progress >= squared || area > squared => 0.0,
        area if 5 * area > 4 * squared => PAST_A_VERTEX,
        _ => THROUGH_A_VERTEX,
    }
}

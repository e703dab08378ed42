//! What the flaws of a placement cost: long or crooked links, crossings, and links through vertices.

use indexmap::IndexMap;

use super::geometry::{Point, cross, point, side};
use super::scene::{Frames, Scene, Stroke};

// A link of the shortest length costs 1.
const AGAINST_THE_FLOW: f32 = 1.2;
const CROOKED: f32 = 1.3;
const OUT_OF_ORDER: f32 = 1.2;
const CROSSING: f32 = 4.0;
const PAST_A_VERTEX: f32 = 3.0;
const THROUGH_A_VERTEX: f32 = 9.0;

/// The cell of a vertex that has none yet. Every comparison with it fails, so it is in nothing's way.
pub(super) const NOWHERE: Point = point(f32::NAN, f32::NAN);

/// All links between two vertices, as one that runs with the flow.
pub(super) struct Bond {
    pub ends: [usize; 2],
    pub frames: Frames,
    weight: f32,
    /// Whether it is best level, as the arrows of a list are.
    level: bool,
    /// The ends of the bonds that it could cross, the earlier bonds first.
    rivals: Vec<[usize; 2]>,
    earlier: usize,
    /// The vertices that it could run through.
    bystanders: Vec<usize>,
}

#[derive(Default)]
struct Site {
    bonds: Vec<usize>,
    /// The vertices that share a frame with it.
    company: Vec<usize>,
    /// The ends of the bonds that could run through it.
    passing: Vec<[usize; 2]>,
    /// Pairs with it, of which the first should come first across the flow.
    order: Vec<[usize; 2]>,
}

/// Cells have whole coordinates: `x` along the scene's direction and `y` across it.
pub(super) struct Tangle {
    pub bonds: Vec<Bond>,
    sites: Vec<Site>,
}

impl Tangle {
    pub fn new(scene: &Scene) -> Self {
        let frames: Vec<_> = scene.vertices.iter().map(|vertex| vertex.presence.shown).collect();
        let sharing = |own: Frames| {
            frames.iter().enumerate().filter(move |(_, its)| own & **its != 0).map(|(v, _)| v)
        };
        let company = |vertex| sharing(frames[vertex]).filter(|&other| other != vertex).collect();
        let site = |vertex| Site { company: company(vertex), ..Site::default() };
        let mut sites: Vec<_> = (0..frames.len()).map(site).collect();
        for pair in siblings(scene) {
            pair.iter().for_each(|&vertex| sites[vertex].order.push(pair));
        }
        let mut bonds = bonds(scene);
        for number in 0..bonds.len() {
            let Bond { ends, frames, .. } = bonds[number];
            let is_rival = |other: &&Bond| {
                other.frames & frames != 0 && !other.ends.iter().any(|end| ends.contains(end))
            };
            bonds[number].earlier = bonds[..number].iter().filter(is_rival).count();
            bonds[number].rivals = bonds.iter().filter(is_rival).map(|other| other.ends).collect();
            bonds[number].bystanders = sharing(frames).filter(|v| !ends.contains(v)).collect();
            bonds[number].bystanders.iter().for_each(|&vertex| sites[vertex].passing.push(ends));
            ends.iter().for_each(|&end| sites[end].bonds.push(number));
        }
        Self { bonds, sites }
    }

    pub fn neighbours(&self, vertex: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.sites[vertex].bonds.iter().map(move |&bond| {
            let [from, to] = self.bonds[bond].ends;
            from + to - vertex
        })
    }

    /// The vertices that share a frame with `vertex`, and so cannot share its place.
    pub fn company(&self, vertex: usize) -> &[usize] {
        &self.sites[vertex].company
    }

    pub fn is_free(&self, cells: &[Point], vertex: usize) -> bool {
        !self.company(vertex).iter().any(|&other| {
            let gap = (cells[other] - cells[vertex]).abs();
            (gap.x < 2.0) & (gap.y < 2.0)
        })
    }

    /// The part of the total that depends on the place of `vertex`, or anything from `bound` up.
    pub fn cost(&self, cells: &[Point], vertex: usize, bound: f32) -> f32 {
        let site = &self.sites[vertex];
        let bonds = || site.bonds.iter().map(|&bond| &self.bonds[bond]);
        let mut cost = drift(cells, vertex) + sum(bonds(), |bond| bond.stretch(cells));
        cost += sum(&site.order, |pair| disorder(cells, pair));
        if cost >= bound || !self.is_free(cells, vertex) {
            return f32::INFINITY;
        }
        cost += sum(&site.passing, |&[from, to]| graze([cells[from], cells[to]], cells[vertex]));
        for bond in bonds() {
            if cost < bound {
                cost += bond.entanglement(cells, &bond.rivals);
            }
        }
        cost
    }

    /// The cost of a placement of all vertices, or anything from `bound` up.
    pub fn total(&self, cells: &[Point], bound: f32) -> f32 {
        let mut cost = sum(&self.bonds, |bond| bond.stretch(cells));
        for (vertex, site) in self.sites.iter().enumerate() {
            cost += drift(cells, vertex) + sum(&site.order, |pair| disorder(cells, pair)) / 2.0;
        }
        if cost >= bound || !(0..cells.len()).all(|vertex| self.is_free(cells, vertex)) {
            return f32::INFINITY;
        }
        cost + self.knots(cells)
    }

    /// The part of the total that comes from links that cross each other or a vertex.
    pub fn knots(&self, cells: &[Point]) -> f32 {
        sum(&self.bonds, |bond| bond.entanglement(cells, &bond.rivals[..bond.earlier]))
    }
}

fn bonds(scene: &Scene) -> Vec<Bond> {
    let mut bonds = IndexMap::new();
    for link in scene.links.iter().filter(|link| link.ends[0] != link.ends[1]) {
        let ([from, to], frames) = (link.ends, link.presence.shown);
        let ends = if link.backward { [to, from] } else { [from, to] };
        let (rivals, bystanders) = Default::default();
        let new = Bond { ends, frames, weight: 0.0, level: false, rivals, earlier: 0, bystanders };
        let bond = bonds.entry((from.min(to), from.max(to))).or_insert(new);
        let weight = if frames & 1 == 1 { 1.0 } else { 0.35 };
        bond.frames |= frames;
        bond.weight = (bond.weight + weight / 4.0).max(weight);
        bond.level |= !scene.downward && link.stroke != Stroke::Line;
    }
    bonds.into_values().collect()
}

/// The targets of successive tentacles of an edge, and of successive children of a tree's node.
fn siblings(scene: &Scene) -> impl Iterator<Item = [usize; 2]> {
    let mut last_from = vec![[None; 2]; scene.vertices.len()];
    scene.links.iter().filter_map(move |link| {
        let ([from, to], frames) = (link.ends, link.presence.shown);
        if from == to || link.stroke != Stroke::Line && (!scene.downward || link.backward) {
            return None;
        }
        let (sibling, its) = last_from[from][usize::from(link.backward)].replace((to, frames))?;
        (sibling != to && its & frames != 0).then_some([sibling, to])
    })
}

impl Bond {
    fn stretch(&self, cells: &[Point]) -> f32 {
        let span = cells[self.ends[1]] - cells[self.ends[0]];
        let crooked = if self.level && span.y != 0.0 { CROOKED } else { 0.0 };
        let cost = span.dot(span) / 4.0 + crooked + AGAINST_THE_FLOW * (2.0 - span.x).max(0.0);
        if cost.is_nan() { 0.0 } else { self.weight * cost }
    }

    /// With all vertices, and with `rivals`.
    fn entanglement(&self, cells: &[Point], rivals: &[[usize; 2]]) -> f32 {
        let own = [cells[self.ends[0]], cells[self.ends[1]]];
        let crossed = rivals.iter().filter(|&&[from, to]| cross(own, [cells[from], cells[to]]));
        CROSSING * crossed.count() as f32 + sum(&self.bystanders, |&v| graze(own, cells[v]))
    }
}

fn sum<T>(items: impl IntoIterator<Item = T>, cost: impl FnMut(T) -> f32) -> f32 {
    items.into_iter().map(cost).sum()
}

fn disorder(cells: &[Point], &[first, second]: &[usize; 2]) -> f32 {
    if cells[first].y >= cells[second].y { OUT_OF_ORDER } else { 0.0 }
}

/// A slight pull towards the origin, which keeps unconnected parts together.
fn drift(cells: &[Point], vertex: usize) -> f32 {
    cells[vertex].abs().dot(point(0.01, 0.02))
}

/// What it costs that the segment passes `cell`, if it does so within a unit.
fn graze(ends @ [from, to]: [Point; 2], cell: Point) -> f32 {
    let (squared, progress) = ((to - from).dot(to - from), (to - from).dot(cell - from));
    let area = side(ends, cell).powi(2);
    match (progress > 0.0) & (progress < squared) & (area <= squared) {
        false => 0.0,
        true if area > 0.8 * squared => PAST_A_VERTEX,
        true => THROUGH_A_VERTEX,
    }
}

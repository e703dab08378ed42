//! Gives each link the least bent curve that stays clear of what shares a frame with it.

use std::f32::consts::TAU;

use super::geometry::{Curve, Font, Point, Rect, cross, point};
use super::scene::{Link, Scene, Stroke};

const SEGMENTS: usize = 8;
const BENDS: [f32; 10] = [0.0, 10.0, 16.0, 24.0, 34.0, 46.0, 60.0, 80.0, 105.0, 140.0];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Route {
    /// From outline to outline.
    pub curve: Curve,
    points: [Point; SEGMENTS + 1],
    pub bounds: Rect,
    /// How far its middle must stay from others, to leave room for its label.
    clearance: f32,
}

impl Route {
    pub fn new(curve: Curve, [from, to]: [Rect; 2], clearance: f32) -> Self {
        let most = if from.center == to.center { 0.5 } else { 0.9 };
        let curve = curve.leaving(from, most).reversed().leaving(to, most).reversed();
        let points = std::array::from_fn(|i| curve.at(i as f32 / SEGMENTS as f32));
        Self { curve, points, bounds: Rect::around(points).grown(1.0), clearance }
    }

    pub fn cuts(&self, rect: Rect) -> bool {
        self.bounds.overlaps(rect) && self.points.windows(2).any(|s| rect.is_cut_by(s[0], s[1]))
    }

    fn distance(&self, to: Point) -> f32 {
        let distances = self.points.windows(2).map(|s| to.distance_to_segment(s[0], s[1]));
        distances.fold(f32::INFINITY, f32::min)
    }

    /// What it costs to run beside `other`.
    fn friction(&self, other: &Self) -> f32 {
        let room = self.clearance + other.clearance;
        if !self.bounds.grown(room).overlaps(other.bounds) {
            return 0.0;
        }
        let middles = self.points[SEGMENTS / 2] - other.points[SEGMENTS / 2];
        let close = self.points[1..SEGMENTS].iter().filter(|&&at| other.distance(at) < 6.0).count();
        // A wide box is worth a wide bend.
        let crowded = if middles.length() < room { 45f32.max(3.0 * room - 45.0) } else { 0.0 };
        12.0 * close.saturating_sub(1) as f32
            + crowded
            + if self.crosses(other) { 14.0 } else { 0.0 }
    }

    fn crosses(&self, other: &Self) -> bool {
        let halved = |route: &Self| [0, 2, 4, 6].map(|i| [route.points[i], route.points[i + 2]]);
        let others = halved(other);
        halved(self).into_iter().any(|own| others.iter().any(|&other| cross(own, other)))
    }
}

/// Its middle is `bend` to the left of the straight way.
pub(super) fn bent(from: Point, to: Point, bend: f32) -> Curve {
    let control = |t| from.towards(to, t) + (to - from).unit().normal() * (bend * 4.0 / 3.0);
    Curve([from, control(0.3), control(0.7), to])
}

/// Half the size of a link's label, with its box if it has one.
pub(super) fn label_size(link: &Link) -> Point {
    match link.stroke {
        Stroke::BoxedArrow => Font::Large.half_size(&link.label) + point(5.0, 2.5),
        _ => Font::Small.half_size(&link.label),
    }
}

/// Half the width of a link at its broadest, with a little space.
pub(super) fn girth(link: &Link) -> f32 {
    if link.presence.marked[0] == 0 { 1.0 } else { 4.0 }
}

pub(super) fn routes(scene: &Scene, outlines: &[Rect]) -> Vec<Route> {
    let mut router = Router { scene, outlines, routes: vec![None; scene.links.len()] };
    let ends = |link: usize| scene.links[link].ends.map(|end| outlines[end].center);
    let mut order: Vec<_> = (0..scene.links.len()).collect();
    // Short links have the least choice, and loops the most.
    order.sort_by_key(|&link| ((ends(link)[0] - ends(link)[1]).length() as u32).wrapping_sub(1));
    for link in order {
        router.routes[link] = Some(router.best(&scene.links[link]));
    }
    router.routes.into_iter().flatten().collect()
}

struct Router<'a> {
    scene: &'a Scene,
    outlines: &'a [Rect],
    routes: Vec<Option<Route>>,
}

impl Router<'_> {
    fn best(&self, link: &Link) -> Route {
        let ends @ [from, to] = link.ends.map(|end| self.outlines[end]);
        if link.ends[0] == link.ends[1] {
            return self.cheapest(link, loops(link, from));
        }
        let reverse = [link.ends[1], link.ends[0]];
        let is_twin = |other: &&Link| {
            (other.ends == link.ends || other.ends == reverse)
                && other.presence.meets(&link.presence)
        };
        let twins = self.scene.links.iter().filter(is_twin).count();
        let normal = (to.center - from.center).unit().normal();
        // The labels of two twins can go on the outside.
        let clearance = match (link.stroke, label_size(link).dot(normal.abs())) {
            (Stroke::BoxedArrow, label) => label + 2.0,
            (_, label) if twins > 2 => label + 8.0,
            _ => 6.0,
        };
        let bends = BENDS.into_iter().filter(|&bend| twins != 2 || bend >= clearance.min(60.0));
        let candidates = bends.flat_map(|bend| [bend, -bend]).map(|bend| {
            (bend.abs(), Route::new(bent(from.center, to.center, bend), ends, clearance))
        });
        self.cheapest(link, candidates)
    }

    /// The candidates come in the order of their own costs.
    fn cheapest(&self, link: &Link, candidates: impl Iterator<Item = (f32, Route)>) -> Route {
        let mut best = (f32::INFINITY, Route::default());
        for (own, route) in candidates {
            let cost = own + self.cost(link, &route);
            if cost < best.0 {
                best = (cost, route);
            }
            if best.0 <= own {
                break;
            }
        }
        best.1
    }

    fn cost(&self, link: &Link, route: &Route) -> f32 {
        let vertices = self.scene.vertices.iter().zip(self.outlines).enumerate();
        let hit = vertices.filter(|(number, (vertex, outline))| {
            vertex.presence.meets(&link.presence)
                && !link.ends.contains(number)
                && route.cuts(outline.grown(4.0))
        });
        let others = self.scene.links.iter().zip(&self.routes);
        let others = others.filter(|(other, _)| other.presence.meets(&link.presence));
        let friction = others.filter_map(|(_, other)| Some(route.friction(other.as_ref()?)));
        150.0 * hit.count() as f32 + friction.sum::<f32>()
    }
}

pub(super) fn loops(link: &Link, outline: Rect) -> impl Iterator<Item = (f32, Route)> {
    // Eighths of a turn from the top, the likeliest to be free first.
    const TURNS: [f32; 8] = [0.0, 4.0, 2.0, 6.0, 1.0, 7.0, 3.0, 5.0];
    let places = [0.0, 26.0].into_iter().flat_map(|more| TURNS.map(|turn| (more, turn)));
    places.zip(0..).map(move |((more, turn), rank): (_, u8)| {
        let (sin, cos) = (turn * TAU / 8.0).sin_cos();
        let (out, label) = (point(sin, -cos), label_size(link));
        let (depth, width) = match link.stroke {
            Stroke::BoxedArrow => (label.dot(out.abs()), label.dot(out.normal().abs())),
            _ => (0.0, 0.0),
        };
        let apex = outline.half.dot(out.abs()) + 20.0 + depth + more;
        let (tip, side) = (outline.center + out * (apex * 4.0 / 3.0), out.normal());
        let spread = side * (34.0 + more / 2.0 + 1.5 * width);
        let curve = Curve([outline.center, tip + spread, tip - spread, outline.center]);
        (f32::from(rank), Route::new(curve, [outline; 2], 22.0 + width))
    })
}

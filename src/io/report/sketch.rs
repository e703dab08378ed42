//! Sketches as scenes, in GROOVE's colours.

use itertools::Itertools;

use super::figure::Figure;
use super::text::short;
use crate::base::printable;
use crate::io::draw::{Ink, Link, Presence, Scene, Shape, Style, Vertex};
use crate::rules::sketch::{Role, Shown, Sketch, SketchBox};

/// What drawing `sketch` costs: its boxes, lines and arrows.
pub(super) fn size(sketch: &Sketch) -> usize {
    sketch.boxes.iter().map(|own| 1 + own.lines.len()).sum::<usize>() + sketch.arrows.len()
}

/// What a script finds a part by: a box has no label, a line one end and an arrow two.
pub(super) fn key(label: &str, ends: &[usize]) -> String {
    format!("{} {}", ends.iter().join(">"), printable(label))
}

pub(super) fn of_state(shown: &Shown, names: &[String]) -> Sketch {
    let own = |(name, kind): (&String, &String)| SketchBox::new(Role::Reader, name.clone(), kind);
    let boxes = names.iter().zip(&shown.types).map(own).collect();
    let mut sketch = Sketch { boxes, arrows: Vec::new() };
    for (label, nodes) in &shown.edges {
        let ends = nodes.iter().map(|&node| node as usize).collect_vec();
        sketch.add_edge(Role::Reader, label.clone(), &ends);
    }
    sketch
}

/// The labels that its figure cuts off.
pub(super) fn long_labels(sketch: &Sketch) -> impl Iterator<Item = &String> {
    let lines = sketch.boxes.iter().flat_map(|own| &own.lines).map(|(_, text)| text);
    let labels = lines.chain(sketch.arrows.iter().map(|arrow| &arrow.label));
    labels.filter(|label| short(label) != printable(label)).unique()
}

/// The sign tells a role without colour.
fn sign_and_ink(role: Role) -> (&'static str, Option<Ink>) {
    match role {
        Role::Reader => ("", None),
        Role::Eraser => ("- ", Some(Ink::DashedBlue)),
        Role::Creator => ("+ ", Some(Ink::ThickGreen)),
        Role::Embargo => ("! ", Some(Ink::ThickDashedRed)),
        Role::Adder => ("!+ ", Some(Ink::ThickDashedGreen)),
        Role::Nesting => ("", Some(Ink::DottedBrown)),
    }
}

impl Figure {
    /// Each vertex has a line at least. If it `has_keys`, each part has its [`key`].
    pub fn of_sketch(Sketch { boxes, arrows }: &Sketch, has_keys: bool) -> Self {
        let part = |role: Role, label: &str, ends: &[usize]| {
            let ((sign, ink), text) = (sign_and_ink(role), short(label));
            let text =
                text.strip_prefix("type").filter(|rest| rest.starts_with(':')).unwrap_or(&text);
            let key = if has_keys { key(label, ends) } else { String::new() };
            (format!("{sign}{text}"), Style { ink, key, ..Style::default() })
        };
        let card = |number: usize| {
            let SketchBox { role, name, lines } = &boxes[number];
            let (sign, style) = part(*role, "", &[number]);
            let head = (!name.is_empty() || lines.is_empty())
                .then(|| ((sign + &short(name)).trim_end().to_owned(), style.clone()));
            let lines = lines.iter().sorted_by_key(|(_, text)| !text.starts_with("type:"));
            let lines = lines.map(|(own, text)| {
                part(if *own == Role::Reader { *role } else { *own }, text, &[number])
            });
            let (lines, presence) = (head.into_iter().chain(lines).collect(), Presence::STILL);
            Vertex { shape: Shape::Card, lines, style, presence, ..Vertex::default() }
        };
        // In the order of the names, so that the picture of a state does not depend on its numbering.
        let order = (0..boxes.len()).sorted_by_key(|&number| &boxes[number].name).collect_vec();
        let vertex = (0..order.len()).sorted_by_key(|&at| order[at]).collect_vec();
        let links = arrows.iter().map(|arrow| {
            let (label, style) = part(arrow.role, &arrow.label, &arrow.ends);
            let ends = arrow.ends.map(|end| vertex[end]);
            Link { ends, label, style, presence: Presence::STILL, ..Link::default() }
        });
        Self::new(Scene {
            links: links.sorted_by_key(|link| (link.ends, link.label.clone())).collect(),
            vertices: order.into_iter().map(card).collect(),
            downward: true,
            ..Scene::default()
        })
    }
}

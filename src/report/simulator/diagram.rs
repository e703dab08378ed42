//! A sketch as SVG, in GROOVE's manner. The page's style sheet gives each role its colour.

use std::fmt::Write;

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};
use itertools::Itertools;
use quick_xml::escape::escape;
use unicode_width::UnicodeWidthStr;

use crate::state::{Role, Sketch};
use crate::words::printable;

/// The most boxes and arrows that are drawn, and characters in a line.
const MOST_PARTS: usize = 300;
const LONGEST: usize = 48;
/// Of the monospaced text, in pixels.
const ADVANCE: f64 = 7.3;
const LINE: f64 = 15.0;

/// What the script finds a part by: a box has no label, a line one end and an arrow two.
pub(super) fn key(label: &str, ends: &[usize]) -> String {
    format!("{} {label}", ends.iter().join(">"))
}

fn class(role: Role) -> &'static str {
    ["reader", "eraser", "creator", "embargo", "adder", "nesting"][role as usize]
}

struct Line {
    key: String,
    role: Role,
    style: &'static str,
    text: String,
}

impl Line {
    /// Its sign tells its role without colour, where that is not the role of what it is `on`.
    fn new(label: &str, ends: &[usize], role: Role, on: Role) -> Self {
        let styles = [("type:", "type"), ("flag:", "flag")];
        let styled = styles
            .into_iter()
            .find_map(|(prefix, style)| Some((style, label.strip_prefix(prefix)?)));
        let (style, text) = styled.unwrap_or(("", label));
        let role = if role == Role::Reader { on } else { role };
        let sign =
            if role == on { "" } else { ["", "\u{2212} ", "+ ", "! ", "!+ ", ""][role as usize] };
        let more = if text.chars().count() > LONGEST { "..." } else { "" };
        let text =
            format!("{sign}{}{more}", printable(&text.chars().take(LONGEST).collect::<String>()));
        Self { key: key(label, ends), role, style, text }
    }

    fn width(&self) -> f64 {
        self.text.width() as f64 * ADVANCE
    }

    fn write(&self, out: &mut String, x: f64, y: f64) {
        let (key, text) = (escape(printable(&self.key)), escape(&self.text));
        let (role, style) = (class(self.role), self.style);
        let _ = write!(
            out,
            r#"<text class="{role} {style}" data-key="{key}" x="{x:.1}" y="{y:.1}">{text}</text>"#
        );
    }
}

/// `None` if it is too large. `description` is for those who cannot see it.
pub(super) fn svg(sketch: &Sketch, description: &str) -> Option<String> {
    if sketch.boxes.len() + sketch.arrows.len() > MOST_PARTS {
        return None;
    }
    let mut contents: Vec<Vec<Line>> = Vec::new();
    for (number, own) in sketch.boxes.iter().enumerate() {
        let name = (!own.name.is_empty()).then(|| Line {
            style: "name",
            key: String::new(),
            ..Line::new(&own.name, &[], own.role, own.role)
        });
        let lines =
            own.lines.iter().map(|(role, text)| Line::new(text, &[number], *role, own.role));
        contents.push(
            name.into_iter().chain(lines.sorted_by_key(|line| line.style != "type")).collect(),
        );
    }
    let (loops, mut arrows): (Vec<_>, Vec<_>) =
        sketch.arrows.iter().partition(|arrow| arrow.ends[0] == arrow.ends[1]);
    for arrow in loops {
        let line =
            Line::new(&arrow.label, &arrow.ends, arrow.role, sketch.boxes[arrow.ends[0]].role);
        contents[arrow.ends[0]].push(Line { text: format!("{} \u{21ba}", line.text), ..line });
    }

    // In the order of the names, so that a step moves as little as it must.
    let name = |number: usize| &sketch.boxes[number].name;
    let order = (0..sketch.boxes.len()).sorted_by_key(|&number| name(number)).collect_vec();
    let id = |number: usize| {
        format!("v{}", order.iter().position(|&other| other == number).unwrap_or(0))
    };
    arrows.sort_by_key(|arrow| (arrow.ends.map(name), &arrow.label));
    let labels = arrows
        .iter()
        .map(|arrow| Line::new(&arrow.label, &arrow.ends, arrow.role, arrow.role))
        .collect_vec();
    let mut graph =
        Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
    for &number in &order {
        let width = contents[number].iter().map(Line::width).fold(10.0, f64::max) + 14.0;
        let height = LINE * contents[number].len().max(1) as f64 + 8.0;
        graph.set_node(id(number), Some(NodeLabel { width, height, ..NodeLabel::default() }));
    }
    for (number, (arrow, label)) in arrows.iter().zip(&labels).enumerate() {
        let size = EdgeLabel {
            width: label.width(),
            height: LINE,
            labelpos: LabelPos::Center,
            ..EdgeLabel::default()
        };
        graph.set_edge(id(arrow.ends[0]), id(arrow.ends[1]), Some(size), Some(&number.to_string()));
    }
    if !order.is_empty() {
        let spacing = LayoutOptions {
            nodesep: 24.0,
            ranksep: 46.0,
            edgesep: 14.0,
            ..LayoutOptions::default()
        };
        dagre::layout(&mut graph, Some(spacing));
    }

    let (mut out, mut corners) = (String::new(), vec![[0.0; 2]]);
    for (number, (arrow, label)) in arrows.iter().zip(&labels).enumerate() {
        let placed =
            graph.edge(&id(arrow.ends[0]), &id(arrow.ends[1]), Some(&number.to_string()))?;
        let points = placed.points.iter().map(|point| [point.x, point.y]).collect_vec();
        let (role, key, (line, head)) =
            (class(arrow.role), escape(printable(&label.key)), route(&points)?);
        let _ = write!(
            out,
            r#"<g class="arrow {role}" data-key="{key}"><path d="{line}"/><path class="head" d="{head}"/></g>"#
        );
        corners.extend(points);
    }
    for (number, (arrow, label)) in arrows.iter().zip(&labels).enumerate() {
        let placed =
            graph.edge(&id(arrow.ends[0]), &id(arrow.ends[1]), Some(&number.to_string()))?;
        let (x, y) =
            placed.x.zip(placed.y).or(placed.points.first().map(|point| (point.x, point.y)))?;
        Line { style: "label", key: label.key.clone(), text: label.text.clone(), ..*label }
            .write(&mut out, x, y);
        corners.extend([[x - label.width() / 2.0, y], [x + label.width() / 2.0, y]]);
    }
    for (number, lines) in contents.iter().enumerate() {
        let NodeLabel { width, height, x, y, .. } = *graph.node(&id(number))?;
        let (x, top) = (x?, y? - height / 2.0);
        let (role, key, left) =
            (class(sketch.boxes[number].role), key("", &[number]), x - width / 2.0);
        let _ = write!(
            out,
            r#"<rect class="{role}" data-key="{key}" x="{left:.1}" y="{top:.1}" width="{width:.1}" height="{height}" rx="6"/>"#
        );
        (0..).zip(lines).for_each(|(row, line)| {
            line.write(&mut out, x, top + 4.0 + LINE * (f64::from(row) + 0.5))
        });
        corners.extend([[left, top], [left + width, top + height]]);
    }
    let span = |axis: usize| {
        corners
            .iter()
            .map(|corner| corner[axis])
            .minmax()
            .into_option()
            .map(|(least, most)| (least - 8.0, most - least + 16.0))
    };
    let ((left, width), (top, height), description) =
        (span(0)?, span(1)?, escape(printable(description)));
    Some(format!(
        r#"<svg class="diagram" role="img" aria-label="{description}" width="{width:.0}" height="{height:.0}" viewBox="{left:.0} {top:.0} {width:.0} {height:.0}">{out}</svg>"#
    ))
}

/// A smooth line along `points`, and the head at its end.
fn route(points: &[[f64; 2]]) -> Option<(String, String)> {
    let (&[x, y], &[tip_x, tip_y], &[from_x, from_y]) =
        (points.first()?, points.last()?, points.iter().nth_back(1)?);
    let mut line = format!("M{x:.1} {y:.1}");
    for ([before_x, before_y], [x, y], [next_x, next_y]) in points.iter().tuple_windows() {
        let near = |own: &f64, other: &f64| own + (other - own) * 0.4;
        let (start, end) =
            ([near(x, before_x), near(y, before_y)], [near(x, next_x), near(y, next_y)]);
        let _ = write!(
            line,
            "L{:.1} {:.1}Q{x:.1} {y:.1} {:.1} {:.1}",
            start[0], start[1], end[0], end[1]
        );
    }
    let length = (tip_x - from_x).hypot(tip_y - from_y).max(0.01);
    let [dx, dy] = [(tip_x - from_x) / length, (tip_y - from_y) / length];
    let (base_x, base_y) = (tip_x - 8.0 * dx, tip_y - 8.0 * dy);
    let _ = write!(line, "L{base_x:.1} {base_y:.1}");
    let head = format!(
        "M{tip_x:.1} {tip_y:.1}L{:.1} {:.1}l{:.1} {:.1}z",
        base_x - 4.0 * dy,
        base_y + 4.0 * dx,
        8.0 * dy,
        -8.0 * dx
    );
    Some((line, head))
}

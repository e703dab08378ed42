//! Frames of scenes as one graph in Graphviz's DOT, each in a cluster of its own.

use itertools::Itertools;

use super::ink::Ink;
use super::scene::{Look, Scene, Shape, Stroke, Style};

pub(crate) struct Dot {
    head: String,
    clusters: Vec<String>,
}

impl Dot {
    pub fn new(title: &str) -> Self {
        let head = format!(
            "digraph {{\n  graph [label={}, labelloc=t, rankdir=LR, fontname=monospace];\n  \
             node [fontname=monospace, width=0.3, height=0.3, margin=0.05];\n  \
             edge [fontname=monospace, fontsize=11];\n",
            quoted(title)
        );
        Self { head, clusters: Vec::new() }
    }

    pub fn add(&mut self, caption: &str, scene: &Scene, frame: usize) {
        let (cluster, mut text) = (self.clusters.len() + 1, String::new());
        let mut line = |line: String| text.extend(["  ", &line, "\n"]);
        line(format!("subgraph cluster_{cluster} {{\n    label={};", quoted(caption)));
        for (number, vertex) in scene.vertices.iter().enumerate() {
            let Some(look) = vertex.presence.look(frame) else { continue };
            let (shape, shaded) = match vertex.shape {
                Shape::Round { ringed: true, shaded } => ("ellipse, peripheries=2", shaded),
                Shape::Round { shaded, .. } => ("ellipse", shaded),
                Shape::Box | Shape::Card => ("box", false),
                Shape::Bare => ("plain", false),
            };
            let plain = if shaded { "#d3d8de" } else { "white" };
            let fill = look.tint.map_or(plain, |tone| ["#cbe5fa", "#ffdcb8"][tone]);
            let label = quoted(&match vertex.shape {
                Shape::Card => vertex.lines.iter().map(|line| &line.0).join("\n"),
                _ => [&*vertex.text, scene.note(number, frame)]
                    .join("\n")
                    .trim_end_matches('\n')
                    .to_owned(),
            });
            let pen = pen(look, &vertex.style, "filled");
            line(format!(
                "  v{cluster}_{number} [label={label}, shape={shape}, fillcolor=\"{fill}\", {pen}];"
            ));
        }
        for link in &scene.links {
            let Some(look) = link.presence.look(frame) else { continue };
            let [mut from, mut to] = link.ends;
            if link.backward {
                std::mem::swap(&mut from, &mut to);
            }
            let arrow = if link.backward { "back" } else { "forward" };
            let (label, dir) = match link.stroke {
                Stroke::Line => (link.label.clone(), "none"),
                Stroke::Arrow => (link.label.clone(), arrow),
                Stroke::BoxedArrow => (format!("[{}]", link.label), arrow),
            };
            let (label, pen) = (quoted(&label), pen(look, &link.style, "solid"));
            line(format!(
                "  v{cluster}_{from} -> v{cluster}_{to} [label={label}, dir={dir}, {pen}];"
            ));
        }
        line("}".into());
        self.clusters.push(text);
    }

    /// In place of a graph that is too large to draw.
    pub fn add_text(&mut self, caption: &str, text: &str) {
        let label = quoted(&format!("{caption}\n{text}"));
        self.clusters.push(format!("  text{} [shape=note, label={label}];\n", self.clusters.len()));
    }

    /// Graphviz stacks clusters from the bottom up, so the last is written first.
    pub fn finish(self) -> String {
        self.head + &String::from_iter(self.clusters.into_iter().rev()) + "}\n"
    }
}

/// The first tone is thick and blue, the second dashed and orange, and both are thick, dashed and black.
fn pen(look: Look, own: &Style, style: &str) -> String {
    if let Some(nib) = own.ink.map(Ink::nib) {
        let (color, dashed) = (nib.hex(), if nib.dashes.is_some() { ",dashed" } else { "" });
        return format!("color=\"{color}\", penwidth={}, style=\"{style}{dashed}\"", nib.width);
    }
    let (color, width, dashed) = match look.marked {
        [false, false] => ("black", 1, ""),
        [true, false] => ("#0072b2", 3, ""),
        [false, true] => ("#c25400", 1, ",dashed"),
        [true, true] => ("black", 3, ",dashed"),
    };
    format!("color=\"{color}\", penwidth={width}, style=\"{style}{dashed}\"")
}

/// Graphviz reads backslash escapes and character entities in a label.
pub(crate) fn quoted(text: &str) -> String {
    let text = text.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", text.replace('\n', r"\n"))
}

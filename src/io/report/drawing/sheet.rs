//! A drawing as SVG, LaTeX or DOT.

use itertools::Itertools;

use crate::base::{limits, parallel};
use crate::io::draw::dot::Dot;
use crate::io::draw::{Picture, svg};
use crate::io::latex::code;
use crate::io::report::document::tex;
use crate::io::report::figure::Figure;
use crate::io::report::text::shown;
use crate::{Error, Format, Place, Written};

/// The figures of a drawing up to this size get the most care.
const PROMINENT_SIZE: usize = 2_000;
/// The most characters in a line of a note.
const COLUMNS: usize = 64;

pub(super) struct Tile {
    /// It is printable already, unlike the notes.
    pub caption: String,
    pub notes: Vec<String>,
    pub figure: Option<Figure>,
}

impl Tile {
    pub fn new(caption: String, figure: Figure) -> Self {
        Self { caption, notes: Vec::new(), figure: Some(figure) }
    }

    /// One with no picture, unless there is nothing to say.
    pub fn of_notes(caption: &str, notes: Vec<String>) -> Option<Self> {
        (!notes.is_empty()).then(|| Self { caption: caption.into(), notes, figure: None })
    }

    /// A start graph that is too large is no reason to refuse the rules.
    pub fn of_start(
        name: &str,
        size: usize,
        total: &mut usize,
        figure: impl FnOnce() -> Figure,
    ) -> Self {
        let caption = format!("Start graph: {}", shown(name));
        match limits::PICTURE_SIZE.check(size).and(limits::DRAWING_SIZE.check(*total + size)) {
            Ok(()) => {
                *total += size;
                Self::new(caption, figure())
            }
            Err(error) => Self {
                caption,
                notes: vec![format!("Not drawn: {}", error.message())],
                figure: None,
            },
        }
    }

    fn picture(&self) -> Picture {
        self.figure.as_ref().map(|figure| figure.picture(0)).unwrap_or_default()
    }

    fn lines(&self) -> Vec<String> {
        self.notes.iter().flat_map(|note| wrapped(&shown(note))).collect()
    }
}

/// Adds the size of a rule to `total`, and refuses it past a limit.
pub(super) fn check_size(size: usize, total: &mut usize, place: &Place) -> Result<(), Error> {
    *total += size;
    let fits = limits::PICTURE_SIZE.check(size).and(limits::DRAWING_SIZE.check(*total));
    fits.map_err(|error| error.at(place.clone()))
}

/// `size` is that of all the figures.
pub(super) fn draw(
    format: Format,
    description: &str,
    mut tiles: Vec<Tile>,
    size: usize,
) -> Result<Written, Error> {
    for figure in tiles.iter_mut().flat_map(|tile| &mut tile.figure) {
        figure.scene.prominent = size < PROMINENT_SIZE;
    }
    if matches!(format, Format::Svg | Format::Tex) {
        parallel::map_slow(&tiles, |tile| _ = tile.figure.as_ref().map(Figure::lay_out));
    }
    match format {
        Format::Svg => {
            let picture = match &tiles[..] {
                [only] if only.caption.is_empty() && only.notes.is_empty() => only.picture(),
                _ => Picture::sheet(tiles.iter().map(|t| (&*t.caption, t.lines(), t.picture()))),
            };
            Ok(Written::whole(svg::document(&picture, description)))
        }
        Format::Tex => {
            let block = |tile: &Tile| {
                let lines = [&tile.caption].into_iter().chain(&tile.notes);
                let caption = lines.map(|line| code(&shown(line))).join("\\newline ");
                tex::block(&caption, tile.figure.as_ref(), 0)
            };
            Ok(tex::from_parts(&[r"\mbox{}".into(), tiles.iter().map(block).collect()]))
        }
        Format::Dot => {
            let mut dot = Dot::new("");
            for tile in &tiles {
                let (caption, lines) = (&tile.caption, tile.lines());
                match &tile.figure {
                    // Graphviz leaves out a cluster that is empty.
                    Some(Figure { scene, .. }) if !scene.vertices.is_empty() => {
                        dot.add(&[caption].into_iter().chain(&lines).join("\n"), scene, 0)
                    }
                    _ => dot.add_text(caption, &lines.join("\n")),
                }
            }
            Ok(Written::whole(dot.finish()))
        }
        _ => Err(format.refused("a drawing is .svg, .tex or .dot")),
    }
}

/// Breaks `note` after spaces, and indents all lines but the first.
fn wrapped(note: &str) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in note.split_inclusive(' ') {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() <= COLUMNS => *line += word,
            Some(_) => lines.push(format!("  {word}")),
            None => lines.push(word.into()),
        }
    }
    lines
}

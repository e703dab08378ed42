//! A report of sections, tables and pictures, in any format. Its text is the user's, unescaped.

mod dot;
mod html;
mod tex;

use std::sync::Arc;

use super::figure::Figure;
use super::no_report;
use crate::{Error, Format, Written, parallel};

pub(super) struct Document {
    pub title: String,
    /// A few words beside the title.
    pub verdict: String,
    pub tone: Tone,
    pub summary: Vec<String>,
    /// Each with its heading.
    pub sections: Vec<(String, Vec<Block>)>,
}

#[derive(Clone, Copy)]
pub(super) enum Tone {
    Good,
    Bad,
    Neutral,
}

pub(super) enum Block {
    Text(String),
    /// The first entry of each row names it.
    Table {
        caption: String,
        head: Vec<String>,
        rows: Vec<Vec<Entry>>,
    },
    Panels(Vec<Panel>),
    /// Closed at first, where the format allows. Table entries can link to it.
    Folded {
        anchor: String,
        title: String,
        blocks: Vec<Block>,
    },
}

pub(super) struct Entry {
    pub text: String,
    pub link: Option<String>,
}

impl From<String> for Entry {
    fn from(text: String) -> Self {
        Self { text, link: None }
    }
}

/// A graph as text and, unless it is too large, as one frame of a figure.
pub(super) struct Panel {
    pub title: String,
    pub text: String,
    pub picture: Option<(Arc<Figure>, usize)>,
}

impl Panel {
    pub fn new(title: String, text: String, figure: Option<Figure>) -> Self {
        Self { title, text, picture: figure.map(|figure| (Arc::new(figure), 0)) }
    }
}

impl Document {
    pub fn render(&self, format: Format) -> Result<Written, Error> {
        if matches!(format, Format::Html | Format::Tex) {
            let mut figures = Vec::new();
            self.sections.iter().for_each(|(_, blocks)| collect_figures(blocks, &mut figures));
            parallel::map_slow(&figures, |figure| _ = figure.lay_out());
        }
        match format {
            Format::Html => Ok(Written::whole(html::page(self))),
            Format::Tex => Ok(tex::document(self)),
            Format::Dot => Ok(Written::whole(dot::graph(self))),
            _ => Err(no_report(format)),
        }
    }
}

fn collect_figures<'a>(blocks: &'a [Block], figures: &mut Vec<&'a Figure>) {
    for block in blocks {
        match block {
            Block::Panels(panels) => {
                figures.extend(panels.iter().flat_map(|p| &p.picture).map(|p| &*p.0))
            }
            Block::Folded { blocks, .. } => collect_figures(blocks, figures),
            Block::Text(_) | Block::Table { .. } => {}
        }
    }
}

/// A row of a table, where there is no room for the table.
fn line(head: &[String], row: &[Entry]) -> String {
    let entries = head.iter().zip(row).skip(1).filter(|(_, entry)| !entry.text.is_empty());
    let entries = Vec::from_iter(entries.map(|(name, entry)| format!("{name}: {}", entry.text)));
    format!("{}. {}", row.first().map_or("", |entry| &entry.text), entries.join("; "))
}

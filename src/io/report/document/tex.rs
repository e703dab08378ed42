//! A document for pdflatex.

use itertools::Itertools;

use super::parts::{Block, Document, Entry, Panel, line};
use crate::Written;
use crate::io::latex::code;
use crate::io::report::tex;
use crate::io::report::text::shown;

/// A wider table does not fit the page, and is set as lines.
const MOST_COLUMNS: usize = 10;
const ROWS_ON_A_PAGE: usize = 40;

fn prose(text: &str) -> String {
    tex::prose(&shown(text))
}

pub(super) fn document(Document { title, verdict, summary, sections, .. }: &Document) -> Written {
    let mut parts = vec![format!(r"\section*{{{}: {}}}", code(&shown(title)), prose(verdict))];
    parts.extend(summary.iter().map(|line| prose(line)));
    for (heading, blocks) in sections {
        parts.push(format!(r"\subsection*{{{}}}", prose(heading)));
        blocks.iter().for_each(|block| add(&mut parts, block));
    }
    tex::document(&parts)
}

fn add(parts: &mut Vec<String>, block: &Block) {
    match block {
        Block::Text(text) => parts.push(prose(text)),
        Block::Table { caption, head, rows } => {
            match head.len() <= MOST_COLUMNS {
                true => parts.extend(rows.chunks(ROWS_ON_A_PAGE).map(|rows| table(head, rows))),
                false => parts.extend(rows.iter().map(|row| prose(&line(head, row)))),
            }
            parts.push(prose(caption));
        }
        Block::Panels(panels) => parts.push(panels.iter().map(panel).collect()),
        Block::Folded { title, blocks, .. } => {
            parts.push(format!(r"\subsubsection*{{{}}}", prose(title)));
            blocks.iter().for_each(|block| add(parts, block));
        }
    }
}

fn table(head: &[String], rows: &[Vec<Entry>]) -> String {
    let head_line = head.iter().map(|name| prose(name)).join(" & ");
    let lines = rows.iter().map(|row| row.iter().map(|entry| prose(&entry.text)).join(" & "));
    format!(
        "{{\\footnotesize\\begin{{tabular}}{{r|{}}}\n{head_line}\\\\ \\hline\n{}\n\\end{{tabular}}\\par}}",
        "c".repeat(head.len().max(2) - 1),
        lines.format("\\\\\n")
    )
}

fn panel(Panel { title, text, picture }: &Panel) -> String {
    let caption = format!("{}\\newline {}", prose(title), code(&shown(text)));
    tex::block(
        &caption,
        picture.as_ref().map(|picture| &*picture.0),
        picture.as_ref().map_or(0, |picture| picture.1),
    )
}

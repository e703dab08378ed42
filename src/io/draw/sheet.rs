//! Several pictures as one.

use super::geometry::{Font, Rect, point};
use super::layout::LINE;
use super::picture::{Fill, Mark, Pen, Picture, shift};

const WIDTH: f32 = 960.0;
const GAP: f32 = 16.0;

impl Picture {
    /// Sets pictures out in rows, each under its caption and its lines of small print.
    pub fn sheet<'a>(tiles: impl IntoIterator<Item = (&'a str, Vec<String>, Self)>) -> Self {
        let (mut sheet, mut corner) = (Self::default(), point(GAP, GAP));
        for (caption, notes, mut picture) in tiles {
            let small_print = (0..).zip(&notes).map(|(row, note): (u32, _)| {
                (note.as_str(), Font::Small, 34.0 + LINE * row as f32)
            });
            let texts =
                Vec::from_iter([(caption, Font::Large, GAP)].into_iter().chain(small_print));
            let widths = texts.iter().map(|(text, font, _)| 2.0 * font.half_size(text).x + GAP);
            let head = 28.0 + LINE * notes.len() as f32;
            let size = point(widths.fold(picture.size.x, f32::max), head + picture.size.y + 4.0);
            if corner.x > GAP && corner.x + size.x > WIDTH {
                corner = point(GAP, sheet.size.y);
            }
            let frame = Rect { center: corner + size * 0.5, half: size * 0.5, radius: 6.0 };
            sheet.marks.push(Mark::Rect(frame, Pen::Thin, Fill::None));
            for (text, font, down) in texts {
                sheet.text(corner + point(GAP / 2.0 + font.half_size(text).x, down), text, font);
            }
            shift(&mut picture.marks, corner + point((size.x - picture.size.x) / 2.0, head));
            sheet.marks.append(&mut picture.marks);
            corner.x += size.x + GAP;
            sheet.size =
                point(sheet.size.x.max(corner.x), sheet.size.y.max(corner.y + size.y + GAP));
        }
        sheet
    }
}

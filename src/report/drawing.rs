//! Drawings: rules or one graph, with no verdict.

use super::figure::{self, Figure};
use super::flow::Flow;
use super::{dot, story, tex};
use crate::analysis::ShownRule;
use crate::draw::{Picture, svg};
use crate::words::printable;
use crate::{Error, Format, Grammar, Heap, Program, System, Written, limits, parallel};

/// The rules of a grammar up to this size, in the unit of [`figure::size`], get the most care.
const PROMINENT_SIZE: usize = 2_000;

impl Grammar {
    /// Draws the right-hand side of each rule, under the rule's name and head.
    ///
    /// ```
    /// use grafold::{Format, Grammar};
    ///
    /// let grammar = Grammar::parse("L(a,b) -> a.next=b", Format::Hrg, "list.hrg")?;
    /// assert!(grammar.draw(Format::Svg)?.text().contains(">next</text>"));
    /// # Ok::<(), grafold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the format is not `.svg`, `.tex` or `.dot`, or the grammar is past a limit on drawings.
    pub fn draw(&self, format: Format) -> Result<Written, Error> {
        let mut total = 0;
        for rule in self.rules() {
            let size = figure::size(&rule.body);
            total += size;
            let fits = limits::PICTURE_SIZE.check(size).and(limits::DRAWING_SIZE.check(total));
            fits.map_err(|error| error.at(rule.place().clone()))?;
        }
        let flow = Flow::of_grammar(self);
        let figure = |rule| {
            let figure = Figure::of_rule(rule, &flow);
            (
                figure::caption(rule),
                if total < PROMINENT_SIZE { figure.prominent() } else { figure },
            )
        };
        drawing(format, "The rules of a grammar", &Vec::from_iter(self.rules().iter().map(figure)))
    }

    /// Draws `heap` in the way that the rules of this grammar are drawn.
    ///
    /// # Errors
    ///
    /// As for [`Heap::draw`].
    pub fn draw_heap(&self, heap: &Heap, format: Format) -> Result<Written, Error> {
        draw_heap(heap, &Flow::of_grammar(self), format)
    }
}

impl Heap {
    /// Draws the heap.
    ///
    /// # Errors
    ///
    /// If the format is not `.svg`, `.tex` or `.dot`, or the heap is past the limit on drawings.
    pub fn draw(&self, format: Format) -> Result<Written, Error> {
        draw_heap(self, &Flow::of_heap(self), format)
    }
}

impl System {
    /// Draws each rule as one graph, with a band on what it creates and dashes on what it deletes.
    ///
    /// # Errors
    ///
    /// If the format is not `.svg`, `.tex` or `.dot`, or the system is past a limit on drawings.
    pub fn draw(&self, format: Format) -> Result<Written, Error> {
        draw_rules(&self.shown_rules(), format)
    }
}

impl Program {
    /// Draws each rule as [`System::draw`] does.
    ///
    /// # Errors
    ///
    /// If the format is not `.svg`, `.tex` or `.dot`, or the program is past a limit on drawings.
    pub fn draw(&self, format: Format) -> Result<Written, Error> {
        draw_rules(&self.shown_rules(), format)
    }
}

fn draw_rules(rules: &[ShownRule], format: Format) -> Result<Written, Error> {
    let (mut total, mut figures) = (0, Vec::new());
    for ShownRule { name, place, picture, .. } in rules {
        let size = story::size(&picture.graph);
        total += size;
        let fits = limits::PICTURE_SIZE.check(size).and(limits::DRAWING_SIZE.check(total));
        fits.map_err(|error| error.at(place.clone()))?;
        figures.push((printable(name).into_owned(), Figure::of_marked(picture)));
    }
    drawing(format, "Rules", &figures)
}

fn draw_heap(heap: &Heap, flow: &Flow, format: Format) -> Result<Written, Error> {
    limits::PICTURE_SIZE.check(figure::size(heap))?;
    let heap = &heap.named();
    let figure = Figure::of_heap(heap, flow).prominent();
    drawing(format, &printable(&heap.to_string()), &[(String::new(), figure)])
}

fn drawing(
    format: Format,
    description: &str,
    figures: &[(String, Figure)],
) -> Result<Written, Error> {
    if matches!(format, Format::Svg | Format::Tex) {
        parallel::map_slow(figures, |(_, figure)| _ = figure.lay_out());
    }
    match format {
        Format::Svg => {
            let picture = match figures {
                [(caption, only)] if caption.is_empty() => only.picture(0),
                _ => {
                    Picture::sheet(figures.iter().map(|(c, figure)| (c.clone(), figure.picture(0))))
                }
            };
            Ok(Written::whole(svg::document(&picture, description)))
        }
        Format::Tex => Ok(tex::drawing(figures)),
        Format::Dot => Ok(Written::whole(dot::drawing(figures))),
        _ => Err(format.refused("a drawing is .svg, .tex or .dot")),
    }
}

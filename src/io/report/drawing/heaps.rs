//! Drawings of grammars and heaps.

use super::sheet::{Tile, check_size, draw};
use crate::base::{limits, printable};
use crate::io::report::figure::{self, Figure};
use crate::io::report::flow::Flow;
use crate::{Error, Format, Grammar, Heap, Written};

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
            check_size(figure::size(&rule.body), &mut total, rule.place())?;
        }
        let flow = Flow::of_grammar(self);
        let tile = |rule| Tile::new(figure::caption(rule), Figure::of_rule(rule, &flow));
        draw(format, "The rules of a grammar", self.rules().iter().map(tile).collect(), total)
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

fn draw_heap(heap: &Heap, flow: &Flow, format: Format) -> Result<Written, Error> {
    let size = figure::size(heap);
    limits::PICTURE_SIZE.check(size)?;
    let heap = &heap.named();
    let tile = Tile::new(String::new(), Figure::of_heap(heap, flow));
    draw(format, &printable(&heap.to_string()), vec![tile], size)
}

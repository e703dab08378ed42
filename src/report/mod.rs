//! Reports and drawings: grammars, heaps and the result of a check, for people to look at.
//!
//! `content` chooses what the report of a check shows, and each format has a file. Other reports are
//! a `document`. `figure` makes scenes of heaps, and `story` of host graphs.

mod analysis;
mod changes;
mod conflicts;
mod content;
mod document;
mod dot;
mod figure;
mod flow;
mod html;
mod safety;
mod selection;
mod simulator;
mod space;
mod story;
mod tex;

use self::changes::Changes;
use self::content::Content;
use self::figure::Figure;
use self::flow::Flow;
pub use self::simulator::Simulator;
use crate::analysis::ShownRule;
use crate::complete::Completion;
use crate::draw::{Picture, svg};
use crate::words::printable;
use crate::{Confluence, Error, Format, Grammar, Heap, Program, System, Written, limits, parallel};

/// The rules of a grammar up to this size, in the unit of [`figure::size`], get the most care.
const PROMINENT_SIZE: usize = 2_000;

/// How [`Confluence::report`] reports.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ReportOptions {
    title: Option<String>,
    all_pairs: bool,
}

impl ReportOptions {
    /// Titled with the grammar's file.
    pub fn new() -> Self {
        Self::default()
    }

    /// What the report calls the grammar.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// Whether LaTeX and DOT draw as many pairs as HTML does, and not just the smallest of each cause.
    pub fn all_pairs(self, all_pairs: bool) -> Self {
        Self { all_pairs, ..self }
    }
}

impl Confluence {
    /// The verdict, the witness, the grammar and the critical pairs, in pictures. A report has a
    /// bounded size, and says what it leaves out.
    ///
    /// ```
    /// use grafold::{CheckOptions, Format, Grammar, ReportOptions};
    ///
    /// let rules = "L(a,b) -> a.next=b \n L(a,b) -> a.next=x L(x,b)";
    /// let grammar = Grammar::parse(rules, Format::Hrg, "list.hrg")?;
    /// let result = grammar.check(&CheckOptions::new().for_report(true))?;
    /// let page = result.report(Format::Html, &ReportOptions::new().title("Lists"))?;
    /// assert!(page.text().contains("<title>Lists: not confluent</title>"));
    /// # Ok::<(), grafold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the format is not `.html`, `.tex` or `.dot`.
    pub fn report(&self, format: Format, options: &ReportOptions) -> Result<Written, Error> {
        self.report_with(None, format, options)
    }

    fn report_with(
        &self,
        changes: Option<Changes>,
        format: Format,
        options: &ReportOptions,
    ) -> Result<Written, Error> {
        let file = self.grammar().nonterminals().first().map(|first| first.place.file());
        let title = options.title.as_deref().or(file).unwrap_or("The grammar");
        render(format, options, |all_pairs| {
            Ok(Content { changes, ..Content::new(self, title, all_pairs)? })
        })
    }
}

/// `content` is told whether to show all pairs that there is room for.
fn render(
    format: Format,
    options: &ReportOptions,
    content: impl FnOnce(bool) -> Result<Content, Error>,
) -> Result<Written, Error> {
    match format {
        Format::Html => Ok(Written::whole(html::report(&content(true)?))),
        Format::Tex => Ok(tex::report(&content(options.all_pairs)?)),
        Format::Dot => Ok(Written::whole(dot::report(&content(options.all_pairs)?))),
        _ => Err(no_report(format)),
    }
}

fn no_report(format: Format) -> Error {
    format.refused("a report is .html, .tex or .dot")
}

impl Completion {
    /// The [report](Confluence::report) of the result's check, with what is known of the result, the
    /// steps and the grammar before them.
    ///
    /// # Errors
    ///
    /// If the format is not `.html`, `.tex` or `.dot`.
    pub fn report(&self, format: Format, options: &ReportOptions) -> Result<Written, Error> {
        self.confluence().report_with(Some(Changes::new(self)), format, options)
    }
}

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

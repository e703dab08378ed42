//! Reports and drawings: grammars, heaps and the result of a check, for people to look at.
//!
//! `content` chooses what the report of a check shows, and each medium has a file. Other reports are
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

use std::path::Path;

use self::changes::Changes;
use self::content::Content;
use self::figure::Figure;
use self::flow::Flow;
pub use self::simulator::Simulator;
use crate::analysis::ShownRule;
use crate::draw::{Picture, svg};
use crate::words::printable;
use crate::{
    Completion, Confluence, Error, Grammar, Heap, Program, System, Written, limits, parallel,
};

/// The rules of a grammar up to this size, in the unit of [`figure::size`], get the most care.
const PROMINENT_SIZE: usize = 2_000;

/// What a report or a drawing is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Medium {
    /// A page that needs no other file. For reports only.
    Html,
    /// For drawings only.
    Svg,
    /// A document for pdflatex, with a `tikzpicture` for each graph.
    Tex,
    /// A graph for Graphviz, with a cluster for each of ours.
    Dot,
}

impl Medium {
    /// The medium with this file extension, in any case and with or without the dot.
    pub fn from_extension(extension: &str) -> Option<Self> {
        match extension.trim_start_matches('.').to_ascii_lowercase().as_str() {
            "html" | "htm" => Some(Self::Html),
            "svg" => Some(Self::Svg),
            "tex" => Some(Self::Tex),
            "dot" | "gv" => Some(Self::Dot),
            _ => None,
        }
    }

    /// The medium that the extension of `path` names.
    pub fn from_path(path: &Path) -> Option<Self> {
        Self::from_extension(path.extension()?.to_str()?)
    }
}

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
    /// use grafold::{CheckOptions, Format, Grammar, Medium, ReportOptions};
    ///
    /// let rules = "L(a,b) -> a.next=b \n L(a,b) -> a.next=x L(x,b)";
    /// let grammar = Grammar::parse(rules, Format::Hrg, "list.hrg")?;
    /// let result = grammar.check(&CheckOptions::new().for_report(true))?;
    /// let page = result.report(Medium::Html, &ReportOptions::new().title("Lists"))?;
    /// assert!(page.text().contains("<title>Lists: not confluent</title>"));
    /// # Ok::<(), grafold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the medium is SVG.
    pub fn report(&self, medium: Medium, options: &ReportOptions) -> Result<Written, Error> {
        self.report_with(None, medium, options)
    }

    fn report_with(
        &self,
        changes: Option<Changes>,
        medium: Medium,
        options: &ReportOptions,
    ) -> Result<Written, Error> {
        let file = self.grammar().nonterminals().first().map(|first| first.place.file());
        let title = options.title.as_deref().or(file).unwrap_or("The grammar");
        render(medium, options, |all_pairs| {
            Ok(Content { changes, ..Content::new(self, title, all_pairs)? })
        })
    }
}

/// `content` is told whether to show all pairs that there is room for.
fn render(
    medium: Medium,
    options: &ReportOptions,
    content: impl FnOnce(bool) -> Result<Content, Error>,
) -> Result<Written, Error> {
    match medium {
        Medium::Html => Ok(plain(html::report(&content(true)?))),
        Medium::Tex => Ok(tex::report(&content(options.all_pairs)?)),
        Medium::Dot => Ok(plain(dot::report(&content(options.all_pairs)?))),
        Medium::Svg => Err(no_svg()),
    }
}

fn no_svg() -> Error {
    Error::unsupported("a report is .html, .tex or .dot, not .svg")
}

impl Completion {
    /// The [report](Confluence::report) of the result's check, with what is known of the result, the
    /// steps and the grammar before them.
    ///
    /// # Errors
    ///
    /// If the medium is SVG.
    pub fn report(&self, medium: Medium, options: &ReportOptions) -> Result<Written, Error> {
        self.confluence().report_with(Some(Changes::new(self)), medium, options)
    }
}

impl Grammar {
    /// Draws the right-hand side of each rule, under the rule's name and head.
    ///
    /// ```
    /// use grafold::{Format, Grammar, Medium};
    ///
    /// let grammar = Grammar::parse("L(a,b) -> a.next=b", Format::Hrg, "list.hrg")?;
    /// assert!(grammar.draw(Medium::Svg)?.text().contains(">next</text>"));
    /// # Ok::<(), grafold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the medium is HTML, or the grammar is past a limit on drawings.
    pub fn draw(&self, medium: Medium) -> Result<Written, Error> {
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
        drawing(medium, "The rules of a grammar", &Vec::from_iter(self.rules().iter().map(figure)))
    }

    /// Draws `heap` in the way that the rules of this grammar are drawn.
    ///
    /// # Errors
    ///
    /// As for [`Heap::draw`].
    pub fn draw_heap(&self, heap: &Heap, medium: Medium) -> Result<Written, Error> {
        draw_heap(heap, &Flow::of_grammar(self), medium)
    }
}

impl Heap {
    /// Draws the heap.
    ///
    /// # Errors
    ///
    /// If the medium is HTML, or the heap is past the limit on drawings.
    pub fn draw(&self, medium: Medium) -> Result<Written, Error> {
        draw_heap(self, &Flow::of_heap(self), medium)
    }
}

impl System {
    /// Draws each rule as one graph, with a band on what it creates and dashes on what it deletes.
    ///
    /// # Errors
    ///
    /// If the medium is HTML, or the system is past a limit on drawings.
    pub fn draw(&self, medium: Medium) -> Result<Written, Error> {
        draw_rules(&self.shown_rules(), medium)
    }
}

impl Program {
    /// Draws each rule as [`System::draw`] does.
    ///
    /// # Errors
    ///
    /// If the medium is HTML, or the program is past a limit on drawings.
    pub fn draw(&self, medium: Medium) -> Result<Written, Error> {
        draw_rules(&self.shown_rules(), medium)
    }
}

fn draw_rules(rules: &[ShownRule], medium: Medium) -> Result<Written, Error> {
    let (mut total, mut figures) = (0, Vec::new());
    for ShownRule { name, place, picture, .. } in rules {
        let size = story::size(&picture.graph);
        total += size;
        let fits = limits::PICTURE_SIZE.check(size).and(limits::DRAWING_SIZE.check(total));
        fits.map_err(|error| error.at(place.clone()))?;
        figures.push((printable(name).into_owned(), Figure::of_marked(picture)));
    }
    drawing(medium, "Rules", &figures)
}

fn draw_heap(heap: &Heap, flow: &Flow, medium: Medium) -> Result<Written, Error> {
    limits::PICTURE_SIZE.check(figure::size(heap))?;
    let figure = Figure::of_heap(heap, flow).prominent();
    drawing(medium, &printable(&heap.to_string()), &[(String::new(), figure)])
}

fn drawing(
    medium: Medium,
    description: &str,
    figures: &[(String, Figure)],
) -> Result<Written, Error> {
    if matches!(medium, Medium::Svg | Medium::Tex) {
        parallel::map_slow(figures, |(_, figure)| _ = figure.lay_out());
    }
    match medium {
        Medium::Svg => {
            let picture = match figures {
                [(caption, only)] if caption.is_empty() => only.picture(0),
                _ => {
                    Picture::sheet(figures.iter().map(|(c, figure)| (c.clone(), figure.picture(0))))
                }
            };
            Ok(plain(svg::document(&picture, description)))
        }
        Medium::Tex => Ok(tex::drawing(figures)),
        Medium::Dot => Ok(plain(dot::drawing(figures))),
        Medium::Html => Err(Error::unsupported("a drawing is .svg, .tex or .dot, not .html")),
    }
}

fn plain(text: String) -> Written {
    Written { text, warnings: Vec::new() }
}

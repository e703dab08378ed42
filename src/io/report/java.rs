//! The report on a Java program: its source beside its heaps.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::content::{LARGEST_HEAP, only};
use super::document::{Block, Document, Listing, Panel, SourceLine, Tone, View};
use super::figure::{self, Figure};
use super::flow::Flow;
use super::options::ReportOptions;
use crate::base::counted;
use crate::heaps::java::{Counterexample, Findings, Invariant, Line, Snapshot};
use crate::kernel::search::Safety;
use crate::{Error, Format, Written};

/// The nodes, edges and tentacles of all pictures.
const MOST_DRAWN: usize = 30_000;
const MOST_CASES: usize = 24;

struct Writer<'a> {
    findings: &'a Findings,
    flow: Option<Flow>,
    drawn: usize,
}

impl Findings {
    /// Each property with its verdict. A run that breaks one is shown step by step, beside the source. For a proof, each
    /// line has its heaps if the analysis was [for a report](crate::java::AnalyzeOptions::for_report).
    ///
    /// # Errors
    ///
    /// If the format is not `.html`, `.tex` or `.dot`.
    pub fn report(&self, format: Format, options: &ReportOptions) -> Result<Written, Error> {
        let mut writer =
            Writer { findings: self, flow: self.grammar.as_ref().map(Flow::of_grammar), drawn: 0 };
        let (mut summary, mut sections) = (Vec::new(), Vec::new());
        for (number, judgement) in self.judgements.iter().enumerate() {
            let why = judgement.counterexample().map(Counterexample::ending).or(judgement.reason());
            summary.push(format!(
                "{}: {}{}.",
                judgement.property(),
                judgement.verdict(),
                why.map_or(String::new(), |why| format!(": {why}"))
            ));
            summary.extend(judgement.notes().iter().map(|note| format!("Note: {note}.")));
            if let Some(run) = judgement.counterexample() {
                sections.push((
                    format!("A run that breaks: {}", judgement.property()),
                    writer.run(number, run),
                ));
            }
            if let Some(heap) = judgement.growing_heap() {
                sections.push((
                    "A heap that keeps growing".into(),
                    vec![Block::Panels(vec![writer.panel(judgement.property().into(), heap)])],
                ));
            }
        }
        summary.extend(self.repairs.iter().map(|repair| format!("The grammar was {repair}.")));
        if !self.invariants.is_empty() || !self.lines.is_empty() {
            sections.push(("The heaps at each line".into(), writer.proof()));
        }
        if let Some((grammar, flow)) = self.grammar.as_ref().zip(writer.flow.as_ref()) {
            let panel = |rule: &crate::Rule| {
                let figure =
                    (figure::size(&rule.body) <= LARGEST_HEAP).then(|| Figure::of_rule(rule, flow));
                Panel::new(rule.name(), rule.to_string(), figure)
            };
            let rules = grammar.rules();
            let more = only(4 * MOST_CASES, rules.len(), "rules").map(Block::Text);
            let blocks = [Block::Panels(rules.iter().take(4 * MOST_CASES).map(panel).collect())]
                .into_iter()
                .chain(more);
            sections.push(("Grammar".into(), blocks.collect()));
        }
        let tone = Tone::from(self.verdict());
        let title = options.title.clone().unwrap_or_else(|| self.method.clone());
        Document { title, verdict: self.verdict().to_string(), tone, summary, sections }
            .render(format)
    }
}

impl From<Safety> for Tone {
    fn from(verdict: Safety) -> Self {
        match verdict {
            Safety::Safe => Self::Good,
            Safety::Unsafe => Self::Bad,
            Safety::Unknown => Self::Neutral,
        }
    }
}

impl Writer<'_> {
    fn panel(&mut self, title: String, snapshot: &Snapshot) -> Panel {
        let (heap, size) = (snapshot.heap(), figure::size(snapshot.heap()));
        let is_drawn = size <= LARGEST_HEAP && self.drawn < MOST_DRAWN;
        self.drawn += if is_drawn { size } else { 0 };
        let figure = is_drawn.then(|| match &self.flow {
            Some(flow) => Figure::of_heap(heap, flow),
            None => Figure::of_heap(heap, &Flow::of_heap(heap)),
        });
        Panel::new(title, snapshot.to_string(), figure)
    }

    fn run(&mut self, number: usize, run: &Counterexample) -> Vec<Block> {
        let mut views = Vec::new();
        for step in run.steps() {
            let mut blocks =
                vec![Block::Panels(vec![self.panel("Before this line".into(), step.before())])];
            blocks.extend((!step.choices().is_empty()).then(|| {
                Block::Text(format!("Verifier returns {}.", step.choices().iter().join(", ")))
            }));
            blocks.extend(
                (step.number() == run.length())
                    .then(|| Block::Text(format!("Then: {}.", run.ending()))),
            );
            views.push((
                step.line(),
                format!("Step {} of {}", step.number(), run.length()),
                blocks,
            ));
        }
        let choices = if run.choices().is_empty() {
            "none".to_owned()
        } else {
            run.choices().iter().join(",")
        };
        let lead = format!(
            "Choices: {choices}. Go through the steps, or click a line for the last time that it is run."
        );
        vec![Block::Text(lead), self.listing(&format!("run-{number}"), views)]
    }

    fn proof(&mut self) -> Vec<Block> {
        let Findings { invariants, lines, .. } = self.findings;
        let others =
            lines.iter().filter(|own| invariants.iter().all(|head| head.line() != own.line()));
        let mut views = Vec::new();
        for (Invariant { line, heaps, omitted }, title) in
            invariants.iter().map(|own| (own, "Invariant")).chain(others.map(|own| (own, "Heaps")))
        {
            let shown = &heaps[..heaps.len().min(MOST_CASES)];
            let mut blocks = vec![Block::Panels(
                shown
                    .iter()
                    .zip(1..)
                    .map(|(heap, number)| self.panel(format!("Case {number}"), heap))
                    .collect(),
            )];
            let formulas = shown.iter().enumerate().map(|(at, heap)| {
                format!("{}{}", if at == 0 { "" } else { r"\/ " }, heap.formula())
            });
            blocks.extend((title == "Invariant").then(|| Block::Lines(formulas.collect())));
            let more = omitted + heaps.len() - shown.len();
            blocks.extend((more > 0).then(|| {
                Block::Text(format!("Up to {} are left out.", counted(more, "more case")))
            }));
            views.push((line, title.to_owned(), blocks));
        }
        views.sort_by_key(|view| view.0);
        let lead = "Click a line to see the heaps before it. They show only what the program will still use.";
        vec![Block::Text(lead.into()), self.listing("line", views)]
    }

    /// A file that cannot be read has just the numbers of the lines that have a view.
    fn listing(&self, prefix: &str, views: Vec<(&Line, String, Vec<Block>)>) -> Block {
        let mut links = BTreeMap::<&str, BTreeMap<usize, usize>>::new();
        views.iter().enumerate().for_each(|(at, view)| {
            _ = links.entry(view.0.file()).or_default().insert(view.0.number(), at)
        });
        let (mut listing, mut places) =
            (Listing { prefix: prefix.into(), ..Listing::default() }, BTreeMap::new());
        for (file, links) in links {
            let source = self.findings.program.source_text(file).unwrap_or_default();
            let mut texts = BTreeMap::from_iter(links.keys().map(|&number| (number, "")));
            texts.extend((1..).zip(source.lines()));
            for (at, (number, text)) in texts.into_iter().enumerate() {
                places.insert((file, number), listing.lines.len());
                let (heading, text) =
                    ((at == 0).then(|| file.to_owned()), text.replace('\t', "    "));
                listing.lines.push(SourceLine {
                    heading,
                    number,
                    text,
                    view: links.get(&number).copied(),
                });
            }
        }
        for (line, title, blocks) in views {
            let place = places[&(line.file(), line.number())];
            listing.views.push(View {
                title: format!("{title}, {line}  {}", listing.lines[place].text.trim()),
                line: place,
                blocks,
            });
        }
        Block::Listing(listing)
    }
}

//! The report as one page. Without its script it shows every step of every pair, unfiltered.

use askama::Template;

use super::content::{Content, Pair, Subject};
use super::figure::Figure;
use crate::base::{counted, parallel};
use crate::io::draw::svg;
use crate::{Joinability, PairCounts, Verdict};

#[derive(Template)]
#[template(path = "io/report/html/report.html")]
struct Page<'a> {
    content: &'a Content,
}

pub(super) const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("report.js");

pub(super) fn report(content: &Content) -> String {
    let page = Page { content };
    let pairs = content.witness.iter().chain(page.pairs());
    let before = content.changes.iter().flat_map(|changes| &changes.before);
    let rules = content.rules.iter().chain(before).flat_map(|rule| &rule.figure);
    let figures: Vec<_> = pairs.flat_map(|pair| &pair.figure).chain(rules).collect();
    parallel::map_slow(&figures, |figure| _ = figure.lay_out());
    page.render().expect("a string has room")
}

pub(super) fn picture(figure: Option<&Figure>, frame: usize, description: &str) -> String {
    let drawn = figure.map(|figure| svg::element(&figure.picture(frame), description));
    drawn.unwrap_or_else(|| r#"<p class="quiet">Too large to draw.</p>"#.into())
}

impl Page<'_> {
    fn picture(&self, figure: &Option<Figure>, frame: &usize, description: &str) -> String {
        picture(figure.as_ref(), *frame, description)
    }

    /// The class and the sign of a label.
    fn badge(&self, label: &Joinability) -> (&'static str, char) {
        match label {
            Joinability::Strong => ("strong", '✓'),
            Joinability::Weak => ("weak", '≈'),
            Joinability::NotJoinable => ("apart", '✕'),
            Joinability::Undecided => ("open", '?'),
        }
    }

    fn verdict_badge(&self) -> (&'static str, char) {
        self.badge(&match self.content.verdict {
            Verdict::Confluent => Joinability::Strong,
            Verdict::NotConfluent => Joinability::NotJoinable,
            Verdict::Unknown => Joinability::Undecided,
        })
    }

    fn worst_first(&self, counts: &PairCounts) -> Vec<(Joinability, u64)> {
        counts.by_label().rev().collect()
    }

    fn has_inconsistent_pair(&self) -> bool {
        self.pairs().any(|pair| !pair.consistent)
    }

    fn pairs(&self) -> impl Iterator<Item = &Pair> {
        self.content.groups.iter().flat_map(|group| &group.pairs)
    }

    fn pair_count(&self) -> String {
        counted(self.pairs().count(), "pair")
    }

    /// Strongly joinable pairs start hidden if there are others.
    fn starts_shown(&self, label: &Joinability) -> bool {
        *label != Joinability::Strong || self.content.counts.strong == self.content.counts.total()
    }

    fn is_in_a_group(&self, rule: &usize) -> bool {
        self.content.groups.iter().any(|group| group.rules.contains(rule))
    }
}

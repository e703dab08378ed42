//! The report on conflicts and dependencies: two matrices, and each overlap.

use itertools::Itertools;

use super::analysis::rule_blocks;
use super::content::{MOST_RULES, warnings};
use super::document::{Block, Document, Entry, Panel, Tone};
use super::figure::Figure;
use super::options::ReportOptions;
use crate::base::counted;
use crate::rules::derivation::Marked;
use crate::rules::plain::{ConflictCell, ConflictKind, Conflicts};
use crate::{Error, Format, Written};

const LEGEND: &str = "A blue band marks the first rule, and orange dashes mark the second with \
    its negative condition. Where the first rule produces something, the graph is the one after it.";

impl Conflicts {
    /// The matrices and the rules, and the overlaps if they were
    /// [kept](crate::conflicts::ConflictOptions::for_report).
    ///
    /// # Errors
    ///
    /// If the format is not `.html`, `.tex` or `.dot`.
    pub fn report(&self, format: Format, options: &ReportOptions) -> Result<Written, Error> {
        let cells = |is_dependency| {
            self.cells().iter().filter(move |cell| cell.kind().is_dependency() == is_dependency)
        };
        let totals = [false, true]
            .map(|is_dependency| cells(is_dependency).map(ConflictCell::count).sum::<u64>());
        let injective = ["Matches need not be injective.", "Only injective matches count."];
        let (rules, matching) =
            (counted(self.rules.len(), "rule"), injective[usize::from(self.is_injective())]);
        let mut summary = vec![format!("{rules}. {matching} The first rule is that of the row.")];
        summary.extend(self.incomplete().map(|why| format!("The counts are too low, as {why}.")));
        summary.extend(warnings(&self.warnings).iter().map(|text| format!("Warning: {text}")));
        let section = |is_dependency| {
            let cells = cells(is_dependency).collect_vec();
            if cells.is_empty() {
                return vec![Block::Text("There are none.".into())];
            }
            let drawn =
                cells.iter().filter(|cell| !cell.overlaps.is_empty()).map(|cell| overlaps(cell));
            [self.matrix(&cells), Block::Text(LEGEND.into())].into_iter().chain(drawn).collect()
        };
        let dependencies = if totals[1] == 1 { "dependency" } else { "dependencies" };
        Document {
            title: options.title.clone().unwrap_or_else(|| self.file.clone()),
            verdict: format!("{}, {} {dependencies}", counted(totals[0], "conflict"), totals[1]),
            tone: Tone::Neutral,
            summary,
            sections: vec![
                ("Conflicts".into(), section(false)),
                ("Dependencies".into(), section(true)),
                ("Rules".into(), rule_blocks(&self.rules)),
            ],
        }
        .render(format)
    }

    /// Over the first rules that are in a cell.
    fn matrix(&self, cells: &[&ConflictCell]) -> Block {
        let rules = cells.iter().flat_map(|cell| cell.rules()).sorted().dedup().collect_vec();
        let by_rules = cells.iter().into_group_map_by(|cell| cell.rules());
        let name = |&rule: &usize| format!("{} {}", rule + 1, self.rules[rule].name);
        let row = |first: &usize| {
            let entry = |second: &usize| {
                let cells = by_rules.get(&[*first, *second]).map_or(&[][..], Vec::as_slice);
                let text = cells
                    .iter()
                    .map(|cell| format!("{} {}", cell.count(), initials(cell.kind())))
                    .join(", ");
                Entry {
                    text,
                    link: cells
                        .iter()
                        .find(|cell| !cell.overlaps.is_empty())
                        .map(|cell| anchor(cell)),
                }
            };
            [name(first).into()]
                .into_iter()
                .chain(rules.iter().take(MOST_RULES).map(entry))
                .collect()
        };
        let kinds = cells.iter().map(|cell| cell.kind()).dedup();
        let mut caption = kinds.map(|kind| format!("{}: {kind}", initials(kind))).join(", ");
        if rules.len() > MOST_RULES {
            caption += &format!(". Only {MOST_RULES} of {} rules are shown", rules.len());
        }
        let head = rules.iter().take(MOST_RULES).map(|rule| (rule + 1).to_string());
        Block::Table {
            caption,
            head: [String::new()].into_iter().chain(head).collect(),
            rows: rules.iter().take(MOST_RULES).map(row).collect(),
        }
    }
}

fn initials(kind: ConflictKind) -> String {
    kind.to_string().split('-').map(|word| &word[..1]).collect()
}

fn anchor(cell: &ConflictCell) -> String {
    format!("{}-{}-{}", cell.kind(), cell.rules()[0] + 1, cell.rules()[1] + 1)
}

fn overlaps(cell: &ConflictCell) -> Block {
    let panel = |(number, (marked, critical)): (usize, &(Marked, String))| {
        let figure = Figure::if_small(marked);
        Panel::new(format!("{number}. At issue: {critical}"), marked.graph.to_string(), figure)
    };
    let [first, second] = cell.names();
    let mut title = format!("{first}, then {second}: {} {}", cell.count(), cell.kind());
    if (cell.overlaps.len() as u64) < cell.count() {
        title += &format!(" ({} shown)", cell.overlaps.len());
    }
    Block::Folded {
        anchor: anchor(cell),
        title,
        blocks: vec![Block::Panels((1..).zip(&cell.overlaps).map(panel).collect())],
    }
}

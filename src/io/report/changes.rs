//! What the report of a completion adds to that of a check.

use super::content::{Changes, MOST_RULES, Rule};
use super::flow::Flow;
use super::options::ReportOptions;
use super::text::shown;
use crate::heaps::complete::Completion;
use crate::{Error, Format, Written};

/// Of the steps, and of the lines on normal forms.
const MOST_LINES: usize = 500;

impl Completion {
    /// The [report](crate::Confluence::report) of the result's check, with what is known of the result, the
    /// steps and the grammar before them.
    ///
    /// # Errors
    ///
    /// If the format is not `.html`, `.tex` or `.dot`.
    pub fn report(&self, format: Format, options: &ReportOptions) -> Result<Written, Error> {
        self.confluence().report_with(Some(Changes::new(self)), format, options)
    }
}

impl Changes {
    fn new(completion: &Completion) -> Self {
        let list = |lines: &[String]| {
            let more = lines.len().checked_sub(MOST_LINES).filter(|&more| more > 0);
            let first = lines.iter().take(MOST_LINES).map(|line| shown(line));
            Vec::from_iter(first.chain(more.map(|more| format!("and {more} more"))))
        };
        let findings = completion.findings().into_iter();
        let mut findings = Vec::from_iter(findings.map(|(topic, text)| format!("{topic}: {text}")));
        findings.push(format!("remaining pairs: {}", completion.remaining().count()));
        findings.extend(completion.is_cut_short().then(|| "the search was cut short".to_owned()));
        let (input, output) = (completion.input(), completion.grammar());
        let blocked = Vec::from_iter(output.blocked().iter().map(|heap| output.write_heap(heap)));
        let mut lists = vec![
            ("Completion", list(&findings)),
            ("Steps", list(completion.steps())),
            ("Normal forms", list(&completion.folding())),
            ("Blocked heaps", list(&blocked)),
        ];
        lists.retain(|(_, lines)| !lines.is_empty());
        let (flow, count) = (Flow::of_grammar(input), input.rules().len());
        let before = (0..count.min(MOST_RULES)).map(|rule| Rule::new(input, &flow, rule)).collect();
        let omitted = match count > MOST_RULES {
            true => format!("Only the first {MOST_RULES} of the {count} rules are shown."),
            false => String::new(),
        };
        Self { lists, before, omitted }
    }
}

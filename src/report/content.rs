//! What a report says, whatever its format. All text here is printable, but not yet escaped.

use indexmap::IndexSet;

use super::changes::Changes;
use super::figure::{self, Figure};
use super::flow::Flow;
use super::selection::{self, Groups};
use crate::draw::MOST_FRAMES;
use crate::words::counted;
use crate::words::printable;
use crate::{
    Confluence, CriticalPair, Error, Grammar, Joinability, PairCounts, Place, Step, Verdict,
    parallel,
};

pub(super) const MOST_RULES: usize = 60;
pub(super) const MATRIX_RULES: usize = 32;
pub(super) const MOST_STEPS: usize = (MOST_FRAMES - 1) / 2;
const PROMINENT_CAUSES: usize = 8;
pub(super) const MOST_WARNINGS: usize = 20;
/// In the unit of [`figure::size`]: a larger heap is given as text.
const LARGEST_HEAP: usize = 160;
/// The same, for all pictures of pairs together. It keeps a page under 2 MB.
pub(super) const ROOM: usize = 12_000;
/// Text from the user is cut off after so many characters.
const LONGEST_TEXT: usize = 2_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    /// A heap grammar, whose steps are folds.
    Grammar,
    /// A system or a program.
    Rules,
}

pub(super) struct Content {
    pub subject: Subject,
    pub title: String,
    pub verdict: Verdict,
    pub counts: PairCounts,
    pub is_complete: bool,
    /// Sentences on what the verdict means and rests on.
    pub summary: Vec<String>,
    pub warnings: Vec<String>,
    pub witness: Option<Pair>,
    /// The first ones, and those of the groups.
    pub rules: Vec<Rule>,
    pub matrix: Matrix,
    pub groups: Vec<Group>,
    pub omitted: Omitted,
    /// If the grammar is the result of a completion.
    pub changes: Option<Changes>,
}

/// A sentence on what each section leaves out, or nothing.
pub(super) struct Omitted {
    pub rules: String,
    pub matrix: String,
    pub pairs: String,
}

pub(super) struct Rule {
    pub index: usize,
    pub name: String,
    pub place: String,
    pub caption: String,
    pub text: String,
    pub figure: Option<Figure>,
}

/// The lower triangle: row `i` has a cell for each of the rules up to `i`.
pub(super) struct Matrix {
    pub names: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

pub(super) struct Cell {
    pub counts: PairCounts,
    pub group: Option<usize>,
}

pub(super) struct Group {
    pub number: usize,
    pub rules: [usize; 2],
    pub title: String,
    pub counts: PairCounts,
    pub pairs: Vec<Pair>,
}

pub(super) struct Pair {
    pub number: usize,
    pub label: Joinability,
    pub consistent: bool,
    pub heap: String,
    pub paths: [Path; 2],
    pub explanation: String,
    pub figure: Option<Figure>,
    pub rules: [usize; 2],
    pub size: usize,
}

pub(super) struct Path {
    pub folds: Vec<Fold>,
    /// Whether the last fold leaves a normal form.
    pub is_complete: bool,
}

impl Path {
    /// Whether the fold with this number, counted from one, leaves a normal form.
    pub fn ends_at(&self, number: usize) -> bool {
        self.is_complete && number == self.folds.len()
    }
}

pub(super) struct Fold {
    pub rule: String,
    pub place: String,
    /// Of a heap: what is matched, and what replaces it.
    pub change: Option<[String; 2]>,
    pub result: String,
    pub frame: usize,
}

pub(super) fn shown(text: &str) -> String {
    match text.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => format!("{}...", printable(&text[..end])),
        None => printable(text).into_owned(),
    }
}

pub(super) fn place(place: &Place) -> String {
    let file = std::path::Path::new(place.file());
    shown(&format!("{}:{}", file.file_name().unwrap_or_default().display(), place.line()))
}

impl Content {
    pub fn new(result: &Confluence, title: &str, all_pairs: bool) -> Result<Self, Error> {
        let (grammar, tallies) = (result.grammar(), selection::groups(result));
        let flow = Flow::of_grammar(grammar);
        let picked = selection::pick(&tallies, all_pairs);
        let pairs = parallel::map_slow(&picked, |&(n, pair)| Pair::new(grammar, &flow, n, pair));
        let prominent = |pair: Pair| Pair { figure: pair.figure.map(Figure::prominent), ..pair };
        let (mut groups, mut room) = (Vec::<Group>::new(), ROOM);
        for pair in pairs {
            let pair = pair?;
            let Some(left) = room.checked_sub(pair.size) else { continue };
            room = left;
            let at =
                groups.iter().position(|group| group.rules == pair.rules).unwrap_or_else(|| {
                    groups.push(Group::new(grammar, &tallies, pair.rules));
                    groups.len() - 1
                });
            let leads = at < PROMINENT_CAUSES && groups[at].pairs.is_empty();
            groups[at].pairs.push(if leads { prominent(pair) } else { pair });
        }
        groups.sort_by_key(|group| group.number);

        let count = grammar.rules().len();
        let involved = groups.iter().flat_map(|group| group.rules);
        let ranked: IndexSet<_> = involved.chain(0..count.min(MOST_RULES)).collect();
        let first = |most: usize| {
            let mut rules: Vec<_> = ranked.iter().copied().take(most).collect();
            rules.sort_unstable();
            rules
        };
        let rules: Vec<_> =
            first(MOST_RULES).into_iter().map(|i| Rule::new(grammar, &flow, i)).collect();
        let matrix = Matrix::new(grammar, &first(MATRIX_RULES), &tallies, &groups);
        let witness = result.witness_pair().map(|pair| Pair::new(grammar, &flow, 0, pair));
        Ok(Self {
            subject: Subject::Grammar,
            title: shown(title),
            verdict: result.verdict(),
            counts: result.counts(),
            is_complete: result.is_complete(),
            summary: summary(result),
            warnings: grammar.warnings().iter().take(MOST_WARNINGS).map(|w| shown(w)).collect(),
            witness: witness.transpose()?.map(prominent),
            omitted: Omitted::new(result, &tallies, &groups, rules.len()),
            rules,
            matrix,
            groups,
            changes: None,
        })
    }

    pub fn grammar_heading(&self) -> &'static str {
        match self.subject {
            Subject::Rules => "Rules",
            Subject::Grammar if self.changes.is_some() => "Grammar after",
            Subject::Grammar => "Grammar",
        }
    }

    /// What a step is called.
    pub fn step(&self) -> &'static str {
        if self.subject == Subject::Grammar { "fold" } else { "step" }
    }
}

fn summary(result: &Confluence) -> Vec<String> {
    let reason = shown(result.reason().unwrap_or_default());
    let (rules, instances, pairs) = (
        counted(result.grammar().rules().len(), "rule"),
        counted(result.instances(), "instance"),
        counted(result.counts().total(), "critical pair"),
    );
    let meaning = match result.verdict() {
        Verdict::Confluent => "Every heap folds to one normal form, in any order.".into(),
        Verdict::NotConfluent => "Some heaps fold to more than one normal form.".into(),
        Verdict::Unknown => format!("Neither answer was shown, because {reason}."),
    };
    let mut lines = vec![format!("{meaning} {rules}, {instances}, {pairs}.")];
    if result.verdict() != Verdict::Unknown && !reason.is_empty() {
        lines.push(format!(
            "The counts are incomplete, and there may be a smaller witness: {reason}."
        ));
    }
    lines.extend(
        result.assumptions().iter().map(|text| format!("This assumes that {}.", shown(text))),
    );
    if result.fails_only_on_inconsistent_heaps() {
        let text = "Only inconsistent heaps fail: a node gets one selector twice, so they stand for no \
                    concrete heap. On consistent heaps the grammar is confluent.";
        lines.push(text.into());
    }
    lines
}

impl Omitted {
    fn new(result: &Confluence, tallies: &Groups, groups: &[Group], drawn: usize) -> Self {
        let (all, count) = (result.counts(), result.grammar().rules().len());
        let some_rules = |shown: usize| match shown < count {
            true => {
                format!("Only {shown} of the {count} rules are shown, those that conflict first. ")
            }
            false => String::new(),
        };
        let early = match result.is_complete() {
            true => "",
            false => "The search ended early, so there may be more pairs. ",
        };
        let mut matrix = early.to_owned() + &some_rules(MATRIX_RULES);
        let listed: u64 = tallies.values().map(|tally| tally.counts.strong).sum();
        if listed < all.strong {
            matrix += &format!(
                "Only {listed} of the {} strongly joinable pairs are counted by rule.",
                all.strong
            );
        }
        let mut left = all;
        groups.iter().flat_map(|group| &group.pairs).for_each(|pair| *left.of(pair.label) -= 1);
        let is_cause = |counts: PairCounts| counts.strong < counts.total();
        let causes = tallies.values().filter(|tally| is_cause(tally.counts)).count()
            - groups.iter().filter(|group| is_cause(group.counts)).count();
        let mut pairs = early.to_owned();
        if left.total() > 0 {
            pairs += &format!("Left out: {} of {} pairs ({left})", left.total(), all.total());
            pairs += &if causes > 0 {
                format!(" and {}", counted(causes, "whole cause"))
            } else {
                "".into()
            };
            pairs += ". The smallest of each cause are shown; grafold check --pairs lists all.";
        }
        Self { rules: some_rules(drawn), matrix, pairs }
    }
}

impl Rule {
    pub fn new(grammar: &Grammar, flow: &Flow, index: usize) -> Self {
        let rule = &grammar.rules()[index];
        Self {
            index,
            name: shown(&rule.name()),
            place: place(rule.place()),
            caption: figure::caption(rule),
            text: shown(&rule.to_string()),
            figure: (figure::size(&rule.body) <= LARGEST_HEAP)
                .then(|| Figure::of_rule(rule, flow).prominent()),
        }
    }
}

impl Matrix {
    fn new(grammar: &Grammar, rules: &[usize], tallies: &Groups, groups: &[Group]) -> Self {
        let cell = |rules: [usize; 2]| Cell {
            counts: tallies.get(&rules).map(|tally| tally.counts).unwrap_or_default(),
            group: groups.iter().find(|group| group.rules == rules).map(|group| group.number),
        };
        let row =
            |row: usize| rules[..=row].iter().map(|&column| cell([column, rules[row]])).collect();
        let names = rules.iter().map(|&rule| shown(&grammar.rules()[rule].name())).collect();
        Self { names, rows: (0..rules.len()).map(row).collect() }
    }
}

impl Group {
    fn new(grammar: &Grammar, tallies: &Groups, rules: [usize; 2]) -> Self {
        let (index, _, tally) = tallies.get_full(&rules).expect("its pairs came from there");
        let [a, b] = rules.map(|rule| shown(&grammar.rules()[rule].name()));
        let title = format!("{a} with {}", if rules[0] == rules[1] { "itself" } else { &b });
        Self { number: index + 1, rules, title, counts: tally.counts, pairs: Vec::new() }
    }
}

impl Pair {
    fn new(
        grammar: &Grammar,
        flow: &Flow,
        number: usize,
        pair: CriticalPair,
    ) -> Result<Self, Error> {
        let (joint, label, found) = (pair.heap(), pair.joinability(), pair.paths()?);
        let explanation = match label {
            Joinability::Strong if found.is_some() => {
                "Both paths end in the same heap, but for the names of nodes that are not pinned."
            }
            Joinability::Strong => "The paths meet again, but it takes a long search to show how.",
            Joinability::Weak => {
                "The paths end in different heaps. They would meet if pinned nodes could be renamed."
            }
            Joinability::NotJoinable => {
                "The paths end in different heaps, and no other order of folds makes them meet."
            }
            Joinability::Undecided => {
                "A limit was reached before it was known whether they can meet."
            }
        };
        let is_found = found.is_some();
        let paths = found.map_or_else(|| Ok(pair.first_steps()?.map(|step| vec![step])), Ok)?;
        let steps = paths.each_ref().map(|path| &path[..path.len().min(MOST_STEPS)]);
        let mut frames = 1..;
        let mut fold = |step: &Step| {
            let [matched, replacement, result] =
                [step.matched(), step.replacement(), step.result()]
                    .map(|heap| shown(&grammar.write_heap(heap)));
            let (rule, frame) = (&grammar.rules()[step.rule()], frames.next().unwrap_or_default());
            Fold {
                rule: shown(&rule.name()),
                place: place(rule.place()),
                change: Some([matched, replacement]),
                result,
                frame,
            }
        };
        let results = steps.iter().flat_map(|path| path.iter().map(Step::result));
        let sizes = results.chain([&joint]).map(figure::size);
        let is_drawn = sizes.clone().all(|size| size <= LARGEST_HEAP);
        let paths = [0, 1].map(|side| Path {
            folds: steps[side].iter().map(&mut fold).collect(),
            is_complete: is_found && paths[side].len() <= MOST_STEPS,
        });
        // Long names take room too: each text is printed, and most are drawn as well.
        let text = |fold: &Fold| fold.result.len() + fold.change.as_ref().map_or(0, |c| c[0].len());
        let texts = paths.iter().flat_map(|path| &path.folds).map(text);
        Ok(Self {
            number,
            label,
            consistent: pair.is_consistent(),
            heap: shown(&grammar.write_heap(&joint)),
            explanation: explanation.into(),
            figure: is_drawn.then(|| Figure::of_pair(&joint, steps, flow)),
            rules: pair.rules(),
            size: sizes.map(|size| size.min(LARGEST_HEAP)).sum::<usize>()
                + texts.sum::<usize>() / 40,
            paths,
        })
    }
}

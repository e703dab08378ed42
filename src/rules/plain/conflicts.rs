//! The matrices of conflicts and dependencies.

use std::time::Duration;

use itertools::Itertools;

use super::kinds::{Effect, Part};
use super::overlap::{First, overlaps};
use super::symbolic::Layout;
use super::{ConflictKind, Semantics, System};
use crate::base::{Budget, Name, in_quotes, parallel};
use crate::kernel::graph::{Bounds, Host, Item, Morphism};
use crate::kernel::smt::{EmbeddedSolver, Oracle};
use crate::rules::derivation::{Marked, ShownRule};

/// For one kind and two rules.
const STEPS: u64 = 2_000_000_000;
/// In one cell, and in all together.
const MOST_KEPT: usize = 1_500;

/// How [`System::conflicts`] counts.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ConflictOptions {
    injective: Option<bool>,
    for_report: bool,
    timeout: Option<Duration>,
}

impl ConflictOptions {
    /// Matching as the file says or, for an AGG grammar, injective as in AGG's own analysis.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether only injective matches count.
    pub fn injective(self, injective: bool) -> Self {
        Self { injective: Some(injective), ..self }
    }

    /// Whether to keep the overlaps that a [report](Conflicts::report) draws.
    pub fn for_report(self, for_report: bool) -> Self {
        Self { for_report, ..self }
    }

    /// When to stop with the counts so far.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }
}

/// The result of [`System::conflicts`].
#[derive(Clone, Debug)]
pub struct Conflicts {
    pub(crate) file: String,
    pub(crate) rules: Vec<ShownRule>,
    pub(crate) warnings: Vec<String>,
    cells: Vec<ConflictCell>,
    is_injective: bool,
    incomplete: Option<String>,
}

/// The overlaps of one kind between two rules.
#[derive(Clone, Debug)]
pub struct ConflictCell {
    kind: ConflictKind,
    rules: [usize; 2],
    names: [Name; 2],
    count: u64,
    /// The first ones.
    pub(crate) overlaps: Vec<ShownOverlap>,
}

/// Its nodes are called `x/y` after the nodes of the first and the second rule that lie on them.
#[derive(Clone, Debug)]
pub(crate) struct ShownOverlap {
    pub marked: Marked,
    pub text: String,
    /// The items at issue.
    pub critical: String,
    /// The position of the second rule's negative condition, if it has several.
    pub condition: Option<usize>,
}

impl Conflicts {
    /// Those that are not empty, by kind and then by rules.
    pub fn cells(&self) -> &[ConflictCell] {
        &self.cells
    }

    /// Whether only injective matches were counted.
    pub fn is_injective(&self) -> bool {
        self.is_injective
    }

    /// What the reader noticed, and what the counts leave out.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Why some counts are too low, if they may be.
    pub fn incomplete(&self) -> Option<&str> {
        self.incomplete.as_deref()
    }
}

impl ConflictCell {
    /// What the first rule does to the second.
    pub fn kind(&self) -> ConflictKind {
        self.kind
    }

    /// The positions of the first and the second rule, counted from 0.
    pub fn rules(&self) -> [usize; 2] {
        self.rules
    }

    /// Their names.
    pub fn names(&self) -> [&str; 2] {
        self.names.each_ref().map(Name::as_str)
    }

    /// The number of overlaps.
    pub fn count(&self) -> u64 {
        self.count
    }
}

impl System {
    /// Counts, for each two rules, the overlaps in which the first disables or enables the second.
    /// As in AGG, symmetric overlaps count apart, and so does a rule against itself at one match.
    ///
    /// ```
    /// use grafold::conflicts::{ConflictKind, ConflictOptions};
    /// use grafold::{Format, System};
    ///
    /// let system = System::parse("rule eat: Food(x) => x", Format::Gts, "eat.gts")?;
    /// let conflicts = system.conflicts(&ConflictOptions::new());
    /// assert_eq!(conflicts.cells()[0].kind(), ConflictKind::DeleteUse);
    /// # Ok::<(), grafold::Error>(())
    /// ```
    pub fn conflicts(&self, options: &ConflictOptions) -> Conflicts {
        let injective = options.injective.unwrap_or(self.semantics.injective || self.is_from_agg);
        let (semantics, budget) =
            (Semantics { injective, ..self.semantics }, Budget::with_timeout(options.timeout));
        let cases = self.require_pairs().and_then(|()| self.cases(semantics, false));
        let loose = cases.as_ref().map(|own| own.system.loosened());
        let layout = loose.as_ref().map(|own| Layout::new(own));
        let row = |_: &mut (), first: usize| {
            let (cases, layout) =
                cases.as_ref().ok().zip(layout.as_ref().ok()).expect("a refusal has no rows");
            let rank = |rule: usize| (self.rules[rule].layer, self.rules[rule].priority);
            let semantics = if semantics.is_simple { cases.system.semantics } else { semantics };
            let (mut cells, mut gap) = (Vec::new(), None);
            let mut room = if options.for_report { MOST_KEPT } else { 0 };
            let rivals = (0..self.rules.len()).filter(|&second| rank(second) == rank(first));
            let oracle = Oracle::new(&EmbeddedSolver);
            for (second, kind) in rivals.cartesian_product(ConflictKind::all()) {
                if let Err(spent) = budget.check_time() {
                    gap = gap.or(Some(spent));
                    break;
                }
                // AGG looks for these only between rules that have no other conflict.
                if kind == ConflictKind::ProduceDangling
                    && cells.last().is_some_and(|cell: &ConflictCell| cell.rules == [first, second])
                {
                    continue;
                }
                let names = [first, second].map(|rule| self.rules[rule].name.clone());
                let mut cell = ConflictCell {
                    kind,
                    rules: [first, second],
                    names,
                    count: 0,
                    overlaps: Vec::new(),
                };
                let budget = &mut budget.with_steps(STEPS);
                let outcome =
                    cases.of(first).cartesian_product(cases.of(second)).try_for_each(|(a, b)| {
                        let rules = [a, b].map(|case| &layout.system.rules[case]);
                        overlaps(
                            (semantics, &self.schema),
                            kind.clash(),
                            rules,
                            budget,
                            |first, host, map, budget| {
                                if !layout.is_clash(first, host, map, &oracle, budget)? {
                                    return Ok(());
                                }
                                cell.count += 1;
                                if let Some(left) = room.checked_sub(1) {
                                    room = left;
                                    cell.overlaps.push(self.show_overlap(first, host, map));
                                }
                                Ok(())
                            },
                        )
                    });
                cells.extend((cell.count > 0).then_some(cell));
                gap = gap.or(outcome.err());
            }
            let gap =
                gap.map(|spent| spent.reason("two rules have too many overlaps to count them all"));
            ((cells, gap, oracle.has_failed()), 0)
        };
        let refusal = cases.as_ref().err().map(|error| error.to_string());
        let rows =
            parallel::prefix(if refusal.is_some() { 0 } else { self.rules.len() }, 1, || (), row);
        let incomplete = rows.iter().find_map(|row| row.1).map(str::to_owned);
        let mut warnings = self.warnings.clone();
        if rows.iter().any(|row| row.2) {
            warnings.push(format!("{}: the solver gave no answer on some attributes, so an overlap may be counted that no values allow", self.name));
        }
        let mut cells = rows.into_iter().flat_map(|row| row.0).collect_vec();
        cells.sort_by_key(|cell| cell.kind);
        // Each cell keeps as many as there is room for when all keep that many.
        let total =
            |each: usize| cells.iter().map(|cell| cell.overlaps.len().min(each)).sum::<usize>();
        let each = (1..=MOST_KEPT)
            .take_while(|&each| options.for_report && total(each) <= MOST_KEPT)
            .count();
        cells.iter_mut().for_each(|cell| cell.overlaps.truncate(each));
        if options.injective.is_none() && injective && !self.semantics.injective {
            warnings.push(format!(
                "{}: as in AGG, only injective matches are counted, although the file allows others; `--matching any` counts all",
                self.name
            ));
        }
        let (file, rules) = (self.name.clone(), self.shown_rules());
        Conflicts {
            file,
            rules,
            warnings,
            cells,
            is_injective: injective,
            incomplete: refusal.or(incomplete),
        }
    }

    fn show_overlap(&self, first: &First, host: &mut Host, map: &Morphism) -> ShownOverlap {
        let items = Bounds { nodes: map.nodes.len() as u32, edges: map.edges.len() as u32 }.items();
        let critical = items.filter(|&item| first.is_critical(host, item, map.image(item)));
        let critical: Vec<Item> = critical.map(|item| map.image(item)).unique().collect();
        let (second, is_after) = (first.rules[1], first.clash.effect == Effect::Produce);
        let pattern = first.condition.map_or(&second.whole, |own| &own.1.whole);
        let sides = [
            first.nodes().zip(&first.rules[0].whole.names).into_group_map(),
            map.nodes.iter().copied().zip(&pattern.names).into_group_map(),
        ];
        let name = |node: u32| {
            let mut names = sides
                .iter()
                .map(|side| side.get(&node).map_or("-".into(), |own| own.iter().join("=")));
            Name::from(names.join("/"))
        };
        let names = (0..host.bounds().nodes).map(name).collect_vec();
        let graph = first.view(host, is_after, |host| self.alphabet.show(host, &names));
        let graph = graph.with_attributes(
            first
                .known(is_after)
                .into_iter()
                .map(|(own, value)| (own.node, self.attribute_text(own.name, value))),
        );
        let unquoted =
            |text: String| names.iter().fold(text, |text, own| text.replace(&in_quotes(own), own));
        ShownOverlap {
            text: unquoted(graph.to_string()),
            critical: unquoted(critical.iter().filter_map(|&item| graph.item_text(item)).join(" ")),
            condition: first
                .condition
                .map(|own| own.0)
                .filter(|_| first.clash.part == Part::Forbid && second.forbidden.len() > 1),
            marked: Marked { graph, marks: [first.items().collect(), map.images().collect()] },
        }
    }
}

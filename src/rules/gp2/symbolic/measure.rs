//! What one step of a rule can do: to the counts that may prove termination, and by dividing.

use itertools::Itertools;
use num_traits::Signed;

use super::counters::{Counter, counters, shifts};
use super::label::{Sym, Values};
use super::links::{Link, add_links};
use super::pairs::generic;
use crate::base::{Budget, Spent};
use crate::kernel::graph::{Host, Item, Morphism};
use crate::kernel::rewrite::{Change, Descent, UNBOUNDED};
use crate::kernel::smt::{Literal, Oracle, Poly};
use crate::rules::gp2::syntax::{MARKS, Marking, Rule};
use crate::rules::gp2::{Labelled, Program};
use crate::rules::symbolic::{
    All, Halt, Heading, Outcomes, Piece, Pieces, Prover, Reply, Step, each_case, headroom, length,
};

/// The nodes, or the edges, whose labels pass some tests.
#[derive(Clone, Default)]
pub(super) struct Class<'a> {
    is_edge: bool,
    mark: Option<Marking>,
    root: Option<bool>,
    /// A list on the left side of a rule.
    list: Option<(&'a Rule, Item)>,
}

/// The earlier ones are preferred in a proof.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Measure {
    Class(usize),
    Atoms,
    Letters,
    Magnitude,
    /// By the number of a link.
    Unlinked(usize),
    /// By the number of a counter.
    Headroom((usize, Heading)),
}

/// Runs `look` on the left side of `rule` and its result, in each case in which it applies.
fn each_step<T>(
    rule: &Rule,
    oracle: &Oracle,
    budget: &mut Budget,
    look: impl Fn(&mut Prover, [&Labelled<Sym>; 2]) -> Result<T, Halt>,
) -> Result<Outcomes<Option<T>>, Spent> {
    let (mut shape, at) = (Host::default(), Morphism::identity(rule.shape.bounds()));
    shape.load(&rule.shape.left);
    let (graph, facts) = generic(&shape, &[(rule, &at)]);
    each_case(facts, oracle, budget, |prover| {
        let before = graph.resolved(prover.facts);
        prover.apply(rule, &before, &at)?.map(|after| look(prover, [&before, &after])).transpose()
    })
}

pub(crate) fn divides_by_zero(
    rule: &Rule,
    oracle: &Oracle,
    budget: &mut Budget,
) -> Result<bool, Spent> {
    Ok(rule.divides
        && each_step(rule, oracle, budget, |_, _| Ok(()))?.iter().any(|case| case.1.is_none()))
}

/// Why these rules terminate, or those for which nothing was found to fall.
pub(crate) fn termination(
    program: &Program,
    rules: &[usize],
    oracle: &Oracle,
    budget: &mut Budget,
) -> Result<String, Vec<usize>> {
    let mut descent = Descent::default();
    let mut open = descend(program, rules, &[], &mut descent, oracle, budget);
    let counters = open.iter().flat_map(|&rule| counters(&program.rules[rule])).collect_vec();
    if !counters.is_empty() {
        open = descend(program, &open, &counters, &mut descent, oracle, budget);
    }
    descent.conclude(open)
}

/// Returns the rules that are left open.
fn descend(
    program: &Program,
    rules: &[usize],
    counters: &[Counter],
    descent: &mut Descent,
    oracle: &Oracle,
    budget: &mut Budget,
) -> Vec<usize> {
    let all = || rules.iter().map(|&rule| &program.rules[rule]);
    let conditions = all().filter_map(|rule| rule.condition.as_ref());
    let (classes, mut links) = (classes(all()), vec![Link::Any]);
    conditions.for_each(|condition| add_links(condition, &mut links));
    let (mut owners, mut changes, mut steps) = (Vec::new(), Vec::new(), Vec::new());
    for &rule in rules {
        let look = |prover: &mut Prover, graphs: [&Labelled<Sym>; 2]| {
            Ok((shifts(prover, graphs, counters)?, change(prover, graphs, &classes, &links)?))
        };
        let Ok(cases) = each_step(&program.rules[rule], oracle, budget, look) else {
            return rules.to_vec();
        };
        for (facts, (shifts, change)) in cases.into_iter().filter_map(|own| Some((own.0, own.1??)))
        {
            owners.push(rule);
            changes.push(change);
            steps.push(Step { facts, shifts });
        }
    }
    for (change, more) in
        changes.iter_mut().zip(headroom(&mut steps, oracle, budget).unwrap_or_default())
    {
        change.extend(more.into_iter().map(|(way, rise)| (Measure::Headroom(way), rise)));
    }
    let name = |measure| match measure {
        Measure::Class(class) => format!("the number of {}", classes[class].name(program)),
        Measure::Atoms => "the length of all lists".into(),
        Measure::Letters => "the length of all strings".into(),
        Measure::Magnitude => "the sum of the absolute values of all integers".into(),
        Measure::Unlinked(link) => links[link].measure(),
        Measure::Headroom((counter, heading)) => heading.measure(&counters[counter].name(program)),
    };
    descent
        .deepen(&changes, name, oracle, budget)
        .into_iter()
        .map(|case| owners[case])
        .dedup()
        .collect()
}

fn classes<'a>(rules: impl Iterator<Item = &'a Rule>) -> Vec<Class<'a>> {
    let marks = [None, Some(Marking::Any)]
        .into_iter()
        .chain((0..MARKS.len() as u8).map(|mark| Some(Marking::Fixed(mark))));
    let mut classes = marks
        .cartesian_product([true, false])
        .map(|(mark, is_edge)| Class { is_edge, mark, ..Class::default() })
        .collect_vec();
    classes.extend([true, false].map(|root| Class { root: Some(root), ..Class::default() }));
    for rule in rules {
        let changed = rule.shape.bounds().items().filter(|&item| rule.changes(item));
        classes.extend(changed.flat_map(|item| Class::around(rule, item)));
    }
    classes
}

pub(super) fn label(graph: &Labelled<Sym>, item: Item) -> Option<&Sym> {
    (graph.shape.bounds().contains(item) && graph.shape.has(item)).then(|| &graph.labels[item])
}

fn change(
    prover: &mut Prover,
    [before, after]: [&Labelled<Sym>; 2],
    classes: &[Class],
    links: &[Link],
) -> Result<Change<Measure>, Halt> {
    let items =
        after.shape.bounds().items().map(|item| (item, label(before, item), label(after, item)));
    let items = items.filter(|(_, old, new)| old != new).collect_vec();
    let mut change = Change::new();
    for (measure, size) in [Measure::Atoms, Measure::Letters].into_iter().zip([length, letters]) {
        let size = |label: &Option<&Sym>| label.map_or(Poly::default(), |label| size(&label.list));
        let rise = items
            .iter()
            .fold(Poly::default(), |sum, (_, old, new)| &sum + &(&size(new) - &size(old)));
        let is_bounded =
            rise.terms().all(|(product, factor)| product.is_empty() || factor.is_negative());
        change.insert(
            measure,
            rise.offset().try_into().ok().filter(|_| is_bounded).unwrap_or(UNBOUNDED),
        );
    }
    let lists = |side: usize| {
        items
            .iter()
            .filter_map(|&(_, old, new)| [old, new][side])
            .flat_map(|label| &label.list)
            .collect()
    };
    change.insert(Measure::Magnitude, magnitude_rise(prover, lists(0), lists(1))?);
    for (number, link) in links.iter().enumerate() {
        change.insert(Measure::Unlinked(number), link.rise(prover, [before, after])?);
    }
    prover.budget.charge(20 * classes.len() * (1 + items.len()))?;
    for (measure, class) in classes.iter().enumerate() {
        let mut most = 0;
        for &(_, old, new) in items.iter().filter(|(item, ..)| class.is_for(*item)) {
            let mut test = |label: Option<&Sym>| match label
                .map_or(Ok(false), |label| class.has(prover, label))
            {
                Err(Halt::Split(_)) => Ok(None),
                reply => reply.map(Some),
            };
            if !old.zip(new).is_some_and(|(old, new)| class.is_blind_to(old, new)) {
                most += i64::from(test(new)? != Some(false)) - i64::from(test(old)? == Some(true));
            }
        }
        change.insert(Measure::Class(measure), most);
    }
    Ok(change)
}

/// When the `old` parts of lists give way to the `new` ones.
fn magnitude_rise(
    prover: &mut Prover,
    mut old: Vec<&Piece>,
    mut new: Vec<&Piece>,
) -> Result<i64, Halt> {
    new.retain(|piece| {
        old.iter().position(|other| other == piece).map(|at| old.swap_remove(at)).is_none()
    });
    let (zero, mut rise) = (Poly::default(), Poly::default());
    // Where one integer gives way to another, a case for each sign costs little.
    if let ([Piece::Int(old)], [Piece::Int(_)]) = (&old[..], &new[..]) {
        prover.decide(Literal::at_most(&zero, old))?;
    }
    for (piece, is_new) in new
        .into_iter()
        .map(|piece| (piece, true))
        .chain(old.into_iter().map(|piece| (piece, false)))
    {
        let size = match piece {
            Piece::Text(_) => continue,
            Piece::Int(poly) if prover.is_certain(Literal::at_most(&zero, poly))? => poly.clone(),
            Piece::Int(poly) if prover.is_certain(Literal::at_most(poly, &zero))? => -poly,
            _ if is_new => return Ok(UNBOUNDED),
            _ => continue,
        };
        rise = if is_new { &rise + &size } else { &rise - &size };
    }
    for most in [-1, 0] {
        if prover.is_certain(Literal::at_most(&rise, &Poly::constant(most)))? {
            return Ok(most);
        }
    }
    Ok(UNBOUNDED)
}

/// The letters in all strings of a list. A variable stands for the number of its own.
fn letters(list: &[Piece]) -> Poly {
    let each = |piece: &Piece| match piece {
        Piece::Many(variable) | Piece::Atom(variable) => Poly::variable(*variable),
        Piece::Text(inner) => length(inner),
        Piece::Int(_) => Poly::default(),
    };
    list.iter().fold(Poly::default(), |sum, piece| &sum + &each(piece))
}

impl<'a> Class<'a> {
    /// What has the list of this item, and what has its mark and root too.
    pub fn around(rule: &'a Rule, item: Item) -> [Self; 2] {
        let (label, is_edge) = (&rule.left[item], matches!(item, Item::Edge(_)));
        let class = Self { is_edge, list: Some((rule, item)), ..Self::default() };
        [class.clone(), Self { mark: Some(label.mark), root: label.root, ..class }]
    }

    pub fn is_for(&self, item: Item) -> bool {
        matches!(item, Item::Edge(_)) == self.is_edge
    }

    /// Those of the variables in its list, if it has this label.
    pub fn values(
        &self,
        prover: &mut Prover,
        label: &Sym,
    ) -> Result<Option<Vec<Option<Pieces>>>, Halt> {
        let mut values = Values::new(self.list.map_or(&[], |(rule, _)| &rule.variables));
        let mark = self.mark.map_or(Ok(true), |mark| prover.has_mark(label, mark));
        let list = self.list.map_or(Ok(true), |(rule, item)| {
            prover.bind(&rule.left[item].list, &label.list, &mut values)
        });
        Ok(All::of([mark, list, prover.has_root(label, self.root)])?.then_some(values.values))
    }

    fn has(&self, prover: &mut Prover, label: &Sym) -> Reply {
        Ok(self.values(prover, label)?.is_some())
    }

    fn is_blind_to(&self, old: &Sym, new: &Sym) -> bool {
        (self.mark.is_none() || old.mark == new.mark)
            && (self.root.is_none() || old.root == new.root)
            && (self.list.is_none() || old.list == new.list)
    }

    pub fn name(&self, program: &Program) -> String {
        let mark = match self.mark {
            None => String::new(),
            Some(Marking::Fixed(0)) => "unmarked ".into(),
            Some(Marking::Fixed(mark)) => format!("{} ", MARKS[usize::from(mark)]),
            Some(_) => "marked ".into(),
        };
        let noun = match self.root {
            Some(true) => "roots",
            Some(false) => "nodes that are no roots",
            None if self.is_edge => "edges",
            None => "nodes",
        };
        let like = self.list.map(|(rule, item)| {
            let shown = &program.declarations[rule.declaration].shown;
            let part = match item {
                Item::Node(node) => rule.shape.whole.names[node as usize].to_string(),
                Item::Edge(edge) => format!("edge {}", edge + 1),
            };
            format!(" whose list fits that of {part} in {}", shown.name)
        });
        format!("{mark}{noun}{}", like.unwrap_or_default())
    }
}

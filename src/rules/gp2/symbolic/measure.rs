//! What one step of a rule can do: to the counts that may prove termination, and by dividing.

use itertools::Itertools;
use num_traits::Signed;

use super::facts::Outside;
use super::pairs::generic;
use super::prover::{All, Halt, Outcomes, Prover, Reply, Values, each_case};
use super::term::{Piece, Sym, length};
use crate::base::{Budget, Spent};
use crate::kernel::graph::{Host, Item, Morphism};
use crate::kernel::rewrite::{Change, UNBOUNDED, terminate};
use crate::kernel::smt::{Literal, Oracle, Poly};
use crate::rules::gp2::graph::edges_between;
use crate::rules::gp2::syntax::{MARKS, Marking, Rule, Term};
use crate::rules::gp2::{Labelled, Program};

/// The nodes, or the edges, whose labels pass some tests.
#[derive(Clone, Default)]
struct Class<'a> {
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
    Unlinked,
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
        let before = prover.facts.resolve(&graph);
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
    let classes = classes(rules.iter().map(|&rule| &program.rules[rule]));
    let (mut owners, mut changes) = (Vec::new(), Vec::new());
    for &rule in rules {
        let cases = each_step(&program.rules[rule], oracle, budget, |prover, graphs| {
            change(prover, graphs, &classes)
        });
        changes
            .extend(cases.map_err(|_| vec![rule])?.into_iter().filter_map(|case| case.1.flatten()));
        owners.resize(changes.len(), rule);
    }
    let name = |measure| match measure {
        Measure::Class(class) => classes[class].name(program),
        Measure::Atoms => "the length of all lists".into(),
        Measure::Letters => "the length of all strings".into(),
        Measure::Magnitude => "the sum of the absolute values of all integers".into(),
        Measure::Unlinked => "the number of pairs of nodes with no edge".into(),
    };
    terminate(&changes, name, oracle, budget)
        .map_err(|open| open.into_iter().map(|case| owners[case]).collect())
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
        for item in rule.shape.bounds().items().filter(|&item| rule.changes(item)) {
            let (label, is_edge) = (&rule.left[item], matches!(item, Item::Edge(_)));
            let class = Class { is_edge, list: Some((rule, item)), ..Class::default() };
            classes.extend([
                class.clone(),
                Class { mark: Some(label.mark), root: label.root, ..class },
            ]);
        }
    }
    classes
}

fn change(
    prover: &mut Prover,
    [before, after]: [&Labelled<Sym>; 2],
    classes: &[Class],
) -> Result<Change<Measure>, Halt> {
    fn label(graph: &Labelled<Sym>, item: Item) -> Option<&Sym> {
        (graph.shape.bounds().contains(item) && graph.shape.has(item)).then(|| &graph.labels[item])
    }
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
    change.insert(Measure::Unlinked, unlinked_rise(prover, [before, after])?);
    prover.budget.charge(20 * classes.len() * (1 + items.len()))?;
    for (measure, class) in classes.iter().enumerate() {
        let mut most = 0;
        for &(_, old, new) in
            items.iter().filter(|(item, ..)| matches!(item, Item::Edge(_)) == class.is_edge)
        {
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

fn is_certain(prover: &mut Prover, literal: Literal) -> Reply {
    match prover.decide(literal) {
        Err(Halt::Split(_)) => Ok(false),
        reply => reply,
    }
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
    for (piece, is_new) in new
        .into_iter()
        .map(|piece| (piece, true))
        .chain(old.into_iter().map(|piece| (piece, false)))
    {
        let size = match piece {
            Piece::Text(_) => continue,
            Piece::Int(poly) if is_certain(prover, Literal::at_most(&zero, poly))? => poly.clone(),
            Piece::Int(poly) if is_certain(prover, Literal::at_most(poly, &zero))? => -poly,
            _ if is_new => return Ok(UNBOUNDED),
            _ => continue,
        };
        rise = if is_new { &rise + &size } else { &rise - &size };
    }
    for most in [-1, 0] {
        if is_certain(prover, Literal::at_most(&rise, &Poly::constant(most)))? {
            return Ok(most);
        }
    }
    Ok(UNBOUNDED)
}

fn unlinked_rise(prover: &mut Prover, [before, after]: [&Labelled<Sym>; 2]) -> Result<i64, Halt> {
    if after.shape.bounds().nodes > before.shape.bounds().nodes {
        return Ok(UNBOUNDED);
    }
    let mut rise = 0;
    for ends in after
        .shape
        .nodes()
        .collect_vec()
        .into_iter()
        .flat_map(|a| after.shape.nodes().map(move |b| [a, b]))
    {
        match [before, after].map(|graph| edges_between(&graph.shape, ends).next().is_some()) {
            [true, false] => rise += 1,
            [false, true] => {
                let outside = prover.facts.count_outside(Outside::Between(ends, None));
                rise -=
                    i64::from(is_certain(prover, Literal::at_most(&outside, &Poly::default()))?);
            }
            _ => {}
        }
    }
    Ok(rise)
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

impl Class<'_> {
    fn has(&self, prover: &mut Prover, label: &Sym) -> Reply {
        let mark = self.mark.map_or(Ok(true), |mark| prover.has_mark(label, mark));
        let pattern = |(rule, item): (&Rule, Item)| {
            let terms: &[Term] = &rule.left[item].list;
            prover.bind(terms, &label.list, &mut Values::new(&rule.variables))
        };
        All::of([mark, self.list.map_or(Ok(true), pattern), prover.has_root(label, self.root)])
    }

    fn is_blind_to(&self, old: &Sym, new: &Sym) -> bool {
        (self.mark.is_none() || old.mark == new.mark)
            && (self.root.is_none() || old.root == new.root)
            && (self.list.is_none() || old.list == new.list)
    }

    fn name(&self, program: &Program) -> String {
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
        format!("the number of {mark}{noun}{}", like.unwrap_or_default())
    }
}

//! Host graphs that are instances of a case, and so may have two results.

use std::cell::RefCell;

use indexmap::IndexSet;
use itertools::Itertools;
use num_bigint::BigInt;

use super::Symbolic;
use super::label::Sym;
use super::pairs::generic;
use crate::base::{Budget, letter_names};
use crate::kernel::graph::{Host, Morphism, Node};
use crate::kernel::smt::{Literal, Oracle, Poly, Variable};
use crate::rules::gp2::syntax::{Rule, Sort};
use crate::rules::gp2::{Labelled, Tag, Value};
use crate::rules::symbolic::{Facts, Kind, Outside, Piece, Prover, each_case};

/// A model with a longer list or more edges is of no use.
const MOST_PARTS: usize = 64;

/// What to take for the variables that the case says nothing of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Filling {
    /// Zero, and the empty list.
    Least,
    Distinct,
}

impl Symbolic<'_> {
    /// The smallest first. With `surrounded`, each has more edges at pinned nodes, which keep those
    /// from being deleted or mistaken for each other.
    pub fn instances(&self, surrounded: bool, budget: &mut Budget) -> Vec<Labelled<Tag>> {
        let overlap = self.overlap();
        let bare = instances(&overlap, &self.pair.facts, self.oracle, budget);
        if !surrounded {
            return bare;
        }
        let pinned =
            Vec::from_iter(overlap.shape.nodes().filter(|&node| overlap.shape.is_pinned(node)));
        let choices = || pinned.chunks(1).chain([&pinned[..]]);
        bare.into_iter()
            .flat_map(|graph| {
                choices()
                    .flat_map(move |nodes| {
                        [0, 1].map(|end| with_pendants(graph.clone(), nodes, end))
                    })
                    .collect::<Vec<_>>()
            })
            .collect()
    }
}

/// A few of the smallest host graphs to which `rule` applies, or else with just its left side.
pub(crate) fn matched_by(rule: &Rule, oracle: &Oracle, budget: &mut Budget) -> Vec<Labelled<Tag>> {
    const MOST_CASES: usize = 3;
    let (mut shape, at) = (Host::default(), Morphism::identity(rule.shape.bounds()));
    shape.load(&rule.shape.left);
    let (graph, known) = generic(&shape, &[(rule, &at)]);
    let applies =
        |prover: &mut Prover| Ok(prover.apply(rule, &graph.resolved(prover.facts), &at)?.is_some());
    let cases = each_case(known.clone(), oracle, budget, applies).unwrap_or_default();
    let cases = cases.into_iter().filter(|case| case.1 == Some(true)).map(|case| case.0);
    let cases = cases.take(MOST_CASES).pad_using(1, |_| known.clone());
    cases.flat_map(|facts| instances(&graph.resolved(&facts), &facts, oracle, budget)).collect()
}

/// `graph` with the least values that the facts allow, and with distinct ones.
fn instances(
    graph: &Labelled<Sym>,
    known: &Facts,
    oracle: &Oracle,
    budget: &mut Budget,
) -> Vec<Labelled<Tag>> {
    let mut facts = known.clone();
    let chars = (0..facts.variables.len() as Variable)
        .filter(|&v| known.kind(v) == Kind::Value(Sort::Char));
    for code in chars.map(Poly::variable) {
        let [first, last] = [b'a', b'z'].map(Poly::constant);
        facts.literals.extend([Literal::at_most(&first, &code), Literal::at_most(&code, &last)]);
    }
    if facts.settle(oracle, budget) != Ok(true) {
        return Vec::new();
    }
    let instance = |filling| Instance::new(known, &facts.model, filling).graph(graph);
    [Filling::Least, Filling::Distinct].into_iter().filter_map(instance).collect()
}

/// Gives each of `nodes` an edge that has it at this end, to or from a node of its own.
fn with_pendants(mut graph: Labelled<Tag>, nodes: &[Node], end: usize) -> Labelled<Tag> {
    for &node in nodes {
        let label = Tag { list: [Value::text(&format!("at{node}"))].into(), ..Tag::default() };
        let mut ends = [graph.add_node(label.clone()); 2];
        ends[end] = node;
        graph.add_edge(ends, label);
    }
    graph
}

struct Instance<'a> {
    facts: &'a Facts,
    model: Vec<BigInt>,
    filling: Filling,
    /// The variables that have been given a string, which is `"a"` for the first.
    named: RefCell<IndexSet<Variable>>,
}

impl<'a> Instance<'a> {
    fn new(facts: &'a Facts, model: &[BigInt], filling: Filling) -> Self {
        let mut model = model.to_vec();
        let constrained = facts.constrained();
        for (variable, value) in (0..).zip(&mut model).filter(|(v, _)| !constrained.contains(v)) {
            *value = match (facts.kind(variable), filling) {
                (Kind::Value(Sort::Char), Filling::Distinct) => {
                    (u32::from('a') + variable % 26).into()
                }
                (Kind::Value(Sort::List | Sort::String), Filling::Distinct) => 1.into(),
                (Kind::Value(Sort::Int), Filling::Distinct) => (variable + 1).into(),
                (Kind::Value(Sort::Int | Sort::List | Sort::String) | Kind::Outside, _) => 0.into(),
                _ => continue,
            };
        }
        Self { facts, model, filling, named: RefCell::default() }
    }

    fn name(&self, variable: Variable) -> Value {
        let number = self.named.borrow_mut().insert_full(variable).0;
        Value::text(&letter_names().nth(number).expect("there is no end of names"))
    }

    fn number<T: TryFrom<BigInt>>(&self, poly: &Poly) -> Option<T> {
        poly.evaluate(&self.model).try_into().ok()
    }

    fn count(&self, variable: Variable) -> Option<usize> {
        self.number(&Poly::variable(variable)).filter(|&count| count <= MOST_PARTS)
    }

    fn list(&self, pieces: &[Piece], is_text: bool) -> Option<Vec<Value>> {
        let filler = |variable: Variable| match (self.filling, is_text) {
            (Filling::Least, false) => Value::Int(0),
            (Filling::Least, true) => Value::Letter('a'),
            (Filling::Distinct, false) => self.name(variable),
            (Filling::Distinct, true) => Value::Letter(char::from(b'a' + (variable % 26) as u8)),
        };
        let mut values = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Many(variable) => {
                    values.extend((0..self.count(*variable)?).map(|_| filler(*variable)));
                }
                Piece::Atom(variable) => values.push(filler(*variable)),
                Piece::Int(code) if is_text => {
                    values.push(Value::Letter(char::from_u32(self.number(code)?)?))
                }
                Piece::Int(poly) => values.push(Value::Int(self.number(poly)?)),
                Piece::Text(letters) => values.push(Value::Text(self.list(letters, true)?.into())),
            }
        }
        Some(values)
    }

    fn tag(&self, Sym { list, mark, root }: &Sym) -> Option<Tag> {
        Some(Tag {
            list: self.list(list, false)?.into(),
            mark: self.number(mark)?,
            is_root: self.number::<u8>(root)? == 1,
        })
    }

    fn graph(&self, overlap: &Labelled<Sym>) -> Option<Labelled<Tag>> {
        let mut graph = Labelled::default();
        for label in &overlap.labels.nodes {
            graph.add_node(self.tag(label)?);
        }
        for (edge, label) in (0..).zip(&overlap.labels.edges) {
            let ends = overlap.shape.nodes_of(edge).collect_array()?;
            graph.add_edge(ends, self.tag(label)?);
        }
        for (edges, variable) in &self.facts.outside {
            for _ in 0..self.count(*variable)? {
                match edges {
                    Outside::Degree(node, end) => graph = with_pendants(graph, &[*node], *end),
                    Outside::Between(ends, None) => graph.add_edge(*ends, Tag::default()),
                    Outside::Between(ends, Some((list, mark))) => {
                        let mark = mark.unwrap_or(1);
                        graph.add_edge(
                            *ends,
                            Tag { list: self.list(list, false)?.into(), mark, is_root: false },
                        );
                    }
                }
            }
        }
        Some(graph)
    }
}

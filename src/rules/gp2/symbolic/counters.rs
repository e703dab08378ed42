//! The numbers in a graph that the conditions of rules may bound: integers, lengths and degrees.

use itertools::Itertools;

use super::label::Sym;
use super::measure::{Class, label};
use crate::kernel::graph::Item;
use crate::kernel::smt::Poly;
use crate::rules::gp2::graph::edges_with;
use crate::rules::gp2::syntax::{Int, Probe, Rule, Sort, Term};
use crate::rules::gp2::{Labelled, Program};
use crate::rules::symbolic::{Facts, Halt, Outside, Piece, Prover, Shift, length};

/// One number of each item in a class.
pub(super) struct Counter<'a> {
    class: Class<'a>,
    rule: &'a Rule,
    quantity: Quantity,
}

#[derive(Clone, Copy)]
enum Quantity {
    /// What this variable of the class's list matches, or its length.
    Variable(usize),
    /// The edges that have the node at this end.
    Degree(usize),
}

fn variables(terms: &[Term]) -> Vec<usize> {
    let each = |term: &Term| match term {
        Term::Variable(own) | Term::Int(Int::Variable(own)) => vec![*own],
        Term::Text(parts) => variables(parts),
        _ => Vec::new(),
    };
    terms.iter().flat_map(each).collect()
}

/// Those of the left side of a rule. With no condition, only a length has a bound.
pub(super) fn counters(rule: &Rule) -> Vec<Counter<'_>> {
    let of_item = |item: Item| {
        let own = variables(&rule.left[item].list).into_iter();
        let own = own.filter(|&own| match rule.variables[own].1 {
            Sort::Int => rule.condition.is_some(),
            sort => !matches!(sort, Sort::Atom | Sort::Char),
        });
        let is_probed =
            matches!(item, Item::Node(node) if rule.probes.contains(&Probe::Degree(node)));
        let degrees = [0, 1].map(Quantity::Degree).into_iter().filter(move |_| is_probed);
        let all =
            own.map(Quantity::Variable).chain(degrees).cartesian_product(Class::around(rule, item));
        all.map(move |(quantity, class)| Counter { class, rule, quantity })
    };
    rule.shape.bounds().items().flat_map(of_item).collect()
}

/// What a step does to each counter. An item that it leaves alone counts only if it is certain to be in the class.
pub(super) fn shifts(
    prover: &mut Prover,
    graphs: [&Labelled<Sym>; 2],
    counters: &[Counter],
) -> Result<Vec<Shift>, Halt> {
    let mut shifts = Vec::new();
    for ((slot, counter), item) in
        counters.iter().enumerate().cartesian_product(graphs[1].shape.bounds().items())
    {
        prover.budget.charge(40)?;
        let [old, new] = graphs.map(|graph| counter.read(prover, graph, item));
        let seen =
            graphs.map(|graph| label(graph, item).map(|own| (own, counter.degree(graph, item))));
        match (old, new) {
            (Err(Halt::Split(_)), _) if seen[0] == seen[1] => {}
            (Ok(None), Ok(None)) => {}
            (old, new) => shifts.push(Shift { slot, old: old?, new: new? }),
        }
    }
    Ok(shifts)
}

impl Counter<'_> {
    /// The edges that it counts at an item, of those in the graph.
    fn degree(&self, graph: &Labelled<Sym>, item: Item) -> usize {
        match (self.quantity, item) {
            (Quantity::Degree(end), Item::Node(node)) => {
                edges_with(&graph.shape, node, end).count()
            }
            _ => 0,
        }
    }

    fn read(
        &self,
        prover: &mut Prover,
        graph: &Labelled<Sym>,
        item: Item,
    ) -> Result<Option<Poly>, Halt> {
        let Some(label) = label(graph, item).filter(|_| self.class.is_for(item)) else {
            return Ok(None);
        };
        let Some(values) = self.class.values(prover, label)? else { return Ok(None) };
        Ok(Some(match (self.quantity, item) {
            (Quantity::Variable(own), _) => match values[own].as_deref().unwrap_or_default() {
                [Piece::Int(number)] if self.rule.variables[own].1 == Sort::Int => number.clone(),
                parts => length(parts),
            },
            (Quantity::Degree(end), Item::Node(node)) if graph.shape.is_pinned(node) => {
                let outside =
                    prover.facts.count_outside(Outside::Degree(node, end), Facts::outside_text);
                &outside + &Poly::constant(self.degree(graph, item))
            }
            _ => Poly::constant(self.degree(graph, item)),
        }))
    }

    pub fn name(&self, program: &Program) -> String {
        let what = match self.quantity {
            Quantity::Degree(end) => format!("the {}", ["outdegree", "indegree"][end]),
            Quantity::Variable(own) => match &self.rule.variables[own] {
                (name, Sort::Int) => name.to_string(),
                (name, _) => format!("the length of {name}"),
            },
        };
        format!("{what}, in all {},", self.class.name(program))
    }
}

//! Applies a rule at one place of a symbolic graph. Its pinned nodes may have further edges.

use super::label::{Sym, Values};
use crate::kernel::graph::{Item, Morphism, Node};
use crate::kernel::smt::{Literal, Poly};
use crate::rules::gp2::Labelled;
use crate::rules::gp2::graph::{edges_between, edges_with};
use crate::rules::gp2::syntax::{
    Condition, Int, Label, MARKS, Marking, Operator, Rule, Sort, Term,
};
use crate::rules::symbolic::{
    All, Facts, Halt, Kind, Outside, Piece, Pieces, Prover, Reply, Split, is_many, length, weight,
};

/// Gives the items of one left side labels with fresh variables.
pub(super) struct Generic<'a> {
    rule: &'a Rule,
    values: Values<'a>,
}

impl<'a> Generic<'a> {
    pub fn new(rule: &'a Rule) -> Self {
        Self { rule, values: Values::new(&rule.variables) }
    }

    /// `image` is what the item is called in messages.
    pub fn label(&mut self, facts: &mut Facts, item: Item, image: Item) -> Sym {
        let (label, is_node) = (&self.rule.left[item], matches!(item, Item::Node(_)));
        let name = match image {
            Item::Node(node) => format!("node {node}"),
            Item::Edge(edge) => format!("edge {edge}"),
        };
        let mark = match label.mark {
            Marking::Fixed(mark) => Poly::constant(mark),
            _ => {
                let kind = Kind::Mark(MARKS.len() as u8 - 1 - u8::from(is_node));
                Poly::variable(facts.fresh(&format!("the mark of {name}"), kind))
            }
        };
        let root = match label.root {
            None if is_node => Poly::variable(facts.fresh(&name, Kind::Flag)),
            root => Poly::constant(root == Some(true)),
        };
        Sym { list: self.list(facts, &label.list), mark, root }
    }

    fn list(&mut self, facts: &mut Facts, terms: &[Term]) -> Pieces {
        let each = |term: &Term| match term {
            Term::Variable(variable) | Term::Int(Int::Variable(variable)) => {
                let (name, sort): &(_, Sort) = &self.rule.variables[*variable];
                self.values.values[*variable]
                    .get_or_insert_with(|| facts.fresh_value(name, *sort))
                    .clone()
            }
            Term::Int(Int::Constant(number)) => vec![Piece::Int(Poly::constant(*number))],
            Term::Int(_) => unreachable!("the reader allows no arithmetic on the left"),
            Term::Text(parts) => vec![Piece::Text(self.list(facts, parts))],
            Term::Letter(letter) => vec![Piece::Int(Poly::constant(u32::from(*letter)))],
        };
        terms.iter().flat_map(each).collect()
    }
}

impl<'p> Prover<'p> {
    /// The values of the rule's variables, if the labels at this match fit.
    pub(super) fn fit_all<'r>(
        &mut self,
        rule: &'r Rule,
        graph: &Labelled<Sym>,
        at: &Morphism,
    ) -> Result<Option<Values<'r>>, Halt> {
        let mut values = Values::new(&rule.variables);
        let fit = |item| self.fit(&rule.left[item], &graph.labels[at.image(item)], &mut values);
        Ok(All::of(rule.shape.bounds().items().map(fit))?.then_some(values))
    }

    /// The result, if the labels fit and the condition holds.
    pub(super) fn apply(
        &mut self,
        rule: &Rule,
        graph: &Labelled<Sym>,
        at: &Morphism,
    ) -> Result<Option<Labelled<Sym>>, Halt> {
        let Some(values) = self.fit_all(rule, graph, at)? else { return Ok(None) };
        let mut scope = Scope { prover: self, graph, at, values };
        if !rule.condition.as_ref().map_or(Ok(true), |condition| scope.holds(condition))? {
            return Ok(None);
        }
        let label = |(item, label): &(Item, Label)| {
            let old = |item| &graph.labels[at.image(item)];
            let mark = match label.mark {
                Marking::Fixed(mark) => Poly::constant(mark),
                Marking::Of(item) => old(item).mark.clone(),
                Marking::Any => unreachable!("the reader has resolved it"),
            };
            let root = match label.root {
                None if rule.shape.bounds().contains(*item) => old(*item).root.clone(),
                root => Poly::constant(root == Some(true)),
            };
            Ok(Sym { list: scope.list(&label.list)?, mark, root })
        };
        let labels = rule.right.iter().map(label).collect::<Result<_, Halt>>()?;
        let all = graph.labels.nodes.iter().chain(&graph.labels.edges);
        self.budget.charge(40 * all.map(|label| 3 + weight(&label.list)).sum::<usize>())?;
        Ok(Some(graph.rewritten(rule, at, labels)))
    }
}

struct Scope<'a, 'p> {
    prover: &'a mut Prover<'p>,
    graph: &'a Labelled<Sym>,
    at: &'a Morphism,
    values: Values<'a>,
}

impl Scope<'_, '_> {
    fn value(&self, variable: usize) -> &[Piece] {
        self.values.values[variable].as_ref().expect("it is on the left side")
    }

    fn list(&mut self, terms: &[Term]) -> Result<Pieces, Halt> {
        let mut pieces = Vec::new();
        for term in terms {
            let before = pieces.len();
            match term {
                Term::Variable(variable) => pieces.extend_from_slice(self.value(*variable)),
                Term::Int(int) => pieces.push(Piece::Int(self.int(int)?)),
                Term::Text(parts) => pieces.push(Piece::Text(self.list(parts)?)),
                Term::Letter(letter) => pieces.push(Piece::Int(Poly::constant(u32::from(*letter)))),
            }
            self.prover.budget.charge(100 * weight(&pieces[before..]))?;
        }
        Ok(pieces)
    }

    /// The number of these edges outside the graph.
    fn outside(&mut self, ends: &[Node], edges: Outside) -> Poly {
        let is_open = ends.iter().all(|&end| self.graph.shape.is_pinned(end));
        if is_open {
            self.prover.facts.count_outside(edges, Facts::outside_text)
        } else {
            Poly::default()
        }
    }

    fn int(&mut self, int: &Int) -> Result<Poly, Halt> {
        Ok(match int {
            Int::Constant(number) => Poly::constant(*number),
            Int::Variable(variable) => match self.value(*variable) {
                [Piece::Int(poly)] => poly.clone(),
                _ => unreachable!("the reader has checked its sort"),
            },
            &Int::Degree(node, end) => {
                let node = self.at.nodes[node as usize];
                let inside = Poly::constant(edges_with(&self.graph.shape, node, end).count());
                &inside + &self.outside(&[node], Outside::Degree(node, end))
            }
            Int::Length(term) => {
                let pieces = self.list(std::slice::from_ref(term))?;
                let may_be_one = pieces.iter().filter(|piece| !is_many(piece)).count() < 2;
                match (&pieces[..], pieces.iter().find(|piece| is_many(piece))) {
                    ([Piece::Text(letters)], _) => length(letters),
                    ([Piece::Atom(variable)], _) => {
                        return Err(Halt::Split(Split::Sort(*variable)));
                    }
                    (_, Some(Piece::Many(variable))) if may_be_one => {
                        return Err(Halt::Split(Split::Narrow(*variable, true)));
                    }
                    _ => length(&pieces),
                }
            }
            Int::Binary(operator, operands) => {
                let (a, b) = (self.int(&operands[0])?, self.int(&operands[1])?);
                self.prover.budget.charge(200 * a.weight() * b.weight())?;
                match operator {
                    Operator::Add => &a + &b,
                    Operator::Subtract => &a - &b,
                    Operator::Multiply => &a * &b,
                    Operator::Divide
                        if self.prover.decide(Literal::equal(&b, &Poly::default()))? =>
                    {
                        return Err(Halt::Undefined);
                    }
                    Operator::Divide => self.prover.facts.quotient([a, b]),
                }
            }
        })
    }

    fn holds(&mut self, condition: &Condition) -> Reply {
        match condition {
            Condition::Fits([pattern, term]) => {
                let pieces = self.list(std::slice::from_ref(term))?;
                self.prover.bind(
                    std::slice::from_ref(pattern),
                    &pieces,
                    &mut Values::new(self.values.sorts),
                )
            }
            Condition::Edge(ends, label) => {
                let ends = ends.map(|end| self.at.nodes[end as usize]);
                let wanted = label
                    .as_ref()
                    .map(|label| Ok::<_, Halt>((self.list(&label.list)?, label.mark)))
                    .transpose()?;
                for edge in edges_between(&self.graph.shape, ends) {
                    let (Some((list, mark)), own) = (&wanted, &self.graph.labels[Item::Edge(edge)])
                    else {
                        return Ok(true);
                    };
                    if All::of([
                        self.prover.has_mark(own, *mark),
                        self.prover.equal(&own.list, list),
                    ])? {
                        return Ok(true);
                    }
                }
                let wanted = wanted.map(|(list, mark)| (list, mark.fixed()));
                let outside = self.outside(&ends, Outside::Between(ends, wanted));
                self.prover.decide(Literal::less(&Poly::default(), &outside))
            }
            Condition::Equal([a, b]) => {
                let (a, b) = (self.list(a)?, self.list(b)?);
                self.prover.equal(&a, &b)
            }
            Condition::Less([a, b]) => {
                let (a, b) = (self.int(a)?, self.int(b)?);
                self.prover.decide(Literal::less(&a, &b))
            }
            Condition::Not(inner) => Ok(!self.holds(inner)?),
            Condition::All(parts) => {
                let mut replies = parts.iter().map(|part| self.holds(part));
                replies.find(|reply| !matches!(reply, Ok(true))).unwrap_or(Ok(true))
            }
        }
    }
}

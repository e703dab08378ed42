//! Applies rules to host graphs.

use indexmap::IndexSet;

use super::value::{Assignment, Fault, Scope};
use super::{Labelled, Program, Tag};
use crate::base::{Budget, Name, Spent, limits};
use crate::kernel::graph::{Graph, Host, Item, Morphism, Node, Stop};
use crate::kernel::rewrite::{Move, Rules};
use crate::rules::derivation::Show;
use crate::rules::plain::Rule;
use crate::rules::runs::Halt;
use crate::{Error, HostGraph, Place};

/// Where a search for matches begins.
#[derive(Clone, Copy, Default)]
pub(super) struct Start {
    /// Only the matches that take the rule's first root here are found.
    pub root: Option<Node>,
    pub offset: u32,
}

/// Whether `item` may go to `image` in an injective match that leaves no edge dangling.
pub(super) fn fits_shape(
    rule: &Rule,
    host: &Host,
    map: &Morphism,
    item: Item,
    image: Item,
) -> bool {
    let dangles = matches!(image, Item::Node(node) if rule.deletes(item) && host.degree(node) as usize > rule.degree(item));
    !dangles && !map.covers(image)
}

impl Program {
    /// Visits each match with the labels that it makes, until one runs into an error.
    pub(super) fn matches(
        &self,
        number: usize,
        graph: &mut Labelled<Tag>,
        start: Start,
        budget: &mut Budget,
        mut visit: impl FnMut(&Morphism, Vec<Tag>) -> Result<(), Stop>,
    ) -> Result<(), Halt> {
        let mut first = None;
        self.attempts(number, graph, start, budget, |at, outcome| match outcome {
            Ok(tags) => visit(at, tags),
            Err(error) => {
                first = Some(error);
                Err(Stop::Found)
            }
        })?;
        first.map_or(Ok(()), |error| Err(Halt::Error(error)))
    }

    /// Visits each match with the labels that it makes, or the error that it runs into.
    pub(super) fn attempts(
        &self,
        number: usize,
        Labelled { shape, labels, .. }: &mut Labelled<Tag>,
        start: Start,
        budget: &mut Budget,
        mut visit: impl FnMut(&Morphism, Result<Vec<Tag>, Error>) -> Result<(), Stop>,
    ) -> Result<(), Spent> {
        let (rule, labels) = (&self.rules[number], &*labels);
        let allows = |host: &Host, map: &Morphism, item, image| {
            Assignment::new(rule).fit(&rule.left[item], &labels[image])
                && fits_shape(&rule.shape, host, map, item, image)
        };
        let mut search = rule.shape.search().resuming_at(start.offset);
        if let Some((node, image)) = rule.root().zip(start.root) {
            search = search.seeded(Item::Node(node), Item::Node(image));
        }
        search.run(shape, Morphism::default(), budget, allows, |shape, at, budget| {
            let (mut assignment, mut items) = (Assignment::new(rule), rule.shape.bounds().items());
            let weight = at.images().map(|image| labels[image].weight()).sum::<usize>();
            budget.charge(16 + weight)?;
            if !items.all(|item| assignment.fit(&rule.left[item], &labels[at.image(item)])) {
                return Ok(());
            }
            let outcome = Scope { assignment, shape, labels, at, budget: budget.into() }.outcome();
            match outcome {
                Ok(None) => Ok(()),
                Ok(Some(tags)) => {
                    budget.charge(tags.iter().map(Tag::weight).sum())?;
                    visit(at, Ok(tags))
                }
                Err(fault) => visit(at, Err(self.error(number, fault)?)),
            }
        })?;
        Ok(())
    }

    fn error(&self, rule: usize, fault: Fault) -> Result<Error, Spent> {
        let (name, place) = self.name_and_place(rule);
        let error = match fault {
            Fault::Overflow => Error::invalid(format!(
                "overflow in `{name}`: an integer does not fit into 32 bits"
            )),
            Fault::DivisionByZero => Error::invalid(format!("division by zero in `{name}`")),
            Fault::TooLong => limits::LABEL_LENGTH.exceeded(),
            Fault::Spent(spent) => return Err(spent),
        };
        Ok(error.at(place))
    }
}

/// Some rules of a program, on host graphs.
pub(super) struct Concrete<'a> {
    pub program: &'a Program,
    pub rules: &'a [usize],
    pub known: IndexSet<Tag>,
}

impl Rules for Concrete<'_> {
    type State = Labelled<Tag>;

    fn key(&mut self, state: &mut Self::State, key: &mut Graph) {
        state.write_key(&mut self.known, key);
    }

    /// A state in which a rule runs into an error has no known moves.
    fn moves(
        &mut self,
        state: &mut Self::State,
        budget: &mut Budget,
    ) -> Result<Vec<Move<Self::State>>, Spent> {
        let mut moves = Vec::new();
        for &rule in self.rules {
            let mut found = Vec::new();
            let mut room = budget.clone();
            let weight = 8 * state.shape.weight();
            let keep = |at: &Morphism, tags| {
                found.push((at.clone(), tags));
                Ok(room.charge(weight)?)
            };
            self.program.matches(rule, state, Start::default(), budget, keep).map_err(|halt| {
                match halt {
                    Halt::Spent(spent) => spent,
                    Halt::Error(_) => Spent::Steps,
                }
            })?;
            budget.charge(found.len() * weight)?;
            let step = |(at, tags)| Move {
                state: state.rewritten(&self.program.rules[rule], &at, tags),
                rule,
                at,
            };
            moves.extend(found.into_iter().map(step));
        }
        Ok(moves)
    }
}

impl Show<Labelled<Tag>> for Concrete<'_> {
    fn graph(&self, state: &Labelled<Tag>) -> HostGraph {
        state.show(Tag::show)
    }

    fn rule(&self, rule: usize) -> (Name, Place) {
        self.program.name_and_place(rule)
    }
}

#[cfg(test)]
mod tests {
    use super::{Budget, Halt, Labelled, Program, Spent, Start, Tag};

    #[test]
    fn a_condition_pays_for_the_edges_that_it_looks_at() {
        let mut graph = Labelled::default();
        let [hub, other] = [(); 2].map(|()| graph.add_node(Tag::default()));
        (0..5_000).for_each(|_| graph.add_edge([hub, other], Tag::default()));
        for condition in ["indeg(a) = 1", "edge(a, a)"] {
            let text = format!(
                "Main = r r() [(a, empty)|] => [(a, 1)|] interface = {{a}} where {condition}"
            );
            let program = Program::parse(text, "test.gp2").unwrap();
            let budget = &mut Budget::with_timeout(None).with_steps(1_000);
            let outcome = program.matches(0, &mut graph, Start::default(), budget, |_, _| Ok(()));
            assert!(matches!(outcome, Err(Halt::Spent(Spent::Steps))), "{condition}");
        }
    }
}

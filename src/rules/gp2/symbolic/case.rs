//! One case of a symbolic critical pair, and the steps that are certain in it.

use indexmap::IndexSet;

use super::label::Sym;
use super::pairs::Pair;
use crate::base::{Budget, Spent};
use crate::kernel::graph::{Graph, Host, Item, Morphism};
use crate::kernel::rewrite::{Case, Move, Rules, isomorphisms};
use crate::kernel::smt::Oracle;
use crate::rules::gp2::apply::fits_shape;
use crate::rules::gp2::{Labelled, Program};
use crate::rules::symbolic::{All, Halt, Prover, Split};

type State = Labelled<Sym>;

#[derive(Clone)]
pub(crate) struct Symbolic<'a> {
    pub(super) program: &'a Program,
    pub(super) rules: &'a [usize],
    pub(super) oracle: &'a Oracle<'a>,
    pub(super) pair: Pair,
    doubt: Option<Split>,
    known: IndexSet<Sym>,
}

impl<'a> Symbolic<'a> {
    pub fn new(
        program: &'a Program,
        rules: &'a [usize],
        oracle: &'a Oracle<'a>,
        pair: Pair,
    ) -> Self {
        Self { program, rules, oracle, pair, doubt: None, known: IndexSet::new() }
    }

    /// The same case, where the graph of the pair is all there is.
    pub fn alone(mut self) -> Self {
        self.pair.graph.shape.unpin_from(0);
        self
    }

    pub fn overlap(&self) -> State {
        self.pair.graph.resolved(&self.pair.facts)
    }

    /// The two first steps with no labels computed, for a case that was cut off before them.
    pub fn any_sides(&self) -> [Vec<Move<State>>; 2] {
        let Pair { rules, matches, .. } = &self.pair;
        [0, 1].map(|side| {
            vec![Move { rule: rules[side], at: matches[side].clone(), state: self.overlap() }]
        })
    }

    /// The outcome of `work` if it is certain. A step that divides by zero is no step.
    fn certain<T>(
        &mut self,
        is_hasty: bool,
        budget: &mut Budget,
        work: impl FnOnce(&mut Prover) -> Result<Option<T>, Halt>,
    ) -> Result<Option<T>, Spent> {
        match work(&mut Prover {
            facts: &mut self.pair.facts,
            oracle: self.oracle,
            budget,
            is_hasty,
        }) {
            Ok(outcome) => return Ok(outcome),
            Err(Halt::Spent(spent)) => return Err(spent),
            Err(Halt::Split(split)) if !is_hasty => _ = self.doubt.get_or_insert(split),
            Err(_) => {}
        }
        Ok(None)
    }

    /// Whether some isomorphism fixes the pinned nodes and is certain to keep the labels.
    fn isomorphic(
        &mut self,
        [a, b]: [&State; 2],
        is_hasty: bool,
        budget: &mut Budget,
    ) -> Result<bool, Spent> {
        isomorphisms([&a.shape, &b.shape], None, budget, |pairs, budget| {
            let same = |prover: &mut Prover| {
                let each =
                    pairs.iter().map(|&[x, y]| prover.same_label(&a.labels[x], &b.labels[y]));
                Ok(All::of(each)?.then_some(()))
            };
            Ok(self.certain(is_hasty, budget, same)?.is_some())
        })
    }
}

impl Rules for Symbolic<'_> {
    type State = State;

    fn key(&mut self, state: &mut State, key: &mut Graph) {
        state.write_key(&mut self.known, key);
    }

    fn moves(&mut self, state: &mut State, budget: &mut Budget) -> Result<Vec<Move<State>>, Spent> {
        let (mut moves, mut shape) = (Vec::new(), state.shape.clone());
        for (&number, rule) in
            self.rules.iter().map(|number| (number, &self.program.rules[*number]))
        {
            let allows = |host: &Host, map: &Morphism, item, image| {
                let is_pinned = matches!(image, Item::Node(node) if host.is_pinned(node));
                !(is_pinned && rule.shape.deletes(item))
                    && fits_shape(&rule.shape, host, map, item, image)
            };
            let search = rule.shape.search();
            search.run(&mut shape, Morphism::default(), budget, allows, |_, at, budget| {
                let result = self.certain(false, budget, |prover| prover.apply(rule, state, at))?;
                moves.extend(result.map(|state| Move { rule: number, at: at.clone(), state }));
                Ok(())
            })?;
        }
        Ok(moves)
    }
}

impl Case for Symbolic<'_> {
    const MOST_STATES: usize = 120;

    fn sides(&mut self, budget: &mut Budget) -> Result<Option<[Move<State>; 2]>, Spent> {
        let (program, Pair { graph, rules, matches, .. }) = (self.program, self.pair.clone());
        self.certain(false, budget, |prover| prover.first_moves(program, &graph, rules, &matches))
    }

    fn are_alike(&mut self, states: [&State; 2], budget: &mut Budget) -> Result<bool, Spent> {
        self.isomorphic(states, true, budget)
    }

    fn compare(&mut self, states: [&State; 2], budget: &mut Budget) -> Result<(), Spent> {
        if self.doubt.is_none() { self.isomorphic(states, false, budget).map(drop) } else { Ok(()) }
    }

    fn split(&mut self, budget: &mut Budget) -> Result<Option<Vec<Self>>, Spent> {
        let Some(doubt) = self.doubt.take() else { return Ok(None) };
        let part = |facts| {
            Self::new(self.program, self.rules, self.oracle, Pair { facts, ..self.pair.clone() })
        };
        Ok(Some(self.pair.facts.split(doubt, self.oracle, budget)?.into_iter().map(part).collect()))
    }
}

//! One case of a critical pair that lies in a larger graph, and the steps that are certain in it.

use indexmap::IndexSet;

use super::pairs::Pair;
use super::setting::{Attempt, Extension, Setting, World};
use super::symbolic::{Instance, Record, State};
use crate::base::{Budget, Name, Spent};
use crate::kernel::graph::{Graph, Item, Morphism};
use crate::kernel::rewrite::{Case, Move, Rules, isomorphisms};
use crate::rules::derivation::{Fork, Show};
use crate::rules::symbolic::{All, Facts, Halt, Prover, Split};
use crate::{HostGraph, Place};

/// So many cases are gone through for one in which both first steps apply.
const MOST_CASES: usize = 2_000;

#[derive(Clone)]
pub(super) struct Open<'a> {
    pub setting: Setting<'a>,
    facts: Facts,
    doubt: Option<Doubt<'a>>,
    known: IndexSet<Record>,
}

#[derive(Clone)]
enum Doubt<'a> {
    Value(Split),
    /// Whether the surroundings have this.
    Around(Extension<'a>),
}

impl<'a> Open<'a> {
    pub fn new(world: World<'a>, pair: &'a Pair) -> Self {
        let mut facts = Facts::new();
        Self::of(Setting::new(world, pair, &mut facts), facts)
    }

    fn of(mut setting: Setting<'a>, facts: Facts) -> Self {
        setting.graph = setting.graph.resolved(&facts);
        Self { setting, facts, doubt: None, known: IndexSet::new() }
    }

    /// The same case, where its graph is all there is.
    pub fn alone(&self) -> Self {
        Self::of(self.setting.alone(), self.facts.clone())
    }

    /// The first part of this case in which both first steps apply.
    pub fn first_case(self, budget: &mut Budget) -> Result<Option<Self>, Spent> {
        let mut waiting = vec![self];
        for _ in 0..MOST_CASES {
            let Some(mut case) = waiting.pop() else { return Ok(None) };
            if case.sides(budget)?.is_some() {
                return Ok(Some(case));
            }
            waiting.extend(case.split(budget)?.into_iter().flatten().rev());
        }
        Err(Spent::Steps)
    }

    pub fn instances(&self, budget: &mut Budget) -> Vec<Instance> {
        let World { layout, oracle, .. } = self.setting.world;
        layout.instances(&self.setting.graph, &self.facts, oracle, budget)
    }

    /// The overlap with these paths or else, for a case that was cut off, with what the first steps do to its shape.
    pub fn shown(&self, paths: Option<&[Vec<Move<State>>; 2]>) -> (Fork, Option<String>) {
        let Setting { world, pair, absent, graph: overlap, .. } = &self.setting;
        let first = |side: usize| {
            let Move { rule, at, state } =
                world.layout.system.step(&overlap.host, pair.rules[side], &pair.matches[side]);
            vec![Move { rule, at, state: State { host: state, records: Vec::new() } }]
        };
        let fork = self.fork(overlap, paths.unwrap_or(&[0, 1].map(first)));
        let mut parts = world.layout.knowledge(overlap, &self.facts);
        parts.extend(absent.iter().map(|own| {
            format!("there is no further {}", own.text(world.layout.system, &overlap.host))
        }));
        (fork, (!parts.is_empty()).then(|| parts.join(" and ")))
    }

    /// The outcome of `work` if it is certain.
    fn certain<T>(
        &mut self,
        budget: &mut Budget,
        work: impl FnOnce(&Setting<'a>, &mut Prover) -> Result<Attempt<'a, T>, Halt>,
    ) -> Result<Option<T>, Spent> {
        let prover = &mut Prover {
            facts: &mut self.facts,
            oracle: self.setting.world.oracle,
            budget,
            is_hasty: false,
        };
        match work(&self.setting, prover) {
            Ok(Attempt::Done(outcome)) => return Ok(Some(outcome)),
            Ok(Attempt::Depends(extension)) => {
                _ = self.doubt.get_or_insert(Doubt::Around(extension))
            }
            Err(Halt::Split(split)) => _ = self.doubt.get_or_insert(Doubt::Value(split)),
            Err(Halt::Spent(spent)) => return Err(spent),
            Ok(Attempt::Fails) | Err(Halt::Undefined) => {}
        }
        Ok(None)
    }
}

impl Rules for Open<'_> {
    type State = State;

    fn key(&mut self, state: &mut State, key: &mut Graph) {
        state.host.snapshot(key);
        let first = self.setting.world.layout.system.alphabet.labels.len();
        for (number, record) in
            (0..).zip(state.host.nodes().filter_map(|node| state.records.get(node as usize)))
        {
            let known = self
                .known
                .get_index_of(record)
                .unwrap_or_else(|| self.known.insert_full(record.clone()).0);
            key.add_edge((first + known) as u32, [number]);
        }
    }

    fn moves(&mut self, state: &mut State, budget: &mut Budget) -> Result<Vec<Move<State>>, Spent> {
        let (World { layout, rules, .. }, mut moves) = (self.setting.world, Vec::new());
        for &rule in rules {
            let mut matches = Vec::new();
            layout.system.semantics.matches(
                &layout.system.rules[rule],
                &mut state.host,
                budget,
                |host, at: &Morphism, budget| {
                    matches.push(at.clone());
                    Ok(budget.charge(host.weight())?)
                },
            )?;
            for at in matches {
                let next = self.certain(budget, |setting, prover| {
                    setting.later_step(prover, state, rule, &at)
                })?;
                moves.extend(next.map(|state| Move { rule, at, state }));
            }
        }
        Ok(moves)
    }
}

impl Case for Open<'_> {
    const MOST_STATES: usize = 2_000;

    fn sides(&mut self, budget: &mut Budget) -> Result<Option<[Move<State>; 2]>, Spent> {
        self.certain(budget, Setting::first_steps)
    }

    fn are_alike(&mut self, states: [&State; 2], budget: &mut Budget) -> Result<bool, Spent> {
        if !self.setting.world.layout.has_records {
            return Ok(false);
        }
        let doubt = self.doubt.take();
        self.are_isomorphic(states, budget).inspect(|_| self.doubt = doubt)
    }

    fn compare(&mut self, states: [&State; 2], budget: &mut Budget) -> Result<(), Spent> {
        let is_useful = self.doubt.is_none() && self.setting.world.layout.has_records;
        if is_useful { self.are_isomorphic(states, budget).map(drop) } else { Ok(()) }
    }

    fn split(&mut self, budget: &mut Budget) -> Result<Option<Vec<Self>>, Spent> {
        let Self { setting, facts, .. } = &*self;
        let parts = match self.doubt.clone() {
            None => return Ok(None),
            Some(Doubt::Value(split)) => facts
                .split(split, setting.world.oracle, budget)?
                .into_iter()
                .map(|own| Self::of(setting.clone(), own))
                .collect(),
            Some(Doubt::Around(extension)) => {
                let (with, cases) = setting.with(&extension, facts, budget)?;
                let without = Self::of(setting.without(extension), facts.clone());
                [without]
                    .into_iter()
                    .chain(cases.into_iter().map(|own| Self::of(with.clone(), own)))
                    .collect()
            }
        };
        self.doubt = None;
        Ok(Some(parts))
    }
}

impl Open<'_> {
    /// Whether some isomorphism fixes the pinned nodes and is certain to keep types and attributes.
    fn are_isomorphic(&mut self, [a, b]: [&State; 2], budget: &mut Budget) -> Result<bool, Spent> {
        let layout = self.setting.world.layout;
        isomorphisms([&a.host, &b.host], layout.kin(), budget, |pairs, budget| {
            let same = |_: &Setting, prover: &mut Prover| {
                let each = pairs.iter().map(|pair| match *pair {
                    [Item::Node(x), Item::Node(y)] => layout.are_same(
                        prover,
                        a.host.color(x),
                        [&a.records[x as usize], &b.records[y as usize]],
                    ),
                    _ => Ok(true),
                });
                Ok(if All::of(each)? { Attempt::Done(()) } else { Attempt::Fails })
            };
            Ok(self.certain(budget, same)?.is_some())
        })
    }
}

impl Show<State> for Open<'_> {
    fn graph(&self, state: &State) -> HostGraph {
        self.setting.world.layout.show(state, &self.facts)
    }

    fn rule(&self, rule: usize) -> (Name, Place) {
        self.setting.world.layout.system.rules[rule].title()
    }
}

//! Every result of a program, by running each command on sets of graphs up to isomorphism.
//!
//! All that is found says that some run exists, so it stays true when other runs are left out. Each
//! pass over the program leaves out what its loops reach beyond a width, which grows until nothing
//! is left out. So a loop that never ends in some order hides no result of the others.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::apply::{Concrete, Start};
use super::syntax::Command;
use super::{Labelled, Program, Tag};
use crate::Error;
use crate::base::{Budget, Spent};
use crate::kernel::graph::{GraphSet, Morphism};
use crate::kernel::rewrite::{Path, Rules};
use crate::rules::derivation::{Fork, Show};
use crate::rules::runs::{Halt, Meter, RunOptions};

const FIRST_WIDTH: usize = 256;
/// Two results mostly lie near the start, and the search for them has few steps.
const FIRST_WIDTH_FOR_TWO: usize = 16;
/// For the pass that is made once a limit is reached.
const STEPS_TO_GATHER: u64 = 2_000_000;

/// The last step of a run, as a position in [`Runs::steps`]. Nothing at the start, or if none are kept.
type Trail = Option<u32>;

/// Graphs by their numbers, each with a run that leads there.
type Graphs = BTreeMap<usize, Trail>;

/// How the runs of a command end.
#[derive(Default)]
struct Ends {
    done: Graphs,
    broken: Graphs,
    fails: bool,
}

impl Ends {
    fn add(&mut self, other: Self) {
        self.done.extend(other.done);
        self.broken.extend(other.broken);
        self.fails |= other.fails;
    }
}

/// What a rule makes of a graph.
#[derive(Default)]
struct Successors {
    graphs: BTreeSet<usize>,
    /// Whether some match runs into an error.
    errs: bool,
}

struct Runs<'a, 'b> {
    program: &'a Program,
    meter: &'a mut Meter<'b>,
    budget: Budget,
    graphs: Vec<Labelled<Tag>>,
    seen: GraphSet,
    tags: IndexSet<Tag>,
    weight: usize,
    /// By declaration and graph.
    successors: HashMap<(usize, usize), Successors>,
    error: Option<Error>,
    /// The most graphs that a loop goes on from. With none, only known steps are taken.
    width: Option<usize>,
    is_cut_off: bool,
    /// If runs are traced: each step, as the run before it, a declaration and the graph after it.
    steps: Option<Vec<(Trail, usize, usize)>>,
}

/// What is known of the runs on one host graph.
pub(super) enum Outcomes {
    /// Two runs whose results are not isomorphic.
    Two(Fork),
    /// One run has a result, and another fails.
    OneOrFailure,
    Fewer,
}

/// Runs the program until it has two results, or the budget is spent.
pub(super) fn outcomes(
    program: &Program,
    main: &Command,
    host: &Labelled<Tag>,
    budget: &mut Budget,
) -> Outcomes {
    let options = RunOptions::new();
    let mut meter = options.meter();
    let mut runs = Runs::new(program, &mut meter, budget);
    (runs.width, runs.steps) = (Some(FIRST_WIDTH_FOR_TWO), Some(Vec::new()));
    let mut ends = Ends::default();
    let _ = runs.number(host.clone()).and_then(|start| runs.widen(main, start, 2, &mut ends));
    *budget = runs.budget.clone();
    runs.budget = budget.with_steps(STEPS_TO_GATHER);
    match Vec::from_iter(ends.done.into_values())[..] {
        [a, b, ..] => match [a, b].map(|trail| runs.replay(host, trail)) {
            [Some(a), Some(b)] => Outcomes::Two(
                Concrete { program, rules: &[], known: IndexSet::new() }.fork(host, &[a, b]),
            ),
            _ => Outcomes::Fewer,
        },
        [_] if ends.fails => Outcomes::OneOrFailure,
        _ => Outcomes::Fewer,
    }
}

pub(super) fn results(
    program: &Program,
    main: &Command,
    start: Labelled<Tag>,
    meter: &mut Meter,
    budget: &Budget,
) -> Result<(), Halt> {
    let mut runs = Runs::new(program, meter, budget);
    let (start, mut ends) = (runs.number(start)?, Ends::default());
    let outcome = runs.widen(main, start, usize::MAX, &mut ends);
    if outcome.is_err() {
        (runs.width, runs.budget) = (None, Budget::with_timeout(None).with_steps(STEPS_TO_GATHER));
        ends.add(runs.execute(main, Graphs::from([(start, None)])).unwrap_or_default());
    }
    let show = |&graph: &usize| runs.graphs[graph].show(Tag::show);
    (runs.meter.run.results, runs.meter.run.fails) =
        (ends.done.keys().map(show).collect(), ends.fails);
    runs.error.map_or(outcome.map_err(Halt::Spent), |error| Err(Halt::Error(error)))
}

impl<'a, 'b> Runs<'a, 'b> {
    fn new(program: &'a Program, meter: &'a mut Meter<'b>, budget: &Budget) -> Self {
        Self {
            program,
            meter,
            budget: budget.clone(),
            graphs: Vec::new(),
            seen: GraphSet::default(),
            tags: IndexSet::new(),
            weight: 0,
            successors: HashMap::new(),
            error: None,
            width: Some(FIRST_WIDTH),
            is_cut_off: false,
            steps: None,
        }
    }

    /// Ends when nothing is left out, or there are `enough` results.
    fn widen(
        &mut self,
        main: &Command,
        start: usize,
        enough: usize,
        ends: &mut Ends,
    ) -> Result<(), Spent> {
        loop {
            ends.add(self.execute(main, Graphs::from([(start, None)]))?);
            if !std::mem::take(&mut self.is_cut_off) || ends.done.len() >= enough {
                return Ok(());
            }
            self.width = self.width.map(|width| width.saturating_mul(4));
        }
    }

    /// Takes the steps of a run on `host` itself, where the search took them on isomorphic graphs.
    fn replay(&mut self, host: &Labelled<Tag>, trail: Trail) -> Option<Path<Labelled<Tag>>> {
        let step = |at: u32| self.steps.as_ref().map(|steps| steps[at as usize]);
        let steps = Vec::from_iter(std::iter::successors(trail.and_then(step), |own| step(own.0?)));
        let (program, mut path) = (self.program, Path::<Labelled<Tag>>::new());
        for (_, declaration, graph) in steps.into_iter().rev() {
            let mut before = path.last().map_or(host, |last| &last.state).clone();
            let rules = &program.variants(&[declaration]);
            let moves = Concrete { program, rules, known: IndexSet::new() }
                .moves(&mut before, &mut self.budget)
                .ok()?;
            path.push(moves.into_iter().find(|by| self.number(by.state.clone()) == Ok(graph))?);
        }
        Some(path)
    }

    fn number(&mut self, graph: Labelled<Tag>) -> Result<usize, Spent> {
        let tags = graph.labels.nodes.iter().chain(&graph.labels.edges);
        self.budget.charge(32 * graph.shape.weight() + tags.map(Tag::weight).sum::<usize>())?;
        let known = self.tags.len();
        let (number, is_new) =
            self.seen.insert_with(&mut self.budget, |key| graph.write_key(&mut self.tags, key))?;
        if is_new {
            self.weight +=
                graph.shape.weight() + self.tags[known..].iter().map(Tag::weight).sum::<usize>();
            self.graphs.push(graph.compacted());
        }
        self.meter.check_size(self.weight).map(|()| number)
    }

    fn execute(&mut self, command: &Command, graphs: Graphs) -> Result<Ends, Spent> {
        let mut ends = Ends::default();
        if graphs.is_empty() {
            return Ok(ends);
        }
        if self.width.is_some() {
            self.meter.count_command()?;
        }
        self.budget.charge(8 + graphs.len())?;
        match command {
            Command::Call(declarations, _) => {
                for (graph, trail) in graphs {
                    let mut fails = true;
                    for &declaration in declarations {
                        self.find_successors(declaration, graph)?;
                        let next = self.successors.get(&(declaration, graph));
                        fails &= next.is_some_and(|next| next.graphs.is_empty() && !next.errs);
                        for &next in next.into_iter().flat_map(|next| &next.graphs) {
                            ends.done.entry(next).or_insert_with(|| {
                                let steps = self.steps.as_mut()?;
                                steps.push((trail, declaration, next));
                                Some(steps.len() as u32 - 1)
                            });
                        }
                        self.budget.charge(1 + next.map_or(0, |next| next.graphs.len()))?;
                    }
                    ends.fails |= fails;
                }
            }
            Command::Procedure(procedure) => {
                return self.execute(&self.program.procedures[*procedure], graphs);
            }
            Command::Sequence(commands) => {
                ends.done = graphs;
                for command in commands {
                    let next = self.execute(command, std::mem::take(&mut ends.done))?;
                    ends.add(next);
                }
            }
            Command::Loop(body, _) => ends.done = self.repeat(body, graphs)?,
            Command::Or(choices, _) => {
                ends = self.execute(&choices[0], graphs.clone())?;
                ends.add(self.execute(&choices[1], graphs)?);
            }
            Command::Branch { is_try, parts } => {
                let [mut passed, mut failed] = <[Graphs; 2]>::default();
                for graph in graphs {
                    let test = self.execute(&parts[0], Graphs::from([graph]))?;
                    passed.extend(
                        test.done.into_iter().map(|result| if *is_try { result } else { graph }),
                    );
                    failed.extend(test.fails.then_some(graph));
                }
                ends = self.execute(&parts[1], passed)?;
                ends.add(self.execute(&parts[2], failed)?);
            }
            Command::Fail => ends.fails = true,
            Command::Break(_) => ends.broken = graphs,
        }
        Ok(ends)
    }

    /// The graphs in which a loop ends.
    fn repeat(&mut self, body: &Command, graphs: Graphs) -> Result<Graphs, Spent> {
        let (mut met, mut ends) = (IndexMap::<_, _>::from_iter(graphs), Graphs::new());
        let (mut from, mut rounds) = (0, Vec::new());
        while let Some(graph) = met.get_index(from).map(|(&graph, &trail)| (graph, trail)) {
            if self.width == Some(from) {
                self.is_cut_off = true;
                break;
            }
            let round = self.execute(body, Graphs::from([graph]))?;
            ends.extend(round.broken.into_iter().chain(round.fails.then_some(graph)));
            let number = |(next, trail)| {
                let entry = met.entry(next);
                let number = entry.index();
                entry.or_insert(trail);
                (from as u32, number as u32)
            };
            rounds.extend(round.done.into_iter().map(number));
            from += 1;
        }
        self.meter.look_for_cycle(&rounds);
        Ok(ends)
    }

    /// Unless only known steps are to be taken.
    fn find_successors(&mut self, declaration: usize, graph: usize) -> Result<(), Spent> {
        if self.width.is_some() && !self.successors.contains_key(&(declaration, graph)) {
            let next = self.apply(declaration, graph)?;
            self.successors.insert((declaration, graph), next);
        }
        Ok(())
    }

    fn apply(&mut self, declaration: usize, graph: usize) -> Result<Successors, Spent> {
        let (program, mut next) = (self.program, Successors::default());
        for rule in program.declarations[declaration].variants.clone() {
            let (mut found, room) = (Vec::new(), self.meter.steps_left());
            let keep = |at: &Morphism, outcome| {
                match outcome {
                    Ok(tags) => found.push((at.clone(), tags)),
                    Err(error) => {
                        self.error.get_or_insert(error);
                        next.errs = true;
                    }
                }
                if found.len() as u64 > room { Err(Spent::Steps.into()) } else { Ok(()) }
            };
            let host = &mut self.graphs[graph];
            program.attempts(rule, host, Start::default(), &mut self.budget, keep)?;
            for (at, tags) in found {
                self.meter.count_step()?;
                let result = self.graphs[graph].rewritten(&program.rules[rule], &at, tags);
                next.graphs.insert(self.number(result)?);
            }
        }
        Ok(next)
    }
}

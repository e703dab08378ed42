//! Every result of a program, by running each command on sets of graphs up to isomorphism.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use indexmap::IndexSet;

use super::apply::{Halt, Start};
use super::meter::Meter;
use super::syntax::Command;
use super::{Labelled, Program, Tag};
use crate::budget::Spent;
use crate::graph::{GraphSet, Morphism};

type Graphs = BTreeSet<usize>;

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

struct Runs<'a, 'b> {
    program: &'a Program,
    meter: &'a mut Meter<'b>,
    graphs: Vec<Labelled<Tag>>,
    seen: GraphSet,
    tags: IndexSet<Tag>,
    weight: usize,
    /// By declaration and graph.
    successors: HashMap<(usize, usize), Graphs>,
}

pub(super) fn results(
    program: &Program,
    main: &Command,
    start: Labelled<Tag>,
    meter: &mut Meter,
) -> Result<(), Halt> {
    let (graphs, seen, tags, successors) = Default::default();
    let mut runs = Runs { program, meter, graphs, seen, tags, weight: 0, successors };
    let start = runs.number(start)?;
    let ends = runs.execute(main, Graphs::from([start]))?;
    runs.meter.run.results =
        ends.done.iter().map(|&graph| runs.graphs[graph].show(Tag::show)).collect();
    runs.meter.run.fails = ends.fails;
    Ok(())
}

impl Runs<'_, '_> {
    fn number(&mut self, graph: Labelled<Tag>) -> Result<usize, Halt> {
        let tags = graph.labels.nodes.iter().chain(&graph.labels.edges);
        self.meter
            .budget
            .charge(32 * graph.shape.weight() + tags.map(Tag::weight).sum::<usize>())?;
        let known = self.tags.len();
        let (number, is_new) = self
            .seen
            .insert_with(&mut self.meter.budget, |key| graph.write_key(&mut self.tags, key))?;
        if is_new {
            self.weight +=
                graph.shape.weight() + self.tags[known..].iter().map(Tag::weight).sum::<usize>();
            self.graphs.push(graph.compacted());
        }
        self.meter.check_size(self.weight).map(|()| number)
    }

    fn execute(&mut self, command: &Command, graphs: Graphs) -> Result<Ends, Halt> {
        let mut ends = Ends::default();
        if graphs.is_empty() {
            return Ok(ends);
        }
        self.meter.count_command()?;
        self.meter.budget.charge(graphs.len())?;
        match command {
            Command::Call(declarations, _) => {
                for graph in graphs {
                    let mut applies = false;
                    for &declaration in declarations {
                        let next = self.successors(declaration, graph)?;
                        applies |= !next.is_empty();
                        ends.done.extend(next);
                    }
                    ends.fails |= !applies;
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
            Command::Loop(body, _) => {
                let (mut waiting, mut met) = (Vec::from_iter(graphs.clone()), graphs);
                while let Some(graph) = waiting.pop() {
                    let round = self.execute(body, Graphs::from([graph]))?;
                    ends.done.extend(round.broken.into_iter().chain(round.fails.then_some(graph)));
                    waiting.extend(round.done.into_iter().filter(|&next| met.insert(next)));
                }
            }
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

    fn successors(&mut self, declaration: usize, graph: usize) -> Result<&Graphs, Halt> {
        if !self.successors.contains_key(&(declaration, graph)) {
            let mut next = Graphs::new();
            for rule in self.program.declarations[declaration].variants.clone() {
                let (mut found, room) =
                    (Vec::new(), self.meter.options.max_steps - self.meter.run.steps);
                let keep = |at: &Morphism, tags| {
                    found.push((at.clone(), tags));
                    if found.len() as u64 > room { Err(Spent::Steps.into()) } else { Ok(()) }
                };
                self.program.matches(
                    rule,
                    &mut self.graphs[graph],
                    Start::default(),
                    &mut self.meter.budget,
                    keep,
                )?;
                for (at, tags) in found {
                    self.meter.count_step()?;
                    next.insert(self.number(self.graphs[graph].rewritten(
                        &self.program.rules[rule],
                        &at,
                        tags,
                    ))?);
                }
            }
            self.successors.insert((declaration, graph), next);
        }
        Ok(&self.successors[&(declaration, graph)])
    }
}

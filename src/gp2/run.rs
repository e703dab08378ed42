//! Runs a program once, on one graph that is edited in place and rolled back where need be.

use std::collections::BTreeSet;

use super::apply::{Halt, Start};
use super::meter::Meter;
use super::syntax::Command;
use super::{Labelled, Program, Tag, all};
use crate::analysis::{Run, RunOptions};
use crate::graph::{Item, Morphism, Node, Stop};
use crate::{Error, Place};

impl Program {
    pub(crate) fn run_from(
        &self,
        graph: Labelled<Tag>,
        options: &RunOptions,
    ) -> Result<Run, Error> {
        let main = match &options.rules {
            None => Command::Procedure(self.main),
            Some(names) => {
                let place = Place { file: self.name.as_str().into(), line: 1, column: 1 };
                Command::Loop(Command::Call(self.positions(names)?, place.clone()).into(), place)
            }
        };
        let budget = options.budget();
        let meter = || Meter::new(options, budget.clone());
        let mut machine = Machine::new(self, graph.clone(), meter());
        let end = machine.execute(&main);
        let Machine { graph: result, meter: mut once, .. } = machine;
        match end {
            Ok(End::Failed) => once.run.fails = true,
            Ok(_) => once.run.results.push(result.compacted().show(Tag::show)),
            Err(halt) => once.stop(halt)?,
        }
        if !options.all {
            return Ok(once.run);
        }
        // If not all results are found, there is at least the first.
        let mut every = meter();
        if let Err(halt) = all::results(self, &main, graph, &mut every) {
            every.stop(halt)?;
            (every.run.results, every.run.fails) = (once.run.results, once.run.fails);
        }
        Ok(every.run)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Done,
    Failed,
    Broken,
}

struct Machine<'a> {
    program: &'a Program,
    graph: Labelled<Tag>,
    meter: Meter<'a>,
    /// Every root, and some former ones.
    roots: BTreeSet<Node>,
    /// For each rule, where its last match was. The next search starts there.
    offsets: Vec<u32>,
    /// The labels that matched nodes had, for as long as a rollback may need them.
    journal: Vec<(Node, Tag)>,
    open_attempts: usize,
    /// That of the graph when it last had no gaps, and what has been added since.
    weights: [usize; 2],
}

impl<'a> Machine<'a> {
    fn new(program: &'a Program, graph: Labelled<Tag>, meter: Meter<'a>) -> Self {
        let (roots, journal, offsets) = (BTreeSet::new(), Vec::new(), vec![0; program.rules.len()]);
        let mut this = Self {
            program,
            graph,
            meter,
            roots,
            offsets,
            journal,
            open_attempts: 0,
            weights: [0, 1],
        };
        this.tidy();
        this
    }

    fn execute(&mut self, command: &Command) -> Result<End, Halt> {
        self.meter.count_command()?;
        match command {
            Command::Call(declarations, _) => self.call(declarations),
            Command::Procedure(procedure) => self.execute(&self.program.procedures[*procedure]),
            Command::Sequence(commands) => {
                let mut ends = commands.iter().map(|command| self.execute(command));
                ends.find(|end| !matches!(end, Ok(End::Done))).unwrap_or(Ok(End::Done))
            }
            Command::Loop(body, _) => {
                while self.attempt(body, true)? == End::Done {}
                Ok(End::Done)
            }
            Command::Or(choices, _) => self.execute(&choices[0]),
            Command::Branch { is_try, parts } => {
                let has_failed = self.attempt(&parts[0], *is_try)? == End::Failed;
                self.execute(&parts[1 + usize::from(has_failed)])
            }
            Command::Fail => Ok(End::Failed),
            Command::Break(_) => Ok(End::Broken),
        }
    }

    /// Executes a command, and undoes it unless it succeeds and `keeps` is set.
    fn attempt(&mut self, command: &Command, keeps: bool) -> Result<End, Halt> {
        let (mark, entries) = (self.graph.shape.mark(), self.journal.len());
        self.open_attempts += 1;
        let end = self.execute(command)?;
        self.open_attempts -= 1;
        if !keeps || end == End::Failed {
            let Labelled { shape, labels, .. } = &mut self.graph;
            for (node, tag) in self.journal.drain(entries..).rev() {
                self.roots.extend(tag.is_root.then_some(node));
                labels.nodes[node as usize] = tag;
            }
            shape.undo(mark);
            labels.nodes.truncate(shape.bounds().nodes as usize);
            labels.edges.truncate(shape.bounds().edges as usize);
        }
        self.tidy();
        Ok(end)
    }

    /// Where nothing can be undone any more, drops the means to do so.
    fn tidy(&mut self) {
        if self.open_attempts > 0 {
            return;
        }
        self.graph.shape.forget();
        self.journal.clear();
        if self.weights[1] > self.weights[0] {
            self.graph = self.graph.compacted();
            let Labelled { shape, labels, .. } = &self.graph;
            self.roots = shape.nodes().filter(|&node| labels[Item::Node(node)].is_root).collect();
            let tags = labels.nodes.iter().chain(&labels.edges);
            self.weights = [shape.weight() + tags.map(Tag::weight).sum::<usize>(), 0];
        }
    }

    fn call(&mut self, declarations: &[usize]) -> Result<End, Halt> {
        let program = self.program;
        for number in declarations.iter().flat_map(|&at| program.declarations[at].variants.clone())
        {
            let Some((at, tags)) = self.find(number)? else { continue };
            self.meter.count_step()?;
            let old =
                at.nodes.iter().map(|&node| (node, self.graph.labels[Item::Node(node)].clone()));
            self.journal.extend(old);
            self.weights[1] +=
                at.nodes.len() + tags.iter().map(|tag| 3 + tag.weight()).sum::<usize>();
            let before = self.graph.shape.bounds().nodes;
            self.graph.rewrite(&program.rules[number], &at, tags);
            let touched = at.nodes.iter().copied().chain(before..self.graph.shape.bounds().nodes);
            self.roots.extend(touched.filter(|&node| self.graph.labels[Item::Node(node)].is_root));
            self.offsets[number] = at.offset();
            self.meter.check_size(self.weights[0] + self.weights[1] / 4)?;
            return Ok(End::Done);
        }
        Ok(End::Failed)
    }

    fn find(&mut self, rule: usize) -> Result<Option<(Morphism, Vec<Tag>)>, Halt> {
        let (offset, mut found) = (self.offsets[rule], None);
        let mut search = |graph: &mut Labelled<Tag>, root| {
            let keep = |at: &Morphism, tags| {
                found = Some((at.clone(), tags));
                Err(Stop::Found)
            };
            self.program.matches(
                rule,
                graph,
                Start { root, offset },
                &mut self.meter.budget,
                keep,
            )?;
            Ok(found.take())
        };
        if self.program.rules[rule].root().is_none() {
            return search(&mut self.graph, None);
        }
        let mut next = 0;
        while let Some(&root) = self.roots.range(next..).next() {
            next = root + 1;
            let is_root = self.graph.labels.nodes.get(root as usize).is_some_and(|tag| tag.is_root);
            if !is_root || !self.graph.shape.has_node(root) {
                self.roots.remove(&root);
            } else if let Some(found) = search(&mut self.graph, Some(root))? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}

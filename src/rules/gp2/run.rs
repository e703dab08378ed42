//! Runs a program once, on one graph that is edited in place and rolled back where need be.

use std::collections::BTreeSet;

use super::apply::Start;
use super::syntax::Command;
use super::{Labelled, Program, Tag, all};
use crate::Error;
use crate::base::Budget;
use crate::kernel::graph::{Item, Morphism, Node, Stop};
use crate::rules::runs::{Halt, Meter, Run, RunOptions};

impl Program {
    pub(crate) fn run_from(
        &self,
        graph: Labelled<Tag>,
        options: &RunOptions,
    ) -> Result<Run, Error> {
        let main = match &options.rules {
            None => self.main()?,
            Some(names) => {
                let place = self.beginning();
                Command::Loop(Command::Call(self.positions(names)?, place.clone()).into(), place)
            }
        };
        let once = |meter: &mut Meter, budget: &mut Budget| {
            let mut machine = Machine::new(self, graph.clone(), meter, budget);
            match machine.execute(&main)? {
                End::Failed => meter.run.fails = true,
                _ => machine.meter.run.results.push(machine.graph.compacted().show(Tag::show)),
            }
            Ok(())
        };
        options.drive(once, |meter, budget| all::results(self, &main, graph.clone(), meter, budget))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Done,
    Failed,
    Broken,
}

struct Machine<'a, 'b> {
    program: &'a Program,
    graph: Labelled<Tag>,
    meter: &'a mut Meter<'b>,
    budget: &'a mut Budget,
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

impl<'a, 'b> Machine<'a, 'b> {
    fn new(
        program: &'a Program,
        graph: Labelled<Tag>,
        meter: &'a mut Meter<'b>,
        budget: &'a mut Budget,
    ) -> Self {
        let (roots, journal, offsets) = (BTreeSet::new(), Vec::new(), vec![0; program.rules.len()]);
        let mut this = Self {
            program,
            graph,
            meter,
            budget,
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
        self.budget.charge(8)?;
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
        let traced = self.meter.run.trace.len();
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
            self.meter.run.trace.truncate(traced);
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
            let shown = || self.graph.compacted().show(Tag::show);
            self.meter.trace(self.budget, || (program.name_and_place(number), shown()))?;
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
            self.program.matches(rule, graph, Start { root, offset }, self.budget, keep)?;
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

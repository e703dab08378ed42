//! Folding to one normal form, or to all of them.

use std::ops::{ControlFlow, Range};

use super::System;
use crate::base::{Budget, Spent};
use crate::kernel::graph::{EdgeId, GraphSet, Host, Mark, Match, Matcher, Node};

/// One application of a rule.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fold<'a> {
    pub rule: usize,
    /// The image of each node of the rule's pattern.
    pub nodes: &'a [Node],
    pub edges: &'a [EdgeId],
}

impl<'a> Fold<'a> {
    /// Reads the fold that [`record`] wrote at the start of `words`.
    fn read(system: &System, words: &'a [u32]) -> Self {
        let rule = words[0] as usize;
        let graph = system.rules[rule].pattern.graph();
        let (nodes, rest) = words[1..].split_at(graph.node_count());
        Self { rule, nodes, edges: &rest[..graph.edge_count()] }
    }

    fn words(self) -> usize {
        1 + self.nodes.len() + self.edges.len()
    }

    fn apply(self, system: &System, host: &mut Host) {
        system.rules[self.rule].apply(host, self.nodes, self.edges);
    }
}

fn record(found: &Match, words: &mut Vec<u32>) {
    words.push(found.pattern);
    words.extend(found.nodes());
    words.extend_from_slice(found.edges);
}

/// A graph that [`Reducer::explore`] has reached.
pub(crate) enum State<'a> {
    /// It is isomorphic to this member of the set.
    Known(usize),
    /// It is new, and no rule matches.
    Normal(&'a Host, Path<'a>),
}

/// The folds that led to a state.
pub(crate) struct Path<'a> {
    system: &'a System,
    frames: &'a [Frame],
    words: &'a [u32],
}

impl Path<'_> {
    pub fn folds(&self) -> impl Iterator<Item = Fold<'_>> {
        self.frames.iter().map(|frame| Fold::read(self.system, &self.words[frame.current..]))
    }
}

/// A state on the current path. Its matches lie in `start..end` of the reducer's words.
#[derive(Debug)]
struct Frame {
    mark: Mark,
    start: usize,
    current: usize,
    next: usize,
    end: usize,
}

/// The working memory for folding.
#[derive(Debug, Default)]
pub(crate) struct Reducer {
    pub matcher: Matcher,
    words: Vec<u32>,
    frames: Vec<Frame>,
    nearby: Vec<EdgeId>,
}

/// Up to this many edges, searching the whole host again is as quick as searching near a fold.
const SMALL_HOST: EdgeId = 128;

/// The most words that one exploration holds in states and pending matches: some 200 MB.
const MAX_WORDS: usize = 24 << 20;

impl Reducer {
    /// Folds `host` until no rule matches, and reports each fold.
    pub fn normalize(
        &mut self,
        system: &System,
        host: &mut Host,
        budget: &mut Budget,
        mut report: impl FnMut(Fold),
    ) -> Result<(), Spent> {
        let mut fold_first = |this: &mut Self, host: &mut Host, anchors| {
            let anchor = this.first_match(system, host, anchors, budget)?;
            if anchor.is_some() {
                let fold = Fold::read(system, &this.words);
                fold.apply(system, host);
                report(fold);
            }
            Ok(anchor)
        };
        // A large host is swept from one end to the other, and each fold is followed up where it
        // happened. That takes linear time whichever way a list folds.
        let mut from = 0;
        loop {
            match fold_first(self, host, from..host.edge_bound())? {
                None if from == 0 => return Ok(()),
                Some(anchor) if host.edge_bound() > SMALL_HOST => {
                    from = anchor;
                    self.list_nearby(host);
                    while let Some(edge) = self.nearby.pop() {
                        if fold_first(self, host, edge..edge + 1)?.is_some() {
                            self.list_nearby(host);
                        }
                    }
                }
                _ => from = 0,
            }
        }
    }

    /// Makes one fold, whose edge is then the newest. False if no rule matches.
    pub fn fold_once(
        &mut self,
        system: &System,
        host: &mut Host,
        budget: &mut Budget,
    ) -> Result<bool, Spent> {
        let anchor = self.first_match(system, host, 0..host.edge_bound(), budget)?;
        Ok(anchor.map(|_| Fold::read(system, &self.words).apply(system, host)).is_some())
    }

    /// Records the first match and returns the edge at which it starts.
    fn first_match(
        &mut self,
        system: &System,
        host: &Host,
        anchors: Range<EdgeId>,
        budget: &mut Budget,
    ) -> Result<Option<EdgeId>, Spent> {
        let mut anchor = None;
        self.words.clear();
        self.matcher.search(&system.patterns, host, anchors, budget, |found| {
            anchor = Some(found.edges.first().copied().unwrap_or(0));
            record(&found, &mut self.words);
            ControlFlow::Break(())
        })?;
        Ok(anchor)
    }

    /// Lists a few edges around the newest one, the closest last.
    fn list_nearby(&mut self, host: &Host) {
        const MOST: usize = 24;
        self.nearby.clear();
        self.nearby.push(host.edge_bound() - 1);
        let mut done = 0;
        while done < self.nearby.len() && self.nearby.len() < MOST {
            let nodes = host.nodes_of(self.nearby[done]);
            for edge in nodes.flat_map(|node| host.edges_at(node).take(MOST / 3)) {
                if !self.nearby.contains(&edge) {
                    self.nearby.push(edge);
                }
            }
            done += 1;
        }
        self.nearby.reverse();
    }

    /// Adds to `seen` every graph that `host` folds to, depth first, but does not go on from those
    /// that `seen` had. Returns whether `visit` stopped it. `host` is left as it was.
    pub fn explore(
        &mut self,
        system: &System,
        host: &mut Host,
        seen: &mut GraphSet,
        budget: &mut Budget,
        mut visit: impl FnMut(State) -> ControlFlow<()>,
    ) -> Result<bool, Spent> {
        let start = host.mark();
        self.words.clear();
        self.frames.clear();
        let outcome = loop {
            match self.enter(system, host, seen, budget, &mut visit) {
                Ok(ControlFlow::Continue(())) if self.advance(system, host) => {}
                outcome => break outcome.map(|flow| flow.is_break()),
            }
        };
        host.undo(start);
        outcome
    }

    fn enter(
        &mut self,
        system: &System,
        host: &mut Host,
        seen: &mut GraphSet,
        budget: &mut Budget,
        visit: &mut impl FnMut(State) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, Spent> {
        // A canonical form costs about as much for each edge as sixteen steps of matching.
        budget.charge(16 * host.edge_bound() as usize)?;
        if let (known, false) = seen.insert_host(host, budget)? {
            return Ok(visit(State::Known(known)));
        }
        let (start, room) = (self.words.len(), MAX_WORDS.saturating_sub(seen.weight()));
        self.matcher.search(&system.patterns, host, 0..host.edge_bound(), budget, |found| {
            record(&found, &mut self.words);
            if self.words.len() < room { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        let end = self.words.len();
        if end >= room {
            return Err(Spent::Steps);
        }
        if end == start {
            let path = Path { system, frames: &self.frames, words: &self.words };
            return Ok(visit(State::Normal(host, path)));
        }
        self.frames.push(Frame { mark: host.mark(), start, current: start, next: start, end });
        Ok(ControlFlow::Continue(()))
    }

    /// Takes the next fold that has not been tried, backing up as far as needed.
    fn advance(&mut self, system: &System, host: &mut Host) -> bool {
        while let Some(frame) = self.frames.last_mut() {
            if frame.next < frame.end {
                let fold = Fold::read(system, &self.words[frame.next..]);
                (frame.current, frame.next) = (frame.next, frame.next + fold.words());
                host.undo(frame.mark);
                fold.apply(system, host);
                return true;
            }
            self.words.truncate(frame.start);
            self.frames.pop();
        }
        false
    }
}

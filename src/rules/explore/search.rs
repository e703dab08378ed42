//! The orders of exploration. Threads only expand states; one thread then adds what they found,
//! in order, so that no number or count shows how many there were.

use std::ops::Range;
use std::sync::Mutex;
use std::time::Instant;

use super::expand::{Aim, Harvest, Worker};
use super::{ExploreOptions, Halt, Order, Progress, StateSpace};
use crate::Error;
use crate::base::budget::{Budget, Spent};
use crate::kernel::graph::NONE;
use crate::kernel::search::{Moves, Space, Standing, Store};

/// In seconds: the work that a thread takes at a time, and that of each between two meetings.
const CHUNK: f64 = 60e-6;
const BATCH: f64 = 6e-3;
/// Less work than this is not worth waking a thread for.
const WORTH_SHARING: f64 = 150e-6;

/// The bytes for each state beside the store, and for each transition that is kept.
const STATE_BYTES: usize = 13;
const TRANSITION_BYTES: usize = 12;

/// So many are always kept, for a report to draw.
const FEW_TRANSITIONS: usize = 256;

pub(super) struct Explorer<'a> {
    pub space: &'a mut StateSpace,
    pub engine: &'a dyn Space,
    pub options: &'a ExploreOptions,
    pub aim: Aim,
    pub budget: Budget,
}

impl<'a> Explorer<'a> {
    pub fn run(mut self) -> Result<(), Error> {
        // If the budget does not suffice for this, the search will say so.
        let room = Moves::with_room(self.options.max_memory / 4).room;
        if self.engine.removes(self.space.store.get(0), room, &mut self.budget) == Ok(true) {
            let StateSpace { store, origins, standings, roots, .. } = self.space;
            (*store, *origins, *standings, *roots) = (Store::new(), vec![], vec![], vec![]);
            return Ok(());
        }
        let outcome = match self.options.order {
            Order::BreadthFirst => self.breadth_first(),
            Order::DepthFirst | Order::Linear => self.depth_first(),
        };
        self.space.halt = outcome.err().or(self.space.halt);
        self.check_counts()
    }

    /// Once this fails, it fails for good, and the search need not go on.
    fn check_counts(&self) -> Result<(), Error> {
        self.engine.check_counts(self.space.states(), &self.space.per_rule)
    }

    pub fn worker(&self) -> Worker<'a> {
        let mut moves = Moves::with_room(self.options.max_memory / 4);
        moves.first_only = self.options.order == Order::Linear;
        Worker::new(self.engine.walker(), moves, self.budget.clone(), self.aim)
    }

    fn breadth_first(&mut self) -> Result<(), Halt> {
        let mut workers = vec![self.worker()];
        let mut harvests: Vec<Harvest> = Vec::new();
        // The seconds that one thread took for a state, of late.
        let mut cost = CHUNK;
        while self.space.expanded < self.space.store.len() && self.check_counts().is_ok() {
            let open = self.space.expanded..self.space.store.len();
            let threads = match open.len() {
                count if count > 1 && count as f64 * cost > WORTH_SHARING => {
                    rayon::current_num_threads().min(count)
                }
                _ => 1,
            };
            let count = open.len().min(threads * (2 + (BATCH / cost) as usize));
            let chunk = (1 + (CHUNK / cost) as usize).min(count.div_ceil(threads));
            workers.extend((workers.len()..threads).map(|_| self.worker()));
            let chunks = count.div_ceil(chunk);
            harvests.resize_with(harvests.len().max(chunks), Harvest::default);

            let began = Instant::now();
            self.share_out(
                open.start..open.start + count,
                chunk,
                &mut workers[..threads],
                &mut harvests[..chunks],
            );
            cost = (began.elapsed().as_secs_f64() * threads as f64 / count as f64).max(1e-7);
            harvests[..chunks].iter().try_for_each(|harvest| self.commit(harvest))?;
        }
        Ok(())
    }

    fn share_out(
        &self,
        states: Range<usize>,
        chunk: usize,
        workers: &mut [Worker],
        harvests: &mut [Harvest],
    ) {
        let store = &self.space.store;
        let jobs = Mutex::new(states.clone().step_by(chunk).zip(harvests));
        let next_job = || jobs.lock().expect("nothing panics while it holds the jobs").next();
        let work = |worker: &mut Worker| {
            while let Some((first, harvest)) = next_job() {
                // Harvests lie side by side, and two threads should not write to one cache line.
                let mut own = std::mem::take(harvest);
                worker.harvest(store, first as u32..states.end.min(first + chunk) as u32, &mut own);
                if own.spent.is_some() {
                    // Nothing after this harvest will be committed.
                    std::iter::from_fn(next_job).for_each(drop);
                }
                *harvest = own;
            }
        };
        match workers {
            [] => {}
            [only] => work(only),
            [first, others @ ..] => rayon::in_place_scope(|scope| {
                others.iter_mut().for_each(|worker| scope.spawn(|_| work(worker)));
                work(first);
            }),
        }
    }

    fn depth_first(&mut self) -> Result<(), Halt> {
        let (mut worker, mut harvest) = (self.worker(), Harvest::default());
        let mut stack = Vec::from_iter((0..self.space.roots.len() as u32).rev());
        while let Some(state) = stack.pop().filter(|_| self.check_counts().is_ok()) {
            let known = self.space.store.len() as u32;
            worker.harvest(&self.space.store, [state].into_iter(), &mut harvest);
            self.commit(&harvest)?;
            stack.extend((known..self.space.store.len() as u32).rev());
        }
        Ok(())
    }

    /// Adds the states and the transitions of `harvest`, as far as the bounds allow.
    pub fn commit(&mut self, harvest: &Harvest) -> Result<(), Halt> {
        let (space, options) = (&mut *self.space, self.options);
        let (mut transitions, mut hashes) = (harvest.transitions.iter(), harvest.hashes.iter());
        let mut codes = &harvest.codes[..];
        space.store.warm(&harvest.hashes);
        for expanded in &harvest.states {
            let source = expanded.state;
            let depth = space.origins[source as usize].depth;
            let mut is_whole = !expanded.skipped;
            space.halt = space.halt.or(expanded.skipped.then_some(Halt::Linear));
            space.found = expanded.is_goal.then_some(source);
            for &(rule, mut target) in transitions.by_ref().take(expanded.transitions) {
                if target == NONE {
                    let code;
                    (code, codes) = codes[1..].split_at(codes[0] as usize);
                    let hash = *hashes.next().expect("each code has a hash");
                    target = match space.store.find(hash, code) {
                        Some(known) => known,
                        None if depth as usize >= options.max_depth => {
                            (space.halt, is_whole) = (Some(Halt::Depth), false);
                            continue;
                        }
                        None if space.store.len() >= options.max_states => {
                            return Err(Halt::States);
                        }
                        None if space.bytes_with(code.len()) > options.max_memory => {
                            return Err(Halt::Memory);
                        }
                        None if space.store.check_time_to_grow(&self.budget).is_err() => {
                            return Err(Halt::Time);
                        }
                        None => {
                            space.add(hash, code, Origin { parent: source, rule, depth: depth + 1 })
                        }
                    };
                }
                space.transition_count += 1;
                space.per_rule[rule as usize] += 1;
                if let Some(kept) = &mut space.transitions {
                    kept.push([source, rule, target]);
                    if kept.len() > FEW_TRANSITIONS && !options.keeps_transitions {
                        space.transitions = None;
                    }
                }
            }
            space.standings[source as usize] = is_whole.then_some(expanded.standing);
            space.expanded += 1;
            space.finals += usize::from(expanded.standing == Standing::Final);
            space.errors += usize::from(expanded.standing == Standing::Error);
            if expanded.is_goal {
                return if space.expanded < space.store.len() { Err(Halt::Found) } else { Ok(()) };
            }
            if space.transitions.is_some()
                && space.expanded < space.store.len()
                && space.bytes_with(0) > options.max_memory
            {
                return Err(Halt::Memory);
            }
        }
        if let Some(progress) = &options.progress {
            let states = space.store.len();
            progress(Progress {
                states,
                open: states - space.expanded,
                transitions: space.transition_count,
            });
        }
        match harvest.spent {
            None => Ok(()),
            Some(Spent::Time) => Err(Halt::Time),
            Some(Spent::Steps) => Err(Halt::Memory),
        }
    }
}

/// How a state was first reached.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    pub parent: u32,
    pub rule: u32,
    pub depth: u32,
}

impl StateSpace {
    pub(super) fn add(&mut self, hash: u64, code: &[u64], origin: Origin) -> u32 {
        self.origins.push(origin);
        self.standings.push(None);
        self.store.add(hash, code)
    }

    fn bytes_with(&self, length: usize) -> usize {
        let kept = self.transitions.as_ref().map_or(0, Vec::len);
        self.store.bytes_with(length) + STATE_BYTES * self.store.len() + TRANSITION_BYTES * kept
    }
}

//! State spaces: all graphs that the rules can reach, up to isomorphism, and the transitions
//! between them. [`Model::explore`](crate::Model::explore) finds them.

mod expand;
mod options;
mod plain;
mod search;
mod steer;
mod trace;

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use self::expand::Aim;
pub use self::options::{ExploreOptions, Goal, Halt, Order, Progress};
use self::plain::Plain;
use self::search::{Explorer, Origin};
pub(crate) use self::steer::{Choice, Position};
pub use self::trace::{Trace, TraceStep};
pub(crate) use self::trace::{call, host_graph};
use crate::base::budget::Budget;
use crate::base::limits;
use crate::kernel::graph::NONE;
use crate::kernel::search::{Space, Standing, Store, hash};
use crate::rules::groove::Groove;
use crate::{Error, System};

/// Rules that are ready to run, and their start graphs.
#[derive(Clone)]
pub(crate) struct Machine {
    engine: Arc<Engine>,
    starts: Vec<String>,
    warnings: Vec<String>,
}

enum Engine {
    Groove(Box<Groove>),
    Plain(Box<Plain>),
}

impl Machine {
    pub(crate) fn from_groove(groove: Groove, start: String, warnings: Vec<String>) -> Self {
        Self { engine: Arc::new(Engine::Groove(groove.into())), starts: vec![start], warnings }
    }

    pub fn from_system(system: System) -> Result<Self, Error> {
        limits::STATE_LABELS.check(system.alphabet.labels.len())?;
        let starts = system.starts.iter().map(|start| start.name.to_string()).collect();
        let warnings = system.warnings.clone();
        Ok(Self { engine: Arc::new(Engine::Plain(Plain { system }.into())), starts, warnings })
    }

    /// The names of the start graphs.
    pub fn starts(&self) -> &[String] {
        &self.starts
    }

    /// The names of the rules that are enabled.
    pub fn rule_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.space().rules().into_iter().map(|(name, _)| name)
    }

    /// What the reader noticed, each with its place.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub(crate) fn space(&self) -> &dyn Space {
        match &*self.engine {
            Engine::Groove(groove) => &**groove,
            Engine::Plain(plain) => &**plain,
        }
    }

    pub(crate) fn groove(&self) -> Option<&Groove> {
        if let Engine::Groove(groove) = &*self.engine { Some(groove) } else { None }
    }

    /// Finds the states that can be reached, as far as `options` allow.
    ///
    /// # Errors
    ///
    /// If the goal names no rule that is enabled, or a grammar asks for counts that are not ours.
    pub fn explore(&self, options: &ExploreOptions) -> Result<StateSpace, Error> {
        let mut budget = Budget::with_timeout(options.timeout).until(options.interrupt.clone());
        let aim = match &options.goal {
            None => Aim::Nothing,
            Some(Goal::Deadlock) => Aim::Standing(Standing::Final),
            Some(Goal::Error) => Aim::Standing(Standing::Error),
            Some(Goal::Match(name)) => {
                Aim::Rule(self.rule_names().position(|own| own == name).ok_or_else(|| {
                    Error::invalid(format!(
                        "no rule `{name}` is enabled; the rules are {}",
                        self.rule_names().join(", ")
                    ))
                })? as u32)
            }
        };
        let mut space = StateSpace::new(self, options, &mut budget);
        Explorer { space: &mut space, engine: self.space(), options, aim, budget }.run()?;
        Ok(space)
    }
}

impl fmt::Debug for Machine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Machine").field("starts", &self.starts).finish_non_exhaustive()
    }
}

/// The states that an exploration has found, numbered from 0. The start graphs come first.
#[derive(Debug)]
pub struct StateSpace {
    pub(crate) model: Machine,
    store: Store,
    /// One for each of the first states.
    roots: Vec<Root>,
    origins: Vec<Origin>,
    /// `None` for a state that may have more transitions than are known.
    pub(crate) standings: Vec<Option<Standing>>,
    /// Source, rule and target, if they are few or are to be kept.
    pub(crate) transitions: Option<Vec<[u32; 3]>>,
    transition_count: u64,
    /// The number of transitions by each rule.
    pub(crate) per_rule: Vec<u64>,
    expanded: usize,
    finals: usize,
    errors: usize,
    found: Option<u32>,
    halt: Option<Halt>,
    is_linear: bool,
}

/// A start graph that is isomorphic to no earlier one.
#[derive(Debug)]
struct Root {
    /// Its position among the start graphs.
    number: usize,
    names: Vec<String>,
}

impl StateSpace {
    fn new(model: &Machine, options: &ExploreOptions, budget: &mut Budget) -> Self {
        let mut space = Self {
            model: model.clone(),
            store: Store::new(),
            roots: Vec::new(),
            origins: Vec::new(),
            standings: Vec::new(),
            transitions: Some(Vec::new()),
            per_rule: vec![0; model.rule_names().len()],
            transition_count: 0,
            expanded: 0,
            finals: 0,
            errors: 0,
            found: None,
            halt: None,
            is_linear: options.order == Order::Linear,
        };
        for number in 0..model.starts.len() {
            let (code, names) = model.space().start(number, budget);
            if space.store.find(hash(&code), &code).is_some() {
                continue;
            } else if number > 0 && (space.is_linear || space.states() >= options.max_states) {
                space.halt = Some(if space.is_linear { Halt::Linear } else { Halt::States });
                break;
            }
            space.add(hash(&code), &code, Origin { parent: NONE, rule: NONE, depth: 0 });
            space.roots.push(Root { number, names });
        }
        space
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.store.len()
    }

    /// The number of transitions.
    pub fn transitions(&self) -> u64 {
        self.transition_count
    }

    /// The number of states that are known to have no transition by a rule that transforms.
    pub fn final_states(&self) -> usize {
        self.finals
    }

    /// The number of states that are known to break a constraint of the grammar.
    pub fn error_states(&self) -> usize {
        self.errors
    }

    /// The most transitions that the search took to reach a state.
    pub fn depth(&self) -> usize {
        self.origins.iter().map(|origin| origin.depth).max().unwrap_or(0) as usize
    }

    /// Why states or transitions may be missing. With `None`, the space is complete.
    pub fn halt(&self) -> Option<Halt> {
        self.halt
    }

    /// The state that is the goal, if one was found.
    pub fn found(&self) -> Option<usize> {
        self.found.map(|state| state as usize)
    }

    /// The name of the first start graph. A [trace](Trace::start) names its own.
    pub fn start(&self) -> &str {
        &self.model.starts[0]
    }

    /// The names of the start graphs that are the states 0, 1 and so on. Of isomorphic ones, it has
    /// the first.
    pub fn starts(&self) -> impl ExactSizeIterator<Item = &str> {
        self.roots.iter().map(|root| &*self.model.starts[root.number])
    }

    /// Those of the model.
    pub fn warnings(&self) -> &[String] {
        self.model.warnings()
    }

    /// The final state with the lowest number.
    pub(crate) fn first_final(&self) -> Option<usize> {
        self.standings.iter().position(|&standing| standing == Some(Standing::Final))
    }

    pub(crate) fn code(&self, state: u32) -> &[u64] {
        self.store.get(state)
    }
}

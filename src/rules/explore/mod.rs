//! State spaces: all graphs that the rules can reach, up to isomorphism, and the transitions
//! between them. [`Model::explore`](crate::Model::explore) finds them.

mod check;
pub(crate) mod formula;
mod labels;
mod options;
mod run;
mod steer;
mod trace;
mod watched;

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use self::check::{Judgement, Question};
pub use self::formula::{Formula, Truth};
pub use self::options::{ExploreOptions, Goal};
pub(crate) use self::steer::{Offer, Steering, Step};
pub(crate) use self::trace::{Names, facts, host_graph};
pub use self::trace::{Trace, TraceStep};
use self::watched::Watched;
use crate::base::{Budget, Spent, limits};
use crate::kernel::search::{Aim, Explorer, Plan, Space, Standing, StateGraph};
pub use crate::kernel::search::{Halt, Order, Progress};
use crate::rules::engine::{DEADLOCK, Engine, FINAL};
use crate::rules::groove::Groove;
pub use crate::rules::plain::Pattern;
use crate::rules::plain::Watch;
use crate::{Error, System};

/// A formula of LTL is first checked after so many states, and then at each eightfold of that.
const FIRST_PAUSE: usize = 512;

/// Rules that are ready to run, and their start graphs.
#[derive(Clone)]
pub(crate) struct Machine {
    engine: Arc<dyn Engine>,
    starts: Vec<String>,
    warnings: Vec<String>,
}

impl Machine {
    pub(crate) fn from_groove(groove: Groove, start: String, warnings: Vec<String>) -> Self {
        Self { engine: Arc::new(groove), starts: vec![start], warnings }
    }

    pub fn from_system(system: System) -> Result<Self, Error> {
        limits::STATE_LABELS.check(system.alphabet.labels.len()).and(system.require_runnable())?;
        let starts = system.starts.iter().map(|start| start.name.to_string()).collect();
        let warnings = system.warnings.clone();
        Ok(Self { engine: Arc::new(system), starts, warnings })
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

    pub(crate) fn space(&self) -> &dyn Engine {
        &*self.engine
    }

    pub(crate) fn groove(&self) -> Option<&Groove> {
        (self.space() as &dyn Any).downcast_ref()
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
            Some(Goal::Deadlock) if self.space().control().is_some() => Aim::Holds(DEADLOCK),
            Some(Goal::Final) if self.space().control().is_some() => Aim::Holds(FINAL),
            Some(Goal::Deadlock | Goal::Final) => Aim::Standing(Standing::Final),
            Some(Goal::Error) => Aim::Standing(Standing::Error),
            Some(Goal::Graph(_)) => Aim::Holds(Watched::SEEN),
            Some(Goal::Match(name)) => {
                Aim::Holds(self.rule_names().position(|own| own == name).ok_or_else(|| {
                    Error::invalid(format!(
                        "no rule `{name}` is enabled; the rules are {}",
                        self.rule_names().join(", ")
                    ))
                })? as u32)
            }
        };
        let question = options
            .formula
            .as_ref()
            .map(|own| Question::new(self, own, &options.fair))
            .transpose()?;
        let (mut plan, engine) = (Plan { aim, ..options.plan.clone() }, self.space());
        if let (Some(Goal::Match(name)), Aim::Holds(rule)) = (&options.goal, aim)
            && !engine.can_match(rule as usize)
        {
            return Err(Error::invalid(format!(
                "`{name}` is a recipe or needs an input, so it has no match by itself; ask the formula `EF {name}`"
            )));
        } else if question.is_none() && !options.fair.is_empty() {
            return Err(Error::invalid("fairness is for a formula of LTL"));
        }
        let watch = match &options.goal {
            Some(Goal::Graph(pattern)) => Some(Watch::new(pattern, engine)?),
            _ => None,
        };
        let watched = Watched { engine, watch, max_size: options.max_size };
        let searched: &dyn Space = if watched.is_idle() { engine } else { &watched };
        plan.keeps_transitions |= question.is_some();
        let mut space = StateSpace::new(self, &plan, &mut budget);
        (space.goal, space.fair) = (options.goal.clone(), options.fair.clone());
        // If the budget does not suffice for this, the search will say so.
        if engine.removes(space.graph.code(0), plan.moves().room, &mut budget) == Ok(true) {
            (space.graph, space.roots) = (StateGraph::new(self.rule_names().len()), Vec::new());
        }
        // A counterexample may need only a part of the states.
        plan.pause = if question.as_ref().is_some_and(Question::is_linear) {
            FIRST_PAUSE
        } else {
            usize::MAX
        };
        loop {
            Explorer {
                graph: &mut space.graph,
                space: searched,
                plan: &plan,
                budget: budget.clone(),
            }
            .run();
            engine.check_counts(space.states(), &space.graph.per_rule)?;
            let Some(question) = &question else { return Ok(space) };
            let is_paused = space.graph.expanded == plan.pause
                && space.graph.expanded < space.states()
                && plan.order == Order::BreadthFirst
                && matches!(space.halt(), None | Some(Halt::Depth | Halt::Size));
            let found = question.judge(&space, &mut budget).unwrap_or_else(|spent| {
                space.graph.halt =
                    Some(if spent == Spent::Time { Halt::Time } else { Halt::Memory });
                question.unknown()
            });
            if found.truth == Truth::Unknown
                && is_paused
                && matches!(space.halt(), None | Some(Halt::Depth | Halt::Size))
            {
                plan.pause *= 8;
                continue;
            } else if let (Truth::Holds, Some(slip)) = (found.truth, &question.slip) {
                return Err(slip.clone());
            }
            space.model.warnings.extend(question.slip.as_ref().map(Error::to_string));
            space.graph.halt = space.halt().or(is_paused.then_some(Halt::Found));
            return Ok(StateSpace { judgement: Some(found), ..space });
        }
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
    pub(crate) graph: StateGraph,
    /// One for each of the first states.
    roots: Vec<Root>,
    is_linear: bool,
    judgement: Option<Judgement>,
    /// What was sought.
    pub(crate) goal: Option<Goal>,
    /// The rules that a formula took to be fair.
    pub(crate) fair: Vec<String>,
}

/// A start graph that is isomorphic to no earlier one.
#[derive(Debug)]
struct Root {
    /// Its position among the start graphs.
    number: usize,
    names: Vec<String>,
}

impl StateSpace {
    fn new(model: &Machine, plan: &Plan, budget: &mut Budget) -> Self {
        let (mut graph, mut roots) = (StateGraph::new(model.rule_names().len()), Vec::new());
        let is_linear = plan.order == Order::Linear;
        for number in 0..model.starts.len() {
            let (code, names) = model.space().start(number, budget);
            if graph.find(&code).is_some() {
                continue;
            } else if number > 0 && (is_linear || graph.len() >= plan.max_states) {
                graph.halt = Some(if is_linear { Halt::Linear } else { Halt::States });
                break;
            }
            graph.add_start(&code);
            roots.push(Root { number, names });
        }
        Self {
            model: model.clone(),
            graph,
            roots,
            is_linear,
            judgement: None,
            goal: None,
            fair: Vec::new(),
        }
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.graph.len()
    }

    /// The number of transitions.
    pub fn transitions(&self) -> u64 {
        self.graph.transition_count
    }

    /// The number of states that are known to have no transition by a rule that transforms, or under control, in
    /// which the program may end.
    pub fn final_states(&self) -> usize {
        self.graph.finals
    }

    /// The number of states that are known to break a constraint of the grammar.
    pub fn error_states(&self) -> usize {
        self.graph.errors
    }

    /// The most transitions that the search took to reach a state.
    pub fn depth(&self) -> usize {
        self.graph.origins.iter().map(|origin| origin.depth).max().unwrap_or(0) as usize
    }

    /// Why states or transitions may be missing. With `None`, the space is complete.
    pub fn halt(&self) -> Option<Halt> {
        self.graph.halt
    }

    /// The state that is the goal, if one was found.
    pub fn found(&self) -> Option<usize> {
        self.graph.found.map(|state| state as usize)
    }

    /// The formula that was checked, and whether it holds.
    pub fn verdict(&self) -> Option<(&str, Truth)> {
        self.judgement.as_ref().map(|own| (&*own.formula, own.truth))
    }

    /// A run that shows the verdict, if one can: for a formula of LTL that fails, an `AG` that fails, or an `EF` that holds.
    pub fn evidence(&self) -> Option<Trace> {
        let Judgement { path, stem, .. } =
            self.judgement.as_ref().filter(|own| !own.path.is_empty())?;
        Some(self.trace_along(path, *stem))
    }

    /// The run of a [random](Order::Random) search.
    pub fn random_walk(&self) -> Option<Trace> {
        (!self.graph.walk.is_empty()).then(|| self.trace_along(&self.graph.walk, None))
    }

    /// The numbers of the states that are known to be final and not in error, in order.
    pub fn final_numbers(&self) -> impl Iterator<Item = usize> {
        self.graph.standings.iter().positions(|&own| own == Some(Standing::Final))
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
}

//! A state space that grows where a person steers it.

use std::time::Duration;

use super::trace::{Names, REPLAY_ROOM};
use super::{Halt, Machine, StateSpace};
use crate::base::{Budget, Spent};
use crate::kernel::search::{Detail, Explorer, Moves, Plan};
use crate::rules::sketch::Shown;

/// How long a person is kept waiting for a step.
const PATIENCE: Duration = Duration::from_secs(3);

/// The bytes that the states may take.
const MEMORY: usize = 1_000_000_000;

/// A transition out of the state that is shown.
pub(crate) struct Choice {
    pub rule: u32,
    pub target: u32,
    pub detail: Detail,
}

/// Where a walk has got to.
pub(crate) struct Position {
    pub state: u32,
    pub shown: Shown,
    pub names: Names,
    /// The rule and the arguments of each transition that was taken.
    pub taken: Vec<(u32, Vec<String>)>,
    pub choices: Result<Vec<Choice>, Halt>,
}

impl StateSpace {
    /// Just the start states.
    pub(crate) fn seed(model: &Machine) -> Self {
        Self::new(model, &Plan::default(), &mut Budget::with_timeout(None))
    }

    /// Expands states breadth-first from `state`, until `more` new ones are known.
    pub(crate) fn grow(&mut self, state: u32, more: usize) -> Result<(), Halt> {
        let plan = &Plan { keeps_transitions: true, max_memory: MEMORY, ..Plan::default() };
        let (space, budget) = (self.model.space(), Budget::with_timeout(Some(PATIENCE)));
        Explorer { graph: &mut self.graph, space, plan, budget }.grow(state, more)
    }

    /// From `state`, takes the transition with each of the numbers `moves`, for as long as there is
    /// one. Each state on the way is expanded.
    pub(crate) fn walk(&mut self, mut state: u32, moves: &[usize]) -> Position {
        let path = self.way_to(state);
        let mut names = self.show(state, self.replay(&path, |_, _| {}).ok()).1;
        let (mut taken, reserved) = (Vec::new(), self.roots[path[0].0 as usize].names.clone());
        let mut choices = self.choices(state);
        for &index in moves {
            let Some(choice) = choices.as_ref().ok().and_then(|choices| choices.get(index)) else {
                break;
            };
            taken.push((choice.rule, names.arguments(&choice.detail)));
            if choice.target != state || !choice.detail.origins.is_empty() {
                names.follow(&choice.detail, &reserved.iter().collect());
            }
            state = choice.target;
            choices = self.choices(state);
        }
        let (shown, names) = self.show(state, Some(names));
        Position { state, shown, names, taken, choices }
    }

    fn choices(&mut self, state: u32) -> Result<Vec<Choice>, Halt> {
        if self.graph.standings[state as usize].is_none() {
            self.grow(state, 0)?;
        }
        let (mut moves, mut budget) =
            (Moves::with_room(REPLAY_ROOM), Budget::with_timeout(Some(PATIENCE)));
        moves.details = Some(Vec::new());
        let outcome =
            self.model.space().walker().expand(self.graph.code(state), &mut moves, &mut budget);
        outcome.map_err(|spent| if spent == Spent::Time { Halt::Time } else { Halt::Memory })?;
        let details = moves.details.take().unwrap_or_default();
        let choice = |(index, detail)| {
            let (rule, code) = moves.get(index);
            let target = self.graph.find(code).unwrap_or(state);
            Choice { rule, target, detail }
        };
        Ok(details.into_iter().enumerate().map(choice).collect())
    }
}

//! Looks for a real run that goes round the transitions which a condition of a rule has blocked.

use itertools::Itertools;

use super::approximation::Run;
use super::bad::Bad;
use super::cover::Backward;
use super::replay::{LONGEST_RUN, Replay};
use super::{Effort, Exhausted, Net, Obstacle, SpuriousRun};

/// At most so many transitions are left out.
const MOST_BLOCKED: usize = 16;

pub(super) struct Detour<'a> {
    pub replay: Replay<'a>,
    pub net: &'a Net,
    pub bad: &'a Bad,
}

impl Detour<'_> {
    /// `run` has the transitions of `spurious`. To find nothing proves nothing, as a transition
    /// that is blocked in one run may be free in another.
    pub fn find(
        self,
        run: &[usize],
        spurious: &SpuriousRun,
        effort: &mut Effort,
    ) -> Result<Option<Run>, Exhausted> {
        let Self { mut replay, net, bad } = self;
        let blocked_in = |run: &[usize], spurious: &SpuriousRun| {
            run.get(spurious.real_steps)
                .copied()
                .filter(|_| spurious.obstacle == Obstacle::Condition)
        };
        let mut kept = Vec::from_iter(0..net.transitions.len());
        let mut blocked = blocked_in(run, spurious);
        for _ in 0..MOST_BLOCKED {
            let Some(left_out) = blocked else { break };
            kept.retain(|&transition| transition != left_out);
            let transitions = kept.iter().map(|&at| net.transitions[at].clone()).collect();
            let net = Net { places: net.places, initial: net.initial.clone(), transitions };
            let mut backward = Backward::new(&net, effort)?;
            let mut runs = bad.markings.iter().filter_map(|(target, cause)| {
                Some((backward.run_to(target, effort).transpose()?, cause))
            });
            let Some((run, cause)) = runs.next() else { break };
            let run = run?.into_iter().take(LONGEST_RUN).map(|at| kept[at]).collect_vec();
            replay.events = run.iter().map(|&at| &replay.covering.events[at]).collect();
            replay.wanted = cause.wanted(replay.property, &replay.covering.graph);
            match replay.run(&effort.0)? {
                Ok(real) => return Ok(Some(real)),
                Err(spurious) => blocked = blocked_in(&run, &spurious),
            }
        }
        Ok(None)
    }
}

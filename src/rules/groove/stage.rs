//! A rule as it runs: for each level its anchor and its steps.

use super::plan::{Planner, Task};
use super::step::Step;
use super::{Parts, Quantifier, Rule, Slot};
use crate::Error;

#[derive(Debug)]
pub(super) struct Program {
    /// By level.
    pub stages: Vec<Stage>,
    /// The constants, in their slots.
    pub slots: Vec<u32>,
    /// Whether any level has an effect.
    pub modifies: bool,
    /// Whether two matches may turn out to be one transition.
    pub repeats: bool,
}

#[derive(Debug, Default)]
pub(super) struct Stage {
    pub steps: Vec<Step>,
    /// The slots whose contents tell transitions apart, and decide the effect.
    pub anchor: Vec<Slot>,
    /// Whether this level itself has an effect.
    pub modifies: bool,
    /// Whether one below it has.
    pub modifies_below: bool,
}

impl Program {
    /// The `inputs` are filled before it runs.
    pub fn new(rule: &Rule, inputs: &[Slot], parts: &Parts) -> Result<Self, Error> {
        let slots = rule.slots.iter().map(|(_, constant)| constant.unwrap_or(0)).collect();
        let stages = rule.levels.iter().map(|_| Stage::default()).collect();
        let mut program = Self { stages, slots, modifies: false, repeats: false };
        program.plan(
            rule,
            parts,
            0,
            rule.slots
                .iter()
                .enumerate()
                .map(|(slot, own)| own.1.is_some() || inputs.contains(&slot))
                .collect(),
        )?;
        program.modifies = program.stages[0].modifies || program.stages[0].modifies_below;
        Ok(program)
    }

    fn plan(
        &mut self,
        rule: &Rule,
        parts: &Parts,
        number: usize,
        filled: Vec<bool>,
    ) -> Result<(), Error> {
        let level = &rule.levels[number];
        let below = descendants(rule, number);
        let effects = below.iter().map(|&other| &rule.levels[other].effect);
        let modifies_below = effects.clone().any(|effect| effect.slots().next().is_some());
        let mut anchor: Vec<Slot> =
            effects.chain([&level.effect]).flat_map(|effect| effect.slots()).collect();
        anchor.extend(&level.effect.pinned);
        anchor.sort_unstable();
        anchor.dedup();

        let tasks = level.children.iter().map(|&child| task(rule, child)).collect();
        let mut planner = Planner::new(rule, parts, filled);
        planner.plan(&level.pattern, tasks, &anchor)?;
        if number == 0 && parts.checks_dangling && !level.effect.erased_nodes.is_empty() {
            planner.push(Step::Dangling);
        }
        let Planner { mut filled, mut steps, .. } = planner;
        let is_created =
            |slot: &Slot| rule.levels.iter().any(|level| level.effect.created_nodes.contains(slot));
        let mut needed = level.effect.slots().chain(level.folds.iter().map(|fold| fold.argument));
        if !needed.all(|slot| filled[slot] || is_created(&slot)) {
            let message = "the rule uses a label variable or a value that nothing binds";
            return Err(Error::invalid(message).at(rule.place.clone()));
        }
        anchor.retain(|&slot| filled[slot] && rule.slots[slot].1.is_none());

        // A level below sees what is filled when its turn comes.
        for (step, fills) in steps.iter().rev() {
            fills.iter().for_each(|&slot| filled[slot] = false);
            if let Step::Quantify { level, .. } = step {
                self.plan(rule, parts, *level, filled.clone())?;
            }
        }

        // Once the anchor is matched, one way to match the rest is as good as all.
        let mut rest = Vec::new();
        if level.quantifier == Quantifier::Exists && !modifies_below {
            let last =
                steps.iter().rposition(|(_, fills)| fills.iter().any(|slot| anchor.contains(slot)));
            rest = steps.drain(last.map_or(0, |last| last + 1)..).map(|(step, _)| step).collect();
        }
        if number == 0 {
            let is_loose = |(step, fills): &(Step, Vec<Slot>)| {
                matches!(step, Step::Wild { label: None, .. })
                    || !fills.iter().all(|slot| anchor.contains(slot))
            };
            self.repeats = modifies_below || steps.iter().any(is_loose);
        }
        let mut steps: Vec<Step> = steps.into_iter().map(|(step, _)| step).collect();
        steps.extend((!rest.is_empty()).then_some(Step::Probe { steps: rest, wanted: true }));
        steps.push(Step::Emit(number));
        let modifies = level.effect.slots().next().is_some();
        self.stages[number] = Stage { steps, anchor, modifies, modifies_below };
        Ok(())
    }

    pub fn goes_backward(&self) -> bool {
        self.stages.iter().flat_map(|stage| &stage.steps).any(Step::goes_backward)
    }
}

fn descendants(rule: &Rule, level: usize) -> Vec<usize> {
    let mut levels = rule.levels[level].children.clone();
    for next in 0.. {
        let Some(&level) = levels.get(next) else { break };
        levels.extend(&rule.levels[level].children);
    }
    levels
}

fn task(rule: &Rule, number: usize) -> Task<'_> {
    let results = |number: usize| {
        let level = &rule.levels[number];
        level.count.into_iter().chain(level.folds.iter().map(|fold| fold.result))
    };
    let below = descendants(rule, number);
    let mut reads: Vec<Slot> = below.iter().copied().flat_map(results).collect();
    for level in below.into_iter().chain([number]).map(|other| &rule.levels[other]) {
        level.pattern.atoms.iter().for_each(|atom| atom.slots(&mut reads));
        reads.extend(level.effect.slots().chain(level.folds.iter().map(|fold| fold.argument)));
    }
    Task::Level { level: number, reads, sets: results(number).collect() }
}

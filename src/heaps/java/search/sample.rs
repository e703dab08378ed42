//! Heaps that random concrete runs meet. They only guide the guessing of a grammar, so no verdict rests on them.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::choices::Choices;
use super::runner::Stop;
use super::{Runner, Search};
use crate::heaps::java::code::{Op, Value};
use crate::heaps::java::machine::{Machine, Memory, Obstacle, Walk};

/// For all runs, and for each state that a search may have if that is less.
const STEPS: [u64; 2] = [1_500_000, 100];
const MOST_RUNS: usize = 400;
/// At one place.
const MOST_SAMPLES: usize = 40;
const MOST_OBJECTS: usize = 100;

/// What one frame can reach.
#[derive(Clone)]
pub(crate) struct Sample {
    pub memory: Memory,
    /// Its live variables, the arguments that it was called with, and the static fields.
    pub roots: Vec<Value>,
}

#[derive(Default)]
pub(crate) struct Samples {
    /// By method and instruction: at the start, at the head of each loop and at each `return`.
    pub places: BTreeMap<(u32, u32), (usize, Vec<Sample>)>,
    /// For each field of an argument of a recursive call, how often it pointed to an object at all, and to one of the caller's.
    pointing_back: BTreeMap<u32, [usize; 2]>,
    pub has_failure: bool,
}

impl Samples {
    pub fn all(&self) -> impl Iterator<Item = &Sample> {
        self.places.values().flat_map(|own| &own.1)
    }

    /// The fields that mostly lead back to where a recursion has come from.
    pub fn back(&self) -> Vec<u32> {
        self.pointing_back
            .iter()
            .filter(|(_, [all, back])| 4 * back > 3 * all)
            .map(|own| *own.0)
            .collect()
    }
}

impl Search<'_> {
    /// The world must be concrete.
    pub fn sample(&self) -> Samples {
        let (world, mut samples) = (self.world, Samples::default());
        let (mut picker, mut walk, mut arguments) =
            (Rng::with_seed(1), Walk::default(), Vec::<Vec<Value>>::new());
        let mut observer = |machine: &Machine| {
            let (frame, memory, depth) =
                (machine.frame(), &machine.memory, machine.frames.len() - 1);
            let (instruction, flow) = (world.instruction(frame), world.flow(frame.method));
            if frame.at != 0
                && instruction.op != Op::Return
                && !flow.heads.contains(frame.at as usize)
            {
                return;
            }
            let (registers, live) =
                (&machine.registers[frame.base as usize..], flow.live(frame.at, false));
            if frame.at == 0 {
                arguments.resize(depth, Vec::new());
                let is_recursive = machine.frames[..depth]
                    .last()
                    .is_some_and(|outer| outer.method == frame.method);
                let new = registers
                    .iter()
                    .filter(|own| is_recursive && !arguments[depth - 1].contains(own));
                for object in new.filter_map(|own| own.object()) {
                    let fields = memory
                        .slots(object)
                        .iter()
                        .zip(&world.code.class(memory.class(object)).layout);
                    for (value, &field) in fields.filter(|own| own.0.object().is_some()) {
                        let [all, back] = samples.pointing_back.entry(field).or_default();
                        (*all, *back) = (
                            *all + 1,
                            *back
                                + usize::from(
                                    arguments[depth - 1].contains(value)
                                        && !registers.contains(value),
                                ),
                        );
                    }
                }
                arguments.push(
                    registers[..registers
                        .len()
                        .min(1 + 2 * world.scope.method(frame.method).parameters.len())]
                        .to_vec(),
                );
            }
            let (count, kept) = samples.places.entry((frame.method, frame.at)).or_default();
            *count += 1;
            let at = if kept.len() < MOST_SAMPLES { kept.len() } else { picker.usize(..*count) };
            if at >= MOST_SAMPLES {
                return;
            }
            let mut roots = Vec::from_iter(live.ones().map(|register| registers[register]));
            roots.extend(arguments.get(depth).into_iter().flatten());
            let statics = (0..world.scope.statics.len())
                .filter(|&place| depth == 0 || world.scope.uses_static(frame.method, place));
            roots.extend(statics.map(|place| machine.roots[place]));
            walk.start(memory, world.shapes);
            walk.go_from(memory, roots.iter().copied());
            if walk.objects.len() <= MOST_OBJECTS {
                let renumber = |own: Value| {
                    own.object().map_or(own, |object| Value::Object(walk.numbers[object as usize]))
                };
                let sample = Sample {
                    memory: walk.copy(memory),
                    roots: roots.into_iter().map(renumber).collect(),
                };
                kept.splice(at..kept.len().min(at + 1), [sample]);
            }
        };
        let (machines, choices) =
            (self.concrete_starts(100).0, Choices::new(&world, Choices::MOST));
        let steps = STEPS[0].min(STEPS[1] * self.plan.max_states as u64);
        let (mut rng, mut budget) = (Rng::with_seed(0), self.budget.with_steps(steps));
        let (mut runner, mut stops, mut has_failure) = (Runner::new(self), Vec::new(), false);
        runner.observer = Some(&mut observer);
        for _ in 0..MOST_RUNS {
            let Some(mut machine) = rng.choice(&machines).cloned() else { break };
            // Each place in the program leans to one answer for a while, and then to the other, so that each loop ends.
            let mut leanings = BTreeMap::new();
            while machine.memory.objects.len() < 5 * MOST_OBJECTS {
                if let Some(choice) = Choices::pending(&world, &machine) {
                    let site = world.site(&machine);
                    let (leaning, left) =
                        leanings.entry((site.method, site.at)).or_insert_with(|| {
                            ([0.3, 0.5, 0.7, 0.9, 1.0][rng.usize(..5)], rng.i32(1..40))
                        });
                    *left -= 1;
                    runner.stepper.choice = match choice.bounds() {
                        Some((0, 1)) => (rng.f64() < if *left > 0 { *leaning } else { 0.3 }).into(),
                        _ if rng.bool() => rng.i64(0..40),
                        _ => rng.choice(Vec::from_iter(choices.values(choice))).unwrap_or(0),
                    };
                }
                stops.clear();
                match runner.run(machine, &mut stops, &mut budget).ok().and_then(|()| stops.pop()) {
                    Some((Stop::Between(_), next)) if budget.charge(20).is_ok() => machine = next,
                    other => {
                        has_failure |=
                            matches!(other, Some((Stop::Stuck(Obstacle::Failure(_), ..), _)));
                        break;
                    }
                }
            }
        }
        Samples { has_failure, ..samples }
    }
}

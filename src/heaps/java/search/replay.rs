//! Runs the concrete machine once more, from a start heap and a list of choices, and writes down what it does.

use std::collections::VecDeque;

use super::choices::Choices;
use super::runner::Stop;
use super::{Runner, Search};
use crate::heaps::java::code::{Choice, Op, Type, Value, known};
use crate::heaps::java::machine::{Frame, Machine, Obstacle, World};
use crate::heaps::java::{Counterexample, RunStep};

/// Of a longer run, so many steps are kept from its beginning, and as many from its end.
const KEPT_STEPS: usize = 100;

/// A run, with its lengths counted in stored states.
pub(super) struct Script<'a> {
    pub start: &'a Machine,
    /// The place of each value that is chosen.
    pub taken: Vec<usize>,
    pub stem: usize,
    pub cycle: usize,
}

#[derive(Default)]
struct Record {
    /// The number of each step, the machine before it, and the places of its choices in the list of all.
    steps: VecDeque<(usize, Machine, usize)>,
    length: usize,
    last: Option<(usize, u32, u32, u32)>,
    choices: usize,
}

impl Search<'_> {
    /// `None` if the run does not end as it should.
    pub(super) fn replay(&self, script: &Script, choices: &Choices) -> Option<Counterexample> {
        let (world, record) = (self.world, std::sync::Mutex::new(Record::default()));
        let note = || record.lock().expect("nothing panics while it holds the record");
        let mut observer = |machine: &Machine| {
            let (frame, mut record) = (machine.frame(), note());
            let instruction = world.instruction(frame);
            if !instruction.starts_step
                || !world.scope.method(frame.method).is_given
                || is_idle(&world, frame.method)
            {
                return;
            }
            // The statements of one line are one step, unless a loop comes back to it.
            let here = (machine.frames.len(), frame.method, instruction.line, frame.at);
            if record.last.replace(here).is_none_or(|last| {
                (last.0, last.1, last.2) != (here.0, here.1, here.2) || last.3 >= here.3
            }) {
                record.length += 1;
                let step = (record.length, machine.clone(), record.choices);
                record.steps.push_back(step);
                (record.steps.len() > 2 * KEPT_STEPS).then(|| record.steps.remove(KEPT_STEPS));
            }
        };
        let (mut runner, mut stops, mut budget) =
            (Runner::new(self), Vec::new(), crate::base::Budget::with_timeout(None));
        runner.observer = Some(&mut observer);
        let (mut machine, mut taken, mut stop) =
            (script.start.clone(), script.taken.iter(), Stop::Between(false));
        let (mut values, mut arguments, mut repeats_from) = (Vec::new(), Vec::new(), None);
        for count in 0..script.stem + script.cycle {
            if !matches!(stop, Stop::Between(_)) {
                break;
            }
            repeats_from = repeats_from.or((count == script.stem).then(|| note().length));
            if let Some(choice) = Choices::pending(&world, &machine) {
                runner.stepper.choice = choices.values(choice).nth(*taken.next()?)?;
                if matches!(choice, Choice::Verifier(_)) { &mut values } else { &mut arguments }
                    .push(runner.stepper.choice);
                note().choices = values.len();
            }
            runner.run(machine, &mut stops, &mut budget).ok()?;
            (stop, machine) = stops.pop()?;
        }

        let (pins, mut exception) = (self.watch.pins(), None);
        let class = |class: u32| world.code.class(class).short_name();
        let ending = match (stop, self.watch.ltl, repeats_from) {
            (Stop::Stuck(Obstacle::Failure(thrown), method, at), None, _) => {
                exception = Some(world.code.class(thrown).full_name());
                format!("{} at {}", class(thrown), world.line(Frame { method, at, base: 0 }))
            }
            (Stop::End, Some(_), _) => match machine.class_of(machine.result) {
                Some(known::EXIT) => "the program exits".to_owned(),
                Some(thrown) if machine.is_throwing => {
                    format!("the method throws {}", class(thrown))
                }
                _ => format!(
                    "the method returns{}",
                    match machine.result {
                        Value::Null => " null".to_owned(),
                        Value::Int(number)
                            if !matches!(
                                world.scope.entry.result,
                                Type::Primitive(b'F' | b'D')
                            ) =>
                            format!(" {number}"),
                        Value::Object(_) => " an object".to_owned(),
                        _ => String::new(),
                    }
                ),
            },
            (Stop::Between(_), Some(_), Some(first)) => {
                format!("it repeats from step {first} for ever")
            }
            (Stop::Between(_), Some(_), None) => {
                "the formula is broken here, whatever follows".to_owned()
            }
            _ => return None,
        };
        let Record { steps, length, .. } = std::mem::take(&mut *note());
        let ends = steps.iter().skip(1).map(|step| step.2).chain([values.len()]);
        let step = |((number, machine, first), end): (&(usize, Machine, usize), usize)| {
            let end = if *number == KEPT_STEPS && length > 2 * KEPT_STEPS { *first } else { end };
            let (line, before) = (world.line(machine.frame()), world.snapshot(machine, &pins));
            RunStep { number: *number, line, before, choices: values[*first..end].to_vec() }
        };
        let first = steps.iter().map(|step| &step.1).find(|machine| machine.frames.len() == 1);
        let start = world.snapshot(first.unwrap_or(script.start), &pins);
        let steps = steps.iter().zip(ends).map(step).collect();
        Some(Counterexample {
            setup: self.setup(script.start, arguments),
            choices: values,
            start,
            steps,
            length,
            ending,
            exception,
        })
    }
}

/// Whether it is a constructor that does nothing of its own, as the one that `javac` adds to a class.
fn is_idle(world: &World, method: u32) -> bool {
    let own = world.scope.method(method);
    own.name == "<init>"
        && own.code.iter().all(|step| {
            step.line == own.code[0].line
                && matches!(step.op, Op::Move | Op::Call(_) | Op::RequireObject | Op::Return)
        })
}

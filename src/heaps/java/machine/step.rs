//! One instruction.

use itertools::Itertools;
use smallvec::SmallVec;

use super::{Frame, Machine, Use, Want, World};
use crate::heaps::java::code::{
    Choice, Comparison, Instruction, Kind, Number, Op, Operator, Origin, Value, known,
};

/// Why a run cannot be followed further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Obstacle {
    /// With the number of the text that says what.
    Unsupported(u32),
    /// This tracked field is written through an unknown reference.
    BlindWrite(u32),
    /// Unfolding does not bring this field to light.
    Hidden(u32),
    /// The code would not pass the JVM's verifier, or a class is missing.
    Senseless,
    /// The heap is past the bound on its size.
    Growth,
    /// The way to the next stored states has too many forks.
    Crowded,
    /// The grammar that is being learned lacks a rule.
    Loose,
    /// A concrete run depends on a value that is not known, or not all its choices are tried.
    Open,
    /// An exception of this class, or of an unknown one, breaks the built-in property.
    Failure(u32),
}

pub(crate) enum Step {
    On,
    /// Only its forks go on, if it has any.
    Gone,
    /// The first frame has returned or thrown.
    Left,
    Stuck(Obstacle),
}

pub(crate) struct Stepper<'a> {
    pub world: World<'a>,
    pub forks: Vec<Machine>,
    pub wants: Vec<Want>,
    /// What a concrete run chooses next.
    pub choice: i64,
}

/// What an instruction ends with instead of a result.
pub(super) type Early = Step;
pub(super) const SENSELESS: Early = Step::Stuck(Obstacle::Senseless);

impl<'a> Stepper<'a> {
    pub fn new(world: World<'a>) -> Self {
        Self { world, forks: Vec::new(), wants: Vec::new(), choice: 0 }
    }

    /// Also follows a copy of the machine, after `change`.
    pub(super) fn fork(&mut self, machine: &mut Machine, change: impl FnOnce(&mut Machine)) {
        machine.forks = machine.forks.saturating_add(1);
        let mut other = machine.clone();
        change(&mut other);
        self.forks.push(other);
    }

    /// Throws for sure, or perhaps.
    pub(super) fn throw_if(
        &mut self,
        machine: &mut Machine,
        is_so: Option<bool>,
        class: u32,
    ) -> Result<(), Early> {
        let code = self.world.code;
        match is_so {
            Some(false) => {}
            Some(true) => {
                machine.throw_new(code, class);
                return Err(Step::On);
            }
            None => self.fork(machine, |other| other.throw_new(code, class)),
        }
        Ok(())
    }

    pub fn want(&mut self, purpose: Use, value: Value) {
        let want = value
            .origin()
            .filter(|&origin| origin != Origin::INPUT)
            .map(|origin| (purpose, origin));
        self.wants.extend(want.filter(|want| !self.wants.contains(want)));
    }

    #[inline]
    pub fn step(&mut self, machine: &mut Machine) -> Step {
        if machine.is_throwing {
            return self.unwind(machine);
        }
        let instruction = self.world.instruction(machine.frame());
        match self.execute(machine, instruction) {
            Ok(result) => {
                machine.finish(instruction, result);
                Step::On
            }
            Err(early) => early,
        }
    }

    #[inline]
    fn execute(
        &mut self,
        machine: &mut Machine,
        instruction: &Instruction,
    ) -> Result<Value, Early> {
        let World { code, scope, precision, .. } = self.world;
        let inputs = &instruction.inputs[..];
        let input = |at: usize| machine.get(inputs[at]);
        Ok(match instruction.op {
            Op::Move => input(0),
            Op::Compute(operator, number) => {
                let (a, b) = (input(0), input(1));
                if number.is_whole() && matches!(operator, Operator::Divide | Operator::Remainder) {
                    let is_zero = self.decide(Comparison::Equal, b, Value::Int(0));
                    self.throw_if(machine, is_zero, known::ARITHMETIC)?;
                }
                operator.apply(number, a, b)
            }
            Op::Jump => return Err(jump(machine, instruction)),
            Op::Branch(comparison) => return self.branch(machine, instruction, comparison),
            Op::BranchIfSame(wanted) => return self.branch_if_same(machine, instruction, wanted),
            Op::New(class) => {
                let layout = &code.class(class).layout;
                if matches!(code.class(class).kind, Kind::Array(_)) {
                    return Err(SENSELESS);
                }
                let object = machine.memory.add(class, layout.len());
                for (slot, &field) in machine.memory.slots_mut(object).iter_mut().zip(layout) {
                    if precision.tracks(field) && field != known::THROWN_AT {
                        *slot = code.field(field).ty.default_value();
                    }
                }
                Value::Object(object)
            }
            Op::Load(field) => self.load(machine, inputs[0], field)?,
            Op::Store(field) => self.store(machine, inputs, field)?,
            Op::LoadStatic(field) if precision.tracks(field) => machine.roots[scope.place(field)],
            Op::LoadStatic(field) => Value::Any(Origin::of_field(field)),
            Op::StoreStatic(field) if precision.tracks(field) => {
                let value = input(0);
                if value == Value::Absent {
                    return Err(SENSELESS);
                }
                std::mem::replace(&mut machine.roots[scope.place(field)], value)
            }
            Op::StoreStatic(_) => Value::Absent,
            Op::NewArray(class) => self.new_array(machine, inputs, class)?,
            Op::Length => self.length(machine, inputs[0])?,
            Op::LoadElement(field) => return self.element(machine, instruction, field, None),
            Op::StoreElement(field) => {
                return self.element(machine, instruction, field, Some(input(2)));
            }
            Op::CopyArray => self.copy_array(machine, inputs[0])?,
            Op::IsInstance(class) => self.is_instance(machine, instruction, class),
            Op::Cast(class) => {
                let fits = self.fits(machine, input(0), class);
                self.throw_if(machine, fits.map(|fits| !fits), known::CAST)
                    .map(|()| Value::Absent)?
            }
            Op::RequireObject => self.require_object(machine, inputs[0])?,
            Op::Call(method) => return Err(self.call(machine, instruction, method)),
            Op::CallVirtual(site) => return self.call_virtual(machine, instruction, site),
            Op::Return if machine.frames.len() == 1 => {
                machine.result = input(0);
                return Err(Step::Left);
            }
            Op::Return => {
                let result = input(0);
                machine.leave();
                machine.finish(self.world.instruction(machine.frame()), result);
                return Err(Step::On);
            }
            Op::Throw => {
                let exception = self.require_object(machine, inputs[0])?;
                machine.throw(exception);
                return Err(Step::On);
            }
            Op::MayThrow(class) => self.throw_if(machine, None, class).map(|()| Value::Absent)?,
            Op::Choose(choice) => self.choose(machine, instruction, choice),
            Op::Freeze => {
                let values = [0, 1, 2].map(input);
                self.freeze(machine, values)
            }
            Op::Discard => return Err(Step::Gone),
            Op::Unsupported(text) => return Err(Step::Stuck(Obstacle::Unsupported(text))),
            Op::ClassOf
            | Op::Box(_)
            | Op::Content
            | Op::SameContent
            | Op::TextLength
            | Op::TextHash => self.on_library_objects(machine, instruction)?,
        })
    }

    /// Whether two `int` compare so, if that is known.
    pub fn decide(&mut self, comparison: Comparison, a: Value, b: Value) -> Option<bool> {
        let can = |comparison: Comparison| comparison.narrow(a.bounds(), b.bounds()).is_some();
        if can(comparison) != can(comparison.negated()) {
            return Some(can(comparison));
        } else if a != Value::ANY && b != Value::ANY || self.world.scope.has_extreme() {
            [a, b].into_iter().for_each(|value| self.want(Use::Tested, value));
        }
        None
    }

    fn branch(
        &mut self,
        machine: &mut Machine,
        instruction: &Instruction,
        comparison: Comparison,
    ) -> Result<Value, Early> {
        let operands = [instruction.inputs[0], instruction.inputs[1]];
        let values @ [a, b] = operands.map(|operand| machine.get(operand));
        let narrow = |machine: &mut Machine, comparison: Comparison| {
            let left = comparison.narrow(a.bounds(), b.bounds()).into_iter().flatten();
            // A range would hide where the value was lost.
            let is_news = |old: Value, (low, high): (i64, i64)| {
                low == high
                    || (low, high) != old.bounds()
                        && [a, b].iter().any(|own| matches!(own, Value::Int(_)))
            };
            for ((operand, old), bounds) in operands.into_iter().zip(values).zip(left) {
                is_news(old, bounds)
                    .then(|| machine.learn(operand, Value::within(bounds.0, bounds.1)));
            }
        };
        match self.decide(comparison, a, b) {
            Some(true) => return Err(jump(machine, instruction)),
            Some(false) => {}
            None => {
                self.fork(machine, |other| {
                    narrow(other, comparison);
                    jump(other, instruction);
                });
                narrow(machine, comparison.negated());
            }
        }
        Ok(Value::Absent)
    }

    fn choose(
        &mut self,
        machine: &mut Machine,
        instruction: &Instruction,
        choice: Choice,
    ) -> Value {
        match choice {
            Choice::Verifier(letter) | Choice::Argument(letter) | Choice::Call(letter)
                if self.world.precision.is_concrete =>
            {
                Operator::To(Number::of(letter)).apply(
                    Number::Long,
                    Value::Int(self.choice),
                    Value::Int(0),
                )
            }
            Choice::Length if self.world.precision.is_concrete => Value::Int(self.choice),
            Choice::Verifier(b'Z') | Choice::Argument(b'Z') | Choice::Call(b'Z') => {
                self.fork(machine, |other| other.finish(instruction, Value::Int(1)));
                Value::Int(0)
            }
            _ => choice.bounds().map_or(Value::ANY, |(low, high)| Value::within(low, high)),
        }
    }

    fn call(&self, machine: &mut Machine, instruction: &Instruction, method: u32) -> Step {
        let arguments: SmallVec<[Value; 8]> =
            instruction.inputs.iter().map(|&input| machine.get(input)).collect();
        machine.enter(self.world.scope, method, &arguments);
        Step::On
    }

    fn call_virtual(
        &mut self,
        machine: &mut Machine,
        instruction: &Instruction,
        site: u32,
    ) -> Result<Value, Early> {
        let table = &self.world.code.dispatches[site as usize];
        let receiver = self.require_object(machine, instruction.inputs[0])?;
        if let Some(class) = machine.class_of(receiver) {
            let at = table.binary_search_by_key(&class, |entry| entry.0).map_err(|_| SENSELESS)?;
            return Err(self.call(machine, instruction, table[at].1));
        }
        machine.forks = machine.forks.saturating_add(1);
        for method in table.iter().map(|entry| entry.1).unique() {
            let mut other = machine.clone();
            self.call(&mut other, instruction, method);
            self.forks.push(other);
        }
        Err(if table.is_empty() { SENSELESS } else { Step::Gone })
    }

    /// Hands the exception to a handler of the last frame, or to the frame before.
    fn unwind(&mut self, machine: &mut Machine) -> Step {
        let (frame, exception) = (machine.frame(), machine.result);
        let method = self.world.scope.method(frame.method);
        if let (Value::Object(object), true) = (exception, method.is_given)
            && self.world.code.class(machine.memory.class(object)).layout.first()
                == Some(&known::THROWN_AT)
            && let [site @ Value::Absent, ..] = machine.memory.slots_mut(object)
        {
            *site = Value::Site(frame.method, frame.at);
        }
        for handler in method.handlers_at(frame.at) {
            let catch = |machine: &mut Machine| {
                (machine.result, machine.is_throwing) = (Value::Absent, false);
                machine.set(method.caught, exception);
                machine.go_to(handler.target);
            };
            match self.fits(machine, exception, handler.class) {
                Some(false) => {}
                None => self.fork(machine, catch),
                Some(true) => {
                    catch(machine);
                    return Step::On;
                }
            }
        }
        if self.world.scope.focus == Some(frame.method)
            && let Some((obstacle, _)) = self.world.failure(machine)
        {
            return Step::Stuck(obstacle);
        } else if machine.frames.len() == 1 {
            return Step::Left;
        }
        machine.leave();
        Step::On
    }
}

pub(super) fn jump(machine: &mut Machine, instruction: &Instruction) -> Step {
    machine.go_to(instruction.target);
    Step::On
}

impl World<'_> {
    /// How the exception that the machine throws may break the built-in property, and where it was thrown.
    pub fn failure(&self, machine: &Machine) -> Option<(Obstacle, Frame)> {
        let class = machine.is_throwing.then(|| machine.class_of(machine.result))?;
        let is_bad = |class| {
            [known::NULL_POINTER, known::ASSERTION].map(|bad| self.code.is_instance(class, bad))
        };
        let obstacle = match class.map(|class| (class, is_bad(class))) {
            Some((_, [Some(false), Some(false)])) => return None,
            Some((class, found)) if found.contains(&Some(true)) => Obstacle::Failure(class),
            _ if self.precision.is_concrete => Obstacle::Open,
            _ => Obstacle::Failure(known::THROWABLE),
        };
        let slots = if let Value::Object(object) = machine.result {
            machine.memory.slots(object)
        } else {
            &[]
        };
        Some(match *slots {
            [Value::Site(method, at), ..] => (obstacle, Frame { method, at, base: 0 }),
            _ => (obstacle, machine.frame()),
        })
    }
}

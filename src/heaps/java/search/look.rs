//! Whether the propositions of a formula hold of a machine. Each is true, false or not known.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::Watch;
use crate::base::{Budget, Spent};
use crate::heaps::java::code::{Comparison, Value};
use crate::heaps::java::machine::{End, Machine, Memory, Step, Stepper, Use, Walk, same};
use crate::heaps::java::property::{Proposition, RETURN, Term};
use crate::heaps::java::shapes::{Folder, Paths};
use crate::heaps::java::task::Task;
use crate::kernel::ltl::Letter;

/// A step of the machine that has to come first, or the end of the budget.
pub(super) enum Interruption {
    Step(Step),
    Spent(Spent),
}

impl Watch<'_> {
    /// The bit of `terminated`, or 0.
    pub(super) fn terminated(&self) -> u32 {
        self.propositions()
            .iter()
            .position(|own| own.0 == Proposition::Terminated)
            .map_or(0, |at| 1 << at)
    }

    /// The letter of a step of which nothing is known but that it is not the last.
    pub(super) fn before_the_end(&self) -> Letter {
        Letter([self.all(), self.all() & !self.terminated()])
    }

    /// The letter of a state in which nothing is known.
    pub(super) fn blank(&self, is_concrete: bool) -> Letter {
        Letter([if is_concrete { 0 } else { self.all() }; 2])
    }

    fn all(&self) -> u32 {
        ((1u64 << self.propositions().len()) - 1) as u32
    }

    pub(super) fn is_definite(&self, Letter([no, yes]): Letter) -> bool {
        no ^ yes == self.all()
    }

    /// The machine is before a step of the analysed method, or has left it.
    pub(super) fn letter(
        &self,
        look: &mut Look,
        machine: &mut Machine,
    ) -> Result<Letter, Interruption> {
        let mut letter = Letter::default();
        for (number, (proposition, _)) in self.propositions().iter().enumerate() {
            match self.holds(look, machine, proposition, self.paths[number].as_ref())? {
                Some(holds) => letter.0[usize::from(holds)] |= 1 << number,
                None if look.stepper.world.precision.is_concrete => {}
                None => letter.0 = letter.0.map(|bits| bits | 1 << number),
            }
        }
        Ok(letter)
    }

    fn holds(
        &self,
        look: &mut Look,
        machine: &mut Machine,
        proposition: &Proposition,
        paths: Option<&Paths>,
    ) -> Result<Option<bool>, Interruption> {
        let mut values = [Value::Absent; 2];
        for (value, term) in values.iter_mut().zip(proposition.terms()) {
            *value = self.value(look, machine, term).map_err(Interruption::Step)?;
            if *value == Value::Absent {
                return Ok(Some(false));
            }
            look.stepper.want(Use::Tested, *value);
        }
        let ([a, b], code, memory) = (values, self.task.code, &machine.memory);
        let marks = &machine.roots[self.task.scope.statics.len() + self.ghosts.len()..];
        let any_is_marked = |values: &mut dyn Iterator<Item = Value>| {
            values
                .map(|value| same(code, memory, value, marks[0]))
                .max_by_key(|found| found.map_or(1, |is| 2 * u8::from(is)))
                .unwrap_or(Some(false))
        };
        Ok(match (proposition, paths) {
            (Proposition::Terminated, _) => Some(look.has_left),
            (Proposition::Equal(_, wanted), _) => match (a, b) {
                (Value::Any(_), _) | (_, Value::Any(_)) => None,
                (Value::Int(_) | Value::Range(..), _) => {
                    look.stepper.decide(Comparison::Equal, a, b)
                }
                _ => same(code, memory, a, b),
            }
            .map(|are_equal| are_equal == *wanted),
            (Proposition::Visited(Some(_)), _) => any_is_marked(&mut [a].into_iter()),
            (Proposition::Visited(None), _) => {
                any_is_marked(&mut self.references(look, machine).into_iter())
            }
            (Proposition::SameNeighbours, _) => {
                let Value::Object(marked) = marks[0] else { return Ok(None) };
                let pairs = memory
                    .slots(marked)
                    .iter()
                    .zip(&marks[1..])
                    .filter(|own| *own.1 != Value::Absent);
                let is_kept = |(&now, &then): (&Value, &Value)| {
                    End::of(now)
                        .map(|_| now == then)
                        .or(matches!(now, Value::Int(_)).then_some(false))
                };
                pairs
                    .map(is_kept)
                    .min_by_key(|found| found.map_or(1, |is| 2 * u8::from(is)))
                    .unwrap_or(Some(true))
            }
            (Proposition::Reaches(..), Some(paths)) => {
                End::of(a).zip(End::of(b)).and_then(|(from, to)| paths.leads(memory, from, to))
            }
            (Proposition::Language(name), Some(paths)) => {
                self.is_in_language(look, machine, name, paths).map_err(Interruption::Spent)?
            }
            _ => None,
        })
    }

    /// `Absent` if it has none: out of scope, or a field of `null`.
    fn value(&self, look: &mut Look, machine: &mut Machine, term: &Term) -> Result<Value, Step> {
        let (name, path) = match term {
            Term::Null => return Ok(Value::Null),
            Term::Number(number) => return Ok(Value::Int(*number)),
            Term::Path(name, path) => (name, path),
        };
        let Task { code, scope, .. } = self.task;
        let mut value = match self.ghosts.iter().position(|ghost| ghost == name) {
            _ if look.has_left => {
                if name == RETURN && !machine.is_throwing {
                    machine.result
                } else {
                    Value::Absent
                }
            }
            Some(ghost) => machine.roots[scope.statics.len() + ghost],
            None => {
                let local =
                    scope.entry.locals_at(machine.frames[0].at).find(|local| local.name == *name);
                local.map_or(Value::Absent, |local| machine.registers[local.register as usize])
            }
        };
        for name in path {
            value = match value {
                Value::Object(object) => {
                    let Some(field) = code.field_called(machine.memory.class(object), name) else {
                        return Ok(Value::Absent);
                    };
                    let slot = look.stepper.expose(machine, object, field)?;
                    Some(machine.memory.slots(object)[slot])
                        .filter(|&value| value != Value::Absent)
                        .unwrap_or(Value::ANY)
                }
                _ => value.origin().map_or(Value::Absent, Value::Any),
            };
        }
        Ok(value)
    }

    /// The values of the variables in scope that are references, or what was returned.
    fn references(&self, look: &mut Look, machine: &Machine) -> Vec<Value> {
        let entry = &self.task.scope.entry;
        let locals = entry
            .locals_at(machine.frames[0].at)
            .filter(|local| local.ty.is_reference() && !look.has_left);
        let mut found =
            Vec::from_iter(locals.map(|local| machine.registers[local.register as usize]));
        found.extend(
            (look.has_left && !machine.is_throwing && entry.result.is_reference())
                .then_some(machine.result),
        );
        found.iter().for_each(|&value| look.stepper.want(Use::Tested, value));
        found
    }

    fn is_in_language(
        &self,
        look: &mut Look,
        machine: &Machine,
        name: &str,
        paths: &Paths,
    ) -> Result<Option<bool>, Spent> {
        let (Task { code, scope, selectors, .. }, shapes) = (self.task, self.shapes);
        let keep = |memory: &mut Memory, fields: &FixedBitSet| {
            for (object, class) in memory.present().collect_vec() {
                let is_kept = |slot: usize| {
                    code.class(class)
                        .layout
                        .get(slot)
                        .is_some_and(|&field| fields.contains(field as usize))
                };
                memory
                    .slots_mut(object)
                    .iter_mut()
                    .enumerate()
                    .filter(|own| !is_kept(own.0))
                    .for_each(|own| *own.1 = Value::Absent);
            }
        };
        let mut memory = machine.memory.clone();
        if !look.stepper.world.keeps_garbage {
            let statics = scope
                .statics
                .iter()
                .zip(&machine.roots)
                .filter(|own| paths.fields.contains(*own.0 as usize));
            let mut roots = self.references(look, machine);
            roots.extend(statics.map(|own| *own.1));
            keep(&mut memory, &paths.fields);
            let mut walk = Walk::default();
            walk.start(&memory, shapes);
            walk.go_from(&memory, roots.iter().copied());
            walk.sweep(&mut memory);
            let ends = Vec::from_iter(roots.iter().filter_map(|&root| End::of(root)));
            if roots.iter().chain(&memory.slots).any(|value| value.origin().is_some())
                || !paths.covers(&memory, &ends)
            {
                return Ok(None);
            }
        }
        keep(&mut memory, selectors);
        let nonterminal = shapes.grammar.as_ref().and_then(|grammar| grammar.nonterminal(name));
        let Some((membership, nonterminal)) = self.membership.as_ref().zip(nonterminal) else {
            return Ok(None);
        };
        membership.holds(look.folder, &memory, nonterminal as u32, look.budget)
    }
}

/// What it takes to look at a machine.
pub(super) struct Look<'a, 'b> {
    pub stepper: &'a mut Stepper<'b>,
    pub folder: &'a mut Folder,
    pub budget: &'a mut Budget,
    pub has_left: bool,
}
